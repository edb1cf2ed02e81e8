// Package op is the COB instruction set, which the compiler, the disassembler
// and the VM share.
package op

// Code is the first word of an instruction. Inline operands follow it.
type Code uint32

// The opcodes. Comments show the operand stack before and after, top on the right.
const (
	Move       Code = 0x10001000 // speed target →
	Turn       Code = 0x10002000 // speed target →
	Spin       Code = 0x10003000 // acceleration speed →
	StopSpin   Code = 0x10004000 // deceleration →
	Show       Code = 0x10005000
	Hide       Code = 0x10006000
	Cache      Code = 0x10007000
	DontCache  Code = 0x10008000
	PieceNop   Code = 0x10009000 // a b →
	DontShadow Code = 0x1000A000
	MoveNow    Code = 0x1000B000 // target →
	TurnNow    Code = 0x1000C000 // target →
	Shade      Code = 0x1000D000
	DontShade  Code = 0x1000E000
	EmitSfx    Code = 0x1000F000 // type →
	WaitTurn   Code = 0x10011000
	WaitMove   Code = 0x10012000
	Sleep      Code = 0x10013000 // milliseconds →
	Push       Code = 0x10021001 // → v
	PushLocal  Code = 0x10021002 // → v
	PushStatic Code = 0x10021004 // → v
	AllocLocal Code = 0x10022000
	PopLocal   Code = 0x10023002 // v →
	PopStatic  Code = 0x10023004 // v →
	Pop        Code = 0x10024000 // v →
	Add        Code = 0x10031000 // a b → r, as for every binary operator
	Sub        Code = 0x10032000
	Mul        Code = 0x10033000
	Div        Code = 0x10034000
	Mod        Code = 0x10034001
	BitAnd     Code = 0x10035000
	BitOr      Code = 0x10036000
	BitXor     Code = 0x10037000
	BitNot     Code = 0x10038000 // a → r
	Rand       Code = 0x10041000 // low high → r
	GetValue   Code = 0x10042000 // port → v
	Get        Code = 0x10043000 // port a b c d → v
	Carries    Code = 0x10044000 // unit → flag
	Carrier    Code = 0x10045000 // → unit
	Less       Code = 0x10051000
	LessEq     Code = 0x10052000
	Greater    Code = 0x10053000
	GreaterEq  Code = 0x10054000
	Equal      Code = 0x10055000
	NotEqual   Code = 0x10056000
	And        Code = 0x10057000
	Or         Code = 0x10058000
	Xor        Code = 0x10059000
	Not        Code = 0x1005A000 // a → flag
	Start      Code = 0x10061000 // arguments →
	Call       Code = 0x10062000 // arguments →
	Discard    Code = 0x10063000 // arguments →
	Jump       Code = 0x10064000
	Return     Code = 0x10065000 // v →
	JumpIfZero Code = 0x10066000 // v →
	Signal     Code = 0x10067000 // bits →
	SetMask    Code = 0x10068000 // bits →
	Explode    Code = 0x10071000 // flags →
	PlaySound  Code = 0x10072000 // volume → 0
	Mission    Code = 0x10073000 // arguments → 0
	Set        Code = 0x10082000 // port value →
	Attach     Code = 0x10083000 // unit piece 0 →
	Drop       Code = 0x10084000 // unit →
	Scale      Code = 0x100A0000 // speed target →
	ScaleNow   Code = 0x100A1000 // target →
	WaitScale  Code = 0x100A2000
)

// Limits that the compiler, the reader and the VM agree on.
const (
	MaxCode    = 1 << 18 // words
	MaxScripts = 4096
	MaxPieces  = 1024
	MaxStatics = 1024
	MaxSounds  = 4096
	MaxName    = 255 // bytes
	MaxLocals  = 128 // of one call, parameters included
	MaxArgs    = 32
)

// Operand is the meaning of an inline word.
type Operand uint8

// The kinds of inline word.
const (
	Number Operand = iota
	Piece
	Axis
	Local
	Static
	Script
	Count // of arguments, which the instruction pops
	Target
	Sound
)

