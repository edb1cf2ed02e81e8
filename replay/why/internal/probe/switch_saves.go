package probe

// This file has the switches that carry a field or a variable over the game's own Save and Load.

import (
	"bytes"
	"reflect"
	"slices"
	"strings"
)

// Saving wraps the Save and Load of an adapt.Game. After a Load, each field and package-level variable
// whose switch is Fixed gets the value that it had at the last Save.
func Saving[Game any](game Game) Game {
	fields := reflect.ValueOf(&game).Elem()
	save, load := fields.FieldByName("Save"), fields.FieldByName("Load")
	if save.IsNil() || load.IsNil() {
		return game
	}
	ownSave, ownLoad := copyOf(save), copyOf(load)
	var world reflect.Value
	var ofWorld image
	var ofVariables []image
	save.Set(reflect.MakeFunc(save.Type(), func(args []reflect.Value) []reflect.Value {
		world, ofWorld, ofVariables = args[0], takeImage(args[0]), imagesOfVariables()
		return ownSave.Call(args)
	}))
	load.Set(reflect.MakeFunc(load.Type(), func(args []reflect.Value) []reflect.Value {
		results := ownLoad.Call(args)
		repairLosses(ofWorld, world, args[0])
		restoreVariables(ofVariables)
		return results
	}))
	return game
}

// loss is a value that a Load has not brought back.
type loss struct {
	field  string // the key of the field that holds it
	repair func()
}

// comparison walks the image of a saved world, and the loaded world beside it.
type comparison struct {
	image
	loaded map[object]reflect.Value // for each pointer of the saved world that has been seen, the loaded one
	losses []loss
	kept   int // how many values other than zero have come back
}

func repairLosses(im image, saved, loaded reflect.Value) {
	c := &comparison{image: im, loaded: map[object]reflect.Value{}}
	c.compare("", saved, copyOf(loaded))
	for _, l := range c.losses {
		if settingOf(l.field) == Fixed {
			l.repair()
		}
	}
}

// compare takes two values of one type, of which the loaded one can be set.
func (c *comparison) compare(field string, saved, loaded reflect.Value) {
	switch kind := saved.Kind(); {
	case kind == reflect.Struct && isOpen(saved.Type()):
		c.compareFields(field, saved, loaded)
	case kind == reflect.Array:
		c.compareElements(field, saved, loaded)
	case kind == reflect.Struct || kind == reflect.Chan: // a lock or a handle
	case saved.IsZero() != loaded.IsZero() && kind != reflect.Slice && kind != reflect.Map:
		c.lose(field, saved, loaded)
	case kind == reflect.Pointer:
		c.comparePointers(field, saved, loaded)
	case kind == reflect.Interface:
		c.compareInterfaces(field, saved, loaded)
	case kind == reflect.Slice:
		c.compareSlices(field, saved, loaded)
	case kind == reflect.Map:
		c.compareMaps(field, saved, loaded)
	case kind == reflect.Func && !bytes.Equal(memoryOf(saved), memoryOf(loaded)),
		compareValues(saved, loaded, 0) != 0:
		c.lose(field, saved, loaded)
	case !saved.IsZero():
		c.kept++
	}
}

func (c *comparison) lose(field string, saved, loaded reflect.Value) {
	c.losses = append(c.losses, loss{field, func() { loaded.Set(c.revived(saved)) }})
}

// revived returns a saved value for use in the loaded world, in which its pointers may have counterparts.
func (c *comparison) revived(saved reflect.Value) reflect.Value {
	switch saved.Kind() {
	case reflect.Interface:
		if !saved.IsNil() {
			return c.revived(copyOf(saved.Elem()))
		}
	case reflect.Pointer, reflect.Slice, reflect.Map:
		if s, has := c.image[objectOf(saved)]; has {
			return c.revivedObject(saved, s.saved)
		}
	case reflect.Struct:
		revived := copyOf(saved)
		for i := 0; i < revived.NumField() && isOpen(saved.Type()); i++ {
			fieldOf(revived, i).Set(c.revived(fieldOf(revived, i)))
		}
		return revived
	}
	return saved
}

// revivedObject takes a pointer, a slice or a map, and the copy of its object.
func (c *comparison) revivedObject(saved, contents reflect.Value) reflect.Value {
	if counterpart, seen := c.loaded[objectOf(saved)]; seen {
		return counterpart
	}
	var revived reflect.Value
	switch saved.Kind() {
	case reflect.Pointer:
		revived = reflect.New(contents.Type()).Convert(saved.Type())
		c.loaded[objectOf(saved)] = revived
		revived.Elem().Set(c.revived(contents))
	case reflect.Slice:
		revived = reflect.MakeSlice(saved.Type(), contents.Len(), contents.Len())
		c.loaded[objectOf(saved)] = revived
		for i := range contents.Len() {
			revived.Index(i).Set(c.revived(contents.Index(i)))
		}
	default:
		revived = reflect.MakeMap(saved.Type())
		c.loaded[objectOf(saved)] = revived
		for key, value := range contents.Seq2() {
			revived.SetMapIndex(c.revived(copyOf(key)), c.revived(copyOf(value)))
		}
	}
	return revived
}

