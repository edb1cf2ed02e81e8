package state

import (
	"math/bits"
	"reflect"
	"slices"
	"unsafe"
)

// homes says where the value at each address is stored. It is a hash table with linear probing, since a
// Go map would take a fifth of the time of a capture.
//
// A struct has a slot of its own. Other values, such as numbers, are too many for that. An object or a list that
// has any of them takes one slot for each page of its memory instead.
type homes struct {
	slots []homeSlot // their number is a power of two
	used  int
}

const pageSize = 512

// anyType stands for the type in the slot of a page.
const anyType = -1

type homeSlot struct {
	address uintptr // 0 if the slot is free
	of      int32   // the number of the type, since a struct has the same address as its first field
	home
}

// home is a value within an element. In the slot of a page, it is an object and the number of its elements.
type home struct {
	element
	inner int32 // an index into its plan's
}

func (h *homes) reset() {
	const fewest = 64
	if len(h.slots) == 0 || len(h.slots) > max(16*h.used, fewest) {
		h.slots = make([]homeSlot, fewest)
	}
	clear(h.slots)
	h.used = 0
}

// firstSlot returns where the search for an address starts.
func (h *homes) firstSlot(address uintptr) int {
	return int(uint64(address) * 0x9E3779B97F4A7C15 >> bits.LeadingZeros64(uint64(len(h.slots)-1)))
}

func (h *homes) nextSlot(i int) int { return (i + 1) & (len(h.slots) - 1) }

// slot returns the slot of a struct, or the free one that it would take. For a page, it is always a free one.
func (h *homes) slot(address uintptr, of int32) *homeSlot {
	for i := h.firstSlot(address); ; i = h.nextSlot(i) {
		if s := &h.slots[i]; s.address == 0 || s.address == address && s.of == of && of != anyType {
			return s
		}
	}
}

// add fills a slot, unless it is that of a struct which has a home.
func (h *homes) add(next homeSlot) {
	s := h.slot(next.address, next.of)
	if s.address != 0 {
		return
	}
	*s = next
	h.used++
	if 2*h.used <= len(h.slots) {
		return
	}
	old := h.slots
	h.slots = make([]homeSlot, 2*len(old))
	for _, moved := range old {
		if moved.address != 0 {
			*h.slot(moved.address, moved.of) = moved
		}
	}
}

// noteHomes notes the values within the elements of an object as stored there, if pointers may point to them.
func (c *capture) noteHomes(index int32, elements int) {
	o := &c.objects[index]
	if o.plan.pointedAs != c.pointedTypes {
		o.plan.findPointedTo(c.pointedTypes)
	}
	for position := int32(0); o.plan.pointedStructs != nil && int(position) < elements && c.err == nil; position++ {
		for _, i := range o.plan.pointedStructs {
			in := &o.plan.inner[i]
			address := uintptr(o.address(position)) + in.offset
			c.homes.add(homeSlot{address, in.of.number, home{element{index, position}, i}})
		}
		c.checkAddresses()
	}
	if o.plan.hasPointedValue && c.err == nil {
		end := uintptr(o.at) + uintptr(elements)*o.plan.of.size
		for page := uintptr(o.at) &^ (pageSize - 1); page < end; page += pageSize {
			c.homes.add(homeSlot{page, anyType, home{element: element{index, int32(elements)}}})
		}
		c.checkAddresses()
	}
}

// homeOf returns the place of the value at an address, or nil if it has none yet.
func (c *capture) homeOf(t *goType, at unsafe.Pointer) *place {
	var h home
	var found bool
	if t.Kind() == reflect.Struct {
		s := c.homes.slot(uintptr(at), t.number)
		h, found = s.home, s.address != 0
	} else {
		h, found = c.homeInPage(t, uintptr(at))
	}
	if !found {
		return nil
	}
	p := c.member(c.placeOf(h.element), c.objects[h.object].plan.inner[h.inner].name)
	c.checkNotTwin(p)
	return p
}

// homeInPage finds a value that is no struct. If lists overlap, it takes the one that the walk met first.
func (c *capture) homeInPage(t *goType, address uintptr) (first home, found bool) {
	page, h := address&^(pageSize-1), &c.homes
	for i := h.firstSlot(page); h.slots[i].address != 0; i = h.nextSlot(i) {
		s := &h.slots[i]
		if s.address != page || s.of != anyType || found && s.object > first.object {
			continue
		}
		o := &c.objects[s.object]
		offset, size := address-uintptr(o.at), o.plan.of.size
		if offset >= uintptr(s.position)*size {
			continue
		}
		isValue := func(in inner) bool { return in.of == t && in.offset == offset%size }
		if n := slices.IndexFunc(o.plan.inner, isValue); n >= 0 {
			first, found = home{element{s.object, int32(offset / size)}, int32(n)}, true
		}
	}
	return first, found
}
