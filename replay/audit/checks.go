package audit

import (
	"context"
	"errors"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/rerun"
)

// check is one of the audit's ways to disturb a run.
type check struct {
	name     string
	between  disturbance
	alone    bool // it judges the run by itself, not against the plain one
	recorded bool // in a worker, the run is also compared with the file
	passed   string
	differs  string // what it means if the run goes another way
	needs    string // of an engine that may lack it

	// ticks returns those of a stretch on which it disturbs the run. It is nil if it does on all.
	ticks func(*auditor, *replay.Stretch) Series
}

// disturbance is called at every tick of a run, the first and the last included.
type disturbance func(*trial, context.Context) error

// How often a new engine joins a stretch, and how far a rollback goes.
const (
	joins         = 16
	rollbackTicks = 4
)

const (
	restoreCheck = "restore"
	needsRestore = "it cannot save and restore"
)

// checks starts with the one that the others depend on.
var checks = []check{
	{
		name: "twice", between: func(*trial, context.Context) error { return nil },
		passed: "ran again in the same process", differs: "the second run differs from the first",
	},
	{
		name: "caches", between: (*trial).checkCaches, alone: true,
		passed: "rebuilt every cache on every tick", needs: "it has no check of its caches",
	},
	{
		name: restoreCheck, between: (*trial).saveForLater, ticks: (*auditor).saveTicks, needs: needsRestore,
		passed: "saved and restored", differs: "the runs with and without saves differ",
	},
	{
		name: "rollback", between: (*trial).rollBack, ticks: (*auditor).saveTicks, needs: needsRestore,
		passed: "ran ahead and rolled back", differs: "the world that was rolled back goes another way",
	},
	{
		name: "join", between: (*trial).join, ticks: (*auditor).joinTicks, needs: needsRestore,
		passed: "had a new engine join", differs: "the world that joined late goes another way",
	},
	{
		name: "observers", between: (*trial).observe, needs: "it has no phases, events or queries",
		passed: "was watched and queried on every tick", differs: "the runs with and without observers differ",
	},
	{
		name: "bots", between: (*trial).think, needs: "it has no bots",
		passed: "had a bot look at it for every side", differs: "the runs with and without bots differ",
	},
}

func checkNamed(name string) check {
	return checks[slices.IndexFunc(checks, func(c check) bool { return c.name == name })]
}

// recordedCheck comes after those. It needs no run of its own.
const recordedCheck = "recorded"

func (a *auditor) saveTicks(s *replay.Stretch) Series { return seriesOf(s.First(), s.Last(), a.Every) }

func (*auditor) joinTicks(s *replay.Stretch) Series {
	every := max((s.Last()-s.First())/joins, 1)
	return seriesOf(min(s.First()+every, s.Last()), s.Last(), every)
}

// rollBack runs ahead on the guess that no orders come, and takes that back.
func (t *trial) rollBack(ctx context.Context) error {
	if !t.isDue() {
		return nil
	}
	saved, err := t.save()
	if err != nil {
		return err
	}
	if err := t.runAhead(ctx); err != nil {
		return err
	}
	return t.restore(saved)
}

// runAhead runs some ticks without orders. For as long as the match has none either, it compares them
// with the plain run. That finds a fault which shows a few ticks after a restore, and which the next
// restore would hide.
func (t *trial) runAhead(ctx context.Context) error {
	left := rollbackTicks
	for ; left > 0 && t.nextTickIsIdle(); left-- {
		if err := t.playhead.Advance(ctx); err != nil {
			return err
		}
		if err := t.compare(t.differs); err != nil {
			return err
		}
	}
	for range left {
		if err := t.playhead.Engine().Step(nil); err != nil {
			return err
		}
	}
	return nil
}

// nextTickIsIdle reports whether the stretch goes on, with a tick that has no orders.
func (t *trial) nextTickIsIdle() bool {
	if t.playhead.Tick() == t.stretch.Last() {
		return false
	}
	orders, err := t.stretch.Orders(t.playhead.Tick() + 1)
	return err == nil && len(orders) == 0
}

// join moves the match to a new engine, which then plays on undisturbed until the next one joins.
func (t *trial) join(context.Context) error {
	if !t.isDue() {
		return nil
	}
	saved, err := t.save()
	if err != nil {
		return err
	}
	left := t.playhead.Engine()
	defer replay.Release(left) // only then, or its process would take the new engine
	if err := t.open(); err != nil {
		return err
	}
	return t.restore(saved)
}

func (t *trial) checkCaches(context.Context) error {
	if t.can.CheckCaches == nil {
		return errors.ErrUnsupported
	}
	err := t.can.CheckCaches()
	if err == nil || errors.Is(err, replay.ErrEngineFailed) {
		return err
	}
	return &fault{message: err.Error()}
}

// observe makes every read-only call that the engine offers.
func (t *trial) observe(context.Context) error {
	if t.can.Observe == nil && t.can.Query == nil && t.can.Events == nil {
		return errors.ErrUnsupported
	}
	if t.can.Observe != nil {
		t.can.Observe(func(string) { t.playhead.Engine().State() })
	}
	if t.can.Query != nil {
		if err := t.can.Query(); err != nil {
			return err
		}
	}
	for _, event := range rerun.Events(t.playhead.Engine()) {
		_ = event.String()
	}
	return t.compare("looking at the world changed it")
}

func (t *trial) think(context.Context) error {
	if t.can.Think == nil {
		return errors.ErrUnsupported
	}
	if err := t.can.Think(nil); err != nil {
		return err
	}
	return t.compare("a bot changed the world by looking at it")
}
