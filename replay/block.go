package replay

// The payload of a ticks chunk:
//
//	a u64 hash for each tick
//	for each tick that has orders, in rising order:
//	    its position in the chunk, u8
//	    the number of its orders, uvarint
//	    each order's length, uvarint, and its bytes

import (
	"encoding/binary"
	"fmt"

	"github.com/kbot-replay/kbot-replay/replay/internal/sized"
)

func appendOrders(b []byte, position int, orders []Order) ([]byte, error) {
	if len(orders) == 0 {
		return b, nil
	}
	from := len(b)
	b = binary.AppendUvarint(append(b, byte(position)), uint64(len(orders)))
	for _, o := range orders {
		b = sized.Append(b, o)
	}
	if len(orders) > maxOrders || len(b)-from > maxOrderBytes {
		return nil, fmt.Errorf("%d orders in %d bytes are over the limit of %d in %d",
			len(orders), len(b)-from, maxOrders, maxOrderBytes)
	}
	return b, nil
}

// block is a decoded ticks chunk.
type block struct {
	offset  int64 // of the chunk; 0 for none
	payload []byte
	orders  [maxBlockTicks]packedOrders
}

// packedOrders is one tick's orders, each with its length. They are well formed.
type packedOrders []byte

func (b *block) decode(c chunk) error {
	if len(b.payload) < 8*int(c.ticks) {
		return flawf("a chunk has too few hashes")
	}
	clear(b.orders[:])
	for rest, next := b.payload[8*int(c.ticks):], 0; len(rest) > 0; {
		position := int(rest[0])
		count, n := binary.Uvarint(rest[1:])
		if position < next || position >= int(c.ticks) || n <= 0 || count == 0 || count > maxOrders {
			return flawf("a chunk's orders are malformed")
		}
		data := rest[1+n:]
		rest, next = data, position+1
		for range count {
			var ok bool
			_, rest, ok = sized.Cut(rest)
			if !ok {
				return flawf("a chunk ends within an order")
			}
		}
		b.orders[position] = data[:len(data)-len(rest)]
	}
	return nil
}

func (b *block) hash(position uint32) uint64 { return le.Uint64(b.payload[8*position:]) }

// appendTo appends the orders, which share memory with p.
func (p packedOrders) appendTo(orders []Order) []Order {
	var o []byte
	for rest := []byte(p); len(rest) > 0; {
		o, rest, _ = sized.Cut(rest)
		orders = append(orders, o)
	}
	return orders
}
