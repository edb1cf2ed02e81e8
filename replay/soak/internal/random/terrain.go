package random

import (
	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/gamedata"
)

// The heights of a new map.
const (
	groundLevel = 80
	highest     = 255
	cliff       = 100 // a rise that nothing climbs
)

// landscape is a map in the making.
type landscape struct {
	dice
	*defs.Map
	game *defs.Game
}

// newMap returns a small map with some of: slopes, cliffs, water, holes, metal and features.
func newMap(d dice, game *defs.Game) *defs.Map {
	most := pick[int32](d, 32, 48, 48, 64, 64, 96, 192)
	l := landscape{d, gamedata.FlatMap(d.between(most/2, most), d.between(most/2, most)), game}
	l.Name = "soak"
	l.Starts = nil
	l.paint(l.whole(), func(int32, int32) int32 { return groundLevel })
	for _, shape := range []func(){l.tilt, l.raiseHills, l.flood, l.buildWalls, l.roughen, l.layMetal, l.plant} {
		if d.oneIn(2) {
			shape()
		}
	}
	for _, rareShape := range []func(){l.punchHoles, l.buildMaze} {
		if d.oneIn(10) {
			rareShape()
		}
	}
	if l.SeaLevel > 0 && d.oneIn(8) {
		l.FillWithLava()
	}
	if len(game.Weapons) > 0 && d.oneIn(8) {
		l.addMeteors()
	}
	l.setWeather()
	return l.Map
}

// area is the cells from (x, z), so many wide and long. It may pass the map's edge.
type area struct{ x, z, width, length int32 }

func (l landscape) whole() area { return area{0, 0, l.Width, l.Height} }

// patch returns an area whose sides have up to so many cells.
func (l landscape) patch(most int32) area {
	return area{l.Int32N(l.Width), l.Int32N(l.Height), l.between(2, most), l.between(2, most)}
}

// each visits the cells of an area that are on the map, with their index in its layers.
func (l landscape) each(a area, visit func(i, x, z int32)) {
	for z := max(a.z, 0); z < min(a.z+a.length, l.Height); z++ {
		for x := max(a.x, 0); x < min(a.x+a.width, l.Width); x++ {
			visit(z*l.Width+x, x, z)
		}
	}
}

func (l landscape) paint(a area, height func(x, z int32) int32) {
	l.each(a, func(i, x, z int32) { l.Heights[i] = uint8(min(max(height(x, z), 0), highest)) })
}

func (l landscape) lift(a area, by func(x, z int32) int32) {
	l.paint(a, func(x, z int32) int32 { return int32(l.Heights[z*l.Width+x]) + by(x, z) })
}

func (l landscape) tilt() {
	east, south := l.between(-2, 2), l.between(-2, 2)
	l.lift(l.whole(), func(x, z int32) int32 { return (x-l.Width/2)*east + (z-l.Height/2)*south })
}

// raiseHills makes pyramids and pits, some of them too steep to climb.
func (l landscape) raiseHills() {
	for range l.between(1, 5) {
		radius, slope := l.between(3, 12), l.between(-10, 16)
		midX, midZ := l.Int32N(l.Width), l.Int32N(l.Height)
		l.lift(area{midX - radius, midZ - radius, 2 * radius, 2 * radius}, func(x, z int32) int32 {
			return slope * (radius - max(x-midX, midX-x, z-midZ, midZ-z))
		})
	}
}

// flood has the ground fall away to a sea in the south.
func (l landscape) flood() {
	l.SeaLevel = groundLevel - l.between(-2, 8)
	shore, slope, depth := l.between(l.Height/8, l.Height*2/3), l.between(2, 14), l.between(15, 75)
	l.lift(area{0, shore, l.Width, l.Height}, func(_, z int32) int32 { return -min((z-shore)*slope, depth) })
	if l.oneIn(6) {
		l.WaterDamage = l.between(1, 100)
	}
	l.ShotsIgnoreWater = l.oneIn(6)
}

