package sketch_test

import (
	"testing"

	"github.com/kbot-replay/kbot-replay/replay/internal/sketch"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/sim"
)

// BenchmarkSketch is what recording the sketch adds to a tick of the first 300 of
// battle at 1,000 units: following the state, and encoding the result.
func BenchmarkSketch(b *testing.B) {
	battle, err := scenario.Scene("battle", scenario.Options{Units: 1000})
	if err != nil {
		b.Fatal(err)
	}
	battle.Ticks = 300
	var (
		w        *sim.World
		player   *scenario.Player
		tracker  *sketch.Tracker
		previous *sketch.Sketch
		out      []byte
	)
	for b.Loop() {
		b.StopTimer()
		if w == nil || battle.Done(w) {
			w, err = battle.NewWorld()
			if err != nil {
				b.Fatal(err)
			}
			player, tracker = battle.Player(), sketch.NewTracker(sim.Schema())
			previous = tracker.Update(w.State()).Clone()
		}
		w.Step(player.Orders(w))
		s := w.State()
		b.StartTimer()
		now := tracker.Update(s)
		out = now.Append(out[:0], previous)
		previous.CopyFrom(now)
	}
}
