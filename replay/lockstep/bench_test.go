package lockstep

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay/feed"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/wiretest"
	"github.com/kbot-replay/kbot-replay/sim"
)

// BenchmarkFiftyMatches runs a host and all 200 clients in one process, each with
// its own world, for a minute or for KBOT_BENCH_TIME. Every match has 100 tanks of
// four sides, which each side's client keeps on the move. The clients all connect at once.
func BenchmarkFiftyMatches(b *testing.B) {
	const matches, sides = 50, 4
	length := time.Minute
	if text := os.Getenv("KBOT_BENCH_TIME"); text != "" {
		length = must(time.ParseDuration(text))
	}
	s := scene("idle", 100, uint32(length.Seconds()*sim.TicksPerSecond))
	s.Setup.Sides = slices.Repeat(s.Setup.Sides[:1], sides) // allies, so that all 100 last
	for i := range s.Setup.Units {
		s.Setup.Units[i].Side = uint8(i * sides / len(s.Setup.Units))
	}
	var pace pacer
	h := host(b, s, HostOptions{Players: sides, Extend: pace.follow})
	before, goroutines := heap(), runtime.NumGoroutine()
	var peak uint64
	for b.Loop() {
		var clients sync.WaitGroup
		for i := range matches * sides {
			clients.Go(func() {
				got, err := NewClient(fmt.Sprint(h.url, "?match=", i/sides),
					ClientOptions{Play: shuttle}).Run(b.Context())
				if err != nil || got.Ticks != s.Ticks || got.Resyncs+got.Reconnects > 0 ||
					len(got.Result.Agreed) != sides {
					b.Errorf("a client did %+v, and ended with %v", got, err)
				}
			})
		}
		for start := time.Now(); time.Since(start) < length; time.Sleep(time.Second / 4) {
			var stats runtime.MemStats
			runtime.ReadMemStats(&stats)
			peak = max(peak, stats.HeapAlloc)
		}
		clients.Wait()
	}
	wiretest.Until(b, "every match and connection is gone", func() bool { return runtime.NumGoroutine() <= goroutines })
	after := heap()
	b.ReportMetric(slices.Min(pace.rates), "Hz-slowest-match")
	b.ReportMetric(float64(pace.gap.Milliseconds()), "ms-longest-gap")
	b.ReportMetric(float64(before)/1e6, "MB-before")
	b.ReportMetric(float64(peak)/1e6, "MB-during")
	b.ReportMetric(float64(after)/1e6, "MB-after")
	if slices.Min(pace.rates) < 29.7 || peak > 500e6 || after > before+peak/10 {
		b.Errorf(
			"the slowest match ran at %.2f Hz, and the longest gap was %v; the heap went from %d bytes by way "+
				"of %d to %d",
			slices.Min(pace.rates), pace.gap, before, peak, after)
	}
}

// shuttle sends a fifth of a side's units south or north every second.
func shuttle(w *sim.World, place Place) (orders []order.Order) {
	second := w.Tick() / sim.TicksPerSecond
	if w.Tick()%sim.TicksPerSecond != 0 {
		return nil
	}
	for u := range w.Units() {
		if int(u.Side) == place.Side && (second == 0 || u.ID%5 == second%5) {
			goal := fixed.Vec2{X: u.Pos.X, Z: u.Pos.Z + fixed.Num(1-int(second/30%2)*2)*600*fixed.One}
			orders = append(orders, order.Order{Kind: order.Move, UnitIDs: []uint32{u.ID}, Target: goal})
		}
	}
	return orders
}

// pacer measures how evenly a host's matches tick.
type pacer struct {
	mu    sync.Mutex
	rates []float64
	gap   time.Duration
}

func (p *pacer) follow(string, *feed.Hub) func(*sim.World) {
	p.mu.Lock()
	defer p.mu.Unlock()
	i := len(p.rates)
	p.rates = append(p.rates, 0)
	var first, last time.Time
	return func(w *sim.World) {
		p.mu.Lock()
		defer p.mu.Unlock()
		now := time.Now()
		if w.Tick() == 1 {
			first, last = now, now
		}
		p.rates[i] = float64(w.Tick()-1) / now.Sub(first).Seconds()
		p.gap = max(p.gap, now.Sub(last))
		last = now
	}
}
