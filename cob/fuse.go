package cob

import "cmp"

// Half of what real scripts run is constant: pushes of numbers, sums of those, and jumps such as the two of
// "while (TRUE)". A VM does that work once, when it first runs a program. So
// "turn arm to x-axis <9> speed <30> * 3 / 2" is one step of its loop, and not seven.

const (
	fusedCells = 2  // the constants that one fused instruction can push
	mostFused  = 16 // instructions, which ends a ring of jumps
)

// fused is what a thread does on reaching a word: some constant work, and then one instruction of any kind.
// Fused instructions come in blocks, in which each is followed by the one that runs next unless it jumps.
type fused struct {
	instruction
	pc     int32 // of that instruction
	start  int32 // the word at which the work begins
	values [fusedCells]int32
	steps  int32 // how many instructions all that is
	pushes int32 // how many of the values the constant work leaves on the stack
}

// next returns the pc after f's instruction.
func (f *fused) next() int32 { return f.pc + int32(f.size) }

// alone is the instruction at a pc, with no work before it.
func (p *Program) alone(pc int32) fused {
	return fused{instruction: p.decode(pc), pc: pc, start: pc, steps: 1}
}

// goOnAt ends a block. It is a jump that the script does not have, and so takes no step.
func goOnAt(pc int32) fused {
	return fused{instruction: instruction{do: doJump, arg: pc}, pc: pc, start: pc}
}

// fusedCode is a program in the form that a VM runs.
type fusedCode struct {
	*Program
	blocks []fused
	index  []int32 // into blocks, for each word of the program and for its end
}

// use makes vm.code that of a program. A match runs few of a mod's programs, so Link leaves this undone.
func (vm *VM) use(p *Program) {
	if vm.code != nil && vm.code.Program == p {
		return
	}
	vm.code = vm.codes[p]
	if vm.code != nil {
		return
	}
	if vm.codes == nil {
		vm.codes = map[*Program]*fusedCode{}
	}
	vm.code = p.fuseScripts()
	vm.codes[p] = vm.code
}

// blockAt returns the fused instructions from a pc on, or nil where no script leads.
func (c *fusedCode) blockAt(pc int32) []fused {
	if i := c.index[pc]; c.blocks[i].start == pc {
		return c.blocks[i:]
	}
	return nil
}

// instructionAt is decode, and quick wherever a thread can have blocked.
func (c *fusedCode) instructionAt(pc int32) *instruction {
	if f := &c.blocks[c.index[pc]]; f.pc == pc {
		return &f.instruction
	}
	return new(c.decode(pc))
}

// fuseScripts makes a block for each place that the scripts can reach.
func (p *Program) fuseScripts() *fusedCode {
	c := &fusedCode{Program: p, index: make([]int32, len(p.file.Code)+1)}
	c.blocks = []fused{goOnAt(-1)} // for the words that have none
	var targets []int32
	for _, s := range p.file.Scripts {
		targets = append(targets, int32(s.Entry))
	}
	for i := 0; i < len(targets); i++ {
		if c.blockAt(targets[i]) == nil {
			targets = c.addBlock(targets[i], targets)
		}
	}
	return c
}

// addBlock adds the block that starts at a pc, and appends the targets of its jumps to a list.
func (c *fusedCode) addBlock(pc int32, targets []int32) []int32 {
	for c.blockAt(pc) == nil {
		f, i := c.fuse(pc), int32(len(c.blocks))
		c.blocks = append(c.blocks, f)
		c.index[f.start] = i
		c.index[f.pc] = cmp.Or(c.index[f.pc], i)
		switch f.do {
		case doEnd, doReturn, doAbort:
			return targets
		case doJump:
			return append(targets, f.arg)
		case doJumpIfZero:
			targets = append(targets, f.arg)
		}
		pc = f.next()
	}
	c.blocks = append(c.blocks, goOnAt(pc))
	return targets
}

// fuse does as much of the work from a pc on as is constant.
func (p *Program) fuse(pc int32) fused {
	f := p.alone(pc)
	for f.steps < mostFused {
		next, isConstant := f.precompute()
		if !isConstant {
			break
		}
		f.instruction, f.pc = p.decode(next), next
		f.steps++
	}
	return f
}

// precompute does f's instruction now, if that needs nothing but f's values. It returns the pc that follows.
func (f *fused) precompute() (next int32, isConstant bool) {
	next = f.next()
	switch {
	case f.do == doPush && f.pushes < fusedCells:
		f.values[f.pushes] = f.arg
		f.pushes++
	case f.do == doJump:
		next = f.arg
	case f.do == doJumpIfZero && f.pushes > 0:
		f.pushes--
		if f.values[f.pushes] == 0 {
			next = f.arg
		}
	case f.pops == 2 && f.pushes == 2:
		return next, f.combine()
	case f.do != doNothing || f.pops > 0:
		return next, false
	}
	return next, true
}

// combine replaces the two values with the result of f's operator, if that is a usual one and has no fault.
func (f *fused) combine() bool {
	switch a, b := &f.values[0], f.values[1]; {
	case f.do == doAdd:
		*a += b
	case f.do == doSub:
		*a -= b
	case f.do == doMul:
		*a *= b
	case f.do == doDiv && b != 0:
		*a /= b
	case f.do == doBitOr:
		*a |= b
	default:
		return false
	}
	f.pushes--
	return true
}
