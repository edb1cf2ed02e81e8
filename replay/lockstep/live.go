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

// newLive gives a match its world, its seats and its bots, and schedules its first orders.
func newLive(m *match) (l live, err error) {
	m.world, err = m.offer.board.NewWorld(m.offer.Setup)
	if err != nil {
		return l, err
	}
	m.seed, m.lastTick = m.offer.Setup.Seed, m.offer.Ticks
	m.seats = make([]seat, m.world.Sides())
	for side := range m.seats {
		m.seats[side] = seat{side: side, allowance: orderBurst}
	}
	m.scheduled, m.rejections = map[uint32][]sideOrder{}, map[string]bool{}
	m.player = m.offer.Player()
	m.player.OnRefused = m.logRejection
	for tick := range m.orderTick() {
		m.schedule(tick+1, noSide, m.player.Scripted(tick+1))
	}
	return live{m}, nil
}

func (l live) over() bool { return l.ending != nil }

func (l live) begin() {
	var err error
	l.recording, err = newRecording(l.host.options.Dir, l.offer.header, l.run, l.world.State())
	if !l.check(err) {
		return
	}
	l.recent.add(nil, l.recording.Hash(), l.host.limits.recentFrames)
	l.logf("recording to %s", l.recording.file.Name())
	for u := range l.world.Units() {
		l.noteOwner(u)
	}
}

func (l live) tick() {
	tick := l.world.Tick() + 1
	ruled, err := l.player.Refereed(l.world)
	if err != nil {
		l.endByFault(err)
		return
	}
	l.schedule(tick, noSide, ruled)
	due := l.scheduled[tick]
	delete(l.scheduled, tick)
	orders := ordersOf(due)
	if crash := replay.Guard(kbot.NewEngine(l.world), tick, func() { l.world.Step(orders) }); crash != nil {
		l.fail(errors.Join(crash, l.recording.Crashed(kbot.EncodeOrders(orders), crash)))
		return
	}
	if !l.check(l.recording.Record(kbot.EncodeOrders(orders), l.world.State())) {
		return
	}
	l.noteNewOwners()
	l.logRejections(due)
	l.sendTick(order.AppendFrame(nil, orders))
	l.publishTick(l.recording.Hash(), due)
	switch _, won := l.world.Winner(); {
	case won:
		l.end("victory")
	case tick == l.lastTick:
		l.end("time")
	default:
		l.scheduleScript()
	}
}

// scheduleScript schedules the orders of the scenario and its bots, and tops up the seats' allowances.
func (l live) scheduleScript() {
	l.schedule(l.orderTick(), noSide, l.player.Scripted(l.orderTick()))
	for side := range l.seats {
		s := &l.seats[side]
		s.allowance = min(s.allowance+ordersPerTick, orderBurst)
		if s.taken {
			continue
		}
		played, err := l.player.OfBot(l.world, uint8(side))
		if err != nil {
			l.endByFault(err)
			return
		}
		l.schedule(l.orderTick(), side, played)
	}
}

// endByFault ends a match whose referee or bot has failed. The world is sound, so the match has a complete
// replay and a result. Clients are not told the cause, which may have the host's paths in it.
func (l live) endByFault(fault error) {
	l.host.noteFailure(l.match, fault)
	told := wire.Failed.Errorf("the match's referee or one of its bots has failed; the host's log says why")
	l.broadcast(mustEncode(wire.ServerMessage{Type: wire.TypeError, Error: told}), everyone)
	l.end("failed")
}

func (l live) mayControlClock(p *member) *wire.Error {
	switch {
	case !l.host.options.Sandbox:
		return wire.Forbidden.Errorf("the clock can be controlled only in a sandbox")
	case p.seat == nil:
		return wire.Forbidden.Errorf("only a player with a seat can control the clock")
	case l.over():
		return wire.Forbidden.Errorf("the match is over")
	}
	return nil
}

func (live) seek(uint32) *wire.Error {
	return wire.Forbidden.Errorf("only a recording that is played back can seek")
}
