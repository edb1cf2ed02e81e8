// Package defs holds the immutable definitions of a game (its units, weapons and features), the
// rules that it is played by, and its maps. It is all that the simulation and a replay need;
// package gamedata has the loaders.
//
// A [Game] is compiled from canonical [Sources]: every key and value, the scripts' bytecode and the
// models' piece trees. A replay stores the sources ([Game.Encode]), and [DecodeUnder] compiles
// them again, so a later build finds keys that this one ignores.
//
// Every number in a definition lies in a stated range, whatever the files say,
// and decimal text becomes fixed point exactly.
package defs

import (
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
)

// Game is a set of definitions. It is immutable, so worlds can share one.
type Game struct {
	// Each list is sorted by name.
	Units    []*Unit
	Weapons  []*Weapon
	Features []*Feature
	Sides    []Side

	Rules    int         // the revision of the rules that it is compiled for
	Profile  cob.Profile // its dialect
	Ruleset  Ruleset     // what Rules and Profile come to
	Mod      ModRules
	Warnings []Warning // in order of file and line; a decoded game has none

	sources *Sources
	encoded []byte // the sources; nil in a decoded game
}

// Side is a faction that a player can start as.
type Side struct {
	Name      string // in lower case
	Commander *Unit  // never nil
}

// Unit returns the unit type with a name in any letter case, or nil.
func (g *Game) Unit(name string) *Unit {
	return find(g.Units, tdf.Lower(name), func(u *Unit) string { return u.Name })
}

// Weapon returns the weapon type with a name in any letter case, or nil.
func (g *Game) Weapon(name string) *Weapon {
	return find(g.Weapons, tdf.Lower(name), func(w *Weapon) string { return w.Name })
}

// Feature returns the feature type with a name in any letter case, or nil.
func (g *Game) Feature(name string) *Feature {
	return find(g.Features, tdf.Lower(name), func(f *Feature) string { return f.Name })
}

// Script returns the script of a unit type. It reports false for one that has none.
func (g *Game) Script(u *Unit) (Script, bool) {
	if section := tdf.Find(g.sources.Tables[UnitTable], u.Name); section != nil {
		if s := find(g.sources.Scripts, ScriptName(section), nameOfScript); s != nil {
			return *s, true
		}
	}
	return Script{}, false
}

// ModelName returns the name of a unit type's model, or "" for a type that is a box.
func (g *Game) ModelName(u *Unit) string {
	if section := tdf.Find(g.sources.Tables[UnitTable], u.Name); section != nil {
		if m := find(g.sources.Models, ModelName(section), nameOfModel); m != nil {
			return m.Name
		}
	}
	return ""
}

// Counts returns how many script files and model files the game's units use.
func (g *Game) Counts() (scripts, models int) {
	return len(g.sources.Scripts), len(g.sources.Models)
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
