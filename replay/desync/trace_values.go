package desync

import (
	"cmp"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/sim/state"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// traced is the path that a trace follows, with its values when they were last looked at.
type traced interface {
	// look returns how the values have changed since the last look, and what the row is.
	look(s state.Snapshot, l labels) (changes []Transition, label string)

	// touches reports whether an event has to do with the path, in a phase that changed it or not.
	touches(event replay.Event, changed bool) bool

	// rows returns the rows that an order must name to be shown in the history.
	rows() []state.Path

	// missing names the row or path if no state has had it, and otherwise returns "".
	missing() string
}

func newTraced(schema state.Schema, path string) (_ traced, name string, err error) {
	if schema.Nested() {
		return &tracedNode{path: path}, path, nil
	}
	p, err := schema.ParsePath(path)
	return &tracedRow{path: p}, p.String(), err
}

// tracedRow is a row of a table, or one of its fields.
type tracedRow struct {
	path   state.Path
	values []Value // nil without the row
	seen   bool
}

func (t *tracedRow) row() state.Path    { return state.Path{Table: t.path.Table, ID: t.path.ID} }
func (t *tracedRow) rows() []state.Path { return []state.Path{t.path} }

func (t *tracedRow) missing() string {
	if t.seen {
		return ""
	}
	return "row " + t.row().String()
}

// touches counts an event for a traced field only in a phase that changes the field.
func (t *tracedRow) touches(event replay.Event, changed bool) bool {
	return (t.path.Field == "" || changed) && event.Touches(t.path.Table, t.path.ID)
}

func (t *tracedRow) look(s state.Snapshot, l labels) (changes []Transition, label string) {
	table := s.Schema.Index(t.path.Table)
	fields := s.Schema[table].Fields
	if i := s.Schema[table].Index(t.path.Field); i >= 0 {
		fields = fields[i : i+1]
	}
	row, found := s.Find(table, t.path.ID)
	if found && t.values == nil {
		t.values, t.seen = make([]Value, len(fields)), true
		label = l.label(s, t.row())
	}
	for i, before := range t.values {
		var now Value
		if found {
			raw := fields[i].Get(s.Row(table, row))
			if before.Text != "" && raw == before.Raw {
				continue
			}
			now = l.value(s, state.Path{Table: t.path.Table, ID: t.path.ID, Field: fields[i].Name}, raw)
		}
		t.values[i], changes = now, append(changes, Transition{fields[i].Name, before, now})
	}
	if !found {
		t.values = nil
	}
	return changes, label
}

// tracedNode is a part of a nested state.
type tracedNode struct {
	path string
	node *tree.Node // nil while there is none
	hash uint64     // of the state at the last look
	seen bool
}

func (*tracedNode) rows() []state.Path { return nil }

func (t *tracedNode) missing() string {
	if t.seen {
		return ""
	}
	return "path " + t.path
}

func (t *tracedNode) touches(event replay.Event, changed bool) bool {
	return changed && strings.Contains(event.String(), cmp.Or(rowOf(t.path), t.path))
}

func (t *tracedNode) look(s state.Snapshot, _ labels) (changes []Transition, label string) {
	if t.hash == s.Hash() {
		return nil, ""
	}
	before := t.node
	t.node, t.hash = s.Tree().Find(t.path), s.Hash()
	t.seen = t.seen || t.node != nil
	_, last := tree.Cut(t.path)
	var roots [2]tree.Node
	for i, n := range []*tree.Node{before, t.node} {
		if n != nil {
			roots[i].Children = []tree.Node{{Step: tree.Step{Key: last.Key}, Value: n.Value, Children: n.Children}}
		}
	}
	for _, c := range compareTrees(&roots[0], &roots[1], allChanges, true, "").Changes {
		field := cmp.Or(strings.TrimPrefix(strings.TrimPrefix(c.Path, last.Key), "."), tree.Join("", last))
		changes = append(changes, Transition{field, c.A, c.B})
	}
	for i := range changes { // a side that has nothing at all has no values, as without a row
		switch c := &changes[i]; {
		case before == nil:
			c.From = Value{}
		case t.node == nil:
			c.To = Value{}
		default:
			c.From, c.To = cmp.Or(c.From, absent), cmp.Or(c.To, absent)
		}
	}
	return changes, ""
}
