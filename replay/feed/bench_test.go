package feed_test

import (
	"testing"

	"github.com/kbot-replay/kbot-replay/replay/feed"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// open is a world in which every side sees everything.
type open struct{ *sim.World }

func (open) View(int, string, []string) (func(state.ID) bool, error) {
	return func(state.ID) bool { return true }, nil
}

// BenchmarkThousandUnits serves the positions and health of 1,000 marching units to
// 100 observers, to the nearest world unit, and compares that with the same fields
// in JSON. The units are damaged unevenly, so that health takes its full width. The
// time is that of one update for all 100.
func BenchmarkThousandUnits(b *testing.B) {
	s := must(scenario.Scene("march", scenario.Options{Units: 1000}))
	w, player := must(s.NewWorld()), s.Player()
	start := w.State().Clone()
	for u := range w.Units() {
		must(0, start.Set(state.Path{
			Table: "unit",
			ID:    state.RootID(u.ID),
			Field: "health",
		}, int64(1+u.ID*37%uint32(u.Health))))
	}
	must(0, w.Restore(start))
	for w.Tick() < 60 {
		w.Step(player.Orders(w))
	}
	start = w.State().Clone()

	hub := must(feed.NewHub(open{w}))
	next := func(o *feed.Observer) []byte { message, _, err := o.Next(b.Context()); return must(message, err) }
	attach := func(claim wire.Claim) *feed.Observer {
		o := hub.Attach(-1)
		o.Handle(&wire.ClientMessage{Type: wire.TypeClaim, Claim: &claim})
		next(o) // the answer
		next(o) // the current value
		return o
	}
	plain := attach(wire.Claim{Topic: "unit:x,y,z,health"})
	var observers []*feed.Observer
	for range 100 {
		observers = append(observers, attach(wire.Claim{Topic: "unit:x/1,y/1,z/1,health", Binary: true}))
	}
	w.Step(nil)
	hub.Update(true)
	inJSON := len(next(plain))
	plain.Close()

	var size, encodings int
	for b.Loop() {
		b.StopTimer()
		if w.Tick() >= 600 {
			must(0, w.Restore(start))
		}
		w.Step(nil)
		w.State()
		b.StartTimer()
		hub.Update(true)
		distinct := map[*byte]bool{}
		for _, o := range observers {
			message := next(o)
			size, distinct[&message[0]] = max(size, len(message)), true
		}
		encodings += len(distinct)
	}
	b.ReportMetric(float64(size), "bytes")
	b.ReportMetric(float64(inJSON), "JSON-bytes")
	b.ReportMetric(float64(encodings)/float64(b.N), "encodings/update")
	if size*10 > inJSON || encodings != b.N {
		b.Errorf("an update takes %d bytes against %d in JSON; %d were encoded %d times", size, inJSON, b.N, encodings)
	}
}
