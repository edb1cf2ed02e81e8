package view

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
)

// timeline is what the scan has found so far.
type timeline struct {
	Orders    []mark   `json:"orders"`
	Deaths    []mark   `json:"deaths"`
	Unknown   [][]span `json:"unknown"`             // by side
	FirstUnit *uint32  `json:"firstUnit,omitempty"` // the first tick at which any row has a position
}

// mark is a count at a tick.
type mark struct {
	Tick  uint32 `json:"tick"`
	Count int    `json:"count"` // on the side that has more
	Text  string `json:"text,omitempty"`
}

type markKind string

const (
	orderMark markKind = "order"
	deathMark markKind = "death"
)

// columnTicks returns how many ticks one column of the timeline has, at least.
func (v *viewer) columnTicks() uint32 {
	const columns = 2000 // of the widest screen
	first, last := v.bounds()
	return (last-first)/columns + 1
}

func (v *viewer) timeline() timeline {
	v.startScan()
	width := v.columnTicks()
	t := timeline{Orders: mergeMarks(v.marks(orderMark), width), Deaths: mergeMarks(v.marks(deathMark), width)}
	for _, side := range v.sides {
		side.scan.mu.Lock()
		t.Unknown = append(t.Unknown, append([]span{}, side.scan.unknown...))
		if own := side.scan.firstUnit; own != nil && (t.FirstUnit == nil || *own < *t.FirstUnit) {
			t.FirstUnit = own
		}
		side.scan.mu.Unlock()
	}
	return t
}

// marks returns a mark for each tick at which any side has something of a kind.
func (v *viewer) marks(kind markKind) (marks []mark) {
	byTick := map[uint32][2]happening{}
	for i, side := range v.sides {
		side.scan.mu.Lock()
		for _, h := range map[markKind][]happening{orderMark: side.scan.orders, deathMark: side.scan.deaths}[kind] {
			both := byTick[h.To]
			both[i] = h
			byTick[h.To] = both
		}
		side.scan.mu.Unlock()
	}
	for _, tick := range slices.Sorted(maps.Keys(byTick)) {
		both := byTick[tick]
		marks = append(marks, mark{tick, max(both[0].count, both[1].count), v.describeHappenings(kind, both)})
	}
	return marks
}

func (v *viewer) describeHappenings(kind markKind, sides [2]happening) string {
	if sides[0] == sides[1] {
		return v.describeHappening(kind, sides[0], "")
	}
	var sentences []string
	for side, h := range sides {
		if h.count > 0 {
			sentences = append(sentences, v.describeHappening(kind, h, v.inSide(side)))
		}
	}
	return strings.Join(sentences, " ")
}

func (v *viewer) describeHappening(kind markKind, h happening, where string) string {
	when := fmt.Sprintf("at %s %d", v.noun, h.To)
	if h.From+1 < h.To {
		when = fmt.Sprintf("between ticks %d and %d", h.From, h.To)
	}
	which := h.first
	if h.count > 1 {
		which += ", among others"
	}
	what := words.Count(h.count, string(kind))
	if kind == deathMark && v.sides[0].inspector.Game == nil {
		what = words.Count(h.count, "row") + " gone from the map"
	}
	return fmt.Sprintf("%s %s%s: %.200s.", what, when, where, which)
}

// mergeMarks adds up marks that are less than width ticks apart. The result has the tick of the first.
func mergeMarks(marks []mark, width uint32) []mark {
	merged := []mark{}
	for from, to := 0, 1; from < len(marks); from, to = to, to+1 {
		m := marks[from]
		for ; to < len(marks) && marks[to].Tick-m.Tick < width; to++ {
			m.Count += marks[to].Count
		}
		if more := m.Count - marks[from].Count; more > 0 {
			m.Text += fmt.Sprintf(" And %d more up to tick %d.", more, marks[to-1].Tick)
		}
		merged = append(merged, m)
	}
	return merged
}

// mergeSpans joins spans that have less than width ticks between them.
func mergeSpans(spans []span, width uint32) []span {
	merged := []span{}
	for _, s := range spans {
		if last := len(merged) - 1; last >= 0 && s.From-merged[last].To <= width {
			merged[last].To = s.To
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}
