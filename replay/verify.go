package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay/internal/fields"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// VerifyOptions says how [Verify] goes about its work.
type VerifyOptions struct {
	// Workers, if more than 1, is how many engines run at once, each from one
	// keyframe to the next. That misses state which an engine keeps outside its
	// tables for longer than from keyframe to keyframe.
	Workers int

	// Progress, if not nil, is told of ticks as they are run, by every worker.
	Progress func(ticks int)

	// Fields chooses what is compared. A tick whose hash differs is then proved by a stored state or
	// a digest, and is not checked if the file has neither.
	Fields Fields

	// AllowCutOff passes a file that is cut off, if it agrees as far as it goes.
	AllowCutOff bool

	// Differs, if not nil, is told of a tick that differs and of the engine's hash in it, by
	// every worker that finds one.
	Differs func(tick uint32, hash uint64)
}

// Verdict is what [Verify] found.
type Verdict struct {
	Account Account

	TicksChecked int64
	Stretches    []StretchVerdict

	// OtherRules is set when the driver lacks the file's rules revision,
	// which is then the cause of any divergence.
	OtherRules bool

	// NewFields names the fields of this build that the file lacks. They are not compared, and start
	// at zero in a stretch that starts mid-match.
	NewFields []string

	// Definitions lists what this build compiles differently from the file's game data.
	// Side a is the file. Such a build is not the recorder's, even if every tick agrees.
	Definitions []Difference

	// LeftOut lists the fields that were not chosen, or that the schema says are not recorded.
	LeftOut []string
}

// StretchVerdict is what [Verify] found in one [Stretch].
type StretchVerdict struct {
	First, Last  uint32
	Result       Result
	TicksChecked int64   // steps that are proved equal, and one that diverged
	Tick         uint32  // if it diverged, the tick by which it is known to have
	Unproved     *uint32 // the first tick, up to that one, which is not proved equal

	// Hidden lists the fields that differ, if only a digest shows that. Tick itself need not differ then.
	Hidden []string
}

// Diverged returns the first tick by which this build is known to differ from the file.
func (v *Verdict) Diverged() (tick uint32, diverged bool) {
	for _, s := range v.Stretches {
		if s.Result == Diverged {
			return s.Tick, true
		}
	}
	return 0, false
}

// Range returns the ticks within which the first difference lies, if it is not proved to be at the
// tick that [Verdict.Diverged] gives. Otherwise it returns nil.
func (v *Verdict) Range() *Span {
	tick, diverged := v.Diverged()
	for _, s := range v.Stretches {
		if diverged && s.Unproved != nil && *s.Unproved <= tick {
			return &Span{*s.Unproved, tick}
		}
	}
	return nil
}

// Miscompiled reports whether this build makes other definitions of the file's game data than it should.
func (v *Verdict) Miscompiled() bool { return len(v.Definitions) > 0 && !v.OtherRules }

// Verify runs each stretch of a replay again and compares every tick, up to the
// first that differs. It also checks the stored states against their hashes,
// and the last sketch of each chunk against the state.
//
// If the result is [Partial], as for a damaged file that agrees as far as it is good, the verdict
// comes with the error of its account. If the engine panics, the error is a [*Crash]. To find that
// out, it also runs the tick in which the recorder crashed.
func Verify(ctx context.Context, r *Reader, d Driver, o VerifyOptions) (*Verdict, error) {
	e, err := r.Start(d)
	if err != nil {
		return nil, err
	}
	verdict := &Verdict{
		OtherRules:  r.header.Rules != RulesFor(d, r.header),
		Definitions: DiffDefinitions(r.header.Definitions, DefinitionsOf(e)),
	}
	own, recorded := SchemaOf(e), r.header.Schema
	var shared int
	verdict.NewFields, shared = state.FieldsMissingFrom(own, recorded)
	if shared == 0 && !own.SameLayout(recorded) {
		return nil, errors.New("it has no field in common with this build")
	}
	v := verification{VerifyOptions: o, driver: d}
	v.filter, verdict.LeftOut, err = fields.ForRecordings(o.Fields, r.stretches[0])
	if err != nil {
		return nil, err
	}
	if CapabilitiesOf(e).NoRestore || v.filter != nil || !own.SameLayout(recorded) {
		v.Workers = 1
	}
	v.run(ctx, r, e)
	if err := cmp.Or(ctx.Err(), verdict.gather(r, v.parts)); err != nil {
		return nil, err
	}
	v.addDoubts(verdict, r, own)
	return verdict, verdict.Account.Err()
}

