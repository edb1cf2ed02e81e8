package sim

import (
	"testing"
	"testing/fstest"

	"github.com/kbot-replay/kbot-replay/order"
)

// Every shot of this unit hits everything on the map.
var splashing = fstest.MapFS{
	"units/u.fbi": {Data: []byte(`[UNITINFO]{UnitName=u;MaxDamage=16000000;FootprintX=1;FootprintZ=1;BMcode=1;
		MaxVelocity=1;SightDistance=800;Weapon1=w;StandingFireOrder=2;CanAttack=1;}`)},
	"weapons/w.tdf": {Data: []byte(`[w]{range=2000;reloadtime=9;turret=1;lineofsight=1;weaponvelocity=30000;
		areaofeffect=8192;edgeeffectiveness=1;[DAMAGE]{default=3;}}`)},
}

func TestEventsDoNotGrowWithShotsTimesVictims(t *testing.T) {
	const units, columns = 900, 30
	a := newArena(t, plan{layer: splashing})
	var orders []order.Order
	for i := range int32(units) {
		orders = append(orders, to(order.Attack, a.put("u", 0, 100+16*(i%columns), 100+16*(i/columns)), 900, 900))
	}
	var told, most int
	for range 20 {
		a.Step(orders)
		orders, most = nil, max(most, len(a.Events()))
		for _, e := range a.Events() {
			told += int(flag(e.Kind == Hit) * e.Value)
		}
	}
	if most <= fullEvents || most > fullEvents+2*units {
		t.Errorf("the busiest tick had %d events; want a few more than %d", most, fullEvents)
	}
	var taken int
	for u := range a.Units() {
		taken += int(u.Type.Health - u.Health)
	}
	want(t, "the damage taken", taken, 3*units*(units-1))
	want(t, "the damage in events", told, taken)
}
