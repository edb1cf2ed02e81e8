package defs

import (
	"math"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/fixed"
)

// LatestRevision is the revision of the rules under which new matches are played. A replay runs
// under the revision that recorded it.
const LatestRevision = 3

// Ruleset has a field for each difference between the dialects, or between revisions of the rules.
// The compiler and the simulation ask for these by name, and never for the dialect or the revision.
//
// To add a difference, add a field here and a row in [RulesetOf]. No rule changes the schema: a field
// of the state that a later revision adds is there under all of them.
type Ruleset struct {
	// How definitions are compiled.
	springKeys          bool // flags, defaults, yard maps and weapon types are read as Spring reads them
	recoilKeys          bool // the keys that only Spring has are read, with Recoil's defaults
	slowRatesSurvive    bool // a speed below 1/65536 is rounded up; else it is 0, and the unit is a structure
	yardsMakeFactories  bool // a factory is a builder with a yard map; else a structure whose menu has a mobile unit
	inferredWeaponTypes bool // a missing weapontype is inferred as Recoil does; else from how its shots would move
	amphibiousWeapons   bool // a Spring water weapon that is no torpedo also works above water
	damageNamesUnits    bool // a key of [DAMAGE] may name a unit, and not only an armour group
	dropsDeadKeys       bool // the original's keys that Recoil never reads do nothing

	// Orders and movement.
	OrdersEnd          bool // a command or a factory that gets nowhere gives up; else it waits, or ends as if done
	WorkingWeaponLeads bool // an attacker halts at the range of a weapon that will fire; else at that of its first
	NoseFirstPasses    bool // an aircraft flies its passes nose first, and centres a stick of bombs on the target
	StopsAtGoal        bool // a unit with weak brakes does not coast far past its goal
	ProductsGetOut     bool // a product whose yard has no way out is put outside
	JudgesOnArrival    bool // a transport judges its cargo and its place when it is there, and unloads beside a crowd
	HoldsCourse        bool // a ground unit that is on course steers only every few ticks
	GroupsShareRoutes  bool // a unit may take the corners of a neighbour's route that was found in the same tick
	EngagedUnitsRest   bool // a unit whose turrets are locked on its target thinks of moving only every few ticks

	// The world.
	FeaturesRegrow bool // the keys reproduce and reproducearea are read
	TeamsExplore   bool // each team has a record of the ground that it has seen
	SpawnsCloaked  bool // a unit that starts cloaked and appears finished has its first second of cloak free
	DefeatWaits    bool // no side is defeated on the tick of its loss, so that a referee can answer that
	RecoilSight    bool // terrain blocks sight and radar unless the match says otherwise, and units have Eyes

	// The state.
	NeglectIsShared  bool // a frame counts its untended ticks in unit.neglect; else in unit.untended
	FaultsAreCounted bool // a script fault is an event once for its unit type, and then counted; else every time

	// Building. What is left of WorkerTime when it is divided into ticks is dropped, unless it is spread
	// over the second.
	SpreadsWork     bool // by every builder
	SpreadsSlowWork bool // by a builder that would otherwise do nothing

	// Shots.
	ShotsDrift       bool // the wind carries a falling shot; else it keeps to its parabola
	SteepArcs        bool // a shell's low arc may rise above 45°
	RangeIsLevel     bool // range is measured on the level, so a shot flies on to a target high above
	AllLeadTargets   bool // every unit leads a moving target; else only veterans do
	ShoreTorpedoes   bool // a launcher on land may throw its torpedoes in
	MissilesTurnOver bool // a missile of two phases gains no speed until it faces its target
	AimsWithinReach  bool // a weapon aims at a part of its target that its shots can hit
	FineAngles       bool // a straight shot keeps to its aim; else to one of the original's 512 directions

	// Recoil's combat, in place of the original's.
	RecoilDamage  bool // fractions, flanking, paralysis, experience and idle healing; units have a condition
	RecoilGunnery bool // range, choice of target, errors, salvos and lines of fire; mounts have a gun
	RecoilVolumes bool // shots hit the collision volume of any unit, and splash falls off linearly from that
	RecoilShields bool // a shield starts as its keys say, uses energy, and may repulse
	RecoilSlopes  bool // limits of slope are angles, and a unit's class says how slope and depth slow it

	// What the engine tells scripts.
	RecoilCallIns     bool      // Spring's call-ins are made, and those that it has dropped are not
	EveryWeaponAims   bool      // a weapon without a turret also waits for its aim script
	TiersInThirds     bool      // only aircraft have speed tiers, which are thirds of their top speed
	SignedAngles      bool      // angles run from -32768 to 32767; else from 0 to 65535
	RockJolt, HitJolt fixed.Num // the scale of the arguments of RockUnit, and of HitByWeapon
	BusyThreads       int       // a unit with this many is not told of a hit, to leave some threads for its guns
	FirstWeapon       int32     // the number by which TargetCleared knows the first weapon
	DefaultMuzzle     int32     // the piece that a weapon's query script gives if it sets none

	// What scripts can do.
	SpringPorts        bool        // there are ports past 20, and stances and top speed can be written
	RecoilPorts        bool        // there are yet more, and heights count from the water's surface
	ZeroIsOwnUnit      bool        // a port that asks about unit 0 tells of the script's own
	NonzeroIsOn        bool        // any value but 0 turns a port on; else only its low bit does
	XZAtanOffset       fixed.Angle // added to the port XZ_ATAN, unless RecoilPorts replaces that
	EffectsFire        bool        // emit-sfx can fire or detonate a weapon
	KilledReturnsWreck bool        // the result of Killed may choose the wreck, as its second argument does
}

