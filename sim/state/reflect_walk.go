package state

import (
	"reflect"
	"unsafe"

	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// walk finds every object of a state, and gives it one place. It enters values and lists at once, and puts pointers
// in queues by their [rank]. So the places depend on the shape of the graph, and never on an address.
type walk struct {
	objects []object
	slots   []int32 // for each pointer and interface of each element, an index into found
	found   []found // the values of the pointers and interfaces
	offsets []int   // for each entry of a table, where its first row is written
	homes   homes

	queues   [ranks]queue
	lists    map[sharedList]*place
	spans    []span
	lateMaps []lateMap
	twins    map[string]bool // the paths of the rows that cannot be told from another
	values   int
	paths    int // how many objects and rows have a place of their own
	waiting  int // how many pointers are in the queues

	rowPointers int // how many rows that have a place are only pointers

	// What has been found while reading keys.
	keyErr        error
	keyIsLossy    bool // its text does not tell all, as when it points to an object that has no home
	keyIsNameless bool // such an object has no key either
}

// object is one object, or all the elements of one list.
type object struct {
	at     unsafe.Pointer
	plan   *plan
	place  *place // of a list, that of the list itself
	parent int32
	slots  int32  // the first of them
	row    rowRef // that has fields for it, if it is no list
	keyed  bool   // it is a list whose place has the keys of its elements

	followers int32 // how many objects the chain that starts here has after it
}

// element is an element of a list, or with the position 0 any other object.
type element struct{ object, position int32 }

// rowRef is a row of a table, before the rows are sorted.
type rowRef struct{ entry, position int32 }

// found is the value of a pointer or an interface.
type found struct {
	raw      uint64
	typeName *text  // if not nil, it gives the value
	place    *place // likewise
}

// The first values that are found.
const (
	foundNone = iota // the target is stored at the pointer's own path
	foundNil
)

// pointer is a pointer that waits to be followed.
type pointer struct {
	to     unsafe.Pointer
	target *target
	holder element
	row    rowRef
}

type queue struct {
	pointers []pointer
	next     int
}

// walkFrom finds the objects of a world.
func (c *capture) walkFrom(world unsafe.Pointer) {
	c.resetWalk()
	root := c.addObject(object{at: world, plan: c.root, place: c.top}, 1)
	c.objects[root].row = c.addEntry(c.root.table, entry{element: element{root, 0}, count: 1})
	c.visitObject(root)
	for maps := 0; c.err == nil; {
		p, waits := c.nextPointer()
		switch {
		case waits:
			c.follow(p)
		case maps < len(c.lateMaps):
			c.visitMap(c.lateMaps[maps])
			maps++
		default:
			c.noteWindows()
			return
		}
	}
}

func (c *capture) resetWalk() {
	c.homes.reset()
	for _, o := range c.objects {
		o.plan.taken = 0
	}
	for i := range c.tables {
		c.tables[i].entries = c.tables[i].entries[:0]
	}
	for i := range c.queues {
		c.queues[i] = queue{pointers: c.queues[i].pointers[:0]}
	}
	if c.lists == nil {
		c.lists = map[sharedList]*place{}
	}
	clear(c.lists)
	c.walk = walk{
		lists: c.lists, spans: c.spans[:0],
		objects: c.objects[:0], slots: c.slots[:0], offsets: c.offsets[:0], homes: c.homes, queues: c.queues,
		found: append(c.found[:0], found{}, found{raw: uint64(tree.Null) << kindShift}),
	}
}

// nextPointer takes the first pointer of the best rank from its queue.
func (c *capture) nextPointer() (p pointer, waits bool) {
	for i := range c.queues {
		q := &c.queues[i]
		if q.next == len(q.pointers) {
			continue
		}
		p = q.pointers[q.next]
		q.next++
		if q.next == len(q.pointers) {
			*q = queue{pointers: q.pointers[:0]}
		}
		c.waiting--
		return p, true
	}
	return p, false
}

// addObject adds an object with some number of elements, and returns its index. The caller must check for an error
// before it visits them.
func (c *capture) addObject(o object, elements int) int32 {
	o.slots = int32(len(c.slots))
	c.objects = append(c.objects, o)
	width := max(o.plan.values, 1)
	values := min(elements, tree.MaxNodes/width+1) * width // which cannot overflow
	o.plan.taken += values
	c.values += values
	c.addPaths(1)
	if o.place != nil && !o.place.isRow && o.place.parent != nil && o.place.parent.isRow {
		c.addPaths(1) // the row may have needed no place but for this
	}
	if c.values > tree.MaxNodes {
		c.failAtLimit(tree.MaxNodes, "values")
	}
	if c.err == nil {
		c.slots = append(c.slots, make([]int32, elements*o.plan.slots)...)
	}
	return int32(len(c.objects) - 1)
}

func (c *capture) addPaths(n int) {
	c.paths += n
	if c.paths > maxObjects {
		c.failAtLimit(maxObjects, "objects")
	}
}

func (c *capture) checkAddresses() {
	if c.homes.used+c.waiting > maxAddresses {
		c.failAtLimit(maxAddresses, "addresses")
	}
}

// placeOf returns the place of an element.
func (c *capture) placeOf(e element) *place {
	switch o := &c.objects[e.object]; {
	case o.plan.role != asRow:
		return o.place
	case !o.keyed:
		return c.rowAt(o.place, int(e.position))
	default:
		return c.row(o.place, int(e.position), o.place.within.keyed.keys[e.position])
	}
}

func (o *object) address(position int32) unsafe.Pointer {
	if position == 0 {
		return o.at
	}
	return unsafe.Add(o.at, uintptr(position)*o.plan.of.size)
}

// visitObject visits an object that is no list.
func (c *capture) visitObject(index int32) {
	if c.err != nil {
		return
	}
	e := element{index, 0}
	if len(c.objects[index].plan.loose) > 0 {
		c.addLoose(entry{element: e, count: 1, place: c.objects[index].place})
	}
	c.noteHomes(index, 1)
	c.visitLinks(e, c.objects[index].row)
}

// visitLinks looks into the pointers, interfaces and lists of an element, whose row is given.
func (c *capture) visitLinks(e element, row rowRef) {
	p, at := c.objects[e.object].plan, c.objects[e.object].address(e.position)
	for i := 0; i < len(p.links) && c.err == nil; i++ {
		l := &p.links[i]
		field := unsafe.Add(at, l.offset)
		if l.of.convert != nil {
			field = l.of.convert(field)
		}
		switch l.kind {
		case reflect.Pointer:
			if to := *(*unsafe.Pointer)(field); to != nil {
				c.visitPointer(pointer{to, c.pointerTarget(l), e, row})
			} else {
				c.slots[c.slotOf(e, l)] = foundNil
			}
		case reflect.Interface:
			c.visitInterface(l, (*interfaceWords)(field), e, row)
		default:
			c.visitList(l, field, e)
		}
	}
}

func (c *capture) slotOf(e element, l *link) int32 {
	return c.objects[e.object].slots + e.position*int32(l.holder.slots) + l.slot
}

func (c *capture) setSlot(slot int32, value found) {
	c.slots[slot] = int32(len(c.found))
	c.found = append(c.found, value)
}

func (c *capture) visitInterface(l *link, words *interfaceWords, holder element, row rowRef) {
	if words.kind == nil || c.isLeftOut(l, words) {
		c.slots[c.slotOf(holder, l)] = foundNil
		return
	}
	t := c.interfaceTarget(l, words)
	if t.pointed && words.data != nil {
		c.visitPointer(pointer{words.data, t, holder, row})
		return
	}
	at := words.data
	if t.inWord {
		at = unsafe.Pointer(&words.data)
	}
	if t.heldPlan == nil {
		t.heldPlan = c.newPlan(l.holder, t.held, asValue, t.name, l)
	}
	c.setSlot(c.slotOf(holder, l), found{typeName: &t.typeName})
	where := c.member(c.placeOf(holder), t.name)
	c.visitObject(c.addObject(object{at: at, plan: t.heldPlan, place: where, parent: holder.object, row: row}, 1))
}

func (c *capture) isLeftOut(l *link, words *interfaceWords) bool {
	return words.kind != nil && c.interfaceTarget(l, words).leftOut
}

// visitPointer queues a pointer that is not nil, unless its target has a home.
func (c *capture) visitPointer(p pointer) {
	if p.target.rank > toRowFields && c.refer(p) { // the others seldom have one
		return
	}
	q := &c.queues[p.target.rank]
	q.pointers = append(q.pointers, p)
	c.waiting++
	c.checkAddresses()
}

// refer makes a pointer a reference, if its target has a home.
func (c *capture) refer(p pointer) (done bool) {
	to := c.homeOf(p.target.of, p.to)
	if to != nil {
		c.setSlot(c.slotOf(p.holder, p.target.link), found{place: to})
	}
	return to != nil
}

// follow stores the target of a pointer, unless that has been given a home while the pointer waited.
func (c *capture) follow(p pointer) {
	if c.refer(p) {
		return
	}
	t := p.target
	if t.plan == nil {
		c.planTarget(t)
	}
	o := object{at: p.to, plan: t.plan, parent: p.holder.object, row: p.row}
	if t.anchor != nil {
		o.parent, o.place = c.nextInChain(p.holder.object, t.anchor)
		c.setSlot(c.slotOf(p.holder, t.link), found{place: o.place})
	} else {
		o.place = c.member(c.placeOf(p.holder), t.name)
		if t.held != nil {
			c.setSlot(c.slotOf(p.holder, t.link), found{typeName: &t.typeName})
		}
	}
	c.visitObject(c.addObject(o, 1))
}

// nextInChain returns the first object of the chain that a holder lies in, and the place for its next follower.
func (c *capture) nextInChain(holder int32, anchor *plan) (first int32, next *place) {
	first = holder
	for c.objects[first].plan != anchor {
		first = c.objects[first].parent
	}
	c.objects[first].followers++
	return first, c.rowAt(c.objects[first].place, int(c.objects[first].followers))
}
