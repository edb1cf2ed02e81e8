package desync

import (
	"context"
	"fmt"
	"slices"
	"sync"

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

// Tree returns the state of a tick that [Side.Next] has given, or nil if the side holds only its hash.
func (s *Side) Tree(tick uint32) (*tree.Node, error) {
	switch {
	case s.capture != nil && s.capture.Snapshots[tick] != nil:
		return s.capture.Snapshots[tick].Tree(), nil
	case s.capture != nil || s.dump.IsHashLog():
		return nil, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.dump.Passes[0].State(tick)
}

// Chosen reports whether a path is among those that are compared.
func (s *Session) Chosen(path string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.comparison == nil || s.comparison.filter.Selects(path)
}

// Diff compares two sides from end to end, as the package's [Diff] does.
func (s *Session) Diff(ctx context.Context) (*Report, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return compare(ctx, s.comparison.sides[0], s.comparison.sides[1], s.loader.Options)
}

// State is a side's state at a tick: tables from a replay, a tree, or both. The zero State
// stands for one that is unknown.
type State struct {
	Tables state.Snapshot
	Tree   *tree.Node
}

// Known reports whether it is not the zero State.
func (s State) Known() bool { return s.Tables.Schema != nil || s.Tree != nil }

// TickDiff is how two sides differ at a tick.
type TickDiff struct {
	Same   bool
	Table  report.Table // with only the first changes
	Extent string       // how much differs, if the table cannot hold it all

	// Owners are those that are known to differ. In a tree they are the differing paths,
	// and all that those lie within.
	Owners []string

	// States has those that were given, and any that the files then confirm.
	States [2]State
}

// listedChanges is how many changes of a tick are listed.
const listedChanges = 200

// DiffTick says what is certain about one tick of two sides, given the states that the caller has found.
func (s *Session) DiffTick(ctx context.Context, tick uint32, states [2]State) (*TickDiff, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	found, seen, same, err := s.gather(ctx, tick, states)
	if err != nil {
		return nil, err
	}
	a, b := found[0], found[1]
	isTree := a.dump != nil || a.wire != nil || a.schema.Nested()
	limit := listedChanges
	if isTree { // its owners come from the paths of the changes
		limit = allChanges
	}
	d := compareTicks(a, b, limit)
	if d.coverage == coversAll && a.wire == nil {
		seen, same = coversAll, len(d.Fields)+len(d.Rows) == 0
	}
	account := s.comparison.accountOfTick(tick, seen, same)
	if err := account.Err(); err != nil {
		return nil, err
	}
	same = account.Result() == Same
	c := &TickDiff{Same: same, States: states, Owners: slices.Concat(d.Owners, d.SomeOwners)}
	for side, e := range found {
		c.States[side].Tables = e.state
	}
	if a.schema.Nested() && (a.rebuilt || b.rebuilt) { // whose new texts only other states can tell
		c.States[0].Tree = a.state.Tree(b.state, a.near, b.near, a.later, b.later)
		c.States[1].Tree = b.state.Tree(a.state, a.near, b.near, a.later, b.later)
	}
	if same {
		return c, nil
	}
	if isTree {
		c.Owners = append(c.Owners, d.enclosingPaths()...)
	}
	if d.isComplete() {
		c.Extent = d.extent()
	}
	if extra := len(d.Changes) - listedChanges; extra > 0 {
		d.Changes = d.Changes[:listedChanges]
		d.Omitted += extra
	}
	c.Table = d.table(false)
	return c, nil
}

// gather returns what is known of both sides at a tick. It asks the files only if a state is
// unknown, and then also says whether they agree.
func (s *Session) gather(ctx context.Context, tick uint32, states [2]State) (
	found [2]*tickState, seen coverage, same bool, err error,
) {
	c := s.comparison
	if !states[0].Known() || !states[1].Known() || c.areCaptures {
		at, err := c.find(tick)
		if err == nil {
			seen, same, err = c.agree(ctx, at)
		}
		if err == nil {
			found[0], found[1], err = readBoth(c, at, stretch.recorded)
		}
		if err != nil {
			return found, seen, same, err
		}
	}
	for side, given := range states {
		switch file := c.sides[side].dump; {
		case given.Tables.Schema != nil:
			found[side] = liveState(given.Tables)
			found[side].filter = c.filter
		case given.Tree != nil && file != nil:
			found[side] = &tickState{dump: &dumpState{given.Tree, file}}
		}
		found[side].labels = c.labels[side]
	}
	return found, seen, same, nil
}

// enclosingPaths returns the differing rows and changes, and all that those lie within.
func (d *difference) enclosingPaths() (paths []string) {
	seen := make(map[string]bool)
	add := func(path string) {
		for ; path != "" && !seen[path]; path, _ = tree.Cut(path) {
			seen[path] = true
			paths = append(paths, path)
		}
	}
	for _, row := range d.Rows {
		add(row)
	}
	for _, c := range d.Changes {
		add(c.Path)
	}
	return paths
}
