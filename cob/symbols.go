package cob

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Symbols is what the source of a [File] says and its code does not: lines, and the names of variables.
// The zero value stands for a file without source.
type Symbols struct {
	Sources    []Source
	Statements []Statement // in rising order of PC
	Statics    []string
	Scripts    []Signature // in the order of File.Scripts
	Pieces     []Position  // where each piece is declared

	// Unused says why a source that lay beside the file has given no symbols.
	Unused string
}

// Source is a file of source code.
type Source struct {
	Name  string
	Lines []string // its text, without line ends; nil if that is not known
}

// Position is a place in a source. Lines and columns count from 1, and a column is a character.
type Position struct {
	Source int // an index into Symbols.Sources
	Line   int
	Column int
}

// Statement says where the code from PC up to the next statement has come from.
type Statement struct {
	PC int32
	Position
	// Implied marks code that the compiler adds at the end of a block, such as a loop's jump back.
	Implied bool
}

// Signature is the declaration of a script.
type Signature struct {
	Position
	Locals     []string // the parameters first
	Parameters int
}

// StatementAt returns the statement that holds an instruction. It reports false if there is no source.
func (s *Symbols) StatementAt(pc int32) (Statement, bool) {
	i, found := slices.BinarySearchFunc(s.Statements, pc, func(s Statement, pc int32) int {
		return cmp.Compare(s.PC, pc)
	})
	if !found {
		i--
	}
	if i < 0 {
		return Statement{}, false
	}
	return s.Statements[i], true
}

// BeginsLine reports whether a thread begins a pass over a line when it goes from one instruction to
// another. From is -1 for a thread's first instruction. Without source, each instruction counts as a line.
func (s *Symbols) BeginsLine(from, pc int32) bool {
	now, known := s.StatementAt(pc)
	if !known || now.Implied {
		return !known
	}
	before, known := s.StatementAt(from)
	return !known || pc <= from || before.Line != now.Line || before.Source != now.Source
}

// Line returns the text of the line at a position, or "" if that is not known.
func (s *Symbols) Line(at Position) string {
	if lines := s.Sources[at.Source].Lines; at.Line >= 1 && at.Line <= len(lines) {
		return lines[at.Line-1]
	}
	return ""
}

// Quote returns the statement that starts at a position, as far as it lies on that line.
func (s *Symbols) Quote(at Position) string {
	line := []rune(s.Line(at))
	text := string(line[min(max(at.Column-1, 0), len(line)):])
	for _, end := range []string{"//", "/*", "{"} {
		text, _, _ = strings.Cut(text, end)
	}
	if !strings.HasPrefix(strings.ToLower(text), "for") {
		text, _, _ = strings.Cut(text, ";")
	}
	return strings.Join(strings.Fields(text), " ")
}

// DebugInfo puts the places and the variables of a program in the words of its source.
// Without source, it gives instructions and numbers.
type DebugInfo struct {
	Program *Program
	Symbols
}

// Location is an instruction, as people know it.
type Location struct {
	Script      string `json:"script"`
	PC          int32  `json:"pc"`
	Instruction string `json:"instruction"`
	File        string `json:"file,omitempty"` // as the game has it, such as "scripts/tank.bos"; "" without source
	Line        int    `json:"line,omitempty"`
	Statement   string `json:"statement,omitempty"`
}

// Locate describes an instruction.
func (d *DebugInfo) Locate(pc int32) Location {
	at := Location{PC: pc}
	at.Script, at.Instruction = d.Program.Locate(pc)
	if statement, known := d.StatementAt(pc); known && at.Instruction != "" {
		at.File = d.Sources[statement.Source].Name
		at.Line = statement.Line
		at.Statement = d.Quote(statement.Position)
	}
	return at
}

// LocateScript describes where a script is declared, which may be a line without code.
func (d *DebugInfo) LocateScript(script int) Location {
	s := d.Program.file.Scripts[script]
	at := d.Locate(int32(s.Entry))
	at.Script = printable(s.Name)
	if script < len(d.Scripts) {
		declared := d.Scripts[script].Position
		at.File, at.Line, at.Statement = d.Sources[declared.Source].Name, declared.Line, ""
	}
	return at
}

// ShortName gives the name of a source as its author knows it, without the game's folder of scripts.
func ShortName(source string) string { return printable(strings.TrimPrefix(source, "scripts/")) }

// Place gives "tank.bos:9", or without source "pc 12".
func (at Location) Place() string {
	if at.File == "" {
		return fmt.Sprintf("pc %d", at.PC)
	}
	return fmt.Sprintf("%s:%d", ShortName(at.File), at.Line)
}

// Text gives the statement, or without source the instruction.
func (at Location) Text() string { return cmp.Or(at.Statement, at.Instruction) }

// String gives `"signal SIG_MOVE" at tank.bos:9`, or without source `"signal" at pc 12`.
func (at Location) String() string { return fmt.Sprintf("%q at %s", at.Text(), at.Place()) }

// Variable is a local or a static, with its value.
type Variable struct {
	Name  string `json:"name"`
	Value int32  `json:"value"`
}

func (d *DebugInfo) signature(script int) Signature {
	if script >= 0 && script < len(d.Scripts) {
		return d.Scripts[script]
	}
	return Signature{}
}

// LocalName names a local of the script that holds an instruction. Without source it gives "local 2".
func (d *DebugInfo) LocalName(pc int32, local int) string {
	return nameOrNumber(d.signature(d.Program.ScriptAt(pc)).Locals, "local", local)
}

// StaticName names a static. Without source it gives "static 2".
func (d *DebugInfo) StaticName(static int) string { return nameOrNumber(d.Statics, "static", static) }

func nameOrNumber(names []string, kind string, i int) string {
	if i < len(names) {
		return printable(names[i])
	}
	return fmt.Sprintf("%s %d", kind, i)
}

// Arguments names the values that a script is started with. A parameter that is given none is 0.
func (d *DebugInfo) Arguments(script int, values []int32) []Variable {
	s := d.signature(script)
	return variables(s.Locals[:s.Parameters], "argument", values)
}

// Locals names the locals of a frame. One that has no cell yet is 0.
func (d *DebugInfo) Locals(f Frame) []Variable {
	return variables(d.signature(d.Program.ScriptAt(f.PC)).Locals, "local", f.Locals)
}

func variables(names []string, kind string, values []int32) []Variable {
	list := make([]Variable, max(len(values), len(names)))
	for i := range list {
		list[i].Name = nameOrNumber(names, kind, i)
		if i < len(values) {
			list[i].Value = values[i]
		}
	}
	return list
}

// StaticsOf names the statics of a unit.
func (d *DebugInfo) StaticsOf(m *Memory) []Variable {
	list := make([]Variable, min(d.Program.file.Statics, len(m.Statics)*staticCells))
	for i := range list {
		list[i] = Variable{d.StaticName(i), m.Statics[i/staticCells].Cells[i%staticCells]}
	}
	return list
}
