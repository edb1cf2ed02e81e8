package gamedata

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/land"
)

// Terrain describes a map for [GenerateMap]. A zero size or number of starts
// takes its default.
type Terrain struct {
	Seed          uint64
	Width, Height int32 // in cells, from 64; 256 by default
	Starts        int   // 2 to 8; 2 by default
}

const (
	minGeneratedCells  = 64
	maxGeneratedStarts = 8

	flatHeight = 32

	spotCells = 3 // the side of a metal spot
	spotMetal = 220
)

// FlatMap returns a level, dry map without wind, metal or features. Its ground
// is at height 32. Of its eight starts, each pair lies on opposite sides. If a
// side is out of range the map has no cells, and fails [defs.Map.Validate].
func FlatMap(width, height int32) *defs.Map {
	m := &defs.Map{Name: "flat", Width: width, Height: height, Gravity: defs.UsualGravity}
	if min(width, height) < defs.MinMapCells || max(width, height) > defs.MaxMapCells {
		return m
	}
	m.Heights = slices.Repeat([]uint8{flatHeight}, int(width*height))
	m.Metal = make([]uint8, width*height)
	for _, quarters := range [][2]int32{{1, 1}, {3, 3}, {3, 1}, {1, 3}, {2, 1}, {2, 3}, {1, 2}, {3, 2}} {
		m.Starts = append(m.Starts, defs.CellCorner(width*quarters[0]/4, height*quarters[1]/4))
	}
	return m
}

// GenerateMap makes a map with hills, cliffs, lakes and metal spots. Each start
// stands on level ground with four spots and a vent of its own, and dry roads
// that a tank can climb join all the starts. The features "tree", "rock" and
// "vent" are placed if the game, which may be nil, defines them. The same
// arguments give the same map everywhere.
func GenerateMap(game *defs.Game, t Terrain) (*defs.Map, error) {
	t.Width = cmp.Or(t.Width, 256)
	t.Height = cmp.Or(t.Height, 256)
	t.Starts = cmp.Or(t.Starts, 2)
	if min(t.Width, t.Height) < minGeneratedCells || max(t.Width, t.Height) > defs.MaxMapCells {
		return nil, fmt.Errorf("cannot generate a map of %d x %d cells; each side must have %d to %d",
			t.Width, t.Height, minGeneratedCells, defs.MaxMapCells)
	}
	if t.Starts < 2 || t.Starts > maxGeneratedStarts {
		return nil, fmt.Errorf("cannot generate a map with %d starts; want 2 to %d", t.Starts, maxGeneratedStarts)
	}
	l := land.New(t.Seed, t.Width, t.Height, t.Starts)
	m := &defs.Map{
		Name: "generated", Width: t.Width, Height: t.Height,
		Heights: l.Heights, Metal: make([]uint8, len(l.Heights)),
		SeaLevel: land.SeaLevel, Gravity: defs.UsualGravity,
		MinWind: 500, MaxWind: 3000, Tidal: 20 * fixed.One,
	}
	for _, start := range l.Starts {
		m.Starts = append(m.Starts, defs.CellCorner(start.X, start.Z))
	}
	for _, spot := range l.Spots(spotCells) {
		m.LayMetal(spot.X, spot.Z, spotCells, spotCells, spotMetal)
	}
	if game == nil {
		return m, nil
	}
	for _, kind := range []struct {
		name  string
		sites func(side int32) []land.Cell
	}{{"vent", l.Vents}, {"rock", l.Rocks}, {"tree", l.Trees}} {
		if f := game.Feature(kind.name); f != nil {
			for _, site := range kind.sites(max(f.FootprintX, f.FootprintZ)) {
				m.Place(f.Name, site.X, site.Z)
			}
		}
	}
	return m, nil
}
