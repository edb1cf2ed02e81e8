package reduce

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/rerun"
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
	m = Match{First: s.First(), Last: s.End(), header: *r.Header()}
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

// Size is how much a match holds. It converts to desync.Size, which documents the fields.
type Size struct {
	First, Ticks uint32
	Orders       int
	Units        *int
}

// Size returns how much the match holds.
func (m Match) Size(d replay.Driver) Size {
	size := Size{First: m.First, Ticks: m.Last - m.First, Orders: m.Orders()}
	if n, ok := m.Units(d); ok {
		size.Units = &n
	}
	return size
}

// Orders returns the number of orders.
func (m Match) Orders() int { return len(m.orders) }

// Units returns the number of starting units, if those are what it starts from.
func (m Match) Units(d replay.Driver) (n int, ok bool) {
	reducer, ok := d.(unitCutter)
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

// EndingAt drops the ticks after one.
func (m Match) EndingAt(tick uint32) Match {
	m.Last, m.orders = tick, m.orders[:m.after(tick)]
	return m
}

// WithEvidence has the match recorded at another level.
func (m Match) WithEvidence(level replay.Evidence) Match {
	m.header.Evidence = level
	return m
}

// StartingAt runs the match up to a tick, and has it start from the state there.
func (m Match) StartingAt(ctx context.Context, d replay.Driver, tick uint32) (Match, error) {
	p, err := m.open(d)
	if err == nil {
		err = p.AdvanceTo(ctx, tick)
	}
	if err != nil {
		return Match{}, err
	}
	defer replay.Release(p.Engine())
	m.First = tick
	m.start = p.Engine().State().Clone()
	m.orders = m.orders[m.after(tick):]
	return m, nil
}

// WithoutOrders drops a range of the orders, and never fails.
func (m Match) WithoutOrders(from, to int) (Match, error) {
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

// open returns a playhead at the start of the match.
func (m Match) open(d replay.Driver) (p *replay.Playhead, err error) {
	var e replay.Engine
	if crash := replay.Guard(nil, 0, func() { e, err = d.Open(&m.header) }); crash != nil {
		return nil, crash
	}
	if err != nil {
		return nil, err
	}
	p = replay.NewPlayhead(inputs{m}, e)
	return p, p.Begin()
}

// Record returns the match as a replay, which may end in a crash.
func (m Match) Record(ctx context.Context, d replay.Driver) ([]byte, error) {
	p, err := m.open(d)
	if err != nil {
		return nil, err
	}
	defer replay.Release(p.Engine())
	file, err := rerun.Record(ctx, &m.header, p, m.Last, func() error { return p.Advance(ctx) })
	if _, crashed := errors.AsType[*replay.Crash](err); crashed {
		return file, nil
	}
	return file, err
}

// unitCutter is a [replay.Driver] whose setups can be cut down.
type unitCutter interface {
	// StartingUnits returns how many units a setup places.
	StartingUnits(setup []byte) (int, error)

	// KeepUnits returns the setup with only the units at the rising positions
	// in keep. It also returns a function that adapts an order of the whole
	// match to the smaller one, and gives nil for an order that has lost its
	// meaning.
	KeepUnits(setup []byte, keep []int) (smaller []byte, adapt func(replay.Order) replay.Order, err error)
}
