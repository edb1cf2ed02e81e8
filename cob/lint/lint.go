// Package lint finds slips in a unit script: code that runs, but not as its author meant. It reads COB, so it needs
// no source, and it takes time in proportion to the file.
//
// A check keeps silent where it cannot tell. Each is in the file of its subject: names.go, pieces.go, weapons.go,
// signals.go, waits.go and loops.go. They share the decoded code of code.go.
package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/cob"
)

// Kind is a kind of slip. Its values are stable.
type Kind string

// The kinds of slip.
const (
	CallInName    Kind = "call-in-name"    // a script's name is nearly that of a call-in
	MissingPiece  Kind = "missing-piece"   // the code uses a piece that the model lacks
	NoAimScript   Kind = "no-aim-script"   // a weapon that is to be aimed has no script for that
	AimNeverReady Kind = "aim-never-ready" // an aim script turns pieces, and can only return 0
	SignalOverlap Kind = "signal-overlap"  // two signals share a bit by accident
	OwnSignal     Kind = "own-signal"      // a thread's signal kills the thread itself
	EndlessWait   Kind = "endless-wait"    // a thread waits for the end of a spin that nothing stops
	WrongWait     Kind = "wrong-wait"      // a thread starts one motion, and waits for another that nothing starts
	BusyLoop      Kind = "busy-loop"       // a loop can go round for ever without sleeping
)

// maxOfKind is how many slips of one kind are reported in a file. It bounds the work of describing them.
const maxOfKind = 32

// Slip is a likely mistake.
type Slip struct {
	Kind    Kind
	PC      int32  // -1 for the file as a whole
	Message string // says what to do, and is safe to print. Without source, it starts with the script and the pc

	File         string // the name of a [cob.Source], or "" without source
	Line, Column int
}

// Game is what a game says about one script file.
type Game struct {
	Profile cob.Profile
	Units   []Unit          // those that use the file
	Lua     map[string]bool // the names by which its Lua may call a script
}

// Unit is a unit type.
type Unit struct {
	Name    string
	Model   string   // the name of its model, or "" if that is missing
	Pieces  []string // of the model, in lower case
	Weapons []Weapon // by slot
}

// Weapon is what a weapon slot holds. An empty slot is the zero Weapon.
type Weapon struct {
	Name  string
	Aimed bool // it does harm beyond its unit's footprint, and is on a turret or is launched straight up
}

// Check returns the slips of a file, in the order of its source. Symbols may be the zero value. Game may be nil, which
// leaves out the checks that need a unit, and those whose outcome depends on the dialect.
func Check(file *cob.File, symbols cob.Symbols, game *Game) []Slip {
	c := &checker{
		file: file, code: decode(file), counts: map[Kind]int{},
		debug: cob.DebugInfo{Program: cob.Link(file, cob.Spring), Symbols: symbols},
	}
	c.game.Profile = cob.Spring
	if game != nil {
		c.game, c.knowsGame = *game, true
	}
	c.findRoles()
	c.checkNames()
	c.checkPieces()
	c.checkWeapons()
	c.checkSignals()
	c.checkWaits()
	c.checkLoops()
	slices.SortStableFunc(c.slips, func(a, b Slip) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, int(a.PC-b.PC))
	})
	return c.slips
}

// checker is the state of one [Check].
type checker struct {
	file      *cob.File
	debug     cob.DebugInfo
	game      Game
	knowsGame bool
	code
	roles    []role       // by script
	scriptOf map[duty]int // the script that does each call-in, or is meant to
	slips    []Slip
	counts   map[Kind]int
}

// full reports whether no more slips of a kind are wanted.
func (c *checker) full(kind Kind) bool { return c.counts[kind] == maxOfKind }

// report notes a slip in the statement that holds an instruction.
func (c *checker) report(kind Kind, in *instruction, format string, args ...any) {
	statement, _ := c.debug.StatementAt(in.pc)
	c.reportAt(kind, in.pc, statement.Position, format, args...)
}

// reportScript notes a slip in the declaration of a script, or for none in the file as a whole.
func (c *checker) reportScript(kind Kind, script int, format string, args ...any) {
	var at cob.Position
	pc := none
	if script != none {
		pc = c.file.Scripts[script].Entry
	}
	if len(c.debug.Scripts) > 0 {
		at = c.debug.Scripts[max(script, 0)].Position
	}
	c.reportAt(kind, int32(pc), at, format, args...)
}

// reportAt notes a slip at a position, which is zero without source.
func (c *checker) reportAt(kind Kind, pc int32, at cob.Position, format string, args ...any) {
	if c.full(kind) {
		return
	}
	c.counts[kind]++
	slip := Slip{Kind: kind, PC: pc, Message: fmt.Sprintf(format, args...), Line: at.Line, Column: at.Column}
	if at.Line > 0 {
		slip.File = c.debug.Sources[at.Source].Name
	} else if script, _ := c.debug.Program.Locate(pc); script != "" {
		slip.Message = fmt.Sprintf("%s, pc %d: %s", script, pc, slip.Message)
	}
	c.slips = append(c.slips, slip)
}

// quote gives the statement that holds an instruction, or without source the instruction, in quotes.
func (c *checker) quote(in *instruction) string {
	return fmt.Sprintf("%.80q", c.debug.Locate(in.pc).Text())
}

// cite is quote with the place, as in `"signal SIG_AIM" at tank.bos:9`.
func (c *checker) cite(in *instruction) string {
	at := c.debug.Locate(in.pc)
	at.File = at.File[strings.LastIndex(at.File, "/")+1:]
	return c.quote(in) + " at " + at.Place()
}
