package sim

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/internal/nav"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// zoo has one of every type on each of two sides, by a shore, in sight of each other.
func zoo(t failer) *arena { return zooOf(t, plan{}) }

func zooOf(t failer, p plan) *arena {
	p.cells, p.terrain = 96, func(m *defs.Map) {
		coast(m)
		raise(m, 20, 46, 12, 2, 120)
		m.MinWind, m.MaxWind = 500, 4000
	}
	a := newArena(t, p)
	for i := range int32(len(a.kinds)) {
		for side := range int32(2) {
			k, x := &a.kinds[i], 100+120*(i%8)
			if k.Class.MinWaterDepth > 0 {
				x = 1150 + 80*(i%4)
			}
			a.put(k.Name, uint8(side), x, 768+(2*side-1)*(130+120*(i/8)))
		}
		a.placeFeature(a.game.Feature([]string{"tree", "tree", "rock", "vent"}[i%4]), cellOf(xz(100+32*i, 800)), nil)
	}
	return a
}

// orderBytes is how many bytes describe an order of a random stream.
const orderBytes = 8

// orderFrom makes an order that has a fair chance of applying to the zoo.
func (w *World) orderFrom(b []byte) order.Order {
	kinds := order.Kinds()
	id := func(b byte) uint32 { return uint32(b) % w.global.NextUnit }
	o := on(kinds[int(b[0])%len(kinds)], id(b[1]), id(b[2])*uint32(b[5]&1))
	o.Target = xz(7*int32(b[3])-64, 7*int32(b[4])-64)
	o.Queued = b[5]&6 == 0
	o.Slot = b[6] % 3
	o.Count = uint16(b[6] % 4)
	o.Name = w.kinds[int(b[7])%len(w.kinds)].Name
	o.SpawnAt = o.Target
	o.Side = b[6] % 3
	o.Heading = fixed.Angle(b[5]) << 8
	o.MoveMode, o.FireMode = order.MoveMode(b[3]%3), order.FireMode(b[4]%3)
	o.ShareFrom = b[3] % 3
	o.ShareTo = b[4] % 3
	o.ShareMetal = fixed.Wide(b[6]) * fixed.One
	return o
}

// stepWith runs a tick on up to four orders from the front of a stream, and returns the rest.
func (w *World) stepWith(stream []byte) []byte {
	var orders []order.Order
	for ; len(stream) >= orderBytes && len(orders) < 4; stream = stream[orderBytes:] {
		orders = append(orders, w.orderFrom(stream))
	}
	w.Step(orders)
	return stream
}

func randomStream(seed uint64, ticks int) (stream []byte) {
	for range 4 * ticks {
		seed = seed*6364136223846793005 + 1442695040888963407
		stream = binary.LittleEndian.AppendUint64(stream, seed^seed>>29)
	}
	return stream
}

// The twin has had another history, so its caches, spare capacity and scratch
// space all differ from the original's.
func TestARestoredWorldGoesOnTheSame(t *testing.T) {
	twins := map[bool]*arena{false: zoo(t), true: zooOf(t, plan{spring: true})}
	rapid.Check(t, func(t *rapid.T) {
		spring := rapid.Bool().Draw(t, "spring")
		twin := twins[spring]
		a, restoreAt := zooOf(t, plan{spring: spring}), rapid.Uint32Range(0, 200).Draw(t, "tick")
		stream := randomStream(rapid.Uint64().Draw(t, "orders"), 260)
		for a.Tick() < restoreAt {
			stream = a.stepWith(stream)
		}
		want(t, "error", twin.Restore(a.State()), nil)
		twin.Observe(func(string) { twin.State() })
		for range 60 {
			twin.stepWith(stream)
			stream = a.stepWith(stream)
			for change := range state.Diff(a.State(), twin.State()) {
				t.Fatalf("tick %d: %v", a.Tick(), change)
			}
			want(t, "same events", slices.Equal(a.Events(), twin.Events()), true)
		}
		a.checkSound()
	})
}

