package sim

import (
	"fmt"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

// reader looks things up in a snapshot that may be of any build, and need not be
// valid, so everything is found by name and checked.
type reader struct {
	s   state.Snapshot
	row state.Path
}

// get returns a field of the reader's row, or -1.
func (r reader) get(field string) int64 {
	r.row.Field = field
	if value, err := r.s.Get(r.row); err == nil {
		return value
	}
	return -1
}

// owner returns a reader of the unit that is the row, or owns it.
func (r reader) owner() reader {
	r.row = state.Path{Table: "unit", ID: state.RootID(r.row.ID.Root())}
	return r
}

func pick[T any](list []T, i int64) (*T, bool) {
	if i < 0 || i >= int64(len(list)) {
		return nil, false
	}
	return &list[i], true
}

func (w *World) unitName(typ int64) string {
	if k, ok := pick(w.kinds, typ); ok {
		return k.Title
	}
	return ""
}

func (w *World) weaponName(typ int64) string {
	if def, ok := pick(w.game.Weapons, typ); ok {
		return (*def).Name
	}
	return ""
}

func (w *World) featureName(typ int64) string {
	if def, ok := pick(w.game.Features, typ); ok {
		return (*def).Name
	}
	return ""
}

// Label says what a row of a snapshot is, as in "Jackal, side 1" or "turret of
// Jackal". It gives "" if it has nothing to add. The names come from game data.
func (w *World) Label(s state.Snapshot, row state.Path) string {
	r := reader{s, row}
	slot, child := row.ID.Slot()
	switch {
	case row.Table == "projectile" && r.get("weapon") >= 0:
		return fmt.Sprintf("%s, from unit[%d]", w.weaponName(r.get("weapon")), r.get("shooter"))
	case row.Table == "feature":
		return w.featureName(r.get("type"))
	case row.Table == "explored":
		return describeStrip(row.ID.Root())
	case row.Table == "fault" && r.get("cause") >= 0:
		f := fault{Cause: cause(r.get("cause")), Detail: int32(r.get("detail"))}
		return w.unitName(int64(row.ID.Root()/faultsPerType)) + ": " + f.reason()
	case row.Table != "unit" && !child:
		return ""
	}
	k, ok := pick(w.kinds, r.owner().get("type"))
	if !ok {
		return ""
	}
	if part := r.part(k, int64(slot)); part != "" {
		return part + " of " + k.Title
	}
	return fmt.Sprintf("%s, side %d", k.Title, r.owner().get("side"))
}

// part names the part of a unit that a child row is.
func (r reader) part(k *kind, slot int64) string {
	switch r.row.Table {
	case "motion", "piece":
		if r.row.Table == "motion" {
			slot /= 10 // see cob.Motion
		}
		if name, ok := pick(k.Script.Pieces(), slot); ok {
			return *name
		}
	case "weapon":
		if m, ok := pick(k.mounts, slot); ok && m.Weapon != nil {
			return m.Weapon.Name
		}
	case "thread":
		script, _ := k.Script.Locate(int32(r.get("pc")))
		return script
	case "account":
		if name, ok := pick([]string{metal: "metal", energy: "energy"}, slot); ok {
			return *name
		}
	}
	return ""
}

// Explain gives the name of the type that a value of a field stands for, or "".
func (w *World) Explain(_ state.Snapshot, field state.Path, value int64) string {
	switch field.Table + "." + field.Field {
	case "unit.type", "production.type":
		return w.unitName(value)
	case "feature.remains":
		return w.unitName(value - 1)
	case "feature.type":
		return w.featureName(value)
	case "projectile.weapon":
		return w.weaponName(value)
	}
	return ""
}

// InstructionIn reports whether a value of a field is an instruction, and if so, of which unit type's script.
// Either number may be out of range.
func InstructionIn(s state.Snapshot, field state.Path, value int64) (unitType int64, pc int32, ok bool) {
	r := reader{s, field}
	switch field.Table + "." + field.Field {
	case "fault.detail":
		f := fault{Cause: cause(r.get("cause")), Detail: int32(value)}
		return int64(field.ID.Root() / faultsPerType), f.pc(), true
	case "thread.pc":
		return r.owner().get("type"), int32(value), true
	}
	return 0, 0, false
}
