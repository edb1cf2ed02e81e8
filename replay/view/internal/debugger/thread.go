package debugger

import (
	"fmt"

	"github.com/kbot-replay/kbot-replay/cob"
)

// Thread is a thread at a [Stop], or between two of its runs.
type Thread struct {
	Path  string   `json:"path"`
	Kind  StopKind `json:"kind,omitempty"` // "" unless it is at a stop
	Text  string   `json:"text"`           // a sentence on what it does or waits for
	Calls []Call   `json:"calls"`          // the innermost first; never empty
	Cause *Cause   `json:"cause,omitempty"`
}

// Call is a frame of a thread's stack.
type Call struct {
	Place
	Script string         `json:"script"`
	Where  string         `json:"where"` // the place, in words
	Locals []cob.Variable `json:"locals"`

	Operands []int32 `json:"operands,omitempty"` // the top one last
}

// Cause is the stop of the same tick at which another thread has started or killed a thread.
type Cause struct {
	Path string `json:"path"`
	Stop int    `json:"stop"`
}

// Waiting describes a thread that is not running, in the state of a tick.
func (s *Script) Waiting(m *cob.Memory, t *cob.Thread, tick uint32) Thread {
	return Thread{
		Path:  ThreadPath(m.Owner, t.Slot),
		Text:  fmt.Sprintf("It waits for %s.", s.Program.Wait(m, t, tick)),
		Calls: s.calls(t.PC, m.Stack(t)),
	}
}

// Inspection collects the thread and the statics at one stop of a tick.
type Inspection struct {
	Thread  *Thread        // nil until the stop has come
	Statics []cob.Variable // nil if they are unknown

	script *Script
	number int
	latest map[uint16]Stop // by slot
}

// Inspect prepares for the stop with a number.
func (s *Script) Inspect(number int) *Inspection {
	return &Inspection{script: s, number: number, latest: map[uint16]Stop{}}
}

// Visit takes each stop of the tick in turn.
func (in *Inspection) Visit(stop Stop, e *cob.Event) {
	if stop.Number != in.number {
		in.latest[stop.Slot] = stop
		return
	}
	s := in.script
	in.Thread = &Thread{Path: ThreadPath(e.Memory.Owner, stop.Slot), Kind: stop.Kind, Text: s.tell(e)}
	if stop.Kind == Start {
		in.Thread.Calls = []Call{s.declaration(e)}
	} else {
		in.Thread.Calls = s.calls(e.PC, stackAt(e))
	}
	if stop.Kind == End {
		in.Thread.Calls[0].Operands = nil // its last instruction has used them
	}
	if e.By != nil && e.By.Thread != stop.Slot {
		in.Thread.Cause = in.cause(e)
	}
	if e.Kind != cob.Started || e.By != nil { // the game starts a thread without the unit's other rows
		in.Statics = s.StaticsOf(e.Memory)
	}
}

// cause returns nil if the other thread has begun its line in an earlier tick.
func (in *Inspection) cause(e *cob.Event) *Cause {
	stop := in.latest[e.By.Thread]
	if stop.Kind != Pass || in.script.PlaceOf(stop.PC) != in.script.PlaceOf(e.By.PC) {
		return nil
	}
	return &Cause{ThreadPath(e.Memory.Owner, stop.Slot), stop.Number}
}

func stackAt(e *cob.Event) []cob.Frame {
	if e.Kind == cob.Killed && e.By.Thread != e.Thread.Slot {
		return e.Memory.Stack(e.Thread)
	}
	return e.Stack()
}

// calls describes the frames of a thread at an instruction. A thread whose stack is broken may have none.
func (s *Script) calls(pc int32, frames []cob.Frame) (calls []Call) {
	if len(frames) == 0 {
		return []Call{s.call(pc)}
	}
	for _, f := range frames {
		call := s.call(f.PC)
		call.Locals, call.Operands = s.Locals(f), f.Operands
		calls = append(calls, call)
	}
	return calls
}

func (s *Script) call(pc int32) Call {
	at := s.Locate(pc)
	return Call{Place: s.PlaceOf(pc), Script: at.Script, Where: at.Place()}
}

// declaration describes the call with which a thread starts.
func (s *Script) declaration(e *cob.Event) Call {
	at, place := s.LocateScript(e.Script), s.PlaceOf(e.PC)
	if at.File != "" {
		place = Place{cob.ShortName(at.File), at.Line}
	}
	return Call{Place: place, Script: at.Script, Where: at.Place(), Locals: s.Arguments(e.Script, e.Values)}
}

// tell says what happens at a stop.
func (s *Script) tell(e *cob.Event) string {
	switch {
	case e.Kind == cob.Asked:
		return "The game starts it, and runs it at once for an answer."
	case e.Kind == cob.Started && e.By == nil:
		return "The game starts it."
	case e.Kind == cob.Started:
		return fmt.Sprintf("It is started by %s.", s.origin(e))
	case e.Kind == cob.Returns:
		return fmt.Sprintf("It returns %d.", e.Value)
	case e.Kind == cob.Killed && e.By.Thread == e.Thread.Slot:
		return fmt.Sprintf("It kills itself with signal %#x, since its mask is %#x.", uint32(e.Value), e.Thread.Mask)
	case e.Kind == cob.Killed:
		return fmt.Sprintf("It has mask %#x, and is killed by signal %#x from %s.",
			e.Thread.Mask, uint32(e.Value), s.origin(e))
	case e.Kind == cob.Fails:
		return fmt.Sprintf("It fails: %v.", e.Fault)
	}
	return fmt.Sprintf("It is about to run %s %d.", s.Noun(), s.PlaceOf(e.PC).Line)
}

// origin gives `thread[2:0] in Fidget: "signal SIG_MOVE" at tank.bos:9`.
func (s *Script) origin(e *cob.Event) string {
	at := s.Locate(e.By.PC)
	return fmt.Sprintf("%s in %s: %v", ThreadPath(e.Memory.Owner, e.By.Thread), at.Script, at)
}
