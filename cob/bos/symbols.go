package bos

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/cob"
)

// mark is a [cob.Statement] while the source is being compiled.
type mark struct {
	pc      int
	at      position
	implied bool
}

// signature is a [cob.Signature] while the source is being compiled.
type signature struct {
	locals     []string
	parameters int
}

// markStatement says that the next code is that of the statement which starts with a token.
func (c *compiler) markStatement(first token) { c.mark(mark{c.here(), first.at, false}) }

// markImplied says that the next code is what the end of a statement or a block stands for.
func (c *compiler) markImplied() { c.mark(mark{c.here(), c.last.at, true}) }

func (c *compiler) mark(m mark) {
	if last := len(c.marks) - 1; last >= 0 && c.marks[last].pc == m.pc { // that one has given no code
		c.marks = c.marks[:last]
	}
	c.marks = append(c.marks, m)
}

// symbols returns those of a source that has compiled. It leaves out files that hold only macros and statics.
func (c *compiler) symbols() cob.Symbols {
	s := cob.Symbols{Statics: c.statics.names}
	place := func(at position) cob.Position {
		file := c.files[at.file]
		i := slices.IndexFunc(s.Sources, func(source cob.Source) bool { return source.Name == file.name })
		if i < 0 {
			if file.lines == nil {
				file.lines = splitLines(file.text)
			}
			i = len(s.Sources)
			s.Sources = append(s.Sources, cob.Source{Name: file.name, Lines: file.lines})
		}
		return cob.Position{Source: i, Line: int(at.line), Column: int(at.column)}
	}
	for _, at := range c.pieces.at {
		s.Pieces = append(s.Pieces, place(at))
	}
	for i, script := range c.signatures {
		at := place(c.scripts.at[i])
		s.Scripts = append(s.Scripts, cob.Signature{Position: at, Locals: script.locals, Parameters: script.parameters})
	}
	s.Statements = make([]cob.Statement, 0, len(c.marks))
	for _, m := range c.marks {
		if m.pc < c.here() {
			statement := cob.Statement{PC: int32(m.pc), Position: place(m.at), Implied: m.implied}
			s.Statements = append(s.Statements, statement)
		}
	}
	return s
}
