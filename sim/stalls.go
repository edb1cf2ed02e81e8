package sim

import (
	"cmp"
	"math"

	"github.com/kbot-replay/kbot-replay/cob/callin"
	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// No order waits for ever. Each second without progress adds to a unit's Neglect, and
// one that runs out of patience gives up, with the reason.

const (
	patience         = 60 * TicksPerSecond // of any command but an attack, and of a factory
	patienceToHit    = 10 * TicksPerSecond // of an attacker, after which it goes nearer
	patienceOnTheWay = 5 * patience        // for all the hold-ups of one journey together
	mostPatience     = math.MaxUint16 - TicksPerSecond

	triesToFire = 4 // spells of patienceToHit, after which a unit that does not fire gives up
	triesToHit  = 8 // and one that only misses

	approachRange = 2048 * fixed.One // beyond which an aircraft is simply on its way
)

const tooSlow outcome = "it is too slow to get there"

// progress notes that a finished unit is getting on with its order.
func (u *unit) progress() {
	if u.WorkLeft == 0 {
		u.Neglect = 0
	}
}

// gainGround takes back the time since the last review of a unit's route, and no more. One that
// is pushed back as often as it gains must still run out of patience.
func (u *unit) gainGround() {
	// A slow unit takes several reviews to gain what counts.
	ticks := int64(leastProgress*fixed.One) / int64(max(u.TopSpeed/2, 1))
	u.Neglect -= uint16(min(int64(u.Neglect), max(ticks, reviewPeriod)))
}

// watched reports whether this is the tick of the second in which a unit's progress is looked at.
func (w *World) watched(u *unit) bool { return w.rules.OrdersEnd && w.due(u.ID, TicksPerSecond) }

// outwaits adds a second to a unit's wait. It reports whether that passes a limit, and then starts anew.
func (u actor) outwaits(limit int64) bool {
	u.Neglect = min(u.Neglect, mostPatience) + TicksPerSecond
	if int64(u.Neglect) < min(limit, mostPatience) {
		return false
	}
	u.Neglect = 0
	return true
}

// watch is called once a second for a command that is underway.
func (w *World) watch(u actor, c *command) outcome {
	point := c.At
	target, targeted := w.find(c.Target)
	if targeted && c.Task != taskSalvage && c.Task != taskResurrect {
		point = target.at()
	}
	switch {
	case c.Task == taskGuard: // it has no end to reach
	case u.kind.flies && u.Speed > fixed.One/cellWU && !u.near(point, approachRange):
	case u.kind.drives && u.travelling() && !u.crawls():
		if u.outwaits(patienceOnTheWay + u.kind.manoeuvreTime()) {
			return unreachable
		}
	case c.Task == taskAttack || c.Task == taskFire:
		return w.watchAttack(u, c, target, point)
	case u.outwaits(patience + u.kind.manoeuvreTime()):
		return w.whyStalled(u, c)
	}
	return underway
}

// crawls reports whether a mobile unit is so slow that it would never be seen to gain ground.
func (u actor) crawls() bool {
	return u.kind.Mobile && int64(u.TopSpeed)*patience < leastProgress*fixed.One
}

// manoeuvreTime allows for turning round, and for an aircraft's way there and back.
func (k *kind) manoeuvreTime() int64 {
	if !k.Mobile {
		return 0
	}
	ticks := fullTurn / int64(max(k.TurnRate, 1))
	if k.flies {
		ticks += 2 * approachRange / int64(max(k.MaxVelocity, fixed.One))
	}
	return ticks
}

// whyStalled gives underway if the wait has an end in sight.
func (w *World) whyStalled(u actor, c *command) outcome {
	switch {
	case u.Working && !u.InStance && u.kind.callIns[callin.StartBuilding] >= 0:
		return "its StartBuilding script never sets INBUILDSTANCE"
	case u.Working:
		return w.whyNoWork(u)
	case u.Busy && (c.Task == taskLoad || c.Task == taskUnload):
		return "its script stays BUSY"
	case u.crawls():
		return tooSlow
	}
	return unreachable
}

// whyNoWork gives underway for a builder that waits for resources which are coming in.
func (w *World) whyNoWork(u actor) outcome {
	for r, name := range [resources]outcome{metal: "metal", energy: "energy"} {
		if w.owes(u, r) && w.sides[u.Side].resource(r).Income <= 0 {
			return "its side has no " + name + " coming in"
		}
	}
	if u.kind.WorkerTime == 0 {
		return "its WorkerTime is 0"
	}
	return underway
}

// watchAttack has a unit that does no harm go nearer, and at last give up.
func (w *World) watchAttack(u actor, c *command, target actor, point fixed.Vec2) outcome {
	if !u.outwaits(patienceToHit + u.kind.manoeuvreTime() + u.volleyTime(c, point.Sub(u.at()).Len())) {
		return underway
	}
	c.Tries = min(c.Tries+1, maxTries)
	if c.Tries < triesToFire {
		return underway
	}
	reason, fires := w.whyNoHarm(u, c, target, point)
	if fires && c.Tries < triesToHit {
		return underway
	}
	u.Attacker = 0
	return reason
}

// volleyTime allows the slowest of a command's weapons two reloads and the flight of a shot.
func (u actor) volleyTime(c *command, distance fixed.Num) (ticks int64) {
	for slot := range u.kind.mounts {
		if m := &u.kind.mounts[slot]; m.Shoots() && u.uses(c, slot) {
			flight := int64(min(m.Weapon.Range, distance)) / int64(max(m.Weapon.Velocity, fixed.One))
			reloads := 2 * int64(m.Weapon.Reload)
			if m.Weapon.Stockpile { // work on a round counts as progress
				reloads = 0
			}
			ticks = max(ticks, reloads+flight)
		}
	}
	return ticks
}

// whyNoHarm says what keeps the first of a command's weapons from firing, unless another fires.
func (w *World) whyNoHarm(u actor, c *command, target actor, point fixed.Vec2) (reason outcome, fires bool) {
	for slot := range u.kind.mounts {
		m, g := &u.kind.mounts[slot], &w.weapons.Of(u.i)[slot]
		if !m.Shoots() || !u.uses(c, slot) || !w.takesAim(u, m, target) {
			continue
		}
		hitch := w.whyNoShot(u, m, g, target, point)
		if hitch == "" && harms(m.Weapon, target) {
			return "its shots miss, or something stops them", true
		}
		reason = cmp.Or(reason, hitch)
	}
	return cmp.Or(reason, "its weapons do the target no damage"), false
}

// whyNoShot gives "" for a weapon that nothing keeps from firing.
func (w *World) whyNoShot(u actor, m *mount, g *weapon, target actor, point fixed.Vec2) outcome {
	def := m.Weapon
	switch {
	case def.Stockpile && g.Rounds == 0 && g.Wanted == 0:
		return "it has no round in stock"
	case !def.Stockpile && !w.affords(u, def):
		return "its side cannot pay for a shot"
	case target.unit != nil && target.Cloaked && !w.canTrack(u.Side, target):
		return "the target is cloaked"
	case g.Reload > 0 || u.kind.flies && (g.Lock == unlocked || def.Launcher == defs.Bay && g.Aim != refused):
		return "" // it has fired, or is between passes
	case !u.near(point, def.Range) && u.crawls():
		return tooSlow
	case !u.near(point, def.Range) && u.kind.Mobile:
		return unreachable
	case !u.near(point, def.Range):
		return "the target is out of its range"
	case g.Lock == unlocked && w.rules.RecoilGunnery && def.Flight != defs.Ballistic:
		return "at that height or speed, the target is out of its range"
	case w.rules.RecoilGunnery && w.gunOf(u, g).Blocked:
		return "a friend, a feature or the ground is in its line of fire"
	case g.Lock == unlocked:
		return "its shells do not carry as far as the target"
	case g.Aim == refused:
		return "its aim script refuses, or is killed"
	case g.Aim == aiming:
		return "its aim script does not return"
	case !u.covers(m, point):
		return "the target is outside the cone of its weapon"
	case w.blocksShot(u, m, g):
		return "its BlockShot script blocks every shot"
	case def.Launcher == defs.Hull && !u.kind.flies && !u.faces(def, point, target):
		return "its weapon has no turret, and it does not face the target"
	}
	return ""
}

// watchFactory has a factory give up the first entry of its queue, if it gets nowhere with that.
func (w *World) watchFactory(u actor) {
	queue := w.batches.Of(u.i)
	if len(queue) == 0 || !u.outwaits(patience) {
		return
	}
	frame, begun := w.find(u.Job)
	reason := cmp.Or(outcome(w.whyNoMore(u.Side, &w.kinds[queue[0].Type])), "a unit stays on its pad")
	if begun {
		reason = w.whyNoWork(u)
	} else if !u.ready() {
		reason = "its Activate script never sets INBUILDSTANCE"
	}
	if reason == underway {
		return
	}
	w.emit(Event{Kind: Abandoned, Unit: u.ID, Reason: string(reason)})
	if begun {
		w.scrap(u, frame)
	}
	w.batches.remove(u, 0)
}
