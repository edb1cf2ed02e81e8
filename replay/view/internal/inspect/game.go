package inspect

import (
	"cmp"
	"fmt"
	"math"
	"strconv"

	"github.com/kbot-replay/kbot-replay/replay/report"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Game is the definitions and the map of a match of package sim. Rows are read by the names of their fields, so
// that the states may come from any build.
type Game struct {
	defs  *defs.Game
	start *sim.World // is only read
}

// definition returns the element of a list whose index is in a field of a row, or nil.
func definition[Definition any](list []*Definition, r tableRow, field string) *Definition {
	if i := r.get(field); r.table != nil && i >= 0 && i < int64(len(list)) {
		return list[i]
	}
	return nil
}

// unitType returns the type of the unit with an id, or nil.
func (t *tableState) unitType(id uint32) *defs.Unit {
	if t.Game == nil {
		return nil
	}
	return definition(t.Game.defs.Units, t.find("unit", state.RootID(id)), "type")
}

func (t *tableState) Outcome() string {
	world := t.find("world", state.RootID(0))
	switch {
	case t.Game == nil || world.get("over") == 0:
		return ""
	case world.get("winner") < 0:
		return "The match is over, and nobody has won."
	}
	return fmt.Sprintf("Team %d has won.", world.get("winner"))
}

// target returns the path of the row that a weapon, a command or a projectile aims at, or "". The schema cannot
// call that field a reference, since its table varies.
func (g *Game) target(r tableRow) string {
	target := state.Path{Table: "unit", ID: state.RootID(uint32(r.get("target")))}
	switch r.table.Name {
	case "weapon":
		target.Table = r.text("lock")
	case "command":
		if task := r.text("task"); task == "salvage" || task == "resurrect" {
			target.Table = "feature"
		}
	case "projectile":
		if weapon := definition(g.defs.Weapons, r, "weapon"); weapon != nil && weapon.Interceptor {
			target.Table = "projectile"
		}
	default:
		return ""
	}
	if target.ID == 0 || target.Table == "none" || target.Table == "ground" {
		return ""
	}
	return target.String()
}

// note gives the raw value of a field in human units, or returns "".
func (t *tableState) note(r tableRow, field string, raw int64) string {
	unit := t.unitType(r.path().ID.Root())
	switch name := r.table.Name + "." + field; {
	case name == "unit.health" && unit != nil:
		return fmt.Sprintf("of %d", unit.Health)
	case name == "command.detail" && r.text("task") == "build":
		if product := definition(t.Game.defs.Units, r, field); product != nil {
			return cmp.Or(product.Title, product.Name)
		}
	case raw != 0:
		return inHumanUnits(name, raw)
	}
	return ""
}

func inHumanUnits(field string, raw int64) string {
	format := func(number float64) string { return strconv.FormatFloat(round(number), 'f', -1, 64) }
	switch field {
	case "unit.speed", "unit.topSpeed", "unit.velX", "unit.velY", "unit.velZ",
		"projectile.speed", "projectile.velX", "projectile.velY", "projectile.velZ":
		return format(report.FixedValue(raw)*sim.TicksPerSecond) + " wu/s"
	case "unit.x", "unit.z", "unit.goalX", "unit.goalZ", "route.x", "route.z":
		return "cell " + format(math.Floor(report.FixedValue(raw)/defs.CellSize))
	case "unit.stun", "unit.stunBank", "unit.fuse", "unit.exposed", "unit.neglect", "unit.untended",
		"unit.leeway", "feature.burning":
		return format(float64(raw)/sim.TicksPerSecond) + " s"
	}
	return ""
}

// round keeps two decimals. No zoom of the map can show more.
func round(number float64) float64 { return math.Round(100*number) / 100 }
