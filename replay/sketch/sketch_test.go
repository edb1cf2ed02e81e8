package sketch

import (
	"bytes"
	"cmp"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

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
		Owner uint32 `state:"ref=unit"`
		Slot  uint16
		PC    int16
		Cell  [3]int32
	}
	smallRow struct{ ID uint32 }
	looseRow struct { // the schema does not say who owns it
		Owner uint32
		Slot  uint16
		Life  int8
		Lit   bool
	}
)

var schema = state.Schema{
	state.Describe[bigRow]("unit"), state.Describe[childRow]("thread"),
	state.Describe[bigRow]("ghost"), state.Describe[smallRow]("mark"), state.Describe[looseRow]("spark"),
}

func randomID(r *rand.Rand, table int, span int64) state.ID {
	if schema[table].Child {
		return state.ChildID(uint32(r.Int64N(span)), uint16(r.IntN(3)))
	}
	return state.RootID(uint32(r.Int64N(span)))
}

func randomValue(r *rand.Rand, f *state.Field) int64 {
	if f.Format == state.Flag {
		return r.Int64N(2)
	}
	return f.Truncate(int64(r.Uint64()) >> r.IntN(64))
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

func disturbMany(r *rand.Rand, s state.Snapshot, n int, span int64) state.Snapshot {
	s = s.Clone()
	for range n {
		table := r.IntN(len(schema))
		disturb(r, s, table, randomID(r, table, span))
	}
	return s
}

func randomState(r *rand.Rand, span int64) state.Snapshot {
	return disturbMany(r, emptyState(), 8*int(span), span)
}

func emptyState() state.Snapshot {
	return state.Snapshot{Schema: schema, Tables: make([][]byte, len(schema))}
}

func seeded(t *rapid.T) *rand.Rand { return rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)) }

// naive follows docs/reference/replay-format.md word for word.
func naive(s state.Snapshot) *Sketch {
	out := newSketch(s.Schema)
	out.hasOwners = true
	prints := make(map[owner]*big.Int)
	for table, t := range s.Schema {
		first := firstColumn(s.Schema, table)
		for i := range s.Len(table) {
			row := s.Row(table, i)
			id := t.ID(row)
			out.sums[first]++
			whole := bigOf(coefficient(first))
			for j, f := range t.Fields {
				out.sums[first+1+j] = wrap(&f, out.sums[first+1+j]+weight(id)*f.Get(row))
				c := bigOf(coefficient(first + 1 + j))
				whole.Add(whole, c.Mul(c, big.NewInt(f.Get(row))))
			}
			addPowers(out.rows[:], whole, locator(table, id), rowPrime)
			o := owner{ownerTable(s.Schema, table), id.Root()}
			whole.Mul(whole, bigOf(ownerFactor(locator(table, id))))
			prints[o] = whole.Add(whole, cmp.Or(prints[o], new(big.Int)))
		}
	}
	for o, whole := range prints {
		x, wide := ownerTablesOf(s.Schema).locator(o)
		addPowers(out.owners.syndromes[:], whole, x, ownerPrime)
		if bucket, mark := o.bucket(); whole.Mod(whole, bigOf(ownerPrime)).Bit(0) == 1 {
			out.owners.buckets[bucket] ^= mark
		}
		out.owners.wide = out.owners.wide || wide
	}
	return out
}

// addNaively follows docs/reference/replay-format.md too.
func addNaively(d *Digest, tick uint32, s state.Snapshot) {
	for table, t := range s.Schema {
		contents := make([]uint64, 1+len(t.Fields))
		for i := range s.Len(table) {
			seed := seedOf(uint64(t.ID(s.Row(table, i))))
			contents[0] += seed
			for j, f := range t.Fields {
				contents[1+j] += keyed(seed, uint64(f.Get(s.Row(table, i))))
			}
		}
		for j, content := range contents {
			d.table(table)[j] += int64(keyed(seedOf(uint64(tick)), content))
		}
	}
}

func bigOf(n uint64) *big.Int { return new(big.Int).SetUint64(n) }

