package site

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// This file says what one unit type can do to another.

// Harms reports whether a mount can damage anything.
func Harms(m defs.Mount) bool {
	return m.Shoots() &&
		(m.Weapon.Damage > 0 ||
			slices.ContainsFunc(m.Weapon.OtherDamages, func(damage fixed.Wide) bool { return damage > 0 }))
}

// Armed reports whether a type has a weapon that can damage anything.
func Armed(t *defs.Unit) bool { return slices.ContainsFunc(t.Mounts, Harms) }

// LandRange returns the longest range at which a type harms things on land
// without being told to, or 0 if it does not.
func LandRange(t *defs.Unit) fixed.Num {
	var longest fixed.Num
	for _, m := range t.Mounts {
		if w := m.Weapon; m.Shoots() && w.Damage > fixed.One && !w.ToAir && !w.IsTorpedo() &&
			!w.Paralyzer && !w.CommandFire && !w.Stockpile {
			longest = max(longest, w.Range)
		}
	}
	return longest
}

// Fits reports whether an empty transport may carry a type that drives.
func Fits(transport, cargo *defs.Unit) bool {
	return !cargo.CanFly && transport.WhyNotCarry(cargo) == ""
}
