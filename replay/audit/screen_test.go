package audit_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/audit"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// flawedDriver is this build with a flaw, which is mostly named for the check that finds it.
type flawedDriver struct {
	scenario.Driver
	flaw   string
	opened int // it stands for a package's variable, since each process has one driver
}

type flawedEngine struct {
	replay.Engine
	flaw     string
	steps    int   // that this engine has run
	lastTick int64 // that it has run
	woundAt  int64 // the tick at which it goes wrong
}

func (d *flawedDriver) Open(h *replay.Header) (replay.Engine, error) {
	e := &flawedEngine{Engine: must(d.Driver.Open(h)), flaw: d.flaw}
	d.opened++
	if d.flaw == "recorded" || d.flaw == "twice" && d.opened > 1 {
		e.woundAt = 30
	}
	return e, nil
}

func (e *flawedEngine) tick() int64 {
	return must(e.State().Get(state.Path{Table: "world", Field: "tick"}))
}

func (e *flawedEngine) Step(orders []replay.Order) error {
	check(e.Engine.Step(orders))
	e.steps++
	e.lastTick = e.tick()
	if e.tick() == e.woundAt {
		check(e.State().Set(state.Path{Table: "unit", ID: state.RootID(1), Field: "health"}, 1))
	}
	return nil
}

func (e *flawedEngine) Restore(s state.Snapshot) error {
	check(e.Engine.Restore(s))
	switch tick := e.tick(); {
	case e.flaw == "restore" && tick == 31:
		e.woundAt = 32
	case e.flaw == "rollback" && tick == 31 && e.lastTick == 35:
		e.woundAt = 36
	case e.flaw == "rollback":
		e.woundAt = 0
	case e.flaw == "join" && tick == 30 && e.steps == 0:
		e.woundAt = 33
	case e.flaw == "panic" && tick == 31:
		panic("no restore today")
	case e.flaw == "exit":
		os.Exit(3)
	}
	return nil
}

func (e *flawedEngine) writeWhileLooking() error {
	e.woundAt = 40
	return replay.CapabilitiesOf(e.Engine).Query()
}

func (e *flawedEngine) Capabilities() replay.Capabilities {
	can := replay.CapabilitiesOf(e.Engine)
	switch e.flaw {
	case "observers":
		can.Query = e.writeWhileLooking
	case "bots":
		can.Think = func([]int) error { return e.writeWhileLooking() }
	case "no bots":
		can.Think = nil
	case "compiler":
		first := slices.Collect(can.Definitions().All())[0]
		first.Value += "0"
		can.Definitions = func() replay.Definitions { return replay.NewDefinitions(first) }
	case "caches":
		can.CheckCaches = func() error {
			if e.tick() == 50 {
				return errors.New("a cache is stale")
			}
			return nil
		}
	}
	return can
}

const workerFlag = "--audit-worker"

// workIfAsked makes the test binary the worker of a flawed build.
func workIfAsked() {
	if len(os.Args) == 4 && os.Args[1] == workerFlag {
		d := &flawedDriver{Driver: scenario.Driver{Charted: true}, flaw: os.Args[2]}
		check(audit.Work(context.Background(), os.Args[3], os.Stdin, os.Stdout, d))
		os.Exit(0)
	}
}

func withWorkers(flaw string) audit.Options { return audit.Options{Worker: []string{workerFlag, flaw}} }

func TestAScreenChangesNoReport(t *testing.T) {
	file := record(t, battle(4, 60))
	for flaw, failing := range map[string]string{
		"twice": "twice", "caches": "caches", "restore": "restore", "rollback": "rollback", "join": "join",
		"observers": "observers", "bots": "bots", "recorded": "recorded", "compiler": "recorded", "panic": "restore",
		"no bots": "",
	} {
		t.Run(flaw, func(t *testing.T) {
			t.Parallel()
			plain := must(audit.Run(t.Context(), file, &flawedDriver{flaw: flaw}, audit.Options{}))
			screened := must(audit.Run(t.Context(), file, &flawedDriver{flaw: flaw}, withWorkers(flaw)))
			equal(t, "the report", textOf(screened), textOf(plain))
			if failing != "" {
				equal(t, failing, checkNamed(screened, failing).Result, audit.Failed)
			}
		})
	}
}

func TestAScreenAlonePassesASoundBuild(t *testing.T) {
	t.Parallel()
	for _, file := range []string{record(t, battle(4, 60)), filepath.FromSlash(releasedReplay)} {
		for _, every := range []uint32{1, 7} {
			d, options := new(flawedDriver), withWorkers("")
			options.Every = every
			screened := must(audit.Run(t.Context(), file, d, options))
			equal(t, "the engines of this process", d.opened, 0)
			equal(t, "the report", screened, must(audit.Run(t.Context(), file, d, audit.Options{Every: every})))
		}
	}
}

func TestAFaultThatOnlyAWorkerMeetsFailsTheAudit(t *testing.T) {
	t.Parallel()
	r := must(audit.Run(t.Context(), record(t, battle(4, 60)), new(flawedDriver), withWorkers("bots")))
	failsAt(t, r, "twice", 40)
	contains(t, textOf(r), "a run with observers and bots differs; that did not happen again")
}

func TestAnAuditGoesOnWithoutAWorkerThatDies(t *testing.T) {
	t.Parallel()
	d := new(flawedDriver)
	r := must(audit.Run(t.Context(), record(t, battle(4, 60)), d, withWorkers("exit")))
	equal(t, "result", r.Result, audit.Passed)
	equal(t, "this process has made the checks", d.opened > 0, true)
}

// releasedReplay lacks some of this build's fields.
const releasedReplay = "../../testdata/released/0d99840/ports.rep"
