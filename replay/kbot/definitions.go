package kbot

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// lastDefinitions spares listing one game again for each of many replays.
var lastDefinitions struct {
	sync.Mutex
	game *defs.Game
	list definitions
}

// definitionsOf lists every value of a game's definitions. It goes by their structs, so
// that a new field is listed with no further work.
func definitionsOf(game *defs.Game) []replay.Definition {
	last := &lastDefinitions
	last.Lock()
	defer last.Unlock()
	if last.game == game {
		return last.list
	}
	var list definitions
	for _, u := range game.Units {
		list.addFields("unit "+u.Name, "", reflect.ValueOf(*u))
	}
	for _, w := range game.Weapons {
		list.addFields("weapon "+w.Name, "", reflect.ValueOf(*w))
	}
	for _, f := range game.Features {
		list.addFields("feature "+f.Name, "", reflect.ValueOf(*f))
	}
	for _, s := range game.Sides {
		list.addFields("side "+s.Name, "", reflect.ValueOf(s))
	}
	last.game, last.list = game, list
	return list
}

type definitions []replay.Definition

func (list *definitions) addFields(name, prefix string, definition reflect.Value) {
	for field, value := range definition.Fields() {
		key := prefix + strings.ToLower(field.Name[:1]) + field.Name[1:]
		switch field.Name {
		case "Name", "Title", "Script": // the sources hold these as they are
		case "Class":
			list.addFields(name, key+".", value)
		default:
			*list = append(*list, replay.Definition{Name: name, Key: key, Value: abridge(textOf(value))})
		}
	}
}

// textOf gives a value as people read it. Another definition stands as its name.
func textOf(v reflect.Value) string {
	switch v.Type() {
	case reflect.TypeFor[fixed.Num](), reflect.TypeFor[fixed.Wide]():
		return fixed.Wide(v.Int()).String()
	}
	switch {
	case v.CanInt():
		return strconv.FormatInt(v.Int(), 10)
	case v.CanUint():
		return strconv.FormatUint(v.Uint(), 10)
	case v.Kind() == reflect.Bool:
		return strconv.FormatBool(v.Bool())
	case v.Kind() == reflect.String:
		return v.String()
	case v.Kind() == reflect.Pointer && v.IsNil():
		return "none"
	case v.Kind() == reflect.Pointer && v.Elem().FieldByName("Name").IsValid():
		return v.Elem().FieldByName("Name").String()
	case v.Kind() == reflect.Pointer:
		return textOf(v.Elem())
	}
	var parts []string
	if v.Kind() == reflect.Struct {
		for i := range v.NumField() {
			parts = append(parts, textOf(v.Field(i)))
		}
	} else {
		for i := range v.Len() {
			parts = append(parts, textOf(v.Index(i)))
		}
	}
	return "[" + strings.Join(parts, " ") + "]"
}

// abridge replaces a long text, such as a table of damage, by its hash.
func abridge(text string) string {
	const maxBytes = 64
	if len(text) <= maxBytes {
		return text
	}
	return fmt.Sprintf("(hash %016x)", xxh3.HashString(text))
}
