package gamedata

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// luaMod is a Spring mod that keeps every kind of definition in Lua, and loads without a warning.
func luaMod(pairs ...string) fstest.MapFS {
	return filesOf(append([]string{
		"modinfo.lua", "return {}",
		"scripts/boss.bos", "piece base; Create() { return 0; }",
		"objects3d/boss.tdf", "[base] { size=9 9 9; }",
		"LuaRules/Configs/Base.lua", "return { script = 'boss.cob', objectName = 'boss', health = 010 }",
		"units/boss.lua", `local base = VFS.Include("luarules\\configs/base.lua")
local function double(n) if n == 0 then return 0 end return 2 + double(n - 1) end
return { Boss = reftable(base, {
	speed = 45, movementClass = "wheels", turnInPlace = false,
	builder = true, workerTime = double(50), buildOptions = { "old" },
	corpse = "DEAD",
	weapons = { { def = "GUN", onlyTargetCategory = "X" }, [3] = "shared" },
	weaponDefs = { gun = { range = 0.1 * 3000, weaponVelocity = 300, damage = { default = 8, heavy = 2 },
		craterMult = 0, impulseFactor = 0 } },
	featureDefs = { dead = { featureDead = "heap" }, heap = {} },
}) }`,
		"units/old.fbi", "[UNITINFO]\n{\nMaxDamage=70;\nscript=boss;objectname=\"boss\";\nWeapon1=shared;\n}",
		"weapons/shared.lua",
		"return { shared = { range = 5, weaponvelocity = 1, cratermult = 0, impulsefactor = 0 } }",
		"gamedata/unitdefs_post.lua", `for name, def in pairs(UnitDefs) do
	def.sightdistance = #name * (tonumber(Spring.GetModOptions().sight) or 100)
end
UnitDefs.old.weapons[2] = { name = UnitDefs.old.weapons[1].name }`,
		"gamedata/armordefs.lua",
		"local heavy = {} for name in pairs(DEFS.unitDefs) do heavy[1] = heavy[1] or name:match('^B.*') end " +
			"return { heavy = heavy }",
		"gamedata/movedefs.lua", "return { { name = 'WHEELS', footprintX = 3, maxSlope = 30, crushStrength = 0 } }",
		"gamedata/sidedata.lua", "return { { name = 'Red', startUnit = 'boss' } }",
	}, pairs...)...)
}

func TestDefinitionsInLua(t *testing.T) {
	g := load(t, luaMod())
	same(t, len(g.Warnings), 0)
	boss, old, gun := g.Unit("boss"), g.Unit("old"), g.Weapon("boss_gun")
	same(t, []int32{boss.Health, boss.WorkerTime, boss.Sight.Floor(), old.Sight.Floor(), old.Health},
		[]int32{10, 100, 400, 300, 70})
	same(t, []int32{boss.Class.FootprintX, boss.Class.FootprintZ, boss.Class.MaxRise.Floor()}, []int32{3, 3, 16})
	same(t, []fixed.Num{boss.MaxVelocity, gun.Range}, []fixed.Num{3 * fixed.One / 2, 300 * fixed.One})
	same(t, damages(g, gun.Name), []int32{2, 8})
	same(t, []string{
		boss.Mounts[0].Weapon.Name, boss.Mounts[2].Weapon.Name, old.Mounts[1].Weapon.Name,
		boss.Corpse.Dead.Name, boss.Menu[0].Name, g.Sides[0].Name, g.Sides[0].Commander.Name,
	}, []string{"boss_gun", "shared", "shared", "boss_heap", "old", "red", "boss"})
	if bytes.Contains(g.Encode(), []byte("double")) {
		t.Error("the encoded game holds Lua")
	}
}

func TestLuaAsUsersSaveIt(t *testing.T) {
	clean, saved := luaMod(), luaMod()
	for path, file := range saved {
		if strings.HasSuffix(path, ".lua") {
			file.Data = []byte("\ufeff" + strings.ReplaceAll(string(file.Data), "\n", "\r\n"))
		}
	}
	same(t, load(t, saved).Encode(), load(t, clean).Encode())
}

func TestLuaGivesTheSameOnEveryRun(t *testing.T) {
	mod := luaMod("gamedata/defs_post.lua", `local seen = { tostring({}), tostring(print), math.random() }
for _, t in ipairs({ _G, math, string, VFS, DEFS.unitDefs.old, VFS.DirList("units"), VFS.SubDirs("") }) do
	for key in pairs(t) do seen[#seen + 1] = key end
end
DEFS.unitDefs.old.description = table.concat(seen, " ")`)
	first := load(t, mod)
	same(t, len(first.Warnings), 0)
	for range 5 {
		same(t, load(t, mod).Encode(), first.Encode())
	}
}

