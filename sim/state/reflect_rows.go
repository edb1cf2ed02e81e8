package state

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"
)

// rowTable is a table that a capture fills.
type rowTable struct {
	*Table
	fields  map[string]*Field // "" for the row's own value
	entries []entry
	data    []byte

	// The ids of the entries, and their order, as of the last time that they were sorted.
	ids    []ID
	sorted []sortedEntry
}

// entry is one or more elements that follow each other in a table.
type entry struct {
	element
	count  int32
	number int32  // an index into the walk's offsets
	place  *place // of the first
	order  int64  // see [linksOf]
}

type sortedEntry struct {
	id    ID
	index int
}

func (c *capture) addEntry(t *rowTable, e entry) rowRef {
	e.number = int32(len(c.offsets))
	c.offsets = append(c.offsets, 0)
	t.entries = append(t.entries, e)
	return rowRef{entry: e.number}
}

// addLoose adds an entry to the table (objects).
func (c *capture) addLoose(e entry) {
	t := &c.tables[len(c.tables)-1]
	t.entries = append(t.entries, e)
}

// writeTables writes the rows of all that the walk has found.
func (c *capture) writeTables() {
	objects := &c.tables[len(c.tables)-1]
	size := c.sizeOf(objects)
	for i := range c.tables[:len(c.tables)-1] {
		size += c.sizeOf(&c.tables[i])
	}
	if size > maxStateBytes {
		c.failAtLimit(maxStateBytes, "bytes")
		return
	}
	for i := range c.tables[:len(c.tables)-1] {
		c.writeRows(&c.tables[i])
		c.result[i] = c.tables[i].data
	}
	for i := int32(1); int(i) < len(c.objects); i++ {
		if o := &c.objects[i]; o.plan.role != asRow && len(o.plan.cells) > 0 { // it lies in the row of another
			t := o.plan.table
			c.writeCells(o.plan.cells, t.data[c.offsets[o.row.entry]+int(o.row.position)*t.RowSize:], o, element{i, 0})
		}
	}
	c.writeObjects(objects)
	c.result[len(c.tables)-1] = objects.data
}

// sizeOf returns how many bytes a table's entries take.
func (c *capture) sizeOf(t *rowTable) (size int64) {
	for i := range t.entries {
		rows := int(t.entries[i].count)
		if t.Name == ObjectTable {
			rows = (rows*len(c.objects[t.entries[i].object].plan.fields) + valuesPerRow - 1) / valuesPerRow
		}
		size += int64(rows) * int64(t.RowSize)
	}
	return size
}

// prepare zeroes the storage of a table, and sorts its entries by the ids that they ask for.
func (c *capture) prepare(t *rowTable, idOf func(*place) ID) {
	size := int(c.sizeOf(t))
	t.data = slices.Grow(t.data[:0], size)[:size]
	clear(t.data)
	changed := len(t.ids) != len(t.entries)
	t.ids = slices.Grow(t.ids, max(len(t.entries)-len(t.ids), 0))[:len(t.entries)]
	for i := range t.entries {
		id := idOf(t.entries[i].place)
		changed = changed || id != t.ids[i]
		t.ids[i] = id
	}
	if changed {
		t.sorted = sortByID(t.ids)
	}
	byPath := func(a, b sortedEntry) int {
		pathA, pathB := t.entries[a.index].place.String(), t.entries[b.index].place.String()
		return cmp.Or(strings.Compare(pathA, pathB), cmp.Compare(a.index, b.index))
	}
	for from, to := 0, 1; to <= len(t.sorted); to++ {
		if to < len(t.sorted) && t.sorted[to].id == t.sorted[from].id {
			continue
		}
		if to-from > 1 {
			slices.SortFunc(t.sorted[from:to], byPath)
		}
		from = to
	}
}

