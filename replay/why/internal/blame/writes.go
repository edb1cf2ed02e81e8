package blame

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay/why/internal/probe"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/program"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/trace"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Field is a field that differs, or a row that only one side has.
type Field = state.Change

// Write is a step's value that gives a field what it holds on that side.
type Write struct {
	Field
	Node trace.Node

	fit int
}

// findWrites returns the best fit for each field that has one, the earliest first. Rows move
// in memory, so it goes by the values, by the names and by the entity at work.
func findWrites(traces [2]*trace.Trace, fields []Field) (found []Write) {
	const most = 256
	fields = fields[:min(len(fields), most)]
	best := make([]Write, len(fields))
	for side, t := range traces {
		byValue := map[int64][]int{}
		for i, f := range fields {
			value := [2]int64{f.A, f.B}[side]
			if f.Path.Field == "" {
				value = int64(f.Path.ID.Root())
			}
			byValue[value] = append(byValue[value], i)
		}
		for n := range t.All() {
			if !isWrite(n) || !isOdd(n) {
				continue
			}
			for leaf, value := range n.Value().Leaves {
				for _, i := range byValue[value] {
					if fit := fitOf(n, leaf, fields[i]); fit > best[i].fit {
						best[i] = Write{fields[i], onSideB(n), fit}
					}
				}
			}
		}
	}
	found = slices.DeleteFunc(best, func(w Write) bool { return w.fit == 0 })
	slices.SortStableFunc(found, func(x, y Write) int { return cmp.Compare(clock(x.Node), clock(y.Node)) })
	return found
}

// fitOf takes a leaf that has a field's value on its side. It returns 0 if that is not enough.
func fitOf(n trace.Node, leaf int, f Field) (fit int) {
	const ofName, ofBothValues, ofEntity = 2, 4, 1
	leaves := n.Value().Type.Leaves
	other := [2]int64{f.B, f.A}[n.Trace.Side]
	switch peer := n.Peer(); {
	case f.Path.Field == "":
		if other == 0 && leaf == 0 && len(leaves) > 2 && !peer.Exists() {
			return ofName
		}
		return 0
	case peer.Exists() && !peer.Value().Equal(n.Value()) && leafOf(peer, leaf) == other:
		fit = ofBothValues
	case peer.Exists() && leafOf(peer, leaf) == n.Value().Leaves[leaf]:
		return 0
	}
	if name := nameOf(n, leaves[leaf]); name != "" && strings.Contains(strings.ToLower(f.Path.Field), name) {
		fit += ofName
	} else if fit == 0 || (f.A|f.B)>>1 == 0 {
		return 0
	}
	if slices.ContainsFunc(Entities(n), func(e Entity) bool { return e.ID == int64(f.Path.ID.Root()) }) {
		fit += ofEntity
	}
	return fit
}

func leafOf(n trace.Node, leaf int) int64 {
	leaves := n.Value().Leaves
	return leaves[min(leaf, len(leaves)-1)]
}

// nameOf returns the last name on the way to a leaf, in lower case.
func nameOf(n trace.Node, leaf probe.Leaf) string {
	name := leaf.Name
	if member := lastMember(n.Site()); member != nil {
		name = member.Name + name
	}
	name, _, _ = strings.Cut(name[strings.LastIndex(name, ".")+1:], "[")
	return strings.ToLower(name)
}

// Entity is something with an id.
type Entity struct {
	Type string // the name of its Go type
	ID   int64
}

// Entities returns those that the calls round a node were given, and that the steps before
// it in its own call took up. The nearest come first.
func Entities(n trace.Node) (list []Entity) {
	for ; n.Exists(); n = n.Parent() {
		if n.Role() == program.Entry {
			list = append(list, entitiesIn(n)...)
		}
		if n.Role() != program.Iteration {
			continue
		}
		for step := range n.Children() {
			if step.Role() == program.Statement {
				list = append(list, entitiesIn(step)...)
			}
		}
	}
	return list
}

func entitiesIn(step trace.Node) (list []Entity) {
	for child := range step.Children() {
		if child.Role() != program.Parameter && child.Role() != program.Assigned {
			continue
		}
		v := child.Value()
		if len(v.Leaves) > 0 && v.Type.Leaves[0].Of != "" && v.Leaves[0] >= 0 {
			list = append(list, Entity{v.Type.Leaves[0].Of, v.Leaves[0]})
		}
	}
	return list
}
