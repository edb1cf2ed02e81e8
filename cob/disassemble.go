package cob

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/cob/internal/op"
)

// Listing is a disassembled file. Its String is safe to print on a terminal.
type Listing struct {
	Version int       `json:"version"`
	Statics int       `json:"statics"`
	Pieces  []string  `json:"pieces"`
	Sounds  []string  `json:"sounds"`
	Scripts []Section `json:"scripts"`
}

// Section is the code from one script's entry to the next entry. Code that
// comes before every entry is a section without a name.
type Section struct {
	Name  string `json:"name"`
	Entry int    `json:"entry"`
	Code  []Line `json:"code"`
}

// Line is an instruction, or a run of words that are not instructions.
type Line struct {
	PC    int      `json:"pc"`
	Words []uint32 `json:"words"`
	Text  string   `json:"text"` // starts with "data" if it is not an instruction
}

// Disassemble lists every word of f's code once, in order.
func (f *File) Disassemble() Listing {
	l := Listing{f.Version, f.Statics, append([]string{}, f.Pieces...), append([]string{}, f.Sounds...), []Section{}}
	for _, s := range f.Scripts {
		l.Scripts = append(l.Scripts, Section{s.Name, min(max(s.Entry, 0), len(f.Code)), []Line{}})
	}
	slices.SortStableFunc(l.Scripts, func(a, b Section) int { return cmp.Compare(a.Entry, b.Entry) })
	if len(f.Code) > 0 && (len(l.Scripts) == 0 || l.Scripts[0].Entry > 0) {
		l.Scripts = slices.Insert(l.Scripts, 0, Section{})
	}
	for i := range l.Scripts {
		s, end := &l.Scripts[i], len(f.Code)
		if i+1 < len(l.Scripts) {
			end = l.Scripts[i+1].Entry
		}
		for pc := s.Entry; pc < end; {
			text, size := f.describe(f.Code[pc:end])
			s.Code = append(s.Code, Line{pc, slices.Clone(f.Code[pc : pc+size]), text})
			pc += size
		}
	}
	return l
}

// String gives the listing as text, one instruction to a line.
func (l Listing) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "version %d\nstatics %d\n", l.Version, l.Statics)
	for i, name := range l.Pieces {
		fmt.Fprintf(&b, "piece %d %s\n", i, printable(name))
	}
	for i, name := range l.Sounds {
		fmt.Fprintf(&b, "sound %d %s\n", i, printable(name))
	}
	for _, s := range l.Scripts {
		fmt.Fprintf(&b, "\n%s:\n", printable(s.Name))
		for _, line := range s.Code {
			fmt.Fprintf(&b, "%6d  %s\n", line.PC, line.Text)
		}
	}
	return b.String()
}

// describe gives the text of what code starts with, and its size in words.
func (f *File) describe(code []uint32) (text string, size int) {
	info, ok := instructionAt(code)
	if !ok {
		return describeData(code)
	}
	text = info.Name
	for i, kind := range info.Inline {
		text += " " + f.describeOperand(kind, code[1+i])
	}
	return text, 1 + len(info.Inline)
}

// instructionAt reports false unless code starts with a whole instruction.
func instructionAt(code []uint32) (op.Info, bool) {
	info, ok := op.Lookup(op.Code(code[0]))
	return info, ok && len(info.Inline) < len(code)
}

// describeData shows words as quoted bytes, since the only data in real files
// is the banner that one compiler leaves.
func describeData(code []uint32) (text string, size int) {
	const wordsPerLine = 12
	var raw []byte
	for ; size < min(len(code), wordsPerLine); size++ {
		if _, ok := instructionAt(code[size:]); ok {
			break
		}
		w := code[size]
		raw = append(raw, byte(w), byte(w>>8), byte(w>>16), byte(w>>24))
	}
	return "data " + strconv.QuoteToASCII(string(raw)), size
}

func (f *File) describeOperand(kind op.Operand, w uint32) string {
	switch {
	case kind == op.Piece && w < uint32(len(f.Pieces)):
		return printable(f.Pieces[w])
	case kind == op.Script && w < uint32(len(f.Scripts)):
		return printable(f.Scripts[w].Name)
	case kind == op.Sound && w < uint32(len(f.Sounds)):
		return printable(f.Sounds[w])
	case kind == op.Axis && w < 3:
		return "xyz"[w : w+1]
	}
	return strconv.Itoa(int(int32(w)))
}

// printable quotes a name unless it is one word of plain characters.
func printable(name string) string {
	if quoted := strconv.Quote(name); name == "" || len(quoted) != len(name)+2 || strings.Contains(name, " ") {
		return quoted
	}
	return name
}
