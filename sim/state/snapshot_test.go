package state

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"github.com/zeebo/xxh3"
	"pgregory.net/rapid"
)

func sample() Snapshot {
	return Snapshot{testSchema(), [][]byte{
		Bytes([]ship{{ID: 3, Health: -5, Task: 2}, {ID: 17, Health: 625, Metal: -1 << 40, Target: 3, Hidden: true}}),
		Bytes([]lamp{{Owner: 3, Slot: 300}, {Owner: 17, Slot: 3, Cell: [2]int8{1, -2}}}),
	}}
}

// anySnapshot draws ids and values from small sets, so that two draws have much in common.
func anySnapshot(schema Schema) *rapid.Generator[Snapshot] {
	return rapid.Custom(func(t *rapid.T) Snapshot {
		s := Snapshot{schema, make([][]byte, len(schema))}
		for i, table := range schema {
			for n := range uint32(6) {
				id := RootID(n * 255)
				if table.Child {
					id = ChildID(n/2*255, uint16(n%2*256))
				}
				row := table.NewRow(id)
				f := rapid.SampledFrom(table.Fields).Draw(t, "field")
				if v := rapid.SampledFrom([]int64{0, 1, -1, 200, 1 << 31, 1 << 40}).Draw(t, "value"); f.Holds(v) {
					f.Set(row, v)
				}
				if rapid.Bool().Draw(t, "live") {
					s.Tables[i] = append(s.Tables[i], row...)
				}
			}
		}
		return s
	})
}

// values lists every row, as a 1, and every field.
func values(s Snapshot) map[Path]int64 {
	all := map[Path]int64{}
	for i, t := range s.Schema {
		for row := range slices.Chunk(s.Tables[i], t.RowSize) {
			all[Path{t.Name, t.ID(row), ""}] = 1
			for _, f := range t.Fields {
				all[Path{t.Name, t.ID(row), f.Name}] = f.Get(row)
			}
		}
	}
	return all
}

func TestHashFollowsItsDefinition(t *testing.T) {
	s, want := sample(), uint64(0)
	for _, rows := range s.Tables {
		want = xxh3.Hash(binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, want), xxh3.Hash(rows)))
	}
	if s.Hash() != want {
		t.Errorf("got %d, want %d", s.Hash(), want)
	}
}

func TestHashSeesEveryBitAndWhichTableHoldsIt(t *testing.T) {
	s, seen := sample(), map[uint64]bool{sample().Hash(): true}
	note := func(s Snapshot) {
		if seen[s.Hash()] {
			t.Fatalf("%x repeats a hash", s.Tables)
		}
		seen[s.Hash()] = true
	}
	for _, rows := range s.Tables {
		for bit := range 8 * len(rows) {
			rows[bit/8] ^= 1 << (bit % 8)
			note(s)
			rows[bit/8] ^= 1 << (bit % 8)
		}
	}
	note(Snapshot{Tables: [][]byte{s.Tables[1], s.Tables[0]}})
	note(Snapshot{Tables: [][]byte{slices.Concat(s.Tables...), nil}})
	note(Snapshot{Tables: [][]byte{nil, slices.Concat(s.Tables...)}})
}

func TestCopiesShareNothingAndSteadyUseDoesNotAllocate(t *testing.T) {
	s := sample()
	clone, ships := s.Clone(), Load[ship](nil, s.Tables[0])
	clear(s.Tables[0])
	if clone.Hash() != sample().Hash() || len(ships) != 2 || ships[1].Health != 625 {
		t.Errorf("the copies changed with the original: %v", ships)
	}
	allocations := testing.AllocsPerRun(10, func() {
		clone.CopyFrom(s)
		clone.Hash()
		ships = Load(ships, s.Tables[0])
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestSnapshotsSurviveEncodingAndRefuseEveryCut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := anySnapshot(testSchema()).Draw(t, "s")
		data := s.Append(nil)
		if back, err := s.Schema.Decode(data); err != nil || !slices.EqualFunc(back.Tables, s.Tables, bytes.Equal) {
			t.Fatalf("reads back as %v, %v", back.Tables, err)
		}
		for n := range data {
			if _, err := s.Schema.Decode(data[:n]); err == nil {
				t.Fatalf("the first %d of %d bytes decode", n, len(data))
			}
		}
	})
}

