package state

// A game's own structs are a graph of objects. Capturing it takes these files in turn:
//
//	reflect_types.go, reflect_skip.go    which fields of each type are state
//	reflect_schema.go                    the tables and fields that the types give
//	reflect_capture.go                   one capture, with its caches and its limits
//	reflect_plan.go, reflect_target.go   for each type at each column, what it holds and where that goes
//	reflect_walk.go, reflect_homes.go    find every object, and give it one place
//	reflect_lists.go, reflect_maps.go    the same for lists and maps
//	reflect_overlaps.go                  the slices that are parts of other lists
//	reflect_keys.go, reflect_place.go    the keys of rows, and the paths of places
//	reflect_rows.go, reflect_cells.go    write the rows, straight from the game's memory

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"unsafe"
)

// ReflectOptions says what [Reflect] does besides following the tags.
type ReflectOptions[World any] struct {
	// Skip lists what to leave out, as the tag `state:"-"` does, also behind an interface. Each entry is
	//
	//   - a field, such as "Unit.sprite" or "gfx.Scene.root",
	//   - a type, such as "Sprite" or "gfx.Sprite", or
	//   - a package, such as "audio" or "example.com/engine/audio". A path that ends in "/..." takes in
	//     the packages below it.
	Skip []string

	// Hash, if not nil, is the game's own hash. It is recorded as the field ownHash.
	Hash func(*World) uint64
}

// ownHashName names the field that holds the game's own hash.
const ownHashName = "ownHash"

// Reflector turns values of one type into snapshots. It is not safe for concurrent use.
type Reflector[World any] struct {
	capture *capture
	hash    func(*World) uint64
}

// Reflect derives a nested schema from a game's own struct. It takes in every field, exported
// or not, under its own name, as in units[17].weapons[0].aimReady.
//
//   - A slice or an array is a list. Its rows go by their key if they are structs that have
//     one, and else by position. The key is the field with the tag `state:"key"`, or else the
//     one named ID, in any letter case, for as long as no two rows have the same.
//   - A map is a list in the order of its keys. Nil and empty are the same.
//   - Each object is stored once, in a list if one holds it. Every other pointer to it stands for its
//     path, as in "&units[17]". The same goes for a map, and for a slice of 64 elements or more.
//   - A chain of pointers to one type is a list: pool, pool[1], pool[2] and so on.
//   - An interface stands for the name of the type that it holds, with the contents under "value".
//   - Fields with the tag `state:"-"` are left out. So are functions, channels, raw addresses, locks,
//     and handles such as files, connections, contexts and loggers. [Snapshot.Skipped] lists them.
//
// Integers also take the tags of [Describe].
func Reflect[World any](o ReflectOptions[World]) (*Reflector[World], error) {
	root := reflect.TypeFor[World]()
	if root.Kind() != reflect.Struct {
		return nil, fmt.Errorf("state: %s is not a struct", root)
	}
	if _, taken := root.FieldByName(ownHashName); taken && o.Hash != nil {
		return nil, fmt.Errorf("state: %s has a field named %s, which is the name for its hash", root, ownHashName)
	}
	types := newGoTypes(o.Skip)
	d := describeWorld(types, types.of(root), o.Hash != nil)
	schema := d.shape.unsortedSchema()
	schema = slices.Insert(schema, len(schema)-trailingTables, newObjectTable())
	schema[0].Skipped = types.skips.forSchema()
	if err := errors.Join(types.err, types.skips.check(root), schema.Validate()); err != nil {
		return nil, fmt.Errorf("state: %s: %w", root, err)
	}
	return &Reflector[World]{newCapture(schema, types, root, d.described), o.Hash}, nil
}

// Schema returns the schema of the snapshots.
func (r *Reflector[World]) Schema() Schema { return r.capture.schema }

// Snapshot returns the state of a world. It shares no rows with an earlier one. It fails if
// the world passes a limit, or two rows of a list have the same key.
func (r *Reflector[World]) Snapshot(w *World) (Snapshot, error) {
	view, err := r.View(w)
	return view.Clone(), err
}

// View is [Reflector.Snapshot] without a copy. The result is valid until the next call of either.
func (r *Reflector[World]) View(w *World) (Snapshot, error) {
	s, err := r.capture.take(unsafe.Pointer(w))
	if err != nil {
		return Snapshot{}, fmt.Errorf("state: %w", err)
	}
	if r.hash != nil {
		s.Schema[0].Fields[0].Set(s.Tables[0], int64(r.hash(w)))
	}
	return s, nil
}

// Part is the objects of a state that lie at one path, whatever their keys.
type Part struct {
	Column string // that path without its keys, such as units[].sprite
	Field  string // the last field on it, as [ReflectOptions.Skip] names that
	Type   string // of the objects if they are structs, such as Sprite
	Key    string // the name of their field that is their key, if any
	Values int    // how many they hold, with all that lies below them
}

// Parts lists the parts of the last state that was taken. Each comes before those below it, so the first
// is the world.
func (r *Reflector[World]) Parts() []Part {
	parts, _ := r.capture.root.appendParts(nil)
	return parts
}

// UnusedSkips lists the entries of [ReflectOptions.Skip] that have matched nothing so far.
func (r *Reflector[World]) UnusedSkips() []string { return r.capture.types.skips.unused() }
