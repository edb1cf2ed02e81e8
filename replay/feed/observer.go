package feed

import (
	"context"
	"maps"
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay/wire"
)

// The limits of claims.
const (
	maxClaims = 64   // of one observer
	maxTables = 256  // different claims on tables, in one hub
	maxTopic  = 4096 // bytes in a claim
)

// Observer is one connection to a [Hub].
type Observer struct {
	hub    *Hub
	sender Sender
	queue  *queue

	// Guarded by the hub's lock.
	claims  map[string]*channel
	current map[*channel]*update // the current value of each declared State topic, for this observer
	lane    lane
}

// Attach adds an observer that sees what a side sees or, for -1, everything.
func (h *Hub) Attach(side int) *Observer {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.lastObserverID++
	o := &Observer{
		hub: h, sender: Sender{h.lastObserverID, side}, queue: newQueue(),
		claims: map[string]*channel{}, current: map[*channel]*update{},
	}
	for _, ch := range h.declared {
		o.current[ch] = ch.current[side+1]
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

// Handle acts on a claim, release or feed message from the observer. If it refuses the message, the
// observer gets an error message.
func (o *Observer) Handle(m *wire.ClientMessage) {
	if m.Type == wire.TypeFeed && m.Feed.Topic != FocusTopic.Name {
		o.callListeners(m.Feed)
		return
	}
	h := o.hub
	h.mu.Lock()
	defer h.mu.Unlock()
	h.tick = h.world.Tick()
	switch m.Type {
	case wire.TypeClaim:
		o.refuse(m.Type, m.Claim.Topic, o.claim(m.Claim))
	case wire.TypeRelease:
		o.release(m.Claim.Topic)
	case wire.TypeFeed:
		o.refuse(m.Type, m.Feed.Topic, o.setFocus(m.Feed.Value))
	}
}

// callListeners calls the host's listeners without holding the lock, so that they can publish.
func (o *Observer) callListeners(f *wire.Feed) {
	o.hub.mu.Lock()
	listeners := o.hub.listeners[f.Topic]
	known := append(slices.Sorted(maps.Keys(o.hub.listeners)), FocusTopic.Name)
	o.hub.mu.Unlock()
	if len(listeners) == 0 {
		hint := words.Suggest(f.Topic[:min(len(f.Topic), maxTopic)], known)
		o.refuse(wire.TypeFeed, f.Topic, wire.NotFound.Errorf("the host listens to no topic %.40q%s", f.Topic, hint))
	}
	for _, listener := range listeners {
		o.refuse(wire.TypeFeed, f.Topic, asRefusal(wire.Malformed, listener(o.sender, f.Value)))
	}
}

// claim accepts a claim, and sends the topic's current value if it has one.
func (o *Observer) claim(c *wire.Claim) *wire.Error {
	o.release(c.Topic)
	switch {
	case len(c.Topic) > maxTopic:
		return wire.Limited.Errorf("the claim has %d bytes; the limit is %d", len(c.Topic), maxTopic)
	case len(o.claims) == maxClaims:
		return wire.Limited.Errorf("%d topics are claimed, which is the limit; release one", maxClaims)
	}
	ch, refusal := o.hub.channelFor(c.Topic, o.sender.Side)
	if refusal != nil {
		return refusal
	}
	o.claims[c.Topic], ch.claims[o] = ch, c.Binary && ch.hasBinary
	answer := wire.Claimed{Topic: ch.name, Channel: ch.id, State: ch.state, Delivery: string(ch.delivery)}
	if ch.query != nil {
		answer.Fields, answer.Steps = ch.query.fields, ch.query.steps
	}
	o.send(wire.ServerMessage{Type: wire.TypeClaimed, Claimed: &answer})
	switch {
	case ch.query == nil:
		return asRefusal(wire.Failed, ch.deliver(o, o.current[ch]))
	case ch.isCurrent(o.hub.tick):
		return asRefusal(wire.Limited, ch.deliver(o, ch.current[0]))
	}
	o.hub.refresh(ch)
	return nil
}

// release ends a claim, and drops its waiting value.
func (o *Observer) release(topic string) {
	o.queue.forget(topic)
	o.unclaim(topic)
}

// unclaim ends a claim. A table's channel ends with its last claim.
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

// asRefusal gives an error a code. It returns nil for nil.
func asRefusal(code wire.Code, err error) *wire.Error {
	if err == nil {
		return nil
	}
	return code.Errorf("%v", err)
}

// refuse sends the observer the refusal of a message, unless the refusal is nil.
func (o *Observer) refuse(about wire.Type, topic string, refusal *wire.Error) {
	if refusal != nil {
		refusal.About, refusal.Topic = about, topic[:min(len(topic), maxTopic)]
		o.send(wire.ServerMessage{Type: wire.TypeError, Error: refusal})
	}
}

// send queues a short message of the hub's own, which cannot fail to encode.
func (o *Observer) send(m wire.ServerMessage) {
	if data, err := wire.Encode(m); err == nil {
		o.queue.put(&noTopic, packet{data: data})
	}
}
