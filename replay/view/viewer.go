package view

import (
	"context"
	"crypto/rand"
	"fmt"
	"iter"
	"sync"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/report"
	"github.com/kbot-replay/kbot-replay/replay/view/internal/cursor"
	"github.com/kbot-replay/kbot-replay/replay/view/internal/inspect"
)

// viewer answers the page's questions on some open files.
type viewer struct {
	runs    *desync.Session
	sides   []*side
	serving context.Context // ends with the server, and so outlasts each request
	options Options
	id      string // tells a page that it is talking to another server

	report    *diffReport // nil for one file, or if the two could not be compared
	notJudged error       // why they could not

	// A picture and a history each have their own cursors, so that neither waits for the other.
	pictures, histories *crew

	// startSurveys is called once the page has its first picture, and asks for the timeline.
	startSurveys func()

	priority priority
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

func newViewer(ctx context.Context, r *desync.Session, drivers []replay.Driver, o Options) (*viewer, error) {
	v := &viewer{runs: r, serving: ctx, options: o, id: rand.Text()}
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
	v.pictures, v.histories = newCrew(v.sides, &v.priority), newCrew(v.sides, &v.priority)
	if err := v.checkSides(ctx); err != nil {
		return nil, err
	}
	if len(r.Sides) == 2 {
		v.report, v.notJudged = diffSides(ctx, r)
	}
	return v, ctx.Err()
}

// labelling returns an engine that can put a side into words, or nil.
func labelling(s *desync.Side, d replay.Driver) replay.Engine {
	if s.Reader == nil || !replay.CanRun(d, s.Header.Engine) {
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
	placed := v.options.Position == report.Position{}
	for i, s := range v.sides {
		c := v.pictures.cursors[i]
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
		east, south := v.options.Position[0], v.options.Position[1]
		return fmt.Errorf("found no row that has numbers in both %q and %q", east, south)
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

// ticks yields those from one to another at which the side may have a state.
func (s *side) ticks(from, to uint32) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		tick, found := s.After(from)
		for found && tick <= to && yield(tick) && tick < to {
			tick, found = s.After(tick + 1)
		}
	}
}
