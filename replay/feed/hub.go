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

// refreshBudget is the time after which one Update starts to encode no more tables. The tables that
// it skips go first the next time.
const refreshBudget = 8 * time.Millisecond

// World is what a hub reads. The fast lane needs a table "unit" with the fields
// x, y, z and heading.
type World interface {
	Tick() uint32
	State() state.Snapshot
	Sides() int

	// View returns a function that reports whether a side may now see the given fields of a row.
	// It returns an error if the side may never see them.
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
	tables    []*channel // the channels of the tables that are claimed
	listeners map[string][]func(Sender, []byte) error

	lastObserverID int
	lastChannelID  uint64
}

// channel is a topic within one hub. Observers of the same side that make the same claim on a table
// share a channel.
type channel struct {
	topicSpec
	id      uint64
	claims  map[*Observer]bool // true for an observer that takes the binary form
	current []*update          // at index side+1, the value that a new observer of that side gets

	// For a table.
	query     *query
	side      int
	visible   func(state.ID) bool
	refreshed time.Time
	tick      uint32 // of the last refresh
}

// isCurrent reports whether a table's channel has been refreshed at a tick.
func (ch *channel) isCurrent(tick uint32) bool { return !ch.refreshed.IsZero() && ch.tick == tick }

// update is a published value. Its text and binary forms are encoded when they are first needed.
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

func (h *Hub) newChannel(spec topicSpec) *channel {
	h.lastChannelID++
	return &channel{
		topicSpec: spec, id: h.lastChannelID, claims: map[*Observer]bool{}, current: make([]*update, h.sides+1),
	}
}

// Update sends the tables and fast lanes that have changed and are due. Call it
// after every tick, before publishing that tick's values, and also while the
// match is paused. With final set, it ignores the rate caps and its time budget.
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
			o.updateLane()
		}
		if final {
			o.queue.liftRateCaps()
		}
	}
}

// refresh publishes a table as it is now. If that fails, its claims end.
func (h *Hub) refresh(ch *channel) {
	if ch.isCurrent(h.tick) {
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
			o.refuse(wire.TypeClaim, ch.name, asRefusal(wire.Limited, err))
		}
	}
}

// publish queues a value for those of its recipients that have claimed it, and keeps the value of a
// State topic for later claims.
func (h *Hub) publish(ch *channel, to Recipients, encode func(binary bool) ([]byte, error)) error {
	u := &update{tick: h.tick, encode: encode}
	if ch.stamped {
		u.sent = time.Now().UnixMilli()
	}
	if ch.state {
		for side := range ch.current {
			if to(Sender{Side: side - 1}) {
				ch.current[side] = u
			}
		}
	}
	var failure error
	for _, o := range h.observers {
		if !to(o.sender) {
			continue
		}
		if ch.state && ch.query == nil {
			o.current[ch] = u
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
	o.queue.put(&ch.topicSpec, *form)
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

// channelFor finds or makes the channel for a side's claim.
func (h *Hub) channelFor(topic string, side int) (*channel, *wire.Error) {
	if ch := h.declared[topic]; ch != nil {
		return ch, nil
	}
	if i := slices.IndexFunc(h.tables, func(ch *channel) bool { return ch.name == topic && ch.side == side }); i >= 0 {
		return h.tables[i], nil
	}
	q, err := parseQuery(topic, h.schema, slices.Sorted(maps.Keys(h.declared)))
	if err != nil {
		return nil, asRefusal(wire.NotFound, err)
	}
	table := h.schema[q.table].Name
	if q.allFields {
		q.keep(func(field string) bool {
			_, err := h.view(side, table, []string{field})
			return err == nil
		})
	}
	visible, err := h.view(side, table, fieldNames(q.fields))
	if err != nil {
		return nil, asRefusal(wire.Forbidden, err)
	}
	if len(h.tables) == maxTables {
		return nil, wire.Limited.Errorf("this match serves %d different claims on tables, which is the limit",
			maxTables)
	}
	spec := topicSpec{name: topic, state: true, delivery: Newest, interval: q.interval, stamped: true, hasBinary: true}
	ch := h.newChannel(spec)
	ch.query, ch.side, ch.visible = &q, side, visible
	h.tables = append(h.tables, ch)
	return ch, nil
}

// view is [World.View], except that a spectator sees every row.
func (h *Hub) view(side int, table string, fields []string) (func(state.ID) bool, error) {
	if side < 0 {
		return func(state.ID) bool { return true }, nil
	}
	return h.world.View(side, table, fields)
}
