package game

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/replay/report"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Plan is what a unit means to do, and how far it reaches.
type Plan struct {
	Orders  []Stop  `json:"orders"`  // its queue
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

// Plan returns that of a row, or nil if it is not a unit.
func (g *Game) Plan(s state.Snapshot, path string) *Plan {
	p, err := s.Schema.ParsePath(path)
	if err != nil || p.Table != "unit" {
		return nil
	}
	id := p.ID.Root()
	unit := g.typeOf(s, id)
	if unit == nil {
		return nil
	}
	plan := &Plan{Ranges: rangesOf(unit)}
	for _, command := range rowsOf(s, "command", id) {
		plan.Orders = append(plan.Orders, g.stop(command, "task", "atX", "atZ"))
	}
	for _, point := range slices.Backward(rowsOf(s, "route", id)) {
		plan.Route = append(plan.Route, g.stop(point, "role", "x", "z"))
	}
	for _, weapon := range rowsOf(s, "weapon", id) {
		if weapon.text("lock") != "none" {
			plan.Targets = append(plan.Targets, g.stop(weapon, "aim", "groundX", "groundZ"))
		}
	}
	return plan
}

func (g *Game) stop(r row, name, x, z string) Stop {
	if target, ok := g.target(r); ok {
		return Stop{Name: r.text(name), Row: target.String()}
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
