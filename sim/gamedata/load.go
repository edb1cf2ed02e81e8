// Package gamedata loads a Total Annihilation style game from its files, and reads or generates maps.
//
// [Load] reads game folders and archives, and [Builtin] gives the game that ships with the package.
// Loading resolves the files into canonical sources, which package defs compiles into a [defs.Game].
package gamedata

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/vfs"
)

// Named returns a layer whose files are called name/path in warnings and errors.
func Named(name string, layer fs.FS) fs.FS { return vfs.Layer{FS: layer, Name: name} }

// Load reads a game. Each layer is a game folder, in which loose files take
// precedence over .gp3, .ccx, .ufo and .hpi archives, in that order. Later
// layers win, both for a file and for a definition.
//
// A dangling reference or a damaged file is one of the game's Warnings, and the
// rest loads. It is an error to have no units, an archive whose directory cannot
// be read, or more of anything than its limit.
//
// A game with modinfo.lua or modinfo.tdf at its top is read in the Spring dialect,
// and its definitions may be in Lua. If their processing fails, the error is a [*LuaError].
func Load(layers ...fs.FS) (*defs.Game, error) { return LoadContext(context.Background(), layers...) }

// gameFolders are the folders at the top of a game that its definitions come from.
var gameFolders = []string{"units", "weapons", "features", "gamedata", "download", "scripts", "objects3d"}

// LoadContext is [Load], which gives up with the error of ctx once that has ended.
func LoadContext(ctx context.Context, layers ...fs.FS) (*defs.Game, error) {
	f, err := openFiles(ctx, layers, gameFolders...)
	if err != nil {
		return nil, err
	}
	s := f.resolve()
	if f.stopped() {
		return nil, f.err
	}
	if len(s.Tables[defs.UnitTable]) == 0 {
		return nil, f.noUnits(layers[0])
	}
	game, err := defs.Compile(s, f.Log)
	if err == nil && f.luaError != nil {
		f.luaError.Game = game
		return nil, f.luaError
	}
	return game, err
}

func (f *files) noUnits(first fs.FS) error {
	where, why := "", "want a game folder or archive that holds units/*.fbi"
	if named, ok := first.(vfs.Layer); ok {
		where = named.Name + ": "
	}
	if list := f.Finish(); len(list) > 0 {
		first := max(slices.IndexFunc(list, func(w defs.Warning) bool { return w.Damaged }), 0)
		why = list[first].String()
	}
	return fmt.Errorf("%sfound no units; %s", where, why)
}

func (f *files) resolve() *defs.Sources {
	s := f.definitions()
	f.scripts(s)
	f.models(s)
	f.findSymbols(s.Scripts)
	f.warnOfUnrunLua(s)
	return s
}

// definitions reads all of a game but its scripts and models.
func (f *files) definitions() *defs.Sources {
	s := &defs.Sources{}
	if f.spring {
		s.Profile = cob.Spring
	}
	sideData := f.parse(f.Find("gamedata/sidedata.tdf"))
	s.Tables[defs.UnitTable] = f.define("unit", f.Below("units", ".fbi"), f.unitIn)
	s.Tables[defs.WeaponTable] = f.define("weapon", f.Below("weapons", ".tdf"), (*tdf.Section).Children)
	s.Tables[defs.FeatureTable] = f.define("feature", f.Below("features", ".tdf"), (*tdf.Section).Children)
	s.Tables[defs.ClassTable] = f.numberedSections("movement class", f.parse(f.Find("gamedata/moveinfo.tdf")), "class")
	s.Tables[defs.SideTable] = f.numberedSections("side", sideData, "side")
	s.Tables[defs.MenuTable] = f.menus(sideData.Child("canbuild"), f.byPath("download", ".tdf"), f.unitsForMenus(s))
	s.Tables[defs.ArmorTable] = f.armorGroups()
	if file := f.Find("gamedata/modrules.tdf"); f.spring && file != nil {
		s.Tables[defs.RuleTable] = f.define("rule", []*vfs.File{file}, (*tdf.Section).Children)
	}
	if f.spring && f.hasLuaData() {
		f.runLua(s)
	} else if lua := f.firstLuaDefinition(); lua != nil {
		f.Warn(tdf.Place{File: lua.Name}, "Lua is read only in a Spring mod, which has modinfo.lua at its top")
	}
	if err := s.CheckCounts(); err != nil { // before scripts and models take their time
		f.fail("%w", err)
	}
	return s
}

// unitsForMenus returns the units that a menu may name, or nil for any, if Lua has yet to add its own.
func (f *files) unitsForMenus(s *defs.Sources) []*tdf.Section {
	if f.spring && f.hasLuaData() {
		return nil
	}
	return s.Tables[defs.UnitTable]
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
			f.Warn(tdf.Place{File: file.Name}, "the file defines no %s", kind)
		}
		if f.spring {
			lastFirst(root)
		}
		for _, s := range pick(root) {
			all = append(all, ranked{s, file.Rank})
			f.fileOf[s] = file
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
		s.Name = tdf.Canonical(s.Name)
	}
	slices.SortStableFunc(all, func(a, b ranked) int { return strings.Compare(a.Name, b.Name) })
	var kept ranked
	for _, s := range all {
		switch {
		case !tdf.ValidName(s.Name):
			f.Warn(s.Place, "ignoring a %s whose name, %.40q, does not have 1 to %d bytes",
				kind, s.Name, tdf.MaxNameBytes)
		case kept.Section == nil || kept.Name != s.Name:
			sortChildren(s.Section)
			kept, table = s, append(table, s.Section)
		case kept.rank == s.rank: // across layers and archives, replacing is the point
			f.Warn(s.Place, "%s %q is already defined at %s:%d; ignoring this one",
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
			f.Warn(other.Place, "ignoring [%.40s]: a unit file holds one [UNITINFO] section",
				other.Name)
		}
	}
	if unit == nil {
		return nil
	}
	unit.Name = strings.TrimSuffix(tdf.Canonical(path.Base(unit.File)), ".fbi")
	switch stated := tdf.Canonical(unit.Value("unitname")); {
	case f.spring && stated != "" && stated != unit.Name:
		f.Warn(unit.At("unitname"), "Spring names a unit after its file, so this one is %q, not %.128q",
			unit.Name, stated)
	case f.spring:
	case stated != "":
		unit.Name = stated
	default:
		f.Warn(unit.At("unitname"), "the unit has no UnitName; calling it %q", unit.Name)
	}
	return []*tdf.Section{unit}
}

// numberedSections gathers sections such as [CLASS0] and [CLASS1].
func (f *files) numberedSections(kind string, root *tdf.Section, prefix string) []*tdf.Section {
	return f.byNameKey(kind, root.NumberedChildren(prefix))
}

// byNameKey gathers sections under the names that their Name keys give. Nested
// sections, which lay out a side's screen, are left behind.
func (f *files) byNameKey(kind string, sections []*tdf.Section) []*tdf.Section {
	var renamed []*tdf.Section
	for _, s := range sections {
		kept := &tdf.Section{Name: s.Value("name"), Fields: s.Fields, Place: s.Place}
		if depth := s.Child("depthmodparams"); depth != nil { // the other nested sections are only for show
			kept.Sections = []*tdf.Section{depth}
		}
		renamed = append(renamed, kept)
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
