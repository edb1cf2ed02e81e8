package sim

import (
	"slices"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/internal/nav"
)

func (w *World) viewOf(side int) *View {
	v := new(View)
	w.View(v, side)
	return v
}

func samePointer[T any]() gocmp.Option { return gocmp.Comparer(func(a, b *T) bool { return a == b }) }

func wantSameView(t failer, got, wanted *View) {
	t.Helper()
	if diff := gocmp.Diff(wanted, got, cmpopts.IgnoreUnexported(View{}), cmpopts.EquateEmpty(),
		samePointer[defs.Unit](), samePointer[defs.Weapon](), samePointer[defs.Feature](),
		gocmp.Comparer(slices.Equal[[]PieceView]), gocmp.Comparer(slices.Equal[[]uint32]),
	); diff != "" {
		t.Fatalf("tick %d: -wanted +got:\n%s", got.Tick, diff)
	}
}

// randomPlan draws a dialect and a kind of sight.
func randomPlan(t *rapid.T) plan {
	sight := rapid.SampledFrom([]Sight{"", TerrainSight}).Draw(t, "sight")
	return plan{spring: rapid.Bool().Draw(t, "spring"), setup: Setup{Sight: sight}}
}

func TestViewsAndEffectsChangeNoHash(t *testing.T) {
	const ticks = 100
	rapid.Check(t, func(t *rapid.T) {
		p := randomPlan(t)
		watched, plain := zooOf(t, p), zooOf(t, p)
		stream := randomStream(rapid.Uint64().Draw(t, "orders"), ticks)
		var v View
		watched.KeepEffects(true)
		watched.Observe(func(phase string) {
			if phase == phases[watched.Tick()%uint32(len(phases))].name {
				watched.View(&v, int(watched.Tick()%5)-1)
			}
		})
		for range ticks {
			watched.stepWith(stream)
			stream = plain.stepWith(stream)
			want(t, "the hash", watched.State().Hash(), plain.State().Hash())
		}
		want(t, "effects kept unasked", cap(plain.effects.list), 0)
	})
}

// scrambleUnsensed changes much of what side 0 cannot sense.
func (w *World) scrambleUnsensed() (hidden int) {
	w.sweep(1<<0 | 1<<2)
	for i := range w.units {
		u := w.actor(i)
		if u.Side != 1 {
			u.Seen, u.Detected = u.Seen^2, u.Detected^2 // whether the enemy knows of it
			continue
		}
		u.FireMode, u.MoveMode = (u.FireMode+1)%3, (u.MoveMode+1)%3
		w.commands.Truncate(i, 0)
		w.batches.Truncate(i, 0)
		for slot := range w.weapons.Of(i) {
			w.weapons.Of(i)[slot].Rounds++
		}
		if u.Seen&1 != 0 {
			continue
		}
		hidden++
		u.Health, u.Heading, u.Pos.Y = u.Health+1, u.Heading+fixed.Quarter, u.Pos.Y+fixed.One
		u.Active = !u.Active // which switches a jammer
		if u.Detected&1 == 0 {
			u.Pos.X, u.Pos.Z = u.Pos.Z, u.Pos.X
		}
	}
	unlit := func(at fixed.Vec2) bool { return !w.sensed.sight.Get(tileOf(at)) }
	w.projectiles = slices.DeleteFunc(w.projectiles, func(p projectile) bool { return unlit(p.Pos.Flat()) })
	w.features = slices.DeleteFunc(w.features, func(f feature) bool { return unlit(middleOf(w.featureArea(&f))) })
	w.explored = slices.DeleteFunc(w.explored, func(s strip) bool { return s.ID/idsPerTeam == 1 })
	w.sides[1].Metal.Stock++
	w.sides[1].Energy.Income++
	return hidden
}

func TestAViewHoldsNothingThatItsSideCannotSense(t *testing.T) {
	hidden := 0
	rapid.Check(t, func(t *rapid.T) {
		a, ticks := zooOf(t, randomPlan(t)), rapid.IntRange(1, 120).Draw(t, "ticks")
		for stream := randomStream(rapid.Uint64().Draw(t, "orders"), ticks); len(stream) > 0; {
			stream = a.stepWith(stream)
		}
		before := a.viewOf(0)
		hidden += a.scrambleUnsensed()
		wantSameView(t, a.viewOf(0), before)
	})
	want(t, "some were hidden", hidden > 0, true)
}

