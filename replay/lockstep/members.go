package lockstep

import (
	"slices"
	"time"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/feed"
	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim"
)

// seat is the right to command a side.
type seat struct {
	side      int
	taken     bool
	token     string
	holder    *member // nil while it is free or inactive
	seq       uint64  // of its last order
	allowance int
	player    replay.Player // the last that the replay has for it
}

// member is a connection's place in a match, from a join to a leave.
type member struct {
	match    *match
	out      *outbox
	name     string // the host's for it, such as "seat 0"
	role     wire.Role
	seat     *seat
	visit    *visit // nil for an observer
	observer *feed.Observer
	frames   bool
	quiet    bool
	removed  bool
	progress
}

// simulates reports whether the member runs a world of its own.
func (p *member) simulates() bool { return p.role != wire.Observer }

// absence is a member that was cut off, and that the match waits for.
type absence struct {
	name  string
	role  wire.Role
	visit *visit
	until time.Time
}

// admit gives a client its place. It returns neither a member nor a refusal if
// the match has ended, and the client should have a new one.
func (m *match) admit(out *outbox, join *wire.Join) (*member, *wire.Error) {
	if m.ending != nil && join.Resume == nil {
		return nil, nil
	}
	p := &member{match: m, out: out, role: join.Role, frames: join.Frames, quiet: join.Quiet}
	side, refusal := m.place(p, join)
	if refusal != nil {
		return nil, refusal
	}
	m.admitted++
	if m.admitted == 1 {
		m.start()
		if m.done {
			return nil, refuse(wire.Failed, matchFailed)
		}
	}
	m.giveName(p, join)
	if p.simulates() {
		m.beginVisit(p, join)
	}
	p.observer = m.hub.Attach(side)
	m.members, m.played = append(m.members, p), m.played || p.simulates()
	m.logf("%s joined at tick %d", p, m.world.Tick())
	m.postStatus()
	m.welcome(p, join)
	if m.clock.waiting && m.seated() >= m.host.options.Players {
		m.clock.waiting = false
		m.restartClock()
		m.broadcast(m.clockMessage(), everyone)
	}
	return p, nil
}

// place finds a member's seat, if it is to have one, and returns the side whose
// view of the feed it has.
func (m *match) place(p *member, join *wire.Join) (side int, refusal *wire.Error) {
	own := m.seatOf(join.PlayerToken)
	spectates := m.host.isSpectatorToken(join.PlayerToken) ||
		m.offer == nil && m.host.isSeatToken(join.PlayerToken) // a playback has no seats
	if p.role == wire.Player && !spectates {
		p.seat, refusal = m.choose(own, join)
		if refusal != nil {
			return 0, refusal
		}
	}
	if s := p.seat; s != nil {
		if old := s.holder; old != nil {
			old.out.close(refuse(wire.Forbidden, "another connection has taken the seat with its token"))
			m.remove(old, replaced)
		}
		s.taken = true
		s.token = join.PlayerToken
		s.holder = p
		return s.side, nil
	}
	unseated := len(m.members)
	for i := range m.seats {
		if m.seats[i].holder != nil {
			unseated--
		}
	}
	switch {
	case unseated >= m.host.limits.unseated:
		return 0, refuse(wire.Limited, "the match has %d spectators and observers, which is the limit", unseated)
	case p.role == wire.Player:
		p.role = wire.Spectator
	case p.role == wire.Observer && own != nil:
		return own.side, nil
	case p.role == wire.Observer && join.PlayerToken != "" && !spectates:
		return 0, refuse(wire.Forbidden, "no seat has that token")
	}
	return -1, nil
}

// seatOf returns the seat that a token is for, or nil.
func (m *match) seatOf(token string) *seat {
	for i := range m.seats {
		want := m.seats[i].token
		if tokens := m.host.options.Tokens; len(tokens) > 0 {
			want = tokens[i]
		}
		if sameToken(token, want) {
			return &m.seats[i]
		}
	}
	return nil
}

