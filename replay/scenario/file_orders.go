package scenario

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/sim/gamedata"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// These bound all of a file's orders together, where one name can stand for
// thousands of units, and so for as many orders of a kind that takes one unit.
const (
	maxNamedUnits = 1_000_000
	maxOrders     = 200_000
)

// orderKeys lists what each kind takes besides tick and kind. A key that ends in
// "?" may be left out, and of two keys joined by "|" exactly one must be there.
var orderKeys = map[order.Kind]string{
	order.Move:         "units at queued?",
	order.Attack:       "units target|at queued?",
	order.Stop:         "units",
	order.Fire:         "units target|at slot?",
	order.Spawn:        "type at side? heading?",
	order.Remove:       "units",
	order.Build:        "units type|target at? count? queued?",
	order.Patrol:       "units at queued?",
	order.Stance:       "units move fire",
	order.SelfDestruct: "units",
	order.Load:         "units target queued?",
	order.Unload:       "units at queued?",
	order.Capture:      "units target queued?",
	order.Reclaim:      "units target|at queued?",
	order.Cloak:        "units",
	order.Kamikaze:     "units target|at queued?",
	order.Share:        "from to metal? energy?",
	order.Unbuild:      "units type count?",
	order.Guard:        "units target queued?",
	order.Resurrect:    "units at queued?",
	order.Activate:     "units",
	order.Deactivate:   "units",
	order.Stockpile:    "units count?",
}

var anyOrderKey = strings.Fields(
	"tick kind units target at queued slot type count side heading move fire from to metal energy")

func (f *file) readOrders(v value) {
	f.lines = map[uint32][]int{}
	for _, item := range v.list("an order") {
		f.readOrder(item)
	}
	if !f.grows && f.beyond.node != nil {
		f.beyond.fail("there is no unit %s: the scenario starts with %d and makes no more",
			f.beyond.node.Value, len(f.Setup.Units))
	}
}

func (f *file) readOrder(v value) {
	kind := parsed(v.mapping(anyOrderKey...).need("kind"), order.ParseKind)
	v.key = "the " + kind.String() + " order"
	m := checkKeys(v, "tick kind "+orderKeys[kind])
	tick := uint32(m.get("tick").whole(1, math.MaxInt32, 1))
	if tick > f.Ticks {
		m.get("tick").fail(`tick %d is after the last tick, %d; raise "ticks"`, tick, f.Ticks)
	}
	o := f.orderFields(kind, m)
	f.grows = f.grows || slices.Contains([]order.Kind{order.Spawn, order.Build, order.Capture, order.Resurrect}, kind)
	ids := f.unitIDs(m.get("units"))
	add := func() {
		if err := o.Validate(); err != nil {
			v.fail("%v", err)
		}
		f.orders++
		if f.orders > maxOrders {
			v.fail("there are more than %d orders", maxOrders)
		}
		if v.given() {
			f.give(tick, o)
			f.lines[tick] = append(f.lines[tick], v.node.Line)
		}
	}
	if !kind.OneUnit() {
		o.UnitIDs = ids
		add()
		return
	}
	for _, o.UnitID = range ids {
		add()
	}
}

// checkKeys reads a mapping whose keys follow rules, written as in orderKeys.
func checkKeys(v value, rules string) mapping {
	m := v.mapping(strings.FieldsFunc(rules, func(r rune) bool { return strings.ContainsRune(" ?|", r) })...)
	for rule := range strings.FieldsSeq(rules) {
		if a, b, either := strings.Cut(rule, "|"); either {
			if m.get(a).given() == m.get(b).given() {
				v.fail("%s needs either %q or %q", v.key, a, b)
			}
		} else if !strings.HasSuffix(rule, "?") {
			m.need(rule)
		}
	}
	return m
}

// orderFields reads everything but the units that are commanded.
func (f *file) orderFields(kind order.Kind, m mapping) order.Order {
	o := order.Order{
		Kind:        kind,
		Target:      f.place(m.get("at")),
		Queued:      m.get("queued").flag(),
		Slot:        uint8(m.get("slot").whole(0, gamedata.MaxMounts-1, 0)),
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
	items := []value{v}
	if v.is(yaml.SequenceNode) {
		items = v.list("a unit")
		if len(items) == 0 {
			v.mismatch("at least one unit")
		}
	}
	for _, item := range items {
		found := f.resolve(item)
		f.named += len(found)
		if f.named > maxNamedUnits {
			v.fail("the orders name more than %d units together", maxNamedUnits)
		}
		ids = append(ids, found...)
	}
	return ids
}

func (f *file) resolve(v value) []uint32 {
	name := strings.ToLower(v.text(""))
	if !v.given() {
		return nil
	}
	if ids, ok := f.groups[name]; ok {
		return ids
	}
	if _, err := strconv.ParseInt(name, 10, 64); err != nil {
		v.fail("no unit has the name %.40q%s", name, state.Suggest(name, slices.Sorted(maps.Keys(f.groups))))
		return nil
	}
	id := v.whole(1, math.MaxUint32, 1)
	if id > int64(len(f.Setup.Units)) && f.beyond.node == nil {
		f.beyond = v
	}
	return []uint32{uint32(id)}
}
