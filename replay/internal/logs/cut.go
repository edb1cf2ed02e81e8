package logs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
)

// dropCutTicks takes the end of a file for cut off if it is only the start of what another file has there.
func (files Files) dropCutTicks(ctx context.Context) error {
	for _, f := range files {
		for _, other := range files {
			if f == other || f.parts != nil || f.cutAt > 0 || !f.byLine && !f.rows {
				continue
			}
			line, err := f.findCut(other)
			if err == nil && line > 0 {
				f.damage, f.cutAt = lineError{line, errCutOff}, f.tail[1].offset
				f.Damage = f.failed(f.damage)
				err = f.errNoTicks()
				if f.tail[0].size > 0 {
					err = f.findTicks(ctx)
				}
			}
			if err != nil {
				return f.failed(err)
			}
		}
	}
	return nil
}

// checkStarts returns an error if a file names no tick because it ends before another's first.
func (files Files) checkStarts() error {
	for _, f := range files {
		for _, other := range files {
			if f.HasTicks() || !other.HasTicks() || f.data.Size() >= min(other.data.Size(), headSize) {
				continue
			}
			all := span{size: uint32(f.data.Size())}
			own, ownErr := f.text(all)
			start, otherErr := other.text(all)
			if ownErr == nil && otherErr == nil && own == start {
				return f.failed(fmt.Errorf("%w, before any tick is whole", errCutOff))
			}
		}
	}
	return nil
}

// findCut returns the line at which the file is cut off, or 0. The last line may be so short that it names
// another tick than it should, so the comparison also starts from the tick before.
func (f *File) findCut(other *File) (line int, err error) {
	for _, from := range f.tail {
		theirs, err := other.index.at(from.key())
		if err != nil {
			return 0, err
		}
		if from.size == 0 || theirs.size == 0 || f.unasked > 0 {
			continue
		}
		own, ownErr := f.streamFrom(from.span).take(nil, maxTick)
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

// cutLine takes the file's last record, and the other's records from that place on.
func (f *File) cutLine(last record, theirs []record, other *File) (line int, err error) {
	if last.text != theirs[0].text {
		mayBeWhole := len(theirs) == 1 && other.EndsMidLine()
		if f.EndsMidLine() && !mayBeWhole && strings.HasPrefix(theirs[0].text, last.text) {
			return last.line, nil
		}
		return 0, nil
	}
	next, goesOn, err := other.index.from(f.tail[1].key() + 1)
	if goesOn && len(theirs) > 1 && theirs[1].line < int(next.line) { // the other has more records of the tick
		return last.line, nil
	}
	return 0, err
}

func sameTexts(a, b []record) bool {
	return slices.EqualFunc(a, b, func(p, q record) bool { return p.text == q.text })
}

// EndsMidLine reports whether nothing shows that the last line is whole.
func (f *File) EndsMidLine() bool {
	last, err := f.text(span{offset: f.data.Size() - 1, size: 1})
	return err == nil && last != "\n" && f.byLine && f.damage == nil
}
