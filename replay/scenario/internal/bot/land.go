package bot

import (
	"cmp"
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/replay/scenario/internal/site"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// land is what a bot works out once about the game and the map.
type land struct {
	*defs.Map
	atlas     *Atlas
	home      fixed.Vec2
	roles     []role      // by unit type
	deposits  []site.Rect // where metal is richest, nearest to home first
	threatens []bool      // by unit type: it can harm what is on land
	regions   [][]*region // by unit type: those at home, or nil until it is asked about
}

// survey takes the side's commander, or else its oldest unit, for its home. It
// returns nil if the side has no units.
func survey(w *sim.World, side uint8, atlas *Atlas) *land {
	var l *land
	for u := range w.Units() {
		if u.Side == side && (l == nil || u.Type.Commander) {
			l = &land{Map: w.Map(), atlas: atlas, home: u.Pos.Flat()}
		}
	}
	if l == nil {
		return nil
	}
	for _, t := range w.Game().Units {
		l.roles = append(l.roles, l.classify(t))
		l.threatens = append(l.threatens, site.LandRange(t) > 0)
	}
	l.regions = make([][]*region, len(l.roles))
	l.findDeposits()
	return l
}

// findDeposits picks the richest patches of metal, leaving room between them.
// Where metal lies evenly, that makes a lattice around home.
func (l *land) findDeposits() {
	const size, gap, most = 3, 5, 200
	richest := int(slices.Max(l.Metal))
	type patch struct {
		site.Rect
		metal    int
		distance fixed.Num
	}
	var patches []patch
	for i, metal := range l.Metal {
		x, z := int32(i)%l.Width, int32(i)/l.Width
		r := site.Rect{X0: x - 1, Z0: z - 1, X1: x - 1 + size, Z1: z - 1 + size}
		if metal == 0 || int(metal) < richest/3 || !r.Grown(1).On(l.Map) {
			continue
		}
		p := patch{Rect: r, distance: r.Middle().Sub(l.home).Len()}
		for cell := range r.Cells(l.Map) {
			p.metal += int(l.Metal[cell])
		}
		patches = append(patches, p)
	}
	slices.SortStableFunc(patches, func(a, b patch) int {
		return cmp.Or(b.metal-a.metal, cmp.Compare(a.distance, b.distance))
	})
	for _, p := range patches {
		if len(l.deposits) < most && !slices.ContainsFunc(l.deposits, p.Grown(gap).Overlaps) {
			l.deposits = append(l.deposits, p.Rect)
		}
	}
	slices.SortStableFunc(l.deposits, func(a, b site.Rect) int {
		return cmp.Compare(a.Middle().Sub(l.home).Len(), b.Middle().Sub(l.home).Len())
	})
}

// reaches reports whether a mobile type could get from home to about a point,
// going by the terrain alone.
func (l *land) reaches(t *defs.Unit, at fixed.Vec2) bool {
	if t.CanFly {
		return true
	}
	if l.regions[t.Index] == nil {
		l.regions[t.Index] = l.atlas.regionsAt(l.Map, terrainClass(t), cellAt(l.home).Grown(1))
	}
	cell := cellAt(at)
	for _, r := range l.regions[t.Index] {
		if r.touches(cell.X0, cell.Z0) {
			return true
		}
	}
	return false
}

// terrainClass returns what the terrain asks of a type, whatever its size.
func terrainClass(t *defs.Unit) defs.MoveClass {
	class := t.Ground()
	class.FootprintX, class.FootprintZ = 0, 0
	return class
}

// nears reports whether a soldier could get within half its range of a point.
func (l *land) nears(t *defs.Unit, at fixed.Vec2) bool {
	const directions = 8
	for n := range directions {
		offset := fixed.Along(fixed.Angle(n*fullTurn/directions), min(site.LandRange(t)/2, closeRange))
		if l.reaches(t, at.Add(offset)) {
			return true
		}
	}
	return l.reaches(t, at)
}

func cellAt(at fixed.Vec2) site.Rect {
	x, z := at.X.Floor()/site.Cell, at.Z.Floor()/site.Cell
	return site.Rect{X0: x, Z0: z, X1: x + 1, Z1: z + 1}
}

// toward returns the point that lies a distance from home, toward the map's middle.
func (l *land) toward(distance int32) fixed.Vec2 {
	way := site.Rect{X1: l.Width, Z1: l.Height}.Middle().Sub(l.home)
	return l.home.Add(fixed.Along(way.Heading(), min(fixed.FromInt(distance), way.Len())))
}
