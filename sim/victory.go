package sim

import (
	"math/bits"
	"slices"

	"github.com/kbot-replay/kbot-replay/order"
)

// judgeMatch, once a second, defeats the sides that have lost what the victory
// condition names, and ends the match when at most one team is left. A defeated
// side's units destroy themselves. The world can be stepped after the end.
func (w *World) judgeMatch() {
	if w.setup.Victory == "" || w.global.Over || !w.due(0, TicksPerSecond) {
		return
	}
	var standing sideSet
	if w.rules.DefeatWaits {
		standing = w.bereaved
	}
	for i := range w.units {
		if u := w.actor(i); u.Fate == alive && w.keepsInPlay(u) {
			standing |= 1 << u.Side
		}
	}
	var teams, left uint16
	for i := range w.sides {
		side := uint8(i)
		teams |= 1 << w.team(side)
		if !standing.has(side) {
			w.sides[side].Standing = defeated
		}
		if w.sides[side].Standing == playing {
			left |= 1 << w.team(side)
		}
	}
	for i := range w.units {
		if u := w.actor(i); u.Fate == alive && w.sides[u.Side].Standing == defeated {
			w.detonate(u)
		}
	}
	// A lone team has nobody to beat, and plays on until it is wiped out.
	if bits.OnesCount16(left) < min(bits.OnesCount16(teams), 2) {
		w.endMatch(int8(bits.Len16(left) - 1))
	}
}

// keepsInPlay reports whether a unit is one of those without which its side is defeated.
func (w *World) keepsInPlay(u actor) bool { return u.kind.Commander || w.setup.Victory == LastStanding }

// orderEnd ends the match, whatever its victory condition. It defeats no side, so no unit is destroyed.
func (w *World) orderEnd(winner int8) string {
	isOfWinner := func(s Side) bool { return int(s.Team) == int(winner) }
	switch {
	case w.global.Over:
		return "the match is already over"
	case winner != order.Draw && !slices.ContainsFunc(w.setup.Sides, isOfWinner):
		return "no side is of that team"
	}
	w.endMatch(winner)
	return ""
}

func (w *World) endMatch(winner int8) {
	w.global.Over, w.global.Winner = true, winner
	w.emit(Event{Kind: Ended, Value: int32(winner)})
}

// Winner reports whether the match is over, and which team won: -1 for a draw.
func (w *World) Winner() (team int, over bool) { return int(w.global.Winner), w.global.Over }
