package sim

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
)

// applyOrders turns the tick's orders into commands, or acts on them at once.
// Each handler returns why the order cannot apply, or "", and changes nothing
// unless it returns "".
func (w *World) applyOrders() {
	for n := range w.inbox {
		o := &w.inbox[n]
		report := func(id uint32, reason string) {
			if reason != "" {
				w.emit(Event{Kind: Rejected, Unit: id, Value: int32(n), Reason: reason})
			}
		}
		switch err := o.Validate(); {
		case err != nil:
			report(0, err.Error())
		case o.Kind == order.Spawn:
			report(0, w.orderSpawn(o))
		case o.Kind == order.Share:
			report(0, w.orderShare(o))
		case o.Kind == order.End:
			report(0, w.orderEnd(o.Team))
		case o.Kind.OneUnit():
			report(o.UnitID, w.orderUnit(o.UnitID, o))
		default:
			for _, id := range o.UnitIDs {
				report(id, w.orderUnit(id, o))
			}
		}
	}
}

func (w *World) orderSpawn(o *order.Order) string {
	k := w.kindNamed(o.Name)
	reason := cmp.Or(unless(k != nil, noSuchType), w.whyNoRoom(o.Side), w.whyOffMap(o.SpawnAt))
	if reason == "" {
		w.spawn(k, o.Side, o.SpawnAt, o.Heading)
	}
	return reason
}

const noSuchType = "the game has no such unit type"

// unless gives a reason when a condition does not hold.
func unless(ok bool, reason string) string {
	if ok {
		return ""
	}
	return reason
}

func (w *World) orderUnit(id uint32, o *order.Order) string {
	u, ok := w.find(id)
	if !ok {
		return "there is no such unit"
	}
	switch o.Kind {
	case order.Remove:
		w.doom(u, vanished)
	case order.Stop:
		w.clearCommands(u)
		w.releaseWeapons(u)
	case order.Stance:
		w.setStance(u, o.MoveMode, o.FireMode)
	case order.SelfDestruct:
		w.toggleFuse(u)
	case order.Cloak:
		if !u.kind.CanCloak {
			return "it cannot cloak"
		}
		u.CloakOn, u.Cloaked = !u.CloakOn, false
	case order.Activate, order.Deactivate:
		if !u.kind.OnOffable || u.WorkLeft > 0 {
			return "it cannot be switched"
		}
		w.activate(u, o.Kind == order.Activate)
	case order.Stockpile:
		return w.orderRounds(u, count(o))
	case order.Unbuild:
		return w.cancelProduction(u, w.kindNamed(o.Name), count(o))
	default:
		if o.Kind == order.Build && o.TargetUnit == 0 && u.kind.Factory {
			return w.queueProduction(u, w.kindNamed(o.Name), count(o))
		}
		return w.orderCommand(u, o)
	}
	return ""
}

func count(o *order.Order) uint32 { return uint32(max(o.Count, 1)) }

func (w *World) setStance(u actor, move order.MoveMode, fire order.FireMode) {
	if c := w.current(u); c != nil && c.Auto && c.Task == taskAttack && (move < u.MoveMode || fire < u.FireMode) {
		w.finishCommand(u)
	}
	if fire < u.FireMode {
		w.releaseWeapons(u)
	}
	u.MoveMode, u.FireMode = move, fire
}

// orderCommand handles the kinds of order that take time.
func (w *World) orderCommand(u actor, o *order.Order) string {
	c := command{At: w.terrain.confine(o.Target, fixed.Vec2{}), Target: o.TargetUnit}
	target, found := w.find(o.TargetUnit)
	if o.TargetUnit != 0 && (!found || target.ID == u.ID) {
		return "the target is no other living unit"
	}
	if reason := w.interpret(u, o, &c, target); reason != "" {
		return reason
	}
	if o.Queued && w.commands.Len(u.i)+2 > maxQueue {
		return "its queue is full"
	}
	if !o.Queued {
		w.clearCommands(u)
	}
	queue, origin := w.commands.Of(u.i), u.at()
	if n := len(queue); n > 0 && queue[n-1].Task == taskMove {
		origin = queue[n-1].At
	}
	patrolling := slices.ContainsFunc(queue, func(c command) bool { return c.Task == taskPatrol })
	w.enqueue(u, c)
	if c.Task == taskPatrol && !patrolling {
		w.enqueue(u, command{Task: taskPatrol, At: origin})
	}
	return ""
}