func TestInvalidSnapshotsAreRefused(t *testing.T) {
	for want, ships := range map[string][]byte{
		"ship[2] follows ship[2]": Bytes([]ship{{ID: 2}, {ID: 2}}),
		"ship[1] follows ship[2]": Bytes([]ship{{ID: 2}, {ID: 1}}),
		"ship[2].task is 3":       Bytes([]ship{{ID: 1}, {ID: 2, Task: 3}}),
		"ship[0].hidden is 2":     append(make([]byte, 31), 2),
	} {
		_, err := testSchema().Decode(Snapshot{testSchema(), [][]byte{ships, nil}}.Append(nil))
		wantError(t, err, want)
	}
	wantError(t, Snapshot{testSchema(), [][]byte{{1}, nil}}.Validate(), "not a number of 32-byte rows")
	wantError(t, Snapshot{testSchema(), nil}.Validate(), "has 0 tables")
	_, err := testSchema().Decode([]byte{255, 255, 255, 255})
	wantError(t, err, "claims 4294967295 rows")
	_, err = testSchema().Decode(append(sample().Append(nil), 0))
	wantError(t, err, "1 bytes follow")
}

func TestDiffMatchesComparingEveryPath(t *testing.T) {
	type otherShip struct {
		ID           uint32
		Fuel, Target int32
		Health       int16
		Task, Hidden uint8
	}
	schemas := rapid.SampledFrom([]Schema{testSchema(), {Describe[lamp]("flag"), Describe[otherShip]("ship")}})
	rapid.Check(t, func(t *rapid.T) {
		a := anySnapshot(schemas.Draw(t, "schema")).Draw(t, "a")
		b := anySnapshot(schemas.Draw(t, "schema")).Draw(t, "b")
		va, vb, all := values(a), values(b), values(a)
		maps.Copy(all, vb)
		var want []Change
		for p := range all {
			_, inA := va[p]
			_, inB := vb[p]
			comparableRow := p.Field == "" && a.Schema.Index(p.Table) >= 0 && b.Schema.Index(p.Table) >= 0
			if va[p] != vb[p] && (inA && inB || comparableRow) {
				want = append(want, Change{p, va[p], vb[p]})
			}
		}
		slices.SortFunc(want, func(c, d Change) int {
			rank := func(p Path) []int64 {
				table := a.Schema.Index(p.Table)
				return []int64{int64(table), int64(p.ID), int64(a.Schema[table].Index(p.Field))}
			}
			return slices.Compare(rank(c.Path), rank(d.Path))
		})
		if got := slices.Collect(Diff(a, b)); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
		stop, calls := rapid.IntRange(1, 8).Draw(t, "stop"), 0
		Diff(a, b)(func(Change) bool { calls++; return calls < stop })
		if calls != min(stop, len(want)) {
			t.Fatalf("asked for %d of %d changes, and got %d", stop, len(want), calls)
		}
	})
}

// Whatever schema and rows are accepted must be safe for everything else.
func FuzzSnapshot(f *testing.F) {
	schema, _ := json.Marshal(testSchema())
	f.Add(schema, sample().Append(nil), "lamp[17:3].cell1")
	f.Add([]byte(`[{"name":"t","rowSize":5,"fields":[{"name":"a","offset":4,"size":1}]}]`),
		[]byte{1, 0, 0, 0, 7, 0, 0, 0, 9}, "t[7].a")
	f.Fuzz(func(t *testing.T, description, data []byte, path string) {
		var schema Schema
		if json.Unmarshal(description, &schema) != nil || schema.Validate() != nil {
			return
		}
		s, err := schema.Decode(data)
		if err != nil {
			return
		}
		if !bytes.Equal(s.Append(nil), data) {
			t.Fatal("the snapshot encodes to other bytes")
		}
		all := values(s)
		for change := range Diff(s, sample()) {
			if all[change.Path] != change.A {
				t.Fatalf("%v, but the value is %d", change, all[change.Path])
			}
		}
		if p, err := schema.ParsePath(path); err == nil && s.Set(p, 1) == nil {
			if v, _ := s.Get(p); v != 1 || s.Validate() != nil {
				t.Fatalf("after setting %v to 1 it is %d, and validation gives %v", p, v, s.Validate())
			}
		}
	})
}
