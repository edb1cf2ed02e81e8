package sim

import "math/bits"

// judgeMatch, once a second, defeats the sides that have lost what the victory
// condition names, and ends the match when at most one team is left. A defeated
// side's units destroy themselves. The world can be stepped after the end.
func (w *World) judgeMatch() {
	if w.setup.Victory == "" || w.global.Over || !w.due(0, TicksPerSecond) {
		return
	}
	var standing sideSet
	for i := range w.units {
		if u := w.actor(i); u.Fate == alive && (u.kind.Commander || w.setup.Victory == LastStanding) {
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
		w.global.Over, w.global.Winner = true, int8(bits.Len16(left)-1)
		w.emit(Event{Kind: Ended, Value: int32(w.global.Winner)})
	}
}

// Winner reports whether the match is over, and which team won: -1 for a draw.
func (w *World) Winner() (team int, over bool) { return int(w.global.Winner), w.global.Over }
