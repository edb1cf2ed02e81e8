package sim

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/cob/callin"
	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

const (
	interceptPeriod = 8                 // ticks between looks for a shot to intercept
	reaimPeriod     = 16                // ticks between tries of an aim that the script refused
	leadShare       = fixed.One * 4 / 5 // of a shot's time of flight, by which a veteran leads its target

	// The errors of aim that a weapon with no stated tolerance allows.
	stillTolerance  = 150  // 0.8°
	movingTolerance = 2000 // 11°
)

// fireWeapons reloads each weapon, aims it at its target, and fires when it can.
func (w *World) fireWeapons() {
	for i := range w.agenda.weapons.marked {
		u := w.actor(i)
		if w.weaponsRest(u) {
			w.agenda.weapons.unmark(i)
			continue
		}
		weapons := w.weapons.Of(i)
		for slot := range weapons {
			if m := &u.kind.mounts[slot]; m.Weapon != nil && u.free() {
				w.runWeapon(u, m, &weapons[slot])
			}
		}
	}
}

// weaponsRest reports whether a unit's weapons have nothing to do until something tells the agenda.
// An interceptor looks for its own targets, and a shield may be drained at any time.
func (w *World) weaponsRest(u actor) bool {
	weapons := w.weapons.Of(u.i)
	for slot := range weapons {
		if g := &weapons[slot]; g.Lock != unlocked || g.Reload != 0 || g.Wanted != 0 {
			return false
		}
	}
	if w.rules.RecoilGunnery && slices.ContainsFunc(w.guns.Of(u.i), func(g gun) bool { return g.Left > 0 }) {
		return false
	}
	return !u.kind.intercepts && !u.kind.shielded
}

func (w *World) runWeapon(u actor, m *mount, g *weapon) {
	if m.Weapon.Stockpile {
		w.stockRound(u, m.Weapon, g)
	} else if g.Reload > 0 && m.Weapon.Shield.Radius == 0 {
		g.Reload--
	}
	if m.Weapon.Interceptor && g.Lock == unlocked && w.due(u.ID, interceptPeriod) {
		w.chooseInterception(u, m.Weapon, g)
	}
	if g.Lock != unlocked {
		w.serve(u, m, g)
	}
	if w.usesGunnery(m.Weapon) {
		w.continueSalvo(u, m, g)
	}
}

// point gives a weapon a target. A new one needs a new aim.
func (w *World) point(u actor, g *weapon, lock lock, target uint32, ground fixed.Vec2) {
	if g.Lock != lock || g.Target != target || g.Ground != ground {
		w.agenda.weapons.mark(u.i)
		g.Lock = lock
		g.Target = target
		g.Ground = ground
		g.Aim = unaimed
		if w.rules.RecoilGunnery {
			w.gunOf(u, g).Blocked = false
		}
	}
}

func (w *World) release(u actor, g *weapon) {
	if g.Lock != unlocked {
		w.point(u, g, unlocked, 0, fixed.Vec2{})
		w.start(u, u.kind.callIns[callin.TargetCleared], int32(g.Slot)+w.rules.FirstWeapon)
	}
}

func (w *World) releaseWeapons(u actor) {
	weapons := w.weapons.Of(u.i)
	for slot := range weapons {
		w.release(u, &weapons[slot])
	}
}

// serve takes a weapon that has a target one step further.
func (w *World) serve(u actor, m *mount, g *weapon) {
	target, ok := w.checkTarget(u, m, g)
	if !ok {
		w.release(u, g)
		return
	}
	state := g.Aim
	switch {
	case !m.scripted:
	case state == unaimed, state == refused && w.due(u.ID+reaimPeriod/2*uint32(g.Slot), reaimPeriod):
		w.beginAim(u, m, g, w.targetPoint(u, m.Weapon, g, target))
		return
	case state == fresh:
		g.Aim = ready
	case state != ready:
		return
	}
	if w.loaded(u, m.Weapon, g) {
		w.tryShot(u, m, g, target, state == ready)
	}
	// Scripts count on being asked again and again, or they put the turret away.
	if w.rules.RecoilGunnery && m.scripted && g.Aim == ready && w.due(u.ID, slowPeriod) {
		w.beginAim(u, m, g, w.targetPoint(u, m.Weapon, g, target))
	}
}

// tryShot fires a loaded weapon if nothing speaks against that. An aim that is not stale has just been made, and
// is as good as the turret can do, even at a target too quick for the tolerance.
func (w *World) tryShot(u actor, m *mount, g *weapon, target actor, stale bool) {
	point, inSalvos := w.targetPoint(u, m.Weapon, g, target), w.usesGunnery(m.Weapon)
	switch {
	case inSalvos && (!w.salvoOver(w.gunOf(u, g)) || w.holdsFire(u, m, g, point)):
	case m.scripted && stale && !w.stillAimed(u, m, g, point, target):
		w.beginAim(u, m, g, point)
	case m.Weapon.Launcher == defs.Hull && !u.faces(m.Weapon, point.Flat(), target):
	case m.Weapon.Launcher == defs.Bay && !w.overTarget(u, m.Weapon, point):
	case !u.covers(m, point.Flat()), w.blocksShot(u, m, g):
	case inSalvos:
		w.beginSalvo(u, m, g, target)
	default:
		w.shoot(u, m, g, point)
	}
}

