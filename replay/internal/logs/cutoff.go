package logs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
)

// dropCutTicks finds logs whose last tick is only a prefix of the same tick in another log. It marks them as cut
// off, and scans them again without that tick.
func (files Files) dropCutTicks(ctx context.Context) error {
	for _, f := range files {
		for _, other := range files {
			if f == other || f.parts != nil || f.cutAt > 0 || !f.lineBased && !f.multiRecord {
				continue
			}
			line, err := f.findCut(other)
			if err == nil && line > 0 {
				f.damage, f.cutAt = lineError{line, errCutOff}, f.lastTwo[1].offset
				f.Damage = f.wrapErr(f.damage)
				err = f.errNoTicks()
				if f.lastTwo[0].size > 0 {
					err = f.scan(ctx)
				}
			}
			if err != nil {
				return f.wrapErr(err)
			}
		}
	}
	return nil
}

// checkStarts returns an error if a log has no ticks only because it is cut off before the first.
func (files Files) checkStarts() error {
	for _, f := range files {
		for _, other := range files {
			if f.HasTicks() || !other.HasTicks() || f.data.Size() >= min(other.data.Size(), headSize) {
				continue
			}
			all := span{size: uint32(f.data.Size())}
			own, ownErr := f.readText(all)
			start, otherErr := other.readText(all)
			if ownErr == nil && otherErr == nil && own == start {
				return f.wrapErr(fmt.Errorf("%w, before any tick is whole", errCutOff))
			}
		}
	}
	return nil
}

// findCut returns the line at which the log is cut off, or 0. A cut can shorten the tick number on the last
// line, so the comparison is also tried from the tick before.
func (f *File) findCut(other *File) (line int, err error) {
	for _, from := range f.lastTwo {
		theirs, err := other.index.at(from.key())
		if err != nil {
			return 0, err
		}
		if from.size == 0 || theirs.size == 0 || f.outOfRange > 0 {
			continue
		}
		own, ownErr := f.streamFrom(from.span).take(nil, maxTickSize)
		longer, otherErr := other.streamFrom(theirs.span).take(nil, len(own)+1)
		if err := cmp.Or(ownErr, otherErr); err != nil {
			return 0, err
		}
		if last := len(own) - 1; last >= 0 && len(longer) > last && sameTexts(own[:last], longer[:last]) {
			return f.cutLine(own[last], longer[last:], other)
		}
	}
	return 0, nil
}

// cutLine returns the line of the log's last record if the log is cut off there, or 0. theirs is the other log's
// records from the same place on.
func (f *File) cutLine(last record, theirs []record, other *File) (line int, err error) {
	if last.text != theirs[0].text {
		bothEndMidLine := len(theirs) == 1 && other.EndsMidLine()
		if f.EndsMidLine() && !bothEndMidLine && strings.HasPrefix(theirs[0].text, last.text) {
			return last.line, nil
		}
		return 0, nil
	}
	next, goesOn, err := other.index.seek(f.lastTwo[1].key() + 1)
	if goesOn && len(theirs) > 1 && theirs[1].line < int(next.line) { // the other has more records of the tick
		return last.line, nil
	}
	return 0, err
}

func sameTexts(a, b []record) bool {
	return slices.EqualFunc(a, b, func(p, q record) bool { return p.text == q.text })
}

// EndsMidLine reports whether the log lacks a final line break, so that its last line may be incomplete.
func (f *File) EndsMidLine() bool {
	last, err := f.readText(span{offset: f.data.Size() - 1, size: 1})
	return err == nil && last != "\n" && f.lineBased && f.damage == nil
}
