package state

import (
	"cmp"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"unsafe"

	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// walker makes a tree of a Go value. Every value that it is given must be addressable.
type walker struct {
	*types
	placeOf  map[address]*place // for the world, and for every row
	pointers []pointer          // followed last, so that the rows nearer the top have their places by then
	nodes    int
	err      error
}

// address includes a type, since a struct has the same address as its first field.
type address struct {
	at unsafe.Pointer
	of reflect.Type
}

func addressOf(v reflect.Value) address { return address{v.Addr().UnsafePointer(), v.Type()} }

// place is a node with a link to its parent.
type place struct {
	*tree.Node
	parent  *place
	depth   int
	pointee address // the target, if the node was reached through a pointer
}

func (p *place) path() string {
	if p.parent == nil {
		return ""
	}
	return tree.Join(p.parent.path(), p.Step)
}

type pointer struct {
	*place
	to reflect.Value
}

func (all *types) treeOf(world reflect.Value) (*tree.Node, error) {
	root := &place{Node: new(tree.Node)}
	w := walker{types: all, placeOf: map[address]*place{addressOf(world.Elem()): root}}
	w.fill(root, world.Elem())
	for i := 0; i < len(w.pointers); i++ {
		w.follow(w.pointers[i])
	}
	return root.Node, w.err
}

func (w *walker) fail(p *place, format string, args ...any) {
	w.err = cmp.Or(w.err, fmt.Errorf("%.200s: %s", p.path(), fmt.Sprintf(format, args...)))
}

// addChildren sets the children of a node, and returns their places. It returns nil once the walk has failed.
func (w *walker) addChildren(p *place, children []tree.Node) []place {
	w.nodes += len(children)
	if p.depth == tree.MaxDepth || w.nodes > tree.MaxNodes {
		w.fail(p, "the state passes the limit of %d values, nested %d deep", tree.MaxNodes, tree.MaxDepth)
	}
	if w.err != nil {
		return nil
	}
	p.Children = children
	places := make([]place, len(children))
	for i := range children {
		places[i] = place{Node: &children[i], parent: p, depth: p.depth + 1}
	}
	return places
}

func (w *walker) fill(p *place, v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		w.fillStruct(p, v)
	case reflect.Slice, reflect.Array:
		w.fillList(p, v)
	case reflect.Map:
		w.fillMap(p, v)
	case reflect.Pointer, reflect.Interface:
		w.fillIndirect(p, v)
	case reflect.Complex64, reflect.Complex128:
		half := v.Type().Size() / 2
		p.Children = []tree.Node{
			{Step: tree.Step{Key: "real"}, Value: floatAt(v.Addr().UnsafePointer(), half)},
			{Step: tree.Step{Key: "imag"}, Value: floatAt(unsafe.Add(v.Addr().UnsafePointer(), half), half)},
		}
	default:
		p.Value = scalarOf(v)
	}
}

func scalarOf(v reflect.Value) tree.Value {
	switch {
	case !isState(v.Type()):
		return tree.Value{Kind: tree.Null}
	case v.Kind() == reflect.Bool:
		return tree.Flag(v.Bool())
	case v.CanInt():
		return tree.Value{Kind: tree.Int, Bits: uint64(v.Int())}
	case v.CanUint():
		return tree.Unsigned(v.Uint())
	case v.CanFloat():
		return floatAt(v.Addr().UnsafePointer(), v.Type().Size())
	}
	return tree.Value{Kind: tree.String, Text: v.String()}
}

// floatAt reads a float's bits from memory, since a conversion may change those of a NaN.
func floatAt(at unsafe.Pointer, size uintptr) tree.Value {
	if size == 4 {
		return tree.Value{Kind: tree.Float32, Bits: uint64(*(*uint32)(at))}
	}
	return tree.Value{Kind: tree.Float64, Bits: *(*uint64)(at)}
}

// exported returns the same value without the restrictions that reflect puts on unexported fields.
func exported(v reflect.Value) reflect.Value {
	return reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Elem()
}

// addressable returns an addressable copy of a value from a map or an interface.
func addressable(v reflect.Value) reflect.Value {
	own := reflect.New(v.Type()).Elem()
	own.Set(v)
	return own
}

func (w *walker) fillStruct(p *place, v reflect.Value) {
	fields := w.structOf(v.Type()).fields
	places := w.addChildren(p, make([]tree.Node, len(fields)))
	for i := range places {
		places[i].Key = fields[i].Name
		w.fill(&places[i], v.Field(fields[i].Index[0]))
	}
	if len(fields) == 0 && p.Row {
		p.Value.Kind = tree.EmptyObject
	}
}

