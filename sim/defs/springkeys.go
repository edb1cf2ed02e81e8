package defs

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
)

// This file has the keys that only Spring has: those that are read, and those that are ignored.

func readSpringUnit(u *Unit, k keys) {
	const maxMass, usualLoad, usualRadius, kamikazeMargin = 1_000_000, 100_000, 220, 25 * fixed.One
	u.AutoHeal = k.integer("autoheal", 0, 0, maxRate)
	u.IsFeature = k.flag("isfeature")
	u.UnitLimit = k.integer(k.either("maxthisunit", "unitrestricted"), 0, 0, math.MaxInt32)
	u.MetalUse = k.amount(k.either("metalupkeep", "metaluse"), -maxRate, maxRate)
	u.HighTrajectory = k.integer("hightrajectory", 0, 0, 2) == 1
	if u.KamikazeDistance > 0 {
		u.KamikazeDistance += kamikazeMargin
	}
	u.Unreclaimable = !k.flagOr("reclaimable", true)
	u.Uncapturable = !k.flagOr("capturable", true)

	u.Unassistable = !k.flagOr("canbeassisted", true)
	u.Unrepairable = !k.flagOr("repairable", true)
	if u.Builder {
		u.RepairSpeed = k.integer("repairspeed", int64(u.WorkerTime), 0, maxRate)
		u.NoAssisting = !k.flagOr("canassist", true)
		u.NoRepairing = !k.flagOr("canrepair", true) || u.RepairSpeed == 0
	}
	u.SonarFindsStealth, u.SonarStealth = true, k.flag("sonarstealth")
	if !u.Mobile && !k.flagOr("blocking", true) {
		u.Yard = []byte(strings.NewReplacer("o", "y", "w", "Y").Replace(string(u.Yard)))
	}
	readCones(u, k)

	u.Mass = int32(clamp(k.scaled("mass", u.MetalCost.Floor(), 0, math.MaxInt64, 1, 1), 1, maxMass))
	u.RefusesEnemies = !k.flagOr("transportbyenemy", true)
	if u.CanLoad {
		u.TransportMass = k.integer("transportmass", usualLoad, 1, math.MaxInt32)
		u.MinTransportSize = k.integer("mintransportsize", 0, 0, math.MaxInt32)
		u.LoadingRadius = k.length("loadingradius", usualRadius, maxReach)
		u.ReleasesHeld = k.flag("releaseheld")
	}
}

// readCones takes the level part of each weapon's cone. One that points more up or down than along is left out.
func readCones(u *Unit, k keys) {
	const fullTurn = 360
	for slot := range u.Mounts {
		number := strconv.Itoa(slot + 1)
		degrees := k.integer("maxangledif"+number, 0, 0, math.MaxInt32)
		if degrees == 0 || degrees >= fullTurn {
			continue
		}
		axis := [3]fixed.Num{2: fixed.One}
		if parts := strings.Fields(k.text("weaponmaindir" + number)); len(parts) == len(axis) {
			for i, part := range parts {
				n, _ := tdf.ParseNumber(part)
				axis[i] = fixed.Num(clamp(n.Scale(fixed.One, 1), -MaxSize*fixed.One, MaxSize*fixed.One))
			}
		}
		// X is to the unit's right, and headings count toward its left.
		if level := (fixed.Vec2{X: axis[0], Z: -axis[2]}); level.Len() > axis[1].Abs() {
			u.Cones = append(u.Cones, make([]Cone, slot-len(u.Cones))...)
			u.Cones = append(u.Cones, Cone{level.Heading(), degrees * (maxAngle + 1) / fullTurn / 2})
		}
	}
}

// shieldBits gives the bit by which shields know each type of weapon.
var shieldBits = map[string]int64{
	"cannon": 1, "emgcannon": 1, "lasercannon": 2, "beamlaser": 2, "missilelauncher": 4, "starburstlauncher": 4,
	"aircraftbomb": 8, "flame": 16, "torpedolauncher": 32, "lightningcannon": 64, "rifle": 128, "melee": 256,
}

