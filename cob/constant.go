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

func (p *Program) constantAt(pc int32) constant {
	set := p.fuse(pc)
	if set.do != doPopLocal || set.arg != 0 || set.pushes != 1 {
		return constant{}
	}
	return constant{set.values[0], p.fuse(set.next()).do == doReturn}
}
