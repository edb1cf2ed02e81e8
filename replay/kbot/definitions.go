package kbot

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// definitionsOf lists every value of a game's definitions. It goes by their structs, so
// that a new field is listed with no further work.
func definitionsOf(game *defs.Game) replay.Definitions {
	list, _ := lastDefinitions.get(game, func() (replay.Definitions, error) { return listDefinitions(game), nil })
	return list
}

func listDefinitions(game *defs.Game) replay.Definitions {
	l := lister{game: game, columns: map[reflect.Type][]column{}}
	l.addFields("modrules", &game.Mod)
	for _, u := range game.Units {
		l.addFields("unit "+u.Name, u)
	}
	for _, w := range game.Weapons {
		l.addFields("weapon "+w.Name, w)
	}
	for _, f := range game.Features {
		l.addFields("feature "+f.Name, f)
	}
	for _, s := range game.Sides {
		l.addFields("side "+s.Name, &s)
	}
	return l.values
}

// lister lists values as the builds of the game's revision of the rules do. It looks at each type only once.
type lister struct {
	game    *defs.Game
	columns map[reflect.Type][]column // by the type of definition
	text    []byte                    // scratch space for one value
	values  replay.Definitions
}

// column is a field that is listed for every definition of a type.
type column struct {
	key   string
	index []int // for [reflect.Value.FieldByIndex]; nil for the whole definition
	print printer
}

// printer appends a value as people read it. Another definition stands as its name.
type printer func(b []byte, v reflect.Value) []byte

// addFields takes a pointer to a definition.
func (l *lister) addFields(name string, definition any) {
	v := reflect.ValueOf(definition).Elem()
	if l.columns[v.Type()] == nil {
		l.columns[v.Type()] = l.columnsOf(v.Type())
	}
	for _, c := range l.columns[v.Type()] {
		l.text = abridge(c.print(l.text[:0], v.FieldByIndex(c.index)))
		l.values.Add(name, c.key, l.text)
	}
}

func (l *lister) columnsOf(definition reflect.Type) (columns []column) {
	for field := range definition.Fields() {
		key := strings.ToLower(field.Name[:1]) + field.Name[1:]
		switch field.Name {
		case "Name", "Title", "Script": // the sources hold these as they are
		case "damageOf":
			columns = append(columns, column{key: "damageTo", print: l.printDamages})
		case "Class", "Body", "Gunnery":
			for _, c := range l.columnsOf(field.Type) {
				columns = append(columns, column{key + "." + c.key, slices.Concat(field.Index, c.index), c.print})
			}
		default:
			columns = append(columns, column{key, field.Index, l.printerOfField(field)})
		}
	}
	return columns
}

// printDamages appends a weapon's damage to each unit type, or an empty list if all take the default.
func (l *lister) printDamages(b []byte, weapon reflect.Value) []byte {
	w, _ := reflect.TypeAssert[*defs.Weapon](weapon.Addr())
	units := l.game.Units
	var last fixed.Wide
	var text []byte // of last, which most units share
	b = append(b, '[')
	for i := 0; w.OtherDamages != nil && i < len(units); i++ {
		if damage := w.DamageFor(units[i]); i == 0 || damage != last {
			last, text = damage, bytes.TrimSuffix(damage.Append(text[:0]), []byte(".0"))
		}
		b = append(appendSpace(b, i), text...)
	}
	return append(b, ']')
}

// appendSpace appends what comes before an item of a list.
func appendSpace(b []byte, item int) []byte {
	if item == 0 {
		return b
	}
	return append(b, ' ')
}

// predates reports whether the rules are older than the revision in a field's tag.
func (l *lister) predates(field reflect.StructField, tag string) bool {
	revision, err := strconv.Atoi(field.Tag.Get(tag))
	return err == nil && l.game.Rules < revision
}

func (l *lister) printerOfField(field reflect.StructField) printer {
	if l.predates(field, "fractionSince") {
		return func(b []byte, v reflect.Value) []byte { return strconv.AppendInt(b, fixed.Wide(v.Int()).Floor(), 10) }
	}
	return l.printerOf(field.Type)
}

func (l *lister) printerOf(t reflect.Type) printer {
	switch zero := reflect.Zero(t); {
	case t == reflect.TypeFor[fixed.Num](), t == reflect.TypeFor[fixed.Wide]():
		return func(b []byte, v reflect.Value) []byte { return fixed.Wide(v.Int()).Append(b) }
	case zero.CanInt():
		return func(b []byte, v reflect.Value) []byte { return strconv.AppendInt(b, v.Int(), 10) }
	case zero.CanUint():
		return func(b []byte, v reflect.Value) []byte { return strconv.AppendUint(b, v.Uint(), 10) }
	case t.Kind() == reflect.Bool:
		return func(b []byte, v reflect.Value) []byte { return strconv.AppendBool(b, v.Bool()) }
	case t.Kind() == reflect.String:
		return func(b []byte, v reflect.Value) []byte { return append(b, v.String()...) }
	case t.Kind() == reflect.Pointer:
		return l.printerOfPointer(t.Elem())
	case t.Kind() == reflect.Struct:
		return l.printerOfStruct(t)
	}
	printItem := l.printerOf(t.Elem())
	return func(b []byte, v reflect.Value) []byte {
		b = append(b, '[')
		for i := range v.Len() {
			b = printItem(appendSpace(b, i), v.Index(i))
		}
		return append(b, ']')
	}
}

func (l *lister) printerOfPointer(target reflect.Type) printer {
	var printTarget printer
	if name, named := target.FieldByName("Name"); named {
		printTarget = func(b []byte, v reflect.Value) []byte {
			return append(b, v.FieldByIndex(name.Index).String()...)
		}
	} else {
		printTarget = l.printerOf(target)
	}
	return func(b []byte, v reflect.Value) []byte {
		if v.IsNil() {
			return append(b, "none"...)
		}
		return printTarget(b, v.Elem())
	}
}

func (l *lister) printerOfStruct(t reflect.Type) printer {
	var parts []column
	for field := range t.Fields() {
		if !l.predates(field, "since") {
			parts = append(parts, column{index: field.Index, print: l.printerOfField(field)})
		}
	}
	return func(b []byte, v reflect.Value) []byte {
		b = append(b, '[')
		for i, part := range parts {
			b = part.print(appendSpace(b, i), v.FieldByIndex(part.index))
		}
		return append(b, ']')
	}
}

// abridge replaces a long text, such as a table of damage, by its hash.
func abridge(text []byte) []byte {
	const maxBytes = 64
	if len(text) <= maxBytes {
		return text
	}
	return fmt.Appendf(text[:0], "(hash %016x)", xxh3.Hash(text))
}
