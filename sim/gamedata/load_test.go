package gamedata

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/formats"
)

// sample is a small game that loads without a warning. Pairs of path and
// content add files or replace them.
func sample(pairs ...string) fstest.MapFS {
	return filesOf(append([]string{
		"units/tank.fbi", "[UNITINFO]\n{\nUnitName=Tank;\nMaxDamage=100;\nWeapon1=Gun;\nCorpse=Wreck;\n}\n",
		"weapons/guns.tdf", "[Gun]\n{\nturret=1;\nlineofsight=1;\nweaponvelocity=300;\n[DAMAGE]\n{\ndefault=8;\n}\n}\n",
		"features/all/wrecks.tdf", "[Wreck]\n{\nmetal=50;\n}\n",
		"scripts/tank.bos", "#include \"Parts/Pieces.H\"\nCreate()\n{\nsleep 100;\nreturn 0;\n}\n",
		"scripts/parts/pieces.h", "piece base;\n",
		"objects3d/tank.tdf",
		"[base]\n{\nsize=20 10 30;\n[Gun]\n{\noffset=0 8 2.5;\nsize=2 4 2;\n[flare]\n{\noffset=0 90 0;\n}\n}\n}\n",
	}, pairs...)...)
}

func fbi(name, keys string) string {
	return fmt.Sprintf("[UNITINFO]{UnitName=%s;MaxDamage=100;script=tank;objectname=tank;%s}", name, keys)
}

func load(t testing.TB, layers ...fs.FS) *defs.Game {
	t.Helper()
	g, err := Load(layers...)
	if err != nil {
		t.Fatal(err)
	}
	checkInvariants(t, g)
	return g
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v; want %q", err, want)
	}
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func messages(g *defs.Game) (list []string) {
	for _, w := range g.Warnings {
		if w.Damaged {
			w.File = "damaged " + w.File
		}
		list = append(list, w.String())
	}
	return list
}

func TestLookUp(t *testing.T) {
	g := load(t, sample())
	same(t, messages(g), nil)
	tank := g.Unit("TANK")
	if tank.Mounts[0].Weapon != g.Weapon("gUn") || tank.Corpse != g.Feature("Wreck") ||
		g.Unit("gun") != nil || tank.Script.Script("Create") != 0 {
		t.Errorf("got %+v", tank)
	}
	same(t, testing.AllocsPerRun(10, func() { g.Unit("tank"); g.Weapon("nothing") }), 0)
}

func TestBuiltinIsClean(t *testing.T) {
	g, err := Builtin()
	if err != nil {
		t.Fatal(err)
	}
	checkInvariants(t, g)
	checkRoundTrip(t, g)
	same(t, messages(g), nil)
	same(t, g.Profile, cob.Original)
}

func TestPrecedence(t *testing.T) {
	folder := sample()
	places := []string{"z.hpi", "b.UFO", "A.ufo", "x.ccx", "rev31.gp3", ""}
	for i, place := range places {
		unit := fbi("x", fmt.Sprintf("BuildTime=%d;", i+1))
		if place == "" {
			folder["UNITS/x.fbi"] = &fstest.MapFile{Data: []byte(unit)}
		} else {
			folder[place] = &fstest.MapFile{
				Data: writeHPI(filesOf("Units/X.FBI", unit), methodLZ77, 0x7D),
			}
		}
		same(t, load(t, folder).Unit("x").BuildTime, int32(i+1))
	}
	patch, err := OpenArchive(folder, "z.hpi")
	if err != nil {
		t.Fatal(err)
	}
	same(t, load(t, folder, patch).Unit("x").BuildTime, 1)
	if load(t, folder, filesOf("units/x.fbi", "")).Unit("x") != nil {
		t.Error("an empty file does not blank the one beneath it")
	}
}

func TestLaterLayersReplaceDefinitionsQuietly(t *testing.T) {
	base := sample("scripts/tank.cob", string((&cob.File{}).Encode()))
	same(t, load(t, base).Unit("tank").Script.Script("Create"), -1)
	g := load(t, base,
		filesOf("weapons/zz.tdf", "[GUN]{turret=1;weaponvelocity=1;range=7;}",
			"scripts/tank.bos", "Create(){return 0;}"))
	same(t, g.Weapon("gun").Range, fixed.FromInt(7))
	same(t, g.Unit("tank").Script.Script("Create"), 0)
	same(t, messages(g), nil)
}

