package defs

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
)

// This file has the keys of a Spring mod that do nothing: in Recoil as here, or only here.

// reads reports whether a key counts under the rules.
func (r *Ruleset) reads(key string) bool { return !r.dropsDeadKeys || !deadInRecoil(key) }

// deadInRecoil reports whether a key of the original is one that Recoil never reads.
func deadInRecoil(key string) bool {
	switch key {
	case "attackrunlength", "bmcode", "buildangle", "canhover", "canload", "canreclamate", "healtime",
		"immunetoparalyzer", "isairbase", "maneuverleashlength", "maxwaterslope", "moverate1", "moverate2",
		"standingfireorder", "standingmoveorder",

		"cruise", "guidance", "manualfire", "minbarrelangle", "noautorange", "pitchtolerance", "randomdecay",
		"toairweapon", "twophase", "unitsonly",

		"burnweapon", "featureburnt", "featurereclamate", "flamable", "reproduce", "reproducearea", "sparktime",
		"spreadchance":
		return true
	}
	return false
}

// promptBlast is the width of a blast that in Recoil does all its damage at once, at the usual speed.
const promptBlast = 26 * fixed.One

// ignoredKeys are the keys that change play in Recoil, and not here. After an = stands the value with which a
// key changes nothing there either; 0 if none is given. A key that ends in ! acts even where it is not set. With a
// test, the keys concern only the definitions that pass it.
var ignoredKeys = []struct {
	table Table
	test  func(g *Game, index int) bool
	keys  string
}{
	{UnitTable, nil, `buildingmask=1 buildrange3d candropflare canloopbackattack canselfrepair cansubmerge capturespeed
		crushresistance decloakonfire=1 isfireplatform maxreversevelocity mintransportmass pushresistant reclaimspeed
		resurrectspeed rspeed seismicdistance strafetoattack transportunloadmethod usepiececollisionvolumes`},
	{UnitTable, func(g *Game, i int) bool { return len(g.Units[i].Mounts) > 0 }, `canattack=1`},
	{UnitTable, func(g *Game, i int) bool { return g.Units[i].Mobile && !g.Units[i].CanFly }, `turninplace!`},
	{UnitTable, func(g *Game, i int) bool { return g.Units[i].CanFly }, `collide! turnradius!`},
	{WeaponTable, nil, `allownonblockingaim avoidcloaked collidecloaked=1 craterboost dance dyndamageexp fixedlauncher
		impulseboost leadbonus numbounce=-1 sweepfire waterbounce wobble`},
	{WeaponTable, func(g *Game, i int) bool { return g.Weapons[i].Shield.Radius == 0 }, `cratermult! impulsefactor!`},
	{WeaponTable, func(g *Game, i int) bool { return g.Weapons[i].AreaOfEffect > promptBlast }, `explosionspeed!`},
	{ClassTable, nil, `crushstrength!`},
	{FeatureTable, nil, `floating reclaimtime resurrectable=-1`},
	{RuleTable, nil, `allowallies=1 allowenemies=1 allowunitcollisiondamage constructiondecay=1 constructiondecayspeed
		constructiondecaytime energycostfactor featureenergycostfactor reclaimmethod=1 targetabletransportedunits
		unitefficiency=1 unitenergycostfactor unitmethod=1`},
}

// warnOfIgnoredKeys gives one warning for each kind of definition, with how many each key would act on.
func (c *compiler) warnOfIgnoredKeys() {
	if c.Log == nil || !c.rules.springKeys {
		return
	}
	var first [tableCount]tdf.Place
	var found [tableCount][]string
	for _, ignored := range ignoredKeys {
		for entry := range strings.FieldsSeq(ignored.keys) {
			entry, byDefault := strings.CutSuffix(entry, "!")
			key, idle, _ := strings.Cut(entry, "=")
			var set, unset int
			for i, s := range c.Tables[ignored.table] {
				switch {
				case ignored.test != nil && !ignored.test(c.game, i):
					continue
				case s.Field(key) == nil && byDefault:
					unset++
				case s.Field(key) != nil && numberOrFlag(s.Value(key)) != numberOrFlag(idle):
					set++
				default:
					continue
				}
				first[ignored.table] = cmp.Or(first[ignored.table], s.At(key))
			}
			if unset > 0 {
				found[ignored.table] = append(found[ignored.table],
					fmt.Sprintf("%s (%d, %d of them by default)", key, set+unset, unset))
			} else if set > 0 {
				found[ignored.table] = append(found[ignored.table], fmt.Sprintf("%s (%d)", key, set))
			}
		}
	}
	for table, list := range found {
		if len(list) > 0 {
			c.Warn(first[table], "ignoring %s of %s definitions, which Recoil would act on: %s",
				words.Count(len(list), "key"), tableKinds[table].name, strings.Join(list, ", "))
		}
	}
}

func numberOrFlag(text string) int64 {
	if strings.EqualFold(text, "true") {
		return fixed.One
	}
	n, _ := tdf.ParseNumber(text)
	return n.Scale(fixed.One, 1)
}
