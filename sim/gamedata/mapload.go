package gamedata

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/tdf"
	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/text"
	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/tnt"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// LoadMap reads maps/NAME.tnt and maps/NAME.ota from layers such as [Load]
// takes. The layers' metal deposits, which are indestructible features that hold
// metal, set the metal of the cells that they cover. A damaged file is an error.
func LoadMap(name string, layers ...fs.FS) (*Map, error) {
	f, err := openFiles(context.Background(), layers, "maps", "features")
	if err != nil {
		return nil, err
	}
	m, err := f.readMap(text.Lower(name))
	if err != nil {
		return nil, err
	}
	f.layDeposits(m)
	if f.err != nil {
		return nil, f.err
	}
	return m, nil
}

func (f *files) readMap(name string) (*Map, error) {
	terrainFile, headerFile := f.Find("maps/"+name+".tnt"), f.Find("maps/"+name+".ota")
	switch {
	case terrainFile == nil && headerFile == nil:
		var known []string
		for _, file := range f.Below("maps", ".tnt") {
			known = append(known, strings.TrimSuffix(path.Base(file.Path), ".tnt"))
		}
		return nil, fmt.Errorf("map %q is not among the game's %d maps%s", name, len(known), state.Suggest(name, known))
	case terrainFile == nil:
		return nil, fmt.Errorf("%s: the map's terrain, a .tnt file of the same name, is missing", headerFile.Name)
	case headerFile == nil:
		return nil, fmt.Errorf("%s: the map's settings, an .ota file of the same name, are missing", terrainFile.Name)
	}
	header := f.parse(headerFile).Child("globalheader")
	data, _ := f.read(terrainFile, maxTerrainBytes)
	if i := slices.IndexFunc(f.list, func(w Warning) bool { return w.Damaged }); i >= 0 {
		return nil, errors.New(f.list[i].String())
	} else if f.err != nil {
		return nil, f.err
	} else if header == nil {
		return nil, fmt.Errorf("%s: found no [GlobalHeader] section", headerFile.Name)
	}
	terrain, err := tnt.Parse(data, tnt.Limits{MinSide: MinMapCells, MaxSide: MaxMapCells, Features: maxMapFeatures})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", terrainFile.Name, err)
	}
	m := newMap(canonical(name), terrain, header)
	if terrain.Strays > 0 {
		m.Warnings = append(m.Warnings, Warning{File: terrainFile.Name, Message: fmt.Sprintf(
			"%s; leaving out %s without a name", terrain.FirstStray, words.Count(terrain.Strays, "feature"))})
	}
	if err := m.Validate(); err != nil {
		return nil, fmt.Errorf("%s: %w", headerFile.Name, err)
	}
	return m, nil
}

func newMap(name string, t *tnt.Terrain, header *tdf.Section) *Map {
	m := &Map{
		Name:     name,
		Width:    t.Width,
		Height:   t.Height,
		SeaLevel: t.SeaLevel,
		Heights:  t.Heights,
		Metal:    t.Metal,
		Void:     t.Void,
	}
	for _, feature := range t.Features {
		m.place(feature.Name, feature.X, feature.Z)
	}
	m.readWeather(keys{Section: header})
	schema := keys{Section: pickSchema(header)}
	if m.Metal == nil {
		m.Metal = slices.Repeat([]uint8{uint8(schema.integer("surfacemetal", 0, 0, 255))}, len(m.Heights))
	}
	for _, s := range starts(schema.Section) {
		k := keys{Section: s}
		m.Starts = append(m.Starts, fixed.Vec2{
			X: k.length("xpos", 0, int64(m.Width*cellSize-1)),
			Z: k.length("zpos", 0, int64(m.Height*cellSize-1)),
		})
	}
	for _, s := range schema.Child("features").Children() {
		k := keys{Section: s}
		m.place(s.Value("featurename"), k.integer("xpos", 0, -1, maxRange), k.integer("zpos", 0, -1, maxRange))
	}
	return m
}

func (m *Map) place(name string, x, z int32) {
	if name != "" {
		m.Features = append(m.Features, MapFeature{canonical(name), x, z})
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
	for _, schema := range inOrder(header.Sections, "schema ", sectionName) {
		if n := len(starts(schema)); n > most {
			best, most = schema, n
		}
	}
	return best
}

func starts(schema *tdf.Section) []*tdf.Section {
	return inOrder(schema.Child("specials").Children(), "startpos", func(s *tdf.Section) string {
		return text.Lower(s.Value("specialwhat"))
	})
}

func (f *files) layDeposits(m *Map) {
	if len(m.Features) == 0 {
		return
	}
	known := f.define("feature", f.Below("features", ".tdf"), (*tdf.Section).Children)
	for _, placed := range m.Features {
		k := keys{Section: find(known, placed.Name, sectionName)}
		if !k.flag("indestructible") {
			continue
		}
		if metal := k.integer("metal", 0, 0, maxCost); metal > 0 {
			width, height := k.footprint()
			m.layMetal(placed.X, placed.Z, width, height, uint8(metal))
		}
	}
}

// layMetal sets the metal of a rectangle whose north-west cell is on the map.
func (m *Map) layMetal(x0, z0, width, height int32, metal uint8) {
	for z := z0; z < min(z0+height, m.Height); z++ {
		for x := x0; x < min(x0+width, m.Width); x++ {
			m.Metal[z*m.Width+x] = metal
		}
	}
}

// Problems returns a map's Warnings, and one for each of its features that a game does not define.
func (m *Map) Problems(game *Game) []Warning {
	var missing []MapFeature // the first of each name
	counts := map[string]int{}
	for _, f := range m.Features {
		if game.Feature(f.Name) == nil {
			if counts[f.Name] == 0 {
				missing = append(missing, f)
			}
			counts[f.Name]++
		}
	}
	problems := slices.Clone(m.Warnings)
	for _, f := range missing {
		problems = append(problems, Warning{File: "map " + m.Name, Message: fmt.Sprintf(
			"feature %q is not defined; leaving it out of %s, the first at cell %d,%d",
			f.Name, words.Count(counts[f.Name], "place"), f.X, f.Z)})
	}
	return problems
}
