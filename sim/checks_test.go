package sim

import (
	"fmt"
	"testing"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/gamedata"
)

// TestWorkedChecks holds the rules to figures worked out from published analyses
// of the original game. Values are raw, and docs/reference/rules.md says where ours differ.
func TestWorkedChecks(t *testing.T) {
	for n, check := range []func(*testing.T){
		checkDecimals, checkSines, checkVelocity, checkRandom, checkAcceleration,
		checkBraking, checkStopDistance, checkTurning,
		checkSpeedCaps, checkHeight, checkAnchor, checkDrag, checkReload,
		checkInaccuracy, checkBurst, checkStraightShot,
		checkShell, checkShellRange, checkBomb, checkMotor, checkGuidance, checkSplash, checkArmour, checkSeverity,
		checkParalysis, checkBuilding, checkDebt, checkExtraction, checkReclaim, checkSalvage, checkCapture, checkWind,
	} {
		t.Run(fmt.Sprint(n+1), check)
	}
}

func checkDecimals(t *testing.T) {
	for text, raw := range map[string]fixed.Num{"1.2": 78643, "0.15": 9830, "0.3": 19660, "0.017": 1114, "0.02": 1310} {
		n, _ := fixed.Parse(text)
		want(t, text, n, raw)
	}
	want(t, "gravity 112", gamedata.FlatMap(16, 16).Gravity, 8155)
}

func checkSines(t *testing.T) {
	var sum fixed.Num
	for i := range fixed.Angle(512) {
		sum += (i << 7).Sin(8192).Abs()
	}
	want(t, "sines", [3]fixed.Num{
		fixed.Angle(95).Sin(65536), fixed.Angle(96).Sin(65536), sum,
	}, [3]fixed.Num{0, 808, 2670140})
}

func checkVelocity(t *testing.T) {
	want(t, "at 45°", fixed.Along(8192, 131072), fixed.Vec2{X: -92688, Z: -92688})
	want(t, "at 90°", fixed.Along(16384, 131072), fixed.Vec2{X: -131072})
}

func checkRandom(t *testing.T) {
	r := cob.NewRNG(1)
	want(t, "start", r.State, 1726125427)
	for _, next := range [][2]int32{{66, 633464266}, {83, 1557480483}, {98, 896304498}} {
		draw := r.Draw(100)
		want(t, "draw and state", [2]int32{draw, int32(r.State)}, next)
	}
}

// driving returns a light tank one tick into a long drive straight ahead.
func driving(t *testing.T) (*arena, uint32) {
	a := newArena(t, plan{cells: 256})
	id := a.put("jackal", 0, 512, 3000)
	a.step(to(order.Move, id, 512, 200))
	return a, id
}

func checkAcceleration(t *testing.T) {
	a, id := driving(t)
	a.run(9)
	want(t, "speed on tick 10", a.get(id).Speed, 11140)
	want(t, "distance", fixed.FromInt(3000)-a.get(id).Pos.Z, 61270)
	a.run(107)
	want(t, "speed on tick 117", a.get(id).Speed, 130338)
	a.step()
	want(t, "speed on tick 118", a.get(id).Speed, 131072)
}

func checkBraking(t *testing.T) {
	a, id := driving(t)
	a.run(120)
	from := a.get(id).Pos.Z
	a.step(on(order.Stop, id, 0))
	a.step()
	want(t, "speed on tick 2", a.get(id).Speed, 128452)
	a.run(49)
	want(t, "speed on tick 51", a.get(id).Speed, 64262)
	want(t, "ticks to rest", 51+a.await("rest", 100, a.idle(id)), 101)
	want(t, "distance", from-a.get(id).Pos.Z, 6491700)
}

func checkStopDistance(t *testing.T) { want(t, "distance", stopDistance(131072, 1310), 6557201) }

func checkTurning(t *testing.T) {
	a := newArena(t, plan{})
	id := a.put("jackal", 0, 1500, 512)
	a.get(id).TopSpeed = 0 // so that the bearing holds
	a.step(to(order.Move, id, 200, 512))
	a.run(33)
	want(t, "heading on tick 34", a.get(id).Heading, 16150)
	a.step()
	want(t, "heading on tick 35", a.get(id).Heading, 16384)
}

