package sim

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"regexp"
	"testing"
	"testing/fstest"
)

var number = regexp.MustCompile(`=-?[0-9.]+;`)

// distorted returns the built-in game with one in every few numbers replaced by an extreme.
func distorted(t *testing.T, seed uint64) fs.FS {
	extremes := []string{
		"0", "1", "-1", "0.00002", "31", "32767", "-32768", "65535", "1000000", "2147483647", "-2147483648", "1e12",
	}
	random := rand.New(rand.NewPCG(seed, 0))
	files := fstest.MapFS{}
	builtin := os.DirFS("gamedata/builtin")
	err := fs.WalkDir(builtin, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(builtin, name)
		if folder := path.Dir(name); folder != "scripts" && folder != "objects3d" {
			data = number.ReplaceAllFunc(data, func(was []byte) []byte {
				if random.Uint64N(2+seed%16) > 0 {
					return was
				}
				return []byte("=" + extremes[random.IntN(len(extremes))] + ";")
			})
		}
		files[name] = &fstest.MapFile{Data: data}
		return err
	})
	want(t, "error", err, nil)
	return files
}

// FuzzGame shows that whatever numbers the loader lets through are safe to play with.
func FuzzGame(f *testing.F) {
	for seed := range uint64(16) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		a, stream := zooOf(t, distorted(t, seed)), randomStream(seed, 100)
		for range 300 {
			stream = a.stepWith(stream)
		}
		a.checkSound()
	})
}
