// Package order defines the orders that players give, which are the only input
// of the simulation, with their validation and their binary and JSON forms.
package order

import "github.com/kbot-replay/kbot-replay/fixed"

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

	Team int8 // the winner, or [Draw]
}
