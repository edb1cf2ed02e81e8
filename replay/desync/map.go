package desync

import (
	"cmp"

	"github.com/kbot-replay/kbot-replay/replay/desync/internal/page"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// drawMap places every root row that has the fields x and z, or x and y. It marks
// the rows that differ; for a child row, that is its owner in the first such table.
func drawMap(a, b *witness, rows []state.Path, tick uint32) *page.Map {
	differs := make(map[state.Path]bool)
	for _, row := range rows {
		if _, child := row.ID.Slot(); child {
			row = state.Path{ID: state.RootID(row.ID.Root())}
		}
		differs[row] = true
	}
	m, drawn := &page.Map{Tick: tick}, make(map[state.Path]bool)
	for _, w := range []*witness{a, b} {
		owners := true
		for i, t := range w.state.Schema {
			x, z := t.Index("x"), cmp.Or(t.Index("z")+1, t.Index("y")+1)-1
			if t.Child || x < 0 || z < 0 {
				continue
			}
			for n := range w.state.Len(i) {
				data := w.state.Row(i, n)
				row := state.Path{Table: t.Name, ID: t.ID(data)}
				if drawn[row] {
					continue
				}
				drawn[row] = true
				spot := page.Spot{
					Name: row.String(), X: coordinate(&t.Fields[x], data), Z: coordinate(&t.Fields[z], data),
					Minor: !owners, Differs: differs[row] || owners && differs[state.Path{ID: row.ID}],
				}
				if side := t.Index("side"); side >= 0 {
					spot.Side = int(uint8(t.Fields[side].Get(data)))
				}
				if spot.Differs {
					spot.Label = w.words.label(w.state, row)
				}
				m.Spots = append(m.Spots, spot)
			}
			owners = false
		}
	}
	return m
}

// fixedOne is the raw value of a fixed-point 1.
const fixedOne = 1 << 16

func coordinate(f *state.Field, row []byte) float64 {
	if f.Format == state.Fixed {
		return float64(f.Get(row)) / fixedOne
	}
	return float64(f.Get(row))
}
