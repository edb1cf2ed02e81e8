package cob

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/cob/internal/op"
)

// Profile is the engine whose behaviour a script expects.
type Profile uint8

const (
	// Original has 8 threads to a unit. A call takes a thread of its own, and a
	// thread that the engine starts has signal mask 1.
	Original Profile = iota
	// Spring has 64 threads to a unit. A call is a frame in the same thread,
	// the first mask is 0, and start-script reverses its arguments.
	Spring
)

// Program is a File made ready to run. It never changes, so goroutines may
// share it.
type Program struct {
	file      File
	constants []constant // by script
	profile   Profile
	slots     uint16 // threads to a unit
	mask      uint32 // of a thread that the engine starts
}

// instruction is a decoded word of code. Any word can be decoded, operands included, so that a jump or a restored PC
// may lead anywhere. Decoding checks the indexes, and the VM trusts them.
type instruction struct {
	do   action
	size uint8 // in words
	pops uint8
	axis uint8
	arg  int32 // the first inline word; an entry for a script; a Fault for doSkip, doZero and doAbort
}

// Link prepares f to run. A nil or zero File gives a program with no scripts.
// Whatever a File holds beyond the limits of [Parse] is left out.
func Link(f *File, profile Profile) *Program {
	p := &Program{profile: profile, slots: 8, mask: 1}
	if profile == Spring {
		p.slots, p.mask = 64, 0
	}
	if f != nil {
		p.file = File{
			Code:    slices.Clone(f.Code[:min(len(f.Code), op.MaxCode)]),
			Scripts: slices.Clone(f.Scripts[:min(len(f.Scripts), op.MaxScripts)]),
			Pieces:  slices.Clone(f.Pieces[:min(len(f.Pieces), op.MaxPieces)]),
			Sounds:  slices.Clone(f.Sounds),
			Statics: min(max(f.Statics, 0), op.MaxStatics),
		}
	}
	end := len(p.file.Code)
	for i, s := range p.file.Scripts {
		if s.Entry < 0 || s.Entry > end {
			p.file.Scripts[i].Entry = end
		}
	}
	for _, s := range p.file.Scripts {
		p.constants = append(p.constants, p.constantAt(int32(s.Entry)))
	}
	return p
}

// Profile returns the profile that p was linked with.
func (p *Program) Profile() Profile { return p.profile }

// Pieces returns the names of the pieces. The caller must not change them.
func (p *Program) Pieces() []string { return p.file.Pieces }

// Sounds returns the names of the sounds. The caller must not change them.
func (p *Program) Sounds() []string { return p.file.Sounds }

// Script returns the index of the first script with exactly this name, or -1.
func (p *Program) Script(name string) int {
	return slices.IndexFunc(p.file.Scripts, func(s Script) bool { return s.Name == name })
}

// Scripts returns the scripts. The caller must not change them.
func (p *Program) Scripts() []Script { return p.file.Scripts }

// Disassemble is [File.Disassemble] for the file that p was linked from.
func (p *Program) Disassemble() Listing { return p.file.Disassemble() }

// ScriptAt returns the index of the script that holds an instruction, or -1.
func (p *Program) ScriptAt(pc int32) int {
	nearest, index := 0, -1
	for i, s := range p.file.Scripts {
		if nearest <= s.Entry && s.Entry <= int(pc) {
			nearest, index = s.Entry, i
		}
	}
	return index
}

// StaticRows returns how many [Static] rows a unit needs.
func (p *Program) StaticRows() int { return (p.file.Statics + staticCells - 1) / staticCells }

// Locate names the script that holds pc and the instruction there, as in
// "AimPrimary" and "wait-for-turn turret y". Both are safe to print, and both
// are empty for a pc outside the code.
func (p *Program) Locate(pc int32) (script, instruction string) {
	if pc < 0 || int(pc) > len(p.file.Code) {
		return "", ""
	}
	if i := p.ScriptAt(pc); i >= 0 {
		script = printable(p.file.Scripts[i].Name)
	}
	if int(pc) == len(p.file.Code) {
		return script, "end of code"
	}
	instruction, _ = p.file.describe(p.file.Code[pc:])
	return script, instruction
}

func (p *Program) decode(pc int32) instruction {
	code := p.file.Code[pc:]
	if len(code) == 0 {
		return instruction{do: doEnd}
	}
	info, ok := instructionAt(code)
	if !ok {
		return instruction{do: doAbort, size: 1, arg: int32(BadInstruction)}
	}
	in := instruction{do: actions[op.Code(code[0])], size: uint8(1 + len(info.Inline)), pops: info.Pops}
	var fault Fault
	for i, kind := range info.Inline {
		w := code[1+i]
		fault = max(fault, p.checkOperand(kind, w))
		switch kind {
		case op.Axis:
			in.axis = uint8(w)
		case op.Count:
			in.pops = uint8(w)
		default:
			in.arg = int32(w)
		}
	}
	switch {
	case fault == BadInstruction:
		in.do = doAbort
		in.pops = 0
		in.arg = int32(fault)
	case fault != 0 && (in.do == doPushLocal || in.do == doPushStatic):
		in.do, in.arg = doZero, int32(fault)
	case fault != 0:
		in.do, in.arg = doSkip, int32(fault)
	case in.do == doStart || in.do == doCall:
		p.bindScript(&in)
	case in.do == doXor && p.profile != Spring:
		in.do = doBitXor
	}
	return in
}