func addPowers(syndromes []uint64, whole *big.Int, x, prime uint64) {
	term := new(big.Int).Set(whole)
	for k := range syndromes {
		sum := bigOf(syndromes[k])
		syndromes[k] = sum.Mod(sum.Add(sum, term), bigOf(prime)).Uint64()
		term.Mul(term, bigOf(x))
	}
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
		span := []int64{12, 1 << 32}[r.IntN(2)]
		s := disturbMany(r, emptyState(), 40, span)
		tracker, writer := NewTracker(schema, true), NewWriter(schema)
		for range 2 { // a writer starts each run afresh
			var wanted []*Sketch
			tracked, digest := NewDigest(schema), NewDigest(schema)
			for tick := range []uint32{1, 2, 3, 9}[r.IntN(4)] {
				wanted = append(wanted, naive(s))
				if got, want := tracker.Update(s), wanted[len(wanted)-1]; !got.Equal(want) || !ShareOwners(got, want) {
					t.Fatalf("got %v, want %v", got, want)
				}
				writer.Add(tick, s)
				tracker.AddTo(tracked, tick)
				addNaively(digest, tick, s)
				s = disturbMany(r, s, r.IntN(6), 12)
			}
			decoder := NewDecoder(schema, 3, writer.Finish(nil), len(wanted))
			written := writer.TakeDigest()
			if !slices.Equal(written.sums, digest.sums) || !slices.Equal(tracked.sums, digest.sums) {
				t.Fatalf("the digests are %v and %v, want %v", written.sums, tracked.sums, digest.sums)
			}
			for _, want := range wanted {
				err := decoder.Advance()
				if got := decoder.Sketch(); err != nil || !got.Equal(want) || !ShareOwners(got, want) {
					t.Fatalf("read back %v, %v; want %v", got, err, want)
				}
			}
			if decoder.Advance() == nil {
				t.Fatal("read a sketch past the end")
			}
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
	a, b, tracker := randomState(r, 400), randomState(r, 400), NewTracker(schema, true)
	if n := testing.AllocsPerRun(5, func() { tracker.Update(a); tracker.Update(b) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestRowsAreLocatedOrLeftOut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := seeded(t)
		a := randomState(r, 30)
		b := disturbMany(r, a, r.IntN(12), 30)
		want := differingRows(a, b)
		if got := Locate(Of(a), Of(b)).Rows; (got != nil || len(want) <= MaxRows) && !slices.Equal(got, want) {
			t.Fatalf("got %v; want %v", got, want)
		}
		if got := Locate(Of(a), Of(b), a, b).Rows; got != nil && !slices.Equal(got, want) {
			t.Fatalf("with the states at hand, got %v; want %v", got, want)
		}
		checkRebuilt(t, Rebuild(a, Of(b), b.Hash()), b)
	})
}

// stored returns the sketch of a state as a replay holds it.
func stored(s state.Snapshot) *Sketch {
	writer := NewWriter(s.Schema)
	writer.Add(0, s)
	decoder := NewDecoder(s.Schema, 3, writer.Finish(nil), 1)
	if err := decoder.Advance(); err != nil {
		panic(err)
	}
	return decoder.Sketch()
}

func TestStoredSketchesLocateThreeRowsOrFiveOfAKnownState(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := seeded(t)
		a := randomState(r, 30)
		b := disturbMany(r, a, r.IntN(8), 30)
		marks := schema.Index("mark")
		b.Tables[marks] = a.Tables[marks] // rows are guessed only where a column differs, and a mark has no field
		want := differingRows(a, b)
		for _, ofA := range []*Sketch{Of(a), stored(a)} {
			if got := Locate(ofA, stored(b)).Rows; (got != nil || len(want) <= 3) && !slices.Equal(got, want) {
				t.Fatalf("got %v; want %v", got, want)
			}
			if got := Locate(ofA, stored(b), a, b).Rows; (got != nil || len(want) <= 5) && !slices.Equal(got, want) {
				t.Fatalf("with the states at hand, got %v; want %v", got, want)
			}
		}
		checkRebuilt(t, Rebuild(a, stored(b), b.Hash()), b)
	})
}

// Steady changes and few owners are what the encoding predicts, and many owners fill a bucket's basis.
func TestALongSeriesIsReadBack(t *testing.T) {
	for _, count := range []int{5, 60, 900} {
		r := rand.New(rand.NewPCG(uint64(count), 0))
		s, writer, tracker := army(r, count, 1), NewWriter(schema), NewTracker(schema, true)
		var wanted []*Sketch
		for tick := range uint32(80) {
			s = disturbOwners(r, s, r.IntN(count))
			stock := &schema[0].Fields[schema[0].Index("stock")]
			stock.Set(s.Row(0, 0), int64(tick)<<61)
			writer.Add(tick, s)
			wanted = append(wanted, tracker.Update(s).Clone())
		}
		decoder := NewDecoder(schema, 3, writer.Finish(nil), len(wanted))
		for tick, want := range wanted {
			if err := decoder.Advance(); err != nil || !decoder.Sketch().Equal(want) {
				t.Fatalf("%d owners: tick %d is wrong, or has the error %v", count, tick, err)
			}
		}
	}
}

