package desync

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/rerun"
)

// A recorder and an engine can disagree on a tick's orders: on their sequence, their tick,
// or whether one was given at all. The file then does not follow from its own orders. A report
// says so only once other orders have given the recorded hash.

// variant is some orders that may have been applied in place of the recorded ones.
type variant struct {
	orders []replay.Order
	what   string
}

// maxMovedOrders is up to how many orders of a tick each one is moved and left out.
const maxMovedOrders = 8

// variantsOf returns the likely mistakes in the orders of a tick, given those of the next.
func variantsOf(orders, next []replay.Order, tick uint32) (variants []variant) {
	if len(orders) > 1 {
		reversed := slices.Clone(orders)
		slices.Reverse(reversed)
		variants = append(variants, variant{reversed, "those orders, last to first"})
	}
	if len(orders) > 0 {
		variants = append(variants, variant{nil, "no orders"})
	}
	if len(next) > 0 {
		variants = append(variants, variant{next, fmt.Sprintf("its orders of tick %d", tick+1)})
	}
	if len(orders) < 2 || len(orders) > maxMovedOrders {
		return variants
	}
	for i, o := range orders {
		others := slices.Delete(slices.Clone(orders), i, i+1)
		variants = append(variants,
			variant{others, fmt.Sprintf("those orders without number %d", i+1)},
			variant{slices.Concat(others, []replay.Order{o}), fmt.Sprintf("those orders with number %d last", i+1)},
			variant{slices.Concat([]replay.Order{o}, others), fmt.Sprintf("those orders with number %d first", i+1)},
		)
	}
	return variants
}

// tryOtherOrders looks for orders that give the state of a side that was not reproduced.
func (c *comparison) tryOtherOrders(ctx context.Context, at *position, side int, s *tickState) error {
	if s.reproduced || s.engine == nil || s.before.Schema == nil || c.report.Misapplied != nil {
		return nil
	}
	own := at.stretches[side]
	orders, err := own.Orders(at.tick)
	var next []replay.Order
	if err == nil && at.tick < own.Last() {
		next, err = own.Orders(at.tick + 1)
	}
	if err != nil {
		return err
	}
	for _, v := range variantsOf(orders, next, at.tick) {
		same, err := rerun.Try(ctx, own, s.engine, at.tick, s.before, v.orders)
		if same {
			s.recoverFrom(s.engine.State().Clone())
			c.noteMisapplied(side, at.tick, orders, v.what)
		}
		if same || err != nil {
			return err
		}
	}
	return nil
}

func (c *comparison) noteMisapplied(side int, tick uint32, orders []replay.Order, applied string) {
	m := &Misapplied{Side: letters[side], Tick: tick, Orders: []string{}, Applied: applied}
	for _, o := range orders {
		m.Orders = append(m.Orders, c.sides[side].DescribeOrder(o))
	}
	c.report.Misapplied = m
}

// maxHarmlessTicks is how many ticks are run on which the orders differ to no effect.
const maxHarmlessTicks = 64

// findIgnoredOrders looks into ticks on which the orders differ and the states still
// agree. Either the difference is harmless, or only one side's orders give that state.
func (c *comparison) findIgnoredOrders(ctx context.Context, t *timeline) error {
	at, last := *t.orders, t.orders.last
	if t.states != nil && t.states.overlap == at.overlap && t.states.tick > 0 {
		last = t.states.tick - 1
	}
	if at.tick > last || !c.sameMatch() {
		return nil
	}
	e := c.start(c.sides[0])
	if replay.CapabilitiesOf(e).NoRestore {
		return nil
	}
	p := replay.NewPlayhead(at.stretches[0], e)
	for run := 0; at.tick-1 < last && run < maxHarmlessTicks && c.report.Misapplied == nil; at.tick++ {
		orders, err := c.ordersAt(&at)
		if err == nil && !slices.Equal(orders[0], orders[1]) {
			err = c.tryBothOrders(ctx, &at, p, run == 0)
			run++
		}
		if errors.Is(err, replay.ErrNotReproduced) {
			return nil
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// tryBothOrders runs a tick with the orders of each side, and leaves the playhead just
// before it.
func (c *comparison) tryBothOrders(ctx context.Context, at *position, p *replay.Playhead, isNew bool) error {
	if err := catchUp(ctx, p, at.tick-1, isNew); err != nil {
		return err
	}
	before := p.Engine().State().Clone()
	a, b, err := readBoth(c, at, stretch.Orders)
	if err != nil {
		return err
	}
	orders := [2][]replay.Order{a, b}
	var follows [2]bool
	for side := range follows {
		follows[side], err = rerun.Try(ctx, at.stretches[side], p.Engine(), at.tick, before, orders[side])
		if err != nil {
			return err
		}
	}
	for side := range follows {
		if !follows[side] && follows[1-side] {
			c.noteMisapplied(side, at.tick, orders[side], letters[1-side]+"'s orders")
		}
	}
	return p.Restore(at.tick-1, before)
}
