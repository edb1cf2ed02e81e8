package cob

// Half of what real scripts run is constant: pushes of numbers, sums of those, and jumps such as the two of
// "while (TRUE)". Link does that work once. So "turn arm to x-axis <9> speed <30> * 3 / 2" is one step of the VM's
// loop, and not seven.

const (
	fusedCells = 2  // the constants that one fused instruction can push
	mostFused  = 16 // instructions, which ends a ring of jumps
)

// fused is what a thread does on reaching a word: some constant work, and then one instruction of any kind.
type fused struct {
	instruction
	pc     int32 // of that instruction
	values [fusedCells]int32
	pushes uint8 // how many of the values the constant work leaves on the stack
	steps  uint8 // how many instructions all that is
}

// alone is an instruction with no work before it.
func alone(in instruction, pc int32) fused { return fused{instruction: in, pc: pc, steps: 1} }

// fuse rewrites code in which each instruction stands alone.
func (p *Program) fuse() {
	for pc := range p.code {
		f := &p.code[pc]
		for f.steps < mostFused {
			next, isConstant := f.precompute()
			if !isConstant {
				break
			}
			f.instruction, f.pc = p.instructionAt(next), next
			f.steps++
		}
	}
}

// precompute does f's instruction now, if that needs nothing but f's values. It returns the pc that follows.
func (f *fused) precompute() (next int32, isConstant bool) {
	next = f.pc + int32(f.size)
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

// instructionAt returns the one instruction at a pc, whatever it is fused with.
func (p *Program) instructionAt(pc int32) instruction {
	if f := &p.code[pc]; f.steps == 1 {
		return f.instruction
	}
	return p.decode(p.file.Code[pc:])
}
