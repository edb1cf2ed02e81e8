package logs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
)

// chatter is the lines that only one of two files has, and whose like the other never has, such as a warning
// on one machine. They are not compared, so the files are not proved the same.
type chatter struct {
	kinds    map[uint64]bool // by shape
	examples []record        // the first of each kind that starts a run
	shapes   map[uint64]bool // of all the file's lines; nil until they are wanted
}

func (c *chatter) has(r record) bool { return c.kinds != nil && c.kinds[shapeOf(r.text)] }

// numberInLine matches what may vary among lines of one kind, or be hard to type.
var numberInLine = regexp.MustCompile(`-?\w*\d\w*|\b[0-9a-fA-F]{2,}\b|[^ -~]+`)

func (c *chatter) doubts(name string) (doubts []error) {
	const mostKinds, longest = 3, 60
	for i, r := range c.examples {
		if i == mostKinds {
			return append(doubts,
				fmt.Errorf("%s has %s of such lines", name, words.Count(len(c.examples)-i, "more kind")))
		}
		var pattern []string
		for _, part := range numberInLine.Split(fmt.Sprintf("%.*s", longest, strings.TrimSpace(r.text)), -1) {
			pattern = append(pattern, regexp.QuoteMeta(part))
		}
		doubts = append(doubts, fmt.Errorf("only %s has lines like its line %d, %.80q, and they were not compared; "+
			"%s leaves them out", name, r.line, r.text, words.Command("--skip", strings.Join(pattern, `.+`))))
	}
	return doubts
}

// maxShapes bounds the kinds of line that are kept of a file. One with more is taken to have every kind.
const maxShapes = 1 << 20

// lacks reports whether the file has no line like a record.
func (f *File) lacks(r record) (bool, error) {
	if f.chatter.shapes == nil {
		f.chatter.shapes = map[uint64]bool{}
		start, err := f.firstRecord()
		for s := f.streamFrom(start); err == nil && len(f.chatter.shapes) < maxShapes; {
			var own record
			own, err = s.next()
			f.chatter.shapes[shapeOf(own.text)] = true
		}
		if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, errCutOff) {
			return false, f.failed(err)
		}
	}
	return len(f.chatter.shapes) < maxShapes && !f.chatter.shapes[shapeOf(r.text)], nil
}

// valueLine matches a line that gives a value and no message.
var valueLine = regexp.MustCompile(`^(?:- .*|\S+|(?:[\w.]+ ?[:=] ?\S*[ ,;]*)+)$`)

// isMessage reports whether a record could start some chatter. A row, a value or a part of a block is state.
func (f *File) isMessage(r record) bool {
	switch format := f.format.(type) {
	case *textLog:
		if format.dialect != &plainText {
			return startOf(r.text, format.dialect.optional) != ""
		}
		return format.isOutermost(r.text) && !strings.Contains(r.text, `{"`) &&
			!valueLine.MatchString(format.withoutTick(r.text))
	case *csvDump:
		return len(format.split(r.text)) <= 1
	}
	return r.text[0] != '{' && !startsJSON.MatchString(r.text)
}

// markChatter takes a record that the other file does not have in its place, and reports whether it is chatter.
// Any line may follow chatter, as the lines of a stack do.
func (f *File) markChatter(r record, other *File, follows bool) (bool, error) {
	isMessage := f.isMessage(r)
	if !isMessage && (!follows || r.text[0] > ' ') {
		return false, nil
	}
	if lacks, err := other.lacks(r); !lacks || f.chatter.has(r) {
		return lacks, err
	}
	if f.chatter.kinds == nil {
		f.chatter.kinds = map[uint64]bool{}
	}
	f.chatter.kinds[shapeOf(r.text)] = true
	if isMessage {
		f.chatter.examples = append(f.chatter.examples, record{text: strings.Clone(r.text), line: r.line})
	}
	return true, nil
}

// sift marks the chatter among two lists of records. Unless it is to look at all, it stops at the first other
// difference.
func (files Files) sift(records [2][]record, all bool) (found bool, err error) {
	follows := false
	for _, p := range alignRecords(files, records) {
		side := 0
		if p.at[0] < 0 {
			side = 1
		}
		if p.at[1-side] < 0 {
			follows, err = files[side].markChatter(records[side][p.at[side]], files[1-side], follows)
		} else {
			follows = false
		}
		found = found || follows
		if err != nil || !all && !follows && !p.equal {
			break
		}
	}
	return found, err
}

