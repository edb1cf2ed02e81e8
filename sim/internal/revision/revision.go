// Package revision lists how earlier revisions of the rules differ from the latest.
//
// A replay runs under the revision that recorded it, in the loader as in the
// simulation. So a behaviour that is replaced stays, behind a switch in this file.
// No switch changes the schema: a field that a later revision adds is there under all of them.
package revision

// Latest is the revision under which new matches are played.
const Latest = 2

// Old has a switch for each behaviour that a later revision has replaced. In the
// latest revision, every switch is off.
type Old struct {
	// Of the loader.
	SlowRatesVanish    bool // a speed below 1/65536 reads as 0, which makes a structure of the unit
	MenusMakeFactories bool // a Spring structure is a factory if anything on its menu moves
	OriginalKeys       bool // Spring's own keys and defaults are not read
	OnlyTorpedoesDive  bool // a Spring water weapon works in water alone
	GuessedWeaponTypes bool // a missing weapontype is not inferred as Recoil infers it
	DamageNamesUnits   bool // a key of [DAMAGE] may name a unit in Spring too

	// Of scripts in the Spring dialect.
	OriginalPorts   bool // heights count from the map's floor, XZ_ATAN is half a turn off, and ports are missing
	OriginalCallIns bool // scripts get the original's call-ins, and none of Spring's
	InertEffects    bool // emit-sfx neither fires nor detonates a weapon

	// Of units.
	SilentStalls     bool // a command or a factory that gets nowhere waits for ever, or ends as if done
	FirstWeaponLeads bool // an attacker halts at the range of its first weapon, whether or not that fires
	FixedPasses      bool // an aircraft slides sideways in its passes, and a stick of bombs starts at the target
	BrakesAsWritten  bool // a unit with weak brakes coasts far past its goal
	WorkRoundsDown   bool // a builder loses the fraction of each tick's work, even if that is all of it
	WalledInProducts bool // a product stays in a yard that has no way out
	OriginalGunnery  bool // Spring's shots drift with the wind, rise by at most 45°, and lead only for veterans
}

// Of returns the switches of a revision. One that this build does not know gets the latest's.
func Of(revision int) Old {
	first := revision == 1
	return Old{
		SlowRatesVanish:    first,
		MenusMakeFactories: first,
		OriginalKeys:       first,
		OnlyTorpedoesDive:  first,
		GuessedWeaponTypes: first,
		DamageNamesUnits:   first,
		OriginalPorts:      first,
		OriginalCallIns:    first,
		InertEffects:       first,
		SilentStalls:       first,
		FirstWeaponLeads:   first,
		FixedPasses:        first,
		BrakesAsWritten:    first,
		WorkRoundsDown:     first,
		WalledInProducts:   first,
		OriginalGunnery:    first,
	}
}

// Known reports whether this build can run a revision.
func Known(revision int) bool { return revision >= 1 && revision <= Latest }
