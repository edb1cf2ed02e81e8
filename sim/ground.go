package sim

// The ground is the caches that follow from structures and features: solids, featureAt and grounds.
// It takes longest to rebuild and seldom changes, so a rebuild keeps a ground that was itself built
// from nothing, from the same structures and features, and has not been written to since.

import (
	"bytes"
	"slices"

	"github.com/kbot-replay/kbot-replay/sim/internal/nav"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// groundOrigin says what the ground was last built from. The zero groundOrigin fits a new, empty ground.
type groundOrigin struct {
	structures []fixture
	features   []feature
	writes     uint64 // what groundWrites gave at the end of that
}

// fixture is all that rebuildGround reads of a structure.
type fixture struct {
	kind     uint16
	grounded bool
	open     bool
	corner   nav.Cell
}

func (u actor) fixture() fixture {
	return fixture{u.Type, u.grounded(), u.YardOpen, u.kind.anchor(u.at())}
}

// samePlacing compares all that rebuildGround reads of a feature.
func samePlacing(a, b feature) bool {
	return a.ID == b.ID && a.Type == b.Type && a.CellX == b.CellX && a.CellZ == b.CellZ
}

// groundWrites counts the writes to the ground. The layers count their own, so no caller can forget to.
func (w *World) groundWrites() uint64 { return w.solids.Writes() + w.featureAt.Writes() }

// rebuildGround makes the ground what it would be if it were built from nothing.
func (w *World) rebuildGround() {
	for class := range w.grounds {
		w.grounds[class].charted = false
	}
	origin := &w.origin
	if origin.writes == w.groundWrites() && origin.adopt(w.features) && w.hasStructures(origin.structures) {
		return
	}
	w.solids.Clear()
	w.featureAt.Clear()
	origin.structures, origin.features = origin.structures[:0], append(origin.features[:0], w.features...)
	for i := range w.units {
		if u := w.actor(i); !u.kind.Mobile {
			w.stamp(u, 1)
			origin.structures = append(origin.structures, u.fixture())
		}
	}
	for i := range w.features {
		w.stampFeature(&w.features[i], 1)
	}
	origin.writes = w.groundWrites()
}

// hasRows reports whether some features are those of the origin in every field, as they mostly are.
func (o *groundOrigin) hasRows(features []feature) bool {
	return bytes.Equal(state.Bytes(features), state.Bytes(o.features))
}

// adopt takes the rows of some features if they lie just as its own do, and reports whether they do.
func (o *groundOrigin) adopt(features []feature) bool {
	if o.hasRows(features) {
		return true
	}
	same := slices.EqualFunc(features, o.features, samePlacing)
	if same {
		copy(o.features, features)
	}
	return same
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
