package logs

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"github.com/kbot-replay/kbot-replay/fixed/words"
)

// scanResult is what a scan has learned about where a log's ticks are.
type scanResult struct {
	index       index
	opening     span     // the records before the first tick
	lastTwo     [2]entry // the last two ticks, in the order of the log
	outOfRange  int64    // how many ticks --pass, --from and --to leave out
	recordCount int64
	damage      error // File.Damage without the log's name

	pass      int    // the pass of the last tick, from 0
	stride    uint32 // how far apart the last two ticks are
	irregular bool   // the ticks are not all one stride apart

	// These are settings for the next scan.
	keepLast    bool  // keep only the last state written for each tick, in one pass
	cutAt       int64 // the offset of the tick that is cut off, or 0
	commonStart int64 // records before this offset are counted, but not indexed
}

// scan reads the whole log and builds its index. It is called again when more is known about what to leave out.
func (f *File) scan(ctx context.Context) error {
	f.index.close()
	f.scanResult = scanResult{
		keepLast: f.keepLast || f.options.Rollback, cutAt: f.cutAt, commonStart: f.commonStart, damage: f.damage,
	}
	f.Passes = nil
	var err error
	if f.parts == nil {
		err = f.scanRecords(ctx)
	}
	for _, e := range f.parts {
		err = cmp.Or(err, ctx.Err(), f.addTick(e))
	}
	if err != nil {
		return err
	}
	f.index.sortRecent()
	f.Damage = f.wrapErr(f.damage)
	if f.index.len() == 0 {
		return f.errNoTicks()
	}
	if f.keepLast {
		return f.makeSinglePass()
	}
	return nil
}

// scanRecords groups the records by tick, and adds each tick to the index.
func (f *File) scanRecords(ctx context.Context) error {
	start, err := f.firstRecord()
	if err != nil {
		return err
	}
	s := f.streamFrom(start)
	s.end, s.reuseBuffer = cmp.Or(f.cutAt, s.end), true
	sc := scanner{File: f, current: entry{span: start, digest: f.headerDigest}}
	for count := 0; err == nil; count++ {
		var r record
		r, err = s.next()
		if err == nil {
			err = sc.addRecord(r, s)
		}
		if count%(1<<10) == 0 || s.largest > readSize {
			err = cmp.Or(ctx.Err(), err)
		}
	}
	switch {
	case errors.Is(err, errCutOff):
		f.damage = err
		if f.multiRecord { // the broken record may belong to the current tick
			return nil
		}
	case !errors.Is(err, io.EOF):
		return err
	}
	if !sc.inTick {
		return nil
	}
	if sc.named == 1 && f.opening.size > 0 && f.mayBeOneState() {
		// The log is one state with its tick somewhere in the middle, so the lines above belong to it.
		sc.current.digest = mix(sc.current.digest + sc.openingDigest)
		sc.current.span, f.opening = span{start.offset, f.opening.size + sc.current.size, start.line}, span{}
	}
	return f.addTick(sc.current)
}

// scanner collects the records of one tick at a time.
type scanner struct {
	*File
	current       entry
	inTick        bool  // false until the first tick starts
	named         int64 // how many records have named a tick
	openingDigest uint64
}

// addRecord adds a record to the current tick, or starts a new tick with it.
func (sc *scanner) addRecord(r record, s *stream) error {
	sc.recordCount++
	tick, starts := sc.startsTick(r)
	switch {
	case !starts:
	case tick > math.MaxUint32 || uint64(r.line) > math.MaxUint32:
		return errorAt(r.line, "the tick or the line passes the limit of %d", uint32(math.MaxUint32))
	case sc.inTick && uint32(tick) < sc.current.tick && s.final && s.at == len(s.text) && sc.EndsMidLine():
		return lineError{r.line, errCutOff} // the tick only seems to go back, since it lacks a digit
	default:
		if err := sc.endTick(s.lastStart.offset); err != nil {
			return err
		}
		sc.current, sc.inTick = entry{span: s.lastStart, tick: uint32(tick), digest: sc.headerDigest}, true
	}
	size := s.position() - sc.current.offset
	if size > maxTickSize {
		return lineError{int(sc.current.line), errTooLong}
	}
	sc.current.size = uint32(size)
	sc.current.digest = mix(sc.current.digest + xxh3.HashString(r.text))
	return nil
}

// startsTick reports whether a record starts a new tick, and which.
func (sc *scanner) startsTick(r record) (tick uint64, starts bool) {
	if !sc.HasTicks() {
		if !sc.inTick {
			return 0, true
		}
		return uint64(sc.current.tick) + 1, sc.textLog == nil || sc.textLog.startsState(r.text)
	}
	tick, named := sc.readTick(r.text)
	if named {
		sc.named++
	}
	return tick, named && (!sc.inTick || tick != uint64(sc.current.tick) || sc.options.Rollback && !sc.multiRecord)
}

// endTick indexes the current tick. Before the first tick, it records the opening instead.
func (sc *scanner) endTick(offset int64) error {
	switch {
	case sc.inTick && offset >= sc.commonStart:
		return sc.addTick(sc.current)
	case !sc.inTick && sc.current.size > 0:
		sc.opening, sc.openingDigest = sc.current.span, sc.current.digest
		sc.opening.size = uint32(min(offset-sc.current.offset, maxTickSize))
	}
	return nil
}

