// Package logs reads and compares the logs that other games write: text, CSV or JSON.
// docs/reference/dumps.md gives the rules.
//
// A log is a list of records: JSON values, CSV rows, or else lines. [Read] goes through it once, and indexes
// where the records of each tick are, with a digest of their text. A tick is parsed into a tree only when the
// digests differ, so only one tick is in memory at a time.
//
// The steps of [Read], in order:
//
//	open.go, folder.go  decompress and decode the text, and detect its format
//	tick_key.go         choose the key that holds the tick, from a sample of the records
//	records.go          split the text into records, and apply --skip and --mask
//	tick.go             read the tick of each record
//	scan.go, index.go   group the records by tick, and index the ticks
//	cutoff.go           drop a last tick that is cut off
//	passes.go           handle ticks that go back
//	chatter.go          set aside messages that only one log has
//	opening.go          read what precedes the first tick
//	options.go          list what was left out
//
// Then, for the ticks that are compared:
//
//	state.go                    parse a tick into a tree, and compare two ticks
//	text*.go, json*.go, csv.go  parse each format
//	align*.go                   pair up lines, and rows that have no ids
//	excerpt.go, leads.go        show a difference, and suggest its cause
//	lines.go                    show two ticks side by side
package logs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay/internal/fields"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// Input is a log to read: a file, or a folder with one file for each tick.
type Input struct {
	Name  string
	Data  *io.SectionReader // nil for a folder
	Parts []Part            // the files of a folder
}

// File is an open log. It is not safe for concurrent use.
type File struct {
	Name    string
	Passes  []*Pass
	Title   []string   // the few lines above the first tick that are not compared
	Opening *tree.Node // everything else outside the ticks; never nil

	// OpeningOrder is a hash of the order of the opening's lines, for a text log.
	OpeningOrder uint64

	LeftOut []string // what is not compared, and does not keep the logs from being the same
	Doubts  []error  // what is not compared, and so makes the result partial
	Damage  error    // set if the log is cut off

	options   Options
	filter    *fields.Filter
	data      *io.SectionReader // the decoded text
	tempFiles []io.Closer
	parts     []entry // for a folder, one entry for each file
	format    format
	textLog   *textLog                // the format if it is text, and otherwise nil
	matched   map[*regexp.Regexp]bool // the --skip and --mask patterns that have matched
	chatter   chatter
	*traits
	tickReader
	scanResult
}

// format reads the records of one kind of log: [textLog], [jsonLog] or [csvLog].
type format interface {
	// next reads the record at the cursor. It returns io.EOF after the last one.
	next(c *cursor) (record, error)

	// tickCandidates calls found with each key of a record that could hold the tick.
	tickCandidates(text string, found func(key, value string))

	// tickText returns a record's value for the tick key, or "".
	tickText(text string) string

	// parse makes a tree of some records. The tree is valid until the next call.
	parse(records []record) (tree.Node, error)
}

// traits is what has been detected from the start of a log. A File and its format share it.
type traits struct {
	rowKeyer
	dialect      *dialect // plainText unless a known game wrote the log
	dataStart    int64    // the offset of the first record
	outside      []record // text that belongs to no record, such as lines above a CSV header
	headerDigest uint64   // of a CSV header; the digest of each tick starts from it
	tickKey      string   // "" if there is none
	hexTicks     bool     // ticks are hexadecimal even without 0x
	multiRecord  bool     // a tick usually has several records
	lineBased    bool     // records end at a line break, so a last one may be cut off and still parse
	derivedHash  bool     // see [File.HasDerivedHash]
}

// Read opens and indexes logs that are to be compared. They are read together, so that where one is
// ambiguous the others decide. Their states hold only the fields that pass the filter. The caller must
// close the result.
func Read(ctx context.Context, inputs []Input, o Options, filter *fields.Filter) (files Files, err error) {
	defer func() {
		if err != nil {
			files.Close()
		}
	}()
	for _, in := range inputs {
		f := &File{Name: in.Name, options: o, filter: filter.Clone()}
		files = append(files, f)
		if err := f.open(in); err != nil {
			return files, f.wrapErr(err)
		}
	}
	steps := []func(context.Context) error{
		files.agreeOnFormat, files.skipCommonStart, files.scanAll,
		files.dropCutTicks, files.matchPasses, files.findChatter, files.finish,
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return files, err
		}
	}
	return files, nil
}

