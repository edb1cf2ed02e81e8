package engine

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"time"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/child"
)

// ErrHung is wrapped by the error for a process that was killed at its timeout.
var ErrHung = errors.New("it was stopped")

// Refusal is the error with which a working engine turns a request down.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// unsupported is the refusal of a request that the engine can never carry out.
type unsupported struct{ Refusal }

func (u unsupported) Unwrap() []error { return []error{u.Refusal, errors.ErrUnsupported} }

// failure is the error for a process that has died, hung or broken the protocol.
type failure struct{ error }

func (f failure) Unwrap() []error { return []error{f.error, replay.ErrEngineFailed} }

// Process is a running [Program]. It holds one match at a time.
type Process struct {
	ctx     context.Context
	stop    context.CancelCauseFunc
	timeout time.Duration
	cmd     *exec.Cmd
	in      io.WriteCloser
	out     *bufio.Scanner
	stderr  child.Tail
	err     error // why it no longer answers
	opened  bool  // it has opened a match, and so is known to be an engine
}

// Start starts a process of the program. The caller must close it. The end of ctx kills it too.
func (p Program) Start(ctx context.Context) (*Process, error) {
	ctx, stop := context.WithCancelCause(ctx)
	cmd := child.Command(ctx, slices.Concat(p.Command, []string{"engine"})...)
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	process := &Process{ctx: ctx, stop: stop, timeout: p.Timeout, cmd: cmd, in: in, out: bufio.NewScanner(out)}
	process.out.Buffer(nil, maxMessage)
	cmd.Env = append(os.Environ(), p.Env...)
	cmd.Stderr = &process.stderr
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		stop(nil)
		return nil, err
	}
	context.AfterFunc(ctx, func() { // a child that has left the process group may hold the pipes open
		in.Close()
		out.Close()
	})
	return process, nil
}

// PID returns the id of the process. On Unix that is also the id of the group which holds its children.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Close kills the process and its children.
func (p *Process) Close() {
	_ = p.cmd.Cancel() // its children may have outlived it
	p.stop(nil)
	_ = p.cmd.Wait() // it has been killed, or waited for already
}

// Finish closes the input of the process, and returns an error unless it then exits cleanly.
func (p *Process) Finish() error {
	const timeout = 5 * time.Second
	p.in.Close()
	defer time.AfterFunc(timeout, func() { p.stop(ErrHung) }).Stop()
	if p.out.Scan() {
		return p.abort(fmt.Errorf("it printed %.80q, which answers nothing", p.out.Bytes()))
	}
	err := p.cmd.Wait()
	switch {
	case errors.Is(context.Cause(p.ctx), ErrHung):
		return fmt.Errorf("it is still running %v after its input has ended", timeout)
	case err != nil:
		return fmt.Errorf("it ends with %w%s", err, p.stderr.Quote())
	}
	return nil
}

// Send writes one raw line, and returns the line of JSON that answers it. That is valid until the next request.
func (p *Process) Send(line []byte) ([]byte, error) {
	if p.err != nil {
		return nil, p.err
	}
	defer p.startTimeout()()
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		_, _ = p.in.Write(line) // if the engine does not read, its reply or its silence shows that
	}()
	answer, err := p.readLine()
	if err != nil {
		return nil, err
	}
	select {
	case <-sent:
	case <-p.ctx.Done():
	}
	return answer, nil
}

// startTimeout has the process killed unless the returned function is called in time.
func (p *Process) startTimeout() (stop func() bool) {
	if p.timeout <= 0 {
		return func() bool { return false }
	}
	return time.AfterFunc(p.timeout, func() {
		p.stop(fmt.Errorf("%w after %v without an answer; --timeout sets that limit", ErrHung, p.timeout))
	}).Stop
}

func (p *Process) readLine() ([]byte, error) {
	if !p.out.Scan() {
		p.err = p.exitError()
		return nil, p.err
	}
	if !json.Valid(p.out.Bytes()) {
		return nil, p.abort(fmt.Errorf("it printed %.80q", p.out.Bytes()))
	}
	return p.out.Bytes(), nil
}

// AskOnly sends a request that has nothing but its op, and drops the reply.
func (p *Process) AskOnly(op Op) error {
	_, err := p.ask(&request{Op: op})
	return err
}

