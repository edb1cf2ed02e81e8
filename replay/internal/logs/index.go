package logs

import (
	"cmp"
	"iter"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay/internal/files"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// entry is what is kept of a tick.
type entry struct {
	span
	digest     uint64 // equal ones prove the states equal, but others prove nothing
	tick, pass uint32
}

// key gives the order of entries.
func (e entry) key() uint64 { return uint64(e.pass)<<32 | uint64(e.tick) }

const (
	// maxRollback is how many ticks back a file may go to write one again.
	maxRollback = 1 << 16

	pageEntries = 1 << 12
)

// index holds the last entry of each key, in order. Those that can no longer be replaced go to a
// temporary file, so that memory does not follow their number.
type index struct {
	recent    []entry
	unsettled bool // recent is not in order

	file    *files.Temp
	lasts   []uint64 // the last key of each page in the file
	page    []entry  // the one that was read last
	pageNow int

	repeats     int
	firstRepeat uint32
}

func (x *index) close() {
	if x.file != nil {
		x.file.Close()
	}
}

func (x *index) add(e entry) error {
	if x.lasts != nil && e.key() <= x.lasts[len(x.lasts)-1] {
		return errorAt(int(e.line), "it goes back to tick %d, which is past the limit of %d ticks; "+
			"if it holds several runs, --pass N takes one", e.tick, maxRollback)
	}
	x.unsettled = x.unsettled || len(x.recent) > 0 && e.key() <= x.recent[len(x.recent)-1].key()
	x.recent = append(x.recent, e)
	if len(x.recent) < 2*maxRollback {
		return nil
	}
	x.settle()
	return x.fileAway(max(len(x.recent)-maxRollback, 0) / pageEntries * pageEntries)
}

// settle sorts the recent entries, and keeps the last of each key.
func (x *index) settle() {
	if !x.unsettled {
		return
	}
	slices.SortStableFunc(x.recent, func(a, b entry) int { return cmp.Compare(a.key(), b.key()) })
	kept := x.recent[:0]
	for _, e := range x.recent {
		if len(kept) == 0 || kept[len(kept)-1].key() != e.key() {
			kept = append(kept, e)
			continue
		}
		if x.repeats == 0 || e.tick < x.firstRepeat {
			x.firstRepeat = e.tick
		}
		x.repeats++
		kept[len(kept)-1] = e
	}
	x.recent, x.unsettled = kept, false
}

func (x *index) fileAway(count int) error {
	if count == 0 {
		return nil
	}
	if x.file == nil {
		file, err := files.NewTemp()
		if err != nil {
			return err
		}
		x.file = &file
	}
	for i := pageEntries; i <= count; i += pageEntries {
		x.lasts = append(x.lasts, x.recent[i-1].key())
	}
	_, err := x.file.Write(state.Bytes(x.recent[:count]))
	x.recent = slices.Delete(x.recent, 0, count)
	return err
}

func (x *index) len() int64 { return int64(len(x.lasts))*pageEntries + int64(len(x.recent)) }

// from returns the first entry whose key is not below a given one.
func (x *index) from(key uint64) (e entry, found bool, err error) {
	entries := x.page
	if entries == nil || key < entries[0].key() || key > entries[pageEntries-1].key() {
		page, _ := slices.BinarySearch(x.lasts, key)
		entries, err = x.load(page)
	}
	if err != nil || key > entries[len(entries)-1].key() {
		return e, false, err
	}
	if i := key - entries[0].key(); i < uint64(len(entries)) && entries[i].key() == key { // none is missing
		return entries[i], true, nil
	}
	i, _ := slices.BinarySearchFunc(entries, key, func(e entry, key uint64) int { return cmp.Compare(e.key(), key) })
	return entries[i], true, nil
}

// at returns the entry of a key, or else one with no records.
func (x *index) at(key uint64) (entry, error) {
	e, found, err := x.from(key)
	if !found || e.key() != key {
		return entry{}, err
	}
	return e, nil
}

// all yields the entries in order, and stops after an error.
func (x *index) all() iter.Seq2[entry, error] {
	return func(yield func(entry, error) bool) {
		e, found, err := x.from(0)
		for (found || err != nil) && yield(e, err) && err == nil {
			e, found, err = x.from(e.key() + 1)
		}
	}
}

// load takes the page after the last for the recent entries.
func (x *index) load(page int) ([]entry, error) {
	if page == len(x.lasts) {
		return x.recent, nil
	}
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
