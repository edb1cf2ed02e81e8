package sim

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/internal/nav"
)

// This file fills a view. It alone decides what fog hides.

// teamSet has a bit for each team.
type teamSet uint16

// witnesses returns the teams that see a unit.
func (w *World) witnesses(u actor) teamSet {
	own := teamSet(1) << w.team(u.Side)
	if u.Carrier != 0 && w.stowed(u) {
		return own
	}
	return own | teamSet(u.Seen)
}

// onlooker is who a view is for.
type onlooker struct {
	w       *World
	view    *View
	friends sideSet
	teams   teamSet
}

// View fills v with what a side, or [Everything], may know now. A side that the match lacks knows nothing.
// It changes no result, and allocates only while v grows.
//
// An enemy is in the view when [World.Sees] says so, unless it is stowed. A team looks for enemies about twice
// a second, so one may come or go up to 16 ticks after it has crossed the edge of v.Sight.
func (w *World) View(v *View, side int) {
	o := onlooker{w: w, view: v}
	for other := range uint8(len(w.sides)) {
		if side == Everything || side >= 0 && side < len(w.sides) && !w.hostile(uint8(side), other) {
			o.friends |= 1 << other
			o.teams |= 1 << w.team(other)
		}
	}
	g := &w.global
	v.Tick, v.Side = g.Tick, side
	v.Over, v.Winner = g.Over, int(g.Winner)
	v.WindSpeed, v.WindHeading = g.WindSpeed, g.WindHeading
	v.parts.reset()
	o.viewFog()
	o.viewSides()
	o.viewUnits()
	o.viewShots()
	o.viewFeatures()
	o.viewEffects()
}

func (o *onlooker) viewFog() {
	w, v := o.w, o.view
	area, fogless := w.terrain.tiles(), v.Side == Everything
	v.Sight.reset(area, fogless)
	v.Radar.reset(area, fogless)
	v.Explored.reset(area, fogless || !w.explores())
	if fogless || o.friends == 0 {
		return
	}
	w.sweep(o.friends)
	w.sensed.sight.AddTo(v.Sight.Bits)
	w.sensed.radar.AddTo(v.Radar.Bits)
	w.sensed.sonar.AddTo(v.Radar.Bits)
	w.sensed.sight.AddTo(v.Explored.Bits) // the team notes that only when it next looks
	team := w.team(uint8(v.Side))
	from, _ := w.findStrip(stripID(team, nav.Cell{}))
	to, _ := w.findStrip(stripID(team+1, nav.Cell{}))
	for _, s := range w.explored[from:to] {
		if first := stripStart(s.ID); area.Contains(first) {
			*v.Explored.word(first) |= s.Tiles
		}
	}
}

func (o *onlooker) sees(u actor) bool    { return o.w.witnesses(u)&o.teams != 0 }
func (o *onlooker) detects(u actor) bool { return teamSet(u.Detected)&o.teams != 0 }

// inSight reports whether the ground under a point is in sight.
func (o *onlooker) inSight(at fixed.Vec3) bool {
	return o.view.Side == Everything || o.view.Sight.Has(at.Flat())
}

// ifSeen returns a reference to a unit that is in the view, or else 0.
func (o *onlooker) ifSeen(id uint32) uint32 {
	if id == 0 {
		return 0
	}
	if u, ok := o.w.find(id); !ok || !o.sees(u) {
		return 0
	}
	return id
}

func (o *onlooker) viewSides() {
	v := o.view
	v.Sides = v.Sides[:0]
	for side := range uint8(len(o.w.sides)) {
		s := o.w.Side(side)
		known := SideView{Team: s.Team, Defeated: s.Defeated, Allied: o.friends.has(side)}
		if known.Allied {
			known.Metal, known.Energy = s.Metal, s.Energy
		}
		v.Sides = append(v.Sides, known)
	}
}

func (o *onlooker) viewUnits() {
	w, v := o.w, o.view
	v.Units, v.Blips = v.Units[:0], v.Blips[:0]
	for i := range w.units {
		switch u := w.actor(i); {
		case o.sees(u): // also one that is doomed, so that it leaves the view on the tick of its Death
			v.Units = append(v.Units, UnitView{})
			known := &v.Units[len(v.Units)-1]
			w.viewUnit(known, u, &v.parts)
			known.Carrier, known.Job = o.ifSeen(u.Carrier), o.ifSeen(u.Job)
			if o.friends.has(u.Side) {
				o.viewOrders(known, u)
			}
		case o.detects(u):
			v.Blips = append(v.Blips, Blip{u.ID, u.Side, u.at()})
		}
	}
}

