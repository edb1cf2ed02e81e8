package luadata

import (
	"cmp"
	"context"
	"fmt"

	lua "github.com/yuin/gopher-lua"

	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
)

// The limits of all of a mod's Lua files together.
const (
	maxSteps = 60_000_000
	maxBytes = 192 << 20 // allocated in all, since freed memory is not tracked
)

// About what gopher-lua takes for each of these.
const (
	tableBytes    = 2000
	functionBytes = 300
	entryBytes    = 300
	elementBytes  = 16
)

// An instruction may read a whole string or list, so each counts for more once a long one exists.
const (
	bytesPerStep    = 4096
	elementsPerStep = 1024
)

// meter counts the work and the memory of a Lua state. The state asks its context for Done before
// every instruction, which is how the meter sees them.
type meter struct {
	context.Context
	where func() tdf.Place

	steps, bytes int64
	surcharge    int64     // extra steps that each instruction counts for
	reading      tdf.Place // the file last opened, for a limit that is passed before it runs
	failure      error
	stopped      <-chan struct{} // closed, once there is a failure
}

// Done counts an instruction.
func (m *meter) Done() <-chan struct{} {
	m.work(1 + m.surcharge)
	if m.failure != nil {
		return m.stopped
	}
	return nil
}

// Err is what Lua raises once Done is closed.
func (m *meter) Err() error { return context.Canceled }

func (m *meter) work(steps int64) {
	const lookBits = 16 // the real context is checked once in 1<<lookBits steps
	before := m.steps
	m.steps += min(steps, maxSteps)
	switch {
	case m.steps > maxSteps:
		m.refuse("the game's Lua files take more than %d steps, which is the limit; look for a loop without an end",
			maxSteps)
	case before>>lookBits != m.steps>>lookBits && m.Context.Err() != nil:
		m.stop(m.Context.Err())
	}
}

func (m *meter) allocate(bytes int64) {
	m.bytes += min(bytes, maxBytes)
	if m.bytes > maxBytes {
		m.refuse("the game's Lua files make more than %d MiB of tables and strings, which is the limit", maxBytes>>20)
	}
}

// makeString counts a string of some length.
func (m *meter) makeString(length int64) {
	if length > MaxFileBytes {
		m.refuse("a Lua string has more than %d bytes, which is the limit", MaxFileBytes)
	}
	m.surcharge = max(m.surcharge, length/bytesPerStep)
	m.allocate(length + elementBytes)
}

// store counts a new entry of a table. A list is filled up to any whole number that is a key of it.
func (m *meter) store(length int, key lua.LValue) {
	m.allocate(entryBytes)
	if index, ok := key.(lua.LNumber); ok && index >= 1 && index < lua.LNumber(lua.MaxArrayIndex) &&
		index == lua.LNumber(int64(index)) {
		m.surcharge = max(m.surcharge, int64(index)/elementsPerStep)
		m.allocate(2 * elementBytes * max(int64(index)-int64(length), 0))
	}
}

func (m *meter) refuse(format string, limit int) {
	if m.failure != nil {
		return
	}
	at := cmp.Or(m.where(), m.reading)
	m.stop(fmt.Errorf("%s:%d: "+format, at.File, at.Line, limit))
}

// stop makes every further instruction fail, so that pcall cannot go on.
func (m *meter) stop(err error) {
	if m.failure == nil {
		ended, end := context.WithCancel(m.Context)
		end()
		m.failure, m.stopped = err, ended.Done()
	}
}

// check raises the failure, if there is one, before a Go function spends what has been counted.
func (m *meter) check(state *lua.LState) {
	if m.failure != nil {
		state.RaiseError("%v", m.failure)
	}
}
