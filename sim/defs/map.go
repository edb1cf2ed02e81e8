package defs

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
)

// Map is a battlefield.
type Map struct {
	Name          string
	Width, Height int32 // in cells, from MinMapCells to MaxMapCells

	// The layers run west to east, then north to south, one entry a cell.
	Heights []uint8 // of each cell's north-west corner
	Metal   []uint8
	Void    []bool // impassable and unbuildable; nil if no cell is

	SeaLevel         int32
	Gravity          fixed.Num // wu a tick squared; positive
	MinWind, MaxWind int32
	Tidal            fixed.Wide
	WaterDamage      int32 // a second; 0 for harmless water
	ShotsIgnoreWater bool
	Meteors          Meteors

	Starts   []fixed.Vec2
	Features []MapFeature

	// Warnings are what the loader has to say of the files. They are not encoded.
	Warnings []Warning
}

// CellSize is the side of a map's cell, in world units.
const (
	CellBits = 4
	CellSize = 1 << CellBits
)

// FullWind is the speed of wind at which a generator gives all of its WindGenerator.
const FullWind = 5000

// The limits of a map's side, in cells. The greatest keeps every distance
// along an axis within a fixed.Num.
const (
	MinMapCells = 16
	MaxMapCells = 2000
)

// MapFeature places a feature by the north-west cell of its footprint.
type MapFeature struct {
	Name string // in lower case; a game need not define it
	X, Z int32
}

const usualGravity = 112 // wu a second squared

// UsualGravity is the Gravity of a map that states none.
const UsualGravity fixed.Num = usualGravity * fixed.One / (ticksPerSecond * ticksPerSecond)

// gravity converts from wu a second squared.
func gravity(perSecond int64) fixed.Num {
	return fixed.Num(perSecond * fixed.One / (ticksPerSecond * ticksPerSecond))
}

// CellCorner returns the north-west corner of a cell.
func CellCorner(x, z int32) fixed.Vec2 {
	return fixed.Vec2{X: fixed.FromInt(x * CellSize), Z: fixed.FromInt(z * CellSize)}
}

// Corners returns the heights at a cell's corners. The last row and column repeat their own.
func (m *Map) Corners(x, z int32) (nw, ne, sw, se uint8) {
	north, east := z*m.Width+x, min(m.Width-1-x, 1)
	south := north + m.Width*min(m.Height-1-z, 1)
	return m.Heights[north], m.Heights[north+east], m.Heights[south], m.Heights[south+east]
}

// Validate reports the first thing that keeps the map from being played on.
func (m *Map) Validate() error {
	if min(m.Width, m.Height) < MinMapCells || max(m.Width, m.Height) > MaxMapCells {
		return fmt.Errorf("the map has %d x %d cells; each side must have %d to %d",
			m.Width, m.Height, MinMapCells, MaxMapCells)
	}
	cells := int(m.Width * m.Height)
	if len(m.Heights) != cells || len(m.Metal) != cells || m.Void != nil && len(m.Void) != cells {
		return fmt.Errorf("the map has %d cells, but %d heights, %d metal values and %d void flags",
			cells, len(m.Heights), len(m.Metal), len(m.Void))
	}
	for _, v := range []struct {
		what          string
		value, lo, hi int64
	}{
		{"sea level", int64(m.SeaLevel), 0, 255},
		{"raw gravity", int64(m.Gravity), 1, int64(gravity(maxGravity))},
		{"least wind", int64(m.MinWind), 0, maxWind},
		{"greatest wind", int64(m.MaxWind), int64(m.MinWind), maxWind},
		{"raw tidal strength", int64(m.Tidal), 0, maxTidal * fixed.One},
		{"water damage", int64(m.WaterDamage), 0, maxHealth},
		{"number of starts", int64(len(m.Starts)), 0, maxStarts},
		{"number of features", int64(len(m.Features)), 0, MaxMapFeatures},
		{"name's length", int64(len(m.Name)), 0, tdf.MaxNameBytes},
	} {
		if v.value < v.lo || v.value > v.hi {
			return fmt.Errorf("the map's %s is %d; want %d to %d", v.what, v.value, v.lo, v.hi)
		}
	}
	return cmp.Or(m.Meteors.validate(), m.checkPlaces())
}

func (m *Map) contains(x, z int32) bool { return x >= 0 && z >= 0 && x < m.Width && z < m.Height }

func (m *Map) checkPlaces() error {
	if m.Name != tdf.Plain(m.Name) {
		return fmt.Errorf("the map's name, %q, is not printable text", m.Name)
	}
	for i, s := range m.Starts {
		if s.X < 0 || s.Z < 0 || !m.contains(s.X.Floor()/CellSize, s.Z.Floor()/CellSize) {
			return fmt.Errorf("start %d at %v,%v is outside the map of %d x %d wu",
				i+1, s.X, s.Z, m.Width*CellSize, m.Height*CellSize)
		}
	}
	for _, f := range m.Features {
		if !tdf.ValidName(tdf.Canonical(f.Name)) || f.Name != tdf.Plain(f.Name) {
			return fmt.Errorf("the feature at cell %d,%d is called %.40q; want 1 to %d bytes of printable text",
				f.X, f.Z, f.Name, tdf.MaxNameBytes)
		}
		if !m.contains(f.X, f.Z) {
			return fmt.Errorf("feature %q at cell %d,%d is outside the map of %d x %d cells",
				f.Name, f.X, f.Z, m.Width, m.Height)
		}
	}
	return nil
}

// Problems returns a map's Warnings, and one for each feature or meteor weapon that a game does not define.
func (m *Map) Problems(game *Game) []Warning {
	var missing []MapFeature // the first of each name
	counts := map[string]int{}
	for _, f := range m.Features {
		if game.Feature(f.Name) == nil {
			if counts[f.Name] == 0 {
				missing = append(missing, f)
			}
			counts[f.Name]++
		}
	}
	problems := slices.Clone(m.Warnings)
	for _, f := range missing {
		problems = append(problems, Warning{File: "map " + m.Name, Message: fmt.Sprintf(
			"feature %q is not defined; leaving it out of %s, the first at cell %d,%d",
			f.Name, words.Count(counts[f.Name], "place"), f.X, f.Z)})
	}
	if weapon := m.Meteors.Weapon; weapon != "" && game.Weapon(weapon) == nil {
		problems = append(problems, Warning{File: "map " + m.Name, Message: fmt.Sprintf(
			"the meteors' weapon %q is not defined; leaving them out", weapon)})
	}
	return problems
}

// Place adds a feature, by the north-west cell of its footprint. It ignores an empty name.
func (m *Map) Place(name string, x, z int32) {
	if name != "" {
		m.Features = append(m.Features, MapFeature{tdf.Canonical(name), x, z})
	}
}

// LayMetal sets the metal of a rectangle whose north-west cell is on the map.
func (m *Map) LayMetal(x0, z0, width, height int32, metal uint8) {
	for z := z0; z < min(z0+height, m.Height); z++ {
		for x := x0; x < min(x0+width, m.Width); x++ {
			m.Metal[z*m.Width+x] = metal
		}
	}
}

// FillWithLava turns the sea to lava: each cell with a corner at or below its level becomes void.
func (m *Map) FillWithLava() {
	for i := range int32(len(m.Heights)) {
		nw, ne, sw, se := m.Corners(i%m.Width, i/m.Width)
		if int32(min(nw, ne, sw, se)) > m.SeaLevel {
			continue
		}
		if m.Void == nil {
			m.Void = make([]bool, len(m.Heights))
		}
		m.Void[i] = true
	}
}
