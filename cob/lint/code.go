package lint

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/cob/internal/op"
)

// none is the index of no instruction and of no script.
const none = -1

// code is a file's instructions, with what is known of them without running them.
type code struct {
	list    []instruction
	entries []int // by script: an index into list, or none for an empty script
}

// instruction is a decoded instruction. A word that is not one, or has an operand out of range, has the op 0.
type instruction struct {
	op     op.Code
	pc     int32
	arg    int   // the first inline word. For a jump, an index into the list, or none
	axis   int   // 0 to 2
	piece  bool  // arg is a piece
	script int   // the script that holds it, or none
	top    value // its last operand from the stack
	joins  bool  // it is an entry, or a jump leads to it
	live   bool  // a thread can reach it
}

// value is the result of an expression.
type value struct {
	first   int // the index of the expression's first instruction
	n       int32
	known   bool // it is always n
	literal bool // it is written as one number
}

func decode(f *cob.File) code {
	starts := slices.Repeat([]int{none}, len(f.Code)) // by pc. Of several scripts there, all but the last are empty
	for i, s := range f.Scripts {
		if s.Entry >= 0 && s.Entry < len(f.Code) {
			starts[s.Entry] = i
		}
	}
	c := code{entries: slices.Repeat([]int{none}, len(f.Scripts))}
	indexOf := slices.Repeat([]int{none}, len(f.Code))
	script := none
	for pc := 0; pc < len(f.Code); {
		in, size := decodeOne(f, pc)
		if slices.ContainsFunc(starts[pc+1:pc+size], func(s int) bool { return s != none }) {
			in, size = instruction{pc: int32(pc)}, 1
		}
		if starts[pc] != none {
			script, in.joins = starts[pc], true
			c.entries[script] = len(c.list)
		}
		in.script = script
		indexOf[pc] = len(c.list)
		c.list = append(c.list, in)
		pc += size
	}
	c.bindJumps(indexOf)
	c.findValues()
	return c
}

func decodeOne(f *cob.File, pc int) (in instruction, size int) {
	bad := instruction{pc: int32(pc)}
	info, ok := op.Lookup(op.Code(f.Code[pc]))
	if !ok || pc+len(info.Inline) >= len(f.Code) {
		return bad, 1
	}
	in, size = instruction{op: op.Code(f.Code[pc]), pc: int32(pc)}, 1+len(info.Inline)
	for i, kind := range info.Inline {
		word := f.Code[pc+1+i]
		if !inRange(f, kind, word) {
			return bad, size
		}
		if i == 0 {
			in.arg, in.piece = int(int32(word)), kind == op.Piece
		} else if kind == op.Axis {
			in.axis = int(word)
		}
	}
	return in, size
}

func inRange(f *cob.File, kind op.Operand, word uint32) bool {
	switch kind {
	case op.Piece:
		return word < uint32(len(f.Pieces))
	case op.Axis:
		return word < uint32(len(axes))
	case op.Script:
		return word < uint32(len(f.Scripts))
	}
	return true
}

const axes = "xyz"

func (in *instruction) jumps() bool { return in.op == op.Jump || in.op == op.JumpIfZero }

func (in *instruction) runsScript() bool { return in.op == op.Start || in.op == op.Call }

func (in *instruction) blocks() bool {
	return in.op == op.Sleep || in.op == op.WaitTurn || in.op == op.WaitMove || in.op == op.WaitScale
}

// bindJumps replaces the target of each jump with its index in the list.
func (c *code) bindJumps(indexOf []int) {
	for i := range c.list {
		in := &c.list[i]
		if !in.jumps() {
			continue
		}
		target := in.arg
		in.arg = none
		if target >= 0 && target < len(indexOf) && indexOf[target] != none {
			in.arg = indexOf[target]
			c.list[in.arg].joins = true
		}
	}
}

// findValues gives each instruction its operand. It follows the stack only through straight code, since
// no expression has a jump.
func (c *code) findValues() {
	var stack []value
	for i := range c.list {
		in := &c.list[i]
		if in.joins {
			stack = stack[:0]
		}
		info, _ := op.Lookup(in.op)
		operands := stack[max(len(stack)-int(info.Pops), 0):]
		stack = stack[:len(stack)-len(operands)]
		result := value{first: i}
		in.top = result
		if len(operands) > 0 {
			in.top, result.first = operands[len(operands)-1], operands[0].first
		}
		if !pushes(in.op) {
			stack = stack[:0] // the statement has ended
			continue
		}
		if len(operands) == int(info.Pops) {
			result.n, result.known = fold(in, operands)
		}
		result.literal = in.op == op.Push
		stack = append(stack, result)
	}
}

func pushes(c op.Code) bool {
	return c >= op.Push && c <= op.PushStatic || c >= op.Add && c <= op.Not || c == op.PlaySound || c == op.Mission
}

// fold computes the operators with which scripts write their constants.
func fold(in *instruction, operands []value) (n int32, known bool) {
	if slices.ContainsFunc(operands, func(v value) bool { return !v.known }) {
		return 0, false
	}
	switch in.op {
	case op.Push:
		return int32(in.arg), true
	case op.BitOr:
		return operands[0].n | operands[1].n, true
	case op.Add:
		return operands[0].n + operands[1].n, true
	case op.Sub:
		return operands[0].n - operands[1].n, true
	}
	return 0, false
}

// next returns the instructions of the same call that can follow one. Either may be none.
func (c *code) next(i int) (following, target int) {
	in := &c.list[i]
	following, target = i+1, none
	never := in.op == op.JumpIfZero && in.top.known && in.top.n != 0
	always := in.op == op.Jump || in.op == op.JumpIfZero && in.top.known && in.top.n == 0
	if in.jumps() && !never {
		target = in.arg
	}
	if always || in.op == op.Return || in.op == 0 || following == len(c.list) {
		following = none
	}
	return following, target
}

// leaves reports whether a thread can go on from an instruction into another script.
func (c *code) leaves(i int) bool {
	following, target := c.next(i)
	return following != none && c.list[following].script != c.list[i].script ||
		target != none && c.list[target].script != c.list[i].script
}

// markLive marks what a thread can reach from a script, with the scripts that it starts and calls.
func (c *code) markLive(script int) {
	for pending := []int{c.entries[script]}; len(pending) > 0; {
		i := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if i == none || c.list[i].live {
			continue
		}
		in := &c.list[i]
		in.live = true
		following, target := c.next(i)
		pending = append(pending, following, target)
		if in.runsScript() {
			pending = append(pending, c.entries[in.arg])
		}
	}
}

// live yields the instructions that a thread can reach, with their indexes.
func (c *code) live(yield func(int, *instruction) bool) {
	for i := range c.list {
		if c.list[i].live && !yield(i, &c.list[i]) {
			return
		}
	}
}

// body returns the instructions from a script's entry to the next entry.
func (c *code) body(script int) []instruction {
	first := c.entries[script]
	if first == none {
		return nil
	}
	end := first
	for end < len(c.list) && c.list[end].script == script {
		end++
	}
	return c.list[first:end]
}
