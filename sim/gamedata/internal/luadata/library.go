package luadata

import (
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
)

// The parts of Lua's own library that files may use.
var standard = []struct {
	name    string
	open    lua.LGFunction
	members string
}{
	{lua.BaseLibName, lua.OpenBase, "_VERSION assert error getfenv getmetatable ipairs next pairs pcall rawequal " +
		"rawget rawset select setfenv setmetatable tonumber tostring type unpack xpcall"},
	{lua.TabLibName, lua.OpenTable, "concat getn insert maxn remove sort"},
	{lua.StringLibName, lua.OpenString, "byte char find format gfind gmatch gsub len " +
		"lower match rep reverse sub upper"},
	{lua.MathLibName, lua.OpenMath, "abs acos asin atan atan2 ceil cos cosh deg exp floor fmod frexp huge ldexp log " +
		"log10 max min mod modf pi pow rad sin sinh sqrt tan tanh"},
}

// openLibraries fills new tables, since gopher-lua fills its own in an order that differs from run to run.
func (s *Sandbox) openLibraries() {
	state := s.state
	globals := state.NewTable()
	for _, library := range standard {
		state.Push(state.NewFunction(library.open))
		state.Push(lua.LString(library.name))
		state.Call(1, 1)
		all, chosen := state.ToTable(-1), globals
		state.Pop(1)
		if library.name != lua.BaseLibName {
			chosen = state.NewTable()
			globals.RawSetString(library.name, chosen)
		}
		for name := range strings.FieldsSeq(library.members) {
			chosen.RawSetString(name, s.metered(library.name, name, all.RawGetString(name)))
		}
	}
	methods := state.NewTable()
	methods.RawSetString("__index", globals.RawGetString(lua.StringLibName))
	state.SetMetatable(lua.LString(""), methods)
	state.G.Global, state.Env = globals, globals
	globals.RawSetString("_G", globals)
	globals.RawSetString("DEFS", s.defs)
	s.openRecoil()
}

// openRecoil adds the helpers that Recoil gives to definitions.
func (s *Sandbox) openRecoil() {
	state := s.state
	define := func(name string, value lua.LValue) {
		table := state.G.Global
		if owner, member, nested := strings.Cut(name, "."); nested {
			if table.RawGetString(owner) == lua.LNil {
				table.RawSetString(owner, state.NewTable())
			}
			table, name = table.RawGetString(owner).(*lua.LTable), member
		}
		table.RawSetString(name, value)
	}
	for _, helper := range []struct {
		name string
		run  lua.LGFunction
	}{
		{"VFS.Include", s.include},
		{"VFS.FileExists", s.fileExists},
		{"VFS.LoadFile", s.fileText},
		{"VFS.DirList", s.dirList},
		{"VFS.SubDirs", s.subDirs},
		{"RecursiveFileSearch", s.searchFiles},
		{"Spring.TimeCheck", timeCheck},
		{"loadstring", s.loadString},
		{"lowerkeys", s.lowerKeys},
		{"reftable", s.refTable},
		{"math.random", refuseRandomness},
	} {
		define(helper.name, state.NewFunction(helper.run))
	}
	for name := range strings.FieldsSeq("print Spring.Echo Spring.Log DontMessWithMyCase") {
		define(name, s.constant(lua.LNil))
	}
	for name := range strings.FieldsSeq("Spring.GetModOptions Spring.GetMapOptions") {
		define(name, s.constant(state.NewTable()))
	}
	for name := range strings.FieldsSeq("LOG.DEBUG LOG.INFO LOG.NOTICE LOG.WARNING LOG.ERROR LOG.FATAL " +
		"VFS.RAW VFS.MOD VFS.GAME VFS.MAP VFS.BASE VFS.ZIP VFS.RAW_FIRST VFS.ZIP_FIRST") {
		define(name, lua.LString(name))
	}
	define("Script.IsEngineMinVersion", s.constant(lua.LTrue))
	define("Game.gameSpeed", lua.LNumber(30))
	define("Game.squareSize", lua.LNumber(8))
}

// constant returns a function that returns a value.
func (s *Sandbox) constant(value lua.LValue) *lua.LFunction {
	return s.state.NewFunction(func(state *lua.LState) int {
		state.Push(value)
		return 1
	})
}

// timeCheck runs its second argument on the rest. Recoil also logs how long that takes.
func timeCheck(state *lua.LState) int {
	state.Remove(1)
	state.Call(state.GetTop()-1, lua.MultRet)
	return state.GetTop()
}

func refuseRandomness(state *lua.LState) int {
	state.RaiseError("math.random is not available, since definitions must be the same on every run")
	return 0
}

// lowerKeys puts the keys of a table and of those within it in lower case. One that is so already wins.
func (s *Sandbox) lowerKeys(state *lua.LState) int {
	const stepsPerKey = 4
	seen := map[*lua.LTable]bool{}
	for pending := []*lua.LTable{state.CheckTable(1)}; len(pending) > 0; pending = pending[1:] {
		table := pending[0]
		for key, value := range pairs(table) {
			s.work(stepsPerKey * (1 + s.surcharge))
			if inner, ok := value.(*lua.LTable); ok && !seen[inner] {
				seen[inner] = true
				pending = append(pending, inner)
			}
			if name, ok := key.(lua.LString); ok && tdf.Lower(string(name)) != string(name) {
				s.allocate(entryBytes + int64(len(name)))
				table.RawSet(key, lua.LNil)
				if lower := tdf.Lower(string(name)); table.RawGetString(lower) == lua.LNil {
					table.RawSetString(lower, value)
				}
			}
			s.check(state)
		}
	}
	state.SetTop(1)
	return 1
}

// refTable returns its second argument, or a new table, which takes what it lacks from the first.
func (s *Sandbox) refTable(state *lua.LState) int {
	s.allocate(2 * tableBytes)
	table, inherit := state.OptTable(2, state.NewTable()), state.NewTable()
	inherit.RawSetString("__index", state.Get(1))
	table.Metatable = inherit
	state.Push(table)
	return 1
}
