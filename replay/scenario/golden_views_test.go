package scenario_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/sim"
)

// The goldens were recorded without views or effects, so their hashes show that those change nothing.
func TestGoldensKeepTheirHashesWhileTheyAreViewed(t *testing.T) {
	for _, name := range []string{"showcase", "melee", "spring"} {
		file, err := os.ReadFile(filepath.Join("../../testdata/golden", name+".rep"))
		if err != nil {
			t.Fatal(err)
		}
		if err := viewEveryTick(t, file); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// viewEveryTick runs a replay on a playhead, which checks each hash.
func viewEveryTick(t *testing.T, file []byte) error {
	r, err := replay.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return err
	}
	e, err := kbot.Open(r.Header())
	if err != nil {
		return err
	}
	w, head := e.World(), replay.NewPlayhead(r.Stretches()[0], e)
	w.KeepEffects(true)
	var own, all, between sim.View
	for err = head.Begin(); err == nil && head.Tick() < r.Last(); err = head.Step(t.Context()) {
		w.View(&own, int(head.Tick())%w.Sides())
		w.View(&all, sim.Everything)
		between.Interpolate(&own, &all, fixed.One/2)
	}
	return err
}
