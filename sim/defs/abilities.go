package defs

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed"
)

// This file has the rules that follow from definitions alone, which the simulation shares with
// whatever plays it.

// unlimited is a depth or a slope that no map has.
const unlimited = 10_000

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

// Climbs reports whether a cell is within the class's MaxRise. A cell is two triangles, of which the steeper counts.
func (c MoveClass) Climbs(m *Map, x, z int32) bool {
	if c.MaxRise == 0 {
		return true
	}
	nw, ne, sw, se := m.Corners(x, z)
	if c.MaxWaterSlope == unlimited && int32(min(nw, ne, sw, se)) < m.SeaLevel {
		return true
	}
	rise := func(from, to uint8) fixed.Num { return fixed.FromInt(int32(to) - int32(from)) }
	northWest, southEast := fixed.Vec2{X: rise(nw, ne), Z: rise(nw, sw)}, fixed.Vec2{X: rise(sw, se), Z: rise(ne, se)}
	return northWest.Within(c.MaxRise) && southEast.Within(c.MaxRise)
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
func (w *Weapon) DamageFor(target *Unit) fixed.Wide { return w.damageTo(target.Index) }

// DamageForShield returns the power that it takes a shield to stop a shot.
func (w *Weapon) DamageForShield(s *Shield) fixed.Wide {
	if s.armour == 0 {
		return w.Damage
	}
	return w.damageTo(s.armour)
}

func (w *Weapon) damageTo(victim int) fixed.Wide {
	if w.damageOf == nil || w.damageOf[victim] == 0 {
		return w.Damage
	}
	return w.OtherDamages[w.damageOf[victim]-1]
}

// Sphere returns that of the type's model or, if that has none, the sphere round its box.
func (u *Unit) Sphere() Sphere {
	if u.Model.Sphere.Radius > 0 {
		return u.Model.Sphere
	}
	middle := fixed.Vec3{Y: u.Model.Height / 2}
	return Sphere{u.Class.Half().At(middle.Y).Len(), middle}
}

// IsTorpedo reports whether the weapon works in water alone.
func (w *Weapon) IsTorpedo() bool { return w.WaterWeapon && !w.Amphibious }

// Floats reports whether a unit of the type rides on the water, and not on the sea bed.
func (u *Unit) Floats() bool { return u.Floater || u.Mobile && !u.CanFly && u.Class.MinWaterDepth > 0 }

// Ground returns the type's class, with what its flags say about where it can stand. For an aircraft,
// that is where it can land.
func (u *Unit) Ground() MoveClass {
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
