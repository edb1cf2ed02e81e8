package defs

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
)

// This file reads the keys of the types in combat.go, with Recoil's defaults.

// tenths returns a default that is not whole.
func tenths(n int32) fixed.Num { return fixed.FromInt(n) / 10 }

func (c *compiler) modRules(section string) keys {
	return c.keys(tdf.Find(c.Tables[RuleTable], section))
}

func (c *compiler) readModRules() {
	experience, paralysis := c.modRules("experience"), c.modRules("paralyze")
	c.game.Mod = ModRules{
		ExperienceRate:    experience.factor("experiencemult", fixed.One),
		PowerGain:         experience.factor("powerscale", fixed.One),
		HealthGain:        experience.factor("healthscale", tenths(7)),
		ReloadGain:        experience.factor("reloadscale", tenths(4)),
		ParalysisTicks:    int32(max(paralysis.scaled("paralyzedeclinerate", 40, 0, maxRate, ticksPerSecond, 1), 1)),
		ParalysisOnHealth: !paralysis.flagOr("paralyzeonmaxhealth", true),
	}
}

func (c *compiler) readBody(u *Unit, k keys) {
	const energyPerMetal, leastPower = 60, fixed.One / 1000
	sphere := u.Sphere()
	u.Body = Body{
		Middle:   sphere.Middle,
		Volume:   readVolume(u, k),
		Flanking: readFlanking(k, c.modRules("flankingbonus")),
		IdleHeal: k.amountOr("idleautoheal", 10*fixed.One, -maxRate, maxRate),
		IdleTime: k.integer("idletime", 600, 0, math.MaxInt32),
		Power:    max(k.amountOr("power", u.MetalCost+u.EnergyCost/energyPerMetal, 0, 2*maxCost), leastPower),
	}
	if u.CanFly {
		readFlight(u, k)
	}
	u.CantBeTransported = u.CantBeTransported || !c.mayCarry(u)
	for slot := range u.Mounts { // a weapon can follow only one before it
		master := k.integer("weaponslaveto"+strconv.Itoa(slot+1), 0, 0, math.MaxInt32)
		if int(master) <= slot {
			u.Mounts[slot].Master = master
		}
	}
}

// mayCarry reports whether the mod lets transports take the sort of unit that a type is.
func (c *compiler) mayCarry(u *Unit) bool {
	switch k := c.modRules("transportability"); {
	case u.CanFly:
		return k.flag("transportair")
	case u.CanHover:
		return k.flag("transporthover")
	case u.Floats():
		return k.flag("transportship")
	default:
		return k.flagOr("transportground", true)
	}
}

// readFeatureHeight takes the height of a feature's collision volume, or else what stands in for its model's.
func readFeatureHeight(f *Feature, k keys) {
	size, offset := k.vector("collisionvolumescales", fixed.Vec3{}), k.vector("collisionvolumeoffsets", fixed.Vec3{})
	if size.Y > fixed.One {
		f.Height = max(size.Y+offset.Y, 0)
	} else if !k.has("height") {
		f.Height = box(MoveClass{FootprintX: f.FootprintX, FootprintZ: f.FootprintZ}).Height
	}
}

// readVolume takes the keys from the table collisionVolume, or else from those that start with its name.
func readVolume(u *Unit, k keys) Volume {
	const least = fixed.One / 2
	var shape, axis byte
	prefix, from := "collisionvolume", k
	if table := k.within(prefix); table.Section != nil {
		prefix, from = "", table
		shape, axis = byte(from.integer("type", 's', 0, math.MaxInt8)), byte(from.integer("axis", 'z', 0, math.MaxInt8))
	} else if name := tdf.Canonical(k.text("collisionvolumetype")); name != "" {
		shape, axis = name[0], name[len(name)-1]
	}
	size, sphere := from.vector(prefix+"scales", fixed.Vec3{}), u.Sphere()
	half := [3]fixed.Num{max(size.X/2, least), max(size.Y/2, least), max(size.Z/2, least)}
	v := Volume{Centre: sphere.Middle, Round: [3]bool{true, true, true}}
	switch {
	case k.flag("usefootprintcollisionvolume"):
		return Volume{Centre: sphere.Middle, Half: u.Class.Half().At(max(u.Model.Height/2, least))}
	case half == [3]fixed.Num{least, least, least}:
		radius := max(sphere.Radius, least)
		v.Half = fixed.Vec3{X: radius, Y: radius, Z: radius}
		return v
	case shape == 'b':
		v.Round = [3]bool{}
	case shape == 'c':
		along := choose(axis == 'x' || axis == 'y', int(axis-'x'), 2)
		a, b := &half[(along+1)%3], &half[(along+2)%3]
		*a = max(*a, *b)
		*b = *a
		v.Round[along] = false
	case shape != 'e':
		radius := max(half[0], half[1], half[2])
		half = [3]fixed.Num{radius, radius, radius}
	}
	v.Half = fixed.Vec3{X: half[0], Y: half[1], Z: half[2]}
	offset := from.vector(prefix+"offsets", fixed.Vec3{})
	offset.X = -offset.X // as in a model's file
	v.Centre = v.Centre.Add(offset)
	return v
}

