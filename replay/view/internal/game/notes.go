package game

import (
	"cmp"
	"fmt"
	"math"
	"strconv"

	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/report"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Link returns the row that a field refers to, where the schema cannot say that. It is "" for none.
func (g *Game) Link(s state.Snapshot, field state.Path) string {
	if field.Field != "target" {
		return ""
	}
	if target, ok := g.target(rowAt(s, field.Table, field.ID)); ok {
		return target.String()
	}
	return ""
}

// Note gives the value of a field in human units, or returns "".
func (g *Game) Note(s state.Snapshot, field state.Path, raw int64) string {
	unit := g.typeOf(s, field.ID.Root())
	switch name := field.Table + "." + field.Field; {
	case name == "unit.health" && unit != nil:
		return fmt.Sprintf("of %d", unit.Health)
	case name == "thread.pc" && unit != nil:
		return g.line(instruction{unit, int(raw)})
	case name == "command.detail" && rowAt(s, field.Table, field.ID).text("task") == "build":
		if product := definition(g.Units, rowAt(s, field.Table, field.ID), field.Field); product != nil {
			return cmp.Or(product.Title, product.Name)
		}
	case raw != 0:
		return measure(name, raw)
	}
	return ""
}

func measure(field string, raw int64) string {
	switch field {
	case "unit.speed", "unit.topSpeed", "unit.velX", "unit.velY", "unit.velZ",
		"projectile.speed", "projectile.velX", "projectile.velY", "projectile.velZ":
		return brief(report.FixedValue(raw)*sim.TicksPerSecond) + " wu/s"
	case "unit.x", "unit.z", "unit.goalX", "unit.goalZ", "route.x", "route.z":
		return "cell " + brief(math.Floor(report.FixedValue(raw)/cellSize))
	case "unit.stun", "unit.stunBank", "unit.fuse", "unit.exposed", "unit.neglect", "feature.burning":
		return brief(float64(raw)/sim.TicksPerSecond) + " s"
	}
	return ""
}

func brief(number float64) string { return strconv.FormatFloat(round(number), 'f', -1, 64) }

// instruction is a place in the script of a unit type.
type instruction struct {
	unit *defs.Unit
	pc   int
}

// line returns that of the source, as in "jackal.bos:41", or "" if the replay does not have it.
func (g *Game) line(at instruction) string {
	g.mu.Lock()
	defer g.mu.Unlock()
	text, found := g.lines[at]
	if found {
		return text
	}
	if script, ok := g.Script(at.unit); ok {
		if file, line := kbot.FindSymbol(g.header.Symbols, script.Code, at.pc); file != "" {
			text = fmt.Sprintf("%s:%d", file, line)
		}
	}
	g.lines[at] = text
	return text
}
