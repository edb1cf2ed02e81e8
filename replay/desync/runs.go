package desync

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/kbot-replay/kbot-replay/replay/internal/logs"
	"github.com/kbot-replay/kbot-replay/replay/internal/runs"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// WithRuns opens one or two files as [Diff] does, and keeps them open while it calls use. It is
// there for package view; other programs have [Diff] and [Trace].
func WithRuns(ctx context.Context, paths []string, o Options, use func(*runs.Runs) error) error {
	if len(paths) != 1 && len(paths) != 2 {
		return fmt.Errorf("there are %d files; want one or two", len(paths))
	}
	o.onePass = true
	_, err := withFiles(ctx, paths, o, func(sides []*side) (*runs.Runs, error) {
		r, err := (&openRuns{ctx: ctx, sides: sides, options: o}).describe()
		if err != nil {
			return nil, err
		}
		return r, use(r)
	})
	return err
}

// openRuns takes one question about its sides at a time.
type openRuns struct {
	ctx        context.Context // for as long as the files are open
	mu         sync.Mutex
	sides      []*side
	options    Options
	comparison *comparison // for single ticks
}

func (o *openRuns) describe() (r *runs.Runs, err error) {
	r = new(runs.Runs)
	for _, s := range o.sides {
		r.Sides = append(r.Sides, o.describeSide(s))
	}
	if len(o.sides) == 1 {
		return r, nil
	}
	if err := checkEngines(o.sides[0], o.sides[1]); err != nil {
		return nil, err
	}
	o.comparison, err = newComparison(o.sides[0], o.sides[1], o.options.Driver)
	if err != nil {
		return nil, err
	}
	for i, s := range o.sides {
		o.comparison.labels[i] = labelsOf(o.comparison.start(s))
	}
	r.Diff, r.Compare, r.Chosen = o.diff, o.compare, o.chosen
	return r, nil
}

func (o *openRuns) describeSide(s *side) *runs.Side {
	described := &runs.Side{
		Name: s.name, First: s.run.First, Last: s.run.Last, Stride: s.stride, Damage: s.run.Damage,
		Header: s.header, Reader: s.reader, Converted: s.closer == nil, DescribeOrder: s.describeOrder,
	}
	switch {
	case s.dump != nil:
		described.Next = func(tick uint32) (uint32, error) {
			o.mu.Lock()
			defer o.mu.Unlock()
			return s.dump.Passes[0].Next(tick)
		}
		described.State = func(tick uint32) (*tree.Node, error) { return o.dumpState(s.dump, tick) }
	case s.capture != nil:
		described.Next = func(tick uint32) (uint32, error) {
			i, _ := slices.BinarySearch(s.capture.Ticks, tick)
			return s.capture.Ticks[i], nil
		}
		described.State = s.captureState
	}
	return described
}

func (o *openRuns) dumpState(file *logs.File, tick uint32) (*tree.Node, error) {
	if file.IsHashLog() {
		return nil, nil
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	return file.Passes[0].State(tick)
}

func (in *side) captureState(tick uint32) (*tree.Node, error) {
	snapshot := in.capture.Snapshots[tick]
	if snapshot == nil {
		return nil, nil
	}
	text, err := json.Marshal(snapshot.Snapshot)
	if err != nil {
		return nil, err
	}
	return logs.ParseJSON(string(text), "")
}

func (o *openRuns) chosen(path string) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.comparison.choice.HasName(path)
}

func (o *openRuns) diff(ctx context.Context) (*runs.Report, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	r, err := compareWithEngines(ctx, o.sides[0], o.sides[1], o.options)
	if r == nil {
		return nil, err
	}
	var text strings.Builder
	shown := &runs.Report{Page: r.page(false), Tick: cmp.Or(r.Tick, r.Record), Unchecked: r.Unchecked}
	err = r.WriteText(&text)
	shown.Text = text.String()
	for _, c := range slices.Concat(r.PhaseChanges, r.Changes) {
		shown.Paths = append(shown.Paths, c.Path)
	}
	shown.Paths = slices.Concat(shown.Paths, r.Rows, r.Owners, r.SomeOwners)
	return shown, err
}

// listedChanges is how many changes of a tick are listed.
const listedChanges = 200

func (o *openRuns) compare(tick uint32, states [2]runs.State) (*runs.Comparison, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	found, seen, same, err := o.gather(tick, states)
	if err != nil {
		return nil, err
	}
	a, b := found[0], found[1]
	isTree := a.dump != nil || a.wire != nil || a.schema.Nested()
	limit := listedChanges
	if isTree { // its owners come from the paths of the changes
		limit = allChanges
	}
	d := compareEvidence(a, b, limit)
	if d.coverage == coversAll && a.wire == nil {
		seen, same = coversAll, len(d.Fields)+len(d.Rows) == 0
	}
	account := o.comparison.accountOfTick(tick, seen, same)
	if err := account.Err(); err != nil {
		return nil, err
	}
	same = account.Result() == Same
	c := &runs.Comparison{Same: same, States: states, Owners: slices.Concat(d.Owners, d.SomeOwners)}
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

// gather returns the evidence of both sides on a tick. It asks the files only if a state is
// unknown, and then also says whether they agree.
func (o *openRuns) gather(tick uint32, states [2]runs.State) (found [2]*evidence, seen coverage, same bool, err error) {
	c := o.comparison
	if !states[0].Known() || !states[1].Known() || c.sparse {
		at, err := c.find(tick)
		if err == nil {
			seen, same, err = c.agree(o.ctx, at)
		}
		if err == nil {
			found[0], found[1], err = both(c, at, source.recorded)
		}
		if err != nil {
			return found, seen, same, err
		}
	}
	for side, s := range states {
		switch file := o.sides[side].dump; {
		case s.Tables.Schema != nil:
			found[side] = liveEvidence(s.Tables)
			found[side].choice = c.choice
		case s.Tree != nil && file != nil:
			found[side] = &evidence{dump: &dumpState{s.Tree, file}}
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
