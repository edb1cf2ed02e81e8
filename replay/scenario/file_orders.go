package scenario

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// These limits are on all of a file's orders together. One name can stand for thousands of units,
// and so for thousands of orders of a kind that takes one unit.
const (
	maxNamedUnits = 1_000_000
	maxOrders     = 200_000
)

// anyOrderKey lists the keys of all kinds of order.
var anyOrderKey = orderKeys(order.Kinds()...)

// orderKeys lists the keys that some kinds of order take, each once.
func orderKeys(kinds ...order.Kind) []string {
	keys := []string{"kind"}
	for _, kind := range kinds {
		form := kind.Form()
		for _, key := range slices.Concat(form.Needs, form.Either, form.May) {
			if !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

func (f *file) readOrders(v value) {
	f.lines = map[uint32][]int{}
	for _, item := range v.list("an order") {
		orders, m := f.readOrder(item, "tick")
		tick := f.tick(m.get("tick"))
		if !item.given() {
			return
		}
		for _, o := range orders {
			f.give(tick, o)
			f.lines[tick] = append(f.lines[tick], item.node.Line)
		}
	}
}

// checkIDs refuses an id that no unit can ever have.
func (f *file) checkIDs() {
	if !f.makesUnits && f.unknownID.node != nil {
		f.unknownID.fail("there is no unit %s: the scenario starts with %d and makes no more",
			f.unknownID.node.Value, len(f.Setup.Units))
	}
}

// readOrder reads an order, which may have further keys. A kind that takes one unit gives an order for each.
func (f *file) readOrder(v value, further ...string) (orders []order.Order, m mapping) {
	kind := parsed(v.mapping(slices.Concat(further, anyOrderKey)...).need("kind"), order.ParseKind)
	v.key = "the " + kind.String() + " order"
	m = checkKeys(v, kind, further)
	o := f.orderFields(kind, m)
	f.makesUnits = f.makesUnits || kind.Form().MakesUnits
	ids := f.unitIDs(m.get("units"))
	add := func() {
		if err := o.Validate(); err != nil {
			v.fail("%v", err)
		}
		f.orderCount++
		if f.orderCount > maxOrders {
			v.fail("there are more than %d orders", maxOrders)
		}
		if v.given() {
			orders = append(orders, o)
		}
	}
	if !kind.OneUnit() {
		o.UnitIDs = ids
		add()
		return orders, m
	}
	for _, o.UnitID = range ids {
		add()
	}
	return orders, m
}

// checkKeys reads a mapping that has the form of a kind of order.
func checkKeys(v value, kind order.Kind, further []string) mapping {
	form := kind.Form()
	m := v.mapping(slices.Concat(further, orderKeys(kind))...)
	for _, key := range slices.Concat(further, form.Needs) {
		m.need(key)
	}
	if either := form.Either; len(either) > 0 && m.get(either[0]).given() == m.get(either[1]).given() {
		v.fail("%s needs either %q or %q", v.key, either[0], either[1])
	}
	return m
}

// orderFields reads everything but the units that are commanded.
func (f *file) orderFields(kind order.Kind, m mapping) order.Order {
	o := order.Order{
		Kind:        kind,
		Target:      f.place(m.get("at")),
		Queued:      m.get("queued").flag(),
		Slot:        uint8(m.get("slot").whole(0, defs.MaxMounts-1, 0)),
		Count:       uint16(m.get("count").whole(1, math.MaxUint16, 0)),
		Heading:     m.get("heading").heading(),
		Side:        f.side(m.get("side")),
		MoveMode:    parsed(m.get("move"), order.ParseMoveMode),
		FireMode:    parsed(m.get("fire"), order.ParseFireMode),
		ShareFrom:   f.side(m.get("from")),
		ShareTo:     f.side(m.get("to")),
		ShareMetal:  m.get("metal").decimal(0, maxStock),
		ShareEnergy: m.get("energy").decimal(0, maxStock),
	}
	if kind == order.End {
		o.Team, f.canEnd = f.winner(m.get("team")), true
	}
	if kind == order.Spawn {
		o.SpawnAt, o.Target = o.Target, o.SpawnAt
	}
	if t := f.unitType(m.get("type")); t != nil {
		o.Name = t.Name
		if kind == order.Build && !t.Mobile {
			m.need("at")
		}
	}
	target := m.get("target")
	if ids := f.unitIDs(target); len(ids) == 1 {
		o.TargetUnit = ids[0]
	} else {
		target.fail("the target is %d units; want one", len(ids))
	}
	return o
}

// unitIDs reads an id, a name, or a list of both.
func (f *file) unitIDs(v value) (ids []uint32) {
	items := v.oneOrList("a unit")
	if len(items) == 0 {
		v.mismatch("at least one unit")
	}
	for _, item := range items {
		found := f.resolve(item)
		f.idCount += len(found)
		if f.idCount > maxNamedUnits {
			v.fail("the orders name more than %d units together", maxNamedUnits)
		}
		ids = append(ids, found...)
	}
	return ids
}

// resolve returns the ids that one name or number stands for.
func (f *file) resolve(v value) []uint32 {
	name := strings.ToLower(v.text(""))
	if !v.given() {
		return nil
	}
	if ids, ok := f.groups[name]; ok {
		return ids
	}
	if _, err := strconv.ParseInt(name, 10, 64); err != nil {
		v.fail("no unit has the name %.40q%s", name, words.Suggest(name, slices.Sorted(maps.Keys(f.groups))))
		return nil
	}
	id := v.whole(1, math.MaxUint32, 1)
	if id > int64(len(f.Setup.Units)) && f.unknownID.node == nil {
		f.unknownID = v
	}
	return []uint32{uint32(id)}
}