// findChatter goes through two files up to their first other difference.
func (files Files) findChatter(ctx context.Context) error {
	if len(files) != 2 {
		return nil
	}
	before := len(files[0].chatter.kinds) + len(files[1].chatter.kinds)
	err := files.siftTicks(ctx)
	if err != nil || len(files[0].chatter.kinds)+len(files[1].chatter.kinds) == before {
		return err
	}
	return files.index(ctx)
}

func (files Files) siftTicks(ctx context.Context) error {
	a, b := files[0], files[1]
	for key := max(a.Passes[0].key(a.Passes[0].First), b.Passes[0].key(b.Passes[0].First)); ; key++ {
		ofA, inA, errA := a.index.from(key)
		ofB, inB, errB := b.index.from(key)
		if err := cmp.Or(errA, errB); err != nil || !inA && !inB {
			return err
		}
		switch {
		case inA && inB && ofA.key() == ofB.key() && ofA.digest == ofB.digest:
			key = ofA.key()
			continue
		case !a.HasTicks():
			return files.siftLines(ctx, [2]entry{ofA, ofB})
		case !inB || inA && ofA.key() < ofB.key():
			key, ofB = ofA.key(), entry{}
		case !inA || ofB.key() < ofA.key():
			key, ofA = ofB.key(), entry{}
		default:
			key = ofA.key()
		}
		if goOn, err := files.siftTick([2]entry{ofA, ofB}); !goOn || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
	}
}

// siftTick reports whether two ticks have no difference but chatter, and may have some.
func (files Files) siftTick(entries [2]entry) (goOn bool, err error) {
	var records [2][]record
	mayChatter := false
	for side, f := range files {
		records[side], err = f.records(entries[side].span)
		if err != nil {
			return false, f.failed(err)
		}
		_, isText := f.format.(*textLog)
		mayChatter = mayChatter || isText || len(records[side]) > len(records[1-side])
	}
	if same, err := sameStates(files[0], files[1], entries[0], entries[1]); same || err != nil {
		return same, err
	}
	if _, err := files.sift(records, true); err != nil {
		return false, err
	}
	if entries[0].size == 0 || entries[1].size == 0 { // the other side may keep only some ticks
		_, regularA := files[0].Stride()
		_, regularB := files[1].Stride()
		return mayChatter && (!regularA || !regularB || files[0].stride != files[1].stride), nil
	}
	return sameStates(files[0], files[1], entries[0], entries[1])
}

// linesAhead is how many records of files with no ticks are aligned at a difference.
const linesAhead = 200

// siftLines goes through two files with no ticks, from two entries on. An entry has no records at its file's end.
func (files Files) siftLines(ctx context.Context, from [2]entry) (err error) {
	var streams [2]*stream
	var ahead [2][]record
	for side, f := range files {
		streams[side] = f.streamFrom(from[side].span)
		if from[side].size == 0 {
			streams[side].offset = f.data.Size()
		}
	}
	for found := true; found && ctx.Err() == nil; {
		for side, f := range files {
			for len(ahead[side]) > 0 && f.chatter.has(ahead[side][0]) {
				ahead[side] = ahead[side][1:]
			}
			ahead[side], err = streams[side].take(ahead[side], linesAhead)
			if err != nil {
				return f.failed(err)
			}
		}
		a, b := ahead[0], ahead[1]
		if len(a) > 0 && len(b) > 0 &&
			(a[0].text == b[0].text || files[0].elementOf(a[0]) == files[1].elementOf(b[0])) {
			ahead = [2][]record{a[1:], b[1:]}
			continue
		}
		found, err = files.sift(ahead, false)
		if err != nil {
			return err
		}
		found = found && (len(a) > 0 && files[0].chatter.has(a[0]) || len(b) > 0 && files[1].chatter.has(b[0]))
	}
	return ctx.Err()
}

// findChatterThatGoesBack looks at the lines that start a pass, since a late warning may name an earlier tick.
func (files Files) findChatterThatGoesBack(ctx context.Context) error {
	if len(files) != 2 {
		return nil
	}
	for side, f := range files {
		for _, p := range f.Passes[1:] {
			e, err := p.entry(p.First)
			records, readErr := f.streamFrom(e.span).take(nil, 1)
			err = cmp.Or(err, f.failed(readErr))
			if err == nil && len(records) == 1 {
				_, err = f.markChatter(records[0], files[1-side], false)
			}
			if err != nil {
				return err
			}
		}
	}
	if !files.any(func(f *File) bool { return f.chatter.kinds != nil }) {
		return nil
	}
	return files.index(ctx)
}
