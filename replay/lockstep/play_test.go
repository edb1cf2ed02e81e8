package lockstep

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/wiretest"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim"
)

// fourSides is the skirmish with two more commanders, in the other corners.
func fourSides(ticks uint32) *scenario.Scenario {
	s := must(scenario.Scene("skirmish", scenario.Options{Map: "flat"}))
	for side := range 2 {
		start, commander := s.Setup.Sides[side], s.Setup.Units[side]
		start.Team = uint8(side + 2)
		commander.Side = uint8(side + 2)
		commander.At.X = s.Setup.Units[1-side].At.X
		s.Setup.Sides, s.Setup.Units = append(s.Setup.Sides, start), append(s.Setup.Units, commander)
	}
	s.Ticks, s.Bots = ticks, nil
	return s
}

func allOrders(r *replay.Reader) (all []order.Order) {
	s := r.Stretches()[0]
	for tick := s.First() + 1; tick <= s.Last(); tick++ {
		all = append(all, must(kbot.DecodeOrders(must(s.Orders(tick))))...)
	}
	return all
}

func TestSkirmishThroughABadNetwork(t *testing.T) {
	t.Parallel()
	ticks, rate := uint32(sized(600, 900)), 8.0
	if os.Getenv("KBOT_LONG") != "" {
		ticks, rate = 9000, 4
	}
	h := host(t, fourSides(ticks), HostOptions{Players: 3, Rate: rate})
	var runs []*run
	enter := func(o ClientOptions, cuts bool) {
		proxy := wiretest.NewProxy(t, h.url, 200*time.Millisecond, uint64(len(runs)))
		var bot *scenario.Bot
		o.Play = func(w *sim.World, place Place) []order.Order {
			if cuts && w.Tick()%400 == 399 {
				proxy.Cut()
			}
			if place.Side < 0 {
				return nil
			}
			if bot == nil {
				bot = scenario.NewBot(uint8(place.Side))
			}
			return bot.Orders(w)
		}
		runs = append(runs, start(t, proxy.URL, o))
	}
	enter(ClientOptions{Seat: new(0)}, false)
	enter(ClientOptions{Seat: new(1)}, true)
	enter(ClientOptions{Spectate: true}, true)
	wiretest.Until(t, "the first three have joined", func() bool {
		all := h.matches()
		return len(all) > 0 && all[0].Spectators == 1 &&
			all[0].Seats[0].State == "active" && all[0].Seats[1].State == "active"
	})
	// The match waits at tick 100 for the late player, who must not miss it on a busy machine.
	h.inMatch(func(m *match) {
		m.afterTick = func(w *sim.World) {
			if w.Tick() == 100 {
				m.clock.paused = true
			}
		}
	})
	enter(ClientOptions{Seat: new(2)}, false)
	h.reach(100)
	enter(ClientOptions{}, false)
	wiretest.Until(t, "the late player has joined", func() bool { return h.matches()[0].Seats[3].State == "active" })
	h.inMatch(func(m *match) {
		m.clock.paused = false
		m.restartClock()
	})
	for i, r := range runs {
		s := r.wait(t)
		t.Logf("client %d: %+v", i, *s)
		if s.Last != s.Result.Tick || s.Ticks != s.Last-s.First || s.Resyncs > 0 ||
			len(s.Result.Agreed) != len(runs) || len(s.Result.Silent) > 0 {
			t.Errorf("client %d missed something: %+v, with the result %+v", i, *s, *s.Result)
		}
	}
	if cut, late := runs[1].summary, runs[4].summary; cut.Reconnects == 0 || late.First < 100 || late.Side != 3 {
		t.Errorf("want a client that reconnects and one that is late; got %+v and %+v", *cut, *late)
	}
	hosts := h.replay()
	agree(t, hosts, hosts)
	for _, r := range runs {
		agree(t, hosts, read(&r.file))
	}
	for commander := range uint32(4) {
		if !slices.ContainsFunc(allOrders(hosts), func(o order.Order) bool { return o.UnitID == commander+1 }) {
			t.Errorf("side %d never played", commander)
		}
	}
}

