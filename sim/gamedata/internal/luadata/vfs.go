package luadata

import (
	"path"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/lua"
)

// This file has the functions with which Lua reads the mod's other files.

// include runs a file, with the given globals or else the caller's.
func (s *sandbox) include(c *lua.Call) []lua.Value {
	scope, given := c.Arg(2).(*lua.Table)
	if !given {
		scope = c.CallersGlobals()
	}
	return s.includeFile(s.pathArgument(c), scope)
}

// includeFile reports the failure of a stage or of a file of definitions, even if the mod's code then catches it.
func (s *sandbox) includeFile(name string, scope *lua.Table) []lua.Value {
	clean, exists := cleanPath(name), s.files.Exists(name)
	standIn, isRecoils := s.standIns[clean]
	folder, _, _ := strings.Cut(clean, "/")
	switch {
	case isRecoils && (!exists || standIn.role != library):
		return lua.Return(s.stage(clean, scope))
	case exists && slices.Contains([]string{"units", "features", "weapons"}, folder):
		results, raised := s.try(name, scope, Lost)
		if raised != nil {
			s.Throw(raised.Value)
		}
		return results
	}
	return s.Invoke(s.loadFile(name, scope))
}

// loadFile returns a file as a function with the given globals.
func (s *sandbox) loadFile(path string, scope *lua.Table) *lua.Function {
	name, data := s.readFile(path)
	if s.chunks[name] == nil {
		s.chunks[name] = nil // so that a syntax error is known to be in a file
		source, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
		s.chunks[name] = s.Compile(name, string(source))
	}
	return s.WithGlobals(s.chunks[name], scope)
}

func (s *sandbox) readFile(path string) (name string, data []byte) {
	const stepsPerFile = 500
	s.Work(stepsPerFile)
	name, data, err := s.files.Read(path)
	if err != nil {
		s.Raise("%v", err)
	}
	s.Reading = tdf.Place{File: name, Line: 1}
	return name, data
}

func (s *sandbox) fileExists(c *lua.Call) []lua.Value {
	return lua.Return(s.files.Exists(s.pathArgument(c)))
}

func (s *sandbox) fileText(c *lua.Call) []lua.Value {
	path := s.pathArgument(c)
	if !s.files.Exists(path) {
		return lua.Return(nil, "missing file")
	}
	_, data := s.readFile(path)
	return lua.Return(s.Made(string(data)))
}

// pathArgument returns a function's first argument, and pays for looking it up.
func (s *sandbox) pathArgument(c *lua.Call) string {
	const stepsPerLookup = 16
	name := c.Text(1)
	s.Work(stepsPerLookup + len(name))
	return name
}

func cleanPath(name string) string {
	return strings.Trim(path.Clean("/"+tdf.Lower(strings.ReplaceAll(name, `\`, "/"))), "/")
}

// dirList takes a folder, a pattern, a mode and whether to look in subfolders.
func (s *sandbox) dirList(c *lua.Call) []lua.Value {
	return s.matches(c, s.files.List(cleanPath(s.pathArgument(c))), "")
}

// subDirs takes what dirList does.
func (s *sandbox) subDirs(c *lua.Call) []lua.Value {
	folder := cleanPath(s.pathArgument(c))
	var folders []string
	for _, file := range s.files.List(folder) {
		s.Work(len(file))
		for dir := path.Dir(file); len(dir) > max(len(folder), len(".")); dir = path.Dir(dir) {
			folders = append(folders, dir)
		}
	}
	slices.Sort(folders)
	return s.matches(c, slices.Compact(folders), "/")
}

// matches returns to Lua the paths that the arguments of dirList ask for, each with a suffix.
func (s *sandbox) matches(c *lua.Call, paths []string, suffix string) []lua.Value {
	const stepsPerPath, stepsPerListing = 8, 5000
	folder, recursive := cleanPath(c.Text(1)), lua.Truth(c.Arg(4))
	pattern := tdf.Lower(c.TextOr(2, "*"))
	s.Work(stepsPerListing + len(pattern))
	var found []lua.Value
	for _, name := range paths {
		s.Work(stepsPerPath)
		if (recursive || cleanPath(path.Dir(name)) == folder) && s.fits(pattern, path.Base(name)) {
			found = append(found, s.Made(name+suffix))
		}
	}
	return lua.Return(s.NewList(found...))
}

// fits reports whether a name fits a glob, which may have one list of choices such as {lua,tdf}.
func (s *sandbox) fits(pattern, name string) bool {
	before, rest, _ := strings.Cut(pattern, "{")
	choices, after, _ := strings.Cut(rest, "}")
	for choice := range strings.SplitSeq(choices, ",") {
		s.Work(len(pattern))
		if fits, _ := path.Match(before+choice+after, name); fits {
			return true
		}
	}
	return false
}
