package sim

import (
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/sim/internal/nav"
)

// CheckCaches rebuilds every cache from the tables, and returns an error that
// names the first entry that differs from the one in use. It changes nothing.
func (w *World) CheckCaches() error {
	twin := w.rebuiltTwin()
	for _, c := range []struct{ name, entry string }{
		{"unit index", w.index.staleEntry(w.units)},
		{"agenda", w.staleAgenda()},
		{"spatial grid", w.grid.staleEntry(w.units)},
		{"unit occupancy", staleCell(w.movers.Differs(&twin.movers))},
		{"solid occupancy", staleCell(w.solids.Differs(&twin.solids))},
		{"feature map", staleCell(w.featureAt.Differs(&twin.featureAt))},
		{"census", w.staleCount(twin)},
		{"passability", w.stalePassability(twin)},
	} {
		if c.entry != "" {
			return fmt.Errorf("the %s cache differs from one rebuilt from the tables, in %s", c.name, c.entry)
		}
	}
	return nil
}

// reference is a second set of caches, which is only ever built from nothing.
type reference struct {
	World
	builtFrom, now []fixture
}

// fixture is all that rebuildGround reads of a structure or a feature.
type fixture struct {
	id       uint32
	kind     uint16
	grounded bool
	open     bool
	corner   nav.Cell
}

// rebuiltTwin returns a world with w's tables and caches of its own. The ground takes longest to
// rebuild and seldom changes, so that is kept for as long as all that it follows from is the same.
func (w *World) rebuiltTwin() *World {
	if w.reference == nil {
		w.reference = &reference{World: World{board: w.board, caches: w.newCaches()}}
	}
	r := w.reference
	r.units, r.features = w.units, w.features
	r.recount()
	r.now = w.appendFixtures(r.now[:0])
	if !slices.Equal(r.now, r.builtFrom) {
		r.rebuildGround()
		r.builtFrom, r.now = r.now, r.builtFrom
	}
	return &r.World
}

func (w *World) appendFixtures(list []fixture) []fixture {
	for i := range w.units {
		if u := w.actor(i); !u.kind.Mobile {
			list = append(list, fixture{0, u.Type, u.grounded(), u.YardOpen, u.footprint().Cell})
		}
	}
	for i := range w.features {
		f := &w.features[i]
		list = append(list, fixture{id: f.ID, kind: f.Type, corner: nav.Cell{X: int32(f.CellX), Z: int32(f.CellZ)}})
	}
	return list
}

func staleCell(c nav.Cell, differs bool) string {
	if !differs {
		return ""
	}
	return fmt.Sprintf("cell (%d, %d)", c.X, c.Z)
}

func (w *World) staleCount(twin *World) string {
	for side, n := range w.census.units {
		if n != twin.census.units[side] {
			return fmt.Sprint("the count of the units of side ", side)
		}
	}
	switch {
	case w.census.aircraft != twin.census.aircraft:
		return "the count of aircraft"
	case w.census.factories != twin.census.factories:
		return "the count of factories"
	case w.census.upgrades != twin.census.upgrades:
		return "the count of targeting upgrades"
	case w.census != twin.census:
		return "the count of pads"
	case w.widest < twin.widest:
		return "the widest radius"
	}
	return ""
}

func (w *World) stalePassability(twin *World) string {
	for class := range w.grounds {
		c := &w.grounds[class]
		if !c.charted {
			continue
		}
		if !twin.grounds[class].charted {
			twin.chart(class)
		}
		if cell := staleCell(c.fits.Differs(&twin.grounds[class].fits)); cell != "" {
			size := &w.classes[class]
			return fmt.Sprintf("%s for a footprint of %d by %d", cell, size.FootprintX, size.FootprintZ)
		}
	}
	return ""
}
