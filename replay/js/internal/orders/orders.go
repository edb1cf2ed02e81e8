// Package orders reads the orders that JavaScript gives. They are JSON, with the keys of a scenario file's
// orders, and with lengths in world units.
package orders

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// maxAmount is the most metal or energy that an order can share.
const maxAmount = 1_000_000_000

// Parse reads an order. A kind that commands one unit gives an order for each of the units.
func Parse(text []byte, game *defs.Game, terrain *defs.Map) ([]order.Order, error) {
	r := reader{game: game, terrain: terrain}
	if json.Unmarshal(text, &r.values) != nil || !r.has("kind") {
		return nil, fmt.Errorf(`an order is an object with a "kind", not %.40s`, text)
	}
	kind := parsed(&r, "kind", order.ParseKind)
	if r.err != nil {
		return nil, r.err
	}
	r.checkKeys(kind.Form())
	o := r.fields(kind)
	ids := r.unitIDs()
	if r.err != nil {
		return nil, fmt.Errorf("%v order: %w", kind, r.err)
	}
	if !kind.OneUnit() {
		o.UnitIDs = ids
		return []order.Order{o}, o.Validate()
	}
	var all []order.Order
	for _, o.UnitID = range ids {
		all = append(all, o)
	}
	return all, o.Validate()
}

// UnitType returns the type of a name.
func UnitType(game *defs.Game, name string) (*defs.Unit, error) {
	if t := game.Unit(name); t != nil {
		return t, nil
	}
	var names []string
	for _, t := range game.Units {
		names = append(names, t.Name)
	}
	return nil, fmt.Errorf("there is no unit type %.40q%s", name, words.Suggest(name, names))
}

// reader reads the values of one order, and keeps the first error. A key that is left out reads as zero.
type reader struct {
	game    *defs.Game
	terrain *defs.Map
	values  map[string]json.RawMessage
	err     error
}

func (r *reader) has(key string) bool { return r.values[key] != nil }

func (r *reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *reader) mismatch(key, want string) {
	r.fail(fmt.Errorf("%q is %.40s; want %s", key, r.values[key], want))
}

// decode reports whether a key is given, and has the type of a target.
func (r *reader) decode(key string, target any, want string) bool {
	if !r.has(key) {
		return false
	}
	if bytes.Equal(r.values[key], []byte("null")) || json.Unmarshal(r.values[key], target) != nil {
		r.mismatch(key, want)
		return false
	}
	return true
}

func (r *reader) checkKeys(form order.Form) {
	known := slices.Concat([]string{"kind"}, form.Needs, form.Either, form.May)
	for _, key := range slices.Sorted(maps.Keys(r.values)) {
		if !slices.Contains(known, key) {
			r.fail(fmt.Errorf("it takes no key %.40q%s", key, words.Suggest(key, known)))
		}
	}
	for _, key := range form.Needs {
		if !r.has(key) {
			r.fail(fmt.Errorf("it needs the key %q", key))
		}
	}
	if either := form.Either; len(either) > 0 && r.has(either[0]) == r.has(either[1]) {
		r.fail(fmt.Errorf("it needs either %q or %q", either[0], either[1]))
	}
}

// fields reads everything but the units that are commanded.
func (r *reader) fields(kind order.Kind) order.Order {
	o := order.Order{
		Kind:        kind,
		Target:      r.place("at"),
		TargetUnit:  whole[uint32](r, "target", 1, math.MaxUint32),
		Slot:        whole[uint8](r, "slot", 0, defs.MaxMounts-1),
		Count:       whole[uint16](r, "count", 1, math.MaxUint16),
		Heading:     r.heading("heading"),
		Side:        whole[uint8](r, "side", 0, sim.MaxSides-1),
		MoveMode:    parsed(r, "move", order.ParseMoveMode),
		FireMode:    parsed(r, "fire", order.ParseFireMode),
		ShareFrom:   whole[uint8](r, "from", 0, sim.MaxSides-1),
		ShareTo:     whole[uint8](r, "to", 0, sim.MaxSides-1),
		Team:        whole[int8](r, "team", -1, sim.MaxSides-1),
		ShareMetal:  r.decimal("metal", 0, maxAmount),
		ShareEnergy: r.decimal("energy", 0, maxAmount),
	}
	r.decode("queued", &o.Queued, "true or false")
	if kind == order.Spawn {
		o.SpawnAt, o.Target = o.Target, o.SpawnAt
	}
	if t := parsed(r, "type", func(name string) (*defs.Unit, error) { return UnitType(r.game, name) }); t != nil {
		o.Name = t.Name
		if kind == order.Build && !t.Mobile && !r.has("at") {
			r.fail(errors.New(`a structure needs the key "at"`))
		}
	}
	return o
}

// unitIDs reads an id or a list of them.
func (r *reader) unitIDs() (ids []uint32) {
	const want = "an id from 1 up, or a list of at least one"
	var one uint32
	if json.Unmarshal(r.values["units"], &one) == nil {
		ids = []uint32{one}
	} else if !r.decode("units", &ids, want) {
		return nil
	}
	if len(ids) == 0 || slices.Contains(ids, 0) {
		r.mismatch("units", want)
	}
	return ids
}

// place reads a point on the map.
func (r *reader) place(key string) fixed.Vec2 {
	width, depth := float64(r.terrain.Width*defs.CellSize), float64(r.terrain.Height*defs.CellSize)
	want := fmt.Sprintf("[x, z] on the map, from [0, 0] to [%v, %v]", width, depth)
	var at []*float64 // JSON has null for NaN
	if !r.decode(key, &at, want) {
		return fixed.Vec2{}
	}
	if len(at) != 2 || slices.Contains(at, nil) || min(*at[0], *at[1]) < 0 || *at[0] > width || *at[1] > depth {
		r.mismatch(key, want)
		return fixed.Vec2{}
	}
	return fixed.Vec2{X: fixed.Num(toFixed(*at[0])), Z: fixed.Num(toFixed(*at[1]))}
}

func (r *reader) decimal(key string, least, most int) fixed.Wide {
	want := fmt.Sprintf("a number from %d to %d", least, most)
	var n float64
	if r.decode(key, &n, want) && (n < float64(least) || n > float64(most)) {
		r.mismatch(key, want)
	}
	return toFixed(n)
}

// heading reads degrees, to the nearest angle unit.
func (r *reader) heading(key string) fixed.Angle {
	return fixed.Angle((r.decimal(key, -360, 360) + 360*fixed.One + 180) / 360)
}

// toFixed rounds toward zero, as the reader of scenario files does.
func toFixed(n float64) fixed.Wide { return fixed.Wide(n * fixed.One) }

func whole[T int8 | uint8 | uint16 | uint32](r *reader, key string, least, most T) (n T) {
	want := fmt.Sprintf("a whole number from %d to %d", least, most)
	if r.decode(key, &n, want) && (n < least || n > most) {
		r.mismatch(key, want)
	}
	return n
}

// parsed reads a name with a parser.
func parsed[T any](r *reader, key string, parse func(string) (T, error)) (result T) {
	var name string
	if r.decode(key, &name, "a name") {
		var err error
		result, err = parse(name)
		r.fail(err)
	}
	return result
}
