// Package luadata runs the Lua files in which a Spring mod keeps its definitions, as Recoil does, and gives the tables
// that they make as sections of text.
//
// The files see the mod's other files and nothing else. Lua's numbers are floats, and none leaves this package.
package luadata

import (
	"context"
	"embed"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/lua"
)

// MaxFileBytes is the size of the largest Lua file.
const MaxFileBytes = lua.MaxStringBytes

// Files are the files of a mod. Paths ignore case.
type Files interface {
	Exists(path string) bool
	// Read returns a file's name for messages, and its contents.
	Read(path string) (name string, data []byte, err error)
	// List returns the paths of all files below a folder, in order and in lower case.
	List(folder string) []string
	// ParseText returns the sections of a TDF file, or nil if it passes a limit.
	ParseText(name string, data []byte) *tdf.Section
}

// Kind is a kind of definition.
type Kind string

// The kinds, as Recoil's files and tables spell them.
const (
	Unit    Kind = "Unit"
	Feature Kind = "Feature"
	Weapon  Kind = "Weapon"
	Armor   Kind = "Armor"
	Move    Kind = "Move"
	Side    Kind = "Side"
	Rule    Kind = "Rule"
)

// Source is a definition from a text file, or else a Lua file that returns some.
type Source struct {
	Text *tdf.Section
	Path string
}

// Severity is how much of a mod a problem spoils.
type Severity int

// The severities.
const (
	Minor Severity = iota // nothing is known to be missing
	Lost                  // a file's definitions are missing; Recoil logs that, and goes on
	Fatal                 // a stage did not finish, so any definition may be wrong
)

// Problem is why a file did not run to its end, or gave no definitions.
type Problem struct {
	tdf.Place
	Message  string
	Severity Severity
}

// Result is what the files make.
type Result struct {
	Tables   map[Kind][]*tdf.Section // the items of a list are named 1, 2 and so on
	Problems []Problem
}

// sandbox is the Lua state in which one mod is loaded.
type sandbox struct {
	*lua.Machine
	Result
	files    Files
	sources  map[Kind][]Source
	chunks   map[string]*lua.Function // by file name
	standIns map[string]standIn       // by path
	entries  int                      // how many sections and keys have been given out
	scratch  [tdf.MaxDepth]sectionScratch
}

//go:embed recoil.lua
var embedded embed.FS

// Run runs a mod's files. The sources of each kind are in the order in which they replace each other. It fails if the
// files pass a limit, or once ctx has ended.
func Run(ctx context.Context, files Files, sources map[Kind][]Source) (Result, error) {
	s := &sandbox{Machine: lua.New(ctx), files: files, sources: sources, chunks: map[string]*lua.Function{}}
	s.Tables, s.standIns = map[Kind][]*tdf.Section{}, s.newStandIns()
	if raised := s.Protect(s.define); raised != nil {
		s.reportError(raised, defsFile, Fatal)
	}
	return s.Result, s.Failure()
}

// define runs the files that Recoil itself opens.
func (s *sandbox) define() {
	s.defineHelpers()
	source, _ := embedded.ReadFile("recoil.lua")
	compiled := s.Invoke(s.Globals.Get("loadstring"), string(source), "=Recoil")
	describeGame := s.Invoke(compiled[0])[0]
	rules := s.stage(rulesFile, s.privateScope())
	var info []lua.Value
	if s.files.Exists(infoFile) {
		info, _ = s.try(infoFile, s.privateScope(), Minor)
	}
	s.Invoke(describeGame, rules, firstOf(info))
	s.give(Rule, rules)

	all := s.stage(defsFile, s.Globals).(*lua.Table)
	for _, kind := range kindsInDefs {
		for key, table := range all.All() {
			if name, _ := key.(string); strings.EqualFold(name, nameInDefs(kind)) {
				s.give(kind, table)
			}
		}
	}
	s.give(Side, s.stage(sidesFile, s.Globals))
}

// privateScope returns globals for one file, which may read the common ones.
func (s *sandbox) privateScope() *lua.Table {
	scope := s.NewTable()
	scope.Meta = s.inheritFrom(s.Globals)
	scope.Set("_G", scope)
	return scope
}

func (s *sandbox) inheritFrom(parent lua.Value) *lua.Table {
	meta := s.NewTable()
	meta.Set("__index", parent)
	return meta
}

// placed matches a message that says where it comes from.
var placed = regexp.MustCompile(`(?s)^(.+?):(\d+): (.*)`)

// reportError blames the line of a file that the message starts with, or else the line that raised it.
func (s *sandbox) reportError(raised *lua.Error, path string, severity Severity) {
	const longest = 1000
	at, message := raised.At, s.Describe(raised.Value)
	message = message[:min(len(message), longest)]
	if parts := placed.FindStringSubmatch(message); parts != nil {
		if _, isFile := s.chunks[parts[1]]; isFile {
			at.File, message = parts[1], parts[3]
			at.Line, _ = strconv.Atoi(parts[2])
		}
	}
	if at.File == "" {
		at.File = path
	}
	s.report(at, severity, "the Lua file fails: %.200s", message)
}

func (s *sandbox) report(at tdf.Place, severity Severity, format string, args ...any) {
	const stepsPerProblem, bytesPerProblem = 1000, 400
	s.Work(stepsPerProblem)
	s.Allocate(bytesPerProblem)
	s.Problems = append(s.Problems, Problem{at, fmt.Sprintf(format, args...), severity})
}
