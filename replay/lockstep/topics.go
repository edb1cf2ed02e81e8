package lockstep

import (
	"github.com/kbot-replay/kbot-replay/replay/feed"
	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim"
)

// publish publishes a value to the feed. If the value is too large to send, publish only logs that, since
// the feed must not affect the match.
func publish[T any](m *match, topic feed.Topic[T], to feed.Recipients, value T) {
	if err := topic.Publish(m.hub, to, value); err != nil {
		m.logf("tick %d: %v", m.world.Tick(), err)
	}
}

// publishBySide publishes a list to the spectators, and to each side the elements that it may see.
func publishBySide[T any](m *match, topic feed.Topic[[]T], all []T, sees func(side, index int) bool) {
	publish(m, topic, feed.Spectators, all)
	for side := range m.seats {
		var own []T
		for i := range all {
			if sees(side, i) {
				own = append(own, all[i])
			}
		}
		if own != nil {
			publish(m, topic, feed.Side(side), own)
		}
	}
}

// handleFeed passes a claim, release or feed message to the hub.
func (m *match) handleFeed(p *member, message *wire.ClientMessage) *wire.Error {
	if m.host.options.NoObservers && p.seat == nil {
		return wire.Forbidden.Errorf("this host takes no observers")
	}
	p.observer.Handle(message)
	return nil
}

func (m *match) publishClock() {
	c := feed.Clock{Tick: m.world.Tick(), Paused: m.halted(), Rate: m.clock.rate, Last: m.lastTick}
	publish(m, feed.ClockTopic, feed.Everyone, c)
}

func (m *match) publishEnd() {
	m.hub.Update(true)
	publish(m, feed.EndTopic, feed.Everyone, feed.End{Over: m.runner.over(), Winner: m.winner()})
}

// publishState publishes a state that no step led to: the first of a match, or one after a seek.
func (m *match) publishState() {
	m.hub.Update(true)
	publish(m, feed.HashTopic, feed.Everyone, wire.Hash{Tick: m.world.Tick(), Hash: m.world.State().Hash()})
	m.publishClock()
	m.publishEnd()
}

// publishTick publishes the tick that has just run.
func (m *match) publishTick(hash uint64, orders []sideOrder) {
	m.hub.Update(false)
	if len(orders) > 0 && feed.OrdersTopic.Claimed(m.hub) {
		publishBySide(m, feed.OrdersTopic, ordersOf(orders), func(side, i int) bool { return orders[i].side == side })
	}
	if len(m.world.Events()) > 0 && feed.EventsTopic.Claimed(m.hub) {
		m.publishEvents(m.world.Events())
	}
	publish(m, feed.HashTopic, feed.Everyone, wire.Hash{Tick: m.world.Tick(), Hash: hash})
	m.publishClock()
	if m.afterTick != nil {
		m.afterTick(m.world)
	}
}

func (m *match) publishEvents(events []sim.Event) {
	all := make([]feed.Event, len(events))
	for i, e := range events {
		all[i] = feed.Event{
			Kind: string(e.Kind), Text: e.String(),
			Unit: e.Unit, Other: e.Other, Projectile: e.Projectile, Value: e.Value,
		}
	}
	publishBySide(m, feed.EventsTopic, all, func(side, i int) bool {
		return m.owner(events[i].Unit) == side || events[i].Kind == sim.Ended
	})
}