func checkSpeedCaps(t *testing.T) {
	a := newArena(t, plan{terrain: coast})
	u := a.get(a.put("jackal", 0, 512, 512))
	for pitch, limit := range map[int32]fixed.Num{2047: 131072, 2048: 98304, 4096: 65536, -2049: 111411} {
		u.Pitch = fixed.Angle(pitch)
		want(t, fmt.Sprint("at pitch ", pitch), a.speedCap(u), limit)
	}
	want(t, "submerged", a.speedCap(a.get(a.put("jackal", 0, 1500, 512))), 65536)
}

func checkHeight(t *testing.T) {
	m := gamedata.FlatMap(16, 16)
	m.Heights[0] = 10
	m.Heights[1] = 20
	m.Heights[16] = 30
	m.Heights[17] = 15
	want(t, "height", newTerrain(m).ground(xz(5, 9)), 20*fixed.One)
}

func checkAnchor(t *testing.T) {
	a := newArena(t, plan{})
	want(t, "footprint 3", a.kindNamed("bison").anchor(xz(200, 200)).X, 11)
	want(t, "footprint 2", a.kindNamed("jackal").anchor(xz(200, 200)).X, 12)
}

func checkDrag(t *testing.T) {
	drag := dragFactor(&kind{Unit: defs.Unit{Acceleration: 6553, MaxVelocity: 655360}})
	want(t, "factor and speed", [2]fixed.Num{drag, fixed.Num(655360).Mul(drag)}, [2]fixed.Num{64881, 648810})
}

// specimen is a unit that is in no world.
func specimen(health, full int32, kills uint16) actor {
	return actor{unit: &unit{Health: health, Kills: kills}, kind: &kind{Unit: defs.Unit{Health: full}}}
}

func checkReload(t *testing.T) {
	want(t, "fresh", new(World).reloadTime(&defs.Weapon{Reload: 12}, specimen(1000, 1000, 0)), 12)
	want(t, "hurt", new(World).reloadTime(&defs.Weapon{Reload: 60}, specimen(500, 1000, 10)), 57)
	want(t, "veteran", new(World).reloadTime(&defs.Weapon{Reload: 60}, specimen(1000, 1000, 25)), 42)
}

func checkInaccuracy(t *testing.T) {
	want(t, "hurt", inaccuracy(&defs.Weapon{Accuracy: 500}, specimen(500, 1000, 0)), 1524)
	want(t, "veteran", inaccuracy(&defs.Weapon{Accuracy: 500}, specimen(500, 1000, 24)), 762)
}

func checkBurst(t *testing.T) {
	a := newArena(t, plan{})
	id := a.put("jackal", 0, 512, 512)
	a.step(to(order.Fire, id, 512, 350))
	a.await("the emitter", 60, func() bool { return len(a.projectiles) > 0 })
	for range 3 {
		fired := a.count(Fired)
		want(t, "ticks to the next copy", a.await("a copy", 9, func() bool {
			return a.count(Fired) > fired
		})+int(flag(fired > 0)), 3)
		shot := *a.findProjectile(a.last(Fired).Projectile)
		a.step()
		want(t, "its first move", a.findProjectile(shot.ID).Pos, shot.Pos.Add(shot.Vel))
	}
	a.run(30)
	want(t, "copies", a.count(Fired), 3)
}

// hurl launches a shot from high above the map, to move first on the next tick.
// It returns a function that runs ticks and gives the shot, relative to its start.
func hurl(t *testing.T, name string, change func(*defs.Weapon), p projectile) func(ticks int) *projectile {
	a := newArena(t, plan{game: func(g *defs.Game) { change(g.Weapon(name)) }})
	def, start := a.game.Weapon(name), xz(1024, 1024).At(1000*fixed.One)
	p.Weapon = uint16(def.Index)
	p.Pos = start
	p.Aim = start.Add(p.Aim)
	p.Speed = launchSpeed(def)
	a.launch(p, def, 1, a.lifetime(def, &p))
	return func(ticks int) *projectile {
		a.run(ticks)
		if len(a.projectiles) == 0 {
			return nil
		}
		shot := a.projectiles[0]
		shot.Pos = shot.Pos.Sub(start)
		return &shot
	}
}

func checkStraightShot(t *testing.T) {
	fly := hurl(t, "carbine", func(w *defs.Weapon) { w.Range, w.Velocity = 180*fixed.One, 655360 }, projectile{})
	want(t, "distance on tick 18", fly(18).Pos.Z, -180*fixed.One)
	want(t, "on tick 19", fly(1), nil)
}

