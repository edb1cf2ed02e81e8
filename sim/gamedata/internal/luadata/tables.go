package luadata

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/lua"
)

// This file turns sections of text into Lua's tables, and back.

// tableOf turns a section into a table of strings. Names that count from 1 make a list.
func (s *sandbox) tableOf(section *tdf.Section) *lua.Table {
	table, entries := s.NewTable(), len(section.Fields)+len(section.Sections)
	table.At = section.Place
	keyOf := func(name string) lua.Value {
		const gaps = 32 // a unit's weapons need not fill their slots
		if n, ok := tdf.NumberAfter(name, ""); ok && name[0] != '0' && n <= entries+gaps {
			return float64(n)
		}
		return name
	}
	for _, field := range section.Fields {
		table.SetAt(keyOf(field.Key), field.Value, section.PlaceOf(&field))
	}
	for _, child := range section.Sections {
		table.Set(keyOf(child.Name), s.tableOf(child))
	}
	return table
}

// give puts the definitions of a kind in the result.
func (s *sandbox) give(kind Kind, definitions lua.Value) {
	if table, ok := definitions.(*lua.Table); ok {
		s.Tables[kind] = s.sectionOf("", table, s.Reading, 0).Sections
	}
}

// sectionOf leaves out functions. Keys ignore case, as in Recoil: of two that differ only in that,
// the one in lower case wins. A table's own entry wins over one that it inherits.
func (s *sandbox) sectionOf(name string, table *lua.Table, within tdf.Place, depth int) *tdf.Section {
	at := cmp.Or(table.At, within)
	section := &tdf.Section{Name: name, Place: at}
	if depth >= tdf.MaxDepth {
		s.Reading = at
		s.Refuse("tables nest more than %d deep, which is the limit; look for one that holds itself", tdf.MaxDepth)
	}
	scratch := &s.scratch[depth]
	if scratch.taken == nil || len(scratch.taken) > manyKeys {
		scratch.taken = map[string]bool{}
	}
	taken := scratch.taken
	clear(taken)
	section.Fields = scratch.fields[:0]
	for _, holder := range lineage(table) {
		for entry := range holder.Entries() {
			spelled, value := s.Describe(entry.Key), entry.Value
			lower := tdf.Lower(spelled)
			text, _ := value.(string)
			s.admit(at, len(lower)+len(text))
			if taken[lower] || lower != spelled && holder.Get(lower) != nil || lower == "__index" {
				continue
			}
			taken[lower] = true
			if inner, ok := value.(*lua.Table); ok {
				section.Sections = append(section.Sections, s.sectionOf(lower, inner, at, depth+1))
			} else if lua.TypeOf(value) != "function" {
				field := tdf.Field{Key: lower, Value: valueOf(value), File: entry.At.File, Line: entry.At.Line}
				section.Fields = append(section.Fields, field)
			}
		}
	}
	scratch.fields = section.Fields
	section.SortFields()
	return section
}

// sectionScratch is storage that sectionOf uses again for each table at one depth.
type sectionScratch struct {
	taken  map[string]bool
	fields []tdf.Field
}

// manyKeys is the size past which a map is not worth clearing for the next table, which is likely to be small.
const manyKeys = 200

// admit counts an entry that is given out. Tables may share their parts, so a few of them could otherwise make any
// number of entries.
func (s *sandbox) admit(at tdf.Place, bytes int) {
	s.Reading = at
	s.Allocate(bytes)
	s.entries++
	if s.entries > defs.MaxEntries {
		s.Refuse("the game has more than %d sections and keys, which is the limit", defs.MaxEntries)
	}
}

// lineage returns a table, and then those that it inherits from.
func lineage(table *lua.Table) (tables []*lua.Table) {
	for table != nil && len(tables) < tdf.MaxDepth {
		tables = append(tables, table)
		if table.Meta == nil {
			break
		}
		table, _ = table.Meta.Get("__index").(*lua.Table)
	}
	return tables
}

// valueOf gives a boolean, a number or a string as a text file would have it. A fraction is rounded to 32 bits, which
// is all that Recoil's Lua has.
func valueOf(value lua.Value) string {
	switch v := value.(type) {
	case string:
		if !strings.ContainsFunc(v, unicode.IsSpace) {
			return v
		}
		return strings.Join(strings.Fields(v), " ")
	case float64:
		const largest = 1e15 // past every range, so it stands for infinity
		n := min(max(v, -largest), largest)
		if n == math.Trunc(n) {
			return strconv.FormatInt(int64(n), 10)
		}
		return strconv.FormatFloat(float64(float32(n)), 'f', -1, 32)
	}
	if lua.Truth(value) {
		return "1"
	}
	return "0"
}
