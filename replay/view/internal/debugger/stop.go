package debugger

import "github.com/kbot-replay/kbot-replay/cob"

// Stop is a moment within a tick that a step can go to.
type Stop struct {
	Number int // among the stops of all the unit's threads in the tick, from 1
	Kind   StopKind
	Slot   uint16
	PC     int32
}

// StopKind is what a thread does at a [Stop].
type StopKind string

// A thread's life is a Start, any number of passes, and an End. It has no End if its unit is removed first.
const (
	Start StopKind = "start"
	Pass  StopKind = "pass" // it is about to run a line; see [cob.Symbols.BeginsLine]
	End   StopKind = "end"
)

// Tracer returns a tracer for one tick, which tells of each stop of a unit that has the script.
// The event is valid only during the call.
func (s *Script) Tracer(unit uint32, visit func(Stop, *cob.Event)) cob.Tracer {
	count := 0
	return func(e *cob.Event) {
		if e.Memory.Owner != unit {
			return
		}
		if kind := s.kindOf(e); kind != "" {
			count++
			visit(Stop{count, kind, e.Thread.Slot, e.PC}, e)
		}
	}
}

// kindOf returns "" for an event that is no stop.
func (s *Script) kindOf(e *cob.Event) StopKind {
	switch {
	case e.Kind == cob.Runs && s.BeginsLine(e.From, e.PC):
		return Pass
	case e.Kind == cob.Started, e.Kind == cob.Asked:
		return Start
	case e.Kind == cob.Returns, e.Kind == cob.Killed, e.Kind == cob.Fails && e.Fault.EndsThread():
		return End
	}
	return ""
}
