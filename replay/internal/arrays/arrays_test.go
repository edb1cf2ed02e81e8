package arrays

import (
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/sim"
)

// readByNode is some of what JavaScript reads.
type readByNode struct {
	Game struct {
		Units       []struct{ Name string }
		EffectKinds []string
		Map         struct{ Heights, Voids []int }
	}
	View struct {
		Tick        uint32
		Units, Dead struct {
			ID, Type, FirstPiece []int
			X, Heading           []float64
		}
		Pieces  struct{ Matrix []float64 }
		Shots   struct{ Z []float64 }
		Effects struct{ Kind, Value []int }
		Fog     struct {
			Columns, TileSize int32
			Sight             []int
		}
	}
}

func readInNode(t *testing.T, messages ...[]byte) (read readByNode) {
	t.Helper()
	dir := t.TempDir()
	reader, err := os.ReadFile("../../view/web/draw/view.js")
	if err != nil {
		t.Fatal(err)
	}
	args := []string{"testdata/read.mjs"}
	for i, content := range append([][]byte{reader}, messages...) {
		args = append(args, filepath.Join(dir, strconv.Itoa(i)+".mjs")) // by that, Node knows the reader for a module
		if err := os.WriteFile(args[len(args)-1], content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	node := exec.CommandContext(t.Context(), "node", args...)
	node.Stderr = os.Stderr
	out, err := node.Output()
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(out, &read); err != nil {
		t.Fatal(err)
	}
	return read
}

// viewsOfADeath plays a battle until side 0 sees a unit die, and returns its last two views.
func viewsOfADeath(t *testing.T) (w *sim.World, from, to *sim.View) {
	t.Helper()
	s, err := scenario.Scene("battle", scenario.Options{})
	if err != nil {
		t.Fatal(err)
	}
	w, err = s.NewWorld()
	if err != nil {
		t.Fatal(err)
	}
	w.KeepEffects(true)
	from, to = new(sim.View), new(sim.View)
	for !slices.ContainsFunc(to.Effects, func(e sim.Effect) bool { return e.Was != nil }) {
		w.Step(s.Orders[w.Tick()+1])
		from, to = to, from
		w.View(to, 0)
	}
	return w, from, to
}

func TestJavaScriptReadsAndInterpolatesAsGoDoes(t *testing.T) {
	if testing.Short() {
		t.Skip("it needs Node")
	}
	w, from, to := viewsOfADeath(t)
	read := readInNode(t, AppendGame(nil, w), AppendView(nil, from), AppendView([]byte("spare"), to)[len("spare"):])
	game, got := &read.Game, &read.View
	var v sim.View
	v.Interpolate(from, to, fixed.One/4)
	check := func(what string, ok bool) {
		t.Helper()
		if !ok {
			t.Fatalf("JavaScript has another %s", what)
		}
	}
	near := func(got float64, want fixed.Num) bool { return math.Abs(got-float64(float(want))) < 0.01 }
	checkUnit := func(u *sim.UnitView, id, kind, firstPiece int) {
		check("unit", id == int(u.ID) && game.Units[kind].Name == u.Type.Name)
		for i, p := range u.Pieces {
			matrix := got.Pieces.Matrix[12*(firstPiece+i):]
			check("piece", near(matrix[0], p.Right.X) && near(matrix[8], p.Forward.Z) && near(matrix[11], p.Pos.Z))
		}
	}

	check("count", got.Tick == v.Tick && len(got.Units.ID) == len(v.Units))
	check("map", len(game.Map.Voids) == len(w.Map().Heights))
	for i, u := range v.Units {
		checkUnit(&u, got.Units.ID[i], got.Units.Type[i], got.Units.FirstPiece[i])
		check("place", near(got.Units.X[i], u.Pos.X))
		check("heading", math.Cos(got.Units.Heading[i]-float64(radians(u.Heading))) > 0.9999)
	}
	for i, shot := range v.Shots {
		check("shot", near(got.Shots.Z[i], shot.Pos.Z))
	}
	for i, e := range v.Effects {
		check("effect", game.EffectKinds[got.Effects.Kind[i]] == e.Kind.String())
		if row := got.Effects.Value[i]; e.Was != nil {
			checkUnit(e.Was, got.Dead.ID[row], got.Dead.Type[row], got.Dead.FirstPiece[row])
		}
	}
	for tile, lit := range got.Fog.Sight {
		column, row := int32(tile)%got.Fog.Columns, int32(tile)/got.Fog.Columns
		at := fixed.Vec2{X: fixed.FromInt(column * got.Fog.TileSize), Z: fixed.FromInt(row * got.Fog.TileSize)}
		check("fog", (lit == 1) == v.Sight.Has(at))
	}
	check("fog", slices.Contains(got.Fog.Sight, 0) && slices.Contains(got.Fog.Sight, 1))
}