func readFlanking(k, mod keys) Flanking {
	usual := mod.integer("defaultmode", int64(ShiftsOnMap), math.MinInt32, math.MaxInt32)
	mode := k.integer("flankingbonusmode", int64(usual), math.MinInt32, math.MaxInt32)
	return Flanking{
		Mode:     FlankingMode(clamp(mode, 0, int32(FixedOnHull))),
		Least:    k.factor("flankingbonusmin", mod.factor("defaultmin", tenths(9))),
		Most:     k.factor("flankingbonusmax", mod.factor("defaultmax", tenths(19))),
		Front:    k.vector("flankingbonusdir", fixed.Vec3{Z: fixed.One}).Resize(fixed.One),
		Mobility: k.factor("flankingbonusmobilityadd", fixed.One/100),
	}
}

// readGround gives a unit type Recoil's limit of slope, from its own keys or, if it drives, from those of its class.
func readGround(u *Unit, k keys) {
	const buildingSpan = 2 * 40
	angleOf := func(degrees fixed.Num) fixed.Angle { return fixed.Angle(degrees / 360) }
	degrees := func(absent int32) fixed.Num {
		return k.amountOr("maxslope", fixed.Wide(fixed.FromInt(absent)), 0, math.MaxInt32).Narrow()
	}
	if !u.Mobile { // its ground may lie 40 × the tangent above or below its base
		limit := angleOf(min(degrees(0), 89*fixed.One))
		u.Class.MaxSlope = min(riseOver(buildingSpan, limit).Floor(), maxSlope)
		return
	}
	limit := angleOf(min(degrees(choose[int32](u.CanHover, 15, 60)), 60*fixed.One) * 3 / 2)
	u.Class.MaxSlope = maxSlope
	u.Class.MaxRise = clamp(riseOver(CellSize, limit), 1, 2*maxSlope*fixed.One)

	usualDrag := fixed.FromInt(4).Div(fixed.One - limit.FineCos(fixed.One) + fixed.One/1000)
	u.Drag.Slope = k.fraction("slopemod", usualDrag, 0, maxDrag)
	depth := k.within("depthmodparams")
	u.Drag.Constant = depth.factor("constantcoeff", fixed.One)
	u.Drag.Linear = depth.factor("linearcoeff", k.factor("depthmod", tenths(1)))
	u.Drag.Quadratic = depth.factor("quadraticcoeff", 0)
	u.Drag.LeastDepth = depth.fraction("minheight", 0, 0, maxDepth)
	u.Drag.MostFactor = depth.fraction("maxscale", maxDrag*fixed.One, 0, maxDrag)
}

// riseOver returns a level distance, in whole wu, times the tangent of a slope. It saturates.
func riseOver(run int64, slope fixed.Angle) fixed.Num {
	const scale = MaxSize * fixed.One
	return fixed.Wide(fixed.MulDiv(run*fixed.One, int64(slope.FineSin(scale)), int64(slope.FineCos(scale)))).Narrow()
}

// readGunnery also adjusts what springFamily and springTimes have chosen.
func readGunnery(w *Weapon, k keys) {
	kind := springType(k)
	heightMod, melee := tenths(2), choose[fixed.Num](kind == "melee", fixed.One, 0)
	switch kind {
	case "cannon":
		heightMod = tenths(8)
	case "beamlaser", "lightningcannon":
		heightMod = fixed.One
	}
	w.Gunnery = Gunnery{
		HeightMod:   k.factor("heightmod", heightMod),
		HeightBoost: k.fraction("heightboostfactor", -fixed.One, -maxFactor, maxFactor),
		Cylinder:    k.fraction(k.either("cylindertargeting", "cylindertargetting"), melee, 0, 128),
		Border:      k.fraction("targetborder", melee, -1, 1),
		Proximity:   k.fraction("proximitypriority", fixed.One, -maxFactor, maxFactor),

		StillError:  k.spread("accuracy"),
		MovingError: k.spread(k.either("movingaccuracy", "accuracy")),
		Spray:       k.spread("sprayangle"),
		MoveError:   k.factor("targetmoveerror", 0),
		Prediction:  k.fraction("predictboost", choose[fixed.Num](w.BurnBlow, fixed.One/2, 0), -maxFactor, maxFactor),
		LeadLimit:   k.fraction("leadlimit", choose[fixed.Num](kind == "dgun", 0, -fixed.One), -maxRange, maxRange),
		Practice:    k.factor("ownerexpaccweight", 0),

		Pellets:      max(k.integer("projectiles", 1, 0, maxBurst), 1),
		Windup:       k.ticks("windup"),
		BeamTicks:    1,
		MinIntensity: fixed.One,
		Passes:       k.obstacles(false, "collide", Friends, Enemies, Bystanders, Features, Terrain),
		Avoids:       k.obstacles(true, "avoid", Friends, Features, Terrain),
	}
	if w.LeadLimit < 0 {
		w.LeadLimit = maxRange * fixed.One
	}
	w.Reload = max(w.Reload, 1)
	if w.Launcher == Turret {
		w.Tolerance = max(k.integer("firetolerance", 3640, 0, math.MaxInt32), 1)
	}
	if w.Stockpile {
		w.Rest = choose(k.has("stockpiletime"), cmp.Or(k.ticks("reloadtime"), ticksPerSecond), 2*ticksPerSecond)
	}
	readFamily(w, k, kind)
}

