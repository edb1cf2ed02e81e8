package sim

import (
	"math"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/gamedata"
)

// Each test here holds a fast path to the plain way of getting the same result.

func TestARootIsTheSameFromAnyHint(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.Int32Range(0, math.MaxInt32).Draw(t, "n")
		root := fixed.Sqrt(uint64(n))
		for _, hint := range []rootHint{rootHint(rapid.Uint16().Draw(t, "hint")), rootHint(root), rootHint(root + 2)} {
			want(t, "the root", hint.sqrt(n), root)
		}
	})
}

// plateaus gives a map level ground at several heights, cliffs between, and voids.
func plateaus(t *rapid.T) func(*gamedata.Map) {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	return func(m *gamedata.Map) {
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
			nw, ne, sw, se := a.terrain.cornersOf(c)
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
			a.settle(u)
			a.settleAnywhere(plain)
			want(t, "a settled unit", *u.unit, *plain.unit)

			room := rapid.Int64Range(0, 4*u.kind.roomToStop+4).Draw(t, "room")
			want(t, "canStop", u.canStop(u.Speed, room), room > wholeSquare(stopDistance(u.Speed, u.kind.BrakeRate)))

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

// The twin forgets its agenda before every phase, so it looks at every unit.
func TestTheAgendaChangesNothing(t *testing.T) {
	for seed := range uint64(4) {
		a, twin := zoo(t), zoo(t)
		twin.Observe(func(string) { twin.rebuildAgenda() })
		stream := randomStream(seed, 400)
		for range 600 {
			twin.stepWith(stream)
			stream = a.stepWith(stream)
			want(t, "the hash", a.State().Hash(), twin.State().Hash())
			want(t, "a stale reminder", a.staleReminder(), "")
		}
	}
}

func TestTheKeptReferenceMatchesOneBuiltAfresh(t *testing.T) {
	a, stream := zoo(t), randomStream(5, 400)
	for range 400 {
		stream = a.stepWith(stream)
		want(t, "with the kept reference", a.CheckCaches(), nil)
		kept := a.reference
		a.reference = nil
		want(t, "with a new one", a.CheckCaches(), nil)
		a.reference = kept
	}
}
