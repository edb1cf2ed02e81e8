// Package random makes up matches: a map, a start, and orders that mostly make sense.
//
// Each match leaves out many of the unit types and kinds of order, so that the rest have room
// to run their course. With all of them in every match, a fight would end most things early.
package random

import (
	"math/rand/v2"
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// Match is the inputs of a run. Its orders are fixed up to some tick, and a [Player] generates
// the rest. Only those later orders ever change, so matches share everything else.
type Match struct {
	Game   *defs.Game
	Map    *defs.Map
	Setup  sim.Setup
	Ticks  uint32
	Orders [][]order.Order // of each tick from 1 on

	types []*defs.Unit // the unit types that this match uses
}

// MaxTicks is the length of the longest match.
const MaxTicks = 4500

// New makes up a match, in a game that has at least one unit type.
func New(r *rand.Rand, game *defs.Game) (*Match, error) {
	d := dice{r}
	m := &Match{Game: game, Map: newMap(d, game), Ticks: pick[uint32](d, 300, 600, 600, 900, 900, 1800)}
	m.types = chooseTypes(d, game)
	m.Setup.Seed = d.Uint32()
	m.seatSides(d)
	empty, err := sim.New(game, m.Map, m.Setup)
	if err != nil {
		return nil, err
	}
	m.placeUnits(d, empty)
	if d.oneIn(10) {
		m.Setup.UnitLimit = m.largestSide() + d.Int32N(3)
	}
	if d.oneIn(5) {
		m.Setup.Victory = pick(d, sim.LastStanding, sim.LastCommander)
	}
	m.Setup.Sight = pick(d, "", "", sim.TerrainSight, sim.CircularSight)
	m.Setup.Mapped = d.oneIn(8)
	return m, nil
}

// Branch returns a match that is this one up to a tick, and goes on differently.
func (m *Match) Branch(r *rand.Rand, tick uint32) *Match {
	branch := *m
	branch.Orders = slices.Clone(m.Orders[:tick])
	branch.Ticks = min(tick+pick[uint32](dice{r}, 300, 600, 900), MaxTicks)
	return &branch
}

// traits are abilities that change how a type plays. Some are rare in a large game, so a uniform
// choice of types would seldom include them.
var traits = []func(*defs.Unit) bool{
	func(t *defs.Unit) bool { return t.CanLoad },
	func(t *defs.Unit) bool { return t.CanFly },
	func(t *defs.Unit) bool { return t.Builder && t.Mobile },
	func(t *defs.Unit) bool { return t.Builder && !t.Mobile },
	func(t *defs.Unit) bool { return t.CanResurrect || t.CanCapture },
	func(t *defs.Unit) bool { return t.CanCloak || t.Kamikaze || t.RadarJam > 0 },
	func(t *defs.Unit) bool { return t.Class.MinWaterDepth > 0 || t.CanHover },
	func(t *defs.Unit) bool { return t.OnOffable || t.EnergyUse > 0 },
	carrying(func(w *defs.Weapon) bool { return w.Paralyzer }),
	carrying(func(w *defs.Weapon) bool { return w.Flight == defs.Ballistic }),
	carrying(func(w *defs.Weapon) bool { return w.Guidance }),
	stockpiles,
}

var (
	armed      = carrying(func(w *defs.Weapon) bool { return w.Launcher != defs.NoLauncher })
	stockpiles = carrying(func(w *defs.Weapon) bool { return w.Stockpile })
)

func carrying(suits func(*defs.Weapon) bool) func(*defs.Unit) bool {
	return func(t *defs.Unit) bool { return t.HasWeapon(suits) }
}

func chooseTypes(d dice, game *defs.Game) (types []*defs.Unit) {
	for range d.between(1, 3) {
		trait := pick(d, traits...)
		types = append(types, prefer(d, game.Units, trait), prefer(d, game.Units, trait))
	}
	for range pick(d, 1, 3, 6, 20) {
		types = append(types, pick(d, game.Units...))
	}
	return types
}

// seatSides makes some sides poor, so that their economies stall.
func (m *Match) seatSides(d dice) {
	sides := pick(d, 2, 2, 2, 3, 4)
	teams := pick(d, 1, 2, 2, sides, sides, sides)
	for side := range sides {
		m.Setup.Sides = append(m.Setup.Sides, sim.Side{
			Team:   uint8(side % teams),
			Metal:  pick[int32](d, 0, 50, 1000, 100_000, 100_000),
			Energy: pick[int32](d, 0, 200, 1000, 1_000_000, 1_000_000),

			Difficulty: pick(d, "", "", "", sim.Easy, sim.Medium, sim.Hard),
		})
	}
}

// placeUnits gathers each side round a camp, which may be as wide as the map.
func (m *Match) placeUnits(d dice, empty *sim.World) {
	camps := make([]fixed.Vec2, len(m.Setup.Sides))
	for side := range camps {
		camps[side] = anywhere(d, m.Map)
	}
	spread := pick[int32](d, 6, 12, 24, 48)
	for range pick(d, 6, 12, 20, 20, 30, 30, 50, 120) {
		t, side := pick(d, m.types...), d.IntN(len(camps))
		m.Setup.Units = append(m.Setup.Units, sim.Placement{
			Type:    t.Name,
			Side:    uint8(side),
			At:      findSite(d, empty, t, camps[side], spread),
			Heading: fixed.Angle(d.Uint32()),
		})
	}
}

// findSite looks ever further from a point for a place where a type can stand. If it finds
// none, it returns one where the type cannot.
func findSite(d dice, w *sim.World, t *defs.Unit, near fixed.Vec2, cells int32) (at fixed.Vec2) {
	const tries = 24
	for try := range int32(tries) {
		at = around(d, w.Map(), near, cells+try)
		if w.CanBuild(t, at) {
			break
		}
	}
	return at
}

func (m *Match) largestSide() int32 {
	var units [sim.MaxSides]int32
	for _, u := range m.Setup.Units {
		units[u.Side]++
	}
	return slices.Max(units[:])
}
