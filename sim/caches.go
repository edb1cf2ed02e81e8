package sim

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/internal/nav"
)

// caches are pure functions of the tables, kept up to date as those change.
// CheckCaches holds them to that.
type caches struct {
	index     unitIndex
	grid      grid
	movers    nav.Layer    // cells under mobile units that stand on the map
	solids    nav.Layer    // cells under structures and blocking features
	featureAt nav.IDMap    // the feature that covers each cell
	grounds   []classCache // by class, charted on first use
	origin    groundOrigin // of those three
	matchedAt uint64       // the writes to featureAt and to the twin's, when CheckCaches last found them equal
	ownCharts charts       // the board's, and those that this world has needed since
	census    census
	agenda    agenda

	// widest is at least the radius of every unit and of its volume. Searches widen by it and then
	// test each unit exactly, so it does no harm that it never shrinks.
	widest fixed.Num
}

// census counts units, mostly so that phases can skip a table with no work.
type census struct {
	units    [MaxSides]int32
	aircraft int32
	pads     int32
	upgrades int32
}

// count adds a unit to the census (n = 1) or takes it off (n = -1).
func (w *World) count(u actor, n int32) {
	c := &w.census
	w.widest = max(w.widest, u.kind.radius, u.kind.bound)
	c.units[u.Side] += n
	if u.kind.flies {
		c.aircraft += n
	}
	if u.kind.AirBase {
		c.pads += n
	}
	if u.kind.TargetingUpgrade {
		c.upgrades += n
	}
}

type classCache struct {
	passable *nav.Bitmap // cells that suit the class, whatever stands on them
	fits     nav.Ground  // anchors where its footprint is all passable and not solid
	charted  bool        // fits is kept up to date; until then it means nothing
	fittedAt uint64      // if fits is just as chart left it, one more than the writes to the solids then
}

func (w *World) newCaches() caches {
	t := w.terrain
	return caches{
		grid:      newGrid(t),
		movers:    nav.NewLayer(t.Width, t.Height),
		solids:    nav.NewLayer(t.Width, t.Height),
		featureAt: nav.NewIDMap(t.Width, t.Height),
		grounds:   make([]classCache, len(w.classes)),
		ownCharts: slices.Clone(w.charts),
	}
}

// fits returns the anchors at which a kind could stand but for mobile units.
func (w *World) fits(k *kind) *nav.Ground {
	if !w.grounds[k.class].charted {
		w.chart(k.class)
	}
	return &w.grounds[k.class].fits
}

func (w *World) chart(class int) {
	c := &w.grounds[class]
	if c.passable == nil {
		c.passable, c.fits = w.passable(w.ownCharts, class), nav.NewGround(w.terrain.Width, w.terrain.Height)
	}
	c.charted = true
	if now := w.solids.Writes() + 1; c.fittedAt != now {
		w.refitClass(class, w.terrain.area())
		c.fittedAt = now
	}
}

// refit brings every class that is in use up to date with a change of solids within area.
func (w *World) refit(area nav.Rect) {
	for class := range w.grounds {
		if w.grounds[class].charted {
			w.refitClass(class, area)
		}
	}
}

func (w *World) refitClass(class int, area nav.Rect) {
	c, size := &w.grounds[class], &w.classes[class]
	c.fittedAt = 0
	c.fits.Fit(c.passable, &w.solids.Bitmap, size.FootprintX, size.FootprintZ, area)
}

// reindex rebuilds the caches that hold positions in the unit table.
func (w *World) reindex() {
	w.index.rebuild(w.units)
	w.grid.rebuild(w.units)
}

func (w *World) rebuildCaches() {
	w.reindex()
	w.agenda.rebuild(w.units)
	w.recount()
	w.rebuildGround()
}

// recount rebuilds the census and the layer of mobile units.
func (w *World) recount() {
	w.movers.Clear()
	w.census, w.widest = census{}, 0
	for i := range w.units {
		u := w.actor(i)
		w.count(u, 1)
		if u.kind.Mobile {
			w.stamp(u, 1)
		}
	}
}