func checkShell(t *testing.T) {
	pitch, _ := lob(fixed.Vec3{Z: -200 * fixed.One}, 655360, 8155)
	want(t, "pitch", pitch, 1312) // 1311.7, which the original truncates; both give the same velocity
	fly := hurl(t, "howitzer", func(w *defs.Weapon) { w.Velocity = 655360 }, projectile{Pitch: pitch})
	want(t, "velocity", fly(0).Vel, fixed.Vec3{Y: 80240, Z: -650400})
	want(t, "tick 10", fly(10).Pos, fixed.Vec3{Y: 435425, Z: -6504000})
	want(t, "below the muzzle on ticks 20 and 21", [2]bool{fly(10).Pos.Y < 0, fly(1).Pos.Y < 0}, [2]bool{false, true})
}

func checkShellRange(t *testing.T) {
	for distance, reaches := range map[int32]bool{803: true, 804: false} {
		_, ok := lob(xz(0, distance).At(0), 655360, 8155)
		want(t, fmt.Sprint("an arc at ", distance), ok, reaches)
	}
}

func checkBomb(t *testing.T) {
	fly := hurl(t, "bomb", func(w *defs.Weapon) { w.Velocity = 0 }, projectile{})
	want(t, "above the level on tick 40", fly(40).Pos.Y >= -100*fixed.One, true)
	want(t, "depth on tick 41", -100*fixed.One-fly(1).Pos.Y, 133500)
}

func checkMotor(t *testing.T) {
	fly := hurl(t, "rocket", func(w *defs.Weapon) {
		want(t, "150 wu a second squared", w.Acceleration, 10922)
		w.StartVelocity = 218453
		w.Velocity = 873813
		w.Timer = 100
	}, projectile{})
	want(t, "tick 10", fly(10).Speed, 327673)
	want(t, "top speed on ticks 60 and 61", [2]bool{
		fly(50).Speed == 873813, fly(1).Speed == 873813,
	}, [2]bool{false, true})
}

func checkGuidance(t *testing.T) {
	// The shot all but stands still, so the bearing holds.
	aim := fixed.Vec3{X: -818_467_000, Z: -574_553_000}
	want(t, "bearing", aim.Flat().Heading(), 10000)
	fly := hurl(t, "quill", func(w *defs.Weapon) {
		w.TurnRate = 33000 / 30
		w.StartVelocity = 1
		w.Acceleration = 0
	}, projectile{Aim: aim})
	want(t, "tick 9", fly(9).Heading, 9900)
	want(t, "tick 10", fly(1).Heading, 10000)
}

func checkSplash(t *testing.T) {
	const quarter = fixed.One / 4
	want(t, "damage", [3]int32{
		splash(200, 0, 12, 35), splash(200, quarter, 12, 35), splash(200, quarter, 34, 35),
	}, [3]int32{86, 114, 50})
	a := newArena(t, plan{})
	u := a.get(a.put("jackal", 0, 512, 512))
	def := &defs.Weapon{AreaOfEffect: 70 * fixed.One, EdgeEffectiveness: quarter, Damage: 200 * fixed.One}
	a.explode(def, u.Pos.Add(xz(16+35, 0).At(0)))
	want(t, "health at the rim", u.Health, 625)
	a.explode(def, u.Pos.Add(xz(16+34, 0).At(0)))
	want(t, "health just inside it", u.Health, 625-50)
}

func checkArmour(t *testing.T) {
	victim := specimen(1, 1, 5)
	victim.Armored, victim.kind.DamageModifier = true, fixed.One/2
	want(t, "damage", adjustDamage(100, specimen(1, 1, 10).rank(), victim), 53)
}

func checkSeverity(t *testing.T) {
	u := specimen(-50, 500, 0)
	u.Sampled = 40
	want(t, "severity", severity(u), 25)
}

func checkParalysis(t *testing.T) {
	a := newArena(t, plan{})
	u := a.get(a.put("jackal", 0, 512, 512))
	a.burst(&projectile{}, &defs.Weapon{Paralyzer: true, Damage: 2500 * fixed.One, AreaOfEffect: 8 * fixed.One}, u)
	want(t, "stun and health", [2]int32{int32(u.Stun), u.Health}, [2]int32{1800, 625})
}

