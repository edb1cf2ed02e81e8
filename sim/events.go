package sim

import (
	"fmt"
	"strings"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

// EventKind says what happened.
type EventKind string

// The kinds of event, each with the fields of [Event] that it sets.
const (
	Rejected    EventKind = "rejected"    // the tick's order number Value cannot apply, to Unit if that is set: Reason
	Abandoned   EventKind = "abandoned"   // Unit gives up an order: Reason
	Created     EventKind = "created"     // Unit appears, finished or as a frame
	Finished    EventKind = "finished"    // Other completes Unit
	Fired       EventKind = "fired"       // Unit fires Projectile, of the game's weapon number Value
	Hit         EventKind = "hit"         // Unit takes Value damage, from Other's Projectile if those are set
	Died        EventKind = "died"        // Unit leaves the world, last hit by Other: Reason
	Captured    EventKind = "captured"    // Unit changes sides and becomes Other
	Loaded      EventKind = "loaded"      // Unit boards Other
	Unloaded    EventKind = "unloaded"    // Unit leaves Other
	ScriptFault EventKind = "scriptFault" // Unit's script goes wrong, at instruction Value unless -1: Reason
	Ended       EventKind = "ended"       // team Value wins, or nobody does if it is -1
)

// Event is something that happened in a tick. Events are output: nothing in the
// simulation reads them.
type Event struct {
	Kind       EventKind `json:"kind"`
	Phase      string    `json:"phase"`
	Unit       uint32    `json:"unit,omitempty"`
	Other      uint32    `json:"other,omitempty"`
	Projectile uint32    `json:"projectile,omitempty"`
	Value      int32     `json:"value"`
	Reason     string    `json:"reason,omitempty"`
}

// Events returns what happened in the last tick, or so far in this one. The
// slice is good until the next Step.
//
// A [ScriptFault] is given only the first time that a unit type makes it; [World.Faults] counts the repeats.
//
// After a tick's first 65,536, those that can come as a product of two counts are thinned out. A unit
// then has one [Hit] in a phase, with all the further damage, and one [ScriptFault]. An order has one [Rejected].
func (w *World) Events() []Event { return w.events }

// fullEvents is how many events of a tick are all given.
const fullEvents = 1 << 16

// manyHits is the Reason of a Hit that stands for any number.
const manyHits = "in further hits"

func (w *World) emit(e Event) {
	e.Phase = w.phase
	if len(w.events) < fullEvents || !w.thinOut(&e) {
		w.events = append(w.events, e)
	}
}

// thinned has the positions of the events that stand for a unit's further ones. It is never
// cleared, so each is tested before use.
type thinned struct{ hit, fault int32 }

// thinOut reports whether an earlier event now stands for e. If not, e may stand for later ones.
func (w *World) thinOut(e *Event) bool {
	if last := &w.events[len(w.events)-1]; e.Kind == Rejected {
		return last.Kind == Rejected && last.Value == e.Value
	}
	i := w.index.find(w.units, e.Unit)
	if i < 0 || e.Kind != Hit && e.Kind != ScriptFault {
		return false
	}
	w.thinned = append(w.thinned, make([]thinned, max(len(w.units)-len(w.thinned), 0))...)
	at := &w.thinned[i].fault
	if e.Kind == Hit {
		at = &w.thinned[i].hit
		*e = Event{Kind: Hit, Phase: e.Phase, Unit: e.Unit, Value: e.Value, Reason: manyHits}
	}
	if *at >= fullEvents && int(*at) < len(w.events) {
		if earlier := &w.events[*at]; earlier.Kind == e.Kind && earlier.Unit == e.Unit && earlier.Phase == e.Phase {
			if e.Kind == Hit {
				earlier.Value = narrow(int64(earlier.Value) + int64(e.Value))
			}
			return true
		}
	}
	*at = int32(len(w.events))
	return false
}

// String describes the event in a line.
func (e Event) String() string {
	switch e.Kind {
	case Rejected:
		if e.Unit == 0 {
			return fmt.Sprintf("order %d was rejected: %s", e.Value, e.Reason)
		}
		return fmt.Sprintf("order %d was rejected for unit[%d]: %s", e.Value, e.Unit, e.Reason)
	case Abandoned:
		return fmt.Sprintf("unit[%d] gave up an order: %s", e.Unit, e.Reason)
	case Created:
		return fmt.Sprintf("unit[%d] appeared", e.Unit)
	case Finished:
		return fmt.Sprintf("unit[%d] finished building unit[%d]", e.Other, e.Unit)
	case Fired:
		return fmt.Sprintf("unit[%d] fired projectile[%d]", e.Unit, e.Projectile)
	case Hit:
		if e.Projectile == 0 {
			return strings.TrimSpace(fmt.Sprintf("unit[%d] took %d damage %s", e.Unit, e.Value, e.Reason))
		}
		return fmt.Sprintf("projectile[%d] (from unit[%d]) hit unit[%d] for %d", e.Projectile, e.Other, e.Unit, e.Value)
	case Died:
		return fmt.Sprintf("unit[%d] %s", e.Unit, e.Reason)
	case Captured:
		return fmt.Sprintf("unit[%d] was captured and became unit[%d]", e.Unit, e.Other)
	case Loaded:
		return fmt.Sprintf("unit[%d] boarded unit[%d]", e.Unit, e.Other)
	case Unloaded:
		return fmt.Sprintf("unit[%d] left unit[%d]", e.Unit, e.Other)
	case ScriptFault:
		if e.Value < 0 {
			return fmt.Sprintf("unit[%d] had a script fault: %s", e.Unit, e.Reason)
		}
		return fmt.Sprintf("unit[%d] had a script fault at pc %d: %s", e.Unit, e.Value, e.Reason)
	case Ended:
		if e.Value < 0 {
			return "the match ended in a draw"
		}
		return fmt.Sprintf("team %d won", e.Value)
	}
	return string(e.Kind)
}

// Touches reports whether the event names a row, or the unit that owns it.
func (e Event) Touches(table string, id state.ID) bool {
	_, child := id.Slot()
	switch n := id.Root(); {
	case table == "world":
		return e.Kind == Ended
	case table == "projectile":
		return n != 0 && n == e.Projectile
	case table == "unit" || child:
		return n != 0 && (n == e.Unit || n == e.Other)
	}
	return false
}
