package sim

import (
	"cmp"
	"math"

	"github.com/kbot-replay/kbot-replay/cob/callin"
	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// shoot fires a weapon at a point, if it has a trajectory to it.
func (w *World) shoot(u actor, m *mount, g *weapon, point fixed.Vec3) {
	def := m.Weapon
	if !w.roomForProjectile() {
		return
	}
	if def.Burst <= 1 {
		w.call(u, m.shot, 0)
	}
	muzzle := w.muzzle(u, m)
	heading, pitch, ok := w.trajectory(m, point.Sub(muzzle))
	if !ok {
		return
	}
	p := projectile{
		Weapon: uint16(def.Index), Side: u.Side, Shooter: u.ID, Target: g.Target,
		Pos: muzzle, Aim: point, Heading: heading, Pitch: pitch, Speed: launchSpeed(def),
	}
	switch def.Launcher {
	case defs.Turret:
		if spread := inaccuracy(def, u); def.Flight == defs.Ballistic || def.Accuracy > 0 {
			p.Heading += w.scatter(spread)
			p.Pitch += w.scatter(spread)
		}
	case defs.Vertical:
		p.Pitch = fixed.Quarter
	case defs.Bay:
		u.drop(&p)
		w.nudge(&p, def)
	}
	if def.Burst > 1 {
		p.Stage = emitting
		p.Copies = uint16(def.Burst)
		if m.shot >= 0 || m.endBurst >= 0 {
			p.setMount(int32(g.Slot))
		}
		p.Expires = w.global.Tick + uint32(max(def.BurstRate, 1))
		w.addProjectile(p)
	} else {
		w.launch(p, def, w.global.Tick, w.lifetime(def, &p))
	}
	w.afterShot(u, m, g, heading)
}

// muzzle returns where a weapon's next shot starts.
func (w *World) muzzle(u actor, m *mount) fixed.Vec3 {
	piece := int32(-1)
	if m.muzzle >= 0 {
		piece = w.queryPiece(u, m.muzzle, w.rules.DefaultMuzzle)
	}
	point := w.pointOn(u, piece)
	if !m.Weapon.WaterWeapon {
		point.Y = max(point.Y, w.terrain.surface(point.Flat())+fixed.One)
	} else if m.Weapon.Amphibious || w.rules.RecoilVolumes {
		point.Y = max(point.Y, w.terrain.ground(point.Flat())+fixed.One)
	}
	return point
}

func (w *World) afterShot(u actor, m *mount, g *weapon, heading fixed.Angle) {
	if def := m.Weapon; def.Stockpile {
		g.Rounds--
	} else {
		g.Reload = w.reloadTime(def, u)
		w.sides[u.Side].Metal.Stock -= def.MetalPerShot
		w.sides[u.Side].Energy.Stock -= def.EnergyPerShot
	}
	inSalvos := w.usesGunnery(m.Weapon)
	if !inSalvos {
		g.Aim = unaimed
	}
	w.expose(u, exposedByFiring)
	w.start(u, m.fire)
	if m.Weapon.Burst <= 1 && !inSalvos {
		w.start(u, m.endBurst)
	}
	if g.Lock == onGround {
		u.progress()
	}
	recoil := heading - u.Heading
	jolt := -w.rules.RockJolt
	w.start(u, u.kind.callIns[callin.RockUnit], int32(recoil.Cos(jolt)), int32(recoil.Sin(jolt)))
	if c := w.current(u); c != nil && c.Task == taskFire && c.Detail == g.Slot {
		c.Stage = stageFired
		w.release(u, g)
	} else if g.Lock == onProjectile {
		w.release(u, g)
	}
}

// reloadTime is shorter for veterans and, by the original's rules, longer for the wounded.
func (w *World) reloadTime(def *defs.Weapon, u actor) int32 {
	const woundPenalty = 20 // percent, with no health left
	if w.rules.RecoilDamage {
		rate := w.seasoning(u, w.game.Mod.ReloadGain)
		return max(int32(fixed.MulDiv(int64(def.Reload), fixed.One, int64(rate))), def.BeamTicks)
	}
	practised := (percent - rankReloadBonus*u.rank()) * def.Reload / percent
	return (percent + woundPenalty - u.healthOf(woundPenalty)) * practised / percent
}

// inaccuracy returns the width of a turret's random error.
func inaccuracy(def *defs.Weapon, u actor) int32 {
	const woundSpread = 2048 // 11.25°, with no health left
	const killsPerStep = 12  // the error is divided by the number of steps
	return (def.Accuracy + woundSpread - u.healthOf(woundSpread)) / max(int32(u.Kills)/killsPerStep, 1)
}

// scatter draws an error from a range of the given width.
func (w *World) scatter(width int32) fixed.Angle {
	return fixed.Angle(w.global.CombatRng.Draw(width) - width/2)
}

func launchSpeed(def *defs.Weapon) fixed.Num {
	if def.Flight == defs.Instant {
		return min(def.Range, longestBeam)
	}
	if def.Flight == defs.Propelled && (def.StartVelocity > 0 || def.Acceleration > 0) {
		return def.StartVelocity
	}
	return def.Velocity
}

// trajectory returns the angles at which a weapon hits a point at an offset from
// its muzzle, and whether there are any.
func (w *World) trajectory(m *mount, offset fixed.Vec3) (heading, pitch fixed.Angle, ok bool) {
	def := m.Weapon
	heading = offset.Flat().Heading()
	if def.Flight != defs.Ballistic {
		return heading, pitchOf(offset), true
	}
	pitch, ok = w.lowArc(def, offset)
	if m.lobsHigh && ok { // the two arcs lie evenly between the line of sight and straight up
		pitch = fixed.Quarter + pitchOf(offset) - pitch
	}
	return heading, pitch, ok && pitch.Signed() > def.MinBarrelAngle.Signed()
}

// lowArc is lob for a weapon.
func (w *World) lowArc(def *defs.Weapon, offset fixed.Vec3) (pitch fixed.Angle, ok bool) {
	pitch, ok = lob(offset, def.Velocity, w.gravity(def))
	return pitch, ok || w.rules.SteepArcs && pitch.Signed() > int32(fixed.Quarter/2)
}

func (w *World) gravity(def *defs.Weapon) fixed.Num {
	return cmp.Or(def.Gravity, w.terrain.Gravity)
}

// lob returns the pitch of the low arc through a point, if that is at most 45°.
//
// For a level distance d and height y, with q = d²g/v² + 2y, the usual solution
// rearranges to tan(pitch) = q / (d (1 + sqrt(1 - qg/v²))), which needs no v⁴.
func lob(offset fixed.Vec3, v, g fixed.Num) (pitch fixed.Angle, ok bool) {
	const (
		q32 = 32 // bits of fraction
		q28 = 28
		// These bounds keep the products within 64 bits.
		maxQ       = 1 << 40
		leastShare = -14 << q32
	)
	d, vv := int64(offset.Flat().Len()), int64(v)*int64(v)
	q := min(fixed.MulDiv(d*d, int64(g), vv), maxQ) + 2*int64(offset.Y)
	share := fixed.MulDiv(q, int64(g)<<q32, vv)
	if share > 1<<q32 {
		return fixed.Quarter / 2, false
	}
	root := int64(fixed.Sqrt(uint64(1<<q32-max(share, leastShare)) << q28)) // 30 bits of fraction
	run := d + d*(root>>2)>>q28
	for max(q, -q, run) > math.MaxInt32 {
		q, run = q/2, run/2
	}
	pitch = fixed.Atan2(fixed.Num(q), fixed.Num(run))
	return pitch, pitch.Signed() <= int32(fixed.Quarter/2)
}

// lifetime returns for how many ticks a shot flies under its own rules, or 0 if
// it has no limit.
func (w *World) lifetime(def *defs.Weapon, p *projectile) int32 {
	switch {
	case def.Flight == defs.Falling:
		return 0
	case def.Flight == defs.Instant:
		return def.BeamTicks
	case def.Flight == defs.Ballistic && def.BurnBlow:
		return max(w.fuse(p), 1)
	case def.Flight == defs.Ballistic:
		return def.Timer
	case def.Timer > 0 && (def.NoAutoRange || def.TwoPhase):
		return def.Timer
	}
	reach := def.Range
	if def.FadesAtAim {
		reach = sum(p.Aim.Sub(p.Pos).Len(), def.Velocity)
	} else if w.rules.RangeIsLevel {
		reach = max(reach, p.Aim.Sub(p.Pos).Len())
	}
	// Rounding up lets a shot reach a target at the very edge of its range.
	return max((reach.Div(def.Velocity) + fixed.One - 1).Floor(), 1)
}

// fuse returns the ticks after which a shell is over its aim. Recoil's gunnery rounds that up, and errs a little.
func (w *World) fuse(p *projectile) int32 {
	distance := p.Aim.Sub(p.Pos).Flat().Len()
	if !w.rules.RecoilGunnery {
		return distance.Div(p.Pitch.Cos(p.Speed)).Floor()
	}
	ticks := sum(distance.Div(p.Pitch.FineCos(p.Speed)), fixed.One-1).Floor()
	slips := [...]int32{-1, 0, 0, 1, 1}
	return ticks + slips[w.global.CombatRng.Draw(int32(len(slips)))]
}

// launch adds a shot whose first move is on the given tick.
func (w *World) launch(p projectile, def *defs.Weapon, first uint32, life int32) {
	p.Stage, p.Expires = flying, 0
	if life > 0 {
		p.Expires = first + uint32(life)
	}
	if def.TwoPhase && def.Flight == defs.Propelled {
		p.Stage = climbing
	}
	p.Vel = w.velocityOf(&p, def)
	w.sides[p.Side].Shots++
	p.ID = w.addProjectile(p)
	w.emit(Event{Kind: Fired, Unit: p.Shooter, Projectile: p.ID, Value: int32(def.Index)})
	if w.effects.kept {
		w.showMuzzle(&p, def)
	}
}

// velocityOf returns a shot's step, from its angles and its speed.
func (w *World) velocityOf(p *projectile, def *defs.Weapon) fixed.Vec3 {
	if w.usesGunnery(def) || w.rules.FineAngles && def.Flight == defs.Straight {
		return fineVelocity(p.Heading, p.Pitch, p.Speed)
	}
	return velocity(p.Heading, p.Pitch, p.Speed)
}

func fineVelocity(heading, pitch fixed.Angle, speed fixed.Num) fixed.Vec3 {
	level := pitch.FineCos(speed)
	return fixed.Vec3{X: -heading.FineSin(level), Y: pitch.FineSin(speed), Z: -heading.FineCos(level)}
}

// anglesOf is the inverse of velocity.
func anglesOf(way fixed.Vec3) (heading, pitch fixed.Angle) {
	return way.Flat().Heading(), pitchOf(way)
}

func pitchOf(way fixed.Vec3) fixed.Angle { return fixed.Atan2(way.Y, way.Flat().Len()) }

func velocity(heading, pitch fixed.Angle, speed fixed.Num) fixed.Vec3 {
	return fixed.Along(heading, pitch.Cos(speed)).At(pitch.Sin(speed))
}

func (w *World) roomForProjectile() bool {
	return len(w.projectiles) < maxProjectiles && w.global.NextProjectile < math.MaxUint32
}

func (w *World) addProjectile(p projectile) uint32 {
	p.ID = w.global.NextProjectile
	w.global.NextProjectile++
	w.projectiles = append(w.projectiles, p)
	return p.ID
}
