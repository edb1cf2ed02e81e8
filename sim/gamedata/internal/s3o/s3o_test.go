package s3o

import (
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/fixture"
	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/tdo"
)

const childList = headerSize + 2*pieceSize

func bitsOf(f float32) int { return int(int32(math.Float32bits(f))) }

// sample has a base with one vertex, and a gun on that.
func sample() []byte {
	const vertex, names = childList + 4, childList + 4 + vertexSize
	data := fixture.Words([]byte(magic), 0, 0, 0, 0, 0, 0, headerSize, 0, 0, 0)
	data = fixture.Words(data, names, 1, childList, 1, vertex, 0, 0, 0, 0, 0, 0, 0, 0)
	data = fixture.Words(data, names+5, 0, 0, 0, 0, 0, 0, 0, 0, 0, bitsOf(1), bitsOf(2.5), bitsOf(-3))
	data = fixture.Words(data, headerSize+pieceSize, 0, bitsOf(8), 0, 0, 0, 0, 0, 0)
	return append(data, "base\x00gun\x00"...)
}

func TestParse(t *testing.T) {
	got, err := Parse(sample())
	top := fixed.Vec3{Y: 8 * fixed.One}
	if diff := cmp.Diff([]tdo.Piece{
		{Name: "base", Parent: -1, Vertices: 1, Min: top, Max: top},
		{Name: "gun", Offset: fixed.Vec3{X: -fixed.One, Y: 5 * fixed.One / 2, Z: -3 * fixed.One}},
	}, got); diff != "" || err != nil {
		t.Error(err, diff)
	}
}

func TestDamage(t *testing.T) {
	for n := range sample() {
		if _, err := Parse(sample()[:n]); err == nil {
			t.Errorf("a file cut at %d is taken", n)
		}
	}
	_, err := Parse(fixture.Patch(sample(), childList, headerSize))
	if err == nil || !strings.Contains(err.Error(), "pieces") {
		t.Errorf("a piece that is its own child: %v", err)
	}
}

func TestNumber(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := rapid.Float32().Draw(t, "f")
		want := min(max(math.Trunc(float64(f)*fixed.One), -math.MaxInt32), math.MaxInt32)
		if got := number(int64(math.Float32bits(f))); float64(got) != want {
			t.Fatalf("got %d, want %f", got, want)
		}
	})
}
