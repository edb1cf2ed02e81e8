package nav

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestQueueMatchesASortedList(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		type entry struct{ priority, patch int32 }
		var q queue
		var list []entry // the newest first
		for patch := range int32(200) {
			if len(list) == 0 || rapid.IntRange(0, 4).Draw(t, "act") > 1 {
				priority := rapid.Int32Range(0, 20).Draw(t, "priority")
				q.push(priority, patch)
				list = slices.Insert(list, 0, entry{priority, patch})
				continue
			}
			slices.SortStableFunc(list, func(a, b entry) int { return int(a.priority - b.priority) })
			if got := q.pop(); got != list[0].patch || q.empty() != (len(list) == 1) {
				t.Fatalf("got patch %d of %v", got, list)
			}
			list = list[1:]
		}
	})
}
