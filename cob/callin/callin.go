// Package callin names the scripts that an engine starts. An engine finds them by their exact names.
package callin

import (
	"slices"
	"strconv"
)

// ID is a call-in of a unit as a whole.
type ID int

// The call-ins that the simulation makes.
const (
	Create ID = iota
	SetMaxReloadTime
	Activate
	Deactivate
	StartMoving
	StopMoving
	MoveRate1
	MoveRate2
	MoveRate3
	SetSFXOccupy
	RockUnit
	TargetCleared
	SweetSpot
	HitByWeapon
	TakeDamage
	Killed
	StartBuilding
	StopBuilding
	QueryNanoPiece
	QueryBuildInfo
	SetDirection
	SetSpeed
	QueryTransport
	BeginTransport
	EndTransport
	TransportPickup
	TransportDrop
	QueryLandingPad

	// Only Spring makes these.
	HitByWeaponID
	StartExtracting
	StartUnload
	MoveRate0

	Count ID = iota
)

var names = [Count]string{
	Create:           "Create",
	SetMaxReloadTime: "SetMaxReloadTime",
	Activate:         "Activate",
	Deactivate:       "Deactivate",
	StartMoving:      "StartMoving",
	StopMoving:       "StopMoving",
	MoveRate1:        "MoveRate1",
	MoveRate2:        "MoveRate2",
	MoveRate3:        "MoveRate3",
	SetSFXOccupy:     "setSFXoccupy",
	RockUnit:         "RockUnit",
	TargetCleared:    "TargetCleared",
	SweetSpot:        "SweetSpot",
	HitByWeapon:      "HitByWeapon",
	TakeDamage:       "TakeDamage",
	Killed:           "Killed",
	StartBuilding:    "StartBuilding",
	StopBuilding:     "StopBuilding",
	QueryNanoPiece:   "QueryNanoPiece",
	QueryBuildInfo:   "QueryBuildInfo",
	SetDirection:     "SetDirection",
	SetSpeed:         "SetSpeed",
	QueryTransport:   "QueryTransport",
	BeginTransport:   "BeginTransport",
	EndTransport:     "EndTransport",
	TransportPickup:  "TransportPickup",
	TransportDrop:    "TransportDrop",
	QueryLandingPad:  "QueryLandingPad",
	HitByWeaponID:    "HitByWeaponId",
	StartExtracting:  "Go",
	StartUnload:      "StartUnload",
	MoveRate0:        "MoveRate0",
}

// Name returns the name of the call-in's script.
func (c ID) Name() string { return names[c] }

// OfUnits lists the name of every [ID], and of the call-ins that Spring makes and the simulation does not.
func OfUnits() []string {
	return slices.Concat(names[:], []string{"Destroy", "Falling", "Landed", "QueryLandingPadCount"})
}

// Weapon is a call-in that each weapon slot has for itself.
type Weapon string

// The call-ins of a weapon.
const (
	Aim     Weapon = "Aim"
	AimFrom Weapon = "AimFrom"
	Query   Weapon = "Query"
	Fire    Weapon = "Fire"

	// Only Spring makes these.
	Shot         Weapon = "Shot"
	EndBurst     Weapon = "EndBurst"
	BlockShot    Weapon = "BlockShot"
	TargetWeight Weapon = "TargetWeight"
)

// OfWeapons lists every [Weapon].
func OfWeapons() []Weapon {
	return []Weapon{Aim, AimFrom, Query, Fire, Shot, EndBurst, BlockShot, TargetWeight}
}

// SpringOnly reports whether the original game lacks the call-in.
func (c Weapon) SpringOnly() bool { return c != Aim && c != AimFrom && c != Query && c != Fire }

// Names returns the names that the script of a slot may have, such as AimWeapon1 and AimPrimary for slot 0.
// If a file has several, the first counts.
func (c Weapon) Names(slot int) []string {
	number := strconv.Itoa(slot + 1)
	if c.SpringOnly() {
		return []string{string(c) + number}
	}
	list := []string{string(c) + "Weapon" + number}
	if ordinals := []string{"Primary", "Secondary", "Tertiary"}; slot < len(ordinals) {
		list = append(list, string(c)+ordinals[slot])
	}
	return list
}
