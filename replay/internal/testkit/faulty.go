package testkit

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/engine"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Fault is this build with a fault that needs no compiler, as a [replay.Driver]. A test binary whose
// TestMain calls [ServeFaults] is also that build as a program.
type Fault string

// The faults.
const (
	Sound          Fault = "sound"
	HitsHarder     Fault = "hits-harder"
	HitsHarderLate Fault = "hits-harder-late" // after tick 9000
	DrawsFirst     Fault = "draws-first"      // a stray random draw, and a wound in a later phase
	DrawsLast      Fault = "draws-last"       // the same, with the phases swapped
)

// afterPhase writes through the view that World.State gives, which is the world's own memory.
func (f Fault) afterPhase(w *sim.World, phase string) {
	add := func(path string, n int64) {
		p, _ := sim.Schema().ParsePath(path) // each is valid
		if old, err := w.State().Get(p); err == nil && old+n > 0 {
			_ = w.State().Set(p, old+n) // the row is there
		}
	}
	switch {
	case f == DrawsFirst && phase == "upkeep", f == DrawsLast && phase == "movement":
		add("world[0].combatRngDraws", 1)
	case f == DrawsFirst && phase == "movement", f == DrawsLast && phase == "upkeep":
		add("unit[1].health", -1)
	case phase == "projectiles" && (f == HitsHarder || f == HitsHarderLate && w.Tick() > 9000):
		for _, e := range w.Events() {
			if e.Kind == sim.Hit {
				add(state.Path{Table: "unit", ID: state.RootID(e.Unit), Field: "health"}.String(), -1)
			}
		}
	}
}

// Name is that of the sound build.
func (Fault) Name() string { return kbot.Driver{}.Name() }

// Rules is that of the sound build.
func (Fault) Rules() int { return sim.Rules }

// Open starts a match.
func (f Fault) Open(h *replay.Header) (replay.Engine, error) {
	if f == Sound {
		return scenario.Driver{}.Open(h)
	}
	sound, err := kbot.Open(h)
	if err != nil {
		return nil, err
	}
	e := &faultyEngine{Engine: sound}
	sound.World().Observe(func(phase string) {
		f.afterPhase(sound.World(), phase)
		if e.observer != nil {
			e.observer(phase)
		}
	})
	return e, nil
}

type faultyEngine struct {
	*kbot.Engine
	observer func(phase string)
}

func (e *faultyEngine) Capabilities() replay.Capabilities {
	can := e.Engine.Capabilities()
	can.Observe = func(f func(phase string)) { e.observer = f }
	return can
}

// Command starts the test binary as a build with the fault. It takes "engine" or "verify FILE" after that.
func (f Fault) Command(args ...string) []string {
	return slices.Concat([]string{os.Args[0], "--fault", string(f)}, args)
}

// ServeFaults does what a [Fault.Command] asks for and exits, if that has started the program.
func ServeFaults() {
	if len(os.Args) < 4 || os.Args[1] != "--fault" {
		return
	}
	diverged, err := Fault(os.Args[2]).serve(context.Background(), os.Args[3], os.Args[4:])
	switch {
	case err != nil:
		fmt.Println(err)
		os.Exit(2)
	case diverged:
		os.Exit(1)
	}
	os.Exit(0)
}

func (f Fault) serve(ctx context.Context, command string, args []string) (diverged bool, err error) {
	if command == "engine" {
		return false, (&engine.Server{Driver: f}).Serve(ctx, os.Stdin, os.Stdout)
	}
	if command != "verify" || len(args) != 1 {
		return false, fmt.Errorf("there is no command %q with the arguments %q", command, args)
	}
	r, err := replay.Open(args[0])
	if err != nil {
		return false, err
	}
	verdict, err := replay.Verify(ctx, r, f, replay.VerifyOptions{})
	return err == nil && verdict.Account.Result() == replay.Diverged, err
}
