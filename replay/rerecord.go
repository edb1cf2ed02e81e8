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
	Symbols  []byte   // those of Game, if that is not nil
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
		header.Game, header.Symbols = o.Game, o.Symbols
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
	return rerecordOn(ctx, w, r, e, o)
}

// rerecordOn takes a reader with the header of the new file.
func rerecordOn(ctx context.Context, w io.Writer, r *Reader, e Engine, o RerecordOptions) (err error) {
	m := Match{Engine: e, Pokes: o.Pokes}
	if o.Summarise && CapabilitiesOf(e).Events != nil {
		m.Summary = new(Summary)
		if old, _ := r.Summary(); old != nil { // one that cannot be read is no loss to the new file
			m.Summary.Bots = old.Bots
		}
	}
	var recorder *Recorder
	for _, s := range r.stretches {
		p := NewPlayhead(s, e)
		p.Progress = o.Progress
		if err := p.Begin(); err != nil {
			return err
		}
		if err := m.Pokes.Apply(e, s.first); err != nil {
			return err
		}
		if recorder == nil {
			recorder, err = newRecorderLike(w, r, e.State())
		} else {
			err = recorder.Resync(s.first, e.State())
		}
		if err != nil {
			return err
		}
		m.Next = func(uint32) ([]Order, error) {
			if o.Recorded != nil {
				o.Recorded(e.State())
			}
			if p.tick == s.End() {
				return nil, ErrOver
			}
			err := p.Advance(ctx)
			return p.orders, err
		}
		if err := recorder.play(ctx, m); err != nil {
			return err
		}
		// A resync at this stretch's last tick must not be poked again.
		m.Pokes = slices.DeleteFunc(slices.Clone(m.Pokes), func(p Poke) bool { return p.Tick <= s.Last() })
	}
	return recorder.Finish(e.State())
}

// newRecorderLike starts a replay with the header, the first tick and the players of another.
func newRecorderLike(w io.Writer, r *Reader, start state.Snapshot) (*Recorder, error) {
	recorder, err := NewRecorder(w, r.header, r.First(), start)
	for i := 0; i < len(r.players) && err == nil; i++ {
		err = recorder.Name(r.players[i])
	}
	return recorder, err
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
