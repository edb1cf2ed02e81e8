package scenario

import (
	"fmt"
	"math"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/defs"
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

func near(point fixed.Vec2, distance fixed.Num) unitTest {
	return func(_ *sim.World, u sim.UnitInfo) string {
		gap := u.Pos.Flat().Sub(point)
		if gap.Within(distance) {
			return ""
		}
		return fmt.Sprintf("is at [%v, %v], %v wu away", u.Pos.X, u.Pos.Z, gap.Len())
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

// countWithin counts the finished units of a type that a side has.
func countWithin(t *defs.Unit, side uint8, b bounds) func(*sim.World) string {
	return func(w *sim.World) string {
		var count int64
		for u := range w.Units() {
			if u.Type == t && u.Side == side && u.WorkLeft == 0 {
				count++
			}
		}
		return foundIf(!b.hold(count), fmt.Sprintf("it has %d", count))
	}
}

func wonBy(team int) func(*sim.World) string {
	return func(w *sim.World) string {
		switch winner, over := w.Winner(); {
		case !over:
			return "the match is not decided"
		case winner < 0:
			return "it is a draw"
		case winner != team:
			return fmt.Sprintf("team %d has won", winner)
		}
		return ""
	}
}
