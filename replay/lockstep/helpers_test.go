package lockstep

import (
	"bytes"
	"encoding/json"
	"flag"
	"log"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/wiretest"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/gamedata"
)

// TestMain runs more tests at once than there are cores, since they mostly wait for a match's clock.
func TestMain(m *testing.M) {
	must(0, flag.Set("test.parallel", "16"))
	m.Run()
}

// sized returns the size of a test's input, which is smaller under -short.
func sized(short, full int) int {
	if testing.Short() {
		return short
	}
	return full
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// builtin is compiled once for all tests.
var builtin = sync.OnceValue(func() *defs.Game { return must(gamedata.Builtin()) })

func scene(name string, units int, ticks uint32) *scenario.Scenario {
	s := must(scenario.Scene(name, scenario.Options{Game: builtin(), Units: units}))
	s.Ticks = ticks
	return s
}

// duel has units 1 and 2 on side 0, and 3 and 4 on side 1, with no orders.
func duel(ticks uint32) *scenario.Scenario {
	s := scene("battle", 4, ticks)
	clear(s.Orders)
	return s
}

type testHost struct {
	*Host
	t   testing.TB
	url string
}

// host serves a scenario. Its timeouts at the end of a match are long enough for a busy machine.
func host(t testing.TB, s *scenario.Scenario, o HostOptions, adjust ...func(*limits)) *testHost {
	o.Dir = t.TempDir()
	if _, isTest := t.(*testing.T); isTest {
		o.Log = log.New(t.Output(), "", log.Lmicroseconds)
	}
	h := must(NewHost(s, o))
	h.limits.confirmTimeout = wiretest.Patience
	h.limits.lingerTimeout = wiretest.Patience
	h.limits.closeTimeout = wiretest.Patience
	for _, f := range adjust {
		f(&h.limits)
	}
	return &testHost{h, t, wiretest.Serve(t, h)}
}

// impatient suits a test whose peers never confirm a result, nor answer when the host closes.
func impatient(l *limits) { l.confirmTimeout, l.closeTimeout = 0, 0 }

// inMatch runs f on the goroutine of the default match.
func (h *testHost) inMatch(f func(*match)) {
	h.mu.Lock()
	m := h.byID[defaultMatch]
	h.mu.Unlock()
	if m == nil || !m.call(func() { f(m) }) {
		h.t.Fatal("the match is not running")
	}
}

func (h *testHost) join(join wire.Join) (*wiretest.Peer, *wire.JoinAccept) {
	h.t.Helper()
	return wiretest.Join(h.t, h.url, join)
}

// refuses wants a join to be refused.
func (h *testHost) refuses(join wire.Join, code wire.Code, says string) {
	h.t.Helper()
	p := wiretest.Dial(h.t, h.url)
	p.Send(wire.ClientMessage{Type: wire.TypeJoin, Join: &join})
	p.Refused(code, says)
}

func (h *testHost) matches() []status {
	request, response := httptest.NewRequest(http.MethodGet, "/matches", nil), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer "+h.options.SpectatorToken)
	h.ServeHTTP(response, request)
	var list struct{ Matches []status }
	if err := json.NewDecoder(response.Body).Decode(&list); err != nil {
		h.t.Fatal(err)
	}
	return list.Matches
}

func (h *testHost) reach(tick uint32) {
	h.t.Helper()
	wiretest.Until(h.t, "the match comes so far", func() bool {
		all := h.matches()
		return len(all) > 0 && all[0].Tick >= tick
	})
}

func (h *testHost) replays() []string {
	return must(filepath.Glob(filepath.Join(h.options.Dir, "*.rep")))
}

// replay closes the host, and opens the replay of its one match.
func (h *testHost) replay() *replay.Reader {
	h.t.Helper()
	if err := h.Close(); err != nil || len(h.replays()) != 1 {
		h.t.Fatalf("the host closed with %v and left %q", err, h.replays())
	}
	r := must(replay.Open(h.replays()[0]))
	h.t.Cleanup(func() { r.Close() })
	return r
}

// run is a client that runs in the background.
type run struct {
	*Client
	file    bytes.Buffer
	summary *Summary
	done    chan error
}

func start(t testing.TB, url string, o ClientOptions) *run {
	r := &run{done: make(chan error, 1)}
	if o.Record == nil {
		o.Record = &r.file
	}
	if o.OnError == nil {
		o.OnError = func(*wire.Error) {}
	}
	r.Client = NewClient(url, o)
	go func() {
		var err error
		r.summary, err = r.Run(t.Context())
		r.done <- err
	}()
	return r
}

func (r *run) wait(t testing.TB) *Summary {
	t.Helper()
	if err := <-r.done; err != nil {
		t.Fatal(err)
	}
	return r.summary
}

func read(file *bytes.Buffer) *replay.Reader {
	return must(replay.NewReader(bytes.NewReader(file.Bytes()), int64(file.Len())))
}

// agree wants a whole replay that verifies, with the host's hash and orders on every tick.
func agree(t *testing.T, host, client *replay.Reader) {
	t.Helper()
	if tick, diverged := must(replay.Verify(t.Context(), client, kbot.Driver{},
		replay.VerifyOptions{})).Diverged(); diverged || client.Damage() != nil {
		t.Errorf("the replay diverges at tick %d, or has the damage %v", tick, client.Damage())
	}
	theirs := host.Stretches()[0]
	for _, own := range client.Stretches() {
		for tick := own.First(); tick <= own.Last(); tick++ {
			sameOrders := tick == own.First() ||
				slices.EqualFunc(must(own.Orders(tick)), must(theirs.Orders(tick)), func(a, b replay.Order) bool {
					return bytes.Equal(a, b)
				})
			if !sameOrders || must(own.Hash(tick)) != must(theirs.Hash(tick)) {
				t.Fatalf("tick %d differs from the host's", tick)
			}
		}
	}
}
