package gamedata

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/luadata"
	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/vfs"
)

// This file takes a Spring mod's definitions through its Lua files. What comes out has the form of
// the text files, so nothing later can tell which it came from, and no replay holds any Lua.

// LuaError is the error of loading a Spring mod in which a Lua file that makes or edits whole tables of definitions
// has failed, such as gamedata/unitdefs_post.lua. Any of the mod's numbers may then be wrong. Find it with [errors.As].
type LuaError struct {
	Cause defs.Warning // the first such failure
	Game  *defs.Game   // as far as the files got, for a caller that wants it anyway
}

func (e *LuaError) Error() string { return e.Cause.String() + "; the game's numbers would be wrong" }

// luaKinds are the kinds of definition that have a folder, in the order in which Recoil gathers them.
var luaKinds = []struct {
	table  defs.Table
	kind   luadata.Kind
	folder string
}{
	{defs.UnitTable, luadata.Unit, "units"},
	{defs.FeatureTable, luadata.Feature, "features"},
	{defs.WeaponTable, luadata.Weapon, "weapons"},
}

// hasLuaData reports whether any file could define something in Lua.
func (f *files) hasLuaData() bool {
	return len(f.Below("gamedata", ".lua")) > 0 || f.firstLuaDefinition() != nil
}

func (f *files) firstLuaDefinition() *vfs.File {
	for _, kind := range luaKinds {
		if found := f.Below(kind.folder, ".lua"); len(found) > 0 {
			return found[0]
		}
	}
	return nil
}

// runLua replaces the tables that the text files gave with what the Lua files make of them.
func (f *files) runLua(s *defs.Sources) {
	for _, unit := range s.Tables[defs.UnitTable] {
		nest(unit, tdf.Find(s.Tables[defs.MenuTable], unit.Name))
	}
	copyInEach(s.Tables[defs.SideTable], "startunit", "commander")
	sources := map[luadata.Kind][]luadata.Source{
		luadata.Armor: textSources(s.Tables[defs.ArmorTable]), luadata.Move: textSources(s.Tables[defs.ClassTable]),
		luadata.Side: textSources(s.Tables[defs.SideTable]), luadata.Rule: textSources(s.Tables[defs.RuleTable]),
	}
	for _, kind := range luaKinds {
		sources[kind.kind] = f.luaSources(s.Tables[kind.table], kind.folder)
	}
	result, err := luadata.Run(f.ctx, &luaFiles{files: f, trees: map[string]*vfs.Tree{}}, sources)
	if err != nil {
		f.fail("%w", err)
		return
	}
	for _, p := range result.Problems {
		f.Add(p.Place, p.Severity != luadata.Minor, p.Message)
		if p.Severity == luadata.Fatal && f.luaError == nil {
			cause := defs.Warning{File: p.File, Line: p.Line, Message: tdf.Plain(p.Message), Damaged: true}
			f.luaError = &LuaError{Cause: cause}
		}
	}
	f.takeDefinitions(s, result.Tables)
	s.Tables[defs.ArmorTable] = f.distinct("armour group", unranked(armorGroupsOf(result.Tables[luadata.Armor])))
	s.Tables[defs.ClassTable] = f.byNameKey("movement class", result.Tables[luadata.Move])
	s.Tables[defs.SideTable] = f.byNameKey("side", result.Tables[luadata.Side])
	s.Tables[defs.RuleTable] = f.distinct("rule", unranked(result.Tables[luadata.Rule]))
	copyInEach(s.Tables[defs.SideTable], "commander", "startunit")
}

// copyInEach is copyKey within each of some sections.
func copyInEach(sections []*tdf.Section, name, key string) {
	for _, section := range sections {
		copyKey(section, name, section, key)
		section.SortFields()
	}
}

func textSources(texts []*tdf.Section) (sources []luadata.Source) {
	for _, section := range texts {
		sources = append(sources, luadata.Source{Text: section})
	}
	return sources
}

// luaSources lists the definitions of text files and the Lua files of a folder, those that win last.
func (f *files) luaSources(texts []*tdf.Section, folder string) (sources []luadata.Source) {
	type rankedSource struct {
		luadata.Source
		rank int
	}
	var all []rankedSource
	for _, section := range texts {
		file := f.fileOf[section]
		all = append(all, rankedSource{luadata.Source{Text: section, Path: file.Path}, file.Rank})
	}
	for _, file := range f.byPath(folder, ".lua") {
		if _, data, err := f.readLua(f.Tree, file); err != nil || len(data) > 0 { // an empty file removes one
			all = append(all, rankedSource{luadata.Source{Path: file.Path}, file.Rank})
		}
	}
	slices.SortStableFunc(all, func(a, b rankedSource) int { return b.rank - a.rank })
	for _, source := range all {
		sources = append(sources, source.Source)
	}
	return sources
}

