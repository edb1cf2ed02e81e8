package desync

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/files"
	"github.com/kbot-replay/kbot-replay/replay/internal/logs"
)

// Folders says how the files of two folders compare, in pairs of one name.
type Folders struct {
	// Result is the first of these that some pair has: Diverged, Unknown, Partial, Prefix, Same.
	// A file without a pair counts as Prefix, and a link that is not followed as Partial.
	Result replay.Result `json:"result"`
	Pairs  []Pair        `json:"pairs"`

	OnlyA  []string `json:"onlyA,omitempty"`
	OnlyB  []string `json:"onlyB,omitempty"`
	Copies []string `json:"copies,omitempty"` // that are no runs, and have the same bytes in both
	Links  []string `json:"links,omitempty"`  // that lead to folders which are compared anyway
}

// Pair is the comparison of the two files with one name.
type Pair struct {
	Name   string        `json:"name"` // the path within each folder, with slashes
	Result replay.Result `json:"result"`
	Report *Report       `json:"report,omitempty"`
	Error  string        `json:"error,omitempty"` // why the result is Unknown or Partial
}

// DiffFolders calls [Diff] on each pair of files that have the same path under two folders.
// Two files that it cannot read are the same if their bytes are, unless they are named as replays.
func DiffFolders(ctx context.Context, dirA, dirB string, o Options) (*Folders, error) {
	f := new(Folders)
	a, errA := f.list(dirA)
	b, errB := f.list(dirB)
	if err := cmp.Or(errA, errB); err != nil {
		return nil, err
	}
	for _, name := range a {
		if _, paired := slices.BinarySearch(b, name); !paired {
			f.OnlyA = append(f.OnlyA, name)
			continue
		}
		r, err := Diff(ctx, filepath.Join(dirA, name), filepath.Join(dirB, name), o)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if r == nil && !files.IsReplayName(name) && sameBytes(filepath.Join(dirA, name), filepath.Join(dirB, name)) {
			f.Copies = append(f.Copies, name)
			continue
		}
		f.add(name, r, err)
	}
	for _, i := range unmatched(b, a) {
		f.OnlyB = append(f.OnlyB, b[i])
	}
	if f.Pairs == nil {
		return nil, fmt.Errorf("%s and %s have no file of the same name, so nothing was compared", dirA, dirB)
	}
	f.Result = f.result()
	return f, nil
}

func (f *Folders) result() replay.Result {
	var account replay.Account
	for _, pair := range f.Pairs {
		account.Enter(pair.Result, nil)
	}
	if len(f.OnlyA)+len(f.OnlyB) > 0 {
		account.Enter(Prefix, nil)
	}
	if account.Result() == Partial && slices.ContainsFunc(f.Pairs, func(p Pair) bool { return p.Result == Unknown }) {
		return Unknown
	}
	return account.Result()
}

// list returns the files under a folder, sorted, and notes its links.
func (f *Folders) list(dir string) ([]string, error) {
	files, links, err := files.List(dir)
	for _, link := range links {
		f.Links = append(f.Links, filepath.Join(dir, link))
	}
	slices.Sort(files)
	return files, replay.InFile(dir, err)
}

func (f *Folders) add(name string, r *Report, err error) {
	pair := Pair{Name: name, Result: Unknown, Report: r}
	if err != nil {
		pair.Error = err.Error()
	}
	if r != nil {
		pair.Result = r.Result
	}
	f.Pairs = append(f.Pairs, pair)
}

func sameBytes(pathA, pathB string) bool {
	a, errA := logs.HashOfFile(pathA)
	b, errB := logs.HashOfFile(pathB)
	return errA == nil && errB == nil && a == b
}
