package formats

import (
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/fixture"
)

const childList = s3oHeaderSize + 2*pieceSize

func bitsOf(f float32) int { return int(int32(math.Float32bits(f))) }

// sampleS3O has a base with one vertex, and a gun on that.
func sampleS3O() []byte {
	const vertex, names = childList + 4, childList + 4 + s3oVertexSize
	data := fixture.Words([]byte(s3oMagic), 0, 0, 0, 0, 0, 0, s3oHeaderSize, 0, 0, 0)
	data = fixture.Words(data, names, 1, childList, 1, vertex, 0, 0, 0, 0, 0, 0, 0, 0)
	data = fixture.Words(data, names+5, 0, 0, 0, 0, 0, 0, 0, 0, 0, bitsOf(1), bitsOf(2.5), bitsOf(-3))
	data = fixture.Words(data, s3oHeaderSize+pieceSize, 0, bitsOf(8), 0, 0, 0, 0, 0, 0)
	return append(data, "base\x00gun\x00"...)
}

func TestParseS3O(t *testing.T) {
	got, err := ParseS3O(sampleS3O())
	top := fixed.Vec3{Y: 8 * fixed.One}
	if diff := cmp.Diff([]Piece{
		{Name: "base", Parent: -1, Vertices: 1, Min: top, Max: top},
		{Name: "gun", Offset: fixed.Vec3{X: -fixed.One, Y: 5 * fixed.One / 2, Z: -3 * fixed.One}},
	}, got); diff != "" || err != nil {
		t.Error(err, diff)
	}
}

func TestDamagedS3O(t *testing.T) {
	for n := range sampleS3O() {
		if _, err := ParseS3O(sampleS3O()[:n]); err == nil {
			t.Errorf("a file cut at %d is taken", n)
		}
	}
	_, err := ParseS3O(fixture.Patch(sampleS3O(), childList, s3oHeaderSize))
	if err == nil || !strings.Contains(err.Error(), "pieces") {
		t.Errorf("a piece that is its own child: %v", err)
	}
}

func TestNumber(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := rapid.Float32().Draw(t, "f")
		want := min(max(math.Trunc(float64(f)*fixed.One), -math.MaxInt32), math.MaxInt32)
		if got := fromFloatBits(int64(math.Float32bits(f))); float64(got) != want {
			t.Fatalf("got %d, want %f", got, want)
		}
	})
}
