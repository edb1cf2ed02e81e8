package why

// This file tests the game's own Save and Load, in the ways that audit does.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/probe"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/switches"
)

// reload is a save and a load in the middle of a run.
type reload struct {
	tick   uint32
	manner manner
}

// manner is how a save is loaded. Its text names a row of the table of trials.
type manner string

const (
	inPlace        manner = "with a save and load"
	afterRunningOn manner = "with a rollback"
	inFreshProcess manner = "with a load in a fresh process"

	// inNewMatch stands for inFreshProcess in a build with switches, which must see both the save and the load.
	inNewMatch manner = "with a load in a new match"
)

// reloads lists the saves to try, from the nearest to the bad tick. What a save loses may show only much later.
func (s *search) reloads(side *builtSide) (list []disturbance) {
	first := side.timeline.source().First()
	if side.can().Save == nil || s.tick <= first {
		return nil
	}
	ticks := []uint32{s.tick - 1, s.tick}
	for back := uint32(2); back < s.tick-first; back += (back + 1) / 2 {
		ticks = append(ticks, s.tick-back)
	}
	for _, tick := range slices.DeleteFunc(ticks, func(tick uint32) bool { return tick == first }) {
		for _, how := range []manner{inPlace, inFreshProcess, afterRunningOn} {
			apply := func(c *runConfig) { c.reload, c.checks = &reload{tick, how}, lastOnly }
			name := fmt.Sprintf("%s at tick %d", how, tick)
			list = append(list, disturbance{kind: HiddenState, name: name, row: string(how), apply: apply})
		}
	}
	return list
}

// rollbackTicks is how far a rollback runs on, without orders, before it loads.
const rollbackTicks = 4

func (s *session) reload(config runConfig) error {
	saved, err := s.Checkpoint()
	for i := 0; err == nil && config.reload.manner == afterRunningOn && i < rollbackTicks; i++ {
		err = s.engine.Step(nil)
	}
	if err == nil && config.reload.manner == inNewMatch {
		err = cmp.Or(s.control(probe.Reset), s.openMatch(config))
	}
	if err != nil {
		return err
	}
	return s.load(saved)
}

// load goes on even if the engine loses a part of the state.
func (s *session) load(saved replay.Checkpoint) error {
	err := s.Resume(saved)
	if loss, lossy := errors.AsType[*replay.LossyRestore](err); lossy {
		s.loss = loss
		return nil
	}
	return err
}

// saveAt returns the engine's own save of a tick, or nil if a run does not get there.
func (s *search) saveAt(ctx context.Context, exe executable, t timeline, tick uint32) *replay.Checkpoint {
	config := t.fromStart(tick)
	config.checks, config.save = lastOnly, true
	return s.run(ctx, exe, config).checkpoint
}

// runFromSave runs a config whose save is loaded in a second process.
func (s *search) runFromSave(ctx context.Context, exe executable, config runConfig) *outcome {
	second := config
	second.reload, second.from = nil, config.reload.tick
	second.checkpoint = s.saveAt(ctx, exe, config.timeline, second.from)
	if second.checkpoint == nil {
		return &outcome{config: config, failed: true}
	}
	o := s.run(ctx, exe, second)
	o.config = config
	return o
}

// confirmLoss carries fields and package-level variables over the save and load, until those make no difference.
// Loss is what the load has lost of the recorded state, or nil.
func (s *search) confirmLoss(ctx context.Context, d *difference, loss *replay.LossyRestore) {
	var lost []string
	s.withinBudget(ctx, func(ctx context.Context) {
		b := s.experimentOn(d, 1).withSwitches(ctx, switches.Saves, nil)
		if b == nil {
			return
		}
		b.config.scope, b.base.ResetAll = wholeProcess, true
		if r := b.config.reload; r.manner == inFreshProcess {
			b.config.reload = &reload{r.tick, inNewMatch}
		}
		lines := b.linesOf(ctx, b.findSwitches(ctx))
		for _, line := range lines {
			lost = append(lost, line.Variable)
		}
		s.addConfirmed(confirmAll(lines, "with this carried over, the save and load make no difference")...)
	})
	if lost == nil && loss != nil {
		lost = loss.Fields
	}
	if len(lost) > 0 {
		s.finding("Save and Load lose %s.", join(lost))
	}
}
