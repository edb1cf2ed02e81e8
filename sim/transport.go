package sim

import (
	"cmp"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/internal/nav"
)

// The stages of load and unload commands.
const (
	stageNearing  = iota
	stageHandling // an aircraft descends, or a crane's script is at work
)

const (
	maxPassengers = 256
	craneReach    = 6 * cellSize
	attachMargin  = 3 * craneReach      // for a script that takes a unit on board by itself
	craneTime     = 10 * TicksPerSecond // for a script to pick up or drop
	craneTries    = 3
	snatchTicks   = 8 // of its travel, by which an aircraft may trail the cargo that it lifts
)

// whyNotCarry says why a transport cannot take a unit on board, or gives "".
func (w *World) whyNotCarry(u, cargo actor) string {
	places := int(min(max(u.kind.TransportCapacity, 1), maxPassengers))
	if u.kind.flies && u.kind.TransportMass == 0 {
		places = 1
	}
	return cmp.Or(
		u.kind.WhyNotCarry(&cargo.kind.Unit),
		unless(w.passengers.Len(u.i) < places, "it is full"),
		unless(cargo.WorkLeft == 0 && cargo.ID != u.ID, "the target cannot be carried"),
		unless(cargo.grounded() && cargo.top() > w.terrain.sea && w.passengers.Len(cargo.i) == 0,
			"the target is aloft, submerged, carried or laden"),
		w.whyOverloaded(u, cargo),
	)
}

// whyOverloaded applies the limits of a transport whose type has a TransportMass.
func (w *World) whyOverloaded(u, cargo actor) string {
	if u.kind.TransportMass == 0 {
		return ""
	}
	mass, used := int64(cargo.kind.Mass), int32(0)
	for _, p := range w.passengers.Of(u.i) {
		if aboard, ok := w.find(p.Unit); ok {
			mass += int64(aboard.kind.Mass)
			used += aboard.kind.Class.FootprintX
		}
	}
	return cmp.Or(
		unless(used < u.kind.TransportCapacity, "it is full"),
		unless(mass <= int64(u.kind.TransportMass), "the target is too heavy"),
		unless(!cargo.kind.RefusesEnemies || !w.hostile(u.Side, cargo.Side), "only its allies may carry the target"),
	)
}

// craneRange returns the distance between centres at which a surface transport lifts and lowers.
func (u actor) craneRange(cargo actor) fixed.Num {
	return u.kind.radius + cargo.kind.radius + craneReach
}

// bringCrane is approach for a surface transport. One that cannot get so near makes do with its LoadingRadius.
func (w *World) bringCrane(u actor, c *command, cargo actor, point fixed.Vec2) (there bool, result outcome) {
	if c.Tries > 0 && u.kind.LoadingRadius > 0 && u.near(point, u.kind.LoadingRadius) {
		w.halt(u)
		return true, underway
	}
	return w.approach(u, c, point, u.craneRange(cargo))
}

func (w *World) load(u actor, c *command) outcome {
	cargo, ok := w.find(c.Target)
	if !ok || cargo.Carrier == u.ID && !u.Busy {
		return done
	}
	if cargo.Carrier == u.ID {
		return w.awaitCrane(c, done)
	}
	if reason := w.whyNotCarry(u, cargo); reason != "" {
		return outcome(reason)
	}
	if u.kind.flies {
		return w.airlift(u, c, cargo)
	}
	if c.Stage == stageHandling {
		return w.awaitCrane(c, "its crane could not pick the target up")
	}
	there, result := w.bringCrane(u, c, cargo, cargo.at())
	if there && !u.Busy {
		c.Stage = stageHandling
		if u.kind.callIns[transportPickup] < 0 {
			w.embark(u, cargo, -1)
		}
		w.call(u, u.kind.callIns[transportPickup], int32(cargo.ID))
	}
	return result
}

// awaitCrane waits for a script, and has it try again a few times.
func (w *World) awaitCrane(c *command, failure outcome) outcome {
	waited := c.countTick()
	if waited >= craneTries*craneTime {
		return failure
	}
	if waited%craneTime == 0 {
		c.Stage = stageNearing
	}
	return underway
}

