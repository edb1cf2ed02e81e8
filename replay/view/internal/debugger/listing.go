package debugger

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/cob"
)

// Listing is the text of a script: its sources, or else its disassembly.
type Listing struct {
	Files  []File `json:"files"`
	Noun   string `json:"noun"`             // "line", or "instruction" for a disassembly
	Remark string `json:"remark,omitempty"` // says why the text is not the source
}

// File is a source, or the disassembly.
type File struct {
	Name  string `json:"name"`
	Lines []Line `json:"lines"` // in rising order of their numbers
}

// Line is a line of a source, or an instruction.
type Line struct {
	Number  int    `json:"number"` // of an instruction, its pc
	Text    string `json:"text"`
	HasCode bool   `json:"hasCode,omitempty"` // a thread can pass it
	Heading string `json:"heading,omitempty"` // the script that begins here, if the text does not say so
}

// Place is a line of a [Listing].
type Place struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

func (s *Script) hasSource() bool { return len(s.Statements) > 0 }

// Noun is what a thread passes: "line", or "instruction" for a script without source.
func (s *Script) Noun() string {
	if s.hasSource() {
		return "line"
	}
	return "instruction"
}

// PlaceOf returns the line that holds an instruction.
func (s *Script) PlaceOf(pc int32) Place {
	if statement, known := s.StatementAt(pc); known {
		return Place{s.fileName(statement.Source), statement.Line}
	}
	return Place{s.codeName(), int(pc)}
}

// Describe gives "tank.bos:9", or without source "pc 12".
func (s *Script) Describe(at Place) string {
	if s.hasSource() {
		return fmt.Sprintf("%s:%d", at.File, at.Line)
	}
	return fmt.Sprintf("pc %d", at.Line)
}

func (s *Script) fileName(source int) string { return cob.ShortName(s.Sources[source].Name) }

func (s *Script) codeName() string { return cob.ShortName(s.Name + ".cob") }

// Listing has no files for a unit type without a script.
func (s *Script) Listing() Listing {
	l := Listing{Files: []File{}, Noun: s.Noun()}
	switch {
	case s.Name == "":
		l.Remark = "This type of unit has no script."
	case !s.hasSource():
		l.Files = append(l.Files, File{s.codeName(), s.disassemble()})
		l.Remark = cmp.Or(s.Unused, "The replay has no source of this script") + ". These are its instructions."
	case s.Sources[0].Lines == nil:
		l.Files = s.instructionsByLine()
		l.Remark = "The replay has line numbers, but no source text or names. These are the instructions of each line."
	default:
		l.Files = s.sources()
	}
	return l
}

// sources lists each source in full.
func (s *Script) sources() (files []File) {
	for i, source := range s.Sources {
		lines := make([]Line, len(source.Lines))
		for j, text := range source.Lines {
			lines[j] = Line{Number: j + 1, Text: text}
		}
		files = append(files, File{s.fileName(i), lines})
	}
	for _, statement := range s.Statements {
		if lines := files[statement.Source].Lines; !statement.Implied && statement.Line <= len(lines) {
			lines[statement.Line-1].HasCode = true
		}
	}
	return files
}

func (s *Script) disassemble() []Line {
	var lines []Line
	end := 0
	var names []string // of the scripts that begin at the next instruction
	add := func(pc int, text string) {
		lines = append(lines, Line{Number: pc, Text: text, HasCode: true, Heading: strings.Join(names, ", ")})
		names = nil
	}
	for _, section := range s.Program.Disassemble().Scripts {
		names = append(names, section.Name)
		for _, instruction := range section.Code {
			add(instruction.PC, instruction.Text)
			end = instruction.PC + len(instruction.Words)
		}
	}
	add(end, "end of code")
	return lines
}

// instructionsByLine lists the lines that have code, with their instructions in place of their text.
func (s *Script) instructionsByLine() (files []File) {
	bySource := make([]map[int][]Line, len(s.Sources))
	for i := range bySource {
		bySource[i] = map[int][]Line{}
	}
	for _, instruction := range s.disassemble() {
		if at, known := s.StatementAt(int32(instruction.Number)); known {
			bySource[at.Source][at.Line] = append(bySource[at.Source][at.Line], instruction)
		}
	}
	for i, byLine := range bySource {
		file := File{s.fileName(i), []Line{}}
		for _, number := range slices.Sorted(maps.Keys(byLine)) {
			file.Lines = append(file.Lines, join(number, byLine[number]))
		}
		files = append(files, file)
	}
	return files
}

// join puts some instructions on one line.
func join(number int, instructions []Line) Line {
	line := Line{Number: number, HasCode: true}
	var texts []string
	for _, instruction := range instructions {
		line.Heading = cmp.Or(line.Heading, instruction.Heading)
		texts = append(texts, instruction.Text)
	}
	line.Text = strings.Join(texts, "; ")
	return line
}

// NearestCode returns the line with code that is nearest to a place, which may be the place itself. Of two that
// are as near, it takes the later. It is an error if the place's file has no code.
func (s *Script) NearestCode(at Place) (Place, error) {
	files := s.Listing().Files
	i := slices.IndexFunc(files, func(f File) bool { return f.Name == at.File })
	if i < 0 {
		return Place{}, fmt.Errorf("the unit's script has no file %.80q", at.File)
	}
	distance := func(line int) int { return max(line, at.Line) - min(line, at.Line) }
	nearest := -1
	for _, line := range files[i].Lines {
		if line.HasCode && (nearest < 0 || distance(line.Number) <= distance(nearest)) {
			nearest = line.Number
		}
	}
	if nearest < 0 {
		return Place{}, fmt.Errorf("there is no code in %s", at.File)
	}
	return Place{at.File, nearest}, nil
}
