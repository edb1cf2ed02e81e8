package desync

import (
	"iter"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay/internal/values"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// compareTrees is compareStates for states in their game's own shape. Unless they are typed,
// they come from text. The derived path follows from the rest, so it is given only if nothing else differs.
func compareTrees(a, b *tree.Node, limit int, typed bool, derived string) *difference {
	d := newDifference(limit)
	d.coverage = coversAll
	for c := range withoutDerived(tree.Diff(a, b), derived) {
		switch {
		case c.A == nil:
			d.noteOneSided(c.Path, c.B, 1, false)
		case c.B == nil:
			d.noteOneSided(c.Path, c.A, 0, false)
		case strings.HasSuffix(c.Path, tree.Order):
			d.noteValues(c.Path, [2]*tree.Node{c.A, c.B}, [2]Value{keysOf(c.A), keysOf(c.B)})
		default:
			d.noteValues(c.Path, [2]*tree.Node{c.A, c.B}, [2]Value{valueOfNode(c.A), valueOfNode(c.B)})
			d.noteFloats(c.Path, c.A.Value, c.B.Value, typed)
		}
	}
	d.Texts = textsOf(d.Changes)
	d.Exact = d.Omitted == 0
	d.remark("That is the whole difference.")
	return d
}

func withoutDerived(changes iter.Seq[tree.Change], derived string) iter.Seq[tree.Change] {
	return func(yield func(tree.Change) bool) {
		var held *tree.Change
		others := false
		for c := range changes {
			if c.Path == derived {
				held = &c
				continue
			}
			others = true
			if !yield(c) {
				return
			}
		}
		if held != nil && !others {
			yield(*held)
		}
	}
}

// What stands for a member that one side lacks, and for a row within a row.
var (
	absent     = Value{Text: "(absent)", JSON: "null"}
	rowPresent = Value{Raw: 1, Text: "(present)"}
	rowAbsent  = Value{Text: "(absent)"}
)

// noteOneSided adds a node that only one side has, with its values. It may lie within a row
// that has been added as such.
func (d *difference) noteOneSided(path string, n *tree.Node, side int, withinRow bool) {
	var nodes [2]*tree.Node
	var values [2]Value
	nodes[side] = n
	switch {
	case n.Value.Kind != tree.None:
		values[side] = valueOfNode(n)
		if !withinRow {
			values[1-side] = absent
		}
		d.noteValues(path, nodes, values)
	case n.Row && path == rowOf(path):
		d.noteRow(path, func() string { return "" })
		values[side], values[1-side] = number(1), number(0)
		d.notePlace(path, nodes, values)
		withinRow = true
	case n.Row && !withinRow:
		values[side], values[1-side] = rowPresent, rowAbsent
		d.noteValues(path, nodes, values)
		withinRow = true
	}
	for i := range n.Children {
		d.noteOneSided(tree.Join(path, n.Children[i].Step), &n.Children[i], side, withinRow)
	}
}

func (d *difference) noteValues(path string, nodes [2]*tree.Node, values [2]Value) {
	if row := rowOf(path); row != path {
		d.noteRow(row, func() string { return "" })
	}
	d.noteField(tree.Field(path))
	d.notePlace(path, nodes, values)
}

// notePlace adds a change with its lines.
func (d *difference) notePlace(path string, nodes [2]*tree.Node, values [2]Value) {
	d.noteChange(func() Change {
		var lines [2]int
		for side, n := range nodes {
			if n != nil {
				lines[side] = n.Line
			}
		}
		if lines != [2]int{} {
			if d.Lines == nil {
				d.Lines = map[string][2]int{}
			}
			d.Lines[path] = lines
		}
		return Change{path, values[0], values[1]}
	})
}

func (d *difference) noteFloats(path string, a, b tree.Value, typed bool) {
	if d.Omitted > 0 {
		return
	}
	if floats, ok := values.CompareFloats(a, b, typed); ok {
		if d.Floats == nil {
			d.Floats = map[string]Floats{}
		}
		d.Floats[path] = Floats(floats)
	}
}

// valueOfNode gives a node that has no value of its own as the JSON of what it holds.
func valueOfNode(n *tree.Node) Value {
	if n.Value.Kind != tree.None {
		return valueOf(n.Value)
	}
	text := string(values.AppendJSON(nil, n))
	return Value{Text: text, JSON: text}
}

func valueOf(v tree.Value) Value {
	value := Value{Raw: int64(v.Bits), Text: values.Text(v)}
	if v.Kind != tree.Int {
		value.JSON = values.JSON(v)
	}
	return value
}

func keysOf(list *tree.Node) (v Value) {
	v.Text, v.JSON = values.Keys(list)
	return v
}
