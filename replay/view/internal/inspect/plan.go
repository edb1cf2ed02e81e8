package inspect

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/replay/report"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// Plan is what the map draws for the selected unit.
type Plan struct {
	Orders  []Stop  `json:"orders"`  // its queue of commands
	Route   []Stop  `json:"route"`   // the next point first
	Targets []Stop  `json:"targets"` // of its weapons
	Ranges  []Range `json:"ranges"`
}

// Stop is a point on the map, or the row that stands there.
type Stop struct {
	Name string  `json:"name"`
	X    float64 `json:"x"`
	Z    float64 `json:"z"`
	Row  string  `json:"row,omitempty"` // in place of X and Z
}

// Range is a circle round the unit.
type Range struct {
	Name   string  `json:"name"`
	Radius float64 `json:"radius"`
	Weapon bool    `json:"weapon,omitempty"`
}

func (t *tableState) Plan(path string) *Plan {
	p, err := t.Schema.ParsePath(path)
	id := p.ID.Root()
	unit := t.unitType(id)
	if err != nil || p.Table != "unit" || unit == nil {
		return nil
	}
	plan := &Plan{Ranges: rangesOf(unit)}
	for _, command := range t.children("command", id) {
		plan.Orders = append(plan.Orders, t.Game.stop(command, "task", "atX", "atZ"))
	}
	for _, point := range slices.Backward(t.children("route", id)) {
		plan.Route = append(plan.Route, t.Game.stop(point, "role", "x", "z"))
	}
	for _, weapon := range t.children("weapon", id) {
		if weapon.text("lock") != "none" {
			plan.Targets = append(plan.Targets, t.Game.stop(weapon, "aim", "groundX", "groundZ"))
		}
	}
	return plan
}

// stop returns a row's target, or else the point in its fields x and z. Name is a field too.
func (g *Game) stop(r tableRow, name, x, z string) Stop {
	if target := g.target(r); target != "" {
		return Stop{Name: r.text(name), Row: target}
	}
	return Stop{Name: r.text(name), X: report.FixedValue(r.get(x)), Z: report.FixedValue(r.get(z))}
}

func rangesOf(unit *defs.Unit) (ranges []Range) {
	add := func(name string, radius fixed.Num, weapon bool) {
		if r := (Range{name, report.FixedValue(int64(radius)), weapon}); radius > 0 && !slices.Contains(ranges, r) {
			ranges = append(ranges, r)
		}
	}
	for _, mount := range unit.Mounts {
		if mount.Weapon != nil && mount.Weapon.Launcher != defs.NoLauncher {
			add(mount.Weapon.Name, mount.Weapon.Range, true)
		}
	}
	if unit.Builder && unit.Mobile {
		add("build", unit.BuildDistance, false)
	}
	add("sight", unit.Sight, false)
	add("radar", unit.Radar, false)
	add("sonar", unit.Sonar, false)
	return ranges
}
