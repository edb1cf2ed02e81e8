// Package trace reads the traces of two probed runs as trees, and aligns them.
//
// A call holds its parameters, steps and results. A step holds its values and the calls
// that it makes. A loop also holds its iterations, and each of those its steps.
package trace

import (
	"encoding/binary"
	"iter"

	"golang.org/x/sync/errgroup"

	"github.com/kbot-replay/kbot-replay/replay/why/internal/match"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/probe"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/program"
)

// maxNodes bounds the memory of one tree. What follows is left out.
const maxNodes = 4 << 20

// Trace is one run.
type Trace struct {
	Side   int
	Other  *Trace
	CutOff bool // the run did more than this holds

	program *program.Program
	types   []*probe.Type
	nodes   []node // in the order of time, after the root
	values  []byte
}

// node refers to others by their index, and to none by 0.
type node struct {
	site, parent, peer int32
	child, next        int32
	value              int32 // an offset into values
}

// Node is something that happened in a run: a step or a value. The zero Node is none.
type Node struct {
	Trace *Trace
	Time  int32 // its place in the run, from 1
}

func (t *Trace) at(index int32) Node {
	if index == 0 {
		return Node{}
	}
	return Node{t, index}
}

// All yields every node in the order of time.
func (t *Trace) All() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for i := 1; i < len(t.nodes) && yield(Node{t, int32(i)}); i++ {
		}
	}
}

func (n Node) node() *node { return &n.Trace.nodes[n.Time] }

// Exists reports whether n is not the zero Node.
func (n Node) Exists() bool { return n.Trace != nil }

// Site returns the place in the source.
func (n Node) Site() *program.Site { return n.Trace.program.Sites[n.node().site] }

// Role is that of the site.
func (n Node) Role() program.Role { return n.Site().Role }

// Parent returns the node that holds this one.
func (n Node) Parent() Node { return n.Trace.at(n.node().parent) }

// Peer returns the same occurrence in the other run.
func (n Node) Peer() Node { return n.Trace.Other.at(n.node().peer) }

// Previous returns the node just before in time.
func (n Node) Previous() Node { return n.Trace.at(n.Time - 1) }

// Children yields the nodes that this one holds, in the order of time.
func (n Node) Children() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for i := n.node().child; i != 0 && yield(Node{n.Trace, i}); i = n.Trace.nodes[i].next {
		}
	}
}

// Call returns the call in which a node lies, or which it is.
func (n Node) Call() Node {
	for n.Role() != program.Entry {
		n = n.Parent()
	}
	return n
}

// StackEnd returns the lowest address of the stack that is in use by the call in which a node lies.
func (n Node) StackEnd() uint64 {
	end, _ := binary.Uvarint(n.Trace.values[n.Call().node().value:])
	return end
}

// Value returns what was recorded at a node that is no step.
func (n Node) Value() Value {
	d := decoder{data: n.Trace.values[n.node().value:]}
	v := Value{Type: n.Trace.types[d.number()], Address: uint64(d.number()), Elements: uint64(d.number())}
	v.Leaves = make([]int64, len(v.Type.Leaves))
	for i := range v.Leaves {
		v.Leaves[i] = d.number()
	}
	return v
}

// Differs reports whether a value has a peer, and is another than that.
func (n Node) Differs() bool {
	return !n.Role().IsStep() && n.Peer().Exists() && !n.Value().Equal(n.Peer().Value())
}

// Compare reads and aligns the traces of side a and side b.
func Compare(m *match.Matching, files [2][]byte) ([2]*Trace, error) {
	var folding [2]*digests
	traces := [2]*Trace{{Side: 0}, {Side: 1}}
	decoderOf := func(side int) decoder { return decoder{data: files[side], program: m.Programs[side]} }
	err := onBothSides(func(side int) (err error) {
		folding[side], err = digestsOf(decoderOf(side), m, side)
		return err
	})
	if err != nil {
		return traces, err
	}
	err = onBothSides(func(side int) error {
		t := traces[side]
		t.Other = traces[1-side]
		t.CutOff = len(files[side]) >= probe.MaxBytes
		return t.read(decoderOf(side), func(frame int64) bool { return folding[side].folds(frame, folding[1-side]) })
	})
	if err == nil {
		aligner{m}.align(Node{traces[0], 0}, Node{traces[1], 0})
	}
	return traces, err
}

func onBothSides(work func(side int) error) error {
	var both errgroup.Group
	for side := range 2 {
		both.Go(func() error { return work(side) })
	}
	return both.Wait()
}

// call is the state of a running call while a tree is built.
type call struct {
	entry  int32 // 0 within a folded call
	step   int32 // the last that has begun
	folded bool
}

func (t *Trace) read(d decoder, folds func(frame int64) bool) error {
	t.program = d.program
	t.nodes = []node{{}}
	running := calls[call]{current: -1}
	for len(t.nodes) < maxNodes && d.next() {
		if d.kind == probe.Entered {
			caller := running.enter(d.frame, call{folded: true})
			if caller == nil || !caller.folded {
				*running.at(d.frame) = t.enter(&d.event, caller, folds(d.frame))
			}
			continue
		}
		switch c := running.at(d.frame); {
		case c == nil:
		case d.kind == probe.Left:
			running.leave()
		case d.kind == probe.Step && !c.folded:
			c.step = t.add(d.site, t.find(d.site.Within, c))
		case d.kind == probe.Value && c.entry != 0 && (!c.folded || d.site.Step.Role == program.Entry):
			t.addValue(&d.event, t.find(d.site.Step, c))
		}
	}
	t.types = d.types
	t.CutOff = t.CutOff || len(d.data) > 0
	t.link()
	return d.err
}

func (t *Trace) enter(e *event, caller *call, folded bool) call {
	var parent int32
	if caller != nil {
		parent = caller.step
	}
	entry := t.add(e.site, parent)
	t.nodes[entry].value = int32(len(t.values))
	t.values = binary.AppendUvarint(t.values, e.stackEnd)
	return call{entry, entry, folded}
}

// find returns the running step of a site, or else the entry of the call.
func (t *Trace) find(site *program.Site, c *call) int32 {
	at := c.step
	for at != c.entry && int(t.nodes[at].site) != site.Index {
		at = t.nodes[at].parent
	}
	return at
}

func (t *Trace) add(site *program.Site, parent int32) int32 {
	t.nodes = append(t.nodes, node{site: int32(site.Index), parent: parent})
	return int32(len(t.nodes) - 1)
}

func (t *Trace) addValue(e *event, step int32) {
	t.nodes[t.add(e.site, step)].value = int32(len(t.values))
	for _, n := range [...]int64{int64(e.typeNumber), int64(e.Address), int64(e.Elements)} {
		t.values = binary.AppendVarint(t.values, n)
	}
	for _, leaf := range e.Leaves {
		t.values = binary.AppendVarint(t.values, leaf)
	}
}

// link gives each node its children.
func (t *Trace) link() {
	for i := int32(len(t.nodes) - 1); i > 0; i-- {
		parent := &t.nodes[t.nodes[i].parent]
		t.nodes[i].next, parent.child = parent.child, i
	}
}
