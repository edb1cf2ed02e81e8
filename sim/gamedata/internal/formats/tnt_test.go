package formats

import (
	"slices"
	"strings"
	"testing"

	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/fixture"
)

var limits = TerrainLimits{MinSide: 2, MaxSide: 100, Features: 2}

func sampleTNT() []byte {
	return fixture.Terrain(3, 2, map[int]uint16{1: 0xFFFC, 2: 0xFFFE, 4: 1}, "Rock", "Tree")
}

func oldSample() []byte {
	data := fixture.Words(nil, 0x1020, 2, 2, 0, 64, 0, 0, 0, 0, 5, 0, 0, 0, 0, 0, 0)
	for i := range byte(4) {
		data = append(data, 10+i, 0, 0xFC+i, 0, 0, 0, 40+i, 0)
	}
	return data
}

func TestParseTNT(t *testing.T) {
	got, err := ParseTNT(sampleTNT(), limits)
	if err != nil || got.SeaLevel != 20 || !slices.Equal(got.Heights, []uint8{0, 1, 2, 3, 4, 5}) ||
		!slices.Equal(got.Void, []bool{false, true, false, false, false, false}) ||
		!slices.Equal(got.Features, []Feature{{"Tree", 1, 1}}) {
		t.Errorf("got %+v, %v", got, err)
	}
	got, err = ParseTNT(oldSample(), limits)
	if err != nil || !slices.Equal(got.Heights, []uint8{10, 11, 12, 13}) ||
		!slices.Equal(got.Metal, []uint8{40, 41, 42, 43}) || got.Features != nil {
		t.Errorf("old version: got %+v, %v", got, err)
	}
}

func TestAStrayFeatureIsLeftOut(t *testing.T) {
	got, err := ParseTNT(fixture.Patch(sampleTNT(), 28, 1), limits)
	if err != nil || got.Features != nil || got.Strays != 1 ||
		!strings.HasPrefix(got.FirstStray, "cell 1,1 holds feature 1") {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestDamagedTNT(t *testing.T) {
	for want, data := range map[string][]byte{
		"not a TNT map":         fixture.Patch(sampleTNT(), 0, 7),
		"claims 4294967295 x 2": fixture.Patch(sampleTNT(), 4, -1),
		"sea level is 300":      fixture.Patch(sampleTNT(), 36, 300),
		"the feature names end": fixture.Patch(sampleTNT(), 28, -1),
		"more than 2 features":  fixture.Terrain(2, 2, map[int]uint16{0: 0, 1: 0, 2: 0}, "rock"),
	} {
		if _, err := ParseTNT(data, limits); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %q", err, want)
		}
	}
	for n := range sampleTNT() {
		if _, err := ParseTNT(sampleTNT()[:n], limits); err == nil || !strings.HasPrefix(err.Error(), "cut off") {
			t.Errorf("cut at %d: %v", n, err)
		}
	}
}

func FuzzTNT(f *testing.F) {
	f.Add(sampleTNT())
	f.Add(oldSample())
	f.Fuzz(func(t *testing.T, data []byte) {
		if got, err := ParseTNT(data, limits); err == nil && len(got.Heights) != int(got.Width*got.Height) {
			t.Fatalf("%d heights for %d x %d cells", len(got.Heights), got.Width, got.Height)
		}
	})
}
