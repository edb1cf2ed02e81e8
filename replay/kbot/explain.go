package kbot

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// DescribeOrder implements [replay.Explainer].
func (Driver) DescribeOrder(encoded replay.Order) string {
	o, err := decodeOrder(encoded)
	if err != nil {
		return fmt.Sprintf("unreadable order %x", []byte(encoded))
	}
	return o.String()
}

// OrderTouches implements [replay.Explainer]. An order that names a unit touches
// the unit's child rows too.
func (Driver) OrderTouches(encoded replay.Order, table string, id state.ID) bool {
	o, err := decodeOrder(encoded)
	if err != nil {
		return false
	}
	if _, child := id.Slot(); child || table == "unit" {
		return id.Root() != 0 && (slices.Contains(o.Units(), id.Root()) || o.TargetUnit == id.Root())
	}
	if o.Kind == order.End {
		return table == "world"
	}
	shares := o.ShareMetal != 0 || o.ShareEnergy != 0
	return table == "side" && shares && (id.Root() == uint32(o.ShareFrom) || id.Root() == uint32(o.ShareTo))
}

// DiffSetup implements [replay.Explainer].
func (Driver) DiffSetup(textA, textB []byte) ([]replay.Difference, error) {
	a, errA := decodeSetup(textA)
	b, errB := decodeSetup(textB)
	if err := cmp.Or(errA, errB); err != nil {
		return nil, err
	}
	var list differences
	list.add("seed", fmt.Sprint(a.Seed), fmt.Sprint(b.Seed))
	list.add("unit limit", fmt.Sprint(a.UnitLimit), fmt.Sprint(b.UnitLimit))
	list.add("victory", string(cmp.Or(a.Victory, "none")), string(cmp.Or(b.Victory, "none")))
	list.add("sight", string(cmp.Or(a.Sight, "default")), string(cmp.Or(b.Sight, "default")))
	list.add("mapped", fmt.Sprint(a.Mapped), fmt.Sprint(b.Mapped))
	for i := range max(len(a.Sides), len(b.Sides)) {
		list.add(fmt.Sprintf("side[%d]", i), describeSide(a.Sides, i), describeSide(b.Sides, i))
	}
	if len(a.Units) != len(b.Units) {
		list.add("starting units", fmt.Sprint(len(a.Units)), fmt.Sprint(len(b.Units)))
	}
	for i := range max(len(a.Units), len(b.Units)) {
		if i >= min(len(a.Units), len(b.Units)) || a.Units[i] != b.Units[i] {
			list.add(fmt.Sprintf("unit[%d]", i+1), describeUnit(a.Units, i), describeUnit(b.Units, i))
		}
	}
	return list, nil
}

type differences []replay.Difference

func (list *differences) add(what, a, b string) {
	if a != b {
		*list = append(*list, replay.Difference{What: what, A: a, B: b})
	}
}

func describeSide(sides []sim.Side, i int) string {
	if i >= len(sides) {
		return ""
	}
	text := fmt.Sprintf("team %d, %d metal, %d energy", sides[i].Team, sides[i].Metal, sides[i].Energy)
	if level := cmp.Or(sides[i].Difficulty, sim.Hard); level != sim.Hard {
		text += fmt.Sprintf(", difficulty %.40q", level)
	}
	return text
}

func describeUnit(units []sim.Placement, i int) string {
	if i >= len(units) {
		return ""
	}
	u := units[i]
	return fmt.Sprintf("%s of side %d at (%s, %s) facing %s", u.Type, u.Side, u.At.X, u.At.Z, u.Heading)
}

// DiffGame implements [replay.Explainer].
func (Driver) DiffGame(a, b []byte) ([]replay.Difference, error) {
	gameA, mapA, errA := decodeGame(a)
	gameB, mapB, errB := decodeGame(b)
	if err := cmp.Or(errA, errB); err != nil {
		return nil, err
	}
	var list []replay.Difference
	for _, d := range append(gameA.Diff(gameB), mapA.Diff(mapB)...) {
		list = append(list, replay.Difference{What: d.Path, A: d.A, B: d.B})
	}
	return list, nil
}
