package luadata

import (
	"strconv"

	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/lua"
)

// Recoil gathers definitions with Lua files of its own, any of which a mod may replace or include. This file stands in
// for them.

// The files that Recoil itself opens.
const (
	defsFile  = "gamedata/defs.lua"
	postFile  = "gamedata/defs_post.lua"
	infoFile  = "modinfo.lua"
	sidesFile = "gamedata/sidedata.lua"
	rulesFile = "gamedata/modrules.lua"
)

// kindsInDefs are the kinds that defsFile gathers, in its order.
var kindsInDefs = []Kind{Unit, Feature, Weapon, Armor, Move}

func nameInDefs(kind Kind) string { return tdf.Lower(string(kind)) + "Defs" }

// fileOf gives such paths as gamedata/unitdefs_post.lua.
func fileOf(kind Kind, suffix string) string {
	return "gamedata/" + tdf.Lower(nameInDefs(kind)) + suffix + ".lua"
}

// standIn does the work of one of Recoil's files, for a mod that lacks its own.
type standIn struct {
	run  func() lua.Value
	role role
}

type role int

const (
	library role = iota // it gives helpers
	edits               // a stage that changes definitions
	returns             // a stage that returns a table of them
)

func (s *sandbox) newStandIns() map[string]standIn {
	nothing := func() lua.Value { return s.NewTable() }
	global := func(name string) standIn { return standIn{func() lua.Value { return s.Globals.Get(name) }, library} }
	all := map[string]standIn{
		defsFile:                       {s.gatherAll, returns},
		fileOf(Armor, ""):              {s.armorGroups, returns},
		fileOf(Move, ""):               {func() lua.Value { return s.listOf(Move) }, returns},
		sidesFile:                      {func() lua.Value { return s.listOf(Side) }, returns},
		rulesFile:                      {func() lua.Value { return s.byName(Rule) }, edits},
		postFile:                       {nothing, edits},
		"gamedata/system.lua":          {func() lua.Value { return s.Globals }, library},
		"gamedata/vfsutils.lua":        {nothing, library},
		"gamedata/parse_tdf.lua":       global("TDFparser"),
		"gamedata/parse_fbi.lua":       global("FBIparser"),
		"gamedata/download_builds.lua": {s.downloadBuilds, library},
	}
	for _, kind := range []Kind{Unit, Feature, Weapon} {
		all[fileOf(kind, "")] = standIn{func() lua.Value { return s.gather(kind) }, returns}
		all[fileOf(kind, "_pre")] = standIn{nothing, edits}
		all[fileOf(kind, "_post")] = standIn{func() lua.Value { return s.takeFromUnits(kind) }, edits}
	}
	return all
}

// stage runs the mod's file for a stage, or else its stand-in. A failure is fatal, but the stand-in then takes over, so
// that the mod's other problems are found too.
func (s *sandbox) stage(path string, scope *lua.Table) lua.Value {
	standIn := s.standIns[path]
	if s.files.Exists(path) {
		results, raised := s.try(path, scope, Fatal)
		if raised == nil && (standIn.role != returns || s.isTable(firstOf(results), path, Fatal)) {
			return firstOf(results)
		}
	}
	return standIn.run()
}

// try runs a file, and reports its error.
func (s *sandbox) try(path string, scope *lua.Table, severity Severity) (results []lua.Value, raised *lua.Error) {
	raised = s.Protect(func() { results = s.Invoke(s.loadFile(path, scope)) })
	if raised != nil {
		s.reportError(raised, path, severity)
	}
	return results, raised
}

// gatherAll fills the global DEFS.
func (s *sandbox) gatherAll() lua.Value {
	all := s.NewTable()
	s.Globals.Set("DEFS", all)
	for _, kind := range kindsInDefs {
		all.Set(nameInDefs(kind), s.stage(fileOf(kind, ""), s.Globals))
	}
	s.stage(postFile, s.Globals)
	return all
}

// gather runs the file before a kind's sources, takes those in, and runs the file after them.
func (s *sandbox) gather(kind Kind) lua.Value {
	table, shared := s.NewTable(), s.NewTable()
	edit := func(suffix string) {
		s.Globals.Set(string(kind)+"Defs", table)
		s.Globals.Set("Shared", shared)
		s.stage(fileOf(kind, suffix), s.Globals)
		s.Globals.Set(string(kind)+"Defs", nil)
	}
	system := s.includeFile("gamedata/system.lua", s.Globals)
	edit("_pre")
	for _, source := range s.sources[kind] {
		if source.Text != nil {
			table.Set(source.Text.Name, s.tableOf(source.Text))
			continue
		}
		scope := s.NewTable()
		scope.Set("_G", scope)
		scope.Set("Shared", shared)
		scope.Set("GetFilename", s.NewFunction(func(*lua.Call) []lua.Value { return lua.Return(source.Path) }))
		// Some mods replace setmetatable, to add to what each file sees.
		s.Invoke(s.Globals.Get("setmetatable"), scope, s.inheritFrom(firstOf(system)))
		s.takeDefinitions(table, source.Path, scope)
	}
	edit("_post")
	return table
}

