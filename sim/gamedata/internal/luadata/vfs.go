package luadata

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// This file has the functions with which Lua reads the mod's other files.

// include runs a file, with the given globals or else the caller's.
func (s *Sandbox) include(state *lua.LState) int {
	name := s.pathArgument(state)
	if cleanPath(name) == "gamedata/vfsutils.lua" && !s.files.Exists(name) {
		return 0 // it is Recoil's own, and defines only RecursiveFileSearch
	}
	if cleanPath(name) == "gamedata/system.lua" && !s.files.Exists(name) {
		state.Push(state.G.Global) // it is Recoil's own, and lists the helpers
		return 1
	}
	chunk, _ := s.loadFile(name, state.OptTable(2, callersScope(state)))
	s.allocate(functionBytes)
	state.SetTop(0)
	state.Push(chunk)
	state.Call(0, lua.MultRet)
	return state.GetTop()
}

func callersScope(state *lua.LState) *lua.LTable {
	for level := 1; ; level++ {
		frame, ok := state.GetStack(level)
		if !ok || level > lua.CallStackSize {
			return state.G.Global
		}
		found, _ := state.GetInfo("f", frame, lua.LNil)
		if caller, ok := found.(*lua.LFunction); ok && !caller.IsG {
			return caller.Env
		}
	}
}

// loadString returns a function, or nil and what is wrong with the text.
func (s *Sandbox) loadString(state *lua.LState) int {
	at, source := s.where(), state.CheckString(1)
	s.allocate(tableBytes)
	s.payToCatch(state)
	state.Push(state.NewFunction(func(state *lua.LState) int {
		name := fmt.Sprintf("%.400s, in a string at line %d", at.File, at.Line)
		state.Push(s.instantiate(s.compile(name, []byte(source)), state.G.Global))
		return 1
	}))
	if failed, ok := errors.AsType[*lua.ApiError](state.PCall(0, 1, nil)); ok {
		state.Push(lua.LNil)
		state.Push(failed.Object)
		return 2
	}
	return 1
}

func (s *Sandbox) fileExists(state *lua.LState) int {
	state.Push(lua.LBool(s.files.Exists(s.pathArgument(state))))
	return 1
}

func (s *Sandbox) fileText(state *lua.LState) int {
	if !s.files.Exists(s.pathArgument(state)) {
		return 0
	}
	_, data := s.readFile(state.CheckString(1))
	s.makeString(int64(len(data)))
	state.Push(lua.LString(data))
	return 1
}

// pathArgument returns a function's first argument, and pays for looking it up.
func (s *Sandbox) pathArgument(state *lua.LState) string {
	const stepsPerLookup = 16
	name := state.CheckString(1)
	s.work(stepsPerLookup + int64(len(name)))
	return name
}

func cleanPath(name string) string {
	return strings.Trim(path.Clean("/"+strings.ToLower(strings.ReplaceAll(name, `\`, "/"))), "/")
}

// dirList takes a folder, a pattern, a mode and whether to look in subfolders.
func (s *Sandbox) dirList(state *lua.LState) int { return s.listFiles(state, state.ToBool(4)) }

func (s *Sandbox) searchFiles(state *lua.LState) int { return s.listFiles(state, true) }

func (s *Sandbox) listFiles(state *lua.LState, recursive bool) int {
	folder := cleanPath(s.pathArgument(state))
	return s.pushMatches(state, "", s.files.List(folder), func(file string) bool {
		return recursive || cleanPath(path.Dir(file)) == folder
	})
}

func (s *Sandbox) subDirs(state *lua.LState) int {
	folder, recursive := cleanPath(s.pathArgument(state)), state.ToBool(4)
	var folders []string
	for _, file := range s.files.List(folder) {
		for dir := path.Dir(file); len(dir) > max(len(folder), len(".")); dir = path.Dir(dir) {
			folders = append(folders, dir)
		}
	}
	slices.Sort(folders)
	return s.pushMatches(state, "/", slices.Compact(folders), func(dir string) bool {
		return recursive || cleanPath(path.Dir(dir)) == folder
	})
}

// pushMatches returns to Lua the wanted paths whose last part fits the pattern in its second argument.
func (s *Sandbox) pushMatches(state *lua.LState, suffix string, paths []string, wanted func(string) bool) int {
	const stepsPerPath, stepsPerListing = 8, 5000
	s.work(stepsPerListing + stepsPerPath*int64(len(paths)))
	pattern, list := strings.ToLower(state.OptString(2, "*")), state.NewTable()
	for _, name := range paths {
		if fits, _ := path.Match(pattern, path.Base(name)); fits && wanted(name) {
			s.makeString(int64(len(name)))
			list.Append(lua.LString(name + suffix))
		}
	}
	s.allocate(tableBytes + elementBytes*int64(list.Len()))
	state.Push(list)
	return 1
}
