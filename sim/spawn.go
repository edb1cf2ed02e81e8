package sim

import (
	"cmp"
	"math"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/cob/callin"
	"github.com/kbot-replay/kbot-replay/fixed"
)

// whyNoRoom says why a side cannot have another unit, or gives "".
func (w *World) whyNoRoom(side uint8) string {
	switch {
	case int(side) >= len(w.sides):
		return "there is no such side"
	case len(w.units) >= MaxUnits || w.global.NextUnit == math.MaxUint32,
		w.setup.UnitLimit > 0 && w.census.units[side] >= w.setup.UnitLimit:
		return "the unit limit is reached"
	}
	return ""
}

func (w *World) whyOffMap(at fixed.Vec2) string {
	return unless(w.terrain.contains(at), "the place is off the map")
}

// whyNoMore is whyNoRoom for a unit that is to be built, whose type may have a limit of its own.
func (w *World) whyNoMore(side uint8, k *kind) string {
	var count int32
	for i := 0; k.UnitLimit > 0 && i < len(w.units); i++ {
		count += flag(w.units[i].Side == side && int(w.units[i].Type) == k.Index)
	}
	return cmp.Or(w.whyNoRoom(side),
		unless(k.UnitLimit == 0 || count < k.UnitLimit, "the limit of that type is reached"))
}

// spawn adds a finished unit. The caller has asked whyNoRoom.
func (w *World) spawn(k *kind, side uint8, at fixed.Vec2, heading fixed.Angle) actor {
	u := w.create(k, side, at, heading, 0)
	u.Cloaked = w.rules.SpawnsCloaked && u.CloakOn && k.CanCloak
	w.commission(u)
	return u
}

// create adds a unit that needs more work, or none. Structures snap to the cells.
func (w *World) create(k *kind, side uint8, at fixed.Vec2, heading fixed.Angle, work int32) actor {
	at = k.confine(at)
	if !k.Mobile {
		at = w.terrain.confine(k.centre(k.anchor(at)), fixed.Vec2{})
	}
	w.units = append(w.units, unit{
		ID: w.global.NextUnit, Type: uint16(k.Index), Side: side, Pos: at.At(0), Heading: heading,
		WorkLeft: work, TopSpeed: k.MaxVelocity, MoveMode: k.MoveMode, FireMode: k.FireMode, CloakOn: k.StartsCloaked,
	})
	w.global.NextUnit++
	u := w.actor(len(w.units) - 1)
	if work == 0 {
		u.Health, u.Sampled = k.Health, 100
	}
	w.settle(u)
	w.addChildren(u)
	w.agenda.add(u.ID)
	w.index.add(w.units)
	w.grid.add(w.units)
	w.count(u, 1)
	w.occupy(u, 1)
	w.emit(Event{Kind: Created, Unit: u.ID})

	w.call(u, k.callIns[callin.Create])
	var longest int32
	for _, m := range k.mounts {
		if m.Weapon != nil {
			longest = max(longest, m.Weapon.Reload)
		}
	}
	w.start(u, k.callIns[callin.SetMaxReloadTime], longest*1000/TicksPerSecond)
	return u
}

func (w *World) addChildren(u actor) {
	for _, t := range &w.listed {
		t.AddOwner()
	}
	for _, m := range u.kind.Mounts {
		w.weapons.push(u, weapon{})
		if w.rules.RecoilGunnery {
			w.guns.push(u, newGun(m))
		}
	}
	if w.rules.RecoilDamage {
		w.conditions.push(u, w.newCondition(u.kind))
	}
	for _, bone := range u.kind.bones {
		w.pieces.push(u, cob.Piece{Hidden: bone >= 0 && !u.kind.Model.Pieces[bone].Solid})
	}
	for range u.kind.Script.StaticRows() {
		w.statics.push(u, cob.Static{})
	}
}

// commission puts a newly finished unit to work.
func (w *World) commission(u actor) {
	if u.kind.ExtractsMetal > 0 {
		w.start(u, u.kind.callIns[callin.SetSpeed], int32(w.metalUnder(u)))
	}
	if u.kind.WindGenerator > 0 {
		w.tellWind(u)
	}
	if u.kind.ActivateWhenBuilt && !u.kind.Factory {
		w.activate(u, true)
	}
	if u.kind.ExtractsMetal > 0 && u.Active {
		w.start(u, u.kind.callIns[callin.StartExtracting])
	}
	if u.kind.IsFeature {
		w.doom(u, vanished) // and leaves its corpse
	}
}

// activate switches a unit on or off, and tells its script of a change.
func (w *World) activate(u actor, on bool) {
	if u.Active != on {
		u.Active = on
		w.tellActivation(u)
	}
}

func (w *World) tellActivation(u actor) {
	if u.Active {
		w.start(u, u.kind.callIns[callin.Activate])
	} else {
		w.start(u, u.kind.callIns[callin.Deactivate])
	}
}
