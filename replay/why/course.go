package why

import (
	"bytes"
	"fmt"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// part is a stretch of a file, which several goroutines may read.
type part struct {
	reader *replay.Reader
	index  int
}

func (p part) stretch() *replay.Stretch { return p.reader.Clone().Stretches()[p.index] }

// course is the orders and hashes of one side. Where it has joined late, those of the
// other side lead up to its own.
type course struct{ lead, own part }

func courseOf(r *replay.Reader, stretch int) course {
	return course{part{r, stretch}, part{r, stretch}}
}

func (c *course) extend(other part) {
	if other.stretch().First() < c.lead.stretch().First() {
		c.lead = other
	}
}

func (c course) header() *replay.Header { return c.own.reader.Header() }

func (c course) source() replay.Source { return spliced{c.lead.stretch(), c.own.stretch()} }

// spliced is a course as a source.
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

// plan is one way to run a course.
type plan struct {
	course      course
	from, until uint32
	restore     state.Snapshot // of the tick from; the zero Snapshot for the start of the course

	earlier []*replay.Header                // matches that the process plays first
	disturb func(replay.Capabilities) error // is called before every tick; may be nil
	caches  bool                            // check them at every tick, and stop at a stale one
	watch   bool                            // keep the states within the last tick
	probing probing                         // if there are probes
}

// probing is from when on the probes follow a run.
type probing int

const (
	lastTick probing = iota
	wholeMatch
	wholeProcess
)

func (c course) fromStart(until uint32) plan {
	return plan{course: c, from: c.lead.stretch().First(), until: until}
}

func (c course) fromState(tick uint32, s state.Snapshot, until uint32) plan {
	return plan{course: c, from: tick, until: until, restore: s}
}

// name says where a plan starts.
func (p plan) name() string {
	if p.restore.Schema == nil && p.course.lead.stretch().Fresh() {
		return "from tick 0"
	}
	return fmt.Sprint("from the state at tick ", p.from)
}

// recordStep returns a replay of one tick. If the state before is the zero Snapshot, it
// holds only the one after.
func recordStep(h *replay.Header, tick uint32, before state.Snapshot, orders []replay.Order, after state.Snapshot) (
	*bytes.Reader, error,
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
	return bytes.NewReader(file.Bytes()), err
}
