package view

import (
	"context"
	"fmt"
	"math/big"
	"net/url"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay/view/internal/inspect"
)

// historyStates returns how many states a history covers. Trees are slow to read, so large ones get fewer.
func (v *viewer) historyStates() uint64 {
	const fewest, most, values = 8, 1200, 2_000_000
	return uint64(min(max(values/max(v.treeValues, 1), fewest), most))
}

// history is the values of a path over some ticks.
type history struct {
	span
	Path    string        `json:"path"`
	Runs    [][]run       `json:"runs"` // by side
	Changes []valueChange `json:"changes"`
	Range   string        `json:"range"`  // says between which values the chart lies
	Remark  string        `json:"remark"` // says which states are unknown, or is ""

	known  []int  // at how many ticks each side's state is known
	isOpen []bool // whether each side's state is known at the last tick so far
}

// run is some states of one side, in a row, that have the same value.
type run struct {
	span
	Absent bool     `json:"absent,omitempty"`
	Level  *float64 `json:"level,omitempty"`  // from 0 for the least value to 1; nil if the value is no number
	Joined bool     `json:"joined,omitempty"` // no unknown state lies between it and the run before

	value *inspect.Value
}

// valueChange is a tick at which some side has another value than in its last known state.
type valueChange struct {
	Tick   uint32   `json:"tick"`
	Exact  bool     `json:"exact"`  // that state is of the tick before
	Values []string `json:"values"` // by side, as the page shows them
}

// history answers a query with the parameter "path". The tick is in the middle of the history.
func (v *viewer) history(ctx context.Context, tick uint32, query url.Values) (*history, error) {
	first, last := v.bounds()
	length := uint32(min(v.ticksFor(v.historyStates()), uint64(last-first)))
	from := min(max(tick, first+length/2)-length/2, last-length)
	h := &history{span: span{from, from + length}, Path: query.Get("path"), Changes: []valueChange{}}
	h.Runs, h.known, h.isOpen = make([][]run, len(v.sides)), make([]int, len(v.sides)), make([]bool, len(v.sides))
	for tick, states := range v.statesWithin(ctx, h.span) {
		v.historyCursors.setProgress(tick-from, length)
		h.add(tick, states)
	}
	h.Remark = v.describeGaps(h)
	h.scale()
	return h, ctx.Err()
}

func (h *history) add(tick uint32, states inspect.States) {
	values := make([]*inspect.Value, len(states))
	var change *valueChange
	for side, s := range states {
		wasOpen := h.isOpen[side]
		h.isOpen[side] = s != nil
		if s == nil {
			continue
		}
		h.known[side]++
		values[side] = s.Value(h.Path)
		if runs := h.Runs[side]; runs != nil {
			before := &runs[len(runs)-1]
			if !inspect.Equal(before.value, values[side]) {
				change = &valueChange{Tick: tick, Exact: before.To+1 == tick && (change == nil || change.Exact)}
			} else if wasOpen {
				before.To = tick
				continue
			}
		}
		next := run{span: span{tick, tick}, Absent: values[side] == nil, Joined: wasOpen, value: values[side]}
		h.Runs[side] = append(h.Runs[side], next)
	}
	if change != nil {
		change.Values = textsOf(states, values)
		h.Changes = append(h.Changes, *change)
	}
}

func textsOf(states inspect.States, values []*inspect.Value) (texts []string) {
	for side, value := range inspect.Shorten(values) {
		switch {
		case states[side] == nil:
			texts = append(texts, "unknown")
		case value == nil:
			texts = append(texts, "absent")
		default:
			texts = append(texts, value.Text)
		}
	}
	return texts
}

// scale sets the level of each run, and the range. It works on exact numbers, so that one bit shows.
func (h *history) scale() {
	var charted []*run
	for _, runs := range h.Runs {
		for i := range runs {
			if runs[i].value.Number() != nil {
				charted = append(charted, &runs[i])
			}
		}
	}
	if charted == nil {
		return
	}
	byNumber := func(a, b *run) int { return a.value.Number().Cmp(b.value.Number()) }
	least, most := slices.MinFunc(charted, byNumber).value, slices.MaxFunc(charted, byNumber).value
	height := new(big.Float).Sub(most.Number(), least.Number())
	for _, r := range charted {
		level := 0.5
		if height.Sign() > 0 {
			above := new(big.Float).Sub(r.value.Number(), least.Number())
			level, _ = above.Quo(above, height).Float64()
		}
		r.Level = &level
	}
	isOther := func(r run) bool { return !inspect.Equal(r.value, least) }
	isText := func(r run) bool { return r.Level == nil && !r.Absent }
	switch {
	case slices.ContainsFunc(slices.Concat(h.Runs...), isText):
		h.Range = "not all are numbers"
	case height.Sign() > 0 && least.Text == most.Text:
		h.Range = fmt.Sprintf("raw, from %s to %s", least.Raw, most.Raw)
	case height.Sign() > 0:
		h.Range = fmt.Sprintf("from %s to %s", least.Text, most.Text)
	case slices.ContainsFunc(slices.Concat(h.Runs...), isOther):
	case h.Remark == "":
		h.Range = "constant"
	default:
		h.Range = "constant where known"
	}
}

// describeGaps says at how many of a history's ticks each side is known, unless that is all of them.
func (v *viewer) describeGaps(h *history) string {
	var parts []string
	ticks := int64(h.To-h.From) + 1
	for side, known := range h.known {
		if int64(known) < ticks {
			parts = append(parts, fmt.Sprint(known, v.inSide(side)))
		}
	}
	if parts == nil {
		return ""
	}
	return fmt.Sprintf("Of these %d %ss, the state is known at %s.", ticks, v.noun, strings.Join(parts, " and "))
}