// busy returns the zoo at a tick when every table has rows, but those that only the Spring dialect uses.
func busy(t failer, spring bool) *arena {
	a := zooOf(t, plan{spring: spring})
	id := func(name string) uint32 { return uint32(2*a.kindNamed(name).Index + 1) }
	a.Step([]order.Order{ // a probe's script has faults
		build(id("mason"), "solar", 900, 100), order.Order{
			Kind:   order.Build,
			UnitID: id("foundry"),
			Name:   "pike",
			Count:  9,
		},
		to(order.Move, id("newt"), 1400, 1400),
	})
	a.embark(a.get(id("dray")), a.get(id("sexton")), 0)
	a.noteFault(a.get(id("mast")), readsPort, 121) // no built-in script has one
	a.await("every table to have rows", 900, func() bool {
		if u := a.get(id("mast")); a.stacks.Len(u.i) == 0 { // no built-in script sleeps that deep
			thread := &a.threads.Of(u.i)[0]
			thread.Depth = 5
			a.stacks.Append(u.i, cob.Stack{Owner: u.ID, Slot: 100 * thread.Slot, Cells: [8]int32{1}})
		}
		for i, rows := range a.State().Tables {
			if len(rows) == 0 && (spring || schema[i].Name != "condition" && schema[i].Name != "gun") {
				return false
			}
		}
		return true
	})
	return a
}

func TestEveryBitOfEveryFieldIsHashed(t *testing.T) {
	want(t, "a byte that is in no field", schema.Validate(), nil)
	s := busy(t, true).State()
	hash := s.Hash()
	for table := range schema {
		row := s.Row(table, s.Len(table)/2)
		for _, f := range schema[table].Fields {
			for bit := range 8 * f.Size {
				was := f.Get(row)
				f.Set(row, was^1<<bit)
				if s.Hash() == hash {
					t.Errorf("bit %d of %s.%s is not hashed", bit, schema[table].Name, f.Name)
				}
				f.Set(row, was)
			}
		}
	}
}

// Whatever Restore accepts must run without a panic, and stay acceptable.
func TestAnyValueOfAnyFieldIsRefusedOrHarmless(t *testing.T) {
	checkAnyValue(t, busy(t, false))
	checkAnyValue(t, busy(t, true))
}

func checkAnyValue(t *testing.T, a *arena) {
	start := a.State().Clone()
	rapid.Check(t, func(t *rapid.T) {
		s := start.Clone()
		want(t, "error", a.Restore(s), nil)
		for range 40 {
			table := rapid.IntRange(0, len(schema)-1).Draw(t, "table")
			if s.Len(table) == 0 {
				continue
			}
			row := s.Row(table, rapid.IntRange(0, s.Len(table)-1).Draw(t, "row"))
			f := rapid.SampledFrom(schema[table].Fields).Draw(t, "field")
			was, before := f.Get(row), a.State().Hash()
			f.Set(row, rapid.Int64().Draw(t, "value"))
			if a.Restore(s) != nil {
				f.Set(row, was)
				want(t, "hash after a refusal", a.State().Hash(), before)
			}
		}
		var v View
		a.KeepEffects(true)
		for tick := range 40 {
			a.View(&v, tick%3-1)
			a.Step(nil)
		}
		a.t = t
		a.checkSound()
	})
}

func TestRestoreSaysWhatIsWrong(t *testing.T) {
	a := busy(t, false)
	for poke, message := range map[string]string{
		"unit[1].x": "off the map", "unit[1].type": "no unit type",
		"unit[1].fate": "out of range", "unit[1].workLeft": "workLeft is",
		"world[0].scriptRngState": "random stream", "feature[1].cellX": "off the map", "thread[1:1].pc": "pc is",
	} {
		s := a.State().Clone()
		p, err := schema.ParsePath(poke)
		want(t, "error", err, nil)
		table := schema.Index(p.Table)
		i, _ := s.Find(table, p.ID)
		schema[table].Fields[schema[table].Index(p.Field)].Set(s.Row(table, i), -1)
		if err := a.Restore(s); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("%s = -1: got %v, want an error with %q", poke, err, message)
		}
	}
}

