package logs

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/kbot-replay/kbot-replay/replay/internal/files"
)

// Part is the file of one tick, in a folder.
type Part struct {
	Path     string
	Tick     uint32
	Binaries []string // the paths of binary files with the same number, which are compared byte for byte
}

var numbered = regexp.MustCompile(`^([^/]*?)(\d+)(\D*)$`)

// PartsOf returns the files of a folder in tick order, or nil if the folder is not one run. In a run, the names
// of the text files differ only in a number, and the first file holds at most one tick.
func PartsOf(dir string, names []string) (parts []Part) {
	series := map[[2]string]map[uint32]string{}
	for _, name := range names {
		match := numbered.FindStringSubmatch(name)
		if match == nil || strings.EqualFold(filepath.Ext(name), ".rep") {
			return nil
		}
		form := [2]string{match[1], match[3]}
		tick, err := strconv.ParseUint(match[2], 10, 32)
		if series[form] == nil {
			series[form] = map[uint32]string{}
		}
		if err != nil || series[form][uint32(tick)] != "" {
			return nil
		}
		series[form][uint32(tick)] = filepath.Join(dir, name)
	}
	var binaries []map[uint32]string
	for _, paths := range series {
		ticks := slices.Sorted(maps.Keys(paths))
		switch one, err := holdsOneTick(paths[ticks[0]]); {
		case errors.Is(err, errBinary):
			binaries = append(binaries, paths)
		case !one || parts != nil:
			return nil
		default:
			for _, tick := range ticks {
				parts = append(parts, Part{Path: paths[tick], Tick: tick})
			}
		}
	}
	if addBinaries(parts, binaries) < len(names) {
		return nil
	}
	return parts
}

// addBinaries attaches binary files to the parts with their numbers, and returns how many files the parts then have.
func addBinaries(parts []Part, binaries []map[uint32]string) (files int) {
	for i := range parts {
		for _, paths := range binaries {
			if path := paths[parts[i].Tick]; path != "" {
				parts[i].Binaries = append(parts[i].Binaries, path)
			}
		}
		slices.Sort(parts[i].Binaries)
		files += 1 + len(parts[i].Binaries)
	}
	return files
}

func holdsOneTick(path string) (bool, error) {
	f := new(File)
	defer Files{f}.Close()
	if err := f.open(Input{Parts: []Part{{Path: path}}}); err != nil {
		return false, err
	}
	records, err := f.sample()
	rises := func(c *candidate) bool { return c.rises > 0 }
	return err == nil && !slices.ContainsFunc(f.candidates(records), rises), err
}

// joinParts concatenates the text files of a folder into a temporary file. Each binary file adds a line with its
// hash to its tick.
func (f *File) joinParts(parts []Part) error {
	joined, err := files.NewTemp()
	if err != nil {
		return err
	}
	f.tempFiles = append(f.tempFiles, joined)
	var offset int64
	for _, part := range parts {
		ending := "\n"
		for _, path := range part.Binaries {
			hash, err := HashOfFile(path)
			if err != nil {
				return err
			}
			ending += fmt.Sprintf("%s file: %x\n", strings.TrimPrefix(filepath.Ext(path), "."), hash.Bytes())
		}
		digest := xxh3.New()
		size, err := copyText(io.MultiWriter(joined, digest), part.Path, ending)
		if err != nil {
			return fmt.Errorf("%s: %w", filepath.Base(part.Path), err)
		}
		f.parts = append(f.parts, entry{span: span{offset, uint32(size), 1}, tick: part.Tick, digest: digest.Sum64()})
		offset += size
	}
	f.data = io.NewSectionReader(joined, 0, offset)
	return nil
}

// HashOfFile returns a hash of a file's contents.
func HashOfFile(path string) (xxh3.Uint128, error) {
	file, err := os.Open(path)
	if err != nil {
		return xxh3.Uint128{}, err
	}
	hash := xxh3.New()
	_, err = io.Copy(hash, file)
	return hash.Sum128(), cmp.Or(err, file.Close())
}

// copyText writes the decoded text of a file, followed by ending.
func copyText(w io.Writer, path, ending string) (size int64, err error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	text, _, err := decodeText(file)
	if err == nil {
		size, err = io.Copy(w, io.MultiReader(io.LimitReader(text, maxTickSize), strings.NewReader(ending)))
	}
	if size > maxTickSize {
		return 0, errTooLong
	}
	return size, err
}
