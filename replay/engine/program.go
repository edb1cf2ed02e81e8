// Package engine holds both ends of the line protocol, by which one process runs a match on the
// engine of another: one JSON request a line, each answered by one reply.
//
//   - A [Program] is a command that speaks the protocol, in any language. [Program.Use] lends it
//     as a [replay.Driver], so that it can verify, diff or audit a replay.
//   - A [Server] is the other end. It makes such a program of any [replay.Driver].
//
// For finer control, [Program.Start] gives one [Process], and [Process.Open] starts a match in it
// as an [Engine]. docs/reference/engine-protocol.md specifies the messages.
package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/kbot-replay/kbot-replay/replay"
)

// Program is a command that speaks the line protocol.
type Program struct {
	Command []string      // the program and its arguments; it gets "engine" as one more
	Env     []string      // added to this process's environment
	Timeout time.Duration // for each reply; 0 for none
}

// Use calls f with the program's [Driver], and then closes that. If a process has died, hung or
// broken the protocol, Use returns that error, and whatever f has found is void.
func (p Program) Use(ctx context.Context, f func(replay.Driver) error) (err error) {
	d := p.Driver(ctx)
	defer func() { err = cmp.Or(d.Close(), err) }()
	return f(d)
}

// Driver returns a driver that starts the program as often as it needs. The caller must close it.
func (p Program) Driver(ctx context.Context) *Driver { return &Driver{ctx: ctx, program: p} }

// Driver is a [replay.Driver] with a pool of processes of one [Program]. A process whose engine has
// been released takes the next match.
type Driver struct {
	ctx     context.Context
	program Program

	mu        sync.Mutex
	all, idle []*Process
	rules     int
}

// Name is "", since the engine itself says whether it can run a match.
func (*Driver) Name() string { return "" }

// String returns the program's command line.
func (d *Driver) String() string { return strings.Join(d.program.Command, " ") }

// Rules returns the rules revision of the last match opened: the engine's if it gave one, or else the file's.
func (d *Driver) Rules() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.rules
}

// Open starts a match, in an idle process or a new one.
func (d *Driver) Open(h *replay.Header) (replay.Engine, error) {
	p, err := d.acquire()
	if err != nil {
		return nil, d.wrap(err)
	}
	e, err := p.Open(h)
	if _, crashed := errors.AsType[*replay.Crash](err); crashed {
		return nil, err
	}
	if _, refused := errors.AsType[Refusal](err); refused {
		err = fmt.Errorf("it refuses the match: %w", err)
	}
	if err != nil {
		return nil, d.wrap(err)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.rules = cmp.Or(e.Rules, h.Rules)
	e.can.Release = func() { d.release(e) }
	return e, nil
}

// Close ends every process. If one has died, hung or broken the protocol, the error says so, and
// whatever was concluded from its engine is void.
func (d *Driver) Close() (err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, p := range d.all {
		p.Close()
		if err == nil && errors.Is(p.err, replay.ErrEngineFailed) {
			err = d.wrap(p.err)
		}
	}
	d.all, d.idle = nil, nil
	return err
}

func (d *Driver) wrap(err error) error { return fmt.Errorf("the engine %q: %w", d, err) }

func (d *Driver) acquire() (*Process, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if last := len(d.idle) - 1; last >= 0 {
		p := d.idle[last]
		d.idle = d.idle[:last]
		return p, nil
	}
	p, err := d.program.Start(d.ctx)
	if err == nil {
		d.all = append(d.all, p)
	}
	return p, err
}

var errReleased = errors.New("the engine has been released")

// release lets an engine's process take the next match.
func (d *Driver) release(e *Engine) {
	if errors.Is(e.err, errReleased) || e.process.err != nil {
		return
	}
	e.err = errReleased
	d.mu.Lock()
	defer d.mu.Unlock()
	d.idle = append(d.idle, e.process)
}
