package defs

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
)

// Definition is a unit, weapon, feature, movement class, side or armour group, key by key. Its text
// is safe to print.
type Definition struct {
	Kind    string  `json:"kind"`
	Name    string  `json:"name"`
	File    string  `json:"file"` // a decoded game has no files or lines
	Line    int     `json:"line"`
	Summary string  `json:"summary,omitempty"` // what a unit's or a weapon's keys add up to
	Values  []Value `json:"values"`            // by key
}

// Value is one key of a [Definition], written or not.
type Value struct {
	Key     string `json:"key"`
	Value   string `json:"value"`   // as it was understood, in the file's units; "" if it is not read
	Written string `json:"written"` // "" for a default
	Read    bool   `json:"read"`
	File    string `json:"file"` // "" for a default
	Line    int    `json:"line"`
}

// Show returns the definitions of any kind that have a name. It leaves out defaults that are zero.
func (g *Game) Show(name string) (found []Definition) {
	c := newCompiler(g.sources, g.Rules, nil)
	c.reads = &reading{values: map[*tdf.Section][]Value{}, rules: c.rules}
	if _, err := c.compile(); err != nil {
		return nil // it has compiled before
	}
	for t, kind := range tableKinds {
		s := tdf.Find(g.sources.Tables[t], tdf.Canonical(name))
		if s == nil || Table(t) == MenuTable {
			continue
		}
		values := c.reads.valuesOf(s, "", Table(t) == ArmorTable)
		if menu := tdf.Find(g.sources.Tables[MenuTable], s.Name); menu != nil && Table(t) == UnitTable {
			values = append(values, c.reads.valuesOf(menu, "", true)...)
		}
		found = append(found, Definition{kind.name, s.Name, s.File, s.Line, g.summary(Table(t), s.Name), values})
	}
	return found
}

func (g *Game) summary(t Table, name string) string {
	switch t {
	case UnitTable:
		u := g.Unit(name)
		return fmt.Sprintf("It %s, on %d by %d cells%s.", u.gait(), u.Class.FootprintX, u.Class.FootprintZ, u.trade())
	case WeaponTable:
		w := g.Weapon(name)
		launchers := [...]string{
			NoLauncher: "It never fires", Turret: "It is aimed by a turret", Vertical: "It is launched straight up",
			Hull: "It is aimed by turning the unit", Bay: "It is dropped",
		}
		flights := [...]string{
			Straight: "fly straight", Propelled: "have a motor", Ballistic: "fly in an arc", Falling: "fall",
			Instant: "hit at once",
		}
		return launchers[w.Launcher] + ", and its shots " + flights[w.Flight] + "."
	}
	return ""
}

func (u *Unit) gait() string {
	switch {
	case !u.Mobile:
		return "is a structure"
	case u.CanFly:
		return "flies"
	case u.CanHover:
		return "hovers"
	case u.Floater || u.Class.MinWaterDepth > 0:
		return "floats"
	}
	return "goes on the ground"
}

func (u *Unit) trade() string {
	switch {
	case u.Factory:
		return ", and is a factory"
	case u.Builder:
		return ", and builds where it is told to"
	}
	return ""
}

// Names returns the names that [Game.Show] knows.
func (g *Game) Names() (names []string) {
	for _, sections := range g.sources.Tables {
		for _, s := range sections {
			names = append(names, s.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// reading collects what the compiler makes of each key. A nil one discards everything.
type reading struct {
	values map[*tdf.Section][]Value
	rules  *Ruleset
}

func (r *reading) note(s *tdf.Section, key, understood string) {
	if r != nil && r.rules.reads(key) {
		r.values[s] = append(r.values[s], Value{Key: key, Value: understood, Read: true})
	}
}

// noteNumber takes a value that has been multiplied by mul÷div.
func (r *reading) noteNumber(s *tdf.Section, key string, value, mul, div int64) {
	if r == nil {
		return
	}
	understood := strconv.FormatInt(value, 10)
	if mul != div {
		understood = strings.TrimSuffix(fixed.Wide(fixed.MulDiv(value, div*fixed.One, mul)).String(), ".0")
	}
	// The text as written is the plainer, if it gives this very value.
	if written, clean := tdf.ParseNumber(s.Value(key)); clean && mul >= fixed.One && value > 1 &&
		written.Scale(mul, div) == value {
		understood = s.Value(key)
	}
	r.note(s, key, understood)
}

// valuesOf lists the keys of a section and of those within it. In a list, every key is read as it stands.
func (r *reading) valuesOf(s *tdf.Section, prefix string, isList bool) []Value {
	values := slices.Clone(r.values[s])
	slices.Reverse(values) // the last reading of a key counts
	for _, f := range s.Fields {
		values = append(values, Value{Key: f.Key, Read: isList})
	}
	// Keys that end in numbers go by those.
	slices.SortStableFunc(values, func(a, b Value) int {
		stemA, stemB := strings.TrimRight(a.Key, "0123456789"), strings.TrimRight(b.Key, "0123456789")
		return cmp.Or(strings.Compare(stemA, stemB), len(a.Key)-len(b.Key), strings.Compare(a.Key, b.Key))
	})
	values = slices.CompactFunc(values, func(a, b Value) bool { return a.Key == b.Key })
	values = slices.DeleteFunc(values, func(v Value) bool {
		return s.Field(v.Key) == nil && slices.Contains([]string{"", "0", "false"}, v.Value)
	})
	for i := range values {
		v := &values[i]
		if f := s.Field(v.Key); f != nil {
			v.Written, v.File, v.Line = tdf.Plain(f.Value), s.PlaceOf(f).File, f.Line
		}
		if isList {
			v.Value = v.Written
		}
		v.Key, v.Value = tdf.Plain(prefix+v.Key), tdf.Plain(v.Value)
	}
	for _, child := range s.Sections {
		values = append(values, r.valuesOf(child, prefix+child.Name+".", false)...)
	}
	return values
}

// Lacks returns the parts that a unit type names and the game does not have, as in `model "tank"`.
func (g *Game) Lacks(u *Unit) (parts []string) {
	s := g.sources.Tables[UnitTable][u.Index]
	lack := func(part, key string, found bool) {
		if name := tdf.Canonical(s.Value(key)); name != "" && !found {
			parts = append(parts, part+" "+strconv.Quote(name))
		}
	}
	lack("model", "objectname", find(g.sources.Models, ModelName(s), nameOfModel) != nil)
	lack("script", "script", find(g.sources.Scripts, ScriptName(s), nameOfScript) != nil)
	class := tdf.Find(g.sources.Tables[ClassTable], tdf.Canonical(s.Value("movementclass")))
	lack("movement class", "movementclass", class != nil || !u.Mobile || u.CanFly)
	for _, slot := range slots {
		lack("weapon", slot.weapon, g.Weapon(tdf.Canonical(s.Value(slot.weapon))) != nil)
	}
	return parts
}
