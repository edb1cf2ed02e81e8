package gamedata

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/kbot-replay/kbot-replay/sim/defs"
)

func checkRoundTrip(t *testing.T, g *defs.Game) {
	t.Helper()
	data := g.Encode()
	decoded, err := defs.DecodeUnder(defs.LatestRevision, data)
	if err != nil {
		t.Fatal(err)
	}
	clear(data)
	if !bytes.Equal(decoded.Encode(), g.Encode()) || len(g.Diff(decoded)) > 0 {
		t.Errorf("the sources changed: %v", g.Diff(decoded))
	}
	definitions := func(g defs.Game) []any {
		return []any{g.Units, g.Weapons, g.Features, g.Sides, g.Rules, g.Profile, g.Ruleset}
	}
	if !reflect.DeepEqual(definitions(*g), definitions(*decoded)) {
		t.Error("the definitions changed")
	}
}

func fullSample(t testing.TB, dialect string) *defs.Game {
	return load(t, sample(dialect, "", "armor.txt", "[heavy]{x=1;}", "gamedata/moveinfo.tdf", moveInfo,
		"gamedata/sidedata.tdf", "[SIDE0]{name=a;commander=x;}[CANBUILD]{[x]{canbuild1=tank;}}",
		"units/x.fbi", fbi("x", "MaxVelocity=1;MovementClass=boat;Weapon1=x;NoChaseCategory=a;[Custom]{unread=1;}"),
		"weapons/x.tdf", "[x]{vlaunch=1;range=9;startvelocity=1;weaponacceleration=2;[damage]{heavy=2;}}"))
}

func TestRoundTrip(t *testing.T) {
	checkRoundTrip(t, fullSample(t, original))
	checkRoundTrip(t, fullSample(t, spring))
}

// Replays hold these bytes, so they must decode in every later release.
func TestFirstVersionStillDecodes(t *testing.T) {
	g, err := defs.DecodeUnder(defs.LatestRevision, []byte("KGAM\x02\x00"+
		"\x02\x02a\x02\x12maxdamage\x027\x00"+"\x00\x00\x00\x00\x00\x00\x00"+
		"\x02\x02a\x08\x02\x02p\x01\x02\x00\x00\x00\x00\x00\x02"))
	if err != nil {
		t.Fatal(err)
	}
	if u := g.Unit("a"); u.Health != 7 || u.Model.Height != 4 ||
		u.Model.Pieces[0].Offset.X != 1 || !u.Model.Pieces[0].Solid {
		t.Errorf("got %+v", u)
	}
}

func TestDecodeRefusesDamage(t *testing.T) {
	data := fullSample(t, spring).Encode()
	for n := range data {
		if _, err := defs.DecodeUnder(defs.LatestRevision, data[:n]); err == nil {
			t.Fatalf("cut at %d: no error", n)
		}
	}
	for want, bad := range map[string]string{
		"not an encoded game": "KMAP\x02",
		"in version 3":        "KGAM\x06",
		"want 0 to 4096":      "KGAM\x02\x00\xfe\xff\xff\x7f",
		"more bytes follow":   string(data) + "\x00",
	} {
		_, err := defs.DecodeUnder(defs.LatestRevision, []byte(bad))
		wantError(t, err, want)
	}
}

const absent, present = "(absent)", "(defined)"