func checkBuilding(t *testing.T) {
	a := newArena(t, plan{game: func(g *defs.Game) {
		g.Unit("solar").BuildTime = 1800
		g.Unit("solar").Health = 170
	}})
	a.step(build(a.put("marshal", 0, 512, 512), "solar", 512, 420))
	a.await("work to begin", 200, func() bool { return len(a.units) > 1 && a.get(2).WorkLeft < 1800 })
	want(t, "health on tick 1", a.get(2).Health, 1)
	a.run(44)
	want(t, "health on tick 45", a.get(2).Health, 43)
	want(t, "ticks to finish", 45+a.await("the end", 200, a.saw(Finished)), 180)
}

func checkDebt(t *testing.T) {
	a := newArena(t, plan{setup: Setup{Sides: []Side{{}}}})
	id := a.put("marshal", 0, 512, 512)
	a.bill(a.get(id), amounts{energy: 100 * fixed.One})
	for _, debt := range []fixed.Wide{75, 50, 25} {
		a.run(TicksPerSecond)
		want(t, "debt", a.accounts.Of(0)[energy].Debt, debt*fixed.One)
	}
	a.run(TicksPerSecond)
	want(t, "in debt after the fourth", a.inDebt(a.get(id)), false)
}

func checkExtraction(t *testing.T) {
	a := newArena(t, plan{
		game: func(g *defs.Game) { g.Unit("extractor").ExtractsMetal = fixed.One },
		terrain: func(m *defs.Map) {
			for i := range m.Metal {
				m.Metal[i] = 40
			}
		},
	})
	a.put("extractor", 0, 520, 520)
	a.run(TicksPerSecond)
	want(t, "income", a.Side(0).Metal.Income, 369*fixed.One/1000)
}

// timeWork gives a builder an order, and returns the ticks of work until done holds.
func (a *arena) timeWork(id uint32, o order.Order, done func() bool) int {
	a.step(o)
	a.await("work to begin", 200, func() bool { return a.current(a.get(id)).Timer > 0 })
	return 1 + a.await("the end", 400, done)
}

func checkReclaim(t *testing.T) {
	a := newArena(t, plan{game: func(g *defs.Game) {
		g.Unit("jackal").MetalCost = 106 * fixed.One
		g.Unit("marshal").MetalMake = 0
	}})
	id, target := a.dummy("marshal", 0, 512, 512), a.dummy("jackal", 1, 512, 440)
	a.sides[0].Metal.Stock = 0
	want(t, "ticks", a.timeWork(id, on(order.Reclaim, id, target), a.gone(target)), 128)
	want(t, "pulses and bite", [2]int{a.count(Hit), int(a.last(Hit).Value)}, [2]int{8, 88})
	want(t, "metal", a.Side(0).Metal.Stock, 106*fixed.One)
}

func checkSalvage(t *testing.T) {
	a := newArena(t, plan{game: func(g *defs.Game) { g.Feature("tree").Energy = 250 }})
	id, tree := a.put("mason", 0, 512, 512), a.plant("tree", 512, 448)
	want(t, "ticks", a.timeWork(id, to(order.Reclaim, id, 512, 448), func() bool {
		return a.findFeature(tree) == nil
	}), 140)
}

func checkCapture(t *testing.T) {
	for ticks, u := range map[int32]actor{
		192: specimen(326, 326, 0),
		144: specimen(163, 326, 0),
		172: specimen(163, 326, 10),
	} {
		u.kind.EnergyCost, u.kind.MetalCost = 760*fixed.One, 145*fixed.One
		want(t, "ticks", captureTime(u), ticks)
	}
}

// The wind is drawn from a stream of its own, so only what follows from a given
// wind is as in the original.
func checkWind(t *testing.T) {
	a := newArena(t, plan{terrain: func(m *defs.Map) { m.MinWind, m.MaxWind = 100, 3000 }})
	a.put("windmill", 0, 512, 512)
	a.step()
	if g := a.global; g.WindSpeed < 100 || g.WindSpeed >= 3000 || g.WindDeadline < 151 || g.WindDeadline > 421 {
		t.Fatalf("the first wind is %d until tick %d", g.WindSpeed, g.WindDeadline)
	}
	a.global.WindSpeed, a.global.WindHeading = 2866, 17443
	want(t, "drift", a.drift(), fixed.Vec2{X: -5704, Z: 562})
	a.run(TicksPerSecond)
	want(t, "energy", a.Side(0).Energy.Income, 17196*fixed.One/1000)
}
