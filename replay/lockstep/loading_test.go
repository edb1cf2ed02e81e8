package lockstep

import (
	"testing"
	"time"

	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/wiretest"
	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim"
)

var ready = wire.ClientMessage{Type: wire.TypeReady}

// stillWaits wants the clock to be stopped at tick 0, once the host has read all that a peer has sent.
func (h *testHost) stillWaits(p *wiretest.Peer) {
	h.t.Helper()
	p.Send(wire.ClientMessage{Type: wire.TypePing, Ping: &wire.Ping{Seq: 1}})
	p.Await(wire.TypePong)
	h.inMatch(func(m *match) {
		if !m.halted() || m.world.Tick() != 0 {
			h.t.Errorf("the match has started, and is at tick %d", m.world.Tick())
		}
	})
}

func TestASlowLoadersFirstOrdersAreInTime(t *testing.T) {
	t.Parallel()
	h := host(t, duel(10), HostOptions{Rate: 10})
	script := Script(map[uint32][]order.Order{4: {{Kind: order.Stop, UnitIDs: []uint32{1}}}})
	start(t, h.url, ClientOptions{Play: func(w *sim.World, place Place) []order.Order {
		if w.Tick() == 0 {
			time.Sleep(100 * time.Millisecond) // 30 ticks
		}
		return script(w, place)
	}}).wait(t)
	if orders := must(h.replay().Stretches()[0].Orders(4)); len(orders) != 1 {
		t.Errorf("tick 4 has %d orders; want the player's", len(orders))
	}
}

func TestAMatchWaitsOnlyForSeatedPlayersThatLoad(t *testing.T) {
	t.Parallel()
	h := host(t, duel(0), HostOptions{Players: 2}, impatient)
	loader, accept := h.join(wire.Join{PlayerToken: "a", Loads: true})
	kbots, plain := h.join(wire.Join{})
	h.join(wire.Join{Role: wire.Spectator, Loads: true})
	if !accept.TakesReady || plain.TakesReady {
		t.Errorf("the host answers %+v and %+v", accept, plain)
	}
	kbots.Send(ready) // says nothing of the other seat
	h.stillWaits(kbots)

	_ = loader.Socket.CloseNow()
	wiretest.Until(t, "the loader is lost", func() bool { return h.matches()[0].Seats[0].State == "inactive" })
	h.stillWaits(kbots)
	if seats := h.matches()[0].Seats; !seats[0].Loading || seats[1].Loading {
		t.Errorf("the list has the seats %+v", seats)
	}
	loader, _ = h.join(wire.Join{PlayerToken: "a", Loads: true})
	h.stillWaits(loader)
	loader.Send(ready)
	h.reach(1)

	h.join(wire.Join{PlayerToken: "a", Loads: true}) // a running match stops for nobody
	h.reach(h.matches()[0].Tick + 2)
}

func TestAPlayerThatNeverLoadsTimesOut(t *testing.T) {
	t.Parallel()
	for _, how := range []string{"stays", "is lost", "reconnects"} {
		h := host(t, duel(0), HostOptions{Players: 2}, impatient)
		h.join(wire.Join{})
		late, _ := h.join(wire.Join{PlayerToken: "a", Loads: true})
		var deadline time.Time
		h.inMatch(func(m *match) { deadline = m.seats[1].readyBy })
		switch how {
		case "is lost":
			_ = late.Socket.CloseNow()
			wiretest.Until(t, "it is lost", func() bool { return h.matches()[0].Seats[1].State == "inactive" })
		case "reconnects":
			late, _ = h.join(wire.Join{PlayerToken: "a", Loads: true})
		}
		h.inMatch(func(m *match) { m.dropLateLoaders(deadline) })
		if how != "is lost" && !late.Refused(wire.Behind, "not ready to play within 1m0s") {
			t.Errorf("a player that %s keeps its connection", how)
		}
		h.reach(1)
		if seat := h.matches()[0].Seats[1]; seat.State != "free" {
			t.Errorf("a player that %s leaves the seat %+v", how, seat)
		}
	}
}

func TestALonePlayerThatNeverLoadsEndsItsMatch(t *testing.T) {
	t.Parallel()
	h := host(t, duel(0), HostOptions{}, impatient)
	late, _ := h.join(wire.Join{Loads: true})
	h.inMatch(func(m *match) { m.seats[0].readyBy = time.Now() }) // a short timeout could overtake the join's answer
	wiretest.Until(t, "the match has gone", func() bool { return len(h.matches()) == 0 })
	for m, err := late.Next(); err == nil; m, err = late.Next() {
		if m.Type == wire.TypeError && m.Error.Code == wire.Behind {
			return
		}
	}
	t.Error("the player was not told why")
}
