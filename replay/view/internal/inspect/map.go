package inspect

import (
	"github.com/kbot-replay/kbot-replay/replay/internal/arrays"
	"github.com/kbot-replay/kbot-replay/replay/report"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// Spot is a thing on the map. The fields that it adds are known only for a match of package sim.
type Spot struct {
	report.Spot
	Width      float64 `json:"width,omitempty"` // in world units; 0 for a thing that has no size
	Depth      float64 `json:"depth,omitempty"`
	Damage     int     `json:"damage,omitempty"` // the health that it lacks, in per cent
	Unfinished bool    `json:"unfinished,omitempty"`
	Flammable  bool    `json:"flammable,omitempty"` // as a tree is
}

// Spots puts what moves last, so that the page draws it on top.
func (t *tableState) Spots() []Spot {
	var still, moving []Spot
	useGame := t.Game != nil && t.position == report.Position{}
	if features := t.Schema.Index("feature"); useGame && features >= 0 {
		for n := range t.Len(features) {
			still = append(still, t.Game.featureSpot(t.row(features, n)))
		}
	}
	for _, table := range t.positioned {
		for n := range t.Len(table.Index) {
			r := t.row(table.Index, n)
			spot := Spot{Spot: table.Spot(r.data)}
			if useGame {
				t.Game.describeSpot(&spot, r)
			}
			if spot.Shape == report.Structure {
				still = append(still, spot)
			} else {
				moving = append(moving, spot)
			}
		}
	}
	return append(still, moving...)
}

// describeSpot adds the shape of a projectile, or the shape, size and health of a unit.
func (g *Game) describeSpot(s *Spot, r tableRow) {
	s.X, s.Z = round(s.X), round(s.Z)
	if r.table.Name == "projectile" {
		s.Shape = report.Shot
		return
	}
	unit := definition(g.defs.Units, r, "type")
	if unit == nil {
		return
	}
	s.Width = float64(unit.Class.FootprintX * defs.CellSize)
	s.Depth = float64(unit.Class.FootprintZ * defs.CellSize)
	s.Damage = int(100 - min(max(100*r.get("health")/int64(unit.Health), 0), 100))
	s.Unfinished = r.get("workLeft") > 0
	switch {
	case !unit.Mobile:
		s.Shape, s.Heading = report.Structure, 0 // its footprint does not turn with it
	case unit.CanFly:
		s.Shape = report.Aircraft
	}
}

func (g *Game) featureSpot(r tableRow) Spot {
	spot := Spot{Width: defs.CellSize, Depth: defs.CellSize}
	if feature := definition(g.defs.Features, r, "type"); feature != nil {
		spot.Width = float64(feature.FootprintX * defs.CellSize)
		spot.Depth = float64(feature.FootprintZ * defs.CellSize)
		spot.Flammable = feature.Flammable
	}
	spot.Spot = report.Spot{
		Name:  r.path().String(),
		X:     float64(r.get("cellX")*defs.CellSize) + spot.Width/2,
		Z:     float64(r.get("cellZ")*defs.CellSize) + spot.Depth/2,
		Minor: true,
		Shape: report.Feature,
	}
	return spot
}

// Ground is the name and the size of a map. The page asks for [Game.Arrays] separately.
type Ground struct {
	Name     string `json:"name"`
	Columns  int32  `json:"columns"`
	Rows     int32  `json:"rows"`
	CellSize int    `json:"cellSize"`
	Sides    int    `json:"sides"` // how many play on it
}

// Ground describes the map.
func (g *Game) Ground() *Ground {
	ground := g.start.Map()
	return &Ground{ground.Name, ground.Width, ground.Height, defs.CellSize, g.start.Sides()}
}

// Arrays returns the definitions and the map, as package arrays writes them.
func (g *Game) Arrays() []byte { return arrays.AppendGame(nil, g.start) }
