package sim

import (
	"math"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

const (
	drives = "MaxVelocity=2;Acceleration=0.2;TurnRate=900;"
	laser  = "weapontype=LightningCannon;turret=1;range=300;reloadtime=1;"
)

// mod is a Spring game whose unit "a" has a script and the weapon "gun", and whose unit "b" has neither.
type mod struct {
	a, b, gun, script string
	terrain           func(*defs.Map)
}

func (m mod) arena(t *testing.T) *arena {
	const common = "FootprintX=2;FootprintZ=2;MaxDamage=1000;SightDistance=600;FlankingBonusMode=0;"
	layer := fstest.MapFS{}
	for path, text := range map[string]string{
		"modinfo.tdf":           "",
		"gamedata/modrules.tdf": "[experience]{experiencemult=0;}",
		"units/a.fbi":           "[UNITINFO]{" + common + "Weapon1=gun;" + m.a + "}",
		"units/b.fbi":           "[UNITINFO]{" + common + m.b + "}",
		"weapons/w.tdf":         "[gun]{" + laser + m.gun + "[DAMAGE]{default=10;}}",
		"scripts/a.bos":         "piece base; static-var s0, s1, s2, s3;" + m.script,
		"gamedata/sidedata.tdf": "[CANBUILD]{[a]{canbuild1=b;}}",
	} {
		layer[path] = &fstest.MapFile{Data: []byte(text)}
	}
	return newArena(t, plan{layer: layer, terrain: m.terrain})
}

func (a *arena) staticsOf(id uint32) [4]int32 { return a.statics.Of(a.get(id).i)[0].Cells }

// duel has an a attack a b that stands 200 wu north of it.
func (a *arena) duel() (gunner, target uint32) {
	gunner, target = a.dummy("a", 0, 400, 600), a.dummy("b", 1, 400, 400)
	a.step(on(order.Attack, gunner, target))
	return gunner, target
}

func TestShotAndEndBurst(t *testing.T) {
	for burst, keys := range map[int32]string{1: "", 3: "burst=3;"} {
		a := mod{gun: keys, script: "Shot1(z) { ++s0; return 0; } EndBurst1() { ++s1; s2 = s0; return 0; }"}.arena(t)
		gunner, _ := a.duel()
		a.run(20)
		want(t, "shots, ends, and shots before the end", a.staticsOf(gunner), [4]int32{burst, 1, burst})
	}
}

func TestHitByWeaponIdScalesDamage(t *testing.T) {
	a := mod{script: "HitByWeaponId(z, x, id, damage) { s0 = damage; return 300; }"}.arena(t)
	gunner, target := a.dummy("a", 0, 400, 600), a.dummy("a", 1, 400, 400)
	a.step(on(order.Attack, gunner, target))
	a.await("a hit", 60, a.hurt(target))
	want(t, "health", a.get(target).Health, 970)
	want(t, "the damage that the script is told", a.staticsOf(target)[0], 1000)
}

func TestTargetWeightChoosesTheTarget(t *testing.T) {
	a := mod{script: "TargetWeight1(id, weight) { weight = 65536 * 10000 * (id == 2); return 0; }"}.arena(t)
	gunner := a.put("a", 0, 400, 600)
	a.dummy("b", 1, 400, 550)
	far := a.dummy("b", 1, 400, 350)
	a.await("a shot", 90, a.saw(Fired))
	want(t, "target", a.gun(gunner, 0).Target, far)
}

func TestEmitSfxFiresAlongThePiece(t *testing.T) {
	a := mod{script: "Create() { emit-sfx 2048 from base; emit-sfx 1024 from base; return 0; }"}.arena(t)
	a.dummy("a", 0, 400, 600)
	ahead, behind := a.dummy("b", 1, 400, 400), a.dummy("b", 1, 400, 800)
	a.run(20)
	want(t, "health ahead and behind", [2]int32{a.get(ahead).Health, a.get(behind).Health}, [2]int32{990, 1000})
}

func TestADetonationSparesOnlyAWeaponWithNoSelfDamage(t *testing.T) {
	for keys, health := range map[string]int32{"": 990, "noselfdamage=1;": 1000} {
		a := mod{gun: "areaofeffect=100;" + keys, script: "Create() { emit-sfx 4096 from base; return 0; }"}.arena(t)
		mine := a.dummy("a", 0, 400, 600)
		a.run(2)
		want(t, "health with "+keys, a.get(mine).Health, health)
	}
}

func TestScriptsAreToldOfWhatIsNotSimulated(t *testing.T) {
	for statement, reason := range map[string]string{
		"set 85 to 1;":             "it writes port 85, which is ignored",
		"s0 = get 121;":            "it reads port 121, which is always 0 here",
		"emit-sfx 2050 from base;": "emit-sfx names a weapon that the unit does not have",
		"for (s0 = 0; s0 < 99; ++s0) emit-sfx 4096 from base;": "emit-sfx fires too many weapons in one pass",
	} {
		a := mod{script: "Create() { sleep 1;" + statement + "return 0; }"}.arena(t)
		a.dummy("a", 0, 400, 600)
		a.Step(nil)
		a.log = a.Events()
		want(t, statement, a.last(ScriptFault).Reason, reason)
	}
}

func TestRecoilsPorts(t *testing.T) {
	for expression, value := range map[string]int32{
		"get 4(2)": 25, "get 4(0)": 100, // HEALTH
		"get 10(2)": 12 * fixed.One,           // UNIT_Y, from the water
		"get 82":    -32768, "get 82(99)": -1, // HEADING
		"get 12(65536 * 50)": 16384 + 2*32768,     // XZ_ATAN
		"get 83(1)":          -1, "get 83(2)": -4, // TARGET_ID
		"get 126(1)": 30, "get 84": -1, // WEAPON_RELOADTIME, LAST_ATTACKER_ID
		"get 95": -1, "get 32": 0, // SHIELD_POWER, VETERAN_LEVEL
		"get 80(131072, 196608)":                   8 * fixed.One, // POW
		"(get 106(1, 2)) + (get 83(1))":            3,             // SET_WEAPON_UNIT_TARGET
		"0 * (get 125(0 - 1, 500)) + (get 125(1))": 500,           // WEAPON_RELOADSTATE
	} {
		a := mod{
			script:  "Create() { sleep 1; s0 = " + expression + "; return 0; }",
			terrain: func(m *defs.Map) { m.SeaLevel = 20 },
		}.arena(t)
		asker := a.dummy("a", 0, 400, 600)
		a.get(a.dummy("b", 1, 400, 400)).Health = 250
		a.step()
		want(t, expression, a.staticsOf(asker)[0], value)
	}
}

func TestLuaPortsBelongToAThread(t *testing.T) {
	a := mod{script: `Other() { s1 = get 119; set 119 to 5; return 0; }
Create() {
	var a, b, c, d, e;
	e = 3; set 110 to 1; set 119 to 7;
	start-script Other(); sleep 100;
	s0 = get 110; s2 = get 119; s3 = e;
	return 0;
}`}.arena(t)
	id := a.dummy("a", 0, 400, 600)
	a.run(6)
	want(t, "what the threads read", a.staticsOf(id), [4]int32{1, 0, 7, 3})
	want(t, "rows left", a.stacks.Len(a.get(id).i), 0)
}

func TestPowerIsNearTheRealOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		base := rapid.Int32Range(1, 100*fixed.One).Draw(t, "base")
		exponent := rapid.Int32Range(-4*fixed.One, 4*fixed.One).Draw(t, "exponent")
		exact := min(math.Pow(float64(base)/fixed.One, float64(exponent)/fixed.One)*fixed.One, math.MaxInt32)
		if got := power(fixed.Num(base), fixed.Num(exponent)); math.Abs(float64(got)-exact) > 1+exact/1e6 {
			t.Fatalf("got %d, want %f", got, exact)
		}
	})
}