// addDoubts says why a file may not have been checked in full.
func (v *verification) addDoubts(verdict *Verdict, r *Reader, own state.Schema) {
	const mostFields = 3
	a := &verdict.Account
	if r.damage != nil && (!v.AllowCutOff || !r.damage.CutOff || r.Ticks() == 0) {
		a.Doubt(r.damage)
	}
	if r.Ticks() == 0 && r.damage == nil {
		a.Doubt(errors.New("it holds no ticks, so nothing was checked"))
	}
	a.Doubt(v.filter.CheckRowsFound())
	if lacking := v.filter.Lacking(r.header.Schema, own); lacking != nil {
		a.Doubt(fmt.Errorf("this build has no %s to compare with the file's; --ignore leaves a field out",
			words.Some(lacking, mostFields)))
	}
	if unproved := r.Ticks() - verdict.TicksChecked; unproved > 0 {
		why := WhyUnproved(r.header)
		if !state.SamePlaces(own, r.header.Schema) {
			why = ErrOtherLayout.Error()
		}
		a.Doubt(fmt.Errorf("%d of its %s are not proved equal, since %s",
			unproved, words.Count(r.Ticks(), "tick"), why))
	}
}

// WhyUnproved says why a file may not prove some fields equal where its hash differs, and what would.
func WhyUnproved(headers ...*Header) string {
	for _, h := range headers {
		switch {
		case h.Evidence == EvidenceHash:
			return "a file at evidence hash has only hashes of all its fields; record it with --evidence fields"
		case h.Format < digestFormat:
			return fmt.Sprintf("a file of format %d has no digests; record or import it again", h.Format)
		}
	}
	return "a digest proves only whole fields, on the same ticks of both sides; --evidence full proves any part"
}

// part is as much of a stretch as one worker checks in one go.
type part struct {
	stretch int
	state   int // the position of the stored state that it starts from
	last    uint32

	started  bool // the first tick of the stretch is proved equal
	proved   int64
	unproved *uint32
	diverged bool
	tick     uint32
	hidden   []string
	err      error
}

type verification struct {
	VerifyOptions
	driver Driver
	filter *fields.Filter

	parts   []part
	taken   atomic.Int64  // how many parts have been handed out, in order
	settled []atomic.Bool // by stretch: a part has failed, so later ones cannot matter
}

// run checks every part. The engine is new, and goes to the first worker.
func (v *verification) run(ctx context.Context, r *Reader, e Engine) {
	v.plan(r)
	var workers sync.WaitGroup
	for range min(v.Workers, len(v.parts)) - 1 {
		clone := r.Clone()
		workers.Go(func() { v.work(ctx, clone, nil) })
	}
	v.work(ctx, r, e)
	workers.Wait()
}

func (v *verification) plan(r *Reader) {
	v.settled = make([]atomic.Bool, len(r.stretches))
	for i, s := range r.stretches {
		v.parts = append(v.parts, part{stretch: i, last: s.Last()})
		if v.Workers <= 1 {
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
		c := checker{part: p, stretch: s, playhead: NewPlayhead(s, e), progress: v.Progress}
		c.playhead.filter = v.filter.Clone()
		if crash := Guard(e, 0, func() { p.err = c.run(ctx) }); crash != nil { // outside a step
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
	accounts := make([]Account, len(r.stretches))
	for i, s := range r.stretches {
		v.Stretches = append(v.Stretches, StretchVerdict{First: s.First(), Last: s.Last()})
		accounts[i].Expect(Span{s.First(), s.Last()}.Len())
	}
	diverged := false
	for _, p := range parts {
		s, account := &v.Stretches[p.stretch], &accounts[p.stretch]
		if account.Result() == Diverged {
			continue
		}
		if p.err != nil && !diverged {
			return p.err
		}
		if p.started {
			account.Prove(1)
		}
		account.Prove(p.proved)
		s.TicksChecked += p.proved
		s.Unproved = cmp.Or(s.Unproved, p.unproved)
		if p.diverged {
			account.Differ()
			s.Tick, s.Hidden, diverged = p.tick, p.hidden, true
		}
		if p.diverged && p.tick > s.First && p.hidden == nil {
			s.TicksChecked++
		}
	}
	for i, account := range accounts {
		v.Stretches[i].Result = account.Result()
		v.TicksChecked += v.Stretches[i].TicksChecked
		v.Account.Add(account)
	}
	if v.Miscompiled() {
		v.Account.Differ()
	}
	return nil
}
