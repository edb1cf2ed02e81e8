package lockstep

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/replay/feed"
	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim"
)

// publish only logs a value that is too large to send, since the feed must not
// affect the match.
func publish[T any](m *match, topic feed.Topic[T], to feed.Recipients, value T) {
	if err := topic.Publish(m.hub, to, value); err != nil {
		m.logf("tick %d: %v", m.world.Tick(), err)
	}
}

func (m *match) observe(p *member, message *wire.ClientMessage) {
	if m.host.options.NoObservers && p.seat == nil {
		p.out.complain(message.Type, refuse(wire.Forbidden, "this host takes no observers"))
		return
	}
	p.observer.Handle(message)
}

func (m *match) publishClock() {
	c := feed.Clock{Tick: m.world.Tick(), Paused: m.halted(), Rate: m.clock.rate, Last: m.runner.lastTick()}
	publish(m, feed.ClockTopic, feed.Everyone, c)
}

func (m *match) publishEnd() {
	m.hub.Update(true)
	publish(m, feed.EndTopic, feed.Everyone, feed.End{Over: m.runner.over(), Winner: m.winner()})
}

// publishState is for a state that no step led to.
func (m *match) publishState(hash uint64) {
	m.hub.Update(true)
	publish(m, feed.HashTopic, feed.Everyone, wire.Hash{Tick: m.world.Tick(), Hash: hash})
	m.publishClock()
	m.publishEnd()
}

func (m *match) publishTick(hash uint64, orders []given) {
	m.hub.Update(false)
	if len(orders) > 0 && feed.OrdersTopic.Claimed(m.hub) {
		publish(m, feed.OrdersTopic, feed.Spectators, plain(orders))
		for side := range m.seats {
			if own := plain(slices.DeleteFunc(slices.Clone(orders), func(g given) bool {
				return g.side != side
			})); own != nil {
				publish(m, feed.OrdersTopic, feed.Side(side), own)
			}
		}
	}
	if len(m.world.Events()) > 0 && feed.EventsTopic.Claimed(m.hub) {
		m.publishEvents()
	}
	publish(m, feed.HashTopic, feed.Everyone, wire.Hash{Tick: m.world.Tick(), Hash: hash})
	m.publishClock()
	if m.afterTick != nil {
		m.afterTick(m.world)
	}
}

func (m *match) publishEvents() {
	var all []feed.Event
	bySide := make([][]feed.Event, len(m.seats))
	for _, e := range m.world.Events() {
		told := feed.Event{
			Kind:       string(e.Kind),
			Unit:       e.Unit,
			Other:      e.Other,
			Projectile: e.Projectile,
			Value:      e.Value,
			Text:       e.String(),
		}
		all = append(all, told)
		for side := range bySide {
			if m.owner(e.Unit) == side || e.Kind == sim.Ended {
				bySide[side] = append(bySide[side], told)
			}
		}
	}
	publish(m, feed.EventsTopic, feed.Spectators, all)
	for side, own := range bySide {
		if own != nil {
			publish(m, feed.EventsTopic, feed.Side(side), own)
		}
	}
}
