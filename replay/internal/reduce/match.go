package reduce

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Match is the inputs of a run. Each edit returns a new Match, which shares what is unchanged.
type Match struct {
	First, Last uint32

	header replay.Header
	source replay.Source  // that it was loaded from
	start  state.Snapshot // of First; the zero Snapshot for a match that starts from its setup
	orders []timedOrder   // by tick, all after First and up to Last
}

type timedOrder struct {
	tick  uint32
	order replay.Order
}

// Load reads one stretch of a replay, to be run under a driver's rules.
func Load(r *replay.Reader, s *replay.Stretch, d replay.Driver) (m Match, err error) {
	m = Match{First: s.First(), Last: s.End(), header: *r.Header(), source: s}
	m.header.Rules = replay.RulesFor(d, &m.header)
	if !s.Fresh() {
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

// Size is how much a match holds. It converts to audit.Size, which documents the fields.
type Size struct {
	First, Ticks uint32
	Orders       int
	Units        *int
}

// Size returns how much the match holds.
func (m Match) Size(d replay.Driver) Size {
	size := Size{First: m.First, Ticks: m.Last - m.First, Orders: m.Orders()}
	if n, ok := m.units(d); ok {
		size.Units = &n
	}
	return size
}

// Orders returns the number of orders.
func (m Match) Orders() int { return len(m.orders) }

// units returns the number of starting units, if the match starts from a setup that the driver can cut down.
func (m Match) units(d replay.Driver) (n int, ok bool) {
	cutter, ok := d.(unitCutter)
	if !ok || m.start.Schema != nil {
		return 0, false
	}
	n, err := cutter.StartingUnits(m.header.Setup)
	return n, err == nil
}

// after returns the index of the first order that is later than a tick.
func (m Match) after(tick uint32) int {
	i, _ := slices.BinarySearchFunc(m.orders, tick, func(o timedOrder, tick uint32) int {
		return cmp.Or(cmp.Compare(o.tick, tick), -1)
	})
	return i
}

// EndingAt drops the ticks after one.
func (m Match) EndingAt(tick uint32) Match {
	m.Last, m.orders = tick, m.orders[:m.after(tick)]
	return m
}

// WithEvidence sets the evidence that [Match.Record] stores.
func (m Match) WithEvidence(level replay.Evidence) Match {
	m.header.Evidence = level
	return m
}

// StartingAt runs the match up to a tick, and makes the state there its start.
func (m Match) StartingAt(ctx context.Context, d replay.Driver, tick uint32) (Match, error) {
	e, err := m.open(d)
	if err != nil {
		return Match{}, err
	}
	defer replay.Release(e)
	for ; m.First < tick; m.First++ {
		if _, err := m.step(e, m.First+1); err != nil || ctx.Err() != nil {
			return Match{}, cmp.Or(err, ctx.Err())
		}
	}
	start, err := replay.StateOf(e)
	m.start, m.orders = start.Clone(), m.orders[m.after(tick):]
	return m, err
}

// WithoutOrders drops the orders whose indexes are in a range.
func (m Match) WithoutOrders(from, to int) Match {
	m.orders = slices.Concat(m.orders[:from], m.orders[to:])
	return m
}

// withoutUnits drops the starting units whose indexes are in a range. The match must have such units.
func (m Match) withoutUnits(d replay.Driver, from, to int) (Match, error) {
	var keep []int
	n, _ := m.units(d)
	for i := range n {
		if i < from || i >= to {
			keep = append(keep, i)
		}
	}
	setup, adapt, err := d.(unitCutter).KeepUnits(m.header.Setup, keep)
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

// open returns an engine at the start of the match.
func (m Match) open(d replay.Driver) (e replay.Engine, err error) {
	if crash := replay.Guard(nil, 0, func() { e, err = d.Open(&m.header) }); crash != nil {
		return nil, crash
	}
	if err != nil || m.start.Schema == nil {
		return e, err
	}
	return e, replay.NewPlayhead(m.source, e).Restore(m.First, m.start)
}

// step runs one tick of the match on an engine, and returns that tick's orders.
func (m Match) step(e replay.Engine, tick uint32) (orders []replay.Order, err error) {
	if tick > m.Last {
		return nil, replay.ErrOver
	}
	for _, o := range m.orders[m.after(tick-1):m.after(tick)] {
		orders = append(orders, o.order)
	}
	return orders, replay.Step(e, tick, orders)
}

// on returns the match as an engine plays it.
func (m Match) on(e replay.Engine) replay.Match {
	return replay.Match{Engine: e, Next: func(tick uint32) ([]replay.Order, error) { return m.step(e, tick) }}
}

// Record plays the match, and returns its replay. If the engine crashes, the replay ends with the crash.
func (m Match) Record(ctx context.Context, d replay.Driver) ([]byte, error) {
	e, err := m.open(d)
	if err != nil {
		return nil, err
	}
	defer replay.Release(e)
	m.header.TakeFrom(e)
	var file bytes.Buffer
	err = replay.Record(ctx, &file, &m.header, m.First, m.on(e))
	if _, crashed := errors.AsType[*replay.Crash](err); crashed {
		err = nil
	}
	return file.Bytes(), err
}

// unitCutter is a [replay.Driver] whose setups can be cut down.
type unitCutter interface {
	// StartingUnits returns how many units a setup places.
	StartingUnits(setup []byte) (int, error)

	// KeepUnits returns the setup with only the units at the ascending indexes
	// in keep. It also returns a function that adapts an order of the whole
	// match to the smaller one, and gives nil for an order that has lost its
	// meaning.
	KeepUnits(setup []byte, keep []int) (smaller []byte, adapt func(replay.Order) replay.Order, err error)
}