func TestHowFilesAreSavedLeavesNoTrace(t *testing.T) {
	want := load(t, sample()).Encode()
	for name, change := range map[string]func(path, text string) (string, string){
		"CRLF":      func(p, s string) (string, string) { return p, strings.ReplaceAll(s, "\n", "\r\n") },
		"BOM":       func(p, s string) (string, string) { return p, "\ufeff" + s },
		"comments":  func(p, s string) (string, string) { return p, strings.ReplaceAll(s, ";\n", "/* a */; // é\n\n") },
		"path case": func(p, s string) (string, string) { return strings.ToUpper(p), s },
		"file names": func(p, s string) (string, string) {
			return strings.NewReplacer("tank.fbi", "più vecchio/t.fbi", "/all/", "/a b/").Replace(p), s
		},
		"keys": func(p, s string) (string, string) {
			return p, strings.NewReplacer("turret=1;\nlineofsight=1;",
				"LineOfSight = 1 ;\nTURRET=1;", "[Gun]", "[GUN]").Replace(s)
		},
	} {
		files := filesOf("units/._tank.fbi", "\x00\x05\x16\x07")
		for path, file := range sample() {
			path, text := change(path, string(file.Data))
			files[path] = &fstest.MapFile{Data: []byte(text)}
		}
		if g := load(t, Named(name, files)); !bytes.Equal(g.Encode(), want) || len(g.Warnings) > 0 {
			t.Errorf("%s: %v %v", name, g.Diff(load(t, sample())), g.Warnings)
		}
	}
	packed := filesOf("game.hpi", string(writeHPI(sample(), methodZlib, 9)))
	same(t, load(t, packed).Encode(), want)
}

func TestWarnings(t *testing.T) {
	cyclic := patchWord(write3DO(part{Children: []part{{}}}), 53+44, 53)
	for _, c := range []struct{ path, content, want string }{
		{"units/x.fbi", fbi("x", "\nWeapon1=GUN2;"),
			`mod/units/x.fbi:2: weapon "GUN2" is not defined; did you mean "gun"?`},
		{"units/x.fbi", fbi("x", "MovementClass=Boat;"), `mod/units/x.fbi:1: movement class "Boat" is not defined`},
		{"units/x.fbi", fbi("x", "Corpse=\x1b[2J;"), `mod/units/x.fbi:1: feature "\x1b[2J" is not defined`},
		{"units/x.fbi", fbi("TANK", ""),
			`mod/units/x.fbi:1: unit "tank" is already defined at mod/units/tank.fbi:1; ignoring this one`},
		{"units/X.fbi", fbi("", ""), `mod/units/X.fbi:1: the unit has no UnitName; calling it "x"`},
		{"units/x.fbi", "[UNITNFO]{}", `mod/units/x.fbi:1: ignoring [unitnfo]`},
		{"units/x.fbi", fbi("x", "SightDistance=99999;"),
			`mod/units/x.fbi:1: sightdistance is 99999, outside 0 to 16000; using 16000`},
		{"units/x.fbi", fbi("x", "EnergyMake=1,5;"), `mod/units/x.fbi:1: energymake is "1,5", which is not a number`},
		{"units/x.fbi", fbi("x", "MaxVelocity=1;Acceleration=1;TurnRate=1;"),
			`mod/units/x.fbi:1: the unit moves, but its brakerate is 0`},
		{"units/x.fbi", fbi("x", "objectname=x.s3o;"),
			`mod/units/x.fbi:1: found no objects3d/x.s3o; the unit is a box`},
		{"units/x.fbi", fbi("x", "objectname=x.dae;"),
			`mod/units/x.fbi:1: model "x.dae" is neither a 3DO nor an S3O file`},
		{"units/x.fbi", fbi("x", "script=x.lua;"),
			`mod/units/x.fbi:1: unit scripts in Lua are not run, which leaves 1 unit without a script`},
		{"units/x.fbi", fbi("x", "script=../../x;"), `mod/units/x.fbi:1: found neither scripts/../../x.cob`},
		{"units/x.fbi", strings.TrimSuffix(fbi("x", ""), "}"),
			`damaged mod/units/x.fbi:1: [unitinfo] has no closing }`},
		{"units/x.fbi", "", `mod/units/x.fbi: the file defines no unit`},
		{"units/x.lua", "return {}", `mod/units/x.lua: Lua is read only in a Spring mod`},
		{"weapons/guns.tdf", "[gun]{ballistic=1;}", `mod/units/tank.fbi:5: weapon "gun" never fires`},
		{"weapons/guns.tdf", "[gun]{turret=1;}", `mod/units/tank.fbi:5: weapon "gun" has no weaponvelocity; using 300`},
		{"scripts/tank.cob", "short", `damaged mod/scripts/tank.cob: `},
		{"scripts/parts/pieces.h", "\npiece 7;", `damaged mod/scripts/parts/pieces.h:2: column 7: `},
		{"objects3d/tank.3do", string(cyclic), `damaged mod/objects3d/tank.3do: corrupt: the piece tree has a cycle`},
		{"objects3d/tank.3do", "", `mod/objects3d/tank.3do: the file is empty; the unit is a box`},
		{"objects3d/tank.tdf", "[a]{size=1 2;}", `mod/objects3d/tank.tdf:1: size is "1 2"; want three numbers`},
		{"objects3d/tank.tdf", "[a]{}[b]{}", `damaged mod/objects3d/tank.tdf: found 2 sections at the top`},
	} {
		if got := messages(load(t, Named("mod", sample(c.path, c.content)))); len(got) != 1 ||
			!strings.HasPrefix(got[0], c.want) {
			t.Errorf("got %q; want %q", got, c.want)
		}
	}
}

