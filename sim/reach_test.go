package sim

import (
	"fmt"
	"testing"
	"testing/fstest"

	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// shore has a tower on land attack a tank, 12 wu tall, that stands in water 200 wu to its south. The tank's script
// names a spot to aim at.
func shore(t *testing.T, modinfo, gun, spot string, depth uint8) (a *arena, tank uint32) {
	const common = "FootprintX=2;FootprintZ=2;MaxDamage=5000;SightDistance=900;"
	layer := fstest.MapFS{}
	for path, text := range map[string]string{
		modinfo:               "",
		"units/tower.fbi":     "[UNITINFO]{UnitName=tower;" + common + "Weapon1=gun;}",
		"units/tank.fbi":      "[UNITINFO]{UnitName=tank;" + common + drives + "}",
		"objects3d/tower.tdf": "[base]{size=24 56 24;}",
		"objects3d/tank.tdf":  "[base]{size=24 12 24;[aerial]{offset=60 0 0;}}",
		"scripts/tank.bos":    "piece base, aerial; SweetSpot(p) { p = " + spot + "; }",
		"weapons/w.tdf":       "[gun]{turret=1;range=300;reloadtime=1;" + gun + "[DAMAGE]{default=50;}}",
	} {
		layer[path] = &fstest.MapFile{Data: []byte(text)}
	}
	a = newArena(t, plan{layer: layer, terrain: func(m *defs.Map) {
		m.SeaLevel = 30
		raise(m, 0, 30, m.Width, m.Height-30, 30-depth)
	}})
	tank = a.dummy("tank", 1, 400, 600)
	a.Step([]order.Order{on(order.Attack, a.dummy("tower", 0, 400, 400), tank)})
	return a, tank
}

func TestAWeaponHitsWhatShowsOrHoldsItsFire(t *testing.T) {
	for modinfo, guns := range map[string][]string{
		"readme.txt": {"lineofsight=1;weaponvelocity=900;", "selfprop=1;guidance=1;turnrate=9000;weaponvelocity=300;"},
		"modinfo.tdf": {
			"weapontype=BeamLaser;", "weapontype=Cannon;weaponvelocity=300;",
			"weapontype=MissileLauncher;tracks=1;turnrate=9000;weaponvelocity=300;",
		},
	} {
		for _, gun := range guns {
			for _, depth := range []uint8{0, 6, 9, 11, 12, 20} {
				for _, spot := range []string{"base", "aerial"} {
					a, tank := shore(t, modinfo, gun, spot, depth)
					a.run(60)
					what := fmt.Sprintf("%s at the %s, %d deep: it fires, and hits", gun, spot, depth)
					want(t, what, [2]bool{a.sides[0].Shots > 0, a.hurt(tank)()}, [2]bool{depth < 12, depth < 12})
				}
			}
		}
	}
}
