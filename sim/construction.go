package sim

import (
	"cmp"
	"math"

	"github.com/kbot-replay/kbot-replay/cob/callin"
	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/internal/nav"
)

const notOnMenu = "that type is not on its build menu"

// workReach returns the distance between centres at which a builder can work on
// something of the given radius.
func (u actor) workReach(radius fixed.Num) fixed.Num {
	return max(u.kind.BuildDistance, cellSize) + u.kind.radius + radius
}

// workRate returns a builder's whole work points a tick.
func (u actor) workRate() int32 { return u.kind.WorkerTime / TicksPerSecond }

// workNow returns a builder's work points in this tick.
func (w *World) workNow(u actor) int32 {
	if w.rules.SpreadsWork || w.rules.SpreadsSlowWork && u.workRate() == 0 {
		return w.tickShare(u.kind.WorkerTime)
	}
	return u.workRate()
}

// tickPart returns this tick's part of an amount for each second.
func (w *World) tickPart(amount fixed.Wide) fixed.Wide {
	tick := fixed.Wide(w.global.Tick % TicksPerSecond)
	return amount*(tick+1)/TicksPerSecond - amount*tick/TicksPerSecond
}

// tickShare is tickPart for a whole amount.
func (w *World) tickShare(amount int32) int32 { return int32(w.tickPart(fixed.Wide(amount))) }

// getToWork brings a builder within reach of a point and into its stance. It
// reports whether the builder can work this tick, and if not how the command stands.
func (w *World) getToWork(u actor, c *command, point fixed.Vec2, radius fixed.Num) (bool, outcome) {
	if there, result := w.approach(u, c, point, u.workReach(radius)); !there {
		w.stopWork(u)
		return false, result
	}
	w.beginWork(u, u.bearing(point)-u.Heading)
	return u.InStance || u.kind.callIns[callin.StartBuilding] < 0, underway
}

func (w *World) beginWork(u actor, heading fixed.Angle) {
	if !u.Working {
		u.Working = true
		w.start(u, u.kind.callIns[callin.StartBuilding], w.scriptAngle(heading))
	}
}

func (w *World) stopWork(u actor) {
	u.Job = 0
	if u.Working {
		u.Working = false
		w.start(u, u.kind.callIns[callin.StopBuilding])
	}
}

// startFrame takes a builder to its site and puts down a frame. The command then
// becomes one to assist that.
func (w *World) startFrame(u actor, c *command) outcome {
	const maxWait = 10 * TicksPerSecond
	product := &w.kinds[c.Detail]
	area := product.footprint(product.anchor(c.At))
	if u.kind.drives && u.footprint().Overlaps(area) {
		return w.stepAside(u, area)
	}
	if ready, result := w.getToWork(u, c, c.At, product.radius); !ready {
		return result
	}
	waited := c.countTick()
	if waited%TicksPerSecond != 1 {
		return underway
	}
	frame, taken := w.structureOn(area)
	switch {
	case taken && frame.kind == product && frame.footprint() == area && !w.hostile(u.Side, frame.Side):
	case !w.suitable(product, area.Cell):
		return "the site is unsuitable"
	case w.whyNoMore(u.Side, product) != "":
		return outcome(w.whyNoMore(u.Side, product))
	case !w.movers.Any(area):
		frame = w.create(product, u.Side, c.At, w.freshHeading(product), product.BuildTime)
	case waited > maxWait:
		return "units stay on the site"
	default:
		w.shoo(u.Side, area)
		return underway
	}
	u.progress()
	c.Task = taskAssist
	c.Target = frame.ID
	c.restartCount()
	c.Detail = 0
	return underway
}

// stepAside takes a builder off its own site.
func (w *World) stepAside(u actor, area nav.Rect) outcome {
	if u.travelling() && !u.kind.footprint(u.kind.anchor(u.Goal)).Overlaps(area) {
		return underway
	}
	spot, ok := w.vacancy(u.kind, u.at(), asideSearch, area.Grow(1))
	if !ok || !w.goTo(u, spot, 0) {
		return unreachable
	}
	return underway
}

func (w *World) freshHeading(k *kind) fixed.Angle { return fixed.Half + w.scatter(k.BuildAngle) }

// jobFor returns what a builder can do for an ally: finish or mend it, or else
// join in its work.
func (w *World) jobFor(u, ally actor) (actor, bool) {
	needy := func(a actor) bool {
		mendable := a.Health < a.kind.Health && !u.kind.NoRepairing && !a.kind.Unrepairable
		return a.ID != u.ID && (a.WorkLeft > 0 || mendable)
	}
	if !u.kind.Builder {
		return actor{}, false
	}
	if needy(ally) {
		return ally, true
	}
	job, ok := w.find(ally.Job)
	return job, ok && needy(job) && !u.kind.NoAssisting && !ally.kind.Unassistable
}

// whyNotHelp says why one of Spring's keys keeps a builder from working on an ally, or gives "".
func whyNotHelp(u, ally actor) string {
	switch {
	case ally.WorkLeft > 0:
		return unless(!u.kind.NoAssisting, "it cannot assist")
	case ally.Health < ally.kind.Health:
		return cmp.Or(unless(!u.kind.NoRepairing, "it cannot repair"),
			unless(!ally.kind.Unrepairable, "the target cannot be repaired"))
	case ally.Job != 0:
		return cmp.Or(unless(!u.kind.NoAssisting, "it cannot assist"),
			unless(!ally.kind.Unassistable, "the target cannot be assisted"))
	}
	return ""
}

