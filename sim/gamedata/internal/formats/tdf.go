package formats

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
)

// maxProblems keeps a file that is not TDF at all from burying the others' messages.
const maxProblems = 20

// Problem is a mistake that the parser recovered from.
type Problem struct {
	Line    int
	Message string
	Lost    bool // part of the file is missing or was not read
}

// TDFParser parses files against one budget.
type TDFParser struct {
	// MaxEntries bounds the sections and fields of all files together.
	MaxEntries int
	// Quotes lets a value stand in double quotes, as in Spring. It may then hold a semicolon.
	Quotes  bool
	entries int
	spare   [tdf.MaxDepth + 2][]tdf.Field // by depth, storage for the fields of an open section
}

// Parse returns a nameless section that holds the file's sections. It recovers
// from every mistake of syntax, and fails only when the file passes a limit.
func (p *TDFParser) Parse(file string, data []byte) (*tdf.Section, []Problem, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", file, err)
	}
	s := scanner{spare: p.spare[:], line: 1, quotes: p.Quotes, open: []*tdf.Section{{Place: tdf.Place{File: file}}}}
	s.rest = s.blankComments(s.cutAtNUL(data))
	for s.skipSpace(); s.rest != ""; s.skipSpace() {
		if s.step() {
			p.entries++
		}
		if p.entries > p.MaxEntries {
			return nil, nil, fmt.Errorf("%s:%d: the game has more than %d sections and keys, which is the limit",
				file, s.line, p.MaxEntries)
		}
		if len(s.open)-1 > tdf.MaxDepth {
			return nil, nil,
				fmt.Errorf("%s:%d: sections nest more than %d deep, which is the limit; look for a missing }",
					file, s.line, tdf.MaxDepth)
		}
	}
	for len(s.open) > 1 {
		s.lose(s.top().Line, "[%.40s] has no closing }; the file may be cut off", s.top().Name)
		s.close()
	}
	return s.open[0], s.problems, nil
}

type scanner struct {
	rest     string
	line     int
	open     []*tdf.Section // the root, then each section that awaits its }
	spare    [][]tdf.Field
	problems []Problem
	anyField bool
	quotes   bool
}

func (s *scanner) report(line int, format string, found ...string) {
	if len(s.problems) < maxProblems {
		s.problems = append(s.problems, problem(line, format, found))
	} else if len(s.problems) == maxProblems {
		// A file that has yielded a key is text with many slips, not damage.
		if s.anyField {
			s.problems = append(s.problems, Problem{line, "the file has more mistakes, which are not listed", false})
		} else {
			s.problems = append(s.problems, Problem{line, "too many mistakes to list; is this a TDF file?", true})
		}
	}
}

func (s *scanner) lose(line int, format string, found ...string) {
	p := problem(line, format, found)
	p.Lost = true
	s.problems = append(s.problems, p)
}

func problem(line int, format string, found []string) Problem {
	if len(found) > 0 {
		format = fmt.Sprintf(format, found[0])
	}
	return Problem{Line: line, Message: format}
}

// cutAtNUL ends the text at a NUL, as the game does.
func (s *scanner) cutAtNUL(data []byte) []byte {
	before, after, _ := bytes.Cut(data, []byte{0})
	if len(bytes.Trim(after, "\x00"+space)) > 0 {
		s.lose(1+bytes.Count(before, []byte("\n")), "a NUL byte ends the text here; save the file as plain text")
	}
	return before
}

// blankComments replaces each comment by a space, and keeps its line breaks.
// Every line break comes out as one LF, and a no-break space, which comes of
// pasting from a web page, as a plain one.
func (s *scanner) blankComments(data []byte) string {
	rest := strings.ReplaceAll(strings.ReplaceAll(string(data), "\r\n", "\n"), "\r", "\n")
	rest = strings.ReplaceAll(rest, "\u00a0", " ")
	var out strings.Builder
	out.Grow(len(rest))
	for {
		before, after, found := strings.Cut(rest, "/")
		out.WriteString(before)
		switch {
		case !found:
			return out.String()
		case strings.HasPrefix(after, "/"):
			rest = after[indexOrEnd(after, "\n"):]
		case strings.HasPrefix(after, "*"):
			var comment string
			comment, rest, found = strings.Cut(after[1:], "*/")
			if !found {
				s.report(1+strings.Count(out.String(), "\n"), "this /* has no */, so the rest of the file is a comment")
			}
			out.WriteString(" " + strings.Repeat("\n", strings.Count(comment, "\n")))
		default:
			out.WriteByte('/')
			rest = after
		}
	}
}

// space includes the Ctrl-Z with which old editors end a file.
const space = " \t\n\v\f\x1a"

