package trial

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// longWait is how long a thread must have lived, or waited, to count as stuck.
const longWait = 10 * sim.TicksPerSecond

// witness follows the threads of the unit on trial. The simulation knows only that a script has not done
// its part, and the witness can say why.
type witness struct {
	script  *kbot.Script
	threads map[uint16]*thread // the latest in each slot
	aims    [defs.MaxMounts]aim
	mishaps map[string]string // by call-in, the last bad end of a thread that it has led to
	fatal   string            // the first fault that has ended a thread, or ""
}

type thread struct {
	slot    uint16
	callIn  string // the script that the game has started, of which this thread is a descendant
	started uint32
	blocked uint32
}

// aim is what has become of a weapon's aim script.
type aim struct {
	running *thread // nil if the last one has ended
	failure string  // of the last one that has ended, or "" if that has succeeded
}

func newWitness(script *kbot.Script) *witness {
	return &witness{script: script, threads: map[uint16]*thread{}, mishaps: map[string]string{}}
}

func (w *witness) hear(e *cob.Event) {
	switch e.Kind {
	case cob.Started, cob.Asked:
		w.hearStart(e)
	case cob.NotStarted:
		if slot, isAim := sim.AimedWeapon(e.Thread); isAim {
			w.aims[slot] = aim{failure: "cannot start, since no thread is free"}
		}
	case cob.Blocks:
		w.threads[e.Thread.Slot].blocked = e.Clock
	case cob.Returns:
		w.hearReturn(e)
	case cob.Killed:
		by := w.script.Locate(e.By.PC)
		w.hearMishap(e, fmt.Sprintf("is killed by %s, in %s", by, by.Script))
	case cob.Fails:
		if e.Fault.EndsThread() {
			at := w.script.Locate(e.PC)
			mishap := fmt.Sprintf("ends with a fault at %s: %s", at.Place(), e.Fault)
			w.hearMishap(e, mishap)
			w.fatal = cmp.Or(w.fatal, at.Script+" "+mishap)
		}
	default:
	}
}

func (w *witness) hearStart(e *cob.Event) {
	t := &thread{slot: e.Thread.Slot, callIn: e.Program.Scripts()[e.Script].Name, started: e.Clock, blocked: e.Clock}
	if e.By != nil {
		t.callIn = w.threads[e.By.Thread].callIn
	}
	w.threads[t.slot] = t
	if slot, isAim := sim.AimedWeapon(e.Thread); isAim {
		w.aims[slot].running = t
	}
}

func (w *witness) hearReturn(e *cob.Event) {
	if a := w.aimOf(e.Thread); a != nil && e.Value == 0 {
		*a = aim{failure: "refuses: it returns 0 at " + w.script.Locate(e.PC).Place()}
	} else if a != nil {
		*a = aim{}
	}
}

func (w *witness) hearMishap(e *cob.Event, mishap string) {
	if a := w.aimOf(e.Thread); a != nil {
		*a = aim{failure: mishap}
	}
	w.mishaps[w.threads[e.Thread.Slot].callIn] = w.script.Locate(e.PC).Script + " " + mishap
}

// aimOf returns nil unless the game waits for the thread's answer. It waits only for a weapon's latest aim.
func (w *witness) aimOf(t *cob.Thread) *aim {
	if slot, isAim := sim.AimedWeapon(t); isAim && w.aims[slot].running == w.threads[t.Slot] {
		return &w.aims[slot]
	}
	return nil
}

// callInsOf gives the scripts that a reason of the simulation is about, apart from the aim scripts.
var callInsOf = map[string][]string{
	"its StartBuilding script never sets INBUILDSTANCE": {"StartBuilding", "Activate"},
	"its Activate script never sets INBUILDSTANCE":      {"Activate"},
	"its script stays BUSY":                             {"TransportPickup", "TransportDrop"},
	"its crane could not pick the target up":            {"TransportPickup"},
	"its crane could not set the cargo down":            {"TransportDrop"},
}

// explain puts what it has seen in place of, or after, the reason for which the subject has given up.
func (w *witness) explain(reason string, m *cob.Memory, tick uint32) string {
	const aimScript = "its aim script "
	if strings.HasPrefix(reason, aimScript) {
		for _, a := range w.aims {
			switch {
			case a.running != nil && (a.failure == "" || tick-a.running.started > longWait):
				return aimScript + "does not return: " + w.describeWait(m, a.running.slot, tick)
			case a.failure != "":
				return aimScript + a.failure
			}
		}
	}
	for _, callIn := range callInsOf[reason] {
		for _, row := range m.Threads {
			if t := w.threads[row.Slot]; t.callIn == callIn && tick-t.blocked > longWait {
				return reason + "; " + w.describeWait(m, t.slot, tick)
			}
		}
		if mishap := w.mishaps[callIn]; mishap != "" {
			return reason + "; " + mishap
		}
	}
	return reason
}

// describeWait says where a thread waits, or the innermost of those that it has called.
func (w *witness) describeWait(m *cob.Memory, slot uint16, tick uint32) string {
	var innermost *cob.Thread
	depth := 0
	for i := range m.Threads {
		stack := m.Stack(&m.Threads[i])
		if len(stack) > depth && slices.ContainsFunc(stack, func(f cob.Frame) bool { return f.Thread == slot }) {
			innermost, depth = &m.Threads[i], len(stack)
		}
	}
	at := w.script.Locate(innermost.PC)
	if !innermost.AwaitsEvent() {
		return fmt.Sprintf("%s has got no further than %s", at.Script, at)
	}
	return fmt.Sprintf("%s waits for %s", at, w.script.Program.Wait(m, innermost, tick))
}
