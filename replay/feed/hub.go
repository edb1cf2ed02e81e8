package feed

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// refreshBudget is how long one Update may go on starting to encode tables.
// Those that it does not reach go first the next time.
const refreshBudget = 8 * time.Millisecond

// World is what a hub reads. The fast lane needs a table "unit" with the fields
// x, y, z and heading.
type World interface {
	Tick() uint32
	State() state.Snapshot
	Sides() int

	// View returns a test of whether a side may at present see some fields of a
	// row, or an error if it never may.
	View(side int, table string, fields []string) (func(state.ID) bool, error)
}

// Hub is the host's end of one match's feed. [Hub.Update] and [Observer.Handle]
// read the world, so they belong to the goroutine that steps it. All else is
// safe from any goroutine.
type Hub struct {
	world  World
	schema state.Schema
	sides  int

	mu        sync.Mutex
	tick      uint32
	observers []*Observer
	declared  map[string]*channel
	tables    []*channel // those that are claimed
	listeners map[string][]func(Sender, []byte) error

	lastObserver int
	lastChannel  uint64
}

// channel is a topic within one hub. Every observer that makes the same claim on
// a table, with the same side, is on the same channel.
type channel struct {
	terms
	id     uint64
	claims map[*Observer]bool // whether it takes the binary form
	held   []*update          // for each side + 1, the value that a newcomer gets

	// For a table.
	query     *query
	side      int
	visible   func(state.ID) bool
	refreshed time.Time
	tick      uint32 // of the last refresh
}

// update is a published value. Each form is made when it is first needed.
type update struct {
	tick   uint32
	sent   int64
	encode func(binary bool) ([]byte, error)
	text   packet
	binary packet
}

// NewHub returns the hub of a world, with the built-in topics declared. It serves
// tables and the fast lane by itself; the host publishes the others.
func NewHub(world World) (*Hub, error) {
	h := &Hub{
		world: world, schema: world.State().Schema, sides: world.Sides(), tick: world.Tick(),
		declared: map[string]*channel{}, listeners: map[string][]func(Sender, []byte) error{},
	}
	return h, cmp.Or(ClockTopic.Declare(h), HashTopic.Declare(h), EndTopic.Declare(h),
		OrdersTopic.Declare(h), EventsTopic.Declare(h), DesyncTopic.Declare(h), LaneTopic.Declare(h))
}

func (h *Hub) newChannel(t terms) *channel {
	h.lastChannel++
	return &channel{terms: t, id: h.lastChannel, claims: map[*Observer]bool{}, held: make([]*update, h.sides+1)}
}

// Update sends the tables and fast lanes that have changed and are due. Call it
// after every tick, before publishing that tick's values, and also while the
// match is paused. With final set it holds nothing back, for a rate cap or for
// lack of time.
func (h *Hub) Update(final bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.tick = h.world.Tick()
	now := time.Now()
	slices.SortStableFunc(h.tables, func(a, b *channel) int { return a.refreshed.Compare(b.refreshed) })
	for _, ch := range slices.Clone(h.tables) {
		if final || now.Sub(ch.refreshed) >= ch.interval && time.Since(now) < refreshBudget {
			h.refresh(ch)
		}
	}
	for _, o := range h.observers {
		if final || now.Sub(o.lane.sent) >= o.lane.interval {
			o.follow()
		}
		if final {
			o.queue.hurry()
		}
	}
}

// refresh publishes a table as it is now. If that fails, its claims end.
func (h *Hub) refresh(ch *channel) {
	if !ch.refreshed.IsZero() && ch.tick == h.tick {
		return
	}
	ch.refreshed, ch.tick = time.Now(), h.tick
	counts, err := ch.query.read(h.world.State(), ch.visible)
	if err == nil {
		err = h.publish(ch, Everyone, func(binary bool) ([]byte, error) {
			if binary {
				return counts.pack(), nil
			}
			return counts.scale(ch.query.steps).MarshalJSON()
		})
	}
	if err != nil {
		for o := range ch.claims {
			o.release(ch.name)
			o.refuse(wire.TypeClaim, ch.name, wire.Limited, err)
		}
	}
}

