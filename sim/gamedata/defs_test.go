package gamedata

import (
	"slices"
	"strings"
	"testing"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// checkInvariants checks what the definitions promise the simulation.
func checkInvariants(t testing.TB, g *defs.Game) {
	t.Helper()
	within := func(lo, hi int32, values ...int32) bool {
		for _, v := range values {
			if v < lo || v > hi {
				return false
			}
		}
		return true
	}
	for i, u := range g.Units {
		cells := int(u.Class.FootprintX * u.Class.FootprintZ)
		ok := u.Index == i && g.Unit(u.Name) == u && u.Script != nil &&
			len(u.Model.Pieces) > 0 && u.Health > 0 && u.BuildTime > 0 &&
			within(1, defs.MaxFootprint, u.Class.FootprintX, u.Class.FootprintZ) && len(u.Mounts) <= defs.MaxMounts &&
			u.MoveMode <= order.Roam && u.FireMode <= order.FireAtWill
		if u.Mobile {
			ok = ok && within(1, 32*fixed.One, int32(u.MaxVelocity),
				int32(u.Acceleration), int32(u.BrakeRate), u.TurnRate)
		} else {
			ok = ok && !u.CanFly && len(u.Yard) == cells && strings.Trim(string(u.Yard), "ocOywCYGf.") == ""
		}
		if !ok {
			t.Fatalf("unit %+v", u)
		}
	}
	for i, w := range g.Weapons {
		if w.Index != i || !within(0, 65535, w.Reload, w.Timer, w.FlightTime, w.BurstRate, w.RandomDecay) ||
			w.Range < 0 || w.Damage < 0 && !g.Ruleset.RecoilDamage ||
			w.Velocity <= 0 && w.Launcher != defs.NoLauncher && w.Flight != defs.Falling {
			t.Fatalf("weapon %+v", w)
		}
	}
	for i, f := range g.Features {
		if f.Index != i || !within(1, defs.MaxFootprint, f.FootprintX, f.FootprintZ) {
			t.Fatalf("feature %+v", f)
		}
	}
}

const (
	original = "readme.txt"
	spring   = "ModInfo.lua"
)

const moveInfo = "[CLASS5]{Name=Boat;FootprintX=9;}" +
	"[CLASS1]{Name=BOAT;FootprintX=3;FootprintZ=4;MinWaterDepth=5;MaxWaterSlope=30;}[CLASS2]{Name=TankHover;}"

func unitWith(t *testing.T, dialect, keys string) *defs.Unit {
	return load(t, sample(dialect, "", "units/x.fbi", fbi("x", keys), "gamedata/moveinfo.tdf", moveInfo)).Unit("x")
}

func weaponWith(t *testing.T, dialect, keys string) *defs.Weapon {
	return load(t, sample(dialect, "", "weapons/x.tdf", "[x]{"+keys+"}")).Weapon("x")
}

func TestDecimalsConvertExactly(t *testing.T) {
	u := unitWith(t, original,
		"MaxVelocity=1.2;MoveRate1=0.15;MoveRate2=0.3;Acceleration=0.017;BrakeRate=0.02;ExtractsMetal=0.001;")
	same(t, []fixed.Num{
		u.MaxVelocity, u.MoveRate1, u.MoveRate2, u.Acceleration, u.BrakeRate, defs.UsualGravity,
	}, []fixed.Num{78643, 9830, 19660, 1114, 1310, 8155})
	same(t, u.ExtractsMetal, fixed.One)

	w := weaponWith(t, original,
		"startvelocity=100;weaponacceleration=150;weaponvelocity=400;turnrate=33000;reloadtime=1.2;burstrate=.3;")
	same(t, []fixed.Num{w.StartVelocity, w.Acceleration, w.Velocity}, []fixed.Num{218453, 10922, 873813})
	same(t, []int32{w.TurnRate, w.Reload, w.BurstRate, w.MinBarrelAngle.Signed()}, []int32{1100, 36, 9, -2048})
	same(t, weaponWith(t, original, "minbarrelangle=-45;").MinBarrelAngle.Signed(), -8192)
}

func TestOriginalNumberRules(t *testing.T) {
	u := unitWith(t, original,
		"Stealth=2;Builder=3;WorkerTime=12.6;MakesMetal=.6;SelfDestructCountdown=9;StandingFireOrder=;CloakCost=5;")
	same(t, []bool{u.Stealth, u.Builder, u.CanCloak}, []bool{false, true, true})
	same(t, []int32{
		u.WorkerTime, int32(u.MakesMetal), u.SelfDestructCountdown, u.MinCloakDistance.Floor(),
	}, []int32{12, 0, 1, 80})
	same(t, u.CloakCostMoving, 5*fixed.One)
	if u.FireMode != order.HoldFire || u.MoveMode != order.Roam || u.DamageModifier != fixed.One {
		t.Errorf("defaults: %+v", u)
	}
	u = unitWith(t, spring, "Stealth=2;Builder=True;WorkerTime=30;MakesMetal=.5;TransportCapacity=4;")
	same(t, []bool{u.Stealth, u.Builder, u.MakesMetal == fixed.One/2, u.CanLoad}, []bool{true, true, true, true})
}

func TestWhoMoves(t *testing.T) {
	for _, c := range []struct {
		dialect, keys string
		mobile        bool
	}{
		{original, "BMcode=1;MaxVelocity=1;", true},
		{original, "MaxVelocity=1;", true},
		{original, "BMcode=0;MaxVelocity=1;canfly=1;", false},
		{original, "BMcode=1;canmove=1;", false},
		{spring, "BMcode=0;MaxVelocity=1;canfly=1;", true},
		{spring, "BMcode=0;MaxVelocity=1;MovementClass=boat;", true},
		{spring, "BMcode=0;MaxVelocity=1;canmove=1;", true},
		{spring, "BMcode=1;MaxVelocity=1;canmove=0;", false},
		{spring, "BMcode=1;MaxVelocity=1;canmove=1;YardMap=o;", false},
	} {
		if got := unitWith(t, c.dialect, c.keys).Mobile; got != c.mobile {
			t.Errorf("%s %s: mobile is %v", c.dialect, c.keys, got)
		}
	}
	boat := unitWith(t, spring, "MaxVelocity=1;MovementClass=boat;FootprintX=7;MaxSlope=5;Upright=1;")
	same(t, boat.Class, defs.MoveClass{
		FootprintX: 3, FootprintZ: 4, MaxSlope: 255, MaxWaterSlope: 255, MinWaterDepth: 5, MaxWaterDepth: 10_000,
		MaxRise: 510 * fixed.One,
	})
	same(t, unitWith(t, spring, "MaxSlope=10;").Class.MaxSlope, 14) // 40 × its tangent, both up and down
	same(t, unitWith(t, spring, "MetalCost=0.5;").MetalCost, fixed.One/2)
	same(t, []bool{
		boat.Floater, boat.Upright, unitWith(t, spring, "MaxVelocity=1;MovementClass=TankHover;").CanHover,
	}, []bool{true, false, true})
}

func TestYards(t *testing.T) {
	for _, c := range []struct{ dialect, keys, want string }{
		{original, "", "oooooo"},
		{original, "YardMap=oG g\n Cy;", "oGCyyy"},
		{original, "YardMap=wOf.cYoo;", "wOf.cY"},
		{spring, "YardMap=g G W C;", "GGoccc"},
		{spring, "YardMap=wcy o;MinWaterDepth=9;WaterLine=0;", "wCYwww"},
	} {
		same(t, string(unitWith(t, c.dialect, "FootprintX=3;FootprintZ=2;"+c.keys).Yard), c.want)
	}
}

func TestMountsAndCategories(t *testing.T) {
	g := load(t, sample(
		"units/x.fbi",
		fbi("x",
			"Weapon2=gun;wsec_BadTargetCategory=VTOL;Weapon16=gun;OnlyTargetCategory16=ship "+
				"none;NoChaseCategory=vtol;"),
		"units/y.fbi", fbi("y", "Category=LEVEL1 Vtol;"), "units/z.fbi", fbi("z", "Category=SHIP;")))
	x, air, ship := g.Unit("x"), g.Unit("y").Categories, g.Unit("z").Categories
	if len(x.Mounts) != 16 || x.Mounts[0].Weapon != nil || air == 0 || x.NoChase != air ||
		x.Mounts[1] != (defs.Mount{Weapon: g.Weapon("gun"), Avoid: air}) ||
		x.Mounts[15].Only&ship == 0 || x.Mounts[15].Only&air != 0 {
		t.Errorf("air %b, ship %b, mounts %v", air, ship, x.Mounts)
	}
}

func TestFamilies(t *testing.T) {
	for _, c := range []struct {
		dialect, keys string
		launcher      defs.Launcher
		flight        defs.Flight
	}{
		{original, "", defs.NoLauncher, defs.Straight},
		{original, "turret=1;ballistic=1;", defs.Turret, defs.Ballistic},
		{original, "vlaunch=1;selfprop=1;lineofsight=1;", defs.Vertical, defs.Propelled},
		{original, "lineofsight=1;model=m;smoketrail=1;", defs.Hull, defs.Straight},
		{original, "dropped=1;", defs.Bay, defs.Falling},
		{original, "weapontype=Cannon;turret=1;", defs.Turret, defs.Ballistic},
		{spring, "turret=1;", defs.Turret, defs.Ballistic},
		{spring, "turret=1;lineofsight=1;", defs.Turret, defs.Ballistic},
		{spring, "turret=1;lineofsight=1;beamweapon=1;", defs.Turret, defs.Straight},
		{spring, "turret=1;lineofsight=1;rendertype=4;color=2;", defs.Turret, defs.Straight},
		{spring, "lineofsight=1;smoketrail=1;", defs.Hull, defs.Propelled},
		{spring, "lineofsight=1;model=m;turnrate=5;", defs.Hull, defs.Ballistic},
		{spring, "waterweapon=1;", defs.Hull, defs.Propelled},
		{spring, "vlaunch=1;", defs.Vertical, defs.Propelled},
		{spring, "isshield=1;", defs.NoLauncher, defs.Straight},
		{spring, "weapontype=AircraftBomb;", defs.Bay, defs.Falling},
		{spring, "weapontype=Flame;ballistic=1;", defs.Hull, defs.Straight},
	} {
		if w := weaponWith(t, c.dialect, c.keys); w.Launcher != c.launcher || w.Flight != c.flight {
			t.Errorf("%s %s: launcher %d, flight %d", c.dialect, c.keys, w.Launcher, w.Flight)
		}
	}
}

func TestSpringTimes(t *testing.T) {
	const flies = "range=400;weaponvelocity=300;weapontimer=1;"
	for _, c := range []struct {
		keys              string
		timer, flightTime int32
	}{
		{"weapontype=Cannon;", 0, 0},
		{"weapontype=MissileLauncher;flighttime=4;", 120, 0},
		{"weapontype=MissileLauncher;", 40, 0},
		{"weapontype=TorpedoLauncher;", 65, 0},
		{"weapontype=MissileLauncher;trajectoryheight=1;", 51, 0},
		{"weapontype=MissileLauncher;trajectoryheight=1;weaponacceleration=150;", 81, 0},
		{"weapontype=StarburstLauncher;flighttime=4;", 30, 120},
	} {
		w := weaponWith(t, spring, flies+c.keys)
		same(t, []int32{w.Timer, w.FlightTime}, []int32{c.timer, c.flightTime})
	}
	laser := weaponWith(t, spring, "beamlaser=1;")
	missile := weaponWith(t, spring, "weapontype=MissileLauncher;turnrate=300;")
	same(t, []bool{
		laser.Beam, laser.Flight == defs.Instant, missile.Guidance, missile.NoAutoRange,
	}, []bool{true, true, true, true})
	for reload, want := range map[string][]int32{"0.1": {11, 3, 150}, "2": {2, 12, 60}} {
		bomb := weaponWith(t, spring, "dropped=1;manualbombsettings=1;reloadtime="+reload+";")
		same(t, []int32{bomb.Burst, bomb.BurstRate, bomb.Reload}, want)
	}
	const emp = "paralyzer=1;paralyzetime=2;[DAMAGE]{default=900;}"
	same(t, weaponWith(t, original, emp).Damage, 60*fixed.One)
	same(t, weaponWith(t, spring, emp).StunTicks, 60)
}

// damages returns what a weapon does to each unit type, in whole points.
func damages(g *defs.Game, weapon string) (list []int32) {
	for _, u := range g.Units {
		list = append(list, int32(g.Weapon(weapon).DamageFor(u).Floor()))
	}
	return list
}

func TestDamageTables(t *testing.T) {
	g := load(t, sample("units/a.fbi", fbi("a", ""), "units/b.fbi", fbi("b", ""), "armor.txt", "[Zeppelin]{A=99;b=1;}",
		"weapons/x.tdf", "[x]{[DAMAGE]{default=10;zeppelin=20;B=30;}}[y]{[DAMAGE]{default=10;a=10;}}"))
	same(t, damages(g, "x"), []int32{20, 30, 10})
	same(t, g.Weapon("y").OtherDamages, nil)
	same(t, unitWith(t, "armor.txt", "Stealth=2;").Stealth, false) // it is no sign of Spring
}

func TestAnIgnoredKeyDrawsAWarningWhereItActsByDefault(t *testing.T) {
	g := load(t, sample(spring, "", "weapons/x.tdf", "[x]{impulsefactor=2;cratermult=0;}[y]{impulsefactor=0;}"))
	const counts = "cratermult (2, 2 of them by default), impulsefactor (2, 1 of them by default)"
	same(t, slices.ContainsFunc(messages(g), func(m string) bool { return strings.Contains(m, counts) }), true)
}

func TestModRules(t *testing.T) {
	const hovers = "MaxVelocity=1;MovementClass=TankHover;"
	for path, text := range map[string]string{
		"gamedata/modrules.tdf": "[EXPERIENCE]{reloadScale=0.5;}[Transportability]{transportHover=1;}",
		"gamedata/modrules.lua": "return {experience={reloadScale=1/2}, transportability={transportHover=true}}",
	} {
		g := load(t, sample(spring, "", "units/a.fbi", fbi("a", hovers), path, text))
		same(t, g.Mod.ReloadGain, fixed.One/2)
		same(t, g.Unit("a").CantBeTransported, false)
		checkRoundTrip(t, g)
	}
	same(t, unitWith(t, spring, hovers).CantBeTransported, true)
}

func TestTheHeightOfASpringFeature(t *testing.T) {
	for keys, height := range map[string]int32{
		"": 16, "height=5;": 5, "height=5;collisionvolumescales=9 20 9;collisionvolumeoffsets=0 -2 0;": 18,
	} {
		g := load(t, sample(spring, "", "features/x.tdf", "[x]{footprintx=2;footprintz=3;"+keys+"}"))
		same(t, g.Feature("x").Height.Floor(), height)
	}
}

func TestShowGivesTheValueThatPlayUses(t *testing.T) {
	g := load(t, sample(spring, "", "weapons/x.tdf", `[bomb]{dropped=1;manualbombsettings=1;burst=5;reloadtime=2;}
		[laser]{weapontype=LaserCannon;range=400;weaponvelocity=900;}`))
	for name, wanted := range map[string][2]string{"bomb": {"burst", "2"}, "laser": {"range", "390"}} {
		shown := g.Show(name)[0].Values
		i := slices.IndexFunc(shown, func(v defs.Value) bool { return v.Key == wanted[0] })
		same(t, shown[i].Value, wanted[1])
	}
}
