package soak_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/engine"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/soak"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/gamedata"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

const root = "../.."

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// TestMain has the test's program serve as the other build.
func TestMain(m *testing.M) {
	if len(os.Args) != 3 || os.Args[2] != "engine" {
		os.Exit(m.Run())
	}
	if err := desync.ServeEngine(context.Background(), os.Stdin, os.Stdout, faulty{fault: os.Args[1]}); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
}

func otherBuild(fault string) *engine.Program {
	return &engine.Program{Command: []string{os.Args[0], fault}, Timeout: 3 * time.Second}
}

// faulty is this build, but for what it does once a unit has fired.
type faulty struct {
	kbot.Driver
	fault string
}

func (d faulty) Open(h *replay.Header) (replay.Engine, error) {
	e, err := kbot.Open(h)
	if fault, older := strings.CutPrefix(d.fault, "older, "); older {
		return olderEngine{faultyEngine{e, fault}}, err
	}
	return faultyEngine{e, d.fault}, err
}

type faultyEngine struct {
	*kbot.Engine
	fault string
}

func (e faultyEngine) Step(orders []replay.Order) error {
	err := e.Engine.Step(orders)
	if !slices.ContainsFunc(e.World().Events(), func(e sim.Event) bool { return e.Kind == sim.Fired }) {
		return err
	}
	switch e.fault {
	case "differs":
		e.World().Step(nil)
	case "panics":
		panic("misfire")
	case "hangs":
		time.Sleep(time.Hour)
	}
	return err
}

// olderEngine lacks the field side.shots, for which it has one of another name.
type olderEngine struct{ replay.Engine }

var olderSchema = sync.OnceValue(func() state.Schema {
	schema := slices.Clone(sim.Schema())
	side := &schema[schema.Index("side")]
	side.Fields = slices.Clone(side.Fields)
	side.Fields[side.Index("shots")].Name = "volleys"
	return schema
})

func (e olderEngine) State() state.Snapshot {
	return state.Snapshot{Schema: olderSchema(), Tables: e.Engine.State().Tables}
}

func TestABuildThatLacksAFieldIsComparedInTheRest(t *testing.T) {
	r := must(soak.Run(t.Context(), soak.Options{Engine: otherBuild("older, sound"), Matches: 2, Keep: keepNothing}))
	if r.Matches != 2 || !slices.Equal(r.LeftOut, []string{"side.shots"}) {
		t.Errorf("got %d matches, without %v", r.Matches, r.LeftOut)
	}
	_, err := soak.Run(t.Context(), soak.Options{Engine: otherBuild("older, differs"), Matches: 2, Keep: keepNothing})
	if !strings.Contains(fmt.Sprint(err), "the other build differs from this one") {
		t.Errorf("got %v", err)
	}
}

func diverges(t *testing.T, file []byte, d replay.Driver) bool {
	r := must(replay.NewReader(bytes.NewReader(file), int64(len(file))))
	_, diverged := must(replay.Verify(t.Context(), r, d, replay.VerifyOptions{})).Diverged()
	return diverged
}

func keepNothing(f *soak.Failure, _ []byte) error { return fmt.Errorf("a finding: %+v", f) }

func TestTheSeedDecidesAllWhateverTheJobs(t *testing.T) {
	t.Parallel()
	run := func(seed uint64, jobs, matches int) *soak.Report {
		return must(soak.Run(t.Context(), soak.Options{Seed: seed, Jobs: jobs, Matches: matches, Keep: keepNothing}))
	}
	matches := 80 // more than may be pending, so that the last ones are branches
	if testing.Short() {
		matches = 4
	}
	report := run(1, 1, matches)
	if diff := cmp.Diff(report, run(1, 3, matches)); diff != "" {
		t.Errorf("(-one job +three):\n%s", diff)
	}
	hasEveryKind := len(report.Orders) == len(order.Kinds()) && len(report.Events) >= 11
	if report.Matches != matches || !hasEveryKind && !testing.Short() {
		t.Errorf("want every kind of order and event; got %+v", report)
	}
	if cmp.Equal(run(1, 1, 3).Orders, run(2, 1, 3).Orders) {
		t.Error("two seeds give the same orders")
	}
}

