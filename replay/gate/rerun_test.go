package gate_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/engine"
	"github.com/kbot-replay/kbot-replay/replay/gate"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/toy"
)

// TestMain has the test's program serve as the engine of a fresh process.
func TestMain(m *testing.M) {
	if len(os.Args) != 3 || os.Args[2] != "engine" {
		os.Exit(m.Run())
	}
	if err := desync.ServeEngine(context.Background(), os.Stdin, os.Stdout, &faulty{fault: os.Args[1]}); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
}

// faulty is the toy game with a fault: a poke in every match, or else one of those below.
type faulty struct {
	toy.Driver
	fault  string
	opened int
}

const (
	none      = "none"
	leftover  = "leftover"   // in every match but the first
	onlyThird = "only third" // in that match
	onePoint  = "20:walker[1].score+=1"
	twoPoints = "20:walker[1].score+=2"
)

func (d *faulty) Open(h *replay.Header) (replay.Engine, error) {
	d.opened++
	e, err := d.Driver.Open(h)
	fault := d.fault
	if fault == leftover && d.opened > 1 || fault == onlyThird && d.opened == 3 {
		fault = onePoint
	}
	poke, noPoke := replay.ParsePoke(toy.Schema(), fault)
	if noPoke != nil {
		return e, err
	}
	return &poked{Engine: e, pokes: replay.Pokes{poke}}, err
}

type poked struct {
	replay.Engine
	pokes replay.Pokes
	tick  uint32
}

func (e *poked) Step(orders []replay.Order) error {
	e.tick++
	return errors.Join(e.Engine.Step(orders), e.pokes.Apply(e.Engine, e.tick))
}

func TestReruns(t *testing.T) {
	file, err := toy.Record(toy.Header(7, 5), 40)
	ok(t, err)
	var files []string
	for _, name := range []string{"a.rep", "b.rep", "c.rep"} {
		files = append(files, filepath.Join(t.TempDir(), name))
		ok(t, os.WriteFile(files[len(files)-1], file, 0o600))
	}
	for _, c := range []struct {
		here, fresh string
		want        gate.Rerun
	}{
		{onePoint, onePoint, gate.RerunSame},
		{onePoint, twoPoints, gate.RerunDifferently}, // on the same tick
		{leftover, leftover, gate.RerunAfterOthers},
		{onlyThird, leftover, gate.RerunAfterOthers},
		{onlyThird, none, gate.RerunPasses},
	} {
		g := gate.Gate{Driver: &faulty{fault: c.here}, Fresh: &engine.Program{Command: []string{os.Args[0], c.fresh}}}
		last := g.Run(t.Context(), files, nil)[2]
		if last.Rerun != c.want || last.Outcome != gate.Diverged || g.Passes(last) {
			t.Errorf("%+v: got %q, %s", c, last.Rerun, last)
		}
	}
}
