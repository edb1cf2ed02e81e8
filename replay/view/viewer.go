package view

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/report"
)

// viewer answers the page's requests about some open files.
type viewer struct {
	files   *desync.Session
	sides   []*cachedSide
	options Options
	serving context.Context // ends with the server, and so outlasts each request
	id      string          // lets a page notice that the server has been restarted

	verdict *verdict     // nil for one file
	report  *report.Page // nil for one file, or if the two could not be compared

	// Ticks and histories have separate cursors, so that neither kind of request waits for the other.
	tickCursors, historyCursors *cursorSet

	startScans func()       // is called once the page has shown its first tick, and asks for the timeline
	seeking    atomic.Int32 // how many requests the scans must wait for
	requests   sync.RWMutex // each request holds it for reading
}

// prepare checks the options against the files, and compares two sides.
func (v *viewer) prepare(ctx context.Context) error {
	v.tickCursors, v.historyCursors = newCursorSet(v.sides), newCursorSet(v.sides)
	hasPosition := v.options.Position == report.Position{}
	for i, c := range v.tickCursors.cursors {
		c.progress = v.tickCursors.setProgress
		if _, err := c.at(ctx, c.First); err != nil {
			return err
		}
		if v.options.engineCommand(i) != nil && c.whyNotRunnable() != nil {
			return replay.InFile(c.Name, c.whyNotRunnable())
		}
		hasPosition = hasPosition || c.findsSpots(ctx)
	}
	if !hasPosition && ctx.Err() == nil {
		east, south := v.options.Position[0], v.options.Position[1]
		return fmt.Errorf("found no row that has numbers in both %q and %q", east, south)
	}
	if len(v.sides) == 2 {
		v.diff(ctx)
	}
	return ctx.Err()
}

// findsSpots reports whether any row has a position. It samples several ticks, since a match may start empty.
func (c *cursor) findsSpots(ctx context.Context) bool {
	const parts = 8
	for part := range uint64(parts + 1) {
		tick, _ := c.before(c.First + uint32(uint64(c.Last-c.First)*part/parts))
		found, _ := c.at(ctx, tick) // the caller looks at ctx
		if found.state.Known() && len(c.inspector.Inspect(found.state).Spots()) > 0 {
			return true
		}
	}
	return false
}

// span is the ticks from one to another, both included.
type span struct {
	From uint32 `json:"from"`
	To   uint32 `json:"to"`
}

// bounds returns the first and the last tick of any side.
func (v *viewer) bounds() (first, last uint32) {
	a, b := v.sides[0], v.sides[len(v.sides)-1]
	return min(a.First, b.First), max(a.Last, b.Last)
}

// after returns the first tick from a given one on at which any side may have a state.
func (v *viewer) after(tick uint32) (next uint32, found bool) {
	for _, s := range v.sides {
		if own, ok := s.after(tick); ok && (!found || own < next) {
			next, found = own, true
		}
	}
	return next, found
}

// before returns the last tick up to a given one at which any side may have a state.
func (v *viewer) before(tick uint32) (previous uint32, found bool) {
	for _, s := range v.sides {
		if own, ok := s.before(tick); ok {
			previous, found = max(previous, own), true
		}
	}
	return previous, found
}
