package state_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"math"
	"math/big"
	"math/rand"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kbot-replay/kbot-replay/sim/state"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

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

// capture returns the state of a world, which must be valid.
func capture[World any](t testing.TB, w *World, skip ...string) state.Snapshot {
	t.Helper()
	reflector, err := state.Reflect(state.ReflectOptions[World]{Skip: skip})
	if err != nil {
		t.Fatal(err)
	}
	s, err := reflector.Snapshot(w)
	if err != nil || s.Validate() != nil {
		t.Fatalf("%v, %v", err, s.Validate())
	}
	return s
}

// captureError returns why a world cannot be captured.
func captureError[World any](w *World, skip ...string) string {
	reflector, err := state.Reflect(state.ReflectOptions[World]{Skip: skip})
	if err == nil {
		_, err = reflector.Snapshot(w)
	}
	return fmt.Sprint(err)
}

// wantValues checks the integers and strings of a state, each written as "path=value".
func wantValues(t *testing.T, s state.Snapshot, want ...string) {
	t.Helper()
	var got []string
	s.Tree().Values("", func(path string, n *tree.Node) {
		switch n.Value.Kind {
		case tree.Int:
			got = append(got, fmt.Sprint(path, "=", int64(n.Value.Bits)))
		case tree.String:
			got = append(got, path+"="+n.Value.Text)
		default:
		}
	})
	slices.Sort(got)
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), got); diff != "" {
		t.Errorf("values (-want +got):\n%s", diff)
	}
}

type (
	dice   struct{ State int }
	player struct {
		ID   int
		dice *dice
	}
)

func TestASharedObjectIsStoredOnce(t *testing.T) {
	type game struct {
		Selected *player
		Turns    [][]*player
		Queue    []*player
		Players  []*player
		Dice     dice
		Spare    *dice
	}
	w := &game{Dice: dice{7}, Spare: &dice{8}}
	w.Players = []*player{{ID: 1, dice: &w.Dice}, {ID: 2, dice: w.Spare}}
	w.Selected, w.Queue, w.Turns = w.Players[1], w.Players[:1], [][]*player{{w.Players[1]}}
	wantValues(t, capture(t, w), "Dice.State=7", "Spare.State=8", "Players[1].ID=1", "Players[2].ID=2",
		"Players[1].dice=&Dice", "Players[2].dice=&Spare",
		"Selected=&Players[2]", "Queue[1]=&Players[1]", "Turns[0][2]=&Players[2]")
}

func TestAWindowSaysWhereItStarts(t *testing.T) {
	type game struct {
		View, Head, Front, Own []int
		All                    []int
		Buffers                [2][1]int
	}
	w := &game{All: []int{7, 7, 7}, Own: []int{7}}
	w.View, w.Head, w.Front = w.All[2:3:3], w.All[:1], w.Buffers[1][:]
	wantValues(t, capture(t, w), "All[0]=7", "All[1]=7", "All[2]=7", "Buffers[0][0]=0", "Buffers[1][0]=0", "Own[0]=7",
		"Head[0]=7", "View[0]=7", "View.(start)=&All[2]", "Front[0]=0", "Front.(start)=&Buffers[1][0]")
}

func TestTwoTypesThatReadAlikeAreRefused(t *testing.T) {
	type local struct{ N int }
	w := &struct{ Held []any }{[]any{local{}}}
	{
		type local struct{ N int }
		w.Held = append(w.Held, local{})
	}
	r, err := state.Reflect(state.ReflectOptions[struct{ Held []any }]{})
	if err == nil {
		_, err = r.Snapshot(w)
	}
	if err == nil || !strings.Contains(err.Error(), "Held[]: two types are both state_test.local") {
		t.Errorf("got %v", err)
	}
}

func TestASharedMapOrLongSliceIsStoredOnce(t *testing.T) {
	type holder struct {
		costs map[string]int
		grid  []bool
	}
	first := holder{map[string]int{"wood": 3}, make([]bool, 64)}
	w := &struct{ A, B holder }{first, first}
	wantValues(t, capture(t, w), "A.costs[wood]=3", "B.costs=&A.costs", "B.grid=&A.grid")
}

func TestAChainIsAList(t *testing.T) {
	type index struct{ pool *link }
	w := &struct{ Index any }{&index{&link{&link{&link{n: 3}, 2}, 1}}}
	wantValues(t, capture(t, w), "Index=*state_test.index", "Index.value.pool.n=1", "Index.value.pool[1].n=2",
		"Index.value.pool[2].n=3", "Index.value.pool.next=&Index.value.pool[1]",
		"Index.value.pool[1].next=&Index.value.pool[2]")
}

