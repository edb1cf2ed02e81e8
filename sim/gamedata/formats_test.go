package gamedata

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/formats"
)

// sample3DO's second piece is at byte 54.
func sample3DO() []byte {
	return write3DO(part{Name: "a", Children: []part{
		{Name: "b", Offset: [3]int{1, 2, 3}, Children: []part{{Name: "c"}}},
		{Name: "d", Vertices: [][3]int{{1, 0, -4}, {-2, 5, 6}}},
	}})
}

func TestParse3DO(t *testing.T) {
	v := func(x, y, z fixed.Num) fixed.Vec3 { return fixed.Vec3{X: x << 16, Y: y << 16, Z: z << 16} }
	want := []formats.Piece{
		{Name: "a", Parent: -1},
		{Name: "b", Parent: 0, Offset: v(-1, 2, -3)},
		{Name: "c", Parent: 1},
		{Name: "d", Parent: 0, Vertices: 2, Min: v(-1, 0, -6), Max: v(2, 5, 4), Shape: defs.Shape{
			Middle: v(1, 5, -2).Mul(fixed.One / 2), Size: v(3, 5, 10), Cuts: defs.Cuts{100, 0, 100, 0, 100, 0, 0, 100},
		}},
	}
	if got, err := formats.Parse3DO(sample3DO()); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestTheSelectionFaceOfA3DOIsNotInItsShape(t *testing.T) {
	const selectionAt, facesAt = 12, 40
	data := write3DO(part{Vertices: [][3]int{{-9, 0, -9}, {9, 0, -9}, {9, 0, 9}, {-9, 0, 9}, {0, 1, 0}, {2, 3, 2}}})
	face := len(data)
	data = appendWords(data, 0, 4, 0, face+32, 0, 0, 0, 0, 1<<16, 2|3<<16)
	data = patchWord(patchWord(patchWord(data, 8, 1), selectionAt, 0), facesAt, face)
	for length, width := range map[int]fixed.Num{len(data): 2, len(data) - 1: 18} { // a damaged face is passed over
		pieces, err := formats.Parse3DO(data[:length])
		if err != nil || pieces[0].Shape.Size.X != width*fixed.One || pieces[0].Max.X != 9*fixed.One {
			t.Errorf("got %+v, %v; want a shape %d wide, and bounds that hold the face", pieces, err, width)
		}
	}
}

func TestDamaged3DO(t *testing.T) {
	for want, data := range map[string][]byte{
		"cycle through byte 54": patchWord(sample3DO(), 54+48, 54),
		"not a 3DO model":       patchWord(sample3DO(), 0, 2),
		"a list of vertices":    patchWord(sample3DO(), 4, -1),
		"more than 1024 pieces": write3DO(part{Children: make([]part, defs.MaxPieces)}),
	} {
		if _, err := formats.Parse3DO(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %q", err, want)
		}
	}
	for n := range sample3DO() {
		if _, err := formats.Parse3DO(sample3DO()[:n]); err == nil || !strings.HasPrefix(err.Error(), "cut off") {
			t.Errorf("cut at %d: %v", n, err)
		}
	}
}

func Fuzz3DO(f *testing.F) {
	f.Add(sample3DO())
	f.Fuzz(func(t *testing.T, data []byte) {
		pieces, _ := formats.Parse3DO(data)
		for i, p := range pieces {
			if p.Parent >= i || (p.Parent < 0) != (i == 0) {
				t.Fatalf("piece %d has parent %d", i, p.Parent)
			}
		}
	})
}

// The sizes of the parts of an S3O file, and where sampleS3O lists the children of its base.
const (
	s3oHeaderSize = 52
	pieceSize     = 52
	s3oVertexSize = 32
	childList     = s3oHeaderSize + 2*pieceSize
)

func bitsOf(f float32) int { return int(int32(math.Float32bits(f))) }

// sampleS3O has a base with one vertex, and a gun on that.
func sampleS3O() []byte {
	const vertex, names = childList + 4, childList + 4 + s3oVertexSize
	data := appendWords([]byte("Spring unit\x00"), 0, 0, 0, 0, 0, 0, s3oHeaderSize, 0, 0, 0)
	data = appendWords(data, names, 1, childList, 1, vertex, 0, 0, 0, 0, 0, 0, 0, 0)
	data = appendWords(data, names+5, 0, 0, 0, 0, 0, 0, 0, 0, 0, bitsOf(1), bitsOf(2.5), bitsOf(-3))
	data = appendWords(data, s3oHeaderSize+pieceSize, 0, bitsOf(8), 0, 0, 0, 0, 0, 0)
	return append(data, "base\x00gun\x00"...)
}

func TestParseS3O(t *testing.T) {
	got, err := formats.ParseS3O(sampleS3O())
	top := fixed.Vec3{Y: 8 * fixed.One}
	if diff := cmp.Diff([]formats.Piece{
		{Name: "base", Parent: -1, Vertices: 1, Min: top, Max: top, Shape: defs.Shape{Middle: top}},
		{Name: "gun", Offset: fixed.Vec3{X: -fixed.One, Y: 5 * fixed.One / 2, Z: -3 * fixed.One}},
	}, got); diff != "" || err != nil {
		t.Error(err, diff)
	}
}

func TestDamagedS3O(t *testing.T) {
	for n := range sampleS3O() {
		if _, err := formats.ParseS3O(sampleS3O()[:n]); err == nil {
			t.Errorf("a file cut at %d is taken", n)
		}
	}
	_, err := formats.ParseS3O(patchWord(sampleS3O(), childList, s3oHeaderSize))
	if err == nil || !strings.Contains(err.Error(), "pieces") {
		t.Errorf("a piece that is its own child: %v", err)
	}
}

func sampleTNT() []byte {
	return writeTNT(16, 16, map[int]uint16{1: 0xFFFC, 2: 0xFFFE, 17: 1}, "Rock", "Tree")
}

func oldSampleTNT() []byte {
	data := appendWords(nil, 0x1020, 16, 16, 0, 64, 0, 0, 0, 0, 5, 0, 0, 0, 0, 0, 0)
	for range 64 {
		for i := range byte(4) {
			data = append(data, 10+i, 0, 0xFC+i, 0, 0, 0, 40+i, 0)
		}
	}
	return data
}

func TestParseTNT(t *testing.T) {
	want := &defs.Map{
		Width: 16, Height: 16, SeaLevel: 20, Void: make([]bool, 256),
		Features: []defs.MapFeature{{Name: "tree", X: 1, Z: 1}},
	}
	want.Void[1] = true
	for i := range 256 {
		want.Heights = append(want.Heights, uint8(i))
	}
	got, _, err := formats.ParseTNT(sampleTNT())
	same(t, err, nil)
	same(t, got, want)

	got, _, err = formats.ParseTNT(oldSampleTNT())
	same(t, err, nil)
	same(t, got, &defs.Map{
		Width: 16, Height: 16, SeaLevel: 5,
		Heights: slices.Repeat([]uint8{10, 11, 12, 13}, 64), Metal: slices.Repeat([]uint8{40, 41, 42, 43}, 64),
	})
}

func TestAStrayFeatureIsLeftOut(t *testing.T) {
	got, warning, err := formats.ParseTNT(patchWord(sampleTNT(), 28, 1))
	same(t, err, nil)
	same(t, got.Features, nil)
	same(t, warning, "cell 1,1 holds feature 1, but the file names 1; leaving out 1 feature without a name")
}

func TestDamagedTNT(t *testing.T) {
	crowded := map[int]uint16{}
	for i := range defs.MaxMapFeatures + 1 {
		crowded[i] = 0
	}
	for want, data := range map[string][]byte{
		"not a TNT map":             patchWord(sampleTNT(), 0, 7),
		"claims 4294967295 x 16":    patchWord(sampleTNT(), 4, -1),
		"sea level is 300":          patchWord(sampleTNT(), 36, 300),
		"the feature names end":     patchWord(sampleTNT(), 28, -1),
		"more than 250000 features": writeTNT(501, 500, crowded, "rock"),
	} {
		if _, _, err := formats.ParseTNT(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %q", err, want)
		}
	}
	for n := range sampleTNT() {
		if _, _, err := formats.ParseTNT(sampleTNT()[:n]); err == nil || !strings.HasPrefix(err.Error(), "cut off") {
			t.Errorf("cut at %d: %v", n, err)
		}
	}
}

func FuzzTNT(f *testing.F) {
	f.Add(sampleTNT())
	f.Add(oldSampleTNT())
	f.Fuzz(func(t *testing.T, data []byte) {
		if got, _, err := formats.ParseTNT(data); err == nil && len(got.Heights) != int(got.Width*got.Height) {
			t.Fatalf("%d heights for %d x %d cells", len(got.Heights), got.Width, got.Height)
		}
	})
}

func TestTheSphereOfAnS3OIsThatOfItsHeader(t *testing.T) {
	const radius, middleX = 16, 24 // offsets
	data := patchWord(patchWord(sampleS3O(), radius, bitsOf(30)), middleX, bitsOf(2))
	g := load(t, filesOf(spring, "", "units/a.fbi", fbi("a", "objectname=a.s3o;"), "objects3d/a.s3o", string(data)))
	same(t, g.Units[0].Model.Sphere, defs.Sphere{Radius: 30 * fixed.One, Middle: fixed.Vec3{X: -2 * fixed.One}})
}
