package sim

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// The units of a type share a script, and so its faults. Each fault is one event in a match, and one
// row that counts its repeats. As the rows are state, a tick has the same events however it was reached.

// faultsPerType is how many ids each unit type has in the table. The last counts all further faults.
const faultsPerType = 100

// cause is what a script did wrong. The values below readsPort are those of cob.Fault.
type cause uint32

const (
	otherFaults cause = 0

	readsPort cause = cause(cob.Runaway) + iota
	writesPort
	emitsNoWeapon
	emitsTooManyInPass
	emitsTooManyInPhase
)

func (cause) EnumNames() []string {
	return []string{
		otherFaults: "other", cob.DivideByZero: "divideByZero", cob.BadPiece: "badPiece",
		cob.BadVariable: "badVariable", cob.BadScript: "badScript", cob.NoThread: "noThread",
		cob.BadInstruction: "badInstruction", cob.StackOverflow: "stackOverflow", cob.Runaway: "runaway",
		readsPort: "readsPort", writesPort: "writesPort", emitsNoWeapon: "emitsNoWeapon",
		emitsTooManyInPass: "emitsTooManyInPass", emitsTooManyInPhase: "emitsTooManyInPhase",
	}
}

func (f *fault) reason() string {
	switch f.Cause {
	case otherFaults:
		return "too many different faults to tell apart"
	case readsPort:
		return fmt.Sprintf("it reads port %d, which is always 0 here", f.Detail)
	case writesPort:
		return fmt.Sprintf("it writes port %d, which is ignored", f.Detail)
	case emitsNoWeapon:
		return "emit-sfx names a weapon that the unit does not have"
	case emitsTooManyInPass:
		return "emit-sfx fires too many weapons in one pass"
	case emitsTooManyInPhase:
		return "emit-sfx fires too many weapons in one phase"
	}
	return cob.Fault(f.Cause).String()
}

// pc returns the instruction at fault, or -1 if that is not known.
func (f *fault) pc() int32 {
	if f.Cause == otherFaults || f.Cause >= readsPort {
		return -1
	}
	return f.Detail
}

func (f *fault) event() Event {
	return Event{Kind: ScriptFault, Unit: f.Unit, Value: f.pc(), Reason: f.reason()}
}

// Fault reports a script's mistake.
func (h *scriptHost) Fault(f cob.Fault, pc int32) { h.w.noteFault(h.u, cause(f), pc) }

// complain reports that a script asks for something that the game does not do. The port is 0 if it names none.
func (h *scriptHost) complain(c cause, port int32) {
	const mostInAPass = 8
	h.complaints++
	if h.complaints <= mostInAPass {
		h.w.noteFault(h.u, c, port)
	}
}

// noteFault counts a fault, and reports it if it is new to the unit's type.
func (w *World) noteFault(u actor, c cause, detail int32) {
	f := fault{ID: uint32(u.Type) * faultsPerType, Cause: c, Detail: detail, Count: 1, Tick: w.global.Tick, Unit: u.ID}
	if !w.rules.FaultsAreCounted {
		w.emit(f.event())
		return
	}
	last := f.ID + faultsPerType - 1
	i, _ := slices.BinarySearchFunc(w.faults, f.ID, func(row fault, id uint32) int { return cmp.Compare(row.ID, id) })
	for ; i < len(w.faults) && w.faults[i].ID <= last; i++ {
		known := &w.faults[i]
		if known.Cause == c && known.Detail == detail || known.ID == last {
			known.Count = min(known.Count, math.MaxInt32-1) + 1
			return
		}
		f.ID = known.ID + 1
	}
	if f.ID == last {
		f.Cause, f.Detail = otherFaults, 0
	}
	w.faults = slices.Insert(w.faults, i, f)
	if f.Tick > 0 {
		w.emit(f.event())
	}
}

// reportSetupFaults gives the events of the faults before the first step, where no replay would show them.
func (w *World) reportSetupFaults() {
	for i := range w.faults {
		if f := &w.faults[i]; f.Tick == 0 {
			w.emit(f.event())
		}
	}
}

// FaultInfo is a mistake that the script of a unit type has made.
type FaultInfo struct {
	Type   *defs.Unit
	PC     int32 // the instruction, or -1
	Reason string
	Tick   uint32 // of the first time
	Count  int32
}

// Faults yields the script faults of the match so far, by unit type and then in order of time. Under
// rules revisions 1 and 2 there are none, and each repeat is an event.
func (w *World) Faults() iter.Seq[FaultInfo] {
	return func(yield func(FaultInfo) bool) {
		for i := 0; i < len(w.faults); i++ {
			f := &w.faults[i]
			if !yield(FaultInfo{w.game.Units[f.ID/faultsPerType], f.pc(), f.reason(), f.Tick, f.Count}) {
				return
			}
		}
	}
}
