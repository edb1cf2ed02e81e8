package cob

import "strconv"

// Host is the game, as one unit's scripts see it. Its methods may read the
// unit's Pieces, but must not call the VM.
type Host interface {
	// Get reads a port. An unknown port reads as 0.
	Get(port, a, b, c, d int32) int32
	// Set writes a port.
	Set(port, value int32)
	// Attach puts a unit on a piece, or on none if piece is -1. Neither is checked.
	Attach(unit, piece int32)
	// Drop releases a carried unit.
	Drop(unit int32)
	// Carries reports whether a unit is this one's cargo.
	Carries(unit int32) bool
	// Carrier returns the unit that carries this one, or 0.
	Carrier() int32
	// Returned gives the result of a thread whose listener is not 0.
	Returned(listener uint8, value int32)
	// Killed says that a signal or a fault has ended such a thread.
	Killed(listener uint8)
	// Fault reports a mistake by the instruction at pc; see [Program.Locate].
	Fault(f Fault, pc int32)
}

// Emitter is told of what a script gives to be seen or heard. Like a [Host], it must not call the VM.
type Emitter interface {
	// Emit takes an emit-sfx.
	Emit(effect, piece int32)
	// Explode takes an explode, before that hides the piece.
	Explode(flags, piece int32)
	// PlaySound takes a play-sound. The sound is not checked; see [Program.Sounds].
	PlaySound(sound int32)
}

// Fault is a mistake by a running script.
type Fault uint8

// The thread goes on after the first five faults, and ends with the last three.
const (
	DivideByZero   Fault = iota + 1 // the quotient is 1000 and the remainder 0, as in Spring
	BadPiece                        // or a bad axis; the instruction is skipped
	BadVariable                     // a read gives 0 and a write is skipped
	BadScript                       // the start or call is skipped
	NoThread                        // a start is skipped; a call blocks until a signal ends it
	BadInstruction                  // an unknown opcode, or a jump or return to nowhere
	StackOverflow
	Runaway // the pass ran out of steps
)

// EndsThread reports whether f is one of the last three.
func (f Fault) EndsThread() bool { return f >= BadInstruction }

// String describes f in a few words.
func (f Fault) String() string {
	if f < DivideByZero || f > Runaway {
		return "fault " + strconv.Itoa(int(f))
	}
	return [...]string{
		DivideByZero:   "division by zero",
		BadPiece:       "no such piece or axis",
		BadVariable:    "no such variable",
		BadScript:      "no such script",
		NoThread:       "no free thread",
		BadInstruction: "bad instruction",
		StackOverflow:  "stack overflow",
		Runaway:        "runaway script",
	}[f]
}