func TestLargeGraphsAreFlat(t *testing.T) {
	type cell struct {
		n          int
		east, back *cell
		neighbours []*cell
		held       any
	}
	const length = 2000
	for name, join := range map[string]func(from, to *cell){
		"pointers":   func(from, to *cell) { from.east, to.back = to, from },
		"lists":      func(from, to *cell) { from.neighbours = []*cell{to, from} },
		"interfaces": func(from, to *cell) { from.held = to },
	} {
		cells := make([]cell, length)
		for i := range cells[1:] {
			cells[i+1].n = 1
			join(&cells[i], &cells[i+1])
		}
		sum, longest := uint64(0), 0
		capture(t, &struct{ Origin *cell }{&cells[0]}).Tree().Values("", func(path string, n *tree.Node) {
			if strings.HasSuffix(path, ".n") {
				sum += n.Value.Bits
			}
			longest = max(longest, len(path))
		})
		if sum != length-1 || longest > 150 {
			t.Errorf("%s: it holds %d later cells, and a path of %d bytes", name, sum, longest)
		}
	}
}

func TestPointersAsKeys(t *testing.T) {
	type game struct {
		Dice   []*dice
		Rolled map[*dice]int
		Away   map[*player]int
		Kinds  map[reflect.Type]int
	}
	w := &game{Dice: []*dice{{1}}, Away: map[*player]int{{ID: 9}: 4}}
	w.Rolled = map[*dice]int{w.Dice[0]: 5, {3}: 6, {2}: 7}
	w.Kinds = map[reflect.Type]int{reflect.TypeFor[dice](): 8}
	wantValues(t, capture(t, w), "Dice[0].State=1", "Rolled[&Dice(0)]=5", "Rolled[#0]=7", "Rolled[#1]=6",
		"Rolled[#0].(object).State=2", "Rolled[#1].(object).State=3", "Away[9]=4", "Away[9].(object).ID=9",
		"Kinds[state_test.dice]=8")

	type sets struct{ Alive, Burning map[*dice]bool }
	twins := &sets{Alive: map[*dice]bool{{1}: true, {1}: true}}
	wantValues(t, capture(t, twins), "Alive[#0].(object).State=1", "Alive[#1].(object).State=1")
	for twin := range twins.Alive {
		twins.Burning = map[*dice]bool{twin: true}
	}
	if got := captureError(twins); !strings.Contains(got, "Alive: two keys point to objects that look alike") {
		t.Errorf("a reference to one of two twins gives %s", got)
	}
}

type (
	spark struct{ life int }
	actor struct {
		hp     int
		sprite *spark
		random *rand.Rand
		OnHit  func()
	}
	stage struct{ Actors []any }
)

func TestSkipReachesBehindInterfaces(t *testing.T) {
	w := &stage{[]any{spark{1}, &actor{hp: 2, sprite: &spark{3}, random: rand.New(rand.NewSource(1))}, &spark{4}}}
	for _, skip := range [][]string{
		{"spark", "math/rand"}, {"state_test.spark", "rand"}, {"spark", "math/..."}, {"spark", "actor.random"},
		{"github.com/kbot-replay/kbot-replay/sim/state_test.spark", "rand.Rand"},
	} {
		s := capture(t, w, skip...)
		wantValues(t, s, "Actors[0]=*state_test.actor", "Actors[0].value.hp=2")
		if diff := cmp.Diff(append(skip, "actor.OnHit"), s.Skipped()); diff != "" {
			t.Errorf("skipped (-want +got):\n%s", diff)
		}
	}
	if got := captureError(&player{}, "Dice"); !strings.Contains(got, `to skip; did you mean "dice"`) {
		t.Errorf("a misspelt type gives %s", got)
	}
}

func TestHandlesAreLeftOutAndListed(t *testing.T) {
	type number uintptr
	type server struct {
		sync.Mutex
		ctx     context.Context
		file    *os.File
		out     io.Writer
		loggers []*log.Logger
		Done    chan bool
		Cache   sync.Pool
		count   atomic.Int64
		dice    atomic.Pointer[dice]
		raw     uintptr
		numbers [2]number
	}
	w := &server{ctx: t.Context(), file: os.Stdin, out: os.Stdout, loggers: []*log.Logger{log.Default()}}
	w.raw, w.numbers = 1, [2]number{4, 1 << 30}
	w.count.Store(2)
	w.dice.Store(&dice{3})
	s := capture(t, w)
	wantValues(t, s, "count.v=2", "dice.v.State=3", "numbers[0]=4", "numbers[1]=65536")
	want := "server.Mutex server.ctx server.file server.loggers server.Done server.Cache server.raw " +
		"server.numbers from 65536 up *os.File in server.out"
	if got := strings.Join(s.Skipped(), " "); got != want {
		t.Errorf("it has skipped %s", got)
	}
}

