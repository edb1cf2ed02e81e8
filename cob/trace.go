package cob

import "slices"

// Tracer is told of all that threads do. Like a [Host], it must not call the VM. It may read the event and
// its Memory, but must not change or keep them.
type Tracer func(*Event)

// EventKind is what has happened to a thread.
type EventKind uint8

// The kinds of [Event], with the fields that each has besides those of all.
const (
	Started    EventKind = iota // to run Script from PC, with the arguments Values; by By, or else by the game
	Asked                       // as Started, by the game, which runs it at once for its answer
	NotStarted                  // the game would have started it so, but there is no free slot
	Runs                        // it is about to run the instruction at PC, after the one at From
	Enters                      // at From, it calls Script at PC with the arguments Values, in the same thread
	SetsLocal                   // it is about to set local Index to Value
	SetsStatic                  // it is about to set static Index to Value
	Draws                       // it has drawn Value, from Values[0] to Values[1]; RNG.Draws is now Index
	Blocks                      // it has begun to wait; see [Program.Wait]
	Returns                     // it ends with the result Value
	Killed                      // it ends, since By has sent the signal Value
	Fails                       // it makes the mistake Fault, which may end it
)

// Event is something that a thread does, or that is done to it.
type Event struct {
	Kind    EventKind
	Program *Program
	// Memory is that of the thread's unit. It has no row for the running thread, or a stale one. Where the
	// game starts a thread, it may have only Owner and Threads.
	Memory *Memory
	Clock  uint32
	Thread *Thread // its PC is valid only if it is not the running thread
	PC     int32

	From   int32 // -1 for a thread's first instruction
	By     *Origin
	Script int // an index into [Program.Scripts]
	Index  int
	Value  int32
	Values []int32
	Fault  Fault

	vm *VM
}

// Origin is an instruction that a thread has run.
type Origin struct {
	Thread uint16
	PC     int32
}

// Stack returns the calls of the thread, as [Memory.Stack] does. It is for the kinds Runs and Returns.
func (e *Event) Stack() []Frame {
	t := e.vm.thread
	t.PC = e.PC
	cells := slices.Clone(e.vm.cells[:e.vm.tracing.depth])
	return append(t.Frames(cells), e.Memory.callers(t.Slot)...)
}

// tracing is what a VM needs only with a Tracer.
type tracing struct {
	event Event

	program  *Program
	memory   *Memory
	pc       int32 // the running thread's last instruction, or -1
	depth    int   // its cells in use before that
	returned bool  // that was a return
}

// beginTrace notes which thread runs now.
func (vm *VM) beginTrace(p *Program, m *Memory) {
	t := &vm.tracing
	t.program, t.memory = p, m
	t.pc, t.returned = -1, false
	if i, live := m.findThread(vm.thread.Slot); live && vm.thread.State != ready {
		t.pc = m.Threads[i].PC
	}
}

// trace gives the Tracer an event of the unit that is running, by default of its running thread.
func (vm *VM) trace(e Event) {
	t := &vm.tracing
	t.event = e
	t.event.Program, t.event.Memory = t.program, t.memory
	t.event.Clock, t.event.vm = vm.Clock, vm
	if e.Thread == nil {
		t.event.Thread = &vm.thread
	}
	vm.Tracer(&t.event)
}

// traceInstruction reports the instruction that is about to run, with so many cells in use.
func (vm *VM) traceInstruction(in *fused, depth int) {
	t, pc := &vm.tracing, in.pc
	from := t.pc
	if t.returned {
		from = pc - callSize
	}
	t.pc, t.depth = pc, depth
	t.returned = in.do == doReturn || in.do == doEnd
	vm.trace(Event{Kind: Runs, PC: pc, From: from})

	switch in.do {
	case doPopLocal:
		vm.trace(Event{Kind: SetsLocal, PC: pc, Index: int(in.arg), Value: vm.operands(1)[0]})
	case doPopStatic:
		vm.trace(Event{Kind: SetsStatic, PC: pc, Index: int(in.arg), Value: vm.operands(1)[0]})
	case doEnter:
		script := t.program.scriptNamedAt(pc)
		vm.trace(Event{Kind: Enters, Script: script, PC: in.arg, From: pc, Values: vm.operands(int(in.pops))})
	}
}

// operands returns the n values that the traced instruction will pop. An empty stack gives 0.
func (vm *VM) operands(n int) []int32 {
	stack := vm.cells[int(vm.thread.Base)+int(vm.thread.Locals) : vm.tracing.depth]
	stack = stack[max(len(stack)-n, 0):]
	return append(make([]int32, n-len(stack), n), stack...)
}

// scriptNamedAt returns the script of a start or a call. An empty script has the entry of the next one,
// so its entry does not tell.
func (p *Program) scriptNamedAt(pc int32) int { return int(p.file.Code[pc+1]) }

// running returns the instruction that the running thread is at.
func (vm *VM) running() *Origin { return &Origin{vm.thread.Slot, vm.tracing.pc} }

// traceStart reports a thread that the game starts or asks, or one for which it finds no slot.
func (vm *VM) traceStart(kind EventKind, p *Program, m *Memory, script int, t Thread) {
	vm.tracing.program, vm.tracing.memory = p, m
	vm.trace(Event{Kind: kind, Thread: &t, Script: script, PC: t.PC, Values: t.Cells[:t.Locals]})
}

// traceNoSlot reports a script that the game cannot start.
func (vm *VM) traceNoSlot(p *Program, m *Memory, script int, listener uint8, args [4]int32) {
	var t Thread
	p.begin(&t, m.Owner, noSlot, script, &args)
	t.Listener = listener
	vm.traceStart(NotStarted, p, m, script, t)
}
