// Package lockstep plays live matches over kbot's websocket protocol. Every match leaves replays, and
// a client that desyncs reports the tick and the fields that differ.
//
// A [Host] is an HTTP handler that runs many matches and records each. [NewHost] hosts scenarios, and
// [NewPlayback] plays a recording to observers. [HostOptions] say who may join.
//
// A [Client] runs its own world in step with one match, and compares the hash of every tick. It gives
// orders through [ClientOptions.Play] or [Client.Order]. [Client.Run] returns a [Summary] and, if a
// hash differs, a [Desync].
//
// Package feed has the client for those who only watch, and package wire the messages.
// docs/reference/protocol.md describes the protocol.
package lockstep

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net/netip"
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
// MatchesPerClient, Page, Log and Extend.
type HostOptions struct {
	Dir      string          // for each match's replay and result; "" is the working folder
	Evidence replay.Evidence // of those replays

	Sandbox     bool     // players may spawn, remove, and control the clock
	NoObservers bool     // refuse those who join as observers
	Players     int      // seats that must be taken before a match's clock starts
	Tokens      []string // if set, one for each side: a seat goes only to its token
	InputDelay  int      // in ticks; the default is 3
	Rate        float64  // at which a match starts; the default is 1, which is real time

	// LoadTimeout is how long a match that has not started waits for a player to load. That player
	// then loses its seat. The default is [DefaultLoadTimeout].
	LoadTimeout time.Duration

	// Others are further scenarios, among which the client that opens a match may choose. Each is
	// known by the last part of its name, without ".yaml".
	Others []*scenario.Scenario

	// SpectatorToken, if set, lets its holder see all of a match, but take no seat.
	SpectatorToken string

	// Public lets anyone spectate, observe, open a match and read the list of matches. Without it,
	// a host that has any token refuses clients that have none, and a host that has no token
	// answers only on loopback.
	Public bool

	// MatchesPerClient is how many of the running matches one network address may have opened.
	// The default is 64.
	MatchesPerClient int

	// Origins are the web pages that may connect, as patterns of [path.Match] for
	// a host and port, such as "localhost:*". Programs send no origin.
	Origins []string

	// Page, if not nil, has static files to serve at /, so that a web page and its websocket have one
	// origin. Anyone may read them, with no token. Names that begin with a dot are not served.
	Page fs.FS

	// Log, if not nil, logs who joins and leaves, and how each match ends.
	Log *log.Logger

	// Extend, if not nil, is called as each match opens, to declare topics of the
	// caller's own. The function that it returns, if not nil, is called after
	// each tick to publish them. It must not change the world.
	Extend func(match string, hub *feed.Hub) (afterTick func(*sim.World))
}

// Host runs matches. It is an [net/http.Handler] that takes websockets on any
// path, and answers a plain GET of / or /matches with the list of matches. With
// [HostOptions.Page], the list is only at /matches.
type Host struct {
	options  HostOptions
	limits   limits
	offers   []*offer       // of a host of live matches
	playback *replay.Reader // the recording of a host that plays one back

	// Close cancels these in turn: the matches end, then the connections close
	// normally, and then those that remain are cut.
	matchesCtx, connsCtx, socketsCtx   context.Context
	endMatches, closeConns, cutSockets context.CancelFunc

	running   sync.WaitGroup // matches
	connected sync.WaitGroup // connections

	mu      sync.Mutex
	byID    map[string]*match // the matches that have not ended
	byRun   map[string]*match // also those that linger after their end
	conns   int
	failure error // the first of any match
}

// NewHost returns a host whose matches are of a scenario, or of one of [HostOptions.Others].
// The host gives the scenario's scripted orders, and its bots play their sides while those
// seats are free. Each match has triggers, a referee and bots of its own; see
// [scenario.Scenario.NewReferee] and [scenario.Scenario.NewBot]. A scenario of 0 ticks has no time limit.
func NewHost(s *scenario.Scenario, options HostOptions) (*Host, error) {
	h, err := newHost(options)
	if err != nil {
		return nil, err
	}
	for _, s := range append([]*scenario.Scenario{s}, options.Others...) {
		if err := h.addOffer(s); err != nil {
			return nil, err
		}
	}
	if err := h.checkSeats(); err != nil {
		return nil, err
	}
	if err := makeWritableDir(h.options.Dir); err != nil {
		return nil, err
	}
	return h, nil
}

