package cob

import "slices"

const (
	// passSteps is how many instructions the threads of one pass share. Each
	// thread is sure of threadSteps more, so a runaway does not take the others
	// with it. A slot runs at most once in a pass, which bounds the whole.
	passSteps   = 1 << 16
	threadSteps = 1 << 10

	// passReports bounds how many faults that end no thread one pass reports.
	passReports = 8

	// noSlot is no thread's slot.
	noSlot = 255
)

// VM runs scripts. It keeps nothing between calls that affects a result, so
// one VM serves any number of units, one at a time. Set Host and RNG before use.
type VM struct {
	Host Host
	RNG  *RNG
	// Clock is the number of the last regular pass begun. An extra pass with
	// the same Clock runs new threads and lets no time go by.
	Clock uint32
	// Emitter, if not nil, hears of each emit-sfx, explode and play-sound.
	Emitter Emitter
	// LuaPorts gives each thread Spring's ports LUA0 to LUA9, which then do not reach the Host.
	LuaPorts bool
	// Tracer may be nil. It changes no result.
	Tracer Tracer

	// thread and cells are the running thread, whose rows are stale or absent.
	// Cells are indexed by a uint8, which spares the bounds checks.
	thread  Thread
	cells   [256]int32
	single  [2]fused // the block of an instruction that runs alone
	steps   int      // left in this pass
	reports int      // left in this pass

	code  *fusedCode // of the program that runs, or ran last
	codes map[*Program]*fusedCode

	// Lists that have outgrown their capacity live here.
	threads []Thread
	stacks  []Stack
	motions []Motion

	tracing tracing
}

// Start makes a thread for a script, to run in the next pass. If listener is
// not 0, the Host hears how the thread ends. Start returns false if there is no
// such script (as for -1) or no free slot.
func (vm *VM) Start(p *Program, m *Memory, script int, listener uint8, args [4]int32) bool {
	if uint(script) >= uint(len(p.file.Scripts)) {
		return false
	}
	at, slot := m.freeSlot(noSlot)
	if slot >= p.slots {
		if vm.Tracer != nil {
			vm.traceNoSlot(p, m, script, listener, args)
		}
		return false
	}
	m.Threads = open(m.Threads, at, &vm.threads)
	p.begin(&m.Threads[at], m.Owner, slot, script, &args)
	m.Threads[at].Listener = listener
	if vm.Tracer != nil {
		vm.traceStart(Started, p, m, script, m.Threads[at])
	}
	return true
}

// Run makes one pass: each thread that is ready runs, in slot order, until it
// blocks or ends. A thread that becomes ready in a slot already passed waits
// for the next pass.
func (vm *VM) Run(p *Program, m *Memory) {
	vm.use(p)
	vm.steps, vm.reports = passSteps, passReports
	for i := 0; i < len(m.Threads); {
		t := &m.Threads[i]
		if t.Wake > vm.Clock {
			i++
			continue
		}
		pc := t.PC
		if t.State != ready {
			in := vm.code.instructionAt(pc)
			if m.awaits(in) {
				t.Wake = never
				i++
				continue
			}
			pc += int32(in.size)
		}
		vm.thread = *t
		vm.thread.PC = pc
		vm.loadCells(m, t)
		vm.execute(p, m)
		i, _ = m.findThread(vm.thread.Slot + 1)
	}
}

// Query runs a script alone until it blocks or ends, and returns its first four
// locals and its result. If it blocks, the result is 0 and the thread lives on.
// If it cannot start, the locals are args.
func (vm *VM) Query(p *Program, m *Memory, script int, args [4]int32) (locals [4]int32, result int32) {
	if uint(script) >= uint(len(p.file.Scripts)) {
		return args, 0
	}
	_, slot := m.freeSlot(noSlot)
	if slot >= p.slots {
		if vm.Tracer != nil {
			vm.traceNoSlot(p, m, script, 0, args)
		}
		return args, 0
	}
	vm.use(p)
	vm.steps, vm.reports = passSteps, passReports
	t := &vm.thread
	p.begin(t, m.Owner, slot, script, &args)
	if vm.Tracer != nil {
		vm.traceStart(Asked, p, m, script, *t)
	}
	vm.loadCells(m, t)
	result = vm.execute(p, m)
	for t.Base > 0 && vm.leave(p) {
	}
	for i := range min(t.Locals, 4) {
		locals[i] = vm.cells[i]
	}
	return locals, result
}

// begin makes t a thread that the engine has started.
func (p *Program) begin(t *Thread, owner uint32, slot uint16, script int, args *[4]int32) {
	n := uint8(len(args))
	for n > 0 && args[n-1] == 0 {
		n--
	}
	*t = Thread{}
	t.Owner = owner
	t.Slot = slot
	t.PC = int32(p.file.Scripts[script].Entry)
	t.Mask = p.mask
	t.Locals = n
	t.Depth = n
	t.Cells = *args
}

// freeSlot returns the lowest slot that has no row and is not the running
// thread's, and the index where its row would go.
func (m *Memory) freeSlot(running uint16) (at int, slot uint16) {
	for ; ; slot++ {
		if at < len(m.Threads) && m.Threads[at].Slot == slot {
			at++
		} else if slot != running {
			return at, slot
		}
	}
}

