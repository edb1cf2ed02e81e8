package defs

import (
	"math"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
)

const (
	defaultVelocity   = 300   // wu a second, for a weapon that gives none
	defaultBarrelDrop = -2048 // -11.25 degrees
)

func (c *compiler) readWeapon(w *Weapon, k keys) {
	k.spring = k.spring || k.has("weapontype")
	readWeaponNumbers(w, k)
	readWeaponFlags(w, k)
	c.readDamage(w, k)
	w.StartSound, w.HitSound = k.text("soundstart"), k.text(k.alias("soundhit", "soundhitdry"))
	if k.spring {
		springFamily(w, k)
	} else {
		originalFamily(w, k)
	}
	if w.Velocity == 0 {
		w.Velocity = w.StartVelocity
	}
	if w.Velocity == 0 && w.Launcher != NoLauncher && w.Flight != Falling {
		w.Velocity = defaultVelocity * fixed.One / ticksPerSecond
		c.guessed[w] = true
	}
	if k.spring {
		springTimes(w, k)
	}
	if k.recoil {
		c.readSpringWeapon(w, k)
	}
	if k.rules.RecoilGunnery {
		readGunnery(w, k)
	}
}

func readWeaponNumbers(w *Weapon, k keys) {
	speed := func(key string) fixed.Num { return k.rate(key, maxShotRate, ticksPerSecond) }
	angle := func(key string, absent int64) int32 { return k.integer(key, absent, 0, maxAngle) }

	// A range past the bound already covers every map, so it needs no warning.
	w.Range = fixed.FromInt(min(k.integer("range", k.orInRecoil(maxRange, 10), 0, math.MaxInt32), maxRange))
	w.Coverage = k.length("coverage", 0, maxRange)
	w.AreaOfEffect = k.length(k.alias("areaofeffect", "damageareaofeffect"), k.inSpring(8), maxBlast)
	w.EdgeEffectiveness = k.factor("edgeeffectiveness", 0)
	w.Velocity, w.StartVelocity = speed(k.alias("weaponvelocity", "maxvelocity")), speed("startvelocity")
	w.Acceleration = k.rate(k.alias("weaponacceleration", "acceleration"),
		maxShotRate*ticksPerSecond, ticksPerSecond*ticksPerSecond)
	w.TurnRate = int32(k.scaled("turnrate", 0, 0, maxTurnRate*ticksPerSecond, 1, ticksPerSecond))

	w.Reload = k.ticks("reloadtime")
	w.Timer = k.ticks("weapontimer")
	w.FlightTime = k.ticks("flighttime")
	w.Burst = k.integer("burst", 0, 0, maxBurst)
	w.BurstRate, w.RandomDecay = k.ticks("burstrate"), k.ticks("randomdecay")
	w.Accuracy, w.SprayAngle = angle("accuracy", 0), angle("sprayangle", 0)
	w.Tolerance, w.PitchTolerance = angle("tolerance", k.inSpring(3000)), angle("pitchtolerance", 0)
	drop := int64(defaultBarrelDrop)
	if k.spring || k.has("minbarrelangle") { // Spring's guns dip as far as they must
		drop = k.scaled("minbarrelangle", -89, -90, 90, maxAngle+1, 360)
	}
	w.MinBarrelAngle = fixed.Angle(drop)
	w.EnergyPerShot = k.amount("energypershot", 0, maxCost)
	w.MetalPerShot = k.amount("metalpershot", 0, maxCost)
}

func readWeaponFlags(w *Weapon, k keys) {
	w.Beam = k.flag("beamweapon")
	w.Guidance, w.Tracks = k.flag("guidance"), k.flag("tracks")
	w.TwoPhase, w.Cruise = k.flag("twophase"), k.flag("cruise")
	w.BurnBlow = k.flag("burnblow")
	w.NoAutoRange = k.flag("noautorange")
	w.NoExplode = k.flag("noexplode")
	w.GroundBounce, w.UnitsOnly = k.flag("groundbounce"), k.flag("unitsonly")
	w.WaterWeapon, w.ToAir = k.flag("waterweapon"), k.flag("toairweapon")
	w.Paralyzer, w.CommandFire = k.flag("paralyzer"), k.flag(k.either("commandfire", "manualfire"))
	w.FireStarter = k.integer("firestarter", 0, math.MinInt32, math.MaxInt32) != 0
	w.Stockpile = k.flag("stockpile")
	w.Targetable = k.flag("targetable")
	w.Interceptor = k.flag("interceptor")
}

