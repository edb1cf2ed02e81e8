package cob

// execute runs vm.thread until it blocks or ends, and returns its result, or 0
// if it has none. It is one long switch because a call for each instruction
// would cost more than most instructions do.
//
// Each turn of the loop pops the instruction's operands first, so they are at
// cells[sp], cells[sp+1] and so on, and a result goes to cells[sp]. The stack
// is checked before each instruction, and cells has room for what one can add.
//
//nolint:gocognit,funlen // one case to an instruction
func (vm *VM) execute(p *Program, m *Memory) int32 {
	t, cells := &vm.thread, &vm.cells
	ceiling := maxCells - fusedCells // of the stack, above which each instruction runs alone
	if vm.Tracer != nil {
		vm.beginTrace(p, m)
		ceiling = -1
	}
	block, sp := vm.jump(t.PC), int(t.Depth)
	floor := int(t.Base) + int(t.Locals) // the first operand
	vm.steps = max(vm.steps, threadSteps)
	for {
		f := &block[0]
		if int(f.steps) > vm.steps || sp > ceiling {
			if vm.steps == 0 || sp > maxCells {
				return vm.exhausted(m, f.start)
			}
			block = vm.alone(f.start)
			f = &block[0]
			if vm.Tracer != nil {
				vm.traceInstruction(f, sp)
			}
		}
		block = block[1:]
		vm.steps -= int(f.steps)
		cells[uint8(sp)], cells[uint8(sp+1)] = f.values[0], f.values[1]
		sp += int(f.pushes)
		in, pc := &f.instruction, f.pc
		sp -= int(in.pops)
		if sp < floor {
			vm.insertZeros(floor, sp+int(in.pops), floor-sp) // an empty stack gives 0
			sp = floor
		}
		a, b := uint8(sp), uint8(sp+1)

		// A case that has a result breaks out to the sp++ below; the others continue.
		switch in.do {
		case doPush:
			cells[a] = in.arg
		case doPushStatic:
			cells[a] = m.Statics[uint32(in.arg)/staticCells].Cells[uint32(in.arg)%staticCells]
		case doPushLocal:
			cells[a] = 0
			if uint8(in.arg) < t.Locals {
				cells[a] = cells[t.Base+uint8(in.arg)]
			}
		case doPopStatic:
			m.Statics[uint32(in.arg)/staticCells].Cells[uint32(in.arg)%staticCells] = cells[a]
			continue
		case doPopLocal:
			v := cells[a]
			if more := int(in.arg) + 1 - int(t.Locals); more > 0 {
				if sp+more > maxCells {
					vm.abort(m, StackOverflow, pc)
					return 0
				}
				vm.insertZeros(floor, sp, more)
				t.Locals += uint8(more)
				floor += more
				sp += more
			}
			cells[t.Base+uint8(in.arg)] = v
			continue

		case doAdd:
			cells[a] += cells[b]
		case doSub:
			cells[a] -= cells[b]
		case doMul:
			cells[a] *= cells[b]
		case doDiv:
			if cells[b] == 0 {
				vm.report(DivideByZero, pc)
				cells[a], cells[b] = 1000, 1
			}
			cells[a] /= cells[b]
		case doMod:
			if cells[b] == 0 {
				vm.report(DivideByZero, pc)
				cells[b] = 1
			}
			cells[a] %= cells[b]
		case doBitAnd:
			cells[a] &= cells[b]
		case doBitOr:
			cells[a] |= cells[b]
		case doBitXor:
			cells[a] ^= cells[b]
		case doBitNot:
			cells[a] = ^cells[a]
		case doLess:
			cells[a] = flag(cells[a] < cells[b])
		case doLessEq:
			cells[a] = flag(cells[a] <= cells[b])
		case doGreater:
			cells[a] = flag(cells[a] > cells[b])
		case doGreaterEq:
			cells[a] = flag(cells[a] >= cells[b])
		case doEqual:
			cells[a] = flag(cells[a] == cells[b])
		case doNotEqual:
			cells[a] = flag(cells[a] != cells[b])
		case doAnd:
			cells[a] = flag(cells[a] != 0) & flag(cells[b] != 0)
		case doOr:
			cells[a] = flag(cells[a]|cells[b] != 0)
		case doXor:
			cells[a] = flag(cells[a] != 0) ^ flag(cells[b] != 0)
		case doNot:
			cells[a] = flag(cells[a] == 0)
		case doRand:
			cells[a] = vm.draw(cells[a], cells[b])

		case doGetValue:
			cells[a] = vm.get(m, cells[a], 0, 0, 0, 0)
		case doGet:
			cells[a] = vm.get(m, cells[a], cells[b], cells[a+2], cells[a+3], cells[a+4])
		case doCarries:
			cells[a] = flag(vm.Host.Carries(cells[a]))
		case doCarrier:
			cells[a] = vm.Host.Carrier()
		case doSet:
			vm.set(m, cells[a], cells[b])
			continue
		case doAttach:
			vm.Host.Attach(cells[a], cells[b])
			continue
		case doDrop:
			vm.Host.Drop(cells[a])
			continue
		case doEmit:
			if vm.Emitter != nil {
				vm.Emitter.Emit(cells[a], in.arg)
			}
			continue

		case doMove:
			vm.move(m, in, cells[b], cells[a])
			continue
		case doTurn:
			vm.turn(m, in, cells[b], cells[a])
			continue
		case doSpin:
			vm.spin(m, in, cells[b], cells[a])
			continue
		case doStopSpin:
			vm.spin(m, in, 0, -cells[a])
			continue
		case doMoveNow:
			m.moveNow(in, cells[a])
			continue
		case doTurnNow:
			m.turnNow(in, cells[a])
			continue
		case doShow, doHide:
			m.Pieces[in.arg].Hidden = in.do == doHide
			continue
		case doCache, doDontCache:
			m.Pieces[in.arg].Uncached = in.do == doDontCache
			continue
		case doShade, doDontShade:
			m.Pieces[in.arg].Unshaded = in.do == doDontShade
			continue
		case doExplode:
			vm.explode(p, m, in.arg, cells[a])
			continue

		case doJump:
			block = vm.jump(in.arg)
			continue
		case doJumpIfZero:
			if cells[a] == 0 {
				block = vm.jump(in.arg)
			}
			continue
		case doSleep:
			ticks := uint32(int64(max(cells[a], 0)) * tickRate / 1000)
			vm.block(m, sleeping, vm.Clock+ticks, 0, pc, sp)
			return 0
		case doWaitTurn:
			vm.block(m, turning, m.wakeFor(in), 0, pc, sp)
			return 0
		case doWaitMove:
			vm.block(m, moving, m.wakeFor(in), 0, pc, sp)
			return 0
		case doStart:
			vm.spawn(p, m, in.arg, pc, cells[sp:sp+int(in.pops)])
			continue
		case doCall:
			callee := vm.spawn(p, m, in.arg, pc, cells[sp:sp+int(in.pops)])
			vm.block(m, calling, never, callee, pc, sp)
			return 0
		case doEnter:
			vm.enter(f.next(), sp, int(in.pops))
			floor = int(t.Base) + int(t.Locals)
			block, sp = vm.jump(in.arg), floor
			continue
		case doEnd:
			cells[a] = 0
			fallthrough
		case doReturn:
			if t.Base == 0 {
				vm.finish(m, cells[a])
				return cells[a]
			}
			sp = int(t.Base) - frameCells
			if !vm.leave(p) {
				vm.abort(m, BadInstruction, pc)
				return 0
			}
			block, floor = vm.jump(t.PC), int(t.Base)+int(t.Locals)
			continue
		case doSignal:
			vm.signal(m, uint32(cells[a]))
			if t.Mask&uint32(cells[a]) != 0 {
				vm.killBySignal(m, t, uint32(cells[a]))
				return 0
			}
			continue
		case doSetMask:
			t.Mask = uint32(cells[a])
			continue

		case doNothing:
			continue
		case doSound:
			if vm.Emitter != nil {
				vm.Emitter.PlaySound(in.arg)
			}
			cells[a] = 0
		case doMission:
			cells[a] = 0
		case doZero:
			vm.report(Fault(in.arg), pc)
			cells[a] = 0
		case doSkip:
			vm.report(Fault(in.arg), pc)
			continue
		case doAbort:
			vm.abort(m, Fault(in.arg), pc)
			return 0
		}
		sp++
	}
}

// jump returns the block that starts at a pc.
func (vm *VM) jump(pc int32) []fused {
	if block := vm.code.blockAt(pc); block != nil {
		return block
	}
	return vm.alone(pc)
}

// alone returns a block of the one instruction at a pc. That is for a thread that is traced, near a limit, or where
// no script leads.
func (vm *VM) alone(pc int32) []fused {
	vm.single[0] = vm.code.alone(pc)
	vm.single[1] = goOnAt(vm.single[0].next())
	return vm.single[:]
}

// exhausted ends a thread that has run out of steps or of cells.
func (vm *VM) exhausted(m *Memory, pc int32) int32 {
	fault := StackOverflow
	if vm.steps == 0 {
		fault = Runaway
	} else {
		vm.steps--
	}
	vm.abort(m, fault, pc)
	return 0
}

func flag(b bool) int32 {
	if b {
		return 1
	}
	return 0
}