func (l landscape) buildWalls() {
	for range l.between(1, max(l.Width, l.Height)/8) {
		wall := l.patch(max(l.Width, l.Height) * 3 / 4)
		if l.oneIn(2) {
			wall.width = 2
		} else {
			wall.length = 2
		}
		l.lift(wall, func(int32, int32) int32 { return cliff })
	}
}

// buildMaze has the way from west to east wind to and fro.
func (l landscape) buildMaze() {
	const gap = 6
	for x := int32(gap); x < l.Width; x += gap + 2 {
		l.lift(area{x, pick[int32](l.dice, -gap, gap), 1, l.Height}, func(int32, int32) int32 { return cliff })
	}
}

func (l landscape) roughen() {
	most := l.between(1, 12)
	l.lift(l.patch(l.Width), func(int32, int32) int32 { return l.Int32N(most + 1) })
}

func (l landscape) layMetal() {
	amount := uint8(l.between(1, highest))
	l.each(pick(l.dice, l.whole(), l.patch(l.Width)), func(i, _, _ int32) { l.Metal[i] = amount })
}

func (l landscape) punchHoles() {
	l.Void = make([]bool, len(l.Heights))
	for range l.between(1, 4) {
		l.each(l.patch(8), func(i, _, _ int32) { l.Void[i] = true })
	}
}

// plant sets features down in clumps, close enough for fire to spread.
func (l landscape) plant() {
	if len(l.game.Features) == 0 {
		return
	}
	for range l.between(1, 6) {
		f := prefer(l.dice, l.game.Features, pick(l.dice,
			func(f *defs.Feature) bool { return f.Flammable },
			func(f *defs.Feature) bool { return f.Geothermal || f.Indestructible },
			func(f *defs.Feature) bool { return f.SeedChance > 0 },
			func(*defs.Feature) bool { return true }))
		clump := l.patch(10)
		for range l.between(1, 10) {
			x, z := clump.x+l.Int32N(clump.width), clump.z+l.Int32N(clump.length)
			if x+f.FootprintX <= l.Width && z+f.FootprintZ <= l.Height {
				l.Features = append(l.Features, defs.MapFeature{Name: f.Name, X: x, Z: z})
			}
		}
	}
}

func (l landscape) addMeteors() {
	l.Meteors = defs.Meteors{
		Weapon: pick(l.dice, l.game.Weapons...).Name, Radius: l.Int32N(600),
		Gap: l.between(1, 40), Duration: l.Int32N(200), Interval: l.between(1, 400),
	}
}

func (l landscape) setWeather() {
	if l.oneIn(4) {
		return
	}
	l.MinWind = l.Int32N(3000)
	l.MaxWind = l.MinWind + l.Int32N(5000)
	l.Tidal = fixed.Wide(l.Int32N(40)) * fixed.One
	if l.oneIn(4) {
		l.Gravity = l.Gravity * fixed.Num(l.between(2, 8)) / 4
	}
}

// anywhere returns a point on a map.
func anywhere(d dice, m *defs.Map) fixed.Vec2 {
	return fixed.Vec2{
		X: fixed.Num(d.Int32N(m.Width * defs.CellSize * fixed.One)),
		Z: fixed.Num(d.Int32N(m.Height * defs.CellSize * fixed.One)),
	}
}

// around returns a point on a map that is within so many cells of another, along each axis.
func around(d dice, m *defs.Map, at fixed.Vec2, cells int32) fixed.Vec2 {
	shift := func(from fixed.Num, side int32) fixed.Num {
		by := fixed.Num(d.between(-cells*defs.CellSize*fixed.One, cells*defs.CellSize*fixed.One))
		return min(max(from+by, 0), fixed.FromInt(side*defs.CellSize)-1)
	}
	return fixed.Vec2{X: shift(at.X, m.Width), Z: shift(at.Z, m.Height)}
}
