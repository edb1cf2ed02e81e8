package lockstep

import (
	"errors"

	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/wire"
)

// live runs a match from its players' orders and its scenario, and records it.
type live struct{ *match }

// newLive gives a match its world, its seats and its first orders.
func newLive(m *match) (l live, err error) {
	m.world, err = m.offer.board.NewWorld(m.offer.Setup)
	if err != nil {
		return l, err
	}
	m.seats = make([]seat, m.world.Sides())
	for side := range m.seats {
		m.seats[side] = seat{side: side, allowance: orderBurst}
	}
	m.openScript()
	return live{m}, nil
}

func (l live) seed() uint32     { return l.offer.Setup.Seed }
func (l live) lastTick() uint32 { return l.offer.Ticks }
func (l live) over() bool       { return l.ending != nil }

func (l live) begin() {
	var err error
	l.file, err = newRecording(l.host.options.Dir, l.offer.header, l.run, l.world.State())
	if !l.check(err) {
		return
	}
	l.past.add(pastFrame{hash: l.file.Hash()}, l.host.limits.past)
	l.logf("recording to %s", l.file.path)
	l.noteOwners()
}

func (l live) tick() {
	tick := l.world.Tick() + 1
	all := l.scheduled[tick]
	delete(l.scheduled, tick)
	orders := plain(all)
	if crash := replay.Guard(kbot.NewEngine(l.world), tick, func() { l.world.Step(orders) }); crash != nil {
		l.fail(errors.Join(crash, l.file.Crashed(kbot.EncodeOrders(orders), crash)))
		return
	}
	if !l.check(l.file.Record(kbot.EncodeOrders(orders), l.world.State())) {
		return
	}
	l.noteOwners()
	l.announceTick(order.AppendFrame(nil, orders))
	l.publishTick(l.file.Hash(), all)
	_, won := l.world.Winner()
	switch {
	case won:
		l.end("victory")
	case tick == l.lastTick():
		l.end("time")
	default:
		l.runScript()
	}
}

func (l live) mayControl(p *member) *wire.Error {
	switch {
	case !l.host.options.Sandbox:
		return refuse(wire.Forbidden, "the clock can be controlled only in a sandbox")
	case p.seat == nil:
		return refuse(wire.Forbidden, "only a player with a seat can control the clock")
	case l.over():
		return refuse(wire.Forbidden, "the match is over")
	}
	return nil
}

func (live) seek(uint32) *wire.Error {
	return refuse(wire.Forbidden, "only a recording that is played back can seek")
}