func TestWithoutRecoilsRulesAShieldStartsFull(t *testing.T) {
	a := newArena(t, plan{game: func(g *defs.Game) {
		gun := g.Unit("jackal").Mounts[0].Weapon
		gun.StoppedBy = 2
		dome := &defs.Weapon{Shield: defs.Shield{Radius: 80 * fixed.One, Power: 3 * gun.Damage, Stops: 2}}
		g.Unit("depot").Mounts = []defs.Mount{{Weapon: dome}}
	}})
	target := a.dummy("depot", 1, 400, 400)
	a.step(on(order.Attack, a.dummy("jackal", 0, 400, 600), target))
	a.await("the shield to fail", 600, a.hurt(target))
	want(t, "power spent", wide(a.gun(target, 0).Reload), 3*a.game.Unit("jackal").Mounts[0].Weapon.Damage)
}

func TestAUnitTurnsItsConeToTheTarget(t *testing.T) {
	a := mod{a: drives + "WeaponMainDir1=1 0 0;MaxAngleDif1=20;"}.arena(t)
	gunner, target := a.duel()
	a.await("a hit", 200, a.hurt(target))
	if degrees := a.get(gunner).Heading.Signed() * 360 / fullTurn; degrees < 75 || degrees > 100 {
		t.Errorf("it faces %d°; want its right side to the north", degrees)
	}
}

