// Package feed lets observers follow a match without running it. An observer claims topics, and the
// host sends it only those. The feed only reads the world, and never waits for an observer.
//
// An observer is a [Client]. [Client.ClaimTable] follows a [Table] of the state, and [Topic.Claim]
// follows any other topic: a built-in one such as [ClockTopic] or [LaneTopic], or one of the host's own.
//
// A host keeps a [Hub] for each match, and an [Observer] for each connection, as package lockstep
// does. It adds a [Topic] with [Topic.Declare], and sends values to some [Recipients] with
// [Topic.Publish]. The topic's [Delivery] says what happens when an observer is behind.
//
// Values travel as JSON, unless their topic has a binary [Encoding]. [Struct], [Array] and [Map] build
// one from the encodings of numbers, such as [Int], [Rounded] and [Float16].
package feed

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/kbot-replay/kbot-replay/replay/wire"
)

// Delivery says what happens to a topic's updates when their reader is behind.
type Delivery string

// The kinds of delivery.
const (
	Reliable  Delivery = "reliable"  // all arrive in order, or the reader is dropped with a reason
	Droppable Delivery = "droppable" // they are left out until it catches up
	Newest    Delivery = "newest"    // each replaces the one that waits, and an unchanged value is not sent
)

// Topic declares a stream of values of type T. The host and its observers use
// the same declaration.
type Topic[T any] struct {
	Name     string
	State    bool // a claim is answered at once with the current value; an event is never replayed
	Delivery Delivery
	Interval time.Duration // for Newest, the least time between two updates
	Stamped  bool          // updates carry the time on the host's clock

	// Encoding is the binary form of updates from the host. Without one, or
	// for an observer that does not ask for it, they are T's JSON.
	Encoding Encoding[T]
}

// Update is a value as an observer gets it. Listeners share it and must not
// change it.
type Update[T any] struct {
	Tick  uint32
	Sent  time.Time // zero unless the topic is Stamped
	Value T
}

// Declare lets the observers of a hub claim the topic.
func (t Topic[T]) Declare(h *Hub) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case !slices.Contains([]Delivery{Reliable, Droppable, Newest}, t.Delivery):
		return fmt.Errorf("topic %q: its Delivery is %q; use Reliable, Droppable or Newest", t.Name, t.Delivery)
	case t.Name == "" || h.declared[t.Name] != nil || h.schema.Index(t.Name) >= 0:
		return fmt.Errorf("topic %q: the name is empty or taken", t.Name)
	}
	h.declared[t.Name] = h.newChannel(t.spec())
	return nil
}

func (t Topic[T]) spec() topicSpec {
	return topicSpec{t.Name, t.State, t.Delivery, t.Interval, t.Stamped, t.Encoding.Append != nil}
}

// Claimed reports whether any observer has claimed the topic, so that a host can
// skip building an event that nobody wants.
func (t Topic[T]) Claimed(h *Hub) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.declared[t.Name] != nil && len(h.declared[t.Name].claims) > 0
}

// Publish sends a value to those recipients that have claimed the topic. It is
// encoded at most once in each form, however many get it. The hub keeps the
// value of a State topic, so the caller must not change it afterwards.
func (t Topic[T]) Publish(h *Hub, to Recipients, value T) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	return t.publish(h, to, value)
}

// publish is Publish for a caller that holds the hub's lock.
func (t Topic[T]) publish(h *Hub, to Recipients, value T) error {
	ch := h.declared[t.Name]
	if ch == nil {
		return fmt.Errorf("topic %q is not declared", t.Name)
	}
	return h.publish(ch, to, func(binary bool) ([]byte, error) {
		if binary {
			return t.Encoding.Append(nil, value)
		}
		return json.Marshal(value)
	})
}

// Listen makes the hub call listener with each value that an observer sends on the
// topic. The call is made from [Observer.Handle], so it must be quick.
func (t Topic[T]) Listen(h *Hub, listener func(from Sender, value T)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.listeners[t.Name] = append(h.listeners[t.Name], func(from Sender, data []byte) error {
		var value T
		if err := json.Unmarshal(data, &value); err != nil {
			return err
		}
		return catchPanic(t.Name, func() { listener(from, value) })
	})
}

// Claim makes the client call listener with each update of the topic, until
// release is called. Claims are counted: the host hears only of the first claim
// and the last release, and a later claim on a State topic is answered from the
// value that the client holds.
func (t Topic[T]) Claim(c *Client, listener func(Update[T])) (release func()) {
	return subscribe(c, wire.Claim{Topic: t.Name, Binary: t.Encoding.Read != nil}, listener, t.decode)
}

func (t Topic[T]) decode(u *rawUpdate) (value T, err error) {
	if !u.binary {
		err = json.Unmarshal(u.payload, &value)
		return value, err
	}
	if t.Encoding.Read == nil {
		return value, errors.New("the host sent it in binary, unasked")
	}
	value, rest, err := t.Encoding.Read(u.payload)
	if err == nil && len(rest) > 0 {
		err = fmt.Errorf("%d bytes are left over; the host has another encoding", len(rest))
	}
	return value, err
}

// Send sends a value to the host's listeners, as JSON. It does not wait. The last
// value of a Newest topic is sent again after a reconnect; other values that are
// on their way when a connection breaks are lost.
func (t Topic[T]) Send(c *Client, value T) error {
	payload, err := json.Marshal(value)
	if err != nil {
		return fmt.Errorf("topic %q: %w", t.Name, err)
	}
	return c.send(t.spec(), wire.ClientMessage{Type: wire.TypeFeed, Feed: &wire.Feed{Topic: t.Name, Value: payload}})
}

// catchPanic turns the panic of a listener into an error, so that the other listeners still run.
func catchPanic(topic string, listener func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a listener of topic %q failed: %v", topic, cause)
		}
	}()
	listener()
	return nil
}

// Sender identifies an observer.
type Sender struct {
	ID   int // counts up from 1 within a hub
	Side int // whose view it has, or -1 for a spectator, who sees everything
}

// Recipients picks the observers that get a value.
type Recipients func(Sender) bool

// Everyone is all observers.
func Everyone(Sender) bool { return true }

// Spectators are the observers without a side.
func Spectators(s Sender) bool { return s.Side < 0 }

// Side is the observers of one side.
func Side(side int) Recipients { return func(s Sender) bool { return s.Side == side } }

// Only is the observers with the given ids.
func Only(ids ...int) Recipients { return func(s Sender) bool { return slices.Contains(ids, s.ID) } }

// Except is everyone but those.
func Except(those Recipients) Recipients { return func(s Sender) bool { return !those(s) } }
