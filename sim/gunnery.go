package sim

import (
	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// This file has how far a weapon reaches, where it aims and how it fires, under the rule RecoilGunnery.

const (
	slowPeriod  = 15                // ticks between one aim and the next, and between looks for a target
	radarError  = 96 * fixed.One    // the furthest that a radar contact is from its unit
	longestBeam = 16000 * fixed.One // so that its end is a position
)

func newGun(m defs.Mount) gun {
	if m.Weapon == nil {
		return gun{}
	}
	return gun{ShieldPower: m.Weapon.Shield.StartingPower}
}

func (w *World) gunOf(u actor, g *weapon) *gun { return &w.guns.Of(u.i)[g.Slot] }

// usesGunnery is false for a bomb, which is aimed by flying over its target.
func (w *World) usesGunnery(def *defs.Weapon) bool {
	return w.rules.RecoilGunnery && def.Launcher != defs.Bay
}

// levelRange returns how far a weapon reaches on the level, at a point that is higher than it by rise.
func (w *World) levelRange(def *defs.Weapon, rise fixed.Num) fixed.Num {
	rise = times(fixed.Wide(rise), def.HeightMod).Narrow()
	switch {
	case def.Flight == defs.Ballistic:
		return w.shellRange(def, rise)
	case def.Launcher == defs.Vertical:
		return sum(def.Range, rise)
	}
	return otherLeg(def.Range, rise)
}

// shellRange scales the range as a shell that leaves at 45° would go further downhill, and less far uphill.
func (w *World) shellRange(def *defs.Weapon, rise fixed.Num) fixed.Num {
	const fullBoostAt = 100 * fixed.One // of drop
	farthest := max(portion(fixed.Wide(def.Velocity), int64(def.Velocity), int64(w.gravity(def))), 1)
	onLevel := min(fixed.Wide(def.Range), farthest)
	height := fixed.Wide(rise)
	if rise < 0 {
		boost := def.HeightBoost
		if boost < 0 { // the more of its shells' reach a weapon leaves unused, the more it gains
			used := max(portion(fixed.One, int64(onLevel), int64(farthest)), 1)
			boost = fixed.Num(2*fixed.One - used).Div(squareRoot(used))
		}
		height = times(height, fixed.One+min(-rise, fullBoostAt).Div(fullBoostAt).Mul(boost-fixed.One))
	}
	const runPerRise = 4 // at 45°, a shell rises by a quarter of its reach
	left := fixed.One - portion(runPerRise*height, fixed.One, int64(farthest))
	if left < 0 {
		return 0
	}
	return (times(onLevel, fixed.One+squareRoot(left)) / 2).Narrow()
}

// searchRange returns the distance within which a unit's weapon looks for targets.
func (w *World) searchRange(u actor, def *defs.Weapon) fixed.Num {
	const tallest = 4 * defs.MaxSize * fixed.One
	farthest := max(def.Range, w.levelRange(def, -u.markInWorld().Y))
	if def.Launcher == defs.Vertical {
		farthest = max(farthest, w.levelRange(def, tallest))
	}
	return sum(farthest, w.greatestBound.Mul(max(def.Border, 0)))
}

// reachesGround reports whether a point of the ground is in range.
func (w *World) reachesGround(u actor, def *defs.Weapon, at fixed.Vec2) bool {
	point := at.At(w.terrain.surface(at))
	offset := point.Sub(u.markInWorld())
	return offset.Flat().Within(w.levelRange(def, offset.Y)) && w.carries(u, def, point)
}

// reaches reports whether a unit will be in range when a shot meets it.
func (w *World) reaches(u actor, def *defs.Weapon, target actor) bool {
	from := u.markInWorld()
	point := onBorder(def, from, target).Add(leadOf(u, def, target, 0))
	offset := point.Sub(from)
	reach := w.levelRange(def, offset.Y)
	if def.Cylinder > 0 {
		within := times(fixed.Wide(offset.Y.Abs()), def.HeightMod) < times(fixed.Wide(def.Range), def.Cylinder)
		reach = w.levelRange(def, 0) * fixed.Num(flag(within))
	}
	return offset.Flat().Within(reach) && w.carries(u, def, point)
}

// onBorder returns a unit's mark, moved toward the near or the far side of its volume as a weapon's Border says.
func onBorder(def *defs.Weapon, from fixed.Vec3, target actor) fixed.Vec3 {
	point := target.markInWorld()
	if def.Border == 0 {
		return point
	}
	line := newRay(from, point.Sub(from))
	distance, enters := target.entry(line)
	if !enters {
		return point
	}
	return line.at(line.length - (line.length - distance).Mul(def.Border))
}

// leadOf returns how far ahead of a unit a weapon aims, given the share by which it errs.
func leadOf(u actor, def *defs.Weapon, target actor, leadError fixed.Num) fixed.Vec3 {
	if target.Vel == (fixed.Vec3{}) {
		return fixed.Vec3{}
	}
	ticks := target.Pos.Sub(u.Pos).Len().Div(def.Velocity)
	if def.Flight == defs.Instant {
		ticks = fixed.FromInt(def.BeamTicks-1) / 2
	}
	limit := fixed.Wide(min(def.LeadLimit, approachRange))
	lead := times(times(fixed.Wide(target.Vel.Len()), ticks), fixed.One+leadError)
	return target.Vel.Resize(fixed.Num(min(max(lead, -limit), limit)))
}

// aimAt returns where a weapon shoots to hit a unit, with the errors of its last salvo.
func (w *World) aimAt(u actor, def *defs.Weapon, gun *gun, target actor) fixed.Vec3 {
	stray := times(TicksPerSecond*fixed.Wide(target.Vel.Len()), def.MoveError.Mul(w.unpractised(u, def)))
	if w.isBlip(u.Side, target) {
		stray += radarError
	}
	point := w.aimPoint(def, target).Add(leadOf(u, def, target, gun.LeadError))
	point = point.Add(gun.Stray.Mul(min(stray, approachRange).Narrow()))
	point.Y = max(point.Y, w.terrain.ground(point.Flat())+2*fixed.One)
	if !def.WaterWeapon {
		point.Y = max(point.Y, w.terrain.sea)
	}
	return point
}

// unpractised returns the share of a weapon's errors that its unit's experience leaves.
func (w *World) unpractised(u actor, def *defs.Weapon) fixed.Num {
	return max(2*fixed.One-w.seasoning(u, def.Practice), 0)
}

// randomVector draws a point within a distance of the origin. For 0 it draws nothing.
func (w *World) randomVector(radius fixed.Num) fixed.Vec3 {
	for radius > 0 {
		var v fixed.Vec3
		v.X = w.randomSigned()
		v.Y = w.randomSigned()
		v.Z = w.randomSigned()
		if v.Len() <= fixed.One {
			return v.Mul(radius)
		}
	}
	return fixed.Vec3{}
}

// randomSigned draws a number from -1 to 1.
func (w *World) randomSigned() fixed.Num {
	return fixed.Num(w.global.CombatRng.Draw(2*fixed.One+1) - fixed.One)
}

// beginSalvo draws a salvo's errors and pays for it. Its shots follow in continueSalvo.
func (w *World) beginSalvo(u actor, m *mount, g *weapon, target actor) {
	def, gun := m.Weapon, w.gunOf(u, g)
	inaccuracy, unpractised := def.StillError, w.unpractised(u, def)
	if u.Speed > 0 {
		inaccuracy = def.MovingError
	}
	gun.Error = w.randomVector(inaccuracy.Mul(unpractised))
	gun.Stray = w.randomVector(fixed.One)
	gun.LeadError = w.randomSigned().Mul(unpractised).Mul(fixed.One - def.Prediction)
	gun.Left = uint16(max(def.Burst, 1))
	gun.Next = w.global.Tick + uint32(def.Windup)
	gun.Target = g.Target
	gun.Aim = w.targetPoint(u, def, g, target)
	w.afterShot(u, m, g, u.bearing(gun.Aim.Flat()))
}

// salvoOver reports whether a weapon may begin another salvo, as far as its last goes.
func (w *World) salvoOver(gun *gun) bool { return gun.Left == 0 && w.global.Tick >= gun.Next }

// continueSalvo fires the next shot of a salvo when it is due, at the weapon's present target if it has one.
func (w *World) continueSalvo(u actor, m *mount, g *weapon) {
	def, gun := m.Weapon, w.gunOf(u, g)
	if gun.Left == 0 || w.global.Tick < gun.Next {
		return
	}
	if target, ok := w.find(g.Target); ok && g.Lock == onUnit {
		gun.Target, gun.Aim = g.Target, w.aimAt(u, def, gun, target)
	}
	gun.Left--
	gun.Next = w.global.Tick + uint32(def.BurstRate)
	for range def.Pellets {
		w.call(u, m.shot, 0)
		w.firePellet(u, m, gun)
	}
	if gun.Left == 0 {
		gun.Next = w.global.Tick + uint32(max(def.BurstRate, def.Rest))
		w.start(u, m.endBurst)
	}
}

func (w *World) firePellet(u actor, m *mount, gun *gun) {
	if !w.roomForProjectile() {
		return
	}
	def, muzzle := m.Weapon, w.muzzle(u, m)
	offset := gun.Aim.Sub(muzzle)
	heading, pitch, _ := w.trajectory(m, offset)
	if def.Launcher == defs.Vertical {
		pitch = fixed.Quarter
	} else {
		miss := gun.Error.Add(w.randomVector(def.Spray.Mul(w.unpractised(u, def))))
		if def.Billows { // a straight shot that strays as far by the time that it reaches its aim
			const most = 100 * fixed.One
			miss = miss.Mul(min(offset.Len().Div(def.Velocity).Div(2*def.Velocity), most))
		}
		way := fineVelocity(heading, pitch, fixed.One).Add(miss)
		way.Y += def.Loft
		heading, pitch = anglesOf(way)
	}
	p := projectile{
		Weapon: uint16(def.Index), Side: u.Side, Shooter: u.ID, Target: gun.Target,
		Pos: muzzle, Aim: gun.Aim, Heading: heading, Pitch: pitch, Speed: launchSpeed(def),
	}
	if def.Flight == defs.Instant {
		p.Speed = min(max(p.Speed, offset.Len()), longestBeam)
	}
	w.launch(p, def, w.global.Tick, w.lifetime(def, &p))
}
