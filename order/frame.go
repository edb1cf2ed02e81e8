package order

// A frame is one tick's orders, one after another, with nothing before or after:
//
//	kind     1 byte
//	present  uvarint: bit i is set when value i of Order.values is not zero
//	values   a zigzag varint for each set bit, lowest first
//	ids      value 0 of them: each a zigzag varint, the id minus the one before (or 0)
//	name     as many bytes as value 7 says
//
// Every varint has its shortest form, so equal orders have equal bytes.

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/kbot-replay/kbot-replay/fixed"
)

const (
	idsValue  = 0
	nameValue = 7
)

// values is an order's numbers, the commonest first so that most masks are one byte.
type values [19]int64

func (o *Order) values() values {
	var queued int64
	if o.Queued {
		queued = 1
	}
	return values{
		idsValue: int64(len(o.UnitIDs)), int64(o.Target.X), int64(o.Target.Z), int64(o.TargetUnit),
		queued, int64(o.UnitID), int64(o.Count),
		nameValue: int64(len(o.Name)), int64(o.Slot), int64(o.MoveMode), int64(o.FireMode),
		int64(o.SpawnAt.X), int64(o.SpawnAt.Z), int64(o.Heading), int64(o.Side),
		int64(o.ShareFrom)<<8 | int64(o.ShareTo), int64(o.ShareMetal), int64(o.ShareEnergy), int64(o.Team),
	}
}

// setValues is the inverse of values, but for the two lengths. It truncates.
func (o *Order) setValues(v *values) {
	o.Target, o.TargetUnit = fixed.Vec2{X: fixed.Num(v[1]), Z: fixed.Num(v[2])}, uint32(v[3])
	o.Queued = v[4] != 0
	o.UnitID = uint32(v[5])
	o.Count = uint16(v[6])
	o.Slot = uint8(v[8])
	o.MoveMode = MoveMode(v[9])
	o.FireMode = FireMode(v[10])
	o.SpawnAt = fixed.Vec2{X: fixed.Num(v[11]), Z: fixed.Num(v[12])}
	o.Heading = fixed.Angle(v[13])
	o.Side = uint8(v[14])
	o.ShareFrom, o.ShareTo = uint8(v[15]>>8), uint8(v[15])
	o.ShareMetal, o.ShareEnergy = fixed.Wide(v[16]), fixed.Wide(v[17])
	o.Team = int8(v[18])
}

// AppendFrame appends the binary form of one tick's orders to b. No orders are
// no bytes, and two frames joined are the frame of all their orders. It keeps
// every field, also of an order that is not valid, but [DecodeFrame] refuses a
// frame that is past [MaxPerFrame], [MaxUnitIDs] or [MaxName].
func AppendFrame(b []byte, orders []Order) []byte {
	for i := range orders {
		o := &orders[i]
		v := o.values()
		var present uint64
		for bit, value := range v {
			if value != 0 {
				present |= 1 << bit
			}
		}
		b = binary.AppendUvarint(append(b, byte(o.Kind)), present)
		for _, value := range v {
			if value != 0 {
				b = binary.AppendVarint(b, value)
			}
		}
		var last int64
		for _, id := range o.UnitIDs {
			b = binary.AppendVarint(b, int64(id)-last)
			last = int64(id)
		}
		b = append(b, o.Name...)
	}
	return b
}

// DecodeFrame reads what [AppendFrame] wrote, and refuses any other bytes. The
// orders share no memory with frame. It does not call [Order.Validate], since a
// recording keeps the orders that the simulation rejected.
func DecodeFrame(frame []byte) ([]Order, error) {
	var orders []Order
	for r := (frameReader{rest: frame}); len(r.rest) > 0; {
		if len(orders) == MaxPerFrame {
			return nil, fmt.Errorf("the frame has more than %d orders, which is the limit", MaxPerFrame)
		}
		at := len(frame) - len(r.rest)
		o := r.order()
		if r.err != nil {
			return nil, fmt.Errorf("order %d of the frame, at byte %d: %w", len(orders)+1, at, r.err)
		}
		orders = append(orders, o)
	}
	return orders, nil
}

// frameReader keeps its first error, after which it reads zeros.
type frameReader struct {
	rest []byte
	err  error
}

func (r *frameReader) require(ok bool, problem string) bool {
	if !ok && r.err == nil {
		r.err = errors.New(problem)
	}
	return r.err == nil
}

func (r *frameReader) uvarint() uint64 {
	u, n := binary.Uvarint(r.rest)
	if !r.require(n != 0, "it is cut off") || !r.require(n == 1 || n > 1 && r.rest[n-1] != 0, "a number is malformed") {
		return 0
	}
	r.rest = r.rest[n:]
	return u
}

func (r *frameReader) varint() int64 {
	u := r.uvarint()
	return int64(u>>1) ^ -int64(u&1)
}

// length checks a count of things that take a byte or more each.
func (r *frameReader) length(n, limit int64, what string) int {
	if r.err == nil && (n < 0 || n > limit) {
		r.err = fmt.Errorf("it claims %d %s; the limit is %d", n, what, limit)
	}
	if !r.require(n <= int64(len(r.rest)), "it is cut off") {
		return 0
	}
	return int(n)
}

func (r *frameReader) order() Order {
	o := Order{Kind: Kind(r.rest[0])}
	r.rest = r.rest[1:]
	var v values
	present := r.uvarint()
	r.require(present>>len(v) == 0, "it has a field that this build does not know")
	for bit := range v {
		if present>>bit&1 != 0 {
			v[bit] = r.varint()
			r.require(v[bit] != 0, "a zero field is written out")
		}
	}
	o.setValues(&v)
	if n := r.length(v[idsValue], MaxUnitIDs, "units"); n > 0 {
		o.UnitIDs = make([]uint32, n)
		var id int64
		for i := range o.UnitIDs {
			id += r.varint()
			r.require(0 <= id && id <= math.MaxUint32, "a unit id is out of range")
			o.UnitIDs[i] = uint32(id)
		}
	}
	n := r.length(v[nameValue], MaxName, "bytes of name")
	o.Name, r.rest = string(r.rest[:n]), r.rest[n:]
	r.require(o.values() == v, "a field is out of range")
	return o
}
