package state

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unsafe"
)

// keyedRows is the keys of a list, which are sorted again only when they change.
type keyedRows struct {
	keys   []rowKey // by position
	order  []int    // the positions, in the natural order of their keys
	links  []int64  // by position; see [linksOf]. It is nil for a map
	repeat *rowKey  // a key that two rows have, or nil
}

func (p *place) keyedRows() *keyedRows {
	within := p.children()
	if within.keyed == nil {
		within.keyed = new(keyedRows)
	}
	return within.keyed
}

// sort fills in the order and the repeat.
func (k *keyedRows) sort() {
	k.order, k.repeat = sortKeys(k.order[:0], k.keys), nil
	for i := 1; i < len(k.order) && k.repeat == nil; i++ {
		if key := &k.keys[k.order[i]]; *key == k.keys[k.order[i-1]] {
			k.repeat = key
		}
	}
}

// sortKeys appends the positions of some keys in their natural order.
func sortKeys(order []int, keys []rowKey) []int {
	numbers := make([]ID, 0, len(keys))
	for position, key := range keys {
		order = append(order, position)
		if key.text == "" {
			numbers = append(numbers, ID(key.number))
		}
	}
	if len(numbers) < max(len(keys), minRadixSort) {
		slices.SortFunc(order, func(a, b int) int { return compareRowKeys(keys[a], keys[b]) })
		return order
	}
	for i, e := range sortByID(numbers) {
		order[i] = e.index
	}
	return order
}

// minRadixSort is the length from which [sortByID] is faster than comparing.
const minRadixSort = 32

// keysOf returns the keys of a slice or an array, or nil if its rows go by position.
func (c *capture) keysOf(elements list, where *place) *keyedRows {
	of := elements.link.of.element
	row, isPointer := of, of.Kind() == reflect.Pointer
	if isPointer {
		row = of.element
	}
	if row.key == nil || elements.length > maxObjects {
		return nil
	}
	k, read := where.keyedRows(), c.keyReader(row.key.of)
	changed := len(k.keys) != elements.length
	k.keys = slices.Grow(k.keys, max(elements.length-len(k.keys), 0))[:elements.length]
	for i := range k.keys {
		at := unsafe.Add(elements.first, uintptr(i)*of.size)
		if isPointer {
			at = *(*unsafe.Pointer)(at)
		}
		if at == nil {
			k.keys = k.keys[:0]
			return nil
		}
		key := read(unsafe.Add(at, row.key.Offset))
		changed = changed || key != k.keys[i]
		k.keys[i] = key
	}
	if changed {
		k.sort()
		k.links = linksOf(k.order, func(position int) string { return k.keys[position].String() })
	}
	switch {
	case c.keyErr != nil:
		c.fail(where.String(), "%v", c.keyErr)
	case k.repeat != nil && row.keyTagged:
		c.fail(where.String(), "two rows have the key %s", k.repeat)
	case k.repeat == nil:
		return k
	}
	return nil
}

// keyReader returns the function that reads a key of some type from its address.
func (c *capture) keyReader(of *goType) func(unsafe.Pointer) rowKey {
	if of.readKey == nil {
		of.readKey = c.newKeyReader(of)
	}
	return of.readKey
}

func (c *capture) newKeyReader(of *goType) func(unsafe.Pointer) rowKey {
	switch zero := reflect.Zero(of.Type); {
	case isPrinter(zero):
	case zero.CanUint():
		return func(at unsafe.Pointer) rowKey { return rowKey{number: readUnsigned(at, of.size)} }
	case zero.CanInt():
		return func(at unsafe.Pointer) rowKey {
			n := int64(readSigned(at, of.size))
			if n < 0 {
				return rowKey{text: strconv.FormatInt(n, 10)}
			}
			return rowKey{number: uint64(n)}
		}
	case of.Kind() == reflect.String:
		return func(at unsafe.Pointer) rowKey { return textKey(*(*string)(at)) }
	}
	return func(at unsafe.Pointer) rowKey { return textKey(c.keyText(reflect.NewAt(of.Type, at).Elem())) }
}

// isPrinter reports whether package fmt would have a value print itself.
func isPrinter(v reflect.Value) bool {
	return v.Type().Implements(reflect.TypeFor[fmt.Stringer]()) || v.Type().Implements(reflect.TypeFor[error]())
}

// keyText formats a key of any type. A pointer stands for the key of its target, or else for its target's path.
func (c *capture) keyText(key reflect.Value) string {
	var parts []string
	switch key.Kind() {
	case reflect.Struct:
		for _, m := range c.types.of(key.Type()).members {
			parts = append(parts, c.keyText(key.FieldByIndex(m.Index)))
		}
	case reflect.Array:
		for i := range key.Len() {
			parts = append(parts, c.keyText(key.Index(i)))
		}
	case reflect.Interface:
		c.keyIsLossy = c.keyIsLossy || key.Type() != reflect.TypeFor[reflect.Type]() // the text lacks the type
		return c.keyText(key.Elem())
	case reflect.Pointer:
		return c.pointerKeyText(key)
	case reflect.Chan, reflect.UnsafePointer, reflect.Slice, reflect.Map, reflect.Func:
		c.refuseKey(key)
	default:
		text := fmt.Sprint(key)
		c.keyIsLossy = c.keyIsLossy || strings.Contains(text, ",") // which also joins the parts of a key
		return text
	}
	return strings.Join(parts, ",")
}

func (c *capture) refuseKey(key reflect.Value) {
	c.keyErr = fmt.Errorf("a key is a %s, which cannot name a row; Skip can leave the list out", key.Type())
}

func (c *capture) pointerKeyText(key reflect.Value) string {
	if key.IsNil() {
		return "nil"
	}
	if isHandle(key.Type().Elem()) {
		exported := reflect.NewAt(key.Type().Elem(), key.UnsafePointer())
		if t, isType := reflect.TypeAssert[reflect.Type](exported); isType {
			return t.String()
		}
		c.refuseKey(key)
		return ""
	}
	of := c.types.of(key.Type().Elem())
	c.notePointedTo(of)
	home := c.homeOf(of, key.UnsafePointer())
	c.keyIsLossy = c.keyIsLossy || home == nil
	switch {
	case of.key != nil && of.key.of.Kind() != reflect.Pointer && of.key.of.Kind() != reflect.Interface:
		return c.keyText(key.Elem().FieldByIndex(of.key.Index))
	case home != nil:
		return "&" + strings.NewReplacer("[", "(", "]", ")").Replace(home.String())
	}
	c.keyIsNameless = true
	return ""
}
