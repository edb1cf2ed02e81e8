package sim

import (
	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// advance moves a shot by step, testing at least once in each cell's width so
// that a fast one cannot pass through its target.
func (w *World) advance(p *projectile, def *defs.Weapon, step fixed.Vec3) {
	from := p.Pos
	parts := int64(max(step.X.Abs(), step.Y.Abs(), step.Z.Abs(), 0)/cellSize) + 1
	for part := int64(1); part <= parts; part++ {
		p.Pos = from.Add(step)
		if part < parts {
			of := func(n fixed.Num) fixed.Num { return fixed.Num(int64(n) * part / parts) }
			p.Pos = from.Add(fixed.Vec3{X: of(step.X), Y: of(step.Y), Z: of(step.Z)})
		}
		if len(w.shields) > 0 && w.swallowed(p, def, from) {
			p.Stage = spent
			return
		}
		if w.collide(p, def) {
			if p.Stage != spent && def.NoExplode {
				p.Pos = from.Add(step)
			}
			return
		}
	}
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
	if def.UnitsOnly {
		if p.Pos.Y < -overwhelming*fixed.One/2 {
			p.Stage = spent // it has nothing left to hit
		}
		return p.Stage == spent
	}
	switch f := w.obstacle(at); {
	case f != nil && p.Pos.Y < f.Y+w.game.Features[f.Type].Height:
		if def.AreaOfEffect <= pinpoint || def.ImpactOnly {
			w.damageFeature(f.ID, def)
		}
	case p.Pos.Y < floor && def.GroundBounce && p.Vel.Y < -fixed.One:
		p.Pos.Y, p.Vel.Y = floor, -(p.Vel.Y >> 2)
		return true
	case p.Pos.Y < floor, p.Pos.Y < t.sea && !def.WaterWeapon && !t.ShotsIgnoreWater:
	default:
		return false
	}
	w.burst(p, def, actor{})
	if def.Flight != defs.Straight && p.Pos.Y < floor {
		p.Stage = spent // even a shot that passes through things ends in the ground
	}
	return true
}

// obstacle returns the blocking feature at a point on the map, or nil.
func (w *World) obstacle(at fixed.Vec2) *feature {
	if !w.solids.Get(cellOf(at)) {
		return nil
	}
	if f := w.featureUnder(at); f != nil && w.game.Features[f.Type].Blocking {
		return f
	}
	return nil
}

// unitStruck returns the unit that a shot is inside: its target, or else the one
// with the lowest id. A side's shots pass through its own units, except for one
// that they are aimed at.
func (w *World) unitStruck(p *projectile, def *defs.Weapon) (victim actor, found bool) {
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
