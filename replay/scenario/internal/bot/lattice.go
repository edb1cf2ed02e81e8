package bot

import (
	"math/bits"

	"github.com/kbot-replay/kbot-replay/replay/scenario/internal/site"
)

const (
	latticeStep  = 2 // cells from one site to the next
	latticeRings = baseCells / latticeStep
	latticeSide  = 2*latticeRings + 1 // it must be at most 64
)

// lattice is a square grid of candidate sites for a structure, with a bit set for each that is ruled
// out. A failing search would test thousands of sites, so obstacles rule them out a row at a time.
type lattice [latticeSide]uint64

// exclude rules out each site at which the structure would overlap an obstacle. ground is the area
// that it needs at the middle site.
func (l *lattice) exclude(ground site.Rect, obstacles []site.Rect) {
	all := ground.Grown(baseCells)
	for _, o := range obstacles {
		if !all.Overlaps(o) {
			continue
		}
		west, east := stepsTo(o.X0-ground.X1+1), stepsTo(o.X1-ground.X0)
		for row := stepsTo(o.Z0 - ground.Z1 + 1); row < stepsTo(o.Z1-ground.Z0); row++ {
			l[row] |= 1<<east - 1<<west
		}
	}
}

// stepsTo returns the first row or column that is at least so many cells past the middle one.
func stepsTo(cells int32) int32 {
	return min(max(cells+baseCells+latticeStep-1, 0)/latticeStep, latticeSide)
}

// first returns the site that passes a test and comes first in the order of [site.Rect.Around].
func (l *lattice) first(middle site.Rect, suits func(site.Rect) bool) (best site.Rect, found bool) {
	within := int32(latticeRings) // the rings that can still hold a better one
	for z := int32(-latticeRings); z <= within; z++ {
		for left := ^l[z+latticeRings] & (1<<latticeSide - 1); left != 0; left &= left - 1 {
			x := int32(bits.TrailingZeros64(left)) - latticeRings
			dx, dz := x*latticeStep, z*latticeStep
			at := site.Rect{X0: middle.X0 + dx, Z0: middle.Z0 + dz, X1: middle.X1 + dx, Z1: middle.Z1 + dz}
			if ring := max(x, -x, z, -z); ring <= within && suits(at) {
				best, found = at, true
				within = ring - 1
			}
		}
	}
	return best, found
}
