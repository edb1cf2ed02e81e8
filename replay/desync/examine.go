package desync

import (
	"cmp"
	"context"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

// examine fills in the report on a tick whose states differ.
func (c *comparison) examine(ctx context.Context, at *position) error {
	if c.sides[0].dump != nil {
		return c.examineDumps(at)
	}
	r := c.report
	c.readAhead(at)
	// Side b goes first. If it is a run that has just been made, side a can start from its state.
	b, err := c.rerun(ctx, at, 1, new(tickState))
	if err != nil {
		return c.sides[1].Wrap(err)
	}
	a, err := c.rerun(ctx, at, 0, b)
	if err != nil {
		return c.sides[0].Wrap(err)
	}
	sides := [2]*tickState{a, b}
	for side := range sides {
		sides[side].before = stateBefore(at, side, sides)
		if err := c.tryOtherOrders(ctx, at, side, sides[side]); err != nil {
			return c.sides[side].Wrap(err)
		}
	}
	for _, s := range sides {
		// A run that gave neither side's state may still be near enough to rebuild them.
		if s.step != nil && !s.reproduced {
			a.recoverFrom(s.step.After)
			b.recoverFrom(s.step.After)
		}
	}
	d := compareTicks(a, b, allChanges)
	r.Finding = d.Finding
	r.Map = drawMap(a, b, d, at.tick)
	if at.tick == at.first && at.tick > 0 && !r.Asked && c.sides[0].ticks == 0 {
		c.note("Tick %d is the first of a stretch that both hold, so the difference may be older.", at.tick)
	}
	if a.reproduced && b.reproduced {
		c.comparePhases(a, b)
	}
	c.suggest(sides, at, d)
	c.suggestDebugger(at.tick)
	return cmp.Or(c.noteHiddenFields(at), c.findEvents(sides, at, d))
}

// stateBefore returns a side's recorded state of the tick before, if either side's run
// started from it. Otherwise it returns the zero Snapshot.
func stateBefore(at *position, side int, sides [2]*tickState) state.Snapshot {
	if at.tick == at.stretches[side].First() {
		return state.Snapshot{}
	}
	hash, err := at.stretches[side].Hash(at.tick - 1)
	for _, s := range sides {
		if err == nil && s.step != nil && s.step.Before.Schema != nil && s.step.Before.Hash() == hash {
			return s.step.Before
		}
	}
	return state.Snapshot{}
}
