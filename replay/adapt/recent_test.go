package adapt_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/adapt"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/dump"
)

// peer is one side's match in a garden of 100 plants.
type peer struct {
	fault    func(*Garden) // strikes after the step of tick 250; may be nil
	reportAt int           // the tick at which it learns of the desync, or 0
	evidence replay.Evidence
}

func largeGarden() adapt.Game[Garden] {
	game := gardening(0)
	game.New = func([]byte) (*Garden, error) {
		g := &Garden{Height: map[string]int{}}
		for i := range 100 {
			g.Height[fmt.Sprint("fern", i)] = i
		}
		return g, nil
	}
	return game
}

// record plays 600 ticks. The recorder is never finished, as if the game had been killed.
func (p peer) record(t *testing.T) string {
	game := largeGarden()
	game.Evidence, game.TicksPerSecond = p.evidence, 10
	file := must(os.Create(filepath.Join(t.TempDir(), "garden.rep")))
	defer file.Close()
	garden := must(game.New(nil))
	recorder := must(game.NewRecorder(file, nil, garden))
	for garden.Day < 600 {
		check(game.Step(garden, nil))
		delete(garden.Height, "weed")
		if garden.Day == 250 && p.fault != nil {
			p.fault(garden)
		}
		check(recorder.Record(nil))
		if garden.Day == p.reportAt {
			check(recorder.Desynced())
			break
		}
	}
	return file.Name()
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func growFerns(count int) func(*Garden) {
	return func(g *Garden) {
		for i := range count {
			g.Height[fmt.Sprint("fern", i)] += 1000
		}
	}
}

func TestDiffHasBothValuesOfAFaultThatNeverRepeats(t *testing.T) {
	for name, c := range map[string]struct {
		a, b    peer
		changes int
	}{
		"many rows":      {peer{reportAt: 250}, peer{fault: growFerns(100), reportAt: 250}, 100},
		"other ticks":    {peer{reportAt: 253}, peer{fault: growFerns(100), reportAt: 290}, 100},
		"only a reports": {peer{reportAt: 270}, peer{fault: growFerns(3)}, 3},
		"only b reports": {peer{}, peer{fault: growFerns(3), reportAt: 270}, 3},
		"only hashes": {
			peer{reportAt: 260, evidence: replay.EvidenceHash},
			peer{fault: growFerns(50), reportAt: 265, evidence: replay.EvidenceHash},
			50,
		},
	} {
		r := must(desync.Diff(t.Context(), c.a.record(t), c.b.record(t), desync.Options{}))
		if *r.Tick != 250 || !r.Exact || len(r.Changes)+r.Omitted != c.changes {
			t.Errorf("%s: at tick %d it gives %+v", name, *r.Tick, r.Finding)
			continue
		}
		if first := r.Changes[0]; first.Path != "Height[fern0]" || first.A.Text != "0" || first.B.Text != "1000" {
			t.Errorf("%s: the first change is %+v", name, first)
		}
	}
}

func TestARowThatCameAndWentBeforeTheRecentTicksKeepsItsName(t *testing.T) {
	for _, reportAt := range []int{302, 400} { // with and without the keyframe among those ticks
		weedy := peer{fault: func(g *Garden) { g.Height["weed"] = 1 }, reportAt: reportAt}
		r := must(desync.Diff(t.Context(), peer{reportAt: reportAt}.record(t), weedy.record(t), desync.Options{}))
		if !slices.Contains(r.Rows, "Height[weed]") {
			t.Errorf("reported at tick %d, it gives %+v", reportAt, r.Finding)
		}
	}
}

func TestDumpAndTraceReadTheRecentTicks(t *testing.T) {
	path := peer{fault: growFerns(100), reportAt: 270}.record(t)
	r := must(replay.Open(path))
	defer r.Close()
	if _, err := dump.Load(t.Context(), r, 251, largeGarden().Driver(), nil); err != nil {
		t.Error(err)
	}
	for _, d := range []replay.Driver{nil, largeGarden().Driver()} {
		h := must(desync.Trace(t.Context(), path, "Height[fern7]", 240, 270, d))
		last := h.Moments[len(h.Moments)-1]
		if h.To != 270 || h.Stopped || last.Tick != 250 || last.Changes[0].To.Text != "1007" {
			t.Errorf("the trace gives %+v", h)
		}
	}
}
