package order

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"
)

// The limits of orders and frames.
const (
	MaxPerFrame = 250_000 // orders in one tick
	MaxUnitIDs  = 100_000 // ids in one order
	MaxName     = 255     // bytes in a unit type's name
)

// Validate reports what is wrong with an order in any world: an unknown kind, a
// required field left empty, or a value out of range. Whether its units exist
// and can obey is for the simulation to say. It does not allocate for a valid
// order.
func (o *Order) Validate() error {
	if !o.Kind.known() {
		return fmt.Errorf("%d is not a kind of order", o.Kind)
	}
	if err := o.check(); err != nil {
		return fmt.Errorf("%v order: %w", o.Kind, err)
	}
	return nil
}

func (o *Order) check() error {
	switch k := o.Kind; {
	case len(o.UnitIDs) > MaxUnitIDs:
		return fmt.Errorf("it names %d units; the limit is %d", len(o.UnitIDs), MaxUnitIDs)
	case len(o.Name) > MaxName:
		return fmt.Errorf("its Name has %d bytes; the limit is %d", len(o.Name), MaxName)
	case !utf8.ValidString(o.Name):
		return fmt.Errorf("its Name %q is not UTF-8", o.Name)
	case k.needs(group) && len(o.UnitIDs) == 0:
		return errors.New("it names no units; set UnitIDs")
	case k.needs(group) && slices.Contains(o.UnitIDs, 0):
		return errors.New("it names unit 0; ids start at 1")
	case k.needs(oneUnit) && o.UnitID == 0:
		return errors.New("it names no unit; set UnitID")
	case k.needs(target) && o.TargetUnit == 0:
		return errors.New("it has no target; set TargetUnit")
	case k.needs(unitType) && o.Name == "":
		return errors.New("it names no unit type; set Name")
	case k == Build && o.Name == "" && o.TargetUnit == 0:
		return errors.New("it has nothing to build; set Name, or TargetUnit to assist")
	case k.reads(moveMode) && o.MoveMode > Roam:
		return fmt.Errorf("its MoveMode is %d; use 0 to %d", o.MoveMode, Roam)
	case k.reads(fireMode) && o.FireMode > FireAtWill:
		return fmt.Errorf("its FireMode is %d; use 0 to %d", o.FireMode, FireAtWill)
	case k.reads(metal|energy) && (o.ShareMetal < 0 || o.ShareEnergy < 0):
		return fmt.Errorf("it gives %v metal and %v energy; neither may be negative", o.ShareMetal, o.ShareEnergy)
	case k.reads(shareTo) && o.ShareFrom == o.ShareTo:
		return fmt.Errorf("side %d gives to itself", o.ShareFrom)
	case k.reads(team) && o.Team < Draw:
		return fmt.Errorf("its Team is %d; use a team, or %d for a draw", o.Team, Draw)
	}
	return nil
}

// Units returns the ids of the units that the order commands, whichever field
// its kind keeps them in. Spawn, Share and End command none.
func (o *Order) Units() []uint32 {
	switch {
	case o.Kind.needs(oneUnit):
		return []uint32{o.UnitID}
	case o.Kind.needs(group):
		return o.UnitIDs
	}
	return nil
}