func indexOrEnd(s, chars string) int {
	if i := strings.IndexAny(s, chars); i >= 0 {
		return i
	}
	return len(s)
}

func isSpace(c byte) bool { return c <= ' ' && strings.IndexByte(space, c) >= 0 }

// take consumes n bytes and returns them without surplus white space.
func (s *scanner) take(n int) string {
	taken := s.passSpace(s.rest[:n])
	s.rest = s.rest[n:]
	plain := 0
	for plain < len(taken) && !isSpace(taken[plain]) {
		plain++
	}
	if plain == len(taken) {
		return taken
	}
	single := make([]byte, 0, len(taken))
	for taken != "" {
		if !isSpace(taken[0]) {
			single = append(single, taken[0])
			taken = taken[1:]
			continue
		}
		taken = s.passSpace(taken)
		if taken != "" {
			single = append(single, ' ')
		}
	}
	return string(single)
}

// passSpace returns text without its leading white space, whose lines it counts.
func (s *scanner) passSpace(text string) string {
	for ; text != "" && isSpace(text[0]); text = text[1:] {
		if text[0] == '\n' {
			s.line++
		}
	}
	return text
}

func (s *scanner) skipSpace() { s.rest = s.passSpace(s.rest) }

func (s *scanner) accept(token string) bool {
	var ok bool
	s.rest, ok = strings.CutPrefix(s.rest, token)
	return ok
}

func (s *scanner) top() *tdf.Section { return s.open[len(s.open)-1] }

func (s *scanner) close() {
	s.spare[len(s.open)-1] = s.top().Fields[:0]
	s.top().SortFields()
	s.open = s.open[:len(s.open)-1]
}

// step consumes at least one byte, and reports whether it met a section or a field.
func (s *scanner) step() bool {
	switch {
	case s.accept(";"):
	case s.accept("["):
		s.section()
		return true
	case s.accept("{"):
		s.report(s.line, "this { follows no [name]; ignoring it")
	case s.accept("}"):
		if len(s.open) > 1 {
			s.close()
		} else {
			s.report(s.line, "this } closes no section; ignoring it")
		}
	default:
		return s.field()
	}
	return false
}

func (s *scanner) section() {
	section := &tdf.Section{Place: tdf.Place{File: s.top().File, Line: s.line}}
	section.Name = tdf.Lower(s.take(indexOrEnd(s.rest, "]{\n")))
	if !s.accept("]") {
		s.report(section.Line, "[%.40s has no closing ]", section.Name)
	}
	s.skipSpace()
	if !s.accept("{") {
		s.report(section.Line, "[%.40s] is not followed by {", section.Name)
		if strings.HasPrefix(s.rest, "[") {
			return // a heading without a body must not swallow the sections after it
		}
	}
	s.top().Sections = append(s.top().Sections, section)
	section.Fields = s.spare[len(s.open)]
	s.open = append(s.open, section)
}

func (s *scanner) field() bool {
	line := s.line
	key := s.take(indexOrEnd(s.rest, "=;{}[\n"))
	s.skipSpace()
	if !s.accept("=") {
		s.report(line, "found %.40q where key=value; or a [section] belongs; ignoring it", key)
		return false
	}
	value := s.value()
	if !s.accept(";") {
		s.report(line, "the value of %.40q has no ; after it; ending it with its line", key)
	}
	if len(s.open) == 1 {
		s.report(line, "%.40q is outside every section; ignoring it", key)
		return false
	}
	s.anyField = true
	s.top().Fields = append(s.top().Fields, tdf.Field{Key: tdf.Lower(key), Value: value, Line: line})
	return true
}

// quoted matches a value in quotes, up to its semicolon.
var quoted = regexp.MustCompile(`^[ \t]*"[^\n"]*"[ \t]*;`)

func (s *scanner) value() string {
	if s.quotes && strings.HasPrefix(strings.TrimLeft(s.rest, " \t"), `"`) {
		if whole := quoted.FindString(s.rest); whole != "" {
			return strings.Trim(s.take(len(whole)-len(";")), `" `)
		}
	}
	return s.take(valueLength(s.rest))
}

// valueLength finds the end of the value at the start of s. A value may span
// lines, as yard maps do, but where its ; is missing it stops short of the next
// assignment, section or closing brace.
func valueLength(s string) int {
	first := indexOrEnd(s, ";\n")
	if first < len(s) && s[first] == ';' {
		return first
	}
	if line := strings.TrimRight(s[:first], space); strings.HasSuffix(line, "}") {
		return len(strings.TrimRight(line, "}"+space))
	}
	end := first + indexOrEnd(s[first:], ";={}[")
	if end < len(s) && s[end] == '=' {
		return strings.LastIndexByte(s[:end], '\n')
	}
	return end
}
