package engine

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/kbot-replay/kbot-replay/replay"
)

// exchange sends a request as JSON, and decodes the reply.
func (p *Process) exchange(q *Request) (*Reply, error) {
	line, err := json.Marshal(q)
	if err != nil {
		return nil, err
	}
	line, err = p.Send(append(line, '\n'))
	if err != nil {
		return nil, err
	}
	if isEcho(line) {
		return nil, p.Strange(errors.New("it only echoes its input"))
	}
	reply := new(Reply)
	if err := json.Unmarshal(line, reply); err != nil {
		return nil, p.Strange(err)
	}
	return reply, nil
}

// isEcho reports whether a line has the keys of a request, and nothing that only a reply has.
func isEcho(line []byte) bool {
	if !bytes.Contains(line, []byte(`"op"`)) {
		return false
	}
	var keys struct{ Op, Error, State, Hash, Schema json.RawMessage }
	isRequest := json.Unmarshal(line, &keys) == nil && string(keys.Op) == `"open"`
	return isRequest && len(keys.Error)+len(keys.State)+len(keys.Hash)+len(keys.Schema) == 0
}

// ask carries out a request of the line protocol. A panic of the engine is a [*replay.Crash].
func (p *Process) ask(q *Request) (*Reply, error) {
	q.Protocol = Version
	reply, err := p.exchange(q)
	switch {
	case err != nil:
		return nil, err
	case reply.Protocol == 0 && q.Op == OpOpen && reply.Error == "":
		return nil, p.Strange(errors.New(`its reply to "open" has no "protocol"`))
	case reply.Protocol != Version && reply.Protocol != 0:
		return nil, p.fail(otherProtocol(reply.Protocol))
	case reply.Panic != nil:
		calls := replay.ParseStack(reply.Panic.Stack, reply.Panic.Module)
		return nil, &replay.Crash{Phase: reply.Panic.Phase, Message: reply.Panic.Message, Calls: calls}
	case reply.Unsupported:
		return nil, unsupported{Refusal(reply.Error)}
	case reply.Error != "":
		return nil, Refusal(reply.Error)
	}
	return reply, nil
}

// otherProtocol returns the error for an engine that answers in another version of the protocol.
func otherProtocol(version int) error {
	remedy := "use a later kbot-replay"
	if version < Version {
		remedy = "name a later build; this one still runs the older build's replays, under their own rules"
	}
	return fmt.Errorf("it speaks engine protocol %d, and this build speaks only protocol %d; %s",
		version, Version, remedy)
}

// AskOnly sends a request that has no more than its op, and drops the reply.
func (p *Process) AskOnly(op Op) error {
	_, err := p.ask(&Request{Op: op})
	return err
}

// AwaitStart returns once the program has come to where it answers requests.
func (p *Process) AwaitStart() error {
	err := p.AskOnly(OpTables)
	if _, refused := errors.AsType[Refusal](err); refused { // no match is open
		return nil
	}
	return err
}

// Refusal is the error with which an engine that works turns a request down.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// unsupported is the refusal of a thing that the engine can never do.
type unsupported struct{ Refusal }

func (u unsupported) Unwrap() []error { return []error{u.Refusal, errors.ErrUnsupported} }
