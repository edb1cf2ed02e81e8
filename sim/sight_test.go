package sim

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/gamedata"
	"github.com/kbot-replay/kbot-replay/sim/internal/nav"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// ridge returns terrain with a wall from west to east at z = 512, so much above the plain.
func ridge(height uint8) func(*defs.Map) {
	return func(m *defs.Map) { raise(m, 0, 32, m.Width, 2, m.Heights[0]+height) }
}

func TestTerrainBlocksSightIfTheMatchSaysSo(t *testing.T) {
	for sight, seen := range map[Sight]bool{"": true, CircularSight: true, TerrainSight: false} {
		a := newArena(t, plan{terrain: ridge(100), setup: Setup{Sight: sight}})
		a.dummy("jackal", 0, 400, 600)
		a.activate(a.get(a.dummy("mast", 0, 500, 600)), true)
		behind, before := a.dummy("jackal", 1, 400, 440), a.dummy("jackal", 1, 300, 600)
		plane := a.dummy("stork", 1, 460, 440)
		a.setAirborne(a.get(plane), true)
		a.look(0)
		want(t, "the tank behind the ridge is seen", a.Sees(0, behind), seen)
		want(t, "its ground is explored", a.Explored(0, xz(400, 440)), seen)
		want(t, "it is on radar", a.get(behind).Detected&1, 1)
		want(t, "the near tank and the aircraft are seen", a.Sees(0, before) && a.Sees(0, plane), true)
	}
}

func TestRecoilsSightAndRadar(t *testing.T) {
	const radar = "RadarDistance=900;ActivateWhenBuilt=1;"
	for _, c := range []struct {
		keys           string
		sight          Sight
		wall           uint8
		seen, detected bool
	}{
		{"", "", 4, true, true},
		{"", "", 100, false, false},
		{"", CircularSight, 100, true, true},
		{"losEmitHeight=300;", "", 100, true, true},
		{"sightEmitHeight=300;losEmitHeight=0;radarEmitHeight=20;", "", 100, true, false},
		{"radarEmitHeight=300;", "", 100, false, true},
	} {
		a := mod{a: radar + c.keys, terrain: ridge(c.wall)}.arena(t)
		a.setup.Sight, a.sensed = c.sight, nil
		a.dummy("a", 0, 400, 700)
		enemy := a.dummy("b", 1, 400, 300)
		a.look(0)
		want(t, c.keys+" seen", a.Sees(0, enemy), c.seen)
		want(t, c.keys+" detected", a.get(enemy).Detected&1 != 0, c.detected)
	}
}

func TestRecoilSeesAircraftFurtherAndOverHills(t *testing.T) {
	for keys, reach := range map[string]int32{"": 900, "airSightDistance=300;": 300} {
		a := mod{a: keys, b: drives + "CanFly=1;", terrain: ridge(200)}.arena(t)
		a.dummy("a", 0, 400, 600)
		near, far := a.dummy("b", 1, 400, 600+reach-32), a.dummy("b", 1, 400, 600+reach+64)
		aloft, landed := a.dummy("b", 1, 400, 400), a.dummy("b", 1, 440, 400)
		for _, id := range []uint32{near, far, aloft} {
			a.setAirborne(a.get(id), true)
		}
		a.look(0)
		got := [4]bool{a.Sees(0, near), a.Sees(0, far), a.Sees(0, aloft), a.Sees(0, landed)}
		want(t, "near, far, aloft and landed behind a hill", got, [4]bool{true, false, true, false})
	}
}

