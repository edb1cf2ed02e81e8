package lockstep

import (
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

var (
	// outward is what anyone who sees a unit can tell of it.
	outward = []string{
		"type", "side", "x", "y", "z", "heading", "pitch", "speed", "velX", "velY",
		"velZ", "health", "workLeft", "airborne", "active",
	}

	// intelligence is what the enemy knows of a unit, which its owner does not.
	intelligence = []string{"seen", "detected", "tracked"}

	// common is what all sides know of the world's own row.
	common = []string{"tick", "windSpeed", "windHeading", "over", "winner"}
)

// view is a world as the feed reads it.
type view struct{ *sim.World }

// View lets a side see all of what its team has, and the outside of the enemy
// units that are in its sight.
func (v view) View(side int, table string, fields []string) (func(state.ID) bool, error) {
	allied := func(other uint8) bool { return v.Side(other).Team == v.Side(uint8(side)).Team }
	outside := func(list []string) int {
		return slices.IndexFunc(fields, func(f string) bool { return !slices.Contains(list, f) })
	}
	secret := slices.IndexFunc(fields, func(f string) bool { return slices.Contains(intelligence, f) })
	schema := v.State().Schema
	switch t := schema.Index(table); {
	case table == "world" && outside(common) >= 0:
		return nil, fmt.Errorf("a side may not see world.%s", fields[outside(common)])
	case table == "world":
		return func(state.ID) bool { return true }, nil
	case table == "side":
		return func(id state.ID) bool { return allied(uint8(id.Root())) }, nil
	case table == "unit" && secret >= 0:
		return nil, fmt.Errorf("a side may not see unit.%s", fields[secret])
	case table == "unit" && outside(outward) < 0:
		return func(id state.ID) bool { return v.Sees(uint8(side), id.Root()) }, nil
	case table == "unit" || schema[t].Child:
		return func(id state.ID) bool { u, alive := v.Unit(id.Root()); return alive && allied(u.Side) }, nil
	case table == "projectile":
		owner := schema[t].Fields[schema[t].Index("side")]
		var s state.Snapshot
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
