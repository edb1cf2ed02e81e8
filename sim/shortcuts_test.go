package sim

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// Each test here holds a fast path to the plain way of getting the same result.

// plateaus gives a map level ground at several heights, cliffs between, and voids.
func plateaus(t *rapid.T) func(*defs.Map) {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	return func(m *defs.Map) {
		m.SeaLevel, m.Void = random.Int32N(40), make([]bool, len(m.Heights))
		for range random.IntN(8) {
			x, z := random.Int32N(m.Width), random.Int32N(m.Height)
			raise(m, x, z, 1+random.Int32N(m.Width-x), 1+random.Int32N(m.Height-z), uint8(random.IntN(80)))
			m.Void[random.IntN(len(m.Void))] = true
		}
	}
}

func anyArena(t *rapid.T) *arena {
	return newArena(t, plan{terrain: plateaus(t), cells: rapid.SampledFrom([]int32{64, 70, 129}).Draw(t, "cells")})
}

func TestPassableMatchesJudgingEachCell(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := anyArena(t)
		class := rapid.SampledFrom(a.classes).Draw(t, "class")
		cells := a.terrain.passable(class)
		for c := range a.terrain.area().Cells {
			nw, ne, sw, se := a.terrain.Corners(c.X, c.Z)
			suits := class.Suits(int32(min(nw, ne, sw, se)), int32(max(nw, ne, sw, se)), a.terrain.SeaLevel)
			want(t, "passable", cells.Get(c), suits && !a.terrain.void(c))
		}
	})
}

// anyDriver adds a unit that drives, anywhere on the map and at any speed.
func anyDriver(t *rapid.T, a *arena) actor {
	var drivers []int
	for i := range a.kinds {
		if a.kinds[i].drives {
			drivers = append(drivers, i)
		}
	}
	k := &a.kinds[rapid.SampledFrom(drivers).Draw(t, "type")]
	u := a.spawn(k, 0, anyPoint(t, a), fixed.Angle(rapid.Uint16().Draw(t, "heading")))
	u.Speed = fixed.Num(rapid.OneOf(rapid.Int32Range(0, 2*int32(k.MaxVelocity)), rapid.Int32()).Draw(t, "speed"))
	return u
}

func anyPoint(t *rapid.T, a *arena) fixed.Vec2 {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "place"), 0))
	below := func(n fixed.Num) fixed.Num { return fixed.Num(random.Int32N(int32(n))) }
	return fixed.Vec2{X: below(a.terrain.size.X), Z: below(a.terrain.size.Z)}
}

func TestMovementsShortcutsChangeNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := anyArena(t)
		for range 20 {
			u := anyDriver(t, a)
			u.Pos.Y, u.Pitch = -1, 1
			plain := actor{new(*u.unit), u.kind, u.i}
			if u.settleOnLevel(a.terrain.relief(u.at())) {
				a.settle(plain)
			}
			want(t, "a settled unit", *u.unit, *plain.unit)

			if u.Pitch == 0 && u.Pos.Y >= a.terrain.sea {
				want(t, "the speed cap", a.speedCap(u), u.TopSpeed)
			}

			if room := rapid.Int64Range(0, 4*u.kind.stopRange*u.kind.stopRange).Draw(t, "room"); u.hasAmpleRoom(room) {
				want(t, "canStop", u.canStop(u.Speed, room), true)
				want(t, "the acceleration", a.safeAcceleration(u, room), u.kind.Acceleration)
			}

			next := waypoint{At: anyPoint(t, a)}
			if u.near(next.At, max(shortcutRange, u.Speed)) {
				want(t, "nears", u.nears(&next), true)
			}

			u.Gear = 1
			if u.holdsGear() {
				a.shiftGear(u)
				want(t, "the gear", u.Gear, 1)
			}
		}
	})
}

func TestAKindsShortcutsChangeNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := anyArena(t)
		for i := range a.kinds {
			k, from := &a.kinds[i], anyPoint(t, a)
			reach := rapid.SampledFrom([]int32{fixed.One, cellSize, math.MaxInt32}).Draw(t, "reach")
			step := rapid.Int32Range(-reach, reach)
			to := from.Add(fixed.Vec2{X: fixed.Num(step.Draw(t, "x")), Z: fixed.Num(step.Draw(t, "z"))})
			want(t, "confine", k.confine(to), a.terrain.confine(to, k.half))
			want(t, "sameAnchor", k.sameAnchor(from, to), k.anchor(from) == k.anchor(to))
		}
	})
}

func TestEveryUnitThatIsDueIsMarked(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ids := rapid.SliceOfNDistinct(rapid.Uint32(), 0, 100, rapid.ID).Draw(t, "ids")
		slices.Sort(ids)
		w := new(World)
		w.global.Tick = rapid.Uint32().Draw(t, "tick")
		for _, id := range ids {
			w.units = append(w.units, unit{ID: id})
		}
		w.agenda.rebuild(w.units)
		clear(w.agenda.upkeep)
		w.markDue(w.agenda.upkeep, 0)
		marked := slices.Collect(w.agenda.upkeep.marked)
		for i, id := range ids {
			if w.due(id, TicksPerSecond) {
				want(t, "marked", slices.Contains(marked, i), true)
			}
		}
	})
}

// The twin forgets its agenda before every phase, so it looks at every unit.
func TestTheAgendaChangesNothing(t *testing.T) {
	for seed := range uint64(4) {
		a, twin := zoo(t), zoo(t)
		twin.Observe(func(string) { twin.agenda.rebuild(twin.units) })
		stream := randomStream(seed, 400)
		for range 600 {
			twin.stepWith(stream)
			stream = a.stepWith(stream)
			want(t, "the hash", a.State().Hash(), twin.State().Hash())
			want(t, "a stale entry", a.staleAgenda(), "")
		}
	}
}

func TestTheKeptReferenceMatchesOneBuiltAfresh(t *testing.T) {
	a, stream := zoo(t), randomStream(5, 400)
	for range 400 {
		stream = a.stepWith(stream)
		want(t, "with the kept reference", a.CheckCaches(), nil)
		kept := a.twin
		a.twin = nil
		want(t, "with a new one", a.CheckCaches(), nil)
		a.twin = kept
	}
}
