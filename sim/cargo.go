package sim

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/cob/callin"
	"github.com/kbot-replay/kbot-replay/fixed"
)

// carryCargo moves each passenger with the piece that it is on, and has repair
// pads mend theirs.
func (w *World) carryCargo() {
	if w.passengers.Empty() {
		return
	}
	for i := range w.units {
		for slot := w.passengers.Len(i) - 1; slot >= 0; slot-- {
			u, row := w.actor(i), w.passengers.Of(i)[slot]
			cargo, ok := w.find(row.Unit)
			if !ok || cargo.Carrier != u.ID {
				w.passengers.remove(u, slot)
				continue
			}
			at := w.piecePosition(u, int32(row.Piece))
			w.relocate(cargo, w.terrain.confine(at.Flat(), fixed.Vec2{}).At(at.Y))
			cargo.Heading = u.Heading
			if u.kind.AirBase && cargo.kind.flies {
				w.service(u, cargo)
			}
		}
	}
}

// berth returns the slot of a unit's passenger, or -1.
func (w *World) berth(u actor, id uint32) int {
	return slices.IndexFunc(w.passengers.Of(u.i), func(p passenger) bool { return p.Unit == id })
}

// stowed reports whether a unit is inside a transport, and not on one of its pieces.
func (w *World) stowed(cargo actor) bool {
	u, ok := w.find(cargo.Carrier)
	if !ok || u.kind.AirBase {
		return false
	}
	slot := w.berth(u, cargo.ID)
	return slot >= 0 && w.passengers.Of(u.i)[slot].Piece < 0
}

// embark takes a unit off the map and aboard. It runs no script, so scripts may call it.
func (w *World) embark(u, cargo actor, piece int32) {
	if w.passengers.Len(u.i) >= maxPassengers {
		return
	}
	w.occupy(cargo, -1)
	cargo.Carrier = u.ID
	cargo.Airborne = false
	cargo.Speed = 0
	cargo.Vel = fixed.Vec3{}
	cargo.Pitch = 0
	w.halt(cargo)
	w.passengers.push(u, passenger{Piece: int16(piece), Unit: cargo.ID})
	u.progress()
	w.emit(Event{Kind: Loaded, Unit: cargo.ID, Other: u.ID})
}

// disembark puts a passenger down on the map. Scripts may call it too.
func (w *World) disembark(u, cargo actor, at fixed.Vec2) {
	slot := w.berth(u, cargo.ID)
	if slot < 0 || cargo.Carrier != u.ID {
		return
	}
	w.passengers.remove(u, slot)
	w.relocate(cargo, at.At(cargo.Pos.Y))
	cargo.Carrier = 0
	if !cargo.Airborne {
		w.settle(cargo)
	}
	w.halt(cargo)
	w.occupy(cargo, 1)
	u.progress()
	w.emit(Event{Kind: Unloaded, Unit: cargo.ID, Other: u.ID})
}

// loseCargo destroys the passengers of a unit that dies, and puts down those of
// one that is only removed or that releases them.
func (w *World) loseCargo(u actor) {
	for slot := w.passengers.Len(u.i) - 1; slot >= 0; slot-- {
		cargo, ok := w.find(w.passengers.Of(u.i)[slot].Unit)
		switch {
		case !ok || cargo.Carrier != u.ID:
		case u.Fate == vanished || u.kind.ReleasesHeld:
			w.disembark(u, cargo, cargo.at())
		default:
			w.wound(cargo, max(overwhelming, cargo.Health), blow{shooter: u.Attacker})
		}
	}
}

const (
	padSearch   = 3840 * fixed.One
	repairBelow = 75 // percent of full health
)

// considerRepair sends a hurt warplane that has no orders of the moment to a pad.
func (w *World) considerRepair(u actor) {
	c := w.current(u)
	if w.census.pads == 0 || !u.kind.armed || u.healthOf(percent) >= repairBelow ||
		c != nil && (c.Task == taskRefit || !c.Auto && c.Task != taskPatrol) {
		return
	}
	pad, ok := w.nearest(u.at(), padSearch, ^w.enemies[u.Side], func(p actor) bool {
		return p.kind.AirBase && p.able() && p.ID != u.ID
	})
	if ok {
		w.interrupt(u, command{Task: taskRefit, Target: pad.ID})
	}
}

// seekRepair lands an aircraft on the first free piece of a pad, or waits above it.
func (w *World) seekRepair(u actor, c *command) outcome {
	pad, ok := w.find(c.Target)
	if !ok || !u.kind.flies || !pad.kind.AirBase || pad.ID == u.ID || u.Health >= u.kind.Health {
		return done
	}
	w.goTo(u, pad.at(), 0)
	if !u.near(pad.at(), overheadRange) {
		return underway
	}
	pieces, _ := w.query(pad, pad.kind.callIns[callin.QueryLandingPad], -1, -1, -1, -1)
	for n, piece := range pieces {
		taken := slices.ContainsFunc(w.passengers.Of(pad.i), func(p passenger) bool { return int32(p.Piece) == piece })
		if taken || piece < 0 && n > 0 {
			continue
		}
		if w.descend(u, pad.kind.height) && u.Carrier == 0 {
			w.embark(pad, u, piece)
		}
		break
	}
	return underway
}

// service mends an aircraft on a pad, and lets it go when it is whole or has new orders.
func (w *World) service(pad, u actor) {
	if c := w.current(u); c != nil && c.Task == taskRefit && u.Health < u.kind.Health {
		if pad.able() {
			w.repair(pad, u)
		}
		return
	}
	u.Airborne, u.Altitude = true, u.kind.CruiseAlt
	w.disembark(pad, u, u.at())
}
