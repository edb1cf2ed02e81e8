package desync

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/kbot-replay/kbot-replay/replay/internal/shown"
	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// drawMap places what both states hold, and marks what differs. It returns nil if there
// is nothing to place.
func drawMap(a, b *evidence, d *difference, tick uint32) *Map {
	var spots []Spot
	if a.wire == nil && !a.schema.Nested() {
		spots = placeTables(a, b, d.concerned())
	} else if a.wire != nil && len(d.Changes) > 0 && a.wire.snapshot != nil {
		spots = placeUnits(a.wire.snapshot.Units, d.Rows)
	}
	if len(spots) == 0 {
		return nil
	}
	return &Map{Tick: tick, Spots: spots}
}

// placer puts the root rows of tables on a map.
type placer struct {
	differs map[state.Path]bool // a child row stands here as its root's id, with no table
	placed  map[state.Path]bool
	spots   []Spot
}

// placeTables places every root row that has the fields x and z, or x and y. It marks
// the rows that differ; for a child row, that is its owner in the first such table.
func placeTables(a, b *evidence, rows []state.Path) []Spot {
	p := placer{differs: map[state.Path]bool{}, placed: map[state.Path]bool{}}
	for _, row := range rows {
		if _, child := row.ID.Slot(); child {
			row = state.Path{ID: state.RootID(row.ID.Root())}
		}
		p.differs[row] = true
	}
	for _, e := range []*evidence{a, b} {
		owners := true
		for i := range e.state.Schema {
			if p.placeTable(e, i, owners) {
				owners = false
			}
		}
	}
	return p.spots
}

// placeTable reports whether the table is one with positions.
func (p *placer) placeTable(e *evidence, table int, owners bool) bool {
	t := &e.state.Schema[table]
	x, z := t.Index("x"), t.Index("z")
	if z < 0 {
		z = t.Index("y")
	}
	if t.Child || x < 0 || z < 0 {
		return false
	}
	for n := range e.state.Len(table) {
		data := e.state.Row(table, n)
		row := state.Path{Table: t.Name, ID: t.ID(data)}
		if p.placed[row] {
			continue
		}
		p.placed[row] = true
		spot := Spot{
			Name:    row.String(),
			X:       coordinate(&t.Fields[x], data),
			Z:       coordinate(&t.Fields[z], data),
			Minor:   !owners,
			Differs: p.differs[row] || owners && p.differs[state.Path{ID: row.ID}],
		}
		if side := t.Index("side"); side >= 0 {
			spot.Side = int(uint8(t.Fields[side].Get(data)))
		}
		if spot.Differs {
			spot.Label = e.labels.label(e.state, row)
		}
		p.spots = append(p.spots, spot)
	}
	return true
}

func placeUnits(units []wire.Unit, differing []string) (spots []Spot) {
	for _, u := range units {
		name := fmt.Sprintf("units[%d]", u.ID)
		spots = append(spots, Spot{
			Name:    name,
			Label:   u.Name,
			X:       float64(u.X) / fixedOne,
			Z:       float64(u.Z) / fixedOne,
			Side:    int(uint8(u.Side)),
			Differs: slices.Contains(differing, name),
		})
	}
	return spots
}

// fixedOne is the raw value of a fixed-point 1.
const fixedOne = 1 << 16

func coordinate(f *state.Field, row []byte) float64 {
	if f.Format == state.Fixed {
		return float64(f.Get(row)) / fixedOne
	}
	value, _ := strconv.ParseFloat(shown.JSON(f.Value(f.Get(row))), 64) // 0 for one that is not finite
	return value
}
