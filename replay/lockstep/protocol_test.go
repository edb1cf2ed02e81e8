package lockstep

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay/feed"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/wiretest"
	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim"
)

const stop1 = `{"type":"order","order":{"Kind":3,"UnitIDs":[1]}}`

// stepped is a sandbox that waits for a second player, so that it moves only by steps.
var stepped = HostOptions{Sandbox: true, Players: 2}

// joinHalted joins a match whose clock stands, and reads up to the word of that.
func (h *testHost) joinHalted(join wire.Join) *wiretest.Peer {
	h.t.Helper()
	p, _ := h.join(join)
	p.Await(wire.TypeControl)
	return p
}

func step(p *wiretest.Peer, ticks int) {
	for range ticks {
		p.Control(wire.Control{Action: wire.Step})
	}
}

func TestAStockClientInNode(t *testing.T) {
	t.Parallel()
	node := []string{"--experimental-websocket", "--no-warnings"}
	if exec.Command("node", append(node, "-e", "WebSocket")...).Run() != nil {
		t.Skip("needs Node 20.10 or later")
	}
	h := host(t, duel(0), HostOptions{Sandbox: true}, impatient)
	out, err := exec.CommandContext(t.Context(), "node", append(node, "testdata/stock.mjs", h.url)...).CombinedOutput()
	if err != nil || string(out) != "joined\nordered\npinged\npaused\ndiagnosed\n" {
		t.Fatalf("node ended with %v and printed:\n%s", err, out)
	}
	if orders := allOrders(h.replay()); len(orders) != 1 || orders[0].Kind != order.Move {
		t.Errorf("the replay holds the orders %v", orders)
	}
}

func TestOrdersWaitForTheInputDelay(t *testing.T) {
	t.Parallel()
	options := stepped
	options.InputDelay = 5
	h := host(t, duel(0), options, impatient)
	p := h.joinHalted(wire.Join{})
	step(p, 2)
	p.Say(stop1)
	if c := p.Await(wire.TypeCommand).Command; c.Tick != 2+5+1 || len(c.Orders) != 1 {
		t.Errorf("the command is %+v", *c)
	}
	late, accept := h.join(wire.Join{Role: wire.Spectator})
	first, second := must(late.Next()), must(late.Next())
	if accept.PlayerSlot != -1 || accept.Tick != 2 || accept.InputDelay != 5 ||
		accept.TickRate != 30 || accept.Seed != 1 ||
		first.Snapshot.Tick != 2 || second.Command.Tick != 8 {
		t.Errorf("a late joiner got %+v, %+v and %+v", *accept, first, second)
	}
	late.Say(`{"type":"resync"}`)
	if late.Await(wire.TypeSnapshot).Snapshot.Diagnostic || late.Await(wire.TypeCommand).Command.Tick != 8 {
		t.Error("a resync must give a snapshot to restore, and the scheduled orders again")
	}
}

func TestAnOrderSentAgainCountsOnce(t *testing.T) {
	t.Parallel()
	h := host(t, duel(0), stepped, impatient)
	p := h.joinHalted(wire.Join{})
	send := func(seq uint64, unit uint32) {
		stop := order.Order{Kind: order.Stop, UnitIDs: []uint32{unit}}
		p.Send(wire.ClientMessage{Type: wire.TypeOrder, Order: &stop, Seq: seq})
	}
	send(2, 1)
	send(2, 1)
	send(1, 1)
	send(3, 2)
	for _, want := range []uint32{1, 2} {
		if got := p.Await(wire.TypeCommand).Command.Orders; len(got) != 1 || got[0].UnitIDs[0] != want {
			t.Fatalf("got %+v, want one order to unit %d", got, want)
		}
	}
}

