package dumps

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay/internal/choice"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// Index reads the whole file. Its states then hold only what is chosen. Visit, which may be
// nil, is given each, including those that a later one of the same tick replaces.
func (f *File) Index(ctx context.Context, chosen *choice.Choice, visit func(*tree.Node)) error {
	f.choice = chosen
	t := f.format.facts()
	f.Opening = &t.opening
	f.replaces = f.checkRepeat
	records, err := newStream(f.data, t.start)
	for err == nil {
		var r record
		var at span
		r, at, err = records.next(f.format.read)
		if err == nil {
			err = cmp.Or(ctx.Err(), f.add(r, at, visit))
		}
	}
	if errors.Is(err, errCutOff) {
		f.Damage, err = f.failed(err), io.EOF
	}
	if errors.Is(err, io.EOF) {
		err = f.settle()
	}
	if err != nil {
		return f.failed(err)
	}
	f.choice.Prune(f.Opening)
	f.LeftOut = slices.Clone(t.leftOut)
	if f.choice != nil && t.derived {
		f.LeftOut = append(f.LeftOut, "the hash of all fields")
	}
	if f.repeats > 0 {
		f.LeftOut = append(f.LeftOut, fmt.Sprintf("%s of ticks that are written again later, the first of tick %d",
			words.Count(f.repeats, "earlier state"), f.firstRepeat))
	}
	return f.needTicks()
}

func (f *File) needTicks() error {
	switch {
	case f.Len() > 0:
		return nil
	case f.Damage != nil:
		return fmt.Errorf("%w, before any tick is whole", f.Damage)
	}
	return f.failed(errors.New("it holds no ticks"))
}

func (f *File) add(r record, at span, visit func(*tree.Node)) error {
	if f.Len() == 0 {
		f.Opening.Kids = append(f.Opening.Kids, clone(r.once)...)
	}
	e := entry{tick: r.tick, span: at}
	if own := OwnHash(&r.root); own != nil {
		e.ownHash = digest(own) | 1
	}
	if f.format.facts().rowLines {
		e.firstRow = uint32(hashText(rowsOf(&r.root)[0].Key))
	}
	f.Prune(&r.root, f.choice)
	e.digest = digest(&r.root)
	if visit != nil {
		visit(&r.root)
	}
	f.lastOffset = at.offset
	f.noteRepeats(r.tick, r.replaced)
	return f.index.add(e)
}

// Prune takes all that is not chosen out of one of its states, and also a hash that covers that.
func (f *File) Prune(root *tree.Node, chosen *choice.Choice) {
	if chosen != nil && f.HasDerivedHash() {
		Lift(root, "hash")
	}
	chosen.Prune(root)
}

// OwnHash returns the member in which a state holds the game's own hash of it, or nil.
func OwnHash(root *tree.Node) *tree.Node {
	for i := range root.Kids {
		if kid := &root.Kids[i]; len(kid.Kids) == 0 && IsHashName(kid.Key) {
			return kid
		}
	}
	return nil
}

// checkRepeat tells a tick that is written again from one whose rows are strewn over the file.
func (f *File) checkRepeat(old, now entry) error {
	if old.firstRow == now.firstRow {
		return nil
	}
	earlier, err := f.reread(old)
	if err != nil {
		return err
	}
	later, err := f.reread(now)
	if err != nil {
		return err
	}
	if tree.Repeat(slices.Concat(rowsOf(earlier), rowsOf(later))) == nil {
		return errorAt(rowsOf(later)[0].Line, "tick %d has other rows at line %d; sort the file by tick",
			now.tick, rowsOf(earlier)[0].Line)
	}
	return nil
}

func (f *File) text(at span) (string, error) {
	text := make([]byte, at.size)
	_, err := f.data.ReadAt(text, at.offset)
	return string(text), err
}

func (f *File) reread(e entry) (*tree.Node, error) {
	text, err := f.text(e.span)
	if err != nil {
		return nil, err
	}
	r, err := f.format.read(&cursor{text: text, line: int(e.line), final: true})
	r.root.Kids = clone(r.root.Kids)
	return &r.root, err
}

// Digests returns one of a tick's state, and one of the game's own hash in it or else 0.
func (f *File) Digests(tick uint32) (state, ownHash uint64, found bool, err error) {
	e, found, err := f.from(tick)
	return e.digest, e.ownHash, found && e.tick == tick, err
}

// Next returns the first tick that it holds from a given one on. There is one up to the last.
func (f *File) Next(tick uint32) (uint32, error) {
	e, _, err := f.from(tick)
	return e.tick, err
}

// State returns that of a tick which the file holds.
func (f *File) State(tick uint32) (*tree.Node, error) {
	e, _, err := f.from(tick)
	if err != nil {
		return nil, f.failed(err)
	}
	root, err := f.reread(e)
	if err != nil {
		return nil, f.failed(err)
	}
	f.Prune(root, f.choice)
	if digest(root) != e.digest {
		return nil, f.failed(errors.New("it has changed while it was being read"))
	}
	return root, nil
}

// DropCutTick takes a file's last tick for cut off if it differs from the other file's, and is
// only the start of what stands there. The other must go on to a later tick, or end its last line
// where this one does not.
func (f *File) DropCutTick(other *File) error {
	own := f.recent[len(f.recent)-1]
	theirs, found, err := other.from(own.tick)
	mayBeCut := own.offset == f.lastOffset && (f.format.facts().byLine || f.format.facts().rowLines)
	if !mayBeCut || !found || theirs.tick != own.tick || theirs.digest == own.digest {
		return err
	}
	goesOn := other.Last() > own.tick || f.EndsMidLine() && !other.EndsMidLine()
	if !goesOn || other.data.Size()-theirs.offset <= own.size {
		return nil
	}
	text, ownErr := f.text(own.span)
	start, otherErr := other.text(span{offset: theirs.offset, size: own.size})
	if err := cmp.Or(ownErr, otherErr); err != nil || text != start {
		return err
	}
	f.Damage = f.failed(lineError{int(own.line) + strings.Count(strings.TrimSuffix(text, "\n"), "\n"), errCutOff})
	f.recent = f.recent[:len(f.recent)-1]
	return f.needTicks()
}

// EndsMidLine reports whether nothing shows that the last line is whole.
func (f *File) EndsMidLine() bool {
	last, err := f.text(span{offset: f.data.Size() - 1, size: 1})
	return err == nil && last != "\n" && f.format.facts().byLine && f.Damage == nil
}