func (h *Hub) publish(ch *channel, to Recipients, encode func(binary bool) ([]byte, error)) error {
	u := &update{tick: h.tick, encode: encode}
	if ch.stamped {
		u.sent = time.Now().UnixMilli()
	}
	if ch.state {
		for side := range ch.held {
			if to(Sender{Side: side - 1}) {
				ch.held[side] = u
			}
		}
	}
	var failure error
	for _, o := range h.observers {
		if !to(o.sender) {
			continue
		}
		if ch.state && ch.query == nil {
			o.held[ch] = u
		}
		failure = cmp.Or(failure, ch.deliver(o, u))
	}
	return failure
}

// deliver queues an update for an observer, if it has claimed the channel.
func (ch *channel) deliver(o *Observer, u *update) (err error) {
	inBinary, claimed := ch.claims[o]
	if !claimed || u == nil {
		return nil
	}
	form := &u.text
	if inBinary {
		form = &u.binary
	}
	if form.data == nil {
		*form, err = ch.encode(u, inBinary)
		if err != nil {
			return fmt.Errorf("topic %q: %w", ch.name, err)
		}
	}
	o.queue.put(&ch.terms, *form)
	return nil
}

// encode makes a feed message or, in binary, three uvarints (channel, tick and
// time sent) and the value.
func (ch *channel) encode(u *update, inBinary bool) (packet, error) {
	value, err := u.encode(inBinary)
	if err != nil {
		return packet{}, err
	}
	if !inBinary {
		data, err := wire.Encode(wire.ServerMessage{Type: wire.TypeFeed,
			Feed: &wire.Feed{Topic: ch.name, Tick: u.tick, Sent: u.sent, Value: value}})
		return packet{data: data, value: value}, err
	}
	var data []byte
	for _, n := range []uint64{ch.id, uint64(u.tick), uint64(u.sent)} {
		data = binary.AppendUvarint(data, n)
	}
	if len(data)+len(value) > wire.MaxServerMessage {
		return packet{}, fmt.Errorf("the value has %d bytes; the limit is %d", len(value), wire.MaxServerMessage)
	}
	data = append(data, value...)
	return packet{data: data, value: data[len(data)-len(value):], binary: true}, nil
}

// open finds or makes the channel for a claim.
func (h *Hub) open(topic string, side int) (*channel, wire.Code, error) {
	if ch := h.declared[topic]; ch != nil {
		return ch, "", nil
	}
	if i := slices.IndexFunc(h.tables, func(ch *channel) bool { return ch.name == topic && ch.side == side }); i >= 0 {
		return h.tables[i], "", nil
	}
	q, err := parseQuery(topic, h.schema, slices.Sorted(maps.Keys(h.declared)))
	if err != nil {
		return nil, wire.NotFound, err
	}
	table := h.schema[q.table].Name
	if q.whole {
		q.keep(func(field string) bool { _, err := h.view(side, table, []string{field}); return err == nil })
	}
	visible, err := h.view(side, table, fieldNames(q.fields))
	if err != nil {
		return nil, wire.Forbidden, err
	}
	if len(h.tables) == maxTables {
		return nil, wire.Limited, fmt.Errorf("this match serves %d different claims on tables, which is the limit",
			maxTables)
	}
	ch := h.newChannel(terms{
		name:      topic,
		state:     true,
		delivery:  Newest,
		interval:  q.interval,
		stamped:   true,
		hasBinary: true,
	})
	ch.query = &q
	ch.side = side
	ch.visible = visible
	h.tables = append(h.tables, ch)
	return ch, "", nil
}

func (h *Hub) view(side int, table string, fields []string) (func(state.ID) bool, error) {
	if side < 0 {
		return func(state.ID) bool { return true }, nil
	}
	return h.world.View(side, table, fields)
}
