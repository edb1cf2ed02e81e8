package gamedata

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/tdf"
	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/vfs"
	"github.com/kbot-replay/kbot-replay/sim/internal/revision"
)

// Load reads a game. Each layer is a game folder, in which loose files take
// precedence over .gp3, .ccx, .ufo and .hpi archives, in that order. Later
// layers win, both for a file and for a definition.
//
// A dangling reference or a damaged file is one of the game's Warnings, and the
// rest loads. It is an error to have no units, an archive whose directory cannot
// be read, or more of anything than its limit.
//
// A game with modinfo.lua or modinfo.tdf at its top is read in the Spring dialect,
// and its definitions may be in Lua.
func Load(layers ...fs.FS) (*Game, error) { return LoadContext(context.Background(), layers...) }

// gameFolders are the folders at the top of a game that its definitions come from.
var gameFolders = []string{"units", "weapons", "features", "gamedata", "download", "scripts", "objects3d"}

// LoadContext is [Load], which gives up with the error of ctx once that has ended.
func LoadContext(ctx context.Context, layers ...fs.FS) (*Game, error) {
	f, err := openFiles(ctx, layers, gameFolders...)
	if err != nil {
		return nil, err
	}
	s := f.resolve()
	if f.stopped() {
		return nil, f.err
	}
	if len(s.tables[units]) == 0 {
		return nil, f.noUnits(layers[0])
	}
	if err := checkSize(len(s.encode())); err != nil {
		return nil, err
	}
	game, err := newCompiler(s, revision.Latest, f.warnings).compile()
	if err != nil {
		return nil, err
	}
	game.Warnings = f.finish()
	return game, nil
}

func (f *files) noUnits(first fs.FS) error {
	where, why := "", "want a game folder or archive that holds units/*.fbi"
	if named, ok := first.(vfs.Named); ok {
		where = named.Name + ": "
	}
	if list := f.finish(); len(list) > 0 {
		first := max(slices.IndexFunc(list, func(w Warning) bool { return w.Damaged }), 0)
		why = list[first].String()
	}
	return fmt.Errorf("%sfound no units; %s", where, why)
}

func (f *files) resolve() *sources {
	s := &sources{}
	if f.spring {
		s.profile = cob.Spring
	}
	sideData := f.parse(f.Find("gamedata/sidedata.tdf"))
	s.tables[units] = f.define("unit", f.Below("units", ".fbi"), f.unitIn)
	s.tables[weapons] = f.define("weapon", f.Below("weapons", ".tdf"), (*tdf.Section).Children)
	s.tables[features] = f.define("feature", f.Below("features", ".tdf"), (*tdf.Section).Children)
	s.tables[classes] = f.numberedSections("movement class", f.parse(f.Find("gamedata/moveinfo.tdf")), "class")
	s.tables[sides] = f.numberedSections("side", sideData, "side")
	s.tables[menus] = f.menus(sideData.Child("canbuild"), f.byPath("download", ".tdf"), f.unitsForMenus(s))
	s.tables[armor] = f.armorGroups()
	if f.spring && f.hasLuaData() {
		f.runLua(s)
	} else if lua := f.firstLuaDefinition(); lua != nil {
		f.warn(place{file: lua.Name}, "Lua is read only in a Spring mod, which has modinfo.lua at its top")
	}
	if err := s.checkCounts(); err != nil { // before scripts and models take their time
		f.fail("%w", err)
	}
	f.assets(s)
	f.warnOfUnrunLua(s)
	return s
}

// unitsForMenus returns the units that a menu may name, or nil for any, if Lua has yet to add its own.
func (f *files) unitsForMenus(s *sources) []*tdf.Section {
	if f.spring && f.hasLuaData() {
		return nil
	}
	return s.tables[units]
}

// define gathers the definitions that pick finds in each of a list of files. Of
// several with one name the first stays, or in Spring the last by path.
func (f *files) define(kind string, list []*vfs.File, pick func(root *tdf.Section) []*tdf.Section) []*tdf.Section {
	if f.spring {
		slices.SortFunc(list, func(a, b *vfs.File) int {
			return cmp.Or(a.Rank-b.Rank, strings.Compare(b.Path, a.Path))
		})
	}
	var all []ranked
	for _, file := range list {
		root := f.parse(file)
		if root != nil && len(root.Sections) == 0 && !file.Hides { // an empty file is how a layer removes one
			f.warn(place{file: file.Name}, "the file defines no %s", kind)
		}
		if f.spring {
			lastFirst(root)
		}
		for _, s := range pick(root) {
			all = append(all, ranked{s, file.Rank})
			f.rankOf[s] = file.Rank
		}
	}
	return f.distinct(kind, all)
}

// lastFirst reverses the sections at every depth, so that of several with one name the last is found.
func lastFirst(s *tdf.Section) {
	slices.Reverse(s.Children())
	for _, child := range s.Children() {
		lastFirst(child)
	}
}

// ranked is a definition with the precedence of its folder or archive.
type ranked struct {
	*tdf.Section
	rank int
}

