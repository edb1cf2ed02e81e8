package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/kbot-replay/kbot-replay/replay"
)

// Driver is a [replay.Driver] whose engines are processes of one command. A process whose
// engine has been released takes the next match.
type Driver struct {
	ctx     context.Context
	command []string
	timeout time.Duration

	mu        sync.Mutex
	all, idle []*Process
	rules     int
}

// EngineCommand returns what starts a program as an engine.
func EngineCommand(program []string, timeout time.Duration) Command {
	return Command{Args: slices.Concat(program, []string{"engine"}), Timeout: timeout}
}

// NewDriver takes a program with its arguments. The caller must close the driver.
func NewDriver(ctx context.Context, command []string, timeout time.Duration) *Driver {
	return &Driver{ctx: ctx, command: command, timeout: timeout}
}

// Name is "", since the engine itself says whether it can run a match.
func (*Driver) Name() string { return "" }

// Rules is that of the last match opened: as the engine gave it, or else as the file did.
func (d *Driver) Rules() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.rules
}

// Open starts a match.
func (d *Driver) Open(h *replay.Header) (replay.Engine, error) {
	p, err := d.take()
	if err != nil {
		return nil, d.named(err)
	}
	e, err := p.Open(h)
	if _, crashed := errors.AsType[*replay.Crash](err); crashed {
		return nil, err
	}
	if _, refused := errors.AsType[Refusal](err); refused {
		err = fmt.Errorf("it refuses the match: %w", err)
	}
	if err != nil {
		return nil, d.named(err)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.rules = cmp.Or(e.Rules, h.Rules)
	e.can.Release = func() { d.release(e) }
	return e, nil
}

// String gives the command.
func (d *Driver) String() string { return strings.Join(d.command, " ") }

func (d *Driver) named(err error) error {
	return fmt.Errorf("the engine %q: %w", d, err)
}

func (d *Driver) take() (*Process, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if last := len(d.idle) - 1; last >= 0 {
		p := d.idle[last]
		d.idle = d.idle[:last]
		return p, nil
	}
	p, err := Start(d.ctx, EngineCommand(d.command, d.timeout))
	if err == nil {
		d.all = append(d.all, p)
	}
	return p, err
}

// Close ends every process. If one has died, hung or broken the protocol, the error says so, and
// whatever has been made of its engine is void.
func (d *Driver) Close() (err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, p := range d.all {
		p.Close()
		if err == nil && errors.Is(p.failed, replay.ErrEngineFailed) {
			err = d.named(p.failed)
		}
	}
	d.all, d.idle = nil, nil
	return err
}

var errReleased = errors.New("the engine has been released")

// release lets an engine's process take the next match.
func (d *Driver) release(e *Engine) {
	if errors.Is(e.err, errReleased) || e.process.failed != nil {
		return
	}
	e.err = errReleased
	d.mu.Lock()
	defer d.mu.Unlock()
	d.idle = append(d.idle, e.process)
}
