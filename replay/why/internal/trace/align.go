package trace

import (
	"github.com/kbot-replay/kbot-replay/replay/why/internal/match"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/program"
)

// aligner gives nodes their peers. Under two nodes that are peers, the n'th occurrence of a
// site on one side is the peer of the n'th of its counterpart on the other.
type aligner struct{ *match.Matching }

// key is the same for children that may be peers.
type key struct {
	class  int
	role   program.Role
	source string
}

type keyed struct {
	Node
	key
}

func (al aligner) class(n Node) int { return al.Class(n.Trace.Side, n.Site()) }

// align makes two nodes peers, or takes the two roots, and aligns what they hold.
func (al aligner) align(a, b Node) {
	a.node().peer, b.node().peer = b.Time, a.Time
	if a.node().child == 0 || b.node().child == 0 {
		return
	}
	edited := a.Time != 0 && al.Changed(a.Site(), b.Site())
	childrenA, childrenB := al.children(nil, a, edited), al.children(nil, b, edited)
	al.pair(childrenA, childrenB)
	al.pair(al.strayCalls(childrenA), al.strayCalls(childrenB))
}

// children lists what a node holds. The steps of a helper that only one side has stand
// after the step that calls it.
func (al aligner) children(list []keyed, n Node, edited bool) []keyed {
	for child := range n.Children() {
		site := child.Site()
		switch {
		case site.Role.IsStep():
			list = al.withHelpers(append(list, keyed{child, key{class: al.class(child)}}), child)
		case !edited:
			list = append(list, keyed{child, key{class: 1 + site.Ordinal, role: site.Role}})
		case site.Role == program.Read:
			list = append(list, keyed{child, key{1, site.Role, site.Source}})
		default:
			list = append(list, keyed{child, key{class: 1, role: site.Role}})
		}
	}
	return list
}

func (al aligner) withHelpers(list []keyed, step Node) []keyed {
	if step.Role() == program.Entry || al.Intact(step.Trace.Side, step.Site()) {
		return list
	}
	for callee := range step.Children() {
		if callee.Role() != program.Entry || al.class(callee) != 0 {
			continue
		}
		for inner := range callee.Children() {
			if inner.Role().IsStep() {
				list = al.withHelpers(append(list, keyed{inner, key{class: al.class(inner)}}), inner)
			}
		}
	}
	return list
}

// strayCalls lists the calls that edited steps make and that have no peer yet. An edit may
// have moved them from one step to another.
func (al aligner) strayCalls(children []keyed) (list []keyed) {
	for _, step := range children {
		if role := step.Role(); !role.IsStep() || role == program.Entry || al.Intact(step.Trace.Side, step.Site()) {
			continue
		}
		for callee := range step.Children() {
			if callee.Role() == program.Entry && !callee.Peer().Exists() {
				list = append(list, keyed{callee, key{class: al.class(callee)}})
			}
		}
	}
	return list
}

func (al aligner) pair(a, b []keyed) {
	for len(a) > 0 && len(b) > 0 && a[0].key == b[0].key {
		if a[0].class != 0 {
			al.align(a[0].Node, b[0].Node)
		}
		a, b = a[1:], b[1:]
	}
	if len(a) == 0 || len(b) == 0 {
		return
	}
	waiting := map[key][]Node{}
	for _, y := range b {
		waiting[y.key] = append(waiting[y.key], y.Node)
	}
	for _, x := range a {
		if others := waiting[x.key]; x.class != 0 && len(others) > 0 {
			al.align(x.Node, others[0])
			waiting[x.key] = others[1:]
		}
	}
}