// readShield takes each value from the table [shield] or else from a key that starts with that word.
func readShield(s *Shield, k keys) {
	find := func(name string) (keys, string) {
		nested := k
		nested.Section = k.Child("shield")
		if nested.has(name) {
			return nested, name
		}
		return k, "shield" + name
	}
	whole := func(name string, hi int64) int32 {
		from, key := find(name)
		return from.integer(key, 0, 0, hi)
	}
	s.Radius = fixed.FromInt(whole("radius", maxBlast))
	s.Power = whole("power", maxHealth)
	s.Recharge = whole("powerregen", maxHealth)
	s.RechargeEnergy = fixed.Wide(whole("powerregenenergy", maxRate)) * fixed.One
	s.Stops = whole("intercepttype", math.MaxInt32)
}

func readSpringWeapon(w *Weapon, k keys) {
	w.NotAtGround = !k.flagOr("canattackground", true)
	w.HurtsShooter = !k.flag("noselfdamage")
	kind := springType(k)
	w.StoppedBy = k.integer("interceptedbyshieldtype", shieldBits[kind], 0, math.MaxInt32)
	if kind == "shield" {
		readShield(&w.Shield, k)
	}
	w.ImpactOnly = k.flag("impactonly")
	w.EdgeEffectiveness = min(w.EdgeEffectiveness, fixed.One)
	w.TargetKinds = k.integer("targetable", 0, 0, math.MaxInt32)
	w.InterceptKinds = k.integer("interceptor", 0, 0, math.MaxInt32)
	if w.Flight == Ballistic {
		w.Arc = Arc(k.integer("hightrajectory", int64(UnitsArc), 0, int64(UnitsArc)))
	}
	if w.Flight == Ballistic || w.Flight == Falling {
		w.Gravity = k.decimal("mygravity", 0, maxGravity/(ticksPerSecond*ticksPerSecond))
	}
}

// ignoredKeys are the keys that change play in Recoil, and not here. After an = stands the
// value with which a key changes nothing there either; 0 if none is given.
var ignoredKeys = []struct {
	table Table
	keys  string
}{
	{UnitTable, `buildingmask=1 buildrange3d canattack=1 candropflare canloopbackattack canselfrepair
		cansubmerge capturespeed collide=1 collisionvolumescales crushresistance decloakonfire=1 flankingbonusmode
		idleautoheal isfireplatform maxreversevelocity mintransportmass noautofire pushresistant reclaimspeed
		resurrectspeed rspeed seismicdistance transportunloadmethod turninplace=1 turnradius weaponslaveto2
		weaponslaveto3`},
	{WeaponTable, `avoidfeature=1 avoidfriendly=1 avoidground=1 beamburst collideenemy=1 collidefeature=1
		collidefriendly collideground=1 craterboost cratermult cylindertargeting dance dyndamageexp firetolerance
		fixedlauncher gravityaffected heightboostfactor heightmod impulseboost impulsefactor leadlimit minintensity
		movingaccuracy numbounce predictboost proximitypriority=1 shieldrepulser shieldstartingpower sweepfire
		targetborder targetmoveerror trajectoryheight waterbounce windup wobble`},
	{ClassTable, `crushstrength depthmod slopemod`},
	{FeatureTable, `floating reclaimtime resurrectable=-1`},
}

// warnOfIgnoredKeys gives one warning for each kind of definition, with how many set each key.
func (c *compiler) warnOfIgnoredKeys() {
	if c.Log == nil || !c.rules.springKeys {
		return
	}
	for _, ignored := range ignoredKeys {
		var first tdf.Place
		var found []string
		for entry := range strings.FieldsSeq(ignored.keys) {
			key, idle, _ := strings.Cut(entry, "=")
			if users := setters(c.Tables[ignored.table], key, cmp.Or(idle, "0")); len(users) > 0 {
				first = cmp.Or(first, users[0].At(key))
				found = append(found, fmt.Sprintf("%s (%d)", key, len(users)))
			}
		}
		if len(found) > 0 {
			c.Warn(first, "ignoring %s of %s definitions, which Recoil would act on: %s",
				words.Count(len(found), "key"), tableKinds[ignored.table].name, strings.Join(found, ", "))
		}
	}
}

// setters returns the sections that give a key another value than the idle one.
func setters(sections []*tdf.Section, key, idle string) (found []*tdf.Section) {
	numeric := strings.NewReplacer("true", "1", "false", "0")
	usual, _ := tdf.ParseNumber(idle)
	for _, s := range sections {
		value, _ := tdf.ParseNumber(numeric.Replace(tdf.Canonical(s.Value(key))))
		if s.Field(key) != nil && value.Scale(fixed.One, 1) != usual.Scale(fixed.One, 1) {
			found = append(found, s)
		}
	}
	return found
}