func TestWhatWaterWeaponsCanHit(t *testing.T) {
	const torpedo = "weapontype=TorpedoLauncher;weaponvelocity=200;"
	for keys, hits := range map[string][2]bool{ // on land, and under water
		"": {true, false}, "waterweapon=1;": {true, true},
		torpedo: {false, true}, torpedo + "submissile=1;": {true, true},
	} {
		a := mod{gun: keys, terrain: coast}.arena(t)
		u := a.get(a.dummy("a", 0, 1000, 600))
		dry, wet := a.dummy("b", 1, 900, 600), a.dummy("b", 1, 1200, 600)
		u, gun := a.get(u.ID), &u.kind.mounts[0]
		want(t, keys, [2]bool{a.suits(u, gun, a.get(dry)), a.suits(u, gun, a.get(wet))}, hits)
	}
}

func TestAHighArcHits(t *testing.T) {
	const mortar = "weapontype=Cannon;weaponvelocity=300;mygravity=0.2;areaofeffect=32;"
	a := mod{a: "HighTrajectory=1;", gun: mortar}.arena(t)
	_, target := a.duel()
	a.await("a shot", 5, a.saw(Fired))
	want(t, "it rises steeply", a.projectiles[0].Pitch > fixed.Quarter/2, true)
	a.await("a hit", 200, a.hurt(target))
}

func TestSpringTransportLimits(t *testing.T) {
	const lifter = drives + "CanFly=1;TransportSize=3;TransportCapacity=4;"
	for keys, reason := range map[string]string{
		"TransportMass=99;": "the target is too heavy", "MinTransportSize=3;": "the target is too small", "": "",
	} {
		a := mod{a: lifter + keys, b: drives + "Mass=100;"}.arena(t)
		plane, cargo := a.dummy("a", 0, 400, 600), a.dummy("b", 0, 400, 400)
		want(t, keys, a.whyNotCarry(a.get(plane), a.get(cargo)), reason)
	}
	a := mod{a: lifter, b: drives}.arena(t)
	plane := a.dummy("a", 0, 400, 600)
	for n := range int32(3) {
		a.step(queued(on(order.Load, plane, a.dummy("b", 0, 300+100*n, 400))))
	}
	a.await("it to fill up", 2000, a.saw(Abandoned))
	want(t, "units lifted", a.count(Loaded), 2)
}
