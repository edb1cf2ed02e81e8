package blame

import "github.com/kbot-replay/kbot-replay/replay/why/internal/program"

// key is the same for children that may be peers.
type key struct {
	class     int
	valueRole program.Role
	source    string
}

type keyed struct {
	Node
	key
}

// align makes two nodes peers, or takes the two roots, and then aligns their children. Under two peers,
// the n'th occurrence of a site on one side is the peer of the n'th occurrence of its partner on the other.
func align(a, b Node) {
	a.node().peer, b.node().peer = b.time, a.time
	if a.node().child == 0 || b.node().child == 0 {
		return
	}
	edited := a.time != 0 && a.trace.matching.Changed(a.Site(), b.Site())
	childrenA, childrenB := keyedChildren(a, edited), keyedChildren(b, edited)
	alignLists(childrenA, childrenB)
	alignLists(unpairedCalls(childrenA), unpairedCalls(childrenB))
}

// keyedChildren lists the children of a node. Edited is set if its text differs from that of its peer.
func keyedChildren(n Node, edited bool) (list []keyed) {
	for child := range n.Children() {
		site := child.Site()
		switch {
		case site.Role.IsStep():
			list = appendStep(list, child)
		case !edited:
			list = append(list, keyed{child, key{class: 1 + site.Ordinal, valueRole: site.Role}})
		case site.Role == program.Read:
			list = append(list, keyed{child, key{1, site.Role, site.Source}})
		default:
			list = append(list, keyed{child, key{class: 1, valueRole: site.Role}})
		}
	}
	return list
}

// appendStep appends a step, and then the steps of any helper that it calls and only its side has.
func appendStep(list []keyed, step Node) []keyed {
	list = append(list, keyed{step, key{class: step.match().Class}})
	if step.role() == program.Entry || step.match().Intact() {
		return list
	}
	for callee := range step.Children() {
		if callee.role() != program.Entry || !callee.isNew() {
			continue
		}
		for inner := range callee.Children() {
			if inner.role().IsStep() {
				list = appendStep(list, inner)
			}
		}
	}
	return list
}

// unpairedCalls lists the calls that edited steps make and that have no peer yet. An edit may
// have moved them from one step to another.
func unpairedCalls(children []keyed) (list []keyed) {
	for _, step := range children {
		if role := step.role(); !role.IsStep() || role == program.Entry || step.match().Intact() {
			continue
		}
		for callee := range step.Children() {
			if callee.role() == program.Entry && !callee.Peer().Exists() {
				list = append(list, keyed{callee, key{class: callee.match().Class}})
			}
		}
	}
	return list
}

func alignLists(a, b []keyed) {
	for len(a) > 0 && len(b) > 0 && a[0].key == b[0].key {
		if a[0].class != 0 {
			align(a[0].Node, b[0].Node)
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
			align(x.Node, others[0])
			waiting[x.key] = others[1:]
		}
	}
}
