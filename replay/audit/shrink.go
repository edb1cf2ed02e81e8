package audit

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/internal/child"
	"github.com/kbot-replay/kbot-replay/replay/internal/reduce"
)

// ShrinkOptions says what [Shrink] must preserve.
type ShrinkOptions struct {
	// Command is a program and its arguments, in which {} stands for the path of a
	// replay. That replay fails if the command exits 1.
	Command []string

	// Audit, in place of a Command, has a replay fail if [Run] with the same driver does.
	Audit bool

	// Timeout, if not zero, ends a run of the command and its children. It then has not failed.
	Timeout time.Duration

	// Tries is the least number of runs that must pass before a candidate is given
	// up. More are made if the command is seen to be flaky.
	Tries int

	// KeepStart forbids starting from the state of a later tick.
	KeepStart bool

	// Keep is given each replay that fails and is the smallest so far. It
	// must not be nil.
	Keep func(file []byte, size Size) error

	// Progress, if not nil, is called after each run of the command.
	Progress func()
}

// Size is how much a match holds.
type Size struct {
	First  uint32 `json:"first"` // the tick that it starts from
	Ticks  uint32 `json:"ticks"`
	Orders int    `json:"orders"`
	Units  *int   `json:"units,omitempty"` // nil if it starts from a stored state
}

// String gives "120 ticks, 3 orders, 2 starting units".
func (s Size) String() string {
	text := words.Count(s.Ticks, "tick") + ", " + words.Count(s.Orders, "order")
	if s.Units != nil {
		return text + ", " + words.Count(*s.Units, "starting unit")
	}
	if s.First == 0 {
		return text
	}
	return fmt.Sprintf("%s, from the state of tick %d", text, s.First)
}

// Shrunk is what [Shrink] achieved.
type Shrunk struct {
	Before Size   `json:"before"`
	After  Size   `json:"after"`
	Runs   int    `json:"runs"`             // of the command
	Flaky  bool   `json:"flaky"`            // it both passed and failed on one file
	Damage string `json:"damage,omitempty"` // of the replay, whose good part was used
}

// exampleJudge has another build judge the candidates, even if it cannot read this build's files.
const exampleJudge = "kbot-replay verify {} --engine ./other-build"

// Shrink cuts down the ticks, orders and starting units of a replay for as long as
// a command still fails on it. This build records every candidate anew, so a command
// that verifies it on another build narrows down how the two builds differ. Of a
// replay with resyncs, it takes the first stretch that fails.
func Shrink(ctx context.Context, path string, d replay.Driver, o ShrinkOptions) (*Shrunk, error) {
	in, err := desync.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	return shrink(ctx, in, d, o)
}

func shrink(ctx context.Context, in *desync.Side, d replay.Driver, o ShrinkOptions) (*Shrunk, error) {
	if !o.Audit && !slices.ContainsFunc(o.Command, func(arg string) bool { return strings.Contains(arg, "{}") }) {
		return nil, errors.New("the command must have {} where the replay goes, as in: " + exampleJudge)
	}
	if err := in.NeedReplay(); err != nil {
		return nil, err
	}
	e, err := in.Reader.Start(d)
	if err != nil {
		return nil, in.Wrap(err)
	}
	o.KeepStart = o.KeepStart || replay.CapabilitiesOf(e).NoRestore
	replay.Release(e)
	dir, err := os.MkdirTemp("", "kbot-replay-shrink")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	test := &commandTest{ShrinkOptions: o, path: filepath.Join(dir, "candidate.rep")}
	result := new(Shrunk)
	if damage := in.Reader.Damage(); damage != nil {
		result.Damage = damage.Error()
	}
	reducer := &reduce.Reducer{Driver: d, Test: test.run, Tries: o.Tries, KeepStart: o.KeepStart}
	if o.Audit {
		audit := &auditTest{driver: d, progress: o.Progress}
		reducer.Test, reducer.FailedAt = audit.run, func() uint32 { return audit.failedAt }
	}
	reducer.Keep = func(m reduce.Match, file []byte) error {
		result.After = Size(m.Size(d))
		return o.Keep(file, result.After)
	}
	for _, s := range in.Reader.Stretches() {
		m, err := reduce.Load(in.Reader, s, d)
		if err != nil {
			return nil, in.Wrap(err)
		}
		result.Before = Size(m.Size(d))
		if err := reducer.Reduce(ctx, m); err == nil {
			result.Runs, result.Flaky = reducer.Runs(), reducer.Flaky()
			return result, nil
		} else if !errors.Is(err, reduce.ErrPasses) {
			return nil, err
		}
	}
	if o.Audit {
		return nil, in.Wrap(errors.New("the engine passes the audit on its own recording of these orders"))
	}
	return nil, fmt.Errorf(
		"%s: the command must exit 1 on this build's own recording of its orders, which has no pokes; in %s "+
			"it did not do so twice, and the last %s%s%s",
		in.Name, words.Count(reducer.Runs(), "run"), test.ending, test.output.Quote(), test.advice())
}

// auditTest is the test of [ShrinkOptions.Audit].
type auditTest struct {
	driver   replay.Driver
	progress func()
	failedAt uint32 // the first tick at which a check of the last run failed
}

func (t *auditTest) run(ctx context.Context, file []byte) (failed bool, err error) {
	in, err := desync.Read("", bytes.NewReader(file))
	if err != nil {
		return false, err
	}
	if t.progress != nil {
		defer t.progress()
	}
	t.failedAt = math.MaxUint32
	if in.Reader.Ticks() == 0 { // the recorder crashed at once
		return in.Reader.Crash() != nil, nil
	}
	report, err := RunOn(ctx, in, t.driver, Options{})
	if err != nil {
		return false, err
	}
	for _, c := range report.Checks {
		if c.Result == Failed && c.Tick != nil {
			t.failedAt = min(t.failedAt, *c.Tick)
		}
	}
	return report.Result == Failed, nil
}

// commandTest runs the user's command.
type commandTest struct {
	ShrinkOptions
	path string

	// Of the last run.
	ending   string
	exitCode int
	output   *child.Tail
}

func (t *commandTest) run(ctx context.Context, file []byte) (failed bool, err error) {
	if err := os.WriteFile(t.path, file, 0o600); err != nil {
		return false, err
	}
	args := slices.Clone(t.Command)
	for i := range args {
		args[i] = strings.ReplaceAll(args[i], "{}", t.path)
	}
	limited, stop := context.WithTimeout(ctx, cmp.Or(t.Timeout, math.MaxInt64))
	defer stop()
	cmd := child.Command(limited, args...)
	t.output = new(child.Tail)
	cmd.Stdout = t.output
	cmd.Stderr = t.output
	if err := cmd.Run(); cmd.ProcessState == nil && limited.Err() == nil {
		return false, fmt.Errorf("cannot run the command: %w", err)
	}
	if t.Progress != nil {
		t.Progress()
	}
	if limited.Err() != nil {
		t.ending = "ran out of time"
		return false, ctx.Err()
	}
	t.ending = "ended with " + cmd.ProcessState.String()
	t.exitCode = cmd.ProcessState.ExitCode()
	return t.exitCode == 1, nil
}

// advice returns a further line for the error, if the last run could not tell. An older build
// cannot, since the candidates have the newest format.
func (t *commandTest) advice() string {
	if t.exitCode != 2 {
		return ""
	}
	return "\nA build that cannot read this build's files can judge them as an engine: " + exampleJudge
}
