package probe

// This file has the switches that put maps in a fixed order.

import (
	"cmp"
	"iter"
	"math/rand"
	"reflect"
	"slices"
)

// arrange sorts the keys of a map as its switch says. The keys come in the map's own order.
func arrange[K any](key string, keys []K) []K {
	if len(keys) < 2 {
		return keys
	}
	setting, times := reach(key)
	if setting == Natural {
		return keys
	}
	slices.SortFunc(keys, func(a, b K) int {
		return compareKeys(reflect.ValueOf(&a).Elem(), reflect.ValueOf(&b).Elem())
	})
	switch {
	case setting == Reversed:
		slices.Reverse(keys)
	case setting >= Shuffled:
		random := rand.New(rand.NewSource(Mix(int64(setting), int64(times))))
		random.Shuffle(len(keys), func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
	}
	return keys
}

// keyDepth is through how many pointers two keys are compared.
const keyDepth = 3

// compareKeys orders any two keys in the same way in every process. Pointers are compared by what they point
// to, the nearest values first. Only if that is all equal do their addresses decide.
func compareKeys(a, b reflect.Value) int {
	for depth := 1; depth <= keyDepth; depth++ {
		if order := compareValues(a, b, depth); order != 0 {
			return order
		}
	}
	if a.Kind() == reflect.Interface {
		a, b = a.Elem(), b.Elem()
	}
	if a.Kind() == reflect.Pointer || a.Kind() == reflect.Chan {
		return cmp.Compare(a.Pointer(), b.Pointer())
	}
	return 0
}

// compareValues compares two values of one type. It follows pointers and slices to a depth.
func compareValues(a, b reflect.Value, depth int) (order int) {
	switch kind := a.Kind(); {
	case a.CanInt():
		return cmp.Compare(a.Int(), b.Int())
	case a.CanUint():
		return cmp.Compare(a.Uint(), b.Uint())
	case a.CanFloat():
		return cmp.Compare(a.Float(), b.Float())
	case kind == reflect.String:
		return cmp.Compare(a.String(), b.String())
	case kind == reflect.Bool:
		return compareBools(a.Bool(), b.Bool())
	case kind == reflect.Map:
		return cmp.Compare(a.Len(), b.Len())
	case kind == reflect.Struct:
		for i := 0; i < a.NumField() && order == 0; i++ {
			order = compareValues(a.Field(i), b.Field(i), depth)
		}
	case kind == reflect.Array || kind == reflect.Slice:
		return compareLists(a, b, depth)
	case kind == reflect.Pointer || kind == reflect.Interface:
		return compareTargets(a, b, depth)
	}
	return order
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

func compareLists(a, b reflect.Value, depth int) int {
	if a.Kind() == reflect.Slice {
		depth--
	}
	order := cmp.Compare(a.Len(), b.Len())
	for i := 0; depth >= 0 && order == 0 && i < min(a.Len(), maxLeaves); i++ {
		order = compareValues(a.Index(i), b.Index(i), depth)
	}
	return order
}

// compareTargets compares what two pointers or interfaces hold.
func compareTargets(a, b reflect.Value, depth int) int {
	switch {
	case a.IsNil() || b.IsNil():
		return compareBools(!a.IsNil(), !b.IsNil())
	case a.Elem().Type() != b.Elem().Type():
		return cmp.Compare(a.Elem().Type().String(), b.Elem().Type().String())
	case a.Kind() == reflect.Interface:
		return compareValues(a.Elem(), b.Elem(), depth)
	case depth == 0 || a.Pointer() == b.Pointer():
		return 0
	}
	return compareValues(a.Elem(), b.Elem(), depth-1)
}

// Cursor is a place in a loop over a map. As Go allows, the loop skips entries that are added while it runs.
type Cursor[K comparable, V any] struct {
	Key   K
	Value V

	entries map[K]V
	keys    []K
}

// Range begins a loop over a map. It also returns zero values, with which the loop declares its variables.
func Range[M ~map[K]V, K comparable, V any](key string, m M) (c *Cursor[K, V], _ K, _ V) {
	c = &Cursor[K, V]{entries: m, keys: KeyList(key, m)}
	return c, c.Key, c.Value
}

// Next goes to the next entry that has not been deleted, and copies it to the variables that are not nil.
func (c *Cursor[K, V]) Next(key *K, value *V) (found bool) {
	for len(c.keys) > 0 && !found {
		c.Key, c.keys = c.keys[0], c.keys[1:]
		c.Value, found = c.entries[c.Key]
	}
	if found && key != nil {
		*key = c.Key
	}
	if found && value != nil {
		*value = c.Value
	}
	return found
}

// All stands for maps.All.
func All[M ~map[K]V, K comparable, V any](key string, m M) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		c, _, _ := Range(key, m)
		for c.Next(nil, nil) && yield(c.Key, c.Value) {
		}
	}
}

// Keys stands for maps.Keys.
func Keys[M ~map[K]V, K comparable, V any](key string, m M) iter.Seq[K] {
	return func(yield func(K) bool) { All(key, m)(func(k K, _ V) bool { return yield(k) }) }
}

// Values stands for maps.Values.
func Values[M ~map[K]V, K comparable, V any](key string, m M) iter.Seq[V] {
	return func(yield func(V) bool) { All(key, m)(func(_ K, v V) bool { return yield(v) }) }
}

// KeyList stands for the Keys of golang.org/x/exp/maps.
func KeyList[M ~map[K]V, K comparable, V any](key string, m M) []K {
	keys := make([]K, 0, len(m))
	for k := range m {
		keys = append(keys, k)
	}
	return arrange(key, keys)
}

// ValueList stands for the Values of golang.org/x/exp/maps.
func ValueList[M ~map[K]V, K comparable, V any](key string, m M) []V {
	return slices.AppendSeq(make([]V, 0, len(m)), Values(key, m))
}

// SyncRange wraps the method Range of a sync.Map.
func SyncRange(key string, natural func(func(k, v any) bool)) func(func(k, v any) bool) {
	return func(yield func(k, v any) bool) {
		var keys []any
		entries := map[any]any{}
		for k, v := range natural {
			keys, entries[k] = append(keys, k), v
		}
		for _, k := range arrange(key, keys) {
			if !yield(k, entries[k]) {
				return
			}
		}
	}
}
