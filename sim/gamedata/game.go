// Package gamedata turns the files of a Total Annihilation style game into
// immutable definitions, and reads or generates maps.
//
// [Load] reads game folders and archives, and [Builtin] gives the game that
// ships with the package. Loading has two steps. The first resolves the files
// into canonical sources: every key and value, the scripts' bytecode and the
// models' piece trees. The second compiles those into a [Game]. A replay stores
// the sources ([Game.Encode]), and [DecodeUnder] repeats only the second step, so a
// later build finds keys that this one ignores.
//
// Every number in a definition lies in a stated range, whatever the files say,
// and decimal text becomes fixed point exactly.
package gamedata

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/text"
)

// Game is a set of definitions. It is immutable, so worlds can share one.
type Game struct {
	// Each list is sorted by name.
	Units    []*Unit
	Weapons  []*Weapon
	Features []*Feature
	Sides    []Side

	Rules    int // the revision of the rules that it is compiled for
	Profile  cob.Profile
	Warnings []Warning // in order of file and line; a decoded game has none

	sources *sources
}

// Side is a faction that a player can start as.
type Side struct {
	Name      string // in lower case
	Commander *Unit  // never nil
}

// Warning is a problem that did not stop the game from loading. Its text is
// safe to print.
type Warning struct {
	File    string `json:"file"`
	Line    int    `json:"line"` // 0 if it is about the whole file
	Message string `json:"message"`
	// Damaged says that the file is cut off, corrupt or unreadable, so that the
	// game lacks some of what its author put there.
	Damaged bool `json:"damaged"`
}

// String gives the warning as file:line: message.
func (w Warning) String() string {
	if w.Line == 0 {
		return w.File + ": " + w.Message
	}
	return fmt.Sprintf("%s:%d: %s", w.File, w.Line, w.Message)
}

// Unit returns the unit type with a name in any letter case, or nil.
func (g *Game) Unit(name string) *Unit {
	return find(g.Units, text.Lower(name), func(u *Unit) string { return u.Name })
}

// Weapon returns the weapon type with a name in any letter case, or nil.
func (g *Game) Weapon(name string) *Weapon {
	return find(g.Weapons, text.Lower(name), func(w *Weapon) string { return w.Name })
}

// Feature returns the feature type with a name in any letter case, or nil.
func (g *Game) Feature(name string) *Feature {
	return find(g.Features, text.Lower(name), func(f *Feature) string { return f.Name })
}

// Counts returns how many script files and model files the game's units use.
func (g *Game) Counts() (scripts, models int) {
	return len(g.sources.scripts), len(g.sources.models)
}

// find searches a list that is sorted by name.
func find[T any](list []*T, name string, nameOf func(*T) string) *T {
	i, ok := slices.BinarySearchFunc(list, name, func(item *T, name string) int {
		return strings.Compare(nameOf(item), name)
	})
	if !ok {
		return nil
	}
	return list[i]
}

// canonical gives the form in which names are stored and compared.
func canonical(name string) string { return text.Plain(text.Lower(name)) }
