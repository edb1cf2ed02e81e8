// Package lockstep plays live matches over kbot's websocket protocol, so that
// every match leaves replays and a desync explains itself.
//
// A [Host] runs many matches and records each. A [Client] runs its own world in
// step with one of them and compares the hash of every tick. Package feed is the
// client for those who only watch. docs/protocol.md describes what they say.
package lockstep

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/feed"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim"
)

// defaultMatch is the id of the match that a client gets if it names none.
const defaultMatch = "default"

// HostOptions are the settings of a [Host]. The zero value is usable. A host that
// plays a recording back reads only Rate, Origins, Log and Extend.
type HostOptions struct {
	Dir      string          // for each match's replay and result; "" is the working folder
	Evidence replay.Evidence // of those replays

	Sandbox     bool     // players may spawn, remove, and control the clock
	NoObservers bool     // refuse those who join as observers
	Players     int      // seats that must be taken before a match's clock starts
	Tokens      []string // if set, one for each side: a seat goes only to its token
	InputDelay  int      // in ticks; 0 stands for 3
	Rate        float64  // at which a match starts; 0 stands for 1, which is real time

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
	header  *replay.Header

	scenario  *scenario.Scenario           // nil in a playback
	greeting  []byte                       // the header message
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

// NewHost returns a host on which every match is of one scenario. The host gives
// the scenario's scripted orders, and its bots play their sides while those seats
// are free. A scenario of 0 ticks has no time limit.
func NewHost(s *scenario.Scenario, options HostOptions) (*Host, error) {
	if _, err := s.NewWorld(); err != nil {
		return nil, err
	}
	header, err := kbot.NewHeader(s.Game, s.Map, s.Setup)
	if err != nil {
		return nil, err
	}
	header.Title = filepath.Base(s.Name)
	header.Build = replay.ThisBuild()
	header.Schema = sim.Schema()
	header.Evidence, err = replay.ParseEvidence(string(cmp.Or(options.Evidence, replay.EvidenceFields)))
	if err != nil {
		return nil, err
	}
	h, err := newHost(header, options)
	if err != nil {
		return nil, err
	}
	h.scenario = s
	h.newRunner = func(m *match) (runner, error) { return newLive(m) }
	greeting := *header
	greeting.Format = 1 // the header is the same in every format, and older clients read only this one
	packed, err := greeting.MarshalBinary()
	if err == nil {
		h.greeting, err = wire.Encode(wire.ServerMessage{Type: wire.TypeHeader, Header: packed})
	}
	err = cmp.Or(err, h.options.checkSeats(len(s.Setup.Sides)))
	if err == nil {
		err = writable(h.options.Dir)
	}
	if err != nil {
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
	h, err := newHost(r.Header(), HostOptions{
		Rate:    options.Rate,
		Origins: options.Origins,
		Log:     options.Log,
		Extend:  options.Extend,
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

func newHost(header *replay.Header, o HostOptions) (*Host, error) {
	o.Dir = cmp.Or(o.Dir, ".")
	o.InputDelay = cmp.Or(o.InputDelay, 3)
	o.Rate = cmp.Or(o.Rate, 1)
	if o.Log == nil {
		o.Log = log.New(io.Discard, "", 0)
	}
	if o.InputDelay < 1 || o.InputDelay > maxInputDelay {
		return nil, fmt.Errorf("an input delay of %d ticks is out of range; want 1 to %d", o.InputDelay, maxInputDelay)
	}
	if err := cmp.Or(checkRate(o.Rate), checkOrigins(o.Origins)); err != nil {
		return nil, err
	}
	h := &Host{
		options: o, limits: defaultLimits, header: header, closing: make(chan struct{}),
		open: map[string]*match{}, runs: map[string]*match{},
	}
	h.dismissed, h.dismiss = context.WithCancel(context.Background())
	h.severed, h.sever = context.WithCancel(context.Background())
	return h, nil
}

func (o *HostOptions) checkSeats(sides int) error {
	switch distinct := slices.Compact(slices.Sorted(slices.Values(o.Tokens))); {
	case o.Players < 0 || o.Players > sides:
		return fmt.Errorf("cannot wait for %d players: the scenario has %d sides", o.Players, sides)
	case len(o.Tokens) > 0 && len(o.Tokens) != sides:
		return fmt.Errorf("the scenario has %d sides; give one token for each, not %d", sides, len(o.Tokens))
	case len(distinct) < len(o.Tokens) || slices.ContainsFunc(o.Tokens, func(t string) bool {
		return t == "" || len(t) > maxName
	}):
		return fmt.Errorf("each seat needs a token of its own, of 1 to %d bytes", maxName)
	}
	return nil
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
func (h *Host) find(id string, join *wire.Join) (*match, *wire.Error) {
	if refusal := h.checkJoin(id, join); refusal != nil {
		return nil, refusal
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if join.Resume != nil {
		if m := h.runs[join.Resume.Run]; m != nil && m.id == id {
			return m, nil
		}
		return nil, refuse(wire.NotFound, "the match to resume is over")
	}
	switch m := h.open[id]; {
	case h.closed:
		return nil, refuse(wire.Failed, "the host is shutting down")
	case m != nil:
		return m, nil
	case join.Role == wire.Observer && id != defaultMatch && h.scenario != nil:
		return nil, refuse(wire.NotFound, "there is no match %q to watch", id)
	case len(h.runs) >= h.limits.matches:
		return nil, refuse(wire.Limited, "the host runs %d matches, which is the limit", len(h.runs))
	}
	m := newMatch(h, id)
	h.open[id], h.runs[m.run] = m, m
	h.running.Go(m.play)
	return m, nil
}

// checkJoin refuses the joins that no match would take.
func (h *Host) checkJoin(id string, join *wire.Join) *wire.Error {
	switch {
	case len(id) > maxName || len(join.PlayerToken) > maxName:
		return refuse(wire.Limited, "a match id or a token may have at most %d bytes", maxName)
	case len(join.Claims) > maxJoinClaims:
		return refuse(wire.Limited, "the join has %d claims; the limit is %d", len(join.Claims), maxJoinClaims)
	case !slices.Contains([]wire.Role{wire.Player, wire.Spectator, wire.Observer}, join.Role):
		return refuse(wire.Malformed,
			`there is no role %.40q; use "spectator" or "observer", or none to play`, join.Role)
	case h.scenario == nil && join.Role != wire.Observer:
		return refuse(wire.Forbidden, "this host plays a recording back, and takes only observers; use watch")
	case h.options.NoObservers && join.Role == wire.Observer:
		return refuse(wire.Forbidden, "this host takes no observers")
	}
	return nil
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