// faces reports whether a weapon that is fixed to the hull points at a point.
func (u actor) faces(def *defs.Weapon, point fixed.Vec2, target actor) bool {
	return within(u.bearing(point)-u.Heading, tolerance(def.Tolerance, u, target))
}

// covers reports whether a point is within a weapon's cone.
func (u actor) covers(m *mount, point fixed.Vec2) bool {
	return m.cone.Spread == 0 || within(u.bearing(point)-u.Heading-m.cone.Middle, m.cone.Spread)
}

// blocksShot asks a unit's script whether a weapon must hold its fire.
func (w *World) blocksShot(u actor, m *mount, g *weapon) bool {
	if m.blockShot < 0 {
		return false
	}
	c := w.current(u)
	ordered := c != nil && !c.Auto && (c.Task == taskAttack || c.Task == taskFire)
	locals, _ := w.query(u, m.blockShot, int32(g.Target), 0, flag(ordered))
	return locals[1] != 0
}

// holdsLock reports whether a target is near enough for a weapon to keep. Without a row, it is the ground at a point.
func (w *World) holdsLock(u actor, def *defs.Weapon, target actor, point fixed.Vec2) bool {
	switch {
	case def.Launcher == defs.Bay && w.rules.NoseFirstPasses:
		return u.near(point, max(def.Range, bombSight))
	case !w.rules.RecoilGunnery:
		return u.near(point, def.Range)
	case target.unit == nil:
		return w.reachesGround(u, def, point)
	}
	return w.reaches(u, def, target)
}

// checkTarget reports whether a weapon's target is still there and in range, and
// returns it if it is a unit.
func (w *World) checkTarget(u actor, m *mount, g *weapon) (actor, bool) {
	switch g.Lock {
	case onGround:
		return actor{}, m.Shoots() && w.holdsLock(u, m.Weapon, actor{}, g.Ground)
	case onProjectile:
		return actor{}, m.Weapon.Interceptor && w.findProjectile(g.Target) != nil
	}
	e, ok := w.find(g.Target)
	return e, ok && m.Shoots() && w.holdsLock(u, m.Weapon, e, e.at()) &&
		w.suits(u, m, e) && (!e.Cloaked || w.canTrack(u.Side, e))
}

// targetPoint returns where to shoot. Veterans lead a moving target, and under some rules all do.
func (w *World) targetPoint(u actor, def *defs.Weapon, g *weapon, target actor) fixed.Vec3 {
	switch g.Lock {
	case onGround:
		return g.Ground.At(w.terrain.surface(g.Ground))
	case onProjectile:
		return w.findProjectile(g.Target).Pos
	}
	if w.usesGunnery(def) {
		return w.aimAt(u, def, w.gunOf(u, g), target)
	}
	point := w.withinReach(def, target, w.weakSpot(target))
	if (u.Kills > killsPerRank || w.rules.AllLeadTargets) && def.Velocity > 0 {
		ticks := point.Sub(u.Pos).Len().Div(def.Velocity).Mul(leadShare)
		point = point.Add(target.Vel.Mul(ticks))
	}
	return point
}

// pivot returns the point round which a weapon turns.
func (w *World) pivot(u actor, m *mount) fixed.Vec3 {
	piece := w.queryPiece(u, m.aimFrom, -1)
	if piece < 0 {
		piece = w.queryPiece(u, m.muzzle, -1)
	}
	return w.pointOn(u, piece)
}

// lay returns the angles, relative to the hull, at which a turret must point.
func (w *World) lay(u actor, m *mount, point fixed.Vec3) (heading, pitch fixed.Angle) {
	heading, pitch, _ = w.trajectory(m, point.Sub(w.pivot(u, m)))
	return heading - u.Heading, pitch
}

func (w *World) beginAim(u actor, m *mount, g *weapon, point fixed.Vec3) {
	g.Heading, g.Pitch = w.lay(u, m, point)
	g.Aim = aiming
	g.Ticket++
	if !w.startFor(g.listener(), u, m.aim, w.scriptAngle(g.Heading), w.scriptAngle(g.Pitch)) {
		g.Aim = refused
	}
}

func (w *World) stillAimed(u actor, m *mount, g *weapon, point fixed.Vec3, target actor) bool {
	if m.Weapon.Launcher != defs.Turret {
		return true
	}
	heading, pitch := w.lay(u, m, point)
	limit := tolerance(m.Weapon.Tolerance, u, target)
	if !within(heading-g.Heading, limit) {
		return false
	}
	if m.Weapon.PitchTolerance > 0 {
		limit = m.Weapon.PitchTolerance
	}
	return within(pitch-g.Pitch, limit)
}

// tolerance returns the error of aim that a weapon allows.
func tolerance(stated int32, u, target actor) int32 {
	switch {
	case stated > 0:
		return stated
	case u.Speed == 0 && (target.unit == nil || target.Speed == 0):
		return stillTolerance
	}
	return movingTolerance
}

func within(a fixed.Angle, limit int32) bool { return max(a.Signed(), -a.Signed()) <= limit }

// loaded reports whether a weapon has a shot ready and paid for.
func (w *World) loaded(u actor, def *defs.Weapon, g *weapon) bool {
	if def.Stockpile {
		return g.Rounds > 0
	}
	return g.Reload <= 0 && w.affords(u, def)
}

func (w *World) affords(u actor, def *defs.Weapon) bool {
	s := &w.sides[u.Side]
	return s.Metal.Stock >= def.MetalPerShot && s.Energy.Stock >= def.EnergyPerShot
}
