// Package defs holds the definitions of a game and its maps.
package defs

import "github.com/kbot-replay/kbot-replay/sim/gamedata"

type Arc = gamedata.Arc

const Ballistic = gamedata.Ballistic
const Bay = gamedata.Bay

type Categories = gamedata.Categories
type Cone = gamedata.Cone

var DecodeMap = gamedata.DecodeMap
var DecodeUnder = gamedata.DecodeUnder

type Definition = gamedata.Definition
type Difference = gamedata.Difference

const Falling = gamedata.Falling

type Feature = gamedata.Feature
type Flight = gamedata.Flight
type Game = gamedata.Game

const HighArc = gamedata.HighArc
const Hull = gamedata.Hull

type Launcher = gamedata.Launcher

const LowArc = gamedata.LowArc

type Map = gamedata.Map
type MapFeature = gamedata.MapFeature

const MaxFootprint = gamedata.MaxFootprint
const MaxMapCells = gamedata.MaxMapCells
const MaxMounts = gamedata.MaxMounts
const MinMapCells = gamedata.MinMapCells

type Model = gamedata.Model
type Mount = gamedata.Mount
type MoveClass = gamedata.MoveClass

var Named = gamedata.Named

const NoLauncher = gamedata.NoLauncher

type Piece = gamedata.Piece

const Propelled = gamedata.Propelled

type Script = gamedata.Script
type ScriptLine = gamedata.ScriptLine
type Shield = gamedata.Shield
type Side = gamedata.Side

const Straight = gamedata.Straight
const Turret = gamedata.Turret

type Unit = gamedata.Unit

const UnitsArc = gamedata.UnitsArc

type Value = gamedata.Value

const Vertical = gamedata.Vertical

type Warning = gamedata.Warning
type Weapon = gamedata.Weapon
