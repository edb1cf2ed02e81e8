package place

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/replay/desync/internal/page"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// fixedOne is the raw value of a fixed-point 1, and of a whole turn.
const fixedOne = 1 << 16

// Fixed returns the number that a raw fixed-point value stands for.
func Fixed(raw int64) float64 { return float64(raw) / fixedOne }

// Table is a root table whose rows have a position.
type Table struct {
	Index int
	Minor bool // it is not the first such table, which holds the units

	table               *state.Table
	x, z, side, heading *state.Field // the last two may be nil
}

// Tables returns those of a schema that is not nested.
func Tables(schema state.Schema, p Position) (placed []Table) {
	for i := range schema {
		t := &schema[i]
		var names []string
		for _, f := range t.Fields {
			names = append(names, f.Name)
		}
		position, found := p.among(names)
		if t.Child || !found {
			continue
		}
		table := Table{Index: i, Minor: placed != nil, table: t}
		table.x = &t.Fields[t.Index(position[0])]
		table.z = &t.Fields[t.Index(position[1])]
		if side := slices.IndexFunc(names, sideField.MatchString); side >= 0 {
			table.side = &t.Fields[side]
		}
		if heading := t.Index("heading"); heading >= 0 && t.Fields[heading].Format == state.Angle {
			table.heading = &t.Fields[heading]
		}
		placed = append(placed, table)
	}
	return placed
}

// Path returns that of a row of the table.
func (t *Table) Path(row []byte) state.Path {
	return state.Path{Table: t.table.Name, ID: t.table.ID(row)}
}

// Spot places a row of the table.
func (t *Table) Spot(row []byte) page.Spot {
	spot := page.Spot{Name: t.Path(row).String(), X: coordinate(t.x, row), Z: coordinate(t.z, row), Minor: t.Minor}
	if t.side != nil {
		spot.Side = int(uint8(t.side.Get(row)))
	}
	if t.heading != nil {
		spot.Heading = int(360 * Fixed(t.heading.Get(row)))
	}
	if t.heading != nil && !t.Minor {
		spot.Shape = page.Vehicle
	}
	return spot
}

// coordinate gives 0 for a float that is not finite.
func coordinate(f *state.Field, row []byte) float64 {
	if f.Format == state.Fixed {
		return Fixed(f.Get(row))
	}
	if number, ok := Number(f.Value(f.Get(row))); ok {
		return number
	}
	return 0
}
