package state_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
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

type (
	world struct {
		tick     uint64
		Units    []*unit
		byName   map[string]point
		teams    map[point][]int
		leader   *unit
		weather  *point
		script   fmt.Stringer
		trail    *link
		Sprites  []byte `state:"-"`
		onDeath  func()
		password string
	}
	unit struct {
		Name   string `state:"key"`
		at     point
		guns   [2]gun
		target *unit
		world  *world
		task   uint8 `state:"enum=idle|patrol"`
	}
	point struct{ X, Y float32 }
	gun   struct{ heat float64 }
	link  struct {
		next *link
		n    int
	}
)

func (g *gun) String() string { return "" }

// nest holds a value, and no pointer, so it cannot form a chain.
type nest struct{ fmt.Stringer }

func newWorld() *world {
	w := &world{
		tick:   math.MaxUint64,
		byName: map[string]point{"north": {1, 2}, "south": {3, 4}, "a.b": {}},
		teams:  map[point][]int{{1, 2}: {5, 6}},
		script: &gun{1},
		trail:  &link{next: &link{next: &link{n: 3}}},
	}
	w.Units = []*unit{{Name: "bob", world: w}, {Name: "al", world: w}}
	w.Units[0].target, w.Units[1].target = w.Units[1], w.Units[0]
	w.leader = w.Units[1]
	return w
}

func TestReflectNamesEachChange(t *testing.T) {
	reflector, err := state.Reflect(state.ReflectOptions[world]{Skip: []string{"world.password"}})
	if err != nil {
		t.Fatal(err)
	}
	before, err := reflector.Snapshot(newWorld())
	if err != nil {
		t.Fatal(err)
	}
	if got := strings.Join(before.Schema[0].Skipped, " "); got != "world.Sprites world.onDeath world.password" {
		t.Errorf("it says that it has skipped %q", got)
	}
	for want, change := range map[string]func(*world){
		"":                        func(w *world) { w.Sprites, w.password, w.onDeath = []byte{1}, "x", func() {} },
		"tick":                    func(w *world) { w.tick-- },
		"Units[al].at.Y":          func(w *world) { w.Units[1].at.Y = float32(math.Copysign(0, -1)) },
		"Units[bob].guns[1].heat": func(w *world) { w.Units[0].guns[1].heat = math.NaN() },
		"Units[bob].target":       func(w *world) { w.Units[0].target = w.Units[0] },
		"Units[al].task":          func(w *world) { w.Units[1].task = 9 },
		"Units.(order)":           func(w *world) { slices.Reverse(w.Units) },
		"Units[cy]":               func(w *world) { w.Units = append(w.Units, &unit{Name: "cy"}) },
		"byName[a.b].X":           func(w *world) { w.byName["a.b"] = point{X: 1} },
		"teams[1,2][1]":           func(w *world) { w.teams[point{1, 2}][1]++ },
		"leader":                  func(w *world) { w.leader = nil },
		"weather":                 func(w *world) { w.weather = &point{} },
		"script.value.heat":       func(w *world) { w.script = &gun{2} },
		"trail[2].n":              func(w *world) { w.trail.next.next.n++ },
		"trail[2].next":           func(w *world) { w.trail.next.next.next = w.trail },
	} {
		w := newWorld()
		change(w)
		after, err := reflector.Snapshot(w)
		if err != nil || after.Validate() != nil {
			t.Fatalf("%s: %v, %v", want, err, after.Validate())
		}
		got := strings.Join(differences(before.Tree(), after.Tree()), " ")
		if got != want || (before.Hash() == after.Hash()) != (want == "") {
			t.Errorf("%q differs, with the hashes %d and %d; want %q", got, before.Hash(), after.Hash(), want)
		}
	}
}

func TestReflectRefusesWhatItCannotName(t *testing.T) {
	_, err := state.Reflect(state.ReflectOptions[world]{Skip: []string{"unit.tsak"}})
	if !strings.Contains(fmt.Sprint(err), `did you mean "unit.task"`) {
		t.Errorf("a misspelt field gives %v", err)
	}
	reflector, _ := state.Reflect(state.ReflectOptions[world]{})
	for want, spoil := range map[string]func(*world){
		"Units: two rows have the key al": func(w *world) { w.Units[0].Name = "al" },
		"nested more than 256 deep": func(w *world) {
			for range tree.MaxDepth {
				w.script = nest{w.script}
			}
		},
	} {
		w := newWorld()
		spoil(w)
		if _, err := reflector.Snapshot(w); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
