package scenario_test

import (
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/sim"
)

// benchTicks is the length of a run, as in the peer's published figures.
const benchTicks = 300

func benchWorld(tb testing.TB, scene string, units int) (*scenario.Scenario, *sim.World) {
	tb.Helper()
	s, err := scenario.Scene(scene, scenario.Options{Units: units})
	if err != nil {
		tb.Fatal(err)
	}
	w, err := s.NewWorld()
	if err != nil {
		tb.Fatal(err)
	}
	return s, w
}

func stepTo(s *scenario.Scenario, w *sim.World, tick uint32) {
	for w.Tick() < tick {
		w.Step(s.Orders[w.Tick()+1])
		w.State().Hash()
	}
}

func toll(w *sim.World) (shots, losses uint32) {
	for side := range uint8(w.Sides()) {
		shots, losses = shots+w.Side(side).Shots, losses+w.Side(side).Losses
	}
	return shots, losses
}

// BenchmarkTick times a step and the hash of the whole state, from a scene's
// first tick. The worst tick is judged on each tick's best time over the runs,
// which leaves out interruptions by the system.
func BenchmarkTick(b *testing.B) {
	for _, c := range []struct {
		scene        string
		units, ticks int
	}{
		{"idle", 1000, benchTicks}, {"march", 1000, benchTicks},
		{"battle", 1000, benchTicks}, {"maze", 1000, benchTicks},
		{"battle", 1000, 900}, {"maze", 1000, 7200}, {"battle", 100, benchTicks},
		{"battle", 10_000, benchTicks}, {"battle", 100_000, benchTicks},
	} {
		b.Run(fmt.Sprintf("%s/units=%d/ticks=%d", c.scene, c.units, c.ticks), func(b *testing.B) {
			best := slices.Repeat([]time.Duration{time.Hour}, c.ticks)
			var total time.Duration
			var shots, losses uint32
			for b.Loop() {
				s, w := benchWorld(b, c.scene, c.units)
				runtime.GC()
				for i := range best {
					start := time.Now()
					stepTo(s, w, uint32(i+1))
					took := time.Since(start)
					best[i], total = min(best[i], took), total+took
				}
				shots, losses = toll(w)
			}
			mean := float64(total) / float64(b.N*c.ticks)
			b.ReportMetric(mean, "ns/op")
			b.ReportMetric(float64(slices.Max(best[1:]))/mean, "worst/mean")
			b.ReportMetric(float64(shots), "shots")
			b.ReportMetric(float64(losses), "lost")
		})
	}
}

// BenchmarkView times a view on each tick of a battle, and compares that with the tick.
func BenchmarkView(b *testing.B) {
	for _, side := range []int{0, sim.Everything} {
		b.Run(fmt.Sprintf("side=%d", side), func(b *testing.B) {
			var v sim.View
			var stepping, viewing time.Duration
			for b.Loop() {
				s, w := benchWorld(b, "battle", 1000)
				for tick := range uint32(benchTicks) {
					start := time.Now()
					stepTo(s, w, tick+1)
					stepping += time.Since(start)
				}
				s, w = benchWorld(b, "battle", 1000)
				w.KeepEffects(true)
				for tick := range uint32(benchTicks) {
					start := time.Now()
					stepTo(s, w, tick+1)
					w.View(&v, side)
					viewing += time.Since(start)
				}
			}
			viewing -= stepping // so the view is charged with the keeping of effects
			b.ReportMetric(float64(viewing)/float64(b.N*benchTicks), "ns/op")
			b.ReportMetric(float64(viewing)/float64(stepping), "ticks/view")
		})
	}
}

func BenchmarkHash(b *testing.B) {
	s, w := benchWorld(b, "battle", 1000)
	stepTo(s, w, benchTicks)
	b.SetBytes(int64(len(w.State().Append(nil))))
	for b.Loop() {
		w.State().Hash()
	}
}

func BenchmarkRestore(b *testing.B) {
	s, w := benchWorld(b, "battle", 1000)
	stepTo(s, w, benchTicks)
	saved := w.State().Clone()
	for b.Loop() {
		if err := w.Restore(saved); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkPhases says where the time of a tick goes.
func BenchmarkPhases(b *testing.B) {
	for _, scene := range []string{"idle", "march", "battle", "maze"} {
		b.Run(scene, func(b *testing.B) {
			spent := map[string]time.Duration{}
			var last time.Time
			lap := func(phase string) {
				now := time.Now()
				spent[phase], last = spent[phase]+now.Sub(last), now
			}
			for b.Loop() {
				s, w := benchWorld(b, scene, 1000)
				w.Observe(lap)
				for last = time.Now(); w.Tick() < benchTicks; lap("hash") {
					w.Step(s.Orders[w.Tick()+1])
					lap("pack")
					w.State().Hash()
				}
			}
			b.ReportMetric(0, "ns/op")
			for phase, total := range spent {
				b.ReportMetric(total.Seconds()*1e6/float64(b.N*benchTicks), "µs-"+phase)
			}
		})
	}
}

func TestASteadyTickAllocatesNothing(t *testing.T) {
	for _, scene := range []string{"idle", "march", "battle", "maze"} {
		s, w := benchWorld(t, scene, 1000)
		stepTo(s, w, 1)
		// The first call is a warm-up, so this counts every allocation of ticks 301 to 600.
		if n := testing.AllocsPerRun(1, func() { stepTo(s, w, w.Tick()+benchTicks) }); n != 0 {
			t.Errorf("%s: %v allocations in %d ticks", scene, n, benchTicks)
		}
	}
}

// A battle that fought far less than the peer's would not be the same work.
func TestTheBattleIsAsFierceAsThePeers(t *testing.T) {
	s, w := benchWorld(t, "battle", 1000)
	near := func(what string, got, peer uint32) {
		if got < peer/2 || got > 2*peer {
			t.Errorf("tick %d: %d %s, against the peer's %d", w.Tick(), got, what, peer)
		}
	}
	stepTo(s, w, benchTicks)
	shots, losses := toll(w)
	near("shots", shots, 9212)
	near("losses", losses, 65)
	stepTo(s, w, 900)
	_, losses = toll(w)
	near("losses", losses, 515)
}