func TestHashesAndBackstops(t *testing.T) {
	t.Parallel()
	h := host(t, scene("battle", 10, 200), HostOptions{Rate: maxRate}, impatient)
	p, _ := h.join(wire.Join{})
	full := p.Await(wire.TypeSnapshot).Snapshot
	messages := p.UpTo(wire.TypeSnapshot)
	backstop := messages[len(messages)-1].Snapshot
	if full.State == nil || full.RuntimeRng == 0 || len(full.Units) != 10 || full.Units[0].Cob == nil {
		t.Errorf("the first snapshot is not full: %+v", *full)
	}
	if backstop.Tick != 200 || backstop.State != nil || backstop.RuntimeRng != 0 || backstop.Units[0].Cob != nil {
		t.Errorf("the backstop is %+v", *backstop)
	}
	recorded, next := h.replay().Stretches()[0], uint32(8)
	for _, m := range messages {
		if m.Type == wire.TypeFrame || m.Type == wire.TypeHeader {
			t.Fatalf("a stock client got a %s", m.Type)
		}
		if m.Type == wire.TypeHash && *m.Hash == (wire.Hash{Tick: next, Hash: must(recorded.Hash(next))}) {
			next += 8
		}
	}
	if next != 208 {
		t.Errorf("the hash of tick %d is missing or wrong", next)
	}
}

func TestTheClock(t *testing.T) {
	t.Parallel()
	h := host(t, duel(0), HostOptions{Sandbox: true}, impatient)
	p, _ := h.join(wire.Join{})
	other, _ := h.join(wire.Join{Role: wire.Spectator})
	at := p.Control(wire.Control{Action: wire.Pause}).Tick
	h.inMatch(func(m *match) {
		if m.clock.timer.Stop() {
			t.Error("a tick is still scheduled after a pause")
		}
	})
	for _, c := range []struct{ send, want wire.Control }{
		{wire.Control{Action: wire.Step}, wire.Control{Paused: true, Rate: 1, Tick: at + 1}},
		{wire.Control{Action: wire.Pace, Rate: 20}, wire.Control{Paused: true, Rate: 20, Tick: at + 1}},
		{wire.Control{Action: wire.Play}, wire.Control{Rate: 20, Tick: at + 1}},
	} {
		if got := p.Control(c.send); *got != c.want {
			t.Errorf("%s gives %+v; want %+v", c.send.Action, *got, c.want)
		}
	}
	if echo := other.Await(wire.TypeControl).Control; !echo.Paused || echo.Tick != at {
		t.Errorf("another client heard %+v", *echo)
	}
	h.reach(at + 100)
}

func TestPingIsNotBehindATick(t *testing.T) {
	t.Parallel()
	entered, release := make(chan struct{}), make(chan struct{})
	defer close(release)
	h := host(t, duel(1), HostOptions{Extend: func(string, *feed.Hub) func(*sim.World) {
		return func(*sim.World) { close(entered); <-release }
	}}, impatient)
	p, _ := h.join(wire.Join{})
	wiretest.Receive(t, entered)
	p.Say(stop1)
	p.Say(`{"type":"ping","ping":{"seq":7}}`)
	if pong := p.Await(wire.TypePong).Pong; pong.Seq != 7 ||
		time.Since(time.UnixMilli(pong.ServerTime)).Abs() > wiretest.Patience {
		t.Errorf("the pong is %+v", *pong)
	}
}

func TestSeats(t *testing.T) {
	t.Parallel()
	h := host(t, duel(0), HostOptions{}, impatient)
	slot := func(join wire.Join, want int) *wiretest.Peer {
		t.Helper()
		p, accept := h.join(join)
		if accept.PlayerSlot != want {
			t.Fatalf("%+v got the slot %d; want %d", join, accept.PlayerSlot, want)
		}
		return p
	}
	becomes := func(side int, state string) {
		wiretest.Until(t, "the seat is "+state, func() bool { return h.matches()[0].Seats[side].State == state })
	}
	a, b := slot(wire.Join{PlayerToken: "a"}, 0), slot(wire.Join{PlayerToken: "b"}, 1)
	_ = a.Socket.CloseNow()
	becomes(0, "inactive")
	slot(wire.Join{PlayerToken: "c"}, -1)
	h.refuses(wire.Join{PlayerToken: "c", Slot: new(0)}, wire.Forbidden, "needs its token")
	h.refuses(wire.Join{Slot: new(2)}, wire.NotFound, "no seat 2")
	a = slot(wire.Join{PlayerToken: "a"}, 0)
	slot(wire.Join{PlayerToken: "a"}, 0)
	if !a.Refused(wire.Forbidden, "another connection") {
		t.Error("a connection that has lost its seat must be closed")
	}

	b.Say(`{"type":"leave"}`)
	becomes(1, "free")
	b.Say(stop1)
	b.Refused(wire.Forbidden, "join a match first")
	b.Say(`{"type":"join","join":{"matchId":"other","playerToken":"b"}}`)
	b.Refused(wire.Forbidden, `belongs to the match "default"`)
	b.Say(`{"type":"join","join":{"matchId":"default","playerToken":"d"}}`)
	if accept := b.Await(wire.TypeJoinAccept).JoinAccept; accept.PlayerSlot != 1 {
		t.Errorf("after leaving, the socket joined as %+v", *accept)
	}
}

