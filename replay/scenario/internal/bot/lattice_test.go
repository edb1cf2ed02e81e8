package bot

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/kbot-replay/kbot-replay/replay/scenario/internal/site"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

func TestTheLatticeMatchesTryingEachSite(t *testing.T) {
	rects := func(most int32) *rapid.Generator[site.Rect] {
		return rapid.Custom(func(t *rapid.T) site.Rect {
			x, z := rapid.Int32Range(-70, 70).Draw(t, "x"), rapid.Int32Range(-70, 70).Draw(t, "z")
			w, h := rapid.Int32Range(1, most).Draw(t, "w"), rapid.Int32Range(1, most).Draw(t, "h")
			return site.Rect{X0: 200 + x - w/2, Z0: 200 + z - h/2, X1: 200 + x - w/2 + w, Z1: 200 + z - h/2 + h}
		})
	}
	rapid.Check(t, func(t *rapid.T) {
		middle, obstacles := rects(9).Draw(t, "middle"), rapid.SliceOf(rects(130)).Draw(t, "obstacles")
		rarity := rapid.Int32Range(1, 500).Draw(t, "rarity")
		suits := func(r site.Rect) bool { return (r.X0*31+r.Z0*17)%rarity == 0 }
		var want site.Rect
		for r := range middle.Around(&defs.Map{Width: 400, Height: 400}, latticeStep, baseCells) {
			if !slices.ContainsFunc(obstacles, r.Overlaps) && suits(r) {
				want = r
				break
			}
		}
		var l lattice
		l.exclude(middle, obstacles)
		if got, _ := l.first(middle, suits); got != want {
			t.Fatalf("got %v; want %v", got, want)
		}
	})
}
