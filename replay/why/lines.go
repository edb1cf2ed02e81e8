package why

import (
	"math"
	"slices"
	"strconv"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/blame"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/probe"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/program"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// How many lines and writes a report has, and how many callers a line.
const (
	maxLines   = 5
	maxWrites  = 8
	maxCallers = 6
)

// linesOf turns causes into lines of side b, without repeats.
func linesOf(m *program.Matching, causes []blame.Cause, schema state.Schema) []Line {
	lines := []Line{}
	for _, c := range causes {
		for _, line := range linesOfCause(m, c, schema) {
			same := func(other Line) bool { return other.File == line.File && other.Line == line.Line }
			if !slices.ContainsFunc(lines, same) {
				lines = append(lines, line)
			}
		}
	}
	// The line that a test of the variable leads to says more than the line that sets it, so it comes second.
	taken := slices.IndexFunc(lines, func(l Line) bool { return l.Role == Taken && l.Function == lines[0].Function })
	if taken > 1 && lines[0].Role == Reads {
		line := lines[taken]
		lines = slices.Insert(slices.Delete(lines, taken, taken+1), 1, line)
	}
	return lines[:min(len(lines), maxLines)]
}

// roles gives the role of a cause. A OneSided step of side a is Removed instead.
var roles = map[blame.Reason]Role{
	blame.Edited: Edited, blame.OneSided: Added, blame.Moved: Moved, blame.MapOrder: MapOrder,
	blame.Goroutines: Goroutines, blame.Outside: Reads, blame.Intrusion: Intrudes, blame.Unequal: Unequal,
	blame.Taken: Taken,
}

func linesOfCause(m *program.Matching, c blame.Cause, schema state.Schema) []Line {
	site := c.Step.Site()
	line := Line{Call: placeOf(m, c.Step), Text: site.Text(), Role: roles[c.Reason]}
	line.Callers, line.Entity = callersOf(m, c.Step), c.Step.Row(schema)
	if site.Role == program.Iteration { // the loop body has not yet picked its row
		line.Entity = c.Step.Parent().Row(schema)
	}
	if c.Value.Exists() && (c.Value.Peer().Exists() || c.Value.Parent() == c.Step) {
		line.Value, line.A, line.B = valuesOf(c.Value)
	}
	switch c.Reason {
	case blame.Edited:
		line.File, line.Line, line.Text = c.Edit.B.File.Path, c.Edit.B.Line, c.Edit.B.Text()
		line.TextA, line.LineA = c.Edit.A.Text(), c.Edit.A.Line
		if c.Edit.Declares != "" {
			line.Callers = slices.Insert(line.Callers, 0, placeOf(m, c.Step))
			line.Function = c.Edit.Declares
		}
	case blame.OneSided:
		if c.Step.Side() == 0 {
			line.Role, line.Text = Removed, ""
			line.TextA, line.LineA = site.Text(), site.Line
		}
	case blame.Outside:
		return linesOfVariable(m, c.Read, line)
	case blame.Intrusion:
		return linesOfIntrusion(m, c.Step)
	}
	return []Line{line}
}

func callAt(site *program.Site) replay.Call {
	return replay.Call{File: site.File.Path, Line: site.Line, Function: site.Function.Name}
}

// placeOf returns where a node is on side b, or where it would be.
func placeOf(m *program.Matching, n blame.Node) replay.Call {
	site := n.Site()
	switch partner := m.Steps[n.Side()][site.Index].Partner; {
	case n.Side() == 1 || m.Programs[0] == m.Programs[1]:
		return callAt(site)
	case !site.Role.IsStep():
		return placeOf(m, n.Parent())
	case partner != nil:
		return callAt(partner)
	}
	gap, function := m.Gap(site)
	if function != nil {
		return replay.Call{File: gap.File.Path, Line: gap.Line, Function: function.Name}
	}
	if caller := n.Call().Parent(); caller.Exists() { // b lacks the whole function
		return placeOf(m, caller)
	}
	return callAt(site)
}

func callersOf(m *program.Matching, n blame.Node) (callers []replay.Call) {
	for n = n.Call().Parent(); n.Exists() && len(callers) < maxCallers; n = n.Call().Parent() {
		callers = append(callers, placeOf(m, n))
	}
	return callers
}

// linesOfVariable takes the read of a variable that lies outside the state. It returns that line, one
// that sets the variable, and the declaration.
func linesOfVariable(m *program.Matching, read *program.Site, line Line) []Line {
	line.Call, line.Text = callAt(read), read.Text()
	if len(read.Members) == 0 {
		return []Line{line}
	}
	variable := read.Members[0]
	line.Variable = variable.Name
	lines := []Line{line}
	if site := setterOf(m.Programs[1], read); site != nil {
		lines = append(lines, Line{Call: callAt(site), Text: site.Text(), Role: Sets, Variable: variable.Name})
	}
	declared := replay.Call{File: variable.File.Path, Line: variable.Line, Function: variable.Name}
	return append(lines, Line{Call: declared, Text: variable.Text(), Role: Declares, Variable: variable.Name})
}

// setterOf returns an assignment to the variable of a read, or nil. For an entry of a map,
// it prefers one to an entry.
func setterOf(p *program.Program, read *program.Site) (setter *program.Site) {
	for _, site := range p.Sites {
		sets := site.Role == program.Assigned && slices.Contains(site.Members, read.Members[0])
		if sets && (setter == nil || setter.Addressable != read.Addressable) {
			setter = site
		}
	}
	return setter
}

// linesOfIntrusion takes a write from outside the tick. It goes up the stack past functions that have
// several callers, such as the random generator, and returns the line there and its caller.
func linesOfIntrusion(m *program.Matching, write blame.Node) (lines []Line) {
	for n := write; n.Exists(); n = n.Call().Parent() {
		if lines == nil && n.Call().Parent().Exists() && isShared(m, n) {
			continue
		}
		next := Line{Call: placeOf(m, n), Text: n.Site().Text(), Role: Calls}
		if lines == nil {
			next.Role, next.Callers = Intrudes, callersOf(m, n)
		}
		lines = append(lines, next)
	}
	return lines[:min(len(lines), 2)]
}

// isShared reports whether several places call the function of a step.
func isShared(m *program.Matching, n blame.Node) bool {
	names := func(t program.Token) bool { return t.Key != "" && t.Key == n.Site().Function.Key }
	callers := 0
	for _, site := range m.Programs[n.Side()].Sites {
		if site.Role != program.Iteration && slices.ContainsFunc(site.Tokens, names) {
			callers++
		}
	}
	return callers > 1
}

// valuesOf returns the first leaf of a value that differs: its expression, and what it is on each side.
func valuesOf(n blame.Node) (name string, a, b desync.Value) {
	own := n.Value()
	if len(own.Leaves) == 0 {
		return "", a, b
	}
	var values [2]desync.Value
	leaf := 0
	if peer := n.Peer(); peer.Exists() && len(peer.Value().Leaves) == len(own.Leaves) {
		other := peer.Value()
		for leaf < len(own.Leaves)-1 && own.Leaves[leaf] == other.Leaves[leaf] {
			leaf++
		}
		values[peer.Side()] = valueOf(other.Type.Leaves[leaf], other.Leaves[leaf])
	} else if len(own.Leaves) > 1 {
		return "", a, b
	}
	info := own.Type.Leaves[leaf]
	values[n.Side()] = valueOf(info, own.Leaves[leaf])
	name = n.Site().Source + info.Name
	switch info.Form {
	case probe.Hash, probe.Text:
		return "", a, b
	case probe.Length:
		name = "len(" + name + ")"
	case probe.ID:
		name = "the id of " + name
	case probe.Present:
		name += " != nil"
	}
	return name, values[0], values[1]
}

func valueOf(leaf probe.Leaf, raw int64) desync.Value {
	v := desync.Value{Raw: raw, Text: strconv.FormatInt(raw, 10)}
	float := math.Float64frombits(uint64(raw))
	switch leaf.Form {
	case probe.Bool, probe.Present:
		v = desync.Value{Text: strconv.FormatBool(raw != 0)}
		v.JSON = v.Text
	case probe.Unsigned:
		if raw < 0 {
			v = desync.Value{Text: strconv.FormatUint(uint64(raw), 10)}
			v.JSON = v.Text
		}
	case probe.Float32:
		float = float64(math.Float32frombits(uint32(raw)))
		fallthrough
	case probe.Float64:
		v = desync.Value{Text: strconv.FormatFloat(float, 'g', -1, 64)}
		v.JSON = v.Text
		if math.IsNaN(float) || math.IsInf(float, 0) {
			v.JSON = strconv.Quote(v.Text)
		}
	}
	return v
}

// writesOf lists the writes for a report, with those to one row first. Writes to a random stream come
// last, since any other difference soon changes the draws.
func writesOf(m *program.Matching, found []blame.Write, d *difference, entity string) []Write {
	writes, changes := []Write{}, d.changes
	for _, w := range found {
		path := d.name(w.Path)
		isWritten := func(c Change) bool { return c.Path == path && c.A.Raw == w.A && c.B.Raw == w.B }
		i := slices.IndexFunc(changes, isWritten)
		if i >= 0 && !slices.ContainsFunc(writes, func(other Write) bool { return other.Path == path }) {
			writes = append(writes, Write{placeOf(m, w.Node), w.Node.Site().Text(), changes[i]})
		}
	}
	rank := func(w Write) int {
		row, _ := splitPath(w.Path)
		switch {
		case w.Stream:
			return 1
		case row == entity:
			return -1
		}
		return 0
	}
	slices.SortStableFunc(writes, func(x, y Write) int { return rank(x) - rank(y) })
	return writes[:min(len(writes), maxWrites)]
}
