package view

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/view/internal/debugger"
	"github.com/kbot-replay/kbot-replay/sim"
)

// stopDestination is the nearest stop of a thread, or the nearest pass of a line.
type stopDestination struct {
	destination
	Select  string          `json:"select,omitempty"` // the thread
	Stop    int             `json:"stop,omitempty"`
	Nearest *debugger.Place `json:"nearest,omitempty"` // that has code, if the line has none
}

// nextStop answers a query with the parameters of [scriptQuery], "phase" and "way". With "file" and "line" it finds
// a pass of that line by any thread of the unit, and with "starts" the start of any. Otherwise it finds a stop in the
// life of the selected thread, or of any thread if the selection is a unit.
func (v *viewer) nextStop(ctx context.Context, tick uint32, query url.Values) (stopDestination, error) {
	s := &stopSearch{origin: tick, phase: query.Get("phase"), way: wayOf(query), progress: v.historyCursors.setProgress}
	var found *timedStop
	err := s.prepare(ctx, v, query)
	if err == nil {
		found, err = s.run(ctx)
	}
	if err != nil {
		return stopDestination{destination: destination{Text: notice(err)}, Nearest: s.nearest}, ctx.Err()
	}
	path := debugger.ThreadPath(s.unit, found.Slot)
	return stopDestination{destination: destination{Tick: &found.tick}, Select: path, Stop: found.Number}, nil
}

// stopSearch runs ticks with a tracer until it finds a stop. It keeps only the best one so far, however many a
// tick has. Its errors are for the user, and also say why there is no such stop.
type stopSearch struct {
	scriptQuery
	origin   uint32 // the tick to start from: at the query's stop, or else at the end of the phase or of the tick
	phase    string
	way      way
	progress func(done, total uint32)

	cursor  *cursor
	script  *debugger.Script
	starts  bool            // the search is for the start of a thread
	line    *debugger.Place // nil unless the search is for a pass of that line
	nearest *debugger.Place // that has code, if the line has none
}

type timedStop struct {
	debugger.Stop
	tick uint32
}

func (s *stopSearch) prepare(ctx context.Context, v *viewer, query url.Values) (err error) {
	s.scriptQuery, err = v.parseScriptQuery(query)
	if err != nil {
		return err
	}
	s.starts = query.Has("starts")
	s.cursor = v.historyCursors.cursors[s.side]
	if why := s.cursor.whyNotTraceable(); why != nil {
		return steppingUnavailable(why)
	}
	s.script, err = s.cursor.scriptOf(ctx, s.origin, s.unit)
	if err != nil || !query.Has("file") {
		return err
	}
	number, err := strconv.ParseUint(query.Get("line"), 10, 31)
	if err != nil {
		return fmt.Errorf("%.40q is not the number of a line", query.Get("line"))
	}
	s.line = &debugger.Place{File: query.Get("file"), Line: int(number)}
	nearest, err := s.script.NearestCode(*s.line)
	if err != nil || nearest == *s.line {
		return err
	}
	s.nearest = &nearest
	return fmt.Errorf("there is no code at %s; the nearest is at %s",
		s.script.Describe(*s.line), s.script.Describe(nearest))
}

// followsThread reports whether the search must stay within the life of one thread.
func (s *stopSearch) followsThread() bool { return s.line == nil && !s.starts && s.isThread }

func (s *stopSearch) accepts(stop debugger.Stop) bool {
	switch {
	case s.line != nil:
		return stop.Kind == debugger.Pass && s.script.PlaceOf(stop.PC) == *s.line
	case s.starts:
		return stop.Kind == debugger.Start
	}
	return s.selects(stop.Slot)
}

// run searches the origin's stretch, since no thread's life is known across a resync.
func (s *stopSearch) run(ctx context.Context) (found *timedStop, err error) {
	stretch, err := s.cursor.reader.At(s.origin)
	if err != nil {
		return nil, err
	}
	if s.way == after {
		found, err = s.forward(ctx, stretch.Last())
	} else {
		found, err = s.backward(ctx, s.firstTick(stretch))
	}
	if err == nil && s.followsThread() && found.Kind == entering(s.way) {
		return nil, fmt.Errorf("there is no %s here", s.threadPath())
	}
	return found, err
}

// firstTick leaves out any ticks that an earlier stretch has too, since the page shows those of that one.
func (s *stopSearch) firstTick(stretch *replay.Stretch) uint32 {
	if i := s.cursor.positionOf(s.origin).stretch; i > 0 {
		return max(stretch.First(), s.cursor.reader.Stretches()[i-1].Last()+1)
	}
	return stretch.First()
}

// entering returns the kind of stop by which a search in some way enters a thread's life.
func entering(w way) debugger.StopKind {
	if w == after {
		return debugger.Start
	}
	return debugger.End
}

