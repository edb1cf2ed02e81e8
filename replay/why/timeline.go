package why

import (
	"bytes"
	"fmt"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/probe"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// stretchRef names a stretch of a file. Each use gets a reader of its own, so goroutines can share it.
type stretchRef struct {
	reader *replay.Reader
	index  int
}

func (r stretchRef) stretch() *replay.Stretch { return r.reader.Clone().Stretches()[r.index] }

// timeline is the orders and hashes of one side. If the side has joined late, lead is the other side's
// stretch, which covers the ticks before. Otherwise lead is the same as own.
type timeline struct{ lead, own stretchRef }

func timelineOf(r *replay.Reader, stretch int) timeline {
	return timeline{stretchRef{r, stretch}, stretchRef{r, stretch}}
}

// extend lets the timeline start with the other side's stretch, if that starts earlier.
func (t *timeline) extend(other stretchRef) {
	if other.stretch().First() < t.lead.stretch().First() {
		t.lead = other
	}
}

func (t timeline) header() *replay.Header { return t.own.reader.Header() }

func (t timeline) source() replay.Source { return spliced{t.lead.stretch(), t.own.stretch()} }

// spliced is a timeline as a [replay.Source]. The embedded source is the lead.
type spliced struct {
	replay.Source
	own *replay.Stretch
}

func (s spliced) Last() uint32 { return s.own.Last() }

func (s spliced) Orders(tick uint32) ([]replay.Order, error) {
	if tick > s.own.First() {
		return s.own.Orders(tick)
	}
	return s.Source.Orders(tick)
}

func (s spliced) Hash(tick uint32) (uint64, error) {
	if tick >= s.own.First() {
		return s.own.Hash(tick)
	}
	return s.Source.Hash(tick)
}

// runConfig says how to run a timeline.
type runConfig struct {
	timeline    timeline
	from, until uint32
	restore     state.Snapshot     // of the tick from; the zero Snapshot for the start of the timeline
	checkpoint  *replay.Checkpoint // the engine's own save of that tick, in place of restore; may be nil
	checks      checks

	earlier      []*replay.Header                // matches that the process plays first
	earlierTicks uint32                          // how long each of those is
	reload       *reload                         // may be nil
	disturb      func(replay.Capabilities) error // is called before every tick; may be nil

	caches bool // check them at every tick, and stop at a stale one
	watch  bool // keep the state after each phase of the last tick
	save   bool // take a checkpoint at the end

	scope traceScope  // for a build with probes or switches
	plan  *probe.Plan // for a build with switches
}

// checks says at which ticks a run is compared with the file. It ends at the first of those that differs.
type checks int

const (
	// findParting is lastTwo. If a tick before the last differs, further runs find the first that does.
	findParting checks = iota

	lastTwo // and the first, which costs nothing
	lastOnly
	everyTick
)

// traceScope is for how much of a run the probes or the switches are on.
type traceScope int

const (
	lastTick traceScope = iota
	wholeMatch
	wholeProcess
)

func (t timeline) fromStart(until uint32) runConfig {
	return runConfig{timeline: t, from: t.lead.stretch().First(), until: until}
}

func (t timeline) fromState(tick uint32, s state.Snapshot, until uint32) runConfig {
	return runConfig{timeline: t, from: tick, until: until, restore: s}
}

func (t timeline) fromCheckpoint(c *replay.Checkpoint, until uint32) runConfig {
	return runConfig{timeline: t, from: c.Tick, until: until, checkpoint: c}
}

// name says where a run starts.
func (c runConfig) name() string {
	if c.checkpoint != nil {
		return fmt.Sprint("from its own save of tick ", c.from)
	}
	if c.restore.Schema == nil && c.timeline.lead.stretch().Fresh() {
		return "from tick 0"
	}
	return fmt.Sprint("from the state at tick ", c.from)
}

// recordStep returns a replay of one tick. If the state before is the zero Snapshot, it
// holds only the one after.
func recordStep(h *replay.Header, tick uint32, before state.Snapshot, orders []replay.Order, after state.Snapshot) (
	*desync.Side, error,
) {
	var file bytes.Buffer
	first, start := tick, after
	if before.Schema != nil {
		first, start = tick-1, before
	}
	recorder, err := replay.NewRecorder(&file, h, first, start)
	if err == nil && first < tick {
		err = recorder.Record(orders, after)
	}
	if err == nil {
		err = recorder.Finish(after)
	}
	if err != nil {
		return nil, err
	}
	return desync.Read("", &file)
}
