package sim

import (
	"cmp"
	"math"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// The figures in this file are worked out from Recoil's source.

// firingRange is a Spring game in Lua. Each field is the keys of a table, which add to the usual ones. Its units
// have no models, so each is a sphere of radius 12 whose middle is 4 wu up.
type firingRange struct {
	gunner, gun string // the unit "gunner" and its weapon
	wall        string // the unit "wall", of 100,000 health
	shield      string // the weapon of the unit "dome"
	class       string // of the unit "cart"
	rules       string // modrules; by default there is no flanking and no experience
	terrain     func(*defs.Map)
}

func (r firingRange) arena(t failer) *arena {
	layer := fstest.MapFS{}
	for path, text := range map[string]string{
		"modinfo.lua": "return {}",
		"gamedata/modrules.lua": "return {" +
			cmp.Or(r.rules, "flankingbonus = {defaultmode = 0}, experience = {experiencemult = 0}") + "}",
		"gamedata/movedefs.lua":  "return {{name = 'wheels', " + r.class + "}}",
		"gamedata/armordefs.lua": "return {domes = {}}",
		"units/all.lua": `local function with(usual, own) for k, v in pairs(own) do usual[k] = v end return usual end
local gun = with({weapontype = "LaserCannon", turret = true, range = 420, reloadtime = 60, weaponvelocity = 900,
	damage = {default = 1000}}, {` + r.gun + `})
local shield = with({radius = 100, intercepttype = 7}, {` + r.shield + `})
return {
	gunner = with({health = 1000, sightdistance = 900, weapons = {{def = "g"}}, weapondefs = {g = gun}},
		{` + r.gunner + `}),
	wall = with({health = 100000}, {` + r.wall + `}),
	dome = {health = 100000, weapons = {{def = "s"}}, weapondefs = {s = {weapontype = "Shield", shield = shield}}},
	cart = {health = 100000, speed = 60, turnrate = 2000, movementclass = "wheels"},
}`,
	} {
		layer[path] = &fstest.MapFile{Data: []byte(text)}
	}
	a := newArena(t, plan{layer: layer, terrain: r.terrain})
	for _, w := range a.game.Warnings {
		if w.Damaged {
			t.Fatalf("%v", w)
		}
	}
	return a
}

// fireAt has a gunner at 200, 200 attack a new unit to its east.
func (a *arena) fireAt(name string, x int32) (gunner, target uint32) {
	gunner, target = a.dummy("gunner", 0, 200, 200), a.dummy(name, 1, x, 200)
	a.step(on(order.Attack, gunner, target))
	return gunner, target
}

// lost returns the health that a unit has lost, with its fraction.
func (a *arena) lost(id uint32) float64 {
	u := a.get(id)
	return float64(u.kind.Health-u.Health) + float64(a.conditionOf(u).Scratch)/fixed.One
}

func wantAbout(t failer, what string, got, wanted, tolerance float64) {
	t.Helper()
	if math.Abs(got-wanted) > tolerance {
		t.Fatalf("%s: got %g, want %g", what, got, wanted)
	}
}

func TestWhatOneShotDoes(t *testing.T) {
	const beam = `weapontype = "BeamLaser", `
	for name, c := range map[string]struct {
		firingRange
		lost float64
	}{
		"a fraction":             {firingRange{gun: "damage = {default = 0.9}"}, 0.9},
		"a beam, 388 of 400 out": {firingRange{gun: beam + "range = 400"}, 515},
		"a beam's least":         {firingRange{gun: beam + "minintensity = 0.8"}, 800},
		"lightning":              {firingRange{gun: `weapontype = "LightningCannon"`}, 1000},
		"pellets in a burst":     {firingRange{gun: "burst = 3, projectiles = 2"}, 6000},
		"a shell":                {firingRange{gun: `weapontype = "Cannon", weaponvelocity = 300`}, 1000},
		"a missile that arcs": {firingRange{
			gun: `weapontype = "MissileLauncher", weaponvelocity = 300, turnrate = 20000, trajectoryheight = 1`,
		}, 1000},
		"one that is slow to turn": {firingRange{
			gun: `weapontype = "MissileLauncher", weaponvelocity = 300, turnrate = 500, trajectoryheight = 1`,
		}, 1000},
		"a key for aircraft only":  {firingRange{gun: "toairweapon = true"}, 1000},
		"through enemies":          {firingRange{gun: "collideenemy = false"}, 0},
		"the first hit is head on": {firingRange{rules: " "}, 902.5},
		"a fixed flank":            {firingRange{wall: "flankingbonusmode = 3"}, 1400},
		"a fixed front":            {firingRange{wall: `flankingbonusmode = 3, flankingbonusdir = "-1 0 0"`}, 900},
	} {
		a := c.arena(t)
		_, wall := a.fireAt("wall", 600)
		a.run(120)
		wantAbout(t, name, a.lost(wall), c.lost, c.lost/500)
	}
}

func TestTheBurstRateAlsoPartsSalvos(t *testing.T) {
	for keys, shots := range map[string]int{"": 30, "burstrate = 0": 90, "burst = 2, burstrate = 0.2": 15} {
		a := firingRange{gun: "reloadtime = 0.01, " + keys}.arena(t)
		a.fireAt("wall", 504)
		a.run(90)
		want(t, keys, a.count(Fired), shots)
	}
}

func TestSplashFallsOffLinearlyFromTheVolume(t *testing.T) {
	// The shot bursts 12 wu short of one wall, and so 53.1 wu from the sphere of the next.
	for keys, lost := range map[string]float64{"": 469, "edgeeffectiveness = 0.5": 638, "impactonly = true": 0} {
		a := firingRange{gun: "areaofeffect = 200, " + keys}.arena(t)
		beside := a.dummy("wall", 1, 504, 264)
		a.fireAt("wall", 504)
		a.run(30)
		wantAbout(t, keys, a.lost(beside), lost, 1)
	}
}

func TestAHitFromBehindHurtsMore(t *testing.T) {
	a := firingRange{rules: "experience = {experiencemult = 0}"}.arena(t)
	_, wall := a.fireAt("wall", 504)
	a.await("a hit", 30, a.hurt(wall))
	first := a.lost(wall)
	a.step(on(order.Attack, a.dummy("gunner", 0, 808, 200), wall))
	a.run(20)
	wantAbout(t, "the second hit", a.lost(wall)-first, 1897, 3)
}

func TestParalysisAddsUpAgainstHealth(t *testing.T) {
	const emp = "paralyzer = true, paralyzetime = 4, reloadtime = 1, damage = {default = 300}"
	a := firingRange{gun: emp, wall: "health = 1000, immunetoparalyzer = true"}.arena(t)
	gunner, wall := a.fireAt("wall", 504)
	a.await("a stun", 200, func() bool { return a.get(wall).Stun > 0 })
	want(t, "hits", a.count(Hit), 4) // 25 wear off in each second
	a.run(90)
	want(t, "the longest stun", a.get(wall).Stun, 4*TicksPerSecond)
	a.step(on(order.Stop, gunner, 0))
	want(t, "ticks to recover", a.await("it to recover", 200, func() bool { return a.get(wall).Stun == 0 }), 119)
	wantAbout(t, "health lost", a.lost(wall), 0, 0)
}

func TestHealing(t *testing.T) {
	for keys, gain := range map[string]float64{
		"":                                  100, // 10 a second, after 20 seconds
		"idleautoheal = 0, healtime = 30":   0,
		"idleautoheal = 0, autoheal = 0.5":  15,
		"idleautoheal = 0.25, idletime = 0": 7.5,
	} {
		a := firingRange{wall: keys}.arena(t)
		wall := a.dummy("wall", 1, 504, 200)
		a.get(wall).Health -= 500
		a.run(30 * TicksPerSecond)
		wantAbout(t, keys, 500-a.lost(wall), gain, 0.01)
	}
	a := firingRange{gun: "damage = {default = -50}"}.arena(t)
	_, wall := a.fireAt("wall", 504)
	a.get(wall).Health -= 500
	a.run(30)
	wantAbout(t, "after a healing shot", a.lost(wall), 450, 0)
}

func TestExperienceSpeedsReloadAndToughens(t *testing.T) {
	a := firingRange{
		rules: "flankingbonus = {defaultmode = 0}", gunner: "power = 10", wall: "power = 100, health = 1000",
	}.arena(t)
	gunner, wall := a.fireAt("wall", 504)
	a.await("a kill", 30, a.gone(wall))
	u := a.get(gunner)
	want(t, "experience", a.conditionOf(u).Experience, percent*fixed.One)
	want(t, "reload", a.reloadTime(u.kind.mounts[0].Weapon, u), 1800*10/12)
	a.harm(u, 135*fixed.One, blow{weapon: u.kind.mounts[0].Weapon})
	wantAbout(t, "health lost", a.lost(gunner), 100, 0.01)
}

func TestKeysThatRecoilNeverReadsDoNothing(t *testing.T) {
	a := firingRange{gunner: "standingfireorder = 0", gun: "toairweapon = true, unitsonly = true"}.arena(t)
	a.put("gunner", 0, 200, 200)
	a.await("a hit", 60, a.hurt(a.dummy("wall", 1, 400, 200)))
}

func TestHeightChangesRange(t *testing.T) {
	const shell = `weapontype = "Cannon", weaponvelocity = 300, mygravity = 0.1, range = 500`
	for _, c := range []struct {
		gun         string
		rise, reach float64
	}{
		{"range = 400", 0, 390}, // a laser's is a whole number of steps
		{"", 200, 418.1},
		{"heightmod = 1", -200, 369.3},
		{`weapontype = "BeamLaser"`, 200, 369.3},
		{`weapontype = "StarburstLauncher"`, 200, 460},
		{shell, 100, 456.2},
		{shell, -100, 566.9},
		{shell + ", heightboostfactor = 1", -100, 537.2},
	} {
		a := firingRange{gun: c.gun}.arena(t)
		got := a.levelRange(a.game.Weapon("gunner_g"), fixed.Num(c.rise*fixed.One))
		wantAbout(t, c.gun, float64(got)/fixed.One, c.reach, 0.1)
	}
	cliff := func(m *defs.Map) { raise(m, 30, 0, 20, m.Height, 232) }
	for keys, fires := range map[string]bool{
		"heightmod = 1": false, "heightmod = 1, cylindertargeting = 1": true, "heightmod = 0": true,
	} {
		a := firingRange{gun: "avoidground = false, " + keys, terrain: cliff}.arena(t)
		a.fireAt("wall", 600)
		a.run(5)
		want(t, keys, a.count(Fired) > 0, fires)
	}
}

func TestAMeleeWeaponReachesTheEdgeOfItsTarget(t *testing.T) {
	a := firingRange{gun: `weapontype = "Melee", range = 30`, wall: `collisionvolumescales = "100 100 100"`}.arena(t)
	_, wall := a.fireAt("wall", 264)
	a.await("a hit", 5, a.hurt(wall))
}

func TestAFriendInTheLineOfFire(t *testing.T) {
	for keys, hurt := range map[string][2]bool{ // the friend, and the target
		"":                      {false, false},
		"avoidfriendly = false": {true, false},
		"avoidfriendly = false, collidefriendly = false":                  {false, true},
		`weapontype = "Cannon", weaponvelocity = 300, hightrajectory = 1`: {false, true},
	} {
		a := firingRange{gun: keys}.arena(t)
		friend := a.dummy("wall", 0, 344, 200)
		_, target := a.fireAt("wall", 504)
		a.run(200)
		want(t, keys, [2]bool{a.hurt(friend)(), a.hurt(target)()}, hurt)
	}
}

func TestAUnitGetsPastWhatBlocksItsFire(t *testing.T) {
	const drives = `speed = 60, turnrate = 2000, movementclass = "wheels"`
	ridge := func(m *defs.Map) { raise(m, 20, 8, 2, 10, 60) }
	a := firingRange{gunner: drives, terrain: ridge}.arena(t)
	_, wall := a.fireAt("wall", 504)
	a.await("a hit", 600, a.hurt(wall))
	want(t, "shots", a.count(Fired), 1)
}

func TestCollisionVolumes(t *testing.T) {
	// A shot that is aimed at one wall passes another 32 wu to the side.
	for keys, struck := range map[string]bool{
		"":                                   false,
		`collisionvolumescales = "70 1 1"`:   true, // a sphere
		`collisionvolumescales = {60, 1, 1}`: false,
		`collisionvolumescales = "10 10 70", collisionvolumetype = "box"`:       true,
		`collisionvolumescales = "70 10 10", collisionvolumetype = "box"`:       false,
		`collisionvolumescales = "70 10 10", collisionvolumetype = "CylY"`:      true,
		`collisionvolumescales = "70 10 10", collisionvolumetype = "CylX"`:      false,
		`collisionvolumescales = "10 10 70", collisionvolumetype = "ellipsoid"`: true,
		`collisionvolumescales = "20 20 20", collisionvolumeoffsets = "0 0 32"`: true,
	} {
		a := firingRange{wall: keys, gun: "weaponvelocity = 3000"}.arena(t)
		aside := a.dummy("wall", 1, 344, 232)
		a.fireAt("cart", 504)
		a.run(10)
		want(t, keys, a.hurt(aside)(), struck)
	}
}

// The plain twin takes small steps along the ray, and asks how far each is from the volume.
func TestARayEntersAVolumeWhereItsDistanceEnds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		vector := func(lo, hi int32) fixed.Vec3 {
			part := func() fixed.Num { return fixed.FromInt(rapid.Int32Range(lo, hi).Draw(t, "part")) }
			return fixed.Vec3{X: part(), Y: part(), Z: part()}
		}
		u := specimen(1, 1, 0)
		u.Heading = fixed.Angle(rapid.Uint16().Draw(t, "heading"))
		round := rapid.SampledFrom([][3]bool{{}, {true, false, true}, {true, true, true}}).Draw(t, "round")
		u.kind.Body.Volume = defs.Volume{Centre: vector(-20, 20), Half: vector(5, 60), Round: round}
		u.kind.deriveShape()
		from := vector(-200, 200)
		path := newRay(from, vector(-60, 60).Sub(from))
		distance, enters := u.entry(path)
		if enters && u.distanceFromVolume(path.at(distance)) > fixed.One/4 {
			t.Fatalf("it enters at %v, which is outside", distance)
		}
		inner := actor{unit: u.unit, kind: new(*u.kind)}
		inner.kind.Body.Volume.Half = u.kind.Body.Volume.Half.Mul(fixed.One * 95 / 100)
		for step := fixed.Num(0); step < path.length && (!enters || step < distance); step += fixed.One {
			if inner.distanceFromVolume(path.at(step)) == 0 {
				t.Fatalf("it is inside at %v; got %v, %v", step, distance, enters)
			}
		}
	})
}