// ask sends a request, and decodes the reply. A panic of the engine is a [*replay.Crash].
func (p *Process) ask(q *request) (*reply, error) {
	line, err := q.line()
	if err == nil {
		line, err = p.Send(line)
	}
	if err != nil {
		return nil, err
	}
	return p.decodeReply(q.Op, line)
}

// nextReply reads a further reply to a request that has several.
func (p *Process) nextReply(op Op) (*reply, error) {
	defer p.startTimeout()()
	line, err := p.readLine()
	if err != nil {
		return nil, err
	}
	return p.decodeReply(op, line)
}

func (p *Process) decodeReply(op Op, line []byte) (*reply, error) {
	r := new(reply)
	switch err := json.Unmarshal(line, r); {
	case isEcho(line):
		return nil, p.abort(errors.New("it only echoes its input"))
	case err != nil:
		return nil, p.abort(err)
	case r.Protocol == 0 && op == OpOpen && r.Error == "":
		return nil, p.abort(errors.New(`its reply to "open" has no "protocol"`))
	case r.Protocol != version && r.Protocol != 0:
		p.err = failure{versionError(r.Protocol)}
		return nil, p.err
	case r.Panic != nil:
		calls := replay.ParseStack(r.Panic.Stack, r.Panic.Module)
		return nil, &replay.Crash{Phase: r.Panic.Phase, Message: r.Panic.Message, Calls: calls}
	case r.Failed:
		p.err = failure{errors.New(cmp.Or(r.Error, "it has failed"))}
		return nil, p.err
	case r.Unsupported:
		return nil, unsupported{Refusal(r.Error)}
	case r.Error != "":
		return nil, Refusal(r.Error)
	}
	return r, nil
}

// isEcho reports whether a line is an "open" request, with none of the keys that only a reply has.
func isEcho(line []byte) bool {
	if !bytes.Contains(line, []byte(`"op"`)) {
		return false
	}
	var keys struct{ Op, Error, State, Hash, Schema json.RawMessage }
	isRequest := json.Unmarshal(line, &keys) == nil && string(keys.Op) == `"open"`
	return isRequest && len(keys.Error)+len(keys.State)+len(keys.Hash)+len(keys.Schema) == 0
}

func versionError(theirs int) error {
	remedy := "use a later kbot-replay"
	if theirs < version {
		remedy = "name a later build; this one still runs the older build's replays, under their own rules"
	}
	return fmt.Errorf("it speaks engine protocol %d, and this build speaks only protocol %d; %s",
		theirs, version, remedy)
}

// goPanic matches the line with which a Go program reports a panic.
var goPanic = regexp.MustCompile(`(?m)^(?:panic|fatal error): (.*?)\r?$`)

// exitError says why the output of the process has ended.
func (p *Process) exitError() error {
	if errors.Is(p.out.Err(), bufio.ErrTooLong) {
		return p.abort(fmt.Errorf("its answer passes %d bytes", maxMessage))
	}
	exit := p.cmd.Wait()
	stderr := p.stderr.String()
	switch cause, m := context.Cause(p.ctx), goPanic.FindStringSubmatchIndex(stderr); {
	case errors.Is(cause, ErrHung):
		return failure{fmt.Errorf("%w%s", cause, p.stderr.Quote())}
	case cause != nil:
		return cause
	case m != nil && m[2] < m[3]:
		return &replay.Crash{Message: stderr[m[2]:m[3]], Calls: replay.ParseStack(stderr[m[0]:], "")}
	case p.opened:
		return failure{fmt.Errorf("it has ended without an answer (%s)%s", p.cmd.ProcessState, p.stderr.Quote())}
	case exit == nil:
		return p.abort(io.EOF)
	}
	return p.abort(exit)
}

// abort kills a process that is no engine, or has broken the protocol. It returns the error that
// every later request gets too.
func (p *Process) abort(cause error) error {
	p.Close() // only then is its standard error complete
	what := "it does not answer as 'kbot-replay engine' does"
	if p.opened {
		what = "it has broken the line protocol"
	}
	p.err = failure{fmt.Errorf("%s (%w)%s", what, cause, p.stderr.Quote())}
	return p.err
}
