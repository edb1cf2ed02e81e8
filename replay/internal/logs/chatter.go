package logs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
)

// chatter is the lines of a log whose shape never occurs in the other log, such as a warning on one machine.
// They are not compared, so the logs cannot be proved the same.
type chatter struct {
	kinds     map[uint64]bool // the shapes of those lines
	examples  []record        // the first message of each shape
	allShapes map[uint64]bool // the shapes of all the log's lines; nil until needed
}

func (c *chatter) has(r record) bool { return c.kinds != nil && c.kinds[shapeOf(r.text)] }

// numberInLine matches the parts that may vary among lines of one shape, or that are hard to type.
var numberInLine = regexp.MustCompile(`-?\w*\d\w*|\b[0-9a-fA-F]{2,}\b|[^ -~]+`)

// doubts describes the chatter of a log, with a --skip pattern for each kind.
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

// maxShapes limits the shapes kept for a log. A log with more is assumed to have every shape.
const maxShapes = 1 << 20

// lacksShape reports whether the log has no line with the shape of a record.
func (f *File) lacksShape(r record) (bool, error) {
	if f.chatter.allShapes == nil {
		f.chatter.allShapes = map[uint64]bool{}
		start, err := f.firstRecord()
		for s := f.streamFrom(start); err == nil && len(f.chatter.allShapes) < maxShapes; {
			var own record
			own, err = s.next()
			f.chatter.allShapes[shapeOf(own.text)] = true
		}
		if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, errCutOff) {
			return false, f.wrapErr(err)
		}
	}
	return len(f.chatter.allShapes) < maxShapes && !f.chatter.allShapes[shapeOf(r.text)], nil
}

// valueLine matches a line that holds only values, and is not a message.
var valueLine = regexp.MustCompile(`^(?:- .*|\S+|(?:[\w.]+ ?[:=] ?\S*[ ,;]*)+)$`)

// isMessage reports whether a record could start some chatter. Rows, values and indented lines are state, so
// they cannot.
func (f *File) isMessage(r record) bool {
	switch format := f.format.(type) {
	case *textLog:
		if format.dialect != &plainText {
			return matchingPrefix(r.text, format.dialect.optional) != ""
		}
		return format.isOutermost(r.text) && !strings.Contains(r.text, `{"`) &&
			!valueLine.MatchString(format.withoutTick(r.text))
	case *csvLog:
		return len(format.split(r.text)) <= 1
	}
	return r.text[0] != '{' && !startsJSON.MatchString(r.text)
}

// markChatter marks a record as chatter if it is, given that the other log lacks it at this place. If it follows
// chatter, an indented line counts too, as in a stack trace.
func (f *File) markChatter(r record, other *File, follows bool) (bool, error) {
	isMessage := f.isMessage(r)
	if !isMessage && (!follows || r.text[0] > ' ') {
		return false, nil
	}
	if lacks, err := other.lacksShape(r); !lacks || f.chatter.has(r) {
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

// markChatterIn aligns the records of two logs and marks the chatter among them. Unless all is set, it stops
// at the first difference that is not chatter.
func (files Files) markChatterIn(records [2][]record, all bool) (found bool, err error) {
	isChatter := false
	for _, p := range alignRecords(files, records) {
		if missing := slices.Index(p.at[:], -1); missing >= 0 {
			side := 1 - missing
			isChatter, err = files[side].markChatter(records[side][p.at[side]], files[missing], isChatter)
		} else {
			isChatter = false
		}
		found = found || isChatter
		if err != nil || !all && !isChatter && !p.equal {
			break
		}
	}
	return found, err
}

// findChatter marks the chatter in two logs up to their first real difference, and scans them again if it found any.
func (files Files) findChatter(ctx context.Context) error {
	if len(files) != 2 {
		return nil
	}
	before := len(files[0].chatter.kinds) + len(files[1].chatter.kinds)
	err := files.findChatterInTicks(ctx)
	if err != nil || len(files[0].chatter.kinds)+len(files[1].chatter.kinds) == before {
		return err
	}
	return files.scanAll(ctx)
}

// findChatterInTicks walks the two indexes together, and looks into each tick whose digests differ.
func (files Files) findChatterInTicks(ctx context.Context) error {
	a, b := files[0], files[1]
	for key := max(a.Passes[0].key(a.Passes[0].First), b.Passes[0].key(b.Passes[0].First)); ; key++ {
		ofA, inA, errA := a.index.seek(key)
		ofB, inB, errB := b.index.seek(key)
		if err := cmp.Or(errA, errB); err != nil || !inA && !inB {
			return err
		}
		switch {
		case inA && inB && ofA.key() == ofB.key() && ofA.digest == ofB.digest:
			key = ofA.key()
			continue
		case !a.HasTicks():
			return files.findChatterInLines(ctx, [2]entry{ofA, ofB})
		case !inB || inA && ofA.key() < ofB.key():
			key, ofB = ofA.key(), entry{}
		case !inA || ofB.key() < ofA.key():
			key, ofA = ofB.key(), entry{}
		default:
			key = ofA.key()
		}
		if goOn, err := files.findChatterInTick([2]entry{ofA, ofB}); !goOn || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
	}
}

// findChatterInTick marks the chatter in one tick, and reports whether the search should continue with the next.
func (files Files) findChatterInTick(entries [2]entry) (goOn bool, err error) {
	var records [2][]record
	mayChatter := false
	for side, f := range files {
		records[side], err = f.records(entries[side].span)
		if err != nil {
			return false, f.wrapErr(err)
		}
		mayChatter = mayChatter || f.textLog != nil || len(records[side]) > len(records[1-side])
	}
	if same, err := sameStates(files[0], files[1], entries[0], entries[1]); same || err != nil {
		return same, err
	}
	if _, err := files.markChatterIn(records, true); err != nil {
		return false, err
	}
	if entries[0].size == 0 || entries[1].size == 0 { // the other side may keep only some ticks
		_, regularA := files[0].Stride()
		_, regularB := files[1].Stride()
		return mayChatter && (!regularA || !regularB || files[0].stride != files[1].stride), nil
	}
	return sameStates(files[0], files[1], entries[0], entries[1])
}

// linesAhead is how many records are aligned at a difference, in logs without ticks.
const linesAhead = 200

// findChatterInLines marks the chatter in two logs without ticks, starting from an entry of each. A zero entry
// means the end of the log.
func (files Files) findChatterInLines(ctx context.Context, from [2]entry) (err error) {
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
				return f.wrapErr(err)
			}
		}
		a, b := ahead[0], ahead[1]
		if len(a) > 0 && len(b) > 0 &&
			(a[0].text == b[0].text || files[0].elementOf(a[0]) == files[1].elementOf(b[0])) {
			ahead = [2][]record{a[1:], b[1:]}
			continue
		}
		found, err = files.markChatterIn(ahead, false)
		if err != nil {
			return err
		}
		found = found && (len(a) > 0 && files[0].chatter.has(a[0]) || len(b) > 0 && files[1].chatter.has(b[0]))
	}
	return ctx.Err()
}

// findChatterThatGoesBack checks the line that starts each pass, since a late warning may mention an earlier tick.
func (files Files) findChatterThatGoesBack(ctx context.Context) error {
	if len(files) != 2 {
		return nil
	}
	for side, f := range files {
		for _, p := range f.Passes[1:] {
			e, err := p.entry(p.First)
			records, readErr := f.streamFrom(e.span).take(nil, 1)
			err = cmp.Or(err, f.wrapErr(readErr))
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
	return files.scanAll(ctx)
}
