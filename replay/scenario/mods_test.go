package scenario

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/gamedata"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// modMatch returns the match of a folder of testdata/mods: its s.yaml, or else five minutes of
// skirmish. Pairs of path and text replace files of its game.
func modMatch(t *testing.T, name string, pairs ...string) *Scenario {
	t.Helper()
	folder, patch := filepath.Join("testdata", "mods", name), fstest.MapFS{}
	for i := 0; i < len(pairs); i += 2 {
		patch[pairs[i]] = &fstest.MapFile{Data: []byte(pairs[i+1])}
	}
	game, err := gamedata.Load(os.DirFS(filepath.Join(folder, "game")), patch)
	if err != nil {
		t.Fatal(err)
	}
	text, err := os.ReadFile(filepath.Join(folder, "s.yaml"))
	if err != nil {
		s := mustScene(t, "skirmish", Options{Game: game, Seed: new(longMatch)})
		s.Ticks = 9000
		return s
	}
	s, err := Parse("s.yaml", text, Options{Game: game})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// edited returns a file of a mod's game with one text in place of another, as a pair for modMatch.
func edited(t *testing.T, name, path, old, replacement string) []string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", "mods", name, "game", path))
	if err != nil || !bytes.Contains(text, []byte(old)) {
		t.Fatalf("%s has no %q: %v", path, old, err)
	}
	return []string{path, strings.Replace(string(text), old, replacement, 1)}
}

func unitOf(w *sim.World, id uint32) sim.UnitInfo {
	u, _ := w.Unit(id)
	return u
}

func isAt(w *sim.World, id uint32, x, z, within int32) bool {
	return unitOf(w, id).Pos.Flat().Sub(point(x, z)).Within(fixed.FromInt(within))
}

func TestSmallMods(t *testing.T) {
	const health = 5000
	botsFight := func(_ *sim.World, o Outcome) bool { return o.Shots > 100 && o.Losses > 0 }
	for name, holds := range map[string]func(*sim.World, Outcome) bool{
		"bomber-loop": func(w *sim.World, o Outcome) bool {
			return o.Shots >= 40 && unitOf(w, 2).Health < health-400
		},
		"bot-fixed-commander": botsFight,
		"bot-no-income":       botsFight,
		"crowded-drop": func(w *sim.World, _ Outcome) bool {
			return unitOf(w, 1).Carrier == 0 && isAt(w, 1, 900, 400, 200)
		},
		"name-from-file": func(w *sim.World, _ Outcome) bool {
			return len(w.Game().Units) == 2 && unitOf(w, 1).Health == 900
		},
		"refused-first-weapon": func(_ *sim.World, o Outcome) bool { return o.Shots == 23 },
		"script-fired-weapon":  func(w *sim.World, _ Outcome) bool { return unitOf(w, 2).Health < health },
		"tiny-speed":           func(w *sim.World, _ Outcome) bool { return unitOf(w, 1).Carrier == 2 },
		"tower-builder": func(w *sim.World, o Outcome) bool {
			return isAt(w, 2, 700, 400, 8) && isAt(w, 3, 400, 700, 8) && unitOf(w, 3).WorkLeft == 0 && o.Shots > 0
		},
		"waterweapon-on-land": func(w *sim.World, o Outcome) bool {
			return o.Shots == 20 && unitOf(w, 2).Health == 4390 // a beam weakens, and meets its best armour
		},
		"weak-brakes": func(w *sim.World, _ Outcome) bool {
			return isAt(w, 1, 400, 500, 8) && unitOf(w, 1).Speed == 0
		},
	} {
		t.Run(name, func(t *testing.T) {
			w, o := play(t, modMatch(t, name), nil)
			if !holds(w, o) || len(o.Rejected)+len(o.Abandoned)+len(o.Faults) > 0 {
				t.Errorf("%+v\nunit 1: %+v\nunit 2: %+v", o, unitOf(w, 1), unitOf(w, 2))
			}
		})
	}
}

