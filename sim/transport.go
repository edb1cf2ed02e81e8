package sim

import (
	"cmp"

	"github.com/kbot-replay/kbot-replay/cob/callin"
	"github.com/kbot-replay/kbot-replay/fixed"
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
		unless(cargo.ID != u.ID, cannotBeCarried),
		w.whyNotReady(cargo),
		w.whyOverloaded(u, cargo),
	)
}

const cannotBeCarried = "the target cannot be carried"

// whyNotReady says why no transport can take a unit on board just now, or gives "".
func (w *World) whyNotReady(cargo actor) string {
	return cmp.Or(
		unless(cargo.WorkLeft == 0, cannotBeCarried),
		unless(cargo.grounded() && cargo.top() > w.terrain.sea && w.passengers.Len(cargo.i) == 0,
			"the target is aloft, submerged, carried or laden"),
	)
}

// whyNotFetch says why a transport should not even set out for a unit, or gives "".
func (w *World) whyNotFetch(u, cargo actor, queued bool) string {
	if !w.rules.JudgesOnArrival {
		return w.whyNotCarry(u, cargo)
	}
	if never := u.kind.WhyNotCarry(&cargo.kind.Unit); never != "" || queued {
		return never // the commands before this one may change all else
	}
	reason := w.whyNotCarry(u, cargo)
	if reason == w.whyNotReady(cargo) && cargo.Carrier == 0 {
		return w.whyOverloaded(u, cargo) // it may be ready by the time that the transport arrives
	}
	return reason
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

// makesDo reports whether a surface transport has failed to get near a point, but has it within its LoadingRadius.
func (u actor) makesDo(c *command, point fixed.Vec2) bool {
	return c.Tries > 0 && u.kind.LoadingRadius > 0 && u.near(point, u.kind.LoadingRadius)
}

// bringCrane is approach for a surface transport.
func (w *World) bringCrane(u actor, c *command, cargo actor, point fixed.Vec2) (there bool, result outcome) {
	if u.makesDo(c, point) {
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
		if w.whyNotFetch(u, cargo, false) != "" {
			return outcome(reason)
		}
		if there, result := w.approach(u, c, cargo.at(), u.craneRange(cargo)); there || result != underway {
			return outcome(reason)
		}
		return underway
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
		if u.kind.callIns[callin.TransportPickup] < 0 {
			w.embark(u, cargo, -1)
		}
		w.call(u, u.kind.callIns[callin.TransportPickup], int32(cargo.ID))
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
		c.setHook(w.queryPiece(u, u.kind.callIns[callin.QueryTransport], -1))
		w.call(u, u.kind.callIns[callin.BeginTransport], int32(cargo.kind.height))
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
	if u.kind.flies && w.rules.JudgesOnArrival {
		if claimed, result := w.claimSpot(u, c, cargo); !claimed {
			return result
		}
	}
	spot, room := w.roomAt(cargo, c.At)
	switch {
	case !room && !w.rules.JudgesOnArrival:
		return noRoom
	case u.kind.flies:
		w.airdrop(u, c, cargo, spot)
		return underway
	}
	return w.lower(u, c, cargo, spot, room)
}

// airdrop has an aircraft fly to a vacant spot, and put a passenger there.
func (w *World) airdrop(u actor, c *command, cargo actor, spot fixed.Vec2) {
	above := spot
	if w.rules.JudgesOnArrival {
		above = u.kind.confine(spot) // a wide aircraft cannot get as near to the edge of the map
	}
	w.goTo(u, above, 0)
	if c.Stage == stageNearing && u.kind.callIns[callin.StartUnload] >= 0 && u.near(above, overheadRange) {
		c.Stage = stageHandling
		w.call(u, u.kind.callIns[callin.StartUnload])
	}
	if u.near(above, overheadRange) && w.descend(u, cargo.kind.height) && u.near(above, cellSize) {
		w.call(u, u.kind.callIns[callin.EndTransport])
		w.disembark(u, cargo, spot)
	}
}

// lower has a surface transport go to the command's point, and put a passenger on the spot if there is room.
func (w *World) lower(u actor, c *command, cargo actor, spot fixed.Vec2, room bool) outcome {
	there, result := w.bringCrane(u, c, cargo, c.At)
	if !there {
		stopped := w.rules.JudgesOnArrival && u.kind.drives && !u.travelling() && !u.makesDo(c, c.At)
		if stopped && w.stopShort(u, c, cargo) {
			return underway
		}
		return result
	}
	if !room {
		return w.landElsewhere(c, cargo)
	}
	if !u.Busy {
		if c.Target != cargo.ID {
			c.restartCount()
		}
		c.Stage, c.Target = stageHandling, cargo.ID
		if u.kind.callIns[callin.TransportDrop] < 0 {
			w.disembark(u, cargo, spot)
		}
		w.call(u, u.kind.callIns[callin.TransportDrop], int32(cargo.ID), packXZ(spot))
	}
	return underway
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
	if spot, ok := h.w.roomAt(cargo, at); ok {
		h.w.disembark(h.u, cargo, spot)
	}
}

// Carries reports whether a unit is aboard.
func (h *scriptHost) Carries(id int32) bool { return h.w.berth(h.u, uint32(id)) >= 0 }

// Carrier returns the unit that this one is aboard, or 0.
func (h *scriptHost) Carrier() int32 { return int32(h.u.Carrier) }
