package source

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
)

// checkout is a copy of a git revision. It lies in a mirror of the file system, at the repository's own
// path, so that a relative path which leaves the repository can be given a target there too.
//
// The user's repository is only asked where things are. The files come from an empty repository that borrows
// its objects. That has no remote to fetch from, and runs no hook or filter.
type checkout struct {
	top      string   // of the user's work tree
	mirror   *os.Root // through which every write goes, since a revision's links may point anywhere
	borrower string   // the folder of the empty repository
	stores   []string // the git folders that lend their objects
	gaps     []gap
}

// gap is a part of the revision that is not on this machine. It is an error only if the build needs it.
type gap struct {
	path string // where it would be in the user's work tree
	err  error
}

// git runs a command that may neither reach the network nor start a program of the repository's.
func git(ctx context.Context, dir string, env []string, args ...string) (string, error) {
	offline := []string{"GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL="}
	command := []string{"git", "--literal-pathspecs"}
	for _, setting := range []string{
		"core.hooksPath=" + os.DevNull, "core.fsmonitor=", "core.splitIndex=false", "core.sparseCheckout=false",
	} {
		command = append(command, "-c", setting)
	}
	return output(ctx, dir, slices.Concat(offline, env), append(command, args...)...)
}

// fetchable returns an error that ends in the git command which fetches what is missing.
func fetchable(what, dir string, args ...string) error {
	return fmt.Errorf("%s. To fetch it:\n  %s", what, words.Command(slices.Concat([]string{"git", "-C", dir}, args)...))
}

// checkOut copies a revision of the repository round the current folder into work. The caller must close
// the mirror.
func checkOut(ctx context.Context, revision, work string) (c *checkout, err error) {
	c = &checkout{borrower: filepath.Join(work, "git")}
	c.top, err = git(ctx, "", nil, "rev-parse", "--show-toplevel")
	if err != nil {
		return nil, fmt.Errorf("there is no such folder, and git cannot look for such a revision: %w", err)
	}
	c.top = filepath.Clean(c.top)
	commit, err := c.resolve(ctx, revision)
	if err == nil {
		err = c.createBorrower(ctx)
	}
	if err == nil {
		err = c.borrowFrom(ctx, c.top)
	}
	if err == nil {
		c.mirror, err = openMirror(work)
	}
	if err != nil {
		return nil, err
	}
	if err := c.copyCommit(ctx, commit, c.top); err != nil {
		c.mirror.Close()
		return nil, err
	}
	return c, nil
}

func openMirror(work string) (*os.Root, error) {
	work, err := filepath.EvalSymlinks(work)
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(work, "tree")
	if err := os.Mkdir(dir, 0o700); err != nil {
		return nil, err
	}
	return os.OpenRoot(dir)
}