// readFamily reads what only some types of weapon have.
func readFamily(w *Weapon, k keys, kind string) {
	switch kind {
	case "beamlaser":
		w.Flight = Instant
		w.MinIntensity = k.factor("minintensity", 0)
		if !k.flag("beamburst") {
			w.BeamTicks = int32(max(k.scaled("beamtime", 1, 0, maxSeconds, ticksPerSecond, 1), 1))
			w.Burst, w.BurstRate, w.Reload = 1, 0, max(w.Reload, w.BeamTicks)
		}
	case "lightningcannon", "rifle":
		w.Flight = Instant
	case "melee":
		w.Flight, w.ImpactOnly = Instant, true
		w.Passes, w.Avoids = Bystanders|Features|Terrain, 0
	case "lasercannon": // its range is a whole number of steps
		w.Range = max(w.Range/w.Velocity, 1) * w.Velocity
		k.overruled("range", int64(w.Range), fixed.One, 1)
		w.FadesAtAim = k.flagOr("burnblow", true)
	case "flame":
		w.Billows = true
	case "missilelauncher", "torpedolauncher":
		readMissile(w, k, kind == "torpedolauncher")
	case "starburstlauncher", "aircraftbomb":
		w.Avoids = 0
	}
	w.BurnBlow = w.BurnBlow && w.Flight != Straight && w.Flight != Instant
}

func readMissile(w *Weapon, k keys, torpedo bool) {
	const spareTicks = 25
	if torpedo {
		w.Acceleration = tenths(2)
		k.overruled("weaponacceleration", int64(w.Acceleration), fixed.One, ticksPerSecond*ticksPerSecond)
	} else {
		w.Loft = k.factor("trajectoryheight", 0)
	}
	w.Guidance = w.TurnRate > 0 || w.Loft > 0
	w.Cruise = !w.Tracks
	w.Pursuit = tenths(7)
	if w.Loft > 0 { // its arc is not quite Recoil's, so it keeps a motor that is sure to last
		return
	}
	atTopSpeed := min((int64(w.Range)+int64(w.Velocity)-1)/int64(w.Velocity), maxSeconds*ticksPerSecond-spareTicks)
	w.Timer = cmp.Or(k.ticks("flighttime"), int32(atTopSpeed)+choose[int32](torpedo || w.BurnBlow, spareTicks, 0), 1)
}

// readFlight gives an aircraft Recoil's engine power and rate of climb.
func readFlight(u *Unit, k keys) {
	const least, enginePower = fixed.One / 100, fixed.One * 65 / 1000
	if len(u.Mounts) > 0 && !u.HoverAttack && !u.Builder && !u.CanLoad { // a fighter or a bomber
		u.Acceleration = k.fraction("maxacc", enginePower, 0, MaxSize)
	}
	u.Acceleration = min(max(u.Acceleration, least), u.MaxVelocity)
	k.overruled(k.newer("maxacc", "acceleration"), int64(u.Acceleration), fixed.One, 1)
	u.ClimbRate = max(k.factor("verticalspeed", 3*fixed.One), least)
}

// spread reads an error of aim, which is an angle in units of which 45,055 make half a turn, and gives its sine.
func (k keys) spread(key string) fixed.Num {
	const halfTurn = 0xafff
	return fixed.Angle(int64(k.integer(key, 0, 0, maxAngle)) * int64(fixed.Half) / halfTurn).FineSin(fixed.One).Abs()
}

var obstacleKeys = map[Obstacles]string{
	Friends: "friendly", Enemies: "enemy", Bystanders: "nontarget", Features: "feature", Terrain: "ground",
}

// obstacles returns those of a list whose flag, which is true by default, has a value.
func (k keys) obstacles(value bool, prefix string, list ...Obstacles) (set Obstacles) {
	for _, o := range list {
		if k.flagOr(prefix+obstacleKeys[o], true) == value {
			set |= o
		}
	}
	return set
}

// vector reads three numbers, from a text or from a list.
func (k keys) vector(key string, absent fixed.Vec3) fixed.Vec3 {
	list := k.Child(key)
	parts := strings.Fields(cmp.Or(k.text(key), list.Value("1")+" "+list.Value("2")+" "+list.Value("3")))
	var v [3]fixed.Num
	if len(parts) != len(v) {
		return absent
	}
	for i := range v {
		n, _ := tdf.ParseNumber(parts[i])
		v[i] = fixed.Num(clamp(n.Scale(fixed.One, 1), -MaxSize*fixed.One, MaxSize*fixed.One))
	}
	return fixed.Vec3{X: v[0], Y: v[1], Z: v[2]}
}
