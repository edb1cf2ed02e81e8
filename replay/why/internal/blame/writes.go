package blame

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay/why/internal/probe"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/program"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Write is the assignment that gives a differing field its value, or that adds a row which only one side has.
type Write struct {
	state.Change
	Node Node

	score int
}

// findWrites returns the likeliest write of each field, the earliest first. Rows move in memory, so it
// cannot use addresses. It compares the values, the names and the entity that the code is working on.
func findWrites(traces [2]*trace, fields []state.Change) (found []Write) {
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
		for n := range t.all() {
			if !isWrite(n) || !isUnmatched(n) {
				continue
			}
			for leaf, value := range n.Value().Leaves {
				for _, i := range byValue[value] {
					if score := matchScore(n, leaf, fields[i]); score > best[i].score {
						best[i] = Write{fields[i], onSideB(n), score}
					}
				}
			}
		}
	}
	found = slices.DeleteFunc(best, func(w Write) bool { return w.score == 0 })
	slices.SortStableFunc(found, func(x, y Write) int { return cmp.Compare(timeOnSideB(x.Node), timeOnSideB(y.Node)) })
	return found
}

// matchScore rates a written leaf that has a field's value on its side. It returns 0 if the value is all that matches.
func matchScore(n Node, leaf int, f state.Change) (score int) {
	const ofName, ofBothValues, ofEntity = 2, 4, 1
	leaves := n.Value().Type.Leaves
	other := [2]int64{f.B, f.A}[n.Side()]
	switch peer := n.Peer(); {
	case f.Path.Field == "":
		if other == 0 && leaf == 0 && len(leaves) > 2 && !peer.Exists() {
			return ofName
		}
		return 0
	case peer.Exists() && !peer.Value().equal(n.Value()) && leafOf(peer, leaf) == other:
		score = ofBothValues
	case peer.Exists() && leafOf(peer, leaf) == n.Value().Leaves[leaf]:
		return 0
	}
	if mentions(f.Path.Field, nameOf(n, leaves[leaf])) {
		score += ofName
	} else if score == 0 || (f.A|f.B)>>1 == 0 {
		return 0
	}
	if slices.ContainsFunc(entities(n), func(e entity) bool { return e.id == int64(f.Path.ID.Root()) }) {
		score += ofEntity
	}
	return score
}

var wordOfName = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)

// mentions reports whether a field's name holds a lower-case name from the code. A short name must be a
// whole word of it, since a variable such as c is part of many names by chance.
func mentions(field, name string) bool {
	const longName = 4
	if len(name) >= longName {
		return strings.Contains(strings.ToLower(field), name)
	}
	isName := func(word string) bool { return strings.EqualFold(word, name) }
	return isName(field) || slices.ContainsFunc(wordOfName.FindAllString(field, -1), isName)
}

func leafOf(n Node, leaf int) int64 {
	leaves := n.Value().Leaves
	return leaves[min(leaf, len(leaves)-1)]
}

// nameOf returns the last name on the way to a leaf, in lower case.
func nameOf(n Node, leaf probe.Leaf) string {
	name := leaf.Name
	if member := lastMember(n.Site()); member != nil {
		name = member.Name + name
	}
	name, _, _ = strings.Cut(name[strings.LastIndex(name, ".")+1:], "[")
	return strings.ToLower(name)
}

// entity is a struct whose first field is an id.
type entity struct {
	typeName string
	id       int64
}

// entities returns those that the code round a node works on, the nearest first: the parameters of the
// enclosing calls, and the variables that the enclosing loop bodies assign.
func entities(n Node) (list []entity) {
	for ; n.Exists(); n = n.Parent() {
		if n.role() == program.Entry {
			list = append(list, entitiesIn(n)...)
		}
		if n.role() != program.Iteration {
			continue
		}
		for step := range n.Children() {
			if step.role() == program.Statement {
				list = append(list, entitiesIn(step)...)
			}
		}
	}
	return list
}

func entitiesIn(step Node) (list []entity) {
	for child := range step.Children() {
		if child.role() != program.Parameter && child.role() != program.Assigned {
			continue
		}
		v := child.Value()
		if len(v.Leaves) > 0 && v.Type.Leaves[0].Of != "" && v.Leaves[0] >= 0 {
			list = append(list, entity{v.Type.Leaves[0].Of, v.Leaves[0]})
		}
	}
	return list
}

// Row returns the nearest row of a schema that the code round a node works on, such as "unit[3]", or "".
func (n Node) Row(schema state.Schema) string {
	for _, e := range entities(n) {
		for _, table := range schema {
			name, isList := strings.CutSuffix(table.Name, "[]") // the table units[] holds the type Unit
			if strings.EqualFold(name, e.typeName) || isList && strings.EqualFold(name, e.typeName+"s") {
				return state.Path{Table: name, ID: state.RootID(uint32(e.id))}.String()
			}
		}
	}
	return ""
}