func TestErrorsOfAim(t *testing.T) {
	const drives = `speed = 3, turnrate = 2000, movementclass = "wheels"`
	hitsOf := func(keys string, moves bool) int {
		a := firingRange{gunner: drives, gun: "reloadtime = 0.2, damage = {default = 1}, " + keys}.arena(t)
		gunner := a.put("gunner", 0, 200, 200)
		a.get(gunner).MoveMode = order.HoldPosition
		a.dummy("wall", 1, 504, 200)
		if moves {
			a.step(to(order.Move, gunner, 200, 100))
		}
		a.run(600)
		return percent * a.count(Hit) / a.count(Fired)
	}
	// An error of 2000 is up to 42 wu here, and the share of a ball that is within 12 of its axis is 12%.
	for _, c := range []struct {
		keys   string
		moves  bool
		lo, hi int
	}{
		{"movingaccuracy = 2000", false, 95, 100},
		{"movingaccuracy = 2000", true, 5, 30},
		{"accuracy = 2000", false, 5, 30},
		{"sprayangle = 2000", false, 5, 30},
	} {
		if got := hitsOf(c.keys, c.moves); got < c.lo || got > c.hi {
			t.Errorf("%+v: %d%% hit", c, got)
		}
	}
}

func TestTheLeadIsExactOnlyWithPredictBoost(t *testing.T) {
	hitsOf := func(keys string) int {
		a := firingRange{gun: "reloadtime = 0.2, weaponvelocity = 300, damage = {default = 1}, " + keys}.arena(t)
		_, cart := a.fireAt("cart", 504)
		a.step(to(order.Move, cart, 300, 560))
		a.run(150)
		return a.count(Hit)
	}
	if exact, usual, none := hitsOf("predictboost = 1"), hitsOf(""), hitsOf("leadlimit = 0"); exact < 17 ||
		usual > exact/2 || usual <= none {
		t.Errorf("%d hits with predictboost, %d without, and %d with no lead", exact, usual, none)
	}
}