// originalFamily picks the launcher and the flight by the first flag of each that is set.
func originalFamily(w *Weapon, k keys) {
	propelled, straight, dropped := k.flag("selfprop"), k.flag("lineofsight"), k.flag("dropped")
	switch {
	case k.flag("turret"):
		w.Launcher = Turret
	case k.flag("vlaunch"):
		w.Launcher = Vertical
	case straight || propelled:
		w.Launcher = Hull
	case dropped:
		w.Launcher = Bay
	}
	switch {
	case propelled:
		w.Flight = Propelled
	case straight:
		w.Flight = Straight
	case k.flag("ballistic"):
		w.Flight = Ballistic
	case dropped:
		w.Flight = Falling
	}
}

// readArmor puts each unit in the first group, by name, that lists it.
func (c *compiler) readArmor() {
	groupOf := make([]string, len(c.game.Units))
	for _, group := range c.Tables[ArmorTable] {
		members := []int{}
		for _, member := range group.Fields {
			p := group.PlaceOf(&member)
			switch u := c.game.Unit(tdf.Canonical(member.Key)); {
			case u == nil:
				c.Undefined(p, "unit", member.Key, c.Tables[UnitTable])
			case groupOf[u.Index] != "":
				c.Warn(p, "unit %q is already in armour group %q; leaving it there", u.Name, groupOf[u.Index])
			default:
				groupOf[u.Index] = group.Name
				members = append(members, u.Index)
			}
		}
		c.members[group.Name] = members
	}
}

// damageReader returns the function that reads an entry of a weapon's [DAMAGE].
func damageReader(w *Weapon, k keys) func(key string, absent int64) fixed.Wide {
	table := k.within("damage")
	if k.rules.RecoilDamage {
		if w.Paralyzer {
			w.StunTicks = k.integer("paralyzetime", 10, 0, maxSeconds) * ticksPerSecond
			w.Paralyzer = w.StunTicks > 0
		}
		return func(key string, absent int64) fixed.Wide {
			return table.amountOr(key, fixed.Wide(absent)*fixed.One, -maxHealth, maxHealth)
		}
	}
	limit := fixed.Wide(maxHealth)
	if stun := k.ticks("paralyzetime"); w.Paralyzer && stun > 0 {
		limit = fixed.Wide(stun) // a paralyser's damage is the length of its stun
	}
	return func(key string, absent int64) fixed.Wide {
		return min(table.quantity(key, absent, maxHealth), limit*fixed.One)
	}
}

// setDamage gives some victims another damage than the default.
func (c *compiler) setDamage(w *Weapon, damage fixed.Wide, victims ...int) {
	if w.damageOf == nil && damage == w.Damage {
		return
	}
	if w.damageOf == nil {
		w.damageOf = make([]uint16, len(c.game.Units)+len(c.shieldArmours))
	}
	w.OtherDamages = append(w.OtherDamages, damage)
	for _, victim := range victims {
		w.damageOf[victim] = uint16(len(w.OtherDamages))
	}
}

// readDamage reads [DAMAGE], in which a unit's own entry beats its group's.
func (c *compiler) readDamage(w *Weapon, k keys) {
	amount := damageReader(w, k)
	w.Damage = amount("default", k.orInRecoil(0, 1))
	k = k.within("damage")
	if k.Section == nil {
		return
	}
	for _, f := range k.Fields {
		if members := c.members[f.Key]; len(members) > 0 && f.Key != "default" {
			c.setDamage(w, amount(f.Key, 0), members...)
		}
	}
	for _, f := range k.Fields {
		switch u := c.game.Unit(tdf.Canonical(f.Key)); {
		case u != nil && c.rules.damageNamesUnits:
			c.setDamage(w, amount(f.Key, 0), u.Index)
		case f.Key == "default" || c.members[f.Key] != nil:
		case c.rules.damageNamesUnits:
			c.Undefined(k.At(f.Key), "unit or armour group", f.Key, c.victims)
		default:
			c.Undefined(k.At(f.Key), "armour group", f.Key, c.victims)
		}
	}
}
