package sim

import (
	"fmt"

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
		{"feature map", w.staleFeatureCell(twin)},
		{"census", w.staleCount(twin)},
		{"passability", w.stalePassability(twin)},
	} {
		if c.entry != "" {
			return fmt.Errorf("the %s cache differs from one rebuilt from the tables, in %s", c.name, c.entry)
		}
	}
	return nil
}

// rebuiltTwin returns a world with w's units and features, and caches that are only ever rebuilt.
func (w *World) rebuiltTwin() *World {
	if w.twin == nil {
		w.twin = &World{board: w.board, caches: w.newCaches()}
	}
	twin := w.twin
	twin.units, twin.features = w.units, w.features
	twin.recount()
	twin.rebuildGround()
	return twin
}

func staleCell(c nav.Cell, differs bool) string {
	if !differs {
		return ""
	}
	return fmt.Sprintf("cell (%d, %d)", c.X, c.Z)
}

// staleFeatureCell compares the feature maps, which are large, unless neither has been written to since
// they were last found equal.
func (w *World) staleFeatureCell(twin *World) string {
	writes := w.featureAt.Writes() + twin.featureAt.Writes()
	if writes == w.matchedAt {
		return ""
	}
	cell := staleCell(w.featureAt.Differs(&twin.featureAt))
	if cell == "" {
		w.matchedAt = writes
	}
	return cell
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
		twin.chart(class)
		if cell := staleCell(c.fits.Differs(&twin.grounds[class].fits)); cell != "" {
			size := &w.classes[class]
			return fmt.Sprintf("%s for a footprint of %d by %d", cell, size.FootprintX, size.FootprintZ)
		}
	}
	return ""
}
