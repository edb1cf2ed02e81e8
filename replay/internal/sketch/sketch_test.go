package sketch

import (
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

type (
	bigRow struct {
		ID           uint32
		X, Z, Health int32
		Stock        int64
		Target       uint32
		Heading      uint16
		Lean         int8
		Hidden       bool
	}
	childRow struct {
		Owner uint32
		Slot  uint16
		PC    int16
		Cell  [3]int32
	}
	smallRow struct{ ID uint32 }
)

var schema = state.Schema{
	state.Describe[bigRow]("unit"), state.Describe[childRow]("thread"),
	state.Describe[bigRow]("ghost"), state.Describe[smallRow]("mark"),
}

func randomID(r *rand.Rand, table, span int) state.ID {
	if schema[table].Child {
		return state.ChildID(uint32(r.IntN(span)), uint16(r.IntN(3)))
	}
	return state.RootID(uint32(r.IntN(span)))
}

func randomValue(r *rand.Rand, f *state.Field) int64 {
	if f.Format == state.Flag {
		return r.Int64N(2)
	}
	return narrow(f, int64(r.Uint64())>>r.IntN(64))
}

// disturb adds, removes or changes a row, and may by chance leave it as it was.
func disturb(r *rand.Rand, s state.Snapshot, table int, id state.ID) {
	t := &schema[table]
	i, found := s.Find(table, id)
	switch {
	case !found:
		s.Tables[table] = slices.Insert(s.Tables[table], i*t.RowSize, t.NewRow(id)...)
	case r.IntN(4) == 0:
		s.Tables[table] = slices.Delete(s.Tables[table], i*t.RowSize, (i+1)*t.RowSize)
		return
	}
	for f := range t.Fields {
		if r.IntN(2) == 0 {
			t.Fields[f].Set(s.Row(table, i), randomValue(r, &t.Fields[f]))
		}
	}
}

func disturbMany(r *rand.Rand, s state.Snapshot, n, span int) state.Snapshot {
	s = s.Clone()
	for range n {
		table := r.IntN(len(schema))
		disturb(r, s, table, randomID(r, table, span))
	}
	return s
}

func randomState(r *rand.Rand, span int) state.Snapshot {
	return disturbMany(r, state.Snapshot{Schema: schema, Tables: make([][]byte, len(schema))}, 8*span, span)
}

func seeded(t *rapid.T) *rand.Rand { return rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)) }

// naive follows the package comment word for word.
func naive(s state.Snapshot) *Sketch {
	out, p := New(s.Schema), big.NewInt(prime)
	for table, t := range s.Schema {
		first := firstColumn(s.Schema, table)
		for i := range s.Len(table) {
			row := s.Row(table, i)
			out.sums[first]++
			term := new(big.Int).SetUint64(coefficient(first))
			for j, f := range t.Fields {
				out.sums[first+1+j] = wrap(&f, out.sums[first+1+j]+weight(t.ID(row))*f.Get(row))
				c := new(big.Int).SetUint64(coefficient(first + 1 + j))
				term.Add(term, c.Mul(c, big.NewInt(f.Get(row))))
			}
			for k := range out.syndromes {
				sum := new(big.Int).SetUint64(out.syndromes[k])
				out.syndromes[k] = sum.Mod(sum.Add(sum, term), p).Uint64()
				term.Mul(term, new(big.Int).SetUint64(locator(table, t.ID(row))))
			}
		}
	}
	return out
}

func differingRows(a, b state.Snapshot) (rows []state.Path) {
	for c := range state.Diff(a, b) {
		rows = append(rows, state.Path{Table: c.Path.Table, ID: c.Path.ID})
	}
	return slices.Compact(rows)
}

func TestTrackerAndEncodingMatchNaiveTwin(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := seeded(t)
		s, tracker, read := randomState(r, 12), NewTracker(schema), New(schema)
		var previous *Sketch
		for range 6 {
			got := tracker.Update(s)
			if want := naive(s); !got.Equal(want) {
				t.Fatalf("got %v, want %v", got, want)
			}
			rest, err := read.Advance(append(got.Append(nil, previous), 7))
			if err != nil || len(rest) != 1 || !read.Equal(got) {
				t.Fatalf("read back %v with %d bytes left, %v; want %v", read, len(rest), err, got)
			}
			previous, s = got.Clone(), disturbMany(r, s, r.IntN(20), 12)
		}
	})
}

// The sketch is stored in replays, so these numbers hold for good.
func TestDefinitionIsFrozen(t *testing.T) {
	got := []uint64{locator(2, state.ChildID(17, 3)), uint64(weight(state.RootID(17))), coefficient(5)}
	if want := []uint64{759647725008527355, 1001, 1054448976583933030}; !slices.Equal(got, want) {
		t.Errorf("got %d, want %d", got, want)
	}
}