// Info describes an opcode.
type Info struct {
	Name   string
	Pops   uint8 // not counting arguments
	Inline []Operand
}

// Lookup describes c, or returns false if c is not an opcode.
func Lookup(c Code) (Info, bool) {
	if c>>24 != Move>>24 { // every opcode has this top byte, and almost no operand does
		return Info{}, false
	}
	info, ok := table[c]
	return info, ok
}

var (
	onPiece = []Operand{Piece}
	onAxis  = []Operand{Piece, Axis}
)

var table = map[Code]Info{
	Move:       {"move", 2, onAxis},
	Turn:       {"turn", 2, onAxis},
	Spin:       {"spin", 2, onAxis},
	StopSpin:   {"stop-spin", 1, onAxis},
	Show:       {"show", 0, onPiece},
	Hide:       {"hide", 0, onPiece},
	Cache:      {"cache", 0, onPiece},
	DontCache:  {"dont-cache", 0, onPiece},
	PieceNop:   {"piece-nop", 2, onPiece},
	DontShadow: {"dont-shadow", 0, onPiece},
	MoveNow:    {"move-now", 1, onAxis},
	TurnNow:    {"turn-now", 1, onAxis},
	Shade:      {"shade", 0, onPiece},
	DontShade:  {"dont-shade", 0, onPiece},
	EmitSfx:    {"emit-sfx", 1, onPiece},
	WaitTurn:   {"wait-for-turn", 0, onAxis},
	WaitMove:   {"wait-for-move", 0, onAxis},
	Sleep:      {"sleep", 1, nil},
	Push:       {"push", 0, []Operand{Number}},
	PushLocal:  {"push-local", 0, []Operand{Local}},
	PushStatic: {"push-static", 0, []Operand{Static}},
	AllocLocal: {"alloc-local", 0, nil},
	PopLocal:   {"pop-local", 1, []Operand{Local}},
	PopStatic:  {"pop-static", 1, []Operand{Static}},
	Pop:        {"pop", 1, nil},
	Add:        {"add", 2, nil},
	Sub:        {"sub", 2, nil},
	Mul:        {"mul", 2, nil},
	Div:        {"div", 2, nil},
	Mod:        {"mod", 2, nil},
	BitAnd:     {"bit-and", 2, nil},
	BitOr:      {"bit-or", 2, nil},
	BitXor:     {"bit-xor", 2, nil},
	BitNot:     {"bit-not", 1, nil},
	Rand:       {"rand", 2, nil},
	GetValue:   {"get-value", 1, nil},
	Get:        {"get", 5, nil},
	Carries:    {"carries", 1, nil},
	Carrier:    {"carrier", 0, nil},
	Less:       {"less", 2, nil},
	LessEq:     {"less-or-equal", 2, nil},
	Greater:    {"greater", 2, nil},
	GreaterEq:  {"greater-or-equal", 2, nil},
	Equal:      {"equal", 2, nil},
	NotEqual:   {"not-equal", 2, nil},
	And:        {"and", 2, nil},
	Or:         {"or", 2, nil},
	Xor:        {"xor", 2, nil},
	Not:        {"not", 1, nil},
	Start:      {"start-script", 0, []Operand{Script, Count}},
	Call:       {"call-script", 0, []Operand{Script, Count}},
	Discard:    {"discard", 0, []Operand{Number, Count}},
	Jump:       {"jump", 0, []Operand{Target}},
	Return:     {"return", 1, nil},
	JumpIfZero: {"jump-if-zero", 1, []Operand{Target}},
	Signal:     {"signal", 1, nil},
	SetMask:    {"set-signal-mask", 1, nil},
	Explode:    {"explode", 1, onPiece},
	PlaySound:  {"play-sound", 1, []Operand{Sound}},
	Mission:    {"mission-command", 0, []Operand{Sound, Count}},
	Set:        {"set", 2, nil},
	Attach:     {"attach-unit", 3, nil},
	Drop:       {"drop-unit", 1, nil},
	Scale:      {"scale", 2, onPiece},
	ScaleNow:   {"scale-now", 1, onPiece},
	WaitScale:  {"wait-for-scale", 0, onPiece},
}
