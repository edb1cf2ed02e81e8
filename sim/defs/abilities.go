package defs

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed"
)

// This file has the rules that follow from definitions alone, which the simulation shares with
// whatever plays it.

// Suits reports whether the class can cross a cell, going by its slope and its
// depth alone. low and high are the heights of the cell's lowest and highest
// corners.
func (c MoveClass) Suits(low, high, seaLevel int32) bool {
	steepest := c.MaxSlope
	if low < seaLevel {
		steepest = c.MaxWaterSlope
	}
	tooSteep := high-low > steepest
	tooDeep := low < seaLevel-c.MaxWaterDepth
	tooShallow := high > seaLevel-c.MinWaterDepth
	return !tooSteep && !tooDeep && !tooShallow
}

// Half returns half the size of the class's footprint.
func (c MoveClass) Half() fixed.Vec2 {
	return fixed.Vec2{X: fixed.FromInt(c.FootprintX * CellSize / 2), Z: fixed.FromInt(c.FootprintZ * CellSize / 2)}
}

// Anchor returns the first column or row of a unit's footprint, given its position and its
// [MoveClass.Half] along that axis.
func Anchor(middle, half fixed.Num) int32 {
	const halfCell, fractionBits = CellSize * fixed.One / 2, 16
	return int32((middle + halfCell - half) >> (fractionBits + CellBits))
}

// HasWeapon reports whether any of a type's weapons passes a test.
func (u *Unit) HasWeapon(test func(*Weapon) bool) bool {
	return slices.ContainsFunc(u.Mounts, func(m Mount) bool { return m.Weapon != nil && test(m.Weapon) })
}

// Shoots reports whether the mount has a weapon that can shoot at units or the ground.
func (m Mount) Shoots() bool {
	return m.Weapon != nil && m.Weapon.Launcher != NoLauncher && !m.Weapon.Interceptor
}

// Accepts reports whether the mount may shoot at a type, going by its categories and whether it is in the air.
func (m Mount) Accepts(target *Unit, airborne bool) bool {
	return (m.Only == 0 || m.Only&target.Categories != 0) && (airborne || !m.Weapon.ToAir)
}

// DamageFor returns what a hit does to a type, before veterancy and armour.
func (w *Weapon) DamageFor(target *Unit) int32 {
	if w.DamageTo != nil {
		return w.DamageTo[target.Index]
	}
	return w.Damage
}

// IsTorpedo reports whether the weapon works in water alone.
func (w *Weapon) IsTorpedo() bool { return w.WaterWeapon && !w.Amphibious }

// Floats reports whether a unit of the type rides on the water, and not on the sea bed.
func (u *Unit) Floats() bool { return u.Floater || u.Mobile && !u.CanFly && u.Class.MinWaterDepth > 0 }

// Ground returns the type's class, with what its flags say about where it can stand. For an aircraft,
// that is where it can land.
func (u *Unit) Ground() MoveClass {
	const unlimited = 10_000
	c := u.Class
	if c.MinWaterDepth <= 0 {
		c.MinWaterDepth = -unlimited
	}
	switch {
	case u.Mobile && u.CanFly:
		c.MinWaterDepth, c.MaxWaterDepth = -unlimited, 0
	case u.Mobile && (u.CanHover || u.Floats()):
		c.MaxWaterDepth, c.MaxWaterSlope = unlimited, unlimited
	}
	return c
}

// WhyNotCarry says why an empty transport of this type cannot take a unit of another, or gives "".
func (u *Unit) WhyNotCarry(cargo *Unit) string {
	hasMassLimit := u.TransportMass != 0
	switch {
	case !u.CanLoad:
		return "it is not a transport"
	case !cargo.Mobile || cargo.CantBeTransported:
		return "the target cannot be carried"
	case cargo.Class.FootprintX > u.TransportSize:
		return "the target is too big"
	case cargo.Ground().MinWaterDepth > 0 && (!u.Mobile || !u.CanFly):
		return "only aircraft carry ships"
	case hasMassLimit && cargo.Class.FootprintX < u.MinTransportSize:
		return "the target is too small"
	case hasMassLimit && cargo.Mass > u.TransportMass:
		return "the target is too heavy"
	}
	return ""
}
