package tdf

import (
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestSortFieldsKeepsTheLastOfEachKey(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var s Section
		last := map[string]Field{}
		for line, key := range rapid.SliceOfN(rapid.StringMatching(`[a-c]{0,2}`), 0, 40).Draw(t, "keys") {
			last[key] = Field{Key: key, Line: line}
			s.Fields = append(s.Fields, last[key])
		}
		var want []Field
		for _, key := range slices.Sorted(maps.Keys(last)) {
			want = append(want, last[key])
		}
		old := s.Fields
		s.SortFields()
		clear(old)
		if !slices.Equal(s.Fields, want) {
			t.Fatalf("got %v, want %v", s.Fields, want)
		}
	})
}
