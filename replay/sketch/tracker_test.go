package sketch

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

// randomTable returns a table with some fields, none of which is larger than a given size.
func randomTable(r *rand.Rand, name string, fields, largest int) state.Table {
	t := state.Table{Name: name, Child: r.IntN(2) == 0}
	t.RowSize = t.IDSize()
	for i := range fields {
		size := min(1<<r.IntN(4), largest)
		f := state.Field{Name: fmt.Sprint("f", i), Offset: t.RowSize, Size: size, Signed: size == 8 || r.IntN(2) == 0}
		t.Fields = append(t.Fields, f)
		t.RowSize += size
	}
	return t
}

// churn returns a table's rows on a next tick. Each of so many ids comes, goes or changes with a given chance.
func churn(r *rand.Rand, t *state.Table, rows []byte, ids int, chance float64) (next []byte) {
	for n := range uint32(ids) {
		id := state.RootID(n)
		if t.Child {
			id = state.ChildID(n/3, uint16(n%3))
		}
		row, exists := t.NewRow(id), len(rows) > 0 && t.ID(rows) == id
		if exists {
			rows = rows[copy(row, rows):]
		}
		if r.Float64() < chance {
			exists = r.IntN(8) > 0
			for range min(len(t.Fields), 3) {
				f := &t.Fields[r.IntN(len(t.Fields))]
				f.Set(row, randomValue(r, f))
			}
		}
		if exists {
			next = append(next, row...)
		}
	}
	return next
}

// checkTracker compares what a tracker makes of some states with the naive sketches and digest.
func checkTracker(t rapid.TB, states []state.Snapshot) {
	schema := states[0].Schema
	tracker, got, want := NewTracker(schema, true), NewDigest(schema), NewDigest(schema)
	for tick, s := range states {
		if !tracker.Update(s).Equal(naive(s)) {
			t.Fatalf("the sketch of state %d is wrong", tick)
		}
		tracker.AddTo(got, uint32(tick))
		addNaively(want, uint32(tick), s)
	}
	if !slices.Equal(got.sums, want.sums) {
		t.Fatalf("the digest is %v, want %v", got.sums, want.sums)
	}
}

// The rows have any size, and are enough to fill several batches.
func TestAnyLayoutMatchesNaiveTwin(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := seeded(t)
		schema := state.Schema{
			randomTable(r, "narrow", r.IntN(1+r.IntN(40)), 4), randomTable(r, "wide", r.IntN(6), 8),
		}
		ids, last := []int{3, 3, 70, 3 * batchSize}[r.IntN(4)], make([][]byte, len(schema))
		var states []state.Snapshot
		for _, chance := range []float64{0.9, 0.02, r.Float64()} {
			last = [][]byte{churn(r, &schema[0], last[0], ids, chance), churn(r, &schema[1], last[1], 9, chance)}
			states = append(states, state.Snapshot{Schema: schema, Tables: last})
		}
		checkTracker(t, states)
	})
}

// Products of extreme values must not overflow, however many a row has.
func TestExtremeRowsMatchNaiveTwin(t *testing.T) {
	type (
		longRow struct {
			ID, Spare uint32
			Cells     [100]int64
		}
		shortRow struct {
			ID    uint32
			Cells [1023]int32
		}
	)
	schema := state.Schema{state.Describe[longRow]("long"), state.Describe[shortRow]("short")}
	var states []state.Snapshot
	for _, value := range []int64{math.MinInt64, math.MaxInt64, math.MinInt64, -1} {
		long := longRow{ID: 1, Cells: [100]int64(slices.Repeat([]int64{value}, 100))}
		short := shortRow{ID: 1, Cells: [1023]int32(slices.Repeat([]int32{int32(value >> 32)}, 1023))}
		tables := [][]byte{state.Bytes([]longRow{long}), state.Bytes([]shortRow{short})}
		states = append(states, state.Snapshot{Schema: schema, Tables: tables})
	}
	checkTracker(t, states)
}

func TestRemovedOwnersAreForgotten(t *testing.T) {
	tracker := NewTracker(schema[:1], true)
	for id := range uint32(5000) {
		s := units(bigRow{ID: id, X: 1}, bigRow{ID: id + 1, X: 2})
		if got := tracker.Update(s); id%500 == 0 && !got.Equal(naive(s)) {
			t.Fatalf("the sketch of state %d is wrong", id)
		}
	}
	if entries := len(tracker.owners.entries); entries > 4*batchSize {
		t.Errorf("%d entries for 2 owners", entries)
	}
}
