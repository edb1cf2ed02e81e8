package defs

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
)

// ReadSettings fills in a map that has its terrain from the [GlobalHeader] section of its OTA file:
// the weather, lava, the starts, more features, and the metal of the ground if it has none yet.
func (m *Map) ReadSettings(header *tdf.Section) {
	m.readWeather(keys{Section: header})
	if (keys{Section: header}).flag("lavaworld") {
		m.FillWithLava()
	}
	schema := keys{Section: pickSchema(header)}
	if m.Metal == nil {
		m.Metal = slices.Repeat([]uint8{uint8(schema.integer("surfacemetal", 0, 0, 255))}, len(m.Heights))
	}
	for _, s := range starts(schema.Section) {
		k := keys{Section: s}
		m.Starts = append(m.Starts, fixed.Vec2{
			X: k.length("xpos", 0, int64(m.Width*CellSize-1)),
			Z: k.length("zpos", 0, int64(m.Height*CellSize-1)),
		})
	}
	for _, s := range schema.Child("features").Children() {
		k := keys{Section: s}
		m.Place(s.Value("featurename"), k.integer("xpos", 0, -1, maxRange), k.integer("zpos", 0, -1, maxRange))
	}
}

func (m *Map) readWeather(k keys) {
	orUsual := func(key string, lowest, usual, hi int32) int32 {
		if value := k.integer(key, 0, -1, int64(hi)); value >= lowest {
			return value
		}
		return usual
	}
	m.Gravity = gravity(int64(orUsual("gravity", 1, usualGravity, maxGravity)))
	m.MinWind = orUsual("minwindspeed", 0, 100, maxWind)
	m.MaxWind = max(orUsual("maxwindspeed", 0, 2000, maxWind), m.MinWind)
	m.Tidal = k.amount("tidalstrength", 0, maxTidal)
	if k.flag("waterdoesdamage") {
		m.WaterDamage = k.integer("waterdamage", 0, 0, maxHealth)
	}
	m.ShotsIgnoreWater = k.flag("nosealeveltrigger")
}

// pickSchema returns the first of the schemas with the most starts, or nil.
func pickSchema(header *tdf.Section) (best *tdf.Section) {
	most := -1
	for _, schema := range header.NumberedChildren("schema ") {
		if n := len(starts(schema)); n > most {
			best, most = schema, n
		}
	}
	return best
}

func starts(schema *tdf.Section) []*tdf.Section {
	return tdf.Numbered(schema.Child("specials").Children(), "startpos", func(s *tdf.Section) string {
		return tdf.Lower(s.Value("specialwhat"))
	})
}

// LayDeposits sets the metal under each of the map's deposits, which are indestructible features that
// hold metal. The definitions of features are sorted by name.
func (m *Map) LayDeposits(features []*tdf.Section) {
	for _, placed := range m.Features {
		k := keys{Section: tdf.Find(features, placed.Name)}
		if !k.flag("indestructible") {
			continue
		}
		if metal := k.integer("metal", 0, 0, maxCost); metal > 0 {
			width, height := k.footprint()
			m.LayMetal(placed.X, placed.Z, width, height, uint8(metal))
		}
	}
}
