package audit

// The restore check gives each save to an engine that has run none of the ticks before it.
// Otherwise what the save leaves out may still be there: of two engines that take turns, each
// remembers what it did two ticks ago.
//
// A new engine for each save is best, but starting one can cost a hundred ticks. So in a long or
// large match the check collects a batch of saves, and gives them to one new engine from the last
// to the first.

import (
	"context"
	"errors"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
)

const (
	mostEngines = 1024     // that the check starts for one stretch, unless its batches would be too large
	startBytes  = 32 << 20 // of setup, game data and state, which those engines load in all
	batchBytes  = 32 << 20 // of the states in a batch
)

const (
	restoredDiffers = "the restored world goes another way"
	restoreIsLossy  = "the restored state is not the saved one"
)

// saveForLater adds a save to the batch, and tries the batch once it is full or the stretch ends.
func (t *trial) saveForLater(ctx context.Context) error {
	if t.isDue() {
		saved, err := t.save()
		if err != nil {
			return err
		}
		t.batch = append(t.batch, saved)
	}
	if len(t.batch) == 0 || !t.batchIsFull() && t.playhead.Tick() < t.stretch.Last() {
		return nil
	}
	batch := t.batch
	t.batch = nil
	return t.tryBatch(ctx, batch)
}

// batchIsFull reports whether the batch has its share of the stretch's saves. It estimates the
// cost of a new engine from sizes, since a clock would make the audit's result vary.
func (t *trial) batchIsFull() bool {
	h, stateBytes := t.plain.Header(), t.batch[len(t.batch)-1].State.Size()
	engines := min(startBytes/(len(h.Setup)+len(h.Game)+stateBytes+1), mostEngines)
	saves := int64((t.stretch.Last()-t.stretch.First())/t.Every) + 1
	return int64(len(t.batch)*engines) >= saves || len(t.batch)*stateBytes >= batchBytes
}

// tryBatch runs on from each of some saves. If one fails, the trial takes over the engine that did.
func (t *trial) tryBatch(ctx context.Context, batch []replay.Checkpoint) error {
	backwards, err := t.trySaves(ctx, batch)
	defer backwards.release()
	if !isFailure(err) && !errors.Is(err, errors.ErrUnsupported) {
		t.account.Add(backwards.account)
		return err
	}
	if t.ledger != nil { // a worker need not explain
		t.takeEngine(backwards)
		return err
	}
	// The first save that fails on an engine of its own is the simplest example. If none does, the
	// restore has failed to reset something that a later tick left behind.
	for i := range batch {
		alone, aloneErr := t.trySaves(ctx, batch[i:i+1])
		if isFailure(aloneErr) {
			t.takeEngine(alone)
			return aloneErr
		}
		alone.release()
		if aloneErr != nil {
			return aloneErr
		}
	}
	t.takeEngine(backwards)
	if f, failed := errors.AsType[*fault](err); failed {
		f.message += ", on an engine that had run later ticks"
	}
	return err
}

// isFailure reports whether an error fails a check.
func isFailure(err error) bool {
	_, failed := errors.AsType[*fault](err)
	_, crashed := errors.AsType[*replay.Crash](err)
	return failed || crashed
}

// trySaves runs on from each of some saves on one new engine, from the last save to the first. The
// caller must release the trial that it returns.
func (t *trial) trySaves(ctx context.Context, saves []replay.Checkpoint) (*trial, error) {
	other := t.newTrial(t.check, t.stretch)
	other.recorded = false // the run that made the saves is compared with the file
	if err := other.open(); err != nil {
		return other, err
	}
	for _, saved := range slices.Backward(saves) {
		if err := other.runFrom(ctx, saved); err != nil {
			return other, err
		}
	}
	return other, nil
}

// runFrom restores a save, and runs up to the tick of the next.
func (t *trial) runFrom(ctx context.Context, saved replay.Checkpoint) error {
	ticks := min(t.Every, t.stretch.Last()-saved.Tick)
	t.account.Expect(int64(ticks))
	if err := t.guard(saved.Tick, func() error { return t.restore(saved) }); err != nil {
		return err
	}
	for range ticks {
		if err := t.step(ctx, restoredDiffers); err != nil {
			return err
		}
	}
	return nil
}

// takeEngine replaces the trial's engine with that of another, which has failed.
func (t *trial) takeEngine(failed *trial) {
	if failed.playhead == nil { // it crashed on starting
		return
	}
	t.release()
	t.playhead, t.can, t.restored = failed.playhead, failed.can, failed.restored
	failed.playhead = nil
}
