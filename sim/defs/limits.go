package defs

// The limits of a game, which loaders must also keep to.
const (
	MaxEntries     = 500_000  // sections and keys in all text files together
	MaxPieces      = 1024     // in one model
	MaxGamePieces  = 500_000  // in all models together
	MaxSourceBytes = 32 << 20 // an encoded game
	MaxSize        = 1024     // wu: a height, an altitude, or a piece's offset
	MaxMapFeatures = 250_000
)

// Units times weapons bounds the damage tables.
const (
	maxUnits       = 4096
	maxWeapons     = 8192
	maxDefinitions = 32768 // of any other kind
	maxWarnings    = 10_000
	maxStarts      = 256
)

// The ranges to which values are clamped, in the units that the files use.
// They keep the simulation's sums and products from overflowing.
const (
	maxHealth   = 16_000_000 // and damage; a hundred times it fits an int32
	maxCost     = 100_000_000
	maxRate     = 1_000_000 // of resources or work, a second
	maxStorage  = 1_000_000_000
	maxFactor   = 100
	maxDrag     = 10_000
	maxSeconds  = 2184 // 65,520 ticks
	maxAngle    = 65535
	maxDepth    = 10_000
	maxTidal    = 10_000 // a map's strength, or a generator's factor
	maxSlope    = 255
	maxRange    = 32_000 // wu, the side of the largest map
	maxReach    = 16_000 // wu
	maxBlast    = 8192   // wu across
	maxSpeed    = 32     // wu a tick
	maxShotRate = 15_000 // wu a second
	maxBurst    = 255
	maxCargo    = 255
	maxWind     = 30_000
	maxGravity  = 3600 // wu a second squared
)

const ticksPerSecond = 30