func TestALaterLayerBeatsLua(t *testing.T) {
	g := load(t, luaMod(), filesOf("units/more/boss.fbi", "[UNITINFO]{MaxDamage=7;}"))
	same(t, g.Unit("boss").Health, 7)
}

func TestShowGivesEachValuesLine(t *testing.T) {
	g := load(t, Named("mod", luaMod()))
	written := func(key, value, file string, line int) defs.Value {
		return defs.Value{Key: key, Value: value, Written: value, Read: true, File: file, Line: line}
	}
	for name, wanted := range map[string][]defs.Value{
		"boss": {
			written("speed", "45", "mod/units/boss.lua", 4),
			written("health", "10", "mod/LuaRules/Configs/Base.lua", 1),
			written("sightdistance", "400", "mod/gamedata/unitdefs_post.lua", 2),
			written("canbuild1", "old", "mod/units/boss.lua", 5),
			{Key: "builddistance", Value: "128", Read: true},
		},
		"OLD":      {written("weapon1", "shared", "mod/units/old.fbi", 5)},
		"boss_gun": {written("damage.heavy", "2", "mod/units/boss.lua", 8)},
	} {
		shown := g.Show(name)[0].Values
		for _, value := range wanted {
			if !slices.Contains(shown, value) {
				t.Errorf("%s lacks %v among %v", name, value, shown)
			}
		}
	}
}

func TestALuaFileThatFailsLeavesTheRest(t *testing.T) {
	for source, wanted := range map[string]string{
		"return {a==}":                           "unexpected symbol near '}'",
		"os.time()":                              "attempt to index",
		"io.open('x')":                           "attempt to index",
		"dofile('x')":                            "attempt to call",
		"VFS.Include('../../etc/passwd')":        "the game has no file",
		"VFS.Include('units/x.lua')":             "stack overflow",
		"error({})":                              "fails: table",
		"x = ('%999d'):format(1)":                "invalid format",
		"x = " + strings.Repeat("- ", 600) + "1": "more than 200 levels of nesting",
	} {
		g := load(t, luaMod("units/x.lua", "local x\n;"+source))
		if len(g.Units) != 2 || len(g.Warnings) != 1 || !g.Warnings[0].Damaged ||
			!strings.HasPrefix(g.Warnings[0].String(), "units/x.lua:2: ") ||
			!strings.Contains(g.Warnings[0].Message, wanted) {
			t.Errorf("%.40s: %v", source, g.Warnings)
		}
	}
}

func TestLuaIsHeldToItsLimits(t *testing.T) {
	const steps, memory, text = "steps", "MiB of tables and strings", "a Lua string has more"
	cases := map[string]string{
		"while true do pcall(function() while true do end end) end":      steps,
		"local t = {} while true do table.insert(t, 1, 1) end":           steps,
		"local t = ('a'):rep(999):find('.-.-.-.-b')":                     steps,
		"local s = ('a'):rep(99999) s:gsub('.', s)":                      text,
		"local s = ('x'):rep(1e6) while true do local u = s:lower() end": memory,
		"while true do local x = 1.1 ^ 1.1 end":                          steps,
		"while true do VFS.Include('gamedata/weapondefs.lua') end":       steps,
		"while true do VFS.Include('weapons/shared.lua') end":            steps,
		"local s = 'x' while true do s = s .. s end":                     text,
		"local s = ('x'):rep(1e10)":                                      text,
		"local t = {} t.t = t return { u = t }":                          "nest more than 32 deep",
	}
	if os.Getenv("KBOT_LONG") != "" {
		maps.Copy(cases, map[string]string{
			"local t = {} for i = 1, 6e7 do t[i] = i end":                                 memory,
			"local s = '%' .. ('-'):rep(1e6) while true do pcall(s.format, s, 1) end":     steps,
			"local t while true do t = { t } end":                                         memory,
			"local f while true do local g = f local function h() return g end f = h end": memory,
			"local t = {} for i = 1, 25 do t = { a = t, b = t } end return { u = t }":     "sections and keys",
		})
	}
	for source, wanted := range cases {
		_, err := Load(luaMod("units/x.lua", "\n"+source))
		wantError(t, err, "units/x.lua:2: ")
		wantError(t, err, wanted)
	}
	_, err := Load(luaMod("units/x.lua", "local function f(...) return f(1, ...) end f()"))
	wantError(t, err, "units/x.lua:1: ")
}

