package lockstep

import (
	"strings"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim"
)

// The kinds of kbot's anims, and the bit of a key that marks a rotation.
const (
	animMove = 1 + iota
	animTurn
	animSpin

	rotationKey = 1 << 30
)

var axes = [...]string{"X", "Y", "Z"}

// script translates the state of a unit's script into kbot's keys.
func (d describer) script(unit uint32, program *cob.Program) *wire.Cob {
	c := new(wire.Cob)
	for r := range d.children("static", unit) {
		c.Static = append(c.Static, cells(r)...)
	}
	motions := map[int]row{}
	for r := range d.children("motion", unit) {
		const slotsPerPiece = 10
		key := r.slot()/slotsPerPiece*len(axes) + int(r.get("axis"))
		if r.text("kind") != "move" {
			key += rotationKey
		}
		motions[key] = r
	}
	for r := range d.children("piece", unit) {
		if r.get("hidden") != 0 {
			c.Hidden = append(c.Hidden, r.slot())
		}
		for axis, name := range axes {
			key := r.slot()*len(axes) + axis
			move := wire.Anim{Key: key, Kind: animMove, Value: r.get("move"+name) << 16}
			turn := wire.Anim{Key: key + rotationKey, Kind: animTurn, Value: int64(int16(r.get("turn"+name))) << 16}
			c.Anims = appendAnim(c.Anims, move, motions)
			c.Anims = appendAnim(c.Anims, turn, motions)
		}
	}
	for r := range d.children("thread", unit) {
		c.Threads = append(c.Threads, d.thread(r, program))
	}
	return c
}

// appendAnim appends one axis of a piece with its motion, unless the axis is still and at zero.
func appendAnim(all []wire.Anim, a wire.Anim, motions map[int]row) []wire.Anim {
	motion, moving := motions[a.Key]
	switch {
	case !moving && a.Value == 0:
		return all
	case !moving:
		a.Target, a.Done = a.Value, true
	case motion.text("kind") == "spin":
		a.Kind, a.Speed = animSpin, motion.get("step")*sim.TicksPerSecond<<16
	default:
		step := motion.get("step")
		a.Target, a.Speed = motion.get("target")<<16, max(step, -step)*sim.TicksPerSecond<<16
	}
	return append(all, a)
}

// thread translates a thread. Its id is its slot, and its pc is that of our own VM.
func (d describer) thread(r row, program *cob.Program) wire.Thread {
	script, _ := program.Locate(int32(r.get("pc")))
	t := wire.Thread{
		ID:          int32(r.slot()),
		ScriptIndex: program.Script(script),
		PC:          int(r.get("pc")),
		SignalMask:  int32(r.get("mask")),
	}
	switch waits := r.text("state"); waits {
	case "sleeping":
		t.SleepMs = milliseconds(max(r.get("wake")-d.tick, 0))
	case "turning", "moving":
		t.Waiting, t.WaitRot = true, waits == "turning"
	}
	const slotsPerThread = 100
	all := cells(r)
	inRow := len(all)
	for chunk := range d.children("stack", r.id()) {
		if more := cells(chunk); chunk.slot()/slotsPerThread == r.slot() {
			all = append(padded(all, inRow+chunk.slot()%slotsPerThread*len(more)), more...)
		}
	}
	all = padded(all, int(r.get("depth")))
	base := min(int(r.get("base")), len(all))
	operands := min(base+int(r.get("locals")), len(all))
	t.Locals, t.Stack = all[base:operands], all[operands:]
	return t
}

// padded cuts a list to n cells, or fills it with zeros.
func padded(list []int32, n int) []int32 {
	return append(list, make([]int32, max(n-len(list), 0))...)[:n]
}

// cells returns the values of the fields cells0, cells1 and so on.
func cells(r row) (all []int32) {
	for i := range r.table.Fields {
		if f := &r.table.Fields[i]; strings.HasPrefix(f.Name, "cells") {
			all = append(all, int32(f.Get(r.data)))
		}
	}
	return all
}
