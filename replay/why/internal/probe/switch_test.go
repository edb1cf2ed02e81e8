package probe

import (
	"slices"
	"testing"
)

// setAll sets every switch until the test ends.
func setAll(t *testing.T, setting Setting) {
	plan, recorder.on = &Plan{Default: setting}, true
	t.Cleanup(func() { plan, recorder.on = nil, false })
}

func TestPointersAreOrderedByWhatTheyPointTo(t *testing.T) {
	type node struct {
		next *node
		rank int
	}
	var nodes []*node
	set := map[any]int{}
	for rank := range 20 {
		n := &node{rank: 19 - rank}
		n.next = n
		nodes, set[n] = append(nodes, n), n.rank
	}
	setAll(t, Fixed)
	if ranks := ValueList("", set); len(ranks) != len(nodes) || !slices.IsSorted(ranks) {
		t.Errorf("got %v, want every rank in order", ranks)
	}
}

func TestALoopSkipsWhatItDeletes(t *testing.T) {
	set := map[int]bool{1: true, 2: true, 3: true, 4: true}
	setAll(t, Reversed)
	var seen []int
	for key := range Keys("", set) {
		seen = append(seen, key)
		delete(set, key-1)
		set[key+10] = true
	}
	if !slices.Equal(seen, []int{4, 2}) {
		t.Errorf("got %v, want [4 2]", seen)
	}
}
