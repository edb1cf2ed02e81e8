package lockstep

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/wire"
)

// giveName gives a member the host's name for it, and notes its own. One that is back gets the
// names of one that was lost.
func (m *match) giveName(p *member, join *wire.Join) {
	p.name = fmt.Sprint(p.role, " ", m.admitted)
	if p.seat != nil {
		p.name = fmt.Sprint("seat ", p.seat.side)
	}
	isBack := join.Resume != nil && p.seat == nil
	isKnown := isBack && strings.HasPrefix(join.Resume.Client, string(wire.Spectator)) &&
		m.visitOf(join.Resume.Client, join.PlayerToken) != nil
	if isKnown {
		p.name = join.Resume.Client
	}
	i := slices.IndexFunc(m.absent, func(a absence) bool {
		couldBe := a.role == p.role && (a.visit == nil || a.visit.token == join.PlayerToken)
		return a.name == p.name || isBack && !isKnown && couldBe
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

// String gives "seat 0", or "seat 0 (Ada)".
func (p *member) String() string { return p.name + words.Aside(p.match.names[p.name]) }

// nameSeat tells the replay and the clients who has a seat from now on.
func (m *match) nameSeat(s *seat, name string) {
	if s.player.Name == name || m.ending != nil {
		return
	}
	s.player = replay.Player{Tick: m.world.Tick(), Side: s.side, Name: name}
	if m.check(m.file.Name(s.player)) {
		m.broadcast(s.message(), (*member).simulates)
	}
}

func (m *match) sendNames(p *member) {
	for i := range m.seats {
		if s := &m.seats[i]; s.player != (replay.Player{}) {
			p.out.send(s.message())
		}
	}
}

func (s *seat) message() []byte {
	return notice(wire.ServerMessage{Type: wire.TypeSeated, Seated: new(wire.Seated(s.player))})
}
