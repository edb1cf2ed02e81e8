package scenario

import (
	"fmt"
	"math"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// unitTest returns "" if a claim holds for a living unit, and otherwise what it has found, such as
// "is not aboard".
type unitTest func(w *sim.World, u sim.UnitInfo) (found string)

// statuses holds the values of the key "is", except "dead".
var statuses = map[string]unitTest{
	"alive": func(*sim.World, sim.UnitInfo) string { return "" },
	"idle": func(_ *sim.World, u sim.UnitInfo) string {
		return foundIf(u.Orders+u.Production > 0, "has "+words.Count(u.Orders+u.Production, "order")+" to carry out")
	},
	"finished": func(_ *sim.World, u sim.UnitInfo) string {
		return foundIf(u.WorkLeft > 0, fmt.Sprintf("needs %d more work", u.WorkLeft))
	},
	"carried": func(_ *sim.World, u sim.UnitInfo) string { return foundIf(u.Carrier == 0, "is not aboard") },
}

func foundIf(wrong bool, found string) string {
	if wrong {
		return found
	}
	return ""
}

// ofEach returns a test that all of some units are alive and pass a unitTest.
func ofEach(ids []uint32, test unitTest) func(*sim.World) string {
	return func(w *sim.World) string {
		for _, id := range ids {
			u, alive := w.Unit(id)
			if !alive {
				return describeAbsent(w, id)
			}
			if found := test(w, u); found != "" {
				return fmt.Sprintf("unit[%d] (%s) %s", id, u.Type.Name, found)
			}
		}
		return ""
	}
}

func allDead(ids []uint32) func(*sim.World) string {
	return func(w *sim.World) string {
		for _, id := range ids {
			if u, alive := w.Unit(id); alive {
				return fmt.Sprintf("unit[%d] (%s) has health %d of %d", id, u.Type.Name, u.Health, u.Type.Health)
			}
			if !hasAppeared(w, id) {
				return describeAbsent(w, id)
			}
		}
		return ""
	}
}

func hasAppeared(w *sim.World, id uint32) bool {
	next, _ := w.State().Get(state.Path{Table: "world", Field: "nextUnit"}) // every world has it
	return int64(id) < next
}

func describeAbsent(w *sim.World, id uint32) string {
	if hasAppeared(w, id) {
		return fmt.Sprintf("unit[%d] is dead", id)
	}
	return fmt.Sprintf("unit[%d] has not appeared", id)
}

// circle is a part of the map, at any height.
type circle struct {
	centre fixed.Vec2
	radius fixed.Num
}

func (c circle) String() string {
	return fmt.Sprintf("within %v wu of [%v, %v]", c.radius, c.centre.X, c.centre.Z)
}

func (c circle) holds(u sim.UnitInfo) bool { return u.Pos.Flat().Sub(c.centre).Within(c.radius) }

func near(area circle) unitTest {
	return func(_ *sim.World, u sim.UnitInfo) string {
		if area.holds(u) {
			return ""
		}
		return fmt.Sprintf("is at [%v, %v], %v wu away", u.Pos.X, u.Pos.Z, u.Pos.Flat().Sub(area.centre).Len())
	}
}

// bounds is the range of raw values that a number may have. The field says how they are printed.
type bounds struct {
	least, most int64
	field       *state.Field
}

func (b bounds) String() string {
	least, most := b.field.Text(b.least), b.field.Text(b.most)
	switch {
	case b.least == b.most:
		return least
	case b.most == math.MaxInt64:
		return "at least " + least
	case b.least == math.MinInt64:
		return "at most " + most
	}
	return "from " + least + " to " + most
}

func (b bounds) hold(n int64) bool { return b.least <= n && n <= b.most }

func fieldsWithin(paths []state.Path, b bounds) func(*sim.World) string {
	return func(w *sim.World) string {
		for _, path := range paths {
			value, err := w.State().Get(path)
			if err != nil {
				return err.Error()
			}
			if !b.hold(value) {
				return fmt.Sprintf("%s is %s", path, b.field.Text(value))
			}
		}
		return ""
	}
}

func countUnits(w *sim.World, counts func(sim.UnitInfo) bool) (n int) {
	for u := range w.Units() {
		if counts(u) {
			n++
		}
	}
	return n
}

func countWithin(counts func(sim.UnitInfo) bool, b bounds) func(*sim.World) string {
	return func(w *sim.World) string {
		n := countUnits(w, counts)
		return foundIf(!b.hold(int64(n)), fmt.Sprintf("it has %d", n))
	}
}

// allOf returns the condition that some conditions hold at once.
func allOf(parts []condition) condition {
	var claims []string
	for _, part := range parts {
		claims = append(claims, part.claim)
	}
	return condition{strings.Join(claims, " and "), func(w *sim.World) string {
		for i, part := range parts {
			if found := part.test(w); found != "" {
				return fmt.Sprintf("%s (condition %d of %d)", found, i+1, len(parts))
			}
		}
		return ""
	}}
}

func wonBy(team int) func(*sim.World) string {
	return func(w *sim.World) string {
		switch winner, over := w.Winner(); {
		case !over:
			return "the match is not decided"
		case winner == team:
			return ""
		case winner < 0:
			return "it is a draw"
		default:
			return fmt.Sprintf("team %d has won", winner)
		}
	}
}
