package audit

import (
	"context"
	"errors"
	"fmt"

	"github.com/kbot-replay/kbot-replay/replay"
)

// fault is the error with which a check fails.
type fault struct {
	message string
	differs bool // the trial's engine holds another state than the plain run
	lossy   bool // it does so straight after a restore

	refused *uint32 // the tick of a save that the engine cannot make or does not take
}

func (f *fault) Error() string { return f.message }

// trial is one check on one stretch.
type trial struct {
	*auditor
	check
	stretch *replay.Stretch
	account replay.Account // of the ticks that it has run

	playhead *replay.Playhead    // nil until an engine is opened
	can      replay.Capabilities // of the playhead's engine
	restored replay.Checkpoint   // the last that the engine was given; the zero Checkpoint if none
	batch    []replay.Checkpoint // the saves that the restore check has yet to try
}

func (a *auditor) newTrial(c check, s *replay.Stretch) *trial {
	return &trial{auditor: a, check: c, stretch: s}
}

// open gives the trial a new engine. The caller must release any that it had.
func (t *trial) open() error {
	e, err := t.plain.Start(t.driver)
	if err != nil {
		return err
	}
	t.playhead = replay.NewPlayhead(t.stretch, e)
	t.can = replay.CapabilitiesOf(e)
	return t.playhead.Choose(t.Fields)
}

func (t *trial) release() {
	if t.playhead != nil {
		replay.Release(t.playhead.Engine())
	}
}

// begin gives the trial a new engine at the start of its stretch.
func (t *trial) begin() error {
	if err := t.open(); err != nil {
		return err
	}
	return t.playhead.Begin()
}

// run makes the check from the start of the stretch up to a tick.
func (t *trial) run(ctx context.Context, last uint32) error {
	t.account.Expect(int64(last - t.stretch.First()))
	if err := t.begin(); err != nil {
		return err
	}
	if err := t.compare(t.differs); err != nil {
		return err
	}
	for {
		err := t.guard(t.playhead.Tick(), func() error { return t.between(t, ctx) })
		if err != nil || t.playhead.Tick() == last {
			return err
		}
		if err := t.step(ctx, t.differs); err != nil {
			return err
		}
		t.progress(1)
	}
}

// guard turns a panic of the engine between two ticks into an error.
func (t *trial) guard(tick uint32, f func() error) (err error) {
	if crash := replay.Guard(t.playhead.Engine(), tick, func() { err = f() }); crash != nil {
		return crash
	}
	return err
}

// step runs a tick, compares it and enters it in the account.
func (t *trial) step(ctx context.Context, meaning string) error {
	if err := t.playhead.Advance(ctx); err != nil {
		return err
	}
	if err := t.compare(meaning); err != nil {
		return err
	}
	t.account.Prove(1)
	return nil
}

// compare compares the engine's state with that of the plain run.
func (t *trial) compare(meaning string) error {
	if t.alone {
		return nil
	}
	differs, err := t.stateDiffers()
	if !differs {
		return err
	}
	if t.wasRestored() {
		meaning += fmt.Sprintf(" (last saved at tick %d)", t.restored.Tick)
	}
	return &fault{message: meaning, differs: true}
}

func (t *trial) stateDiffers() (bool, error) {
	if t.ledger != nil {
		return t.differsFromLedger()
	}
	err := t.playhead.Check()
	if errors.Is(err, replay.ErrNotStored) && t.filter != nil {
		want := t.chosenHashes[t.stretch][t.playhead.Tick()-t.stretch.First()]
		return t.filter.Hash(t.playhead.State()) != want, nil
	}
	_, differs := errors.AsType[*replay.Mismatch](err)
	return differs, err
}

func (t *trial) wasRestored() bool { return t.restored.State.Schema != nil }

// isDue reports whether the check disturbs the run at the playhead's tick.
func (t *trial) isDue() bool { return t.ticks(t.auditor, t.stretch).has(t.playhead.Tick()) }

func (t *trial) save() (replay.Checkpoint, error) {
	if t.ledger != nil {
		return t.copyTables()
	}
	saved, err := t.playhead.Checkpoint()
	return saved, t.asRefusal(t.playhead.Tick(), err)
}

// restore gives the engine a save.
func (t *trial) restore(saved replay.Checkpoint) error {
	t.restored = saved
	if t.ledger != nil {
		return t.restoreTables(saved)
	}
	err := t.playhead.Resume(saved)
	if _, lossy := errors.AsType[*replay.LossyRestore](err); lossy {
		return &fault{message: restoreIsLossy, differs: true, lossy: true}
	}
	t.canRestore = t.canRestore || err == nil
	return t.asRefusal(saved.Tick, err)
}

// asRefusal turns the error of a save or a restore into a fault, unless the engine's process has failed.
// An engine that has restored once cannot claim later that it does not support that.
func (t *trial) asRefusal(tick uint32, err error) error {
	if err == nil || errors.Is(err, replay.ErrEngineFailed) || errors.Is(err, errors.ErrUnsupported) && !t.canRestore {
		return err
	}
	return &fault{message: err.Error(), refused: &tick}
}
