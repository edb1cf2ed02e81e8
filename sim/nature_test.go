package sim

import (
	"slices"
	"strings"
	"testing"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/internal/nav"
)

func TestAPlantSeedsOnceInEachSweepOfTheMap(t *testing.T) {
	a := newArena(t, plan{cells: 16, game: func(g *defs.Game) { g.Feature("willow").SeedChance = 100 }})
	a.plant("willow", 128, 128) // cell 136 of 256
	a.plant("tree", 32, 32)
	a.run(255 - 136)
	want(t, "features before its turn", len(a.features), 2)
	a.step()
	want(t, "features after it", len(a.features), 3)
	seedling := &a.features[2]
	want(t, "the seedling", a.game.Features[seedling.Type].Name, "willow")
	around := nav.Rect{Cell: nav.Cell{X: 5, Z: 5}, W: 6, H: 6}
	want(t, "it is near", around.Contains(a.featureArea(seedling).Cell), true)
}

func TestPlantsSpreadOnlyOverBareLand(t *testing.T) {
	a := newArena(t, plan{cells: 16, terrain: func(m *defs.Map) {
		m.SeaLevel = 20
		raise(m, 13, 0, 3, 16, 0)
		m.Void = make([]bool, len(m.Heights))
		m.Void[8*16+9] = true
	}})
	taken := []nav.Rect{
		a.get(a.dummy("jackal", 0, 96, 96)).footprint(), a.get(a.dummy("foundry", 0, 80, 200)).footprint(),
		{Cell: nav.Cell{X: 12}, W: 4, H: 16}, {Cell: nav.Cell{X: 9, Z: 8}, W: 1, H: 1},
	}
	rock := a.plant("rock", 144, 64)
	a.plant("willow", 128, 128)
	a.run(40 * 256)
	want(t, "the rock is there", a.findFeature(rock) != nil, true)
	want(t, "a wood has grown", len(a.features) > 100, true)
	for i := range a.features {
		if area := a.featureArea(&a.features[i]); slices.ContainsFunc(taken, area.Overlaps) {
			t.Errorf("a willow grows at %v", area.Cell)
		}
	}
}

func TestNothingCrossesLava(t *testing.T) {
	a := newArena(t, plan{terrain: func(m *defs.Map) {
		coast(m)
		m.FillWithLava()
	}})
	for i, name := range []string{"newt", "skater", "stork"} {
		z := 400 + 200*int32(i)
		id := a.dummy(name, 0, 800, z)
		a.step(to(order.Move, id, 1500, z))
		a.await("the trip", 1500, a.idle(id))
		a.run(200)
		u := a.get(id)
		want(t, name+" is past the shore", u.Pos.X > 1024*fixed.One, u.kind.flies)
		want(t, name+" is in the air", u.Airborne, u.kind.flies)
	}
	want(t, "a site on lava", a.CanBuild(a.game.Unit("tidemill"), xz(1500, 1500)), false)
}

func TestMeteorsFallInShowers(t *testing.T) {
	a := newArena(t, plan{
		cells: 16,
		terrain: func(m *defs.Map) {
			m.Meteors = defs.Meteors{Weapon: "smallblast", Gap: 10, Duration: 20, Interval: 80}
		},
		game: func(g *defs.Game) { g.Weapon("smallblast").AreaOfEffect = 2000 * fixed.One },
	})
	a.dummy("foundry", 0, 128, 128)
	var ticks []uint32
	middles := map[fixed.Vec2]bool{}
	for range 199 {
		a.step()
		middles[a.global.Shower] = true
		if slices.ContainsFunc(a.Events(), func(e Event) bool { return e.Kind == Hit && e.Phase == "weather" }) {
			ticks = append(ticks, a.Tick())
		}
	}
	if !slices.Equal(ticks, []uint32{1, 11, 21, 101, 111, 121}) || len(middles) != 2 {
		t.Errorf("meteors fell on ticks %v, round %v", ticks, middles)
	}
}

func TestDifficultyScalesIncome(t *testing.T) {
	sides := []Side{{}, {Difficulty: Hard}, {Difficulty: Medium}, {Difficulty: Easy}}
	a := newArena(t, plan{setup: Setup{Sides: sides}, game: func(g *defs.Game) {
		g.Unit("depot").MetalMake, g.Unit("depot").EnergyMake = 10*fixed.One, 100*fixed.One
	}})
	for side := range uint8(len(sides)) {
		a.dummy("depot", side, 200+200*int32(side), 200)
	}
	a.run(TicksPerSecond)
	for side, metal := range []fixed.Wide{10, 10, 7, 5} {
		s := a.Side(uint8(side))
		want(t, "metal income and stock", [2]fixed.Wide{s.Metal.Income, s.Metal.Stock},
			[2]fixed.Wide{metal * fixed.One, metal * fixed.One})
		want(t, "energy", s.Energy.Stock, 10*metal*fixed.One)
	}
}

func TestUnknownOptionsAreRefused(t *testing.T) {
	a := newArena(t, plan{})
	for message, setup := range map[string]Setup{
		`sight is "true"`:               {Sides: []Side{{}}, Sight: "true"},
		`side 1 has the difficulty "x"`: {Sides: []Side{{}, {Difficulty: "x"}}},
	} {
		if _, err := New(a.game, a.Map(), setup); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("got %v, want an error with %q", err, message)
		}
	}
}
