package trial

import (
	"cmp"
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay/scenario/internal/site"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/gamedata"
)

// guns returns the mounts with which a type can do harm.
func guns(u *gamedata.Unit) []gamedata.Mount {
	return slices.DeleteFunc(slices.Clone(u.Mounts), func(m gamedata.Mount) bool {
		w := m.Weapon
		return w == nil || w.Launcher == gamedata.NoLauncher || w.Interceptor ||
			w.Damage == 0 && !slices.ContainsFunc(w.DamageTo, func(damage int32) bool { return damage > 0 })
	})
}

func isArmed(u *gamedata.Unit) bool { return len(guns(u)) > 0 }

// targetSorts are the places in which a target may be.
var targetSorts = []func(*gamedata.Unit) bool{
	func(p *gamedata.Unit) bool { return !p.Mobile && !site.NeedsWater(p) },
	func(p *gamedata.Unit) bool { return p.Mobile && !p.CanFly && !site.NeedsWater(p) },
	func(p *gamedata.Unit) bool { return site.NeedsWater(p) && !dives(p) },
	func(p *gamedata.Unit) bool { return site.NeedsWater(p) && dives(p) },
	func(p *gamedata.Unit) bool { return p.CanFly },
}

func dives(u *gamedata.Unit) bool { return !u.Floater || u.WaterLine >= u.Model.Height }

// cannotHit is what a unit says of a target that is not for it.
const cannotHit = "no weapon can hit the target"

// attack has a type do harm to any one of the targets that its weapons are meant for.
func (b *bench) attack(u *gamedata.Unit) result {
	if !isArmed(u) {
		return result{job: "to attack", cause: "it has no weapon", unset: true}
	}
	var failed, unsuited result
	for _, isSort := range targetSorts {
		i := slices.IndexFunc(b.props, func(p *gamedata.Unit) bool { return isSort(p) && shortestRange(u, p) > 0 })
		if i < 0 {
			continue
		}
		switch r := b.duel(u, b.props[i]); r.cause {
		case "":
			return r
		case cannotHit:
			unsuited = cmp.Or(unsuited, r)
		default:
			failed = cmp.Or(failed, r)
		}
	}
	return cmp.Or(failed, unsuited,
		result{job: "to attack", cause: "no type of the game is of a category that its weapons may harm", unset: true})
}

// shortestRange returns the least range of the weapons with which a type may harm another, or 0.
func shortestRange(u, target *gamedata.Unit) (shortest fixed.Num) {
	for _, m := range guns(u) {
		if site.Damage(m, target) > 0 {
			shortest = min(cmp.Or(shortest, m.Weapon.Range), m.Weapon.Range)
		}
	}
	return shortest
}

func (b *bench) duel(u, target *gamedata.Unit) result {
	const farthest, takeOff = 1000, 5 * sim.TicksPerSecond
	distance := min(shortestRange(u, target).Floor()/2, farthest)
	if u.Mobile {
		distance += journey
	}
	at := beside(target, max(distance, clearance(u, target)))
	m := b.start(coast(u, target), placed(u, 0, beside(u, 0)), placed(target, 1, at))
	prepare := []order.Order{
		{Kind: order.Stance, UnitIDs: []uint32{subject, prop}, MoveMode: order.HoldPosition, FireMode: order.HoldFire},
		{Kind: order.Activate, UnitIDs: []uint32{subject}},
		{Kind: order.Stockpile, UnitIDs: []uint32{subject}, Count: mostTries},
	}
	if target.CanFly { // which keeps it aloft
		prepare = append(prepare,
			order.Order{Kind: order.Patrol, UnitIDs: []uint32{prop}, Target: at.Add(fixed.Vec2{X: -nearEnough * fixed.One})})
	}
	m.wait(takeOff, prepare...)
	begin := order.Order{Kind: order.Attack, UnitIDs: []uint32{subject}, TargetUnit: prop}
	if u.Factory { // it takes no such order
		begin = order.Order{Kind: order.Stance, UnitIDs: []uint32{subject}, FireMode: order.FireAtWill}
	}
	var reload int32
	for _, gun := range guns(u) {
		reload = max(reload, gun.Weapon.Reload)
	}
	stuns := slices.ContainsFunc(guns(u), func(m gamedata.Mount) bool { return m.Weapon.Paralyzer })
	const reloads = 20 // more than it takes to give up
	cause := m.play(2*usualTime+reloads*int64(reload), "it has done no harm", func() bool {
		return slices.ContainsFunc(m.Events(), func(e sim.Event) bool {
			return e.Kind == sim.Hit && e.Unit == prop && (e.Value > 0 || stuns)
		})
	}, begin)
	return result{job: "to attack " + target.Name, cause: cause}
}
