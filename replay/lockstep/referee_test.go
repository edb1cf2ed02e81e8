package lockstep

import (
	"bytes"
	"errors"
	"log"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/wiretest"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim"
)

func TestNoSeatEndsAMatch(t *testing.T) {
	t.Parallel()
	for _, sandbox := range []bool{false, true} {
		p, _ := host(t, duel(0), HostOptions{Sandbox: sandbox}, impatient).join(wire.Join{})
		p.Say(`{"type":"order","order":{"Kind":"end","Team":0}}`)
		p.Refused(wire.Forbidden, "only the host and its referee")
	}
}

func TestEachMatchHasTriggersAndBotsOfItsOwn(t *testing.T) {
	t.Parallel()
	s := must(scenario.Parse("t.yaml", []byte(`
sides: [{}, {bot: true}]
units: [{type: jackal, at: [100, 100]}, {name: runner, type: jackal, side: 1, at: [2000, 2000]}]
triggers:
  - {when: {side: 0, min: 1}, every: 1, do: [{kind: cloak, units: 1}]}
  - {when: {units: runner, near: [2000, 1900], within: 40}, for: 10, do: [{kind: end, team: 1}]}
`), scenario.Options{Game: builtin()}))
	s.NewBot = func(uint8) scenario.BotFunc {
		goal := fixed.Vec2{X: fixed.FromInt(2000), Z: fixed.FromInt(1900)}
		orders := []order.Order{{Kind: order.End}, {Kind: order.Move, UnitIDs: []uint32{2}, Target: goal}}
		return func(*sim.World) (now []order.Order) {
			now, orders = orders, nil
			return now
		}
	}
	var logged bytes.Buffer
	h := must(NewHost(s, HostOptions{Dir: t.TempDir(), Rate: 20, Log: log.New(&logged, "", 0)}))
	h.limits.confirmTimeout = wiretest.Patience
	url := wiretest.Serve(t, h)
	a, b := start(t, url+"?match=a", ClientOptions{}), start(t, url+"?match=b", ClientOptions{})
	first, second := a.wait(t).Result, b.wait(t).Result
	if first.Reason != "victory" || *first.Winner != 1 || first.Hash != second.Hash || len(first.Agreed) != 1 {
		t.Errorf("the results are %+v and %+v", first, second)
	}
	must(0, h.Close())
	for _, want := range []string{"t.yaml:5: cloak order rejected", "the bot of side 1: end order rejected"} {
		if strings.Count(logged.String(), want) != 2 {
			t.Errorf("want %q once for each match in the log:\n%s", want, &logged)
		}
	}
}

func TestARefereeOrBotThatPanicsEndsItsMatchAlone(t *testing.T) {
	t.Parallel()
	for _, who := range []string{"the referee", "the bot of side 1"} {
		var made atomic.Int32
		failsInTheFirstMatch := func() func(*sim.World) []order.Order {
			isFirst := made.Add(1) == 1
			return func(w *sim.World) []order.Order {
				if isFirst && w.Tick() == 20 {
					panic("secret")
				}
				return nil
			}
		}
		s := duel(40)
		if who == "the referee" {
			s.NewReferee = func() kbot.Referee { return failsInTheFirstMatch() }
		} else {
			s.Bots = []uint8{1}
			s.NewBot = func(uint8) scenario.BotFunc { return failsInTheFirstMatch() }
		}
		h := host(t, s, HostOptions{Rate: 10})
		told := make(chan *wire.Error, 1)
		doomed := start(t, h.url, ClientOptions{OnError: func(e *wire.Error) { told <- e }})
		if e := wiretest.Receive(t, told); e.Code != wire.Failed || strings.Contains(e.Message, "secret") {
			t.Errorf("%s: the client is told %+v", who, e)
		}
		path := h.replays()[0]
		other := start(t, h.url+"?match=other", ClientOptions{})
		if r := doomed.wait(t).Result; r.Reason != "failed" || r.Tick != 20 || r.Winner != nil {
			t.Errorf("%s: the result is %+v", who, r)
		}
		if r := other.wait(t).Result; r.Reason != "time" {
			t.Errorf("%s: the other match's result is %+v", who, r)
		}
		if fault, ok := errors.AsType[*kbot.Fault](h.Close()); !ok || fault.Who != who {
			t.Errorf("%s: the host closes with %v", who, fault)
		}
		file := must(replay.Open(path))
		agree(t, file, file)
		agree(t, file, read(&doomed.file))
		file.Close()
	}
}
