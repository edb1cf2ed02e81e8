package sim

import (
	"testing"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

func TestWeaponPortsCountFromOne(t *testing.T) {
	a := newArena(t, plan{game: func(g *defs.Game) { g.Ruleset = defs.RulesetOf(Rules, cob.Spring) }})
	u := a.get(a.dummy("jackal", 0, 200, 200))
	host := scriptHost{w: a.World, u: u}
	rangeOf := func(weapon int) int32 { return host.Get(portWeaponRange, int32(weapon), 0, 0, 0) }

	want(t, "weapon 0", rangeOf(0), -1)
	want(t, "weapon 1", rangeOf(1), int32(u.kind.mounts[0].Weapon.Range))
	want(t, "one past the last weapon", rangeOf(len(u.kind.mounts)+1), -1)
}
