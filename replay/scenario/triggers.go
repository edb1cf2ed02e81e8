package scenario

import (
	"fmt"

	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/sim"
)

// maxTriggerGrowth bounds the units that triggers may add to a match. Those that replace dead ones
// do not count.
const maxTriggerGrowth = 2000

// trigger is an entry under "triggers".
type trigger struct {
	line  int
	when  condition
	hold  uint32 // the key "for": on how many ticks in a row the condition must hold
	every uint32 // the least ticks between two firings, or 0 to fire once
	do    []Given
}

// triggerRun is the referee that a scenario's triggers make, for one match. Each trigger is tested
// once in a tick, and its orders apply in the next. So triggers that fire each other cannot stop the clock.
type triggerRun struct {
	scenario *Scenario
	states   []triggerState // of each trigger
	spawns   int            // how many spawn orders have been given
}

type triggerState struct {
	held  uint32 // on how many ticks in a row the condition has held
	since uint32 // ticks since the last firing
	fired bool
}

func newTriggerRun(s *Scenario) triggerRun {
	return triggerRun{scenario: s, states: make([]triggerState, len(s.triggers))}
}

// fires advances a trigger's state by a tick, and reports whether the trigger fires.
func (s *triggerState) fires(t *trigger, w *sim.World) bool {
	if s.fired && t.every == 0 {
		return false
	}
	s.held++
	s.since++
	if t.when.test(w) != "" {
		s.held = 0
	}
	if s.held < t.hold || s.fired && s.since < t.every {
		return false
	}
	s.fired, s.since = true, 0
	return true
}

// orders returns the orders of the triggers that fire now, in the order of the file.
func (r *triggerRun) orders(w *sim.World) (all []Given, err error) {
	spawnsBefore := r.spawns
	for i := range r.scenario.triggers {
		t := &r.scenario.triggers[i]
		if !r.states[i].fires(t, w) {
			continue
		}
		all = append(all, t.do...)
		if len(all) > kbot.MaxRefereeOrders {
			return nil, r.fault(t, w, "give more than %d orders in one tick", kbot.MaxRefereeOrders)
		}
		spawns := t.spawns()
		r.spawns += spawns
		if spawns > 0 && r.spawns > maxTriggerGrowth && r.growth(w)+r.spawns-spawnsBefore > maxTriggerGrowth {
			return nil, r.fault(t, w, "add more than %d living units to the match", maxTriggerGrowth)
		}
	}
	return all, nil
}

func (t *trigger) spawns() (n int) {
	for i := range t.do {
		if t.do[i].Order.Kind == order.Spawn {
			n++
		}
	}
	return n
}

// growth returns how many more units are alive than at the start.
func (r *triggerRun) growth(w *sim.World) int {
	return countUnits(w, func(sim.UnitInfo) bool { return true }) - len(r.scenario.Setup.Units)
}

func (r *triggerRun) fault(t *trigger, w *sim.World, excess string, limit int) error {
	return &kbot.Fault{
		Who:  "the trigger at " + r.scenario.atLine(t.line),
		Tick: w.Tick(),
		Cause: "the triggers would " + fmt.Sprintf(excess, limit) +
			`, which is the limit; see whether they fire themselves or each other through "every"`,
	}
}
