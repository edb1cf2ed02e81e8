package defs

import "github.com/kbot-replay/kbot-replay/fixed"

// Feature is a type of wreck, rock, tree, vent or metal deposit.
type Feature struct {
	Index                  int    // position in Game.Features
	Name                   string // in lower case
	FootprintX, FootprintZ int32  // 1 to MaxFootprint
	Height                 fixed.Num
	Health                 int32
	Metal, Energy          int32

	Blocking, Reclaimable, Indestructible bool
	Geothermal, Flammable                 bool

	Dead, Reclaimed, Burnt *Feature // what it turns into; these links may form cycles
	SparkTime              int32
	SpreadChance           int32 // percent
	BurnWeapon             *Weapon

	SeedChance int32 // percent, each time that its turn comes
	SeedArea   int32 // the side of the square in which a seed falls, in cells
}

func (c *compiler) readFeature(f *Feature, k keys) {
	f.FootprintX, f.FootprintZ = k.footprint()
	f.Height = k.length("height", 0, MaxSize)
	f.Health = k.integer(k.newer("health", "damage"), 0, 0, maxHealth)
	f.Metal = k.integer("metal", 0, 0, maxCost)
	f.Energy = k.integer("energy", 0, 0, maxCost)
	f.Indestructible = k.flag("indestructible")
	f.Blocking = k.flagOr("blocking", k.spring)
	f.Reclaimable = k.flagOr("reclaimable", k.spring && !f.Indestructible)
	f.Geothermal = k.flag("geothermal")
	f.Flammable = k.flag(k.either("flamable", "flammable"))
	f.Dead = c.feature(k, "featuredead")
	f.Reclaimed = c.feature(k, "featurereclamate")
	f.Burnt = c.feature(k, "featureburnt")
	f.SparkTime = k.ticks("sparktime")
	f.SpreadChance = k.integer("spreadchance", 0, 0, 100)
	f.BurnWeapon = c.weapon(k, "burnweapon")
	if k.rules.FeaturesRegrow {
		f.SeedChance = k.integer("reproduce", 0, 0, 100)
		f.SeedArea = k.integer("reproducearea", 0, 0, MaxMapCells)
	}
}
