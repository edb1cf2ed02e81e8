package cob

import "fmt"

// Wait says what a thread that is not running waits for, as in "a turn of turret around y" or "tick 45".
// A pass at the clock has begun. Wait gives "the next pass" for a thread that has nothing left to wait for.
func (p *Program) Wait(m *Memory, t *Thread, clock uint32) string {
	in := new(p.decode(t.PC))
	switch {
	case t.State == ready:
	case t.State == calling && t.Callee == noSlot:
		return "a call that found no free thread, and so never returns"
	case t.waitsFor(uint16(t.Callee)):
		return fmt.Sprintf("thread %d to return", t.Callee)
	case t.State == sleeping && t.Wake > clock:
		return fmt.Sprintf("tick %d", t.Wake)
	case m.awaits(in) && in.do == doWaitMove:
		return fmt.Sprintf("a move of %s along %c", printable(p.file.Pieces[in.arg]), "xyz"[in.axis])
	case m.awaits(in):
		wait := fmt.Sprintf("a turn of %s around %c", printable(p.file.Pieces[in.arg]), "xyz"[in.axis])
		if m.spinsOn(in) {
			wait += " that never ends while the piece spins"
		}
		return wait
	}
	return "the next pass"
}

// spinsOn reports whether the axis of a wait-for-turn, which has a motion, is in a spin that is not slowing to a stop.
func (m *Memory) spinsOn(in *instruction) bool {
	i, _ := m.findMotion(motionSlot(int(in.arg), in.axis, turn))
	return m.Motions[i].Kind == spin && m.Motions[i].Target != 0
}
