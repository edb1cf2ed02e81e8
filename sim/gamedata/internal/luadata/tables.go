package luadata

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
)

// origin says where a table and its entries were written.
type origin struct {
	site
	keys     int64                // how many have been added
	assigned map[string]tdf.Place // by key, in lower case
}

func (s *Sandbox) originOf(table *lua.LTable) *origin {
	if s.origins[table] == nil {
		s.origins[table] = new(origin)
	}
	return s.origins[table]
}

func (o *origin) assign(key lua.LValue, at tdf.Place) {
	const longestKey = 128
	if name, ok := key.(lua.LString); ok && len(name) <= longestKey {
		if o.assigned == nil {
			o.assigned = map[string]tdf.Place{}
		}
		o.assigned[tdf.Lower(string(name))] = at
	}
}

func (o *origin) placeOf(key string) tdf.Place {
	return cmp.Or(o.assigned[key], tdf.Place{File: o.File, Line: cmp.Or(o.lines[key], o.Line)})
}

// pairs yields a table's entries in the order of Lua's next, which is the same on every run.
func pairs(table *lua.LTable) iter.Seq2[lua.LValue, lua.LValue] {
	return func(yield func(key, value lua.LValue) bool) {
		for key, value := table.Next(lua.LNil); key != lua.LNil && yield(key, value); {
			key, value = table.Next(key)
		}
	}
}

// tableOf turns a section into a table of strings. Names that count from 1 make a list.
func (s *Sandbox) tableOf(section *tdf.Section) *lua.LTable {
	table, entries := s.state.CreateTable(0, len(section.Fields)), len(section.Fields)+len(section.Sections)
	from := &origin{site: site{Place: section.Place}}
	s.origins[table] = from
	keyOf := func(name string) lua.LValue {
		const gaps = 32 // a unit's weapons need not fill their slots
		if n, err := strconv.Atoi(name); err == nil && n >= 1 && n <= entries+gaps && strconv.Itoa(n) == name {
			return lua.LNumber(n)
		}
		return lua.LString(name)
	}
	for _, field := range section.Fields {
		table.RawSet(keyOf(field.Key), lua.LString(field.Value))
		from.assign(lua.LString(field.Key), section.PlaceOf(&field))
	}
	for _, child := range section.Sections {
		table.RawSet(keyOf(child.Name), s.tableOf(child))
	}
	return table
}

func nameInDefs(kind string) string { return tdf.Lower(kind) + "Defs" }

// Sections returns the definitions of a kind. The items of a list are named 1, 2 and so on.
func (s *Sandbox) Sections(kind string) []*tdf.Section {
	table, ok := s.defs.RawGetString(nameInDefs(kind)).(*lua.LTable)
	if !ok {
		return nil
	}
	return s.sectionOf("", table, s.reading, 0).Sections
}

// sectionOf leaves out functions. Keys ignore case, as in Recoil: of two that differ only in that,
// the one in lower case wins. A table's own entry wins over one that it inherits.
func (s *Sandbox) sectionOf(name string, table *lua.LTable, within tdf.Place, depth int) *tdf.Section {
	at := cmp.Or(s.originOf(table).Place, within)
	section := &tdf.Section{Name: name, Place: at}
	if depth >= tdf.MaxDepth {
		s.stop(fmt.Errorf("%s:%d: tables nest more than %d deep, which is the limit; look for one that holds itself",
			at.File, at.Line, tdf.MaxDepth))
	}
	taken := map[string]bool{}
	for _, holder := range lineage(table) {
		for key, value := range pairs(holder) {
			lower := tdf.Lower(textOf(key))
			if !s.admit(at, len(lower)+len(lua.LVAsString(value))) {
				return section
			}
			if taken[lower] || lower != textOf(key) && holder.RawGetString(lower) != lua.LNil || lower == "__index" {
				continue
			}
			taken[lower] = true
			written := s.originOf(holder).placeOf(lower)
			if inner, ok := value.(*lua.LTable); ok {
				section.Sections = append(section.Sections, s.sectionOf(lower, inner, at, depth+1))
			} else if isPlain(value) {
				field := tdf.Field{Key: lower, Value: valueOf(value), File: written.File, Line: written.Line}
				section.Fields = append(section.Fields, field)
			}
		}
	}
	section.SortFields()
	return section
}

// admit counts an entry that is given out, and reports whether to go on. Tables may share their parts,
// so a few of them could otherwise make any number of entries.
func (s *Sandbox) admit(at tdf.Place, bytes int) bool {
	s.reading = at
	s.allocate(int64(bytes))
	s.entries++
	if s.entries > defs.MaxEntries {
		s.refuse("the game has more than %d sections and keys, which is the limit", defs.MaxEntries)
	}
	return s.failure == nil
}

// lineage returns a table, and then those that it inherits from.
func lineage(table *lua.LTable) (tables []*lua.LTable) {
	for table != nil && len(tables) < tdf.MaxDepth {
		tables = append(tables, table)
		inherit, ok := table.Metatable.(*lua.LTable)
		if !ok {
			break
		}
		table, _ = inherit.RawGetString("__index").(*lua.LTable)
	}
	return tables
}

func isPlain(value lua.LValue) bool { return value.Type() <= lua.LTString }

// textOf is tostring without addresses.
func textOf(value lua.LValue) string {
	if isPlain(value) {
		return value.String()
	}
	return value.Type().String()
}

// valueOf gives a value as a text file would have it. A fraction is rounded to 32 bits, which is
// all that Recoil's Lua has. That also drops the last bits of pow, exp and the like, on which
// processors differ.
func valueOf(value lua.LValue) string {
	switch v := value.(type) {
	case lua.LBool:
		if v {
			return "1"
		}
		return "0"
	case lua.LNumber:
		const largest = 1e15 // past every range, so it stands for infinity
		n := min(max(float64(v), -largest), largest)
		if n == math.Trunc(n) {
			return strconv.FormatInt(int64(n), 10)
		}
		return strconv.FormatFloat(float64(float32(n)), 'f', -1, 32)
	}
	return strings.Join(strings.Fields(value.String()), " ")
}
