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

func TestAFollowedTrailIsOpenAndHardlyLonger(t *testing.T) {
	followed := 0
	rapid.Check(t, func(t *rapid.T) {
		f, p := anyField(t), NewPlanner()
		start, goal := cellIn(t, f.Rect), cellIn(t, f.Rect)
		beside := func(c Cell) Cell { return cellIn(t, Rect{c, 1, 1}.Grow(2).Clip(f.W, f.H)) }
		from, to := beside(start), beside(goal)
		for _, c := range []Cell{start, goal, from, to} {
			f.set[c] = true
		}
		open := f.ground()
		way, arrives := p.Route(open, start, goal, 0)
		if !arrives {
			return
		}
		var trail Trail
		trail.Keep(open, start, way)
		most := length(start, way) + length(start, []Cell{from}) + length(goal, []Cell{to})
		corners, arrives := p.Follow(&trail, open, from, to)
		if !arrives {
			return
		}
		followed++
		if f.follow(t, from, corners) != to || length(from, corners) > most+1 {
			t.Fatalf("the way from %v to %v by the trail %v is %v", from, to, trail.cells, corners)
		}
		if _, arrives := p.Follow(&trail, f.ground(), from, to); arrives {
			t.Fatal("a trail was followed on other ground")
		}
		trail.Forget()
		if _, arrives := p.Follow(&trail, open, from, to); arrives {
			t.Fatal("a forgotten trail was followed")
		}
	})
	if followed == 0 {
		t.Error("no trail was followed")
	}
}

func length(at Cell, corners []Cell) (cells float64) {
	for _, next := range corners {
		cells += math.Sqrt(float64(at.squared(next)))
		at = next
	}
	return cells
}
