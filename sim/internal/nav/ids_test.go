package nav

import (
	"testing"

	"pgregory.net/rapid"
)

func TestIDMapMatchesAMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		area, plain := anyField(t).Rect, map[Cell]uint32{}
		ids, fresh := NewIDMap(area.W, area.H), NewIDMap(area.W, area.H)
		ids.Set(cellIn(t, area), 9)
		ids.Clear()
		for range 30 {
			c, id := cellIn(t, area), rapid.Uint32Range(0, 3).Draw(t, "id")
			ids.Set(c, id)
			plain[c] = id
		}
		for c := range area.Cells {
			if ids.Get(c) != plain[c] {
				t.Fatalf("cell %v has %d, want %d", c, ids.Get(c), plain[c])
			}
			if plain[c] != 0 {
				fresh.Set(c, plain[c])
			}
		}
		if c, differs := ids.Differs(&fresh); differs {
			t.Fatalf("cell %v differs from that of a map built afresh", c)
		}
		odd := cellIn(t, area)
		fresh.Set(odd, 7)
		if c, _ := ids.Differs(&fresh); c != odd {
			t.Fatalf("the maps differ in %v, want %v", c, odd)
		}
	})
}