// viewUnit fills in what anyone who sees a unit knows of the unit itself.
func (w *World) viewUnit(known *UnitView, u actor, parts *unitParts) {
	known.ID, known.Type, known.Side = u.ID, w.game.Units[u.Type], u.Side
	known.Pos, known.Heading, known.Pitch = u.Pos, u.Heading, u.Pitch
	known.Health, known.Built = max(u.Health, 0), fixed.One
	if u.WorkLeft > 0 {
		known.Built = fixed.Num(int64(max(u.kind.BuildTime-u.WorkLeft, 0)) * fixed.One / int64(u.kind.BuildTime))
	}
	known.Airborne, known.Active = u.Airborne, u.Active
	known.Stunned, known.Cloaked = u.Stun > 0, u.Cloaked
	n := len(u.kind.posers)
	parts.pieces = slices.Grow(parts.pieces, n)[:len(parts.pieces)+n]
	known.Pieces = last(parts.pieces, n)
	w.poseAll(u, known.Pieces)
	known.Stowed = u.Carrier != 0 && w.stowed(u)
	for i := 0; known.Stowed && i < n; i++ {
		known.Pieces[i].Hidden = true
	}
}

// viewOrders fills in what only a unit's own team knows of it.
func (o *onlooker) viewOrders(known *UnitView, u actor) {
	w, parts := o.w, &o.view.parts
	known.MoveMode, known.FireMode = u.MoveMode, u.FireMode
	guns := w.weapons.Of(u.i)
	for i := range guns {
		known.Rounds += int32(guns[i].Rounds)
	}
	queue := w.commands.Of(u.i)
	for i := range queue {
		parts.commands = append(parts.commands, o.commandView(&queue[i]))
	}
	known.Commands = last(parts.commands, len(queue))
	batches := w.batches.Of(u.i)
	for _, b := range batches {
		parts.batches = append(parts.batches, BatchView{w.game.Units[b.Type], b.Count})
	}
	known.Production = last(parts.batches, len(batches))
}

func (o *onlooker) commandView(c *command) CommandView {
	known := CommandView{Kind: tasks[c.Task].kind, Auto: c.Auto, At: c.At}
	if c.Task == taskBuild {
		known.Product = o.w.game.Units[c.Detail]
	}
	if c.Target == 0 || c.Task == taskSalvage || c.Task == taskResurrect { // the target of those is a feature
		return known
	}
	if target, ok := o.w.find(c.Target); ok && (o.sees(target) || o.detects(target)) {
		known.At, known.Target = target.at(), target.ID
	} else {
		known.At, known.Lost = fixed.Vec2{}, true
	}
	return known
}

func (o *onlooker) viewShots() {
	w, v := o.w, o.view
	v.Shots = v.Shots[:0]
	for i := range w.projectiles {
		p := &w.projectiles[i]
		if def := w.game.Weapons[p.Weapon]; p.Stage != emitting && def.Flight != defs.Instant && o.inSight(p.Pos) {
			v.Shots = append(v.Shots, Shot{p.ID, def, p.Pos, p.Vel})
		}
	}
}

func (o *onlooker) viewFeatures() {
	w, v := o.w, o.view
	v.Features = v.Features[:0]
	for i := range w.features {
		f := &w.features[i]
		pos := middleOf(w.featureArea(f)).At(f.Y)
		if !o.inSight(pos) {
			continue
		}
		known := FeatureView{ID: f.ID, Type: w.game.Features[f.Type], Pos: pos, Burning: f.Burning > 0}
		if f.Remains != 0 {
			known.Remains = w.game.Units[f.Remains-1]
		}
		v.Features = append(v.Features, known)
	}
}

func (o *onlooker) viewEffects() {
	log, v := &o.w.effects, o.view
	v.resetEffects(len(log.dead))
	for i := range log.list {
		e, seen := log.list[i].Effect, log.list[i].witnesses&o.teams != 0
		if !seen || !o.holds(e.Unit) {
			e.Unit = 0
		}
		switch {
		case log.list[i].ofUnit && !seen:
		case e.Kind == Beam && v.Side != Everything:
			if o.clipBeam(&e, seen) {
				v.addEffect(e)
			}
		case seen || o.inSight(e.At):
			v.addEffect(e)
		}
	}
}

// holds reports whether a unit is in the view, or has its Death in this tick.
func (o *onlooker) holds(id uint32) bool {
	return o.view.Unit(id) != nil || unitAmong(o.w.effects.dead, id) != nil
}

// clipBeam cuts off the ends of a beam that are out of sight, and reports whether any of it is left.
func (o *onlooker) clipBeam(e *Effect, shooterSeen bool) bool {
	from, to := e.At, e.To
	path, found := newRay(from, to.Sub(from)), shooterSeen
	e.To = from
	for distance := fixed.Num(0); ; distance = sum(distance, cellSize) {
		point := to
		if distance < path.length {
			point = path.at(distance)
		}
		if o.inSight(point) {
			if !found {
				e.At, found = point, true
			}
			e.To = point
		}
		if distance >= path.length {
			return found
		}
	}
}

// resetEffects empties the effects, and makes room for some dead units, which effects then point to.
func (v *View) resetEffects(deaths int) {
	v.Effects, v.dead = v.Effects[:0], slices.Grow(v.dead[:0], deaths)
}

// addEffect adds an effect with a copy of its dead unit.
func (v *View) addEffect(e Effect) {
	if e.Was != nil {
		e.Was = &extend(&v.dead, v.parts.copyOf(*e.Was))[0]
	}
	v.Effects = append(v.Effects, e)
}
