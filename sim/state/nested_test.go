package state_test

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/kbot-replay/kbot-replay/sim/state"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

var (
	anyText = rapid.OneOf(
		rapid.SampledFrom(
			[]string{"a", "b", "c", "0", "1", "07", "40000", "4294967295", "", "$", "(key)", "(other)", "?"},
		),
		rapid.StringOfN(rapid.RuneFrom([]rune(`a.[]"\ (é`+"\n")), 1, 4, -1),
	)
	anyValue = rapid.Custom(func(t *rapid.T) tree.Value {
		bits := rapid.Uint64().Draw(t, "bits")
		return rapid.SampledFrom([]tree.Value{
			{Kind: tree.Null}, {Kind: tree.EmptyList}, {Kind: tree.EmptyObject}, tree.Flag(bits%2 == 0),
			{Kind: tree.Int, Bits: bits}, tree.Unsigned(bits), {Kind: tree.Float32, Bits: bits % (1 << 32)},
			{Kind: tree.Float64, Bits: bits}, {Kind: tree.Float64, Bits: 0x7ff<<52 | bits},
			{Kind: tree.Float64, Bits: 1 << 63}, {Kind: tree.Number, Text: "1e999"},
			{Kind: tree.String, Text: anyText.Draw(t, "text")},
		}).Draw(t, "value")
	})
)

func drawNode(t *rapid.T, depth int) (n tree.Node) {
	if depth == 0 || depth < 4 && rapid.Bool().Draw(t, "leaf") {
		return tree.Node{Value: anyValue.Draw(t, "leaf")}
	}
	rows := rapid.Bool().Draw(t, "rows")
	for _, key := range rapid.SliceOfNDistinct(anyText, 1, 4, rapid.ID).Draw(t, "keys") {
		child := drawNode(t, depth-1)
		child.Step = tree.Step{Key: tree.Name(key)}
		if rows {
			child.Step = tree.Step{Key: tree.Key(key), Row: true}
		}
		n.Children = append(n.Children, child)
	}
	return n
}

func differences(a, b *tree.Node) (paths []string) {
	for change := range tree.Diff(a, b) {
		paths = append(paths, change.Path)
	}
	return paths
}

// Any tree comes back from any nested schema, whether or not that was made for it.
func TestTablesGiveTheirTreeBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		root, other := drawNode(t, 4), drawNode(t, 4)
		var shape state.Shape
		shape.Add(rapid.SampledFrom([]*tree.Node{&root, &other}).Draw(t, "shaped for"))
		schema := shape.Schema()
		if err := schema.Validate(); err != nil {
			t.Fatal(err)
		}
		layout := state.NewLayout(schema)
		s, err := schema.Decode(layout.Snapshot(&root).Append(nil))
		if err != nil {
			t.Fatal(err)
		}
		if paths := differences(&root, s.Tree()); paths != nil {
			t.Fatalf("it comes back with other %q", paths)
		}
		if layout.Snapshot(s.Tree()).Hash() != s.Hash() {
			t.Fatal("the hash depends on the order of the members")
		}
		if same := differences(&root, &other) == nil; same != (layout.Snapshot(&other).Hash() == s.Hash()) {
			t.Fatalf("the hashes do not say that the trees are the same: %v", same)
		}
	})
}

// So many keys in one row are sure to share ids, and so many members pass the size of a row.
func TestCrowdedTablesLoseNothing(t *testing.T) {
	var list, object tree.Node
	for i := 3000; i > 0; i-- {
		value := tree.Unsigned(uint64(i))
		step := tree.Step{Key: fmt.Sprint("k", i), Row: true}
		list.Children = append(list.Children, tree.Node{Step: step, Value: value})
		object.Children = append(object.Children, tree.Node{Step: tree.Step{Key: fmt.Sprint("k", i)}, Value: value})
	}
	list.Step, object.Step = tree.Step{Key: "7", Row: true}, tree.Step{Key: "8", Row: true}
	root := &tree.Node{Children: []tree.Node{list, object}}
	var shape state.Shape
	shape.Add(root)
	s := state.NewLayout(shape.Schema()).Snapshot(root)
	if paths := differences(root, s.Tree()); paths != nil || s.Validate() != nil || s.Schema.Validate() != nil {
		t.Errorf("%d values differ; %v, %v", len(paths), s.Validate(), s.Schema.Validate())
	}
}