// interpret sets the task that an order asks of a unit. The target has no row if
// the order names none.
func (w *World) interpret(u actor, o *order.Order, c *command, target actor) string {
	k, targeted := u.kind, target.unit != nil
	moves := unless(k.Mobile || k.Factory, "it cannot move")
	switch o.Kind {
	case order.Move:
		c.Task, c.Target = taskMove, 0
		return moves
	case order.Patrol:
		c.Task, c.Target = taskPatrol, 0
		return moves
	case order.Guard:
		c.Task = taskGuard
		return cmp.Or(unless(k.Mobile || k.Builder, "it cannot guard"),
			unless(targeted && !w.hostile(u.Side, target.Side), "the target is not an ally"))
	case order.Attack, order.Kamikaze:
		c.Task = taskAttack
		if o.Kind == order.Kamikaze || k.Kamikaze && !k.armed {
			c.Task = taskKamikaze
			return unless(k.Kamikaze, "it is not a kamikaze")
		}
		return unless(k.armed && !k.Factory, "it cannot attack")
	case order.Fire:
		c.Task, c.Detail = taskFire, uint16(o.Slot)
		return unless(int(o.Slot) < len(k.mounts) && k.mounts[o.Slot].Shoots() && !k.Factory, "it has no such weapon")
	case order.Load:
		c.Task = taskLoad
		if !targeted {
			return "there is nothing to load"
		}
		return w.whyNotFetch(u, target, o.Queued)
	case order.Unload:
		c.Task, c.Target = taskUnload, 0
		return unless(k.CanLoad, "it is not a transport")
	}
	return cmp.Or(unless(!k.Factory, "a factory cannot do that"), w.interpretWork(u, o, c, target))
}

// interpretWork is interpret for the orders that builders take.
func (w *World) interpretWork(u actor, o *order.Order, c *command, target actor) string {
	switch k, targeted := u.kind, target.unit != nil; {
	case o.Kind == order.Build && targeted:
		c.Task = taskAssist
		return cmp.Or(unless(k.Builder, "it is not a builder"),
			unless(!w.hostile(u.Side, target.Side), "the target is not an ally"), whyNotHelp(u, target))
	case o.Kind == order.Build:
		product := w.kindNamed(o.Name)
		if product == nil {
			return noSuchType
		}
		c.Task = taskBuild
		c.Detail = uint16(product.Index)
		c.At = product.centre(product.anchor(c.At))
		return cmp.Or(unless(k.offers(product), notOnMenu), w.whyOffMap(o.Target),
			unless(k.Builder || !w.rules.OrdersEnd, "it is not a builder"))
	case o.Kind == order.Capture:
		c.Task = taskCapture
		return w.whyNotCapture(u, target)
	case o.Kind == order.Reclaim && targeted:
		c.Task = taskReclaim
		return whyNotReclaim(u, target)
	case o.Kind == order.Reclaim || o.Kind == order.Resurrect:
		f := w.featureUnder(c.At)
		if f == nil {
			return "there is no feature there"
		}
		c.Task, c.Target = taskSalvage, f.ID
		if o.Kind == order.Resurrect {
			c.Task = taskResurrect
			return cmp.Or(unless(k.CanResurrect, "it cannot resurrect"),
				unless(f.Remains != 0, "the feature is not a wreck"))
		}
		return cmp.Or(unless(k.CanReclaim, cannotReclaim),
			unless(w.game.Features[f.Type].Reclaimable, "the feature cannot be reclaimed"))
	}
	panic(fmt.Sprintf("sim: the %v order has no case in orderUnit or interpret", o.Kind))
}
