package logs

import (
	"cmp"
	"iter"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay/internal/files"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// entry is what the index keeps for one tick.
type entry struct {
	span
	digest     uint64 // equal digests prove the states equal; different ones prove nothing
	tick, pass uint32
}

// key orders entries by pass, and then by tick.
func (e entry) key() uint64 { return uint64(e.pass)<<32 | uint64(e.tick) }

const (
	// maxRollback is how many ticks a log may go back to rewrite one.
	maxRollback = 1 << 16

	pageEntries = 1 << 12
)

// index holds the last entry written for each key, in key order. Entries that are too old to be replaced move to
// a temporary file, so that memory use does not grow with the log.
type index struct {
	recent   []entry
	unsorted bool // recent may be out of order, or repeat a key

	file       *files.Temp
	lastKeys   []uint64 // the last key of each page in the file
	page       []entry  // the page that was read last
	pageNumber int

	repeats     int    // how many entries were replaced by later ones
	firstRepeat uint32 // the lowest tick among those
}

func (x *index) close() {
	if x.file != nil {
		x.file.Close()
	}
}

func (x *index) add(e entry) error {
	if x.lastKeys != nil && e.key() <= x.lastKeys[len(x.lastKeys)-1] {
		return errorAt(int(e.line), "it goes back to tick %d, which is past the limit of %d ticks; "+
			"if it holds several runs, --pass N takes one", e.tick, maxRollback)
	}
	x.unsorted = x.unsorted || len(x.recent) > 0 && e.key() <= x.recent[len(x.recent)-1].key()
	x.recent = append(x.recent, e)
	if len(x.recent) < 2*maxRollback {
		return nil
	}
	x.sortRecent()
	return x.spill(max(len(x.recent)-maxRollback, 0) / pageEntries * pageEntries)
}

// sortRecent sorts the recent entries, and keeps the last of each key.
func (x *index) sortRecent() {
	if !x.unsorted {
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
	x.recent, x.unsorted = kept, false
}

// spill moves the oldest recent entries to the file. The count must be a whole number of pages.
func (x *index) spill(count int) error {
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
		x.lastKeys = append(x.lastKeys, x.recent[i-1].key())
	}
	_, err := x.file.Write(state.Bytes(x.recent[:count]))
	x.recent = slices.Delete(x.recent, 0, count)
	return err
}

func (x *index) len() int64 { return int64(len(x.lastKeys))*pageEntries + int64(len(x.recent)) }

// seek returns the first entry at or after a key.
func (x *index) seek(key uint64) (e entry, found bool, err error) {
	entries := x.page
	if entries == nil || key < entries[0].key() || key > entries[pageEntries-1].key() {
		page, _ := slices.BinarySearch(x.lastKeys, key)
		entries, err = x.load(page)
	}
	if err != nil || key > entries[len(entries)-1].key() {
		return e, false, err
	}
	if i := key - entries[0].key(); i < uint64(len(entries)) && entries[i].key() == key { // no gaps, so no search
		return entries[i], true, nil
	}
	i, _ := slices.BinarySearchFunc(entries, key, func(e entry, key uint64) int { return cmp.Compare(e.key(), key) })
	return entries[i], true, nil
}

// at returns the entry with a key, or the zero entry.
func (x *index) at(key uint64) (entry, error) {
	e, found, err := x.seek(key)
	if !found || e.key() != key {
		return entry{}, err
	}
	return e, nil
}

// all yields the entries in order, and stops after an error.
func (x *index) all() iter.Seq2[entry, error] {
	return func(yield func(entry, error) bool) {
		e, found, err := x.seek(0)
		for (found || err != nil) && yield(e, err) && err == nil {
			e, found, err = x.seek(e.key() + 1)
		}
	}
}

// load returns a page of the file. The page after the last is the recent entries.
func (x *index) load(page int) ([]entry, error) {
	if page == len(x.lastKeys) {
		return x.recent, nil
	}
	if x.page != nil && x.pageNumber == page {
		return x.page, nil
	}
	x.page = slices.Grow(x.page[:0], pageEntries)[:pageEntries]
	x.pageNumber = page
	data := state.Bytes(x.page)
	if _, err := x.file.ReadAt(data, int64(page)*int64(len(data))); err != nil {
		x.page = nil
		return nil, err
	}
	return x.page, nil
}