// sortByID is a radix sort, since the ids of the table (objects) are hashes, and come in no order.
func sortByID(ids []ID) []sortedEntry {
	sorted := make([]sortedEntry, len(ids))
	var varying ID
	for i, id := range ids {
		sorted[i] = sortedEntry{id, i}
		varying |= id ^ ids[0]
	}
	if slices.IsSorted(ids) {
		return sorted
	}
	other := make([]sortedEntry, len(ids))
	for shift := bits.TrailingZeros64(uint64(varying)); varying>>shift != 0; shift += 8 {
		var starts [257]int
		for _, e := range sorted {
			starts[int(byte(e.id>>shift))+1]++
		}
		for digit := range 256 {
			starts[digit+1] += starts[digit]
		}
		for _, e := range sorted {
			other[starts[byte(e.id>>shift)]] = e
			starts[byte(e.id>>shift)]++
		}
		sorted, other = other, sorted
	}
	return sorted
}

// writeRows writes a table that has fields for its values. Of two rows with one id, the second gets the next free one.
func (c *capture) writeRows(t *rowTable) {
	if t.Name == topTable {
		t.data = append(t.data[:0], make([]byte, t.RowSize)...)
		c.writeCells(c.root.cells, t.data, &c.objects[0], element{})
		return
	}
	c.prepare(t, func(p *place) ID { return p.idIn(t.Table) })
	le, step := binary.LittleEndian, t.idStep()
	keyAt, orderAt := t.Fields[keyPosition].Offset, t.Fields[orderPosition].Offset
	rows := t.data
	var free ID
	for _, next := range t.sorted {
		e := &t.entries[next.index]
		o, id := &c.objects[e.object], max(next.id, free)
		needsPaths := id != next.id || !e.place.name.plain
		c.offsets[e.number] = len(t.data) - len(rows)
		le.PutUint64(rows[orderAt:], uint64(e.order))
		for own := e.element; own.position < e.position+e.count; own.position++ {
			t.setID(rows, id)
			if needsPaths {
				le.PutUint64(rows[keyAt:], c.pathHash(c.placeOf(own)))
			}
			c.writeCells(o.plan.cells, rows, o, own)
			id += step
			rows = rows[t.RowSize:]
		}
		free = id
	}
}

// writeObjects writes the table (objects).
func (c *capture) writeObjects(t *rowTable) {
	t.entries = slices.DeleteFunc(t.entries, c.saysNothing)
	c.prepare(t, func(p *place) ID { return RootID(objectOwner(c.pathHash(p))) })
	rows := t.data
	var free uint32
	for _, next := range t.sorted {
		owner := max(next.id.Root(), free)
		rows = c.writeObject(rows, &t.entries[next.index], owner)
		free = owner + 1
	}
}

// saysNothing reports whether an entry is only a pointer whose target is stored at the same path.
func (c *capture) saysNothing(e entry) bool {
	o := &c.objects[e.object]
	isOwner := o.plan.isPointer && e.order == 0 && c.slots[o.slots+e.position] == foundNone
	return isOwner && e.place == c.placeOf(e.element) // and not that of a packed list
}

// writeObject writes the loose values of an entry to the first of some rows, and returns the rest.
func (c *capture) writeObject(rows []byte, e *entry, owner uint32) []byte {
	le, o := binary.LittleEndian, &c.objects[e.object]
	width := 8 * len(o.plan.fields)
	c.scratch = append(c.scratch[:0], make([]byte, width*int(e.count))...)
	for i := range e.count {
		c.writeCells(o.plan.loose, c.scratch[width*int(i):], o, element{e.object, e.position + i})
	}
	form := c.hashOf(&o.plan.form)
	for slot, values := 0, c.scratch; len(values) > 0; slot++ {
		row := (*[objectRowSize]byte)(rows)
		le.PutUint32(row[:], owner)
		le.PutUint16(row[4:], uint16(slot))
		le.PutUint64(row[objectKeyAt:], e.place.name.hash)
		le.PutUint64(row[objectLinkAt:], uint64(e.order))
		le.PutUint64(row[objectFormAt:], form)
		size := copy(row[objectValuesAt:], values)
		row[objectCountAt] = byte(size / 8)
		rows, values = rows[objectRowSize:], values[size:]
	}
	return rows
}