// choose returns the seat for a player, or nil if all are taken.
func (m *match) choose(own *seat, join *wire.Join) (*seat, *wire.Error) {
	switch slot := wantedSeat(join); {
	case slot != nil && (*slot < 0 || *slot >= len(m.seats)):
		return nil, refuse(wire.NotFound, "there is no seat %d; the match has seats 0 to %d", *slot, len(m.seats)-1)
	case own != nil && slot != nil && *slot != own.side:
		return nil, refuse(wire.Forbidden, "that token is for seat %d, not %d", own.side, *slot)
	case own != nil:
		return own, nil
	case len(m.host.options.Tokens) > 0:
		return nil, refuse(wire.Forbidden, noSeatForToken)
	case slot != nil && m.seats[*slot].taken:
		return nil, refuse(wire.Forbidden, "seat %d is taken, and needs its token", *slot)
	case slot != nil:
		return &m.seats[*slot], nil
	}
	if i := slices.IndexFunc(m.seats, func(s seat) bool { return !s.taken }); i >= 0 {
		return &m.seats[i], nil
	}
	return nil, nil
}

func (m *match) welcome(p *member, join *wire.Join) {
	accept := wire.JoinAccept{
		PlayerSlot: -1, TickRate: sim.TicksPerSecond, InputDelay: m.host.options.InputDelay,
		Tick: m.world.Tick(), Run: m.run, Seed: m.runner.seed(),
	}
	if p.seat != nil {
		accept.PlayerSlot, accept.Seq = p.seat.side, p.seat.seq
	}
	if p.visit != nil {
		accept.Client, accept.NextHash = p.name, p.visit.next
	}
	p.out.send(notice(wire.ServerMessage{Type: wire.TypeJoinAccept, JoinAccept: &accept}))
	if p.simulates() {
		m.startStream(p, join.Resume)
	}
	if m.halted() || m.clock.rate != 1 {
		p.out.send(m.clockMessage())
	}
	p.out.put(item{observer: p.observer})
	for i := range join.Claims {
		m.observe(p, &wire.ClientMessage{Type: wire.TypeClaim, Claim: &join.Claims[i]})
	}
}

func (m *match) seated() (n int) {
	for i := range m.seats {
		if m.seats[i].taken {
			n++
		}
	}
	return n
}

// departure is how a member goes.
type departure string

const (
	left       departure = "left"
	lost       departure = "was lost"
	fellSilent departure = "fell silent"
	replaced   departure = "was replaced"
)

// remove takes a member out. A seat that is lost stays taken, if it has a token
// to take it back with.
func (m *match) remove(p *member, how departure) {
	if p.removed {
		return
	}
	p.removed = true
	m.members = slices.DeleteFunc(m.members, func(other *member) bool { return other == p })
	p.observer.Close()
	if why := p.out.reason(); why != nil && how == lost {
		m.logf("%s was dropped at tick %d: %v", p, m.world.Tick(), why)
	} else {
		m.logf("%s %s at tick %d", p, how, m.world.Tick())
	}
	wait := m.host.limits.linger
	if s := p.seat; s != nil {
		s.holder, wait = nil, m.host.limits.absence
		if how == left || s.token == "" {
			s.taken = false
			s.token = ""
			s.seq = 0
			how = left
			m.nameSeat(s, "")
		}
	}
	if (how == lost || how == fellSilent) && (p.simulates() || m.ending == nil) {
		m.absent = append(m.absent, absence{p.name, p.role, p.visit, time.Now().Add(wait)})
	}
	if how == left && m.ending == nil {
		delete(m.names, p.name)
	}
	if how != replaced {
		m.review()
	}
}

// deserted reports whether nobody is there or awaited. Observers count only until
// a player or a spectator has come, so that they never make a match longer.
func (m *match) deserted() bool {
	return !m.awaited(func(v *visit) bool { return v != nil || !m.played })
}

func everyone(*member) bool { return true }

// stock picks those who get kbot's commands, hashes and backstops.
func stock(p *member) bool { return p.simulates() && !p.quiet }

func (m *match) broadcast(data []byte, to func(*member) bool) {
	for _, p := range m.members {
		if to(p) {
			p.out.send(data)
		}
	}
}