// inMirror returns the name within the mirror of an absolute path.
func inMirror(path string) string {
	volume := filepath.VolumeName(path)
	return filepath.Join(".", strings.Trim(volume, `:\`), path[len(volume):])
}

// copyOf returns the absolute path in the mirror that stands for one on disk.
func (c *checkout) copyOf(path string) string { return filepath.Join(c.mirror.Name(), inMirror(path)) }

func (c *checkout) resolve(ctx context.Context, revision string) (commit string, err error) {
	const noSuch = "there is no such folder, and the git repository has no such revision"
	commit, err = git(ctx, "", nil, "rev-parse", "--quiet", "--verify", "--end-of-options", revision+"^{commit}")
	if err == nil {
		return commit, nil
	}
	if shallow, _ := git(ctx, "", nil, "rev-parse", "--is-shallow-repository"); shallow == "true" {
		return "", fetchable(noSuch+"; this clone is shallow, and may lack it", c.top, "fetch", "--unshallow", "--tags")
	}
	return "", errors.New(noSuch)
}

// borrowerEnv overrides the variables by which a hook that runs this program would point git elsewhere.
func (c *checkout) borrowerEnv() []string {
	return []string{
		"GIT_DIR=" + c.borrower, "GIT_COMMON_DIR=" + c.borrower, "GIT_WORK_TREE=.",
		"GIT_OBJECT_DIRECTORY=" + filepath.Join(c.borrower, "objects"),
		"GIT_INDEX_FILE=" + filepath.Join(c.borrower, "index"),
	}
}

func (c *checkout) createBorrower(ctx context.Context) error {
	format, err := git(ctx, "", nil, "rev-parse", "--show-object-format")
	if err == nil {
		err = os.MkdirAll(filepath.Join(c.borrower, "info"), 0o700)
	}
	if err == nil {
		_, err = git(ctx, c.borrower, c.borrowerEnv(), "init", "--quiet", "--template=", "--object-format="+format)
	}
	if err != nil {
		return err
	}
	// This file outranks every .gitattributes.
	return os.WriteFile(filepath.Join(c.borrower, "info", "attributes"), []byte("* -filter\n"), 0o600)
}

// borrowFrom adds the objects of the repository in a folder, and those of all its submodules. An object is
// found by its hash, so nothing in .gitmodules has to be believed.
func (c *checkout) borrowFrom(ctx context.Context, dir string) error {
	common, err := git(ctx, dir, nil, "rev-parse", "--git-common-dir")
	if err != nil {
		return err
	}
	if !filepath.IsAbs(common) {
		common = filepath.Join(dir, common)
	}
	c.addStores(common)
	var alternates strings.Builder
	for _, store := range c.stores {
		alternates.WriteString(filepath.ToSlash(store) + "/objects\n")
	}
	return os.WriteFile(filepath.Join(c.borrower, "objects", "info", "alternates"), []byte(alternates.String()), 0o600)
}

// addStores looks for git folders in a folder and below it. Each linked worktree has its own submodules.
func (c *checkout) addStores(dir string) {
	isGitFolder := exists(filepath.Join(dir, "HEAD"))
	if isGitFolder && isFolder(filepath.Join(dir, "objects")) && !slices.Contains(c.stores, dir) {
		c.stores = append(c.stores, dir)
	}
	entries, _ := os.ReadDir(dir) // the objects of an unreadable folder count as missing
	for _, entry := range entries {
		if entry.IsDir() && (!isGitFolder || entry.Name() == "modules" || entry.Name() == "worktrees") {
			c.addStores(filepath.Join(dir, entry.Name()))
		}
	}
}

// copyCommit writes a commit and its submodules to the copy of a folder.
func (c *checkout) copyCommit(ctx context.Context, commit, dir string) error {
	if err := c.mirror.MkdirAll(inMirror(dir), 0o700); err != nil {
		return err
	}
	borrowed := func(args ...string) (string, error) { return git(ctx, c.copyOf(dir), c.borrowerEnv(), args...) }
	if _, err := borrowed("rev-list", "--objects", "--no-walk", "--quiet", commit+"^{tree}"); err != nil {
		emptyTree, _ := borrowed("hash-object", "-t", "tree", "--stdin")
		what := "some of its files are not here, as is usual in a partial clone"
		return fetchable(what, dir, "diff", "--shortstat", emptyTree, commit) // which fetches them in one go
	}
	listing, err := borrowed("ls-tree", "-r", "-z", "--full-tree", commit)
	if err == nil {
		_, err = borrowed("read-tree", commit)
	}
	if err == nil {
		_, err = borrowed("checkout-index", "--all")
	}
	for entry := range strings.SplitSeq(listing, "\x00") {
		head, name, _ := strings.Cut(entry, "\t")
		switch submodule, isSubmodule := strings.CutPrefix(head, "160000 commit "); {
		case err != nil:
		case isSubmodule:
			err = c.copySubmodule(ctx, submodule, dir, name)
		case strings.HasPrefix(head, "100"):
			err = c.fillLargeFile(commit, dir, name)
		}
	}
	return err
}

func (c *checkout) copySubmodule(ctx context.Context, commit, parent, name string) error {
	dir := filepath.Join(parent, name)
	isCloned := exists(filepath.Join(dir, ".git")) && c.borrowFrom(ctx, dir) == nil
	if _, err := git(ctx, c.borrower, c.borrowerEnv(), "cat-file", "-e", commit+"^{commit}"); err == nil {
		return c.copyCommit(ctx, commit, dir)
	}
	what := fmt.Sprintf("the commit %.12s of the submodule %q is not here", commit, c.nameOf(dir))
	var missing error
	switch {
	case isCloned:
		missing = fetchable(what, dir, "fetch", "origin", commit)
	case c.isTracked(ctx, dir):
		missing = fetchable(what, parent, "submodule", "update", "--init", "--recursive", "--", name)
	default:
		missing = fetchable(what+"; the revision's .gitmodules has its URL", c.top, "fetch", "URL", commit)
	}
	c.gaps = append(c.gaps, gap{dir, missing})
	return nil
}

// nameOf returns a path as seen from the top of the repository.
func (c *checkout) nameOf(path string) string {
	name, err := filepath.Rel(c.top, path)
	if err != nil {
		return path
	}
	return filepath.ToSlash(name)
}

// isTracked reports whether the user's index has a path, or anything below it.
func (c *checkout) isTracked(ctx context.Context, path string) bool {
	if !isWithin(c.top, path) {
		return false
	}
	listing, _ := git(ctx, c.top, nil, "ls-files", "--recurse-submodules", "--", c.nameOf(path))
	return listing != ""
}

func isWithin(dir, path string) bool {
	name, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(name)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
