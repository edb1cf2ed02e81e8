package scenario

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/sim"
)

// twoScouts takes 4 lines. The scouts are out of each other's sight.
const twoScouts = `ticks: 100
units:
  - {name: scout, type: jackal, at: [600, 250]}
  - {name: foe, type: jackal, side: 1, at: [3000, 3000]}
`

func withScouts(t *testing.T, rest string) *Scenario {
	t.Helper()
	s, err := Parse("t.yaml", []byte(twoScouts+rest), builtin(t))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// recordWhole records a scenario, and wants a complete replay that verifies, whatever Record returns.
func recordWhole(t *testing.T, s *Scenario) (*replay.Reader, *Outcome, error) {
	t.Helper()
	var file bytes.Buffer
	outcome, failure := s.Record(t.Context(), &file, RecordOptions{Evidence: replay.EvidenceHash})
	r, err := replay.NewReader(bytes.NewReader(file.Bytes()), int64(file.Len()))
	if err != nil {
		t.Fatal(err, failure)
	}
	verdict, err := replay.Verify(t.Context(), r, kbot.Driver{}, replay.VerifyOptions{})
	if err != nil || verdict.Account.Result() != replay.Same || r.Damage() != nil || r.Crash() != nil {
		t.Fatalf("the replay gives %+v, %v, %v", verdict, err, r.Damage())
	}
	return r, outcome, failure
}

func TestWhenATriggerFires(t *testing.T) {
	const (
		always = "when: {units: scout, near: [600, 250], within: 40}"
		// This holds on all ticks but 20 to 29.
		unlessVisited = "when: {side: 1, near: [2000, 2000], within: 50, max: 0}"
		visit         = "orders: [{tick: 20, kind: spawn, type: solar, side: 1, at: [2000, 2000]}, " +
			"{tick: 30, kind: remove, units: 3}]\n"
	)
	for trigger, want := range map[string][]uint32{
		always:                                 {1},
		always + ", for: 90":                   {90},
		always + ", every: 40":                 {1, 41, 81},
		always + ", for: 10, every: 45":        {10, 55, 100},
		unlessVisited + ", for: 25":            {55},
		unlessVisited + ", for: 15, every: 10": {15, 45, 55, 65, 75, 85, 95},
		"when: {units: foe, is: dead}":         nil,
		"when: {type: solar, side: 1, near: [2000, 2000], within: 50}":        {21},
		"when: {type: jackal, side: 1, near: [2000, 2000], within: 50}":       nil,
		"when: {all: [{side: 1, min: 2}, {field: 'world[0].tick', min: 25}]}": {26},
		"when: {all: [{side: 1, min: 2}, {field: 'world[0].tick', min: 35}]}": nil,
	} {
		s := withScouts(t, visit+"triggers: [{"+trigger+", do: [{kind: stop, units: scout}]}]")
		var got []uint32
		for w, p := mustWorld(t, s), s.Player(); !s.Done(w); {
			orders := p.Orders(w)
			w.Step(orders)
			if slices.ContainsFunc(orders, func(o order.Order) bool { return o.Kind == order.Stop }) {
				got = append(got, w.Tick())
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: its order applies at the ticks %v; want %v", trigger, got, want)
		}
	}
}

func TestATriggerEndsAMatch(t *testing.T) {
	for team, want := range map[string]int{"1": 1, "draw": -1} {
		_, outcome, err := recordWhole(t, withScouts(t, fmt.Sprintf(`triggers:
  - when: {units: scout, is: alive}
    for: 7
    do:
      - {kind: cloak, units: scout}
      - {kind: end, team: %s}
expect: [{winner: %[1]s}]`, team)))
		if err != nil || !outcome.Over || outcome.Winner != want || outcome.Ticks != 7 || len(outcome.Unmet) > 0 ||
			fmt.Sprint(outcome.Rejected) != "[t.yaml:9: cloak order rejected: it cannot cloak (tick 7)]" {
			t.Errorf("%s: %+v, %v", team, outcome, err)
		}
	}
}

func TestBadTriggersAreRefusedWithTheirLines(t *testing.T) {
	const when, do = "when: {units: scout, is: idle}", "do: [{kind: stop, units: scout}]"
	for want, keys := range map[string][2]string{
		`7: a trigger has no key "evry"; did you mean "every"`:   {when, "evry: 3"},
		`6: a trigger needs the key "do"`:                        {when, "for: 3"},
		`6: a trigger needs the key "when"`:                      {"for: 3", do},
		`7: do is a list of 0; want at least one order`:          {when, "do: []"},
		`7: every is "0"`:                                        {when, "every: 0"},
		`6: no unit has the name "scuot"; did you mean "scout"`:  {"when: {units: scuot, is: idle}", do},
		`6: there is no unit 9`:                                  {"when: {units: 9, is: idle}", do},
		`6: there is no side[2]`:                                 {"when: {field: 'side[2].shots', min: 1}", do},
		`6: there is no world[1]`:                                {"when: {field: 'world[1].tick', min: 1}", do},
		`7: a trigger has no key "then"; did you mean "do"`:      {when, "then: 3"},
		`6: the condition has no key "tick"; for a time`:         {"when: {units: scout, is: idle, tick: 3}", do},
		`6: the condition needs one of the keys`:                 {"when: {units: scout}", do},
		`6: the condition is empty`:                              {"when:", do},
		`6: the condition with "side" needs the key "within"`:    {"when: {side: 0, near: [1, 1]}", do},
		`6: side is "2"`:                                         {"when: {side: 2, max: 0}", do},
		`6: all is a list of 0`:                                  {"when: {all: []}", do},
		`6: "all" cannot be within another`:                      {"when: &a {all: [*a]}", do},
		`6: nobody can win`:                                      {"when: {winner: 0}", do},
		`7: no unit has the name "nobody"`:                       {when, "do: [{kind: stop, units: nobody}]"},
		`7: an order of a trigger has no key "tick"`:             {when, "do: [{tick: 1, kind: end, team: 0}]"},
		`7: the end order needs the key "team"`:                  {when, "do: [{kind: end}]"},
		`7: team is "2"; want the team of a side (0, 1), or "dr`: {when, "do: [{kind: end, team: 2}]"},
	} {
		text := twoScouts + "triggers:\n  - " + keys[0] + "\n    " + keys[1]
		_, err := Parse("t.yaml", []byte(text), builtin(t))
		if err == nil || !strings.Contains(err.Error(), "t.yaml:"+want) {
			t.Errorf("got %v; want %s", err, want)
		}
	}
}

func TestTriggersThatFireEachOtherAreBounded(t *testing.T) {
	spawns := "&s {kind: spawn, type: solar, at: [2000, 2000]}" + strings.Repeat(", *s", 149)
	stops := "&s {kind: stop, units: scout}" + strings.Repeat(", *s", 5000)
	for do, want := range map[string]string{
		spawns: "t.yaml:6 failed after tick 7: the triggers would add more than 2000 living units",
		stops:  "t.yaml:7 failed after tick 1: the triggers would give more than 10000 orders in one tick",
	} {
		_, _, err := recordWhole(t, withScouts(t, "triggers:\n"+
			"  - {when: {side: 0, min: 1}, every: 1, do: &do ["+do+"]}\n"+
			"  - {when: {side: 0, min: 1}, for: 2, every: 1, do: *do}\n"))
		if _, isFault := errors.AsType[*kbot.Fault](err); !isFault || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %s", err, want)
		}
	}
}

func TestTriggersMayReplaceTheDeadForEver(t *testing.T) {
	spawns := "&s {kind: spawn, type: solar, at: [2000, 2000]}" + strings.Repeat(", *s", 29)
	s := withScouts(t, "triggers: [{when: {side: 0, min: 1}, every: 1, do: ["+spawns+"]}]")
	s.NewReferee = func() kbot.Referee {
		return func(w *sim.World) (orders []order.Order) {
			for u := range w.Units() {
				if u.ID > 2 {
					orders = append(orders, order.Order{Kind: order.Remove, UnitID: u.ID})
				}
			}
			return orders
		}
	}
	if w, _ := play(t, s, nil); !hasAppeared(w, maxTriggerGrowth+100) {
		t.Error("the triggers have spawned too few units to show it")
	}
}

func TestAFailingRefereeOrBotLeavesAWholeReplay(t *testing.T) {
	for want, fail := range map[string]func() []order.Order{
		"it panicked: no rule for that (": func() []order.Order { panic("no rule for that") },
		"it gave 10001 orders":            func() []order.Order { return make([]order.Order, 10_001) },
		"it gave an order that no replay": func() []order.Order {
			return []order.Order{{Name: strings.Repeat("x", 256)}}
		},
		"its orders for one tick take": func() []order.Order {
			return slices.Repeat([]order.Order{{UnitIDs: make([]uint32, order.MaxUnitIDs)}}, 200)
		},
	} {
		give := func(w *sim.World) []order.Order {
			if w.Tick() == 5 {
				return fail()
			}
			return nil
		}
		refereed, played := withScouts(t, ""), withScouts(t, "sides: [{}, {bot: true}]")
		refereed.NewReferee = func() kbot.Referee { return give }
		played.NewBot = func(uint8) BotFunc { return give }
		for who, s := range map[string]*Scenario{"the referee": refereed, "the bot of side 1": played} {
			r, _, err := recordWhole(t, s)
			if r.Last() != 5 || err == nil || !strings.HasPrefix(err.Error(), who+" failed after tick 5: "+want) {
				t.Errorf("%s: the replay ends at tick %d, with %v; want %s", who, r.Last(), err, want)
			}
		}
	}
}

func TestARefereeHasTheHostsAuthorityAndABotASeats(t *testing.T) {
	give := func(w *sim.World) []order.Order {
		if w.Tick() > 0 {
			return nil
		}
		return []order.Order{
			{Kind: 200}, {Kind: order.Stop, UnitIDs: []uint32{2}}, {Kind: order.Stop, UnitIDs: []uint32{1}},
			{Kind: order.Spawn, Name: "pike", SpawnAt: point(99, 99)}, {Kind: order.Stop, UnitIDs: []uint32{3}},
			{Kind: order.Share, ShareTo: 1}, {Kind: order.Remove, UnitID: 2}, {Kind: order.End, Team: 1},
		}
	}
	s := withScouts(t, "")
	s.NewReferee = func() kbot.Referee { return give }
	_, outcome, err := recordWhole(t, s)
	if err != nil || outcome.Winner != 1 || len(outcome.Rejected) != 1 ||
		!strings.HasPrefix(outcome.Rejected[0].Message, "the referee: ") {
		t.Errorf("a referee: %+v, %v", outcome, err)
	}

	s = withScouts(t, "sides: [{}, {bot: true}]")
	s.NewBot = func(uint8) BotFunc { return give }
	r, outcome, err := recordWhole(t, s)
	recorded, _ := r.Stretches()[0].Orders(1)
	if err != nil || outcome.Over || len(outcome.Rejected) != 7 || len(recorded) != 2 {
		t.Errorf("a bot: %+v, %v, with %d orders recorded", outcome, err, len(recorded))
	}
	if _, err := OfReplay(r, nil, nil); !errors.Is(err, ErrNoBots) {
		t.Errorf("the built-in bot would play afresh in place of the user's: %v", err)
	}
}

func TestASideCapturesTheFlag(t *testing.T) {
	s := mustScene(t, "capture-the-flag", builtin(t))
	s.Bots = nil
	attackers, defenders := []uint32{2, 3, 4, 5}, []uint32{7, 8, 9, 10}
	s.give(1, order.Order{Kind: order.Stance, UnitIDs: slices.Concat(attackers, defenders, []uint32{6})})
	s.give(1, order.Order{Kind: order.Move, UnitIDs: attackers, Target: point(2176, 768)})
	const retreat = 2400 // until then, the hill is contested
	s.give(retreat, order.Order{Kind: order.Move, UnitIDs: defenders, Target: point(2300, 1300)})
	_, outcome, err := recordWhole(t, s)
	if err != nil || outcome.Winner != 0 || outcome.Ticks < retreat+300 || outcome.Ticks > retreat+600 {
		t.Errorf("%+v, %v", outcome, err)
	}
}
