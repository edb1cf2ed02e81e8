package defs

import (
	"math"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
)

// A mover that lacks one of these rates takes its stand-in, since the
// simulation divides by them.
const (
	defaultAcceleration = fixed.One / 8
	springAcceleration  = fixed.One / 2
	defaultTurnRate     = 500
	maxTurnRate         = 32767
)

func (k keys) footprint() (x, z int32) {
	return max(k.integer("footprintx", 1, 0, MaxFootprint), 1), max(k.integer("footprintz", 1, 0, MaxFootprint), 1)
}

// moveClass reads the keys that a class and a unit have in common. No map is
// steeper or deeper than the bounds, so passing them is not worth a warning.
func (k keys) moveClass() (c MoveClass) {
	quietly := func(key string, absent int64, lo, hi int32) int32 {
		return clamp(k.integer(key, absent, math.MinInt32, math.MaxInt32), lo, hi)
	}
	c.FootprintX, c.FootprintZ = k.footprint()
	c.MaxWaterDepth = quietly("maxwaterdepth", maxDepth, -maxDepth, maxDepth)
	c.MinWaterDepth = quietly("minwaterdepth", -maxDepth, -maxDepth, maxDepth)
	c.MaxWaterSlope = quietly("maxwaterslope", maxSlope, 0, maxSlope)
	c.MaxSlope = quietly("maxslope", maxSlope, 0, c.MaxWaterSlope)
	return c
}

func (c *compiler) readClasses() {
	for _, s := range c.Tables[ClassTable] {
		k := c.keys(s)
		class := k.moveClass()
		if k.recoil && !k.has("footprintz") {
			class.FootprintZ = class.FootprintX
		}
		c.classOf[s.Name] = class
	}
}

func (c *compiler) readMovement(u *Unit, k keys) {
	className := tdf.Canonical(k.text("movementclass"))
	class, known := c.classOf[className]
	if known && k.recoil && (k.topSpeed() == 0 || k.flag("canfly")) {
		known, className = false, "" // only what drives has a class
	}
	if !known {
		class = k.moveClass()
		if className != "" {
			c.Undefined(k.At("movementclass"), "movement class", k.Value("movementclass"), c.Tables[ClassTable])
		}
	}
	u.Class = class

	speed, flies := k.topSpeed(), k.flag("canfly")
	// Spring goes by what a unit can do, whatever its BMcode says.
	moves := k.flagOr("bmcode", !k.recoil || !k.has("yardmap"))
	if k.rules.dropsDeadKeys {
		moves = moves && k.flagOr("canmove", true)
	}
	u.Mobile = speed > 0 && (moves || k.spring && (flies || known))
	u.Upright = k.flag("upright")
	u.Floater = k.flag("floater")
	u.CanHover = k.flag("canhover")
	u.WaterLine = fixed.FromInt(k.integer("waterline", 0, -MaxSize, MaxSize))
	ground := k
	if known && k.recoil {
		ground = c.keys(tdf.Find(c.Tables[ClassTable], className))
		classBuoyancy(u, ground)
	} else if k.spring {
		springBuoyancy(u, k, className)
	}
	if k.rules.RecoilSlopes && (!u.Mobile || !flies) {
		readGround(u, ground)
	}
	if !u.Mobile {
		u.Yard = yard(u, k)
		return
	}
	u.MaxVelocity, u.CanFly = speed, flies
	c.readRates(u, k)
	if flies {
		u.CruiseAlt = k.length(k.newer("cruisealtitude", "cruisealt"), k.inSpring(100), MaxSize)
		u.AttackRunLength = k.length("attackrunlength", 0, maxReach)
		u.HoverAttack = k.flag("hoverattack")
	}
}

// topSpeed reads wu a tick, or Spring's wu a second.
func (k keys) topSpeed() fixed.Num {
	if k.recoil && k.has("speed") {
		return k.rate("speed", maxSpeed*ticksPerSecond, ticksPerSecond)
	}
	return k.rate("maxvelocity", maxSpeed, 1)
}

