package state

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// ReflectOptions says what [Reflect] does besides following the tags.
type ReflectOptions[World any] struct {
	// Skip lists fields to leave out, as the tag `state:"-"` does, for types that cannot be
	// given one. Each is a type's name and a field's, such as "Unit.sprite".
	Skip []string

	// Hash, if not nil, is the game's own hash. It is recorded as the field ownHash.
	Hash func(*World) uint64
}

// ownHashName names the field that holds the game's own hash.
const ownHashName = "ownHash"

// Reflector turns values of one type into snapshots. It is not safe for concurrent use.
type Reflector[World any] struct {
	types  *types
	layout *Layout
	hash   func(*World) uint64
}

// Reflect derives a nested schema from a game's own struct. It takes in every field, exported
// or not, under its own name, as in units[17].weapons[0].aimReady.
//
//   - A slice or an array is a list. Its rows go by their key if they are structs that have
//     one, and else by position. The key is the field with the tag `state:"key"`, or else the
//     one named ID, in any letter case, for as long as no two rows have the same.
//   - A map is a list in the order of its keys. Nil and empty are the same.
//   - A pointer stands for what it points to. If that is a row of some list, or holds the
//     pointer itself, it stands for the path, as in "&units[17]".
//   - An interface stands for what it holds, with the name of that type.
//   - Fields with the tag `state:"-"` are left out, as are functions, channels, raw addresses
//     and the locks of package sync. The schema lists them.
//
// Integers also take the tags of [Describe].
func Reflect[World any](o ReflectOptions[World]) (*Reflector[World], error) {
	root := reflect.TypeFor[World]()
	if root.Kind() != reflect.Struct {
		return nil, fmt.Errorf("state: %s is not a struct", root)
	}
	all := &types{skip: o.Skip, structs: map[reflect.Type]*structType{}}
	d := describer{types: all, isRowType: map[reflect.Type]bool{}, described: map[reflect.Type]bool{}}
	d.findRows(root, map[reflect.Type]bool{})
	if o.Hash != nil {
		if _, taken := root.FieldByName(ownHashName); taken {
			return nil, fmt.Errorf("state: %s has a field named %s, which is the name for its hash", root, ownHashName)
		}
		d.shape.addField(d.shape.top(), ownHashName, Field{Size: 8, Signed: true, Format: Unsigned, OwnHash: true})
	}
	d.describe(d.shape.top(), "", root, "")
	for _, name := range o.Skip {
		if !slices.Contains(all.skipped, name) {
			unknown := fmt.Errorf("there is no field %s to skip%s", name, words.Suggest(name, all.names))
			d.err = errors.Join(d.err, unknown)
		}
	}
	schema := d.shape.unsortedSchema()
	schema[0].Skipped = all.skipped
	if err := errors.Join(d.err, schema.Validate()); err != nil {
		return nil, fmt.Errorf("state: %s: %w", root, err)
	}
	return &Reflector[World]{all, NewLayout(schema), o.Hash}, nil
}

// Snapshot returns the state of a world. It shares no rows with an earlier one. It fails if
// the world passes the limits of a tree, or two rows of a list have the same key.
func (r *Reflector[World]) Snapshot(w *World) (Snapshot, error) {
	root, err := r.types.treeOf(reflect.ValueOf(w))
	if err != nil {
		return Snapshot{}, fmt.Errorf("state: %w", err)
	}
	if r.hash != nil {
		root.Value = tree.Value{}
		hash := tree.Node{Step: tree.Step{Key: ownHashName}, Value: tree.Unsigned(r.hash(w))}
		root.Children = append(root.Children, hash)
	}
	return r.layout.Snapshot(root), nil
}

// types caches which fields of a game's structs are state.
type types struct {
	skip    []string
	structs map[reflect.Type]*structType

	names, skipped []string // of fields, as in Unit.sprite
}

type structType struct {
	fields    []reflect.StructField // those that are state
	key       int                   // the index of the key field in the struct, or -1
	keyTagged bool
}

