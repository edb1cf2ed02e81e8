package scenario

import (
	"slices"
	"strings"
	"testing"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay/scenario/internal/site"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/gamedata"
)

func TestFormations(t *testing.T) {
	for _, c := range []struct {
		scene    string
		units    int
		cells    int32
		last     sim.Placement
		kind     order.Kind
		lastGoal fixed.Vec2
	}{
		{"idle", 100, 512, sim.Placement{At: point(944, 3464), Heading: fixed.Half}, 0, fixed.Vec2{}},
		{"march", 1, 512, sim.Placement{At: point(512, 3896), Heading: fixed.Half}, order.Move, point(512, 5944)},
		{"battle", 1000, 512, sim.Placement{Side: 1, At: point(1424, 5016)}, order.Patrol, point(1424, 2968)},
		{"battle", 10_000, 512, sim.Placement{Side: 1, At: point(5264, 6648)}, order.Patrol, point(5264, 4600)},
		{"battle", 50_000, 1536, sim.Placement{Side: 1, At: point(6992, 17816)}, order.Patrol, point(6992, 15768)},
		{"maze", 100, 512, sim.Placement{At: point(944, 3464), Heading: fixed.Half}, order.Move, point(944, 5724)},
		{"idle", 10_000, 1536, sim.Placement{At: point(5264, 7336), Heading: fixed.Half}, 0, fixed.Vec2{}},
	} {
		opts := builtin(t)
		opts.Units, c.last.Type = c.units, lightTank
		s := mustScene(t, c.scene, opts)
		if units := s.Setup.Units; len(units) != c.units || units[len(units)-1] != c.last ||
			s.Map.Width != c.cells || s.Map.MaxWind != 0 {
			t.Errorf("%s of %d: %d units on %d cells, ending in %+v",
				c.scene, c.units, len(units), s.Map.Width, units[len(units)-1])
		}
		if orders := s.Orders[1]; c.kind == 0 && len(orders) > 0 ||
			c.kind != 0 &&
				(len(orders) != c.units || orders[c.units-1].Kind != c.kind || orders[c.units-1].Target != c.lastGoal) {
			t.Errorf("%s of %d: %d orders, ending in %v", c.scene, c.units, len(orders), orders[max(len(orders)-1, 0):])
		}
	}
}

func TestSceneErrors(t *testing.T) {
	for _, c := range []struct {
		scene string
		opts  Options
		want  string
	}{
		{"batle", Options{}, `did you mean "battle"?`},
		{"melee", Options{Units: 5}, "only idle, march"},
		{"battle", Options{Units: sim.MaxUnits + 1}, "out of range"},
		{"idle", Options{Units: sim.MaxUnits}, "do not fit"},
		{"maze", Options{Map: "generated"}, "a map of its own"},
		{"skirmish", Options{Map: "atoll"}, "no game folder"},
	} {
		c.opts.Game = builtin(t).Game
		if _, err := Scene(c.scene, c.opts); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s gives %v; want %s", c.scene, err, c.want)
		}
	}
}

func TestMazeIsSolved(t *testing.T) {
	s := mustScene(t, "maze", builtin(t))
	w, _ := play(t, s, nil)
	arrived := 0
	for u := range w.Units() {
		if u.Pos.Flat().Sub(s.Orders[1][u.ID-1].Target).Within(128 * fixed.One) {
			arrived++
		}
	}
	t.Logf("%d of 100 arrived by tick %d", arrived, w.Tick())
	if arrived < 95 {
		t.Error("want at least 95")
	}
}

func TestMelee(t *testing.T) { testMelee(t, builtin(t)) }

func TestMeleeOfRealGames(t *testing.T) { eachRealGame(t, testMelee) }

func testMelee(t *testing.T, opts Options) {
	s := mustScene(t, "melee", opts)
	if len(s.Setup.Units) != 2*len(s.Game.Units) {
		t.Errorf("%d units for %d types: %v", len(s.Setup.Units), len(s.Game.Units), s.Warnings)
	}
	fired := map[string]bool{}
	_, outcome := play(t, s, func(w *sim.World) {
		for _, e := range w.Events() {
			if e.Kind == sim.Fired && int(e.Unit) <= len(s.Setup.Units) {
				fired[s.Setup.Units[e.Unit-1].Type] = true
			}
		}
	})
	var silent []string
	armed, ground, groundFired := 0, 0, 0
	for _, u := range s.Game.Units {
		if !slices.ContainsFunc(u.Mounts, func(m defs.Mount) bool {
			return m.Weapon != nil && m.Weapon.Launcher != defs.NoLauncher
		}) {
			continue
		}
		armed++
		if !fired[u.Name] {
			silent = append(silent, u.Name)
		}
		if u.Mobile && !u.CanFly && !site.NeedsWater(u) {
			ground++
			if fired[u.Name] {
				groundFired++
			}
		}
	}
	t.Logf("%d of %d armed types fired, and %d of %d on the ground; %d units died; silent: %v",
		len(fired), armed, groundFired, ground, outcome.Losses, silent)
	if groundFired*5 < ground*4 || outcome.Losses == 0 || len(outcome.Rejected) > 0 {
		t.Errorf("want 80%% of the ground types to fire, some to die and no order rejected: %v", outcome.Rejected)
	}
}

func TestMeleeOnAMapWithoutWater(t *testing.T) {
	opts := builtin(t)
	opts.Map = flatMap
	s := mustScene(t, "melee", opts)
	mustWorld(t, s)
	if !strings.Contains(strings.Join(s.Warnings, "\n"), `"cutter" is left out`) {
		t.Errorf("got the warnings %q", s.Warnings)
	}
}

func TestSidesStartWhereAMapForTwoSays(t *testing.T) {
	m := gamedata.FlatMap(64, 64)
	m.Starts = []fixed.Vec2{point(100, 900), point(900, 100)}
	if got := []fixed.Vec2{start(m, 0), start(m, 1)}; !slices.Equal(got, m.Starts) {
		t.Errorf("got %v, want %v", got, m.Starts)
	}
}
