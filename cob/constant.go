package cob

// constant is what a script gives if all that it does is to set its first local to a number and return one.
// Most queries for a piece are of that sort.
type constant struct {
	local int32
	known bool
}

// Constant returns the first local that [VM.Query] would give to a unit with so many threads, if that
// is known without running the script. Such a query changes nothing.
func (p *Program) Constant(script, threads int) (local int32, known bool) {
	if uint(script) >= uint(len(p.constants)) || threads >= int(p.slots) {
		return 0, false
	}
	return p.constants[script].local, p.constants[script].known
}

func (p *Program) constantAt(pc int32) (c constant) {
	const longest = 8 // of the instructions that declare locals
	for n := 0; n < longest && p.code[pc].do == doNothing && p.code[pc].pops == 0; n++ {
		pc += int32(p.code[pc].size)
	}
	for _, want := range []action{doPush, doPopLocal, doPush, doReturn} {
		in := p.code[pc]
		if in.do != want || want == doPopLocal && in.arg != 0 {
			return constant{}
		}
		if !c.known {
			c = constant{in.arg, true}
		}
		pc += int32(in.size)
	}
	return c
}
