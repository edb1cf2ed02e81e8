package sim

import (
	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// advance moves a shot by step, or to the first thing that it meets, and acts on that.
func (w *World) advance(p *projectile, def *defs.Weapon, step fixed.Vec3) {
	if w.rules.RecoilVolumes {
		w.advanceAmongVolumes(p, def, step)
	} else {
		w.walk(p, def, step)
	}
}

func (w *World) advanceAmongVolumes(p *projectile, def *defs.Weapon, step fixed.Vec3) {
	path, end := newRay(p.Pos, step), p.Pos.Add(step)
	victim := w.firstInPath(p, def, &path)
	shield, distance := w.shieldInPath(p, def, path)
	absorbed := shield != nil && shield.absorbs(def)
	if absorbed {
		path.length = distance
	}
	if absorbed || victim.unit != nil {
		step = path.way.Mul(path.length)
	}
	switch {
	case w.walk(p, def, step):
	case absorbed:
		w.absorb(shield, p, def)
	case victim.unit != nil:
		w.burst(p, def, victim)
		p.Pos = end // for one that passes through
	case shield != nil:
		w.repulse(shield, p, def, path.at(distance))
	}
}

// walk tests a shot at least once in each cell's width of its step, so that a fast one cannot pass through things.
// It reports whether the shot has met any.
func (w *World) walk(p *projectile, def *defs.Weapon, step fixed.Vec3) bool {
	from := p.Pos
	parts := int64(max(step.X.Abs(), step.Y.Abs(), step.Z.Abs(), 0)/cellSize) + 1
	for part := int64(1); part <= parts; part++ {
		p.Pos = from.Add(step)
		if part < parts {
			of := func(n fixed.Num) fixed.Num { return fixed.Num(int64(n) * part / parts) }
			p.Pos = from.Add(fixed.Vec3{X: of(step.X), Y: of(step.Y), Z: of(step.Z)})
		}
		if len(w.shields) > 0 && !w.rules.RecoilShields && w.swallowed(p, def, from) {
			p.Stage = spent
			return true
		}
		if w.collide(p, def) {
			if p.Stage != spent && def.NoExplode {
				p.Pos = from.Add(step)
			}
			return true
		}
	}
	return false
}

// collide reports whether a shot meets anything where it is, and acts on that.
func (w *World) collide(p *projectile, def *defs.Weapon) bool {
	at, t := p.Pos.Flat(), w.terrain
	if !t.contains(at) {
		p.Stage = spent
		return true
	}
	if victim, ok := w.unitStruck(p, def); ok {
		w.burst(p, def, victim)
		return true
	}
	floor := t.floor(at)
	if w.rules.RecoilVolumes {
		floor = t.ground(at)
	}
	switch f := w.obstacleAt(p.Pos); {
	case f != nil && !def.UnitsOnly && def.Passes&defs.Features == 0:
		if w.hitsAlone(def) {
			w.damageFeature(f.ID, def, w.blowOf(p, def).scaled(def.Damage))
		}
	case def.UnitsOnly, def.Passes&defs.Terrain != 0:
		if p.Pos.Y < -overwhelming*fixed.One/2 {
			p.Stage = spent // it has nothing left to hit
		}
		return p.Stage == spent
	case p.Pos.Y < floor && def.GroundBounce && p.Vel.Y < -fixed.One:
		p.Pos.Y, p.Vel.Y = floor, -(p.Vel.Y >> 2)
		return true
	case p.Pos.Y < floor, p.Pos.Y < t.sea && !def.WaterWeapon && !t.ShotsIgnoreWater:
	default:
		return false
	}
	grounded := p.Pos.Y < floor
	if grounded && w.rules.RecoilVolumes {
		p.Pos.Y = floor
	}
	w.burst(p, def, actor{})
	if def.Flight != defs.Straight && grounded {
		p.Stage = spent // even a shot that passes through things ends in the ground
	}
	return true
}

// obstacleAt returns the blocking feature that holds a point over the map, or nil.
func (w *World) obstacleAt(point fixed.Vec3) *feature {
	if !w.solids.Get(cellOf(point.Flat())) {
		return nil
	}
	f := w.featureUnder(point.Flat())
	if f == nil || !w.game.Features[f.Type].Blocking || point.Y >= f.Y+w.game.Features[f.Type].Height {
		return nil
	}
	return f
}

// unitStruck returns the unit that a shot is inside: its target, or else the one
// with the lowest id. A side's shots pass through its own units, except for one
// that they are aimed at.
func (w *World) unitStruck(p *projectile, def *defs.Weapon) (victim actor, found bool) {
	if w.rules.RecoilVolumes { // firstInPath has looked already
		return actor{}, false
	}
	if e, ok := w.find(p.Target); ok && !def.Interceptor && e.Carrier == 0 && e.holds(p.Pos) {
		return e, true
	}
	c := cellOf(p.Pos.Flat())
	covered := w.movers.Get(c) || w.solids.Get(c)
	if !covered && w.census.aircraft == 0 {
		return actor{}, false
	}
	for _, i := range w.near(p.Pos.Flat(), w.widest+cellSize, everySide&^(1<<p.Side)) {
		if e := w.actor(int(i)); (covered || e.Airborne) && e.holds(p.Pos) && (!found || e.ID < victim.ID) {
			victim, found = e, true
		}
	}
	return victim, found
}

// holds reports whether a point is in the unit's cells and below its top.
func (u actor) holds(point fixed.Vec3) bool {
	return point.Y < u.top() && (!u.Airborne || point.Y >= u.Pos.Y-halfCell) &&
		u.footprint().Contains(cellOf(point.Flat()))
}