func TestTheGridAgreesWithAllPairs(t *testing.T) {
	a := zoo(t)
	rapid.Check(t, func(t *rapid.T) {
		a.stepWith(randomStream(rapid.Uint64().Draw(t, "orders"), 1))
		point := xz(rapid.Int32Range(-300, 1900).Draw(t, "x"), rapid.Int32Range(-300, 1900).Draw(t, "z"))
		radius := fixed.FromInt(rapid.Int32Range(0, 2000).Draw(t, "radius"))
		sides := sideSet(rapid.IntRange(0, 7).Draw(t, "sides"))
		var naive []int32
		for i := range a.units {
			if u := &a.units[i]; u.Fate == alive && u.Carrier == 0 && sides.has(u.Side) && u.near(point, radius) {
				naive = append(naive, int32(i))
			}
		}
		if got := a.nearInOrder(point, radius, sides); !slices.Equal(got, naive) {
			t.Fatalf("got %v, want %v", got, naive)
		}
	})
}

func TestCheckCachesNamesAStaleEntry(t *testing.T) {
	cell := nav.Rect{Cell: nav.Cell{X: 5, Z: 3}, W: 1, H: 1}
	for _, c := range []struct {
		cache, entry string
		spoil        func(*arena)
	}{
		{"unit index", "unit[1]", func(a *arena) { clear(a.index.slots) }},
		{"agenda", "unit[1]", func(a *arena) { a.agenda.wakes[0] = math.MaxUint32 }},
		{"spatial grid", "unit[1]", func(a *arena) { a.grid.firsts[a.grid.bucketAt(a.units[0].at())] = 0 }},
		{"unit occupancy", "cell (5, 3)", func(a *arena) { a.movers.Add(cell, 1) }},
		{"solid occupancy", "cell (5, 3)", func(a *arena) { a.solids.Add(cell, 1) }},
		{"feature map", "cell (2, 1)", func(a *arena) { a.featureAt.Set(nav.Cell{X: 2, Z: 1}, 1) }},
		{"census", "pads", func(a *arena) { a.census.pads++ }},
		{"passability", "cell (5, 3) for a footprint", func(a *arena) {
			fits, at := a.fits(a.kindNamed("pike")), nav.Cell{X: 5, Z: 3}
			fits.Set(at, !fits.Get(at))
		}},
	} {
		a := zoo(t)
		a.checkSound()
		c.spoil(a)
		if got := fmt.Sprint(a.CheckCaches()); !strings.Contains(got, c.cache) || !strings.Contains(got, c.entry) {
			t.Errorf("got %s, want an error that names %s of the %s", got, c.entry, c.cache)
		}
	}
}

func FuzzOrders(f *testing.F) {
	f.Add(randomStream(1, 100))
	f.Add(randomStream(2, 10))
	f.Fuzz(func(t *testing.T, stream []byte) {
		a := zoo(t)
		for range 200 {
			stream = a.stepWith(stream)
		}
		a.checkSound()
	})
}

// FuzzRestore overwrites bytes of a busy state: each edit is a table, an offset and a value.
func FuzzRestore(f *testing.F) {
	a := busy(f, true)
	start := a.State().Clone()
	f.Add([]byte{2, 40, 0, 0xff})
	f.Add(randomStream(3, 1))
	f.Fuzz(func(t *testing.T, edits []byte) {
		s := start.Clone()
		for ; len(edits) >= 4; edits = edits[4:] {
			rows := s.Tables[int(edits[0])%len(s.Tables)]
			rows[int(binary.LittleEndian.Uint16(edits[1:]))%len(rows)] = edits[3]
		}
		a.t = t
		if a.Restore(s) == nil {
			for range 64 {
				a.Step(nil)
			}
			a.checkSound()
		}
	})
}
