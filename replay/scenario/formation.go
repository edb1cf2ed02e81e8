package scenario

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay/scenario/internal/site"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// The benchmark scenes put blocks of light tanks on a flat map. Published
// timings depend on these figures, which are in world units.
const (
	lightTank  = "jackal"
	spacing    = 48
	westEdge   = 512
	northFront = 3896 // the first row of side 0, whose other rows lie north of it
	southFront = 4296 // the first row of side 1
	advance    = 2048
	mazeGoal   = 5400
	goalGap    = 36 // between the rows of the maze's goals

	smallMapCells = 512
	largeMapCells = 1536
	smallMapUnits = 10_000
	largeMapShift = 8192 // added to every z on the large map
)

// formation is the layout that the benchmark scenes share.
type formation struct {
	*Scenario
	unit           *defs.Unit
	count, columns int32
	shift          int32
}

// newFormation makes room for the units, split among that many sides.
func newFormation(s *Scenario, opts Options, sides int32) (*formation, error) {
	if opts.Units < 0 || opts.Units > sim.MaxUnits {
		return nil, fmt.Errorf("%d units is out of range; use 1 to %d", opts.Units, sim.MaxUnits)
	}
	f := &formation{Scenario: s, unit: tankOf(s.Game), count: int32(cmp.Or(opts.Units, 100))}
	if f.unit == nil {
		return nil, errors.New("the game has no small armed land unit; try the scene melee")
	}
	f.columns = squareSide(f.count)
	lastRow := (f.count - 1) / sides / f.columns
	cells := int32(smallMapCells)
	if f.count > smallMapUnits || mazeGoal+goalGap*lastRow >= cells*site.Cell {
		cells, f.shift = largeMapCells, largeMapShift
	}
	if spacing*(lastRow+1) > northFront+f.shift {
		return nil, fmt.Errorf("%d units do not fit on the map in one block; use fewer, or the scene battle", f.count)
	}
	s.Setup.Sides = twoSides(1000)[:sides]
	return f, s.openMap(cmp.Or(opts.Map, flatMap), cells, cells, opts)
}

// tankOf returns the light tank, or else the game's nearest thing to it: its
// cheapest armed land unit that fits the formation.
func tankOf(game *defs.Game) *defs.Unit {
	if t := game.Unit(lightTank); t != nil {
		return t
	}
	var best *defs.Unit
	for _, t := range game.Units {
		small := max(t.Class.FootprintX, t.Class.FootprintZ)*site.Cell < spacing
		if small && t.Mobile && !t.CanFly && !site.NeedsWater(t) && site.LandRange(t) > 0 &&
			(best == nil || t.MetalCost < best.MetalCost) {
			best = t
		}
	}
	return best
}

// block places n units for a side. If goal is not nil, each gets an order of
// its own on the first tick, to go to the z that goal gives for its row.
func (f *formation) block(side uint8, n int32, kind order.Kind, goal func(row, z int32) int32) {
	for i := range n {
		row, x := i/f.columns, westEdge+spacing*(i%f.columns)
		z, heading := northFront-spacing*row, fixed.Half
		if side == 1 {
			z, heading = southFront+spacing*row, 0
		}
		id := f.addUnit(f.unit, side, point(x, z+f.shift), heading)
		if goal != nil {
			f.give(1, order.Order{Kind: kind, UnitIDs: []uint32{id}, Target: point(x, goal(row, z)+f.shift)})
		}
	}
}

func southward(_, z int32) int32 { return z + advance }
func northward(_, z int32) int32 { return z - advance }

func idle(s *Scenario, opts Options) error {
	f, err := newFormation(s, opts, 1)
	if err != nil {
		return err
	}
	f.block(0, f.count, 0, nil)
	return nil
}

func march(s *Scenario, opts Options) error {
	f, err := newFormation(s, opts, 1)
	if err != nil {
		return err
	}
	f.block(0, f.count, order.Move, southward)
	return nil
}

func battle(s *Scenario, opts Options) error {
	f, err := newFormation(s, opts, 2)
	if err != nil {
		return err
	}
	f.block(0, f.count-f.count/2, order.Patrol, southward)
	f.block(1, f.count/2, order.Patrol, northward)
	return nil
}

func maze(s *Scenario, opts Options) error {
	if opts.Map != "" {
		return errors.New("it has a map of its own; march takes any map")
	}
	f, err := newFormation(s, opts, 1)
	if err != nil {
		return err
	}
	s.Ticks = 7200
	const thickness, gapWidth = 4, 32
	m := s.Map
	m.Name, m.Void = "maze", make([]bool, len(m.Heights))
	for _, wall := range []struct{ row, gap int32 }{{256, 96}, {288, 32}, {320, 96}} {
		first := (wall.row + f.shift/site.Cell) * m.Width
		for i := range thickness * m.Width {
			x := i % m.Width
			m.Void[first+i] = x < wall.gap || x >= wall.gap+gapWidth
		}
	}
	f.block(0, f.count, order.Move, func(row, _ int32) int32 { return mazeGoal + goalGap*row })
	return nil
}
