package desync

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

func (c *comparison) compareSchemas() error {
	if c.sameLayout {
		return nil
	}
	r, a, b := c.report, c.sides[0].Header().Schema, c.sides[1].Header().Schema
	var shared int
	r.A.OwnFields, shared = ownFields(a, b)
	r.B.OwnFields, _ = ownFields(b, a)
	if shared == 0 {
		return errors.New("the two have no field in common")
	}
	r.Notes = append(r.Notes,
		"The two have other schemas, so their hashes cannot be compared. Only the "+
			count(shared, "field")+" that both have were.")
	return nil
}

// ownFields lists the fields of a schema that another lacks, and counts the rest.
func ownFields(s, other state.Schema) (own []string, shared int) {
	for _, t := range s {
		i := other.Index(t.Name)
		for _, f := range t.Fields {
			if i >= 0 && other[i].Child == t.Child && other[i].Index(f.Name) >= 0 {
				shared++
			} else {
				own = append(own, t.Name+"."+f.Name)
			}
		}
	}
	return own, shared
}

func (c *comparison) compareHeaders() {
	a, b := c.sides[0].Header(), c.sides[1].Header()
	c.compareInput(CauseSetup, "setup", a.Setup, b.Setup, replay.Explainer.DiffSetup)
	c.compareInput(CauseGame, "game data", a.Game, b.Game, replay.Explainer.DiffGame)
}

func (c *comparison) compareInput(
	cause Cause, what string, a, b []byte, explain func(replay.Explainer, []byte, []byte) ([]replay.Difference, error),
) {
	if bytes.Equal(a, b) {
		return
	}
	r, differences := c.report, []replay.Difference{{What: what, A: opaque(a), B: opaque(b)}}
	if explainer, ok := c.driver.(replay.Explainer); ok {
		switch explained, err := explain(explainer, a, b); {
		case err != nil:
			r.Notes = append(r.Notes, fmt.Sprintf("This build cannot read the %s: %v.", what, err))
		case len(explained) == 0:
			r.Notes = append(r.Notes,
				fmt.Sprintf("The bytes of the %s differ, but in nothing that this build reads.", what))
			return
		default:
			differences = explained
		}
	}
	r.Result = Diverged
	r.Cause = cmp.Or(r.Cause, cause)
	r.Inputs = append(r.Inputs, differences...)
}

// opaque shows bytes whose meaning is not known.
func opaque(data []byte) string {
	if len(data) <= 32 {
		return fmt.Sprintf("%q", data)
	}
	return fmt.Sprintf("%d bytes, XXH3 %016x", len(data), xxh3.Hash(data))
}

func describeOrder(d replay.Driver, o replay.Order) string {
	if explainer, ok := d.(replay.Explainer); ok {
		return explainer.DescribeOrder(o)
	}
	return opaque(o)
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

func (c *comparison) compareOrders(at *spot) (failure error) {
	streams := orderStreams{
		at: func(side int, tick uint32) (encoded []string) {
			if tick <= at.first || tick > at.last {
				return nil
			}
			orders, err := at.stretches[side].Orders(tick)
			failure = cmp.Or(failure, inFile(c.sides[side].path, err))
			for _, o := range orders {
				encoded = append(encoded, string(o))
			}
			return encoded
		},
		describe: func(o string) string { return describeOrder(c.driver, replay.Order(o)) },
	}
	streams.compare(c.report, at.tick)
	return failure
}

// orderStreams are the orders of both sides, each order in a form that is equal
// for equal orders.
type orderStreams struct {
	at       func(side int, tick uint32) []string
	describe func(order string) string
}

// maxDelay is how many ticks on a missing order is looked for.
const maxDelay = 300

// compare adds to a report how the orders of a tick differ.
func (s orderStreams) compare(r *Report, tick uint32) {
	r.Cause = cmp.Or(r.Cause, CauseOrders)
	orders := [2][]string{s.at(0, tick), s.at(1, tick)}
	own := [2][]int{unmatched(orders[0], orders[1]), unmatched(orders[1], orders[0])}
	if len(own[0])+len(own[1]) == 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("Tick %d has the same orders on both sides, in another sequence.", tick))
		for i := range orders[0] {
			if orders[0][i] != orders[1][i] {
				own[0], own[1] = append(own[0], i), append(own[1], i)
			}
		}
	} else {
		s.noteDelay(r, tick, orders, own)
	}
	for len(own[0])+len(own[1]) > 0 {
		position, text := len(orders[0])+len(orders[1]), [2]string{}
		for _, positions := range own {
			if len(positions) > 0 {
				position = min(position, positions[0])
			}
		}
		for side := range own {
			if len(own[side]) > 0 && own[side][0] == position {
				text[side], own[side] = s.describe(orders[side][position]), own[side][1:]
			}
		}
		r.Inputs = append(r.Inputs, replay.Difference{
			What: fmt.Sprintf("order %d of tick %d", position+1, tick),
			A:    text[0],
			B:    text[1],
		})
	}
}

// noteDelay says whether the first order that a side lacks reaches it later.
func (s orderStreams) noteDelay(r *Report, tick uint32, orders [2][]string, own [2][]int) {
	for side := range own {
		for delay := uint32(1); delay <= maxDelay && len(own[side]) > 0; delay++ {
			late := s.at(1-side, tick+delay)
			if slices.ContainsFunc(unmatched(late, s.at(side, tick+delay)), func(i int) bool {
				return late[i] == orders[side][own[side][0]]
			}) {
				r.Notes = append(r.Notes, fmt.Sprintf("%s has %s's order %d at tick %d, %s later.",
					letters[1-side], letters[side], own[side][0]+1, tick+delay, count(delay, "tick")))
				break
			}
		}
	}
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
