package lockstep

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay/feed"
	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim"
)

// member is a connection's part in a match, from a join to a leave.
type member struct {
	match    *match
	out      *outbox
	name     string // the host's name for it, such as "seat 0"
	role     wire.Role
	seat     *seat  // nil for a spectator or an observer
	visit    *visit // nil for an observer
	observer *feed.Observer
	frames   bool // see [wire.Join]
	quiet    bool
	removed  bool
	progress
}

// String gives "seat 0", or "seat 0 (Ada)".
func (p *member) String() string { return p.name + words.Aside(p.match.names[p.name]) }

// simulates reports whether the member runs a world of its own.
func (p *member) simulates() bool { return p.role != wire.Observer }

// wantsCommands reports whether the member gets kbot's commands, hashes and backstops.
func (p *member) wantsCommands() bool { return p.simulates() && !p.quiet }

// absence is a member that has lost its connection, and that the match waits for.
type absence struct {
	name     string
	role     wire.Role
	visit    *visit
	deadline time.Time
}

// admit adds a client to the match. If the match has ended, admit returns neither a member nor a refusal,
// and the caller should open a new match.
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
		m.clock.waiting = m.clock.players > 0 || p.seat != nil && join.Loads
		m.runner.begin()
		if m.done {
			return nil, wire.Failed.Errorf(matchFailed)
		}
		m.publishState()
		m.restartClock()
	}
	m.nameMember(p, join)
	if p.simulates() {
		m.beginVisit(p, join)
		m.played = true
	}
	m.noteLoading(p, join)
	p.observer = m.hub.Attach(side)
	m.members = append(m.members, p)
	m.logf("%s joined at tick %d", p, m.world.Tick())
	m.updateStatus()
	m.welcome(p, join)
	m.startIfReady()
	return p, nil
}

// place gives a member its seat, if it is to have one. It returns the side whose view of the feed the
// member gets, or -1 for the view of everything.
func (m *match) place(p *member, join *wire.Join) (side int, refusal *wire.Error) {
	token := join.PlayerToken
	own := m.seatOf(token)
	// A playback has no seats, so there a seat's token is as good as the spectators'.
	spectates := m.host.isSpectatorToken(token) || m.offer == nil && m.host.isSeatToken(token)
	if p.role == wire.Player && !spectates {
		p.seat, refusal = m.chooseSeat(own, wantedSeat(join))
		if refusal != nil {
			return 0, refusal
		}
	}
	if s := p.seat; s != nil {
		if old := s.holder; old != nil {
			old.out.close(wire.Forbidden.Errorf("another connection has taken the seat with its token"))
			m.remove(old, replaced)
		}
		s.taken, s.token, s.holder = true, token, p
		return s.side, nil
	}
	switch unseated := count(m.members, func(p *member) bool { return p.seat == nil }); {
	case unseated >= m.host.limits.unseated:
		return 0, wire.Limited.Errorf("the match has %d spectators and observers, which is the limit", unseated)
	case p.role == wire.Player:
		p.role = wire.Spectator
	case p.role == wire.Observer && own != nil:
		return own.side, nil
	case p.role == wire.Observer && token != "" && !spectates:
		return 0, wire.Forbidden.Errorf("no seat has that token")
	}
	return -1, nil
}

// nameMember gives a member the host's name for it, and records the name that it gave itself. A member
// that resumes gets back the name that it had.
func (m *match) nameMember(p *member, join *wire.Join) {
	p.name = fmt.Sprint(p.role, " ", m.admitted)
	if p.seat != nil {
		p.name = fmt.Sprintf(seatName, p.seat.side)
	}
	resumes := join.Resume != nil && p.seat == nil
	isKnown := resumes && strings.HasPrefix(join.Resume.Client, string(wire.Spectator)) &&
		m.visitOf(join.Resume.Client, join.PlayerToken) != nil
	if isKnown {
		p.name = join.Resume.Client
	}
	// One that resumes without a known name is taken for the first absent member that it could be.
	i := slices.IndexFunc(m.absent, func(a absence) bool {
		couldBe := a.role == p.role && (a.visit == nil || a.visit.token == join.PlayerToken)
		return a.name == p.name || resumes && !isKnown && couldBe
	})
	if i >= 0 {
		p.name = m.absent[i].name
		m.absent = slices.Delete(m.absent, i, i+1)
	}
	if join.Name != "" {
		m.names[p.name] = join.Name
	}
	if p.seat != nil {
		m.nameSeat(p.seat, cmp.Or(join.Name, p.seat.player.Name))
	}
}

// welcome sends a new member its first messages, and makes the claims of its join.
func (m *match) welcome(p *member, join *wire.Join) {
	accept := wire.JoinAccept{
		PlayerSlot: -1, TickRate: sim.TicksPerSecond, InputDelay: m.host.options.InputDelay,
		Tick: m.world.Tick(), Run: m.run, Seed: m.seed, TakesReady: join.Loads,
	}
	if p.seat != nil {
		accept.PlayerSlot, accept.Seq = p.seat.side, p.seat.seq
	}
	if p.visit != nil {
		accept.Client, accept.NextHash = p.name, p.visit.next
	}
	p.out.send(mustEncode(wire.ServerMessage{Type: wire.TypeJoinAccept, JoinAccept: &accept}))
	if p.simulates() {
		m.startStream(p, join.Resume)
	}
	if m.halted() || m.clock.rate != 1 {
		p.out.send(m.clockMessage())
	}
	p.out.put(item{observer: p.observer})
	for _, claim := range join.Claims {
		m.handle(p, &wire.ClientMessage{Type: wire.TypeClaim, Claim: &claim})
	}
}

// departure is how a member goes, in the words of the log.
type departure string

const (
	left       departure = "left"
	lost       departure = "was lost"
	fellSilent departure = "fell silent"
	replaced   departure = "was replaced"
)

// remove takes a member out of the match. A lost player's seat stays taken, if it has a token with
// which the player can take it back.
func (m *match) remove(p *member, how departure) {
	if p.removed {
		return
	}
	p.removed = true
	m.members = slices.DeleteFunc(m.members, func(other *member) bool { return other == p })
	p.observer.Close()
	if why := p.out.closeReason(); why != nil && how == lost {
		m.logf("%s was dropped at tick %d: %v", p, m.world.Tick(), why)
	} else {
		m.logf("%s %s at tick %d", p, how, m.world.Tick())
	}
	wait := m.host.limits.lingerTimeout
	if s := p.seat; s != nil {
		s.holder, wait = nil, m.host.limits.rejoinTimeout
		if how == left || s.token == "" {
			how = left
			m.freeSeat(s)
		}
	}
	if (how == lost || how == fellSilent) && (p.simulates() || m.ending == nil) {
		m.absent = append(m.absent, absence{p.name, p.role, p.visit, time.Now().Add(wait)})
	}
	if how == left && m.ending == nil {
		delete(m.names, p.name)
	}
	if how != replaced {
		m.checkEnd()
		m.startIfReady()
	}
}

// count returns how many elements pass a test.
func count[T any](all []T, test func(T) bool) (n int) {
	for _, element := range all {
		if test(element) {
			n++
		}
	}
	return n
}
