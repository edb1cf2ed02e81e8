package sim

import (
	"cmp"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// This file has the work that takes things apart or over: reclaiming, capturing
// and resurrecting.

const cannotReclaim = "it cannot reclaim"

func whyNotReclaim(u, target actor) string {
	return cmp.Or(unless(u.kind.CanReclaim, cannotReclaim),
		unless(target.grounded() && !target.kind.CanCapture && !target.kind.Unreclaimable,
			"the target cannot be reclaimed"))
}

func (w *World) whyNotCapture(u, target actor) string {
	return cmp.Or(
		unless(u.kind.CanCapture, "it cannot capture"),
		unless(w.hostile(u.Side, target.Side), "the target is not an enemy"),
		unless(target.WorkLeft == 0 && target.Carrier == 0 && !target.kind.CanCapture && !target.kind.Uncapturable,
			"the target cannot be captured"),
	)
}

// reclaimBite returns the damage of one pulse of reclaiming a unit.
func reclaimBite(u, target actor) int32 {
	const (
		workPerPulse = 15  // times the builder's WorkerTime
		workPerMetal = 300 // to take the whole target apart
		leastMetal   = 10
	)
	effort := workPerPulse * int64(u.kind.WorkerTime) * int64(1+u.Kills/killsPerRank)
	whole := workPerMetal * max(target.kind.MetalCost.Floor(), leastMetal)
	return max(narrow(fixed.MulDiv(effort, int64(target.kind.Health), whole)), 1)
}

func (w *World) reclaim(u actor, c *command) outcome {
	const pulse = 16 // ticks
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
	u.progress()
	w.expose(u, exposedBySeizing)
	worked := c.countTick()
	if worked%pulse != 0 {
		return underway
	}
	w.wound(target, reclaimBite(u, target), blow{shooter: u.ID})
	if target.Fate == alive {
		return underway
	}
	w.doom(target, vanished)
	w.sides[u.Side].Metal.Stock += target.kind.costOf(target.kind.BuildTime - target.WorkLeft)[metal]
	return done
}

func roundUpToEven(n int64) int32 { return narrow((n + 1) &^ 1) }

func captureTime(target actor) int32 {
	const (
		least = 5 * TicksPerSecond
		most  = 60 * TicksPerSecond
		// The target's cost adds a tick for each pointsPerTick.
		pointsPerEnergy = 21
		pointsPerMetal  = 300
		pointsPerTick   = 1400
		ranksToDouble   = 10
	)
	k := target.kind
	points := pointsPerEnergy*k.EnergyCost.Floor() + pointsPerMetal*k.MetalCost.Floor()
	base := min(most, least+points/pointsPerTick)
	ticks := (int64(target.Health) + int64(k.Health)) * base / (2 * int64(k.Health))
	return roundUpToEven(ticks * int64(ranksToDouble+target.Kills/killsPerRank) / ranksToDouble)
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
	u.progress()
	w.expose(u, exposedBySeizing)
	worked := c.countTick()
	if worked < captureTime(target) {
		return underway
	}
	w.doom(target, vanished)
	prize := w.spawn(target.kind, u.Side, target.at(), target.Heading)
	prize.Health = target.Health
	for slot, g := range w.weapons.Of(target.i) {
		w.weapons.Of(prize.i)[slot].Rounds = g.Rounds
	}
	w.emit(Event{Kind: Captured, Unit: target.ID, Other: prize.ID})
	return done
}

func salvageTime(u actor, def *defs.Feature) int32 {
	const least = TicksPerSecond / 2 // and twice that from the air
	return roundUpToEven(least*int64(1+flag(u.kind.flies)) + (int64(def.Metal)+int64(def.Energy))/2)
}

func resurrectTime(u actor, k *kind) int32 {
	const shareOfBuilding = 30 // percent
	return narrow(shareOfBuilding * int64(k.BuildTime) / (percent * int64(max(u.workRate(), 1))))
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
	u.progress()
	w.expose(u, exposedByBuilding)
	worked := c.countTick()
	if c.Task == taskResurrect {
		return w.resurrect(u, f, worked)
	}
	if worked < salvageTime(u, def) {
		return underway
	}
	w.sides[u.Side].Metal.Stock += fixed.Wide(def.Metal) * fixed.One
	w.sides[u.Side].Energy.Stock += fixed.Wide(def.Energy) * fixed.One
	w.replaceFeature(f, def.Reclaimed)
	return done
}

func (w *World) resurrect(u actor, f *feature, worked int32) outcome {
	k, at := &w.kinds[f.Remains-1], middleOf(w.featureArea(f))
	if worked < resurrectTime(u, k) {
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
