package logs

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"math"

	"github.com/zeebo/xxh3"
)

// layout is where the ticks of a file are.
type layout struct {
	index       index
	opening     span
	tail        [2]entry // the last two ticks in the file's own order
	unasked     int64    // how many ticks the options leave out
	recordCount int64
	damage      error // Damage without the file's name

	pass      int // of the last tick, from 0
	stride    uint32
	irregular bool // its ticks are not all one stride apart

	merges bool  // only the last writing of each tick counts
	cutAt  int64 // the offset from which the file is not whole, or 0
	common int64 // the offset up to which its records are only counted
}

// findTicks reads the whole file. It may be called again, once more is known of what to leave out.
func (f *File) findTicks(ctx context.Context) error {
	f.index.close()
	f.layout = layout{merges: f.merges || f.options.Rollback, cutAt: f.cutAt, common: f.common, damage: f.damage}
	f.Passes = nil
	var err error
	if f.parts == nil {
		err = f.gatherRecords(ctx)
	}
	for _, e := range f.parts {
		err = cmp.Or(err, ctx.Err(), f.add(e))
	}
	if err != nil {
		return err
	}
	f.index.settle()
	f.Damage = f.failed(f.damage)
	if f.index.len() == 0 {
		return f.errNoTicks()
	}
	if f.merges {
		return f.listMergedTicks()
	}
	return nil
}

// gatherRecords adds each run of records that belong to one tick.
func (f *File) gatherRecords(ctx context.Context) error {
	start, err := f.firstRecord()
	if err != nil {
		return err
	}
	s := f.streamFrom(start)
	s.end, s.reuses = cmp.Or(f.cutAt, s.end), true
	g := gathering{File: f, now: entry{span: start, digest: f.seed}}
	for count := 0; err == nil; count++ {
		var r record
		r, err = s.next()
		if err == nil {
			err = g.take(r, s)
		}
		if count%(1<<10) == 0 || s.largest > window {
			err = cmp.Or(ctx.Err(), err)
		}
	}
	switch {
	case errors.Is(err, errCutOff):
		f.damage = err
		if f.rows { // the record may be one more of this tick
			return nil
		}
	case !errors.Is(err, io.EOF):
		return err
	}
	if !g.open {
		return nil
	}
	if g.named == 1 && f.opening.size > 0 && f.mayBeOneState() { // one state, whose tick is among its lines
		g.now.digest = mix(g.now.digest + g.openingDigest)
		g.now.span, f.opening = span{start.offset, f.opening.size + g.now.size, start.line}, span{}
	}
	return f.add(g.now)
}

// gathering is the tick whose records are being read.
type gathering struct {
	*File
	now           entry
	open          bool  // now is a tick, and not what stands before the first
	named         int64 // how many records have named a tick
	openingDigest uint64
}

func (g *gathering) take(r record, s *stream) error {
	g.recordCount++
	tick, starts := g.startsTick(r)
	switch {
	case !starts:
	case tick > math.MaxUint32 || uint64(r.line) > math.MaxUint32:
		return errorAt(r.line, "the tick or the line passes the limit of %d", uint32(math.MaxUint32))
	case g.open && uint32(tick) < g.now.tick && g.byLine && s.final && s.at == len(s.text) && g.EndsMidLine():
		return lineError{r.line, errCutOff} // its tick lacks a digit
	default:
		if err := g.end(s.from.offset); err != nil {
			return err
		}
		g.now, g.open = entry{span: s.from, tick: uint32(tick), digest: g.seed}, true
	}
	size := s.position() - g.now.offset
	if size > maxTick {
		return lineError{int(g.now.line), errTooLong}
	}
	g.now.size = uint32(size)
	g.now.digest = mix(g.now.digest + xxh3.HashString(r.text))
	return nil
}

// startsTick reports whether a record is the first of a tick, and of which.
func (g *gathering) startsTick(r record) (tick uint64, starts bool) {
	if !g.HasTicks() {
		log, isText := g.format.(*textLog)
		if !g.open {
			return 0, true
		}
		return uint64(g.now.tick) + 1, !isText || log.standsAlone(r.text)
	}
	tick, named := g.tickOf(r.text)
	if named {
		g.named++
	}
	return tick, named && (!g.open || tick != uint64(g.now.tick) || g.options.Rollback && !g.rows)
}

// end adds the tick that has been read, or else notes the opening.
func (g *gathering) end(offset int64) error {
	switch {
	case g.open && offset >= g.common:
		return g.add(g.now)
	case !g.open && g.now.size > 0:
		g.opening, g.openingDigest = g.now.span, g.now.digest
		g.opening.size = uint32(min(offset-g.now.offset, maxTick))
	}
	return nil
}

// add takes the ticks in the file's own order.
func (f *File) add(e entry) error {
	if f.tail[1].size > 0 && e.tick < f.tail[1].tick {
		f.pass++
	}
	if !f.options.asksFor(f.pass, e.tick) {
		f.unasked++
		f.tail = [2]entry{f.tail[1], e}
		return nil
	}
	if !f.merges {
		e.pass = f.listTick(e.tick, f.pass)
	}
	f.tail = [2]entry{f.tail[1], e}
	if f.choice != nil { // the choice must meet every field, and the text does not tell whether the chosen agree
		root, err := f.parse(e)
		if err != nil {
			return err
		}
		e.digest = digest(root)
	}
	return f.index.add(e)
}

// listTick adds a tick to a pass, and returns the position of that among the passes that are read.
func (f *File) listTick(tick uint32, number int) uint32 {
	last := len(f.Passes) - 1
	if last < 0 || f.Passes[last].Number != number+1 {
		f.Passes = append(f.Passes, &Pass{File: f, Number: number + 1, First: tick, Last: tick, at: uint32(last + 1)})
		return uint32(last + 1)
	}
	stride := tick - f.Passes[last].Last
	f.irregular = f.irregular || f.stride != 0 && stride != f.stride
	f.stride, f.Passes[last].Last = stride, tick
	return uint32(last)
}

func (f *File) listMergedTicks() error {
	for e, err := range f.index.all() {
		if err != nil {
			return err
		}
		f.listTick(e.tick, 0)
	}
	return nil
}

// Len returns how many ticks it holds.
func (f *File) Len() int64 { return f.index.len() }

// Stride returns how far apart its last two ticks are, or 1, and whether it keeps every such tick.
// Two ticks do not show that.
func (f *File) Stride() (stride uint32, regular bool) {
	return max(f.stride, 1), !f.irregular && (f.Len() > 2 || f.stride <= 1)
}

// mayBeOneState reports whether the lines above the file's only tick belong to that tick.
func (f *File) mayBeOneState() bool {
	log, isText := f.format.(*textLog)
	return isText && (log.dialect.lone || log.dialect == &plainText && log.oneState)
}

// passCommonStart finds how far two files with no ticks have the same bytes. That part then gets no entries, which
// would be one for each line.
func (files Files) passCommonStart(ctx context.Context) error {
	a, b := files[0], files[len(files)-1]
	if len(files) != 2 || a.HasTicks() || a.options.OnePass || a.options.ID != "" || a.choice != nil {
		return nil
	}
	ofA, ofB := make([]byte, window), make([]byte, window)
	var equal int64
	for ctx.Err() == nil {
		_, errA := a.data.ReadAt(ofA, equal)
		_, errB := b.data.ReadAt(ofB, equal)
		if errA != nil || errB != nil || !bytes.Equal(ofA, ofB) { // an error comes again when the records are read
			break
		}
		equal += window
	}
	a.common = equal - headSize // some records are kept, to stand before a difference
	b.common = a.common
	return ctx.Err()
}
