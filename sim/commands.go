package sim

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
)

// outcome is how a command stands after a tick: underway, done, or else the
// reason why it is given up.
type outcome string

const (
	underway    outcome = ""
	done        outcome = "done"
	unreachable outcome = "it cannot get there"
)

// runCommands has each unit work on the first command in its queue. A factory's
// queue is not its own: it is what its products inherit.
func (w *World) runCommands() {
	w.markDue(w.agenda.commands, 0)
	for i := range w.agenda.commands.marked {
		w.makeRoom()
		u := w.actor(i)
		first := w.current(u)
		switch {
		case first == nil || u.kind.Factory || u.enRoute(first) && !w.watched(u.unit):
			w.agenda.commands.unmark(i)
		case u.free() && (w.due(u.ID, engagedPeriod) || !w.engaged(u, first)):
			w.runCommand(u, *first)
		}
	}
}

// runCommand works on a copy of the current command, since making a unit may move the table.
func (w *World) runCommand(u actor, c command) {
	result := w.perform(u, &c)
	if result == underway && w.watched(u.unit) {
		result = w.watch(u, &c)
	}
	if head := w.current(u); head != nil {
		*head = c
		w.conclude(u, c, result)
	}
}

// commandsRest reports whether a unit's commands need a look only once a second.
func (w *World) commandsRest(u actor) bool {
	first := w.current(u)
	return first == nil || u.kind.Factory || u.enRoute(first)
}

// enRoute reports whether a command only waits for a ground unit to arrive, as
// most do on most ticks.
func (u actor) enRoute(c *command) bool {
	return c.Task <= taskPatrol && u.travelling() && u.Goal == c.At && u.Reach == 0 && u.kind.drives
}

// enqueue adds a command to the end of a unit's queue.
func (w *World) enqueue(u actor, c command) {
	w.commands.push(u, c)
	w.agenda.commands.mark(u.i)
}

func (w *World) conclude(u actor, c command, result outcome) {
	if result == underway {
		return
	}
	if result != done && !c.Auto {
		w.emit(Event{Kind: Abandoned, Unit: u.ID, Reason: string(result)})
	}
	w.finishCommand(u)
	switch {
	case c.Task == taskPatrol:
		w.enqueue(u, command{Task: taskPatrol, At: c.At})
	case c.Task == taskAttack && c.Auto && w.commands.Len(u.i) == 0 && u.MoveMode == order.Manoeuvre:
		w.enqueue(u, command{Task: taskMove, At: c.At, Auto: true})
	}
}

// current returns the command that a unit is carrying out, or nil.
func (w *World) current(u actor) *command { return w.commands.First(u.i) }

// breakOff undoes whatever a unit's current command has set going.
func (w *World) breakOff(u actor) {
	if u.kind.Factory {
		return
	}
	u.progress() // the next command starts afresh
	w.agenda.commands.mark(u.i)
	w.halt(u)
	w.stopWork(u)
	if c := w.current(u); c != nil && (c.Task == taskAttack || c.Task == taskFire) {
		w.releaseWeapons(u)
	}
	u.Strafing = false
}

func (w *World) finishCommand(u actor) {
	w.breakOff(u)
	w.commands.remove(u, 0)
}

func (w *World) clearCommands(u actor) {
	w.breakOff(u)
	w.commands.Truncate(u.i, 0)
}

// interrupt puts a command of the unit's own before the others. It takes the
// place of an earlier one of that sort.
func (w *World) interrupt(u actor, c command) {
	if head := w.current(u); head != nil && head.Auto {
		w.finishCommand(u)
	}
	if w.commands.Len(u.i) < maxQueue {
		w.breakOff(u)
		c.Auto = true
		w.commands.insert(u, 0, c)
	}
}

