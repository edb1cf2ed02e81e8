package bot

import (
	"cmp"
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// standstill is how long a side may go without building or firing before its bot reports trouble.
const standstill = 3 * minute

// mark has the counts that keep changing while a side builds or fights.
type mark struct {
	shots    uint32
	units    int
	workLeft int64
}

// Trouble says why the side cannot make progress, as of its last round of thinking, or gives "".
func (m *Mind) Trouble() string { return m.trouble }

func (t *turn) reviewProgress() {
	t.now.shots = t.stock.Shots
	if t.now != t.mark {
		t.mark, t.markedAt = t.now, t.w.Tick()
	}
	t.trouble = ""
	if len(t.enemies) == 0 {
		return
	}
	if t.have[soldier] == 0 && t.w.Tick() < minute {
		t.trouble = t.whyNoArmy() // later, a side without an army may simply be losing
	}
	if t.trouble == "" && t.w.Tick()-t.markedAt >= standstill {
		t.trouble = t.whyStill()
	}
}

// whyNoArmy gives "" if the side's build menus lead to a soldier that is of use.
func (t *turn) whyNoArmy() string {
	var makers []*defs.Unit
	for _, u := range slices.Concat(t.builders, t.factories) {
		makers = append(makers, u.Type)
	}
	switch {
	case len(makers) == 0:
		return "it has no unit that can build"
	case !leadsTo(makers, isSoldier):
		return "its build menus lead to no armed unit that moves"
	case !leadsTo(makers, t.isOfUse):
		return "no unit that its build menus lead to can both reach the enemy and harm it"
	}
	return ""
}

func (t *turn) whyStill() string {
	dry := func(r sim.Resource) bool { return r.Income <= 0 && r.Stock < fixed.One }
	switch {
	case dry(t.stock.Energy):
		return "it has no energy, and none coming in"
	case dry(t.stock.Metal):
		return "it has no metal, and none coming in"
	case t.have[soldier] > 0:
		return "it has built nothing for three minutes, and its army has found nothing to shoot"
	case t.have[factory] > 0 && t.whyNoArmy() == "":
		return "its factories have finished nothing for three minutes; 'game check --play' tries each of them"
	}
	return cmp.Or(t.whyNoArmy(), "it has begun no factory for three minutes, for want of a site or a working builder")
}

// leadsTo reports whether some builders can make a wanted type, by way of any other builders.
func leadsTo(builders []*defs.Unit, wanted func(*defs.Unit) bool) bool {
	seen := map[*defs.Unit]bool{}
	for queue := slices.Clone(builders); len(queue) > 0; queue = queue[1:] {
		for _, product := range queue[0].Menu {
			if seen[product] {
				continue
			}
			if wanted(product) {
				return true
			}
			seen[product] = true
			queue = append(queue, product)
		}
	}
	return false
}
