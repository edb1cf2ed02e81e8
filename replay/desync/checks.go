package desync

import (
	"context"
	"errors"
	"fmt"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync/internal/rerun"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// check is one of the audit's ways to disturb a run.
type check struct {
	name    string
	between func(*trial) error // is called at every tick, the first and the last included
	alone   bool               // it judges the run by itself, not against the plain one
	passed  func(*auditor) string
	differs string // what it means if the run goes another way
}

// How often a new engine joins a stretch, and how far a rollback goes.
const (
	joins         = 7
	rollbackTicks = 4
)

func always(text string) func(*auditor) string { return func(*auditor) string { return text } }

func periodic(text string) func(*auditor) string {
	return func(a *auditor) string { return text + " every " + words.Count(a.Every, "tick") }
}

// checks starts with the one that the others depend on.
var checks = []check{
	{
		name: "twice", between: func(*trial) error { return nil },
		passed: always("ran again in the same process"), differs: "the second run differs from the first",
	},
	{
		name: "caches", between: (*trial).checkCaches, alone: true,
		passed: always("rebuilt every cache on every tick"),
	},
	{
		name: "restore", between: (*trial).swap,
		passed: periodic("saved and restored"), differs: "the restored world goes another way",
	},
	{
		name: "rollback", between: (*trial).rollBack,
		passed: periodic("ran ahead and rolled back"), differs: "the world that was rolled back goes another way",
	},
	{
		name: "join", between: (*trial).join,
		passed:  always("joined late, on a new engine each time"),
		differs: "the world that joined late goes another way",
	},
	{
		name: "observers", between: (*trial).observe,
		passed: always("was watched and queried on every tick"), differs: "the runs with and without observers differ",
	},
	{
		name: "bots", between: (*trial).think,
		passed: always("had a bot look at it for every side"), differs: "the runs with and without bots differ",
	},
}

// recordedCheck comes after those. It needs no run of its own.
const recordedCheck = "recorded"

// fault is the error with which a check fails.
type fault struct {
	message string
	differs bool // the trial's engine holds another state than the plain run
}

func (f *fault) Error() string { return f.message }

// trial is one check on one stretch.
type trial struct {
	*auditor
	check
	stretch  *replay.Stretch
	playhead *replay.Playhead
	spare    replay.Engine  // the engine before the last swap
	saved    state.Snapshot // at the last save
	savedAt  uint32
}

func (t *trial) run(ctx context.Context, last uint32) error {
	e, err := t.plain.Start(t.driver)
	if err != nil {
		return err
	}
	t.playhead = replay.NewPlayhead(t.stretch, e)
	if err := t.playhead.Begin(); err != nil {
		return err
	}
	for {
		if err := t.compare(t.differs); err != nil {
			return err
		}
		if crash := replay.Guard(t.playhead.Engine(), t.playhead.Tick(), func() { err = t.between(t) }); crash != nil {
			return crash
		}
		if err != nil || t.playhead.Tick() == last {
			return err
		}
		if err := t.playhead.Advance(ctx); err != nil {
			return err
		}
		t.progress(1)
	}
}

// compare holds the engine to the plain run.
func (t *trial) compare(meaning string) error {
	if t.alone {
		return nil
	}
	if err := t.playhead.Check(); !errors.Is(err, replay.ErrNotReproduced) {
		return err
	}
	if t.saved.Schema != nil && t.savedAt < t.playhead.Tick() {
		meaning += fmt.Sprintf(" (last saved at tick %d)", t.savedAt)
	}
	return &fault{meaning, true}
}

func (t *trial) due(every uint32) bool { return (t.playhead.Tick()-t.stretch.First())%every == 0 }

// save takes the state through its binary form, as a file or a socket would.
func (t *trial) save() (err error) {
	now := t.playhead.Engine().State()
	t.saved, err = now.Schema.Decode(now.Append(nil))
	if err != nil {
		return &fault{message: "its own state is invalid: " + err.Error()}
	}
	t.savedAt = t.playhead.Tick()
	return nil
}

// restore goes on with an engine that is given the saved state.
func (t *trial) restore(e replay.Engine) error {
	restored := replay.NewPlayhead(t.stretch, e)
	if err := restored.Restore(t.savedAt, t.saved.Clone()); err != nil {
		return &fault{message: "it refuses its own state: " + err.Error()}
	}
	t.playhead = restored
	return t.compare("the restored state is not the saved one")
}

// swap moves the match to a second engine, in which whatever lies outside the
// state is out of date.
func (t *trial) swap() (err error) {
	if !t.due(t.Every) {
		return nil
	}
	if t.spare == nil {
		t.spare, err = t.plain.Start(t.driver)
		if err != nil {
			return err
		}
	}
	if err := t.save(); err != nil {
		return err
	}
	next := t.spare
	t.spare = t.playhead.Engine()
	return t.restore(next)
}

// rollBack runs ahead on the guess that no orders come, and takes that back.
func (t *trial) rollBack() error {
	if !t.due(t.Every) {
		return nil
	}
	if err := t.save(); err != nil {
		return err
	}
	for range min(t.Every, rollbackTicks) {
		if err := t.playhead.Engine().Step(nil); err != nil {
			return err
		}
	}
	return t.restore(t.playhead.Engine())
}

func (t *trial) join() error {
	if t.playhead.Tick() == t.stretch.First() || !t.due(max((t.stretch.Last()-t.stretch.First())/(joins+1), 1)) {
		return nil
	}
	if err := t.save(); err != nil {
		return err
	}
	e, err := t.plain.Start(t.driver)
	if err != nil {
		return err
	}
	return t.restore(e)
}

func (t *trial) checkCaches() error {
	auditable, ok := t.playhead.Engine().(replay.Auditable)
	if !ok {
		return errors.ErrUnsupported
	}
	if err := auditable.CheckCaches(); err != nil {
		return &fault{message: err.Error()}
	}
	return nil
}

// observe does all that an onlooker may do.
func (t *trial) observe() error {
	if phased, ok := t.playhead.Engine().(replay.Phased); ok {
		phased.Observe(func(string) { t.playhead.Engine().State() })
	}
	if auditable, ok := t.playhead.Engine().(replay.Auditable); ok {
		auditable.Query()
	}
	for _, event := range rerun.Events(t.playhead.Engine()) {
		_ = event.String()
	}
	return t.compare("looking at the world changed it")
}

func (t *trial) think() error {
	host, ok := t.playhead.Engine().(replay.BotHost)
	if !ok {
		return errors.ErrUnsupported
	}
	host.Think(nil)
	return t.compare("a bot changed the world by looking at it")
}
