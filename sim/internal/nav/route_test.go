package nav

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// nearestReachable walks from start, a side at a time and at most limit cells,
// and returns the least squared distance to goal.
func (f field) nearestReachable(start, goal Cell, limit int) int32 {
	least, steps := int32(math.MaxInt32), map[Cell]int{start: 0}
	for queue := []Cell{start}; len(queue) > 0; queue = queue[1:] {
		c := queue[0]
		least = min(least, c.squared(goal))
		for _, next := range []Cell{{c.X - 1, c.Z}, {c.X + 1, c.Z}, {c.X, c.Z - 1}, {c.X, c.Z + 1}} {
			if _, seen := steps[next]; !seen && f.set[next] && steps[c] < limit {
				steps[next] = steps[c] + 1
				queue = append(queue, next)
			}
		}
	}
	return least
}

// follow checks that each leg is open, and returns where the way ends.
func (f field) follow(t *rapid.T, at Cell, corners []Cell) Cell {
	for _, next := range corners {
		if f.crosses(at.centre(), next.centre(), -slack) {
			t.Fatalf("the leg from %v to %v is blocked", at, next)
		}
		at = next
	}
	return at
}

func TestRouteMatchesBreadthFirstSearch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := anyField(t)
		used := NewPlanner()
		for range 3 {
			start := cellIn(t, f.Rect)
			goal := cellIn(t, f.Grow(2))
			reach := rapid.Int32Range(0, 6).Draw(t, "reach")
			f.set[start] = true
			used.Steps = 0
			corners, arrives := used.Route(f.ground(), start, goal, reach)
			left := f.follow(t, start, corners).squared(goal)
			least := f.nearestReachable(start, goal, math.MaxInt)
			if arrives != (least <= reach*reach) || left > max(least, reach*reach) {
				t.Fatalf("the route %v ends at a squared distance of %d (arrives: %v); the least is %d",
					corners, left, arrives, least)
			}
			fresh := NewPlanner()
			if again, _ := fresh.Route(f.plainGround(), start, goal,
				reach); !slices.Equal(again, corners) || fresh.Steps != used.Steps {
				t.Fatalf("a used planner gives %v in %d steps, and a fresh one without bands %v in %d",
					corners, used.Steps, again, fresh.Steps)
			}
		}
	})
}

func TestDetourMatchesBreadthFirstSearch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		open := anyField(t)
		used := NewPlanner()
		for range 3 {
			at, goal, crowd := rectIn(t, open.Rect, 32), cellIn(t, open.Rect), NewLayer(open.W, open.H)
			for range rapid.IntRange(0, 8).Draw(t, "others") {
				crowd.Add(rectIn(t, at.Grow(8), 3), 1)
			}
			free := field{open.Rect, map[Cell]bool{}}
			for c := range (Rect{at.Cell, 1, 1}).Grow(maxWaves).Cells {
				free.set[c] = c == at.Cell || open.set[c] && !crowd.Any(Rect{c, at.W, at.H})
			}
			used.Steps = 0
			corners := used.Detour(open.ground(), &crowd.Bitmap, at, goal)
			left := free.follow(t, at.Cell, corners).squared(goal)
			least := free.nearestReachable(at.Cell, goal, maxWaves-1)
			if left != least || (len(corners) == 0) != (least == at.squared(goal)) {
				t.Fatalf("the detour %v ends at a squared distance of %d; the least is %d", corners, left, least)
			}
			fresh := NewPlanner()
			if again := fresh.Detour(open.ground(), &crowd.Bitmap, at,
				goal); !slices.Equal(again, corners) || fresh.Steps != used.Steps {
				t.Fatalf("a used planner gives %v in %d steps, and a fresh one %v in %d",
					corners, used.Steps, again, fresh.Steps)
			}
		}
	})
}

func TestQueueMatchesSorting(t *testing.T) {
	type entry struct{ priority, patch int32 }
	rapid.Check(t, func(t *rapid.T) {
		var q queue
		var list []entry
		for patch, priority := range rapid.SliceOfN(rapid.Int32Range(-4, 9), 30, 200).Draw(t, "priorities") {
			if priority >= 0 {
				q.push(priority, int32(patch))
				list = append(list, entry{priority, int32(patch)})
			} else if len(list) > 0 {
				slices.SortFunc(list, func(a, b entry) int {
					return int(cmp.Or(a.priority-b.priority, b.patch-a.patch))
				})
				if got := q.pop(); got != list[0].patch {
					t.Fatalf("popped %d from %v", got, list)
				}
				list = list[1:]
			}
		}
	})
}
