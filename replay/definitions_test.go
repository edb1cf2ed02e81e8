package replay

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// plainDiff is [DiffDefinitions] without its shortcuts.
func plainDiff(a, b []Definition) (differences []Difference) {
	for _, x := range a {
		for _, y := range b {
			if x.Name == y.Name && x.Key == y.Key && x.Value != y.Value {
				differences = append(differences, Difference{x.Name + ": " + x.Key, x.Value, y.Value})
			}
		}
	}
	return differences
}

// drawDefinitions has most of a few keys, mostly with one value and in one order.
func drawDefinitions(t *rapid.T) (list []Definition) {
	rarely := rapid.SampledFrom([]bool{false, false, false, false, false, false, false, true})
	for _, name := range []string{"unit a", "unit b"} {
		for _, key := range []string{"", "cost", "range"} {
			d := Definition{name, key, "1"}
			if rarely.Draw(t, "other value") {
				d.Value = ""
			}
			if !rarely.Draw(t, "missing") {
				list = append(list, d)
			}
		}
	}
	if rarely.Draw(t, "shuffled") {
		return rapid.Permutation(list).Draw(t, "order")
	}
	return list
}

func TestPackedDefinitionsActAsAPlainList(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := drawDefinitions(t), drawDefinitions(t)
		stored, err := decodeDefinitions(must(encodeDefinitions(NewDefinitions(a...))))
		if got := slices.Collect(stored.All()); err != nil || !slices.Equal(got, a) {
			t.Fatalf("%v reads back as %v, with the error %v", a, got, err)
		}
		if got, want := DiffDefinitions(stored, NewDefinitions(b...)), plainDiff(a, b); !slices.Equal(got, want) {
			t.Fatalf("the differences of %v and %v are %v, want %v", a, b, got, want)
		}
	})
}

func TestBadDefinitionsAreRefused(t *testing.T) {
	if _, err := encodeDefinitions(NewDefinitions(Definition{Key: "cost"})); err == nil {
		t.Error("a value without a name is stored")
	}
	packed := NewDefinitions(Definition{"unit a", "cost", "1"}).packed
	for size := 1; size < len(packed); size++ {
		if _, err := decodeDefinitions(packed[:size]); err == nil {
			t.Errorf("the first %d bytes of a value are accepted", size)
		}
	}
}
