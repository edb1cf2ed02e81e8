package state

import (
	"reflect"
	"slices"
	"unsafe"
)

// A list with a table of its own, whose ids give its paths, is written as one run of rows. Any other row needs a
// path, which costs more than most values do. So these are packed instead, if they go by position.
const (
	maxPackedWidth = 4    // the values of an element, in any list without a table
	minPackedRows  = 1024 // the length of any other list without a table
	minPackedPlain = 16   // the length of a list that has a table, and no links in its elements
)

// minSharedLength is the length from which a slice is stored once, like an object. Shorter ones count as values.
const minSharedLength = 64

// list is a slice, an array or the entries of a map.
type list struct {
	link   *link
	holder element
	first  unsafe.Pointer
	length int
}

// visitList visits the slice, array or map at an address.
func (c *capture) visitList(l *link, at unsafe.Pointer, holder element) {
	elements := list{link: l, holder: holder, first: at}
	switch l.kind {
	case reflect.Map:
		c.meetMap(l, at, holder)
		return
	case reflect.Slice:
		slice := *(*[]byte)(at) // every slice has the same header
		elements.first, elements.length = unsafe.Pointer(unsafe.SliceData(slice)), len(slice)
	default:
		elements.length = l.of.Len()
	}
	if elements.length == 0 || l.kind == reflect.Slice && elements.length >= minSharedLength && c.isShared(elements) {
		return
	}
	elements = c.withoutLeftOut(elements)
	if elements.length == 0 {
		return
	}
	c.spans = append(c.spans, span{elements, int32(len(c.objects))})
	where := c.member(c.placeOf(holder), l.name)
	if keyed := c.keysOf(elements, where); keyed != nil {
		c.visitKeyed(elements, where, keyed)
	} else {
		c.visitByPosition(elements, where)
	}
}

// sharedList identifies a slice or a map.
type sharedList struct {
	of     *goType
	first  unsafe.Pointer
	length int
}

// isShared reports whether a slice or a map is stored elsewhere, and if so adds a reference to it.
func (c *capture) isShared(elements list) bool {
	l := elements.link
	if l.of.element.size == 0 && l.kind == reflect.Slice { // all values of no size may share an address
		return false
	}
	identity := sharedList{l.of, elements.first, elements.length}
	where := c.member(c.placeOf(elements.holder), l.name)
	home := c.lists[identity]
	if home == nil {
		c.lists[identity] = where
		return false
	}
	if l.shared == nil {
		l.shared = valuePlan(joinName(l.holder.column, l.name))
	}
	c.checkNotTwin(home)
	c.addValue(l.shared, where, found{place: home})
	return true
}

// addValue adds a single value to the table (objects).
func (c *capture) addValue(p *plan, where *place, value found) {
	index := c.addObject(object{plan: p, place: where}, 1)
	if c.err == nil {
		c.setSlot(c.objects[index].slots, value)
		c.addLoose(entry{element: element{index, 0}, count: 1, place: where})
	}
}

// rowPlan returns the plan for the elements of a list.
func (c *capture) rowPlan(l *link) *plan {
	if l.rows == nil {
		l.rows = c.newPlan(l.holder, l.of.element, asRow, l.name, l)
	}
	return l.rows
}

// packedPlan returns a plan for the elements of a list that ignores the list's table.
func (c *capture) packedPlan(l *link) *plan {
	if l.packed == nil {
		rows := c.rowPlan(l)
		packed := &plan{parent: l.holder, of: rows.of, role: asRow, column: rows.column, field: l.field}
		l.packed = c.compile(packed, l.tag)
	}
	return l.packed
}

// withoutLeftOut removes from a list of interfaces the elements that are left out, so that their number and
// their positions do not count either.
func (c *capture) withoutLeftOut(elements list) list {
	if !elements.link.of.element.isInterface() || elements.length > maxAddresses {
		return elements
	}
	l := &c.rowPlan(elements.link).links[0]
	isLeftOut := func(words interfaceWords) bool { return c.isLeftOut(l, &words) }
	if all := unsafe.Slice((*interfaceWords)(elements.first), elements.length); slices.ContainsFunc(all, isLeftOut) {
		kept := slices.DeleteFunc(slices.Clone(all), isLeftOut)
		elements.first, elements.length = unsafe.Pointer(unsafe.SliceData(kept)), len(kept)
	}
	return elements
}

func (c *capture) visitByPosition(elements list, where *place) {
	p, length := c.rowPlan(elements.link), elements.length
	isRun := p.table != nil && len(p.loose) == 0 && where.hasPlainRows(length)
	isPacked := p.table == nil && (p.values <= maxPackedWidth || length >= minPackedRows)
	if p.table != nil && !isRun && len(p.links) == 0 && length >= minPackedPlain {
		p, isPacked = c.packedPlan(elements.link), true
	}
	index := c.addObject(object{at: elements.first, plan: p, place: where, parent: elements.holder.object}, length)
	var run rowRef
	switch {
	case c.err != nil:
		return
	case isRun:
		run = c.addEntry(p.table, entry{element: element{index, 0}, count: int32(length), place: c.rowAt(where, 0)})
	case isPacked:
		c.addPacked(index, length)
	default:
		c.addRowPaths(p, length)
	}
	c.noteHomes(index, length)
	for position := int32(0); int(position) < length && c.err == nil; position++ {
		e, row := element{index, position}, rowRef{run.entry, position}
		if !isRun && !isPacked {
			row = c.addRow(e, 0)
		} else if len(p.links) == 0 {
			return
		}
		c.visitLinks(e, row)
	}
}

// addPacked adds the elements of a list to the table (objects), as few objects as can hold them.
func (c *capture) addPacked(index int32, length int) {
	o := &c.objects[index]
	most := maxObjectValues / len(o.plan.fields)
	for first := 0; first < length; first += most {
		name := packedPrefix + "0)"
		if first > 0 {
			name = packedName(first)
		}
		c.addPaths(1)
		count := int32(min(most, length-first))
		c.addLoose(entry{element: element{index, int32(first)}, count: count, place: c.member(o.place, name)})
	}
}

// visitKeyed visits the elements of a list in the order of their keys, which is mostly that of their ids.
func (c *capture) visitKeyed(elements list, where *place, keyed *keyedRows) (index int32) {
	p := c.rowPlan(elements.link)
	o := object{at: elements.first, plan: p, place: where, parent: elements.holder.object, keyed: true}
	index = c.addObject(o, elements.length)
	c.addRowPaths(p, elements.length)
	if elements.link.kind != reflect.Map { // nothing can point into a map
		c.noteHomes(index, elements.length)
	}
	for i := 0; i < len(keyed.order) && c.err == nil; i++ {
		e := element{index, int32(keyed.order[i])}
		var order int64
		if keyed.links != nil {
			order = keyed.links[e.position]
		}
		c.visitLinks(e, c.addRow(e, order))
	}
	return index
}

// addRowPaths counts rows that each have a place. A row that is a pointer counts only as its target.
func (c *capture) addRowPaths(p *plan, rows int) {
	if !p.isPointer || rows > maxObjects || c.rowPointers > maxObjects {
		c.addPaths(rows)
	} else {
		c.rowPointers += rows
	}
}

// addRow adds an element of a list to the tables that hold its values.
func (c *capture) addRow(e element, order int64) (row rowRef) {
	p, own := c.objects[e.object].plan, entry{element: e, count: 1, place: c.placeOf(e), order: order}
	if p.table != nil {
		row = c.addEntry(p.table, own)
		own.order = 0
	}
	if len(p.loose) > 0 {
		c.addLoose(own)
	}
	return row
}
