package sim

import (
	"iter"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// These queries are for bots, hosts and viewers. None changes a result.

// Game returns the definitions that the world runs on.
func (w *World) Game() *defs.Game { return w.game }

// Map returns the world's map.
func (w *World) Map() *defs.Map { return w.terrain.Map }

// GroundHeight returns the height of the ground or the sea bed, at the point of the map that is nearest to at.
func (w *World) GroundHeight(at fixed.Vec2) fixed.Num { return w.terrain.ground(at) }

// UnitInfo is a summary of a unit.
type UnitInfo struct {
	ID         uint32
	Type       *defs.Unit
	Side       uint8
	Pos        fixed.Vec3
	Heading    fixed.Angle
	Speed      fixed.Num
	Health     int32
	WorkLeft   int32  // 0 once it is finished
	Orders     int    // in its queue, with those that it gave itself
	Production int    // units in a factory's queue
	Carrier    uint32 // 0 unless it is aboard another unit
	Active     bool

	Rounds, RoundsOnOrder int // of its stockpile weapons
}

func (w *World) info(u actor) UnitInfo {
	var production, rounds, onOrder int
	for _, b := range w.batches.Of(u.i) {
		production += int(b.Count)
	}
	for _, g := range w.weapons.Of(u.i) {
		rounds += int(g.Rounds)
		onOrder += int(g.Wanted)
	}
	return UnitInfo{
		ID: u.ID, Type: w.game.Units[u.Type], Side: u.Side, Pos: u.Pos, Heading: u.Heading, Speed: u.Speed,
		Health: u.Health, WorkLeft: u.WorkLeft, Orders: w.commands.Len(u.i), Carrier: u.Carrier, Active: u.Active,
		Production: production, Rounds: rounds, RoundsOnOrder: onOrder,
	}
}

// Units yields the living units in id order.
func (w *World) Units() iter.Seq[UnitInfo] {
	return func(yield func(UnitInfo) bool) {
		for i := 0; i < len(w.units); i++ {
			if u := w.actor(i); u.Fate == alive && !yield(w.info(u)) {
				return
			}
		}
	}
}

// Unit returns a living unit.
func (w *World) Unit(id uint32) (UnitInfo, bool) {
	u, ok := w.find(id)
	if !ok {
		return UnitInfo{}, false
	}
	return w.info(u), true
}

// SideInfo is a summary of a side.
type SideInfo struct {
	Team          uint8
	Defeated      bool
	Shots, Losses uint32 // projectiles fired and units destroyed, since tick 0
	Metal, Energy Resource
}

// Sides returns how many sides there are.
func (w *World) Sides() int { return len(w.sides) }

// Side returns a side, which must be below Sides.
func (w *World) Side(side uint8) SideInfo {
	s := &w.sides[side]
	return SideInfo{w.team(side), s.Standing == defeated, s.Shots, s.Losses, s.Metal, s.Energy}
}

// FeatureInfo is a summary of a wreck, a rock, a tree or a vent.
type FeatureInfo struct {
	ID   uint32
	Type *defs.Feature
	Pos  fixed.Vec2 // of its middle
}

// Features yields the features in id order.
func (w *World) Features() iter.Seq[FeatureInfo] {
	return func(yield func(FeatureInfo) bool) {
		for i := 0; i < len(w.features); i++ {
			if f := &w.features[i]; !yield(FeatureInfo{f.ID, w.game.Features[f.Type], middleOf(w.featureArea(f))}) {
				return
			}
		}
	}
}

// Sees reports whether a living unit is a side's own, an ally's, or in its sight.
func (w *World) Sees(side uint8, unit uint32) bool {
	u, ok := w.find(unit)
	return ok && int(side) < len(w.sides) && w.sees(side, u)
}

// CanBuild reports whether a structure of one of the game's types could be begun
// at a place now, or a mobile unit could stand there.
func (w *World) CanBuild(t *defs.Unit, at fixed.Vec2) bool {
	k := &w.kinds[t.Index]
	return w.terrain.contains(at) && w.suitable(k, k.anchor(at)) && !w.movers.Any(k.footprint(k.anchor(at)))
}