func (w *World) assist(u actor, c *command) outcome {
	ally, ok := w.find(c.Target)
	if !ok {
		return done
	}
	if job, ok := w.jobFor(u, ally); ok {
		return w.help(u, c, job)
	}
	if w.batches.Len(ally.i) > 0 && c.Stage == stageHelpingFactory {
		u.progress()
		return underway // between products
	}
	return done
}

const stageHelpingFactory = 1

// help does a tick of building or repair.
func (w *World) help(u actor, c *command, job actor) outcome {
	radius := job.kind.radius
	if factory, ok := w.find(c.Target); ok && factory.kind.Factory && factory.Job == job.ID {
		radius, c.Stage = max(radius, factory.kind.radius), stageHelpingFactory
	}
	if u.Job != 0 && u.Job != job.ID && c.Stage != stageHelpingFactory {
		w.stopWork(u) // so that it turns to the new job
	}
	if ready, result := w.getToWork(u, c, job.at(), radius); !ready {
		return result
	}
	u.Job = job.ID
	switch {
	case job.WorkLeft > 0:
		w.build(u, job)
	case u.kind.RepairSpeed > 0:
		w.repairInSpring(u, job)
	default:
		w.repair(u, job)
	}
	return underway
}

// repairInSpring is free, and mends as much as the same work would build.
func (w *World) repairInSpring(u, patient actor) {
	perSecond := share(wide(patient.kind.Health), u.kind.RepairSpeed, patient.kind.BuildTime)
	if w.rules.RecoilDamage {
		w.heal(patient, w.tickPart(min(perSecond, maxHarm)))
	} else {
		patient.Health = min(patient.Health+w.tickShare(narrow(max(perSecond.Floor(), 1))), patient.kind.Health)
	}
	u.progress()
	w.expose(u, exposedByRepairing)
}

// share returns the part of a cost that some work out of a total accounts for.
func share(cost fixed.Wide, work, total int32) fixed.Wide {
	return portion(cost, int64(work), int64(total))
}

func (k *kind) costOf(work int32) amounts {
	return amounts{share(k.MetalCost, work, k.BuildTime), share(k.EnergyCost, work, k.BuildTime)}
}

// setWorkLeft changes a frame's progress, and its health in proportion.
func (u actor) setWorkLeft(left int32) {
	missing := func(left int32) int32 { return int32(int64(u.kind.Health) * int64(left) / int64(u.kind.BuildTime)) }
	u.Health += missing(u.WorkLeft) - missing(left)
	u.WorkLeft = left
}

// build does a tick of a builder's work on a frame, on credit.
func (w *World) build(u, frame actor) {
	const sprayPeriod = 8 // ticks between asking the script where the spray comes from
	w.setUntended(frame, 0)
	work := min(w.workNow(u), frame.WorkLeft)
	if work <= 0 || w.inDebt(u) {
		return
	}
	if w.due(u.ID, sprayPeriod) {
		w.queryPiece(u, u.kind.callIns[callin.QueryNanoPiece], 0)
	}
	u.progress()
	w.expose(u, exposedByBuilding)
	w.bill(u, frame.kind.costOf(work))
	frame.setWorkLeft(frame.WorkLeft - work)
	if frame.WorkLeft == 0 {
		w.emit(Event{Kind: Finished, Unit: frame.ID, Other: u.ID})
		w.commission(frame)
	}
}

// repair gives one hit point for one energy, whoever the builder is.
func (w *World) repair(u, patient actor) {
	if patient.Health < patient.kind.Health && !w.inDebt(u) {
		patient.Health++
		w.bill(u, amounts{energy: fixed.One})
		if u.ID != patient.ID {
			u.progress()
			w.expose(u, exposedByRepairing)
		}
	}
}

// decay undoes a frame that nobody has worked on for a while, and refunds its metal.
func (w *World) decay(u actor) {
	const grace, period = 5 * TicksPerSecond, 11
	if ticks := w.untended(u) + 1; ticks < grace+period {
		w.setUntended(u, ticks)
		return
	}
	w.setUntended(u, grace)
	loss := fixed.MulDiv(int64(u.kind.BuildTime), period*fixed.One, int64(max(u.kind.EnergyCost, fixed.One)))
	work := int32(min(max(loss, 1), int64(u.kind.BuildTime-u.WorkLeft), math.MaxInt32))
	w.sides[u.Side].Metal.Stock += u.kind.costOf(work)[metal]
	u.setWorkLeft(u.WorkLeft + work)
	if u.WorkLeft == u.kind.BuildTime {
		w.doom(u, vanished)
	}
}

// untended returns the ticks since a builder attended to a frame.
func (w *World) untended(frame actor) int32 {
	if w.rules.NeglectIsShared {
		return int32(frame.Neglect)
	}
	return int32(frame.Untended)
}

func (w *World) setUntended(frame actor, ticks int32) {
	if w.rules.NeglectIsShared {
		frame.Neglect = uint16(ticks)
	} else {
		frame.Untended = uint16(ticks)
	}
}
