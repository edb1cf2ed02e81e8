package game

import (
	"math"

	"github.com/kbot-replay/kbot-replay/replay/report"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Spot is a thing on the map, with what only its game knows of it.
type Spot struct {
	report.Spot
	Width float64 `json:"width,omitempty"` // in world units; 0 for a thing that has no size
	Depth float64 `json:"depth,omitempty"`

	Damage     int  `json:"damage,omitempty"` // the health that it lacks, in per cent
	Unfinished bool `json:"unfinished,omitempty"`
	Flammable  bool `json:"flammable,omitempty"` // as a tree is
}

// Spots places the features, the units and the projectiles. What moves comes last, to be drawn on top.
func (g *Game) Spots(s state.Snapshot) []Spot {
	var fixed, moving []Spot
	if i := s.Schema.Index("feature"); i >= 0 {
		for n := range s.Len(i) {
			fixed = append(fixed, g.feature(row{&s.Schema[i], s.Row(i, n)}))
		}
	}
	for _, table := range report.TablePositions(s.Schema, report.Position{}) {
		for n := range s.Len(table.Index) {
			r := row{&s.Schema[table.Index], s.Row(table.Index, n)}
			spot := Spot{Spot: table.Spot(r.data)}
			spot.X, spot.Z = round(spot.X), round(spot.Z)
			if r.table.Name == "projectile" {
				spot.Shape = report.Shot
			} else if unit := definition(g.Units, r, "type"); unit != nil {
				spot.describeUnit(unit, r)
			}
			if spot.Shape == report.Structure {
				fixed = append(fixed, spot)
			} else {
				moving = append(moving, spot)
			}
		}
	}
	return append(fixed, moving...)
}

// round leaves out digits that no zoom can show.
func round(wu float64) float64 { return math.Round(100*wu) / 100 }

func (s *Spot) describeUnit(unit *defs.Unit, r row) {
	s.Width = float64(unit.Class.FootprintX * cellSize)
	s.Depth = float64(unit.Class.FootprintZ * cellSize)
	s.Damage = int(100 - min(max(100*r.get("health")/int64(unit.Health), 0), 100))
	s.Unfinished = r.get("workLeft") > 0
	switch {
	case !unit.Mobile:
		s.Shape, s.Heading = report.Structure, 0 // its footprint does not turn with it
	case unit.CanFly:
		s.Shape = report.Aircraft
	}
}

func (g *Game) feature(r row) Spot {
	spot := Spot{Width: cellSize, Depth: cellSize}
	if feature := definition(g.Features, r, "type"); feature != nil {
		spot.Width = float64(feature.FootprintX * cellSize)
		spot.Depth = float64(feature.FootprintZ * cellSize)
		spot.Flammable = feature.Flammable
	}
	spot.Spot = report.Spot{
		Name:  state.Path{Table: r.table.Name, ID: r.table.ID(r.data)}.String(),
		X:     float64(r.get("cellX")*cellSize) + spot.Width/2,
		Z:     float64(r.get("cellZ")*cellSize) + spot.Depth/2,
		Minor: true,
		Shape: report.Feature,
	}
	return spot
}

// Ground describes the map. Its layers come apart from that.
type Ground struct {
	Name     string `json:"name"`
	Columns  int32  `json:"columns"`
	Rows     int32  `json:"rows"`
	CellSize int    `json:"cellSize"`
	SeaLevel int32  `json:"seaLevel"`
}

// Ground returns the map's measures.
func (g *Game) Ground() *Ground {
	return &Ground{g.ground.Name, g.ground.Width, g.ground.Height, cellSize, g.ground.SeaLevel}
}

// Layers returns a byte for each cell three times over: its height, its metal, and 1 if it is void.
func (g *Game) Layers() []byte {
	cells := len(g.ground.Heights)
	layers := make([]byte, 3*cells)
	copy(layers, g.ground.Heights)
	copy(layers[cells:], g.ground.Metal)
	for i, void := range g.ground.Void {
		if void {
			layers[2*cells+i] = 1
		}
	}
	return layers
}
