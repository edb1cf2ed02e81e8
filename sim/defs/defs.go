package defs

import (
	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
)

// Definitions are immutable once loaded. Lengths are in world units (wu), times
// in ticks, speeds in wu a tick and footprints in cells of 16 wu.
//
// A replay lists the values that its build compiled, and a later build must list them alike. So a field that a
// revision of the rules adds to a nested struct has the tag since, and one that it gives a fraction has the tag
// fractionSince.

// Unit is a unit type.
type Unit struct {
	Index  int          // position in Game.Units
	Name   string       // UnitName, in lower case
	Title  string       // the name shown to players
	Script *cob.Program // never nil: a unit without a script has an empty one
	Model  *Model       // never nil: a unit without a model is a box

	Mobile         bool
	Commander      bool
	Health         int32 // at least 1
	DamageModifier fixed.Num
	HealTime       int32
	AutoHeal       fixed.Wide `fractionSince:"3"` // hit points a second, for free
	IsFeature      bool       // once finished, it turns into its corpse

	MetalCost, EnergyCost fixed.Wide
	BuildTime             int32 // work points, at least 1
	WorkerTime            int32 // work points a second
	BuildDistance         fixed.Num
	BuildAngle            int32
	Builder               bool
	Factory               bool    // it builds on a pad of its own
	UnitLimit             int32   // of this type, for each side; 0 for none
	Menu                  []*Unit // what it can build

	// Resources are amounts a second.
	MetalMake, EnergyMake, EnergyUse fixed.Wide
	MetalUse                         fixed.Wide
	ExtractsMetal                    fixed.Wide // for each 1000 of cell metal: the key times 1000
	MakesMetal                       fixed.Wide
	WindGenerator, TidalGenerator    fixed.Wide
	MetalStorage, EnergyStorage      fixed.Wide
	ActivateWhenBuilt, OnOffable     bool

	Class                   MoveClass
	Yard                    []byte    // a structure's yard symbols, one a cell, X fastest
	MaxVelocity             fixed.Num // positive if Mobile, at most 32
	Acceleration, BrakeRate fixed.Num // positive if Mobile
	TurnRate                int32     // angle units a tick, positive if Mobile
	MoveRate1, MoveRate2    fixed.Num
	Upright, Floater        bool
	CanHover, CanFly        bool
	HoverAttack, AirBase    bool
	WaterLine, CruiseAlt    fixed.Num
	AttackRunLength         fixed.Num

	Mounts                    []Mount // by slot, at most MaxMounts
	ExplodeAs, SelfDestructAs *Weapon
	Corpse                    *Feature
	SelfDestructCountdown     int32 // seconds
	Kamikaze                  bool
	KamikazeDistance          fixed.Num
	Categories, NoChase       Categories
	MoveMode                  order.MoveMode
	FireMode                  order.FireMode
	Leash                     fixed.Num
	ImmuneToParalyzer         bool
	HighTrajectory            bool // its shells take the high arc, where their weapon leaves that open

	Sight, Radar, Sonar        fixed.Num
	Eyes                       Eyes
	RadarJam, SonarJam         fixed.Num
	Stealth, TargetingUpgrade  bool
	CanCloak, StartsCloaked    bool
	CloakCost, CloakCostMoving fixed.Wide
	MinCloakDistance           fixed.Num

	CanReclaim, CanCapture, CanResurrect bool
	CanLoad, CantBeTransported           bool
	TransportCapacity, TransportSize     int32

	// Only Spring has these. Their zero values give the original's rules.
	Unreclaimable, Uncapturable     bool
	NoAssisting, NoRepairing        bool // of this builder
	Unassistable, Unrepairable      bool
	RepairSpeed                     int32 // work points a second, which mend as much as they would build
	SonarFindsStealth, SonarStealth bool
	Cones                           []Cone // by slot, if any weapon has one
	Mass                            int32
	TransportMass, MinTransportSize int32 // a TransportMass above 0 has footprints use up TransportCapacity
	LoadingRadius                   fixed.Num
	ReleasesHeld                    bool // its cargo outlives it
	RefusesEnemies                  bool // only allies may carry it
	Body                            Body
	Drag                            Drag
	ClimbRate                       fixed.Num // of an aircraft that is slow; 0 for 1
}

// MaxMounts is the most weapons that a unit can carry.
const MaxMounts = 16

// Mount is one weapon slot of a unit type.
type Mount struct {
	Weapon *Weapon    // nil for an empty slot
	Avoid  Categories // targets of last resort
	Only   Categories // if not empty, the only targets
	Master int32      `since:"3"` // 1 + the earlier slot whose target it takes, or 0
}

// Cone is the directions, on the level, in which a weapon can fire.
type Cone struct {
	Middle fixed.Angle // from the unit's heading
	Spread int32       // angle units to either side; 0 for all round
}

// Categories is a set of the category tags that some unit's targeting names.
type Categories uint64