func TestFaultsOfTheOtherBuild(t *testing.T) {
	for fault, says := range map[string]string{
		"differs": "the other build differs from this one at tick",
		"panics":  "misfire",
		"hangs":   "without an answer",
	} {
		t.Run(fault, func(t *testing.T) {
			if fault == "hangs" && testing.Short() {
				t.Skip("waits for the other build to time out; make test-all runs it")
			}
			t.Parallel()
			var kept []byte
			keep := func(_ *soak.Failure, file []byte) error {
				kept = file
				return nil
			}
			options := soak.Options{Engine: otherBuild(fault), Seed: 1, Matches: 50, Keep: keep}
			f := must(soak.Run(t.Context(), options)).Failure
			if f == nil || f.Check != soak.Engine || !strings.Contains(f.Message, says) || f.After.Orders > 10 {
				t.Fatalf("got %+v; want %q, and at most 10 orders", f, says)
			}
			if diverges(t, kept, kbot.Driver{}) || !diverges(t, kept, faulty{fault: "differs"}) {
				t.Error("want a replay of this build in which a unit fires")
			}
		})
	}
}

func TestAnInterruptKeepsTheFinding(t *testing.T) {
	t.Parallel()
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	var kept []byte
	report, err := soak.Run(ctx, soak.Options{
		Engine: otherBuild("differs"), Seed: 1, Matches: 50,
		Keep: func(_ *soak.Failure, file []byte) error {
			kept = file
			interrupt()
			return nil
		},
	})
	if !errors.Is(err, context.Canceled) || report.Failure == nil {
		t.Fatalf("got %+v, %v", report, err)
	}
	if !diverges(t, kept, faulty{fault: "differs"}) {
		t.Error("what was kept does not fail")
	}
}

func TestNothingHappeningIsNoPass(t *testing.T) {
	t.Parallel()
	const post = "[UNITINFO] { UnitName=post; MaxDamage=9; }"
	game := must(gamedata.Load(fstest.MapFS{"units/post.fbi": {Data: []byte(post)}}))
	report, err := soak.Run(t.Context(), soak.Options{Game: game, Matches: 3, Keep: keepNothing})
	if err == nil || !strings.Contains(err.Error(), "no unit fired") || report.Matches != 3 || report.Ticks == 0 {
		t.Errorf("got %+v, %v", report, err)
	}
	_, err = soak.Run(t.Context(), soak.Options{For: time.Nanosecond, Keep: keepNothing})
	if err == nil || !strings.Contains(err.Error(), "no match was checked") {
		t.Errorf("got %v", err)
	}
}

func TestPlantedBugsOfThisBuild(t *testing.T) {
	if os.Getenv("KBOT_LONG") == "" || testing.Short() {
		t.Skip("it takes KBOT_LONG, and no -short, since each bug is a build")
	}
	for bug, says := range map[string]string{
		"unsaved":  "saved and restored",
		"stale":    "passability cache",
		"crash":    "sim/damage.go",
		"maporder": "fails",
	} {
		t.Run(bug, func(t *testing.T) {
			dir := t.TempDir()
			program := must(testkit.BuildWithBug(t.Context(), root, dir, testkit.Bugs[bug]))
			cmd := exec.CommandContext(t.Context(), program, "soak", "-o", dir, "--json")
			output, _ := cmd.Output() // the exit code tells
			var report soak.Report
			if json.Unmarshal(output, &report) != nil || cmd.ProcessState.ExitCode() != 1 {
				t.Fatalf("%v: %s", cmd.ProcessState, output)
			}
			var text strings.Builder
			if err := report.WriteText(&text); err != nil || !strings.Contains(text.String(), says) {
				t.Errorf("want %q in:\n%s", says, &text)
			}
			again := exec.CommandContext(t.Context(), program, report.Failure.Again[1:]...)
			if output, _ := again.CombinedOutput(); again.ProcessState.ExitCode() != 1 && !report.Failure.Flaky {
				t.Errorf("%v does not fail: %s", report.Failure.Again, output)
			}
		})
	}
}
