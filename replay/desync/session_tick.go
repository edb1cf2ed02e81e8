package desync

import (
	"context"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay/report"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// TickDiff is how two sides differ at a tick.
type TickDiff struct {
	Same   bool
	Table  report.Table // with only the first changes
	Extent string       // how much differs, if the table cannot hold it all

	// AllOwners is set if every owner that differs is known. If not, OwnersAbout is an estimate of their number, or 0.
	AllOwners   bool
	OwnersAbout int

	// States has those that were given, and any that the files then confirm.
	States [2]State

	session *Session
	paths   map[string]bool // see [TickDiff.Differs]
	fields  []string        // of tables, those that differ; nil for trees
}

// Differs reports whether a table, a row or a part of a tree is known to differ.
func (d *TickDiff) Differs(path string) bool { return d.paths[path] }

// Counts reports whether unequal values at a path are a difference. They are not if the field is left out, or if
// only one build has it.
func (d *TickDiff) Counts(path string) bool {
	if d.fields == nil {
		return d.paths[path]
	}
	d.session.mu.Lock()
	defer d.session.mu.Unlock()
	return slices.Contains(d.fields, tree.Field(path)) && d.session.comparison.filter.Selects(path)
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
	if isTree { // its differing paths come from the changes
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
	c := &TickDiff{Same: account.Result() == Same, States: states, session: s}
	for side, e := range found {
		c.States[side].Tables = e.state
	}
	if a.schema.Nested() && (a.rebuilt || b.rebuilt) { // whose new texts only other states can tell
		c.States[0].Tree = a.state.Tree(b.state, a.near, b.near, a.later, b.later)
		c.States[1].Tree = b.state.Tree(a.state, a.near, b.near, a.later, b.later)
	}
	if c.Same {
		return c, nil
	}
	if !isTree {
		c.fields = d.Fields
	}
	c.describe(d)
	return c, nil
}

func (d *TickDiff) describe(found *difference) {
	d.paths = found.enclosingPaths()
	d.AllOwners = found.coverage == coversAll || len(found.Owners) > 0
	d.OwnersAbout = found.OwnersAbout
	if found.isComplete() {
		d.Extent = found.extent()
	}
	if extra := len(found.Changes) - listedChanges; extra > 0 {
		found.Changes = found.Changes[:listedChanges]
		found.Omitted += extra
	}
	d.Table = found.table(false)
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
			found[side] = &tickState{dump: &dumpState{file.Chosen(given.Tree), file}}
		}
		found[side].labels = c.labels[side]
	}
	return found, seen, same, nil
}

// enclosingPaths returns the differing owners, rows and changes, and all that those lie within.
func (d *difference) enclosingPaths() map[string]bool {
	paths := map[string]bool{"": true}
	add := func(path string) {
		for ; !paths[path]; path, _ = tree.Cut(path) {
			paths[path] = true
		}
	}
	for _, row := range slices.Concat(d.Owners, d.SomeOwners, d.Rows) {
		add(row)
	}
	for _, c := range d.Changes {
		add(c.Path)
	}
	return paths
}
