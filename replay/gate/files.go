// Package gate verifies many replays, as a CI job does. It is the work of the command
// verify: [Find] lists the files, and [Gate.Run] checks them.
package gate

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay/internal/folder"
)

// IsReplayName reports whether a file's name ends in .rep, in any case.
func IsReplayName(name string) bool { return folder.IsReplayName(name) }

// Find lists the files that args name, with every .rep file under those that are
// folders. The list is sorted the same way on every system, so that shards on
// different machines agree. A file that cannot be opened is listed all the same,
// for its check to report. It also lists the links to folders that it came upon,
// and did not follow.
func Find(args []string) (files, links []string, err error) { return find(args, IsReplayName) }

// FindTests is [Find], but from a folder it also takes the scenarios that have expectations. It
// returns the other YAML files as passed over.
func FindTests(args []string) (files, links, passedOver []string, err error) {
	files, links, err = find(args, func(path string) bool {
		if isScenarioName(path) && !isTest(path) {
			passedOver = append(passedOver, path)
			return false
		}
		return IsReplayName(path) || isScenarioName(path)
	})
	return files, links, passedOver, err
}

func find(args []string, takes func(path string) bool) (files, links []string, err error) {
	for _, arg := range args {
		if !folder.Is(arg) {
			files = append(files, arg)
			continue
		}
		before := len(files)
		names, linkNames, err := folder.List(arg)
		for _, name := range linkNames {
			links = append(links, filepath.Join(arg, name))
		}
		for _, name := range names {
			if path := filepath.Join(arg, name); takes(path) {
				files = append(files, path)
			}
		}
		if err != nil {
			return nil, links, fmt.Errorf("%s: %w", arg, err)
		}
		if len(files) == before {
			return nil, links, fmt.Errorf("%s: there is no .rep file in this folder, so 0 ticks were checked", arg)
		}
	}
	compare := func(a, b string) int {
		return strings.Compare(filepath.ToSlash(filepath.Clean(a)), filepath.ToSlash(filepath.Clean(b)))
	}
	slices.SortStableFunc(files, compare)
	return slices.CompactFunc(files, func(a, b string) bool { return compare(a, b) == 0 }), links, nil
}

// Shard returns the files of shard "I/N": the I'th, counting from 1, and every
// N'th after it.
func Shard(files []string, shard string) ([]string, error) {
	index, count, err := ParseShard(shard)
	if err != nil {
		return nil, err
	}
	if index > len(files) {
		return nil, fmt.Errorf("shard %s gets none of the %d files, so 0 ticks were checked; use fewer shards",
			shard, len(files))
	}
	var mine []string
	for i, file := range files {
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
