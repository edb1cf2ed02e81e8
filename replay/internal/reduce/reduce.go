// Package reduce cuts a match down for as long as a test still fails on its
// recording: by bisection over its ticks, and by delta debugging over its starting
// units and its orders.
package reduce

import (
	"bytes"
	"context"
	"errors"
	"maps"

	"github.com/zeebo/xxh3"

	"github.com/kbot-replay/kbot-replay/replay"
)

// ErrPasses is the error for a match on which the test does not fail to begin with.
var ErrPasses = errors.New("the test does not fail")

// shortMatch is the most ticks with which a match keeps its start. A short match
// is easiest to read from its setup. In a long one nearly every order affects the end,
// so only a later start makes it small.
const shortMatch = 300

// slack is how many ticks later a failure may come once something is dropped.
const slack = 60

// Reducer cuts down one match.
type Reducer struct {
	Driver replay.Driver
	Test   func(ctx context.Context, file []byte) (failed bool, err error) // may be flaky

	// FailedAt, if not nil, gives the tick at which the last run of Test failed. It is for a test that is
	// costly on a long match, and whose failure on the first ticks of a match is one of the whole.
	FailedAt func() uint32

	Keep      func(m Match, file []byte) error // is given each smallest failing match so far
	Tries     int                              // the fewest runs that a candidate must pass before it is given up
	KeepStart bool                             // the match must not start from a later state
	CutShort  bool                             // even a short match may start from a later state

	limit    uint32 // the last tick of the whole match
	best     Match
	file     []byte          // of best
	accepted int             // how many candidates have become best
	passing  map[uint64]bool // the candidates that have passed, by the hash of the file
	saves    saves           // nil once they have proved unsound

	runs         int // of the test
	hits, misses int // how often the test has failed and passed again on files that are known to fail
}

// Reduce cuts until no cut of any kind leaves a match that fails.
func (r *Reducer) Reduce(ctx context.Context, m Match) (err error) {
	r.limit, r.passing, r.saves = m.Last, map[uint64]bool{}, saves{}
	short, err := r.failingStart(ctx, m)
	if err == nil {
		err = r.begin(ctx, short)
	}
	if errors.Is(err, ErrPasses) && short.Last < m.Last {
		err = r.begin(ctx, m)
	}
	if err != nil {
		return err
	}
	if err := r.Keep(r.best, r.file); err != nil {
		return err
	}
	for {
		accepted, tries := r.accepted, r.triesNeeded()
		for _, cut := range []func(context.Context) error{r.cutEnd, r.cutStart, r.cutUnits, r.cutOrders} {
			if err := cut(ctx); err != nil {
				return err
			}
		}
		for range rechecks {
			if err := r.sample(ctx, r.file); err != nil {
				return err
			}
		}
		switch {
		case r.triesNeeded() > tries: // the test is flakier than it seemed, so a candidate may have passed by chance
			clear(r.passing)
		case r.accepted > accepted:
		case len(r.saves) > 0: // a lossy save may have hidden a failure, so the last round does without
			r.saves = nil
		default:
			return nil
		}
	}
}

// failingStart returns a long match up to the tick at which it fails, if the test tells that. It tries
// ever longer starts, so the ticks long after the failure are never run.
func (r *Reducer) failingStart(ctx context.Context, m Match) (Match, error) {
	const growth = 4
	whole := uint64(m.Last - m.First)
	if r.FailedAt == nil || whole <= shortMatch {
		return m, nil
	}
	for ticks := uint64(shortMatch); ; ticks *= growth {
		start := m.EndingAt(m.First + uint32(min(ticks, whole)))
		file, err := start.Record(ctx, r.Driver)
		if err != nil {
			return m, err
		}
		r.runs++
		failed, err := r.Test(ctx, file)
		if failed && err == nil {
			return start.EndingAt(min(max(r.FailedAt(), m.First+1), start.Last)), nil
		}
		if err != nil || ticks >= whole {
			return m, err
		}
	}
}

// begin makes a match the best, if the test fails on it.
func (r *Reducer) begin(ctx context.Context, m Match) (err error) {
	r.best = m
	r.file, err = m.Record(ctx, r.Driver)
	if err != nil {
		return err
	}
	return r.calibrate(ctx, r.file)
}