// RulesetOf returns the rules of a dialect under a revision.
//
//nolint:funlen // it is one table
func RulesetOf(revision int, dialect cob.Profile) Ruleset {
	spring := dialect == cob.Spring
	since := func(first int) bool { return revision >= first }
	return Ruleset{
		springKeys:          spring,
		recoilKeys:          since(2) && spring,
		slowRatesSurvive:    since(2),
		yardsMakeFactories:  since(2) && spring,
		inferredWeaponTypes: since(2),
		amphibiousWeapons:   since(2),
		damageNamesUnits:    !since(2) || !spring,
		dropsDeadKeys:       since(3) && spring,

		OrdersEnd:          since(2),
		WorkingWeaponLeads: since(2),
		NoseFirstPasses:    since(2),
		StopsAtGoal:        since(2),
		ProductsGetOut:     since(2),
		JudgesOnArrival:    since(3),
		HoldsCourse:        since(3),
		GroupsShareRoutes:  since(3),
		EngagedUnitsRest:   since(3),

		FeaturesRegrow: since(3) && !spring,
		TeamsExplore:   since(3),
		SpawnsCloaked:  since(3),
		DefeatWaits:    since(3),
		RecoilSight:    since(3) && spring,

		NeglectIsShared:  !since(3),
		FaultsAreCounted: since(3),

		SpreadsWork:     since(2) && spring,
		SpreadsSlowWork: since(2),

		ShotsDrift:       !since(2) || !spring,
		SteepArcs:        since(2) && spring,
		RangeIsLevel:     since(2) && spring,
		AllLeadTargets:   since(2) && spring,
		ShoreTorpedoes:   since(2) && spring,
		MissilesTurnOver: spring,
		AimsWithinReach:  since(3),
		FineAngles:       since(3),

		RecoilDamage:  since(3) && spring,
		RecoilGunnery: since(3) && spring,
		RecoilVolumes: since(3) && spring,
		RecoilShields: since(3) && spring,
		RecoilSlopes:  since(3) && spring,

		RecoilCallIns:   since(2) && spring,
		EveryWeaponAims: since(2) && spring,
		TiersInThirds:   since(2) && spring,
		SignedAngles:    spring,
		RockJolt:        choose[fixed.Num](spring, 500, 800),
		HitJolt:         choose[fixed.Num](spring, 500, 400),
		BusyThreads:     choose(spring, math.MaxInt, 5),
		FirstWeapon:     choose[int32](spring, 1, 0),
		DefaultMuzzle:   choose[int32](spring, -1, 0),

		SpringPorts:        spring,
		RecoilPorts:        since(2) && spring,
		ZeroIsOwnUnit:      spring,
		NonzeroIsOn:        spring,
		XZAtanOffset:       choose(spring, fixed.Half, 0),
		EffectsFire:        since(2) && spring,
		KilledReturnsWreck: spring,
	}
}

func choose[T any](condition bool, ifSo, otherwise T) T {
	if condition {
		return ifSo
	}
	return otherwise
}
