package why

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/blame"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Only this file knows our own game. These are names in its script interpreter and in its state.
const (
	interpreter    = "(*VM).execute"
	pcVariable     = "pc"
	memoryVariable = "m" // whose first field is the id of the unit
	scriptPhase    = "scripts"
	threadTable    = "thread"
)

// instruction is a place in the script of a unit.
type instruction struct {
	unit uint32
	pc   int32
}

// instructionAt returns the script instruction that the interpreter is running at a node, or nil.
func instructionAt(n blame.Node) *instruction {
	for ; n.Exists(); n = n.Parent() {
		if n.Site().Function.Name != interpreter {
			continue
		}
		memory, found := variableOf(n.Call(), memoryVariable)
		for step := range n.Children() {
			if pc, sets := variableOf(step, pcVariable); sets && found {
				return &instruction{uint32(memory), int32(pc)}
			}
		}
	}
	return nil
}

func variableOf(step blame.Node, name string) (value int64, found bool) {
	for child := range step.Children() {
		if v := child.Site().Variable; v != nil && v.Name == name && len(child.Value().Leaves) > 0 {
			return child.Value().Leaves[0], true
		}
	}
	return 0, false
}

// blockedIn returns the instruction at which a thread waits on both sides, if the first difference
// is in when that thread wakes. Otherwise it returns nil.
func blockedIn(d *difference) *instruction {
	if len(d.fields) == 0 {
		return nil
	}
	path := d.fields[0].Path
	if path.Table != threadTable || path.Field != "wake" {
		return nil
	}
	path.Field = "pc"
	a, errA := d.states[0].Get(path)
	b, errB := d.states[1].Get(path)
	if errA != nil || errB != nil || a != b {
		return nil
	}
	return &instruction{path.ID.Root(), int32(b)}
}

// findScript names the instruction in which a difference arises, if that is in a script.
func (s *search) findScript(d *difference) {
	at := d.instruction
	if len(s.report.Lines) == 0 && s.report.Phase == scriptPhase {
		at = blockedIn(d)
	}
	e, err := kbot.Open(d.runs[1].side.timeline.header())
	if at == nil || err != nil {
		return
	}
	game := e.World().Game()
	for _, now := range []state.Snapshot{d.states[1], d.plain[1].step.Before} {
		kind, err := now.Get(state.Path{Table: "unit", ID: state.RootID(at.unit), Field: "type"})
		if err == nil && kind >= 0 && kind < int64(len(game.Units)) {
			s.report.Script = scriptAt("b", e.Scripts().Of(game.Units[kind].Script), at.pc)
			return
		}
	}
}

func scriptAt(side string, script *kbot.Script, pc int32) *Script {
	if script.Name == "" {
		return nil
	}
	at := script.Locate(pc)
	return &Script{
		Side: side, Name: script.Name, Function: at.Script, Instruction: at.Instruction,
		File: at.File, Line: at.Line, Statement: at.Statement,
	}
}

// findEditedScript names the first instruction in which the sides' scripts differ. It does so on the side whose
// function is longer, which is the one that has any added code.
func (s *search) findEditedScript() {
	inA, lengthA := s.editIn("a", s.sides[0].Reader.Header())
	inB, lengthB := s.editIn("b", s.sides[1].Reader.Header())
	s.report.Script = inB
	if lengthA > lengthB {
		s.report.Script = inA
	}
}

// editIn finds that instruction in one side's game, and counts those of its function. Without one it gives nil and 0.
func (s *search) editIn(side string, h *replay.Header) (at *Script, length int) {
	e, err := kbot.Open(h)
	if err != nil {
		return nil, 0
	}
	for _, u := range e.World().Game().Units {
		file, _ := e.World().Game().Script(u)
		prefix := fmt.Sprintf("script[%s].", file.Name)
		isInScript := func(d replay.Difference) bool { return strings.HasPrefix(d.What, prefix) }
		if !slices.ContainsFunc(s.report.Diff.Inputs, isInScript) {
			continue
		}
		for _, function := range u.Script.Disassemble().Scripts {
			for i, line := range function.Code {
				name := fmt.Sprintf("%s%s[%d]", prefix, function.Name, i)
				if slices.ContainsFunc(s.report.Diff.Inputs, func(d replay.Difference) bool { return d.What == name }) {
					return scriptAt(side, e.Scripts().Of(u.Script), int32(line.PC)), len(function.Code)
				}
			}
		}
	}
	return nil, 0
}
