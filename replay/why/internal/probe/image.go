package probe

import (
	"bytes"
	"reflect"
	"slices"
	"strings"
	"unsafe"
)

// image is a copy of all that can be reached from a variable. Each object is copied by itself, and its
// copy still points to the originals. So the image can be put back in place, and no pointer goes stale.
type image map[object]snapshot

// object identifies what a pointer, a slice or a map refers to.
type object struct {
	address unsafe.Pointer
	of      reflect.Type
	length  int
}

// snapshot is an object, and a copy of it. Neither has come through an unexported field.
type snapshot struct{ live, saved reflect.Value }

// objectOf takes a pointer, a slice or a map.
func objectOf(v reflect.Value) object {
	o := object{address: v.UnsafePointer(), of: v.Type()}
	if v.Kind() == reflect.Slice {
		o.length = v.Len()
	}
	return o
}

// takeImage copies what a pointer leads to. It stops at any other package-level variable.
func takeImage(pointer reflect.Value) image {
	im := image{}
	for pending := im.add(nil, pointer); len(pending) > 0; {
		next := pending[len(pending)-1]
		pending = im.appendParts(pending[:len(pending)-1], next)
	}
	return im
}

// appendParts adds the objects that a value refers to, and appends the values to be looked into next.
func (im image) appendParts(pending []reflect.Value, v reflect.Value) []reflect.Value {
	switch v.Kind() {
	case reflect.Struct:
		for i := 0; i < v.NumField() && isOpen(v.Type()); i++ {
			pending = append(pending, fieldOf(v, i))
		}
	case reflect.Array:
		pending = appendElements(pending, v)
	case reflect.Interface:
		if !v.IsNil() {
			pending = append(pending, copyOf(v.Elem()))
		}
	case reflect.Pointer:
		if !v.IsNil() && !isVariable[objectOf(v)] && (isOpen(v.Type().Elem()) || isSync(v.Type().Elem())) {
			pending = im.add(pending, v)
		}
	case reflect.Slice, reflect.Map:
		if !v.IsNil() {
			pending = im.add(pending, v)
		}
	}
	return pending
}

// add copies the object of a pointer, a slice or a map, unless the image has it. It appends the contents.
func (im image) add(pending []reflect.Value, v reflect.Value) []reflect.Value {
	if _, has := im[objectOf(v)]; has {
		return pending
	}
	s := snapshot{live: copyOf(v)}
	switch v.Kind() {
	case reflect.Pointer:
		s.live = v.Elem()
		s.saved = copyOf(s.live)
		pending = append(pending, s.saved)
	case reflect.Slice:
		s.saved = reflect.MakeSlice(v.Type(), v.Len(), v.Len())
		reflect.Copy(s.saved, v)
		pending = appendElements(pending, s.saved)
	default:
		s.saved = reflect.MakeMap(v.Type())
		for key, value := range v.Seq2() {
			s.saved.SetMapIndex(key, value)
			pending = append(pending, copyOf(key), copyOf(value))
		}
	}
	im[objectOf(v)] = s
	return pending
}

func appendElements(pending []reflect.Value, list reflect.Value) []reflect.Value {
	for i := 0; i < list.Len() && list.Type().Elem().Kind() > reflect.Complex128; i++ { // numbers have no parts
		pending = append(pending, list.Index(i))
	}
	return pending
}

// isOpen reports whether the insides of a type are a part of the game. Those of a file or a texture are not.
func isOpen(t reflect.Type) bool {
	path := t.PkgPath()
	return path == "" || strings.HasPrefix(path, "math/") || strings.HasPrefix(path, "container/") ||
		path == "bytes" || path == "hash/fnv" || slices.Contains(plan.Packages, path)
}

// isSync reports whether a type is one such as sync.Pool or atomic.Int64, which is copied but not looked into.
func isSync(t reflect.Type) bool { return t.PkgPath() == "sync" || t.PkgPath() == "sync/atomic" }

// fieldOf returns a field of an addressable struct, so that it can be set even if it is not exported.
func fieldOf(v reflect.Value, i int) reflect.Value {
	return reflect.NewAt(v.Field(i).Type(), v.Field(i).Addr().UnsafePointer()).Elem()
}

// copyOf returns an addressable copy.
func copyOf(v reflect.Value) reflect.Value {
	c := reflect.New(v.Type()).Elem()
	c.Set(v)
	return c
}

// memoryOf returns the bytes of an addressable value.
func memoryOf(v reflect.Value) []byte {
	return unsafe.Slice((*byte)(v.Addr().UnsafePointer()), v.Type().Size())
}

// changed reports whether any object is no longer like its copy.
func (im image) changed() bool {
	for o, s := range im {
		if s.differs(o.of.Kind()) {
			return true
		}
	}
	return false
}

func (s snapshot) differs(reference reflect.Kind) bool {
	switch reference {
	case reflect.Pointer:
		return !bytes.Equal(memoryOf(s.live), memoryOf(s.saved))
	case reflect.Slice:
		size := uintptr(s.live.Len()) * s.live.Type().Elem().Size()
		elements := func(v reflect.Value) []byte { return unsafe.Slice((*byte)(v.UnsafePointer()), size) }
		return !bytes.Equal(elements(s.live), elements(s.saved))
	}
	for key, saved := range s.saved.Seq2() {
		live := s.live.MapIndex(key)
		if !live.IsValid() || !bytes.Equal(memoryOf(copyOf(live)), memoryOf(copyOf(saved))) {
			return true
		}
	}
	return s.live.Len() != s.saved.Len()
}

// restore puts back every object that has changed.
func (im image) restore() {
	for o, s := range im {
		switch reference := o.of.Kind(); {
		case !s.differs(reference):
		case reference == reflect.Pointer:
			s.live.Set(s.saved)
		case reference == reflect.Slice:
			reflect.Copy(s.live, s.saved)
		default:
			s.live.Clear()
			for key, value := range s.saved.Seq2() {
				s.live.SetMapIndex(key, value)
			}
		}
	}
}
