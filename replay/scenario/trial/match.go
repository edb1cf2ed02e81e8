package trial

import (
	"context"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay/scenario/internal/site"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/gamedata"
)

// Every trial is on a straight coast, with level land to the west and level sea to the east.
const (
	mapCells   = 256
	shoreCell  = mapCells / 2
	seaLevel   = 200
	landHeight = seaLevel + 4
	usualDepth = 80
	startZ     = 1400 // wu; the type on trial starts here, and works southward

	plenty = 100_000_000 // of metal and of energy

	minute    = 60 * sim.TicksPerSecond
	usualTime = 10 * minute // for a job. A unit that gets nowhere gives up sooner
)

// The ids of the unit on trial, and of its product, cargo or target.
const (
	subject = 1 + iota
	prop
)

// match is one trial.
type match struct {
	*sim.World
	ctx     context.Context
	witness *witness
}

// beside returns the place by the shore for a type, some way south of the start.
func beside(u *defs.Unit, south int32) fixed.Vec2 {
	offset := (u.Class.FootprintX/2 + 3) * site.Cell
	if !site.NeedsWater(u) {
		offset = -offset
	}
	return fixed.Vec2{X: fixed.FromInt(shoreCell*site.Cell + offset), Z: fixed.FromInt(startZ + south)}
}

// inTheOpen returns a start in the middle of the land or of the sea.
func inTheOpen(u *defs.Unit) fixed.Vec2 {
	x := int32(shoreCell * site.Cell / 2)
	if site.NeedsWater(u) {
		x += shoreCell * site.Cell
	}
	return fixed.Vec2{X: fixed.FromInt(x), Z: fixed.FromInt(startZ)}
}

// clearance returns a distance at which two types leave room between them.
func clearance(a, b *defs.Unit) int32 {
	return (a.Class.Half().Z + b.Class.Half().Z).Floor() + site.Cell
}

func placed(u *defs.Unit, side uint8, at fixed.Vec2) sim.Placement {
	return sim.Placement{Type: u.Name, Side: side, At: at, Heading: fixed.Half}
}

// coast returns a map whose sea suits some types, the first before the others.
func coast(types ...*defs.Unit) *defs.Map {
	depth := int32(usualDepth)
	for _, u := range slices.Backward(types) {
		if site.NeedsWater(u) && !u.Floater && u.Class.MaxWaterDepth > 0 {
			depth = min(depth, u.Class.MaxWaterDepth)
		}
		depth = min(max(depth, u.Class.MinWaterDepth), seaLevel)
	}
	m := gamedata.FlatMap(mapCells, mapCells)
	m.SeaLevel = seaLevel
	for i := range m.Heights {
		m.Heights[i] = landHeight
		if i%mapCells >= shoreCell {
			m.Heights[i] = uint8(seaLevel - depth)
		}
	}
	return m
}

// start begins a trial on a map. The setup is always valid, so an error is a bug.
func (b *bench) start(terrain *defs.Map, units ...sim.Placement) *match {
	sides := []sim.Side{{Team: 0, Metal: plenty, Energy: plenty}, {Team: 1, Metal: plenty, Energy: plenty}}
	board, err := sim.NewBoard(b.game, terrain)
	if err != nil {
		panic(err)
	}
	m := &match{ctx: b.ctx, witness: newWitness(b.scripts.Of(b.game.Unit(units[subject-1].Type).Script))}
	b.witness = m.witness
	m.World, err = board.NewTracedWorld(sim.Setup{Seed: 1, Sides: sides, Units: units}, func(e *cob.Event) {
		if b.counter != nil {
			b.counter.Hear(e)
		}
		if e.Memory.Owner == subject {
			m.witness.hear(e)
		}
	})
	if err != nil {
		panic(err)
	}
	// In a real match, Create has all the time that the unit takes to build.
	const settlingTime = 15 * sim.TicksPerSecond
	hold := order.Order{Kind: order.Stance, MoveMode: order.HoldPosition, FireMode: order.HoldFire}
	hold.UnitIDs = []uint32{subject, prop}
	m.wait(settlingTime, hold)
	return m
}

// play gives orders, and runs until a tick after which the job is done. It returns "" then, and
// otherwise the cause: what the subject said on giving up, or else the one given.
func (m *match) play(ticks int64, unfinished string, done func() bool, orders ...order.Order) (cause string) {
	if m.unit(subject).Type == nil {
		return "it dies by itself before it is given an order"
	}
	for tick := range ticks {
		m.Step(orders)
		orders = nil
		if done() {
			return ""
		}
		if cause := m.setback(); cause != "" {
			return cause + m.fault()
		}
		if tick%minute == 0 && m.ctx.Err() != nil {
			return m.ctx.Err().Error()
		}
	}
	return fmt.Sprintf("%s after %d seconds%s", unfinished, ticks/sim.TicksPerSecond, m.fault())
}

// wait runs some ticks.
func (m *match) wait(ticks int, orders ...order.Order) {
	m.Step(orders)
	for range ticks - 1 {
		m.Step(nil)
	}
}

// setback returns what has ended the subject's job in the last tick, or "".
func (m *match) setback() string {
	for _, e := range m.Events() {
		switch {
		case e.Unit == prop && e.Kind == sim.Died:
			return "the other unit " + e.Reason
		case e.Unit != subject:
		case e.Kind == sim.Rejected || e.Kind == sim.Abandoned:
			if memory, lives := m.ScriptMemory(subject); lives {
				return m.witness.explain(e.Reason, memory, m.Tick())
			}
			return e.Reason
		case e.Kind == sim.Died:
			return "it " + e.Reason
		}
	}
	return ""
}

// fault returns a remark on the first fault of the subject's script, or "".
func (m *match) fault() string {
	for f := range m.Faults() {
		switch script := m.witness.script; {
		case f.Type.Script != script.Program:
		case f.PC < 0:
			return " (its script has a fault: " + f.Reason + ")"
		default:
			return fmt.Sprintf(" (its script has a fault at %s: %s)", script.Locate(f.PC).Place(), f.Reason)
		}
	}
	return ""
}

// finishes reports whether the subject has finished building something in the last tick.
func (m *match) finishes() bool {
	return slices.ContainsFunc(m.Events(), func(e sim.Event) bool {
		return e.Kind == sim.Finished && e.Other == subject
	})
}

func (m *match) unit(id uint32) sim.UnitInfo {
	u, _ := m.Unit(id)
	return u
}

func (m *match) within(id uint32, at fixed.Vec2, wu int32) bool {
	return m.unit(id).Pos.Flat().Sub(at).Within(fixed.FromInt(wu))
}
