package defs

import (
	"math"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
)

// shieldBits gives the bit by which shields know each type of weapon.
var shieldBits = map[string]int64{
	"cannon": 1, "emgcannon": 1, "lasercannon": 2, "beamlaser": 2, "missilelauncher": 4, "starburstlauncher": 4,
	"aircraftbomb": 8, "flame": 16, "torpedolauncher": 32, "lightningcannon": 64, "rifle": 128, "melee": 256,
}

// shieldKey finds a key in the table [shield], or else under its older name.
func (k keys) shieldKey(name string) (keys, string) {
	switch table := k.within("shield"); {
	case table.has(name):
		return table, name
	case name == "smart", name == "exterior":
		return k, name + "shield"
	}
	return k, "shield" + name
}

func (c *compiler) readShield(s *Shield, k keys) {
	whole := func(name string, hi int64) int32 {
		from, key := k.shieldKey(name)
		return from.integer(key, 0, 0, hi)
	}
	amount := func(name string, hi int64) fixed.Wide {
		from, key := k.shieldKey(name)
		return from.quantity(key, 0, hi)
	}
	flag := func(name string) bool {
		from, key := k.shieldKey(name)
		return from.flag(key)
	}
	s.Radius = fixed.FromInt(whole("radius", maxBlast))
	s.Stops = whole("intercepttype", math.MaxInt32)
	s.Power = amount("power", maxHealth)
	s.Recharge = amount("powerregen", maxHealth)
	s.RechargeEnergy = amount("powerregenenergy", maxRate)
	if !k.rules.RecoilShields {
		return
	}
	s.StartingPower = amount("startingpower", maxHealth)
	s.EnergyUse = amount("energyuse", maxRate)
	s.RechargeDelay = k.ticks("rechargedelay")
	s.Smart = flag("smart")
	s.Exterior = flag("exterior")
	s.Repulses = flag("repulser")
	s.Force = min(amount("force", maxRate), MaxSize*fixed.One).Narrow()
	s.MaxSpeed = min(amount("maxspeed", maxRate), MaxSize*fixed.One).Narrow()
	s.armour = c.shieldArmours[k.shieldArmour()]
}

func (k keys) shieldArmour() string {
	from, key := k.shieldKey("armortype")
	return tdf.Canonical(from.text(key))
}

// enrolShields gives each armour group that a shield is in one more member, which stands for all its shields.
func (c *compiler) enrolShields() {
	for _, s := range c.Tables[WeaponTable] {
		group := c.keys(s).shieldArmour()
		if c.members[group] != nil && c.shieldArmours[group] == 0 && len(c.shieldArmours) < maxUnits {
			c.shieldArmours[group] = len(c.game.Units) + len(c.shieldArmours)
			c.members[group] = append(c.members[group], c.shieldArmours[group])
		}
	}
}
