package sketch

import (
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

// army returns a state of so many units, each with three threads. Their ids start at first.
func army(r *rand.Rand, count int, first uint32) state.Snapshot {
	var units []bigRow
	var threads []childRow
	for id := first; len(units) < count; id += 1 + r.Uint32N(3) {
		units = append(units, bigRow{ID: id, X: r.Int32(), Z: r.Int32(), Health: 600})
		for slot := range uint16(3) {
			threads = append(threads, childRow{Owner: id, Slot: slot, PC: int16(r.IntN(200))})
		}
	}
	s := emptyState()
	s.Tables[0], s.Tables[1] = state.Bytes(units), state.Bytes(threads)
	return s
}

// disturbOwners changes so many units of an army, each in one to four of its rows.
func disturbOwners(r *rand.Rand, s state.Snapshot, count int) state.Snapshot {
	s = s.Clone()
	for _, i := range r.Perm(s.Len(0))[:count] {
		rows := [][]byte{s.Row(0, i), s.Row(1, 3*i), s.Row(1, 3*i+1), s.Row(1, 3*i+2)}
		for _, n := range r.Perm(len(rows))[:1+r.IntN(len(rows))] {
			fields := schema[min(n, 1)].Fields
			f := &fields[r.IntN(len(fields))]
			for old := f.Get(rows[n]); f.Get(rows[n]) == old; {
				f.Set(rows[n], randomValue(r, f))
			}
		}
	}
	return s
}

// TestOwnersAreListedOrSampled has 1 to 5,000 owners differ: in 200 rounds or, with
// KBOT_LONG, in 10,000.
func TestOwnersAreListedOrSampled(t *testing.T) {
	t.Parallel()
	const most = 5000
	rounds := 200
	if os.Getenv("KBOT_LONG") != "" {
		rounds = 10_000
	}
	var listed, sampled, near, named int
	for round := range rounds {
		r := rand.New(rand.NewPCG(uint64(round), 12))
		count := int(math.Pow(most+1, r.Float64()))
		a := army(r, max(count, int(math.Pow(most+1, r.Float64()))), 1+r.Uint32N(100_000))
		b := disturbOwners(r, a, count)
		want, l := differingOwners(a, b), Locate(Of(a), stored(b), a)
		if count <= MaxOwners || l.Owners != nil {
			listed++
			if !slices.Equal(l.Owners, want) {
				t.Fatalf("round %d: got %v; want %v", round, l.Owners, want)
			}
			continue
		}
		sampled++
		for _, o := range l.Some {
			if !slices.Contains(want, o) {
				t.Fatalf("round %d: %s does not differ", round, o)
			}
		}
		if l.Some != nil {
			named++
		}
		if l.About <= 4*count && count <= 4*l.About {
			near++
		}
	}
	t.Logf("%d lists were exact; of %d rounds with more owners, %d named some and %d were within a factor of 4",
		listed, sampled, named, near)
	if listed == 0 || 10*near < 9*sampled || 10*named < 9*sampled {
		t.Error("want 9 in 10 of each")
	}
}

func TestWideIDsAreNamedFromAStateOrNotAtAll(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 0))
	a := army(r, 50, math.MaxUint32-200)
	b := disturbOwners(r, a, MaxOwners)
	if got, want := Locate(Of(a), Of(b), a).Owners, differingOwners(a, b); !slices.Equal(got, want) {
		t.Errorf("got %v; want %v", got, want)
	}
	if l := Locate(Of(a), Of(b)); l.Owners != nil || l.Some != nil {
		t.Errorf("without a state, got %v and %v", l.Owners, l.Some)
	}
}

func TestSketchesThatGiveRowsOtherOwnersShareOnlyTheRest(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 0))
	a := army(r, 50, 1)
	b := disturbOwners(r, a, MaxOwners)
	b.Schema = slices.Clone(schema)
	b.Schema[1].Owner = "ghost"
	if l := Locate(Of(a), Of(b), a); l.Owners != nil || l.Some != nil || l.About != 0 {
		t.Errorf("got %v, %v and about %d", l.Owners, l.Some, l.About)
	}
}

func TestOwnersAreRebuiltOnlyRightly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := seeded(t)
		a := army(r, 40, 1)
		b := disturbOwners(r, a, 1+r.IntN(MaxOwners))
		checkRebuilt(t, Rebuild(a, Of(b), b.Hash()), b)
		checkRebuilt(t, Rebuild(a, stored(b), b.Hash()), b)
	})
}

func TestManyOwnersWithPlainChangesAreRebuilt(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 0))
	before := army(r, 40, 1)
	a := disturbOwners(r, before, 40)
	unit := func(i int, change func(*bigRow)) func(state.Snapshot) {
		return func(s state.Snapshot) {
			rows := state.Load([]bigRow{}, s.Tables[0])
			change(&rows[i])
			s.Tables[0] = state.Bytes(rows)
		}
	}
	for name, change := range map[string]func(i int) func(state.Snapshot){
		"one field by much": func(i int) func(state.Snapshot) {
			return unit(i, func(u *bigRow) { u.X ^= 1<<29 + int32(i) })
		},
		"three fields by little": func(i int) func(state.Snapshot) {
			return unit(i, func(u *bigRow) { u.X, u.Z, u.Health = u.X^1, u.Z^2, u.Health^int32(i%2) })
		},
		"a thread": func(i int) func(state.Snapshot) {
			return func(s state.Snapshot) { s.Row(1, 3*i+i%3)[8] ^= 4 }
		},
		"left as it was": func(i int) func(state.Snapshot) {
			return func(s state.Snapshot) {
				copy(s.Row(0, i), before.Row(0, i))
				for row := 3 * i; row < 3*i+3; row++ {
					copy(s.Row(1, row), before.Row(1, row))
				}
			}
		},
	} {
		b := a.Clone()
		for i := range MaxOwners {
			change(2 * i)(b)
		}
		if !Rebuild(a, stored(b), b.Hash(), before).Whole {
			t.Errorf("%s: not rebuilt", name)
		}
	}
}

func TestAnOwnerIsConfirmedThoughOthersAreNot(t *testing.T) {
	r := rand.New(rand.NewPCG(6, 0))
	a := army(r, 10, 1)
	b := a.Clone()
	for row := range 9 {
		for at := 6; at < schema[1].RowSize; at++ {
			b.Row(1, row)[at] = byte(r.Uint32())
		}
	}
	last := state.Path{Table: "unit", ID: schema[0].ID(b.Row(0, 9))}
	if err := b.Set(state.Path{Table: last.Table, ID: last.ID, Field: "health"}, 12); err != nil {
		t.Fatal(err)
	}
	got := Rebuild(a, Of(b), b.Hash())
	checkRebuilt(t, got, b)
	if want := []state.Path{last}; got.Whole || !slices.Equal(got.Owners, want) {
		t.Errorf("confirmed %v; want %v", got.Owners, want)
	}
	child := state.ChildID(last.ID.Root(), 0)
	if !got.Confirms(state.Path{Table: "thread", ID: child}) || got.Confirms(state.Path{Table: "spark", ID: child}) {
		t.Error("want the unit's threads confirmed, and no row of a table that it does not own")
	}
}
