package cob

import (
	"errors"
	"fmt"
	"slices"
)

// Validate checks a Memory that comes from outside, such as a snapshot. Any
// that it accepts can be run without a panic or a hang, and running it gives
// another that it accepts.
func (p *Program) Validate(m *Memory) error {
	if len(m.Pieces) != len(p.file.Pieces) || len(m.Statics) != p.StaticRows() {
		return fmt.Errorf("unit %d has %d piece rows and %d static rows, but its script needs %d and %d",
			m.Owner, len(m.Pieces), len(m.Statics), len(p.file.Pieces), p.StaticRows())
	}
	c := rowChecker{owner: m.Owner}
	for i := range m.Pieces {
		r := &m.Pieces[i]
		c.row("piece", i, r.Owner, r.Slot, len(m.Pieces), nil)
	}
	for i, r := range m.Statics {
		c.row("static", i, r.Owner, r.Slot, len(m.Statics),
			checkCells(r.Spare, r.Cells[:], p.file.Statics-i*staticCells))
	}
	for i := range m.Threads {
		r := &m.Threads[i]
		c.row("thread", i, r.Owner, r.Slot, int(p.slots), p.checkThread(r))
	}
	for i := range m.Stacks {
		r := &m.Stacks[i]
		c.row("stack", i, r.Owner, r.Slot, int(p.slots)*stackSlots, checkStack(m, r))
	}
	for i := range m.Motions {
		r := &m.Motions[i]
		c.row("motion", i, r.Owner, r.Slot, len(m.Pieces)*motionSlots, checkMotion(r))
	}
	return c.err
}

// ValidateSorted is [Program.Validate] for a Memory whose rows are known to be its owner's, and in the
// order of their slots. Only the last row of a list can then be in too high a slot.
func (p *Program) ValidateSorted(m *Memory) error {
	if p.acceptsSorted(m) {
		return nil
	}
	return p.Validate(m)
}

func (p *Program) acceptsSorted(m *Memory) bool {
	pieces, statics := len(m.Pieces), len(m.Statics)
	if pieces != len(p.file.Pieces) || pieces > 0 && int(m.Pieces[pieces-1].Slot) >= pieces ||
		statics != p.StaticRows() || statics > 0 && int(m.Statics[statics-1].Slot) >= statics {
		return false
	}
	for i := range m.Statics {
		if r := &m.Statics[i]; r.Spare != 0 || !unusedAreZero(r.Cells[:], p.file.Statics-i*staticCells) {
			return false
		}
	}
	for i := range m.Threads {
		if r := &m.Threads[i]; int(r.Slot) >= int(p.slots) || p.checkThread(r) != nil {
			return false
		}
	}
	for i := range m.Stacks {
		if r := &m.Stacks[i]; int(r.Slot) >= int(p.slots)*stackSlots || checkStack(m, r) != nil {
			return false
		}
	}
	for i := range m.Motions {
		if r := &m.Motions[i]; int(r.Slot) >= pieces*motionSlots || !r.fitsSlot() {
			return false
		}
	}
	return true
}

// rowChecker keeps the first thing wrong with the rows that it is shown.
type rowChecker struct {
	owner    uint32
	previous uint16
	err      error
}

func (c *rowChecker) row(table string, i int, owner uint32, slot uint16, slots int, err error) {
	if err != nil || owner != c.owner || int(slot) >= slots || i > 0 && slot <= c.previous {
		c.refuse(table, i, owner, slot, slots, err)
	}
	c.previous = slot
}

func (c *rowChecker) refuse(table string, i int, owner uint32, slot uint16, slots int, err error) {
	switch {
	case owner != c.owner:
		err = fmt.Errorf("it is among the rows of unit %d", c.owner)
	case int(slot) >= slots:
		err = fmt.Errorf("the slot must be below %d", slots)
	case i > 0 && slot <= c.previous:
		err = fmt.Errorf("it is out of order, after slot %d", c.previous)
	}
	if c.err == nil {
		c.err = fmt.Errorf("%s[%d:%d]: %w", table, owner, slot, err)
	}
}

func checkCells(spare uint16, cells []int32, used int) error {
	if spare != 0 {
		return fmt.Errorf("spare is %d, want 0", spare)
	}
	for i := max(used, 0); i < len(cells); i++ {
		if cells[i] != 0 {
			return fmt.Errorf("cell %d is not in use but holds %d, want 0", i, cells[i])
		}
	}
	return nil
}

func unusedAreZero(cells []int32, used int) bool {
	var seen int32
	for i := max(used, 0); i < len(cells); i++ {
		seen |= cells[i]
	}
	return seen == 0
}

func (p *Program) checkThread(t *Thread) error {
	switch {
	case t.State > calling:
		return fmt.Errorf("state is %d, want at most %d", t.State, calling)
	case t.PC < 0 || int(t.PC) > len(p.file.Code):
		return fmt.Errorf("pc is %d, want 0 to %d", t.PC, len(p.file.Code))
	case t.Depth > maxCells:
		return fmt.Errorf("depth is %d, want at most %d", t.Depth, maxCells)
	case int(t.Base)+int(t.Locals) > int(t.Depth):
		return fmt.Errorf("base %d and %d locals do not fit in depth %d", t.Base, t.Locals, t.Depth)
	case unusedAreZero(t.Cells[:], int(t.Depth)):
		return nil
	}
	return checkCells(0, t.Cells[:], int(t.Depth))
}

func checkStack(m *Memory, s *Stack) error {
	i, live := m.findThread(s.Slot / stackSlots)
	if !live {
		return fmt.Errorf("there is no thread in slot %d", s.Slot/stackSlots)
	}
	if slices.Max(s.Cells[:]) == 0 && slices.Min(s.Cells[:]) == 0 {
		return errors.New("a chunk that is all zero must have no row")
	}
	chunk := int(s.Slot % stackSlots)
	if chunk >= luaChunk {
		return checkCells(s.Spare, s.Cells[:], luaPorts-(chunk-luaChunk)*stackCells)
	}
	return checkCells(s.Spare, s.Cells[:], int(m.Threads[i].Depth)-threadCells-chunk*stackCells)
}

func (r *Motion) fitsSlot() bool {
	return r.Kind <= spin && r.Axis <= 2 && r.Slot == motionSlot(int(r.Slot/motionSlots), r.Axis, r.Kind)
}

func checkMotion(r *Motion) error {
	if !r.fitsSlot() {
		return fmt.Errorf("kind %d and axis %d do not belong in this slot", r.Kind, r.Axis)
	}
	return nil
}
