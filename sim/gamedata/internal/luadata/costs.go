package luadata

import (
	"regexp"
	"strings"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/pm"
)

// A function of Lua's library runs in Go, where no step is counted. So each that can take
// much time or memory pays for its worst case first.

// stepsPerCall is what a call of such a function costs in any case.
const stepsPerCall = 4

// metered has a member of a library pay before it runs, and afterwards for the strings that it returns.
func (s *Sandbox) metered(library, name string, member lua.LValue) lua.LValue {
	function, ok := member.(*lua.LFunction)
	makesStrings := library == lua.StringLibName || name == "concat" || strings.HasSuffix(name, "pcall")
	pay := s.costOf(name)
	if !ok || pay == nil && !makesStrings || name == "gfind" { // gfind is gmatch itself
		return member
	}
	run := function.GFunction
	function.GFunction = func(state *lua.LState) int {
		s.work(stepsPerCall)
		if pay != nil {
			pay(state)
			s.check(state)
		}
		results := run(state)
		for i := 1; makesStrings && i <= results; i++ {
			s.makeString(int64(len(lua.LVAsString(state.Get(-i)))))
		}
		return results
	}
	return function
}

func (s *Sandbox) costOf(name string) func(*lua.LState) {
	return map[string]func(*lua.LState){
		"next": s.payToStart, "pairs": s.payToStart, "unpack": s.payToUnpack, "remove": s.payToRemove,
		"pcall": s.payToCatch, "xpcall": s.payToCatch,
		"rawset": s.payToSet, "insert": s.payToInsert, "sort": s.payToSort, "concat": s.payToConcat,
		"rep": s.payToRepeat, "format": s.payToFormat, "tostring": hideAddresses,
		"find": s.payToFind, "match": s.payToMatch, "gmatch": s.payToMatchAll, "gsub": s.payToReplace,
	}[name]
}

// payToCatch pays for the trace of the stack that an error comes with.
func (s *Sandbox) payToCatch(*lua.LState) {
	const stepsPerError = 500
	s.work(stepsPerError)
}

// payToStart pays for finding a table's first key, which passes over all that have been removed.
func (s *Sandbox) payToStart(state *lua.LState) {
	if state.Get(2) == lua.LNil {
		s.work(stepsPerCall * s.originOf(state.CheckTable(1)).keys)
	}
}

// payToShift pays for moving every item of a list.
func (s *Sandbox) payToShift(state *lua.LState) {
	const itemsPerStep = 4
	s.work(int64(state.CheckTable(1).Len()) / itemsPerStep)
}

// payToUnpack allows for every later call passing all the items on.
func (s *Sandbox) payToUnpack(state *lua.LState) {
	const itemsPerStep = 64
	s.payToShift(state)
	s.surcharge = max(s.surcharge, int64(state.CheckTable(1).Len())/itemsPerStep)
}

func (s *Sandbox) payToRemove(state *lua.LState) {
	if state.GetTop() > 1 {
		s.payToShift(state)
	}
}

func (s *Sandbox) payToSet(state *lua.LState) {
	s.store(state.CheckTable(1).Len(), state.Get(2))
	s.originOf(state.CheckTable(1)).keys++
}

func (s *Sandbox) payToInsert(state *lua.LState) {
	length := state.CheckTable(1).Len()
	position := length + 1
	if state.GetTop() > 2 {
		s.payToShift(state)
		position = max(position, state.CheckInt(2))
	}
	s.store(length, lua.LNumber(position))
}

func (s *Sandbox) payToSort(state *lua.LState) {
	const stepsPerElement = 16
	s.work(stepsPerElement * int64(state.CheckTable(1).Len()) * (1 + s.surcharge))
}

func (s *Sandbox) payToConcat(state *lua.LState) {
	list, separator := state.CheckTable(1), len(state.OptString(2, ""))
	count, length := list.Len(), int64(0)
	for i := range count {
		length += int64(len(lua.LVAsString(list.RawGetInt(i+1))) + separator)
	}
	s.work(int64(count))
	s.makeString(length)
}

func (s *Sandbox) payToRepeat(state *lua.LState) {
	times := min(max(state.CheckNumber(2), 0), MaxFileBytes+1)
	s.makeString(int64(len(state.CheckString(1))) * int64(times))
}

