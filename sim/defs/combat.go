package defs

import "github.com/kbot-replay/kbot-replay/fixed"

// This file has the parts of definitions that only Recoil's combat uses. Under other rules they are zero.

// ModRules is what a Spring mod's modrules file says of all units.
type ModRules struct {
	ExperienceRate fixed.Num // the factor on all experience

	// The shares by which these approach more as a unit gains experience.
	PowerGain, HealthGain, ReloadGain fixed.Num

	ParalysisTicks    int32 // in which paralysis falls by the amount that stuns a unit; at least 1
	ParalysisOnHealth bool  // that amount is its present health, and not its full health
}

// Body is how a unit type takes damage.
type Body struct {
	Middle   fixed.Vec3 // where weapons aim, in the model's space
	Volume   Volume
	Flanking Flanking
	IdleHeal fixed.Wide // hit points a second
	IdleTime int32      // for which it must be unhurt before that begins
	Power    fixed.Wide // its worth as a target; positive
}

// Volume is the shape that shots hit, in the model's space.
type Volume struct {
	Centre fixed.Vec3
	Half   fixed.Vec3 // of its size along each axis; positive
	Round  [3]bool    // by axis: none for a box, two for a cylinder, and all for an ellipsoid
}

// FlankingMode says what happens to the direction in which a unit is best armoured.
type FlankingMode uint8

// The modes.
const (
	NoFlanking   FlankingMode = iota
	ShiftsOnMap               // it shifts toward each hit
	ShiftsOnHull              // it does that, and turns with the unit
	FixedOnHull
)

// Flanking is how damage depends on where it comes from.
type Flanking struct {
	Mode        FlankingMode
	Least, Most fixed.Num  // the factors on damage from the best direction, and from the opposite one
	Front       fixed.Vec3 // the best direction at first, of length 1
	Mobility    fixed.Num  // the weight of a hit in shifting that direction, for each tick since the last
}

// Drag is how the ground slows a unit type. Its top speed is divided by a factor for each of slope and depth.
type Drag struct {
	Slope                       fixed.Num // the factor is 1 + this × (1 - the cosine of the climb)
	Constant, Linear, Quadratic fixed.Num // the factor is this polynomial of the depth
	LeastDepth, MostFactor      fixed.Num // where that begins to count, and its limit
}

// Obstacles is a set of the things that can be in a shot's way.
type Obstacles uint8

// The obstacles.
const (
	Friends Obstacles = 1 << iota
	Enemies
	Bystanders // any unit but the target
	Features
	Terrain
)

// Gunnery is how a weapon chooses a target, aims and fires.
type Gunnery struct {
	HeightMod   fixed.Num // how much a difference in height counts against the range
	HeightBoost fixed.Num // a further factor on a shell's drop; negative to have it worked out
	Cylinder    fixed.Num // if positive, the range is a cylinder that reaches this many ranges up and down
	Border      fixed.Num // from -1 to 1: it aims at the far side of a volume, the middle, or the near side
	Proximity   fixed.Num // how much it prefers near targets

	// A random vector up to this long is added to a direction of length 1.
	StillError, MovingError fixed.Num // one for each salvo, as the shooter stands or moves
	Spray                   fixed.Num // one for each shot
	Billows                 bool      // those are added to a shot's velocity on every tick

	MoveError  fixed.Num // its aim strays by up to the way that the target goes in so many seconds
	Prediction fixed.Num // at 1 it leads exactly, and at 0 by anything from nothing to double
	LeadLimit  fixed.Num
	Practice   fixed.Num // the share of its errors that experience can remove

	Pellets int32     // shots that leave at once, at least 1
	Windup  int32     // from firing until the first shot
	Rest    int32     // the least time between two salvos of a stockpile
	Loft    fixed.Num // a missile sets off this much more steeply, as a slope, and arcs down
	Pursuit fixed.Num // the share of its time to arrive by which a tracking missile leads

	BeamTicks    int32     // over which a beam's damage is spread; at least 1
	MinIntensity fixed.Num // a beam weakens to half at its range, but not below this
	FadesAtAim   bool      // a shot that misses does not fly on

	Passes Obstacles // its shots go through these
	Avoids Obstacles // it holds its fire while these are in the way
}

// Shield is what a weapon of that type has in place of shots.
type Shield struct {
	Radius         fixed.Num  // 0 for any other weapon
	Power          fixed.Wide `fractionSince:"3"` // damage that it can take, or 0 for any
	Recharge       fixed.Wide `fractionSince:"3"` // a second
	RechargeEnergy fixed.Wide // a second
	Stops          int32
	ShieldTraits   `since:"3"`
}

// ShieldTraits is what only Recoil's rules know of a shield.
type ShieldTraits struct {
	StartingPower   fixed.Wide
	EnergyUse       fixed.Wide // for each shot that it stops
	RechargeDelay   int32      // after that
	Smart           bool       // it lets allies' shots through
	Exterior        bool       // it lets shots from within out
	Repulses        bool       // it turns shots away
	Force, MaxSpeed fixed.Num  // with which, and up to which, it pushes a shot outward

	armour int // its index among a weapon's victims, or 0 if it takes the default damage
}
