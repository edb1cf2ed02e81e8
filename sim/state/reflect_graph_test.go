package state_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kbot-replay/kbot-replay/sim/state"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// A graph has every way for one object to hold another. Each serial number in it is unique.
type (
	graph struct {
		First    *vertex
		Queue    []*vertex
		Vertices []*vertex
		ByName   map[string]*vertex
		Things   []any
		Marks    map[*vertex]int8
		Tokens   []token
		Spare    token
	}
	vertex struct {
		Serial      int
		Inner       token
		Next, Other *vertex
		Edges       []*vertex
		Held        any
		Token       *token
		Tokens      map[int16]*token
		Weight      *float64
		Data        [][]int16
		Mood        uint8 `state:"enum=calm|angry"`
	}
	token struct {
		Serial int
		ID     int8
		Name   string
	}
	wrapper struct{ To *vertex }
)

// graphMaker makes the same graph from the same seed, each time at other addresses.
type graphMaker struct {
	*rand.Rand
	vertices []*vertex
	tokens   []*token
	serials  []*int
}

func makeGraph(seed uint64, size int) (*graph, *graphMaker) {
	m, g := &graphMaker{Rand: rand.New(rand.NewPCG(seed, 1))}, new(graph)
	g.Tokens = make([]token, m.IntN(4))
	for i := range g.Tokens {
		m.addToken(&g.Tokens[i])
	}
	m.addToken(&g.Spare)
	for range size {
		v := new(vertex)
		m.number(&v.Serial)
		m.vertices = append(m.vertices, v)
		m.addToken(new(token))
		m.number(&v.Inner.Serial)
	}
	for _, v := range m.vertices {
		m.fill(v)
	}
	g.First, g.Queue, g.Vertices = m.vertex(), m.someVertices(), m.someVertices()
	g.ByName, g.Marks = map[string]*vertex{}, map[*vertex]int8{}
	for i := range m.IntN(4) {
		g.ByName[fmt.Sprint("v.", i)] = m.vertex()
		g.Marks[m.vertex()] = int8(i)
		g.Things = append(g.Things, m.thing())
	}
	return g, m
}

func (m *graphMaker) number(serial *int) {
	m.serials = append(m.serials, serial)
	*serial = 1000 + len(m.serials)
}

func (m *graphMaker) addToken(t *token) {
	m.number(&t.Serial)
	t.ID, t.Name = int8(m.IntN(20)-5), fmt.Sprint("n", m.IntN(3))
	m.tokens = append(m.tokens, t)
}

func (m *graphMaker) vertex() *vertex {
	if m.IntN(4) == 0 {
		return nil
	}
	return m.vertices[m.IntN(len(m.vertices))]
}

func (m *graphMaker) token() *token { return m.tokens[m.IntN(len(m.tokens))] }

func (m *graphMaker) someVertices() (some []*vertex) {
	for range m.IntN(4) {
		some = append(some, m.vertex())
	}
	return some
}

func (m *graphMaker) thing() any {
	all := []any{
		nil, m.vertex(), m.token(), wrapper{m.vertex()}, m.someVertices(), []*token{m.token(), m.token()},
		m.Uint64(), "text", 0.0, complex(1, 2), struct{}{}, map[bool]struct{}{true: {}}, [1]*vertex{m.vertex()},
	}
	return all[m.IntN(len(all))]
}

func (m *graphMaker) fill(v *vertex) {
	v.Next, v.Other, v.Edges = m.vertex(), m.vertex(), m.someVertices()
	v.Held, v.Token, v.Mood = m.thing(), m.token(), uint8(m.IntN(3))
	v.Tokens = map[int16]*token{int16(m.IntN(9) - 4): m.token(), 70: m.token()}
	v.Weight = new(m.Float64())
	v.Data = [][]int16{nil, make([]int16, m.IntN(40))}
}

// serialsIn returns the paths of the objects of a state by their serial numbers.
func serialsIn(t *rapid.T, root *tree.Node) map[int]string {
	paths := map[int]string{}
	root.Values("", func(path string, n *tree.Node) {
		object, isSerial := strings.CutSuffix(path, ".Serial")
		if _, twice := paths[int(n.Value.Bits)]; isSerial && twice {
			t.Fatalf("%s is also stored at %s", object, paths[int(n.Value.Bits)])
		}
		if isSerial {
			paths[int(n.Value.Bits)] = object
		}
	})
	return paths
}

// checkPointers checks that the state of a vertex, which is stored at a path, has each of its pointers.
func checkPointers(t *rapid.T, root *tree.Node, paths map[int]string, v *vertex) {
	check := func(name string, serial int) {
		path := paths[v.Serial] + "." + name
		target, isReference := strings.CutPrefix(root.Find(path).Value.Text, "&")
		if !isReference {
			target = path
		}
		if paths[serial] != target {
			t.Fatalf("%s leads to %s; want %q", path, target, paths[serial])
		}
	}
	check("Token", v.Token.Serial)
	check("Tokens[70]", v.Tokens[70].Serial)
	if v.Next != nil {
		check("Next", v.Next.Serial)
	}
	for i, edge := range v.Edges {
		if edge != nil {
			check(fmt.Sprintf("Edges[%d]", i), edge.Serial)
		}
	}
}

func TestEachObjectOfAGraphIsStoredOnce(t *testing.T) {
	used, _ := state.Reflect(state.ReflectOptions[graph]{}) // its caches are those of other graphs
	rapid.Check(t, func(t *rapid.T) {
		seed, size := rapid.Uint64().Draw(t, "seed"), rapid.IntRange(1, 30).Draw(t, "size")
		g, m := makeGraph(seed, size)
		before, err := used.Snapshot(g)
		if err != nil || before.Validate() != nil {
			t.Fatalf("%v, %v", err, before.Validate())
		}
		fresh, _ := state.Reflect(state.ReflectOptions[graph]{})
		twin, _ := makeGraph(seed, size)
		if again, _ := fresh.Snapshot(twin); again.Hash() != before.Hash() {
			t.Fatalf("an equal graph differs in %q", differences(before.Tree(), again.Tree()))
		}
		root := before.Tree()
		paths := serialsIn(t, root)
		for _, v := range m.vertices {
			if paths[v.Serial] != "" {
				checkPointers(t, root, paths, v)
			}
		}

		serial := rapid.SampledFrom(m.serials).Draw(t, "changed")
		path := paths[*serial]
		if path == "" || strings.Contains(path, "[#") { // it is out of reach, or its contents give its key
			return
		}
		*serial += 1 << 40
		after, _ := used.Snapshot(g)
		changes := slices.Collect(state.Diff(before, after))
		got, want := differences(root, after.Tree()), []string{path + ".Serial"}
		if !slices.Equal(got, want) || len(changes) != 1 || after.Name(changes[0].Path) != want[0] {
			t.Fatalf("%q differs, in %d cells; want %q", got, len(changes), want)
		}
	})
}