// spawn starts a child of the running thread and returns its slot, or noSlot.
func (vm *VM) spawn(p *Program, m *Memory, entry, pc int32, args []int32) uint8 {
	at, slot := m.freeSlot(vm.thread.Slot)
	if slot >= p.slots {
		vm.report(NoThread, pc)
		return noSlot
	}
	if p.profile == Spring {
		slices.Reverse(args)
	}
	m.Threads = open(m.Threads, at, &vm.threads)
	t := &m.Threads[at]
	*t = Thread{Owner: m.Owner, Slot: slot, PC: entry, Mask: vm.thread.Mask, Locals: uint8(len(args))}
	vm.storeCells(m, t, args)
	if vm.Tracer != nil {
		script := p.scriptNamedAt(pc)
		vm.trace(Event{Kind: Started, Thread: t, Script: script, PC: entry, By: vm.running(), Values: args})
	}
	return uint8(slot)
}

// signal kills the other threads whose masks share a bit with bits.
func (vm *VM) signal(m *Memory, bits uint32) {
	for i := 0; i < len(m.Threads); {
		if t := &m.Threads[i]; t.Mask&bits != 0 && t.Slot != vm.thread.Slot {
			vm.killBySignal(m, t, bits)
		} else {
			i++
		}
	}
}

func (vm *VM) killBySignal(m *Memory, t *Thread, bits uint32) {
	if vm.Tracer != nil {
		pc := t.PC
		if t == &vm.thread {
			pc = vm.tracing.pc
		}
		vm.trace(Event{Kind: Killed, Thread: t, PC: pc, By: vm.running(), Value: int32(bits)})
	}
	vm.kill(m, t)
}

// kill ends t without a result.
func (vm *VM) kill(m *Memory, t *Thread) {
	listener := t.Listener
	m.endThread(t.Slot)
	if listener != 0 {
		vm.Host.Killed(listener)
	}
}

// finish ends the running thread with a result.
func (vm *VM) finish(m *Memory, result int32) {
	if vm.Tracer != nil {
		vm.trace(Event{Kind: Returns, PC: vm.tracing.pc, Value: result})
	}
	m.endThread(vm.thread.Slot)
	if vm.thread.Listener != 0 {
		vm.Host.Returned(vm.thread.Listener, result)
	}
}

// abort ends the running thread with a fault.
func (vm *VM) abort(m *Memory, f Fault, pc int32) {
	if vm.Tracer != nil {
		vm.trace(Event{Kind: Fails, PC: pc, Fault: f})
	}
	vm.Host.Fault(f, pc)
	vm.kill(m, &vm.thread)
}

// report tells the host of a fault that the thread survives.
func (vm *VM) report(f Fault, pc int32) {
	if vm.Tracer != nil {
		vm.trace(Event{Kind: Fails, PC: pc, Fault: f})
	}
	if vm.reports > 0 {
		vm.reports--
		vm.Host.Fault(f, pc)
	}
}

// endThread removes a thread's rows, if it has any, and frees its caller.
func (m *Memory) endThread(slot uint16) {
	if len(m.Stacks) > 0 {
		m.dropStacks(slot, stackSlots)
	}
	i, ok := m.findThread(slot)
	if !ok {
		return
	}
	m.Threads = remove(m.Threads, i)
	for i := range m.Threads {
		if t := &m.Threads[i]; t.State == calling && uint16(t.Callee) == slot {
			t.Wake = 0
		}
	}
}

// block writes the running thread, with its first depth cells, to its rows.
func (vm *VM) block(m *Memory, state uint8, wake uint32, callee uint8, pc int32, depth int) {
	running := &vm.thread
	i, ok := m.findThread(running.Slot)
	if !ok {
		m.Threads = open(m.Threads, i, &vm.threads)
		m.Threads[i] = *running
	}
	t := &m.Threads[i]
	t.State = state
	t.Wake = wake
	t.Callee = callee
	t.PC = pc
	t.Mask = running.Mask
	t.Base = running.Base
	t.Locals = running.Locals
	vm.storeCells(m, t, vm.cells[:depth])
	if vm.Tracer != nil {
		vm.trace(Event{Kind: Blocks, Thread: t, PC: pc})
	}
}

// draw returns a random number from low to high.
func (vm *VM) draw(low, high int32) int32 {
	before := vm.RNG.Draws
	value := low + vm.RNG.Draw(high-low+1)
	if vm.Tracer != nil && vm.RNG.Draws != before {
		bounds := []int32{low, high}
		vm.trace(Event{Kind: Draws, PC: vm.tracing.pc, Index: int(vm.RNG.Draws), Value: value, Values: bounds})
	}
	return value
}

// A call within a thread keeps two cells under the callee's locals: the
// caller's next PC, and its Base<<8 | Locals.
const frameCells = 2

// enter begins such a call, whose arguments are the n cells from at.
func (vm *VM) enter(next int32, at, n int) {
	t := &vm.thread
	copy(vm.cells[at+frameCells:], vm.cells[at:at+n])
	vm.cells[at], vm.cells[at+1] = next, int32(t.Base)<<8|int32(t.Locals)
	t.Base, t.Locals = uint8(at+frameCells), uint8(n)
}

// leave goes back to the caller's frame and PC. It returns false if the cells
// do not hold a frame, which only a Memory from outside can bring about.
func (vm *VM) leave(p *Program) bool {
	t := &vm.thread
	at := int32(t.Base) - frameCells
	if at < 0 {
		return false
	}
	pc, base, locals := vm.cells[at], vm.cells[at+1]>>8, vm.cells[at+1]&0xff
	if pc < 0 || int(pc) > len(p.file.Code) || base < 0 || base+locals > at {
		return false
	}
	t.PC = pc
	t.Base = uint8(base)
	t.Locals = uint8(locals)
	return true
}

// insertZeros puts n zeros at cell at, under the cells from there to top.
func (vm *VM) insertZeros(at, top, n int) {
	for i := top - 1; i >= at; i-- {
		vm.cells[i+n] = vm.cells[i]
	}
	clear(vm.cells[at : at+n])
}
