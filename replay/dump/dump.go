// Package dump shows the state of a replay after a tick, as text or as JSON.
package dump

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// State is the state after a tick, and the choice of what to show of it.
type State struct {
	state.Snapshot
	Tick uint32

	reader   *replay.Reader
	driver   replay.Driver
	engine   replay.Engine   // nil until one is needed
	labeller replay.Labeller // nil if this build cannot run the state
	tables   []string        // with paths, what to show; all if both are empty
	paths    []state.Path
	nested   *nested // in their place, if the schema is nested
}

// Load returns the state after a tick. One that is not stored is run to from the
// keyframe before it; if it then lacks the recorded hash, the error is a
// [*replay.Mismatch] or a [*replay.LossyRestore]. Progress, which may be nil, is told of the
// ticks that are run.
func Load(
	ctx context.Context, r *replay.Reader, tick uint32, d replay.Driver, progress func(ticks int),
) (*State, error) {
	stretch, err := r.At(tick)
	if err != nil {
		return nil, err
	}
	stored, notStored := stretch.State(tick)
	loaded := &State{Snapshot: stored, Tick: tick, reader: r, driver: d}
	if notStored == nil {
		loaded.findShape()
		return loaded, nil
	}
	if !errors.Is(notStored, replay.ErrNotStored) {
		return nil, notStored
	}
	loaded.engine, err = r.Start(d)
	if err != nil {
		return nil, fmt.Errorf("%w, and %w", err, notStored)
	}
	playhead := replay.NewPlayhead(stretch, loaded.engine)
	playhead.Progress = progress
	err = playhead.Seek(ctx, tick)
	if loss := stretch.FindLoss(ctx, d, tick, err); loss != nil {
		return nil, loss
	}
	if err != nil {
		return nil, err
	}
	loaded.Snapshot = playhead.State()
	loaded.findShape()
	return loaded, nil
}

func (d *State) findShape() {
	if d.Schema.Nested() {
		d.nested = &nested{root: d.Tree()}
	}
}

// findLabeller opens an engine for a stored state, only to put it in the game's own
// words. Without one the state is still shown.
func (d *State) findLabeller() {
	if d.engine == nil && d.driver.Name() != "" { // another process has no labels
		e, err := d.reader.Start(d.driver)
		if err != nil || !state.Covers(e.State().Schema, d.Schema) {
			return
		}
		d.engine = e
	}
	d.labeller = replay.CapabilitiesOf(d.engine).Labeller
}

// Select adds a table, a row or a field to what is shown. Until it is called, all of
// the state is.
func (d *State) Select(name string) error {
	if d.nested != nil {
		return d.nested.add(name, d.Tick)
	}
	if d.Schema.Index(name) >= 0 {
		d.tables = append(d.tables, name)
		return nil
	}
	if !strings.ContainsAny(name, "[.") {
		name += "[0]" // for ParsePath to suggest a table
	}
	path, err := d.Schema.ParsePath(name)
	if err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), name+": "))
	}
	if _, found := d.Find(d.Schema.Index(path.Table), path.ID); !found {
		return fmt.Errorf("there is no row %s at tick %d", state.Path{Table: path.Table, ID: path.ID}, d.Tick)
	}
	d.paths = append(d.paths, path)
	return nil
}

// whole reports whether all of a table is to be shown.
func (d *State) whole(table string) bool {
	return len(d.tables)+len(d.paths) == 0 || slices.Contains(d.tables, table)
}

// named reports whether a path that was asked for covers p or, if p is a row,
// any part of it.
func (d *State) named(p state.Path) bool {
	return slices.ContainsFunc(d.paths, func(q state.Path) bool {
		return q.Table == p.Table && q.ID == p.ID && (q.Field == p.Field || q.Field == "" || p.Field == "")
	})
}

// rows yields the rows of a table that are to be shown.
func (d *State) rows(table int) iter.Seq2[state.Path, []byte] {
	return func(yield func(state.Path, []byte) bool) {
		t := &d.Schema[table]
		whole := d.whole(t.Name)
		for i := range d.Len(table) {
			row := d.Row(table, i)
			p := state.Path{Table: t.Name, ID: t.ID(row)}
			if (whole || d.named(p)) && !yield(p, row) {
				return
			}
		}
	}
}

// bufferBytes is the size of a write.
const bufferBytes = 64 << 10