// Files are logs that were read together, with the same settings.
type Files []*File

// Close removes their temporary files.
func (files Files) Close() {
	for _, f := range files {
		f.index.close()
		for _, spool := range f.tempFiles {
			spool.Close()
		}
	}
}

// agreeOnFormat makes the choices that must be the same for all the logs: how columns are spelt, which key
// holds the tick, and whether they are hash logs.
func (files Files) agreeOnFormat(context.Context) error {
	var texts []*textLog
	var firstCSV *csvLog
	for _, f := range files {
		switch format := f.format.(type) {
		case *textLog:
			texts = append(texts, format)
		case *csvLog:
			firstCSV = cmp.Or(firstCSV, format)
			format.matchColumnCase(firstCSV)
		}
	}
	if err := files.chooseTickKeys(); err != nil {
		return err
	}
	agreeOnBase(texts)
	odd := slices.IndexFunc(files, func(f *File) bool { return f.IsHashLog() != files[0].IsHashLog() })
	if odd < 0 {
		return nil
	}
	if len(texts) < len(files) {
		return fmt.Errorf("of %s and %s, one is a hash log and one holds states; give two of a kind",
			files[0].Name, files[odd].Name)
	}
	for _, log := range texts {
		log.isHashLog = false
	}
	return nil
}

// finish reads each log's opening, and checks that every flag has matched something.
func (files Files) finish(ctx context.Context) error {
	for _, f := range files {
		if err := f.readOpening(); err != nil {
			return f.wrapErr(err)
		}
		f.noteLeftOut()
	}
	return cmp.Or(files.checkPatterns(), files.checkIDKey(ctx))
}

// checkIDKey returns an error if no record has the key that --id-key names.
func (files Files) checkIDKey(ctx context.Context) error {
	if files[0].options.IDKey == "" {
		return nil
	}
	for _, f := range files {
		for e, err := range f.index.all() {
			if err == nil {
				_, err = f.state(e)
			}
			if err := cmp.Or(err, ctx.Err()); err != nil || f.foundIDKey {
				return err
			}
		}
	}
	return fmt.Errorf("no record of %s has the key %q that --id-key names", files[0].Name, files[0].options.IDKey)
}

func (files Files) any(is func(*File) bool) bool { return slices.ContainsFunc(files, is) }

// lineError is an error at a line of a log.
type lineError struct {
	line int
	error
}

func (e lineError) Unwrap() error { return e.error }

func errorAt(line int, format string, args ...any) error {
	return lineError{line, fmt.Errorf(format, args...)}
}

// wrapErr prefixes an error with the log's name, and with the line if it has one. It returns nil for nil.
func (f *File) wrapErr(err error) error {
	if at, ok := errors.AsType[lineError](err); ok {
		return fmt.Errorf("%s:%d: %w", f.Name, at.line, at.error)
	}
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return fmt.Errorf("%s: %w", f.Name, err)
}

// TickKey returns the key that holds the tick, or "".
func (f *File) TickKey() string { return f.tickKey }

// HasTicks reports whether the log numbers its ticks. If not, a record's position, from 0, serves as its tick.
func (f *File) HasTicks() bool { return f.tickKey != "" || f.pattern != nil || f.parts != nil }

// IsText reports whether the log is lines of text, and not CSV or JSON.
func (f *File) IsText() bool { return f.textLog != nil }

// IsHashLog reports whether the log holds only a hash for each tick.
func (f *File) IsHashLog() bool { return f.textLog != nil && f.textLog.isHashLog }

// HasDerivedHash reports whether the log's hash is computed from its other values, as in the output of
// kbot-replay dump.
func (f *File) HasDerivedHash() bool { return f.derivedHash }
