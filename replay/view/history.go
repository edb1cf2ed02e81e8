package view

import (
	"context"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/view/internal/cursor"
	"github.com/kbot-replay/kbot-replay/replay/view/internal/inspect"
)

// historyStates is how many states a history covers.
const historyStates = 1200

// history is the values of a path over some ticks.
type history struct {
	span
	Path  string    `json:"path"`
	Sides [][]point `json:"sides"` // the first value of each, and then its changes
}

// point is the value from a tick on.
type point struct {
	Tick    uint32         `json:"tick"`
	Value   *inspect.Value `json:"value"` // nil if it is absent or unknown
	Unknown bool           `json:"unknown,omitempty"`
}

func (p point) isLike(other point) bool {
	return p.Unknown == other.Unknown && inspect.Same(p.Value, other.Value)
}

// history takes a path, and the tick in its middle.
func (v *viewer) history(ctx context.Context, tick uint32, q query) (*history, error) {
	first, last := v.span()
	length := uint32(min(v.ticksOf(historyStates), uint64(last-first)))
	from := min(max(tick, first+length/2)-length/2, last-length)
	h := &history{span: span{from, from + length}, Path: q.Get("path"), Sides: make([][]point, len(v.sides))}
	err := v.histories.each(func(side int, _ *cursor.Cursor) error {
		return v.follow(ctx, side, h.Path, h.span, func(p point) bool {
			v.histories.advance(p.Tick-from, length)
			points := h.Sides[side]
			if len(points) == 0 || !p.isLike(points[len(points)-1]) {
				h.Sides[side] = append(points, p)
			}
			return true
		})
	})
	return h, err
}

// ticksOf returns about how many ticks so many states span.
func (v *viewer) ticksOf(states uint64) uint64 {
	const keyframeInterval = 256
	s := v.sides[0]
	if s.Reader != nil && !s.Runs() && s.Header.Evidence != replay.EvidenceFull {
		return states * keyframeInterval
	}
	return states * uint64(max(s.Stride, 1))
}

// follow calls f with a side's value at each tick of a span that may have a state, until it
// returns false.
func (v *viewer) follow(ctx context.Context, side int, path string, ticks span, f func(point) bool) error {
	s := v.sides[side]
	for tick := range s.ticks(ticks.From, ticks.To) {
		m, err := v.histories.cursors[side].At(ctx, tick)
		if err != nil {
			return err
		}
		p := point{Tick: tick, Unknown: !m.Known()}
		if m.Known() {
			p.Value = s.words.Of(m.State).Value(path)
		}
		if !f(p) {
			break
		}
	}
	return nil
}
