package lockstep

import (
	"slices"
	"testing"
	"time"

	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/wiretest"
	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim"
)

func TestTheWindowHoldsFramesBack(t *testing.T) {
	t.Parallel()
	h := host(t, duel(0), HostOptions{Rate: 10}, impatient, func(l *limits) { l.window = 16 })
	p, _ := h.join(wire.Join{Frames: true, Quiet: true})
	h.reach(60)
	next := uint32(1)
	for _, confirmed := range []uint32{0, 10} {
		p.Send(wire.ClientMessage{Type: wire.TypeAck, Ack: &wire.Ack{ConfirmedTick: confirmed}})
		p.Say(`{"type":"history","history":{"offset":0}}`)
		for _, m := range p.UpTo(wire.TypeRecording) {
			if m.Type == wire.TypeFrame && m.Frame.Tick == next {
				next++
			}
		}
		if next-1 != confirmed+16 {
			t.Errorf("with tick %d confirmed, the frames go up to tick %d", confirmed, next-1)
		}
	}
}

func TestASlowClientIsResynced(t *testing.T) {
	t.Parallel()
	h := host(t, scene("march", 10, 0), HostOptions{Rate: 5}, func(l *limits) {
		l.window = 16
		l.recentFrames = 40
	})
	told, awake := make(chan *wire.Error, 100), make(chan struct{})
	r := start(t, h.url, ClientOptions{
		Ticks: 60, OnError: func(e *wire.Error) { told <- e },
		Play: func(w *sim.World, _ Place) []order.Order {
			if w.Tick() > 0 { // at tick 0, the match would wait for the client
				<-awake
			}
			return nil
		},
	})
	h.reach(100)
	close(awake)
	if s, e := r.wait(t), wiretest.Receive(t,
		told); s.Resyncs == 0 || e.Code != wire.Behind || len(read(&r.file).Stretches()) != s.Resyncs+1 {
		t.Errorf("the client did %+v, and was told %v", *s, e)
	}
	agree(t, h.replay(), read(&r.file))
}

func TestAClientThatConfirmsNothingIsDropped(t *testing.T) {
	t.Parallel()
	h := host(t, duel(0), HostOptions{Rate: 10}, impatient, func(l *limits) { l.window = 16 })
	p, _ := h.join(wire.Join{Frames: true})
	h.reach(17)
	h.inMatch(func(m *match) { // as if the timeout had passed since the window became full
		blocked := &m.members[0].blockedSince
		*blocked = blocked.Add(-h.limits.stallTimeout)
		if time.Since(*blocked) > h.limits.stallTimeout+wiretest.Patience {
			t.Errorf("the window is not noted as full: %v", *blocked)
		}
	})
	if !p.Refused(wire.Behind, "confirmed no tick") {
		t.Error("the error is not fatal")
	}
}

func TestAClientThatReadsNothingIsDropped(t *testing.T) {
	t.Parallel()
	s := duel(0)
	bulky := []order.Order{{Kind: order.Spawn, Name: "none", UnitIDs: slices.Repeat([]uint32{4_000_000_000}, 10_000)}}
	for tick := range uint32(1000) { // enough to fill the socket's buffers
		s.Orders[tick+1] = bulky
	}
	h := host(t, s, HostOptions{Rate: 10, Players: 2}, impatient, func(l *limits) {
		l.backlog = 1 << 20
		// Only the backlog may drop the peer. A late answer to a ping would reset the closed connection.
		l.pingInterval, l.readTimeout, l.stallTimeout = time.Hour, time.Hour, time.Hour
	})
	p, _ := h.join(wire.Join{PlayerToken: "deaf"})
	h.join(wire.Join{Quiet: true}) // starts the clock, now that the first peer has been accepted
	wiretest.Until(t, "it is dropped", func() bool { return h.matches()[0].Seats[0].State == "inactive" })
	h.reach(h.matches()[0].Tick + 10)
	for next := uint32(1); ; {
		switch m := must(p.Next()); {
		case m.Type == wire.TypeCommand && m.Command.Tick != next:
			t.Fatalf("the command of tick %d is missing", next)
		case m.Type == wire.TypeCommand:
			next++
		case m.Type == wire.TypeError:
			if m.Error.Code != wire.Behind || !m.Error.Fatal {
				t.Errorf("the host says %+v", *m.Error)
			}
			return
		}
	}
}
