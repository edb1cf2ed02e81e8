package lockstep

import (
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

var (
	// visibleFields are the fields of a unit that an enemy who sees it may read.
	visibleFields = []string{
		"type", "side", "x", "y", "z", "heading", "pitch", "speed", "velX", "velY",
		"velZ", "health", "workLeft", "airborne", "active",
	}

	// detectionFields say which enemies see a unit, which its owner must not know.
	detectionFields = []string{"seen", "detected", "tracked"}

	// worldFields are the fields of the table world that every side may read.
	worldFields = []string{"tick", "windSpeed", "windHeading", "over", "winner"}
)

// view is a world as a [feed.World].
type view struct{ *sim.World }

// View lets a side see all of what its team has, and the visible fields of the enemy
// units that are in its sight.
func (v view) View(side int, table string, fields []string) (func(state.ID) bool, error) {
	allied := func(other uint8) bool { return v.Side(other).Team == v.Side(uint8(side)).Team }
	firstNotIn := func(list []string) int {
		return slices.IndexFunc(fields, func(f string) bool { return !slices.Contains(list, f) })
	}
	secret := slices.IndexFunc(fields, func(f string) bool { return slices.Contains(detectionFields, f) })
	schema := v.State().Schema
	switch t := schema.Index(table); {
	case table == "world" && firstNotIn(worldFields) >= 0:
		return nil, fmt.Errorf("a side may not see world.%s", fields[firstNotIn(worldFields)])
	case table == "world":
		return func(state.ID) bool { return true }, nil
	case table == "side":
		return func(id state.ID) bool { return allied(uint8(id.Root())) }, nil
	case table == "unit" && secret >= 0:
		return nil, fmt.Errorf("a side may not see unit.%s", fields[secret])
	case table == "unit" && firstNotIn(visibleFields) < 0:
		return func(id state.ID) bool { return v.Sees(uint8(side), id.Root()) }, nil
	case table == "unit" || schema[t].Child:
		return func(id state.ID) bool { u, alive := v.Unit(id.Root()); return alive && allied(u.Side) }, nil
	case table == "projectile":
		owner := schema[t].Fields[schema[t].Index("side")]
		var s state.Snapshot // cached for one tick
		var tick uint32
		return func(id state.ID) bool {
			if s.Schema == nil || tick != v.Tick() {
				s, tick = v.State(), v.Tick()
			}
			i, found := s.Find(t, id)
			return found && allied(uint8(owner.Get(s.Row(t, i))))
		}, nil
	}
	return nil, fmt.Errorf("a side may not see the table %s, which holds what is out of its sight", table)
}
