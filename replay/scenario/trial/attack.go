package trial

import (
	"cmp"
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay/scenario/internal/site"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// targetSorts tell targets apart by where they are: built on land, driving, afloat, submerged or flying.
var targetSorts = []func(*defs.Unit) bool{
	func(p *defs.Unit) bool { return !p.Mobile && !site.NeedsWater(p) },
	func(p *defs.Unit) bool { return p.Mobile && !p.CanFly && !site.NeedsWater(p) },
	func(p *defs.Unit) bool { return site.NeedsWater(p) && !dives(p) },
	func(p *defs.Unit) bool { return site.NeedsWater(p) && dives(p) },
	func(p *defs.Unit) bool { return p.CanFly },
}

func dives(u *defs.Unit) bool { return !u.Floater || u.WaterLine >= u.Model.Height }

// cannotHit is the simulation's reason for giving up an attack that no weapon suits.
const cannotHit = "no weapon can hit the target"

// attack has a type do harm to any one of the targets that its weapons are meant for.
func (b *bench) attack(u *defs.Unit) result {
	if !site.Armed(u) {
		return result{job: "to attack", cause: "it has no weapon", impossible: true}
	}
	var failed, unsuited result
	for _, gun := range u.Mounts {
		for _, target := range b.targetsOf(gun) {
			switch r := b.duel(u, gun.Weapon, target); r.cause {
			case "":
				return r
			case cannotHit:
				unsuited = cmp.Or(unsuited, r)
			default:
				failed = cmp.Or(failed, r)
			}
		}
	}
	const noTarget = "no type of the game is of a category that its weapons may harm"
	return cmp.Or(failed, unsuited, result{job: "to attack", cause: noTarget, impossible: true})
}

// targetsOf returns a type of each sort that a mount may shoot at, if there is one. A weapon that
// does no damage may still set off another through the script, as a mine's does.
func (b *bench) targetsOf(gun defs.Mount) (targets []*defs.Unit) {
	if !gun.Shoots() {
		return nil
	}
	for _, isSort := range targetSorts {
		if i := slices.IndexFunc(b.props, func(p *defs.Unit) bool {
			return isSort(p) && gun.Accepts(p, p.CanFly) && (gun.Weapon.DamageFor(p) > 0 || !site.Harms(gun))
		}); i >= 0 {
			targets = append(targets, b.props[i])
		}
	}
	return targets
}

// duel starts a structure at half a weapon's range, and anything else farther off.
func (b *bench) duel(u *defs.Unit, weapon *defs.Weapon, target *defs.Unit) result {
	const farthest, takeOff = 1000, 5 * sim.TicksPerSecond
	distance := min(weapon.Range.Floor()/2, farthest)
	if u.Mobile {
		distance += journey
	}
	at := beside(target, max(distance, clearance(u, target)))
	m := b.start(coast(u, target), placed(u, 0, beside(u, 0)), placed(target, 1, at))
	prepare := []order.Order{
		{Kind: order.Activate, UnitIDs: []uint32{subject}},
		{Kind: order.Stockpile, UnitIDs: []uint32{subject}, Count: mostTries},
	}
	if target.CanFly { // which keeps it aloft
		inland := at.Add(fixed.Vec2{X: -journey * fixed.One})
		prepare = append(prepare, order.Order{Kind: order.Patrol, UnitIDs: []uint32{prop}, Target: inland})
	}
	if target.StartsCloaked {
		prepare = append(prepare, order.Order{Kind: order.Cloak, UnitIDs: []uint32{prop}})
	}
	m.wait(takeOff, prepare...)
	begin := order.Order{Kind: order.Attack, UnitIDs: []uint32{subject}, TargetUnit: prop}
	if u.Factory { // a factory takes no attack order
		begin = order.Order{Kind: order.Stance, UnitIDs: []uint32{subject}, FireMode: order.FireAtWill}
	}
	stuns := slices.ContainsFunc(u.Mounts, func(m defs.Mount) bool { return site.Harms(m) && m.Weapon.Paralyzer })
	const reloads = 20 // more than a unit waits before it gives up
	cause := m.play(2*usualTime+reloads*int64(weapon.Reload), "it has done no harm", func() bool {
		return slices.ContainsFunc(m.Events(), func(e sim.Event) bool {
			return e.Kind == sim.Hit && e.Unit == prop && (e.Value > 0 || stuns || m.propIsScratched())
		})
	}, begin)
	return result{job: "to attack " + target.Name, cause: cause}
}

// propIsScratched reports whether the prop has lost a fraction of a hit point, under rules that keep those.
func (m *match) propIsScratched() bool {
	fraction, err := m.State().Get(conditionOfProp("scratch"))
	return err == nil && fraction > 0
}
