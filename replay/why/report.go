package why

import (
	"fmt"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
)

// Kind is a kind of fault.
type Kind string

// The kinds.
const (
	Inputs           Kind = "inputs"           // setup, game data or orders
	Code             Kind = "code"             // each build repeats its own side
	Platform         Kind = "platform"         // likewise, and only their targets differ
	Nondeterministic Kind = "nondeterministic" // one build gives several results from one start
	HiddenState      Kind = "hidden-state"     // a restored state goes another way
	Leftover         Kind = "leftover"         // an earlier match changes this one
	OutsideWriter    Kind = "outside-writer"   // something besides orders and ticks changes the world
	Uninitialised    Kind = "uninitialised"    // the result depends on memory that was never set
	AddressOrder     Kind = "address-order"    // the result depends on where memory is allocated
	Crash            Kind = "crash"
	EndsEarly        Kind = "ends-early" // the two agree until one file ends, and the other goes on
	Unknown          Kind = "unknown"
)

// Report says why two runs differ. It is plain data: one that is decoded from its JSON
// gives the same text.
type Report struct {
	Kind Kind   `json:"kind,omitempty"` // "" only if the runs are proved equal
	Side string `json:"side,omitempty"` // the letter of the one at fault, if the kind has one

	Tick  *uint32 `json:"tick,omitempty"`
	Clock string  `json:"clock,omitempty"`
	Phase string  `json:"phase,omitempty"`

	// Findings are sentences on what the trials have shown.
	Findings []string `json:"findings,omitempty"`

	// Runs names the two runs whose values Lines, Writes and Changes give as a and b. It is
	// nil if those are the two sides.
	Runs []string `json:"runs,omitempty"`

	Lines  []Line  `json:"lines"`  // the confirmed ones, and then the leads, the likeliest first
	Writes []Write `json:"writes"` // where it reaches the state, the earliest first
	Trials []Trial `json:"trials"`

	Script *Script       `json:"script,omitempty"`
	Cache  string        `json:"cache,omitempty"` // the entry that is out of date
	Crash  *replay.Crash `json:"crash,omitempty"`

	// Changes is the start of the difference of state, at the end of Phase if that is known.
	Changes []Change `json:"changes,omitempty"`

	// Diff is what the files alone show.
	Diff *desync.Report `json:"diff,omitempty"`

	// Debugger is set if a side was run on an engine of the user's, and a file has the orders up to Tick.
	Debugger *desync.Debugger `json:"debugger,omitempty"`

	// Problems are what kept a trial or the probes from running.
	Problems []string `json:"problems,omitempty"`
}

// Line is a line of source. Its number is side b's.
type Line struct {
	replay.Call
	Module string `json:"module,omitempty"` // that File is in, if it is a dependency
	Text   string `json:"text"`             // "" if only a has the line

	Role Role `json:"role"`

	// Confirmed is set if an experiment has removed what the line does, and the difference went too.
	// Any other line is a lead.
	Confirmed  bool   `json:"confirmed"`
	Experiment string `json:"experiment,omitempty"` // what has confirmed it

	// TextA and LineA are side a's, if its text is another or only it has the line.
	TextA string `json:"textA,omitempty"`
	LineA int    `json:"lineA,omitempty"`

	// Value is the expression whose values A and B are. A side that has none is null.
	Value string       `json:"value,omitempty"`
	A     desync.Value `json:"a"`
	B     desync.Value `json:"b"`

	Variable string        `json:"variable,omitempty"` // or member, which lies outside the state
	Callers  []replay.Call `json:"callers,omitempty"`  // the innermost first
	Entity   string        `json:"entity,omitempty"`   // such as "projectile[903]"

	Through []replay.Call `json:"through,omitempty"` // the inlined calls from it down to a fused addition
	Fixes   []Fix         `json:"fixes,omitempty"`   // that stop the fusion
}

// Fix is a line as it should be.
type Fix struct {
	replay.Call
	Text string `json:"text"`
}

// confirm takes a clause that says what an experiment has shown.
func (l *Line) confirm(format string, args ...any) {
	l.Confirmed, l.Experiment = true, fmt.Sprintf(format, args...)
}

// Role is why a line is named.
type Role string

// The roles.
const (
	Edited     Role = "edited"     // the two sources have other texts
	Added      Role = "added"      // only b has it
	Removed    Role = "removed"    // only a has it
	Moved      Role = "moved"      // it has another place among its neighbours
	MapOrder   Role = "map-order"  // it ranges over a map
	Goroutines Role = "goroutines" // it starts goroutines
	Selects    Role = "selects"    // among channels that are all ready
	Pool       Role = "pool"       // it takes a value from a sync.Pool
	Clock      Role = "clock"      // it reads the wall clock
	Random     Role = "random"     // it draws from the global source of math/rand
	Races      Role = "races"      // with another goroutine, as the race detector sees
	Fuses      Role = "fuses"      // a multiplication with an addition
	Math       Role = "math"       // it calls the Variable, a function of package math
	Converts   Role = "converts"   // a float to an integer that cannot hold it
	Overflows  Role = "overflows"  // an int of 32 bits
	Reads      Role = "reads"      // the Variable
	Sets       Role = "sets"       // the Variable
	Declares   Role = "declares"   // the Variable
	Intrudes   Role = "intrudes"   // it changes the state from outside a tick
	Unequal    Role = "unequal"    // from equal inputs, the same text gives another result
	Taken      Role = "taken"      // only one run comes to it
	Allocates  Role = "allocates"  // the memory that is read before it is set
	Panics     Role = "panics"
	Calls      Role = "calls" // it leads to the line before
)

// Change is a field that differs, or a row that only one run has.
type Change struct {
	desync.Change
	Label  string    `json:"label,omitempty"`  // of the row
	Texts  [2]string `json:"texts"`            // both values as people read them
	Stream bool      `json:"stream,omitempty"` // it is the state of a random stream, or its count of draws
}

// Write is a line that gives a field its differing value.
type Write struct {
	replay.Call
	Text string `json:"text"`
	Change
}

// Trial is one way of running the match, tried on the build of each side.
type Trial struct {
	Name string  `json:"name"`
	A    *Result `json:"a,omitempty"` // nil if it was not tried there
	B    *Result `json:"b,omitempty"`
}

// Result is how the runs of a trial ended.
type Result struct {
	Runs       int    `json:"runs"`
	Reproduced int    `json:"reproduced"` // how many gave the side's recorded hash
	Outcomes   int    `json:"outcomes"`   // how many different ends they had
	Text       string `json:"text"`
}

// Script is an instruction of a unit script.
type Script struct {
	Side        string `json:"side"` // "a" or "b", whose game has it
	Name        string `json:"name"`
	Function    string `json:"function"`
	Instruction string `json:"instruction"`
	File        string `json:"file,omitempty"` // of its source, if the game data had that
	Line        int    `json:"line,omitempty"`
	Statement   string `json:"statement,omitempty"`
}
