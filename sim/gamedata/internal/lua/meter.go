package lua

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
)

// MaxStringBytes is the length of the longest string.
const MaxStringBytes = 4 << 20

// The limits of all that a machine runs.
const (
	maxSteps = 60_000_000
	maxBytes = 192 << 20 // allocated in all, since freed memory is not tracked
	// maxDepth bounds the Go stack. It counts the nodes being run, and the values that wait for them.
	maxDepth = 100_000
)

// About what each of these takes on a 64-bit machine.
const (
	tableBytes    = 96
	slotBytes     = 24
	nodeBytes     = 48
	functionBytes = 64
	upvalueBytes  = 32
	stringBytes   = 16
	tokenBytes    = 32
)

const (
	bytesPerStep  = 64      // of a string that is compared or searched
	stepsPerCheck = 1 << 12 // between two calls of check
)

// meter counts the work and the memory of a machine. A step is one node of the tree, or about as much work in Go.
type meter struct {
	ctx          context.Context
	steps, bytes int64
	nextCheck    int64 // the count of steps at which to check the limit and the context
	depth        int
	failure      error
}

// halt is the panic that unwinds a machine after a failure.
type halt struct{}

// Failure returns the limit that was passed, or the context's error. After one, nothing runs.
func (m *Machine) Failure() error { return m.failure }

// Work counts steps.
func (m *Machine) Work(steps int) {
	m.steps += int64(steps)
	if m.steps > m.nextCheck {
		m.check()
	}
}

// check holds the machine to its limit of steps, and to its context.
func (m *Machine) check() {
	if m.steps > maxSteps {
		m.leaveShortCalls()
		m.Refuse("the game's Lua files take more than %d steps, which is the limit; look for a loop without an end",
			maxSteps)
	}
	if err := cmp.Or(m.failure, m.ctx.Err()); err != nil {
		m.stop(err)
	}
	// On WebAssembly, Go's calls also fill the host's stack, which is too small for maxDepth. Yielding empties it.
	runtime.Gosched()
	m.nextCheck = min(m.steps+stepsPerCheck, maxSteps)
}

// leaveShortCalls unwinds to the call that has used up the steps, so that its loop is blamed, and not whatever that
// happens to be calling.
func (m *Machine) leaveShortCalls() {
	const short = maxSteps / 100
	for m.call != nil && m.steps-m.call.began < short && m.call.caller != nil && m.call.caller.inFile != nil {
		m.call = m.call.caller
	}
}

// Allocate counts bytes of memory.
func (m *Machine) Allocate(bytes int) {
	m.bytes += int64(bytes)
	if m.bytes > maxBytes {
		m.Refuse("the game's Lua files make more than %d MiB of tables and strings, which is the limit", maxBytes>>20)
	}
}

// Made counts a new string, and returns it.
func (m *Machine) Made(text string) string {
	m.checkLength(int64(len(text)))
	m.Allocate(stringBytes + len(text))
	m.Work(len(text) / bytesPerStep)
	return text
}

// checkLength holds a string that is about to be made to its limit.
func (m *Machine) checkLength(length int64) {
	if length > MaxStringBytes {
		m.Refuse("a Lua string has more than %d bytes, which is the limit", MaxStringBytes)
	}
}

// write adds to a string that is being made.
func (m *Machine) write(to []byte, text string) []byte {
	m.checkLength(int64(len(to) + len(text)))
	m.Work(1 + len(text)/bytesPerStep)
	return append(to, text...)
}

// descend counts a step that takes some of the stack. The caller gives that back by lowering depth.
func (m *Machine) descend(levels int) {
	m.Work(1)
	m.depth += levels
	if m.depth > maxDepth {
		m.Raise("stack overflow")
	}
}

// Refuse stops the machine for passing a limit.
func (m *Machine) Refuse(format string, limit int) {
	at := cmp.Or(m.Where(), m.Reading)
	m.stop(fmt.Errorf("%s:%d: "+format, at.File, at.Line, limit))
}

func (m *Machine) stop(err error) {
	m.failure, m.nextCheck = cmp.Or(m.failure, err), 0
	panic(halt{})
}
