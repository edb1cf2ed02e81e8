package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/internal/rerun"
)

// failure describes the fault or the crash at which a trial has stopped.
func (t *trial) failure(ctx context.Context, cause error) (c Check, err error) {
	if crash, crashed := errors.AsType[*replay.Crash](cause); crashed {
		return crashedCheck(t.name, crash), nil
	}
	f, _ := errors.AsType[*fault](cause)
	c = Check{Name: t.name, Result: Failed, Tick: new(t.playhead.Tick()), Message: f.message}
	if f.refused != nil {
		c.Tick = f.refused
		return c, nil
	}
	if f.differs {
		o := desync.Options{Driver: t.driver, Fields: t.Fields}
		c.Finding, err = desync.NewSide("", t.plain).Examine(ctx, t.stretch, t.playhead, t.restored.State, o)
	}
	if err == nil && f.lossy && t.name == restoreCheck {
		t.lost, err = t.listLosses(ctx)
	}
	if err == nil && !f.lossy && *c.Tick > t.stretch.First() {
		c.Phase = t.findPhase(ctx, f)
	}
	return c, cmp.Or(err, ctx.Err())
}

// listLosses lists every field that a restore loses at some save of a stretch. The first save
// that fails shows only a few, since most fields start as a new engine has them. A crash
// ends the list, and the check has failed anyway.
func (t *trial) listLosses(ctx context.Context) (lost []string, err error) {
	saving, restoring := t.newTrial(t.check, t.stretch), t.newTrial(t.check, t.stretch)
	defer saving.release()
	defer restoring.release()
	if err := cmp.Or(saving.open(), restoring.open()); err != nil {
		return nil, err
	}
	plain, restored := saving.playhead, restoring.playhead
	for err = plain.Begin(); err == nil; err = plain.AdvanceTo(ctx, plain.Tick()+t.Every) {
		crash := replay.Guard(restored.Engine(), plain.Tick(), func() {
			saved, err := plain.Checkpoint()
			if err == nil {
				err = restored.Resume(saved)
			}
			if loss, lossy := errors.AsType[*replay.LossyRestore](err); lossy {
				lost = append(lost, loss.Fields...)
			}
		})
		slices.Sort(lost)
		lost = slices.Compact(lost)
		if crash != nil || t.stretch.Last()-plain.Tick() < t.Every {
			break
		}
	}
	ownHash := desync.OwnHashField(t.plain.Header().Schema)
	return slices.DeleteFunc(lost, func(field string) bool { return field == ownHash }), ctx.Err()
}

// findPhase runs a trial again, and looks into the tick at which it has failed. It returns
// "" if that shows no phase, as when the fault lies between two ticks.
func (t *trial) findPhase(ctx context.Context, f *fault) (phase string) {
	quiet := *t.auditor
	quiet.Progress = nil
	again, plain := quiet.newTrial(t.check, t.stretch), quiet.newTrial(checks[0], t.stretch)
	defer again.release()
	defer plain.release()
	before := t.playhead.Tick() - 1
	if again.repeat(ctx, t.restored, before) != nil {
		return ""
	}
	if t.alone {
		return stalePhase(ctx, again.playhead, f.message)
	}
	own, err := rerun.Watch(ctx, again.playhead)
	if err != nil || plain.run(ctx, before) != nil {
		return ""
	}
	sound, err := rerun.Watch(ctx, plain.playhead)
	if err != nil {
		return ""
	}
	return rerun.FindParting(sound, own, t.filter).CertainPhase()
}

// repeat brings a new trial to a tick, the way that another came there after its last restore.
func (t *trial) repeat(ctx context.Context, restored replay.Checkpoint, tick uint32) (err error) {
	switch {
	case restored.State.Schema == nil:
		err = t.run(ctx, tick)
	case t.name == restoreCheck:
		err = t.open()
		if err == nil {
			err = t.guard(restored.Tick, func() error { return t.restore(restored) })
		}
	default:
		err = t.run(ctx, restored.Tick)
	}
	if err != nil {
		return err
	}
	return t.playhead.AdvanceTo(ctx, tick)
}

// stalePhase runs a tick, and returns the phase from whose end on a cache is stale in a
// given way. Within a tick, others may be so for a while.
func stalePhase(ctx context.Context, p *replay.Playhead, message string) (since string) {
	checkCaches := replay.CapabilitiesOf(p.Engine()).CheckCaches
	err := p.Observe(ctx, func(phase string) {
		if stale := checkCaches(); stale != nil && stale.Error() == message {
			since = cmp.Or(since, phase)
		} else {
			since = ""
		}
	})
	if err != nil {
		return ""
	}
	return since
}

func crashedCheck(name string, crash *replay.Crash) Check {
	message := "the engine panicked: " + crash.Message
	if len(crash.Calls) > 0 {
		message += fmt.Sprintf(" (%s)", crash.Calls[0])
	}
	return Check{Name: name, Result: Failed, Tick: &crash.Tick, Phase: crash.Phase, Message: message}
}
