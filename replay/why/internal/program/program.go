// Package program describes the Go source of a game. [Instrument] puts probes into it, and lists the
// sites that have them. It only inserts text, so every statement keeps its line number. [Match] pairs
// the statements of two versions of the source.
package program

import "strings"

// Program is the probed part of one side's source.
type Program struct {
	Sites     []*Site // by Site.Index
	Functions []*Function
	Declared  map[string]bool // the Key of every name outside functions
	Digest    uint64          // a hash of all its text

	first []int // by package, the index of its first site
}

// A site's number in a trace is made of the index of its package and its index within that. So an
// unchanged package has the same probed text on both sides, and is compiled only once.
const siteBits = 18

// Site returns the site that a trace has under a number, or nil.
func (p *Program) Site(number int64) *Site {
	pkg := int(number >> siteBits)
	if pkg < 0 || pkg >= len(p.first) {
		return nil
	}
	index := p.first[pkg] + int(number&(1<<siteBits-1))
	if index >= len(p.Sites) {
		return nil
	}
	return p.Sites[index]
}

// File is a file of the source.
type File struct {
	Path  string // as [PathOf] gives it
	Lines []string
}

// Position is a line of a file.
type Position struct {
	File *File
	Line int
}

// Text returns the line without its indentation.
func (p Position) Text() string {
	if p.Line < 1 || p.Line > len(p.File.Lines) {
		return ""
	}
	return strings.TrimSpace(p.File.Lines[p.Line-1])
}

// Function is a declared function, with the function literals in it.
type Function struct {
	Package string
	Name    string          // such as "(*World).steer"
	Key     string          // as [Token.Key]
	Steps   []*Site         // in the order of the source, from its Entry, without Iterations
	Locals  map[string]bool // the names that it declares
}

// Role is the kind of a site. A site is either a step, which runs, or a value that belongs to a step.
type Role uint8

// The roles of steps, and then of values.
const (
	Entry     Role = iota // of a function
	Statement             // any statement that has none of the roles below
	Branch                // a condition, the tag of a switch, or the start of a case
	Jump                  // return, break, continue, goto or fallthrough
	Loop
	Iteration

	Read     // an input that is not a plain local variable
	Assigned // an output
	Outcome  // of a condition
	Parameter
	Result
)

// IsStep reports whether a role is that of a step, and not of a value.
func (r Role) IsStep() bool { return r <= Iteration }

// Site is a place that has a probe.
type Site struct {
	Position
	Index    int
	Role     Role
	Function *Function

	// Of a step.
	Within    *Site // the Iteration, Loop or Entry of which it is a direct part
	Iteration *Site // of a Loop
	LastLine  int
	Tokens    []Token        // of a compound statement, only its head
	Target    int            // how many Tokens stand before its assignment operator
	Uses      []*Declaration // the plain local variables that it reads
	Globals   []*Declaration // the package-level variables that it names
	OverMap   bool           // it ranges over a map
	OverFunc  bool           // it ranges over a function
	Spawns    bool           // it starts a goroutine, or selects
	Unprobed  *Site          // a read that can have no probe: of a map with ", ok", or by a method of another module
	values    int            // how many it has

	// Of a value.
	Step        *Site
	Ordinal     int            // its index among the values of its Step
	Source      string         // its expression
	Variable    *Declaration   // the plain local variable that it sets
	Addressable bool           // its reads and writes are paired by its address
	Elements    bool           // it is a slice, of which only the elements count
	Members     []*Declaration // the variable and fields through which it is reached
}

// Declaration is a variable, a field or a constant. A local variable is plain if no
// pointer and no function literal can reach it.
type Declaration struct {
	Position
	Name   string
	Key    string // as [Token.Key]
	Value  string // of a constant
	Global bool
	Tokens []Token // of a constant or a package-level variable, its type and value
}

// Token is a token of the source, except that a whole constant expression counts as one.
type Token struct {
	Position
	Text  string // of a constant expression, its value
	Local bool   // it names something that its function declares
	Key   string // identifies any other name in the probed packages

	Constants []*Declaration // that a constant expression names
}

// IsName reports whether a token is one that a renaming could change.
func (t *Token) IsName() bool { return t.Local || t.Key != "" }
