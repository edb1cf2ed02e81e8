package bot

import (
	"bytes"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/kbot-replay/kbot-replay/replay/scenario/internal/site"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/gamedata"
)

// walk returns the cells that can be reached from an area, by widening it until it stops growing.
func walk(m *defs.Map, open []bool, area site.Rect) map[int32]bool {
	reached := map[int32]bool{}
	for i := range area.Cells(m) {
		if open[i] {
			reached[i] = true
		}
	}
	for before := 0; before != len(reached); {
		before = len(reached)
		for i := range int32(len(open)) {
			if open[i] && (reached[i-1] || reached[i+1] || reached[i-m.Width] || reached[i+m.Width]) {
				reached[i] = true
			}
		}
	}
	return reached
}

func TestASharedAtlasMatchesWalkingFromEachHome(t *testing.T) {
	const side = 16
	class := defs.MoveClass{MinWaterDepth: -1000}
	rapid.Check(t, func(t *rapid.T) {
		m, atlas := gamedata.FlatMap(side, side), new(Atlas)
		m.Void = make([]bool, side*side)
		for i := range m.Void {
			m.Void[i] = rapid.IntRange(0, 2).Draw(t, "ground") == 2
		}
		around := func(x, z int32) site.Rect { return site.Rect{X0: x - 1, Z0: z - 1, X1: x + 2, Z1: z + 2} }
		for range 4 {
			home := around(rapid.Int32Range(0, side-1).Draw(t, "x"), rapid.Int32Range(0, side-1).Draw(t, "z"))
			reached, regions := walk(m, passable(m, class), home), atlas.regionsAt(m, class, home)
			for i := range int32((side + 4) * (side + 4)) {
				x, z := i%(side+4)-2, i/(side+4)-2
				got := slices.ContainsFunc(regions, func(r *region) bool { return r.touches(x, z) })
				nearby := slices.Collect(around(x, z).Cells(m))
				want := slices.ContainsFunc(nearby, func(c int32) bool { return reached[c] })
				if got != want {
					t.Fatalf("from %v, cell (%d, %d) gives %v; want %v", home, x, z, got, want)
				}
			}
		}
	})
}

func TestAMinimumDepthOfZeroAllowsDryLand(t *testing.T) {
	m := gamedata.FlatMap(64, 64)
	m.SeaLevel, m.Heights = 10, bytes.Repeat([]byte{40}, len(m.Heights))
	tank := &defs.Unit{Mobile: true, Class: defs.MoveClass{MinWaterDepth: 0, MaxWaterDepth: 5}}
	if !passable(m, terrainClass(tank))[0] {
		t.Error("the bot takes dry land for impassable")
	}
}
