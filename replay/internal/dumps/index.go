package dumps

import (
	"cmp"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay/internal/seekable"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// entry is what is kept of a record.
type entry struct {
	span
	digest   uint64
	ownHash  uint64 // a digest of it, or 0
	tick     uint32
	firstRow uint32 // a hash of its key, where each line is a row
}

const (
	// maxRollback is how many records back a file may go to write a tick again.
	maxRollback = 1 << 16

	pageEntries = 1 << 12
)

// index holds the last record of each tick, in the order of the ticks. Those that can no longer
// be replaced go to a temporary file, so that memory does not follow their number.
type index struct {
	recent []entry // in order only once it is settled

	file    *seekable.Temp
	firsts  []uint32 // the first tick of each page in the file
	filed   uint32   // the last tick there
	page    []entry  // the one that was read last
	pageNow int

	replaces    func(old, now entry) error
	repeats     int
	firstRepeat uint32
}

func (x *index) closeFile() {
	if x.file != nil {
		x.file.Close()
	}
}

func (x *index) add(e entry) error {
	if x.firsts != nil && e.tick <= x.filed {
		return errorAt(int(e.line), "it goes back to tick %d, which is past the limit of %d ticks", e.tick, maxRollback)
	}
	x.recent = append(x.recent, e)
	if len(x.recent) < 2*maxRollback {
		return nil
	}
	if err := x.settle(); err != nil {
		return err
	}
	return x.fileAway(max(len(x.recent)-maxRollback, 0) / pageEntries * pageEntries)
}

// settle sorts the recent entries, and keeps the last of each tick.
func (x *index) settle() error {
	slices.SortStableFunc(x.recent, func(a, b entry) int { return cmp.Compare(a.tick, b.tick) })
	kept := x.recent[:0]
	for _, e := range x.recent {
		if len(kept) == 0 || kept[len(kept)-1].tick != e.tick {
			kept = append(kept, e)
			continue
		}
		if err := x.replaces(kept[len(kept)-1], e); err != nil {
			return err
		}
		x.noteRepeats(e.tick, 1)
		kept[len(kept)-1] = e
	}
	x.recent = kept
	return nil
}

func (x *index) noteRepeats(tick uint32, count int) {
	if count > 0 && (x.repeats == 0 || tick < x.firstRepeat) {
		x.firstRepeat = tick
	}
	x.repeats += count
}

func (x *index) fileAway(count int) error {
	if count == 0 {
		return nil
	}
	if x.file == nil {
		file, err := seekable.NewTemp()
		if err != nil {
			return err
		}
		x.file = &file
	}
	for i := 0; i < count; i += pageEntries {
		x.firsts = append(x.firsts, x.recent[i].tick)
	}
	x.filed = x.recent[count-1].tick
	_, err := x.file.Write(state.Bytes(x.recent[:count]))
	x.recent = slices.Delete(x.recent, 0, count)
	return err
}

// Len returns how many ticks it holds.
func (x *index) Len() int64 { return int64(len(x.firsts))*pageEntries + int64(len(x.recent)) }

// First returns the lowest tick.
func (x *index) First() uint32 {
	if x.firsts != nil {
		return x.firsts[0]
	}
	return x.recent[0].tick
}

// Last returns the highest tick.
func (x *index) Last() uint32 { return x.recent[len(x.recent)-1].tick }

// Stride returns how far apart the last two ticks are, or 1.
func (x *index) Stride() uint32 { return max(x.Last()-x.recent[max(len(x.recent)-2, 0)].tick, 1) }

// from returns the first entry whose tick is not below a given one.
func (x *index) from(tick uint32) (e entry, found bool, err error) {
	entries := x.recent
	if x.firsts != nil && tick <= x.filed {
		page, starts := slices.BinarySearch(x.firsts, tick)
		if !starts {
			page = max(page-1, 0)
		}
		entries, err = x.load(page)
		if err == nil && tick > entries[pageEntries-1].tick {
			entries, err = x.load(page + 1)
		}
	}
	if err != nil || tick > entries[len(entries)-1].tick {
		return e, false, err
	}
	if i := tick - entries[0].tick; uint64(i) < uint64(len(entries)) && entries[i].tick == tick { // none is missing
		return entries[i], true, nil
	}
	i, _ := slices.BinarySearchFunc(entries, tick, func(e entry, tick uint32) int { return cmp.Compare(e.tick, tick) })
	return entries[i], true, nil
}

func (x *index) load(page int) ([]entry, error) {
	if x.page != nil && x.pageNow == page {
		return x.page, nil
	}
	x.page = slices.Grow(x.page[:0], pageEntries)[:pageEntries]
	x.pageNow = page
	data := state.Bytes(x.page)
	if _, err := x.file.ReadAt(data, int64(page)*int64(len(data))); err != nil {
		x.page = nil
		return nil, err
	}
	return x.page, nil
}