// Sides 1 and 2 fight in a far corner, in two ways, while side 0 stands by.
func TestAFightInTheFogChangesNoView(t *testing.T) {
	types := []string{"jackal", "bison", "pike", "sentry", "thorn"}
	rapid.Check(t, func(t *rapid.T) {
		p := randomPlan(t)
		p.cells, p.setup.Sides = 256, []Side{richSide(0), richSide(1), richSide(2)}
		both := [2]*arena{newArena(t, p), newArena(t, p)}
		for _, a := range both {
			a.KeepEffects(true)
			a.dummy("jackal", 0, 200, 200)
			a.dummy("mason", 1, 300, 200)
			for i := range int32(4) {
				a.put(rapid.SampledFrom(types).Draw(t, "type"), uint8(1+i%2), 3600+50*i, 3600+100*(i%2))
			}
		}
		effects := 0
		for tick := range 100 {
			for _, a := range both {
				a.Step(nil)
				effects += len(a.effects.list)
			}
			if tick%4 == 0 || len(both[0].effects.list) > 0 {
				wantSameView(t, both[0].viewOf(0), both[1].viewOf(0))
			}
		}
		want(t, "they fought", effects > 0, true)
	})
}

func TestWhatAViewHolds(t *testing.T) {
	a := newArena(t, plan{cells: 256})
	mason, foundry, mast := a.put("mason", 0, 300, 300), a.put("foundry", 2, 600, 300), a.put("mast", 0, 300, 500)
	seen, blip := a.dummy("jackal", 1, 400, 400), a.dummy("jackal", 1, 300, 1300)
	hunter, unknown := a.dummy("pike", 0, 200, 200), a.dummy("jackal", 1, 3900, 3900)
	rock := a.plant("rock", 200, 400)
	a.plant("rock", 2000, 2000)
	a.step(build(mason, "solar", 300, 200), order.Order{Kind: order.Build, UnitID: foundry, Name: "pike", Count: 3},
		to(order.Move, seen, 420, 400), on(order.Attack, hunter, blip), queued(on(order.Attack, hunter, unknown)))
	a.await("a frame", 200, func() bool { return a.get(mason).Job != 0 && a.Tick() > 2*MaxSides })
	v := a.viewOf(0)

	want(t, "the mast is in the view", v.Unit(mast) != nil, true)
	want(t, "a blip is no unit", v.Unit(blip), nil)
	want(t, "blips", len(v.Blips), 1)
	want(t, "the blip", v.Blips[0], Blip{blip, 1, xz(300, 1300)})
	want(t, "an enemy's orders", len(v.Unit(seen).Commands), 0)
	want(t, "an ally's production", v.Unit(foundry).Production[0], BatchView{a.game.Unit("pike"), 3})
	want(t, "the frame is begun", v.Unit(v.Unit(mason).Job).Built < fixed.One/2, true)
	want(t, "an order on a blip", v.Unit(hunter).Commands[0],
		CommandView{Kind: order.Attack, At: xz(300, 1300), Target: blip})
	want(t, "an order on the unknown", v.Unit(hunter).Commands[1], CommandView{Kind: order.Attack, Lost: true})
	want(t, "features", len(v.Features), 1)
	want(t, "the feature", v.Features[0].ID, rock)
	want(t, "an ally's metal", v.Sides[2].Metal, a.Side(2).Metal)
	want(t, "an enemy", v.Sides[1], SideView{Team: 1})
	want(t, "radar at the blip", v.Radar.Has(xz(300, 1300)) && !v.Sight.Has(xz(300, 1300)), true)
	want(t, "the units of a spectator", len(a.viewOf(Everything).Units), len(a.units))
	want(t, "the units of a side that the match lacks", len(a.viewOf(3).Units), 0)

	a.step(order.Order{Kind: order.Remove, UnitID: foundry})
	v = a.viewOf(0)
	for tile := range a.terrain.tiles().Cells {
		at := cellCorner(nav.Cell{X: tile.X * tileCells, Z: tile.Z * tileCells})
		want(t, "explored", v.Explored.Has(at), a.Explored(0, at) || v.Sight.Has(at))
	}
	want(t, "explored but out of sight", v.Explored.Has(xz(720, 300)) && !v.Sight.Has(xz(720, 300)), true)
}

