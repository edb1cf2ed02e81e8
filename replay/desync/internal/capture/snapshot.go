package capture

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/replay/internal/values"
	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// Snapshot is a snapshot with the keys that the protocol does not have.
type Snapshot struct {
	*wire.Snapshot
	others *tree.Node // nil if there are none
}

// IsBackstop reports whether the snapshot leaves out the scripts and the random stream, as a backstop does.
func (s *Snapshot) IsBackstop() bool {
	return s.RuntimeRng == 0 && !slices.ContainsFunc(s.Units, func(u wire.Unit) bool { return u.Cob != nil })
}

// Labels says what each unit and projectile is, by its path.
func (s *Snapshot) Labels() map[string]string {
	labels := map[string]string{}
	for _, u := range s.Units {
		labels[fmt.Sprintf("units[%d]", u.ID)] = fmt.Sprintf("%s, side %d", u.Name, u.Side)
	}
	for _, p := range s.Projectiles {
		labels[fmt.Sprintf("projectiles[%d]", p.ID)] = fmt.Sprintf("%s, from units[%d]", p.Weapon, p.OwnerID)
	}
	return labels
}

// Tree gives the state by the wire's own names. A key of the protocol that was absent is zero in it.
func (s *Snapshot) Tree() *tree.Node {
	state := struct {
		RuntimeRng  uint32            `json:"runtimeRng"`
		Units       []wire.Unit       `json:"units"`
		Projectiles []wire.Projectile `json:"projectiles"`
	}{s.RuntimeRng, s.Units, s.Projectiles}
	return new(nodeOf(reflect.ValueOf(state), s.others))
}

// digest stands for all that a snapshot holds.
func (s *Snapshot) digest() uint64 { return xxh3.Hash(values.AppendJSON(nil, s.Tree())) }

// Trees returns two snapshots as trees that can be compared. If either is a backstop, both lose what
// that leaves out.
func Trees(a, b *Snapshot) (ofA, ofB *tree.Node) {
	ofA, ofB = a.Tree(), b.Tree()
	if a.IsBackstop() || b.IsBackstop() {
		for _, root := range []*tree.Node{ofA, ofB} {
			take(root, tree.Step{Key: "runtimeRng"})
			units := root.Find("units").Children
			for i := range units {
				take(&units[i], tree.Step{Key: "cob"})
			}
		}
	}
	dropLoneZeros(ofA, ofB)
	dropLoneZeros(ofB, ofA)
	return ofA, ofB
}

// dropLoneZeros takes out zeros that would say nothing: those in a row that the other side lacks, and
// a script's statics if the other side has left out its own.
func dropLoneZeros(n, other *tree.Node) {
	if n.Key == "static" && len(other.Children) == 0 && !slices.ContainsFunc(n.Children, isNonzero) {
		n.Children = nil
	}
	peers := make(map[tree.Step]*tree.Node, len(other.Children))
	for i := range other.Children {
		peers[other.Children[i].Step] = &other.Children[i]
	}
	for i := range n.Children {
		if child := &n.Children[i]; peers[child.Step] != nil {
			dropLoneZeros(child, peers[child.Step])
		} else if child.Row {
			dropZeros(child)
		}
	}
}

func dropZeros(n *tree.Node) {
	n.Children = slices.DeleteFunc(n.Children, func(child tree.Node) bool { return !isNonzero(child) })
	for i := range n.Children {
		dropZeros(&n.Children[i])
	}
}

func isNonzero(n tree.Node) bool {
	isText := n.Value.Kind != tree.Int && n.Value.Text != ""
	return n.Value.Bits != 0 || isText || slices.ContainsFunc(n.Children, isNonzero)
}

// take removes a child from a node, and returns it or nil. It leaves the node's old slice of children as it is.
func take(n *tree.Node, step tree.Step) *tree.Node {
	i := slices.IndexFunc(n.Children, func(child tree.Node) bool { return child.Step == step })
	if i < 0 {
		return nil
	}
	child := &n.Children[i]
	n.Children = slices.Concat(n.Children[:i], n.Children[i+1:])
	return child
}

// nodeOf turns a value of the protocol into a tree, and adds its other keys, which may be nil.
func nodeOf(v reflect.Value, others *tree.Node) (n tree.Node) {
	rest := new(tree.Node)
	if others != nil {
		rest.Children = others.Children
	}
	add := func(step tree.Step, child reflect.Value) {
		n.Children = append(n.Children, nodeOf(child, take(rest, step)))
		n.Children[len(n.Children)-1].Step = step
	}
	switch v.Kind() {
	case reflect.Pointer:
		if v.IsNil() {
			v = reflect.New(v.Type().Elem())
		}
		return nodeOf(v.Elem(), others)
	case reflect.Struct:
		for field, member := range v.Fields() {
			add(tree.Step{Key: wireName(field)}, member)
		}
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			add(rowAt(i), v.Index(i))
		}
		nameRows(&n, v.Type())
	default:
		n.Value = valueOf(v)
	}
	n.Children = append(n.Children, rest.Children...)
	return n
}

// lists has the protocol's lists whose rows are matched by a key of theirs, and not by position.
var lists = map[reflect.Type]struct {
	key     string // "" if the rows are their own keys
	ordered bool   // the order of the rows is state
}{
	reflect.TypeFor[[]wire.Unit]():       {"id", true},
	reflect.TypeFor[[]wire.Projectile](): {"id", true},
	reflect.TypeFor[[]wire.Thread]():     {"id", false},
	reflect.TypeFor[[]wire.Anim]():       {"key", false},
	reflect.TypeFor[[]int]():             {"", false}, // the hidden pieces
}

// nameRows names the rows of a list by their keys, unless two have the same.
func nameRows(list *tree.Node, of reflect.Type) {
	kind, isKeyed := lists[of]
	if !isKeyed {
		return
	}
	rows := slices.Clone(list.Children)
	for i := range rows {
		key := rows[i].Value
		if kind.key == "" {
			rows[i].Value = valueOf(reflect.ValueOf(true))
		} else {
			key = take(&rows[i], tree.Step{Key: kind.key}).Value
		}
		rows[i].Key = fmt.Sprint(int64(key.Bits))
	}
	if !kind.ordered {
		tree.SortByKey(rows)
	}
	if kind.key == "" { // a set
		rows = slices.CompactFunc(rows, func(a, b tree.Node) bool { return a.Step == b.Step })
	}
	if tree.FirstDuplicate(rows) == nil {
		list.Children = rows
	}
}

// valueOf gives a boolean as 0 or 1, and a fixed-point number by its raw value.
func valueOf(v reflect.Value) tree.Value {
	switch {
	case v.Kind() == reflect.String:
		return tree.Value{Kind: tree.String, Text: v.String()}
	case v.Kind() == reflect.Bool:
		return tree.Value{Kind: tree.Int, Bits: tree.Flag(v.Bool()).Bits, Text: fmt.Sprint(v.Bool())}
	case v.CanUint():
		return tree.Unsigned(v.Uint())
	case v.Type() == reflect.TypeFor[fixed.Wide]():
		return tree.Value{Kind: tree.Int, Bits: uint64(v.Int()), Text: fixed.Wide(v.Int()).String()}
	}
	return tree.Value{Kind: tree.Int, Bits: uint64(v.Int())}
}
