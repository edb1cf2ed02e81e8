package desync

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// tickOrders is both sides' orders of one tick, each as its bytes.
type tickOrders [2][]string

// ordersAt returns none unless both sides know all the orders of the tick.
func (c *comparison) ordersAt(at *position) (orders tickOrders, err error) {
	if at.tick <= at.first || at.tick > at.last {
		return orders, nil
	}
	a, b, err := readBoth(c, at, stretch.Orders)
	if errors.Is(err, replay.ErrNotStored) {
		return orders, nil
	}
	if err != nil {
		return orders, err
	}
	for side, list := range [2][]replay.Order{a, b} {
		for _, o := range list {
			orders[side] = append(orders[side], string(o))
		}
	}
	return orders, nil
}

// compareOrders adds to the report how the orders of a tick differ.
func (c *comparison) compareOrders(at *position) error {
	orders, err := c.ordersAt(at)
	if err != nil {
		return err
	}
	own := [2][]int{unmatched(orders[0], orders[1]), unmatched(orders[1], orders[0])}
	for side, positions := range own {
		if len(positions) > 0 {
			if err := c.noteDelay(at, side, positions[0], orders[side][positions[0]]); err != nil {
				return err
			}
		}
	}
	if len(own[0])+len(own[1]) == 0 {
		c.note("Tick %d has the same orders on both sides, in another sequence.", at.tick)
		for i := range orders[0] {
			if orders[0][i] != orders[1][i] {
				own[0] = append(own[0], i)
			}
		}
		own[1] = own[0]
	}
	positions := slices.Concat(own[0], own[1])
	slices.Sort(positions)
	for _, i := range slices.Compact(positions) {
		var text [2]string
		for side := range own {
			if _, found := slices.BinarySearch(own[side], i); found {
				text[side] = c.sides[side].DescribeOrder(replay.Order(orders[side][i]))
			}
		}
		what := fmt.Sprintf("order %d of tick %d", i+1, at.tick)
		c.noteInputs(CauseOrders, replay.Difference{What: what, A: text[0], B: text[1]})
	}
	return nil
}

// maxDelay is how many ticks on a missing order is looked for.
const maxDelay = 300

// noteDelay says whether an order that only one side has, at position i of its tick,
// reaches the other side later.
func (c *comparison) noteDelay(at *position, side, i int, order string) error {
	other := 1 - side
	for delay := uint32(1); delay <= maxDelay; delay++ {
		later, err := c.ordersAt(&position{at.overlap, at.tick + delay})
		if err != nil {
			return err
		}
		for _, j := range unmatched(later[other], later[side]) {
			if later[other][j] == order {
				c.note("%s has %s's order %d at tick %d, %s later.",
					letters[other], letters[side], i+1, at.tick+delay, words.Count(delay, "tick"))
				return nil
			}
		}
	}
	return nil
}

// unmatched returns the positions of the orders that others has too few of.
func unmatched(orders, others []string) (positions []int) {
	spare := make(map[string]int)
	for _, o := range others {
		spare[o]++
	}
	for i, o := range orders {
		spare[o]--
		if spare[o] < 0 {
			positions = append(positions, i)
		}
	}
	return positions
}

// ordersTouching describes the orders that name any of the rows.
func ordersTouching(d replay.Driver, orders []replay.Order, rows []state.Path) (lines []string) {
	explainer, ok := d.(replay.Explainer)
	for _, o := range orders {
		if ok && slices.ContainsFunc(rows, func(row state.Path) bool {
			return explainer.OrderTouches(o, row.Table, row.ID)
		}) {
			lines = append(lines, explainer.DescribeOrder(o))
		}
	}
	return lines
}