func TestAnEnemySeesNoStowedCargoAndNoNewMine(t *testing.T) {
	a := newArena(t, plan{})
	truck, cargo, slung := a.put("dray", 0, 300, 300), a.put("mason", 0, 300, 340), a.put("mason", 0, 340, 300)
	mine := a.put("thorn", 0, 400, 300)
	a.dummy("mason", 1, 300, 450)
	a.embark(a.get(truck), a.get(cargo), -1)
	a.embark(a.get(truck), a.get(slung), 0)
	for range 2 * TicksPerSecond {
		a.step()
		want(t, "the mine", a.viewOf(1).Unit(mine), nil)
	}
	own := a.viewOf(0).Unit(cargo)
	want(t, "the owner's cargo", own.Stowed && own.Pieces[0].Hidden, true)
	want(t, "stowed cargo", a.viewOf(1).Unit(cargo), nil)
	want(t, "cargo on a piece", a.viewOf(1).Unit(slung).Carrier, truck)
}

func TestAnEffectNamesNoUnitThatHasLeftTheView(t *testing.T) {
	a := newArena(t, plan{})
	tank := a.put("jackal", 0, 500, 500)
	a.dummy("bison", 1, 500, 380)
	a.awaitEffect(Muzzle)
	want(t, "the shooter", a.effectsOf(1, Muzzle)[0].Unit, tank)
	a.get(tank).Seen = 0
	want(t, "the shooter, once it is lost", a.effectsOf(1, Muzzle)[0].Unit, 0)
}

func TestPiecesAreWhereShotsStart(t *testing.T) {
	a := zoo(t)
	for stream := randomStream(7, 150); len(stream) > 0; {
		stream = a.stepWith(stream)
	}
	own := fixed.Vec3{X: 3 * fixed.One, Y: -5 * fixed.One, Z: 7 * fixed.One}
	poses := a.pieces.Pack()
	for i := range poses { // so that each has turned about all its axes
		poses[i].Turn = [3]fixed.Angle{fixed.Angle(i * 700), fixed.Angle(i * 1900), fixed.Angle(i * 4100)}
	}
	for _, u := range a.viewOf(Everything).Units {
		for bone := range u.Pieces {
			if off := u.Pieces[bone].Point(own).Sub(a.posed(a.get(u.ID), bone, own)).Len(); off > fixed.One/100 {
				t.Fatalf("piece %d of unit[%d] is %v wu off", bone, u.ID, off)
			}
		}
	}
}

func TestInterpolate(t *testing.T) {
	a := newArena(t, plan{})
	tank, doomed := a.put("jackal", 0, 500, 500), a.dummy("bison", 1, 500, 350)
	a.KeepEffects(true)
	a.step(to(order.Move, tank, 600, 500))
	a.await("a shot", 200, func() bool { return len(a.viewOf(0).Shots) > 0 })
	a.get(tank).Heading = 65000
	from := a.viewOf(0)
	a.get(tank).Heading = 1000
	a.doom(a.get(doomed), destroyed)
	a.step()
	to := a.viewOf(0)

	var v View
	v.Interpolate(from, to, fixed.One)
	wantSameView(t, &v, to)
	v.Interpolate(from, to, 0)
	want(t, "a piece at the start", v.Unit(tank).Pieces[1], from.Unit(tank).Pieces[1])
	v.Interpolate(from, to, fixed.One/2)
	want(t, "a shot", v.Shots[0].Pos.Sub(from.Shots[0].Pos.Add(to.Shots[0].Vel.Mul(fixed.One/2))).Len() < 4, true)
	want(t, "it turns the short way", within(v.Unit(tank).Heading, 1000), true)
	wantSameView(t, to, a.viewOf(0))
	from.Interpolate(from, to, fixed.One/2)
	wantSameView(t, from, &v)
}

func TestAViewAllocatesNothing(t *testing.T) {
	a := zoo(t)
	a.KeepEffects(true)
	a.await("a death", 900, func() bool { return len(a.effects.dead) > 0 })
	var from, to, between View
	allocations := testing.AllocsPerRun(3, func() {
		a.View(&from, Everything)
		a.View(&to, 0)
		between.Interpolate(&to, &from, fixed.One/2)
	})
	want(t, "allocations", allocations, 0)
}
