package sim

import (
	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
)

// These structs are the whole state, with the script rows of package cob. A
// field added here is hashed, saved, restored and diffed with no further work.
// A reference may name a row that is gone, so every reader looks it up.

// global is the one row of the world table.
type global struct {
	ID             uint32
	Tick           uint32
	NextUnit       uint32 // ids count up and are never reused
	NextProjectile uint32
	NextFeature    uint32
	ScriptRng      cob.RNG
	CombatRng      cob.RNG
	WeatherRng     cob.RNG
	RouteTurn      uint32 // the first unit id that the route budget is offered to
	WindDeadline   uint32
	WindSpeed      int32
	Shower         fixed.Vec2 // the middle of the latest shower of meteors
	WindHeading    fixed.Angle
	Over           bool
	Winner         int8 // a team, or -1
}

type side struct {
	ID            uint32
	Standing      standing
	Shots, Losses uint32
	Metal, Energy Resource
}

type unit struct {
	ID       uint32
	Type     uint16
	Side     uint8
	Fate     fate
	Pos      fixed.Vec3 `state:"inline"`
	Heading  fixed.Angle
	Pitch    fixed.Angle
	Speed    fixed.Num
	Vel      fixed.Vec3 // the last tick's displacement
	Health   int32
	WorkLeft int32 // 0 once it is finished

	Goal     fixed.Vec2
	Reach    fixed.Num  // how near to Goal is near enough
	From     fixed.Vec2 // where the present leg of the route began
	TopSpeed fixed.Num
	Altitude fixed.Num // the height above ground that an aircraft seeks

	Carrier  uint32 `state:"ref=unit"`
	Job      uint32 `state:"ref=unit"` // what it builds or repairs
	Attacker uint32 `state:"ref=unit"` // the last to hit it

	Closest  uint16 // the least distance so far to the next corner, in wu
	Kills    uint16
	Stun     uint16 // ticks
	StunBank uint16 // a further stun that follows this one
	Fuse     uint16 // ticks to self-destruction, or 0
	Exposed  uint16 // ticks for which it cannot cloak
	Neglect  uint16 // ticks since its order last made progress
	Seen     uint16 `state:"bits"` // by team
	Detected uint16 `state:"bits"` // by team, on radar or sonar
	Tracked  uint16 `state:"bits"` // by team, well enough to shoot at

	Travel   travel
	Bumps    uint8 // ticks blocked since progress was last reviewed
	Stalls   uint8 // reviews in a row that found no progress
	Gear     uint8 // the speed tier that its script was last told, 0 at rest
	Medium   uint8 // the degree of immersion that its script was last told
	MoveMode order.MoveMode
	FireMode order.FireMode
	Sampled  uint8 // its health in percent, up to a second ago

	Squeezing bool // it may pass through allies
	Airborne  bool
	Strafing  bool // it faces its target, not its goal
	Active    bool
	Working   bool // its script has been told to start building
	InStance  bool
	Busy      bool
	YardOpen  bool
	BuggerOff bool
	Armored   bool
	CloakOn   bool // it is meant to be cloaked
	Cloaked   bool

	Untended uint16 // ticks since a builder attended to its frame
	Leeway   uint16 // ticks that it goes on between two looks at its route; 0 unless it is on course
}

// weapon is one mount of a unit; Slot is the mount's number.
type weapon struct {
	Owner   uint32
	Slot    uint16
	Aim     aim
	Lock    lock
	Target  uint32
	Ground  fixed.Vec2
	Heading fixed.Angle // of the last aim, relative to the hull
	Pitch   fixed.Angle
	Reload  int32  // ticks; for a stockpile, the work done on the next round
	Ticket  uint16 // counts aims, to tell the latest script's answer from an older one's
	Rounds  uint8
	Wanted  uint8 // rounds still to make
}