func (s *stopSearch) forward(ctx context.Context, last uint32) (*timedStop, error) {
	var world *sim.World
	from := s.origin
	if s.stop == 0 && s.phase == "" {
		from++
	}
	for tick := from; tick <= last && tick >= s.origin; tick++ {
		found, traced, err := s.inTick(ctx, tick)
		switch {
		case found != nil || err != nil:
			return found, err
		case !hasUnit(traced, s.unit):
			return nil, fmt.Errorf("%s before %s is removed, in tick %d", s.noStop(), debugger.UnitPath(s.unit), tick)
		}
		world = traced
		s.progress(tick-s.origin, last-s.origin)
	}
	return nil, fmt.Errorf("%s up to tick %d, %s%s", s.noStop(), last, s.describeEnd(last), s.lastWait(world))
}

// backward searches batches of ticks, each of which it must run forwards. They grow, since most stops are near.
func (s *stopSearch) backward(ctx context.Context, first uint32) (*timedStop, error) {
	const growth, maxTicks = 8, 1024
	batch := span{s.origin, s.origin}
	for ticks := uint32(growth); ; ticks = min(ticks*growth, maxTicks) {
		found, isUnborn, err := s.lastIn(ctx, batch)
		switch {
		case found != nil || err != nil:
			return found, err
		case isUnborn:
			return nil, fmt.Errorf("%s since %s was made", s.noStop(), debugger.UnitPath(s.unit))
		case batch.From == first:
			return nil, fmt.Errorf("%s back to tick %d, %s", s.noStop(), first, s.describeEnd(first))
		}
		s.progress(s.origin-batch.From, s.origin-first)
		batch = span{batch.From - min(ticks, batch.From-first), batch.From - 1}
	}
}

// lastIn returns the last stop of a batch, unless a tick after that cannot be traced. It also reports whether the
// batch begins before the unit's life.
func (s *stopSearch) lastIn(ctx context.Context, batch span) (last *timedStop, isUnborn bool, failure error) {
	for i := range batch.To - batch.From + 1 {
		tick := batch.From + i
		found, world, err := s.inTick(ctx, tick)
		switch {
		case ctx.Err() != nil:
			return nil, false, ctx.Err()
		case found != nil || err != nil:
			last, failure = found, err
		case tick < s.origin && !hasUnit(world, s.unit):
			isUnborn, failure = true, nil
		}
	}
	return last, isUnborn, failure
}

// inTick returns the stop of a tick that is nearest to the origin, or nil. It also returns the world after the tick.
func (s *stopSearch) inTick(ctx context.Context, tick uint32) (*timedStop, *sim.World, error) {
	var origin, best debugger.Stop
	isPast := tick > s.origin || tick == s.origin && s.stop == 0 && s.phase == startPhase
	visit := func(stop debugger.Stop, _ *cob.Event) {
		switch {
		case tick == s.origin && stop.Number == s.stop:
			origin, isPast = stop, true
		case !s.accepts(stop):
		case s.way == before && !isPast, s.way == after && isPast && best.Number == 0:
			best = stop
		}
	}
	endPhase := func(name string) { isPast = isPast || tick == s.origin && s.stop == 0 && name == s.phase }
	world, err := s.cursor.trace(ctx, tick, s.script.Tracer(s.unit, visit), endPhase)
	isOwn := s.followsThread() && origin.Slot == s.slot
	switch {
	case err != nil:
		return nil, nil, steppingUnavailable(err)
	case isOwn && s.way == after && origin.Kind == debugger.End:
		return nil, nil, errors.New("the thread ends here")
	case isOwn && s.way == before && origin.Kind == debugger.Start:
		return nil, nil, errors.New("the thread starts here")
	case best.Number == 0:
		return nil, world, nil
	}
	return &timedStop{best, tick}, world, nil
}

// hasUnit counts a unit that is dying, since its scripts still run.
func hasUnit(world *sim.World, id uint32) bool {
	_, found := world.ScriptMemory(id)
	return found
}

func (s *stopSearch) threadPath() string { return debugger.ThreadPath(s.unit, s.slot) }

// noStop begins a sentence that says what the search has not found.
func (s *stopSearch) noStop() string {
	other := map[way]string{before: "earlier", after: "further"}[s.way]
	switch {
	case s.line != nil:
		return fmt.Sprintf("there is no %s pass of %s", other, s.script.Describe(*s.line))
	case s.starts:
		return fmt.Sprintf("there is no %s start of a thread", other)
	case s.isThread:
		return fmt.Sprintf("the thread runs no %s %s", other, s.script.Noun())
	}
	return fmt.Sprintf("no thread runs any %s %s", other, s.script.Noun())
}

// describeEnd says why the search goes no further than the first or the last tick of a stretch.
func (s *stopSearch) describeEnd(tick uint32) string {
	switch {
	case s.way == after && tick == s.cursor.Last:
		return "the last"
	case s.way == before && tick == s.cursor.First:
		return "the first"
	}
	return "where the replay has a resync"
}

// lastWait adds a sentence on what the followed thread waits for in a world, which may be nil.
func (s *stopSearch) lastWait(world *sim.World) string {
	if world == nil || !s.followsThread() {
		return ""
	}
	memory, _ := world.ScriptMemory(s.unit) // the search ends with the unit
	i := slices.IndexFunc(memory.Threads, func(t cob.Thread) bool { return t.Slot == s.slot })
	if i < 0 {
		return ""
	}
	return ". It still waits for " + s.script.Program.Wait(memory, &memory.Threads[i], world.Tick())
}
