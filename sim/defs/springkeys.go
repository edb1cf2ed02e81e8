package defs

import (
	"math"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed"
)

// This file reads keys that only Spring has. Those of its combat are in combatkeys.go and shield.go.

func readSpringUnit(u *Unit, k keys) {
	const maxMass, usualLoad, usualRadius, kamikazeMargin = 1_000_000, 100_000, 220, 25 * fixed.One
	u.AutoHeal = k.quantity("autoheal", 0, maxRate)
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
		axis := k.vector("weaponmaindir"+number, fixed.Vec3{Z: fixed.One})
		// X is to the unit's right, and headings count toward its left.
		if level := (fixed.Vec2{X: axis.X, Z: -axis.Z}); level.Len() > axis.Y.Abs() {
			u.Cones = append(u.Cones, make([]Cone, slot-len(u.Cones))...)
			u.Cones = append(u.Cones, Cone{level.Heading(), degrees * (maxAngle + 1) / fullTurn / 2})
		}
	}
}

func (c *compiler) readSpringWeapon(w *Weapon, k keys) {
	w.NotAtGround = !k.flagOr("canattackground", true)
	w.HurtsShooter = !k.flag("noselfdamage") && (!w.NoExplode || !k.rules.RecoilDamage)
	kind := springType(k)
	w.StoppedBy = k.integer("interceptedbyshieldtype", shieldBits[kind], 0, math.MaxInt32)
	if kind == "shield" {
		c.readShield(&w.Shield, k)
	}
	w.ImpactOnly = k.flag("impactonly")
	w.EdgeEffectiveness = min(w.EdgeEffectiveness, fixed.One)
	w.TargetKinds = k.integer("targetable", 0, 0, math.MaxInt32)
	w.InterceptKinds = k.integer("interceptor", 0, 0, math.MaxInt32)
	if w.Flight == Ballistic {
		w.Arc = Arc(k.integer("hightrajectory", int64(UnitsArc), 0, int64(UnitsArc)))
	}
	if w.Flight == Ballistic || w.Flight == Falling {
		w.Gravity = k.fraction("mygravity", 0, 0, maxGravity/(ticksPerSecond*ticksPerSecond))
	}
}
