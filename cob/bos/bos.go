// Package bos compiles BOS, the language of Total Annihilation's unit scripts,
// to COB. It emits the same words as the compiler that most mods were built
// with, so it folds no constants and evaluates both sides of && and ||.
package bos

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/fixed"
)

// Limits on one compilation, besides those of the COB format.
const (
	maxSourceBytes  = 8 << 20 // counting a file each time it is included
	maxTokens       = 1 << 19 // read from files or produced by macros
	maxIncludes     = 1024
	maxIncludeDepth = 32
	maxMacroDepth   = 64
	maxNesting      = 256 // of statements and expressions
	maxWarnings     = 100
)

// Options adjust a compilation. The zero value is ready to use.
type Options struct {
	// Linear is the value of [1]. Zero means 65536, one world unit; the
	// original game's scripts were built with 163840.
	Linear int32
	// Angular is the value of <1>. Zero means 182.
	Angular fixed.Num
	// Include lists folders to search, after that of the including file.
	Include []string
	// Symbols, if not nil, receives the lines and names of a source that compiles.
	Symbols *cob.Symbols
	// Tokens, if not nil, is raised by the number of tokens read, which measures the work done.
	Tokens *int
	// Cache, if not nil, is shared with other compilations from the same files.
	Cache *Cache
}

// Diagnostic is an error or a warning about a place in the source. Lines and
// columns count from 1, and a column is a character.
type Diagnostic struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Message string `json:"message"`

	cause error
}

// ErrTooLong is what a [Diagnostic] wraps when the source, with its macros
// expanded, passes the limit. Finding that out takes a while, so a caller with
// many sources may prefer not to go on.
var ErrTooLong = errors.New("the source is too long")

// Unwrap returns [ErrTooLong] or nil.
func (d Diagnostic) Unwrap() error { return d.cause }

// Error gives "file:line:column: message", which is safe to print on a terminal.
func (d Diagnostic) Error() string {
	file := d.File
	if strings.ContainsFunc(file, func(r rune) bool { return !strconv.IsPrint(r) }) {
		file = strconv.Quote(file)
	}
	return fmt.Sprintf("%s:%d:%d: %s", file, d.Line, d.Column, d.Message)
}

// Compile compiles the named file, reading it and what it includes from fsys.
// It stops at the first mistake in the source and returns that as a
// [Diagnostic]. Warnings are about code that compiles but may not do what its
// author meant.
func Compile(fsys fs.FS, name string, opts Options) (f *cob.File, warnings []Diagnostic, err error) {
	c, err := compile(fsys, name, opts, habits{})
	if err != nil {
		return nil, c.warnings, err
	}
	if opts.Symbols != nil {
		*opts.Symbols = c.symbols()
	}
	return &c.file, c.warnings, nil
}

func (o Options) withDefaults() Options {
	o.Linear = cmp.Or(o.Linear, fixed.One)
	o.Angular = cmp.Or(o.Angular, 182*fixed.One)
	if o.Cache == nil {
		o.Cache = NewCache()
	}
	return o
}

// compile returns a compiler that has run, even with an error.
func compile(fsys fs.FS, name string, opts Options, h habits) (*compiler, error) {
	log := &journal{}
	opts = opts.withDefaults()
	pre := newPreprocessor(fsys, opts, log)
	source, err := pre.read(name)
	if err != nil {
		return newCompiler(nil, opts, log), err
	}
	end := pre.process(source, 0)
	if opts.Tokens != nil {
		*opts.Tokens += pre.tokens
	}
	if len(pre.out) == 0 {
		log.warn(end.at, "the source holds no code")
	}
	pre.out = append(pre.out, end)
	c := newCompiler(pre.out, opts, log)
	c.habits, c.literals, c.marks = h, opts.Cache.literals[:0], opts.Cache.marks[:0]
	if pre.macros["TAK"] != nil {
		c.file.Version = 6
	}
	c.program()
	opts.Cache.tokens, opts.Cache.literals, opts.Cache.marks = pre.out, c.literals, c.marks
	return c, c.err
}

type sourceFile struct {
	name, text string
	size       int      // of the file, in bytes
	lines      []string // nil until symbols need them
}

// position is a place in a source. Its file is an index into journal.files.
type position struct{ file, line, column int32 }

// journal keeps the warnings and the first error. Once there is an error, every
// source of tokens reads as ended, so no caller needs to pass it up.
type journal struct {
	files      []*sourceFile // one for each time that a file is read
	macroNames []string      // to suggest in place of a misspelt name
	warnings   []Diagnostic
	err        error
}

func (j *journal) diagnostic(at position, format string, args ...any) Diagnostic {
	return Diagnostic{
		File:    j.files[at.file].name,
		Line:    int(at.line),
		Column:  int(at.column),
		Message: fmt.Sprintf(format, args...),
	}
}

func (j *journal) fail(at position, format string, args ...any) {
	if j.err == nil {
		j.err = j.diagnostic(at, format, args...)
	}
}

func (j *journal) warn(at position, format string, args ...any) {
	if j.err == nil && len(j.warnings) < maxWarnings {
		j.warnings = append(j.warnings, j.diagnostic(at, format, args...))
	}
}
