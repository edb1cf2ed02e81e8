// Package bot is the computer player. It knows no unit by name: it sorts a
// game's build menus by what each type does and costs.
//
// It reads the whole world, fog or not, and acts only through orders. It never
// ranges over a map, so its orders depend on nothing but the worlds it is shown.
package bot

import (
	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay/scenario/internal/site"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

const (
	second = sim.TicksPerSecond
	minute = 60 * second
)

// Mind is one side's bot.
type Mind struct {
	side  uint8
	atlas *Atlas
	land  *land // nil until the side has been seen with a unit

	jobs     map[uint32]job    // by builder: what it was last sent to build
	rallied  map[uint32]bool   // factories that have been given a rally point
	raiders  map[uint32]bool   // soldiers that have been sent out; they never come back
	raidedAt uint32            // the tick at which the last wave set out
	fares    map[uint32]uint32 // by transport: the soldier that it has been sent for
	ferried  map[uint32]bool   // soldiers that have had their ride

	mark     mark
	markedAt uint32 // the tick of the last change to it
	trouble  string

	last *turn // the previous turn, whose slices the next one reuses
}

// New returns a bot that knows nothing yet.
func New(side uint8, atlas *Atlas) *Mind {
	return &Mind{
		side: side, atlas: atlas, jobs: map[uint32]job{}, rallied: map[uint32]bool{},
		fares: map[uint32]uint32{}, ferried: map[uint32]bool{},
	}
}

// turn is one round of thinking: what the bot saw, and what it has decided.
type turn struct {
	*Mind
	w     *sim.World
	stock sim.SideInfo
	dice  uint32

	builders, factories, soldiers []sim.UnitInfo // the side's finished units
	ferries, switches, stockpiles []sim.UnitInfo // likewise; switches are structures that can be turned off
	aboard                        []sim.UnitInfo // the side's units on a transport
	frames                        []sim.UnitInfo // the side's unfinished structures
	enemies                       []sim.UnitInfo
	threats                       []fixed.Vec2 // the positions of enemies that can harm a builder
	plots                         []site.Rect  // anyone's structures, and the sites of jobs
	have, coming                  [roles]int   // the side's units by role, and how many of those are unfinished
	now                           mark
	goal                          fixed.Vec2 // the position of the enemy to march on, or else home
	prey                          *defs.Unit // that enemy's type, or nil

	orders []order.Order
}

// Think returns the orders for w. Sides think on different ticks of a second.
func (m *Mind) Think(w *sim.World) []order.Order {
	if w.Tick()%second != uint32(m.side)%second || int(m.side) >= w.Sides() {
		return nil
	}
	if _, over := w.Winner(); over || w.Side(m.side).Defeated {
		return nil
	}
	if m.land == nil {
		m.land = survey(w, m.side, m.atlas)
		if m.land == nil {
			return nil
		}
		m.markedAt = w.Tick()
	}
	t := &turn{Mind: m, w: w, stock: w.Side(m.side), dice: w.Tick()*sim.MaxSides + uint32(m.side)}
	if m.last != nil {
		t.enemies, t.threats = m.last.enemies[:0], m.last.threats[:0]
		t.plots = m.last.plots[:0]
	}
	m.last = t
	t.look()
	t.runBuilders()
	t.runFactories()
	t.runFerries()
	t.runArmy()
	t.runSwitches()
	t.runStockpiles()
	t.reviewProgress()
	return t.orders
}

func (t *turn) look() {
	var hostile [sim.MaxSides]bool
	for side := range uint8(t.w.Sides()) {
		hostile[side] = t.w.Side(side).Team != t.stock.Team
	}
	for u := range t.w.Units() {
		if !u.Type.Mobile {
			t.plots = append(t.plots, plotOf(u.Type, u.Pos.Flat()))
		}
		switch {
		case u.Carrier != 0 && u.Side == t.side:
			t.aboard = append(t.aboard, u)
		case u.Carrier != 0:
		case u.Side == t.side:
			t.enlist(u)
		case hostile[u.Side]:
			t.enemies = append(t.enemies, u)
			if t.land.threatens[u.Type.Index] {
				t.threats = append(t.threats, u.Pos.Flat())
			}
		}
	}
	t.goal = t.land.home
	if enemy, ok := t.quarry(t.goal); ok {
		t.goal, t.prey = enemy.Pos.Flat(), enemy.Type
	}
	for _, b := range t.builders {
		if j, ok := t.jobs[b.ID]; ok && b.Orders > 0 && !t.begun(j) {
			t.plan(j)
		}
	}
}

func (t *turn) enlist(u sim.UnitInfo) {
	r := t.land.roleOf(u.Type)
	t.have[r]++
	t.now.units++
	t.now.workLeft += int64(u.WorkLeft)
	if u.WorkLeft > 0 {
		t.coming[r]++
		if !u.Type.Mobile {
			t.frames = append(t.frames, u)
		}
		return
	}
	if u.Type.OnOffable && !u.Type.Mobile && !u.Type.Factory {
		t.switches = append(t.switches, u)
	}
	if stockpileSlot(u.Type) >= 0 {
		t.stockpiles = append(t.stockpiles, u)
	}
	switch r {
	case ferry:
		t.ferries = append(t.ferries, u)
	case builder:
		t.builders = append(t.builders, u)
	case factory:
		t.factories = append(t.factories, u)
	case soldier:
		t.soldiers = append(t.soldiers, u)
	}
}

func (t *turn) give(o order.Order) { t.orders = append(t.orders, o) }

// roll returns a number below n. The bot has its own random numbers, because a draw
// from one of the world's streams would change the world.
func (t *turn) roll(n int) int {
	const diceBits, mixShift, mixFactor, mixStep = 32, 15, 0x2c1b3c6d, 0x9e3779b9
	t.dice = (t.dice^t.dice>>mixShift)*mixFactor + mixStep
	return int(uint64(t.dice) * uint64(n) >> diceBits)
}

// nearest returns the unit closest to a point among those that pass a test.
func nearest(
	units []sim.UnitInfo, to fixed.Vec2, within fixed.Num, pass func(sim.UnitInfo) bool,
) (best sim.UnitInfo, found bool) {
	for i := range units {
		if gap := units[i].Pos.Flat().Sub(to); gap.Within(within) && pass(units[i]) {
			best = units[i]
			found = true
			within = gap.Len() - 1
		}
	}
	return best, found
}

const anywhere = fixed.Num(1<<31 - 1)