// checkOperand returns what is wrong with an inline word, or 0.
func (p *Program) checkOperand(kind op.Operand, w uint32) Fault {
	switch {
	case kind == op.Piece && w >= uint32(len(p.file.Pieces)), kind == op.Axis && w > 2:
		return BadPiece
	case kind == op.Local && w >= op.MaxLocals, kind == op.Static && w >= uint32(p.file.Statics):
		return BadVariable
	case kind == op.Script && w >= uint32(len(p.file.Scripts)):
		return BadScript
	case kind == op.Count && w > op.MaxArgs, kind == op.Target && w > uint32(len(p.file.Code)):
		return BadInstruction
	}
	return 0
}

// bindScript replaces the script index of a start or a call with its entry.
func (p *Program) bindScript(in *instruction) {
	scripts := p.file.Scripts[in.arg:]
	in.arg = int32(scripts[0].Entry)
	switch {
	case p.profile != Spring:
	case len(scripts) > 1 && scripts[1].Entry == scripts[0].Entry:
		in.do = doNothing // Spring skips an empty script, where the original runs on into the next
	case in.do == doCall:
		in.do = doEnter
	}
}

// action is what the VM does for an instruction. Unlike opcodes, actions are
// dense, so that a switch on them is one indexed jump.
type action uint8

const (
	doNothing action = iota // pop the operands; the instruction only affects sight or sound
	doSkip                  // pop the operands and report a fault
	doZero                  // push 0 and report a fault
	doAbort                 // end the thread and report a fault
	doEnd                   // return 0
	doMove
	doTurn
	doSpin
	doStopSpin
	doMoveNow
	doTurnNow
	doShow
	doHide
	doCache
	doDontCache
	doShade
	doDontShade
	doExplode
	doWaitTurn
	doWaitMove
	doSleep
	doPush
	doPushLocal
	doPushStatic
	doPopLocal
	doPopStatic
	doAdd
	doSub
	doMul
	doDiv
	doMod
	doBitAnd
	doBitOr
	doBitXor
	doBitNot
	doLess
	doLessEq
	doGreater
	doGreaterEq
	doEqual
	doNotEqual
	doAnd
	doOr
	doXor
	doNot
	doRand
	doGetValue
	doGet
	doSet
	doCarries
	doCarrier
	doAttach
	doDrop
	doEmit
	doSound
	doMission // pop the operands and push 0
	doStart
	doCall
	doEnter // a call within the thread
	doJump
	doJumpIfZero
	doReturn
	doSignal
	doSetMask
)

// actions gives doNothing for the opcodes that it leaves out.
var actions = map[op.Code]action{
	op.Move: doMove, op.Turn: doTurn, op.Spin: doSpin, op.StopSpin: doStopSpin,
	op.MoveNow: doMoveNow, op.TurnNow: doTurnNow, op.Explode: doExplode,
	op.Show: doShow, op.Hide: doHide, op.Cache: doCache, op.DontCache: doDontCache,
	op.Shade: doShade, op.DontShade: doDontShade,
	op.WaitTurn: doWaitTurn, op.WaitMove: doWaitMove, op.Sleep: doSleep,
	op.Push: doPush, op.PushLocal: doPushLocal, op.PushStatic: doPushStatic,
	op.PopLocal: doPopLocal, op.PopStatic: doPopStatic,
	op.Add: doAdd, op.Sub: doSub, op.Mul: doMul, op.Div: doDiv, op.Mod: doMod,
	op.BitAnd: doBitAnd, op.BitOr: doBitOr, op.BitXor: doBitXor, op.BitNot: doBitNot,
	op.Less: doLess, op.LessEq: doLessEq, op.Greater: doGreater, op.GreaterEq: doGreaterEq,
	op.Equal: doEqual, op.NotEqual: doNotEqual,
	op.And: doAnd, op.Or: doOr, op.Xor: doXor, op.Not: doNot,
	op.Rand: doRand, op.GetValue: doGetValue, op.Get: doGet, op.Set: doSet,
	op.Carries: doCarries, op.Carrier: doCarrier, op.Attach: doAttach, op.Drop: doDrop,
	op.EmitSfx: doEmit, op.PlaySound: doSound, op.Mission: doMission,
	op.Start: doStart, op.Call: doCall, op.Jump: doJump, op.JumpIfZero: doJumpIfZero,
	op.Return: doReturn, op.Signal: doSignal, op.SetMask: doSetMask,
}
