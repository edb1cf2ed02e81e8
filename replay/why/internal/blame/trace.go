package blame

import (
	"encoding/binary"
	"iter"

	"golang.org/x/sync/errgroup"

	"github.com/kbot-replay/kbot-replay/replay/why/internal/probe"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/program"
)

// maxNodes bounds the memory of one trace. Later events are dropped.
const maxNodes = 4 << 20

// trace is one run, as a tree. A call holds its parameters, steps and results. A step holds its values
// and the calls that it makes. A loop also holds its iterations, and each of those its steps.
type trace struct {
	side     int
	other    *trace
	matching *program.Matching
	cutOff   bool // the run did more than the tree holds

	sites  []*program.Site
	types  []*probe.Type
	nodes  []node // in the order of time, after the root
	values []byte
}

// node is how a trace stores a [Node]. It refers to other nodes by their index, where 0 is none.
type node struct {
	site, parent, peer int32
	child, next        int32
	value              int32 // an offset into values
}

// Node is something that happened in a run: a step or a value. The zero Node is none.
type Node struct {
	trace *trace
	time  int32 // its index in the trace, from 1
}

func (t *trace) at(index int32) Node {
	if index == 0 {
		return Node{}
	}
	return Node{t, index}
}

// all yields every node in the order of time.
func (t *trace) all() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for i := 1; i < len(t.nodes) && yield(Node{t, int32(i)}); i++ {
		}
	}
}

func (n Node) node() *node { return &n.trace.nodes[n.time] }

// Exists reports whether n is not the zero Node.
func (n Node) Exists() bool { return n.trace != nil }

// Side is 0 for a node of run a, and 1 for one of run b.
func (n Node) Side() int { return n.trace.side }

// Site returns the place in the source.
func (n Node) Site() *program.Site { return n.trace.sites[n.node().site] }

func (n Node) role() program.Role { return n.Site().Role }

// match returns how the source of a step relates to that of the other side.
func (n Node) match() program.StepMatch { return n.trace.matching.Steps[n.trace.side][n.node().site] }

// isNew reports whether the other side's source lacks a step.
func (n Node) isNew() bool { return n.match().Class == 0 }

// Parent returns the node that holds this one.
func (n Node) Parent() Node { return n.trace.at(n.node().parent) }

// Peer returns the same occurrence in the other run.
func (n Node) Peer() Node { return n.trace.other.at(n.node().peer) }

// previous returns the node just before in time.
func (n Node) previous() Node { return n.trace.at(n.time - 1) }

// Children yields the nodes that this one holds, in the order of time.
func (n Node) Children() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for i := n.node().child; i != 0 && yield(Node{n.trace, i}); i = n.trace.nodes[i].next {
		}
	}
}

// Call returns the call in which a node lies, or which it is.
func (n Node) Call() Node {
	for n.role() != program.Entry {
		n = n.Parent()
	}
	return n
}

// stackEnd returns the lowest address of the stack that is in use by the call in which a node lies.
func (n Node) stackEnd() uint64 {
	end, _ := binary.Uvarint(n.trace.values[n.Call().node().value:])
	return end
}

// Value returns what was recorded at a node that is no step.
func (n Node) Value() Value {
	d := decoder{data: n.trace.values[n.node().value:]}
	v := Value{Type: n.trace.types[d.number()], Address: uint64(d.number()), Elements: uint64(d.number())}
	v.Leaves = make([]int64, len(v.Type.Leaves))
	for i := range v.Leaves {
		v.Leaves[i] = d.number()
	}
	return v
}

// differs reports whether a value has a peer, and is not equal to it.
func (n Node) differs() bool {
	return !n.role().IsStep() && n.Peer().Exists() && !n.Value().equal(n.Peer().Value())
}

// readTraces reads the traces of side a and side b, and aligns them.
func readTraces(m *program.Matching, files [2][]byte) (traces [2]*trace, err error) {
	var folding [2]*digests
	var firstPass, secondPass errgroup.Group
	for side, data := range files {
		traces[side] = &trace{side: side, matching: m, sites: m.Programs[side].Sites}
		firstPass.Go(func() (err error) {
			folding[side], err = traces[side].digestCalls(decoder{data: data, program: m.Programs[side]})
			return err
		})
	}
	if err := firstPass.Wait(); err != nil {
		return traces, err
	}
	for side, t := range traces {
		t.other = traces[1-side]
		t.cutOff = len(files[side]) >= probe.MaxBytes
		folds := func(frame int64) bool { return folding[side].folds(frame, folding[1-side]) }
		secondPass.Go(func() error { return t.read(decoder{data: files[side], program: m.Programs[side]}, folds) })
	}
	if err := secondPass.Wait(); err != nil {
		return traces, err
	}
	align(Node{traces[0], 0}, Node{traces[1], 0})
	return traces, nil
}

// cursor is the state of a running call while a tree is built.
type cursor struct {
	entry  int32 // 0 within a folded call
	step   int32 // the last that has begun
	folded bool
}

func (t *trace) read(d decoder, folds func(frame int64) bool) error {
	t.nodes = []node{{}}
	running := callStack[cursor]{current: -1}
	for len(t.nodes) < maxNodes && d.next() {
		if d.kind == probe.Entered {
			caller := running.enter(d.frame, cursor{folded: true})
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
	t.cutOff = t.cutOff || len(d.data) > 0
	t.link()
	return d.err
}

func (t *trace) enter(e *event, caller *cursor, folded bool) cursor {
	var parent int32
	if caller != nil {
		parent = caller.step
	}
	entry := t.add(e.site, parent)
	t.nodes[entry].value = int32(len(t.values))
	t.values = binary.AppendUvarint(t.values, e.stackEnd)
	return cursor{entry, entry, folded}
}

// find returns the running step of a site, or else the entry of the call.
func (t *trace) find(site *program.Site, c *cursor) int32 {
	at := c.step
	for at != c.entry && int(t.nodes[at].site) != site.Index {
		at = t.nodes[at].parent
	}
	return at
}

func (t *trace) add(site *program.Site, parent int32) int32 {
	t.nodes = append(t.nodes, node{site: int32(site.Index), parent: parent})
	return int32(len(t.nodes) - 1)
}

func (t *trace) addValue(e *event, step int32) {
	t.nodes[t.add(e.site, step)].value = int32(len(t.values))
	for _, n := range [...]int64{int64(e.typeNumber), int64(e.Address), int64(e.Elements)} {
		t.values = binary.AppendVarint(t.values, n)
	}
	for _, leaf := range e.Leaves {
		t.values = binary.AppendVarint(t.values, leaf)
	}
}

// link gives each node its children.
func (t *trace) link() {
	for i := int32(len(t.nodes) - 1); i > 0; i-- {
		parent := &t.nodes[t.nodes[i].parent]
		t.nodes[i].next, parent.child = parent.child, i
	}
}
