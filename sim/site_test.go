package sim

import (
	"testing"

	"github.com/kbot-replay/kbot-replay/sim/internal/nav"
)

func TestTheShortcutsOfASiteAgreeWithTheFullTests(t *testing.T) {
	a, stream := zoo(t), randomStream(5, 400)
	var taken, plain int
	try := func(k *kind, area nav.Rect) {
		if k.Mobile || a.terrain.clip(area) != area {
			return
		}
		if a.middleIsTaken(k, area) {
			_, built := a.structureOn(area)
			want(t, "a site whose middle is taken is blocked", built || !a.yardIsClear(k, area), true)
			taken++
		}
		if a.isPlainlyClear(k, area) {
			want(t, "a plainly clear yard is clear", a.yardIsClear(k, area), true)
			plain++
		}
	}
	for range 100 {
		stream = a.stepWith(stream)
	}
	var places []nav.Rect
	for i := range a.units {
		places = append(places, a.actor(i).footprint())
	}
	for i := range a.features {
		places = append(places, a.featureArea(&a.features[i]))
	}
	for _, place := range places {
		for corner := range place.Grow(3).Cells {
			for i := range a.kinds {
				try(&a.kinds[i], a.kinds[i].footprint(corner))
			}
		}
	}
	want(t, "both shortcuts are taken", taken > 0 && plain > 0, true)
}
