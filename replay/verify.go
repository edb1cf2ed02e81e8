package replay

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
)

// VerifyOptions says how [Verify] goes about its work.
type VerifyOptions struct {
	// Workers, if more than 1, is how many engines run at once, each from one
	// keyframe to the next. That misses state which an engine keeps outside its
	// tables for longer than from keyframe to keyframe.
	Workers int

	// Progress, if not nil, is told of ticks as they are run, by every worker.
	Progress func(ticks int)
}

// Verdict is what [Verify] found.
type Verdict struct {
	TicksChecked int64
	Stretches    []StretchVerdict

	// OtherRules is set when the file's rules revision is not the driver's,
	// which is then the cause of any divergence.
	OtherRules bool

	// OtherSchema is set when the file has other fields than this build. Hashes
	// then mean nothing, and only the fields that both have were compared: on
	// every tick that has a sketch or a stored state.
	OtherSchema bool
}

// StretchVerdict is what [Verify] found in one [Stretch].
type StretchVerdict struct {
	First, Last  uint32
	TicksChecked int64 // steps whose outcome was compared, one that diverged included
	Diverged     bool
	Tick         uint32 // if Diverged, the first tick known to differ
}

// Diverged returns the first tick at which this build is known to differ from
// the file.
func (v *Verdict) Diverged() (tick uint32, diverged bool) {
	for _, s := range v.Stretches {
		if s.Diverged {
			return s.Tick, true
		}
	}
	return 0, false
}

// Verify runs each stretch of a replay again and compares every tick, up to the
// first that differs. It also checks the stored states against their hashes.
//
// It covers a damaged file as far as its last good tick, so a verdict on the
// whole file must take in [Reader.Damage]. A file with nothing to compare is an
// error, not a pass.
func Verify(ctx context.Context, r *Reader, d Driver, o VerifyOptions) (*Verdict, error) {
	e, err := r.Start(d)
	if err != nil {
		return nil, err
	}
	verdict := &Verdict{
		OtherRules:  r.header.Rules != d.Rules(),
		OtherSchema: !e.State().Schema.SameLayout(r.header.Schema),
	}
	if verdict.OtherSchema && !shareFields(e.State().Schema, r.header.Schema) {
		return nil, errors.New("it has no field in common with this build")
	}
	v := verification{VerifyOptions: o, driver: d, otherSchema: verdict.OtherSchema}
	v.plan(r)
	var workers sync.WaitGroup
	for range min(o.Workers, len(v.legs)) - 1 {
		clone := r.Clone()
		workers.Go(func() { v.work(ctx, clone, nil) })
	}
	v.work(ctx, r, e)
	workers.Wait()
	if err := cmp.Or(ctx.Err(), verdict.gather(r, v.legs)); err != nil {
		return nil, err
	}
	return verdict, nil
}

// leg is the part of a stretch that one worker checks in one go.
type leg struct {
	stretch int
	state   int // the position of the stored state that it starts from
	last    uint32

	checked  int64
	diverged bool
	tick     uint32
	err      error
}

type verification struct {
	VerifyOptions
	driver      Driver
	otherSchema bool

	legs    []leg
	taken   atomic.Int64  // how many legs have been handed out, in order
	settled []atomic.Bool // by stretch: a leg has failed, so later ones cannot matter
}

func (v *verification) plan(r *Reader) {
	v.settled = make([]atomic.Bool, len(r.stretches))
	for i, s := range r.stretches {
		v.legs = append(v.legs, leg{stretch: i, last: s.Last()})
		if v.Workers <= 1 || v.otherSchema {
			continue
		}
		for j, c := range s.states {
			if c.kind == keyframeChunk && c.tick < s.Last() {
				v.legs[len(v.legs)-1].last = c.tick
				v.legs = append(v.legs, leg{stretch: i, state: j, last: s.Last()})
			}
		}
	}
}

// work checks legs until none is left. Its engine, if it is given one, is new.
// The first leg is the first that any worker takes, so it gets a new engine too.
func (v *verification) work(ctx context.Context, r *Reader, e Engine) {
	for {
		// A failure counts only if it was known before the leg was taken, for
		// only then is it certain to lie in an earlier leg.
		next := v.taken.Load()
		if next >= int64(len(v.legs)) || ctx.Err() != nil {
			return
		}
		l := &v.legs[next]
		needless := v.settled[l.stretch].Load()
		if !v.taken.CompareAndSwap(next, next+1) || needless {
			continue
		}
		if e == nil {
			e, l.err = r.Start(v.driver)
			if l.err != nil {
				return
			}
		}
		c := checker{Stretch: r.stretches[l.stretch], engine: e, otherSchema: v.otherSchema, progress: v.Progress}
		l.err = c.run(ctx, l)
		if l.err != nil || l.diverged {
			v.settled[l.stretch].Store(true)
		}
	}
}

// gather folds the legs in order, so that the verdict does not depend on which
// worker was quicker. A divergence stands even if a later stretch cannot be run.
func (v *Verdict) gather(r *Reader, legs []leg) error {
	for _, s := range r.stretches {
		v.Stretches = append(v.Stretches, StretchVerdict{First: s.First(), Last: s.Last()})
	}
	diverged := false
	for _, l := range legs {
		s := &v.Stretches[l.stretch]
		if s.Diverged {
			continue
		}
		if l.err != nil && !diverged {
			return l.err
		}
		s.TicksChecked += l.checked
		v.TicksChecked += l.checked
		s.Diverged = l.diverged
		s.Tick = l.tick
		diverged = diverged || l.diverged
	}
	switch {
	case diverged || v.TicksChecked > 0:
		return nil
	case r.damage != nil:
		return r.damage
	case r.Ticks() > 0:
		return errors.New("no tick could be checked: it has other fields than this build, and only hashes to go by")
	}
	return errors.New("it holds no ticks, so nothing was checked")
}
