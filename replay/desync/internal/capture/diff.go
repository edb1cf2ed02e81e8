package capture

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/replay/internal/values"
	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// Change is a key of a snapshot with both its values. A unit or a projectile that
// only one side has is a Change of 1 against 0 with no Field, then one for each of
// its keys that is not zero.
type Change struct {
	Row    string // such as "units[3]", or "" for a key of the snapshot itself
	Field  string // such as "weapons[0].px"
	Column string // such as "units.weapons.px"
	Label  string // of the row
	A, B   Value
}

// Value is the value of a key. The zero Value stands for a missing row or key.
type Value struct {
	Raw  int64
	Text string
	JSON string // of a value that is not an integer
}

// isBackstop reports whether a snapshot leaves out what a backstop does.
func isBackstop(s *wire.Snapshot) bool {
	return s.RuntimeRng == 0 && !slices.ContainsFunc(s.Units, func(u wire.Unit) bool { return u.Cob != nil })
}

// Diff compares two snapshots by the wire's own names. It matches entities by id,
// and takes an absent key of the protocol for zero. Unless whole is set, one is a
// backstop, and what that leaves out was not compared.
func Diff(a, b *Snapshot) (changes []Change, whole bool) {
	d := differ{whole: !isBackstop(a.Snapshot) && !isBackstop(b.Snapshot), others: map[string][]Change{}}
	for _, change := range diffOtherKeys(a.others, b.others) {
		if parts := rowOfPath.FindStringSubmatch(change.Field); parts != nil {
			change.Row, change.Field = parts[1], parts[2]
		}
		if d.whole || !strings.HasPrefix(change.Column, "units.cob.") {
			d.others[change.Row] = append(d.others[change.Row], change)
		}
	}
	if d.whole {
		d.compare("runtimeRng", "runtimeRng", reflect.ValueOf(a.RuntimeRng), reflect.ValueOf(b.RuntimeRng))
	}
	d.addOtherKeys()
	compareRows(&d, "units", a.Units, b.Units, func(u wire.Unit) string {
		return fmt.Sprintf("%s, side %d", u.Name, u.Side)
	})
	compareRows(&d, "projectiles", a.Projectiles, b.Projectiles, func(p wire.Projectile) string {
		return fmt.Sprintf("%s, from units[%d]", p.Weapon, p.OwnerID)
	})
	return d.changes, d.whole
}

type differ struct {
	whole   bool
	changes []Change
	others  map[string][]Change // of keys outside the protocol, by row

	// The row being compared.
	row, label string
	lacking    [2]bool
}

func compareRows[Row wire.Unit | wire.Projectile](d *differ, table string, a, b []Row, label func(Row) string) {
	d.compareOrder(table, reflect.ValueOf(a), reflect.ValueOf(b))
	for _, p := range pairs(reflect.ValueOf(a), reflect.ValueOf(b), listKeys[reflect.TypeOf(a)]) {
		holder, has := p.values[0], [2]int64{1, 0}
		if p.lacking[0] {
			holder, has = p.values[1], [2]int64{0, 1}
		}
		row, _ := reflect.TypeAssert[Row](holder)
		d.row = fmt.Sprintf("%s[%d]", table, p.key)
		d.label = label(row)
		d.lacking = p.lacking
		if p.lacking[0] || p.lacking[1] {
			d.changes = append(d.changes, Change{Row: d.row, Label: d.label, A: number(has[0]), B: number(has[1])})
		}
		d.compare("", table, p.values[0], p.values[1])
		d.addOtherKeys()
	}
}

// compareOrder adds a change if the rows that two lists both have are in another order.
func (d *differ) compareOrder(table string, a, b reflect.Value) {
	var lists [2]tree.Node
	for side, list := range []reflect.Value{a, b} {
		for i := range list.Len() {
			key := valueOf(list.Index(i).FieldByName(listKeys[list.Type()])).Text
			lists[side].Kids = append(lists[side].Kids, tree.Node{Step: tree.Step{Key: key, Row: true}})
		}
	}
	for c := range tree.Diff(&lists[0], &lists[1]) {
		if c.Path == tree.Order {
			path := table + "." + tree.Order
			change := Change{Field: path, Column: path}
			change.A.Text, change.A.JSON = values.Keys(c.A)
			change.B.Text, change.B.JSON = values.Keys(c.B)
			d.changes = append(d.changes, change)
		}
	}
}