// compareFields compares two structs. If nothing of a field's own struct has come back, such as neither part
// of a vector, then the field is lost as a whole. So is a generator of package math/rand.
func (c *comparison) compareFields(outer string, saved, loaded reflect.Value) {
	t := saved.Type()
	typeName, _, _ := strings.Cut(t.Name(), "[")
	for i := range t.NumField() {
		field := outer
		if slices.Contains(plan.Packages, t.PkgPath()) {
			field = t.PkgPath() + "." + typeName + "." + t.Field(i).Name
		}
		losses, kept := len(c.losses), c.kept
		c.compare(field, fieldOf(saved, i), fieldOf(loaded, i))
		kind := t.Field(i).Type.Kind()
		whole := c.kept == kept && (kind == reflect.Struct || kind == reflect.Pointer)
		for n := losses; whole && n < len(c.losses); n++ {
			c.losses[n].field = field
		}
	}
}

func (c *comparison) compareElements(field string, saved, loaded reflect.Value) {
	for i := range saved.Len() {
		c.compare(field, saved.Index(i), loaded.Index(i))
	}
}

func (c *comparison) comparePointers(field string, saved, loaded reflect.Value) {
	s, has := c.image[objectOf(saved)]
	counterpart, seen := c.loaded[objectOf(saved)]
	switch {
	case !has:
	case !seen:
		c.loaded[objectOf(saved)] = copyOf(loaded)
		c.compare(field, s.saved, loaded.Elem())
	case counterpart.Pointer() != loaded.Pointer(): // what was one object has become two
		c.lose(field, saved, loaded)
	default:
		c.kept++
	}
}

func (c *comparison) compareInterfaces(field string, saved, loaded reflect.Value) {
	switch {
	case saved.IsNil():
	case saved.Elem().Type() != loaded.Elem().Type():
		c.lose(field, saved, loaded)
	default:
		held := copyOf(loaded.Elem())
		c.compareHeld(field, copyOf(saved.Elem()), held, func() { loaded.Set(held) })
	}
}

// compareHeld compares a copy of what an interface or a map holds. Store puts a repaired copy back.
func (c *comparison) compareHeld(field string, saved, held reflect.Value, store func()) {
	first := len(c.losses)
	c.compare(field, saved, held)
	for i := first; i < len(c.losses); i++ {
		repair := c.losses[i].repair
		c.losses[i].repair = func() {
			repair()
			store()
		}
	}
}

func (c *comparison) compareSlices(field string, saved, loaded reflect.Value) {
	if saved.Len() != loaded.Len() {
		c.lose(field, saved, loaded)
		return
	}
	s, has := c.image[objectOf(saved)]
	if !has {
		return
	}
	order := permutation(c.contentsOf(s.saved), loaded)
	if order == nil {
		c.compareElements(field, s.saved, loaded)
		return
	}
	for i, from := range order {
		c.compare(field, s.saved.Index(i), loaded.Index(from))
	}
	c.lose(field, saved, loaded)
}

// contentsOf returns the elements of a saved slice, with the copy of what each points to in place of a pointer.
func (c *comparison) contentsOf(list reflect.Value) (contents []reflect.Value) {
	for i := range list.Len() {
		element := list.Index(i)
		if element.Kind() == reflect.Interface && !element.IsNil() {
			element = element.Elem()
		}
		if element.Kind() == reflect.Pointer && c.image[objectOf(element)].saved.IsValid() {
			element = c.image[objectOf(element)].saved
		}
		contents = append(contents, element)
	}
	return contents
}

// permutation returns where a loaded slice has each of the saved elements. It returns nil unless it has them
// all, in another order.
func permutation(saved []reflect.Value, loaded reflect.Value) (order []int) {
	taken := make([]bool, len(saved))
	for i, element := range saved {
		from := i
		for n := 0; taken[from] || !isAlike(element, loaded.Index(from)); n++ {
			if n == len(saved) {
				return nil
			}
			from = n
		}
		order, taken[from] = append(order, from), true
	}
	if slices.IsSorted(order) {
		return nil
	}
	return order
}

// isAlike reports whether a loaded element has the numbers and texts of a saved one.
func isAlike(saved, loaded reflect.Value) bool {
	for loaded.IsValid() && loaded.Type() != saved.Type() {
		if loaded.Kind() != reflect.Pointer && loaded.Kind() != reflect.Interface {
			return false
		}
		loaded = loaded.Elem()
	}
	return loaded.IsValid() && compareValues(saved, loaded, 0) == 0
}

func (c *comparison) compareMaps(field string, saved, loaded reflect.Value) {
	s, has := c.image[objectOf(saved)]
	lacksKey := saved.Len() != loaded.Len()
	if has {
		lacksKey = s.saved.Len() != loaded.Len()
		for key, value := range s.saved.Seq2() {
			entry := loaded.MapIndex(key)
			if !entry.IsValid() {
				lacksKey = true
				continue
			}
			held := copyOf(entry)
			c.compareHeld(field, copyOf(value), held, func() { loaded.SetMapIndex(key, held) })
		}
	}
	if lacksKey {
		c.lose(field, saved, loaded)
	}
}