func (c *compiler) readRates(u *Unit, k keys) {
	orDefault := func(key string, value, standIn int32) int32 {
		if value > 0 {
			return value
		}
		if !k.spring || k.has(key) { // Spring has defaults of its own
			c.Warn(k.At(key), "the unit moves, but its %s is 0; using a usual one", key)
		}
		return standIn
	}
	rate := func(key string, standIn fixed.Num) fixed.Num {
		return fixed.Num(orDefault(key, int32(k.rate(key, MaxSize, 1)), int32(standIn)))
	}
	usual := fixed.Num(k.orInRecoil(defaultAcceleration, springAcceleration))
	// More acceleration than top speed changes nothing on the ground, and would
	// turn an aircraft's drag negative.
	u.Acceleration = min(rate(k.newer("maxacc", "acceleration"), usual), u.MaxVelocity)
	u.BrakeRate = min(rate(k.newer("maxdec", "brakerate"), u.Acceleration), maxSpeed*fixed.One)
	u.TurnRate = min(orDefault("turnrate", k.integer("turnrate", 0, 0, maxAngle), defaultTurnRate), maxTurnRate)
	u.MoveRate1, u.MoveRate2 = 2*u.MaxVelocity, 2*u.MaxVelocity
	if k.has("moverate1") {
		u.MoveRate1 = k.fraction("moverate1", 0, 0, MaxSize)
	}
	if k.has("moverate2") {
		u.MoveRate2 = k.fraction("moverate2", 0, 0, MaxSize)
	}
}

// springBuoyancy settles who floats as Spring does: by the name of the class
// for hovercraft, and by the depth of water that they need for the rest.
func springBuoyancy(u *Unit, k keys, className string) {
	u.CanHover = u.CanHover || strings.Contains(className, "hover")
	needsWater := u.Class.MinWaterDepth > 0
	u.Floater = u.Floater || needsWater && (u.Mobile || k.has("waterline"))
	if u.Floater && needsWater {
		u.Upright = false // which would put it on the sea bed
	}
}

// classBuoyancy settles who floats by the keys of a Spring class, whatever the unit itself says.
func classBuoyancy(u *Unit, class keys) {
	const hover, ship, unstated = 2, 3, -1
	sort := class.integer("speedmodclass", unstated, unstated, ship)
	named := func(part string) bool { return sort == unstated && strings.Contains(class.Name, part) }
	sails := sort == ship || named("boat") || named("ship")
	u.CanHover = !sails && (sort == hover || named("hover"))
	u.Floater = sails || u.Class.MinWaterDepth > 0
	u.Upright = u.Upright && !u.Floater // which would put it on the sea bed
	if class.flag("submarine") && u.WaterLine == 0 {
		u.WaterLine = fixed.FromInt(u.Class.FootprintX * CellSize)
	}
}

// yard returns a structure's yard map with exactly one symbol a cell.
func yard(u *Unit, k keys) []byte {
	symbols, meanings := "ocOywCYGf.", "ocOywCYGf."
	source := k.text("yardmap")
	if k.spring {
		// Spring ignores letter case, and has a structure float or not as a whole.
		source = strings.ToLower(source)
		symbols, meanings = "owxfcyiegj.", "oooocyOyGG."
		if u.Floater {
			meanings = "wwwwCYwYGG."
		}
	}
	if k.recoil {
		// Stackable, build-only and unbuildable cells. Only the second stops a unit.
		symbols += "sbu"
		solid, open := meanings[strings.Index(symbols, "o")], meanings[strings.Index(symbols, "y")]
		meanings += string([]byte{open, solid, open})
		source = coarseYard(source, int(u.Class.FootprintX))
	}
	cells := make([]byte, 0, u.Class.FootprintX*u.Class.FootprintZ)
	last := meanings[0]
	for i := 0; i < len(source) && len(cells) < cap(cells); i++ {
		if symbol := strings.IndexByte(symbols, source[i]); symbol >= 0 {
			last = meanings[symbol]
			cells = append(cells, last)
		}
	}
	for len(cells) < cap(cells) {
		cells = append(cells, last)
	}
	return cells
}

// coarseYard takes the first of each two by two symbols of a yard map that starts with h, which
// gives four for each cell.
func coarseYard(source string, width int) string {
	fine, isFine := strings.CutPrefix(strings.ReplaceAll(source, " ", ""), "h")
	if !isFine {
		return source
	}
	var coarse []byte
	for i := 0; i < len(fine); i += 2 {
		if row := i / (2 * width); row%2 == 0 {
			coarse = append(coarse, fine[i])
		}
	}
	return string(coarse)
}
