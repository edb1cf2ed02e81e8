// Package lockstep plays live matches over kbot's websocket protocol, so that
// every match leaves replays and a desync explains itself.
//
// A [Host] runs many matches and records each. A [Client] runs its own world in
// step with one of them and compares the hash of every tick. Package feed is the
// client for those who only watch. docs/reference/protocol.md describes what they say.
package lockstep

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"sync"
	"time"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/feed"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim"
)

// defaultMatch is the id of the match that a client gets if it names none.
const defaultMatch = "default"

// HostOptions are the settings of a [Host]. The zero value is usable. A host that
// plays a recording back reads only Rate, Origins, Tokens, SpectatorToken, Public,
// MatchesPerClient, Log and Extend.
type HostOptions struct {
	Dir      string          // for each match's replay and result; "" is the working folder
	Evidence replay.Evidence // of those replays

	Sandbox     bool     // players may spawn, remove, and control the clock
	NoObservers bool     // refuse those who join as observers
	Players     int      // seats that must be taken before a match's clock starts
	Tokens      []string // if set, one for each side: a seat goes only to its token
	InputDelay  int      // in ticks; 0 stands for 3
	Rate        float64  // at which a match starts; 0 stands for 1, which is real time

	// Others are further scenarios, among which the client that opens a match may choose. Each
	// goes by the last part of its name, without ".yaml".
	Others []*scenario.Scenario

	// SpectatorToken, if set, lets its holder see all of a match.
	SpectatorToken string

	// Public lets anyone spectate, observe, open a match and read the list of matches. Without it,
	// a host that has any token is private: it refuses whoever has none. One that has no token
	// answers only on loopback.
	Public bool

	// MatchesPerClient is how many of the running matches one network address may have opened.
	// 0 stands for 64.
	MatchesPerClient int

	// Origins are the web pages that may connect, as patterns of [path.Match] for
	// a host and port, such as "localhost:*". Programs send no origin.
	Origins []string

	// Log, if not nil, is told who comes and goes, and how each match ends.
	Log *log.Logger

	// Extend, if not nil, is called as each match opens, to declare topics of the
	// caller's own. The function that it returns, if not nil, is called after
	// each tick to publish them. It must not change the world.
	Extend func(match string, hub *feed.Hub) (afterTick func(*sim.World))
}

// Host runs matches. It is an [net/http.Handler] that takes websockets on any
// path, and answers a plain GET of / or /matches with the list of matches.
type Host struct {
	options HostOptions
	limits  limits

	offers    []*offer                     // none in a playback
	newRunner func(*match) (runner, error) // also gives the match its world

	// Closing goes by steps: the matches end, the connections are closed in good
	// order, and those that remain are cut.
	closing            chan struct{}
	dismissed, severed context.Context
	dismiss, sever     context.CancelFunc

	running  sync.WaitGroup // matches
	attached sync.WaitGroup // connections

	mu      sync.Mutex
	open    map[string]*match // by id, those that have not ended
	runs    map[string]*match // by run, also those that linger after their end
	conns   int
	closed  bool
	failure error
}

// NewHost returns a host whose matches are of a scenario, or of one of [HostOptions.Others].
// The host gives the scenario's scripted orders, and its bots play their sides while those
// seats are free. A scenario of 0 ticks has no time limit.
func NewHost(s *scenario.Scenario, options HostOptions) (*Host, error) {
	h, err := newHost(options)
	if err != nil {
		return nil, err
	}
	h.newRunner = func(m *match) (runner, error) { return newLive(m) }
	for _, s := range append([]*scenario.Scenario{s}, options.Others...) {
		if err := h.addOffer(s); err != nil {
			return nil, err
		}
	}
	if err := h.checkSeats(); err != nil {
		return nil, err
	}
	if err := writable(h.options.Dir); err != nil {
		return nil, err
	}
	return h, nil
}

// NewPlayback returns a host that plays a recording to observers, who may pause,
// step, pace and seek it. Each match id is a playback of its own. The caller
// keeps r open until the host is closed.
func NewPlayback(r *replay.Reader, options HostOptions) (*Host, error) {
	if _, err := newPlayback(r); err != nil {
		return nil, err
	}
	h, err := newHost(HostOptions{
		Tokens:           options.Tokens,
		Public:           options.Public,
		SpectatorToken:   options.SpectatorToken,
		MatchesPerClient: options.MatchesPerClient,
		Rate:             options.Rate,
		Origins:          options.Origins,
		Log:              options.Log,
		Extend:           options.Extend,
	})
	if err != nil {
		return nil, err
	}
	h.newRunner = func(m *match) (runner, error) {
		p, err := newPlayback(r.Clone())
		if err != nil {
			return nil, err
		}
		p.match = m
		m.world = p.engine.World()
		return p, nil
	}
	return h, nil
}

