// This part runs a match on an engine in another process.

package engine

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"time"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/child"
)

// Command starts an engine.
type Command struct {
	Args    []string      // the program and all its arguments
	Env     []string      // besides this process's own
	Timeout time.Duration // for each reply; 0 for none
}

// Process is a running engine. It holds one match at a time.
type Process struct {
	Command
	ctx    context.Context
	stop   context.CancelCauseFunc
	cmd    *exec.Cmd
	in     io.WriteCloser
	out    *bufio.Scanner
	stderr child.Tail
	failed error // why it answers no more
	opened bool  // it has answered as an engine does
}

// ErrHung is wrapped by the error for an engine that was stopped at its timeout.
var ErrHung = errors.New("it was stopped")

// Start runs a command. The caller must close the process, as the end of ctx also does.
func Start(ctx context.Context, c Command) (*Process, error) {
	p := &Process{Command: c}
	p.ctx, p.stop = context.WithCancelCause(ctx)
	p.cmd = child.Command(p.ctx, c.Args...)
	p.cmd.Env = append(os.Environ(), c.Env...)
	p.cmd.Stderr = &p.stderr
	in, inErr := p.cmd.StdinPipe()
	out, outErr := p.cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, p.cmd.Start()); err != nil {
		p.stop(nil)
		return nil, err
	}
	context.AfterFunc(p.ctx, func() { // a child that has left the group may hold the pipes
		in.Close()
		out.Close()
	})
	p.in = in
	p.out = bufio.NewScanner(out)
	p.out.Buffer(nil, MaxMessage)
	return p, nil
}

// Close ends the process and its children.
func (p *Process) Close() {
	_ = p.cmd.Cancel() // its children may have outlived it
	p.stop(nil)
	_ = p.cmd.Wait() // it has been killed, or waited for already
}

// Send writes one line, and returns the line that answers it, which is good until the next.
func (p *Process) Send(line []byte) ([]byte, error) {
	if p.failed != nil {
		return nil, p.failed
	}
	if p.Timeout > 0 {
		hung := fmt.Errorf("%w after %v without an answer; --timeout sets that limit", ErrHung, p.Timeout)
		defer time.AfterFunc(p.Timeout, func() { p.stop(hung) }).Stop()
	}
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		_, _ = p.in.Write(line) // an engine that does not read shows in what it answers
	}()
	if !p.out.Scan() {
		p.failed = p.ending()
		return nil, p.failed
	}
	if !json.Valid(p.out.Bytes()) {
		return nil, p.Strange(fmt.Errorf("it printed %.80q", p.out.Bytes()))
	}
	select {
	case <-sent:
	case <-p.ctx.Done():
	}
	return p.out.Bytes(), nil
}

// ending says why the process has stopped answering.
func (p *Process) ending() error {
	if errors.Is(p.out.Err(), bufio.ErrTooLong) {
		return p.Strange(fmt.Errorf("its answer passes %d bytes", MaxMessage))
	}
	exit := p.cmd.Wait()
	if cause := context.Cause(p.ctx); errors.Is(cause, ErrHung) {
		return failure{fmt.Errorf("%w%s", cause, p.stderr.Quote())}
	} else if cause != nil {
		return cause
	}
	if message, text := panicMessage(p.stderr.String()); message != "" {
		return &replay.Crash{Message: message, Calls: replay.ParseStack(text, "")}
	}
	if exit == nil {
		exit = io.EOF
	}
	if p.opened {
		return failure{fmt.Errorf("it has ended without an answer (%s)%s", p.cmd.ProcessState, p.stderr.Quote())}
	}
	return p.Strange(exit)
}

// Strange ends a process that is no engine, or has broken the protocol, and returns the error
// for that. What it has printed is whole only once it has ended.
func (p *Process) Strange(cause error) error {
	p.Close()
	what := "it does not answer as 'kbot-replay engine' does"
	if p.opened {
		what = "it has broken the line protocol"
	}
	return p.fail(fmt.Errorf("%s (%w)%s", what, cause, p.stderr.Quote()))
}

// fail has every later request return an error, and returns that.
func (p *Process) fail(cause error) error {
	p.failed = failure{cause}
	return p.failed
}

// failure is the error for a process that has died, hung or broken the protocol.
type failure struct{ error }

func (f failure) Unwrap() []error { return []error{f.error, replay.ErrEngineFailed} }

// Finish ends the input of the process, and returns an error unless that then ends well.
func (p *Process) Finish() error {
	const patience = 5 * time.Second
	p.in.Close()
	defer time.AfterFunc(patience, func() { p.stop(ErrHung) }).Stop()
	if p.out.Scan() {
		return p.Strange(fmt.Errorf("it printed %.80q, which answers nothing", p.out.Bytes()))
	}
	err := p.cmd.Wait()
	switch {
	case errors.Is(context.Cause(p.ctx), ErrHung):
		return fmt.Errorf("it is still running %v after its input has ended", patience)
	case err != nil:
		return fmt.Errorf("it ends with %w%s", err, p.stderr.Quote())
	}
	return nil
}

var complaint = regexp.MustCompile(`(?m)^(?:panic|fatal error): (.*?)\r?$`)

// panicMessage returns why a Go program ended, given its standard error, and that text from
// there on. It returns "" if the program did not panic.
func panicMessage(stderr string) (message, rest string) {
	m := complaint.FindStringSubmatchIndex(stderr)
	if m == nil {
		return "", ""
	}
	return stderr[m[2]:m[3]], stderr[m[0]:]
}