// addOtherKeys adds the changes of the current row's keys outside the protocol.
func (d *differ) addOtherKeys() {
	for _, change := range d.others[d.row] {
		change.Label = d.label
		d.changes = append(d.changes, change)
	}
}

func wireName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return cmp.Or(name, field.Name)
}

// listKeys names the field that tells the elements of a list apart. The elements of
// other lists are matched by position.
var listKeys = map[reflect.Type]string{
	reflect.TypeFor[[]wire.Unit]():       "ID",
	reflect.TypeFor[[]wire.Projectile](): "ID",
	reflect.TypeFor[[]wire.Thread]():     "ID",
	reflect.TypeFor[[]wire.Anim]():       "Key",
}

func (d *differ) compare(field, column string, a, b reflect.Value) {
	switch a.Kind() {
	case reflect.Pointer: // to a Cob
		if d.whole {
			d.compare(field, column, pointee(a), pointee(b))
		}
	case reflect.Struct:
		for f := range a.Type().Fields() {
			if key := wireName(f); key != "id" && key != "key" {
				d.compare(strings.TrimPrefix(field+"."+key, "."), column+"."+key,
					a.FieldByIndex(f.Index), b.FieldByIndex(f.Index))
			}
		}
	case reflect.Slice, reflect.Array:
		d.compareLists(field, column, a, b)
	default:
		d.add(field, column, valueOf(a), valueOf(b))
	}
}

func (d *differ) compareLists(field, column string, a, b reflect.Value) {
	if field == "cob.hidden" { // a set of pieces
		for _, p := range pairs(a, b, itself) {
			d.add(fmt.Sprintf("%s[%d]", field, p.key), column, flag(!p.lacking[0]), flag(!p.lacking[1]))
		}
		return
	}
	before := len(d.changes)
	for _, p := range pairs(a, b, listKeys[a.Type()]) {
		d.compare(fmt.Sprintf("%s[%d]", field, p.key), column, p.values[0], p.values[1])
	}
	if len(d.changes) == before && a.Len() > 0 && b.Len() > 0 { // one may have more zeros
		d.add(field+".length", column, number(int64(a.Len())), number(int64(b.Len())))
	}
}

func (d *differ) add(field, column string, a, b Value) {
	if a == b {
		return
	}
	if d.lacking[0] {
		a = Value{}
	}
	if d.lacking[1] {
		b = Value{}
	}
	d.changes = append(d.changes, Change{d.row, field, column, d.label, a, b})
}

// pair is an element of two lists. It is zero on a side that lacks it.
type pair struct {
	key     int64
	values  [2]reflect.Value
	lacking [2]bool
}

// itself is the key of a list whose elements are their own keys.
const itself = "."

// pairs matches the elements of two lists by a field or, with none, by position.
func pairs(a, b reflect.Value, key string) (all []*pair) {
	byKey, zero := map[int64]*pair{}, reflect.Zero(a.Type().Elem())
	for side, list := range []reflect.Value{a, b} {
		for i := range list.Len() {
			k := int64(i)
			if key == itself {
				k = list.Index(i).Int()
			} else if key != "" {
				k = valueOf(list.Index(i).FieldByName(key)).Raw
			}
			if byKey[k] == nil {
				byKey[k] = &pair{k, [2]reflect.Value{zero, zero}, [2]bool{true, true}}
			}
			byKey[k].values[side], byKey[k].lacking[side] = list.Index(i), false
		}
	}
	for _, k := range slices.Sorted(maps.Keys(byKey)) {
		all = append(all, byKey[k])
	}
	return all
}

func pointee(v reflect.Value) reflect.Value {
	if v.IsNil() {
		return reflect.Zero(v.Type().Elem())
	}
	return v.Elem()
}

func valueOf(v reflect.Value) Value {
	switch {
	case v.Kind() == reflect.String:
		return stringValue(v.String())
	case v.Kind() == reflect.Bool:
		return flag(v.Bool())
	case v.CanUint():
		return number(int64(v.Uint()))
	case v.Type() == reflect.TypeFor[fixed.Wide]():
		return Value{Raw: v.Int(), Text: fixed.Wide(v.Int()).String()}
	}
	return number(v.Int())
}

func number(n int64) Value { return Value{Raw: n, Text: strconv.FormatInt(n, 10)} }

func flag(set bool) Value {
	if set {
		return Value{Raw: 1, Text: "true"}
	}
	return Value{Text: "false"}
}

func stringValue(text string) Value {
	quoted, _ := json.Marshal(text) // every string has a form in JSON
	return Value{Text: text, JSON: string(quoted)}
}
