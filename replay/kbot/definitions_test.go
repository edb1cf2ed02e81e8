package kbot

import (
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/gamedata"
)

func TestDefinitionsAreListedAsByThePlainTwin(t *testing.T) {
	for _, load := range []func() (*defs.Game, error){gamedata.Builtin, gamedata.BuiltinSpring} {
		loaded, err := load()
		if err != nil {
			t.Fatal(err)
		}
		for rules := 1; rules <= defs.LatestRevision; rules++ {
			game, err := defs.DecodeUnder(rules, loaded.Encode())
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(listPlainly(game), slices.Collect(listDefinitions(game).All())); diff != "" {
				t.Errorf("revision %d (-want +got):\n%s", rules, diff)
			}
		}
	}
}

// openFormat2 starts the match of a file that release 66f3e87 recorded.
func openFormat2(t *testing.T, name string) (*replay.Header, *Engine) {
	t.Helper()
	r, err := replay.Open(filepath.Join("..", "..", "testdata", "released", "66f3e87", name))
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	e, err := Open(r.Header())
	if err != nil {
		t.Fatal(err)
	}
	return r.Header(), e
}

// [replay.DiffDefinitions] is several times slower on a list in another order.
func TestReleasedDefinitionsKeepTheirOrder(t *testing.T) {
	h, e := openFormat2(t, "spring.rep")
	rest := slices.Collect(replay.DefinitionsOf(e).All())
	for d := range h.Definitions.All() {
		i := slices.Index(rest, d)
		if i < 0 {
			t.Fatalf("%v is missing or has moved", d)
		}
		rest = rest[i+1:]
	}
}

func listPlainly(game *defs.Game) []replay.Definition {
	list := plainLister{rules: game.Rules, units: game.Units}
	list.addFields("modrules", "", reflect.ValueOf(game.Mod))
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
	return list.values
}

// plainLister is the twin of lister that asks each value for its type.
type plainLister struct {
	rules  int
	units  []*defs.Unit
	values []replay.Definition
}

func (list *plainLister) add(name, key, text string) {
	list.values = append(list.values, replay.Definition{Name: name, Key: key, Value: string(abridge([]byte(text)))})
}

func (list *plainLister) addFields(name, prefix string, definition reflect.Value) {
	for field, value := range definition.Fields() {
		key := prefix + strings.ToLower(field.Name[:1]) + field.Name[1:]
		switch field.Name {
		case "Name", "Title", "Script": // the sources hold these as they are
		case "damageOf":
			w := definition.Interface().(defs.Weapon)
			list.add(name, "damageTo", list.damagesOf(&w, list.units))
		case "Class", "Body", "Gunnery":
			list.addFields(name, key+".", value)
		default:
			list.add(name, key, list.textOfField(field, value))
		}
	}
}

// damagesOf gives a weapon's damage to each unit type, or nothing if all take the default.
func (list *plainLister) damagesOf(w *defs.Weapon, units []*defs.Unit) string {
	var parts []string
	for i := 0; w.OtherDamages != nil && i < len(units); i++ {
		parts = append(parts, strings.TrimSuffix(w.DamageFor(units[i]).String(), ".0"))
	}
	return "[" + strings.Join(parts, " ") + "]"
}

// predates reports whether the rules are older than the revision in a field's tag.
func (list *plainLister) predates(field reflect.StructField, tag string) bool {
	revision, err := strconv.Atoi(field.Tag.Get(tag))
	return err == nil && list.rules < revision
}

func (list *plainLister) textOfField(field reflect.StructField, v reflect.Value) string {
	if list.predates(field, "fractionSince") {
		return strconv.FormatInt(fixed.Wide(v.Int()).Floor(), 10)
	}
	return list.textOf(v)
}

// textOf gives a value as people read it. Another definition stands as its name.
func (list *plainLister) textOf(v reflect.Value) string {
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
