package defs

import (
	"math"
	"strings"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
)

// Spring has a class of projectile for each weapontype. This file gives each the
// launcher, flight and timers that come nearest under the original's rules.

const (
	// A beam that does not hit at once flies at least at this speed, which is as fast as a shot can fly
	// without stepping over a unit of two cells.
	beamVelocity = 2 * CellSize * fixed.One
	// A starburst missile that gives no turnrate turns by this much a tick.
	starburstTurnRate = 626
)

// springType returns the weapontype, in lower case, which older files leave to
// be inferred from the original's flags.
func springType(k keys) string {
	switch named := tdf.Canonical(k.text("weapontype")); {
	case named == "lightingcannon" && k.rules.inferredWeaponTypes: // an old spelling
		return "lightningcannon"
	case named != "":
		return named
	case k.flag("dropped"):
		return "aircraftbomb"
	case k.flag("vlaunch"):
		return "starburstlauncher"
	case k.flag("beamlaser"):
		return "beamlaser"
	case k.flag("isshield"):
		return "shield"
	case !k.rules.inferredWeaponTypes:
		return guessedType(k)
	}
	return inferredType(k)
}

// WeaponType returns the type of a Spring mod's weapon, spelled as Recoil does. It is "" for one that is not known.
func WeaponType(weapon *tdf.Section) string {
	const all = `AircraftBomb BeamLaser Cannon DGun EmgCannon Flame LaserCannon LightningCannon Melee MissileLauncher
		Rifle Shield StarburstLauncher TorpedoLauncher`
	kind := springType(keys{Section: weapon, rules: new(RulesetOf(LatestRevision, cob.Spring)), spring: true})
	for name := range strings.FieldsSeq(all) {
		if strings.EqualFold(name, kind) {
			return name
		}
	}
	return ""
}

// inferredType goes by how the original would draw the weapon, as Recoil does.
func inferredType(k keys) string {
	const bitmap, flame, lightning, emgColour = 4, 5, 7, 2
	switch drawn := k.integer("rendertype", 0, 0, math.MaxInt32); {
	case k.flag("waterweapon"):
		return "torpedolauncher"
	case strings.Contains(k.Name, "disintegrator"):
		return "dgun"
	case !k.flag("lineofsight"):
		return "cannon"
	case drawn == lightning:
		return "lightningcannon"
	case k.flag("beamweapon") || strings.Contains(tdf.Canonical(k.text("model")), "laser"):
		return "lasercannon"
	case k.flag("smoketrail"):
		return "missilelauncher"
	case drawn == bitmap && k.integer("color", 0, 0, math.MaxInt32) == emgColour:
		return "emgcannon"
	case drawn == flame:
		return "flame"
	}
	return "cannon"
}

// guessedType goes by how the original would move the weapon's shots.
func guessedType(k keys) string {
	motor := k.flag("selfprop") || k.flag("smoketrail") ||
		k.has("model") && (k.has("weaponacceleration") || k.has("turnrate") || k.flag("tracks"))
	switch {
	case k.flag("waterweapon") && !k.flag("ballistic"):
		return "torpedolauncher"
	case !k.flag("lineofsight") && !k.flag("selfprop"):
		return "cannon"
	case k.flag("beamweapon") || strings.Contains(tdf.Canonical(k.Value("model")), "laser"):
		return "lasercannon"
	case motor:
		return "missilelauncher"
	}
	return "emgcannon"
}