func TestRepeatedReferencesAreCounted(t *testing.T) {
	var text string
	for i := range 9 {
		text += fmt.Sprintf("[f%d]{featuredead=smudge;}\n", i)
	}
	got := messages(load(t, sample("features/f.tdf", text)))
	same(t, got[2:], []string{`features/f.tdf:3: feature "smudge" is not defined (9 references in all)`})
}

func TestErrors(t *testing.T) {
	var many strings.Builder
	for i := range 8192 {
		fmt.Fprintf(&many, "[w%d]{}", i)
	}
	archive := writeHPI(filesOf("units/a.fbi", "x"), methodZlib, 0)
	huge := patchWord(archive, bytes.Index(archive, []byte("a.fbi"))+10, 1<<30)
	for want, layer := range map[string]fs.FS{
		"mod: found no units; want a game folder":                 filesOf("readme.txt", ""),
		"found no units; mod/units/a.lua: Lua is read only":       filesOf("units/a.lua", ""),
		"mod/a.ufo: cut off":                                      sample("a.ufo", string(archive[:30])),
		"mod/a.ufo/units/a.fbi: the file has 1073741824 bytes":    sample("a.ufo", string(huge)),
		"mod/units/x.fbi:1: sections nest more than 32 deep":      sample("units/x.fbi", strings.Repeat("[a]{", 40)),
		"the game has 8193 weapon definitions; the limit is 8192": sample("weapons/many.tdf", many.String()),
		"the path is longer than 400 bytes, which is the limit":   sample("units/"+strings.Repeat("d/", 200)+"x", ""),
	} {
		_, err := Load(Named("mod", layer))
		wantError(t, err, want)
	}
	_, err := Load()
	wantError(t, err, "no game folder")
}

func TestLinkedFolders(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, sample()); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(filepath.Join("..", "features"), filepath.Join(dir, "weapons", "linked")); err != nil {
		t.Skip(err)
	}
	if load(t, os.DirFS(dir)).Weapon("wreck") == nil {
		t.Error("the link was not followed")
	}
	if err := os.Symlink(".", filepath.Join(dir, "units", "loop")); err != nil {
		t.Fatal(err)
	}
	_, err := Load(os.DirFS(dir))
	wantError(t, err, "units/loop/loop/loop/loop: the path has more than 3 links")
}

func TestMenusAndSides(t *testing.T) {
	files := sample(
		"units/a.fbi", fbi("a", "Commander=1;Side=Red;"), "units/b.fbi", fbi("b", ""), "units/c.fbi", fbi("c", ""),
		"download/c.tdf", "[MENUENTRY1]{UNITMENU=A;UNITNAME=C;}[MENUENTRY2]{UNITMENU=A;UNITNAME=B;}",
	)
	g := load(t, files)
	if len(g.Sides) != 1 || g.Sides[0] != (defs.Side{Name: "red", Commander: g.Unit("a")}) {
		t.Errorf("without side data: %v", g.Sides)
	}
	g = load(t, files, filesOf("gamedata/SIDEDATA.TDF",
		"[SIDE0]{name=Blue;commander=B;[LOGO]{x=1;}}[CANBUILD]{[A]{canbuild10=b;canbuild2=TANK;canbuild3=gone;}}"))
	if len(g.Sides) != 1 || g.Sides[0] != (defs.Side{Name: "blue", Commander: g.Unit("b")}) || !g.Unit("b").Commander {
		t.Errorf("with side data: %v", g.Sides)
	}
	if menu := g.Unit("a").Menu; !slices.Equal(menu, []*defs.Unit{g.Unit("tank"), g.Unit("b"), g.Unit("c")}) {
		t.Errorf("menu %v", menu)
	}
	same(t, messages(g), []string{`gamedata/SIDEDATA.TDF:1: unit "gone" is not defined`})
}

