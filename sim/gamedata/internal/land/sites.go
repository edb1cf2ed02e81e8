package land

import "github.com/kbot-replay/kbot-replay/fixed"

// Each method returns the north-west cells of squares of the given side. No two
// sites overlap, and those that block the way keep off roads and bases.

const (
	spotsPerBase = 4
	tankSlope    = 15
	buildSlope   = 8
)

// Spots returns the sites of metal: some in each base, and others in the wild
// where a tank can get to them.
func (l *Land) Spots(side int32) []Cell {
	var sites []Cell
	for i := range spotsPerBase {
		sites = append(sites, l.inBases(side, fixed.Angle(i<<16/spotsPerBase+1<<13), l.baseRadius*2/3)...)
	}
	reachable := l.reachable()
	return append(sites, l.scatter(side, 2, 250, func(c Cell) bool {
		return reachable[l.index(c)] && l.rise(Cell{c.X - 1, c.Z - 1}, side+2) <= buildSlope
	})...)
}

// Vents returns one site in each base, and a few in the wild.
func (l *Land) Vents(side int32) []Cell {
	return append(l.inBases(side, 0, l.baseRadius*3/4), l.scatter(side, 2, 2000, func(c Cell) bool {
		return l.rise(Cell{c.X - 1, c.Z - 1}, side+2) <= buildSlope
	})...)
}

// Rocks returns sites that lie thinly all over the wild.
func (l *Land) Rocks(side int32) []Cell {
	return l.scatter(side, 3, 500, func(Cell) bool { return true })
}

// Trees returns sites that gather in woods.
func (l *Land) Trees(side int32) []Cell {
	return l.scatter(side, 1, 20, func(c Cell) bool {
		return l.noise(forestNoise, c, 20) > 180 && l.rise(c, side) <= tankSlope
	})
}

// inBases places one site at the same offset from every start.
func (l *Land) inBases(side int32, angle fixed.Angle, distance int32) (sites []Cell) {
	for _, start := range l.Starts {
		c := start.toward(angle, distance, distance)
		c = Cell{c.X - side/2, c.Z - side/2}
		if l.free(c, side, paved) {
			l.take(c, side)
			sites = append(sites, c)
		}
	}
	return sites
}

// scatter tries one random site for every so many cells, and keeps the suitable
// ones that have a margin of dry, wild ground round them.
func (l *Land) scatter(side, margin, cellsPerTry int32, suitable func(Cell) bool) (sites []Cell) {
	for range l.width * l.height / cellsPerTry {
		l.draws++
		c := Cell{
			int32(l.hash(siteNoise, l.draws, 0) % uint32(l.width)),
			int32(l.hash(siteNoise, l.draws, 1) % uint32(l.height)),
		}
		if around := (Cell{c.X - margin, c.Z - margin}); l.free(around, side+2*margin, wild) && suitable(c) {
			l.take(around, side+2*margin)
			sites = append(sites, c)
		}
	}
	return sites
}

// free reports whether a square and its far corners are on the map, dry, and
// put to no more than a use.
func (l *Land) free(c Cell, side int32, most use) bool {
	if c.X < 0 || c.Z < 0 || c.X+side >= l.width || c.Z+side >= l.height {
		return false
	}
	for i := range side * side {
		if at := l.index(Cell{c.X + i%side, c.Z + i/side}); l.use[at] > most || l.Heights[at] <= SeaLevel {
			return false
		}
	}
	return true
}

func (l *Land) take(c Cell, side int32) {
	for i := range side * side {
		l.use[l.index(Cell{c.X + i%side, c.Z + i/side})] = taken
	}
}

// rise returns the highest corner of a square minus the lowest.
func (l *Land) rise(c Cell, side int32) uint8 {
	lowest, highest := uint8(255), uint8(0)
	for z := c.Z; z <= c.Z+side; z++ {
		for x := c.X; x <= c.X+side; x++ {
			h := l.Heights[l.index(Cell{x, z})]
			lowest, highest = min(lowest, h), max(highest, h)
		}
	}
	return highest - lowest
}

// reachable marks where a tank of two cells a side can drive from the first start.
func (l *Land) reachable() []bool {
	const side = 2
	seen := make([]bool, len(l.Heights))
	for queue := []Cell{l.Starts[0]}; len(queue) > 0; queue = queue[1:] {
		c := queue[0]
		for _, next := range [...]Cell{{c.X + 1, c.Z}, {c.X - 1, c.Z}, {c.X, c.Z + 1}, {c.X, c.Z - 1}} {
			if l.free(next, side, taken) && !seen[l.index(next)] && l.rise(next, side) <= tankSlope {
				seen[l.index(next)] = true
				queue = append(queue, next)
			}
		}
	}
	return seen
}