func TestLevelLandAndKeptViewsAgreeWithRays(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := gamedata.FlatMap(rapid.Int32Range(16, 150).Draw(t, "width"), 61)
		m.SeaLevel = rapid.Int32Range(25, 40).Draw(t, "sea")
		for range rapid.IntRange(0, 30).Draw(t, "bumps") {
			height := rapid.Uint8Range(30, 39).Draw(t, "height")
			raise(m, rapid.Int32Range(0, m.Width-2).Draw(t, "x"), rapid.Int32Range(0, 59).Draw(t, "z"), 2, 2, height)
		}
		s := newSkyline(newTerrain(m))
		viewpoints := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) viewpoint {
			tile := nav.Cell{X: rapid.Int32Range(0, s.tiles.W-1).Draw(t, "x"), Z: rapid.Int32Range(0, 30).Draw(t, "z")}
			height := fixed.FromInt(rapid.Int32Range(20, 90).Draw(t, "height"))
			return s.viewFrom(tile, height, rapid.Int32Range(0, 140).Draw(t, "radius"))
		}), 3, 3).Draw(t, "viewpoints")
		for range 8 {
			v := rapid.SampledFrom(viewpoints).Draw(t, "viewpoint")
			fast, plain := nav.NewBitmap(s.tiles.W, s.tiles.H), nav.NewBitmap(s.tiles.W, s.tiles.H)
			s.light(&fast, v, rapid.Uint32Range(0, 1).Draw(t, "eye"))
			s.castRays(&plain, v)
			if c, differs := fast.Differs(&plain); differs {
				t.Fatalf("tile %v differs", c)
			}
		}
	})
}

func TestATeamKeepsWhatItHasExplored(t *testing.T) {
	a := newArena(t, plan{})
	scout := a.dummy("jackal", 0, 200, 200)
	a.run(MaxSides)
	early := a.State().Clone()
	start, end := xz(200, 200), xz(1500, 200)
	want(t, "the start and the end", [2]bool{a.Explored(0, start), a.Explored(0, end)}, [2]bool{true, false})

	a.step(to(order.Move, scout, 1500, 200))
	a.await("the trip", 1500, a.idle(scout))
	a.step(on(order.Remove, scout, 0))
	a.run(MaxSides)
	want(t, "the start and the end", a.Explored(0, start) && a.Explored(0, end), true)
	want(t, "by an ally, and by an enemy", [2]bool{a.Explored(2, end), a.Explored(1, end)}, [2]bool{true, false})
	want(t, "far from the way", a.Explored(0, xz(800, 600)), false)
	want(t, "off the map, or by no side", a.Explored(0, xz(-1, 200)) || a.Explored(9, start), false)
	row := state.Path{Table: "explored", ID: state.RootID(stripID(1, tileOf(end)))}
	want(t, "a label", a.Label(a.State(), row), "team 1, eastward from 1024, 192")

	want(t, "the error of Restore", a.Restore(early), nil)
	want(t, "the end, after going back", a.Explored(0, end), false)
}

func TestExploredGroundIsAllThatWasInSight(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := newArena(t, plan{cells: 141})
		tiles := a.terrain.tiles()
		plain := [2]nav.Bitmap{nav.NewBitmap(tiles.W, tiles.H), nav.NewBitmap(tiles.W, tiles.H)}
		for range 8 {
			side, place := rapid.Uint8Range(0, 1).Draw(t, "side"), rapid.Int32Range(0, 141*cellWU-1)
			u := a.get(a.dummy("jackal", side, place.Draw(t, "x"), place.Draw(t, "z")))
			plain[side].FillDisc(tileOf(u.at()), sightTiles(u.kind.Sight))
			a.look(side)
			a.step(on(order.Remove, u.ID, 0))
		}
		a.checkSound()
		for tile := range tiles.Cells {
			for side := range uint8(2) {
				want(t, "explored", a.Explored(side, xz(tile.X*tileWU, tile.Z*tileWU)), plain[side].Get(tile))
			}
		}
	})
}

func TestAMappedMatchKeepsNoRecord(t *testing.T) {
	a := newArena(t, plan{setup: Setup{Mapped: true}})
	a.dummy("jackal", 0, 200, 200)
	a.run(MaxSides)
	want(t, "a far corner is explored", a.Explored(1, xz(2000, 2000)), true)
	want(t, "rows", len(a.explored), 0)
}
