package lockstep

import (
	"crypto/rand"
	"fmt"
	"net/netip"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"github.com/kbot-replay/kbot-replay/replay/feed"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim"
)

// pollInterval is how often a match checks its timeouts.
const pollInterval = 100 * time.Millisecond

// matchFailed is all that clients learn of a failure, whose own text may have the host's paths in it.
const matchFailed = "the match has failed; the host's log says why"

// match is one world and its clients. One goroutine owns it, and others reach it
// through post and call. That goroutine never waits for a client.
type match struct {
	host   *Host
	id     string
	run    string       // random; tells this match from others with its id, and names its files
	offer  *offer       // nil in a playback
	opener netip.Prefix // the network of the client that opened the match
	inbox  chan func()
	exited chan struct{} // closed when the match's goroutine has exited
	failed bool          // other goroutines may read it once exited is closed
	status atomic.Pointer[status]

	world     *sim.World
	runner    runner
	seed      uint32 // 0 in a playback
	lastTick  uint32 // 0 for no limit
	clock     clock
	hub       *feed.Hub
	afterTick func(*sim.World)
	done      bool // the goroutine is to exit

	members  []*member
	seats    []seat
	absent   []absence
	names    map[string]string // that clients gave themselves, by the host's names for them
	admitted int               // clients so far
	played   bool              // some client has run the simulation

	// Of a live match.
	recording  *recording
	player     *scenario.Player
	rejections map[string]bool // the messages of those that have been logged
	scheduled  map[uint32][]sideOrder
	owners     []int8 // the side of each unit id so far, or -1 for a unit that never lived to the end of a tick
	recent     recentFrames
	snapshots  map[snapshotKind][]byte // a cache of messages, for the current tick
	ending     *ending
	visits     []*visit // of all clients that have run the simulation, oldest first
	forgotten  *visit   // the sum of the visits beyond the limit, or nil
}

// runner advances a match's world: it is a [live] game or a [playback]. The match serves its clients in
// the same way with either.
type runner interface {
	begin() // is called for the first client, so that refused joins leave no file
	tick()
	over() bool
	mayControlClock(*member) *wire.Error
	seek(tick uint32) *wire.Error
}

func newMatch(h *Host, id string, of *offer, opener netip.Prefix) *match {
	return &match{
		host: h, id: id, run: rand.Text()[:16], offer: of, opener: opener,
		inbox: make(chan func(), 256), exited: make(chan struct{}),
		names: map[string]string{}, snapshots: map[snapshotKind][]byte{},
	}
}

// post runs f on the match's goroutine, unless that exits first.
func (m *match) post(f func()) {
	select {
	case m.inbox <- f:
	case <-m.exited:
	}
}

// call posts f, waits for it, and reports whether it ran to its end.
func (m *match) call(f func()) (returned bool) {
	answered := make(chan struct{})
	m.post(func() {
		f()
		returned = true
		close(answered)
	})
	select {
	case <-answered:
	case <-m.exited:
	}
	return returned
}

func (m *match) logf(format string, args ...any) {
	m.host.options.Log.Printf("match %q: %s", m.id, fmt.Sprintf(format, args...))
}

// loop is the match's goroutine.
func (m *match) loop() {
	defer close(m.exited)
	defer m.host.forget(m)
	defer m.close()
	defer func() {
		if cause := recover(); cause != nil {
			m.fail(fmt.Errorf("%v\n%s", cause, debug.Stack()))
		} else if !m.done { // as when a referee in a test calls t.Fatal
			m.fail(fmt.Errorf("its goroutine was made to exit\n%s", debug.Stack()))
		}
	}()
	m.check(m.open())
	polls, shutdown := time.Tick(pollInterval), m.host.matchesCtx.Done()
	for !m.done {
		select {
		case f := <-m.inbox:
			f()
		case <-m.clock.timer.C:
			m.runner.tick()
			m.scheduleTick()
		case <-polls:
			m.poll()
		case <-shutdown:
			shutdown = nil
			m.shutDown()
		}
	}
}

