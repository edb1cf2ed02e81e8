package logs

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
)

// Pass is a part of a log in which the ticks rise. A new pass begins where they go back.
type Pass struct {
	*File
	Number      int // from 1
	First, Last uint32
	position    uint32 // its index in File.Passes
}

// matchPasses decides how to compare logs whose ticks go back. If all go back at the same ticks, they are
// compared pass by pass. Otherwise only the last state written for each tick is kept.
func (files Files) matchPasses(ctx context.Context) error {
	for _, f := range files {
		if f.options.OnePass && len(f.Passes) > 1 {
			e, err := f.Passes[1].entry(f.Passes[1].First)
			return f.wrapErr(cmp.Or(err, errorAt(int(e.line), "the ticks go back from %d to %d; give --rollback if "+
				"the earlier states are predictions, or --pass N to take one of its %d passes",
				f.Passes[0].Last, e.tick, len(f.Passes))))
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
		f.keepLast, f.irregular = !reordered, true
		if reordered && len(f.Passes) > 1 {
			f.Doubts = append(f.Doubts,
				fmt.Errorf("%s has the same records in another order, and its ticks go back", f.Name))
		}
	}
	if reordered || err != nil {
		return err
	}
	return files.scanAll(ctx)
}

// areReordered reports whether the logs hold the same records in different orders. Then no tick was written twice.
func (files Files) areReordered(ctx context.Context) (bool, error) {
	if files.any(func(f *File) bool { return f.recordCount != files[0].recordCount }) {
		return false, nil
	}
	sums := make([]uint64, len(files))
	for i, f := range files {
		for e, err := range f.index.all() {
			records, readErr := f.records(e.span)
			if err := cmp.Or(err, readErr, ctx.Err()); err != nil {
				return false, f.wrapErr(err)
			}
			for _, r := range records {
				sums[i] += mix(f.elementOf(r)[0] + uint64(e.tick))
			}
		}
	}
	return len(slices.Compact(sums)) == 1, nil
}

// goBackAlike reports whether the ticks of all the logs go back from and to the same numbers.
func (files Files) goBackAlike() bool {
	places := func(f *File) (ticks []uint32) {
		for i, p := range f.Passes[1:] {
			ticks = append(ticks, f.Passes[i].Last, p.First)
		}
		return ticks
	}
	return !files.any(func(f *File) bool { return !slices.Equal(places(f), places(files[0])) })
}

func (p *Pass) key(tick uint32) uint64 { return entry{tick: tick, pass: p.position}.key() }

// entry returns a tick's index entry. Its size is 0 if the pass does not hold the tick.
func (p *Pass) entry(tick uint32) (entry, error) {
	e, err := p.index.at(p.key(tick))
	return e, p.wrapErr(err)
}

// Holds reports whether the pass has records for a tick.
func (p *Pass) Holds(tick uint32) (bool, error) {
	e, err := p.entry(tick)
	return e.size > 0, err
}

// Next returns the first tick of the pass at or after a given one, which must not be past Last.
func (p *Pass) Next(tick uint32) (uint32, error) {
	e, _, err := p.index.seek(p.key(tick))
	return e.tick, p.wrapErr(err)
}

// Ticks yields the ticks of the pass. If the index cannot be read, [Pass.State] reports that for the tick yielded next.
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
