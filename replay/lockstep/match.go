package lockstep

import (
	"crypto/rand"
	"fmt"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"github.com/kbot-replay/kbot-replay/replay/feed"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim"
)

// choreInterval is how often a match looks at its deadlines.
const choreInterval = 100 * time.Millisecond

// matchFailed keeps the host's paths and internals from its clients.
const matchFailed = "the match has failed; the host's log says why"

// match is one world and its clients. One goroutine owns it, and others reach it
// through post and call. That goroutine never waits for a client.
type match struct {
	host   *Host
	id     string
	run    string // random, so it also stands for the match in file names
	offer  *offer // nil in a playback
	opener network
	inbox  chan func()
	gone   chan struct{}
	failed bool // may be read once gone is closed
	status atomic.Pointer[status]

	world     *sim.World
	runner    runner
	clock     clock
	hub       *feed.Hub
	owners    []int8 // the side of each unit id so far, or -1 for one that never saw a tick end
	afterTick func(*sim.World)
	done      bool

	members  []*member
	seats    []seat
	admitted int  // clients so far
	played   bool // some client has run the simulation
	absent   []absence

	// Of a live match.
	file      *recording
	bots      map[uint8]*scenario.Bot
	scheduled map[uint32][]given
	past      past
	snapshots snapshots
	ending    *ending
	visits    []*visit          // of all who have run it, oldest first
	forgotten *visit            // the sum of those beyond the limit, or nil
	names     map[string]string // that clients gave themselves, by the host's names for them
}

// runner is what moves a match's world on: a [live] game or a [playback]. The match
// serves its clients in the same way with either.
type runner interface {
	begin() // for the first client, so that refused joins leave no file
	tick()
	over() bool
	lastTick() uint32
	seed() uint32
	mayControl(*member) *wire.Error // the clock
	seek(tick uint32) *wire.Error
}

func newMatch(h *Host, id string, of *offer, opener network) *match {
	return &match{
		host:      h,
		id:        id,
		run:       rand.Text()[:16],
		offer:     of,
		opener:    opener,
		names:     map[string]string{},
		inbox:     make(chan func(), 256),
		gone:      make(chan struct{}),
		snapshots: snapshots{},
	}
}

// post has the match's goroutine run f, unless the match is gone first.
func (m *match) post(f func()) {
	select {
	case m.inbox <- f:
	case <-m.gone:
	}
}

// call is post that waits, and reports whether f returned.
func (m *match) call(f func()) (returned bool) {
	answered := make(chan struct{})
	m.post(func() {
		f()
		returned = true
		close(answered)
	})
	select {
	case <-answered:
	case <-m.gone:
	}
	return returned
}

func (m *match) logf(format string, args ...any) {
	m.host.options.Log.Printf("match %q: %s", m.id, fmt.Sprintf(format, args...))
}

// play is the life of the match.
func (m *match) play() {
	defer close(m.gone)
	defer m.host.retire(m, true)
	defer func() {
		if cause := recover(); cause != nil {
			m.fail(fmt.Errorf("%v\n%s", cause, debug.Stack()))
		}
		m.dismiss()
	}()
	m.check(m.open())
	chores, closing := time.NewTicker(choreInterval), m.host.closing
	defer chores.Stop()
	for !m.done {
		select {
		case f := <-m.inbox:
			f()
		case <-m.clock.timer.C:
			m.runner.tick()
			m.scheduleTick()
		case <-chores.C:
			m.chores()
		case <-closing:
			closing = nil
			m.shutDown()
		}
	}
}

func (m *match) open() (err error) {
	h := m.host
	m.clock = newClock(h.options.Rate, h.options.Players > 0)
	m.runner, err = h.newRunner(m)
	if err != nil {
		return err
	}
	m.hub, err = feed.NewHub(view{m.world})
	if err != nil {
		return err
	}
	if h.options.Extend != nil {
		m.afterTick = h.options.Extend(m.id, m.hub)
	}
	return nil
}

// start is for a match's first client.
func (m *match) start() {
	m.runner.begin()
	if m.done {
		return
	}
	m.publishState(m.world.State().Hash())
	m.restartClock()
}

func (m *match) chores() {
	now := time.Now()
	m.absent = slices.DeleteFunc(m.absent, func(a absence) bool { return now.After(a.until) })
	for _, p := range slices.Clone(m.members) {
		if p.stalled(now, m.host.limits.stall) {
			p.out.close(refuse(wire.Behind, "it has confirmed no tick after %d for %v",
				p.confirmed, m.host.limits.stall))
		}
		if p.out.reason() != nil {
			m.remove(p, lost)
		}
	}
	if m.file != nil && m.ending == nil && !m.check(m.file.keepUp(now)) {
		return
	}
	m.hub.Update(false)
	m.review()
}

// review ends the match if nobody is left, and moves its ending along.
func (m *match) review() {
	if m.ending == nil && m.deserted() {
		m.end("empty")
	}
	if m.ending != nil && !m.done {
		m.settle(time.Now())
	}
	m.postStatus()
}

// check fails the match on an error, and reports whether it can go on.
func (m *match) check(err error) bool {
	if err != nil {
		m.fail(err)
	}
	return !m.done
}

// fail gives the match up. The world may be unsound, so it is not read.
func (m *match) fail(err error) {
	m.host.noteFailure(m, err)
	m.failed, m.done = true, true
	if m.file != nil {
		m.file.abandon()
	}
	for _, p := range m.members {
		p.out.close(refuse(wire.Failed, matchFailed))
	}
}

// dismiss closes what is left of the match.
func (m *match) dismiss() {
	for _, p := range m.members {
		p.observer.Close()
		p.out.close(nil)
	}
	if m.file != nil {
		m.file.close()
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
		m.observe(p, message)
	case t == wire.TypeControl:
		refusal = m.control(p, message.Control)
	case !p.simulates():
		refusal = refuse(wire.Forbidden, "an observer gets only the topics that it claims")
	case t == wire.TypeOrder:
		refusal = m.take(p, message.Order, message.Seq)
	case t == wire.TypeAck:
		refusal = m.confirm(p, message.Ack)
	case t == wire.TypeResync:
		m.resync(p)
	case t == wire.TypeDiagnose:
		m.sendSnapshot(p, diagnostic)
	case t == wire.TypeHistory:
		refusal = m.sendHistory(p, message.History.Offset)
	}
	if refusal != nil {
		p.out.complain(message.Type, refusal)
	}
}
