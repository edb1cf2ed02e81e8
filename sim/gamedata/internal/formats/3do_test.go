package formats

import (
	"slices"
	"strings"
	"testing"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/fixture"
)

// sample3DO's second piece is at byte 54.
func sample3DO() []byte {
	return fixture.Model(fixture.Piece{Name: "a", Children: []fixture.Piece{
		{Name: "b", Offset: [3]int{1, 2, 3}, Children: []fixture.Piece{{Name: "c"}}},
		{Name: "d", Vertices: [][3]int{{1, 0, -4}, {-2, 5, 6}}},
	}})
}

func TestParse3DO(t *testing.T) {
	v := func(x, y, z fixed.Num) fixed.Vec3 { return fixed.Vec3{X: x << 16, Y: y << 16, Z: z << 16} }
	want := []Piece{
		{Name: "a", Parent: -1},
		{Name: "b", Parent: 0, Offset: v(-1, 2, -3)},
		{Name: "c", Parent: 1},
		{Name: "d", Parent: 0, Vertices: 2, Min: v(-1, 0, -6), Max: v(2, 5, 4)},
	}
	if got, err := Parse3DO(sample3DO()); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestDamaged3DO(t *testing.T) {
	for want, data := range map[string][]byte{
		"cycle through byte 54": fixture.Patch(sample3DO(), 54+48, 54),
		"not a 3DO model":       fixture.Patch(sample3DO(), 0, 2),
		"a list of vertices":    fixture.Patch(sample3DO(), 4, -1),
		"more than 1024 pieces": fixture.Model(fixture.Piece{Children: make([]fixture.Piece, defs.MaxPieces)}),
	} {
		if _, err := Parse3DO(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %q", err, want)
		}
	}
	for n := range sample3DO() {
		if _, err := Parse3DO(sample3DO()[:n]); err == nil || !strings.HasPrefix(err.Error(), "cut off") {
			t.Errorf("cut at %d: %v", n, err)
		}
	}
}

func Fuzz3DO(f *testing.F) {
	f.Add(sample3DO())
	f.Fuzz(func(t *testing.T, data []byte) {
		pieces, _ := Parse3DO(data)
		for i, p := range pieces {
			if p.Parent >= i || (p.Parent < 0) != (i == 0) {
				t.Fatalf("piece %d has parent %d", i, p.Parent)
			}
		}
	})
}