func unranked(sections []*tdf.Section) []ranked {
	all := make([]ranked, len(sections))
	for i, s := range sections {
		all[i].Section = s
	}
	return all
}

func (f *files) distinct(kind string, all []ranked) (table []*tdf.Section) {
	for _, s := range all {
		s.Name = canonical(s.Name)
	}
	slices.SortStableFunc(all, func(a, b ranked) int { return strings.Compare(a.Name, b.Name) })
	var kept ranked
	for _, s := range all {
		switch {
		case !validName(s.Name):
			f.warn(place{s.File, s.Line}, "ignoring a %s whose name, %.40q, does not have 1 to %d bytes",
				kind, s.Name, maxNameBytes)
		case kept.Section == nil || kept.Name != s.Name:
			sortChildren(s.Section)
			kept, table = s, append(table, s.Section)
		case kept.rank == s.rank: // across layers and archives, replacing is the point
			f.warn(place{s.File, s.Line}, "%s %q is already defined at %s:%d; ignoring this one",
				kind, s.Name, kept.File, kept.Line)
		}
	}
	return table
}

// sortChildren orders nested sections by name. Of several with one name only
// the first can be found, so only that stays.
func sortChildren(s *tdf.Section) {
	slices.SortStableFunc(s.Sections, byName)
	s.Sections = slices.CompactFunc(s.Sections, func(a, b *tdf.Section) bool { return a.Name == b.Name })
	for _, child := range s.Sections {
		sortChildren(child)
	}
}

func byName(a, b *tdf.Section) int { return strings.Compare(a.Name, b.Name) }

// unitIn returns the unit that an FBI file defines, named by its UnitName, or in Spring by the file.
func (f *files) unitIn(root *tdf.Section) []*tdf.Section {
	unit := root.Child("unitinfo")
	for _, other := range root.Children() {
		if other != unit {
			f.warn(place{other.File, other.Line}, "ignoring [%.40s]: a unit file holds one [UNITINFO] section",
				other.Name)
		}
	}
	if unit == nil {
		return nil
	}
	unit.Name = strings.TrimSuffix(canonical(path.Base(unit.File)), ".fbi")
	switch stated := canonical(unit.Value("unitname")); {
	case f.spring && stated != "" && stated != unit.Name:
		f.warn(at(unit, "unitname"), "Spring names a unit after its file, so this one is %q, not %.128q",
			unit.Name, stated)
	case f.spring:
	case stated != "":
		unit.Name = stated
	default:
		f.warn(at(unit, "unitname"), "the unit has no UnitName; calling it %q", unit.Name)
	}
	return []*tdf.Section{unit}
}

// number returns N if name is prefix followed by N.
func number(name, prefix string) (int, bool) {
	digits, ok := strings.CutPrefix(name, prefix)
	n, err := strconv.ParseUint(digits, 10, 30)
	return int(n), ok && err == nil
}

// inOrder returns the items whose name is prefix and a number, by that number.
func inOrder[T any](items []T, prefix string, nameOf func(T) string) []T {
	items = slices.DeleteFunc(slices.Clone(items), func(item T) bool {
		_, ok := number(nameOf(item), prefix)
		return !ok
	})
	slices.SortStableFunc(items, func(a, b T) int {
		i, _ := number(nameOf(a), prefix)
		j, _ := number(nameOf(b), prefix)
		return cmp.Compare(i, j)
	})
	return items
}

func sectionName(s *tdf.Section) string { return s.Name }
func fieldKey(f tdf.Field) string       { return f.Key }

// numberedSections gathers sections such as [CLASS0] and [CLASS1].
func (f *files) numberedSections(kind string, root *tdf.Section, prefix string) []*tdf.Section {
	return f.byNameKey(kind, inOrder(root.Children(), prefix, sectionName))
}

// byNameKey gathers sections under the names that their Name keys give. Nested
// sections, which lay out a side's screen, are left behind.
func (f *files) byNameKey(kind string, sections []*tdf.Section) []*tdf.Section {
	var renamed []*tdf.Section
	for _, s := range sections {
		renamed = append(renamed, &tdf.Section{Name: s.Value("name"), Fields: s.Fields, File: s.File, Line: s.Line})
	}
	return f.distinct(kind, unranked(renamed))
}

// byPath lists files in an order that packing them into archives cannot change.
func (f *files) byPath(folder, extension string) []*vfs.File {
	list := f.Below(folder, extension)
	slices.SortFunc(list, func(a, b *vfs.File) int { return strings.Compare(a.Path, b.Path) })
	return list
}

// armorMember is the value of every key of an armour group.
const armorMember = "member"

// armorGroups reads armor.txt, in which only the keys mean anything.
func (f *files) armorGroups() []*tdf.Section {
	file := f.Find("armor.txt")
	if file == nil {
		return nil
	}
	table := f.define("armour group", []*vfs.File{file}, (*tdf.Section).Children)
	for _, group := range table {
		for i := range group.Fields {
			group.Fields[i].Value = armorMember
		}
	}
	return table
}
