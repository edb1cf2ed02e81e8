package desync

import (
	"context"
	"errors"
	"fmt"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync/internal/rerun"
)

// check is one of the audit's ways to disturb a run.
type check struct {
	name    string
	between func(*trial) error // is called at every tick, the first and the last included
	alone   bool               // it judges the run by itself, not against the plain one
	passed  func(*auditor) string
	differs string // what it means if the run goes another way
	needs   string // of an engine that may lack it
}

// How often a new engine joins a stretch, and how far a rollback goes.
const (
	joins         = 7
	rollbackTicks = 4
)

const (
	restoreCheck = "restore"
	needsRestore = "it cannot save and restore"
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
		passed: always("rebuilt every cache on every tick"), needs: "it has no check of its caches",
	},
	{
		name: restoreCheck, between: (*trial).swap, needs: needsRestore,
		passed: periodic("saved and restored"), differs: "the restored world goes another way",
	},
	{
		name: "rollback", between: (*trial).rollBack, needs: needsRestore,
		passed: periodic("ran ahead and rolled back"), differs: "the world that was rolled back goes another way",
	},
	{
		name: "join", between: (*trial).join, needs: needsRestore,
		passed:  always("joined late, on a new engine each time"),
		differs: "the world that joined late goes another way",
	},
	{
		name: "observers", between: (*trial).observe, needs: "it has no phases, events or queries",
		passed: always("was watched and queried on every tick"), differs: "the runs with and without observers differ",
	},
	{
		name: "bots", between: (*trial).think, needs: "it has no bots",
		passed: always("had a bot look at it for every side"), differs: "the runs with and without bots differ",
	},
}

// recordedCheck comes after those. It needs no run of its own.
const recordedCheck = "recorded"

// fault is the error with which a check fails.
type fault struct {
	message string
	differs bool // the trial's engine holds another state than the plain run
	lossy   bool // it does so straight after a restore
}

func (f *fault) Error() string { return f.message }

// asFault returns nil for nil, and leaves alone an error that says nothing of the match.
func asFault(err error) error {
	if err == nil || errors.Is(err, replay.ErrEngineFailed) || errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return &fault{message: err.Error()}
}

// trial is one check on one stretch.
type trial struct {
	*auditor
	check
	stretch  *replay.Stretch
	playhead *replay.Playhead
	spare    replay.Engine     // the engine before the last swap or join
	saved    replay.Checkpoint // the last
}

func (t *trial) playheadOf(e replay.Engine) (*replay.Playhead, error) {
	p := replay.NewPlayhead(t.stretch, e)
	return p, p.Choose(t.Fields)
}

func (t *trial) release() {
	if t.playhead != nil {
		replay.Release(t.playhead.Engine())
	}
	replay.Release(t.spare)
}

func (t *trial) run(ctx context.Context, last uint32) error {
	e, err := t.plain.Start(t.driver)
	if err != nil {
		return err
	}
	t.playhead, err = t.playheadOf(e)
	if err != nil {
		return err
	}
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
	err := t.playhead.Check()
	if _, differs := errors.AsType[*replay.Mismatch](err); !differs {
		return err
	}
	if t.saved.State.Schema != nil && t.saved.Tick < t.playhead.Tick() {
		meaning += fmt.Sprintf(" (last saved at tick %d)", t.saved.Tick)
	}
	return &fault{message: meaning, differs: true}
}

func (t *trial) due(every uint32) bool { return (t.playhead.Tick()-t.stretch.First())%every == 0 }

func (t *trial) save() (err error) {
	t.saved, err = t.playhead.Checkpoint()
	return asFault(err)
}

// restore goes on with an engine that is given the saved state.
func (t *trial) restore(e replay.Engine) error {
	restored, err := t.playheadOf(e)
	if err != nil {
		return err
	}
	err = restored.Resume(t.saved)
	if _, lossy := errors.AsType[*replay.LossyRestore](err); lossy {
		t.playhead = restored
		return &fault{message: "the restored state is not the saved one", differs: true, lossy: true}
	}
	if err == nil {
		t.playhead = restored
	}
	return asFault(err)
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
	replay.Release(t.spare)
	t.spare = t.playhead.Engine()
	return t.restore(e)
}

func (t *trial) can() replay.Capabilities { return replay.CapabilitiesOf(t.playhead.Engine()) }

func (t *trial) checkCaches() error {
	checkCaches := t.can().CheckCaches
	if checkCaches == nil {
		return errors.ErrUnsupported
	}
	return asFault(checkCaches())
}

// observe does all that an onlooker may do.
func (t *trial) observe() error {
	can := t.can()
	if can.Observe == nil && can.Query == nil && can.Events == nil {
		return errors.ErrUnsupported
	}
	if can.Observe != nil {
		can.Observe(func(string) { t.playhead.Engine().State() })
	}
	if can.Query != nil {
		if err := can.Query(); err != nil {
			return err
		}
	}
	for _, event := range rerun.Events(t.playhead.Engine()) {
		_ = event.String()
	}
	return t.compare("looking at the world changed it")
}

func (t *trial) think() error {
	think := t.can().Think
	if think == nil {
		return errors.ErrUnsupported
	}
	if err := think(nil); err != nil {
		return err
	}
	return t.compare("a bot changed the world by looking at it")
}