func TestAWeaponPrefersWhatIsCheapToKill(t *testing.T) {
	a := firingRange{gunner: `weapons = {{def = "g"}, {def = "g", slaveto = 1, badtargetcategory = "X"}}`,
		wall: `power = 1000, category = "X"`}.arena(t)
	gunner := a.put("gunner", 0, 200, 200)
	a.dummy("cart", 1, 200, 300)
	prize := a.dummy("wall", 1, 504, 200)
	a.await("a shot", 60, a.saw(Fired))
	want(t, "the targets of a weapon and its slave", [2]uint32{a.gun(gunner, 0).Target, a.gun(gunner, 1).Target},
		[2]uint32{prize, prize})
}

func TestAWeaponFiresAtARadarContact(t *testing.T) {
	a := firingRange{gunner: "sightdistance = 100, radardistance = 900", gun: "reloadtime = 0.2"}.arena(t)
	a.put("gunner", 0, 200, 200)
	a.dummy("wall", 1, 504, 200)
	a.run(300)
	if shots, hits := a.count(Fired), a.count(Hit); shots < 40 || hits > shots/4 {
		t.Errorf("%d of %d shots hit; want many shots, and few hits", hits, shots)
	}
}

func TestShields(t *testing.T) {
	const charged = "power = 5000, startingpower = 2500.5, "
	for name, c := range map[string]struct {
		firingRange
		lost, power, energy float64 // the last is what its side has used
	}{
		"it starts empty":  {firingRange{shield: "power = 5000"}, 1000, 0, 0},
		"it has no limit":  {firingRange{}, 0, 0, 0},
		"it uses energy":   {firingRange{shield: charged + "energyuse = 40"}, 0, 1500.5, 40},
		"it has no energy": {firingRange{shield: charged + "energyuse = 200000"}, 1000, 2500.5, 0},
		"it recharges":     {firingRange{shield: charged + "powerregen = 0.5, powerregenenergy = 3"}, 0, 1502.5, 12},
		"of another type":  {firingRange{shield: charged + "intercepttype = 1"}, 1000, 2500.5, 0},
		"it stops a beam":  {firingRange{shield: charged, gun: `weapontype = "BeamLaser"`}, 0, 1500.5, 0},
		"it reflects":      {firingRange{shield: charged + "repulser = true"}, 0, 1500.5, 0},
		"it has its armour": {
			firingRange{shield: charged + `armortype = "domes"`, gun: "damage = {domes = 7}"}, 0, 2493.5, 0,
		},
	} {
		a := c.arena(t)
		_, dome := a.fireAt("dome", 504)
		a.run(4*TicksPerSecond - 1)
		wantAbout(t, name+": health lost", a.lost(dome), c.lost, 0)
		wantAbout(t, name+": power", float64(a.guns.Of(a.get(dome).i)[0].ShieldPower)/fixed.One, c.power, 0.01)
		wantAbout(t, name+": energy", rich-float64(a.sides[1].Energy.Stock)/fixed.One, c.energy, 0.01)
	}
}

