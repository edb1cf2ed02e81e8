// Package logs reads the logs and states that other games write. docs/reference/dumps.md gives the rules.
//
// A file is a list of records: JSON values, CSV rows, or else lines. It is read once from end to end,
// to note where the records of each tick are and a digest of their text. A tick is parsed into a tree only
// when its text does not settle a comparison, so only one is in memory.
package logs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/kbot-replay/kbot-replay/replay/internal/fields"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// Input is a file, or a folder with a file for each tick.
type Input struct {
	Name  string
	Data  *io.SectionReader // nil for a folder
	Parts []Part            // of a folder
}

// File is an open dump. It is for one goroutine.
type File struct {
	Name    string
	Passes  []*Pass
	Title   []string   // the few lines above the first tick that are not compared
	Opening *tree.Node // what else stands outside the ticks; never nil

	// OpeningOrder is a digest of the order of the opening's lines, if those are text.
	OpeningOrder uint64

	LeftOut []string // what is not compared, for a reason that excuses it
	Doubts  []error  // what else is not compared
	Damage  error    // set if it is cut off

	options Options
	choice  *fields.Choice
	data    *io.SectionReader
	spools  []io.Closer
	parts   []entry // of a folder
	format  format
	*traits
	filter
	ticker
	layout
}

// format is one kind of dump.
type format interface {
	// next passes a record, and returns its text. The error is io.EOF after the last.
	next(c *cursor) (record, error)

	// tickKeys calls found with each key of a record that may be that of its tick.
	tickKeys(text string, found func(key, value string))

	// tickText returns what a record has under the key of the ticks, or "".
	tickText(text string) string

	// parse makes a tree of some records. It is good until the next call.
	parse(records []record) (tree.Node, error)
}

// traits is what is known of a file from its start. Its format shares it.
type traits struct {
	lister
	start   int64    // the offset of the first record
	outside []record // what the format has found outside the records, such as above a header
	seed    uint64   // a digest of what gives the records their meaning, such as a header
	tickKey string   // "" if there is none
	isTick  func(text string) bool
	rows    bool // a tick has several records, as a rule
	byLine  bool // nothing but the next record shows that one is whole
	derived bool // the game's hash follows from the rest
}

// record is a line, a CSV row or a JSON value.
type record struct {
	text      string
	line      int
	namesTick bool
}

// Read opens and indexes files that are to be compared. Where one alone leaves open how it is to be
// read, the others settle that. Their states hold only what is chosen. The caller must close them.
func Read(ctx context.Context, inputs []Input, o Options, chosen *fields.Choice) (files Files, err error) {
	defer func() {
		if err != nil {
			files.Close()
		}
	}()
	for _, in := range inputs {
		f := &File{Name: in.Name, options: o, choice: chosen.Clone()}
		files = append(files, f)
		if err := f.open(in); err != nil {
			return files, f.failed(err)
		}
	}
	steps := []func(context.Context) error{
		files.agree, files.passCommonStart, files.index,
		files.dropCutTicks, files.matchPasses, files.findChatter, files.finish,
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return files, err
		}
	}
	return files, nil
}

// Files are dumps that are read alike.
type Files []*File

// Close removes their temporary files.
func (files Files) Close() {
	for _, f := range files {
		f.index.close()
		for _, spool := range f.spools {
			spool.Close()
		}
	}
}

func (files Files) agree(context.Context) error {
	var logs []*textLog
	var tables []*csvDump
	for _, f := range files {
		switch format := f.format.(type) {
		case *textLog:
			logs = append(logs, format)
		case *csvDump:
			tables = append(tables, format)
			format.spellAs(tables[0])
		}
	}
	if err := files.chooseTicks(); err != nil {
		return err
	}
	agreeOnBase(logs)
	for _, f := range files {
		if f.IsHashLog() != files[0].IsHashLog() {
			if len(logs) < len(files) {
				return fmt.Errorf("of %s and %s, one is a hash log and one holds states; give two of a kind",
					files[0].Name, f.Name)
			}
			for _, log := range logs {
				log.hashes = false
			}
		}
	}
	return nil
}

// index returns the error of the first file that has one, whichever is found first. So a
// failure stops only the files after it.
func (files Files) index(ctx context.Context) error {
	const atOnce = 4
	var jobs errgroup.Group
	jobs.SetLimit(atOnce)
	errs := make([]error, len(files))
	for i, f := range files {
		own, stop := context.WithCancel(ctx)
		defer stop()
		ctx = own
		jobs.Go(func() error {
			errs[i] = f.failed(f.findTicks(own))
			if errs[i] != nil {
				stop()
			}
			return nil
		})
	}
	_ = jobs.Wait() // the errors are kept apart
	return cmp.Or(errs...)
}

// finish reads what stands outside the ticks, and checks that every flag has matched something.
func (files Files) finish(ctx context.Context) error {
	for _, f := range files {
		if err := f.readOpening(); err != nil {
			return f.failed(err)
		}
		f.noteLeftOut()
	}
	return cmp.Or(files.checkPatterns(), files.checkIDKey(ctx))
}

func (files Files) checkIDKey(ctx context.Context) error {
	if files[0].options.ID == "" {
		return nil
	}
	for _, f := range files {
		for e, err := range f.index.all() {
			if err == nil {
				_, err = f.state(e)
			}
			if err := cmp.Or(err, ctx.Err()); err != nil || f.metIDKey {
				return err
			}
		}
	}
	return fmt.Errorf("no record of %s has the key %q that --id-key names", files[0].Name, files[0].options.ID)
}

func (files Files) any(is func(*File) bool) bool { return slices.ContainsFunc(files, is) }

// lineError is something wrong with a line.
type lineError struct {
	line int
	error
}

func (e lineError) Unwrap() error { return e.error }

func errorAt(line int, format string, args ...any) error {
	return lineError{line, fmt.Errorf(format, args...)}
}

// failed puts the file's name, and the line if there is one, before an error that is not nil.
func (f *File) failed(err error) error {
	if at, ok := errors.AsType[lineError](err); ok {
		return fmt.Errorf("%s:%d: %w", f.Name, at.line, at.error)
	}
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return fmt.Errorf("%s: %w", f.Name, err)
}

// TickKey returns the key of its ticks, or "".
func (f *File) TickKey() string { return f.tickKey }

// HasTicks reports whether anything names its ticks. Otherwise they are only the positions of its
// records, from 0.
func (f *File) HasTicks() bool { return f.tickKey != "" || f.pattern != nil || f.parts != nil }

// IsHashLog reports whether it holds only a hash of each tick.
func (f *File) IsHashLog() bool {
	log, isText := f.format.(*textLog)
	return isText && log.hashes
}

// HasDerivedHash reports whether its hash is only a digest of its other values, as that of our
// own dump is.
func (f *File) HasDerivedHash() bool { return f.derived }
