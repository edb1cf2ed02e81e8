package lockstep

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/wiretest"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim"
)

func pokes(specs ...string) (all replay.Pokes) {
	for _, spec := range specs {
		all = append(all, must(replay.ParsePoke(sim.Schema(), spec)))
	}
	return all
}

// names wants a report that the fields are each 1 less on the client, and no more.
func names(t *testing.T, r *desync.Report, tick uint32, paths ...string) {
	t.Helper()
	if r == nil || r.Tick == nil || *r.Tick != tick || !r.Exact || r.Cause != desync.CauseState ||
		!slices.EqualFunc(r.Changes, paths, func(c desync.Change, path string) bool {
			return c.Path == path && c.B.Raw == c.A.Raw-1
		}) {
		t.Fatalf("the report is %+v; want %q at tick %d", r, paths, tick)
	}
}

func (h *testHost) diff(t *testing.T, r *run) *desync.Report {
	own := filepath.Join(t.TempDir(), "own.rep")
	if err := errors.Join(os.WriteFile(own, r.file.Bytes(), 0o666), h.Close()); err != nil {
		t.Fatal(err)
	}
	return must(desync.Diff(t.Context(), h.replays()[0], own, desync.Options{Driver: kbot.Driver{}}))
}

func TestAPokeIsNamed(t *testing.T) {
	for _, tick := range []uint32{0, 43, 60} { // the first, one between kbot's hashes, and the last
		t.Run(fmt.Sprint(tick), func(t *testing.T) {
			t.Parallel()
			h := host(t, scene("battle", 20, 60), HostOptions{Rate: 20})
			r := start(t, h.url, ClientOptions{
				Pokes:       pokes(fmt.Sprint(tick, ":unit[7].health+=-1")),
				EvidenceDir: t.TempDir(),
			})
			d, ok := errors.AsType[*Desync](<-r.done)
			if !ok || d.Tick != tick || d.Unexplained != nil {
				t.Fatalf("the client ended with %+v", d)
			}
			names(t, d.Report, tick, "unit[7].health")
			if text := must(os.ReadFile(filepath.Join(d.Dir, reportFile))); !strings.Contains(string(text), "unit[7]") {
				t.Errorf("the kept report is %q", text)
			}
			later := h.diff(t, r)
			names(t, later, tick, "unit[7].health")
			if later.Changes[0] != d.Report.Changes[0] {
				t.Errorf("diff says %+v, and the client %+v", later.Changes, d.Report.Changes)
			}
		})
	}
}

// The client keeps the bad tick's whole state, so the sketch's limit of four rows does not apply.
func TestAWideDesyncIsExact(t *testing.T) {
	t.Parallel()
	var specs, paths []string
	for id := 1; id <= 12; id++ {
		paths = append(paths, fmt.Sprintf("unit[%d].health", id))
		specs = append(specs, "30:"+paths[id-1]+"+=-1")
	}
	h := host(t, scene("battle", 20, 0), HostOptions{Rate: 20, Evidence: replay.EvidenceHash})
	d, _ := errors.AsType[*Desync](<-start(t, h.url, ClientOptions{
		Pokes:       pokes(specs...),
		EvidenceDir: t.TempDir(),
	}).done)
	names(t, d.Report, 30, paths...)
}

// No engine takes part in the comparison, as none could if the fault never repeated.
func TestBothSidesWriteTheirRecentStates(t *testing.T) {
	for _, ticks := range []uint32{0, 32} { // the second match is over before the host learns of the desync
		t.Run(fmt.Sprint(ticks), func(t *testing.T) {
			t.Parallel()
			var specs, paths []string
			for id := 1; id <= 20; id++ {
				paths = append(paths, fmt.Sprintf("unit[%d].health", id))
				specs = append(specs, "30:"+paths[id-1]+"+=-1")
			}
			options := HostOptions{Rate: 1, Evidence: replay.EvidenceHash}
			if ticks > 0 {
				options.Rate = maxRate
			}
			h := host(t, scene("battle", 20, ticks), options)
			r := start(t, h.url, ClientOptions{Pokes: pokes(specs...), EvidenceDir: t.TempDir()})
			d, _ := errors.AsType[*Desync](<-r.done)
			own := filepath.Join(t.TempDir(), "own.rep")
			if err := errors.Join(os.WriteFile(own, r.file.Bytes(), 0o666), h.Close()); err != nil {
				t.Fatal(err)
			}
			for hosts, clients := range map[string]string{
				h.replays()[0]:                 own,
				filepath.Join(d.Dir, hostFile): filepath.Join(d.Dir, clientFile),
			} {
				names(t, must(desync.Diff(t.Context(), hosts, clients, desync.Options{})), 30, paths...)
				if history, err := desync.Trace(t.Context(), clients, paths[0], 1, 30, nil); err != nil {
					t.Errorf("%s lacks some of the ticks before the bad one: %+v, %v", clients, history, err)
				}
			}
		})
	}
}

func TestResyncGoesOnAndFindsTheNextDesync(t *testing.T) {
	t.Parallel()
	h := host(t, scene("march", 20, 0), HostOptions{Sandbox: true})
	proxy := wiretest.NewProxy(t, h.url, 0, 0)
	var found []*Desync
	var client atomic.Pointer[run]
	client.Store(start(t, proxy.URL, ClientOptions{
		Pokes: pokes("20:unit[7].health+=-1", "500:unit[9].health+=-1"), EvidenceDir: t.TempDir(), Ticks: 600,
		// The clock speeds up only after the resync, so that this cannot skip the second poke.
		Play: func(w *sim.World, _ Place) []order.Order {
			if len(found) == 1 && w.Tick()%16 == 0 {
				_ = client.Load().Control(wire.Control{Action: wire.Pace, Rate: 30})
			}
			return nil
		},
		OnDesync: func(d *Desync) bool {
			found = append(found, d)
			proxy.Cut()
			return true
		},
	}))
	r := client.Load()
	s := r.wait(t) // a slow client also falls behind, and is resynced once more
	if s.Desyncs != 2 || s.Resyncs < 2 || s.Reconnects != 2 {
		t.Fatalf("the client did %+v", *s)
	}
	names(t, found[0].Report, 20, "unit[7].health")
	names(t, found[1].Report, 500, "unit[9].health")

	report := h.diff(t, r)
	names(t, report, 20, "unit[7].health")
	if !report.Afterwards.Resync || *report.Afterwards.PartAgain != 500 {
		t.Errorf("diff goes on with %+v", *report.Afterwards)
	}
	stretches := must(replay.Verify(t.Context(), read(&r.file), kbot.Driver{}, replay.VerifyOptions{})).Stretches
	isWrong := func(v replay.StretchVerdict) bool { return v.Result != replay.Same }
	if len(stretches) != s.Resyncs+1 || stretches[0].Tick != 20 || stretches[1].Tick != 500 ||
		slices.ContainsFunc(stretches[2:], isWrong) || stretches[2].TicksChecked == 0 {
		t.Errorf("verify says %+v", stretches)
	}
}

func TestAPokeThatIsNeverMadeIsAnError(t *testing.T) {
	t.Parallel()
	h := host(t, duel(10), HostOptions{Rate: maxRate})
	for _, spec := range []string{"11:unit[1].health=1", "5:unit[99].health=1"} {
		if err := <-start(t, h.url, ClientOptions{Pokes: pokes(spec)}).done; !errors.Is(err, replay.ErrPoke) {
			t.Errorf("%s: the client ended with %v", spec, err)
		}
	}
}
