package audit

// The workers of a screen; see screen.go.

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// lanes lists the runs of each worker, which between them make every check. Each is about a third of
// the work. The run with observers follows another in its process, and so is also the check "twice".
var lanes = [][]check{
	{{
		between: inTurn((*trial).checkCaches, (*trial).saveForLater), ticks: (*auditor).saveTicks,
		recorded: true, differs: "a run differs from the file",
	}},
	{checkNamed("rollback")},
	{
		checkNamed("join"),
		{between: inTurn((*trial).observe, (*trial).think), differs: "a run with observers and bots differs"},
	},
}

func inTurn(first, second disturbance) disturbance {
	return func(t *trial, ctx context.Context) error {
		if err := first(t, ctx); err != nil {
			return err
		}
		return second(t, ctx)
	}
}

// task is a worker's last argument.
type task struct {
	Lane  int
	Every uint32
}

// message is a line of a worker's output. The last has a suspicion or a result.
type message struct {
	Ticks     int         `json:",omitempty"` // run since the last message
	Suspicion *suspicion  `json:",omitempty"`
	Result    *laneResult `json:",omitempty"`
}

// laneResult is what a worker has to tell when its runs agree with one another.
type laneResult struct {
	Ledgers   []*ledger // by stretch
	NewFields []string  // those of the engine that the file lacks
}

// Work is what a program must do when it is started with the arguments of [Options.Worker], and then a
// request. Input is its standard input. The driver must be of the build that is audited.
func Work(ctx context.Context, request string, input *os.File, output io.Writer, d replay.Driver) error {
	var t task
	if json.Unmarshal([]byte(request), &t) != nil || t.Lane < 0 || t.Lane >= len(lanes) {
		return fmt.Errorf("%q is not a request of an audit, which starts its workers by itself", request)
	}
	info, err := input.Stat()
	if err != nil {
		return err
	}
	r, err := replay.NewReader(input, info.Size())
	if err != nil {
		return err
	}
	const ticksToAMessage = 256
	messages := json.NewEncoder(output)
	a := newAuditor(r, d, Options{Every: t.Every, Progress: func(done, _ int64) {
		if done%ticksToAMessage == 0 {
			_ = messages.Encode(message{Ticks: ticksToAMessage}) // the last message fails too, then
		}
	}})
	a.plain = r
	result, err := a.runLane(ctx, lanes[t.Lane])
	if s, suspected := errors.AsType[*suspicion](err); suspected {
		return messages.Encode(message{Suspicion: s})
	}
	if err != nil {
		return err
	}
	return messages.Encode(message{Result: result})
}

func (a *auditor) runLane(ctx context.Context, runs []check) (*laneResult, error) {
	result := new(laneResult)
	for _, s := range a.plain.Stretches() {
		a.ledger = &ledger{First: s.First()}
		for _, c := range runs {
			if err := a.newTrial(c, s).screen(ctx, result); err != nil {
				return nil, err
			}
		}
		result.Ledgers = append(result.Ledgers, a.ledger)
	}
	return result, nil
}

// screen makes one run of a lane. If the engine goes wrong, the error is a [*suspicion].
func (t *trial) screen(ctx context.Context, result *laneResult) error {
	defer t.release()
	err := t.run(ctx, t.stretch.Last())
	if crash, crashed := errors.AsType[*replay.Crash](err); crashed {
		return &suspicion{crash.Tick, crashedCheck("", crash).Message}
	}
	if isFailure(err) {
		return &suspicion{t.playhead.Tick(), err.Error()}
	}
	if err != nil {
		return err
	}
	if t.recorded {
		e, h := t.playhead.Engine(), t.plain.Header()
		if len(replay.DiffDefinitions(h.Definitions, replay.DefinitionsOf(e))) > 0 {
			return errors.New(miscompiled)
		}
		result.NewFields, _ = state.FieldsMissingFrom(replay.SchemaOf(e), h.Schema)
	}
	return t.account.Err()
}
