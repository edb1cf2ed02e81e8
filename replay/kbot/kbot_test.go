package kbot_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/gamedata"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

var (
	_ interface {
		replay.Driver
		replay.Explainer
		replay.RulesKeeper
		replay.GameGuard
	} = kbot.Driver{}
	_ replay.Capable = (*kbot.Engine)(nil)
)

var driver kbot.Driver

func threeTanks(t testing.TB, edit func(*sim.Setup, *defs.Map)) *replay.Header {
	game, err := gamedata.Builtin()
	if err != nil {
		t.Fatal(err)
	}
	terrain := gamedata.FlatMap(32, 32)
	setup := sim.Setup{Seed: 1, Sides: []sim.Side{{}, {Team: 1}}, Units: []sim.Placement{
		{Type: "jackal", At: at(100, 100)}, {Type: "jackal", At: at(200, 100)},
		{Type: "jackal", Side: 1, At: at(300, 400)},
	}}
	if edit != nil {
		edit(&setup, terrain)
	}
	h, err := kbot.NewHeader(game, terrain, setup)
	if err != nil {
		t.Fatal(err)
	}
	return h
}

func encode(o order.Order) replay.Order { return kbot.EncodeOrders([]order.Order{o})[0] }

func TestDifferencesOfInputsAreNamed(t *testing.T) {
	a, b := threeTanks(t, nil), threeTanks(t, func(s *sim.Setup, m *defs.Map) {
		s.Seed = 2
		s.Sides[1].Metal = 50
		s.Units = s.Units[:2]
		m.Heights[5]++
	})
	got, err := driver.DiffSetup(a.Setup, b.Setup)
	if diff := cmp.Diff([]replay.Difference{
		{What: "seed", A: "1", B: "2"},
		{What: "side[1]", A: "team 1, 0 metal, 0 energy", B: "team 1, 50 metal, 0 energy"},
		{What: "starting units", A: "3", B: "2"},
		{What: "unit[3]", A: "jackal of side 1 at (300.0, 400.0) facing 0°"},
	}, got); err != nil || diff != "" {
		t.Errorf("setup: %v (-want +got)\n%s", err, diff)
	}
	got, err = driver.DiffGame(a.Game, b.Game)
	if err != nil || len(got) != 1 || !strings.Contains(got[0].What, "height") {
		t.Errorf("game: got %v, %v; want one height", got, err)
	}
}

func TestDiffNamesTheOptionsOfAMatch(t *testing.T) {
	a, b := threeTanks(t, nil), threeTanks(t, func(s *sim.Setup, _ *defs.Map) {
		s.Sight, s.Mapped = sim.TerrainSight, true
		s.Sides[0].Difficulty, s.Sides[1].Difficulty = sim.Hard, sim.Easy
	})
	got, err := driver.DiffSetup(a.Setup, b.Setup)
	if diff := cmp.Diff([]replay.Difference{
		{What: "sight", A: "default", B: "terrain"},
		{What: "mapped", A: "false", B: "true"},
		{What: "side[1]", A: "team 1, 0 metal, 0 energy", B: `team 1, 0 metal, 0 energy, difficulty "easy"`},
	}, got); err != nil || diff != "" {
		t.Errorf("%v (-want +got)\n%s", err, diff)
	}
}

func TestKeepUnitsRenumbersOrders(t *testing.T) {
	h := threeTanks(t, nil)
	smaller, adapt, err := driver.KeepUnits(h.Setup, []int{0, 2})
	if err != nil {
		t.Fatal(err)
	}
	if n, err := driver.StartingUnits(smaller); n != 2 || err != nil {
		t.Errorf("%d units are left, %v; want 2", n, err)
	}
	for _, c := range []struct{ old, want replay.Order }{
		{encode(order.Order{Kind: order.Stop, UnitIDs: []uint32{1, 2, 3, 9}}),
			encode(order.Order{Kind: order.Stop, UnitIDs: []uint32{1, 2, 8}})},
		{encode(order.Order{Kind: order.Fire, UnitID: 1, TargetUnit: 3}),
			encode(order.Order{Kind: order.Fire, UnitID: 1, TargetUnit: 2})},
		{encode(order.Order{Kind: order.Stop, UnitIDs: []uint32{2}}), nil},
		{encode(order.Order{Kind: order.Remove, UnitID: 2}), nil},
		{encode(order.Order{Kind: order.Attack, UnitIDs: []uint32{3}, TargetUnit: 2}), nil},
	} {
		if got := adapt(c.old); !slices.Equal(got, c.want) {
			t.Errorf("%s became %s", driver.DescribeOrder(c.old), driver.DescribeOrder(got))
		}
	}
	if _, _, err := driver.KeepUnits(h.Setup, []int{1, 1}); err == nil {
		t.Error("a unit was kept twice")
	}
}

func TestOrderTouches(t *testing.T) {
	attack := encode(order.Order{Kind: order.Attack, UnitIDs: []uint32{1}, TargetUnit: 3})
	for row, want := range map[state.Path]bool{
		{Table: "unit", ID: state.RootID(1)}:       true,
		{Table: "unit", ID: state.RootID(2)}:       false,
		{Table: "weapon", ID: state.ChildID(3, 0)}: true,
		{Table: "projectile", ID: state.RootID(1)}: false,
	} {
		if driver.OrderTouches(attack, row.Table, row.ID) != want {
			t.Errorf("%s: want %t", row, want)
		}
	}
}

func TestEngine(t *testing.T) {
	e, err := kbot.Open(threeTanks(t, nil))
	if err != nil {
		t.Fatal(err)
	}
	stop := encode(order.Order{Kind: order.Stop, UnitIDs: []uint32{77}})
	if err := e.Step([]replay.Order{stop, slices.Concat(stop, stop)}); err == nil || e.World().Tick() != 0 {
		t.Errorf("two orders passed as one: error %v, tick %d", err, e.World().Tick())
	}
	if err := e.Step([]replay.Order{stop}); err != nil {
		t.Fatal(err)
	}
	if !slices.ContainsFunc(e.Events(), func(e replay.Event) bool {
		return e.Phase() != "" && strings.Contains(e.String(), "77")
	}) {
		t.Errorf("no event tells of the order for a missing unit: %v", e.Events())
	}
	before := e.State().Hash()
	_ = e.Capabilities().Query()
	if err := e.World().CheckCaches(); err != nil || e.State().Hash() != before {
		t.Errorf("queries changed the world: %v", err)
	}
}

func FuzzSetup(f *testing.F) {
	h := threeTanks(f, nil)
	f.Add(h.Setup, []byte(encode(order.Order{Kind: order.Stop, UnitIDs: []uint32{1}})))
	f.Fuzz(func(t *testing.T, setup, o []byte) {
		changed := *h
		changed.Setup = setup
		e, err := kbot.Open(&changed)
		if err != nil {
			return
		}
		if _, err := driver.DiffSetup(h.Setup, setup); err != nil {
			t.Fatal(err)
		}
		_ = e.Step([]replay.Order{o})
		if err := e.Restore(e.State().Clone()); err != nil {
			t.Fatalf("the engine refuses its own state: %v", err)
		}
	})
}
