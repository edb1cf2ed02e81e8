package scenario

import (
	"cmp"
	"maps"
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay/scenario/internal/site"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// TypeSummary sums up what the finished units of one type did in a match.
type TypeSummary struct {
	Type   string `json:"type"`
	Units  int    `json:"units"`
	Lost   int    `json:"lost"`
	Shots  int    `json:"shots"`
	Damage int64  `json:"damage"` // done to others

	NeverFired   []uint32 `json:"neverFired"`   // the ids of armed units
	NeverArrived []uint32 `json:"neverArrived"` // the ids of units that gave up a move, died on it, or never ended it
}

// career is what one unit has done so far.
type career struct {
	unit           *defs.Unit
	finished, lost bool
	shots          int
	damage         int64
	gaveUpMove     bool
}

// careers follows every unit of a match.
type careers struct {
	byID  map[uint32]*career
	goals map[uint32]fixed.Vec2 // of the units that are on a move
}

func newCareers(w *sim.World) *careers {
	c := &careers{byID: map[uint32]*career{}, goals: map[uint32]fixed.Vec2{}}
	for u := range w.Units() {
		c.of(w, u.ID)
	}
	return c
}

// of returns a unit's career. For a unit that was never seen alive, it returns a new one that is not stored.
func (c *careers) of(w *sim.World, id uint32) *career {
	if u, alive := w.Unit(id); alive && c.byID[id] == nil {
		c.byID[id] = &career{unit: u.Type, finished: u.WorkLeft == 0}
	}
	return cmp.Or(c.byID[id], new(career))
}

// add counts the step that w has just taken with those orders.
func (c *careers) add(w *sim.World, orders []order.Order) {
	for _, o := range orders {
		for _, id := range o.Units() {
			if u, ok := w.Unit(id); ok && o.Kind == order.Move && u.Type.Mobile {
				c.goals[id] = o.Target
			} else if !o.Queued && replacesOrders(o.Kind) {
				delete(c.goals, id)
			}
		}
	}
	for _, e := range w.Events() {
		c.note(w, e)
	}
	const nearEnough = 96 * fixed.One
	maps.DeleteFunc(c.goals, func(id uint32, goal fixed.Vec2) bool {
		u, alive := w.Unit(id)
		return alive && (u.Orders == 0 || u.Pos.Flat().Sub(goal).Within(nearEnough))
	})
}

func replacesOrders(kind order.Kind) bool {
	return !slices.Contains([]order.Kind{
		order.Stance, order.Cloak, order.Activate, order.Deactivate, order.Stockpile, order.SelfDestruct,
	}, kind)
}

func (c *careers) note(w *sim.World, e sim.Event) {
	switch unit := c.of(w, e.Unit); e.Kind {
	case sim.Finished:
		unit.finished = true
	case sim.Fired:
		unit.shots++
	case sim.Hit:
		if e.Other != e.Unit {
			c.of(w, e.Other).damage += int64(e.Value)
		}
	case sim.Died:
		unit.lost = true
	case sim.Abandoned:
		_, moving := c.goals[e.Unit]
		unit.gaveUpMove = unit.gaveUpMove || moving
	}
}

// byType returns a summary of each type that took part, by name.
func (c *careers) byType(game *defs.Game) []TypeSummary {
	types := make([]TypeSummary, len(game.Units))
	for i, u := range game.Units {
		types[i] = TypeSummary{Type: u.Name, NeverFired: []uint32{}, NeverArrived: []uint32{}}
	}
	for _, id := range slices.Sorted(maps.Keys(c.byID)) {
		unit := c.byID[id]
		if !unit.finished {
			continue
		}
		sum := &types[unit.unit.Index]
		sum.Units++
		sum.Shots += unit.shots
		sum.Damage += unit.damage
		if unit.lost {
			sum.Lost++
		}
		if site.Armed(unit.unit) && unit.shots == 0 && unit.damage == 0 {
			sum.NeverFired = append(sum.NeverFired, id)
		}
		if _, moving := c.goals[id]; moving || unit.gaveUpMove {
			sum.NeverArrived = append(sum.NeverArrived, id)
		}
	}
	return slices.DeleteFunc(types, func(sum TypeSummary) bool { return sum.Units == 0 })
}