func TestALargeStateIsRefusedByItsPath(t *testing.T) {
	type game struct {
		Small []int
		Map   struct{ Tiles [][]uint8 }
		Trail *link
	}
	wide := &game{Small: make([]int, 100)}
	row := make([]uint8, 1<<13)
	for i := range 1 << 12 {
		wide.Map.Tiles = append(wide.Map.Tiles, row[i:])
	}
	if got := captureError(wide); !strings.Contains(got, "Map.Tiles: the state passes the limit of 16777216 values") {
		t.Errorf("too many values give %s", got)
	}
	if testing.Short() {
		return
	}
	long, links := &game{}, make([]link, 1<<20)
	for i := range links {
		links[i].next, long.Trail = long.Trail, &links[i]
	}
	if got := captureError(long); !strings.Contains(got, "Trail: the state passes the limit of 1048576 objects") {
		t.Errorf("too many objects give %s", got)
	}
}

func TestAPointerIntoAValueIsAReference(t *testing.T) {
	type (
		chip struct {
			A, B  int8
			At    dice
			Banks [2][1]int8
		}
		board struct {
			Register, Cell *int8
			Watched        *dice
			Bank           *[1]int8
			Chips          []*chip
			Memory         []int8
		}
	)
	c := new(chip)
	w := &board{Register: &c.B, Watched: &c.At, Chips: []*chip{c}, Memory: make([]int8, 2000)}
	w.Cell = &w.Memory[1500]
	root := capture(t, w).Tree()
	for path, want := range map[string]string{
		"Register": "&Chips[0].B", "Watched": "&Chips[0].At", "Cell": "&Memory[1500]",
	} {
		if got := root.Find(path).Value.Text; got != want {
			t.Errorf("%s is %q; want %q", path, got, want)
		}
	}
	w.Bank = &c.Banks[1]
	if got := capture(t, w).Tree().Find("Bank").Value.Text; got != "&Chips[0].Banks[1]" {
		t.Errorf("Bank is %q", got)
	}
}

func TestKeysThatReadAlikeAreToldApart(t *testing.T) {
	type (
		idle  struct{}
		busy  struct{}
		pair  struct{ A, B string }
		keyed struct {
			Any   map[any]int
			Pairs map[pair]int
			Owned map[*player]int
		}
	)
	hashes := map[uint64]bool{}
	all := []keyed{
		{Any: map[any]int{idle{}: 1}}, {Any: map[any]int{busy{}: 1}},
		{Any: map[any]int{idle{}: 1, busy{}: 2}}, {Any: map[any]int{idle{}: 2, busy{}: 1}},
		{Any: map[any]int{1: 1, "1": 2, math.NaN(): 3, -math.NaN(): 4}},
		{Pairs: map[pair]int{{"a,b", "c"}: 1}}, {Pairs: map[pair]int{{"a", "b,c"}: 1}},
		{Owned: map[*player]int{{dice: &dice{1}}: 1, {dice: &dice{2}}: 2}},
		{Owned: map[*player]int{{dice: &dice{1}}: 2, {dice: &dice{2}}: 1}},
	}
	for i := range all {
		for range 8 {
			hashes[capture(t, &all[i]).Hash()] = true
		}
		if len(hashes) != i+1 {
			t.Fatalf("the first %d maps have %d hashes", i+1, len(hashes))
		}
	}
}

func TestContainersOfTheStandardLibrary(t *testing.T) {
	w := &struct {
		Column reflect.Value
		Shared sync.Map
		Big    *big.Int
	}{Column: reflect.ValueOf(&[1]dice{{4}}).Elem(), Big: big.NewInt(1 << 40)}
	w.Shared.Store("gold", 5)
	wantValues(t, capture(t, w), "Column=[1]state_test.dice", "Column.value[0].State=4", "Big.abs[0]=1099511627776",
		"Shared[gold]=int", "Shared[gold].value=5", "Shared[gold].(object)=string", "Shared[gold].(object).value=gold")
}