// NewPlayback returns a host that plays a recording to observers, who may pause,
// step, pace and seek it. Each match id is a playback of its own. The caller
// keeps r open until the host is closed.
func NewPlayback(r *replay.Reader, options HostOptions) (*Host, error) {
	if _, err := newPlayback(new(match), r); err != nil { // fail now, and not at the first join
		return nil, err
	}
	options.NoObservers, options.Players, options.InputDelay = false, 0, 0
	h, err := newHost(options)
	if err == nil {
		h.playback = r
	}
	return h, err
}

func newHost(o HostOptions) (*Host, error) {
	o.Dir = cmp.Or(o.Dir, ".")
	o.InputDelay = cmp.Or(o.InputDelay, 3)
	o.Rate = cmp.Or(o.Rate, 1)
	o.MatchesPerClient = cmp.Or(o.MatchesPerClient, 64)
	o.LoadTimeout = cmp.Or(o.LoadTimeout, DefaultLoadTimeout)
	o.Log = cmp.Or(o.Log, log.New(io.Discard, "", 0))
	if o.InputDelay < 1 || o.InputDelay > maxInputDelay {
		return nil, fmt.Errorf("an input delay of %d ticks is out of range; want 1 to %d", o.InputDelay, maxInputDelay)
	}
	if o.LoadTimeout < 0 {
		return nil, fmt.Errorf("a load timeout of %v is out of range; want more than 0", o.LoadTimeout)
	}
	if err := cmp.Or(checkRate(o.Rate), checkOrigins(o.Origins), o.checkAccess()); err != nil {
		return nil, err
	}
	h := &Host{options: o, limits: defaultLimits, byID: map[string]*match{}, byRun: map[string]*match{}}
	h.matchesCtx, h.endMatches = context.WithCancel(context.Background())
	h.connsCtx, h.closeConns = context.WithCancel(context.Background())
	h.socketsCtx, h.cutSockets = context.WithCancel(context.Background())
	return h, nil
}

// makeWritableDir makes a folder, and fails now if the first match could not be recorded in it.
func makeWritableDir(dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	probe, err := os.CreateTemp(dir, "match-*.rep")
	if err != nil {
		return err
	}
	return cmp.Or(probe.Close(), os.Remove(probe.Name()))
}

// Close ends every match, finishes the replays and closes the connections. It takes up to about
// three seconds if clients do not answer. It returns the first failure of any match since the host began.
func (h *Host) Close() error {
	h.mu.Lock()
	h.endMatches() // under the lock, so that no match or connection is added after the waits begin
	h.mu.Unlock()
	h.running.Wait()
	h.closeConns()
	defer time.AfterFunc(h.limits.closeTimeout, h.cutSockets).Stop()
	h.connected.Wait()
	h.cutSockets()
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.failure
}

// findMatch returns the match that a join asks for, and opens it if need be.
func (h *Host) findMatch(id string, join *wire.Join, from netip.Prefix) (*match, *wire.Error) {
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
		if m := h.byRun[join.Resume.Run]; m != nil && m.id == id {
			return m, nil
		}
		return nil, wire.NotFound.Errorf("the match to resume is over, or the host has been restarted")
	}
	switch m := h.byID[id]; {
	case h.matchesCtx.Err() != nil:
		return nil, wire.Failed.Errorf("the host is shutting down")
	case m != nil && join.Scenario != "" && m.offer != chosen:
		return nil, wire.Forbidden.Errorf("the match %q is of the scenario %q; open another for %q",
			id, m.offer.name, chosen.name)
	case m != nil:
		return m, nil
	case join.Role == wire.Observer && id != defaultMatch && h.playback == nil:
		return nil, wire.NotFound.Errorf("there is no match %q to watch", id)
	case len(h.byRun) >= h.limits.matches:
		return nil, wire.Limited.Errorf("the host runs %d matches, which is the limit", len(h.byRun))
	case h.openedBy(from) >= h.options.MatchesPerClient:
		return nil, wire.Limited.Errorf("this address has as many matches open as one client may, which is %d",
			h.options.MatchesPerClient)
	}
	m := newMatch(h, id, chosen, from)
	h.byID[id], h.byRun[m.run] = m, m
	h.running.Go(m.loop)
	return m, nil
}

// releaseID lets the next join with a match's id open a new match.
func (h *Host) releaseID(m *match) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.byID[m.id] == m {
		delete(h.byID, m.id)
	}
}

// forget removes a match whose goroutine is about to exit.
func (h *Host) forget(m *match) {
	h.releaseID(m)
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.byRun, m.run)
}

// noteFailure logs the failure of a match, and keeps the first for Close to return.
func (h *Host) noteFailure(m *match, err error) {
	m.logf("failed: %v", err)
	h.mu.Lock()
	defer h.mu.Unlock()
	h.failure = cmp.Or(h.failure, fmt.Errorf("match %q failed: %w", m.id, err))
}
