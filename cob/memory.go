package cob

import (
	"math"

	"github.com/kbot-replay/kbot-replay/fixed"
)

// Memory is all the script state of one unit. Each list is in Slot order, and
// each row's Owner is the Memory's.
//
// The caller makes one Piece for each of [Program.Pieces] and
// [Program.StaticRows] Statics, with Owner and Slot (0, 1, 2...) filled in. The
// VM makes and removes the other rows. It edits the lists in place, within
// their capacity. When one outgrows that, the VM points it at a buffer of its
// own, so copy the lists out before using that VM on another Memory.
type Memory struct {
	Owner   uint32
	Pieces  []Piece
	Statics []Static
	Threads []Thread
	Stacks  []Stack
	Motions []Motion
}

// Piece is the pose of one piece, relative to its rest pose. Slot is its index
// in [Program.Pieces].
type Piece struct {
	Owner    uint32
	Slot     uint16
	Turn     [3]fixed.Angle `state:"axes"`
	Move     [3]fixed.Num   `state:"axes"`
	Hidden   bool
	Uncached bool
	Unshaded bool
	Exploded bool // it has been thrown as debris
}

const (
	staticCells = 4
	threadCells = 4
	stackCells  = 8
	stackSlots  = 100 // Stack slots set aside for each thread

	// maxCells bounds a thread's locals, operands and call frames together.
	maxCells = threadCells + 24*stackCells
)

// Static holds static variables 4×Slot to 4×Slot+3.
type Static struct {
	Owner uint32
	Slot  uint16
	Spare uint16 // zero; stored replays hash it
	Cells [staticCells]int32
}

// Thread is a live thread. Its cells are the frames of its callers (in the
// Spring profile), then its locals, then its operands. Cells past Depth are zero.
type Thread struct {
	Owner    uint32
	Slot     uint16
	State    uint8  `state:"enum=ready|sleeping|turning|moving|calling"`
	Listener uint8  // as given to [VM.Start]
	PC       int32  // the next instruction if ready, else the one it is blocked in
	Mask     uint32 `state:"bits"`
	Wake     uint32 // passes leave it alone until the clock is here; all ones while it waits for an event
	Callee   uint8  // the slot that it waits for while calling
	Base     uint8  // the cell of local 0
	Locals   uint8  // how many locals have cells; the rest are zero
	Depth    uint8  // how many cells are in use
	Cells    [threadCells]int32
}

// The values of Thread.State.
const (
	ready uint8 = iota
	sleeping
	turning
	moving
	calling
	threadStates // how many there are
)

// never is the Wake of a thread that waits for an event. The event sets it to 0.
const never = math.MaxUint32

// AwaitsEvent reports whether a thread waits for a motion or a call to end, and not for a time.
func (t *Thread) AwaitsEvent() bool { return t.Wake == never }

// Stack holds eight cells of a thread past those in its own row. Slot is
// 100×thread + chunk. A chunk that is all zero has no row. Chunks 98 and 99 hold
// the thread's ports LUA0 to LUA9.
type Stack struct {
	Owner uint32
	Slot  uint16
	Spare uint16 // zero; stored replays hash it
	Cells [stackCells]int32
}

// Motion is a slide, turn or spin under way. Slot is 10×piece + axis for a
// slide, and 3 more for a turn or a spin, which replace one another.
type Motion struct {
	Owner  uint32
	Slot   uint16
	Kind   uint8 `state:"enum=move|turn|spin"`
	Axis   uint8 `state:"enum=x|y|z"`
	Target int32 // the position or angle to stop at, or the Step that a spin tends to
	Step   int32 // added each tick
	Accel  int32 // added to a spin's Step each tick
}

// The values of Motion.Kind.
const (
	slide uint8 = iota
	turn
	spin
	motionKinds // how many there are
)

const (
	motionSlots  = 10 // Motion slots set aside for each piece
	rotationSlot = 3
)

func motionSlot(piece int, axis, kind uint8) uint16 {
	return uint16(piece*motionSlots) + uint16(axis) + rotationSlot*uint16(min(kind, turn))
}

// open makes room for a row at index i, moving a full list into scratch.
func open[Row any](rows []Row, i int, scratch *[]Row) []Row {
	n := len(rows)
	if n == cap(rows) {
		if cap(*scratch) <= n {
			*scratch = make([]Row, 2*n+16)
		}
		rows = append((*scratch)[:0], rows...)
	}
	rows = rows[:n+1]
	if i < n {
		copy(rows[i+1:], rows[i:])
	}
	return rows
}

// remove deletes the row at index i.
func remove[Row any](rows []Row, i int) []Row {
	last := len(rows) - 1
	if i < last {
		copy(rows[i:], rows[i+1:])
	}
	return rows[:last]
}

// findThread returns the index where the thread in slot is, or would go.
func (m *Memory) findThread(slot uint16) (int, bool) {
	for i := range m.Threads {
		if s := m.Threads[i].Slot; s >= slot {
			return i, s == slot
		}
	}
	return len(m.Threads), false
}

// findMotion is findThread for motions.
func (m *Memory) findMotion(slot uint16) (int, bool) {
	lo, hi := 0, len(m.Motions)
	for hi-lo > 8 {
		if mid := (lo + hi) / 2; m.Motions[mid].Slot > slot {
			hi = mid
		} else {
			lo = mid
		}
	}
	for ; lo < hi; lo++ {
		if s := m.Motions[lo].Slot; s >= slot {
			return lo, s == slot
		}
	}
	return lo, false
}

// findStacks returns the range of Stacks that holds so many of a thread's first chunks.
func (m *Memory) findStacks(thread, chunks uint16) (from, to int) {
	from, _ = m.findStack(thread * stackSlots)
	to, _ = m.findStack(thread*stackSlots + chunks)
	return from, to
}

func (m *Memory) dropStacks(thread, chunks uint16) (at int) {
	from, to := m.findStacks(thread, chunks)
	m.Stacks = append(m.Stacks[:from], m.Stacks[to:]...)
	return from
}

// loadCells gathers t's cells into vm.cells.
func (vm *VM) loadCells(m *Memory, t *Thread) {
	*(*[threadCells]int32)(vm.cells[:]) = t.Cells
	if t.Depth <= threadCells {
		return
	}
	clear(vm.cells[threadCells:t.Depth])
	from, to := m.findStacks(t.Slot, luaChunk)
	for i := from; i < to; i++ {
		s := &m.Stacks[i]
		copy(vm.cells[threadCells+s.Slot%stackSlots*stackCells:], s.Cells[:])
	}
}

// storeCells makes cells those of t, whose Depth is still the old one.
func (vm *VM) storeCells(m *Memory, t *Thread, cells []int32) {
	spilled := t.Depth > threadCells
	t.Depth = uint8(len(cells))
	t.Cells = [threadCells]int32{}
	for i := range min(len(cells), threadCells) {
		t.Cells[i] = cells[i]
	}
	if !spilled && len(cells) <= threadCells {
		return
	}
	at := m.dropStacks(t.Slot, luaChunk)
	for slot, i := t.Slot*stackSlots, threadCells; i < len(cells); slot, i = slot+1, i+stackCells {
		row := Stack{Owner: m.Owner, Slot: slot}
		copy(row.Cells[:], cells[i:])
		if row.Cells != [stackCells]int32{} {
			m.Stacks = open(m.Stacks, at, &vm.stacks)
			m.Stacks[at] = row
			at++
		}
	}
}
