package bot

import (
	"cmp"
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/replay/scenario/internal/site"
	"github.com/kbot-replay/kbot-replay/sim/gamedata"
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
	roles // how many there are
)

func (l *land) roleOf(t *gamedata.Unit) role { return l.roles[t.Index] }

func (l *land) classify(t *gamedata.Unit) role {
	switch {
	case t.Mobile && isBuilder(t):
		return builder
	case t.Mobile && isSoldier(t):
		return soldier
	case t.Mobile:
		return useless
	case t.Builder && slices.ContainsFunc(t.Menu, isSoldier):
		return factory
	case t.ExtractsMetal > 0:
		return extractor
	case t.MakesMetal > 0:
		return maker
	case site.LandRange(t) > 0:
		return tower
	case l.power(t) >= fixed.One:
		return generator
	case t.Radar > 0:
		return radar
	}
	return useless
}

func isBuilder(t *gamedata.Unit) bool {
	return t.Builder && t.WorkerTime >= second && slices.ContainsFunc(t.Menu, func(p *gamedata.Unit) bool {
		return !p.Mobile
	})
}

func isSoldier(t *gamedata.Unit) bool {
	return t.Mobile && !t.Commander && !isBuilder(t) && (site.LandRange(t) > 0 || t.Kamikaze)
}

// power returns the energy that a type nets each second in this map's mean weather.
func (l *land) power(t *gamedata.Unit) fixed.Wide {
	const fullWind = 5000
	wind := fixed.Wide(min((l.MinWind+l.MaxWind)/2, fullWind))
	return t.EnergyMake - t.EnergyUse + t.WindGenerator*wind/fullWind + t.TidalGenerator*fixed.Wide(l.Tidal.Floor())
}

// energyPerMetal is the rate at which the bot trades one resource for the other.
const energyPerMetal = 10

// price returns a type's whole cost in metal, and at least 1.
func price(t *gamedata.Unit) int64 {
	return max((t.MetalCost + t.EnergyCost/energyPerMetal).Floor(), 1)
}

// options returns the types of a role on a menu, cheapest first. Beyond the
// cheapest, it leaves out those that cost more than so many seconds of income.
func (t *turn) options(menu []*gamedata.Unit, r role, seconds int64, suits func(*gamedata.Unit) bool) []*gamedata.Unit {
	var found []*gamedata.Unit
	for _, u := range menu {
		if t.land.roleOf(u) == r && suits(u) {
			found = append(found, u)
		}
	}
	slices.SortStableFunc(found, func(a, b *gamedata.Unit) int { return cmp.Compare(price(a), price(b)) })
	budget := t.stock.Metal.Income.Floor() * seconds
	for len(found) > 1 && price(found[len(found)-1]) > budget {
		found = found[:len(found)-1]
	}
	return found
}
