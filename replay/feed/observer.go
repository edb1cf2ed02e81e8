package feed

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// The limits of claims.
const (
	maxClaims = 64   // of one observer
	maxTables = 256  // different claims on tables, in one hub
	maxTopic  = 4096 // bytes in a claim
)

// Observer is one connection's place in a [Hub].
type Observer struct {
	hub    *Hub
	sender Sender
	queue  *queue

	// Guarded by the hub's lock.
	claims map[string]*channel
	held   map[*channel]*update // the current value of each declared State topic, for this observer
	lane   lane
}

// Attach adds an observer that sees what a side sees or, for -1, everything.
func (h *Hub) Attach(side int) *Observer {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.lastObserver++
	o := &Observer{
		hub: h, sender: Sender{h.lastObserver, side}, queue: newQueue(),
		claims: map[string]*channel{}, held: map[*channel]*update{},
	}
	for _, ch := range h.declared {
		o.held[ch] = ch.held[side+1]
	}
	h.observers = append(h.observers, o)
	return o
}

// Next waits for the next message to write to the observer's connection. The
// caller must not change it. After [Observer.Close] and the last message, the
// error is [io.EOF]. An observer that is too far behind gets a [*wire.Error].
func (o *Observer) Next(ctx context.Context) (message []byte, binary bool, err error) {
	p, err := o.queue.next(ctx)
	return p.data, p.binary, err
}

// Close releases all of the observer's claims. What is waiting can still be read.
func (o *Observer) Close() {
	h := o.hub
	h.mu.Lock()
	defer h.mu.Unlock()
	o.queue.close()
	for topic := range o.claims {
		o.unclaim(topic)
	}
	h.observers = slices.DeleteFunc(h.observers, func(other *Observer) bool { return other == o })
}

// Handle acts on a claim, release or feed message from the observer. What is
// wrong with it goes back to the observer as an error message.
func (o *Observer) Handle(m *wire.ClientMessage) {
	h := o.hub
	if m.Type == wire.TypeFeed && m.Feed.Topic != FocusTopic.Name {
		o.tell(m.Feed)
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.tick = h.world.Tick()
	switch m.Type {
	case wire.TypeClaim:
		if code, err := o.claim(m.Claim); err != nil {
			o.refuse(m.Type, m.Claim.Topic, code, err)
		}
	case wire.TypeRelease:
		o.release(m.Claim.Topic)
	case wire.TypeFeed:
		if code, err := o.focus(m.Feed.Value); err != nil {
			o.refuse(m.Type, m.Feed.Topic, code, err)
		}
	}
}

// tell calls the host's listeners without the lock, so that they can publish.
func (o *Observer) tell(f *wire.Feed) {
	o.hub.mu.Lock()
	listeners := o.hub.listeners[f.Topic]
	known := append(slices.Sorted(maps.Keys(o.hub.listeners)), FocusTopic.Name)
	o.hub.mu.Unlock()
	if len(listeners) == 0 {
		o.refuse(wire.TypeFeed, f.Topic, wire.NotFound,
			fmt.Errorf("the host listens to no topic %.40q%s",
				f.Topic, state.Suggest(f.Topic[:min(len(f.Topic), maxTopic)], known)))
	}
	for _, listener := range listeners {
		if err := listener(o.sender, f.Value); err != nil {
			o.refuse(wire.TypeFeed, f.Topic, wire.Malformed, err)
		}
	}
}

func (o *Observer) claim(c *wire.Claim) (wire.Code, error) {
	o.release(c.Topic)
	switch {
	case len(c.Topic) > maxTopic:
		return wire.Limited, fmt.Errorf("the claim has %d bytes; the limit is %d", len(c.Topic), maxTopic)
	case len(o.claims) == maxClaims:
		return wire.Limited, fmt.Errorf("%d topics are claimed, which is the limit; release one", maxClaims)
	}
	ch, code, err := o.hub.open(c.Topic, o.sender.Side)
	if err != nil {
		return code, err
	}
	o.claims[c.Topic], ch.claims[o] = ch, c.Binary && ch.hasBinary
	answer := wire.Claimed{Topic: ch.name, Channel: ch.id, State: ch.state, Delivery: string(ch.delivery)}
	if ch.query != nil {
		answer.Fields, answer.Steps = ch.query.fields, ch.query.steps
	}
	o.notify(wire.ServerMessage{Type: wire.TypeClaimed, Claimed: &answer})
	switch {
	case ch.query == nil:
		return wire.Failed, ch.deliver(o, o.held[ch])
	case !ch.refreshed.IsZero() && ch.tick == o.hub.tick:
		return wire.Limited, ch.deliver(o, ch.held[0])
	}
	o.hub.refresh(ch)
	return "", nil
}

func (o *Observer) release(topic string) {
	o.queue.forget(topic)
	o.unclaim(topic)
}

func (o *Observer) unclaim(topic string) {
	ch := o.claims[topic]
	if ch == nil {
		return
	}
	delete(o.claims, topic)
	delete(ch.claims, o)
	if len(ch.claims) == 0 {
		o.hub.tables = slices.DeleteFunc(o.hub.tables, func(other *channel) bool { return other == ch })
	}
}

func (o *Observer) refuse(about wire.Type, topic string, code wire.Code, err error) {
	o.notify(wire.ServerMessage{Type: wire.TypeError,
		Error: &wire.Error{Code: code, Message: err.Error(), About: about, Topic: topic[:min(len(topic), maxTopic)]}})
}

// notify sends a message that is too small and too plain to fail to encode.
func (o *Observer) notify(m wire.ServerMessage) {
	if data, err := wire.Encode(m); err == nil {
		o.queue.put(&notice, packet{data: data})
	}
}
