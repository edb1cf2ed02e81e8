package gamedata

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// written returns the value that a definition's file gives to a key.
func written(g *defs.Game, name, key string) string {
	for _, value := range g.Show(name)[0].Values {
		if value.Key == key {
			return value.Written
		}
	}
	return ""
}

func TestPowersAreExact(t *testing.T) {
	g := load(t, os.DirFS("testdata/lua-pow"))
	same(t, []string{written(g, "a", "health"), written(g, "b", "health")}, []string{"50653", "512"})
}

// make cross loads this mod on every target.
func TestTheAwkwardModLoads(t *testing.T) {
	g := load(t, os.DirFS("internal/lua"), os.DirFS("testdata/awkward-lua"))
	same(t, written(g, "awkward", "health"), "50653")
}

func TestAModWhoseStageFailsIsRefused(t *testing.T) {
	for name := range strings.FieldsSeq("unitdefs_pre unitdefs_post weapondefs_post featuredefs_post defs_post " +
		"defs unitdefs armordefs movedefs sidedata modrules") {
		path := "gamedata/" + name + ".lua"
		g, err := Load(luaMod(path, "\nerror('no')"))
		failed, ok := errors.AsType[*LuaError](err)
		if g != nil || !ok {
			t.Fatalf("%s: %v", path, err)
		}
		wantError(t, err, path+":2: the Lua file fails: no")
		same(t, len(failed.Game.Units), 2)
	}
}

func TestTheRefusalNamesTheLineAtFault(t *testing.T) {
	const post = "gamedata/unitdefs_post.lua"
	for wanted, mod := range map[string][]string{
		"lib/a.lua:3: the Lua file fails: attempt to call global 'f'": {
			post, "VFS.Include('lib/a.lua')", "lib/a.lua", "\n\nf()",
		},
		"lib/a.lua:2: the Lua file fails: unexpected symbol": {post, "VFS.Include('lib/a.lua')", "lib/a.lua", "\n)"},
		post + `:2: the Lua file fails: [string "f()"]:1: `:  {post, "\nloadstring('f()')()"},
		post + ":1: the Lua file fails: caught": {
			post, "error('caught')", "gamedata/defs_post.lua", "pcall(VFS.Include, 'gamedata/unitdefs_post.lua')",
		},
		"gamedata/movedefs.lua: the file returns nil": {"gamedata/movedefs.lua", "local classes = {}"},
	} {
		_, err := Load(luaMod(mod...))
		wantError(t, err, wanted)
	}
}

func TestWhatRecoilTellsDefinitions(t *testing.T) {
	for source, wanted := range map[string]string{
		"Game.maxUnits / Game.gameSpeed > 1000":                             "true",
		"Engine.FeatureSupport.hasExitOnlyYardmaps and Engine.versionMajor": "2025",
		"Game.modName": "Mine 1.2",
		"Game.repairEnergyCostFactor + Game.resurrectEnergyCostFactor":         "0.75",
		"Game.speedModClasses.Ship .. Game.envDamageTypes.Water":               "3-5",
		"Spring.GetSideData()[1].sideName .. Spring.GetSideData('RED')":        "redboss",
		"select(6, Spring.GetTeamInfo(Spring.GetGaiaTeamID()))":                "2",
		"VFS.MOD .. VFS.BASE .. LOG.ERROR":                                     "Mb50",
		"table.concat(VFS.DirList('Units/', '{o*.fbi,boss.*}', VFS.ZIP), ' ')": "units/boss.lua units/old.fbi",
		"VFS.Include('luarules/configs/base.lua', VFS.ZIP).health":             "10",
		"TDFparser.Parse('units/old.fbi').unitinfo.maxdamage":                  "70",
		"VFS.Include('gamedata/parse_tdf.lua').ParseText('[A]{B=c;}').a.b":     "c",
		"select(2, VFS.LoadFile('absent'))":                                    "missing file",
		"lowerkeys({ A = { B = 1, b = 2 } }).a.b":                              "2",
		"math.round or math.clamp or table.new":                                "nil",
	} {
		g := load(t, luaMod(
			"modinfo.lua", "return { Name = 'Mine', version = 1.2 }",
			"gamedata/modrules.lua", "return { repair = { energyCostFactor = 0.25 } }",
			"units/x.lua", "return { x = { note = tostring(("+source+")) } }"))
		same(t, written(g, "x", "note"), wanted)
	}
}

func TestAModMayReplaceRecoilsFiles(t *testing.T) {
	g := load(t, luaMod(
		"gamedata/defs.lua", `Bonus = 5
DEFS = {}
for _, kind in ipairs { "unit", "feature", "weapon", "armor", "move" } do
	DEFS[kind .. "Defs"] = VFS.Include("gamedata/" .. kind .. "Defs.lua")
end
return { unitdefs = DEFS.unitDefs, weapondefs = DEFS.weaponDefs }`,
		"gamedata/unitdefs.lua", `local unit = VFS.Include("gamedata/parse_fbi.lua").Parse("units/old.fbi")
unit.maxdamage = unit.maxdamage + Bonus
pcall(VFS.Include, "units/x.lua")
Spring.Log("units", LOG.ERROR, "dropped boss")
return { [unit.unitname] = unit }`,
		"gamedata/sidedata.lua", "return {}",
		"units/x.lua", "error('no')"))
	same(t, len(g.Units), 1)
	same(t, written(g, "old", "maxdamage"), "75")
	same(t, g.Warnings, []defs.Warning{
		{File: "gamedata/unitdefs.lua", Line: 4, Message: "the Lua file logs an error: dropped boss"},
		{File: "units/x.lua", Line: 1, Message: "the Lua file fails: no", Damaged: true},
	})
}

func TestAModMayAddToWhatEachFileSees(t *testing.T) {
	g := load(t, luaMod("units/x.lua", "return { x = { health = Tough } }",
		"gamedata/unitdefs_pre.lua", `local original = setmetatable
function setmetatable(t, meta)
	if meta.__index.lowerkeys then t.Tough = 900 end
	return original(t, meta)
end`))
	same(t, written(g, "x", "health"), "900")
}

func TestLaterStagesSeeAllDefinitions(t *testing.T) {
	mod := luaMod(
		"units/x.lua", `return { x = {
	corpse = "dead", explodeas = "SHARED", selfdestructas = "shared",
	weapondefs = { shared = { range = 10 } }, featuredefs = { dead = { featuredead = "heap" }, heap = {} },
} }`,
		"gamedata/moveinfo.tdf", "[CLASS0]{name=wheels;footprintx=2;}",
		"armor.txt", "[heavy]{boss=1;}",
		"gamedata/defs_post.lua", `for _, weapon in pairs(DEFS.weaponDefs) do weapon.range = weapon.range * 2 end
DEFS.moveDefs[1].footprintx = 4
table.insert(DEFS.armorDefs.heavy, "x")`)
	delete(mod, "gamedata/movedefs.lua")
	delete(mod, "gamedata/armordefs.lua")
	g := load(t, mod)
	same(t, []string{
		written(g, "x_shared", "range"), written(g, "wheels", "footprintx"), written(g, "x_dead", "featuredead"),
		written(g, "x", "explodeas"), written(g, "x", "selfdestructas"),
		written(g, "heavy", "boss"), written(g, "heavy", "x"),
	}, []string{"20", "4", "x_heap", "SHARED", "x_shared", armorMember, armorMember})
}
