package lockstep

// This file holds a match's clock back until its players have joined and loaded.

import (
	"slices"
	"time"

	"github.com/kbot-replay/kbot-replay/replay/wire"
)

// DefaultLoadTimeout is the default of [HostOptions.LoadTimeout].
const DefaultLoadTimeout = time.Minute

// waitsFor reports whether the clock is held back by a seat's player, who may be disconnected.
func (m *match) waitsFor(s seat) bool {
	return m.clock.waiting && m.ending == nil && !s.readyBy.IsZero()
}

func (m *match) takenSeats() int { return count(m.seats, func(s seat) bool { return s.taken }) }

// noteLoading gives a player that has joined its deadline. Reconnecting does not extend a deadline.
func (m *match) noteLoading(p *member, join *wire.Join) {
	switch s := p.seat; {
	case s == nil:
	case !join.Loads:
		s.readyBy = time.Time{}
	case s.readyBy.IsZero():
		s.readyBy = time.Now().Add(m.host.options.LoadTimeout)
	}
}

func (m *match) handleReady(p *member) {
	if p.seat != nil {
		p.seat.readyBy = time.Time{}
		m.startIfReady()
	}
}

// startIfReady starts the clock, if enough seats are taken and no player is loading.
func (m *match) startIfReady() {
	mustWait := m.takenSeats() < m.clock.players || slices.ContainsFunc(m.seats, m.waitsFor)
	if !m.clock.waiting || mustWait || m.ending != nil || m.done {
		return
	}
	m.clock.waiting = false
	m.restartClock()
	m.broadcast(m.clockMessage(), everyone)
}

// dropLateLoaders frees the seats of the players that have not loaded in time. A match that had all
// its players starts without those.
func (m *match) dropLateLoaders(now time.Time) {
	for side := range m.seats {
		s := &m.seats[side]
		if !m.waitsFor(*s) || now.Before(s.readyBy) {
			continue
		}
		if m.takenSeats() == m.clock.players {
			m.clock.players--
		}
		why := wire.Behind.Errorf("it was not ready to play within %v of joining, and has lost its seat; "+
			"see serve --load-timeout", m.host.options.LoadTimeout)
		if p := s.holder; p != nil {
			s.token = "" // so that the seat is not kept for the player
			p.out.close(why)
			m.remove(p, lost)
			continue
		}
		m.logf(seatName+" is still disconnected: %v", side, why)
		m.freeSeat(s)
		m.startIfReady()
	}
}