func TestWhatIsNotRunOrReadIsSaidOnce(t *testing.T) {
	g := load(t, luaMod(
		"luarules/gadgets/a.lua", "", "luarules/gadgets/b.lua", "", "scripts/q.lua", "",
		"units/x.lua", `local function unit(script)
	return { script = script, objectname = "boss", health = 1, buildingmask = 2 } end
return { p = unit("p.lua"), q = unit() }`))
	var said []string
	for _, w := range g.Warnings {
		said = append(said, w.Message)
	}
	same(t, said, []string{
		"gadgets are not run, so the game plays without the rules in its 2 gadget files",
		"unit scripts in Lua are not run, which leaves 2 units without a script",
		"ignoring 1 key of unit definitions, which Recoil would act on: buildingmask (2)",
	})
}

// interrupting ends a context when a file is opened.
type interrupting struct {
	fstest.MapFS
	at  string
	end context.CancelFunc
}

func (i interrupting) ReadFile(name string) ([]byte, error) {
	if name == i.at {
		i.end()
	}
	return i.MapFS.ReadFile(name)
}

func TestLoadingCanBeInterrupted(t *testing.T) {
	for _, at := range []string{"units/old.fbi", "units/x.lua"} {
		ctx, end := context.WithCancel(t.Context())
		_, err := LoadContext(ctx, interrupting{luaMod("units/x.lua", "while true do end"), at, end})
		if !errors.Is(err, context.Canceled) {
			t.Errorf("at %s: %v", at, err)
		}
	}
}

func TestBOSHasABudgetForTheWholeGame(t *testing.T) {
	macros := "#define M0\n"
	for n := range 16 {
		macros += fmt.Sprintf("#define M%d M%d M%d\n", n+1, n, n)
	}
	mod := filesOf("scripts/m.h", macros)
	for n := range 100 {
		maps.Copy(mod, filesOf(
			fmt.Sprintf("units/u%d.fbi", n), "[UNITINFO]{}",
			fmt.Sprintf("scripts/u%d.bos", n), "#include \"m.h\"\nM16 M16 piece base;"))
	}
	_, err := Load(mod)
	wantError(t, err, "more than 8000000 tokens in all")
}

func TestSpringTextFiles(t *testing.T) {
	g := load(t, sample("modinfo.tdf", "",
		"units/named.fbi", fbi("other", `Name="a;b";`),
		"weapons/a.tdf", "[twice]{range=1;}",
		"weapons/z.tdf", "[twice]{range=2;} [twice]{range=3;[DAMAGE]{default=1;}[DAMAGE]{default=2;tank=9;}}"))
	twice := g.Weapon("twice")
	same(t, g.Unit("named").Title, "a;b")
	same(t, []int32{twice.Range.Floor(), int32(twice.Damage.Floor()), int32(len(twice.OtherDamages))}, []int32{3, 2, 0})
}

func TestAGameIsCompiledUnderItsRevision(t *testing.T) {
	sources := load(t, sample("modinfo.tdf", "", "units/x.fbi", fbi("x", "MaxVelocity=0.000001;"))).Encode()
	for rules, moves := range map[int]bool{1: false, 2: true} {
		g, err := defs.DecodeUnder(rules, sources)
		if err != nil || g.Rules != rules || g.Unit("x").Mobile != moves {
			t.Errorf("revision %d: %v", rules, err)
		}
	}
	_, err := defs.DecodeUnder(99, sources)
	wantError(t, err, "and not 99")
}

func TestDefNamesOnlyAUnitsOwnWeapon(t *testing.T) {
	g := load(t, luaMod("units/x.lua",
		`return { x = { script = "boss", objectname = "boss", health = 1, weapons = { { def = "shared" } } } }`))
	same(t, len(g.Unit("x").Mounts), 0)
	same(t, messages(g), []string{`units/x.lua:1: weapon "x_shared" is not defined; did you mean "shared"?`})
}

func TestALaterStageSeesTheInferredWeaponType(t *testing.T) {
	g := load(t, luaMod("gamedata/defs_post.lua",
		`DEFS.unitDefs.old.name = DEFS.weaponDefs.shared.weapontype return DEFS`))
	same(t, g.Unit("old").Title, "Cannon")
}

func TestAFailingModInfoDrawsAWarning(t *testing.T) {
	same(t, messages(load(t, luaMod("modinfo.lua", "error('no')"))), []string{"modinfo.lua:1: the Lua file fails: no"})
}
