package bot

import (
	"cmp"
	"math"
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/replay/scenario/internal/site"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/gamedata"
)

// land is what a bot works out once about the game and the map.
type land struct {
	*gamedata.Map
	home      fixed.Vec2
	roles     []role                        // by unit type
	deposits  []site.Rect                   // where metal is richest, nearest to home first
	threatens []bool                        // by unit type: it can harm what is on land
	reach     map[gamedata.MoveClass][]bool // by cell: it is beside one that can be reached
	reachOf   [][]bool                      // the same by unit type
}

// survey takes the side's commander, or else its oldest unit, for its home. It
// returns nil if the side has no units.
func survey(w *sim.World, side uint8) *land {
	var l *land
	for u := range w.Units() {
		if u.Side == side && (l == nil || u.Type.Commander) {
			l = &land{Map: w.Map(), home: u.Pos.Flat(), reach: map[gamedata.MoveClass][]bool{}}
		}
	}
	if l == nil {
		return nil
	}
	for _, t := range w.Game().Units {
		l.roles = append(l.roles, l.classify(t))
		l.threatens = append(l.threatens, site.LandRange(t) > 0)
	}
	l.reachOf = make([][]bool, len(l.roles))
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
func (l *land) reaches(t *gamedata.Unit, at fixed.Vec2) bool {
	if t.CanFly {
		return true
	}
	if l.reachOf[t.Index] == nil {
		l.reachOf[t.Index] = l.chart(t)
	}
	// The chart has a margin of one cell.
	x, z := cellAt(at).X0+1, cellAt(at).Z0+1
	return x >= 0 && z >= 0 && x < l.Width+2 && z < l.Height+2 && l.reachOf[t.Index][z*(l.Width+2)+x]
}

func (l *land) chart(t *gamedata.Unit) []bool {
	class := t.Class
	class.FootprintX, class.FootprintZ = 0, 0
	if t.CanHover || t.Floater { // neither the depth nor the sea bed matters
		class.MaxWaterDepth, class.MaxWaterSlope = math.MaxUint8, math.MaxUint8
	}
	if l.reach[class] == nil {
		l.reach[class] = l.widen(l.flood(class))
	}
	return l.reach[class]
}

// widen marks the cells of the map, and of a margin round it, that are on or beside a marked one.
func (l *land) widen(marked []bool) []bool {
	width := int(l.Width) + 2
	wide, all := make([]bool, width*int(l.Height+2)), slices.Repeat([]bool{true}, width)
	for z := range int(l.Height) {
		row := marked[z*int(l.Width):][:l.Width]
		for x := 0; x < len(row); x++ {
			start := x
			for x < len(row) && row[x] {
				x++
			}
			for below := z; x > start && below < z+3; below++ {
				copy(wide[below*width+start:], all[:x-start+2])
			}
		}
	}
	return wide
}

// nears reports whether a soldier could get within half its range of a point.
func (l *land) nears(t *gamedata.Unit, at fixed.Vec2) bool {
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

// flood marks the cells that a class can walk to from home.
func (l *land) flood(class gamedata.MoveClass) []bool {
	open, reached := l.passable(class), make([]bool, len(l.Heights))
	var pending []int32
	visit := func(i int32) {
		if i >= 0 && open[i] {
			open[i], reached[i] = false, true
			pending = append(pending, i)
		}
	}
	for i := range cellAt(l.home).Grown(1).Cells(l.Map) {
		visit(i)
	}
	for len(pending) > 0 {
		i := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		visit(i - l.Width)
		visit(i + l.Width)
		visit(i - 1)
		visit(i + 1)
	}
	return reached
}

// passable marks no cell along the south and east edges, so a flood stays on the map.
func (l *land) passable(class gamedata.MoveClass) []bool {
	open, h := make([]bool, len(l.Heights)), l.Heights
	for i := range (site.Rect{X1: l.Width - 1, Z1: l.Height - 1}).Cells(l.Map) {
		low := min(int32(h[i]), int32(h[i+1]), int32(h[i+l.Width]), int32(h[i+l.Width+1]))
		high := max(int32(h[i]), int32(h[i+1]), int32(h[i+l.Width]), int32(h[i+l.Width+1]))
		open[i] = class.Suits(low, high, l.SeaLevel) && (l.Void == nil || !l.Void[i])
	}
	return open
}

// toward returns the point that lies a distance from home, toward the map's middle.
func (l *land) toward(distance int32) fixed.Vec2 {
	way := site.Rect{X1: l.Width, Z1: l.Height}.Middle().Sub(l.home)
	return l.home.Add(fixed.Along(way.Heading(), min(fixed.FromInt(distance), way.Len())))
}
