package gamedata

import (
	"bytes"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

const ota = `[GlobalHeader]
{
	gravity=112; minwindspeed=-1; maxwindspeed=900; tidalstrength=20; waterdoesdamage=1; waterdamage=10;
	[Schema 0] { SurfaceMetal=9; }
	[Schema 1]
	{
		SurfaceMetal=3;
		[specials]
		{
			[special0] { specialwhat=StartPos10; XPos=200; ZPos=9999; }
			[special1] { specialwhat=StartPos2; XPos=32; ZPos=48; }
			[special2] { specialwhat=Camera; }
		}
		[features] { [feature0] { Featurename=Tree; XPos=5; ZPos=6; } }
	}
}`

func mapFiles(pairs ...string) fstest.MapFS {
	return filesOf(append([]string{
		"Maps/Two Lakes.OTA", ota,
		"Maps/Two Lakes.TNT", string(writeTNT(16, 17, map[int]uint16{3: 0xFFFC, 31: 0}, "Ore")),
		"features/ore.tdf", "[ore]{indestructible=1;metal=300;footprintx=2;footprintz=2;}[tree]{metal=5;}",
	}, pairs...)...)
}

func twoLakes(t testing.TB) *defs.Map {
	m, err := LoadMap("two LAKES", mapFiles())
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestLoadMap(t *testing.T) {
	want := &defs.Map{
		Name: "two lakes", Width: 16, Height: 17, Metal: slices.Repeat([]uint8{3}, 16*17), Void: make([]bool, 16*17),
		SeaLevel: 20, Gravity: 8155, MinWind: 100, MaxWind: 900, Tidal: 20 * fixed.One, WaterDamage: 10,
		Starts:   []fixed.Vec2{defs.CellCorner(2, 3), {X: fixed.FromInt(200), Z: fixed.FromInt(271)}},
		Features: []defs.MapFeature{{Name: "ore", X: 15, Z: 1}, {Name: "tree", X: 5, Z: 6}},
	}
	for i := range 16 * 17 {
		want.Heights = append(want.Heights, uint8(i))
	}
	want.Void[3] = true
	want.Metal[31] = 300 % 256
	want.Metal[47] = 300 % 256
	same(t, twoLakes(t), want)

	decoded, err := defs.DecodeMap(want.Encode())
	same(t, err, nil)
	same(t, decoded, want)
}

func TestLoadMapErrors(t *testing.T) {
	for _, c := range []struct{ name, path, content, want string }{
		{"two lake", "x", "", `map "two lake" is not among the game's 1 maps; did you mean "two lakes"?`},
		{"a", "maps/a.ota", ota, "maps/a.ota: the map's terrain"},
		{"a", "maps/a.tnt", "", "maps/a.tnt: the map's settings"},
		{"two lakes", "Maps/Two Lakes.TNT", "short", "Maps/Two Lakes.TNT: cut off"},
		{"two lakes", "Maps/Two Lakes.OTA", ota[:40], "Maps/Two Lakes.OTA:1: [globalheader] has no closing }"},
		{"two lakes", "Maps/Two Lakes.OTA", "", "found no [GlobalHeader]"},
	} {
		_, err := LoadMap(c.name, mapFiles(c.path, c.content))
		wantError(t, err, c.want)
	}
}

func TestValidate(t *testing.T) {
	same(t, FlatMap(defs.MinMapCells, defs.MaxMapCells).Validate(), nil)
	wantError(t, FlatMap(-1, 1<<30).Validate(), "each side must have 16 to 2000")
	for want, spoil := range map[string]func(*defs.Map){
		"but 255 heights":              func(m *defs.Map) { m.Heights = m.Heights[1:] },
		"an interval above 0":          func(m *defs.Map) { m.Meteors = defs.Meteors{Weapon: "a", Gap: 1} },
		"gravity is 0":                 func(m *defs.Map) { m.Gravity = 0 },
		"greatest wind is 0; want 5":   func(m *defs.Map) { m.MinWind = 5 },
		"start 2 at 256.0,192.0":       func(m *defs.Map) { m.Starts[1].X = fixed.FromInt(256) },
		`"a" at cell 3,-1 is outside`:  func(m *defs.Map) { m.Features = []defs.MapFeature{{Name: "a", X: 3, Z: -1}} },
		"bytes of printable text":      func(m *defs.Map) { m.Features = []defs.MapFeature{{Name: "\x1b"}} },
		`name, "\a", is not printable`: func(m *defs.Map) { m.Name = "\a" },
	} {
		m := FlatMap(16, 16)
		spoil(m)
		wantError(t, m.Validate(), want)
		_, err := defs.DecodeMap(m.Encode())
		wantError(t, err, want)
	}
}

func TestMapDiff(t *testing.T) {
	a, b := twoLakes(t), twoLakes(t)
	same(t, a.Diff(b), nil)
	b.Heights[2*16+5]++
	b.SeaLevel = 21
	b.Void = nil
	b.Features = b.Features[:1]
	same(t, a.Diff(b), []defs.Difference{
		{Path: "map.seaLevel", A: "20", B: "21"},
		{Path: "map.height[5,2]", A: "37", B: "38"},
		{Path: "map.void[3,0]", A: "1", B: "0"},
		{Path: "map.feature[1]", A: "tree at 5,6", B: absent},
	})
	b = twoLakes(t)
	clear(b.Metal)
	same(t, a.Diff(b)[100:], []defs.Difference{
		{Path: "map.metal", A: "(172 more differ)", B: "(172 more differ)"},
	})
}

func FuzzDecodeMap(f *testing.F) {
	base := twoLakes(f)
	f.Add(base.Encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := defs.DecodeMap(data)
		if err == nil &&
			(!bytes.Equal(m.Encode(), data) || (len(base.Diff(m)) == 0) != bytes.Equal(data, base.Encode())) {
			t.Fatalf("the encoding is not canonical, or Diff is wrong: %v", base.Diff(m))
		}
	})
}

// drivable floods the map from its first start for a tank of three cells a side
// and slope 15 that cannot swim, and marks the north-west cells of where it gets.
func drivable(m *defs.Map) []bool {
	blocked := make([]bool, len(m.Heights))
	for _, f := range m.Features {
		for i := range int32(4) {
			blocked[(f.Z+i/2)*m.Width+f.X+i%2] = f.Name != "vent"
		}
	}
	fits := func(at int32) bool {
		if at < 0 || at%m.Width >= m.Width-3 || at/m.Width >= m.Height-3 {
			return false
		}
		for i := range int32(9) {
			c := at + i/3*m.Width + i%3
			corners := []uint8{m.Heights[c], m.Heights[c+1], m.Heights[c+m.Width], m.Heights[c+m.Width+1]}
			if blocked[c] || slices.Max(corners)-slices.Min(corners) > 15 || int32(slices.Min(corners)) < m.SeaLevel {
				return false
			}
		}
		return true
	}
	seen := make([]bool, len(m.Heights))
	for queue := []int32{cellOf(m, m.Starts[0])}; len(queue) > 0; queue = queue[1:] {
		if at := queue[0]; at >= 0 && !seen[at] && fits(at) {
			seen[at] = true
			queue = append(queue, at-1, at+1, at-m.Width, at+m.Width)
		}
	}
	return seen
}

func cellOf(m *defs.Map, v fixed.Vec2) int32 {
	return v.Z.Floor()/defs.CellSize*m.Width + v.X.Floor()/defs.CellSize
}

func scenery(t *testing.T) *defs.Game {
	return load(t,
		sample("features/f.tdf",
			"[tree]{footprintx=2;footprintz=2;}[rock]{footprintx=2;footprintz=2;}[vent]{footprintx=2;footprintz=2;}"))
}

func TestGeneratedMapsArePlayable(t *testing.T) {
	game := scenery(t)
	rapid.Check(t, func(t *rapid.T) {
		side := rapid.Int32Range(minGeneratedCells, 256)
		terrain := Terrain{
			rapid.Uint64().Draw(t, "seed"), side.Draw(t, "width"), side.Draw(t, "height"),
			rapid.IntRange(2, 8).Draw(t, "starts"),
		}
		m, err := GenerateMap(game, terrain)
		if err != nil || m.Validate() != nil || len(m.Starts) != terrain.Starts {
			t.Fatalf("%v, %v", err, m.Validate())
		}
		reached, radius := drivable(m), min(m.Width, m.Height, 150)/5
		for i, start := range m.Starts {
			middle, metal := cellOf(m, start), 0
			for z := -radius; z <= radius; z++ {
				for x := -radius; x <= radius; x++ {
					at := middle + z*m.Width + x
					if x*x+z*z <= radius*radius && m.Heights[at] != m.Heights[middle] {
						t.Fatalf("start %d is not on level ground", i)
					}
					metal += int(m.Metal[at]) / spotMetal
				}
			}
			if !reached[middle] || metal < 3*spotCells*spotCells {
				t.Fatalf("start %d: reached %v, %d cells of metal", i, reached[middle], metal)
			}
		}
	})
}

func TestGeneratedMapsAreVariedAndRepeatable(t *testing.T) {
	generate := func(game *defs.Game, seed uint64) *defs.Map {
		m, err := GenerateMap(game, Terrain{Seed: seed})
		same(t, err, nil)
		return m
	}
	m := generate(scenery(t), 1)
	same(t, m.Diff(generate(scenery(t), 1)), nil)
	if bare := generate(nil, 2); bytes.Equal(m.Heights, bare.Heights) || bare.Features != nil {
		t.Error("seed 2 without a game gives the same ground, or features")
	}
	found := map[string]bool{}
	for i, h := range m.Heights[m.Width:] {
		found["water"] = found["water"] || int32(h) < m.SeaLevel-15
		found["cliff"] = found["cliff"] || int(h)-int(m.Heights[i]) > 30
	}
	for _, f := range m.Features {
		found[f.Name] = true
	}
	same(t, found, map[string]bool{"water": true, "cliff": true, "tree": true, "rock": true, "vent": true})

	_, err := GenerateMap(nil, Terrain{Width: 20})
	wantError(t, err, "each side must have 64 to 2000")
	_, err = GenerateMap(nil, Terrain{Starts: 9})
	wantError(t, err, "want 2 to 8")
}

// The real games at hand have settings but no terrain, so this supplies some.
func TestRealMapSettings(t *testing.T) {
	terrain := string(writeTNT(1200, 1200, nil))
	for _, dir := range pathsIn(t, "KBOT_GAMES") {
		f, err := openFiles(t.Context(), []fs.FS{os.DirFS(dir)}, "maps")
		same(t, err, nil)
		for _, file := range f.Below("maps", ".ota") {
			name := strings.TrimSuffix(strings.TrimPrefix(file.Path, "maps/"), ".ota")
			m, err := LoadMap(name, filesOf("maps/"+name+".tnt", terrain), os.DirFS(dir))
			if err != nil {
				t.Error(err)
				continue
			}
			t.Logf("%s: %d starts, %d features", name, len(m.Starts), len(m.Features))
		}
	}
}

func TestAMapSaysWhatItLeavesOut(t *testing.T) {
	layer := filesOf("maps/m.ota", "[GlobalHeader]{}",
		"maps/m.tnt", string(writeTNT(16, 16, map[int]uint16{1: 0, 2: 1, 19: 1, 35: 9}, "Wreck", "Palm")))
	m, err := LoadMap("m", layer)
	same(t, err, nil)
	same(t, m.Problems(load(t, sample())), []defs.Warning{
		{File: "maps/m.tnt", Message: "cell 3,2 holds feature 9, but the file names 2; " +
			"leaving out 1 feature without a name"},
		{File: "map m", Message: `feature "palm" is not defined; leaving it out of 2 places, the first at cell 2,0`},
	})
}

// withKeys returns the test's OTA file with more keys in its header and in the schema that is used.
func withKeys(header, schema string) string {
	return strings.NewReplacer("gravity=112;", "gravity=112;"+header, "SurfaceMetal=3;", "SurfaceMetal=3;"+schema).
		Replace(ota)
}

func TestLavaMakesTheSeaVoid(t *testing.T) {
	m, err := LoadMap("two lakes", mapFiles("Maps/Two Lakes.OTA", withKeys("lavaworld=1;", "")))
	same(t, err, nil)
	// The heights count up from 0 and the sea is at 20. The last row starts again at 0, and the one before touches it.
	want := slices.Concat(slices.Repeat([]bool{true}, 21), make([]bool, 15*16-21), slices.Repeat([]bool{true}, 32))
	same(t, m.Void, want)
}

func TestMeteorsOfAMap(t *testing.T) {
	const gameDefaults = "[Default]{MeteorWeapon=Rock;MeteorRadius=1000;MeteorDuration=20;}"
	for _, c := range []struct {
		keys, defaults string
		want           defs.Meteors
	}{
		{"MeteorWeapon=;MeteorRadius=9;", gameDefaults, defs.Meteors{}},
		{"MeteorWeapon=Hail;", "", defs.Meteors{Weapon: "hail", Radius: 300, Gap: 15, Duration: 150, Interval: 1800}},
		{
			"MeteorWeapon=Hail;MeteorRadius=0;MeteorDensity=1000;", gameDefaults,
			defs.Meteors{Weapon: "hail", Radius: 1000, Gap: 1, Duration: 600, Interval: 1800},
		},
		{
			"MeteorWeapon=Hail;MeteorRadius=320;MeteorDensity=.4;MeteorDuration=.3;MeteorInterval=600;", gameDefaults,
			defs.Meteors{Weapon: "hail", Radius: 320, Gap: 75, Duration: 9, Interval: 18000},
		},
	} {
		m, err := LoadMap("two lakes",
			mapFiles("Maps/Two Lakes.OTA", withKeys("", c.keys), "gamedata/METEOR.TDF", c.defaults))
		same(t, err, nil)
		same(t, m.Meteors, c.want)
		same(t, len(m.Diff(twoLakes(t))) > 0, c.want.Weapon != "")
		decoded, err := defs.DecodeMap(m.Encode())
		same(t, err, nil)
		same(t, decoded, m)
	}
}

func TestMeteorsWithoutAWeaponDrawAWarning(t *testing.T) {
	game, err := Builtin()
	same(t, err, nil)
	m := FlatMap(16, 16)
	m.Meteors = defs.UsualShower().Of("Hail")
	same(t, m.Problems(game),
		[]defs.Warning{{File: "map flat", Message: `the meteors' weapon "hail" is not defined; leaving them out`}})
}

func TestOnlyTheOriginalsFeaturesRegrowAndOnlySinceRevision3(t *testing.T) {
	for _, c := range []struct {
		load    func() (*defs.Game, error)
		chances []int32 // by revision, from 1
	}{{Builtin, []int32{0, 0, 80}}, {BuiltinSpring, []int32{0, 0, 0}}} {
		game, err := c.load()
		same(t, err, nil)
		for i, chance := range c.chances {
			old, err := defs.DecodeUnder(i+1, game.Encode())
			same(t, err, nil)
			same(t, old.Feature("willow").SeedChance, chance)
		}
	}
}
