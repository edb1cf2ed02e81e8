package luadata

import (
	"cmp"

	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/lua"
)

// defineHelpers adds those of Recoil's helpers that are written in Go. The rest are in recoil.lua.
func (s *sandbox) defineHelpers() {
	s.Globals.Set("VFS", s.Define(s.NewTable(), []lua.Member{
		{Name: "Include", Run: s.include},
		{Name: "FileExists", Run: s.fileExists},
		{Name: "LoadFile", Run: s.fileText},
		{Name: "DirList", Run: s.dirList},
		{Name: "SubDirs", Run: s.subDirs},
	}))
	s.Globals.Set("TDFparser", s.Define(s.NewTable(), []lua.Member{
		{Name: "Parse", Run: s.parseFile},
		{Name: "ParseFile", Run: s.parseFile},
		{Name: "ParseText", Run: func(c *lua.Call) []lua.Value { return s.parseText(s.Where().File, c.Text(1)) }},
	}))
	s.Globals.Set("FBIparser", s.Define(s.NewTable(), []lua.Member{{Name: "Parse", Run: s.parseUnit}}))
	s.Globals.Set("Spring", s.Define(s.NewTable(), []lua.Member{{Name: "Log", Run: s.log}}))
	s.Define(s.Globals, []lua.Member{{Name: "lowerkeys", Run: s.lowerKeys}})
}

func (s *sandbox) parseFile(c *lua.Call) []lua.Value {
	path := s.pathArgument(c)
	if !s.files.Exists(path) {
		return lua.Return(nil, "missing file")
	}
	name, data := s.readFile(path)
	return s.parseText(name, string(data))
}

func (s *sandbox) parseText(name, text string) []lua.Value {
	const stepsPerText = 2000
	s.Work(stepsPerText + len(text))
	return lua.Return(s.tableOf(cmp.Or(s.files.ParseText(name, []byte(text)), new(tdf.Section))))
}

// parseUnit returns the unit that the loader has read from an FBI file.
func (s *sandbox) parseUnit(c *lua.Call) []lua.Value {
	const sourcesPerStep = 4
	path := cleanPath(s.pathArgument(c))
	s.Work(len(s.sources[Unit]) / sourcesPerStep)
	for _, source := range s.sources[Unit] {
		if source.Text != nil && source.Path == path {
			return lua.Return(s.tableOf(source.Text))
		}
	}
	return lua.Return(nil, "it defines no unit, or one that another file replaces")
}

// log takes a section, a level and a message. A mod's own stages log each definition that they drop as an error, so
// errors are reported.
func (s *sandbox) log(c *lua.Call) []lua.Value {
	const errorLevel = 50
	if level, _ := c.Arg(2).(float64); level >= errorLevel || c.Arg(2) == "error" {
		s.report(s.Where(), Minor, "the Lua file logs an error: %.200s", s.Describe(c.Arg(3)))
	}
	return nil
}

// lowerKeys puts the keys of a table and of those within it in lower case. One that is so already wins.
func (s *sandbox) lowerKeys(c *lua.Call) []lua.Value {
	const stepsPerKey, bytesPerStep = 4, 16
	type entry struct {
		key   string
		value lua.Value
		at    tdf.Place
	}
	seen := map[*lua.Table]bool{c.Table(1): true}
	for pending := []*lua.Table{c.Table(1)}; len(pending) > 0; pending = pending[1:] {
		table := pending[0]
		var moved []entry
		for key, value := range table.All() {
			name, _ := key.(string)
			s.Work(stepsPerKey + len(name)/bytesPerStep)
			if inner, ok := value.(*lua.Table); ok && !seen[inner] {
				seen[inner] = true
				pending = append(pending, inner)
			}
			if lower := tdf.Lower(name); lower != name {
				moved = append(moved, entry{s.Made(lower), value, table.PlaceOf(key)})
				table.Set(key, nil)
			}
		}
		for _, e := range moved {
			if table.Get(e.key) == nil {
				table.SetAt(e.key, e.value, e.at)
			}
		}
	}
	return c.Args[:1]
}
