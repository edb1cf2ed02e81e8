package lockstep

import (
	"fmt"
	"slices"
	"time"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/wire"
)

// seatName is the format of the host's name for a player.
const seatName = "seat %d"

// seat is the right to command a side.
type seat struct {
	side      int
	taken     bool
	token     string
	holder    *member       // nil while the seat is free, or its player is disconnected
	seq       uint64        // of its last order
	allowance int           // of orders; see ordersPerTick
	player    replay.Player // as last written to the replay
	readyBy   time.Time     // the deadline of a player that is loading, or else zero
}

// wantedSeat returns the only seat that a join will accept, or nil if it accepts any seat or none. A
// player that resumes wants the seat that it had.
func wantedSeat(join *wire.Join) *int {
	if join.Slot != nil || join.Resume == nil || join.Role != wire.Player {
		return join.Slot
	}
	var side int
	if _, err := fmt.Sscanf(join.Resume.Client, seatName, &side); err != nil {
		return nil
	}
	return &side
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

// chooseSeat returns the seat for a player, given the seat of its token and the side that it wants.
// Either may be nil. If the player would take any seat and none is free, the result is nil.
func (m *match) chooseSeat(own *seat, wanted *int) (*seat, *wire.Error) {
	switch {
	case wanted != nil && (*wanted < 0 || *wanted >= len(m.seats)):
		return nil, wire.NotFound.Errorf("there is no seat %d; the match has seats 0 to %d", *wanted, len(m.seats)-1)
	case own != nil && wanted != nil && *wanted != own.side:
		return nil, wire.Forbidden.Errorf("that token is for seat %d, not %d", own.side, *wanted)
	case own != nil:
		return own, nil
	case len(m.host.options.Tokens) > 0:
		return nil, wire.Forbidden.Errorf(noSeatForToken)
	case wanted != nil && m.seats[*wanted].taken:
		return nil, wire.Forbidden.Errorf("seat %d is taken, and needs its token", *wanted)
	case wanted != nil:
		return &m.seats[*wanted], nil
	}
	if i := slices.IndexFunc(m.seats, func(s seat) bool { return !s.taken }); i >= 0 {
		return &m.seats[i], nil
	}
	return nil, nil
}

// freeSeat lets anyone take a seat that has no holder.
func (m *match) freeSeat(s *seat) {
	s.taken, s.token, s.seq = false, "", 0
	s.readyBy = time.Time{}
	m.nameSeat(s, "")
}

// nameSeat tells the replay and the clients who has a seat from now on.
func (m *match) nameSeat(s *seat, name string) {
	if s.player.Name == name || m.ending != nil {
		return
	}
	s.player = replay.Player{Tick: m.world.Tick(), Side: s.side, Name: name}
	if m.check(m.recording.Name(s.player)) {
		m.broadcast(seatedMessage(s.player), (*member).simulates)
	}
}

func seatedMessage(p replay.Player) []byte {
	return mustEncode(wire.ServerMessage{Type: wire.TypeSeated, Seated: new(wire.Seated(p))})
}