func TestModels(t *testing.T) {
	const wu = fixed.One
	size := func(x, y, z fixed.Num) fixed.Vec3 { return fixed.Vec3{X: x * wu, Y: y * wu, Z: z * wu} }
	same(t, load(t, sample()).Unit("tank").Model, &defs.Model{Height: 12 * wu, Pieces: []defs.Piece{
		{
			Name: "base", Parent: -1, Center: fixed.Vec3{Y: 5 * wu}, Solid: true,
			Shape: defs.Shape{Middle: size(0, 5, 0), Size: size(20, 10, 30)},
		},
		{
			Name: "gun", Offset: fixed.Vec3{Y: 8 * wu, Z: 2.5 * wu}, Center: fixed.Vec3{Y: 2 * wu},
			Solid: true, Shape: defs.Shape{Middle: size(0, 2, 0), Size: size(2, 4, 2)},
		},
		{Name: "flare", Parent: 1, Offset: fixed.Vec3{Y: 90 * wu}},
	}})
	binary := write3DO(part{
		Name:     "Base",
		Offset:   [3]int{1, 2, 3},
		Vertices: [][3]int{{0, 0, 0}, {4, 6, 0}, {0, 0, 2}},
	})
	same(t, load(t, sample("objects3d/tank.3do", string(binary))).Unit("tank").Model,
		&defs.Model{Height: 8 * wu, Pieces: []defs.Piece{
			{
				Name: "base", Parent: -1, Solid: true,
				Shape: defs.Shape{
					Middle: size(-2, 3, -1), Size: size(4, 6, 2), Cuts: defs.Cuts{100, 0, 0, 0, 0, 100, 100, 0},
				},
				Offset: fixed.Vec3{X: -wu, Y: 2 * wu, Z: -3 * wu}, Center: fixed.Vec3{X: -2 * wu, Y: 3 * wu, Z: -wu},
			},
		}})
}

func TestCutsOfATextModel(t *testing.T) {
	for text, want := range map[string]defs.Cuts{
		"1 2 3 4 0 6 7 100": {1, 2, 3, 4, 0, 6, 7, 100},
		"1 2 3 4 0 6 7 101": {},
		"1 2 3":             {},
	} {
		g := load(t, sample("objects3d/tank.tdf", "[base]{cuts="+text+";size=2 2 2;[gun]{[flare]{}}}"))
		same(t, g.Unit("tank").Model.Pieces[0].Shape.Cuts, want)
		same(t, strings.Contains(fmt.Sprint(g.Warnings), "want eight whole numbers"), want == defs.Cuts{})
		checkRoundTrip(t, g)
	}
}

func TestAShapeIsOnlyDrawn(t *testing.T) {
	g := load(t, sample("objects3d/tank.tdf", "[base]{size=2 4 2;shape=6 8 6;[gun]{shape=2 20 2;[flare]{}}}"))
	m := g.Unit("tank").Model
	same(t, m.Height, 4*fixed.One)
	same(t, m.Pieces[0].Center.Y, 2*fixed.One)
	same(t, m.Pieces[0].Shape.Size.Y, 8*fixed.One)
	same(t, m.Pieces[1].Solid, true)
}

func TestAModelsHeightCountsTheOffsetOfItsRoot(t *testing.T) {
	up := func(wu fixed.Num) fixed.Vec3 { return fixed.Vec3{Y: wu * fixed.One} }
	m := new(files).assemble(nil, []formats.Piece{
		{Parent: -1, Offset: up(10)},
		{Parent: 0, Offset: up(4), Vertices: 3, Max: up(1)},
	})
	same(t, m.Height, 15*fixed.One)
}

func TestRealGames(t *testing.T) {
	for _, dir := range pathsIn(t, "KBOT_GAMES") {
		g := load(t, os.DirFS(dir))
		checkRoundTrip(t, g)
		for _, w := range g.Warnings {
			if w.Damaged {
				t.Errorf("%s: %v", dir, w)
			}
		}
		t.Logf("%s: %d units, %d weapons, %d warnings, %d bytes",
			dir, len(g.Units), len(g.Weapons), len(g.Warnings), len(g.Encode()))
	}
}

// One header could otherwise cost the whole limit again for each unit.
func TestARunawayMacroEndsTheLoad(t *testing.T) {
	source := "#define A x x x x x x x x x x x x x x x x\n"
	for name := 'B'; name <= 'F'; name++ {
		source += "#define " + string(name) + strings.Repeat(" "+string(name-1), 16) + "\n"
	}
	_, err := Load(filesOf("units/a.fbi", "[UNITINFO]{UnitName=a;}", "scripts/a.bos", source+"F"))
	wantError(t, err, "past the limit of 524288 tokens")
}

func TestManySlipsAreNotDamage(t *testing.T) {
	g, err := Load(filesOf("units/a.fbi", "[UNITINFO]{\nUnitName=a\n"+strings.Repeat("MaxDamage=7\n", 50)+"}"))
	same(t, err, nil)
	same(t, g.Units[0].Health, 7)
	same(t, slices.ContainsFunc(g.Warnings, func(w defs.Warning) bool { return w.Damaged }), false)
}
