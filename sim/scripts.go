package sim

import (
	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/cob/callin"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// runScripts gives each unit one pass over its threads and one step of animation.
func (w *World) runScripts() {
	clock, wakes := w.global.Tick, w.agenda.wakes
	w.vm.Clock = clock
	if clock == 1 {
		w.reportSetupFaults()
	}
	for i, wake := range wakes {
		switch {
		case wake <= clock:
			u := w.actor(i)
			w.vm.Run(u.kind.Script, w.open(u))
			w.vm.Animate(&w.script.memory)
			w.close()
			wakes[i] = w.nextWake(i)
		case w.motions.Len(i) > 0:
			if left := cob.MovePieces(w.pieces.Of(i), w.motions.Of(i)); left < w.motions.Len(i) {
				w.motions.Truncate(i, left)
				cob.Rouse(w.threads.Of(i))
				wakes[i] = w.nextWake(i)
			}
		}
	}
}

// Trace has a tracer watch every unit's scripts, or none if it is nil. Tracing changes no state.
// The tracer may read the world's tick and phase.
func (w *World) Trace(tracer cob.Tracer) { w.vm.Tracer = tracer }

// ScriptMemory returns the script rows of a unit, which may be dying, or false if it has no row. The caller must not
// change them, and they are good until the next step.
func (w *World) ScriptMemory(id uint32) (*cob.Memory, bool) {
	i := w.index.find(w.units, id)
	if i < 0 {
		return nil, false
	}
	m := &cob.Memory{}
	w.recall(m, i)
	return m, true
}

// findScripts gives -1 for each script that the unit lacks, or that the game never starts.
func (k *kind) findScripts(rules *defs.Ruleset) {
	for c := range callin.Count {
		k.callIns[c] = int16(k.Script.Script(c.Name()))
	}
	unused := []callin.ID{callin.HitByWeaponID, callin.StartExtracting, callin.StartUnload, callin.MoveRate0}
	if rules.RecoilCallIns {
		unused = []callin.ID{callin.SweetSpot, callin.TargetCleared, callin.TakeDamage, callin.MoveRate3}
	}
	for _, c := range unused {
		k.callIns[c] = -1
	}
	if k.callIns[callin.HitByWeaponID] >= 0 {
		k.callIns[callin.HitByWeapon] = -1
	}
	for slot, def := range k.Mounts {
		find := func(c callin.Weapon) int16 {
			for _, name := range c.Names(slot) {
				if script := k.Script.Script(name); script >= 0 && (rules.RecoilCallIns || !c.SpringOnly()) {
					return int16(script)
				}
			}
			return -1
		}
		m := mount{
			Mount: def, aim: find(callin.Aim), aimFrom: find(callin.AimFrom), muzzle: find(callin.Query),
			fire: find(callin.Fire), shot: find(callin.Shot), endBurst: find(callin.EndBurst),
			blockShot: find(callin.BlockShot), targetWeight: find(callin.TargetWeight),
		}
		if slot < len(k.Cones) && !k.flies {
			m.cone = k.Cones[slot]
		}
		if def.Weapon != nil {
			turns := def.Weapon.Launcher == defs.Turret || def.Weapon.Launcher == defs.Vertical
			m.scripted = m.aim >= 0 && (turns || rules.EveryWeaponAims)
			m.lobsHigh = def.Weapon.Arc == defs.HighArc || def.Weapon.Arc == defs.UnitsArc && k.HighTrajectory
		}
		k.mounts = append(k.mounts, m)
	}
}

// scriptHost is the world as the scripts of one unit see it.
type scriptHost struct {
	w          *World
	u          actor
	memory     cob.Memory
	wasActive  bool
	emissions  int // weapons that it has fired or detonated in this pass
	complaints int // in this pass
}

func (t *tables) recall(m *cob.Memory, i int) {
	m.Owner = t.units[i].ID
	m.Pieces = t.pieces.Of(i)
	m.Statics = t.statics.Of(i)
	m.Threads = t.threads.Of(i)
	m.Stacks = t.stacks.Of(i)
	m.Motions = t.motions.Of(i)
}

// open lends a unit's script rows to the VM, until close.
func (w *World) open(u actor) *cob.Memory {
	h := &w.script
	h.u, h.wasActive = u, u.Active
	h.emissions, h.complaints = 0, 0
	w.recall(&h.memory, u.i)
	return &h.memory
}

func (w *World) close() {
	h := &w.script
	w.threads.TakeBack(h.u.i, h.memory.Threads)
	w.stacks.TakeBack(h.u.i, h.memory.Stacks)
	w.motions.TakeBack(h.u.i, h.memory.Motions)
	w.agenda.wakes[h.u.i] = 0
	// A script that switches its unit cannot be told while the VM is running it.
	if h.u.Active != h.wasActive {
		w.tellActivation(h.u)
	}
}

func arguments(list []int32) (args [4]int32) {
	copy(args[:], list)
	return args
}

// start has a script run in the unit's next pass. A script of -1 is one that the
// unit lacks, here and below.
func (w *World) start(u actor, script int16, args ...int32) {
	if script >= 0 {
		w.startFor(0, u, script, args...)
	}
}

// startFor is start for a script whose end a listener wants to hear of.
func (w *World) startFor(listener uint8, u actor, script int16, args ...int32) bool {
	m := &w.script.memory // starting runs nothing, so it needs only the threads
	m.Owner, m.Threads = u.ID, w.threads.Of(u.i)
	started := w.vm.Start(u.kind.Script, m, int(script), listener, arguments(args))
	w.threads.TakeBack(u.i, m.Threads)
	w.agenda.wakes[u.i] = 0
	return started
}

// call starts a script and gives the unit an extra pass at once.
func (w *World) call(u actor, script int16, args ...int32) {
	if script >= 0 {
		m := w.open(u)
		w.vm.Start(u.kind.Script, m, int(script), 0, arguments(args))
		w.vm.Run(u.kind.Script, m)
		w.close()
	}
}

// query runs a script alone and returns its locals, which start as seeds, and
// its result.
func (w *World) query(u actor, script int16, seeds ...int32) (locals [4]int32, result int32) {
	locals = arguments(seeds)
	if script >= 0 {
		locals, result = w.vm.Query(u.kind.Script, w.open(u), int(script), locals)
		w.close()
	}
	return locals, result
}

// queryPiece asks a script for a piece.
func (w *World) queryPiece(u actor, script int16, otherwise int32) int32 {
	if piece, known := u.kind.Script.Constant(int(script), w.threads.Len(u.i)); known && w.vm.Tracer == nil {
		return piece
	}
	locals, _ := w.query(u, script, otherwise)
	return locals[0]
}

// listener names one run of a weapon's aim script. It is never 0.
func (g *weapon) listener() uint8 {
	return uint8(1 + g.Slot + g.Ticket%15*defs.MaxMounts)
}

// AimedWeapon returns the slot of the weapon whose aim script a thread runs, or false for any other thread.
func AimedWeapon(t *cob.Thread) (slot int, ok bool) { return slotOf(t.Listener), t.Listener != 0 }

func slotOf(listener uint8) int { return int(listener-1) % defs.MaxMounts }

// Returned takes an aim script's answer.
func (h *scriptHost) Returned(listener uint8, value int32) {
	weapons := h.w.weapons.Of(h.u.i)
	slot := slotOf(listener)
	if slot >= len(weapons) || weapons[slot].Aim != aiming || weapons[slot].listener() != listener {
		return
	}
	weapons[slot].Aim = fresh
	if value == 0 {
		weapons[slot].Aim = refused
	}
}

// Killed counts an aim script that was stopped as a refusal.
func (h *scriptHost) Killed(listener uint8) { h.Returned(listener, 0) }
