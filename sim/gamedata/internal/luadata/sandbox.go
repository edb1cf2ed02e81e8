// Package luadata runs the Lua files in which a Spring mod keeps its definitions, and gives
// the tables that they make as sections of text.
//
// The files see the mod's other files and nothing else: no clock, no randomness and no
// addresses. Their steps and their memory are counted, not timed or measured, so a mod passes
// or fails alike on every machine. Lua's numbers are floats, and none leaves this package.
package luadata

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"

	lua "github.com/yuin/gopher-lua"

	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
)

// MaxFileBytes is the size of the largest Lua file, and of the longest string.
const MaxFileBytes = 512 << 10

// Files are the files of a mod. Paths ignore case.
type Files interface {
	Exists(path string) bool
	// Read returns a file's name for messages, and its contents.
	Read(path string) (name string, data []byte, err error)
	// List returns the paths of all files below a folder, in order and in lower case.
	List(folder string) []string
}

// Problem is why a file did not run to its end, or gave no definitions.
type Problem struct {
	tdf.Place
	Message string
}

// Sandbox is the Lua state in which one mod is loaded.
type Sandbox struct {
	// Problems are those of single files. The other files still run.
	Problems []Problem

	*meter
	state   *lua.LState
	files   Files
	chunks  map[string]*lua.FunctionProto // by file name
	sites   []site
	origins map[*lua.LTable]*origin
	hooks   []lua.LValue // the functions that hookNames name
	lastKey lua.LValue   // between the two hooks of one assignment
	defs    *lua.LTable  // the global DEFS
	entries int          // how many sections and keys have been given out
}

// New returns a sandbox, which stops running Lua once ctx has ended.
func New(ctx context.Context, files Files) *Sandbox {
	state := lua.NewState(lua.Options{SkipOpenLibs: true, RegistryMaxSize: 1 << 14, RegistryGrowStep: 1 << 12})
	s := &Sandbox{
		state: state, files: files, defs: state.NewTable(),
		chunks: map[string]*lua.FunctionProto{}, origins: map[*lua.LTable]*origin{},
	}
	s.meter = &meter{Context: ctx, where: s.where}
	s.hooks = s.newHooks()
	s.openLibraries()
	state.SetContext(s.meter)
	return s
}

// Failure returns the limit that the files have passed, or the context's error. After one, nothing runs.
func (s *Sandbox) Failure() error { return s.failure }

// Source is a definition from a text file, or else the path of a Lua file that returns some.
type Source struct {
	Text *tdf.Section
	Path string
}

// Gather makes a table of definitions as Recoil does. For the kind "Unit" it runs
// gamedata/unitdefs_pre.lua, takes in the sources, of which later ones win, and runs
// gamedata/unitdefs_post.lua. The table becomes DEFS.unitDefs.
func (s *Sandbox) Gather(kind string, sources []Source) {
	table, shared := s.state.NewTable(), s.state.NewTable()
	edit := func(stage string) {
		if path := "gamedata/" + kind + "defs_" + stage + ".lua"; s.files.Exists(path) {
			s.state.SetGlobal(kind+"Defs", table)
			s.state.SetGlobal("Shared", shared)
			s.run(path, s.state.G.Global)
			s.state.SetGlobal(kind+"Defs", lua.LNil)
		}
	}
	edit("pre")
	for _, source := range sources {
		if source.Text != nil {
			table.RawSetString(source.Text.Name, s.tableOf(source.Text))
			continue
		}
		for name, definition := range pairs(s.runForTable(source.Path, s.privateScope(source.Path, shared))) {
			table.RawSet(name, definition)
		}
	}
	edit("post")
	s.defs.RawSetString(nameInDefs(kind), table)
}

// Take runs a file that returns a whole table of definitions, which for the kind "Armor" becomes
// DEFS.armorDefs. It reports whether the mod has the file.
func (s *Sandbox) Take(kind, path string) bool {
	exists := s.files.Exists(path)
	if exists {
		s.defs.RawSetString(nameInDefs(kind), s.runForTable(path, s.state.G.Global))
	}
	return exists
}

// Edit runs a file that may change any of DEFS, if the mod has it.
func (s *Sandbox) Edit(path string) {
	if s.files.Exists(path) {
		s.run(path, s.state.G.Global)
	}
}

// privateScope returns the globals of one file of definitions, which may read the common ones.
func (s *Sandbox) privateScope(path string, shared *lua.LTable) *lua.LTable {
	scope, inherit := s.state.NewTable(), s.state.NewTable()
	inherit.RawSetString("__index", s.state.G.Global)
	scope.Metatable = inherit
	scope.RawSetString("_G", scope)
	scope.RawSetString("Shared", shared)
	scope.RawSetString("GetFilename", s.constant(lua.LString(path)))
	return scope
}

// runForTable gives an empty table for a file that fails.
func (s *Sandbox) runForTable(path string, scope *lua.LTable) *lua.LTable {
	result, name := s.run(path, scope)
	if table, ok := result.(*lua.LTable); ok {
		return table
	}
	if result != nil {
		s.report(tdf.Place{File: name}, "the file returns %s; want a table of definitions", result.Type())
	}
	return s.state.NewTable()
}

// run returns a file's first result, or nil if it fails, and the file's name.
func (s *Sandbox) run(path string, scope *lua.LTable) (result lua.LValue, name string) {
	if s.failure != nil {
		return nil, path
	}
	defer func() {
		// gopher-lua panics even in a protected call if its stack overflows in a tail call.
		if recover() != nil {
			s.stop(fmt.Errorf("%s:%d: the Lua file overflows the stack; look for a function that calls itself",
				s.reading.File, s.reading.Line))
		}
	}()
	failedAt := tdf.Place{File: path}
	start := s.state.NewFunction(func(state *lua.LState) int {
		var chunk *lua.LFunction
		chunk, name = s.loadFile(path, scope)
		state.Push(chunk)
		state.Call(0, 1)
		return 1
	})
	notePlace := s.state.NewFunction(func(*lua.LState) int {
		failedAt = cmp.Or(s.where(), failedAt)
		return 1
	})
	err := s.state.CallByParam(lua.P{Fn: start, NRet: 1, Protect: true, Handler: notePlace})
	if failed, ok := errors.AsType[*lua.ApiError](err); ok {
		s.reportError(failedAt, failed.Object)
		return nil, name
	}
	defer s.state.Pop(1)
	return s.state.Get(-1), name
}

// placed matches a message that says where it comes from.
var placed = regexp.MustCompile(`(?s)^(.+?):(\d+): (.*)`)

func (s *Sandbox) reportError(at tdf.Place, thrown lua.LValue) {
	message := textOf(thrown)
	if parts := placed.FindStringSubmatch(message); parts != nil {
		at.File, message = parts[1], parts[3]
		at.Line, _ = strconv.Atoi(parts[2])
	}
	s.report(at, "the Lua file fails: %.200s", message)
}

func (s *Sandbox) report(at tdf.Place, format string, args ...any) {
	if s.failure == nil {
		s.Problems = append(s.Problems, Problem{at, fmt.Sprintf(format, args...)})
	}
}

// where returns the line of Lua that is running, if one is.
func (s *Sandbox) where() tdf.Place {
	const maxLevels = 8
	for level := range maxLevels {
		frame, ok := s.state.GetStack(level)
		if !ok {
			break
		}
		if _, err := s.state.GetInfo("Sl", frame, lua.LNil); err == nil && frame.CurrentLine > 0 {
			return tdf.Place{File: frame.Source, Line: frame.CurrentLine}
		}
	}
	return tdf.Place{}
}