func TestARepulserTurnsShotsAway(t *testing.T) {
	for _, gun := range []string{
		`weapontype = "Cannon", weaponvelocity = 300`, `weapontype = "MissileLauncher", weaponvelocity = 300`,
	} {
		for force, hurt := range map[string]bool{"0.01": true, "8": false} {
			a := firingRange{gun: gun, shield: "repulser = true, maxspeed = 3, force = " + force}.arena(t)
			_, dome := a.fireAt("dome", 504)
			a.run(120)
			want(t, gun+", against a force of "+force, a.hurt(dome)(), hurt)
		}
	}
}

func TestWhichShieldsLetFriendsShootOut(t *testing.T) {
	for keys, hurt := range map[string]bool{"": false, "smart = true": true, "exterior = true": true} {
		a := firingRange{shield: keys}.arena(t)
		a.dummy("dome", 0, 200, 248)
		_, wall := a.fireAt("wall", 504)
		a.run(30)
		want(t, keys, a.hurt(wall)(), hurt)
	}
}

// ramp rises eastward from x = 320 for eight cells, and by south for each cell to the south.
func ramp(east, south int32) func(*defs.Map) {
	return func(m *defs.Map) {
		for i := range m.Heights {
			x, z := int32(i)%m.Width, int32(i)/m.Width
			m.Heights[i] = uint8(east*min(max(x-20, 0), 8) + south*min(z, 20))
		}
	}
}

