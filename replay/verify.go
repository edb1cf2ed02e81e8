package replay

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/kbot-replay/kbot-replay/replay/internal/choice"
	"github.com/kbot-replay/kbot-replay/replay/internal/relayout"
)

// VerifyOptions says how [Verify] goes about its work.
type VerifyOptions struct {
	// Workers, if more than 1, is how many engines run at once, each from one
	// keyframe to the next. That misses state which an engine keeps outside its
	// tables for longer than from keyframe to keyframe.
	Workers int

	// Progress, if not nil, is told of ticks as they are run, by every worker.
	Progress func(ticks int)

	// Fields chooses what is compared. A tick whose hash differs then takes a sketch or a
	// stored state, and is not checked if those cannot tell.
	Fields Fields

	// Differs, if not nil, is told of a tick that differs and of the engine's hash in it, by
	// every worker that finds one.
	Differs func(tick uint32, hash uint64)
}

// Verdict is what [Verify] found.
type Verdict struct {
	TicksChecked int64
	Stretches    []StretchVerdict

	// OtherRules is set when the driver lacks the file's rules revision,
	// which is then the cause of any divergence.
	OtherRules bool

	// OtherSchema is set when the file has other fields than this build. Hashes
	// then mean nothing, and only the fields that both have were compared: on
	// every tick that has a sketch or a stored state.
	OtherSchema bool

	// Lacking names the fields of this build that a stretch which starts mid-match does
	// not have. They were taken to start at zero.
	Lacking []string

	// Definitions lists what this build compiles differently from the file's game data.
	// Side a is the file. Such a build is not the recorder's, even if every tick agrees.
	Definitions []Difference

	// LeftOut lists the fields that were not chosen, or that the schema says are not recorded.
	LeftOut []string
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
// first that differs. It also checks the stored states against their hashes,
// and the last sketch of each chunk against the state.
//
// It covers a damaged file as far as its last good tick, so a verdict on the
// whole file must take in [Reader.Damage]. A file with nothing to compare is an
// error, not a pass. If the engine panics, the error is a [*Crash]. To find that out,
// it also runs the tick in which the recorder crashed.
func Verify(ctx context.Context, r *Reader, d Driver, o VerifyOptions) (*Verdict, error) {
	e, err := r.Start(d)
	if err != nil {
		return nil, err
	}
	verdict := &Verdict{
		OtherRules:  r.header.Rules != RulesFor(d, r.header),
		OtherSchema: !e.State().Schema.SameLayout(r.header.Schema),
		Definitions: DiffDefinitions(r.header.Definitions, DefinitionsOf(e)),
	}
	own, shared := relayout.OwnFields(e.State().Schema, r.header.Schema)
	if verdict.OtherSchema && shared == 0 {
		return nil, errors.New("it has no field in common with this build")
	}
	if !r.Fresh() {
		verdict.Lacking = own
	}
	v := verification{VerifyOptions: o, driver: d, otherSchema: verdict.OtherSchema}
	v.choice, verdict.LeftOut, err = choice.For(o.Fields, r.header.Schema)
	if err != nil {
		return nil, err
	}
	if CapabilitiesOf(e).Restore == nil {
		v.Workers = 1
	}
	v.plan(r)
	var workers sync.WaitGroup
	for range min(v.Workers, len(v.parts)) - 1 {
		clone := r.Clone()
		workers.Go(func() { v.work(ctx, clone, nil) })
	}
	v.work(ctx, r, e)
	workers.Wait()
	if err := cmp.Or(ctx.Err(), verdict.gather(r, v.parts)); err != nil {
		return nil, err
	}
	return verdict, nil
}

// part is as much of a stretch as one worker checks in one go.
type part struct {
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
	choice      *choice.Choice

	parts   []part
	taken   atomic.Int64  // how many parts have been handed out, in order
	settled []atomic.Bool // by stretch: a part has failed, so later ones cannot matter
}

func (v *verification) plan(r *Reader) {
	v.settled = make([]atomic.Bool, len(r.stretches))
	for i, s := range r.stretches {
		v.parts = append(v.parts, part{stretch: i, last: s.Last()})
		if v.Workers <= 1 || v.otherSchema {
			continue
		}
		for j, c := range s.states {
			if c.kind == keyframeChunk && c.tick < s.Last() {
				v.parts[len(v.parts)-1].last = c.tick
				v.parts = append(v.parts, part{stretch: i, state: j, last: s.Last()})
			}
		}
	}
}

// work checks parts until none is left. Its engine, if it is given one, is new.
// The first part is the first that any worker takes, so it gets a new engine too.
func (v *verification) work(ctx context.Context, r *Reader, e Engine) {
	defer func() { Release(e) }()
	for {
		// A failure counts only if it was known before the part was taken, for
		// only then is it certain to lie in an earlier part.
		next := v.taken.Load()
		if next >= int64(len(v.parts)) || ctx.Err() != nil {
			return
		}
		p := &v.parts[next]
		needless := v.settled[p.stretch].Load()
		if !v.taken.CompareAndSwap(next, next+1) || needless {
			continue
		}
		if e == nil {
			e, p.err = r.Start(v.driver)
			if p.err != nil {
				return
			}
		}
		s := r.stretches[p.stretch]
		c := checker{stretch: s, playhead: NewPlayhead(s, e), otherSchema: v.otherSchema, progress: v.Progress}
		c.playhead.choice = v.choice.Clone()
		if crash := Guard(e, 0, func() { p.err = c.run(ctx, p) }); crash != nil { // outside a step
			crash.Tick = c.playhead.Tick()
			p.err = crash
		}
		if p.diverged && v.Differs != nil {
			hash, _ := c.playhead.Hash() // it has just been compared
			v.Differs(p.tick, hash)
		}
		if p.err != nil || p.diverged {
			v.settled[p.stretch].Store(true)
		}
	}
}

// gather folds the parts in order, so that the verdict does not depend on which
// worker was quicker. A divergence stands even if a later stretch cannot be run.
func (v *Verdict) gather(r *Reader, parts []part) error {
	for _, s := range r.stretches {
		v.Stretches = append(v.Stretches, StretchVerdict{First: s.First(), Last: s.Last()})
	}
	diverged := false
	for _, p := range parts {
		s := &v.Stretches[p.stretch]
		if s.Diverged {
			continue
		}
		if p.err != nil && !diverged {
			return p.err
		}
		s.TicksChecked += p.checked
		v.TicksChecked += p.checked
		s.Diverged = p.diverged
		s.Tick = p.tick
		diverged = diverged || p.diverged
	}
	switch {
	case diverged || v.TicksChecked > 0:
		return nil
	case r.damage != nil:
		return r.damage
	case r.Ticks() > 0:
		return errors.New("no tick could be checked: it has only hashes to go by, and those are of other fields")
	}
	return errors.New("it holds no ticks, so nothing was checked")
}