func (w *walker) fillIndirect(p *place, v reflect.Value) {
	switch {
	case v.IsNil():
		p.Value.Kind = tree.Null
	case v.Kind() == reflect.Pointer:
		w.pointers = append(w.pointers, pointer{p, v.Elem()})
	default:
		held := addressable(exported(v).Elem())
		p.Value = tree.Value{Kind: tree.String, Text: held.Type().String()}
		if places := w.addChildren(p, []tree.Node{{Step: tree.Step{Key: "value"}}}); places != nil {
			w.fill(&places[0], held)
		}
	}
}

// follow fills in a pointer: with a path if its target already has a place, and otherwise with the target.
func (w *walker) follow(p pointer) {
	to := addressOf(p.to)
	home := w.placeOf[to]
	for above := p.place; above != nil && home == nil; above = above.parent {
		if above.pointee == to {
			home = above
		}
	}
	if home != nil && p.to.Type().Size() > 0 { // all values of no size may share an address
		p.Value = tree.Value{Kind: tree.String, Text: "&" + home.path()}
		return
	}
	if p.pointee != (address{}) { // a pointer to a pointer
		places := w.addChildren(p.place, []tree.Node{{Step: tree.Step{Key: "value"}}})
		if places == nil {
			return
		}
		p.place = &places[0]
	}
	p.pointee = to
	w.fill(p.place, p.to)
}

func (w *walker) fillList(p *place, v reflect.Value) {
	rows, values := make([]tree.Node, v.Len()), make([]reflect.Value, v.Len())
	keyed, tagged := true, false
	for i := range rows {
		values[i] = v.Index(i)
		s, row := w.keyedStruct(values[i])
		keyed = keyed && s != nil
		if keyed {
			tagged = s.keyTagged
			rows[i].Step = tree.Step{Key: tree.Key(w.keyText(p, row.Field(s.key))), Row: true}
		}
	}
	if repeat := tree.FirstDuplicate(rows); keyed && repeat != nil {
		keyed = false
		if tagged {
			w.fail(p, "two rows have the key %s", repeat.Key)
		}
	}
	for i := 0; i < len(rows) && !keyed; i++ {
		rows[i].Step = tree.Step{Key: strconv.Itoa(i), Row: true}
	}
	w.fillRows(p, rows, values)
}

// keyedStruct returns the struct that a value is or points to, if that has a key.
func (w *walker) keyedStruct(v reflect.Value) (*structType, reflect.Value) {
	v = reflect.Indirect(v)
	if v.Kind() != reflect.Struct || w.structOf(v.Type()).key < 0 {
		return nil, v
	}
	return w.structOf(v.Type()), v
}

// keyText formats the key of a row in a list.
func (w *walker) keyText(list *place, key reflect.Value) string {
	var parts []string
	switch key.Kind() {
	case reflect.Struct:
		for _, f := range w.structOf(key.Type()).fields {
			parts = append(parts, w.keyText(list, key.Field(f.Index[0])))
		}
	case reflect.Array:
		for i := range key.Len() {
			parts = append(parts, w.keyText(list, key.Index(i)))
		}
	case reflect.Interface:
		return w.keyText(list, key.Elem())
	case reflect.Pointer, reflect.Chan, reflect.UnsafePointer, reflect.Slice, reflect.Map:
		s, row := w.keyedStruct(key)
		if s != nil && row.Field(s.key).Kind() != reflect.Pointer {
			return w.keyText(list, row.Field(s.key))
		}
		w.fail(list, "a key is a %s, which has no key of its own", key.Type())
	default:
		return fmt.Sprint(key)
	}
	return strings.Join(parts, ",")
}

// fillMap is the only function in the core that iterates over a map. It sorts the entries before it looks into
// any of them.
func (w *walker) fillMap(p *place, v reflect.Value) {
	rows := make([]tree.Node, 0, v.Len())
	byKey := make(map[string]reflect.Value, v.Len())
	for entry := exported(v).MapRange(); entry.Next(); {
		key := tree.Key(w.keyText(p, entry.Key()))
		rows = append(rows, tree.Node{Step: tree.Step{Key: key, Row: true}})
		byKey[key] = addressable(entry.Value())
	}
	tree.SortByKey(rows)
	if repeat := tree.FirstDuplicate(rows); repeat != nil {
		w.fail(p, "two keys read %s", repeat.Key)
	}
	values := make([]reflect.Value, len(rows))
	for i := range rows {
		values[i] = byKey[rows[i].Key]
	}
	w.fillRows(p, rows, values)
}

// fillRows records the place of each row's struct, unless it has one, before it fills in any row.
func (w *walker) fillRows(p *place, rows []tree.Node, values []reflect.Value) {
	places := w.addChildren(p, rows)
	for i := range places {
		row := reflect.Indirect(values[i])
		if row.Kind() == reflect.Struct && w.placeOf[addressOf(row)] == nil {
			w.placeOf[addressOf(row)] = &places[i]
			values[i] = row
		}
	}
	for i := range places {
		w.fill(&places[i], values[i])
	}
}