// condition is what Recoil's rules of damage keep of a unit. Under other rules a unit has none.
type condition struct {
	Owner      uint32
	Slot       uint16
	Scratch    fixed.Num  // the fraction of a hit point by which its health is less than Health
	HurtAt     uint32     // a tick
	FlankedAt  uint32     // the tick of the last hit that shifted Front
	Front      fixed.Vec3 // the direction from which it takes the least damage
	Paralysis  fixed.Wide
	Experience fixed.Wide // in percent
}

// gun is what Recoil's gunnery keeps of a mount, beside its weapon row. Under other rules a mount has none.
type gun struct {
	Owner       uint32
	Slot        uint16
	Left        uint16     // shots of the salvo
	Next        uint32     // the first tick on which it may shoot again, or a shield recharge
	Target      uint32     // of the salvo
	Aim         fixed.Vec3 // of the salvo
	Error       fixed.Vec3 // of the salvo's direction
	Stray       fixed.Vec3 // the way in which its aim is off, for a target that moves or is only on radar
	LeadError   fixed.Num  // as a share of the right lead
	ShieldPower fixed.Wide
	Blocked     bool // something was in its line of fire
}

// command is an entry in a unit's queue; slot 0 is the one being carried out.
type command struct {
	Owner  uint32
	Slot   uint16
	Task   task
	Stage  uint8 // how far the task has come; each task has its own stages
	At     fixed.Vec2
	Target uint32 // a unit or, to salvage or resurrect, a feature
	Timer  int32  // see the accessors in tasks.go
	Detail uint16 // the type to build, or the weapon to fire
	Tries  uint8
	Auto   bool // the unit thought of it itself
}

// waypoint is a point of a ground unit's route. Slot 0 is the far end, so the
// next point is the last row.
type waypoint struct {
	Owner uint32
	Slot  uint16
	Role  role
	At    fixed.Vec2 `state:"inline"`
}

// batch is an entry in a factory's queue.
type batch struct {
	Owner uint32
	Slot  uint16
	Type  uint16
	Count uint32
}

// passenger is a unit on a transport or a repair pad.
type passenger struct {
	Owner uint32
	Slot  uint16
	Piece int16
	Unit  uint32 `state:"ref=unit"`
}

// account is what a unit owes of one resource, which is its Slot.
type account struct {
	Owner   uint32
	Slot    uint16
	Overdue uint16     // settlements in a row that left a debt
	Bill    fixed.Wide // run up since the last settlement
	Debt    fixed.Wide
}

type projectile struct {
	ID      uint32
	Weapon  uint16
	Side    uint8
	Stage   stage
	Shooter uint32     `state:"ref=unit"`
	Target  uint32     // a unit or, for an interceptor, a projectile
	Pos     fixed.Vec3 `state:"inline"`
	Vel     fixed.Vec3
	Aim     fixed.Vec3
	Speed   fixed.Num
	Heading fixed.Angle
	Pitch   fixed.Angle
	Expires uint32      // a tick, or 0 for never; an emitter's next release
	Copies  uint16      // that an emitter has yet to release
	Spray   fixed.Angle // the next copy's error
}

type feature struct {
	ID      uint32
	Type    uint16
	Remains uint16 // 1 + the type of the unit whose wreck it is, or 0
	CellX   int16  // of its north-west corner
	CellZ   int16
	Y       fixed.Num
	Health  int32
	Scratch fixed.Num // as in a condition
	Burning int32     // ticks until the fire has consumed it, or 0
}

// fault is a mistake of a unit type's script. Its ID is 100 times the type, plus a number from 0.
type fault struct {
	ID     uint32
	Cause  cause
	Detail int32 // the instruction, or the port
	Count  int32
	Tick   uint32 // of the first time
	Unit   uint32 `state:"ref=unit"` // the first to make it
}

// strip is a line of 32 tiles from west to east, as one team has explored it. See stripID.
type strip struct {
	ID    uint32
	Tiles uint32 `state:"bits"` // the lowest is the westernmost
}
