package cob

import "slices"

// Frame is one call of a script.
type Frame struct {
	Thread   uint16 // the slot
	PC       int32  // its instruction; in a caller, the call
	Base     int    // the thread's cell that holds local 0
	Locals   []int32
	Operands []int32
}

// callSize is the size of every doEnter.
const callSize = 3

// Frames splits the cells that a thread has in use into its calls, the innermost first. The frames share
// memory with cells. The thread need not be valid: frames that its cells do not hold are left out.
func (t *Thread) Frames(cells []int32) (frames []Frame) {
	pc, base, locals := t.PC, int(t.Base), int(t.Locals)
	for base >= 0 && base+locals <= len(cells) {
		frames = append(frames, Frame{t.Slot, pc, base, cells[base : base+locals], cells[base+locals:]})
		if base < frameCells {
			break
		}
		link := cells[base-frameCells:]
		cells = cells[:base-frameCells]
		pc = link[0] - callSize
		base, locals = int(link[1]>>8), int(link[1]&0xff)
	}
	return frames
}

// Stack returns the calls of a thread that is not running, the innermost first. In the original
// profile, those of the threads that have called it follow.
func (m *Memory) Stack(t *Thread) []Frame {
	var vm VM
	vm.loadCells(m, t)
	return append(t.Frames(slices.Clone(vm.cells[:t.Depth])), m.callers(t.Slot)...)
}

// callers returns the frames of the threads that wait for a thread to end.
func (m *Memory) callers(slot uint16) (frames []Frame) {
	var vm VM
	for range m.Threads { // threads from outside may call one another in a ring
		i := slices.IndexFunc(m.Threads, func(t Thread) bool { return t.waitsFor(slot) })
		if i < 0 {
			break
		}
		caller := &m.Threads[i]
		vm.loadCells(m, caller)
		frames = append(frames, caller.Frames(slices.Clone(vm.cells[:caller.Depth]))...)
		slot = caller.Slot
	}
	return frames
}

func (t *Thread) waitsFor(slot uint16) bool {
	return t.State == calling && t.AwaitsEvent() && uint16(t.Callee) == slot
}

// CellOfThread returns the table and the row that hold a cell of a thread, and its index there.
// The table is "thread" or "stack".
func CellOfThread(thread uint16, cell int) (table string, slot uint16, index int) {
	if cell < threadCells {
		return "thread", thread, cell
	}
	cell -= threadCells
	return "stack", thread*stackSlots + uint16(cell/stackCells), cell % stackCells
}

// CellOfStack is the inverse of [CellOfThread] for a [Stack] row. If the row holds the thread's ports, then
// cell is the number of a port, as in LUA0.
func CellOfStack(slot uint16, index int) (thread uint16, cell int, isPort bool) {
	thread, chunk := slot/stackSlots, int(slot%stackSlots)
	if chunk >= luaChunk {
		return thread, (chunk-luaChunk)*stackCells + index, true
	}
	return thread, threadCells + chunk*stackCells + index, false
}

// StaticOf returns the number of the static in a cell of a [Static] row, or false if the program has none there.
func (p *Program) StaticOf(slot uint16, index int) (int, bool) {
	static := int(slot)*staticCells + index
	return static, static < p.file.Statics
}
