package desync

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// placeholders stand in a suggestion for the programs that recorded a and b.
var placeholders = [2]string{"BUILD_A", "BUILD_B"}

// suggest chooses the command that would get further than the report.
func (c *comparison) suggest(sides [2]*tickState, at *position, d *difference) {
	r := c.report
	if r.Next != nil || r.Misapplied != nil || c.driver == nil || r.Cause != CauseState && r.Cause != CauseRules {
		return
	}
	for side, s := range sides {
		if engine := c.sides[side].engine.Command; engine != nil && s.step != nil && !s.reproduced {
			r.NextProgram = engine // either it is the wrong build, or it disagrees with itself
			r.Next = []string{"audit", words.Argument(r.side(side).Path)}
			return
		}
	}
	switch {
	case sides[0].reproduced && sides[1].reproduced:
		c.suggestShrink()
	case r.Exact && c.suggestTrace(sides, at, d):
	case r.B.Path != "":
		c.suggestEngines(sides)
	case !sides[0].reproduced: // b is a run on this build
		r.NextProgram = []string{placeholders[0]}
		r.Next = []string{"verify", words.Argument(r.A.Path)}
	}
}

// suggestDebugger takes b's engine if both sides have one.
func (c *comparison) suggestDebugger(tick uint32) {
	for i, s := range c.sides {
		if debugger := NewDebugger(s.engine.Command, tick, s, c.sides[1-i]); debugger != nil {
			c.report.Debugger = debugger
		}
	}
}

// suggestShrink has one of two builds cut the match down, with the other as the judge. Both run as
// engines of this build, so neither has to read the other's files.
func (c *comparison) suggestShrink() {
	r, judge := c.report, 1
	if c.sides[judge].engine.Command == nil {
		judge = 0
	}
	if c.sides[judge].engine.Command == nil {
		return
	}
	file := r.side(judge)
	if other := r.side(1 - judge); other.Rules > file.Rules { // under the older rules, the builds may agree
		file = other
	}
	r.Next = []string{"shrink", words.Argument(file.Path), "-o", "small.rep"}
	if recorder := c.sides[1-judge].engine.Command; recorder != nil {
		r.Next = append(r.Next, "--engine", joinCommand(recorder))
	}
	r.Next = append(r.Next, "--", "kbot-replay", "verify", "{}", "--engine", joinCommand(c.sides[judge].engine.Command))
}

// suggestEngines asks for the build of each side that was not reproduced.
func (c *comparison) suggestEngines(sides [2]*tickState) {
	r := c.report
	next := []string{"diff", words.Argument(r.A.Path), words.Argument(r.B.Path)}
	if r.Asked {
		next = append(next, "--tick", fmt.Sprint(*r.Tick))
	}
	for side, s := range sides {
		flag := "--engine-" + letters[side]
		switch engine := c.sides[side].engine.Command; {
		case engine != nil:
			next = append(next, flag, joinCommand(engine))
		case !s.reproduced:
			next = append(next, flag, placeholders[side])
		}
	}
	if slices.Contains(next, placeholders[0]) || slices.Contains(next, placeholders[1]) {
		r.Next = next
	}
}

// joinCommand gives a program and its arguments as --engine-a takes them.
func joinCommand(words []string) string {
	quoted := slices.Clone(words)
	for i, word := range words {
		if strings.ContainsAny(word, " \t'\"") {
			quoted[i] = `"` + strings.ReplaceAll(word, `"`, `"'"'"`) + `"`
		}
	}
	return strings.Join(quoted, " ")
}

// suggestTrace asks for the history of the first field that differs, on a side that this
// build can run. A random stream comes last, since it mostly follows from the rest.
func (c *comparison) suggestTrace(sides [2]*tickState, at *position, d *difference) bool {
	if at.tick == at.first || !c.sameLayout {
		return false
	}
	r := c.report
	changes := slices.DeleteFunc(slices.Clone(r.Changes), func(change Change) bool { return r.ofStream(change.Path) })
	for _, change := range append(changes, d.Streams...) {
		path, _ := sides[0].schema.ParsePath(change.Path) // it is one of that schema
		side := c.tracedSide(sides, state.Path{Table: path.Table, ID: path.ID})
		if side < 0 {
			continue
		}
		const lead = 10 // ticks
		from := at.tick - min(at.tick-at.first, lead)
		file := words.Argument(r.side(side).Path)
		r.Next = []string{"trace", file, change.Path, "--from", fmt.Sprint(from), "--to", fmt.Sprint(at.tick)}
		return true
	}
	return false
}

// tracedSide returns a side on whose file this build can trace a row, or -1.
func (c *comparison) tracedSide(sides [2]*tickState, row state.Path) int {
	best := -1
	for side, s := range sides {
		file := c.sides[side]
		ranHere := s.engine != nil && s.step != nil && file.engine.Command == nil && file.Name != ""
		hasRow := state.HasRow(s.state, row) || state.HasRow(s.before, row)
		traceable := ranHere && (s.reproduced || s.rebuilt) && hasRow
		if traceable && (best < 0 || s.reproduced) {
			best = side
		}
	}
	return best
}

// suggestOrders asks for the orders around those that are at fault.
func (c *comparison) suggestOrders(t *timeline) {
	r := c.report
	var side int
	var tick uint32
	switch {
	case r.Next != nil || c.driver == nil:
		return
	case r.Misapplied != nil:
		side, tick = slices.Index(letters[:], r.Misapplied.Side), r.Misapplied.Tick
	case r.Cause == CauseOrders:
		side, tick = 1, t.orders.tick
	default:
		return
	}
	const around = 30 // ticks
	run := r.side(side)
	from, to := tick-min(tick-run.First, around), tick+min(run.Last-tick, around)
	r.Next = []string{"orders", words.Argument(run.Path), "--from", fmt.Sprint(from), "--to", fmt.Sprint(to)}
}