// MoveClass says how much room a unit takes and which ground it can stand on.
// Slopes and depths are differences of the map's heights.
type MoveClass struct {
	FootprintX, FootprintZ       int32 // 1 to MaxFootprint
	MaxSlope, MaxWaterSlope      int32
	MinWaterDepth, MaxWaterDepth int32
	MaxRise                      fixed.Num // if positive, the most that a cell may rise over its width
}

// MaxFootprint is the most cells along one side of a unit or feature.
const MaxFootprint = 32

// Launcher is how a weapon is pointed.
type Launcher uint8

// The launchers.
const (
	NoLauncher Launcher = iota // never fires: a shield, or only a blast
	Turret                     // aimed by the script
	Vertical                   // readied by the script, fired straight up
	Hull                       // aimed by turning the unit
	Bay                        // dropped
)

// Flight is how a weapon's shots move.
type Flight uint8

// The flights.
const (
	Straight Flight = iota
	Propelled
	Ballistic
	Falling
	Instant
)

// Arc is which of its two arcs a shell takes.
type Arc uint8

// The arcs.
const (
	LowArc Arc = iota
	HighArc
	UnitsArc // as its unit's HighTrajectory says
)

// Weapon is a weapon type.
type Weapon struct {
	Index    int    // position in Game.Weapons
	Name     string // in lower case
	Launcher Launcher
	Flight   Flight

	Range, Coverage         fixed.Num
	AreaOfEffect            fixed.Num // a diameter
	EdgeEffectiveness       fixed.Num
	Velocity, StartVelocity fixed.Num // Velocity is positive unless the weapon never fires or is Falling
	Acceleration            fixed.Num
	TurnRate                int32 // angle units a tick

	Reload, Timer, FlightTime     int32 // 0 to 65535, as are the next two times
	Burst, BurstRate, RandomDecay int32
	Accuracy, SprayAngle          int32
	Tolerance, PitchTolerance     int32
	MinBarrelAngle                fixed.Angle
	EnergyPerShot, MetalPerShot   fixed.Wide

	Damage       fixed.Wide   `fractionSince:"3"` // the default, which features take; a negative one heals
	OtherDamages []fixed.Wide // what some victims take in its place
	damageOf     []uint16     // by Unit.Index, then for shields: 1 + an index into those, or 0

	Beam, Guidance, Tracks, TwoPhase, Cruise    bool
	BurnBlow, NoAutoRange, NoExplode            bool
	GroundBounce, UnitsOnly, WaterWeapon, ToAir bool
	Paralyzer, CommandFire, FireStarter         bool
	Stockpile, Targetable, Interceptor          bool

	StartSound, HitSound string // names in the game's folder of sounds, or ""

	// Only Spring has these. Their zero values give the original's rules.
	Amphibious                  bool // a water weapon that also works above water
	NotSubmerged                bool // a water weapon that does not fire from under water
	HurtsShooter                bool // with its blast
	NotAtGround                 bool
	ImpactOnly                  bool // it harms only what it strikes
	Shield                      Shield
	StoppedBy                   int32 // the shields whose Stops has one of these bits
	Arc                         Arc
	Gravity                     fixed.Num // wu a tick squared; 0 for the map's
	TargetKinds, InterceptKinds int32     // if an interceptor has bits here, it takes only shots that share one
	StunTicks                   int32     // the longest that a paralyser can leave a unit stunned
	Gunnery
}

// Model is a unit's piece tree. Vectors are in the script's space, in which the
// unit faces +Z: the file's X and Z are negated.
type Model struct {
	Pieces []Piece // a parent comes before its children
	Height fixed.Num
	Sphere Sphere `since:"3"` // zero unless the model is of a Spring mod
}

// Sphere is what Spring takes a model's size and middle to be.
type Sphere struct {
	Radius fixed.Num
	Middle fixed.Vec3
}

// Piece is one part of a model.
type Piece struct {
	Name   string     // in lower case
	Parent int        // -1 for the root
	Offset fixed.Vec3 // from the parent
	Center fixed.Vec3 // the middle of its vertices, from the piece's own origin
	Solid  bool       // it has at least three vertices or a text model's shape, so it starts visible
	Shape  Shape      `since:"3"`
}

// Shape is roughly what a piece looks like: a box with some of its edges cut off. It is only for drawing.
type Shape struct {
	Middle fixed.Vec3 // from the piece's own origin
	Size   fixed.Vec3 // zero for a piece that has nothing to draw
	Cuts   Cuts
}

// Cuts says how much of a box is empty along eight of its edges. Each is a slanting cut, in per cent of the two sides
// that meet there. The first four are the upright edges, at -X-Z, +X-Z, +X+Z and -X+Z. The rest are the top's edges,
// at -X, +X, -Z and +Z.
type Cuts [8]uint8

// FullCut goes through the middle of a box.
const FullCut = 100
