package kbot

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// labeller adds to a world's labels what the sources of its scripts say.
type labeller struct {
	*sim.World
	scripts *Scripts
}

// Explain gives the line of an instruction, and the name of the variable in a cell.
func (l labeller) Explain(s state.Snapshot, field state.Path, value int64) string {
	if typ, pc, ok := sim.InstructionIn(s, field, value); ok {
		return l.explainInstruction(typ, pc)
	}
	digits, isCell := strings.CutPrefix(field.Field, "cells")
	index, err := strconv.Atoi(digits)
	if !isCell || err != nil {
		return l.World.Explain(s, field, value)
	}
	unit := field.ID.Root()
	script := l.script(get(s, state.Path{Table: "unit", ID: state.RootID(unit), Field: "type"}))
	if script == nil {
		return ""
	}
	slot, _ := field.ID.Slot()
	switch field.Table {
	case "static":
		if static, ok := script.Program.StaticOf(slot, index); ok {
			return script.StaticName(static)
		}
	case "thread":
		return script.cellName(framesOf(s, unit, slot), index)
	case "stack":
		thread, cell, isPort := cob.CellOfStack(slot, index)
		if isPort {
			return fmt.Sprintf("LUA%d", cell)
		}
		return script.cellName(framesOf(s, unit, thread), cell)
	}
	return ""
}

// script returns that of a unit type, or nil if there is no such type.
func (l labeller) script(typ int64) *Script {
	if types := l.Game().Units; typ >= 0 && typ < int64(len(types)) {
		return l.scripts.Of(types[typ].Script)
	}
	return nil
}

// explainInstruction gives "Create: sleep 100 at tank.bos:9", or without source "Create: sleep".
func (l labeller) explainInstruction(typ int64, pc int32) string {
	script := l.script(typ)
	if script == nil {
		return ""
	}
	switch at := script.Locate(pc); {
	case at.Instruction == "":
		return ""
	case at.File == "":
		return at.Script + ": " + at.Instruction
	case strings.HasPrefix(at.Statement, at.Script+"("):
		return at.Statement + " at " + at.Place()
	default:
		return fmt.Sprintf("%s: %s at %s", at.Script, at.Text(), at.Place())
	}
}

// cellName names the local in a cell of a thread, or gives "" for a cell that holds none.
func (s *Script) cellName(frames []cob.Frame, cell int) string {
	for depth, f := range frames {
		local := cell - f.Base
		if local < 0 || local >= len(f.Locals) {
			continue
		}
		name := s.LocalName(f.PC, local)
		if depth > 0 {
			name += " in " + s.Locate(f.PC).Script
		}
		return name
	}
	return ""
}

// framesOf reads a thread from a state that may be of any build, and need not be valid.
func framesOf(s state.Snapshot, unit uint32, slot uint16) []cob.Frame {
	field := func(name string) int64 {
		return max(get(s, state.Path{Table: "thread", ID: state.ChildID(unit, slot), Field: name}), 0)
	}
	thread := cob.Thread{Slot: slot, PC: int32(field("pc")), Base: uint8(field("base")), Locals: uint8(field("locals"))}
	cells := make([]int32, uint8(field("depth")))
	for i := range cells {
		table, row, index := cob.CellOfThread(slot, i)
		// A chunk that is all zero has no row.
		value, _ := s.Get(state.Path{Table: table, ID: state.ChildID(unit, row), Field: "cells" + strconv.Itoa(index)})
		cells[i] = int32(value)
	}
	return thread.Frames(cells)
}

// get returns a field, or -1.
func get(s state.Snapshot, field state.Path) int64 {
	if value, err := s.Get(field); err == nil {
		return value
	}
	return -1
}
