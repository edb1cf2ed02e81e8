// Package gate verifies many replays, as a CI job does. It is the work of the command
// verify: [Find] lists the files, and [Gate.Run] checks them.
package gate

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay/internal/files"
)

// Find lists the files that args name, with every .rep file under those that are
// folders. The list is sorted the same way on every system, so that shards on
// different machines agree. A file that cannot be opened is listed all the same,
// for its check to report. So is a broken link of any name, which may have led to a folder.
//
// Links to folders are followed, except for the loops, which lead to files that are listed anyway.
func Find(args []string) (found, loops []string, err error) { return find(args, files.IsReplayName) }

// FindTests is [Find], but from a folder it also takes the YAML files. It passes over only those
// that are plainly no scenarios.
func FindTests(args []string) (found, passedOver []string, err error) {
	found, _, err = find(args, func(path string) bool {
		if isScenarioName(path) && isOtherYAML(path) {
			passedOver = append(passedOver, path)
			return false
		}
		return files.IsReplayName(path) || isScenarioName(path)
	})
	return found, passedOver, err
}

func find(args []string, takes func(path string) bool) (found, loops []string, err error) {
	for _, arg := range args {
		if !files.IsFolder(arg) {
			found = append(found, arg)
			continue
		}
		names, loopNames, err := files.List(arg)
		if err != nil {
			return nil, nil, err
		}
		for _, name := range loopNames {
			loops = append(loops, filepath.Join(arg, name))
		}
		before := len(found)
		for _, name := range names {
			if path := filepath.Join(arg, name); takes(path) || isBrokenLink(path) {
				found = append(found, path)
			}
		}
		if len(found) == before {
			return nil, nil, fmt.Errorf("%s: there is no .rep file in this folder, so 0 ticks were checked", arg)
		}
	}
	compare := func(a, b string) int {
		return strings.Compare(filepath.ToSlash(filepath.Clean(a)), filepath.ToSlash(filepath.Clean(b)))
	}
	slices.SortStableFunc(found, compare)
	return slices.CompactFunc(found, func(a, b string) bool { return compare(a, b) == 0 }), loops, nil
}

func isBrokenLink(path string) bool {
	if _, err := os.Readlink(path); err != nil {
		return false
	}
	_, err := os.Stat(path)
	return err != nil
}

// Shard returns the files of shard "I/N": the I'th, counting from 1, and every
// N'th after it.
func Shard(paths []string, shard string) ([]string, error) {
	index, count, err := ParseShard(shard)
	if err != nil {
		return nil, err
	}
	if index > len(paths) {
		return nil, fmt.Errorf("shard %s gets none of the %d files, so 0 ticks were checked; use fewer shards",
			shard, len(paths))
	}
	var mine []string
	for i, file := range paths {
		if i%count == index-1 {
			mine = append(mine, file)
		}
	}
	return mine, nil
}

// ParseShard reads "I/N", in which I counts from 1.
func ParseShard(shard string) (index, count int, err error) {
	indexText, countText, _ := strings.Cut(shard, "/")
	index, indexErr := strconv.Atoi(indexText)
	count, countErr := strconv.Atoi(countText)
	if indexErr != nil || countErr != nil || index < 1 || index > count {
		return 0, 0, fmt.Errorf("%q is not a shard; want I/N with I from 1 to N, as in 1/4", shard)
	}
	return index, count, nil
}