func (w *World) airlift(u actor, c *command, cargo actor) outcome {
	w.goTo(u, cargo.at(), 0)
	if c.Stage == stageNearing && u.near(cargo.at(), overheadRange) {
		c.Stage = stageHandling
		c.setHook(w.queryPiece(u, u.kind.callIns[queryTransport], -1))
		w.call(u, u.kind.callIns[beginTransport], int32(cargo.kind.height))
	}
	if c.Stage == stageHandling && w.descend(u, cargo.kind.height) &&
		u.near(cargo.at(), cellSize+cargo.Speed*snatchTicks) && cargo.Carrier == 0 {
		w.embark(u, cargo, c.hook())
		u.Altitude = u.kind.CruiseAlt
		return done
	}
	return underway
}

// unload sets passengers down near the command's point, last aboard first.
func (w *World) unload(u actor, c *command) outcome {
	aboard := w.passengers.Of(u.i)
	if len(aboard) == 0 {
		return done
	}
	cargo, ok := w.find(aboard[len(aboard)-1].Unit)
	if !ok {
		return underway // the cargo phase clears its row
	}
	if c.Stage == stageHandling && !u.kind.flies && c.Target == cargo.ID {
		return w.awaitCrane(c, "its crane could not set the cargo down")
	}
	spot, ok := w.vacancy(cargo.kind, c.At, unloadSearch, nav.Rect{})
	if !ok {
		return "there is no room for the cargo there"
	}
	if u.kind.flies {
		w.goTo(u, spot, 0)
		if c.Stage == stageNearing && u.kind.callIns[startUnload] >= 0 && u.near(spot, overheadRange) {
			c.Stage = stageHandling
			w.call(u, u.kind.callIns[startUnload])
		}
		if u.near(spot, overheadRange) && w.descend(u, cargo.kind.height) && u.near(spot, cellSize) {
			w.call(u, u.kind.callIns[endTransport])
			w.disembark(u, cargo, spot)
		}
		return underway
	}
	there, result := w.bringCrane(u, c, cargo, c.At)
	if there && !u.Busy {
		if c.Target != cargo.ID {
			c.restartCount()
		}
		c.Stage, c.Target = stageHandling, cargo.ID
		if u.kind.callIns[transportDrop] < 0 {
			w.disembark(u, cargo, spot)
		}
		w.call(u, u.kind.callIns[transportDrop], int32(cargo.ID), packXZ(spot))
	}
	return result
}

// Attach puts a unit on a piece: one already aboard, or one nearby that may board.
func (h *scriptHost) Attach(id, piece int32) {
	cargo, ok := h.w.find(uint32(id))
	if !ok {
		return
	}
	if slot := h.w.berth(h.u, cargo.ID); slot >= 0 {
		h.w.passengers.Of(h.u.i)[slot].Piece = int16(piece)
	} else if h.u.free() && h.w.whyNotCarry(h.u, cargo) == "" &&
		h.u.near(cargo.at(), max(h.u.craneRange(cargo), h.u.kind.LoadingRadius)+attachMargin) {
		h.w.embark(h.u, cargo, piece)
	}
}

// Drop sets a passenger down where the transport was told to, or else where it hangs.
func (h *scriptHost) Drop(id int32) {
	cargo, ok := h.w.find(uint32(id))
	if !ok {
		return
	}
	at := cargo.at()
	if c := h.w.current(h.u); c != nil && c.Task == taskUnload {
		at = c.At
	}
	if spot, ok := h.w.vacancy(cargo.kind, at, unloadSearch, nav.Rect{}); ok {
		h.w.disembark(h.u, cargo, spot)
	}
}

// Carries reports whether a unit is aboard.
func (h *scriptHost) Carries(id int32) bool { return h.w.berth(h.u, uint32(id)) >= 0 }

// Carrier returns the unit that this one is aboard, or 0.
func (h *scriptHost) Carrier() int32 { return int32(h.u.Carrier) }
