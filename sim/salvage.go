package sim

import (
	"cmp"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/gamedata"
)

// This file has the work that takes things apart or over: reclaiming, capturing
// and resurrecting. The command's timer counts the ticks of work done.

const cannotReclaim = "it cannot reclaim"

func whyNotReclaim(u, target actor) string {
	return cmp.Or(unless(u.kind.CanReclaim, cannotReclaim),
		unless(target.grounded() && !target.kind.CanCapture, "the target cannot be reclaimed"))
}

func (w *World) whyNotCapture(u, target actor) string {
	return cmp.Or(
		unless(u.kind.CanCapture, "it cannot capture"),
		unless(w.hostile(u.Side, target.Side), "the target is not an enemy"),
		unless(target.WorkLeft == 0 && target.Carrier == 0 && !target.kind.CanCapture, "the target cannot be captured"),
	)
}

// reclaimBite returns the damage of one pulse of reclaiming a unit.
func reclaimBite(u, target actor) int32 {
	effort := 15 * int64(u.kind.WorkerTime) * int64(1+u.Kills/5)
	return max(narrow(fixed.MulDiv(effort, int64(target.kind.Health), 300*max(target.kind.MetalCost.Floor(), 10))), 1)
}

func (w *World) reclaim(u actor, c *command) outcome {
	const pulse = 16
	target, ok := w.find(c.Target)
	if !ok {
		return done
	}
	if reason := whyNotReclaim(u, target); reason != "" {
		return outcome(reason)
	}
	if ready, result := w.getToWork(u, c, target.at(), target.kind.radius); !ready {
		return result
	}
	u.expose(900)
	c.Timer++
	if c.Timer%pulse != 0 {
		return underway
	}
	w.wound(target, reclaimBite(u, target), blow{shooter: u.ID})
	if target.Fate == alive {
		return underway
	}
	target.Fate = vanished
	w.sides[u.Side].Metal.Stock += target.kind.costOf(target.kind.BuildTime - target.WorkLeft)[metal]
	return done
}

func roundUpToEven(n int64) int32 { return narrow((n + 1) &^ 1) }

func captureTime(target actor) int32 {
	k := target.kind
	base := min(1800, 150+(21*k.EnergyCost.Floor()+300*k.MetalCost.Floor())/1400)
	ticks := (int64(target.Health) + int64(k.Health)) * base / (2 * int64(k.Health))
	return roundUpToEven(ticks * int64(10+target.Kills/5) / 10)
}

func (w *World) capture(u actor, c *command) outcome {
	target, ok := w.find(c.Target)
	if !ok {
		return done
	}
	if reason := cmp.Or(w.whyNotCapture(u, target), w.whyNoRoom(u.Side)); reason != "" {
		return outcome(reason)
	}
	if ready, result := w.getToWork(u, c, target.at(), target.kind.radius); !ready {
		return result
	}
	u.expose(900)
	c.Timer++
	if c.Timer < captureTime(target) {
		return underway
	}
	target.Fate = vanished
	prize := w.spawn(target.kind, u.Side, target.at(), target.Heading)
	prize.Health = target.Health
	for slot, g := range w.weapons.Of(target.i) {
		w.weapons.Of(prize.i)[slot].Rounds = g.Rounds
	}
	w.emit(Event{Kind: Captured, Unit: target.ID, Other: prize.ID})
	return done
}

func salvageTime(u actor, def *gamedata.Feature) int32 {
	return roundUpToEven(15 + 15*int64(flag(u.kind.flies)) + (int64(def.Metal)+int64(def.Energy))/2)
}

func resurrectTime(u actor, k *kind) int32 {
	return narrow(3 * int64(k.BuildTime) / (10 * int64(max(u.workRate(), 1))))
}

// workOnFeature reclaims a feature, or raises the unit whose wreck it is.
func (w *World) workOnFeature(u actor, c *command) outcome {
	f := w.findFeature(c.Target)
	if f == nil || c.Task == taskResurrect && f.Remains == 0 {
		return done
	}
	def, area := w.game.Features[f.Type], w.featureArea(f)
	radius := halfOf(area).Len()
	if ready, result := w.getToWork(u, c, middleOf(area), radius); !ready {
		return result
	}
	u.expose(300)
	c.Timer++
	if c.Task == taskResurrect {
		return w.resurrect(u, c, f)
	}
	if c.Timer < salvageTime(u, def) {
		return underway
	}
	w.sides[u.Side].Metal.Stock += fixed.Wide(def.Metal) * fixed.One
	w.sides[u.Side].Energy.Stock += fixed.Wide(def.Energy) * fixed.One
	w.replaceFeature(f, def.Reclaimed)
	return done
}

func (w *World) resurrect(u actor, c *command, f *feature) outcome {
	k, at := &w.kinds[f.Remains-1], middleOf(w.featureArea(f))
	if c.Timer < resurrectTime(u, k) {
		return underway
	}
	if reason := w.whyNoRoom(u.Side); reason != "" {
		return outcome(reason)
	}
	w.replaceFeature(f, nil)
	risen := w.spawn(k, u.Side, at, w.freshHeading(k))
	risen.Health = 1
	w.emit(Event{Kind: Finished, Unit: risen.ID, Other: u.ID})
	return done
}
