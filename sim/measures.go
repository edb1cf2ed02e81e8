package sim

import (
	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// This file has the units of measure, and the tuning values that several phases share.

// Lengths are in world units (wu), and times in ticks.
const (
	fractionBits = 16 // of a fixed.Num
	percent      = 100

	cellWU   = defs.CellSize
	cellSize = cellWU * fixed.One
	halfCell = cellSize / 2

	cellShift = fractionBits + defs.CellBits // turns a fixed.Num into cells

	fullTurn = 1 << 16 // as a fixed.Angle counts
)

// How far vacancy looks for a free place, in cells.
const (
	asideSearch   = 24 // to get out of the way
	landingSearch = 12
	unloadSearch  = 8
)

// How long an action keeps a unit from cloaking, in ticks.
const (
	exposedByEnemy     = 3 * TicksPerSecond // one that it sees within its cloak distance
	exposedByRepairing = 5 * TicksPerSecond
	exposedByBuilding  = 10 * TicksPerSecond // or by work on a feature
	exposedByFiring    = 20 * TicksPerSecond
	exposedBySeizing   = 30 * TicksPerSecond // reclaiming or capturing a unit
)

// Veterancy. Each rank changes these by a percentage.
const (
	killsPerRank = 5
	maxRank      = 5

	rankDamageBonus = 6
	rankArmourBonus = 4
	rankReloadBonus = 6
)
