package bos_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/cob/bos"
)

// TestCorpus compiles the sources in the KBOT_SCRIPTS folders and compares the
// code with the binaries beside them. Mods ship binaries that are older than
// their sources, so not all can match. Run it with -v for the figures.
func TestCorpus(t *testing.T) {
	folders := filepath.SplitList(os.Getenv("KBOT_SCRIPTS"))
	if len(folders) == 0 {
		t.Skip("KBOT_SCRIPTS is not set")
	}
	// The mods that the documentation names are known by how many pairs they have.
	floors := map[int]int{671: 600, 444: 265}
	for _, folder := range folders {
		pairs, same := compareFolder(t, folder)
		t.Logf("%s: %d of %d pairs match word for word", folder, same, pairs)
		if want := max(floors[pairs], pairs/2); same < want {
			t.Errorf("%s: %d pairs match, want at least %d", folder, same, want)
		}
	}
}

func compareFolder(t *testing.T, folder string) (pairs, same int) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		t.Fatal(err)
	}
	names := map[string]string{}
	for _, e := range entries {
		names[strings.ToLower(e.Name())] = e.Name()
	}
	for _, e := range entries {
		stem, isSource := strings.CutSuffix(strings.ToLower(e.Name()), ".bos")
		if !isSource || names[stem+".cob"] == "" {
			continue
		}
		pairs++
		if comparePair(t, folder, e.Name(), names[stem+".cob"]) {
			same++
		}
	}
	return pairs, same
}

// comparePair tries both linear constants, since a binary does not record its own.
func comparePair(t *testing.T, folder, source, binary string) bool {
	data, err := os.ReadFile(filepath.Join(folder, binary))
	if err != nil {
		t.Fatal(err)
	}
	want, err := cob.Parse(data)
	if err != nil {
		t.Fatalf("%s: %v", binary, err)
	}
	for _, linear := range []int32{65536, 163840} {
		got, _, err := bos.Compile(os.DirFS(folder), source, bos.Options{Linear: linear})
		if err != nil {
			t.Log(err)
			return false
		}
		if slices.Equal(got.Code, want.Code) {
			return true
		}
	}
	t.Logf("%s: the code differs", source)
	return false
}