func TestAWrongGuessDoesNotConfirmTheNext(t *testing.T) {
	r := rand.New(rand.NewPCG(0x7746, 0)) // unit[4] is guessed wrongly, and unit[29] can take on what that leaves
	a := randomState(r, 30)
	b := disturbMany(r, a, r.IntN(12), 30)
	checkRebuilt(t, Rebuild(a, Of(b), b.Hash()), b)
}

// checkRebuilt fails if a state was rebuilt wrongly, in whole or in an owner that is confirmed.
func checkRebuilt(t rapid.TB, got Rebuilt, want state.Snapshot) {
	if got.Forged {
		t.Fatal("a sound sketch is said to be forged")
	}
	for _, o := range differingOwners(got.State, want) {
		if got.Whole || slices.Contains(got.Owners, o) {
			t.Fatalf("%s was rebuilt wrongly", o)
		}
	}
}

func differingOwners(a, b state.Snapshot) (paths []state.Path) {
	var owners []owner
	for _, row := range differingRows(a, b) {
		owners = append(owners, owner{ownerTable(a.Schema, a.Schema.Index(row.Table)), row.ID.Root()})
	}
	slices.SortFunc(owners, compareOwners)
	for _, o := range slices.Compact(owners) {
		paths = append(paths, o.path(a.Schema))
	}
	return paths
}

func TestOneRowATableIsAlwaysRebuilt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := seeded(t)
		a := randomState(r, 30)
		b := a.Clone()
		for _, table := range r.Perm(len(schema))[:1+r.IntN(MaxRows)] {
			disturb(r, b, table, randomID(r, table, 30))
		}
		either := NewTracker(schema, r.IntN(2) == 0).Update(b)
		if got := Rebuild(a, either, b.Hash()); !got.Whole || !bytes.Equal(got.State.Append(nil), b.Append(nil)) {
			t.Fatalf("not rebuilt: %v", slices.Collect(state.Diff(a, b)))
		}
		if got := Rebuild(a, either, b.Hash()+1); got.Whole || got.Owners != nil || !got.Forged {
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
		if !Rebuild(a, Of(b), b.Hash()).Whole {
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
	for _, changes := range []int{0, 3, 9, 40} {
		writer := NewWriter(schema)
		writer.Add(0, disturbMany(rand.New(rand.NewPCG(2, 0)), known, changes, 5))
		f.Add(writer.Finish(nil), uint8(2))
	}
	f.Add(append(bytes.Repeat([]byte{1}, 12), make([]byte, 80)...), uint8(0)) // a few sums of format 1
	f.Fuzz(func(t *testing.T, data []byte, format uint8) {
		d := NewDecoder(schema, 1+int(format%3), data, 1)
		if d.Advance() != nil {
			return
		}
		Columns(Of(known), d.Sketch())
		Locate(Of(known), d.Sketch(), known).Steps()
		if got := Rebuild(known, d.Sketch(), known.Hash()); got.Whole && len(differingRows(known, got.State)) > 0 {
			t.Fatal("rebuilt another state with the same hash")
		}
	})
}

func TestAWriterRefusesJustTheStatesWhoseIDsDoNotRise(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r, writer := seeded(t), NewWriter(schema)
		s := randomState(r, 6)
		for range 4 {
			tried := disturbMany(r, s, r.IntN(4), 6)
			if table := r.IntN(len(schema)); tried.Len(table) > 0 { // one row takes another's place
				copy(tried.Row(table, r.IntN(tried.Len(table))), tried.Row(table, r.IntN(tried.Len(table))))
			}
			if added, want := writer.Add(0, tried), tried.Validate() == nil; added != want {
				t.Fatalf("got %v, want %v", added, want)
			} else if added {
				writer.Finish(nil)
			}
			writer.Add(0, s)
			decoder := NewDecoder(schema, 3, writer.Finish(nil), 1)
			if err := decoder.Advance(); err != nil || !decoder.Sketch().Equal(Of(s)) {
				t.Fatalf("the next sketch is wrong: %v", err)
			}
		}
	})
}