func TestPortsAreRecoils(t *testing.T) {
	w, _ := play(t, modMatch(t, "ports"), nil)
	var got []int64
	for static := 1; static < 8; static++ {
		value, err := w.State().Get(state.Path{
			Table: "static", ID: state.ChildID(1, uint16(static/4)), Field: fmt.Sprint("cells", static%4),
		})
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, value)
	}
	// armX, armZ, unitY, ground, groundWater, lua0 and otherHealth
	if want := []int64{1100, 1000, -40, 0, -40, 7, 0}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestABotThatIsStuckSaysWhy(t *testing.T) {
	for want, c := range map[string]struct {
		mod, path, old, replacement string
		ticks                       uint32 // by which the bots have noticed
	}{
		"it has no unit that can build": {"bot-fixed-commander", "units/boss.fbi", "Builder=1;", "", 60},
		"lead to no armed unit":         {"bot-fixed-commander", "units/cart.fbi", "Weapon1=ray;", "", 60},
		"can both reach the enemy and harm it": {
			"bot-fixed-commander", "units/cart.fbi", "Weapon1=ray;", "Weapon1=ray;OnlyTargetCategory1=AIR;", 60,
		},
		"it has no energy, and none coming in": {"bot-no-income", "units/fan.fbi", "WindGenerator=30;", "", 6100},
		"for want of a site": {
			"bot-fixed-commander", "units/works.fbi", "Builder=1;", "Builder=1;MinWaterDepth=200;", 6100,
		},
	} {
		s := modMatch(t, c.mod, edited(t, c.mod, c.path, c.old, c.replacement)...)
		if testing.Short() {
			s.Ticks = c.ticks
		}
		o, err := s.Record(t.Context(), new(bytes.Buffer), RecordOptions{Evidence: replay.EvidenceHash})
		if err != nil || len(o.Stalled) != 2 || !strings.Contains(o.Stalled[0].Message, want) {
			t.Errorf("got %v, %v; want each bot to say %q", o.Stalled, err, want)
		}
	}
}

func TestBotsBuildSoldiersWithoutAFactory(t *testing.T) {
	menu := "[CANBUILD] { [boss] { canbuild1=fan; canbuild2=cart; } }"
	s := modMatch(t, "bot-fixed-commander", "gamedata/sidedata.tdf", menu)
	s.Ticks = 4000
	if _, o := play(t, s, nil); o.Shots == 0 {
		t.Errorf("%+v", o)
	}
}

func TestBotsFerryAndStockpile(t *testing.T) {
	did := map[string]bool{}
	s := mustScene(t, "skirmish", Options{Game: builtin(t).Game, Seed: new(longMatch)})
	_, o := play(t, s, func(w *sim.World) {
		for _, e := range w.Events() {
			did[string(e.Kind)] = true
			if e.Kind == sim.Fired && s.Game.Weapons[e.Value].Stockpile {
				did[s.Game.Weapons[e.Value].Name] = true
			}
		}
	})
	for _, w := range s.Game.Weapons {
		if w.Stockpile && !did[w.Name] {
			t.Errorf("no %s was fired", w.Name)
		}
	}
	if !did[string(sim.Loaded)] || !did[string(sim.Unloaded)] || len(o.Rejected) > 0 {
		t.Errorf("they did %v; %v", did, o.Rejected)
	}
}

func TestSummaryByType(t *testing.T) {
	s := mustParse(t, `
ticks: 300
map: {size: [128, 128], areas: [{from: [30, 0], to: [34, 127], void: true}]}
units:
  - {name: gunner, type: jackal, at: [200, 200]}
  - {name: rider, type: jackal, at: [200, 1000]}
  - {name: stray, type: jackal, at: [400, 1500]}
  - {name: mark, type: depot, side: 1, at: [200, 320]}
orders:
  - {tick: 1, kind: move, units: rider, at: [200, 800]}
  - {tick: 1, kind: move, units: stray, at: [1500, 1500]}
`)
	o, err := s.Record(t.Context(), new(bytes.Buffer), RecordOptions{Types: true})
	if err != nil || len(o.Types) != 2 {
		t.Fatal(o, err)
	}
	got := o.Types[1]
	if got.Type != "jackal" || got.Units != 3 || got.Shots != o.Shots || got.Damage == 0 ||
		!slices.Equal(got.NeverFired, []uint32{2, 3}) || !slices.Equal(got.NeverArrived, []uint32{3}) {
		t.Errorf("%+v", got)
	}
}
