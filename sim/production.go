package sim

import (
	"math"

	"github.com/kbot-replay/kbot-replay/cob/callin"
	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/internal/nav"
)

// runFactories has each factory work on the first entry of its queue.
func (w *World) runFactories() {
	for i := range w.agenda.production.marked {
		if !w.actor(i).kind.Factory {
			w.agenda.production.unmark(i)
			continue
		}
		w.makeRoom()
		u := w.actor(i)
		if u.free() {
			w.produce(u)
		}
		if u.free() && w.watched(u.unit) {
			w.watchFactory(u)
		}
	}
}

func (w *World) produce(u actor) {
	const padPeriod = TicksPerSecond / 2 // between tries to lay a frame down
	product, ok := w.find(u.Job)
	if ok && product.WorkLeft > 0 {
		w.build(u, product)
	}
	switch {
	case ok && product.WorkLeft > 0:
	case ok:
		w.inherit(product, u)
		w.dequeue(u, 0, 1)
		w.stopWork(u)
	case u.Job != 0:
		w.stopWork(u) // the frame was destroyed, so it starts another
	case w.batches.Len(u.i) == 0:
		u.progress()
		w.activate(u, false)
	case !u.Active:
		w.activate(u, true)
	case u.ready() && w.due(u.ID, padPeriod):
		w.layDown(u, &w.kinds[w.batches.Of(u.i)[0].Type])
	}
}

// ready reports whether a factory's script lets it start a product.
func (u actor) ready() bool { return u.InStance || u.kind.callIns[callin.Activate] < 0 }

// layDown puts a frame on a factory's pad, if the pad is clear.
func (w *World) layDown(u actor, k *kind) {
	if w.whyNoMore(u.Side, k) != "" {
		return
	}
	at := k.confine(w.piecePosition(u, w.queryPiece(u, u.kind.callIns[callin.QueryBuildInfo], -1)).Flat())
	// A pad a little off the yard's cells would wedge the product in the walls.
	if c, ok := w.fits(k).Nearest(k.anchor(at)); ok && k.drives && k.centre(c).Sub(at).Within(2*cellSize) {
		at = k.centre(c)
	}
	if pad := k.footprint(k.anchor(at)); w.movers.Any(pad) || w.builtOver(u, pad) {
		w.shoo(u.Side, u.footprint())
		return
	}
	u.progress()
	u.Job = w.create(k, u.Side, at, fixed.Half, k.BuildTime).ID
	w.beginWork(u, 0)
}

// builtOver reports whether a structure that a factory has made is still on its pad.
func (w *World) builtOver(factory actor, pad nav.Rect) bool {
	if !w.rules.OrdersEnd {
		return false
	}
	_, found := w.nearest(middleOf(pad), w.reachOf(pad), everySide, func(u actor) bool {
		return u.ID != factory.ID && factory.kind.offers(u.kind) && !u.kind.Mobile && u.footprint().Overlaps(pad)
	})
	return found
}

// dequeue takes up to n units off an entry of a factory's queue, and returns how many.
func (w *World) dequeue(u actor, slot int, n uint32) uint32 {
	queue := w.batches.Of(u.i)
	if slot >= len(queue) {
		return 0
	}
	n = min(n, queue[slot].Count)
	queue[slot].Count -= n
	if queue[slot].Count == 0 {
		w.batches.remove(u, slot)
	}
	return n
}

func (w *World) queueProduction(u actor, product *kind, n uint32) string {
	queue := w.batches.Of(u.i)
	switch last := len(queue) - 1; {
	case product == nil:
		return noSuchType
	case !u.kind.offers(product):
		return notOnMenu
	case last >= 0 && int(queue[last].Type) == product.Index && queue[last].Count < math.MaxInt32:
		queue[last].Count += n
	case len(queue) >= maxQueue:
		return "its queue is full"
	default:
		w.batches.push(u, batch{Type: uint16(product.Index), Count: n})
	}
	return ""
}

// cancelProduction takes up to n of a type off a factory's queue, last first. If
// that reaches the unit on the pad, its frame goes and its metal is refunded.
func (w *World) cancelProduction(u actor, product *kind, n uint32) string {
	if product == nil {
		return noSuchType
	}
	left := n
	for slot := w.batches.Len(u.i) - 1; slot >= 0 && left > 0; slot-- {
		entry := w.batches.Of(u.i)[slot]
		if int(entry.Type) != product.Index {
			continue
		}
		if frame, ok := w.find(u.Job); ok && slot == 0 && left >= entry.Count {
			w.scrap(u, frame)
		}
		left -= w.dequeue(u, slot, left)
	}
	return unless(left < n, "it has none of that type queued")
}

func (w *World) scrap(factory, frame actor) {
	if frame.WorkLeft > 0 {
		w.doom(frame, vanished)
		w.sides[factory.Side].Metal.Stock += frame.kind.costOf(frame.kind.BuildTime - frame.WorkLeft)[metal]
	}
	w.stopWork(factory)
}