func springFamily(w *Weapon, k keys) {
	w.Launcher = choose(k.flag("turret"), Turret, Hull)
	kind := springType(k)
	switch kind {
	case "shield", "noweapon":
		w.Launcher = NoLauncher
	case "aircraftbomb":
		w.Launcher, w.Flight = Bay, Falling
	case "starburstlauncher":
		w.Launcher = Vertical
		w.Flight = Propelled
		w.TwoPhase = true
		w.Guidance = true
		if w.TurnRate == 0 {
			w.TurnRate = starburstTurnRate
		}
	case "missilelauncher", "torpedolauncher":
		w.Flight, w.TwoPhase = Propelled, false
		w.Guidance = w.Guidance || w.Tracks
		w.WaterWeapon = k.flagOr("waterweapon", kind == "torpedolauncher")
	case "beamlaser", "lightningcannon", "rifle", "melee":
		w.Beam = true
		w.Velocity = max(w.Velocity, beamVelocity)
		w.StartVelocity = 0
		w.Acceleration = 0
	case "lasercannon":
		w.Beam = true
	case "dgun":
		w.NoExplode = true
	case "emgcannon", "flame":
	case "cannon":
		w.Flight = Ballistic
	default:
		k.Warn(k.At("weapontype"), "weapontype %.40q is not known; treating it as a Cannon",
			k.Value("weapontype"))
		w.Flight = Ballistic
	}
	if k.rules.amphibiousWeapons {
		torpedo := kind == "torpedolauncher"
		w.WaterWeapon = w.WaterWeapon || torpedo
		w.Amphibious = w.WaterWeapon && (!torpedo || k.flag("submissile"))
		w.NotSubmerged = w.WaterWeapon && !k.flagOr("firesubmersed", true)
	}
	if w.Flight != Propelled && w.Velocity > 0 {
		w.StartVelocity, w.Acceleration = 0, 0 // only a motor uses them
	}
}

// springTimes needs the final velocity.
func springTimes(w *Weapon, k keys) {
	if !k.has("reloadtime") {
		w.Reload = ticksPerSecond
	}
	if w.Stockpile && k.has("stockpiletime") {
		w.Reload = k.ticks("stockpiletime")
	}
	inSalvos := k.rules.RecoilGunnery && w.Launcher != Bay // the burst rate also parts one salvo from the next
	if (w.Burst > 1 || inSalvos) && !k.has("burstrate") {
		w.BurstRate = ticksPerSecond / 10
	}
	if w.Launcher == Bay && k.rules.RecoilGunnery && k.flag("manualbombsettings") {
		stickFromReload(w)
		k.overruled("burst", int64(w.Burst), 1, 1)
		k.overruled("burstrate", int64(w.BurstRate), ticksPerSecond, 1)
		k.overruled("reloadtime", int64(w.Reload), ticksPerSecond, 1)
	}
	switch pellets := k.integer("projectiles", 1, 0, maxBurst); {
	case pellets <= 1, inSalvos: // a salvo has pellets of its own
	case w.Burst <= 1:
		w.Burst, w.BurstRate = pellets, 0
	case k.recoil:
		w.Burst, w.BurstRate = min(w.Burst*pellets, maxBurst), w.BurstRate/pellets
	}
	// In Spring flighttime is how long a motor burns, and weapontimer only how
	// long a starburst missile climbs.
	w.NoAutoRange = w.Flight == Propelled
	switch burn := max(w.FlightTime, ticksToCover(w)); {
	case w.Flight != Propelled:
		w.Timer, w.FlightTime = 0, 0
	case w.TwoPhase:
		w.Timer, w.FlightTime = max(w.Timer, 1), burn
	default:
		w.Timer, w.FlightTime = burn, 0
	}
}

// stickFromReload reads a bomb's reload as the original does, as the time between the bombs of one pass.
func stickFromReload(w *Weapon) {
	const slowestRate, slowestPair, betweenSticks = ticksPerSecond / 5, 2 * ticksPerSecond / 5, 5 * ticksPerSecond
	if w.Reload >= ticksPerSecond/2 {
		w.Burst, w.BurstRate = 2, min(w.Reload, slowestPair)
		return
	}
	w.BurstRate = clamp(w.Reload, 1, slowestRate)
	w.Burst, w.Reload = ticksPerSecond/w.BurstRate+1, betweenSticks
}

// ticksToCover bounds how long a motor needs for its range and a quarter: the
// time at top speed, and half the time that it takes to get there.
func ticksToCover(w *Weapon) int32 {
	top, spool := int64(w.Velocity), int64(0)
	if w.Acceleration > 0 {
		spool = max(top-int64(w.StartVelocity), 0) / int64(w.Acceleration) / 2
	} else if w.StartVelocity > 0 {
		top = min(top, int64(w.StartVelocity))
	}
	return int32(min(int64(w.Range)*5/4/max(top, 1)+spool+1, maxSeconds*ticksPerSecond))
}
