package desync

import (
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay/report"
	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// drawMap places what both states hold, and marks what differs. It returns nil if there
// is nothing to place.
func drawMap(a, b *tickState, d *difference, tick uint32) *report.Map {
	var spots []report.Spot
	if a.wire == nil && !a.schema.Nested() {
		spots = placeTables(a, b, d.rowsToMark())
	} else if a.wire != nil && len(d.Changes) > 0 && a.wire.snapshot != nil {
		spots = placeUnits(a.wire.snapshot.Units, d.Rows)
	}
	if len(spots) == 0 {
		return nil
	}
	return &report.Map{Tick: tick, Spots: spots}
}

// placer puts the root rows of tables on a map.
type placer struct {
	differs map[state.Path]bool // a child row stands here as its root's id, with no table
	placed  map[state.Path]bool
	spots   []report.Spot
}

// placeTables places every root row that has a position. It marks
// the rows that differ; for a child row, that is its owner in the first such table.
func placeTables(a, b *tickState, rows []state.Path) []report.Spot {
	p := placer{differs: map[state.Path]bool{}, placed: map[state.Path]bool{}}
	for _, row := range rows {
		if _, child := row.ID.Slot(); child {
			row = state.Path{ID: state.RootID(row.ID.Root())}
		}
		p.differs[row] = true
	}
	for _, e := range []*tickState{a, b} {
		for _, table := range report.TablePositions(e.state.Schema, report.Position{}) {
			p.placeTable(e, &table)
		}
	}
	return p.spots
}

func (p *placer) placeTable(e *tickState, table *report.PositionTable) {
	for n := range e.state.Len(table.Index) {
		data := e.state.Row(table.Index, n)
		row := table.Path(data)
		if p.placed[row] {
			continue
		}
		p.placed[row] = true
		spot := table.Spot(data)
		spot.Differs = p.differs[row] || !spot.Minor && p.differs[state.Path{ID: row.ID}]
		if spot.Differs {
			spot.Label = e.labels.label(e.state, row)
		}
		p.spots = append(p.spots, spot)
	}
}

func placeUnits(units []wire.Unit, differing []string) (spots []report.Spot) {
	for _, u := range units {
		name := fmt.Sprintf("units[%d]", u.ID)
		spots = append(spots, report.Spot{
			Name:    name,
			Label:   u.Name,
			X:       report.FixedValue(int64(u.X)),
			Z:       report.FixedValue(int64(u.Z)),
			Side:    int(uint8(u.Side)),
			Differs: slices.Contains(differing, name),
		})
	}
	return spots
}
