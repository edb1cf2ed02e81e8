package gate

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay/internal/files"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
)

// Find lists the files that args name, and every .rep file under the args that are folders. The list
// is sorted the same way on every system, so that shards on different machines agree. A file that
// cannot be opened is listed all the same, for its check to report. So is a broken link of any name,
// since it may have led to a folder.
//
// Links to folders are followed, except for the loops: links to files that are listed anyway.
func Find(args []string) (found, loops []string, err error) { return find(args, files.IsReplayName) }

// FindTests is like [Find], but also takes the YAML files from a folder. It skips only those that
// are plainly not scenarios.
func FindTests(args []string) (found, skipped []string, err error) {
	found, _, err = find(args, func(path string) bool {
		if isScenarioName(path) && isOtherYAML(path) {
			skipped = append(skipped, path)
			return false
		}
		return IsTestName(path)
	})
	return found, skipped, err
}

// IsTestName reports whether a file is named like a replay or a scenario, so that [FindTests] looks at it.
func IsTestName(path string) bool { return files.IsReplayName(path) || isScenarioName(path) }

func isScenarioName(path string) bool {
	return slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(filepath.Ext(path)))
}

// isOtherYAML reports whether a YAML file is plainly not a scenario. It leaves a file that cannot be
// read for its check to report, and a pipe unread, since that can be read only once.
func isOtherYAML(path string) bool {
	if !isRegular(path) {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	text, err := scenario.ReadText(file)
	return err == nil && scenario.IsOtherYAML(text)
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func find(args []string, isWanted func(path string) bool) (found, loops []string, err error) {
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
			if path := filepath.Join(arg, name); isWanted(path) || isBrokenLink(path) {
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
	_, linkErr := os.Readlink(path)
	_, targetErr := os.Stat(path)
	return linkErr == nil && targetErr != nil
}

// Shard returns the files of shard "I/N": the I'th, counting from 1, and every
// N'th after it.
func Shard(paths []string, shard string) ([]string, error) {
	index, count, err := ParseShard(shard)
	if err != nil {
		return nil, err
	}
	if index > len(paths) {
		return nil, fmt.Errorf("shard %s gets none of the %s, so 0 ticks were checked; use fewer shards",
			shard, words.Count(len(paths), "file"))
	}
	var mine []string
	for i, path := range paths {
		if i%count == index-1 {
			mine = append(mine, path)
		}
	}
	return mine, nil
}

// ParseShard parses "I/N", in which I counts from 1.
func ParseShard(shard string) (index, count int, err error) {
	indexText, countText, _ := strings.Cut(shard, "/")
	index, indexErr := strconv.Atoi(indexText)
	count, countErr := strconv.Atoi(countText)
	if indexErr != nil || countErr != nil || index < 1 || index > count {
		return 0, 0, fmt.Errorf("%q is not a shard; want I/N with I from 1 to N, as in 1/4", shard)
	}
	return index, count, nil
}