// takeDefinitions gives the weapons and features that a unit defines inside itself to the game.
func (f *files) takeDefinitions(s *defs.Sources, tables map[luadata.Kind][]*tdf.Section) {
	unitList := f.distinct("unit", unranked(tables[luadata.Unit]))
	weaponList, featureList := tables[luadata.Weapon], tables[luadata.Feature]
	weaponNamed, featureNamed := indexByName(weaponList), indexByName(featureList)
	lists := &tdf.Section{Sections: menusOfOthers(s)}
	for _, unit := range unitList {
		ownWeapons, ownFeatures := takeChild(unit, "weapondefs"), takeChild(unit, "featuredefs")
		flattenWeapons(unit, ownWeapons)
		for _, key := range []string{"explodeas", "selfdestructas"} {
			// Recoil looks among the unit's own weapons by the exact case, and then among the game's by any.
			if blast := unit.Value(key); blast == tdf.Lower(blast) || weaponNamed[tdf.Canonical(blast)] == nil {
				qualify(unit, key, unit, ownWeapons)
			}
		}
		qualify(unit, "corpse", unit, ownFeatures)
		for _, feature := range ownFeatures.Children() {
			qualify(cmp.Or(featureNamed[unit.Name+"_"+feature.Name], feature), "featuredead", unit, ownFeatures)
		}
		weaponList = append(weaponList, adopt(unit, ownWeapons)...)
		featureList = append(featureList, adopt(unit, ownFeatures)...)
		if options := takeChild(unit, "buildoptions"); options != nil {
			options.Name = unit.Name
			for i := range options.Fields {
				options.Fields[i].Key = "canbuild" + options.Fields[i].Key
			}
			lists.Sections = append(lists.Sections, options)
		}
	}
	s.Tables[defs.UnitTable] = unitList
	s.Tables[defs.WeaponTable] = f.distinct("weapon", firstOfEach(weaponList))
	s.Tables[defs.FeatureTable] = f.distinct("feature", firstOfEach(featureList))
	s.Tables[defs.MenuTable] = f.menus(lists, nil, unitList)
}

func indexByName(sections []*tdf.Section) map[string]*tdf.Section {
	index := map[string]*tdf.Section{}
	for _, section := range sections {
		index[section.Name] = section
	}
	return index
}

// menusOfOthers returns the menus that text files give to builders which no text file defines.
func menusOfOthers(s *defs.Sources) []*tdf.Section {
	return slices.DeleteFunc(s.Tables[defs.MenuTable], func(menu *tdf.Section) bool {
		return tdf.Find(s.Tables[defs.UnitTable], menu.Name) != nil
	})
}

// firstOfEach ranks sections so that a repeat gives way in silence. A mod's own post file often
// copies a unit's weapons into the game's table.
func firstOfEach(sections []*tdf.Section) []ranked {
	all := unranked(sections)
	for i := range all {
		all[i].rank = i
	}
	return all
}

// mountKeys pairs the keys of a weapon slot in Lua with those of an FBI file, which end in the slot's number.
var mountKeys = [][2]string{
	{"name", "weapon"}, {"badtargetcategory", "badtargetcategory"}, {"onlytargetcategory", "onlytargetcategory"},
	{"slaveto", "weaponslaveto"}, {"maindir", "weaponmaindir"}, {"maxangledif", "maxangledif"},
}

// maxLuaMounts is how many weapon slots Recoil has.
const maxLuaMounts = 32

// nest gives an FBI unit the name, and the lists of weapons and build options, that Lua files expect.
func nest(unit, menu *tdf.Section) {
	newSection := func(name string) *tdf.Section { return &tdf.Section{Name: name, Place: unit.Place} }
	unit.Fields = append(unit.Fields, tdf.Field{Key: "unitname", Value: unit.Name, Line: unit.At("unitname").Line})
	unit.SortFields()
	var slots [maxLuaMounts][]tdf.Field
	unit.Fields = slices.DeleteFunc(unit.Fields, func(field tdf.Field) bool {
		slot, key, isOfMount := mountKeyOf(field.Key)
		if isOfMount {
			field.Key, field.File = key, unit.PlaceOf(&field).File
			slots[slot] = append(slots[slot], field)
		}
		return isOfMount
	})
	mounts := newSection("weapons")
	for slot, fields := range slots {
		mount := &tdf.Section{Name: strconv.Itoa(slot + 1), Fields: fields, Place: unit.Place}
		mount.SortFields()
		if mount.Value("name") != "" {
			mounts.Sections = append(mounts.Sections, mount)
		}
	}
	if len(mounts.Sections) > 0 {
		unit.Sections = append(unit.Sections, mounts)
	}
	if menu != nil {
		options := newSection("buildoptions")
		for _, item := range menu.NumberedFields("canbuild") {
			item.Key = strings.TrimPrefix(item.Key, "canbuild")
			options.Fields = append(options.Fields, item)
		}
		unit.Sections = append(unit.Sections, options)
	}
}

