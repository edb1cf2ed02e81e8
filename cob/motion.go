package cob

import "github.com/kbot-replay/kbot-replay/fixed"

// tickRate is ticks to a second. A speed is divided by it once, when its
// instruction runs, and the remainder is lost.
const tickRate = 30

// Animate moves every sliding, turning and spinning piece by one tick.
func (vm *VM) Animate(m *Memory) {
	if left := MovePieces(m.Pieces, m.Motions); left < len(m.Motions) {
		m.Motions = m.Motions[:left]
		Rouse(m.Threads)
	}
}

// MovePieces is the first half of [VM.Animate]. It gathers the motions that go on at the front, and counts them.
func MovePieces(pieces []Piece, motions []Motion) (left int) {
	for i := range motions {
		r := &motions[i]
		piece := &pieces[r.Slot/motionSlots]
		var done bool
		switch r.Kind {
		case slide:
			done = r.slide(&piece.Move[r.Axis])
		case turn:
			done = r.turn(&piece.Turn[r.Axis])
		default:
			done = r.spin(&piece.Turn[r.Axis])
		}
		if !done {
			if left != i {
				motions[left] = *r
			}
			left++
		}
	}
	return left
}

// reaches reports whether from+step is at or past goal, in step's direction.
func reaches(from, step, goal int32) bool {
	if step > 0 {
		return int64(from)+int64(step) >= int64(goal)
	}
	return int64(from)+int64(step) <= int64(goal)
}

func (r *Motion) slide(at *fixed.Num) (done bool) {
	if reaches(int32(*at), r.Step, r.Target) {
		*at = fixed.Num(r.Target)
		return true
	}
	*at += fixed.Num(r.Step)
	return false
}

func (r *Motion) turn(at *fixed.Angle) (done bool) {
	left, step := fixed.Angle(r.Target)-*at, r.Step
	if step < 0 {
		left, step = -left, -step
	}
	if int32(left) <= step {
		*at = fixed.Angle(r.Target)
		return true
	}
	*at += fixed.Angle(r.Step)
	return false
}

func (r *Motion) spin(at *fixed.Angle) (done bool) {
	if r.Accel != 0 && reaches(r.Step, r.Accel, r.Target) {
		r.Step, r.Accel = r.Target, 0
	}
	r.Step += r.Accel
	*at += fixed.Angle(r.Step)
	return r.Step == 0 && r.Accel == 0
}

// Rouse has every thread that waits for a motion look again in its next pass.
// It is not made ready, since another thread may restart the motion before then.
func Rouse(threads []Thread) {
	for i := range threads {
		if t := &threads[i]; t.State == turning || t.State == moving {
			t.Wake = 0
		}
	}
}

// awaits reports whether in is a wait for a motion that is under way.
func (m *Memory) awaits(in *instruction) (waits bool) {
	switch in.do {
	case doWaitTurn:
		_, waits = m.findMotion(motionSlot(int(in.arg), in.axis, turn))
	case doWaitMove:
		_, waits = m.findMotion(motionSlot(int(in.arg), in.axis, slide))
	}
	return waits
}

// wakeFor gives the Wake of a thread that blocks in the wait in.
func (m *Memory) wakeFor(in *instruction) uint32 {
	if m.awaits(in) {
		return never
	}
	return 0
}

// motion returns the row for in's piece and axis, making it if need be.
func (vm *VM) motion(m *Memory, in *instruction, kind uint8) *Motion {
	slot := motionSlot(int(in.arg), in.axis, kind)
	i, ok := m.findMotion(slot)
	if !ok {
		m.Motions = open(m.Motions, i, &vm.motions)
		m.Motions[i] = Motion{}
	}
	r := &m.Motions[i]
	r.Owner = m.Owner
	r.Slot = slot
	r.Kind = kind
	r.Axis = in.axis
	return r
}

// halt ends the motion of in's piece and axis, if there is one.
func (m *Memory) halt(in *instruction, kind uint8) {
	if i, ok := m.findMotion(motionSlot(int(in.arg), in.axis, kind)); ok {
		m.Motions = remove(m.Motions, i)
		Rouse(m.Threads)
	}
}

func (vm *VM) move(m *Memory, in *instruction, target, speed int32) {
	at, step := int32(m.Pieces[in.arg].Move[in.axis]), speed/tickRate
	if step == 0 || target == at {
		m.halt(in, slide)
		return
	}
	if target < at {
		step = -step
	}
	r := vm.motion(m, in, slide)
	r.Target, r.Step = target, step
}

// turn goes the short way round, or the long way at a negative speed.
func (vm *VM) turn(m *Memory, in *instruction, target, speed int32) {
	target = int32(fixed.Angle(target))
	d, step := target-int32(m.Pieces[in.arg].Turn[in.axis]), speed/tickRate
	if step == 0 || d == 0 {
		m.halt(in, turn)
		return
	}
	if (d < 0) != (max(d, -d) > int32(fixed.Half)) {
		step = -step
	}
	r := vm.motion(m, in, turn)
	r.Target = target
	r.Step = step
	r.Accel = 0
}

// spin accelerates from the rate at which the axis is already rotating.
func (vm *VM) spin(m *Memory, in *instruction, speed, acceleration int32) {
	goal, accel := speed/tickRate, acceleration/tickRate
	r := vm.motion(m, in, spin)
	r.Target, r.Accel = goal, accel
	if accel == 0 {
		r.Step = goal
	}
	if r.Step == 0 && goal == 0 {
		m.halt(in, spin)
	}
}

func (m *Memory) moveNow(in *instruction, target int32) {
	m.Pieces[in.arg].Move[in.axis] = fixed.Num(target)
	m.halt(in, slide)
}

func (m *Memory) turnNow(in *instruction, target int32) {
	m.Pieces[in.arg].Turn[in.axis] = fixed.Angle(target)
	m.halt(in, turn)
}

// explode throws a piece as debris, unless the flags ask only for a picture.
// The original also hides the piece, and draws the debris's spin and velocity.
func (vm *VM) explode(p *Program, m *Memory, index, flags int32) {
	const bitmapOnly = 32
	if vm.Emitter != nil {
		vm.Emitter.Explode(flags, index)
	}
	if flags&bitmapOnly != 0 {
		return
	}
	piece := &m.Pieces[index]
	piece.Exploded = true
	if p.profile != Spring {
		piece.Hidden = true
		for _, bound := range [...]int32{3000, 3000, 3000, 40, 10, 40} {
			vm.draw(0, bound-1)
		}
	}
}
