package edits

import (
	"bytes"
	"cmp"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"path"
	"slices"
	"sort"
	"strconv"
	"strings"
)

// file is one side's version of a file.
type file struct {
	path  string
	text  []byte
	scope string // the import path of its package on side b

	// Of a Go file.
	packageNames map[string]string // by import path
	syntax       *ast.File
	words        []word
	origin       *file // from which the text has been cut, and whose imports it needs; nil for a real file
}

// word is a token. On side a, its text is the name that b has for the same thing.
type word struct {
	from, to int
	text     string
	isName   bool
}

func (f *file) parse() (err error) {
	files := token.NewFileSet()
	f.syntax, err = parser.ParseFile(files, f.path, f.text, parser.SkipObjectResolution)
	if err != nil {
		return err
	}
	var s scanner.Scanner
	s.Init(files.File(f.syntax.FileStart), f.text, nil, 0)
	for at, kind, text := s.Scan(); kind != token.EOF; at, kind, text = s.Scan() {
		if text == "" {
			text = kind.String()
		}
		if kind != token.SEMICOLON {
			f.words = append(f.words, word{f.offset(at), f.offset(at) + len(text), text, kind == token.IDENT})
		}
	}
	return nil
}

func (f *file) offset(at token.Pos) int { return int(at - f.syntax.FileStart) }

func (f *file) between(from, to token.Pos) span { return span{f, f.offset(from), f.offset(to)} }

func (f *file) spanOf(node ast.Node) span { return f.between(node.Pos(), node.End()) }

func (f *file) lineAt(offset int) int { return 1 + bytes.Count(f.text[:offset], []byte("\n")) }

// nameOf returns the name that an import declares.
func (f *file) nameOf(spec *ast.ImportSpec) string {
	importPath, _ := strconv.Unquote(spec.Path.Value) // it has been parsed
	if spec.Name != nil {
		return spec.Name.Name
	}
	return cmp.Or(f.packageNames[importPath], path.Base(importPath))
}

// span is a range of the bytes of a file.
type span struct {
	file     *file
	from, to int
}

// start and end return the empty spans at each end.
func (s span) start() span { return span{s.file, s.from, s.from} }
func (s span) end() span   { return span{s.file, s.to, s.to} }

// upTo returns the span from the end of one to the start of another.
func (s span) upTo(next span) span { return span{s.file, s.to, next.from} }

func (s span) holds(other span) bool {
	return s.file == other.file && s.from <= other.from && other.to <= s.to
}

// words returns those within the span. A change to one is a change to the file's.
func (s span) words() []word {
	all := s.file.words
	first := sort.Search(len(all), func(i int) bool { return all[i].from >= s.from })
	return all[first:sort.Search(len(all), func(i int) bool { return all[i].from >= s.to })]
}

func (s span) texts() []string { return textsOf(s.words()) }

func textsOf(words []word) (texts []string) {
	for _, w := range words {
		texts = append(texts, w.text)
	}
	return texts
}

func sameWord(a, b word) bool { return a.text == b.text }

func (s span) equal(other span) bool { return slices.EqualFunc(s.words(), other.words(), sameWord) }

// String returns the text, with the names of side b.
func (s span) String() string {
	var text strings.Builder
	done := s.from
	for _, w := range s.words() {
		if w.isName {
			text.Write(s.file.text[done:w.from])
			text.WriteString(w.text)
			done = w.to
		}
	}
	text.Write(s.file.text[done:s.to])
	return text.String()
}

func (s span) lines() (lines []span) {
	from := s.from
	for line := range bytes.Lines(s.file.text[s.from:s.to]) {
		lines = append(lines, span{s.file, from, from + len(line)})
		from += len(line)
	}
	return lines
}

// commonEnds returns how many words two spans share at their starts, and how many more at their ends.
func commonEnds(a, b []word) (prefix, suffix int) {
	shorter := min(len(a), len(b))
	for prefix < shorter && sameWord(a[prefix], b[prefix]) {
		prefix++
	}
	for prefix+suffix < shorter && sameWord(a[len(a)-1-suffix], b[len(b)-1-suffix]) {
		suffix++
	}
	return prefix, suffix
}

// place returns where the span is, with the line at which it first differs from the other side's.
func (s span) place(other span) Place {
	words := s.words()
	if len(words) == 0 {
		line := s.file.lineAt(s.from)
		return Place{s.file.path, line, line, line}
	}
	common, _ := commonEnds(words, other.words())
	differing := words[min(common, len(words)-1)]
	first, last := s.file.lineAt(words[0].from), s.file.lineAt(words[len(words)-1].from)
	return Place{s.file.path, s.file.lineAt(differing.from), first, last}
}
