// Package debugger describes unit scripts for the viewer's page: their lines, the places where a step
// through a thread can stop, and a thread's calls and variables there.
package debugger

import (
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Scripts holds the scripts of one side's game. It is safe for concurrent use.
type Scripts struct {
	game    *defs.Game
	symbols *kbot.Scripts
}

// NewScripts takes an engine of the side's match, and never steps it.
func NewScripts(e *kbot.Engine) *Scripts { return &Scripts{e.World().Game(), e.Scripts()} }

// Script is the script of a unit type.
type Script struct {
	*kbot.Script
	Type int // the index of the unit type
}

// OfType returns nil if there is no such unit type.
func (s *Scripts) OfType(index int64) *Script {
	if index < 0 || index >= int64(len(s.game.Units)) {
		return nil
	}
	return &Script{s.symbols.Of(s.game.Units[index].Script), int(index)}
}

// OfUnit returns nil if a state has no such unit.
func (s *Scripts) OfUnit(tables state.Snapshot, unit uint32) *Script {
	if tables.Schema == nil {
		return nil
	}
	index, err := tables.Get(state.Path{Table: "unit", ID: state.RootID(unit), Field: "type"})
	if err != nil {
		return nil
	}
	return s.OfType(index)
}

// ThreadPath returns the path of a thread's row.
func ThreadPath(unit uint32, slot uint16) string {
	return state.Path{Table: "thread", ID: state.ChildID(unit, slot)}.String()
}

// UnitPath returns the path of a unit's row.
func UnitPath(unit uint32) string { return state.Path{Table: "unit", ID: state.RootID(unit)}.String() }