func TestUpdateDoesNotAllocate(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	a, b, tracker := randomState(r, 400), randomState(r, 400), NewTracker(schema)
	if n := testing.AllocsPerRun(5, func() { tracker.Update(a); tracker.Update(b) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestRowsAreLocatedOrSaidToBeMore(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := seeded(t)
		a := randomState(r, 30)
		b := disturbMany(r, a, r.IntN(10), 30)
		want := differingRows(a, b)
		few := len(want) <= MaxRows
		if !few {
			want = nil
		}
		if got, ok := Rows(Of(a), Of(b)); ok != few || !slices.Equal(got, want) {
			t.Fatalf("got %v, %v; want %v, %v", got, ok, want, few)
		}
		if got, ok := Rebuild(a, Of(b), b.Hash()); ok && !cmp.Equal(got.Append(nil), b.Append(nil)) {
			t.Fatalf("rebuilt a wrong state")
		}
	})
}

func TestOneRowATableIsAlwaysRebuilt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := seeded(t)
		a := randomState(r, 30)
		b := a.Clone()
		for _, table := range r.Perm(len(schema))[:1+r.IntN(MaxRows)] {
			disturb(r, b, table, randomID(r, table, 30))
		}
		if got, ok := Rebuild(a, Of(b), b.Hash()); !ok || !cmp.Equal(got.Append(nil), b.Append(nil)) {
			t.Fatalf("not rebuilt: %v", slices.Collect(state.Diff(a, b)))
		}
		if _, ok := Rebuild(a, Of(b), b.Hash()+1); ok {
			t.Fatal("rebuilt a state with another hash")
		}
	})
}

func units(rows ...bigRow) state.Snapshot {
	return state.Snapshot{Schema: schema[:1], Tables: [][]byte{state.Bytes(rows)}}
}

func TestRowsOfOneTableAreRebuilt(t *testing.T) {
	a := units(bigRow{ID: 1, X: 50}, bigRow{ID: 2, X: 60, Health: 9}, bigRow{ID: 3}, bigRow{ID: 4})
	w1, w2 := int32(weight(state.RootID(1))), int32(weight(state.RootID(2)))
	for name, b := range map[string]state.Snapshot{
		"one field in four rows": units(bigRow{ID: 1, X: 1 << 30}, bigRow{ID: 2, Health: 9},
			bigRow{ID: 3, X: -7}, bigRow{ID: 4, X: 1}),
		"fields of their own": units(bigRow{ID: 1, Z: 5, Stock: 1 << 50},
			bigRow{ID: 2, X: 60, Target: 4, Hidden: true}, bigRow{ID: 3}, bigRow{ID: 4}),
		"two shared fields": units(bigRow{ID: 1, X: 53, Z: 1 << 20},
			bigRow{ID: 2, X: 10, Z: -9, Health: 9}, bigRow{ID: 3, X: 1, Z: 1}, bigRow{ID: 4}),
		"changes that cancel": units(bigRow{ID: 1, X: 50 + w2},
			bigRow{ID: 2, X: 60 - w1, Health: 9}, bigRow{ID: 3}, bigRow{ID: 4}),
		"one gone and one new": units(bigRow{ID: 1, X: 50}, bigRow{ID: 3},
			bigRow{ID: 4}, bigRow{ID: 5, X: 3, Z: 4, Health: 5, Stock: 6}),
	} {
		if _, ok := Rebuild(a, Of(b), b.Hash()); !ok {
			t.Errorf("%s: not rebuilt", name)
		}
	}
}

func TestColumnsMatchByNameAcrossSchemas(t *testing.T) {
	type otherRow struct {
		ID        uint32
		Morale    int32
		Health, X int64
	}
	a := units(bigRow{ID: 1, X: -50, Health: 7}, bigRow{ID: 2, Health: 7})
	b := state.Snapshot{
		Schema: state.Schema{state.Describe[smallRow]("mark"), state.Describe[otherRow]("unit")},
		Tables: [][]byte{nil, state.Bytes([]otherRow{{1, 3, 12, -50}, {2, 3, 2, 0}})},
	}
	if got, want := Columns(Of(a), Of(b)), []Column{{"unit", "health"}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got, want := Columns(Of(b), Of(a)), []Column{{"unit", "health"}}; !slices.Equal(got, want) {
		t.Errorf("the other way round: got %v, want %v", got, want)
	}
}

func FuzzAdvance(f *testing.F) {
	known := randomState(rand.New(rand.NewPCG(1, 0)), 5)
	f.Add(Of(known).Append(nil, nil))
	f.Add(Of(disturbMany(rand.New(rand.NewPCG(2, 0)), known, 3, 5)).Append(nil, nil))
	f.Fuzz(func(t *testing.T, data []byte) {
		s := New(schema)
		if _, err := s.Advance(data); err != nil {
			return
		}
		Columns(Of(known), s)
		if rebuilt, ok := Rebuild(known, s, known.Hash()); ok && len(differingRows(known, rebuilt)) > 0 {
			t.Fatal("rebuilt another state with the same hash")
		}
	})
}