func TestDiff(t *testing.T) {
	base := sample()
	for _, c := range []struct {
		path, old, new string
		want           []defs.Difference
	}{
		{"weapons/guns.tdf", "default=8", "default=9", []defs.Difference{
			{Path: "weapon[gun].damage.default", A: "8", B: "9"},
		}},
		{"units/tank.fbi", "Corpse=Wreck", "Note=\x1b", []defs.Difference{
			{Path: "unit[tank].corpse", A: "Wreck", B: absent}, {Path: "unit[tank].note", A: absent, B: `"\x1b"`},
		}},
		{"features/all/wrecks.tdf", "[Wreck]", "[Heap]", []defs.Difference{
			{Path: "feature[heap]", A: absent, B: present}, {Path: "feature[wreck]", A: present, B: absent},
		}},
		{"scripts/tank.bos", "100", "101", []defs.Difference{
			{Path: "script[tank].Create[0]", A: "push 100", B: "push 101"},
		}},
		{"scripts/parts/pieces.h", "base", "hull", []defs.Difference{
			{Path: "script[tank].pieces", A: "base", B: "hull"},
		}},
		{"objects3d/tank.tdf", "2.5", "3", []defs.Difference{
			{Path: "model[tank].gun.offset", A: "0.0 8.0 2.5", B: "0.0 8.0 3.0"},
		}},
	} {
		changed := sample(c.path, strings.Replace(string(base[c.path].Data), c.old, c.new, 1))
		same(t, load(t, base).Diff(load(t, changed)), c.want)
	}
	same(t, load(t, base).Diff(load(t, sample(spring, ""))), []defs.Difference{
		{Path: "dialect", A: "original", B: "spring"},
		{Path: "model[tank].radius", A: "0.0", B: "19.0"},
		{Path: "model[tank].middle", A: "0.0 0.0 0.0", B: "0.0 6.0 0.0"},
	})
}

// checkDecode checks bytes that may be anything against the game they were made from.
func checkDecode(t *testing.T, base *defs.Game, data []byte) {
	g, err := defs.DecodeUnder(defs.LatestRevision, data)
	if err != nil {
		return
	}
	checkInvariants(t, g)
	if !bytes.Equal(g.Encode(), data) {
		t.Fatal("a game has two encodings")
	}
	if found := base.Diff(g); (len(found) == 0) != bytes.Equal(data, base.Encode()) {
		t.Fatalf("Diff gives %v", found)
	}
}

func TestEveryChangedByteIsRefusedOrNamed(t *testing.T) {
	base := fullSample(t, spring)
	data := base.Encode()
	for i := range len(data) * 8 {
		changed := slices.Clone(data)
		changed[i/8] ^= 1 << (i % 8)
		checkDecode(t, base, changed)
	}
}

func FuzzDecode(f *testing.F) {
	base := fullSample(f, spring)
	f.Add(base.Encode())
	f.Add(fullSample(f, original).Encode())
	f.Fuzz(func(t *testing.T, data []byte) { checkDecode(t, base, data) })
}

func FuzzLoad(f *testing.F) {
	for _, isSpring := range []bool{false, true} {
		f.Add(isSpring, "maxvelocity=2;acceleration=.1;turnrate=9;weapon1=x;footprintx=3;yardmap=oc;canfly=1;",
			"[x]{vlaunch=1;range=500;weaponvelocity=3;weaponacceleration=1;reloadtime=1;[damage]{x=1;}}",
			"[a]{size=1 2 3;[b]{offset=1 1 1;}}")
	}
	f.Fuzz(func(t *testing.T, isSpring bool, unit, weapon, model string) {
		dialect := original
		if isSpring {
			dialect = spring
		}
		g, err := Load(sample(dialect, "", "units/x.fbi", fbi("x", unit), "weapons/x.tdf",
			weapon, "features/x.tdf", weapon, "objects3d/tank.tdf", model))
		if err == nil {
			checkInvariants(t, g)
			checkRoundTrip(t, g)
		}
	})
}

func benchmarkGame(b *testing.B, load func() (*defs.Game, error)) {
	run := func(name string, f func() (*defs.Game, error)) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := f(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	g, err := load()
	if err != nil {
		b.Fatal(err)
	}
	data := g.Encode()
	run("load", load)
	run("decode", func() (*defs.Game, error) { return defs.DecodeUnder(defs.LatestRevision, data) })
}

func BenchmarkBuiltin(b *testing.B) { benchmarkGame(b, Builtin) }

func BenchmarkRealGames(b *testing.B) {
	for _, dir := range pathsIn(b, "KBOT_GAMES") {
		b.Run(filepath.Base(dir), func(b *testing.B) {
			benchmarkGame(b, func() (*defs.Game, error) { return Load(os.DirFS(dir)) })
		})
	}
}
