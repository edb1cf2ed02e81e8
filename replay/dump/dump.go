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
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// State is the state after a tick, and the selection of what to show of it.
type State struct {
	state.Snapshot
	Tick uint32

	reader *replay.Reader
	driver replay.Driver
	engine replay.Engine // nil if the state was stored
	root   *tree.Node    // the state as a tree; nil unless the schema is nested

	// The selection. If it is empty, the whole state is shown.
	paths []state.Path // rows and fields
	names []string     // tables, or paths of the tree
}

// Load returns the state after a tick. If the file does not store that state, Load runs the match from the
// keyframe before it. If the result then lacks the recorded hash, the error is a [*replay.Mismatch] or a
// [*replay.LossyRestore]. Progress, which may be nil, is called with the number of ticks that have been run.
func Load(
	ctx context.Context, r *replay.Reader, tick uint32, d replay.Driver, progress func(ticks int),
) (*State, error) {
	stretch, err := r.At(tick)
	if err != nil {
		return nil, err
	}
	s := &State{Tick: tick, reader: r, driver: d}
	s.Snapshot, err = stretch.State(tick)
	if errors.Is(err, replay.ErrNotStored) {
		err = s.run(ctx, stretch, progress, err)
	}
	if err != nil {
		return nil, err
	}
	if s.Schema.Nested() {
		s.root = s.Tree()
	}
	return s, nil
}

// run computes a state that the file does not store.
func (s *State) run(ctx context.Context, stretch *replay.Stretch, progress func(int), notStored error) (err error) {
	s.engine, err = s.reader.Start(s.driver)
	if err != nil {
		return fmt.Errorf("%w, and %w", err, notStored)
	}
	playhead := replay.NewPlayhead(stretch, s.engine)
	playhead.Progress = progress
	err = playhead.Seek(ctx, s.Tick)
	if loss := stretch.FindLoss(ctx, s.driver, s.Tick, err); loss != nil {
		return loss
	}
	if err == nil {
		s.Snapshot = playhead.State()
	}
	return err
}

// Select adds a table, a row or a field to what is shown. Until it is called, the whole state is shown.
func (s *State) Select(name string) error {
	if s.root != nil && s.root.Find(name) == nil {
		return fmt.Errorf("there is no path %s at tick %d", name, s.Tick)
	}
	if s.root != nil || s.Schema.Index(name) >= 0 {
		s.names = append(s.names, name)
		return nil
	}
	if !strings.ContainsAny(name, "[.") {
		name += "[0]" // for ParsePath to suggest a table
	}
	path, err := s.Schema.ParsePath(name)
	if err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), name+": "))
	}
	if _, found := s.Find(s.Schema.Index(path.Table), path.ID); !found {
		return fmt.Errorf("there is no row %s at tick %d", state.Path{Table: path.Table, ID: path.ID}, s.Tick)
	}
	s.paths = append(s.paths, path)
	return nil
}

// showsWhole reports whether all of a table is shown.
func (s *State) showsWhole(table string) bool {
	return len(s.names)+len(s.paths) == 0 || slices.Contains(s.names, table)
}

// isSelected reports whether a selected path covers p or, if p is a row, any field of p.
func (s *State) isSelected(p state.Path) bool {
	return slices.ContainsFunc(s.paths, func(q state.Path) bool {
		return q.Table == p.Table && q.ID == p.ID && (q.Field == p.Field || q.Field == "" || p.Field == "")
	})
}

// shownRows yields the rows of a table that are shown.
func (s *State) shownRows(table int) iter.Seq2[state.Path, []byte] {
	return func(yield func(state.Path, []byte) bool) {
		t := &s.Schema[table]
		whole := s.showsWhole(t.Name)
		for i := range s.Len(table) {
			row := s.Row(table, i)
			p := state.Path{Table: t.Name, ID: t.ID(row)}
			if (whole || s.isSelected(p)) && !yield(p, row) {
				return
			}
		}
	}
}

// shownTree returns the part of the node at a path that is shown.
func (s *State) shownTree(node *tree.Node, path string) *tree.Node {
	if s.names == nil || slices.ContainsFunc(s.names, func(selected string) bool { return isWithin(path, selected) }) {
		return node
	}
	shown := &tree.Node{Step: node.Step}
	for i := range node.Children {
		below := tree.Join(path, node.Children[i].Step)
		if slices.ContainsFunc(s.names, func(selected string) bool { return isWithin(selected, below) }) {
			shown.Children = append(shown.Children, *s.shownTree(&node.Children[i], below))
		}
	}
	return shown
}

// isWithin reports whether a path of a tree is outer, or lies below outer.
func isWithin(path, outer string) bool {
	rest, starts := strings.CutPrefix(path, outer)
	return starts && (outer == "" || rest == "" || rest[0] == '.' || rest[0] == '[')
}

// bufferBytes is the size of the output buffer.
const bufferBytes = 64 << 10
