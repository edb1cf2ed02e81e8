package lint

import (
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/cob/internal/op"
)

// loopSteps is how many times over the search for busy loops may read a file. Only loops that nest deeply use that up.
const loopSteps = 16

// variable is a local or a static, named by the op that reads it. All the ports together count as one.
type variable struct {
	read  op.Code
	index int
}

// variableOf returns the variable that an instruction reads or writes.
func variableOf(in *instruction) (v variable, writes, ok bool) {
	switch in.op {
	case op.PushLocal, op.PopLocal:
		return variable{op.PushLocal, in.arg}, in.op == op.PopLocal, true
	case op.PushStatic, op.PopStatic:
		return variable{op.PushStatic, in.arg}, in.op == op.PopStatic, true
	case op.Get, op.GetValue, op.Carries, op.Carrier:
		return variable{read: op.Get}, false, true
	case op.Set, op.Attach, op.Drop, op.MoveNow, op.TurnNow:
		return variable{read: op.Get}, true, true
	}
	return v, false, false
}

// loop is the instructions from the target of a jump back, which is its head, to that jump.
type loop struct {
	*checker
	head, end int
	quiet     []bool           // see [checker.findQuiet]
	masks     []int32          // by script: the bits of all the masks that it sets
	tests     map[variable]int // how many times its conditions read each variable
	writes    map[variable]int
	assumed   map[variable]bool // for some of those that it tests several times, whether they are not 0
}

func (c *checker) checkLoops() {
	quiet, masks := c.findQuiet(), make([]int32, len(c.file.Scripts))
	steps := loopSteps * len(c.list)
	ends := map[int]int{} // by head: the last jump back, since each "continue" is another
	for i, in := range c.live {
		if in.op == op.Jump && in.arg != none && in.arg <= i {
			ends[in.arg] = i
		} else if in.op == op.SetMask && in.script != none {
			masks[in.script] |= in.top.n
		}
	}
	for head, in := range c.live {
		end, isHead := ends[head]
		if !isHead || end-head > steps || c.full(BusyLoop) {
			continue
		}
		steps -= end - head
		l := loop{checker: c, head: head, end: end, quiet: quiet, masks: masks}
		if l.neverEnds() || l.canIdle() {
			c.report(BusyLoop, in, `this loop can go round for ever without sleeping, which ends the thread here `+
				`and hangs the real engines; put a "sleep" on every way through it`)
		}
	}
}

// findQuiet says of each script whether a call to it takes no time and changes no variable. In the original
// game, every call takes time.
func (c *checker) findQuiet() []bool {
	quiet := make([]bool, len(c.file.Scripts))
	for script := range quiet {
		body := c.body(script)
		quiet[script] = c.knowsGame && c.game.Profile == cob.Spring && len(body) > 0 &&
			!strings.HasPrefix(c.file.Scripts[script].Name, "lua_")
		for i := 0; i < len(body) && quiet[script]; i++ {
			v, writes, _ := variableOf(&body[i])
			quiet[script] = !body[i].blocks() && body[i].op != op.Call && body[i].op != op.Signal &&
				(!writes || v.read == op.PushLocal) && !c.leaves(c.entries[script]+i)
		}
	}
	return quiet
}

// pauses reports whether an instruction may let time pass, or end the thread.
func (l *loop) pauses(in *instruction) bool {
	switch in.op {
	case op.Call:
		return !l.quiet[in.arg]
	case op.Signal:
		return !in.top.known || in.script == none || in.top.n&l.masks[in.script] != 0
	}
	return in.blocks() || in.op == op.Return || in.op == 0
}

// neverEnds reports whether the loop has no pause and no way out.
func (l *loop) neverEnds() bool {
	outside := func(to int) bool { return to != none && (to < l.head || to > l.end) }
	for i := l.head; i <= l.end; i++ {
		in := &l.list[i]
		following, target := l.next(i)
		if in.live && (l.pauses(in) || outside(following) || outside(target) || in.jumps() && in.arg == none) {
			return false
		}
	}
	return true
}

// canIdle reports whether there is a way round the loop that has no pause, and changes nothing that the loop tests.
// A thread that takes that way once takes it for ever.
//
// "if (a) sleep 1; if (!a) sleep 2;" only seems to have a way past both sleeps. So it tries each value of the
// first few variables that are tested several times, and passes no test of the others.
func (l *loop) canIdle() bool {
	const mostAssumed = 3
	l.tests, l.writes, l.assumed = map[variable]int{}, map[variable]int{}, map[variable]bool{}
	var repeated []variable
	for i := l.head; i <= l.end; i++ {
		if v, writes, _ := variableOf(&l.list[i]); writes {
			l.writes[v]++
		}
		for _, v := range l.tested(i) {
			l.tests[v]++
			if l.tests[v] == 2 && len(repeated) < mostAssumed && v.read != op.Get {
				repeated = append(repeated, v)
			}
		}
	}
	for values := range 1 << len(repeated) {
		for n, v := range repeated {
			l.assumed[v] = values>>n&1 != 0
		}
		if l.hasIdleWay() {
			return true
		}
	}
	return false
}

func (l *loop) hasIdleWay() bool {
	reached := make([]bool, l.end-l.head+1)
	reached[0] = true
	for i := l.head; i <= l.end; i++ {
		if !reached[i-l.head] {
			continue
		}
		following, target := l.idleNext(i)
		if target == l.head {
			return true
		}
		for _, to := range []int{following, target} {
			if to > i && to <= l.end {
				reached[to-l.head] = true
			}
		}
	}
	return false
}

// idleNext is [code.next] for an idle way round the loop.
func (l *loop) idleNext(i int) (following, target int) {
	in := &l.list[i]
	v, writes, _ := variableOf(in)
	if l.pauses(in) || in.op == op.Rand || writes && l.tests[v] > 0 && !l.isSteadyCopy(i) {
		return none, none
	}
	following, target = l.next(i)
	if !slices.ContainsFunc(l.tested(i), func(v variable) bool { return l.tests[v] > 1 }) {
		return following, target
	}
	switch holds, known := l.assumedCondition(i); {
	case !known:
		return none, none
	case holds:
		return following, none
	}
	return none, target
}

// assumedCondition returns the value of a conditional jump's condition, if that is "v" or "!v" for an assumed v.
func (l *loop) assumedCondition(i int) (holds, known bool) {
	condition := l.list[l.list[i].top.first:i]
	v, _, _ := variableOf(&condition[0])
	holds, known = l.assumed[v]
	if len(condition) == 2 && condition[1].op == op.Not {
		return !holds, known
	}
	return holds, known && len(condition) == 1
}

// isSteadyCopy reports whether a write is the loop's only one to its variable, and copies a variable that the loop
// neither writes nor tests, as in "moving = bMoving". It then changes nothing after the first time round.
func (l *loop) isSteadyCopy(i int) bool {
	if l.list[i].top.first != i-1 {
		return false
	}
	copied, _, _ := variableOf(&l.list[i])
	source, _, isVariable := variableOf(&l.list[i-1])
	return isVariable && copied.read != op.Get && l.writes[copied] == 1 && l.writes[source] == 0 && l.tests[source] == 0
}

// tested returns the variables that a conditional jump depends on.
func (l *loop) tested(i int) (list []variable) {
	if l.list[i].op != op.JumpIfZero {
		return nil
	}
	for j := max(l.list[i].top.first, l.head); j < i; j++ {
		if v, _, ok := variableOf(&l.list[j]); ok {
			list = append(list, v)
		}
	}
	return list
}
