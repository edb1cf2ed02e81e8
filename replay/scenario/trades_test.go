package scenario

import (
	"slices"
	"testing"

	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay/scenario/internal/site"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/gamedata"
)

// A trial has unit 1 of a small world do its job, which is done once it has
// caused an event so many times.
type trial struct {
	water  bool
	other  *gamedata.Unit // unit 2, if any
	enemy  bool           // unit 2 is
	orders []order.Order
	event  sim.EventKind
	times  int
	ticks  int32
}

var (
	first     = []uint32{1}
	trialSite = point(2000, 2400)
)

// trades gives the trial of each job, or nil for a type that does not do it.
var trades = map[string]func(*gamedata.Game, *gamedata.Unit) *trial{
	"factory": func(_ *gamedata.Game, u *gamedata.Unit) *trial {
		product := quickest(u.Menu, func(p *gamedata.Unit) bool { return p.Mobile })
		if u.Mobile || product == nil {
			return nil
		}
		// The third can be begun only if the first two have left the yard.
		return &trial{
			water: site.NeedsWater(u), event: sim.Finished, times: 3, ticks: 3 * buildTicks(u, product),
			orders: []order.Order{{Kind: order.Build, UnitID: 1, Name: product.Name, Count: 3}},
		}
	},
	"builder": func(_ *gamedata.Game, u *gamedata.Unit) *trial {
		water := site.NeedsWater(u)
		product := quickest(u.Menu, func(p *gamedata.Unit) bool {
			return !p.Mobile && !site.NeedsVent(p) && site.NeedsWater(p) == water
		})
		if !u.Mobile || product == nil {
			return nil
		}
		return &trial{
			water: water, event: sim.Finished, times: 1, ticks: buildTicks(u, product),
			orders: []order.Order{{Kind: order.Build, UnitID: 1, Name: product.Name, Target: trialSite}},
		}
	},
	"transport": func(game *gamedata.Game, u *gamedata.Unit) *trial {
		water := site.NeedsWater(u)
		cargo := quickest(game.Units, func(p *gamedata.Unit) bool {
			return p.Mobile && !p.CanFly && !p.CantBeTransported && !site.NeedsWater(p) &&
				p.Class.FootprintX <= u.TransportSize && (!water || p.CanHover)
		})
		if !u.CanLoad || !u.Mobile || cargo == nil {
			return nil
		}
		return &trial{water: water, other: cargo, event: sim.Unloaded, times: 1, orders: []order.Order{
			{Kind: order.Load, UnitIDs: first, TargetUnit: 2},
			{Kind: order.Unload, UnitIDs: first, Target: point(2400, 2000), Queued: true},
		}}
	},
	"soldier": func(game *gamedata.Game, u *gamedata.Unit) *trial {
		water := site.NeedsWater(u)
		victim := quickest(game.Units, func(p *gamedata.Unit) bool {
			return !p.Mobile && p.Builder && site.NeedsWater(p) == water && len(p.Menu) > 0
		})
		if !u.Mobile || victim == nil || site.LandRange(u) == 0 && !slices.ContainsFunc(u.Mounts, bombs) {
			return nil
		}
		return &trial{
			water: water, other: victim, enemy: true, event: sim.Hit, times: 2,
			orders: []order.Order{{Kind: order.Attack, UnitIDs: first, TargetUnit: 2}},
		}
	},
}

func bombs(m gamedata.Mount) bool { return m.Weapon != nil && m.Weapon.Launcher == gamedata.Bay }

func quickest(units []*gamedata.Unit, suits func(*gamedata.Unit) bool) (best *gamedata.Unit) {
	for _, u := range units {
		if suits(u) && (best == nil || u.BuildTime < best.BuildTime) {
			best = u
		}
	}
	return best
}

func buildTicks(builder, product *gamedata.Unit) int32 {
	return product.BuildTime / max(builder.WorkerTime/sim.TicksPerSecond, 1)
}

// run returns whether a type passes the trial, and what went wrong on the way.
func (tr *trial) run(t *testing.T, game *gamedata.Game, u *gamedata.Unit) (passed bool, trouble string) {
	const leeway = 60 * sim.TicksPerSecond
	s := &Scenario{Game: game, Map: gamedata.FlatMap(256, 256)}
	if tr.water {
		s.Map.SeaLevel = int32(s.Map.Heights[0]) + usualDepth
	}
	s.Setup = sim.Setup{Sides: twoSides(meleeStock), Units: []sim.Placement{{Type: u.Name, At: point(2000, 2000)}}}
	if tr.other != nil {
		s.Setup.Units = append(s.Setup.Units, sim.Placement{Type: tr.other.Name, At: trialSite})
		if tr.enemy {
			s.Setup.Units[1].Side = 1
		}
	}
	w, orders, times := mustWorld(t, s), tr.orders, 0
	for range tr.ticks + leeway {
		w.Step(orders)
		orders = nil
		for _, e := range w.Events() {
			switch {
			case e.Kind == tr.event && e.Other == 1:
				times++
			case e.Kind == sim.Died && e.Other == 1:
				times = tr.times // one shot was enough
			case e.Reason != "":
				trouble = e.String()
			}
		}
		if times >= tr.times {
			return true, ""
		}
	}
	return false, trouble
}

func TestEveryTypeDoesItsJob(t *testing.T) { testTrades(t, builtin(t), 100) }

// A real game has a few types that work only through code of its own, such as a
// factory whose products are upgrades.
func TestMostTypesOfRealGamesDoTheirJobs(t *testing.T) {
	eachRealGame(t, func(t *testing.T, opts Options) { testTrades(t, opts, 85) })
}

func testTrades(t *testing.T, opts Options, percent int) {
	for name, trade := range trades {
		t.Run(name, func(t *testing.T) {
			tried, passed := 0, 0
			for _, u := range opts.Game.Units {
				tr := trade(opts.Game, u)
				if tr == nil {
					continue
				}
				tried++
				if ok, trouble := tr.run(t, opts.Game, u); ok {
					passed++
				} else {
					t.Log(u.Name, "fails:", tr.orders[0], trouble)
				}
			}
			t.Logf("%d of %d types pass", passed, tried)
			if passed*100 < tried*percent || tried == 0 && percent == 100 {
				t.Errorf("want %d%%", percent)
			}
		})
	}
}