func TestMatchesAreApartAndReaped(t *testing.T) {
	t.Parallel()
	h := host(t, duel(0), HostOptions{}, impatient, func(l *limits) {
		l.rejoinTimeout = 200 * time.Millisecond
		l.lingerTimeout = 0
	})
	a, first := wiretest.Join(t, h.url+"?match=a", wire.Join{MatchID: "default"})
	b, second := h.join(wire.Join{MatchID: "b", PlayerToken: "t"})
	if all := h.matches(); first.PlayerSlot != 0 || second.PlayerSlot != 0 ||
		len(all) != 2 || all[0].ID != "a" || all[1].ID != "b" {
		t.Fatalf("the list is %+v", all)
	}
	a.Say(`{"type":"leave"}`)
	_ = b.Socket.CloseNow()
	wiretest.Until(t, "both are reaped", func() bool { return len(h.matches()) == 0 })
	h.refuses(wire.Join{MatchID: "b", Resume: &wire.Resume{Run: second.Run}}, wire.NotFound, "is over")
	if _, again := h.join(wire.Join{MatchID: "b"}); again.Run == second.Run || len(h.replays()) != 3 {
		t.Errorf("the id was not given a new match: %+v, %q", *again, h.replays())
	}
}

func TestTheResultNamesWhoDisagreedOrWasSilent(t *testing.T) {
	t.Parallel()
	h := host(t, duel(5), HostOptions{Players: 2, Rate: 10})
	h.join(wire.Join{Role: wire.Spectator})
	var m *match
	h.inMatch(func(running *match) { m = running })
	right, _ := h.join(wire.Join{})
	wrong, _ := h.join(wire.Join{})
	for offset, p := range []*wiretest.Peer{right, wrong} {
		end := p.Await(wire.TypeEnd).End
		p.Send(wire.ClientMessage{
			Type: wire.TypeAck,
			Ack:  &wire.Ack{ConfirmedTick: end.Tick, Hash: new(end.Hash + uint64(offset))},
		})
	}
	// Once it has both hashes, the host stops waiting for the spectator's.
	wiretest.Until(t, "the host has both hashes", func() (both bool) {
		m.call(func() {
			both = m.visits[1].hasConfirmed(5) && m.visits[2].hasConfirmed(5)
			if both {
				m.ending.deadline = time.Now()
			}
		})
		return both
	})
	var kept wire.Result
	got := right.Await(wire.TypeResult).Result
	if err := json.Unmarshal(must(os.ReadFile(strings.TrimSuffix(h.replays()[0], "rep")+"json")), &kept); err != nil {
		t.Fatal(err)
	}
	for _, r := range []*wire.Result{got, &kept} {
		if r.Tick != 5 || !slices.Equal(slices.Concat(r.Agreed, []string{"|"}, r.Disagreed, []string{"|"}, r.Silent),
			[]string{"seat 0", "|", "seat 1", "|", "spectator 1"}) {
			t.Errorf("the result is %+v", *r)
		}
	}
}

func TestASpectatorGetsTheWholeHistory(t *testing.T) {
	t.Parallel()
	h := host(t, scene("battle", 10, 0), stepped, impatient)
	step(h.joinHalted(wire.Join{}), 20)
	p, _ := h.join(wire.Join{Role: wire.Spectator})
	var file bytes.Buffer
	for size := int64(1); int64(file.Len()) < size; {
		p.Send(wire.ClientMessage{Type: wire.TypeHistory, History: &wire.History{Offset: int64(file.Len())}})
		part := p.Await(wire.TypeRecording).Recording
		size = part.Size
		file.Write(part.Data)
	}
	history := read(&file).Stretches()[0]
	must(history.Sketch(20))
	if history.First() != 0 || history.Last() != 20 ||
		must(history.Hash(20)) != must(h.replay().Stretches()[0].Hash(20)) {
		t.Errorf("the history has ticks %d to %d, or another hash", history.First(), history.Last())
	}
}