func TestOrdersApplyOnceAcrossCuts(t *testing.T) {
	t.Parallel()
	const total = 60
	h := host(t, duel(0), HostOptions{Rate: 10})
	proxy := wiretest.NewProxy(t, h.url, 15*time.Millisecond, 1)
	var given fixed.Num
	var gaveAll atomic.Bool
	r := start(t, proxy.URL, ClientOptions{Play: func(w *sim.World, _ Place) []order.Order {
		gaveAll.Store(given == total)
		if w.Tick()%4 != 0 || given == total {
			return nil
		}
		given++
		if given%7 == 0 {
			proxy.Cut()
		}
		return []order.Order{{Kind: order.Move, UnitIDs: []uint32{1}, Target: fixed.Vec2{X: given}}}
	}})
	wiretest.Until(t, "the host has every order", func() bool {
		return gaveAll.Load() && r.follower.Pending() == 0
	})
	h.reach(h.matches()[0].Tick + 100)
	all := allOrders(h.replay())
	for i, o := range all {
		if o.Target.X != fixed.Num(i+1) {
			t.Fatalf("order %d of the replay is the client's number %d", i+1, o.Target.X)
		}
	}
	if s := r.wait(t); len(all) != total || s.Reconnects == 0 || !slices.Equal(s.Result.Agreed, []string{"seat 0"}) {
		t.Errorf("%d of %d orders were applied, over %d reconnects", len(all), total, s.Reconnects)
	}
}

func TestHostRunsTheScriptAsRecordDoes(t *testing.T) {
	t.Parallel()
	s := scene("showcase", 0, 200)
	var offline bytes.Buffer
	must(s.Record(t.Context(), &offline, scenario.RecordOptions{}))
	h := host(t, s, HostOptions{Rate: maxRate})
	var capture bytes.Buffer
	summary := start(t, h.url, ClientOptions{Token: "secret", Capture: &capture}).wait(t)
	agree(t, read(&offline), h.replay())
	if summary.Last != 200 || summary.Result.Reason != "time" {
		t.Errorf("the match ended with %+v", *summary.Result)
	}
	if strings.Contains(capture.String(), "secret") {
		t.Error("the capture holds the token")
	}
	// The commands, which come ahead, must be the orders that the frames then hold.
	commands, seen := map[uint32][]order.Order{}, map[wire.Type]int{}
	for c, err := range wire.ReadCapture("capture", &capture) {
		switch m := must(c, err).Server; {
		case m == nil:
			seen[c.Client.Type]++
		case m.Type == wire.TypeCommand:
			commands[m.Command.Tick] = append(commands[m.Command.Tick], m.Command.Orders...)
		case m.Type == wire.TypeFrame && !bytes.Equal(m.Frame.Orders, order.AppendFrame(nil, commands[m.Frame.Tick])):
			t.Errorf("tick %d: the frame is not its commands", m.Frame.Tick)
		default:
			seen[m.Type]++
		}
	}
	if len(commands) == 0 || seen[wire.TypeFrame] != 200 || seen[wire.TypeHash] != 200/8 ||
		seen[wire.TypeSnapshot] != 2 || seen[wire.TypeJoin] != 1 {
		t.Errorf("the capture holds %v, and commands for %d ticks", seen, len(commands))
	}
}

func TestBotsYieldTheirSeats(t *testing.T) {
	t.Parallel()
	h := host(t, scene("skirmish", 0, 120), HostOptions{Rate: maxRate})
	start(t, h.url, ClientOptions{}).wait(t)
	orders := allOrders(h.replay())
	if len(orders) == 0 || slices.ContainsFunc(orders, func(o order.Order) bool {
		return slices.Contains(o.Units(), 1)
	}) {
		t.Errorf("want orders for the free side alone; got %v", orders)
	}
}

func TestScriptGivesOnlyItsOwnSide(t *testing.T) {
	w := must(duel(0).NewWorld())
	play := Script(map[uint32][]order.Order{
		4: {{Kind: order.Stop, UnitIDs: []uint32{1, 3, 4}}, {Kind: order.Fire, UnitID: 2},
			{Kind: order.Share, ShareTo: 1}},
		5: {{Kind: order.Fire, UnitID: 3}},
	})
	for _, want := range []string{"stop unit[3-4]", "fire unit[3]"} {
		if got := play(w, Place{Side: 1, InputDelay: 3}); len(got) != 1 || !strings.HasPrefix(got[0].String(), want) {
			t.Errorf("tick %d gives %v; want %s", w.Tick(), got, want)
		}
		w.Step(nil)
	}
}

func TestVictoryEndsTheMatch(t *testing.T) {
	t.Parallel()
	s := duel(0)
	s.Setup.Victory = sim.LastStanding
	h := host(t, s, HostOptions{Rate: maxRate, Sandbox: true})
	r := start(t, h.url, ClientOptions{})
	for _, id := range []uint32{1, 2} {
		if err := r.Order(order.Order{Kind: order.Remove, UnitID: id}); err != nil {
			t.Fatal(err)
		}
	}
	if result := r.wait(t).Result; result.Reason != "victory" || *result.Winner != 1 {
		t.Errorf("the result is %+v", *result)
	}
}
