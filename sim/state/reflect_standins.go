package state

import (
	"math/bits"
	"reflect"
	"unsafe"
)

// standIn is what a type of the standard library is captured as, where its own fields would not do.
type standIn struct {
	reflect.Type
	convert func(unsafe.Pointer) unsafe.Pointer // gives the address of a new value of that type
}

// standInFor returns the zero standIn for a type that needs none.
func standInFor(t reflect.Type) standIn {
	switch name := t.PkgPath() + "." + t.Name(); {
	case name == "reflect.Value": // in which an entity component system may keep its components
		return standIn{reflect.TypeFor[any](), unwrapValue}
	case name == "sync.Map":
		return standIn{reflect.TypeFor[map[any]any](), func(at unsafe.Pointer) unsafe.Pointer {
			return copySyncMap(reflect.NewAt(t, at).Interface().(ranger))
		}}
	case name == "math/big.nat" && bits.UintSize == 32:
		return standIn{reflect.TypeFor[[]uint64](), joinWords}
	}
	return standIn{}
}

// unwrapValue turns a [reflect.Value] into an interface.
func unwrapValue(at unsafe.Pointer) unsafe.Pointer {
	var held any
	switch v := *(*reflect.Value)(at); {
	case v.CanAddr():
		held = reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Elem().Interface()
	case v.IsValid() && v.CanInterface():
		held = v.Interface()
	}
	return unsafe.Pointer(&held)
}

type ranger interface {
	Range(f func(key, value any) bool)
}

func copySyncMap(m ranger) unsafe.Pointer {
	entries := map[any]any{}
	m.Range(func(key, value any) bool {
		entries[key] = value
		return true
	})
	return unsafe.Pointer(&entries)
}

// joinWords gives the digits of a big number on a 32-bit target as a 64-bit target has them.
func joinWords(at unsafe.Pointer) unsafe.Pointer {
	words := *(*[]uint32)(at)
	joined := make([]uint64, (len(words)+1)/2)
	for i, word := range words {
		joined[i/2] |= uint64(word) << (32 * (i % 2))
	}
	return unsafe.Pointer(&joined)
}
