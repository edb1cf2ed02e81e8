package view

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"iter"
	"sync"
	"sync/atomic"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync/internal/place"
	"github.com/kbot-replay/kbot-replay/replay/desync/internal/runs"
	"github.com/kbot-replay/kbot-replay/replay/desync/view/internal/cursor"
	"github.com/kbot-replay/kbot-replay/replay/desync/view/internal/inspect"
	"github.com/kbot-replay/kbot-replay/replay/internal/able"
)

// viewer answers the page's questions on some open files.
type viewer struct {
	runs    *runs.Runs
	sides   []*side
	options Options
	id      string // tells a page that it is talking to another server

	report    *runs.Report // nil for one file, or if the two could not be compared
	notJudged error        // why they could not

	// A frame and a history each have their own cursors, so that neither waits for the other.
	frames, histories *crew

	busy     sync.RWMutex // is held for reading while the user waits, and surveys wait for it
	requests sync.RWMutex // is held for reading by each request
	work     sync.WaitGroup
}

// side is one of the files.
type side struct {
	*cursor.Track
	letter string
	words  *inspect.Words
	survey survey
}

func newViewer(ctx context.Context, r *runs.Runs, drivers []replay.Driver, o Options) (*viewer, error) {
	v := &viewer{runs: r, options: o, id: rand.Text()}
	for i, described := range r.Sides {
		s := &side{letter: string(rune('a' + i))}
		flag := "--engine"
		if len(r.Sides) == 2 {
			flag += "-" + s.letter
		}
		s.Track = cursor.NewTrack(described, drivers[i], flag)
		s.words = inspect.NewWords(described.Header, labelling(described, o.Driver), o.Position)
		v.sides = append(v.sides, s)
	}
	v.frames, v.histories = newCrew(v.sides), newCrew(v.sides)
	if err := v.checkSides(ctx); err != nil {
		return nil, err
	}
	if r.Diff != nil {
		v.report, v.notJudged = r.Diff(ctx)
	}
	return v, ctx.Err()
}

// labelling returns an engine that can put a side into words, or nil.
func labelling(s *runs.Side, d replay.Driver) replay.Engine {
	if s.Reader == nil || !able.ToRun(d, s.Header.Engine) {
		return nil
	}
	e, err := s.Reader.Start(d)
	if err != nil { // the side's cursors meet the same error, and show it
		return nil
	}
	return e
}

// checkSides refuses an engine that does not start, and a position that no row has.
func (v *viewer) checkSides(ctx context.Context) error {
	placed := v.options.Position == place.Position{}
	for i, s := range v.sides {
		c := v.frames.cursors[i]
		first, err := c.At(ctx, s.First)
		if err != nil {
			return err
		}
		if v.options.engine(i) != nil && s.Stopped() != nil {
			return replay.InFile(s.Name, s.Stopped())
		}
		placed = placed || s.places(first)
		for part := uint64(1); !placed && part <= sampledParts; part++ {
			tick, _ := s.Before(s.First + uint32(uint64(s.Last-s.First)*part/sampledParts))
			m, err := c.At(ctx, tick)
			if err != nil {
				return err
			}
			placed = s.places(m)
		}
	}
	if !placed {
		return fmt.Errorf("found no row that has numbers in both %q and %q", v.options.Position[0], v.options.Position[1])
	}
	return nil
}

// sampledParts is at how many more ticks a position is looked for, since a match may start empty.
const sampledParts = 8

func (s *side) places(m cursor.Moment) bool { return m.Known() && len(s.words.Of(m.State).Spots()) > 0 }

// span returns the first and the last tick of any side.
func (v *viewer) span() (first, last uint32) {
	first, last = v.sides[0].First, v.sides[0].Last
	for _, s := range v.sides {
		first, last = min(first, s.First), max(last, s.Last)
	}
	return first, last
}

// after returns the first tick from a given one on at which any side may have a state.
func (v *viewer) after(tick uint32) (next uint32, found bool) {
	for _, s := range v.sides {
		if own, ok := s.After(tick); ok && (!found || own < next) {
			next, found = own, true
		}
	}
	return next, found
}

// before is after the other way.
func (v *viewer) before(tick uint32) (previous uint32, found bool) {
	for _, s := range v.sides {
		if own, ok := s.Before(tick); ok && (!found || own > previous) {
			previous, found = own, true
		}
	}
	return previous, found
}

// crew is a cursor for each side. It does one job at a time.
type crew struct {
	cursors  []*cursor.Cursor
	turn     chan struct{}
	progress atomic.Int64 // of the job, in per cent
}

func newCrew(sides []*side) *crew {
	c := &crew{turn: make(chan struct{}, 1)}
	for _, s := range sides {
		c.cursors = append(c.cursors, cursor.New(s.Track))
	}
	return c
}

// take waits for the crew, unless the request is dropped meanwhile.
func (c *crew) take(ctx context.Context) (release func(), err error) {
	select {
	case c.turn <- struct{}{}:
		c.progress.Store(0)
		return func() { <-c.turn }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (c *crew) advance(done, total uint32) {
	c.progress.Store(100 * int64(done) / int64(max(total, 1)))
}

// each calls f for all sides at once.
func (c *crew) each(f func(side int, c *cursor.Cursor) error) error {
	errs := make([]error, len(c.cursors))
	var jobs sync.WaitGroup
	for side, own := range c.cursors {
		jobs.Go(func() { errs[side] = f(side, own) })
	}
	jobs.Wait()
	return errors.Join(errs...)
}

// ticks yields those from one to another at which the side may have a state.
func (s *side) ticks(from, to uint32) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		tick, found := s.After(from)
		for found && tick <= to && yield(tick) && tick < to {
			tick, found = s.After(tick + 1)
		}
	}
}
