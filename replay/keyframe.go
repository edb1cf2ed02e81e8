package replay

// A stored state is, for each table, a u32 row count and then its bytes plane by
// plane: the first byte of every row, then the second, and so on. Like values
// thus lie together, which compresses several times better than rows do.
//
// Each byte of an id is stored less the byte before it in its plane. In a delta,
// every other byte is XORed with its value in the row of the same id on the tick
// before, if there was one. In a keyframe it is stored as it is, or before format 3
// like those of the id.

import (
	"bytes"
	"crypto/subtle"
	"slices"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

// isKeyframe says whether a tick's state is stored whole. A seek re-runs at most
// one interval, and larger states are stored less often. The intervals divide
// one another, so two recordings of a match always have keyframes in common.
func isKeyframe(tick uint32, s state.Snapshot) bool {
	if tick%256 != 0 {
		return false
	}
	size := s.Size()
	return size <= 32<<10 || size <= 256<<10 && tick%512 == 0 || tick%1024 == 0
}

// stateCodec packs or unpacks a run of states.
type stateCodec struct {
	last    state.Snapshot // what the next delta builds on
	ids     [][]byte       // by table, the planes of the ids that were last unpacked, as they were stored
	scratch []byte
}

// pack appends s to b, as a delta from c.last or else whole.
func (c *stateCodec) pack(b []byte, s state.Snapshot, delta bool) []byte {
	for i, rows := range s.Tables {
		t := &s.Schema[i]
		if delta {
			c.scratch = append(c.scratch[:0], rows...)
			rows = c.scratch
			xorRows(t, rows, c.last.Tables[i])
		}
		b = slices.Grow(le.AppendUint32(b, uint32(s.Len(i))), len(rows))
		planes := b[len(b) : len(b)+len(rows)]
		transpose(planes, rows, t.RowSize)
		for plane := range slices.Chunk(planes[:t.IDSize()*s.Len(i)], max(s.Len(i), 1)) {
			for j := len(plane) - 1; j > 0; j-- {
				plane[j] -= plane[j-1]
			}
		}
		b = b[:len(b)+len(rows)]
	}
	return b
}

// unpack is the inverse of pack, and leaves the state in c.last. It overwrites
// data.
func (c *stateCodec) unpack(h *Header, data []byte, delta bool) error {
	schema := h.Schema
	if c.last.Schema == nil {
		c.last = state.Snapshot{Schema: schema, Tables: make([][]byte, len(schema))}
		c.ids = make([][]byte, len(schema))
	}
	for i := range schema {
		t := &schema[i]
		if len(data) < 4 || uint64(le.Uint32(data))*uint64(t.RowSize) > uint64(len(data)-4) {
			return flawf("a stored state ends within its table %s", t.Name)
		}
		count := int(le.Uint32(data))
		planes := data[4 : 4+count*t.RowSize]
		data = data[4+len(planes):]
		ids, fields := planes[:count*t.IDSize()], planes[count*t.IDSize():]
		sameRows := bytes.Equal(ids, c.ids[i])
		c.ids[i] = append(c.ids[i][:0], ids...)
		rows := &c.last.Tables[i]
		if !delta {
			accumulate(ids, count)
			if h.Format < 3 {
				accumulate(fields, count)
			}
			*rows = slices.Grow((*rows)[:0], len(planes))[:len(planes)]
			transpose(*rows, planes, count)
			continue
		}
		if !sameRows {
			accumulate(ids, count)
			c.scratch = append(c.scratch[:0], *rows...)
			*rows = rowsOf(t, ids, (*rows)[:0])
			xorRows(t, *rows, c.scratch)
		}
		xorPlanes(t, *rows, fields)
	}
	if len(data) > 0 {
		return flawf("%d bytes follow a stored state", len(data))
	}
	return nil
}

// accumulate adds to each byte of some planes those before it.
func accumulate(planes []byte, count int) {
	for plane := range slices.Chunk(planes, max(count, 1)) {
		var sum byte
		for j, change := range plane {
			sum += change
			plane[j] = sum
		}
	}
}

// rowsOf returns rows of zeros with the ids in some planes, in the storage of rows.
func rowsOf(t *state.Table, ids, rows []byte) []byte {
	count := len(ids) / t.IDSize()
	rows = append(rows, make([]byte, count*t.RowSize)...)
	for column := range t.IDSize() {
		for row, b := range ids[column*count:][:count] {
			rows[row*t.RowSize+column] = b
		}
	}
	return rows
}

// xorPlanes XORs the fields of some rows with their planes. Most of a delta is zeros, which it
// passes over a word at a time.
func xorPlanes(t *state.Table, rows, planes []byte) {
	const word = 8
	count := len(rows) / t.RowSize
	for column := t.IDSize(); len(planes) > 0; column++ {
		plane, row := planes[:count], 0
		for ; row+word <= count; row += word {
			at := row*t.RowSize + column
			for changes := le.Uint64(plane[row:]); changes != 0; changes >>= 8 {
				rows[at] ^= byte(changes)
				at += t.RowSize
			}
		}
		for ; row < count; row++ {
			rows[row*t.RowSize+column] ^= plane[row]
		}
		planes = planes[count:]
	}
}

// xorRows XORs the fields of each row with those of the same row in base.
func xorRows(t *state.Table, rows, base []byte) {
	from, size := t.IDSize(), t.RowSize
	for len(rows) > 0 && len(base) > 0 {
		id, baseID := t.ID(rows), t.ID(base)
		if id == baseID {
			subtle.XORBytes(rows[from:size], rows[from:size], base[from:size])
		}
		if id <= baseID {
			rows = rows[size:]
		}
		if id >= baseID {
			base = base[size:]
		}
	}
}

// transpose writes the columns of src, whose lines have width bytes, as the
// lines of dst. It works in tiles, which stay in the cache.
func transpose(dst, src []byte, width int) {
	const tile = 64
	if len(src) == 0 {
		return
	}
	height := len(src) / width
	for top := 0; top < height; top += tile {
		for x := range width {
			line, at := dst[x*height+top:x*height+min(top+tile, height)], top*width+x
			for y := range line {
				line[y] = src[at]
				at += width
			}
		}
	}
}