// try makes a candidate the best if the test fails on it. One that cannot be
// played has not failed.
func (r *Reducer) try(ctx context.Context, m Match) (failed bool, err error) {
	file, inDoubt, err := r.record(ctx, m, true)
	if errors.Is(err, replay.ErrEngineFailed) {
		return false, err
	}
	if err != nil || r.passing[xxh3.Hash(file)] {
		return false, ctx.Err()
	}
	failed, err = r.fails(ctx, file)
	if err != nil || !failed {
		r.passing[xxh3.Hash(file)] = true
		return false, err
	}
	if inDoubt && !r.isTrue(ctx, m, file) {
		r.saves = nil
		return r.try(ctx, m)
	}
	shared := m.sharedUntil(r.best)
	maps.DeleteFunc(r.saves, func(tick uint32, _ []byte) bool { return tick > shared })
	r.best, r.file = m, file
	r.accepted++
	return true, r.Keep(m, file)
}

// isTrue reports whether a run with no save and no load gives the same replay of a candidate.
func (r *Reducer) isTrue(ctx context.Context, m Match, file []byte) bool {
	plain, _, err := r.record(ctx, m, false)
	return err == nil && bytes.Equal(plain, file)
}

// cutEnd finds the first tick by which the match fails. It tries one tick less
// first, which settles a match that is already cut in one run.
func (r *Reducer) cutEnd(ctx context.Context) error {
	for passes, tick := r.best.First, r.best.Last-1; r.best.Last-passes > 1; tick = passes + (r.best.Last-passes)/2 {
		failed, err := r.try(ctx, r.best.EndingAt(tick))
		if err != nil {
			return err
		}
		if !failed {
			passes = tick
		}
	}
	return nil
}

// cutStart finds the last tick from whose state the match fails. That is usually
// the one before its end.
func (r *Reducer) cutStart(ctx context.Context) error {
	if r.KeepStart || r.best.start.Schema == nil && r.best.Last <= shortMatch && !r.CutShort {
		return nil
	}
	for passes, tick := r.best.Last, r.best.Last-1; passes-r.best.First > 1; tick = passes - (passes-r.best.First)/2 {
		m, err := r.best.StartingAt(ctx, r.Driver, tick)
		if _, crashed := errors.AsType[*replay.Crash](err); crashed {
			passes = tick
			continue
		}
		if err != nil {
			return err
		}
		failed, err := r.try(ctx, m)
		if err != nil {
			return err
		}
		if !failed {
			passes = tick
		}
	}
	return nil
}

func (r *Reducer) cutUnits(ctx context.Context) error {
	size := func(m Match) int {
		n, _ := m.units(r.Driver)
		return n
	}
	return r.cutList(ctx, size, func(m Match, from, to int) (Match, error) {
		return m.withoutUnits(r.Driver, from, to)
	})
}

func (r *Reducer) cutOrders(ctx context.Context) error {
	return r.cutList(ctx, Match.Orders, func(m Match, from, to int) (Match, error) {
		return m.WithoutOrders(from, to), nil
	})
}

// cutList tries to drop all of a list, then each half, and so on down to each
// element. It works from the end, where a cut disturbs the least.
func (r *Reducer) cutList(
	ctx context.Context, size func(Match) int, without func(m Match, from, to int) (Match, error),
) error {
	if size(r.best) == 0 {
		return nil
	}
	end, err := r.laterEnd(ctx)
	if err != nil {
		return err
	}
	for chunk := size(r.best); chunk > 0; chunk = min((chunk+1)/2, chunk-1, size(r.best)) {
		for to := size(r.best); to > 0; to -= chunk {
			m, err := without(r.best, max(to-chunk, 0), to)
			m.Last = end
			if err == nil {
				_, err = r.try(ctx, m)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// laterEnd returns the best match's end with some slack, if it fails with that too.
func (r *Reducer) laterEnd(ctx context.Context) (uint32, error) {
	m := r.best
	m.Last += min(slack, r.limit-m.Last)
	if m.Last == r.best.Last {
		return m.Last, nil
	}
	file, _, err := r.record(ctx, m, false)
	if err != nil {
		return 0, err
	}
	if failed, err := r.fails(ctx, file); !failed {
		return r.best.Last, err
	}
	return m.Last, nil
}
