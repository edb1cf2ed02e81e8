package gamedata

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/tdf"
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

	u.Mass = int32(clamp(k.scaled("mass", u.MetalCost.Floor(), 0, math.MaxInt64, 1, 1), 1, maxMass))
	u.RefusesEnemies = !k.flagOr("transportbyenemy", true)
	if u.CanLoad {
		u.TransportMass = k.integer("transportmass", usualLoad, 1, math.MaxInt32)
		u.MinTransportSize = k.integer("mintransportsize", 0, 0, math.MaxInt32)
		u.LoadingRadius = k.length("loadingradius", usualRadius, maxReach)
		u.ReleasesHeld = k.flag("releaseheld")
	}
}

func readSpringWeapon(w *Weapon, k keys) {
	w.NotAtGround = !k.flagOr("canattackground", true)
	w.HurtsShooter = !k.flag("noselfdamage")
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
	table table
	keys  string
}{
	{units, `airsightdistance blocking=1 buildingmask=1 buildrange3d canassist=1 canattack=1 canbeassisted=1
		candropflare canloopbackattack canrepair=1 canselfrepair cansubmerge capturespeed collide=1
		collisionvolumescales crushresistance decloakonfire=1 flankingbonusmode idleautoheal isfireplatform
		maxangledif1 maxangledif2 maxangledif3 maxreversevelocity mintransportmass noautofire pushresistant
		reclaimspeed repairable=1 repairspeed resurrectspeed rspeed seismicdistance sonarstealth
		transportunloadmethod turninplace=1 turnradius weaponslaveto2 weaponslaveto3`},
	{weapons, `avoidfeature=1 avoidfriendly=1 avoidground=1 beamburst collideenemy=1 collidefeature=1 collidefriendly
		collideground=1 craterboost cratermult cylindertargeting dance dyndamageexp firetolerance
		fixedlauncher gravityaffected heightboostfactor heightmod impulseboost impulsefactor leadlimit minintensity
		movingaccuracy numbounce predictboost proximitypriority=1 shieldradius sweepfire targetborder
		targetmoveerror trajectoryheight waterbounce windup wobble`},
	{classes, `crushstrength depthmod slopemod`},
	{features, `floating reclaimtime resurrectable=-1`},
}

// warnOfIgnoredKeys gives one warning for each kind of definition, with how many set each key.
func (c *compiler) warnOfIgnoredKeys() {
	if c.warnings == nil || c.profile != cob.Spring {
		return
	}
	for _, ignored := range ignoredKeys {
		var first place
		var found []string
		for entry := range strings.FieldsSeq(ignored.keys) {
			key, idle, _ := strings.Cut(entry, "=")
			if users := setters(c.tables[ignored.table], key, cmp.Or(idle, "0")); len(users) > 0 {
				first = cmp.Or(first, at(users[0], key))
				found = append(found, fmt.Sprintf("%s (%d)", key, len(users)))
			}
		}
		if len(found) > 0 {
			c.warn(first, "ignoring %s of %s definitions, which Recoil would act on: %s",
				words.Count(len(found), "key"), tableKinds[ignored.table].name, strings.Join(found, ", "))
		}
	}
}

// setters returns the sections that give a key another value than the idle one.
func setters(sections []*tdf.Section, key, idle string) (found []*tdf.Section) {
	numeric := strings.NewReplacer("true", "1", "false", "0")
	for _, s := range sections {
		value, _ := tdf.ParseNumber(numeric.Replace(canonical(s.Value(key))))
		usual, _ := tdf.ParseNumber(idle)
		if s.Field(key) != nil && value.Scale(fixed.One, 1) != usual.Scale(fixed.One, 1) {
			found = append(found, s)
		}
	}
	return found
}
