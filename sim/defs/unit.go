package defs

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
)

func (c *compiler) readUnit(u *Unit, k keys) {
	u.Title = cmp.Or(tdf.Plain(k.text(k.newer("humanname", "name"))), u.Name)
	u.Commander = k.flag("commander")
	health := k.newer("health", "maxdamage")
	u.Health = k.integer(health, k.orInRecoil(1, 100), 1, maxHealth)
	if !k.has(health) {
		c.Warn(k.At(""), "the unit has no MaxDamage; using %d", u.Health)
	}
	u.DamageModifier = k.factor("damagemodifier", fixed.One)
	u.HealTime = k.integer("healtime", 0, 0, maxRate)

	c.readMovement(u, k)
	readEconomy(u, k)
	c.readArms(u, k)
	readSensors(u, k)
	readAbilities(u, k)
	if k.recoil {
		readSpringUnit(u, k)
	}

	k.text("script")
	k.text("objectname")
	u.Script = cmp.Or(c.programs[ScriptName(k.Section)], c.empty)
	if m := find(c.Models, ModelName(k.Section), nameOfModel); m != nil {
		u.Model = m.Model
	} else {
		u.Model = box(u.Class)
	}
	if k.rules.RecoilDamage {
		c.readBody(u, k)
	}
}

func readEconomy(u *Unit, k keys) {
	u.MetalCost = k.quantity(k.newer("metalcost", "buildcostmetal"), 0, maxCost)
	u.EnergyCost = k.quantity(k.newer("energycost", "buildcostenergy"), 0, maxCost)
	u.BuildTime = max(k.integer("buildtime", k.orInRecoil(1, 100), 0, maxCost), 1)
	u.Builder = k.flag("builder")
	u.WorkerTime = k.integer("workertime", 0, 0, maxRate)
	u.BuildDistance = k.length("builddistance", k.inSpring(128), maxReach)
	if k.recoil {
		const leastReach = 38 * fixed.One
		u.BuildDistance = max(u.BuildDistance, leastReach)
		if u.WorkerTime == 0 && k.number("workertime").Positive() {
			u.WorkerTime = 1
		}
		u.Builder = u.Builder && u.WorkerTime > 0
	}
	u.BuildAngle = k.integer("buildangle", 0, 0, maxAngle+1)

	u.MetalMake = k.amount("metalmake", -maxRate, maxRate)
	u.EnergyMake = k.amount("energymake", -maxRate, maxRate)
	u.EnergyUse = k.amount(k.newer("energyupkeep", "energyuse"), -maxRate, maxRate)
	u.ExtractsMetal = fixed.Wide(k.scaled("extractsmetal", 0, 0, maxFactor, 1000*fixed.One, 1))
	u.WindGenerator = k.amount("windgenerator", 0, maxRate)
	u.TidalGenerator = k.amount("tidalgenerator", 0, maxTidal)
	u.MakesMetal = k.amount("makesmetal", 0, maxRate)
	if !k.spring {
		u.MakesMetal -= u.MakesMetal % fixed.One
	}
	u.MetalStorage = k.amount("metalstorage", 0, maxStorage)
	u.EnergyStorage = k.amount("energystorage", 0, maxStorage)
	u.ActivateWhenBuilt = k.flag("activatewhenbuilt")
	u.OnOffable = k.flag("onoffable")
}

// slotKeys are the keys of one weapon slot.
type slotKeys struct{ weapon, avoid, only string }

var slots = func() (slots [MaxMounts]slotKeys) {
	for i := range slots {
		n := strconv.Itoa(i + 1)
		slots[i] = slotKeys{"weapon" + n, "badtargetcategory" + n, "onlytargetcategory" + n}
	}
	return slots
}()

// OlderAvoidKeys returns the keys that list the bad targets of the original's three weapon slots.
func OlderAvoidKeys() [3]string {
	return [...]string{"wpri_badtargetcategory", "wsec_badtargetcategory", "wspe_badtargetcategory"}
}

// avoidKey returns the key that lists a slot's bad targets.
func (k keys) avoidKey(slot int) string {
	older := OlderAvoidKeys()
	switch {
	case slot >= len(older):
		return slots[slot].avoid
	case k.recoil:
		return k.either(older[slot], slots[slot].avoid)
	}
	return k.either(slots[slot].avoid, older[slot])
}