func (s *sandbox) takeDefinitions(into *lua.Table, path string, scope *lua.Table) {
	results, raised := s.try(path, scope, Lost)
	if raised != nil || !s.isTable(firstOf(results), path, Lost) {
		return
	}
	returned := results[0].(*lua.Table)
	for name, definition := range returned.All() {
		if lua.TypeOf(name) == "string" && lua.TypeOf(definition) == "table" {
			into.Set(name, definition)
		} else {
			s.report(returned.PlaceOf(name), Minor,
				"ignoring %.40q, since it is not a table under a name", s.Describe(name))
		}
	}
}

// isTable reports a file that should have returned a table, and has not.
func (s *sandbox) isTable(result lua.Value, path string, severity Severity) bool {
	_, ok := result.(*lua.Table)
	if !ok {
		name, _, _ := s.files.Read(path)
		s.report(tdf.Place{File: name}, severity,
			"the file returns %s; want a table of definitions", lua.TypeOf(result))
	}
	return ok
}

// takeFromUnits adds the weapons or features that units define inside themselves to the game's, so that later stages
// find them there.
func (s *sandbox) takeFromUnits(kind Kind) lua.Value {
	into, isSet := s.Globals.Get(string(kind) + "Defs").(*lua.Table)
	if kind == Unit || !isSet {
		return nil
	}
	for unitName, unit := range s.tableIn(s.tableIn(s.Globals, "DEFS"), nameInDefs(Unit)).All() {
		for name, definition := range s.tableIn(unit, tdf.Lower(nameInDefs(kind))).All() {
			into.Set(s.Made(s.Describe(unitName)+"_"+s.Describe(name)), definition)
		}
	}
	if kind == Weapon && (s.files.Exists(postFile) || s.files.Exists(defsFile)) {
		s.nameWeaponTypes(into)
	}
	return nil
}

// nameWeaponTypes gives each weapon the type that the compiler would infer, for the mod's later stages to read.
func (s *sandbox) nameWeaponTypes(weapons *lua.Table) {
	for name, value := range weapons.All() {
		if weapon, ok := value.(*lua.Table); ok && weapon.Get("weapontype") == nil {
			counted := s.entries
			kind := defs.WeaponType(s.sectionOf(tdf.Lower(s.Describe(name)), weapon, weapon.At, 0))
			s.entries = counted // that section is not given out
			if kind != "" {
				weapon.Set("weapontype", kind)
			}
		}
	}
}

// tableIn returns the table under a key of a value, or an empty one if either is no table.
func (s *sandbox) tableIn(value lua.Value, key string) *lua.Table {
	if outer, ok := value.(*lua.Table); ok {
		if inner, ok := outer.Get(key).(*lua.Table); ok {
			return inner
		}
	}
	return s.NewTable()
}

// byName returns the definitions that text files give of a kind.
func (s *sandbox) byName(kind Kind) *lua.Table {
	table := s.NewTable()
	for _, source := range s.sources[kind] {
		table.Set(source.Text.Name, s.tableOf(source.Text))
	}
	return table
}

// listOf is byName for a kind whose definitions hold their names.
func (s *sandbox) listOf(kind Kind) *lua.Table {
	var items []lua.Value
	for _, source := range s.sources[kind] {
		items = append(items, s.tableOf(source.Text))
	}
	return s.NewList(items...)
}

// armorGroups returns those of armor.txt, as lists of units.
func (s *sandbox) armorGroups() lua.Value {
	groups := s.NewTable()
	for _, source := range s.sources[Armor] {
		list := &tdf.Section{Place: source.Text.Place}
		for i, member := range source.Text.Fields {
			member.Key, member.Value = strconv.Itoa(i+1), member.Key
			list.Fields = append(list.Fields, member)
		}
		groups.Set(source.Text.Name, s.tableOf(list))
	}
	return groups
}

// downloadBuilds has nothing left to do, since the loader merges the folder download into the menus.
func (s *sandbox) downloadBuilds() lua.Value {
	return s.Define(s.NewTable(), []lua.Member{{Name: "Execute", Run: func(*lua.Call) []lua.Value { return nil }}})
}

func firstOf(values []lua.Value) lua.Value {
	if len(values) == 0 {
		return nil
	}
	return values[0]
}
