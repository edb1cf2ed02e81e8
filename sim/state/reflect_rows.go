package state

import (
	"cmp"
	"encoding/binary"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/kbot-replay/kbot-replay/sim/state/tree"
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
			c.writeCells(t.data[c.offsets[o.row.entry]+int(o.row.position)*t.RowSize:], element{i, 0})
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
			rows = (rows*len(c.objects[t.entries[i].object].plan.loose) + valuesPerRow - 1) / valuesPerRow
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
		t.sorted = sortByID(t.sorted[:0], t.ids)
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

func sortByID(sorted []sortedEntry, ids []ID) []sortedEntry {
	for i, id := range ids {
		sorted = append(sorted, sortedEntry{id, i})
	}
	slices.SortFunc(sorted, func(a, b sortedEntry) int { return cmp.Compare(a.id, b.id) })
	return sorted
}

// writeRows writes a table that has fields for its values. Of two rows with one id, the second gets the next free one.
func (c *capture) writeRows(t *rowTable) {
	if t.Name == topTable {
		t.data = append(t.data[:0], make([]byte, t.RowSize)...)
		c.writeCells(t.data, element{})
		return
	}
	c.prepare(t, func(p *place) ID { return p.idIn(t.Table) })
	keyAt, orderAt := t.Fields[keyPosition].Offset, t.Fields[orderPosition].Offset
	at, step := 0, t.idStep()
	var free ID
	for _, next := range t.sorted {
		e := &t.entries[next.index]
		c.offsets[e.number] = at
		for i := range e.count {
			row, own := t.data[at:at+t.RowSize], element{e.object, e.position + i}
			wanted := next.id + ID(i)*step
			id := max(wanted, free)
			t.setID(row, id)
			if id != wanted || !e.place.plain {
				binary.LittleEndian.PutUint64(row[keyAt:], c.pathHash(c.placeOf(own)))
			}
			binary.LittleEndian.PutUint64(row[orderAt:], uint64(e.order))
			c.writeCells(row, own)
			free = id + step
			at += t.RowSize
		}
	}
}

// writeCells writes the values of an element that have fields.
func (c *capture) writeCells(row []byte, e element) {
	o := &c.objects[e.object]
	cells, at := o.plan.cells, o.address(e.position)
	slots := c.slots[int(o.slots)+int(e.position)*o.plan.slots:]
	for i := range cells {
		value := &cells[i]
		raw := c.read(value, at, slots)
		if !value.direct {
			raw = c.convert(value, raw, at, e)
		}
		switch to := row[value.field.Offset:]; value.field.Size {
		case 8:
			binary.LittleEndian.PutUint64(to, raw)
		case 4:
			binary.LittleEndian.PutUint32(to, uint32(raw))
		case 2:
			binary.LittleEndian.PutUint16(to, uint16(raw))
		default:
			to[0] = byte(raw)
		}
	}
}

// convert returns what a field holds for a value that it may not take as it is. An enum or a flag that is out of
// range goes to the table (objects).
func (c *capture) convert(value *cell, raw uint64, at unsafe.Pointer, e element) uint64 {
	if value.field.Format != Mixed && value.field.Holds(int64(raw)) {
		return raw
	}
	v := value.own.Value(int64(raw))
	switch {
	case value.source == fromString:
		v = tree.Value{Kind: tree.String, Text: *(*string)(unsafe.Add(at, value.offset))}
	case v.Kind == tree.Bool && raw > 1:
		v.Kind = tree.Int
	}
	if value.field.Format == Mixed {
		return c.strings.encodeMixed(v)
	}
	name := joinName("", value.own.Name)
	if value.overflow == nil {
		value.overflow = valuePlan(joinName(c.objects[e.object].plan.column, name))
	}
	c.addValue(value.overflow, c.member(c.placeOf(e), name), found{raw: c.strings.encodeMixed(v)})
	return 0
}

// read returns the raw form of one value of the element at an address.
func (c *capture) read(value *cell, at unsafe.Pointer, slots []int32) uint64 {
	if value.source == fromUint64 {
		return *(*uint64)(unsafe.Add(at, value.offset))
	}
	return c.readOther(value, at, slots)
}

func (c *capture) readOther(value *cell, at unsafe.Pointer, slots []int32) uint64 {
	switch value.source {
	case fromString:
		return c.strings.add(*(*string)(unsafe.Add(at, value.offset)))
	case fromSlot:
		switch f := &c.found[slots[value.offset]]; {
		case f.place != nil:
			return c.referenceTo(f.place)
		case f.typeName != nil:
			return c.hashOf(f.typeName) | exponentBits
		default:
			return f.raw
		}
	case fromEmpty:
		return uint64(tree.EmptyObject) << kindShift
	case fromNone:
		return 0
	}
	return readNumber(value.source, unsafe.Add(at, value.offset))
}

// readNumber reads a boolean, an integer or the bits of a float, and extends that to 64 bits.
func readNumber(from source, at unsafe.Pointer) uint64 {
	switch from {
	case fromUint8:
		return uint64(*(*uint8)(at))
	case fromUint16:
		return uint64(*(*uint16)(at))
	case fromUint32:
		return uint64(*(*uint32)(at))
	case fromInt8:
		return uint64(*(*int8)(at))
	case fromInt16:
		return uint64(*(*int16)(at))
	case fromInt32:
		return uint64(*(*int32)(at))
	default:
		return *(*uint64)(at)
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
	isPointer := o.plan.of != nil && o.plan.of.Kind() == reflect.Pointer && e.place == c.placeOf(e.element)
	return isPointer && e.order == 0 && c.slots[o.slots+e.position] == foundNone
}

// writeObject writes the loose values of an entry to the first of some rows, and returns the rest.
func (c *capture) writeObject(rows []byte, e *entry, owner uint32) []byte {
	le, o := binary.LittleEndian, &c.objects[e.object]
	form := c.hashOf(&o.plan.form)
	var row []byte
	written := 0
	for position := e.position; position < e.position+e.count; position++ {
		at, slots := o.address(position), c.slots[int(o.slots)+int(position)*o.plan.slots:]
		for i := range o.plan.loose {
			used := written % valuesPerRow
			if used == 0 {
				row, rows = rows[:objectRowSize], rows[objectRowSize:]
				le.PutUint32(row, owner)
				le.PutUint16(row[4:], uint16(written/valuesPerRow))
				le.PutUint64(row[objectKeyAt:], e.place.hash)
				le.PutUint64(row[objectLinkAt:], uint64(e.order))
				le.PutUint64(row[objectFormAt:], form)
			}
			le.PutUint64(row[objectValuesAt+8*used:], c.read(&o.plan.loose[i], at, slots))
			row[objectCountAt]++
			written++
		}
	}
	return rows
}
