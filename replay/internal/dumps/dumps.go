// Package dumps reads the states that other games write: JSON, CSV, hash logs and indented
// text. docs/dumps.md gives the rules.
//
// A file is read once from end to end. That checks all of it, and notes where each tick is and
// a digest of its state. A state is read again when it is wanted, so only one is in memory.
package dumps

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/kbot-replay/kbot-replay/replay/internal/choice"
	"github.com/kbot-replay/kbot-replay/replay/internal/seekable"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// Keys names those of a dump. Letter case does not count.
type Keys struct {
	Tick string // "" for tick, frame, turn or step
	ID   string // is tried before id

	// Orders is the member of a tick in whose lists rows may have the same id, or "".
	Orders string
}

// File is an open dump. It is for one goroutine.
type File struct {
	Name string

	// These are known once it has been indexed.
	Opening *tree.Node // what stands before the first tick; never nil
	LeftOut []string   // what is not compared
	Damage  error      // set if it is cut off

	format format
	data   *io.SectionReader
	spool  io.Closer // nil unless data is a copy
	choice *choice.Choice
	index
	lastOffset int64 // of the record that the file ends with
}

// format is one kind of dump.
type format interface {
	// read returns the record at a cursor, or io.EOF.
	read(c *cursor) (record, error)

	facts() *traits
}

// traits is what a format has found out from the start of its file.
type traits struct {
	tickKey  string // "" if there is none
	start    int    // the offset of the first record
	opening  tree.Node
	leftOut  []string
	byLine   bool // nothing but the next record shows that one is whole
	rowLines bool // each line is a row of its tick
	derived  bool // the game's hash follows from the rest
}

func (t *traits) facts() *traits { return t }

// record is the state of a tick, as one part of a file gives it.
type record struct {
	tick uint32
	root tree.Node
	once []tree.Node // what belongs to the opening, though it stands here

	replaced int // how many earlier states of the tick it holds besides
}

// headSize is how much of a file decides its kind.
const headSize = 1 << 20

// Open finds out what kind of dump a file is. The caller must close it.
func Open(name string, data *io.SectionReader, keys Keys) (*File, error) {
	f := &File{Name: name, data: data}
	head, err := f.decode()
	if err == nil {
		f.format, err = recognise(head, f.data, keys)
	}
	if err != nil {
		f.Close()
		return nil, f.failed(err)
	}
	return f, nil
}

// decode returns the head of the file's text. Records are found again by their offsets, so a
// file that is not its own text is copied.
func (f *File) decode() (head string, err error) {
	raw, err := io.ReadAll(io.NewSectionReader(f.data, 0, headSize))
	if err != nil {
		return "", err
	}
	decoder := unicode.BOMOverride(transform.Nop)
	if bytes.ContainsRune(raw, '\r') && !bytes.ContainsRune(raw, '\n') { // as a spreadsheet on a Mac saves it
		isReturn := runes.Predicate(func(r rune) bool { return r == '\r' })
		decoder = transform.Chain(decoder, runes.If(isReturn, runes.Map(func(rune) rune { return '\n' }), nil))
	}
	head, _, err = transform.String(decoder, string(raw))
	if err != nil || head == string(raw) {
		return head, err
	}
	decoder.Reset()
	text, err := seekable.Spool(transform.NewReader(io.NewSectionReader(f.data, 0, f.data.Size()), decoder))
	if err == nil {
		f.data, f.spool = text.SectionReader, text
	}
	return head, err
}

// Starts reports whether some bytes may be the start of a dump.
func Starts(start []byte, keys Keys) bool {
	f, err := Open("", io.NewSectionReader(bytes.NewReader(start), 0, int64(len(start))), keys)
	if err == nil {
		f.Close()
	}
	return err == nil || errors.Is(err, errCutOff)
}

func recognise(head string, data *io.SectionReader, keys Keys) (format, error) {
	content := strings.TrimLeft(head, " \t\r\n")
	line := 1 + strings.Count(head[:len(head)-len(content)], "\n")
	if content == "" {
		return nil, errors.New("it is empty")
	}
	if startsJSON.MatchString(content) {
		return recogniseJSON(data, len(head)-len(content), keys)
	}
	whole := int64(len(head)) == data.Size()
	if end := strings.LastIndexByte(head, '\n'); !whole && end >= 0 {
		head = head[:end+1]
	}
	if !strings.ContainsRune(head, 0) {
		for _, try := range []func(string, bool, Keys) (format, error){recogniseCSV, recogniseHashLog, recogniseText} {
			if found, err := try(head, whole, keys); found != nil || err != nil {
				return found, err
			}
		}
	}
	first, _, _ := strings.Cut(content, "\n")
	return nil, errorAt(line, "it is neither a replay nor a wire capture, nor a dump of a known kind: "+
		"it starts %.40q; if it is CSV, --tick-key names its column of ticks", strings.TrimSpace(first))
}

// Close removes its temporary files.
func (f *File) Close() {
	if f.spool != nil {
		f.spool.Close()
	}
	f.closeFile()
}

// lineError is something wrong with a line.
type lineError struct {
	line int
	error
}

func (e lineError) Unwrap() error { return e.error }

func errorAt(line int, format string, args ...any) error {
	return lineError{line, fmt.Errorf(format, args...)}
}

// failed puts the file's name, and the line if there is one, before an error.
func (f *File) failed(err error) error {
	if at, ok := errors.AsType[lineError](err); ok {
		return fmt.Errorf("%s:%d: %w", f.Name, at.line, at.error)
	}
	if errors.Is(err, context.Canceled) {
		return err
	}
	return fmt.Errorf("%s: %w", f.Name, err)
}

// TickKey returns the key of its ticks, or "".
func (f *File) TickKey() string { return f.format.facts().tickKey }

// IsHashLog reports whether it holds only a hash of each tick.
func (f *File) IsHashLog() bool {
	_, is := f.format.(*hashLog)
	return is
}

// HasDerivedHash reports whether its hash is only a digest of its other values, as that of our
// own dump is.
func (f *File) HasDerivedHash() bool { return f.format.facts().derived }

// Agree has some files that are to be compared read alike, where one alone leaves it open how.
func Agree(files ...*File) error {
	var logs []*hashLog
	var tables []*csvDump
	rowLines := false
	for _, f := range files {
		if f.IsHashLog() != files[0].IsHashLog() {
			return fmt.Errorf("of %s and %s, one is a hash log and one holds states; give two of a kind",
				files[0].Name, f.Name)
		}
		switch format := f.format.(type) {
		case *hashLog:
			logs = append(logs, format)
		case *csvDump:
			tables = append(tables, format)
			format.spellAs(tables[0])
		case *jsonDump:
			rowLines = rowLines || format.rowLines
		}
	}
	for _, f := range files {
		if format, ok := f.format.(*jsonDump); ok && format.hasIDs {
			format.rowLines = rowLines
		}
	}
	agreeOnBase(logs)
	return nil
}
