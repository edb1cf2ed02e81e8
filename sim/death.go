package sim

import (
	"github.com/kbot-replay/kbot-replay/cob/callin"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/internal/nav"
	"github.com/kbot-replay/kbot-replay/sim/internal/rows"
)

// buryDead removes the units whose fate is sealed. Those that their blasts kill
// follow on the next tick.
func (w *World) buryDead() {
	w.dying = w.dying[:0]
	for i := range w.agenda.death.marked {
		if w.units[i].Fate == alive {
			w.agenda.death.unmark(i)
		} else {
			w.dying = append(w.dying, int32(i))
		}
	}
	if len(w.dying) == 0 {
		return
	}
	for _, i := range w.dying {
		w.die(w.actor(int(i)))
	}
	// Cells are freed only now, since a dying unit's script may still move another.
	for _, i := range w.dying {
		u := w.actor(int(i))
		w.occupy(u, -1)
		w.count(u, -1)
	}
	w.units = rows.Drop(w.units, w.dying)
	w.agenda.drop(w.dying)
	for _, t := range &w.listed {
		t.DropOwners(w.dying)
	}
	w.reindex()
}

var obituaries = [...]string{destroyed: "was destroyed", selfDestructed: "destroyed itself", vanished: "was removed"}

func (w *World) die(u actor) {
	w.emit(Event{Kind: Died, Unit: u.ID, Other: u.Attacker, Reason: obituaries[u.Fate]})
	w.loseCargo(u)
	if product, ok := w.find(u.Job); ok && u.kind.Factory && product.WorkLeft > 0 {
		w.doom(product, vanished)
	}
	if u.Fate == vanished {
		if u.kind.IsFeature && u.kind.Corpse != nil && u.WorkLeft == 0 {
			w.leaveWreck(u, u.kind.Corpse)
		}
		return
	}
	w.sides[u.Side].Losses++
	if w.effects.kept {
		w.showDeath(u)
	}
	if u.WorkLeft > 0 {
		return
	}
	wreck := w.chooseWreck(u)
	blast := blow{weapon: u.kind.ExplodeAs, from: u.middle(), dying: true}
	if u.Fate == selfDestructed {
		blast.weapon = u.kind.SelfDestructAs
	}
	w.setOff(blast, u)
	if wreck != nil && u.Carrier == 0 {
		w.leaveWreck(u, wreck)
	}
}

// severity says how violently a unit died, from 1 to 100.
func severity(u actor) int32 {
	overkill := -percent * int64(u.Health) / int64(u.kind.Health)
	return int32(min(max((overkill+int64(u.Sampled))/2, 1), percent))
}

// chooseWreck asks a unit's script how much of it is left: 1 is its corpse, and
// each step further is what the one before turns into when destroyed.
func (w *World) chooseWreck(u actor) *defs.Feature {
	const maxDepth = 8
	locals, result := w.query(u, u.kind.callIns[callin.Killed], severity(u), 1)
	depth := locals[1]
	if w.rules.KilledReturnsWreck && result > 0 {
		depth = result
	}
	if depth < 1 || depth > maxDepth {
		return nil
	}
	wreck := u.kind.Corpse
	for ; wreck != nil && depth > 1; depth-- {
		wreck = wreck.Dead
	}
	return wreck
}

func (w *World) leaveWreck(u actor, wreck *defs.Feature) {
	own := u.footprint()
	corner := nav.Cell{X: own.X + (own.W-wreck.FootprintX)/2, Z: own.Z + (own.H-wreck.FootprintZ)/2}
	var remains *kind
	if wreck == u.kind.Corpse {
		remains = u.kind
	}
	if f := w.placeFeature(wreck, corner, remains); f != nil {
		f.Y = max(f.Y, min(u.Pos.Y, w.terrain.sea))
	}
}