// addTick indexes a tick. Ticks must be added in the order of the log.
func (f *File) addTick(e entry) error {
	if f.lastTwo[1].size > 0 && e.tick < f.lastTwo[1].tick {
		f.pass++
	}
	if !f.options.inRange(f.pass, e.tick) {
		f.outOfRange++
		f.lastTwo = [2]entry{f.lastTwo[1], e}
		return nil
	}
	if !f.keepLast {
		e.pass = f.addToPass(e.tick, f.pass)
	}
	f.lastTwo = [2]entry{f.lastTwo[1], e}
	if f.filter != nil {
		// A digest of the text would cover ignored fields too. The filter must also see every field.
		root, err := f.parse(e)
		if err != nil {
			return err
		}
		e.digest = hashTree(root)
	}
	return f.index.add(e)
}

// addToPass extends the last pass with a tick, or starts a new pass. It returns the index of that pass in f.Passes.
func (f *File) addToPass(tick uint32, number int) uint32 {
	last := len(f.Passes) - 1
	if last < 0 || f.Passes[last].Number != number+1 {
		pass := &Pass{File: f, Number: number + 1, First: tick, Last: tick, position: uint32(last + 1)}
		f.Passes = append(f.Passes, pass)
		return pass.position
	}
	stride := tick - f.Passes[last].Last
	f.irregular = f.irregular || f.stride != 0 && stride != f.stride
	f.stride, f.Passes[last].Last = stride, tick
	return uint32(last)
}

// makeSinglePass makes one pass of all the ticks in the index.
func (f *File) makeSinglePass() error {
	for e, err := range f.index.all() {
		if err != nil {
			return err
		}
		f.addToPass(e.tick, 0)
	}
	return nil
}

// Len returns how many ticks the log holds.
func (f *File) Len() int64 { return f.index.len() }

// Stride returns how far apart the last two ticks are, or 1, and whether all the ticks are that far apart. Two
// ticks are too few to show a regular stride above 1.
func (f *File) Stride() (stride uint32, regular bool) {
	return max(f.stride, 1), !f.irregular && (f.Len() > 2 || f.stride <= 1)
}

// mayBeOneState reports whether the lines above the log's only tick belong to that tick.
func (f *File) mayBeOneState() bool {
	return f.textLog != nil && (f.dialect.singleState || f.dialect == &plainText && f.textLog.oneState)
}

// skipCommonStart finds how far two logs without ticks have identical bytes. That part is not indexed, which
// saves an entry for each of its lines.
func (files Files) skipCommonStart(ctx context.Context) error {
	a, b := files[0], files[len(files)-1]
	if len(files) != 2 || a.HasTicks() || a.options.OnePass || a.options.IDKey != "" || a.filter != nil {
		return nil
	}
	ofA, ofB := make([]byte, readSize), make([]byte, readSize)
	var equal int64
	for ctx.Err() == nil {
		_, errA := a.data.ReadAt(ofA, equal)
		_, errB := b.data.ReadAt(ofB, equal)
		if errA != nil || errB != nil || !bytes.Equal(ofA, ofB) { // an error comes again when the records are read
			break
		}
		equal += readSize
	}
	a.commonStart = equal - headSize // keep some records as context for a difference
	b.commonStart = a.commonStart
	return ctx.Err()
}

// scanAll scans the logs in parallel. It returns the error of the earliest log in the list, whichever fails
// first in time, so a failure cancels only the logs after it.
func (files Files) scanAll(ctx context.Context) error {
	const atOnce = 4
	var jobs errgroup.Group
	jobs.SetLimit(atOnce)
	errs := make([]error, len(files))
	for i, f := range files {
		own, stop := context.WithCancel(ctx)
		defer stop()
		ctx = own
		jobs.Go(func() error {
			errs[i] = f.wrapErr(f.scan(own))
			if errs[i] != nil {
				stop()
			}
			return nil
		})
	}
	_ = jobs.Wait() // the errors are in errs
	return cmp.Or(errs...)
}

// errNoTicks explains why a scan found no ticks.
func (f *File) errNoTicks() error {
	switch o := f.options; {
	case f.outOfRange > 0:
		return fmt.Errorf("none of its %s is within %s", words.Count(f.outOfRange, "tick"), o.rangeFlags())
	case f.Damage != nil:
		return fmt.Errorf("%w, before any tick is whole", f.damage)
	case o.TickPattern != nil:
		return fmt.Errorf("%s finds no tick in it", words.Command("--tick-pattern", o.TickPattern.String()))
	case o.TickKey != "":
		return fmt.Errorf("no record has a whole number under the key %q that --tick-key names", o.TickKey)
	}
	return errors.New("it holds no records to compare")
}

// LastLine returns the line on which the log's last record starts.
func (f *File) LastLine() int {
	records, _ := f.records(f.lastTwo[1].span) // the scan has read them without error
	if len(records) == 0 {
		return int(f.lastTwo[1].line)
	}
	return records[len(records)-1].line
}