func (w *World) move(u actor, c *command) outcome {
	var reach fixed.Num
	if u.kind.flies && w.commands.Len(u.i) > 1 {
		reach = hoverRange // it need not slow down for a point on the way
	}
	if w.goTo(u, c.At, reach) {
		return underway
	}
	// A patrol that can get nowhere would otherwise ask for a route every tick.
	waited := c.countTick()
	if c.Task == taskPatrol && u.Travel == stranded && waited < TicksPerSecond {
		return underway
	}
	// The goal itself may be under a building, or just over a shore.
	const nearEnough = 6 * cellSize
	if c.Task == taskMove && u.Travel == stranded && !u.near(c.At, u.kind.radius+nearEnough) && w.rules.OrdersEnd {
		return unreachable
	}
	return done
}

// approach takes a unit to within reach of a point. It reports whether the unit
// is there, and if not how the command stands.
func (w *World) approach(u actor, c *command, point fixed.Vec2, reach fixed.Num) (there bool, result outcome) {
	const mostTries = 4
	if u.near(point, reach) {
		w.halt(u)
		c.Tries = 0
		return true, underway
	}
	if w.goTo(u, point, max(reach-cellSize, reach/2)) {
		return false, underway
	}
	if u.Travel == stranded {
		c.Tries++
	}
	w.halt(u)
	switch {
	case c.Tries <= mostTries:
		return false, underway
	case u.kind.Mobile:
		return false, unreachable
	}
	return false, "it is out of its reach"
}

// guard keeps a unit near its ward, and has a builder help it. Fighting is left
// to the targeting phase.
func (w *World) guard(u actor, c *command) outcome {
	const guardGap = 4 * cellSize // between the two footprints
	ward, ok := w.find(c.Target)
	if !ok || w.hostile(u.Side, ward.Side) {
		return done
	}
	if job, ok := w.jobFor(u, ward); ok {
		w.help(u, c, job)
		return underway
	}
	w.stopWork(u)
	if reach := u.kind.radius + ward.kind.radius + guardGap; u.near(ward.at(), reach) {
		w.halt(u)
	} else if !w.goTo(u, ward.at(), reach-2*cellSize) && w.due(u.ID, TicksPerSecond) {
		w.halt(u) // so that it tries again
	}
	return underway
}

// inherit gives a factory's product the factory's stances and commands, or else a
// move that clears the yard.
func (w *World) inherit(product, factory actor) {
	const yardGap = 3 * cellSize // between the two footprints
	if product.kind.armed {
		product.MoveMode, product.FireMode = factory.MoveMode, factory.FireMode
	}
	if !product.kind.Mobile {
		return
	}
	front := factory.at().Add(fixed.Vec2{Z: factory.kind.half.Z + product.kind.half.Z + yardGap})
	spot, ok := w.vacancy(product.kind, front, asideSearch, factory.footprint().Grow(2))
	if ok && w.walledIn(product, factory, spot) {
		w.relocate(product, spot.At(product.Pos.Y))
		w.settle(product)
	}
	if w.commands.Len(product.i) > 0 {
		return
	}
	if (ok || product.kind.flies) && w.commands.Len(factory.i) == 0 {
		w.enqueue(product, command{Task: taskMove, At: spot, Auto: true})
	}
	for slot := range w.commands.Len(factory.i) {
		if c := w.commands.Of(factory.i)[slot]; slices.Contains([]task{taskMove, taskPatrol, taskGuard}, c.Task) &&
			w.commands.Len(product.i) < maxQueue {
			w.enqueue(product, c)
		}
	}
}

// walledIn reports whether a product's way to a point outside ends within its factory.
func (w *World) walledIn(product, factory actor, outside fixed.Vec2) bool {
	k := product.kind
	start := k.anchor(product.at())
	if !w.rules.ProductsGetOut || !k.drives || !product.grounded() || !w.fits(k).Get(start) {
		return false
	}
	corners, arrives := w.planner.Route(w.fits(k), start, k.anchor(outside), 0)
	end := start
	if len(corners) > 0 {
		end = corners[len(corners)-1]
	}
	return !arrives && k.footprint(end).Overlaps(factory.footprint())
}
