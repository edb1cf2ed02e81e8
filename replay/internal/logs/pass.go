package logs

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// Pass is a part of a file whose ticks rise. The next begins where they go back.
type Pass struct {
	*File
	Number      int // from 1
	First, Last uint32
	at          uint32 // its position in Passes
}

// matchPasses keeps only the last writing of each tick, unless all the files go back at the same places.
func (files Files) matchPasses(ctx context.Context) error {
	if f := files[0]; f.options.OnePass {
		for _, f := range files {
			if len(f.Passes) > 1 {
				e, err := f.Passes[1].entry(f.Passes[1].First)
				return f.failed(cmp.Or(err, errorAt(int(e.line), "the ticks go back from %d to %d; give --rollback if "+
					"the earlier states are predictions, or --pass N to take one of its %d passes",
					f.Passes[0].Last, e.tick, len(f.Passes))))
			}
		}
	}
	if files.goBackAlike() {
		return nil
	}
	if err := files.findChatterThatGoesBack(ctx); err != nil || files.goBackAlike() {
		return err
	}
	reordered, err := files.areReordered(ctx)
	for _, f := range files {
		f.merges, f.irregular = !reordered, true
		if reordered && len(f.Passes) > 1 {
			f.Doubts = append(f.Doubts,
				fmt.Errorf("%s has the same records in another order, and its ticks go back", f.Name))
		}
	}
	if reordered || err != nil {
		return err
	}
	return files.index(ctx)
}

// areReordered reports whether the files hold the same records, so that none was written again.
func (files Files) areReordered(ctx context.Context) (bool, error) {
	if files.any(func(f *File) bool { return f.recordCount != files[0].recordCount }) {
		return false, nil
	}
	sums := make([]uint64, len(files))
	for i, f := range files {
		for e, err := range f.index.all() {
			records, readErr := f.records(e.span)
			if err := cmp.Or(err, readErr, ctx.Err()); err != nil {
				return false, f.failed(err)
			}
			for _, r := range records {
				sums[i] += mix(f.elementOf(r)[0] + uint64(e.tick))
			}
		}
	}
	return len(slices.Compact(sums)) == 1, nil
}

func (files Files) goBackAlike() bool {
	places := func(f *File) (ticks []uint32) {
		for i, p := range f.Passes[1:] {
			ticks = append(ticks, f.Passes[i].Last, p.First)
		}
		return ticks
	}
	return !files.any(func(f *File) bool { return !slices.Equal(places(f), places(files[0])) })
}

func (p *Pass) key(tick uint32) uint64 { return entry{tick: tick, pass: p.at}.key() }

// entry returns one with no records for a tick that the pass does not hold.
func (p *Pass) entry(tick uint32) (entry, error) {
	e, err := p.index.at(p.key(tick))
	return e, p.failed(err)
}

// Holds reports whether it has records of a tick.
func (p *Pass) Holds(tick uint32) (bool, error) {
	e, err := p.entry(tick)
	return e.size > 0, err
}

// Next returns the first tick that it holds from a given one on. There is one up to the last.
func (p *Pass) Next(tick uint32) (uint32, error) {
	e, _, err := p.index.from(p.key(tick))
	return e.tick, p.failed(err)
}

// Ticks yields those that it holds. If the index cannot be read, [Pass.State] says so of the last.
func (p *Pass) Ticks() iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for tick := p.First; yield(tick) && tick < p.Last; {
			next, err := p.Next(tick + 1)
			tick++
			if err == nil {
				tick = next
			}
		}
	}
}

// State returns that of a tick. It is empty if the pass does not hold the tick.
func (p *Pass) State(tick uint32) (*tree.Node, error) {
	e, err := p.entry(tick)
	if err != nil {
		return nil, err
	}
	root, err := p.state(e)
	if err != nil {
		return nil, err
	}
	root.Kids = clone(root.Kids)
	return root, nil
}

// Written is State, but with the hashes of a hash log as they are written.
func (p *Pass) Written(tick uint32) (*tree.Node, error) {
	if log, isText := p.format.(*textLog); isText {
		log.asWritten = true
		defer func() { log.asWritten = false }()
	}
	return p.State(tick)
}

// Compare returns how many of two passes hold a tick, and whether both do with one state.
func Compare(a, b *Pass, tick uint32) (holders int, same bool, err error) {
	ofA, errA := a.entry(tick)
	ofB, errB := b.entry(tick)
	if err := cmp.Or(errA, errB); err != nil || ofA.size == 0 || ofB.size == 0 {
		return int(min(ofA.size, 1) + min(ofB.size, 1)), false, err
	}
	same, err = sameStates(a.File, b.File, ofA, ofB)
	return 2, same, err
}

func sameStates(a, b *File, ofA, ofB entry) (bool, error) {
	if ofA.digest == ofB.digest {
		return true, nil
	}
	const worthAThread = 16 << 10 // bytes
	var roots [2]*tree.Node
	var errs [2]error
	var jobs errgroup.Group
	parseA := func() error {
		roots[0], errs[0] = a.state(ofA)
		return nil
	}
	if ofA.size > worthAThread {
		jobs.Go(parseA)
	} else {
		_ = parseA() // the errors are kept apart
	}
	roots[1], errs[1] = b.state(ofB)
	_ = jobs.Wait()
	if err := cmp.Or(errs[:]...); err != nil {
		return false, err
	}
	return digest(roots[0]) == digest(roots[1]), nil
}

// records returns those of a span.
func (f *File) records(at span) ([]record, error) {
	s := f.streamFrom(at)
	s.end = at.offset + int64(at.size)
	records, err := s.take(nil, tree.MaxNodes)
	if len(records) == tree.MaxNodes {
		return nil, errTooMany(int(at.line))
	}
	return records, err
}

// state is parse with the file's name in its error.
func (f *File) state(e entry) (*tree.Node, error) {
	root, err := f.parse(e)
	return root, f.failed(err)
}

// parse returns the chosen part of a tick's state. It is good until the next call.
func (f *File) parse(e entry) (*tree.Node, error) {
	records, err := f.records(e.span)
	if err != nil || records == nil {
		return new(tree.Node), err
	}
	root, err := f.format.parse(records)
	if f.options.Unordered {
		Lift(&root, LineOrder)
	}
	f.Prune(&root, f.choice)
	return &root, err
}

// OwnHash returns a digest of the game's own hash in a tick, whether or not that is chosen. It is 0 if there is none.
func (p *Pass) OwnHash(tick uint32) (uint64, error) {
	chosen := p.choice
	p.choice = nil
	defer func() { p.choice = chosen }()
	root, err := p.State(tick)
	if err != nil || OwnHash(root) == nil {
		return 0, err
	}
	return digest(OwnHash(root)) | 1, nil
}

// LastLine returns the line on which its last record starts.
func (f *File) LastLine() int {
	records, _ := f.records(f.tail[1].span) // they have been read once
	if len(records) == 0 {
		return int(f.tail[1].line)
	}
	return records[len(records)-1].line
}
