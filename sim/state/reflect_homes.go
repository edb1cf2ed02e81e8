package state

import (
	"math/bits"
	"unsafe"
)

// homes says where the object at each address is stored. It is a hash table with linear probing, since a
// Go map would take a fifth of the time of a capture.
type homes struct {
	slots []homeSlot // their number is a power of two
	used  int
}

type homeSlot struct {
	address uintptr // 0 if the slot is free
	of      int32   // the number of the type, since a struct has the same address as its first field
	home
}

// home is an element, or a struct within one.
type home struct {
	element
	inner int32 // an index into its plan's
}

// wholeObject is the inner of a home that is no struct.
const wholeObject = -1

func (h *homes) reset() {
	const fewest = 64
	if len(h.slots) == 0 || len(h.slots) > max(16*h.used, fewest) {
		h.slots = make([]homeSlot, fewest)
	}
	clear(h.slots)
	h.used = 0
}

// slot returns the slot of an address, or the free one that it would take.
func (h *homes) slot(address uintptr, of int32) *homeSlot {
	mask := uint64(len(h.slots) - 1)
	for i := uint64(address) * 0x9E3779B97F4A7C15 >> bits.LeadingZeros64(mask); ; i = (i + 1) & mask {
		if s := &h.slots[i]; s.address == 0 || s.address == address && s.of == of {
			return s
		}
	}
}

// find returns the home of an object, or nil.
func (h *homes) find(of *goType, at unsafe.Pointer) *home {
	if s := h.slot(uintptr(at), of.number); s.address != 0 {
		return &s.home
	}
	return nil
}

// add gives an object a home, unless it has one.
func (h *homes) add(of *goType, at unsafe.Pointer, place home) {
	s := h.slot(uintptr(at), of.number)
	if s.address != 0 {
		return
	}
	*s = homeSlot{uintptr(at), of.number, place}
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
