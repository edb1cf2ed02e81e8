package script

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/kbot-replay/kbot-replay/cob/bos"
)

// Places says where sources are on disk.
type Places struct {
	Paths  map[*File]string
	Copied int // how many are copies
}

// Place finds each source in the last of some game folders that has it with the same text, so that no report
// marks the lines of another version. It writes a copy of any other below the folder copies, and replaces no file.
func Place(files []*File, games []string, copies string) (Places, error) {
	places := Places{Paths: map[*File]string{}}
	var listings []map[string]string
	for _, game := range slices.Backward(games) {
		listings = append(listings, listScripts(game))
	}
	var missing []*File
	for _, f := range files {
		places.Paths[f] = f.findIn(listings)
		if places.Paths[f] == "" && f.Text != nil {
			missing = append(missing, f)
		} else if places.Paths[f] == "" {
			places.Paths[f] = f.Name
		}
	}
	places.Copied = len(missing)
	return places, places.copy(missing, copies)
}

// listScripts returns the files in a game's folder of scripts, by their paths as the game has them.
// A folder that cannot be read has none.
func listScripts(game string) map[string]string {
	paths := map[string]string{}
	entries, _ := os.ReadDir(game)
	for _, entry := range entries {
		if !strings.EqualFold(entry.Name(), "scripts") {
			continue
		}
		_ = fs.WalkDir(os.DirFS(game), entry.Name(), func(path string, _ fs.DirEntry, _ error) error {
			paths[strings.ToLower(path)] = filepath.Join(game, path)
			return nil
		})
	}
	return paths
}

// findIn returns "" if no listing has the file. One whose text is not known goes by its name alone.
func (f *File) findIn(listings []map[string]string) string {
	for _, listing := range listings {
		path := listing[strings.ToLower(f.Name)]
		if path != "" && (f.Text == nil || f.isAt(path)) {
			return path
		}
	}
	return ""
}

func (f *File) isAt(path string) bool {
	const largest = 8 << 20 // that compiles
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > largest {
		return false
	}
	data, err := os.ReadFile(path)
	return err == nil && slices.Equal(bos.Lines(data), f.Text)
}

// copy writes files to a folder that is named for their content, so copies of other versions stay as they are.
func (p Places) copy(files []*File, copies string) error {
	all := xxh3.New()
	for _, f := range files {
		fmt.Fprintf(all, "%q %q", f.Name, f.Text)
	}
	taken := map[string]int{}
	for _, f := range files {
		name, err := filepath.Localize(f.Name)
		if err != nil {
			return fmt.Errorf("a source is named %q, which is not a path within a game", f.Name)
		}
		taken[name]++
		folder := fmt.Sprintf("%08x", uint32(all.Sum64()))
		if taken[name] > 1 {
			folder += fmt.Sprint("-", taken[name])
		}
		p.Paths[f] = filepath.Join(copies, folder, name)
		if err := f.writeTo(p.Paths[f]); err != nil {
			return err
		}
	}
	return nil
}

func (f *File) writeTo(path string) error {
	if f.isAt(path) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s: this copy has been edited; move it away, and edit the game's own file", path)
	} else if err != nil {
		return err
	}
	_, err = file.WriteString(strings.Join(f.Text, "\n") + "\n")
	return errors.Join(err, file.Close())
}
