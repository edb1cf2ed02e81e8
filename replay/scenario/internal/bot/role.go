package bot

import (
	"cmp"
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/replay/scenario/internal/site"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// role is what the bot uses a unit type for.
type role uint8

const (
	useless role = iota
	builder
	soldier
	factory
	extractor
	generator
	maker
	tower
	radar
	ferry
	silo
	interceptor
	roles // how many there are
)

func (l *land) roleOf(t *defs.Unit) role { return l.roles[t.Index] }

func (l *land) classify(t *defs.Unit) role {
	switch {
	case isBuilder(t):
		return builder
	case isSoldier(t):
		return soldier
	case t.Mobile && t.CanLoad:
		return ferry
	case t.Mobile:
		return useless
	case t.Factory && len(t.Menu) > 0:
		return factory
	case t.ExtractsMetal > 0:
		return extractor
	case t.MakesMetal > 0:
		return maker
	case site.LandRange(t) > 0:
		return tower
	case stockpileSlot(t) >= 0 && t.Mounts[stockpileSlot(t)].Weapon.Interceptor:
		return interceptor
	case stockpileSlot(t) >= 0:
		return silo
	case t.MetalMake*energyPerMetal > max(l.power(t), 0):
		return maker
	case l.power(t) >= fixed.One:
		return generator
	case t.Radar > 0:
		return radar
	}
	return useless
}

// isBuilder includes builders that cannot move. It leaves out an armed unit that only lays mines or launches drones.
func isBuilder(t *defs.Unit) bool {
	return t.Builder && !t.Factory && t.WorkerTime > 0 && slices.ContainsFunc(t.Menu, func(p *defs.Unit) bool {
		return t.Commander || !p.Mobile && !p.Kamikaze || !site.Armed(t)
	})
}

func isSoldier(t *defs.Unit) bool {
	return t.Mobile && !t.Commander && !isBuilder(t) && (site.LandRange(t) > 0 || t.Kamikaze)
}

// power returns the energy that a type nets each second in this map's mean weather.
func (l *land) power(t *defs.Unit) fixed.Wide {
	wind := fixed.Wide(min((l.MinWind+l.MaxWind)/2, defs.FullWind))
	weather := t.WindGenerator*wind/defs.FullWind + t.TidalGenerator*fixed.Wide(l.Tidal.Floor())
	return t.EnergyMake - t.EnergyUse + weather
}

// energyPerMetal is the rate at which the bot trades one resource for the other.
const energyPerMetal = 10

// price returns a type's whole cost in metal, and at least 1.
func price(t *defs.Unit) int64 {
	return max((t.MetalCost + t.EnergyCost/energyPerMetal).Floor(), 1)
}

// affords reports whether a type costs no more than so many seconds of income.
func (t *turn) affords(u *defs.Unit, seconds int64) bool {
	return price(u) <= t.stock.Metal.Income.Floor()*seconds
}

// options returns the types of a role on a menu, cheapest first. Beyond the
// cheapest, it leaves out those that cost more than so many seconds of income.
func (t *turn) options(menu []*defs.Unit, r role, seconds int64, suits func(*defs.Unit) bool) []*defs.Unit {
	var found []*defs.Unit
	for _, u := range menu {
		if t.land.roleOf(u) == r && suits(u) {
			found = append(found, u)
		}
	}
	slices.SortStableFunc(found, func(a, b *defs.Unit) int { return cmp.Compare(price(a), price(b)) })
	for len(found) > 1 && !t.affords(found[len(found)-1], seconds) {
		found = found[:len(found)-1]
	}
	return found
}
