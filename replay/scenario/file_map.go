package scenario

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/replay/scenario/internal/site"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

const (
	defaultMapCells = 256
	maxPaintedCells = 50_000_000 // by all of a file's areas together
)

// readMap sets f.Map, or returns an error. A map is a name, or a name with a
// size and changes. Options.Map replaces the name alone.
func (f *file) readMap(v value, opts Options) error {
	name, m := v, mapping{value: value{doc: v.doc}}
	if v.is(yaml.MappingNode) {
		m = v.mapping(
			"name", "size", "sea-level", "water-damage", "lava", "wind", "tidal", "meteors", "areas", "features")
		name = m.get("name")
	}
	chosen := strings.ToLower(name.text(flatMap))
	size := m.get("size")
	if chosen != flatMap && chosen != generatedMap {
		size.fail("only a %s or %s map takes a size", flatMap, generatedMap)
	}
	x, z := size.pair("[width, height] in cells")
	width := int32(x.whole(defs.MinMapCells, defs.MaxMapCells, defaultMapCells))
	height := int32(z.whole(defs.MinMapCells, defs.MaxMapCells, defaultMapCells))
	if v.doc.err != nil {
		return v.doc.err
	}
	if opts.Map != "" {
		if err := f.openMap(opts.Map, width, height, opts); err != nil {
			return fmt.Errorf("%s: %w", f.Name, err)
		}
	} else if err := f.openMap(chosen, width, height, opts); err != nil {
		v.fail("%v", err)
		return v.doc.err
	}
	f.readWeather(m)
	f.readMeteors(m.get("meteors"))
	f.readAreas(m.get("areas"))
	if m.get("lava").flag() {
		f.Map.FillWithLava()
	}
	for _, feature := range m.get("features").list("a feature") {
		f.readFeature(feature)
	}
	if err := f.Map.Validate(); err != nil {
		v.fail("%v", err)
	}
	return v.doc.err
}

func (f *file) readWeather(v mapping) {
	const mostWind, mostDamage, mostTide = 30_000, 30_000, 10_000
	m := f.Map
	m.SeaLevel = int32(v.get("sea-level").whole(0, 255, int64(m.SeaLevel)))
	m.WaterDamage = int32(v.get("water-damage").whole(0, mostDamage, int64(m.WaterDamage)))
	least, most := v.get("wind").pair("[least, most]")
	m.MinWind = int32(least.whole(0, mostWind, int64(m.MinWind)))
	m.MaxWind = int32(most.whole(int64(m.MinWind), mostWind, int64(m.MaxWind)))
	if tidal := v.get("tidal"); tidal.given() {
		m.Tidal = tidal.decimal(0, mostTide)
	}
}

func (f *file) readMeteors(v value) {
	m := v.mapping("weapon", "radius", "density", "duration", "interval")
	if !v.given() {
		return
	}
	weapon := m.need("weapon")
	name := weapon.text("")
	if f.Game.Weapon(name) == nil {
		weapon.fail("the game has no weapon %.40q%s",
			name, suggest(name, f.Game.Weapons, func(w *defs.Weapon) string { return w.Name }))
	}
	positive := func(key string, most int64, usual fixed.Wide) fixed.Wide {
		if !m.get(key).given() {
			return usual
		}
		n := m.get(key).decimal(0, most)
		if n == 0 {
			m.get(key).mismatch("a number above 0")
		}
		return n
	}
	usual := defs.UsualShower()
	f.Map.Meteors = defs.Shower{
		Radius:   int32(m.get("radius").whole(0, defs.MaxMeteorRadius, int64(usual.Radius))),
		Density:  positive("density", defs.MaxMeteorDensity, usual.Density),
		Duration: positive("duration", defs.MaxMeteorSeconds, usual.Duration),
		Interval: positive("interval", defs.MaxMeteorSeconds, usual.Interval),
	}.Of(name)
}

// readAreas paints rectangles of cells, each over those before it.
func (f *file) readAreas(v value) {
	m, painted := f.Map, 0
	for _, item := range v.list("an area") {
		area := item.mapping("from", "to", "height", "metal", "void")
		x0, z0 := f.cell(area.get("from"), 0, 0)
		x1, z1 := f.cell(area.get("to"), m.Width-1, m.Height-1)
		height := area.get("height").whole(0, 255, -1)
		metal := area.get("metal").whole(0, 255, -1)
		void := area.get("void")
		if x1 < x0 || z1 < z0 {
			item.fail(`an area's "to" is west or north of its "from"`)
		}
		painted += int((x1 - x0 + 1) * (z1 - z0 + 1))
		if painted > maxPaintedCells {
			item.fail("the areas cover more than %d cells together", maxPaintedCells)
		}
		isVoid := void.flag()
		if !item.given() {
			return
		}
		if isVoid && m.Void == nil {
			m.Void = make([]bool, len(m.Heights))
		}
		for i := range (site.Rect{X0: x0, Z0: z0, X1: x1 + 1, Z1: z1 + 1}).Cells(m) {
			if height >= 0 {
				m.Heights[i] = uint8(height)
			}
			if metal >= 0 {
				m.Metal[i] = uint8(metal)
			}
			if void.node != nil && m.Void != nil {
				m.Void[i] = isVoid
			}
		}
	}
}

func (f *file) readFeature(v value) {
	m := v.mapping("type", "cell")
	kind := m.need("type")
	name := kind.text("")
	x, z := f.cell(m.need("cell"), 0, 0)
	if !v.given() {
		return
	}
	switch t := f.Game.Feature(name); {
	case t == nil:
		kind.fail("the game has no feature %.40q%s",
			name, suggest(name, f.Game.Features, func(t *defs.Feature) string { return t.Name }))
	case x+t.FootprintX > f.Map.Width || z+t.FootprintZ > f.Map.Height:
		v.fail("%s would stand over the edge of the map", t.Name)
	default:
		f.Map.Features = append(f.Map.Features, defs.MapFeature{Name: t.Name, X: x, Z: z})
	}
}

// cell reads a cell of the map, or returns x and z if v is absent.
func (f *file) cell(v value, x, z int32) (int32, int32) {
	first, second := v.pair("[x, z] in cells")
	x = int32(first.whole(0, int64(f.Map.Width-1), int64(x)))
	z = int32(second.whole(0, int64(f.Map.Height-1), int64(z)))
	return x, z
}
