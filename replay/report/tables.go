package report

import (
	"slices"
	"strconv"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

// fixedOne is the raw value of a fixed-point 1, and of a whole turn.
const fixedOne = 1 << 16

// FixedValue returns the number that a raw fixed-point value stands for.
func FixedValue(raw int64) float64 { return float64(raw) / fixedOne }

// PositionTable is a root table whose rows have a position.
type PositionTable struct {
	Index int
	Minor bool // it is not the first such table, which holds the units

	table               *state.Table
	x, z, side, heading *state.Field // the last two may be nil
}

// TablePositions returns the tables of a flat schema whose rows have a position.
func TablePositions(schema state.Schema, p Position) (placed []PositionTable) {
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
		table := PositionTable{Index: i, Minor: placed != nil, table: t}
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

// Path returns the path of a row of the table.
func (t *PositionTable) Path(row []byte) state.Path {
	return state.Path{Table: t.table.Name, ID: t.table.ID(row)}
}

// Spot places a row of the table.
func (t *PositionTable) Spot(row []byte) Spot {
	spot := Spot{Name: t.Path(row).String(), X: coordinate(t.x, row), Z: coordinate(t.z, row), Minor: t.Minor}
	if t.side != nil {
		spot.Side = int(uint8(t.side.Get(row)))
		if name := t.side.Text(t.side.Get(row)); name != strconv.Itoa(spot.Side) {
			spot.Team = name
		}
	}
	if t.heading != nil {
		spot.Heading = int(360 * FixedValue(t.heading.Get(row)))
	}
	if t.heading != nil && !t.Minor {
		spot.Shape = Vehicle
	}
	return spot
}

// coordinate gives 0 for a float that is not finite.
func coordinate(f *state.Field, row []byte) float64 {
	if f.Format == state.Fixed {
		return FixedValue(f.Get(row))
	}
	if number, ok := NumberValue(f.Value(f.Get(row))); ok {
		return number
	}
	return 0
}
