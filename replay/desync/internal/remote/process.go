// Package remote runs a match on an engine in another process.
package remote

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/child"
	"github.com/kbot-replay/kbot-replay/replay/internal/protocol"
	"github.com/kbot-replay/kbot-replay/replay/internal/stack"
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

	released *released // if it speaks only protocol 1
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
	p.out.Buffer(nil, protocol.MaxMessage)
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
		p.failed = p.Strange(fmt.Errorf("it printed %.80q", p.out.Bytes()))
		return nil, p.failed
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
		return p.Strange(fmt.Errorf("its answer passes %d bytes", protocol.MaxMessage))
	}
	exit := p.cmd.Wait()
	if cause := context.Cause(p.ctx); errors.Is(cause, ErrHung) {
		return fmt.Errorf("%w%s", cause, p.stderr.Quote())
	} else if cause != nil {
		return cause
	}
	if message, text := stack.Message(p.stderr.String()); message != "" {
		return &replay.Crash{Message: message, Calls: stack.Calls(text, stack.MainModule())}
	}
	if exit == nil {
		exit = io.EOF
	}
	return p.Strange(exit)
}

// Strange is the error for a process that is no engine.
func (p *Process) Strange(cause error) error {
	return fmt.Errorf("it does not answer as 'kbot-replay engine' does (%w)%s", cause, p.stderr.Quote())
}

// Exchange sends a request as JSON, and decodes the reply.
func Exchange[Reply, Request any](p *Process, q *Request) (*Reply, error) {
	line, err := json.Marshal(q)
	if err != nil {
		return nil, err
	}
	line, err = p.Send(append(line, '\n'))
	if err != nil {
		return nil, err
	}
	reply := new(Reply)
	if err := json.Unmarshal(line, reply); err != nil {
		return nil, p.Strange(err)
	}
	return reply, nil
}

// ask carries out a request of the line protocol. A panic of the engine is a [*replay.Crash].
func (p *Process) ask(q *protocol.Request) (*protocol.Reply, error) {
	if p.released != nil {
		return p.released.ask(q)
	}
	q.Protocol = protocol.Version
	reply, err := Exchange[protocol.Reply](p, q)
	switch {
	case err != nil:
		return nil, err
	case reply.Protocol == 1 && q.Op == protocol.Open:
		p.released = &released{process: p}
		return p.released.ask(q)
	case reply.Protocol != protocol.Version:
		return nil, p.Strange(fmt.Errorf("it answers in protocol %d, and this build speaks 1 to %d",
			reply.Protocol, protocol.Version))
	case reply.Panic != nil:
		calls := stack.Calls(reply.Panic.Stack, reply.Panic.Module)
		return nil, &replay.Crash{Phase: reply.Panic.Phase, Message: reply.Panic.Message, Calls: calls}
	case reply.Error != "":
		return nil, Refusal(reply.Error)
	}
	return reply, nil
}

// AwaitStart returns once the program has come to where it answers requests.
func (p *Process) AwaitStart() error {
	_, err := p.ask(&protocol.Request{Op: protocol.State})
	if _, refused := errors.AsType[Refusal](err); refused { // no match is open
		return nil
	}
	return err
}

// Refusal is the error with which an engine that works turns a request down.
type Refusal string

func (r Refusal) Error() string { return string(r) }
