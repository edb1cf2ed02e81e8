package rerun

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/protocol"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Protocol is the version of the exchange in which one build runs a tick of a replay for
// another. It is one JSON request on the engine's standard input, and one reply on its
// output. Unknown keys are ignored. Every release speaks it.
const Protocol = 1

// Request asks for one tick.
type Request struct {
	Protocol int    `json:"protocol"`
	Replay   []byte `json:"replay"`  // the file itself: the engine may be on another machine
	Stretch  int    `json:"stretch"` // counted from 0
	Tick     uint32 `json:"tick"`
}

// Reply holds states in the form of [state.Snapshot.Append].
type Reply struct {
	Protocol int          `json:"protocol"`
	Error    string       `json:"error,omitempty"`
	Schema   state.Schema `json:"schema,omitempty"`
	Before   []byte       `json:"before,omitempty"`
	Phases   []replyPhase `json:"phases,omitempty"`
	After    []byte       `json:"after,omitempty"` // absent if the tick could not be reached
	Events   []replyEvent `json:"events,omitzero"` // absent if the engine does not tell of them
}

// replyEvent is a [replay.Event] of another build.
type replyEvent struct {
	Text    string `json:"text"`
	InPhase string `json:"phase,omitempty"`
}

// Told returns an event of the line protocol as one of a step.
func Told(e protocol.Event) replay.Event { return toldEvent{replyEvent{e.Text, e.Phase}, e} }

// toldEvent is also a [replay.Decisive].
type toldEvent struct {
	replyEvent
	told protocol.Event
}

func (e toldEvent) Ends() bool { return e.told.Ends }

func (e toldEvent) Rejects() (order int, ok bool) {
	if e.told.Rejects == nil {
		return 0, false
	}
	return *e.told.Rejects, true
}

func (e replyEvent) String() string { return e.Text }
func (e replyEvent) Phase() string  { return e.InPhase }

// Touches goes by the rows that the text names.
func (e replyEvent) Touches(table string, id state.ID) bool {
	return strings.Contains(e.Text, state.Path{Table: table, ID: id}.String())
}

type replyPhase struct {
	Name  string `json:"name"`
	State []byte `json:"state,omitempty"` // absent if the phase changed nothing
}

// Serve answers requests until in ends: those of this protocol, and of the line protocol.
func Serve(ctx context.Context, in io.Reader, out io.Writer, d replay.Driver) error {
	limited, server := &io.LimitedReader{R: in}, protocol.Server{Driver: d}
	for decoder, encoder := json.NewDecoder(limited), json.NewEncoder(out); ; {
		var q struct {
			protocol.Request
			Replay  []byte `json:"replay"`
			Stretch int    `json:"stretch"`
			Tick    uint32 `json:"tick"`
		}
		limited.N = protocol.MaxMessage
		err := decoder.Decode(&q)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("the input is not a request from 'diff --engine-a': %w", err)
		case q.Op != "":
			err = encoder.Encode(server.Answer(&q.Request))
		default:
			err = encoder.Encode((&Request{q.Protocol, q.Replay, q.Stretch, q.Tick}).answer(ctx, d))
		}
		if err != nil {
			return err
		}
	}
}

func (q *Request) answer(ctx context.Context, d replay.Driver) *Reply {
	answer := &Reply{Protocol: Protocol}
	if step, err := q.run(ctx, d); err == nil {
		answer.fill(step)
	} else if !errors.Is(err, replay.ErrNotReproduced) {
		answer.Error = err.Error()
	}
	return answer
}

func (q *Request) run(ctx context.Context, d replay.Driver) (*Step, error) {
	if q.Protocol < 1 {
		return nil, errors.New(`the request has no "protocol"`)
	}
	r, err := replay.NewReader(bytes.NewReader(q.Replay), int64(len(q.Replay)))
	if err != nil {
		return nil, err
	}
	defer r.Close()
	if q.Stretch < 0 || q.Stretch >= len(r.Stretches()) {
		return nil, fmt.Errorf("the replay has no stretch %d", q.Stretch)
	}
	return Reach(ctx, r, r.Stretches()[q.Stretch], q.Tick, d)
}

// Reach runs a tick of a replay on a driver, by whichever way gives the recorded state.
func Reach(ctx context.Context, r *replay.Reader, s *replay.Stretch, tick uint32, d replay.Driver) (*Step, error) {
	hash, err := s.Hash(tick)
	if err != nil {
		return nil, err
	}
	e, err := r.Start(d)
	if err != nil {
		return nil, err
	}
	var step *Step
	err = replay.ErrNotReproduced
	if e.State().Schema.SameLayout(r.Header().Schema) {
		step, err = Tick(ctx, s, e, tick, nil)
	}
	if s.First() > 0 || err == nil && step.After.Hash() == hash {
		return step, err
	}
	// A build whose fault lies outside its saved state repeats it only from the start.
	e, err = r.Start(d)
	if err != nil {
		return nil, err
	}
	whole, err := FromStart(ctx, s, e, tick)
	if step != nil && (err != nil || whole.After.Hash() != hash) {
		return step, ctx.Err()
	}
	return whole, err
}

func (a *Reply) fill(step *Step) {
	a.Schema = step.After.Schema
	a.Before = step.Before.Append(nil)
	a.After = step.After.Append(nil)
	last := a.Before
	for _, phase := range step.Phases {
		p := replyPhase{Name: phase.Name}
		if data := phase.State.Append(nil); !bytes.Equal(data, last) {
			p.State, last = data, data
		}
		a.Phases = append(a.Phases, p)
	}
	if step.Narrated {
		a.Events = []replyEvent{}
	}
	for _, event := range step.Events {
		a.Events = append(a.Events, replyEvent{event.String(), event.Phase()})
	}
}

// Step returns nil if the build could not reach the tick.
func (a *Reply) Step() (step *Step, err error) {
	switch {
	case a.Protocol < 1 || a.Protocol > Protocol:
		return nil, fmt.Errorf("it answers in protocol %d, and was asked in %d", a.Protocol, Protocol)
	case a.Error != "":
		return nil, errors.New(a.Error)
	case a.After == nil:
		return nil, nil
	}
	if err := a.Schema.Validate(); err != nil {
		return nil, err
	}
	step = &Step{Narrated: a.Events != nil}
	for _, event := range a.Events {
		step.Events = append(step.Events, event)
	}
	step.After, err = a.Schema.Decode(a.After)
	if err != nil || a.Before == nil {
		return step, err
	}
	step.Before, err = a.Schema.Decode(a.Before)
	if err != nil {
		return nil, err
	}
	last := step.Before
	for _, p := range a.Phases {
		if p.State != nil {
			last, err = a.Schema.Decode(p.State)
			if err != nil {
				return nil, fmt.Errorf("phase %s: %w", p.Name, err)
			}
		}
		step.Phases = append(step.Phases, Phase{p.Name, last})
	}
	return step, nil
}
