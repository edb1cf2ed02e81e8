package replay

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

// RerecordOptions says how a new recording differs from the old one.
type RerecordOptions struct {
	Evidence Evidence // "" keeps the old level
	Game     []byte   // nil keeps the old Header.Game
	Pokes    Pokes
	Progress func(ticks int) // if not nil, is told of each tick that has been run

	// Recorded, if not nil, is shown each state that is recorded, from the first of each stretch on.
	Recorded func(state.Snapshot)

	// Summarise has the file end with a [Summary], if the engine tells of its events.
	Summarise bool

	// KeepRules stays with the file's revision of the rules, if the driver has that. Otherwise
	// the new recording is of the driver's latest.
	KeepRules bool
}

// Rerecord runs the orders of r on this build, and writes that run to w. A late
// start or a resync keeps its stored state, with zero in any field that only
// this build has. If r is damaged, the new file holds its good ticks and is
// whole. If the engine panics, the error is a [*Crash], with which the file ends. If
// the run fails otherwise or ctx ends, what was written reads as cut off.
func Rerecord(ctx context.Context, w io.Writer, r *Reader, d Driver, o RerecordOptions) error {
	for _, p := range o.Pokes {
		if _, err := r.At(p.Tick); err != nil {
			return fmt.Errorf("%w %s: %w", ErrPoke, p, err)
		}
	}
	header, recorded := *r.header, r.header.Rules
	header.Evidence = cmp.Or(o.Evidence, header.Evidence)
	if o.Game != nil {
		if err := checkOtherGame(r, d, o.Game); err != nil {
			return err
		}
		header.Game = o.Game
	}
	if !o.KeepRules {
		header.Rules = d.Rules()
	}
	r = r.Clone()
	r.header = &header
	e, err := r.Start(d)
	if err != nil {
		return err
	}
	defer Release(e)
	// An engine in another process has only now said which revision it runs.
	header.Rules = cmp.Or(RulesFor(d, &header), recorded)
	header.TakeFrom(e)
	run := rerun{RerecordOptions: o, w: w, engine: e, events: CapabilitiesOf(e).Events}
	if o.Summarise && run.events != nil {
		run.summary = new(Summary)
	}
	for _, s := range r.stretches {
		if err := run.begin(s); err != nil {
			return err
		}
		if err := run.steps(ctx, s.End()); err != nil {
			return keepCrash(run.recorder, run.playhead, err)
		}
		// A resync at this stretch's last tick must not be poked again.
		run.Pokes = slices.DeleteFunc(slices.Clone(run.Pokes), func(p Poke) bool { return p.Tick <= s.Last() })
	}
	return run.finish(r)
}

type rerun struct {
	RerecordOptions
	w        io.Writer
	engine   Engine
	events   func() []Event // of the engine; nil if it tells of none
	playhead *Playhead      // on the stretch that is being run
	recorder *Recorder
	summary  *Summary // nil if none is made
}

func (run *rerun) begin(s *Stretch) (err error) {
	run.playhead = NewPlayhead(s, run.engine)
	run.playhead.Progress = run.Progress
	if err := run.playhead.Begin(); err != nil {
		return err
	}
	if err := run.Pokes.Apply(run.engine, s.first); err != nil {
		return err
	}
	if run.recorder != nil {
		return run.recorder.Resync(s.first, run.next())
	}
	run.recorder, err = NewRecorder(run.w, s.r.header, s.first, run.next())
	for i := 0; i < len(s.r.players) && err == nil; i++ {
		err = run.recorder.Name(s.r.players[i])
	}
	return err
}

func (run *rerun) steps(ctx context.Context, last uint32) error {
	p := run.playhead
	for p.Tick() < last {
		if err := p.Advance(ctx); err != nil {
			return err
		}
		if run.summary != nil {
			run.summary.Add(p.Tick(), run.events())
		}
		if err := run.Pokes.Apply(run.engine, p.Tick()); err != nil {
			return err
		}
		if err := run.recorder.Record(p.Orders(), run.next()); err != nil {
			return err
		}
	}
	return nil
}

// next returns the state to record.
func (run *rerun) next() state.Snapshot {
	now := run.engine.State()
	if run.Recorded != nil {
		run.Recorded(now)
	}
	return now
}

func (run *rerun) finish(old *Reader) error {
	if run.summary != nil {
		if before, _ := old.Summary(); before != nil { // one that cannot be read is no loss to the new file
			run.summary.Bots = before.Bots
		}
		run.recorder.Summarise(run.summary)
	}
	return run.recorder.Finish(run.engine.State())
}

// checkOtherGame refuses game data under which the stored states that a replay goes
// on from would mean something else.
func checkOtherGame(r *Reader, d Driver, game []byte) error {
	guard, ok := d.(GameGuard)
	if !ok || r.Fresh() || r.header.Engine != d.Name() {
		return nil
	}
	return guard.KeepsStates(r.header.Game, game)
}