func TestSlopesAreAngles(t *testing.T) {
	for _, c := range []struct {
		class       string
		east, south int32
		climbs      bool
	}{
		{"maxslope = 18", 17, 0, false}, // 18 means 27°, or 8.15 in a cell
		{"maxslope = 18", 9, 0, false},
		{"maxslope = 18", 8, 0, true},
		{"maxslope = 18, maxwaterslope = 1", 5, 5, true},
		{"maxslope = 36", 22, 0, true},
		{"", 30, 0, true},
		{"speedmodclass = 2", 6, 0, true}, // a hovercraft's is 22.5°
		{"speedmodclass = 2", 7, 0, false},
	} {
		a := firingRange{class: c.class, terrain: ramp(c.east, c.south)}.arena(t)
		want(t, c.class, a.fits(a.kindNamed("cart")).Get(cellOf(xz(380, 200))), c.climbs)
	}
}

func TestSlopeAndDepthSlowAUnit(t *testing.T) {
	flooded := func(m *defs.Map) { m.SeaLevel = 52 } // 20 deep
	for _, c := range []struct {
		firingRange
		heading fixed.Angle
		speed   float64
	}{
		{firingRange{class: "maxslope = 18", terrain: ramp(8, 0)}, 3 * fixed.Quarter, 2 / 4.839},
		{firingRange{class: "maxslope = 18", terrain: ramp(8, 0)}, fixed.Quarter, 2},
		{firingRange{class: "slopemod = 10", terrain: ramp(8, 0)}, 3 * fixed.Quarter, 2 / 2.056},
		{firingRange{terrain: flooded}, 0, 2.0 / 3},
		{firingRange{class: "depthmodparams = {quadraticcoeff = 0.01, linearcoeff = 0}", terrain: flooded}, 0, 2.0 / 5},
		{firingRange{class: "speedmodclass = 2", terrain: flooded}, 0, 2},
	} {
		a := c.arena(t)
		u := a.get(a.dummy("cart", 0, 384, 200))
		u.Heading = c.heading
		wantAbout(t, c.class, float64(a.draggedSpeed(u))/fixed.One, c.speed, 0.005)
	}
}

