package sim

import (
	"fmt"
	"math/bits"
	"slices"
)

// unitIndex finds a unit's position from its id. It is a hash table with open
// addressing, at most a quarter full, whose slots hold a position plus one.
type unitIndex struct {
	slots []int32
	shift int
}

const (
	idBits       = 32
	goldenRatio  = 0x9e3779b1 // of 1<<idBits; it spreads ids that count up
	slotsPerUnit = 4
)

func (x *unitIndex) home(id uint32) uint32 { return id * goldenRatio >> (x.shift & (idBits - 1)) }

// find returns the position of an id, or -1.
func (x *unitIndex) find(units []unit, id uint32) int {
	if id == 0 || len(x.slots) == 0 {
		return -1
	}
	for at := x.home(id); ; at = (at + 1) & uint32(len(x.slots)-1) {
		if i := int(x.slots[at]) - 1; i < 0 || units[i].ID == id {
			return i
		}
	}
}

// add indexes the last of units.
func (x *unitIndex) add(units []unit) {
	if slotsPerUnit*len(units) > len(x.slots) {
		x.rebuild(units)
	} else {
		x.insert(units, len(units)-1)
	}
}

func (x *unitIndex) insert(units []unit, i int) {
	at := x.home(units[i].ID)
	for x.slots[at] != 0 {
		at = (at + 1) & uint32(len(x.slots)-1)
	}
	x.slots[at] = int32(i + 1)
}

func (x *unitIndex) rebuild(units []unit) {
	width := bits.Len(uint(slotsPerUnit*len(units) | 1))
	x.slots = slices.Grow(x.slots[:0], 1<<width)[:1<<width]
	x.shift = idBits - width
	clear(x.slots)
	for i := range units {
		x.insert(units, i)
	}
}

// staleEntry names a part of the index that does not follow from the units, or returns "".
func (x *unitIndex) staleEntry(units []unit) string {
	used := 0
	for n, slot := range x.slots {
		if int(slot) > len(units) {
			return fmt.Sprint("slot ", n)
		}
		used += min(int(slot), 1)
	}
	for i := range units {
		if x.find(units, units[i].ID) != i {
			return fmt.Sprintf("the entry of unit[%d]", units[i].ID)
		}
	}
	if used != len(units) {
		return "the number of its entries"
	}
	return ""
}
