package sketch_test

import (
	"testing"

	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/replay/sketch"
	"github.com/kbot-replay/kbot-replay/sim"
)

// BenchmarkSketch is what recording the sketch adds to a tick of the first 300 of
// battle at 1,000 units: following the state, encoding the result, and the digests.
func BenchmarkSketch(b *testing.B) {
	battle, err := scenario.Scene("battle", scenario.Options{Units: 1000})
	if err != nil {
		b.Fatal(err)
	}
	battle.Ticks = 300
	var (
		w      *sim.World
		player *scenario.Player
		writer *sketch.Writer
	)
	for b.Loop() {
		b.StopTimer()
		if w == nil || battle.Done(w) {
			w, err = battle.NewWorld()
			if err != nil {
				b.Fatal(err)
			}
			player = battle.Player()
			writer = sketch.NewWriter(sim.Schema())
			writer.Add(0, w.State())
		}
		w.Step(player.Orders(w))
		s := w.State()
		b.StartTimer()
		writer.Add(w.Tick(), s)
	}
}