func TestAnAttackThatStaysBlockedEndsWithItsReason(t *testing.T) {
	a := firingRange{gun: "reloadtime = 1"}.arena(t)
	a.dummy("wall", 0, 344, 200)
	a.fireAt("wall", 504)
	a.await("it to give up", 2000, a.saw(Abandoned))
	want(t, "reason", a.last(Abandoned).Reason, "a friend, a feature or the ground is in its line of fire")
}

func TestRepairKeepsItsFractions(t *testing.T) {
	a := firingRange{gunner: "builder = true, workertime = 1", wall: "health = 1000, buildtime = 4000"}.arena(t)
	wall := a.dummy("wall", 0, 264, 200)
	a.get(wall).Health -= 500
	a.step(order.Order{Kind: order.Build, UnitID: a.dummy("gunner", 0, 200, 200), TargetUnit: wall})
	a.run(10*TicksPerSecond - 1)
	wantAbout(t, "health mended", 500-a.lost(wall), 2.5, 0.01)
}

// What a weapon finds must not depend on how wide a unit the world has once held.
func TestATargetIsFoundWhateverTheWidestUnitWas(t *testing.T) {
	var firstShot [2]int
	for i, widest := range []fixed.Num{0, 1000 * fixed.One} {
		a := firingRange{gun: "weaponvelocity = 90"}.arena(t)
		a.get(a.put("gunner", 0, 200, 200)).MoveMode = order.HoldPosition
		a.widest = max(a.widest, widest)
		a.step(to(order.Move, a.dummy("cart", 1, 1000, 200), 200, 260))
		firstShot[i] = a.await("a shot", 600, a.saw(Fired))
	}
	want(t, "the tick of the first shot", firstShot[1], firstShot[0])
}

func TestAFusedShellReachesItsTargetAtAnyDistance(t *testing.T) {
	for x := int32(408); x < 600; x += 16 {
		const fused = `weapontype = "Cannon", burnblow = true, reloadtime = 0.2, damage = {default = 1}`
		a := firingRange{gun: fused}.arena(t)
		a.fireAt("wall", x)
		a.run(600)
		if hits := a.count(Hit); hits < 70 {
			t.Errorf("at %d, %d of 100 shells hit", x, hits)
		}
	}
}

func TestAShellIsNotFiredIntoTheNearEdgeOfAFriend(t *testing.T) {
	const box = `collisionvolumetype = "box", collisionvolumescales = "64 20 32"`
	a := firingRange{gun: `weapontype = "Cannon", weaponvelocity = 300`, wall: box}.arena(t)
	a.dummy("wall", 0, 264, 200)
	a.fireAt("cart", 600)
	a.run(60)
	want(t, "shots", a.count(Fired), 0)
}

func TestAFighterHasRecoilsEnginePower(t *testing.T) {
	const flies = "canfly = true, speed = 270, turnrate = 600, acceleration = 0.002, "
	for keys, power := range map[string]float64{"": 0.065, "maxacc = 0.5": 0.5, "hoverattack = true": 0.01} {
		a := firingRange{gunner: flies + keys}.arena(t)
		wantAbout(t, keys, float64(a.kindNamed("gunner").Acceleration)/fixed.One, power, 0.0001)
	}
}
