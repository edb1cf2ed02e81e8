package view

import (
	"cmp"
	"context"
	"fmt"
	"slices"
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
	watched []*watchedFile
	noun    string // "tick", or "record" for logs that name no ticks
	options Options
	serving context.Context // ends with the server, and so outlasts each request
	id      string          // lets a page notice that the server has been restarted

	startsWithMap bool // some row has a position at a side's first tick
	treeValues    int  // how many values the first states hold, if they are trees

	verdict   *verdict       // nil for one file
	differing []span         // the runs of compared ticks that differ, in order
	diffed    *desync.Report // nil for one file, or if the two could not be compared

	// Ticks and histories have separate cursors, so that neither kind of request waits for the other.
	tickCursors, historyCursors *cursorSet

	startScan   func()        // is called once the page has shown its first tick, and asks for the timeline
	scanned     atomic.Int64  // how far the scan has got, in per cent
	reached     atomic.Uint32 // the last tick that it has looked at; the largest once it is over
	knowsOrders atomic.Bool
	seeking     atomic.Int32 // how many requests the scan must wait for
	requests    sync.RWMutex // each request holds it for reading
}

// prepare checks the options against the files, and compares two sides.
func (v *viewer) prepare(ctx context.Context) error {
	v.tickCursors, v.historyCursors = newCursorSet(v.sides), newCursorSet(v.sides)
	v.noun = "tick"
	if !v.sides[0].HasTicks() {
		v.noun = "record"
	}
	hasPosition := v.options.Position == report.Position{}
	for i, c := range v.tickCursors.cursors {
		c.progress = v.tickCursors.setProgress
		found, err := c.at(ctx, c.First)
		if err != nil {
			return err
		}
		v.treeValues += c.inspector.TreeValues(found.state)
		v.startsWithMap = v.startsWithMap || c.hasSpots(found)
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

// findsSpots reports whether any row has a position, in any state that the file stores.
func (c *cursor) findsSpots(ctx context.Context) bool {
	ticks := span{c.First, c.Last}.ticks(c.after)
	if c.Reader != nil {
		ticks = slices.Values(c.stored)
	}
	for tick := range ticks {
		found, err := c.at(ctx, tick)
		if err != nil || c.hasSpots(found) {
			return err == nil
		}
	}
	return false
}

func (c *cursor) hasSpots(found lookup) bool {
	return found.state.Known() && len(c.inspector.Inspect(found.state).Spots()) > 0
}

// isText reports whether all the files are logs of text.
func (v *viewer) isText() bool { return v.sides[0].IsText() && v.sides[len(v.sides)-1].IsText() }

// inSide returns " in a" or " in b", or "" if there is only one file.
func (v *viewer) inSide(side int) string {
	if len(v.sides) == 1 {
		return ""
	}
	return " in " + v.sides[side].letter
}

// checkFiles returns an error if a file can no longer be trusted.
func (v *viewer) checkFiles() (err error) {
	for _, w := range v.watched {
		err = cmp.Or(err, w.check())
	}
	return err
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