func (all *types) structOf(t reflect.Type) *structType {
	if known := all.structs[t]; known != nil {
		return known
	}
	s := &structType{key: -1}
	for f := range t.Fields() {
		name, tag := strings.TrimPrefix(t.Name()+"."+f.Name, "."), f.Tag.Get("state")
		all.names = append(all.names, name)
		switch {
		case f.Name == "_":
			continue
		case tag == "-" || slices.Contains(all.skip, name) || !isState(f.Type):
			all.skipped = append(all.skipped, name)
			continue
		case tag == "key":
			s.key, s.keyTagged = f.Index[0], true
		case s.key < 0 && strings.EqualFold(f.Name, "id"):
			s.key = f.Index[0]
		}
		s.fields = append(s.fields, f)
	}
	all.structs[t] = s
	return s
}

// isState reports whether values of a type can be equal in two processes.
func isState(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Func, reflect.Chan, reflect.UnsafePointer, reflect.Uintptr:
		return false
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return t.Name() != "" || isState(t.Elem()) // only a named type can hold itself
	}
	return t.PkgPath() != "sync" || t.Name() == "Map"
}

// describer adds tables and fields to a shape for Go types. A value that gets no field is still stored, in the
// table (other), but a sketch cannot name it.
type describer struct {
	*types
	shape      Shape
	isRowType  map[reflect.Type]bool // the structs that some list holds or points to
	described  map[reflect.Type]bool // the types that have been described for a list of pointers
	inProgress []reflect.Type        // the types that are being described, to stop recursion
	err        error
}

func (d *describer) findRows(t reflect.Type, seen map[reflect.Type]bool) {
	if seen[t] {
		return
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Struct:
		for _, f := range d.structOf(t).fields {
			d.findRows(f.Type, seen)
		}
	case reflect.Pointer:
		d.findRows(t.Elem(), seen)
	case reflect.Slice, reflect.Array, reflect.Map:
		row := t.Elem()
		if row.Kind() == reflect.Pointer {
			row = row.Elem()
		}
		d.isRowType[row] = row.Kind() == reflect.Struct
		d.findRows(t.Elem(), seen)
	}
}

func (d *describer) describe(t *shapeTable, name string, of reflect.Type, tag string) {
	if slices.Contains(d.inProgress, of) || d.shape.fields == maxShapeFields || len(name) > maxShapeName {
		return
	}
	d.inProgress = append(d.inProgress, of)
	switch of.Kind() {
	case reflect.Struct:
		for _, f := range d.structOf(of).fields {
			d.describe(t, joinName(name, f.Name), f.Type, f.Tag.Get("state"))
		}
	case reflect.Slice, reflect.Array, reflect.Map:
		if list := d.shape.listTable(t, name); list != nil {
			d.describe(list, "", of.Elem(), tag)
		}
	case reflect.Pointer:
		d.describePointer(t, name, of.Elem(), tag)
	case reflect.Interface:
		d.addMixed(t, name)
	case reflect.Complex64, reflect.Complex128:
		d.addMixed(t, joinName(name, "real"))
		d.addMixed(t, joinName(name, "imag"))
	default:
		d.describeScalar(t, name, of, tag)
	}
	d.inProgress = d.inProgress[:len(d.inProgress)-1]
}

func (d *describer) addMixed(t *shapeTable, name string) {
	if !t.has[name] {
		d.shape.addField(t, name, Field{Size: 8, Signed: true, Format: Mixed})
	}
}

// describePointer adds a field for nil or a path. It also describes the target, unless that is probably a row of
// another list.
func (d *describer) describePointer(t *shapeTable, name string, to reflect.Type, tag string) {
	d.addMixed(t, name)
	isRow := name == ""
	if !t.has[name] || d.isRowType[to] && (!isRow || d.described[to]) {
		return
	}
	d.described[to] = d.described[to] || isRow
	d.describe(t, name, to, tag)
}

func (d *describer) describeScalar(t *shapeTable, name string, of reflect.Type, tag string) {
	if t.has[name] || !isState(of) {
		return
	}
	if tag == "key" || tag == "inline" || tag == "axes" {
		tag = ""
	}
	f, err := scalarField(of, tag)
	if err != nil {
		d.err = errors.Join(d.err, fmt.Errorf("field %s %w", joinName(t.Name, name), err))
		return
	}
	d.shape.addField(t, name, f)
}
