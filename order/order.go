// Package order defines the orders that players give, which are the only input
// of the simulation, with their validation and their binary and JSON forms.
package order

import "github.com/kbot-replay/kbot-replay/fixed"

// Kind says what an order asks for. Kinds below 64 have kbot's numbers.
type Kind uint8

// The kinds of order, each with the fields of [Order] that it reads. Kinds that
// take Queued go to the back of the unit's queue when it is set, and replace
// the queue when it is not.
const (
	Move   Kind = 1 // UnitIDs go to Target; a factory's products do. Queued.
	Attack Kind = 2 // UnitIDs pursue and shoot TargetUnit, or else shell Target. Queued.
	Stop   Kind = 3 // UnitIDs drop their orders and targets.
	Fire   Kind = 4 // UnitID shoots weapon Slot once at TargetUnit, or else at Target.
	Spawn  Kind = 5 // A finished unit of type Name appears at SpawnAt with Heading, for Side.
	Remove Kind = 6 // UnitID vanishes without a blast or a wreck.
	// UnitID builds Name at Target, a factory builds Count of Name, or it assists or repairs TargetUnit. Queued.
	Build        Kind = 7
	Patrol       Kind = 8  // UnitIDs go to and fro between where they are and Target, fighting on the way. Queued.
	Stance       Kind = 9  // UnitIDs take MoveMode and FireMode.
	SelfDestruct Kind = 10 // UnitIDs start their countdown, or cancel it.
	Load         Kind = 11 // The transports UnitIDs pick up TargetUnit. Queued.
	Unload       Kind = 12 // The transports UnitIDs set their cargo down at Target. Queued.
	Capture      Kind = 13 // UnitIDs capture TargetUnit. Queued.
	Reclaim      Kind = 14 // UnitIDs reclaim TargetUnit, or else the feature at Target. Queued.
	Cloak        Kind = 15 // UnitIDs switch their cloak on, or off again.
	Kamikaze     Kind = 16 // UnitIDs run at TargetUnit, or else at Target, and blow up. Queued.
	Share        Kind = 17 // Side ShareFrom gives ShareMetal and ShareEnergy to side ShareTo.
	Unbuild      Kind = 18 // The factory UnitID drops Count of Name from its queue, last first.

	Guard      Kind = 64 // UnitIDs follow, defend and assist TargetUnit. Queued.
	Resurrect  Kind = 65 // UnitIDs raise the wreck at Target. Queued.
	Activate   Kind = 66 // UnitIDs switch on.
	Deactivate Kind = 67 // UnitIDs switch off.
	Stockpile  Kind = 68 // UnitIDs make Count more rounds for their stockpile weapons.
)

// MoveMode says how far a unit goes after an enemy without being told to.
type MoveMode uint8

// The move modes.
const (
	HoldPosition MoveMode = iota // never pursues
	Manoeuvre                    // pursues as far as its leash, then walks back
	Roam                         // pursues without limit
)

// FireMode says when a unit shoots without being told to.
type FireMode uint8

// The fire modes.
const (
	HoldFire   FireMode = iota // never
	ReturnFire                 // at whoever hits it
	FireAtWill                 // at any enemy in sight
)

// Order is one instruction from a player. Its [Kind] says which fields count.
type Order struct {
	Kind       Kind
	UnitIDs    []uint32
	UnitID     uint32
	Target     fixed.Vec2
	TargetUnit uint32 // 0 for none: unit ids start at 1
	Queued     bool
	Slot       uint8  // a weapon, counted from 0
	Count      uint16 // 0 counts as 1
	Name       string // a unit type, in any letter case
	SpawnAt    fixed.Vec2
	Heading    fixed.Angle // 0 faces -Z
	Side       uint8
	MoveMode   MoveMode
	FireMode   FireMode

	ShareFrom, ShareTo      uint8
	ShareMetal, ShareEnergy fixed.Wide
}
