package gamedata

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func open(data []byte) (fs.FS, error) {
	return OpenArchive(filesOf("a.ufo", string(data)), "a.ufo")
}

// readAll unpacks every file, and returns how many there are.
func readAll(a fs.FS, maxSize int64) (files int, err error) {
	err = fs.WalkDir(a, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if info, _ := entry.Info(); info.Size() <= maxSize {
			files++
			_, err = fs.ReadFile(a, name)
		}
		return err
	})
	return files, err
}

func TestEveryMethodAndKey(t *testing.T) {
	files := filesOf("Units/Tank.FBI", "[unitinfo]{}", "empty", "",
		"a/b/big", strings.Repeat("three chunks ", 12_000))
	for method := range byte(3) {
		for _, key := range []byte{0, 0x7D} {
			a, err := open(writeHPI(files, method, key))
			if err != nil {
				t.Fatal(err)
			}
			for name, file := range files {
				if got, err := fs.ReadFile(a, strings.ToUpper(name)); err != nil || !bytes.Equal(got, file.Data) {
					t.Errorf("method %d, key %d, %s: %d bytes, %v", method, key, name, len(got), err)
				}
			}
		}
	}
}

func TestAnArchiveIsAFileSystem(t *testing.T) {
	a, err := open(writeHPI(filesOf("a/b", "one", "a/c/d", "two", "e", ""), methodZlib, 1))
	if err == nil {
		err = fstest.TestFS(a, "a/b", "a/c/d", "e")
	}
	if err != nil {
		t.Error(err)
	}
}

func TestDamagedArchives(t *testing.T) {
	// The root is at 20, its entry at 28, folder d at 39, and the record of f at 58.
	good := writeHPI(filesOf("d/f", "content"), methodZlib, 0)
	flipped := bytes.Clone(good)
	flipped[len(flipped)-1]++
	for want, data := range map[string][]byte{
		"not an archive":             []byte("PK\x03\x04 and so on and so forth"),
		"version 0x20000":            patchWord(good, 4, 0x20000),
		"directory claims 999999999": patchWord(good, 8, 999_999_999),
		"claims 999999 entries":      patchWord(good, 20, 999_999),
		"cycle":                      patchWord(good, 32, 20),
		"outside the directory":      patchWord(good, 28, 5000),
		"file claims 2000000000":     patchWord(good, 62, 2_000_000_000),
		"checksum":                   flipped,
		"not a file name":            bytes.Replace(good, []byte("d\x00"), []byte("/\x00"), 1),
	} {
		a, err := open(data)
		if err == nil {
			_, err = readAll(a, 1<<40)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %q", err, want)
		}
	}
	for n := range good {
		a, err := open(good[:n])
		if err == nil {
			_, err = readAll(a, 128<<20)
		}
		if err == nil || !strings.Contains(err.Error(), "cut off") {
			t.Errorf("cut at %d: %v", n, err)
		}
	}
}

func TestRealArchives(t *testing.T) {
	for _, top := range pathsIn(t, "KBOT_ARCHIVES") {
		err := filepath.WalkDir(top, func(path string, _ fs.DirEntry, err error) error {
			if extension := strings.ToLower(filepath.Ext(path)); err != nil || len(extension) != 4 ||
				!slices.Contains([]string{".hpi", ".ufo", ".ccx", ".gp3"}, extension) {
				return err
			}
			a, err := OpenArchive(os.DirFS(filepath.Dir(path)), filepath.Base(path))
			if err != nil {
				return err
			}
			files, err := readAll(a, 128<<20)
			t.Logf("%s: %d files", filepath.Base(path), files)
			return err
		})
		if err != nil {
			t.Error(err)
		}
	}
}

func FuzzHPI(f *testing.F) {
	for method := range byte(3) {
		f.Add(writeHPI(filesOf("d/f", "some content", "g", "more"), method, method))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if a, err := open(data); err == nil {
			if _, err := readAll(a, 1<<20); os.IsNotExist(err) {
				t.Fatalf("a listed file cannot be found: %v", err)
			}
		}
	})
}
