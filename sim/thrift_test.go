package sim

import (
	"testing"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
)

// Each test here plays with a rule that saves work and without it. A player could not tell the two apart.

func wantAlike(t *testing.T, what string, got, plain, slack int) {
	t.Helper()
	if got < plain-slack || got > plain+slack {
		t.Errorf("%s is %d, and %d by the plain rule", what, got, plain)
	}
}

func TestAUnitThatHoldsItsCourseArrivesAsSoon(t *testing.T) {
	for _, name := range []string{"jackal", "pike", "bison", "skater"} {
		for _, goal := range []fixed.Vec2{xz(300, 100), xz(340, 480), xz(900, 1300), xz(1500, 500)} {
			drive := func(holds bool) (ticks, skipped int) {
				a := newArena(t, plan{terrain: cliff(4)})
				a.rules.HoldsCourse = holds
				id := a.put(name, 0, 300, 400)
				a.step(to(order.Move, id, goal.X.Floor(), goal.Z.Floor()))
				ticks = a.await("the end", 5000, func() bool {
					skipped += int(flag(!a.steers(a.get(id).unit)))
					return a.idle(id)()
				})
				a.wantNear(id, goal.X.Floor(), goal.Z.Floor(), 8)
				return ticks, skipped
			}
			ticks, skipped := drive(true)
			plain, _ := drive(false)
			wantAlike(t, "the time of a "+name, ticks, plain, 2+plain/50)
			want(t, "it steered on fewer than half the ticks of a long way", ticks < 300 || skipped > ticks/2, true)
		}
	}
}

func TestAUnitOnCourseObeysAtOnce(t *testing.T) {
	for _, kind := range []order.Kind{order.Stop, order.Move} {
		a := newArena(t, plan{})
		id := a.put("jackal", 0, 512, 1800)
		a.step(to(order.Move, id, 512, 100))
		a.run(100)
		before := *a.get(id).unit
		want(t, "it has leeway", before.Leeway > 0, true)
		a.step(to(kind, id, 1500, 1800))
		want(t, "it turns or brakes", a.get(id).Heading != before.Heading || a.get(id).Speed < before.Speed, true)
	}
}

func TestAGroupThatSharesARouteGoesNoFurther(t *testing.T) {
	send := func(shares bool) (steps, way int) {
		a := newArena(t, plan{terrain: cliff(4)})
		a.rules.GroupsShareRoutes = shares
		o := order.Order{Kind: order.Move, Target: xz(1800, 200)}
		for i := range int32(4) {
			o.UnitIDs = append(o.UnitIDs, a.put("jackal", 0, 200+48*(i%2), 100+48*(i/2)))
		}
		a.step(o)
		for i := range a.units {
			want(t, "it has a route", a.units[i].Travel, moving)
			at := o.Target
			for _, p := range append(a.waypoints.Of(i), waypoint{At: a.units[i].at()}) {
				way += int(p.At.Sub(at).Len().Floor())
				at = p.At
			}
		}
		return a.planner.Steps, way
	}
	steps, way := send(true)
	plainSteps, plainWay := send(false)
	wantAlike(t, "the length of the routes", way, plainWay, plainWay/100)
	want(t, "sharing halves the steps", steps < plainSteps/2, true)
}

func TestAnEngagedUnitKillsAsSoon(t *testing.T) {
	for _, flees := range []bool{false, true} {
		chase := func(rests bool) int {
			a := newArena(t, plan{})
			a.rules.EngagedUnitsRest = rests
			hunter, prey := a.put("jackal", 0, 300, 1000), a.dummy("bison", 1, 500, 1000)
			a.step(on(order.Attack, hunter, prey))
			if flees {
				a.step(to(order.Patrol, prey, 1200, 1000))
			}
			return a.await("the kill", 20_000, a.gone(prey))
		}
		plain := chase(false)
		wantAlike(t, "the time of the kill", chase(true), plain, plain/20)
	}
}