// open gives the match its clock, its world and its feed.
func (m *match) open() (err error) {
	h := m.host
	m.clock = clock{timer: time.NewTimer(0), rate: h.options.Rate, players: h.options.Players}
	m.clock.timer.Stop()
	if h.playback != nil {
		m.runner, err = newPlayback(m, h.playback.Clone())
	} else {
		m.runner, err = newLive(m)
	}
	if err != nil {
		return err
	}
	m.hub, err = feed.NewHub(view{m.world})
	if err == nil && h.options.Extend != nil {
		m.afterTick = h.options.Extend(m.id, m.hub)
	}
	return err
}

// close closes the connections and the file of a match that is done.
func (m *match) close() {
	for _, p := range m.members {
		p.observer.Close()
		p.out.close(nil)
	}
	if m.recording != nil {
		m.recording.file.Close()
	}
}

// poll does the work that is due by the clock, even while the match is paused.
func (m *match) poll() {
	now, timeout := time.Now(), m.host.limits.stallTimeout
	m.absent = slices.DeleteFunc(m.absent, func(a absence) bool { return now.After(a.deadline) })
	for _, p := range slices.Clone(m.members) {
		if !p.blockedSince.IsZero() && now.Sub(p.blockedSince) > timeout {
			p.out.close(wire.Behind.Errorf("it has confirmed no tick after %d for %v", p.confirmed, timeout))
		}
		if p.out.closeReason() != nil {
			m.remove(p, lost)
		}
	}
	m.dropLateLoaders(now)
	if m.recording != nil && m.ending == nil && !m.check(m.recording.flushIfDue(now)) {
		return
	}
	m.hub.Update(false)
	m.checkEnd()
}

// check fails the match if err is not nil, and reports whether the match can go on.
func (m *match) check(err error) bool {
	if err != nil {
		m.fail(err)
	}
	return !m.done
}

// fail aborts the match. It does not read the world, which may be corrupt.
func (m *match) fail(err error) {
	m.host.noteFailure(m, err)
	m.failed, m.done = true, true
	if m.recording != nil {
		_ = m.recording.Flush() // keeps the ticks so far, in a file that reads as cut off
	}
	for _, p := range m.members {
		p.out.close(wire.Failed.Errorf(matchFailed))
	}
}

// handle acts on a message from a member.
func (m *match) handle(p *member, message *wire.ClientMessage) {
	if p.removed {
		return
	}
	var refusal *wire.Error
	switch t := message.Type; {
	case t == wire.TypeClaim || t == wire.TypeRelease || t == wire.TypeFeed:
		refusal = m.handleFeed(p, message)
	case t == wire.TypeControl:
		refusal = m.handleControl(p, message.Control)
	case !p.simulates():
		refusal = wire.Forbidden.Errorf("an observer gets only the topics that it claims")
	case t == wire.TypeOrder && message.Confirm:
		m.answerOrder(p, message.Order, message.Seq)
	case t == wire.TypeOrder:
		refusal = m.handleOrder(p, message.Order, message.Seq)
	case t == wire.TypeReady:
		m.handleReady(p)
	case t == wire.TypeAck:
		refusal = m.handleAck(p, message.Ack)
	case t == wire.TypeResync:
		m.resync(p)
	case t == wire.TypeDiagnose:
		m.sendSnapshot(p, snapshotKind{diagnostic: true})
	case t == wire.TypeHistory:
		refusal = m.sendHistory(p, message.History.Offset)
	}
	if refusal != nil {
		p.out.sendError(message.Type, refusal)
	}
}

// broadcast sends a message to the members that pass a test.
func (m *match) broadcast(data []byte, to func(*member) bool) {
	for _, p := range m.members {
		if to(p) {
			p.out.send(data)
		}
	}
}

func everyone(*member) bool { return true }