func (c *compiler) readArms(u *Unit, k keys) {
	for i, slot := range slots {
		w := c.weapon(k, slot.weapon)
		if w == nil {
			continue
		}
		if c.guessed[w] {
			c.Warn(k.At(slot.weapon), "weapon %q has no weaponvelocity; using %d", w.Name, defaultVelocity)
		} else if w.Launcher == NoLauncher && !k.spring {
			c.Warn(k.At(slot.weapon),
				"weapon %q never fires: it sets none of turret, vlaunch, lineofsight, selfprop and dropped", w.Name)
		}
		u.Mounts = append(u.Mounts, make([]Mount, i-len(u.Mounts))...)
		u.Mounts = append(u.Mounts, Mount{
			Weapon: w, Avoid: c.categories(k, k.avoidKey(i)), Only: c.categories(k, slot.only),
		})
	}
	if key := "weapon" + strconv.Itoa(MaxMounts+1); k.has(key) {
		c.Warn(k.At(key), "a unit has at most %d weapons; ignoring the rest", MaxMounts)
	}
	u.ExplodeAs = c.weapon(k, "explodeas")
	u.SelfDestructAs = c.weapon(k, "selfdestructas")
	if k.recoil && !k.has("selfdestructas") {
		u.SelfDestructAs = u.ExplodeAs
	}
	u.Corpse = c.feature(k, "corpse")
	u.SelfDestructCountdown = k.integer("selfdestructcountdown", 5, 0, maxSeconds)
	if !k.spring {
		u.SelfDestructCountdown &= 7
	}
	u.Kamikaze = k.flag("kamikaze")
	u.KamikazeDistance = k.length("kamikazedistance", 0, maxReach)
	u.Categories = c.categories(k, "category")
	u.NoChase = c.categories(k, "nochasecategory")
	u.MoveMode = order.MoveMode(k.stance(k.either("movestate", "standingmoveorder")))
	u.FireMode = order.FireMode(k.stance(k.either("firestate", "standingfireorder")))
	u.Leash = k.length("maneuverleashlength", k.inSpring(640), maxReach)
	u.ImmuneToParalyzer = k.flag("immunetoparalyzer")
}

// stance reads a move or fire mode. To Spring, -1 means the default.
func (k keys) stance(key string) int32 {
	const freest = 2
	if mode := k.integer(key, freest, -1, freest); mode >= 0 {
		return mode
	}
	return freest
}

func (k keys) tagsOf(key string) []string { return strings.Fields(tdf.Lower(k.text(key))) }

// readTags gives a bit to each category tag that some unit's targeting names.
func (c *compiler) readTags() {
	const room = 64
	for _, s := range c.Tables[UnitTable] {
		k := c.keys(s)
		targeting := []string{"nochasecategory"}
		for i, slot := range slots {
			if k.has(slot.weapon) {
				targeting = append(targeting, slot.only, k.avoidKey(i))
			}
		}
		for _, key := range targeting {
			for _, tag := range k.tagsOf(key) {
				if c.tags[tag] != 0 {
					continue
				}
				if len(c.tags) == room {
					c.Warn(s.At(key), "the game's targeting names more than %d categories; ignoring %.40q", room, tag)
					break
				}
				bit := Categories(1) << len(c.tags)
				c.tags[tag] = bit
			}
		}
	}
}

func (c *compiler) categories(k keys, key string) (set Categories) {
	for _, tag := range k.tagsOf(key) {
		set |= c.tags[tag]
	}
	return set
}

func readSensors(u *Unit, k keys) {
	u.Sight = k.length("sightdistance", 0, maxReach)
	readEyes(u, k)
	u.Radar = k.length("radardistance", 0, maxReach)
	u.Sonar = k.length("sonardistance", 0, maxReach)
	u.RadarJam = k.length("radardistancejam", 0, maxReach)
	u.SonarJam = k.length("sonardistancejam", 0, maxReach)
	u.Stealth = k.flag("stealth")
	u.TargetingUpgrade = k.flag("istargetingupgrade")

	u.CloakCost = k.amount("cloakcost", 0, maxRate)
	u.CloakCostMoving = k.amount(k.either("cloakcostmoving", "cloakcost"), 0, maxRate)
	u.CanCloak = k.flagOr("cancloak", u.CloakCost > 0)
	u.StartsCloaked = u.CanCloak && k.flag(k.either("init_cloaked", "initcloaked"))
	u.MinCloakDistance = k.length("mincloakdistance", 0, maxReach)
	if u.CanCloak && u.MinCloakDistance == 0 && !k.recoil {
		u.MinCloakDistance = fixed.FromInt(80)
	}
}

func readAbilities(u *Unit, k keys) {
	u.CanReclaim = k.flagOr(k.either("canreclamate", "canreclaim"), k.spring && u.Builder && (u.Mobile || k.recoil))
	u.CanCapture = k.flag("cancapture")
	u.CanResurrect = k.flag("canresurrect")
	u.AirBase = k.flag("isairbase")

	u.CantBeTransported = k.flag("cantbetransported")
	u.TransportSize = min(k.integer("transportsize", 0, 0, math.MaxInt32), MaxFootprint)
	// In Recoil it counts footprints, and mods write any large number for no limit.
	u.TransportCapacity = k.integer("transportcapacity", 0, 0, k.orInRecoil(maxCargo, math.MaxInt32))
	u.CanLoad = k.flagOr("canload", k.spring && u.TransportCapacity > 0 && !u.AirBase)
	if u.CanLoad {
		u.TransportCapacity = max(u.TransportCapacity, 1) // aircraft often leave it out
	}
}

// box stands in for a missing model. It is half as tall as it is wide.
func box(c MoveClass) *Model {
	height := fixed.FromInt(min(c.FootprintX, c.FootprintZ) * CellSize / 2)
	shape := Shape{Middle: fixed.Vec3{Y: height / 2}, Size: c.Half().Add(c.Half()).At(height)}
	return &Model{
		Pieces: []Piece{{Name: "base", Parent: -1, Center: shape.Middle, Solid: true, Shape: shape}},
		Height: height,
	}
}