// luaFormat matches the formats that Lua has. gopher-lua would also take Go's, and any width.
var luaFormat = regexp.MustCompile(`^([^%]|%[-+ #0]*\d?\d?(\.\d?\d?)?[cdiouxXeEfgGqs%])*$`)

func (s *Sandbox) payToFormat(state *lua.LState) {
	format := state.CheckString(1)
	s.work(int64(len(format)))
	if !luaFormat.MatchString(format) {
		state.ArgError(1, "invalid format")
	}
	hideAddresses(state)
	var length int64
	for i := range state.GetTop() {
		length += int64(len(lua.LVAsString(state.Get(i + 1))))
	}
	s.makeString(length)
}

// hideAddresses replaces each argument that would print as its address, which differs from run to run.
func hideAddresses(state *lua.LState) {
	for i := range state.GetTop() {
		if value := state.Get(i + 1); !isPlain(value) && state.GetMetaField(value, "__tostring") == lua.LNil {
			state.Replace(i+1, lua.LString(textOf(value)))
		}
	}
}

func (s *Sandbox) payToFind(state *lua.LState) {
	if plain := state.ToBool(4); !plain {
		s.payToMatch(state)
	}
}

// repetition matches one item of a pattern, with the mark that repeats it if there is one.
var repetition = regexp.MustCompile(`(?s)(%b..)|(%.|\[\^?\]?(?:%.|[^\]])*\]|.)([-+*?]?)`)

// payToMatch bounds the ways in which a pattern can be tried. At each start, each repeated item
// may take any length up to its longest run in the text.
func (s *Sandbox) payToMatch(state *lua.LState) {
	const triesPerStep, enough = 4, maxSteps * 4
	subject, pattern := state.CheckString(1), state.CheckString(2)
	tries := int64(len(pattern) + 1)
	if !strings.HasPrefix(pattern, "^") {
		tries *= int64(len(subject) + 1)
	}
	for _, item := range repetition.FindAllStringSubmatch(pattern, -1) {
		balanced, class, mark := item[1], item[2], item[3]
		tries = min(tries, enough)
		switch {
		case balanced != "":
			tries *= int64(strings.Count(subject, balanced[2:3]) + 1)
		case mark == "?":
			tries *= 2
		case mark != "" && tries < enough:
			tries *= s.longestRun(class, subject) + 1
		}
	}
	s.work(tries/triesPerStep + int64(len(pattern)))
}

func (s *Sandbox) longestRun(class, subject string) (longest int64) {
	if class == "." {
		return int64(len(subject))
	}
	s.work(int64(len(subject)))
	runs, _ := pm.Find(class+"+", []byte(subject), 0, -1) // the function itself reports a bad pattern
	for _, run := range runs {
		longest = max(longest, int64(run.Capture(1)-run.Capture(0)))
	}
	return longest
}

func (s *Sandbox) payToMatchAll(state *lua.LState) {
	const bytesPerMatch = 64
	s.payToMatch(state)
	s.allocate(int64(len(state.CheckString(1))) * int64(bytesPerMatch+len(state.CheckString(2))))
}

// payToReplace has each replacement pay, since gsub copies the whole text for each.
func (s *Sandbox) payToReplace(state *lua.LState) {
	s.payToMatchAll(state)
	s.check(state)
	subject, replacement := state.CheckString(1), state.CheckAny(3)
	length := int64(len(subject))
	pay := func(bytes int64) {
		const bytesCopiedPerStep = 64
		length += bytes
		s.allocate(bytes)
		s.work(length / bytesCopiedPerStep)
		s.check(state)
	}
	if template, ok := replacement.(lua.LString); ok {
		matches, _ := pm.Find(state.CheckString(2), []byte(subject), 0, state.OptInt(4, -1))
		for _, match := range matches {
			matched := match.Capture(1) - match.Capture(0)
			pay(int64(len(template)) + int64(strings.Count(string(template), "%"))*int64(matched))
		}
		return
	}
	state.Replace(3, state.NewFunction(func(state *lua.LState) int {
		if table, ok := replacement.(*lua.LTable); ok {
			state.Push(state.GetTable(table, state.Get(1)))
		} else {
			state.Insert(replacement, 1)
			state.Call(state.GetTop()-1, 1)
		}
		pay(int64(len(lua.LVAsString(state.Get(-1)))))
		return 1
	}))
}
