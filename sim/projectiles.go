package sim

import (
	"sort"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// moveProjectiles moves each shot and finds what it hits. A copy that an emitter
// releases first moves on the next tick.
func (w *World) moveProjectiles() {
	w.raiseShields()
	for i := range len(w.projectiles) {
		p := &w.projectiles[i]
		def := w.game.Weapons[p.Weapon]
		switch {
		case p.Stage == spent:
			continue
		case p.Stage == emitting:
			w.emitCopy(p, def)
			continue
		case def.Flight == defs.Instant:
			w.shine(p, def)
		case def.Flight == defs.Propelled:
			w.propel(p, def)
		case w.expired(p) && def.BurnBlow:
			w.burst(p, def, actor{})
		case w.expired(p):
			p.Stage = spent
		case def.Flight == defs.Straight:
			w.advance(p, def, p.Vel)
		default:
			w.fall(p, def)
		}
		if w.effects.kept && p.Stage == spent {
			w.showEnd(p)
		}
	}
	all, kept := w.projectiles, 0
	for i := range all {
		if all[i].Stage != spent {
			all[kept] = all[i]
			kept++
		}
	}
	w.projectiles = all[:kept]
}

func (w *World) expired(p *projectile) bool { return p.Expires != 0 && w.global.Tick >= p.Expires }

func (w *World) findProjectile(id uint32) *projectile {
	i := sort.Search(len(w.projectiles), func(i int) bool { return w.projectiles[i].ID >= id })
	if i == len(w.projectiles) || w.projectiles[i].ID != id || w.projectiles[i].Stage == spent {
		return nil
	}
	return &w.projectiles[i]
}

// emitCopy releases the next shot of a burst when it is due. The first flies true.
func (w *World) emitCopy(emitter *projectile, def *defs.Weapon) {
	if def.Launcher == defs.Bay { // it keeps pace with the bomber, to lay a stick
		at := emitter.Pos.Flat().Add(fixed.Along(emitter.Heading, emitter.Speed))
		emitter.Pos = w.terrain.confine(at, fixed.Vec2{}).At(emitter.Pos.Y)
	}
	if w.global.Tick < emitter.Expires {
		return
	}
	p := *emitter
	p.Heading += p.Spray
	p.Copies = 0
	p.Spray = 0
	life := w.lifetime(def, &p)
	if def.Flight == defs.Straight {
		life = def.Timer
		if life == 0 {
			// The margin is at least a step, so that a fast shot does not stop short.
			life = (p.Aim.Sub(p.Pos).Len() + max(cellSize, p.Speed)).Div(p.Speed).Floor()
		}
		life = max(life+w.global.CombatRng.Draw(def.RandomDecay)-def.RandomDecay/2, 1)
	}
	emitter.Spray = w.scatter(def.SprayAngle)
	emitter.Expires = w.global.Tick + uint32(max(def.BurstRate, 1))
	emitter.Copies = max(emitter.Copies, 1) - 1
	if emitter.Copies == 0 {
		emitter.Stage = spent
	}
	w.tellShooter(emitter)
	if w.roomForProjectile() {
		w.launch(p, def, w.global.Tick+1, life) // last, since it may move the emitter's row
	}
}

// An emitter has no velocity, so that field can say which mount's scripts hear of its shots.
func (p *projectile) setMount(slot int32) { p.Vel.X = fixed.Num(slot + 1) }
func (p *projectile) mount() int32        { return int32(p.Vel.X) - 1 }

// tellShooter starts a unit's scripts for a shot of a burst, and for its end.
func (w *World) tellShooter(emitter *projectile) {
	u, ok := w.find(emitter.Shooter)
	if !ok {
		return
	}
	m := u.mount(emitter.mount())
	if m == nil {
		return
	}
	w.call(u, m.shot, 0)
	if emitter.Stage == spent {
		w.start(u, m.endBurst)
	}
}

// shine does a tick's part of a beam's work. Its row stays at the muzzle, and its velocity is its whole length.
func (w *World) shine(beam *projectile, def *defs.Weapon) {
	tip := *beam
	if w.effects.kept {
		w.showBeam(beam, def)
	}
	w.advance(&tip, def, beam.Vel)
	if w.effects.kept {
		w.effects.endBeam(tip.Pos)
	}
	if _, lit := w.find(beam.Shooter); !lit || w.global.Tick+1 >= beam.Expires {
		beam.Stage = spent
	}
}

// fall moves a shot under wind and gravity.
func (w *World) fall(p *projectile, def *defs.Weapon) {
	step := p.Vel.Add(w.drift().At(0))
	if !w.rules.ShotsDrift { // half the tick's fall keeps the shot on its parabola
		step = p.Vel.Sub(fixed.Vec3{Y: w.gravity(def) / 2})
	}
	p.Vel.Y -= w.gravity(def)
	w.advance(p, def, step)
}

// propel moves a shot that has a motor.
func (w *World) propel(p *projectile, def *defs.Weapon) {
	switch {
	case p.Stage == coasting || !w.expired(p):
	case p.Stage == climbing:
		p.Stage, p.Expires = flying, w.global.Tick+uint32(cruiseTime(def))
	case def.BurnBlow:
		w.burst(p, def, actor{})
		return
	default:
		p.Stage = coasting
	}
	aloft := def.IsTorpedo() && p.Pos.Y > w.terrain.sea
	if aloft && w.rules.RecoilGunnery {
		p.Expires++ // its motor waits for the water
	}
	if p.Stage == coasting || aloft {
		w.fall(p, def)
		return
	}
	if !w.turningOver(p, def) {
		p.Speed = min(p.Speed+def.Acceleration, max(def.Velocity, p.Speed))
	}
	if p.Stage == flying && def.Guidance {
		w.guide(p, def)
	}
	if p.Stage != spent {
		p.Vel = w.velocityOf(p, def)
		w.advance(p, def, p.Vel)
	}
}

// turningOver reports whether a missile has ended its climb and has yet to
// face its target. It gains no speed meanwhile, or it would circle a near one.
func (w *World) turningOver(p *projectile, def *defs.Weapon) bool {
	if !def.TwoPhase || def.Interceptor || p.Stage != flying || !w.rules.MissilesTurnOver {
		return false
	}
	return !within(pitchOf(p.Aim.Sub(p.Pos))-p.Pitch, def.TurnRate)
}

// cruiseTime returns the length of the second phase of two.
func cruiseTime(def *defs.Weapon) int32 {
	if def.FlightTime > 0 {
		return def.FlightTime
	}
	return 2*max(def.Range.Div(def.Velocity).Floor(), 0) + TicksPerSecond
}

// longestPursuit bounds the ticks by which a missile leads its target.
const longestPursuit = 100 * fixed.One

// diveRate returns how fast a lofted missile pitches down from above its line of sight. That is the rate which
// keeps it on a circle through its aim, whatever its turn rate.
func diveRate(p *projectile, offset fixed.Vec3, above int32) int32 {
	return int32(min(fixed.MulDiv(2*int64(above), int64(p.Speed), int64(offset.Len())), int64(above)))
}

// guide turns a shot toward its target.
func (w *World) guide(p *projectile, def *defs.Weapon) {
	if def.Interceptor {
		w.intercept(p, def)
		if p.Stage == spent {
			return
		}
	} else if target, ok := w.find(p.Target); ok && !def.Cruise && (def.Tracks || !def.TwoPhase) {
		p.Aim = w.aimPoint(def, target)
		if def.Pursuit > 0 {
			ticks := p.Aim.Sub(p.Pos).Len().Div(def.Velocity).Mul(def.Pursuit)
			p.Aim = p.Aim.Add(target.Vel.Mul(min(ticks, longestPursuit)))
		}
	}
	offset := p.Aim.Sub(p.Pos)
	if def.IsTorpedo() {
		offset.Y = min(p.Aim.Y, w.terrain.sea-fixed.One) - p.Pos.Y
	}
	heading, pitch := anglesOf(offset)
	const overshot = 27000 // about 148°: the target is behind it
	if def.BurnBlow && !def.TwoPhase && !within(heading-p.Heading, overshot) {
		w.burst(p, def, actor{})
		return
	}
	pitchRate := def.TurnRate
	if above := (p.Pitch - pitch).Signed(); def.Loft > 0 && above > 0 {
		pitchRate = diveRate(p, offset, above)
	}
	p.Heading, p.Pitch = p.Heading.Toward(heading, def.TurnRate), p.Pitch.Toward(pitch, pitchRate)
}

// intercept follows an interceptor's quarry, and destroys it once it is close.
func (w *World) intercept(p *projectile, def *defs.Weapon) {
	quarry := w.findProjectile(p.Target)
	if quarry == nil {
		return
	}
	p.Aim = quarry.Pos
	if quarry.Pos.Sub(p.Pos).Len() <= def.AreaOfEffect/2+p.Speed+quarry.Speed {
		if w.effects.kept && quarry.Stage != emitting {
			w.showEnd(quarry)
		}
		quarry.Stage = spent
		w.burst(p, def, actor{})
	}
}