func newHost(o HostOptions) (*Host, error) {
	o.Dir = cmp.Or(o.Dir, ".")
	o.InputDelay = cmp.Or(o.InputDelay, 3)
	o.Rate = cmp.Or(o.Rate, 1)
	o.MatchesPerClient = cmp.Or(o.MatchesPerClient, matchesPerClient)
	if o.Log == nil {
		o.Log = log.New(io.Discard, "", 0)
	}
	if o.InputDelay < 1 || o.InputDelay > maxInputDelay {
		return nil, fmt.Errorf("an input delay of %d ticks is out of range; want 1 to %d", o.InputDelay, maxInputDelay)
	}
	if err := cmp.Or(checkRate(o.Rate), checkOrigins(o.Origins), o.checkAccess()); err != nil {
		return nil, err
	}
	h := &Host{
		options: o, limits: defaultLimits, closing: make(chan struct{}),
		open: map[string]*match{}, runs: map[string]*match{},
	}
	h.dismissed, h.dismiss = context.WithCancel(context.Background())
	h.severed, h.sever = context.WithCancel(context.Background())
	return h, nil
}

// writable makes a folder, and fails now if the first match would.
func writable(dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	probe, err := os.CreateTemp(dir, "match-*.rep")
	if err != nil {
		return err
	}
	return cmp.Or(probe.Close(), os.Remove(probe.Name()))
}

// Close ends every match in good order, finishes the replays and closes the
// connections. It takes up to about three seconds if clients do not answer. It
// returns the first failure of any match since the host began.
func (h *Host) Close() error {
	h.mu.Lock()
	if !h.closed {
		h.closed = true
		close(h.closing)
	}
	h.mu.Unlock()
	h.running.Wait()
	h.dismiss()
	defer time.AfterFunc(time.Second, h.sever).Stop()
	h.attached.Wait()
	h.sever()
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.failure
}

// find returns the match that a join asks for, and opens it if need be.
func (h *Host) find(id string, join *wire.Join, from network) (*match, *wire.Error) {
	if refusal := cmp.Or(checkJoin(id, join), h.authorise(join)); refusal != nil {
		return nil, refusal
	}
	chosen, refusal := h.offerNamed(join.Scenario)
	if refusal != nil {
		return nil, refusal
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if join.Resume != nil {
		if m := h.runs[join.Resume.Run]; m != nil && m.id == id {
			return m, nil
		}
		return nil, refuse(wire.NotFound, "the match to resume is over, or the host has been restarted")
	}
	switch m := h.open[id]; {
	case h.closed:
		return nil, refuse(wire.Failed, "the host is shutting down")
	case m != nil && join.Scenario != "" && m.offer != chosen:
		return nil, refuse(wire.Forbidden, "the match %q is of the scenario %q; open another for %q",
			id, m.offer.name, chosen.name)
	case m != nil:
		return m, nil
	case join.Role == wire.Observer && id != defaultMatch && chosen != nil:
		return nil, refuse(wire.NotFound, "there is no match %q to watch", id)
	case len(h.runs) >= h.limits.matches:
		return nil, refuse(wire.Limited, "the host runs %d matches, which is the limit", len(h.runs))
	case h.openedBy(from) >= h.options.MatchesPerClient:
		return nil, refuse(wire.Limited, "this address has as many matches open as one client may, which is %d",
			h.options.MatchesPerClient)
	}
	m := newMatch(h, id, chosen, from)
	h.open[id], h.runs[m.run] = m, m
	h.running.Go(m.play)
	return m, nil
}

// retire lets the next join of a match's id open another and, once it is gone,
// forgets it.
func (h *Host) retire(m *match, gone bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.open[m.id] == m {
		delete(h.open, m.id)
	}
	if gone {
		delete(h.runs, m.run)
	}
}

func (h *Host) noteFailure(m *match, err error) {
	m.logf("failed: %v", err)
	h.mu.Lock()
	defer h.mu.Unlock()
	h.failure = cmp.Or(h.failure, fmt.Errorf("match %q failed: %w", m.id, err))
}

func refuse(code wire.Code, format string, args ...any) *wire.Error {
	return &wire.Error{Code: code, Message: fmt.Sprintf(format, args...)}
}
