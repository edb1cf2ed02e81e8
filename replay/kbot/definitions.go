package kbot

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// definitionsOf lists every value of a game's definitions. It goes by their structs, so
// that a new field is listed with no further work.
func definitionsOf(game *defs.Game) []replay.Definition {
	list, _ := lastDefinitions.get(game, func() ([]replay.Definition, error) { return listDefinitions(game), nil })
	return list
}

func listDefinitions(game *defs.Game) []replay.Definition {
	list := definitions{rules: game.Rules}
	list.addFields("modrules", "", reflect.ValueOf(game.Mod))
	for _, u := range game.Units {
		list.addFields("unit "+u.Name, "", reflect.ValueOf(*u))
	}
	for _, w := range game.Weapons {
		list.addFields("weapon "+w.Name, "", reflect.ValueOf(*w))
		list.add("weapon "+w.Name, "damageTo", list.damagesOf(w, game.Units))
	}
	for _, f := range game.Features {
		list.addFields("feature "+f.Name, "", reflect.ValueOf(*f))
	}
	for _, s := range game.Sides {
		list.addFields("side "+s.Name, "", reflect.ValueOf(s))
	}
	return list.values
}

// definitions lists values as the builds of a revision of the rules do.
type definitions struct {
	rules  int
	values []replay.Definition
}

func (list *definitions) add(name, key, text string) {
	list.values = append(list.values, replay.Definition{Name: name, Key: key, Value: abridge(text)})
}

func (list *definitions) addFields(name, prefix string, definition reflect.Value) {
	for field, value := range definition.Fields() {
		key := prefix + strings.ToLower(field.Name[:1]) + field.Name[1:]
		switch field.Name {
		case "Name", "Title", "Script": // the sources hold these as they are
		case "damageOf": // see damagesOf
		case "Class", "Body", "Gunnery":
			list.addFields(name, key+".", value)
		default:
			list.add(name, key, list.textOfField(field, value))
		}
	}
}

// damagesOf gives a weapon's damage to each unit type, or nothing if all take the default.
func (list *definitions) damagesOf(w *defs.Weapon, units []*defs.Unit) string {
	var parts []string
	for i := 0; w.OtherDamages != nil && i < len(units); i++ {
		parts = append(parts, strings.TrimSuffix(w.DamageFor(units[i]).String(), ".0"))
	}
	return "[" + strings.Join(parts, " ") + "]"
}

// predates reports whether the rules are older than the revision in a field's tag.
func (list *definitions) predates(field reflect.StructField, tag string) bool {
	revision, err := strconv.Atoi(field.Tag.Get(tag))
	return err == nil && list.rules < revision
}

func (list *definitions) textOfField(field reflect.StructField, v reflect.Value) string {
	if list.predates(field, "fractionSince") {
		return strconv.FormatInt(fixed.Wide(v.Int()).Floor(), 10)
	}
	return list.textOf(v)
}

// textOf gives a value as people read it. Another definition stands as its name.
func (list *definitions) textOf(v reflect.Value) string {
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
		return list.textOf(v.Elem())
	}
	var parts []string
	if v.Kind() == reflect.Struct {
		for field, value := range v.Fields() {
			if !list.predates(field, "since") {
				parts = append(parts, list.textOfField(field, value))
			}
		}
	} else {
		for i := range v.Len() {
			parts = append(parts, list.textOf(v.Index(i)))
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
