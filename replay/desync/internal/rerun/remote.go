package rerun

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Protocol is the newest version of the exchange between two builds. Each is one
// JSON request on the engine's standard input and one reply on its output. A
// request names the newest version that the asker speaks, and the reply the one
// that it is in, which is never newer. Unknown keys are ignored.
const Protocol = 1

// maxMessage bounds a request and a reply.
const maxMessage = 1 << 30

type request struct {
	Protocol int    `json:"protocol"`
	Replay   []byte `json:"replay"`  // the file itself: the engine may be on another machine
	Stretch  int    `json:"stretch"` // counted from 0
	Tick     uint32 `json:"tick"`
}

// reply holds states in the form of state.Snapshot.Append.
type reply struct {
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

// Serve answers requests until in ends.
func Serve(ctx context.Context, in io.Reader, out io.Writer, d replay.Driver) error {
	for decoder := json.NewDecoder(io.LimitReader(in, maxMessage)); ; {
		var q request
		if err := decoder.Decode(&q); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("the input is not a request from 'diff --engine-a': %w", err)
		}
		answer := reply{Protocol: Protocol}
		if step, err := q.run(ctx, d); err == nil {
			answer.fill(step)
		} else if !errors.Is(err, replay.ErrNotReproduced) {
			answer.Error = err.Error()
		}
		if err := json.NewEncoder(out).Encode(answer); err != nil {
			return err
		}
	}
}

func (q *request) run(ctx context.Context, d replay.Driver) (*Step, error) {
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
	s := r.Stretches()[q.Stretch]
	hash, err := s.Hash(q.Tick)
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
		step, err = Tick(ctx, s, e, q.Tick, nil)
	}
	if s.First() > 0 || err == nil && step.After.Hash() == hash {
		return step, err
	}
	// A build whose fault lies outside its saved state repeats it only from the start.
	e, err = r.Start(d)
	if err != nil {
		return nil, err
	}
	whole, err := FromStart(ctx, s, e, q.Tick)
	if step != nil && (err != nil || whole.After.Hash() != hash) {
		return step, ctx.Err()
	}
	return whole, err
}

func (a *reply) fill(step *Step) {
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

// Ask has the build behind a command run one tick of a replay. The step is nil if
// that build cannot reach the tick.
func Ask(ctx context.Context, command []string, file []byte, stretch int, tick uint32) (*Step, error) {
	asked, err := json.Marshal(request{Protocol, file, stretch, tick})
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var stderr Tail
	cmd := exec.CommandContext(ctx, command[0], slices.Concat(command[1:], []string{"engine"})...)
	cmd.Stdin = bytes.NewReader(asked)
	cmd.Stderr = &stderr
	cmd.WaitDelay = time.Second
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	var answer reply
	err = json.NewDecoder(io.LimitReader(out, maxMessage)).Decode(&answer)
	if !errors.Is(err, io.EOF) {
		stop() // only one reply is read
	}
	if exit := cmd.Wait(); err != nil {
		if errors.Is(err, io.EOF) && exit != nil {
			err = exit
		}
		return nil, fmt.Errorf("it does not answer as 'kbot-replay engine' does (%w)%s", err, stderr.Quote())
	}
	return answer.step()
}

func (a *reply) step() (step *Step, err error) {
	switch {
	case a.Protocol < 1 || a.Protocol > Protocol:
		return nil, fmt.Errorf("it answers in protocol %d, and this build speaks 1 to %d", a.Protocol, Protocol)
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

// Tail keeps the end of what a command prints.
type Tail struct{ text []byte }

func (t *Tail) Write(p []byte) (int, error) {
	const keep = 2048
	t.text = append(t.text, p...)
	t.text = t.text[max(len(t.text)-keep, 0):]
	return len(p), nil
}

// Quote returns the text as the end of an error message, or "" if there is none.
func (t *Tail) Quote() string {
	text := strings.TrimSpace(string(t.text))
	if text == "" {
		return ""
	}
	return "; it printed:\n  " + strings.ReplaceAll(text, "\n", "\n  ")
}
