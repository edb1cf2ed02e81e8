package sim

// The ground is the caches that follow from structures and features: solids, featureAt and grounds.
// It takes longest to rebuild and seldom changes, so a rebuild keeps a ground that was itself built
// from nothing, from the same fixtures, and has not been written to since.

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/sim/internal/nav"
)

// groundOrigin says what the ground was last built from. The zero groundOrigin fits a new, empty ground.
type groundOrigin struct {
	structures, features []fixture
	writes               uint64 // what groundWrites gave at the end of that
}

// fixture is all that rebuildGround reads of a structure or a feature.
type fixture struct {
	id       uint32
	kind     uint16
	grounded bool
	open     bool
	corner   nav.Cell
}

func (u actor) fixture() fixture {
	return fixture{kind: u.Type, grounded: u.grounded(), open: u.YardOpen, corner: u.kind.anchor(u.at())}
}

func (f *feature) fixture() fixture {
	return fixture{id: f.ID, kind: f.Type, corner: nav.Cell{X: int32(f.CellX), Z: int32(f.CellZ)}}
}

// groundWrites counts the writes to the ground. The layers count their own, so no caller can forget to.
func (w *World) groundWrites() uint64 { return w.solids.Writes() + w.featureAt.Writes() }

// rebuildGround makes the ground what it would be if it were built from nothing.
func (w *World) rebuildGround() {
	for class := range w.grounds {
		w.grounds[class].charted = false
	}
	origin := &w.origin
	if origin.writes == w.groundWrites() && origin.hasFeatures(w.features) && w.hasStructures(origin.structures) {
		return
	}
	w.solids.Clear()
	w.featureAt.Clear()
	origin.structures, origin.features = origin.structures[:0], slices.Grow(origin.features[:0], len(w.features))
	for i := range w.units {
		if u := w.actor(i); !u.kind.Mobile {
			w.stamp(u, 1)
			origin.structures = append(origin.structures, u.fixture())
		}
	}
	for i := range w.features {
		w.stampFeature(&w.features[i], 1)
		origin.features = append(origin.features, w.features[i].fixture())
	}
	origin.writes = w.groundWrites()
}

func (o *groundOrigin) hasFeatures(features []feature) bool {
	if len(features) != len(o.features) {
		return false
	}
	for i := range features {
		if features[i].fixture() != o.features[i] {
			return false
		}
	}
	return true
}

// hasStructures reports whether a list is that of the world's structures.
func (w *World) hasStructures(list []fixture) bool {
	for i := range w.units {
		u := w.actor(i)
		if u.kind.Mobile {
			continue
		}
		if len(list) == 0 || list[0] != u.fixture() {
			return false
		}
		list = list[1:]
	}
	return len(list) == 0
}
