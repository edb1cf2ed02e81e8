package view

import (
	"context"
	"net/url"
	"strconv"

	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/internal/arrays"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/report"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// This file gives the page what it draws a match of package sim from. A scene is a [sim.View], as package arrays
// writes it. After a jump, the page asks for the effects separately, so that no seek waits for them.

// maxEffectTicks bounds the ticks of one request for effects.
const maxEffectTicks = 64

// fogOf returns the side whose fog a query asks for.
func fogOf(query url.Values) int {
	side, err := strconv.ParseUint(query.Get("fog"), 10, 8)
	if err != nil {
		return sim.Everything
	}
	return int(side)
}

// addScenes gives a scene to the first side that is known, or to each if the query has "split". It gives none
// if the query has "plain".
func (v *viewer) addScenes(t *tickView, query url.Values) {
	hasOtherPlaces := v.options.Position != report.Position{} // than the game's, by the user's choice
	if hasOtherPlaces || query.Get("plain") != "" {
		return
	}
	for i, c := range v.tickCursors.cursors {
		t.Sides[i].Scene = c.sceneOf(t.states[i], fogOf(query))
		if t.Sides[i].Known && query.Get("split") == "" {
			return
		}
	}
}

// sceneOf returns nil for a state that the stage cannot take.
func (c *cursor) sceneOf(s desync.State, fog int) []byte {
	stage := c.restoreStage(s)
	if stage == nil {
		return nil
	}
	stage.View(&c.scene, fog)
	return arrays.AppendView(nil, &c.scene)
}

// restoreStage returns a world that has a state, or nil unless that is one of package sim that this build can
// restore. The state may be from any engine, or from the middle of a tick.
func (c *cursor) restoreStage(s desync.State) *sim.World {
	if c.inspector.Game == nil || s.Tables.Schema == nil {
		return nil
	}
	if c.stage == nil {
		started, err := c.reader.Start(kbot.Driver{})
		own, isOwn := started.(*kbot.Engine)
		if err != nil || !isOwn {
			return nil
		}
		c.stage = own.World()
	}
	if err := c.stage.Restore(state.Project(s.Tables, c.stage.State().Schema)); err != nil {
		return nil
	}
	return c.stage
}

// tickEffects are the effects of one tick.
type tickEffects struct {
	Tick  uint32   `json:"tick"`
	Sides [][]byte `json:"sides"`
}

// effects returns those of each tick from the query's "from" to a given one, or none if it has no such tick.
func (v *viewer) effects(ctx context.Context, to uint32, query url.Values) ([]tickEffects, error) {
	from, err := strconv.ParseUint(query.Get("from"), 10, 32)
	if err != nil || from > uint64(to) {
		return nil, ctx.Err()
	}
	byTick := make([]tickEffects, min(uint64(to)-from+1, maxEffectTicks))
	for i := range byTick {
		byTick[i] = tickEffects{to + 1 - uint32(len(byTick)-i), make([][]byte, len(v.sides))}
	}
	return byTick, v.tickCursors.each(func(side int, c *cursor) error {
		for _, e := range byTick {
			e.Sides[side] = c.effectsAt(ctx, e.Tick, fogOf(query))
		}
		return ctx.Err()
	})
}

// effectsAt runs the step to a tick, and returns a scene that has nothing but its effects. It returns nil if there
// are none, or if they are unknown: only a step of this build that ends in the recorded state tells them.
func (c *cursor) effectsAt(ctx context.Context, tick uint32, fog int) []byte {
	if c.inspector.Game == nil || c.isExternal {
		return nil
	}
	stretch, err := c.reader.At(tick)
	if err != nil || tick == stretch.First() {
		return nil
	}
	at := c.positionOf(tick)
	if c.seek(ctx, position{at.stretch, tick - 1}) != nil {
		return nil
	}
	world := c.world()
	if world == nil {
		return nil
	}
	world.KeepEffects(true)
	defer world.KeepEffects(false)
	if c.seek(ctx, at) != nil || !c.stepped {
		return nil
	}
	world.View(&c.scene, fog)
	if len(c.scene.Effects) == 0 {
		return nil
	}
	return arrays.AppendView(nil, &sim.View{Tick: tick, Side: fog, Effects: c.scene.Effects})
}
