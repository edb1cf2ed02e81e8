// Package land shapes the ground of a generated map, and finds sites on it.
//
// Wild ground is noise, with plateaus where a second noise is high. Roads run
// from each start to the middle and to its neighbour, and each start has a level
// base; the wild ground blends into both. Lengths are in cells.
package land

import "github.com/kbot-replay/kbot-replay/fixed"

// SeaLevel is the height of the water.
const SeaLevel = 48

const (
	baseHeight  = 72
	roadSwell   = 12 // how far a road rises and falls
	roadRadius  = 6
	roadWander  = 7
	blendWidth  = 7
	cliffHeight = 56

	one = 256 // the unit of noise and of weights
)

// The streams of noise.
const (
	hillNoise = iota
	bumpNoise
	plateauNoise
	swellNoise
	wanderXNoise
	wanderZNoise
	forestNoise
	angleNoise
	siteNoise
)

// Cell is a position on the map.
type Cell struct{ X, Z int32 }

// Land is a height map with its starts.
type Land struct {
	Heights []uint8
	Starts  []Cell

	seed          uint64
	width, height int32
	baseRadius    int32
	roads         [][2]Cell
	use           []use
	draws         int32
}

// use says what a cell is kept for.
type use uint8

const (
	wild  use = iota
	paved     // a road or a base
	taken     // a site
)

// New shapes a map whose sides have at least 64 cells.
func New(seed uint64, width, height int32, starts int) *Land {
	l := &Land{seed: seed, width: width, height: height, baseRadius: min(min(width, height)/5, 30)}
	l.placeStarts(starts)
	l.Heights, l.use = make([]uint8, width*height), make([]use, width*height)
	for z := range height {
		for x := range width {
			l.shape(Cell{x, z})
		}
	}
	return l
}

// placeStarts spaces the starts evenly round an ellipse.
func (l *Land) placeStarts(n int) {
	middle := Cell{l.width / 2, l.height / 2}
	margin := l.baseRadius + 4
	first := fixed.Angle(l.hash(angleNoise, 0, 0))
	for i := range n {
		angle := first + fixed.Angle(i<<16/n)
		l.Starts = append(l.Starts, middle.toward(angle, middle.X-margin, middle.Z-margin))
	}
	for i, start := range l.Starts {
		l.roads = append(l.roads, [2]Cell{start, middle}, [2]Cell{start, l.Starts[(i+1)%n]})
	}
}

func (c Cell) toward(angle fixed.Angle, radiusX, radiusZ int32) Cell {
	return Cell{c.X + angle.Sin(fixed.FromInt(radiusX)).Floor(), c.Z + angle.Cos(fixed.FromInt(radiusZ)).Floor()}
}

func (l *Land) shape(c Cell) {
	height := 8 + l.noise(hillNoise, c, 48)*120/one + l.noise(bumpNoise, c, 12)*24/one
	height += cliffHeight * min(max(l.noise(plateauNoise, c, 40)-180, 0), 6) / 6

	// Looking for roads from a shifted cell makes them wind.
	shifted := Cell{c.X + l.swing(wanderXNoise, c, roadWander), c.Z + l.swing(wanderZNoise, c, roadWander)}
	toRoad, toStart := int64(1<<40), int64(1<<40)
	for _, road := range l.roads {
		toRoad = min(toRoad, shifted.squareToLine(road[0], road[1]))
		toStart = min(toStart, c.squareTo(road[0]))
	}
	onRoad, onBase := weight(toRoad, roadRadius), weight(toStart, l.baseRadius)
	height = mix(height, baseHeight+l.swing(swellNoise, c, roadSwell), onRoad)
	height = mix(height, baseHeight, onBase)

	l.Heights[l.index(c)] = uint8(height)
	if onRoad == one || onBase == one {
		l.use[l.index(c)] = paved
	}
}

func (l *Land) index(c Cell) int32 { return c.Z*l.width + c.X }

// weight is one within radius, and fades to 0 over blendWidth.
func weight(square int64, radius int32) int32 {
	if outer := int64(radius + blendWidth); square >= outer*outer {
		return 0
	}
	beyond := int32(fixed.Sqrt(uint64(square)*one*one)) - radius*one
	return smooth(one - max(beyond, 0)/blendWidth)
}

func (c Cell) squareTo(d Cell) int64 {
	dx, dz := int64(c.X-d.X), int64(c.Z-d.Z)
	return dx*dx + dz*dz
}

// squareToLine returns the square of the distance to the segment from a to b.
func (c Cell) squareToLine(a, b Cell) int64 {
	dx := int64(b.X - a.X)
	dz := int64(b.Z - a.Z)
	px := int64(c.X - a.X)
	pz := int64(c.Z - a.Z)
	switch along := dx*px + dz*pz; {
	case along <= 0:
		return c.squareTo(a)
	case along >= a.squareTo(b):
		return c.squareTo(b)
	}
	across := dx*pz - dz*px
	return across * across / a.squareTo(b)
}

func mix(a, b, t int32) int32 { return a + (b-a)*t/one }
func smooth(t int32) int32    { return t * t * (3*one - 2*t) / (one * one) }

// hash is SplitMix64's finaliser over the seed, a stream and a position.
func (l *Land) hash(stream int, x, z int32) uint32 {
	h := l.seed*0x9E3779B97F4A7C15 + uint64(stream)<<56 + uint64(x)<<28 + uint64(z)
	h = (h ^ h>>30) * 0xBF58476D1CE4E5B9
	h = (h ^ h>>27) * 0x94D049BB133111EB
	return uint32((h ^ h>>31) >> 32)
}

// noise runs smoothly from 0 to one between random values a period apart.
func (l *Land) noise(stream int, c Cell, period int32) int32 {
	x, z := c.X/period, c.Z/period
	tx, tz := smooth(c.X%period*one/period), smooth(c.Z%period*one/period)
	corner := func(dx, dz int32) int32 { return int32(l.hash(stream, x+dx, z+dz) % one) }
	return mix(mix(corner(0, 0), corner(1, 0), tx), mix(corner(0, 1), corner(1, 1), tx), tz)
}

// swing is slow noise from -reach to reach.
func (l *Land) swing(stream int, c Cell, reach int32) int32 {
	return mix(-reach, reach+1, l.noise(stream, c, 64))
}
