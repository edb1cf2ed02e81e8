package desync

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/kbot-replay/kbot-replay/replay/internal/logs"
	"github.com/kbot-replay/kbot-replay/replay/report"
	"github.com/kbot-replay/kbot-replay/sim/state"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// Session holds one or two files open, for a program that asks many questions about them, as the viewer
// does. It is safe for concurrent use, but only clones of its sides' readers may be read.
type Session struct {
	Sides []*Side

	mu         sync.Mutex
	loader     *loader
	comparison *comparison // for single ticks; nil for one file
}

// OpenSession opens one or two files as [Diff] does.
func OpenSession(ctx context.Context, paths []string, o Options) (*Session, error) {
	if len(paths) != 1 && len(paths) != 2 {
		return nil, fmt.Errorf("there are %d files; want one or two", len(paths))
	}
	inputs, err := openAll(ctx, paths)
	if err != nil {
		return nil, err
	}
	o.onePass = true
	s := &Session{loader: &loader{Options: o, files: inputs}}
	if err := s.load(ctx); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Session) load(ctx context.Context) error {
	sides, err := s.loader.read(ctx)
	if err != nil {
		return err
	}
	for _, side := range sides {
		side.mu = &s.mu
		s.Sides = append(s.Sides, new(*side)) // a copy, since a comparison writes to its own
	}
	if len(sides) == 1 {
		return nil
	}
	s.comparison, err = newComparison(sides[0], sides[1], s.loader.Driver)
	if err != nil {
		return err
	}
	for i, side := range sides {
		s.comparison.labels[i] = labelsOf(s.comparison.start(side))
	}
	return nil
}

// Close closes the files.
func (s *Session) Close() {
	s.loader.close()
	for _, file := range s.loader.files {
		file.Close()
	}
}

// Next returns the first tick from a given one on that the side holds. There is one up to Last.
// It is for a side of a [Session] that has no Reader.
func (s *Side) Next(tick uint32) (uint32, error) {
	if s.capture != nil {
		i, _ := slices.BinarySearch(s.capture.Ticks, tick)
		return s.capture.Ticks[i], nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.dump.Passes[0].Next(tick)
}

// Tree returns the state of a tick that [Side.Next] has given, or nil if the side holds only its hash. The state
// also has the fields that are not compared.
func (s *Side) Tree(tick uint32) (*tree.Node, error) {
	switch {
	case s.capture != nil && s.capture.Snapshots[tick] != nil:
		return s.capture.Snapshots[tick].Tree(), nil
	case s.capture != nil || s.dump.IsHashLog():
		return nil, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.dump.Passes[0].WholeState(tick)
}

// IsText reports whether the side is a log of text.
func (s *Side) IsText() bool { return s.dump != nil && s.dump.IsText() }

// HasTicks reports whether the side numbers its ticks. In a log that does not, each record counts as a tick.
func (s *Side) HasTicks() bool { return s.dump == nil || s.dump.HasTicks() }

// Lines returns the lines of a tick of text logs, side by side.
func (s *Session) Lines(tick uint32) ([]report.LinePair, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var passes []*logs.Pass
	for _, side := range s.Sides {
		passes = append(passes, side.dump.Passes[0])
	}
	return logs.SideBySide(passes, tick)
}

// Align gives the rows of two dumps' states the keys that they have in a report. It leaves other states alone.
func (s *Session) Align(states []State) {
	if file := s.Sides[0].dump; file != nil && len(states) == 2 && states[0].Tree != nil && states[1].Tree != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		states[0].Tree, states[1].Tree = file.Align(states[0].Tree, states[1].Tree)
	}
}

// Diff compares two sides from end to end, as the package's [Diff] does. It calls onTick for each tick that it
// has compared.
func (s *Session) Diff(ctx context.Context, onTick func(tick uint32, differs bool)) (*Report, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	o := s.loader.Options
	o.onTick = onTick
	return compare(ctx, s.comparison.sides[0], s.comparison.sides[1], o)
}

// Complete fills in the state of one of two replays, where that follows from its file and the other's state.
func (s *Session) Complete(tick uint32, states []State) {
	unknown := slices.IndexFunc(states, func(s State) bool { return !s.Known() })
	if len(states) != 2 || unknown < 0 || states[1-unknown].Tables.Schema == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	at, err := s.comparison.find(tick)
	if err != nil {
		return // the state stays unknown, and [Session.DiffTick] says why
	}
	other := states[1-unknown].Tables
	if e, err := at.stretches[unknown].recorded(tick); err == nil {
		e.recoverFrom(other)
		states[unknown].Tables = e.state
		if e.rebuilt && e.schema.Nested() { // whose new texts only other states can tell
			states[unknown].Tree = e.state.Tree(other, e.near, e.later)
		}
	}
}

// State is a side's state at a tick: tables from a replay, a tree, or both. The zero State
// stands for one that is unknown.
type State struct {
	Tables state.Snapshot
	Tree   *tree.Node
}

// Known reports whether it is not the zero State.
func (s State) Known() bool { return s.Tables.Schema != nil || s.Tree != nil }