// mountKeyOf returns the weapon slot that a key of an FBI file is about, and the key's name in Lua.
// An older key for bad targets sorts after the newer one, and so wins.
func mountKeyOf(fbiKey string) (slot int, key string, ok bool) {
	older := defs.OlderAvoidKeys()
	if slot := slices.Index(older[:], fbiKey); slot >= 0 {
		return slot, "badtargetcategory", true
	}
	for _, names := range mountKeys {
		n, numbered := tdf.NumberAfter(fbiKey, names[1])
		if numbered && fbiKey[len(names[1])] != '0' && n <= maxLuaMounts {
			return n - 1, names[0], true
		}
	}
	return 0, "", false
}

// flattenWeapons is the inverse of nest for a unit's weapons. An item of the list is a name or a table.
func flattenWeapons(unit, own *tdf.Section) {
	mounts := takeChild(unit, "weapons")
	if mounts == nil {
		return
	}
	flat := &tdf.Section{}
	for _, item := range mounts.Fields {
		copyKey(flat, "weapon"+item.Key, mounts, item.Key)
	}
	for _, mount := range mounts.Sections {
		for _, key := range mountKeys {
			copyKey(flat, key[1]+mount.Name, mount, key[0])
		}
		// The key def can name only a weapon of the unit's own, even if the game has another of that name.
		def := mount.Field("def")
		if def != nil && (own.Child(tdf.Canonical(def.Value)) != nil || mount.Value("name") == "") {
			def.Value = unit.Name + "_" + tdf.Canonical(def.Value)
			copyKey(flat, "weapon"+mount.Name, mount, "def")
		}
	}
	unit.Fields = append(unit.Fields, flat.Fields...)
	unit.SortFields()
}

// copyKey appends a key of one section, if it is there, to another under a new name.
func copyKey(to *tdf.Section, name string, from *tdf.Section, key string) {
	if field := from.Field(key); field != nil {
		at := from.PlaceOf(field)
		to.Fields = append(to.Fields, tdf.Field{Key: name, Value: field.Value, File: at.File, Line: at.Line})
	}
}

// takeChild removes a nested section and returns it, or nil.
func takeChild(s *tdf.Section, name string) *tdf.Section {
	child := s.Child(name)
	s.Sections = slices.DeleteFunc(s.Sections, func(other *tdf.Section) bool { return other == child })
	return child
}

// qualify gives a reference to one of a unit's own definitions its full name.
func qualify(s *tdf.Section, key string, unit, own *tdf.Section) {
	if field := s.Field(key); field != nil && own.Child(tdf.Canonical(field.Value)) != nil {
		field.Value = unit.Name + "_" + tdf.Canonical(field.Value)
	}
}

// adopt returns a unit's own definitions under their full names.
func adopt(unit, own *tdf.Section) []*tdf.Section {
	for _, definition := range own.Children() {
		definition.Name = unit.Name + "_" + definition.Name
	}
	return own.Children()
}

// armorGroupsOf turns lists of units into groups whose keys are the units, as armor.txt has them.
func armorGroupsOf(groups []*tdf.Section) []*tdf.Section {
	for _, group := range groups {
		for i := range group.Fields {
			member := &group.Fields[i]
			if _, listed := tdf.NumberAfter(member.Key, ""); listed {
				member.Key = tdf.Canonical(member.Value)
			}
			member.Value = armorMember
		}
		group.SortFields()
	}
	return groups
}

// warnOfUnrunLua says once for the mod which of its Lua is not run.
func (f *files) warnOfUnrunLua(s *defs.Sources) {
	var scripted []*tdf.Section
	for _, unit := range s.Tables[defs.UnitTable] {
		if f.hasLuaScript(defs.ScriptName(unit)) {
			scripted = append(scripted, unit)
		}
	}
	if len(scripted) > 0 {
		f.Warn(scripted[0].At("script"), "unit scripts in Lua are not run, which leaves %s without a script",
			words.Count(len(scripted), "unit"))
	}
	rules := luaFiles{files: f, trees: map[string]*vfs.Tree{}}
	if gadgets := rules.treeOf("luarules").Below("luarules/gadgets", ".lua"); len(gadgets) > 0 {
		f.Warn(tdf.Place{File: gadgets[0].Name}, "gadgets are not run, so the game plays without the rules in its %s",
			words.Count(len(gadgets), "gadget file"))
	}
}
