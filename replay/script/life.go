package script

import (
	"context"
	"fmt"
	"sort"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// census finds when a unit lives, without running the whole match. Ids rise and are never used again.
type census struct {
	reader *replay.Reader
	engine *kbot.Engine
	unit   uint32
}

// nextUnit returns the id that the next unit of a state will get.
func nextUnit(s state.Snapshot) int64 {
	id, _ := s.Get(state.Path{Table: "world", ID: state.RootID(0), Field: "nextUnit"}) // every revision has it
	return id
}

func (c *census) hasAppeared(s state.Snapshot) bool { return nextUnit(s) > int64(c.unit) }

func (c *census) isGone(s state.Snapshot) bool {
	return c.hasAppeared(s) && !state.HasRow(s, state.Path{Table: "unit", ID: state.RootID(c.unit)})
}

// find returns the unit's type, and the first tick of a span in which its scripts can run.
// If there is none, the error says when the unit lives.
func (c *census) find(ctx context.Context, ticks replay.Span) (unitType *defs.Unit, first uint32, err error) {
	first = min(max(ticks.First, c.reader.First()), ticks.Last)
	s, err := c.reader.At(first)
	if err != nil {
		return nil, 0, err
	}
	if err := replay.NewPlayhead(s, c.engine).Seek(ctx, tickBefore(first, s)); err != nil {
		return nil, 0, err
	}
	if !c.hasAppeared(c.engine.State()) || c.unit == 0 {
		first, err = c.appearance(ctx)
		if err != nil {
			return nil, 0, err
		}
	}
	index, err := c.engine.State().Get(state.Path{Table: "unit", ID: state.RootID(c.unit), Field: "type"})
	if err != nil { // it has no row, which even a dying unit has
		return nil, 0, c.whyGone(ctx)
	}
	unitType = c.engine.World().Game().Units[index]
	if first > ticks.Last {
		return nil, 0, fmt.Errorf("unit %d (%s) does not appear until tick %d", c.unit, unitType.Name, first)
	}
	return unitType, first, nil
}

// appearance brings the engine to the tick in which the unit appears.
func (c *census) appearance(ctx context.Context) (uint32, error) {
	tick, found, err := c.seekFirst(ctx, func(s state.Snapshot) bool { return c.unit > 0 && c.hasAppeared(s) })
	if err != nil || found {
		return tick, err
	}
	message := fmt.Sprintf("there is no unit %d up to the last tick, %d", c.unit, c.reader.Last())
	if last := nextUnit(c.engine.State()) - 1; last > 0 {
		return 0, fmt.Errorf("%s; the ids go from 1 to %d", message, last)
	}
	return 0, fmt.Errorf("%s, and no other unit either", message)
}

func (c *census) whyGone(ctx context.Context) error {
	first, err := c.appearance(ctx)
	if err != nil {
		return err
	}
	last, _, err := c.seekFirst(ctx, c.isGone)
	switch {
	case err != nil:
		return err
	case last == c.reader.First():
		return fmt.Errorf("unit %d is gone before the file starts, at tick %d", c.unit, last)
	case last == first:
		return fmt.Errorf("unit %d lives only within tick %d, and so cannot be traced", c.unit, last)
	}
	return fmt.Errorf("unit %d lives only from tick %d to tick %d", c.unit, first, last)
}

// seekFirst brings the engine to the first tick of which something holds that then holds for good.
// If there is none, the engine ends at the last tick.
func (c *census) seekFirst(ctx context.Context, holds func(state.Snapshot) bool) (tick uint32, found bool, err error) {
	for _, s := range c.reader.Stretches() {
		keyframes := s.Keyframes()
		after := sort.Search(len(keyframes), func(i int) bool {
			stored, err := s.State(keyframes[i])
			return err != nil || holds(stored) // the run below meets a damaged one
		})
		p := replay.NewPlayhead(s, c.engine)
		err = p.Seek(ctx, keyframes[max(after-1, 0)])
		for err == nil && !holds(p.State()) && p.Tick() < s.Last() {
			err = p.Step(ctx)
		}
		if err != nil || holds(p.State()) {
			return p.Tick(), err == nil, err
		}
	}
	return 0, false, nil
}
