package reduce

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Match is the inputs of a run. A change makes a new Match, which shares what is
// unchanged.
type Match struct {
	First, Last uint32

	header replay.Header
	start  state.Snapshot // of First; the zero Snapshot for a match that starts from its setup
	orders []timedOrder   // by tick, all after First and up to Last
}

type timedOrder struct {
	tick  uint32
	order replay.Order
}

// Load reads one stretch of a replay, to be run under a driver's rules.
func Load(r *replay.Reader, s *replay.Stretch, d replay.Driver) (m Match, err error) {
	m = Match{First: s.First(), Last: s.Last(), header: *r.Header()}
	m.header.Rules = d.Rules()
	if m.First > 0 || s != r.Stretches()[0] {
		m.start, err = s.State(m.First)
		if err != nil {
			return Match{}, err
		}
	}
	for tick := m.First; tick < m.Last; tick++ {
		orders, err := s.Orders(tick + 1)
		if err != nil {
			return Match{}, err
		}
		for _, o := range orders {
			m.orders = append(m.orders, timedOrder{tick + 1, o})
		}
	}
	return m, nil
}

// Orders returns the number of orders.
func (m Match) Orders() int { return len(m.orders) }

// Units returns the number of starting units, if those are what it starts from.
func (m Match) Units(d replay.Driver) (n int, ok bool) {
	reducer, ok := d.(replay.Reducer)
	if !ok || m.start.Schema != nil {
		return 0, false
	}
	n, err := reducer.StartingUnits(m.header.Setup)
	return n, err == nil
}

// after returns the position of the first order that is later than a tick.
func (m Match) after(tick uint32) int {
	i, _ := slices.BinarySearchFunc(m.orders, tick, func(o timedOrder, tick uint32) int {
		return cmp.Or(cmp.Compare(o.tick, tick), -1)
	})
	return i
}

func (m Match) endingAt(tick uint32) Match {
	m.Last, m.orders = tick, m.orders[:m.after(tick)]
	return m
}

func (m Match) startingAt(ctx context.Context, d replay.Driver, tick uint32) (Match, error) {
	e, err := m.open(d)
	if err == nil {
		err = m.endingAt(tick).play(ctx, e, func([]replay.Order) error { return nil })
	}
	if err != nil {
		return Match{}, err
	}
	m.First, m.start, m.orders = tick, e.State().Clone(), m.orders[m.after(tick):]
	return m, nil
}

func (m Match) withoutOrders(from, to int) (Match, error) {
	m.orders = slices.Concat(m.orders[:from], m.orders[to:])
	return m, nil
}

// withoutUnits takes a match of which [Match.Units] knows.
func (m Match) withoutUnits(d replay.Driver, from, to int) (Match, error) {
	var keep []int
	n, _ := m.Units(d)
	for i := range n {
		if i < from || i >= to {
			keep = append(keep, i)
		}
	}
	setup, adapt, err := d.(replay.Reducer).KeepUnits(m.header.Setup, keep)
	if err != nil {
		return Match{}, err
	}
	old := m.orders
	m.header.Setup, m.orders = setup, nil
	for _, o := range old {
		o.order = adapt(o.order)
		if o.order != nil {
			m.orders = append(m.orders, o)
		}
	}
	return m, nil
}

func (m Match) open(d replay.Driver) (replay.Engine, error) {
	e, err := d.Open(&m.header)
	if err != nil || m.start.Schema == nil {
		return e, err
	}
	if err := e.Restore(m.start); err != nil {
		return nil, fmt.Errorf("this build cannot restore the state of tick %d: %w", m.First, err)
	}
	return e, nil
}

// play runs the match on an engine that is at its start, and calls each after
// every tick.
func (m Match) play(ctx context.Context, e replay.Engine, each func([]replay.Order) error) error {
	var orders []replay.Order
	for tick, rest := m.First, m.orders; tick < m.Last; {
		tick++
		for orders = orders[:0]; len(rest) > 0 && rest[0].tick == tick; rest = rest[1:] {
			orders = append(orders, rest[0].order)
		}
		if err := e.Step(orders); err != nil {
			return fmt.Errorf("tick %d: %w", tick, err)
		}
		if err := cmp.Or(ctx.Err(), each(orders)); err != nil {
			return err
		}
	}
	return nil
}

// record returns the match as a replay.
func (m Match) record(ctx context.Context, d replay.Driver) ([]byte, error) {
	e, err := m.open(d)
	if err != nil {
		return nil, err
	}
	var file bytes.Buffer
	recorder, err := replay.NewRecorder(&file, &m.header, m.First, e.State())
	if err == nil {
		err = m.play(ctx, e, func(orders []replay.Order) error { return recorder.Record(orders, e.State()) })
	}
	if err == nil {
		err = recorder.Finish(e.State())
	}
	return file.Bytes(), err
}
