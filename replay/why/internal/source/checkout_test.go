package source_test

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kbot-replay/kbot-replay/replay/why/internal/program"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/source"
)

// prelude has the shell functions that lay out a case. A game prints its own word and that of its library.
const prelude = `set -e
lib() { mkdir -p $1; printf 'module example.com/lib\ngo 1.24\n' > $1/go.mod
	printf 'package lib\nfunc Word() string { return "%s" }\n' $2 > $1/lib.go; }
word() { printf 'package main\nimport ("fmt"; "example.com/lib")\nfunc main() { fmt.Print("%s ", lib.Word()) }\n' $2 \
	> $1/main.go; }
game() { mkdir -p $1; word $1 old; printf 'module example.com/game\ngo 1.24\n' > $1/go.mod
	[ -z "$2" ] || printf 'require example.com/lib v0.0.0\nreplace example.com/lib => %s\n' $2 >> $1/go.mod; }
commit() { git init -q; git add -A 2> /dev/null; git commit -qm "$1"; git tag $1; }
repo() { mkdir $1; cd $1; }
`

const (
	// inside is a repository whose game and library have both changed since v1.
	inside = "repo top; game . ./lib; lib lib old; commit v1; word . new; lib lib new; commit v2\n"

	// nested has its library in a submodule of a submodule. All three have changed since v1.
	nested = `(repo inner; lib . old; commit i1)
		(repo outer; git init -q; git submodule -q add ../inner lib; commit o1)
		repo top; git init -q; game . ./deps/lib; git submodule -q add ../outer deps
		git submodule -q update --init --recursive; commit v1
		(cd ../inner; lib . new; commit i2); (cd ../outer; git -C lib pull -q; commit o2)
		git -C deps pull -q; git -C deps submodule -q update; word . new; commit v2
		`
)

// checkoutCase is a folder that a shell script has laid out.
type checkoutCase struct {
	*testing.T
	dir    string
	probed bool // also compile with probes, which takes longer
}

// layOut runs a script, and goes to the folder in which it ends.
func layOut(t *testing.T, script string) checkoutCase {
	if testing.Short() || runtime.GOOS == "windows" {
		t.Skip("it needs the compiler and a POSIX shell")
	}
	settings := filepath.Join(t.TempDir(), "gitconfig")
	text := "[user]\nname=test\nemail=test@invalid\n[protocol \"file\"]\nallow=always\n[uploadpack]\nallowFilter=true\n"
	if err := os.WriteFile(settings, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("GIT_CONFIG_GLOBAL", settings)
	t.Setenv("GOPROXY", "off")
	t.Setenv("GOFLAGS", "")
	c := checkoutCase{t, t.TempDir(), os.Getenv("KBOT_LONG") != ""}
	t.Chdir(c.dir)
	lines := strings.Split(c.run("sh", "-c", prelude+script+"\npwd"), "\n")
	t.Chdir(lines[len(lines)-1])
	return c
}

func (c checkoutCase) run(args ...string) string {
	c.Helper()
	out, err := exec.CommandContext(c.Context(), args[0], args[1:]...).CombinedOutput()
	if err != nil {
		c.Fatalf("%s: %v\n%s", args[len(args)-1], err, out)
	}
	return strings.TrimSpace(string(out))
}

// files lists everything in the case's folder, the repositories too, with its size and time.
func (c checkoutCase) files() (list []string) {
	err := filepath.WalkDir(c.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			list = append(list, fmt.Sprint(path, info.Size(), info.ModTime()))
		}
		return err
	})
	if err != nil {
		c.Fatal(err)
	}
	return list
}

// build returns what a source prints. It must change nothing in the case's folder.
func (c checkoutCase) build(spec source.Spec) (string, error) {
	before := c.files()
	defer func() {
		if diff := cmp.Diff(before, c.files()); diff != "" {
			c.Errorf("the user's files have changed:\n%s", diff)
		}
	}()
	s, err := source.Open(c.Context(), spec, c.TempDir())
	if err != nil {
		return "", err
	}
	command, err := s.Build(c.Context())
	if err != nil {
		return "", err
	}
	if !c.probed {
		return c.run(command...), nil
	}
	probed, err := s.Probe(c.Context(), false)
	if err != nil {
		return "", err
	}
	isInLibrary := func(site *program.Site) bool { return site.Function.Name == "Word" }
	if !slices.ContainsFunc(probed.Program.Sites, isInLibrary) {
		c.Error("the library has no probes")
	}
	return c.run(command...), nil
}

func (c checkoutCase) want(spec source.Spec, want string) {
	c.Helper()
	if got, err := c.build(spec); got != want || err != nil {
		c.Errorf("%s gives %q and the error %v; want %q", spec.Name, got, err, want)
	}
}

var v1 = source.Spec{Name: "v1", Package: "."}

func TestShapesOfCheckout(t *testing.T) {
	alwaysProbed := []string{"replace outside", "nested submodules", "vendor ignored", "go.work above"}
	for _, c := range []struct{ name, script, want string }{
		{"replace inside", inside, "old old"},
		{"replace outside", "repo top; game . ../lib; commit v1; word . new; lib ../lib disk", "old disk"},
		{"replace round the repository", "lib . disk; repo top; game . ../; commit v1", "old disk"},
		{"replace by a link", "repo top; game . ./lib; ln -s ../lib lib; commit v1; lib ../lib disk", "old disk"},
		{"replace ignored", `repo top; game . ./lib; mkdir lib; printf '*\n!.gitignore\n' > lib/.gitignore
			commit v1; lib lib disk`, "old disk"},
		{"replace absolute", "repo top; game . $PWD/lib; lib lib old; commit v1; lib lib new", "old old"},
		{"nested submodules", nested, "old old"},
		{"submodules in a linked worktree", nested + "git worktree add -q ../linked; cd ../linked", "old old"},
		{"a removed submodule", nested + "git rm -q deps; commit v3", "old old"},
		{"an embedded repository", `repo top; game . ./lib; (repo lib; lib . old; commit l1); commit v1
			cd lib; lib . new; commit l2; cd ..`, "old old"},
		{"a missing submodule that nothing needs", `repo top; game . ./lib; lib lib old; (repo art; touch a; commit a)
			commit v1; rm -rf art`, "old old"},
		{"vendor committed", `repo top; game . ../lib; lib ../lib old; go mod vendor; commit v1
			lib ../lib new; go mod vendor; commit v2; rm -r ../lib`, "old old"},
		{"vendor ignored", `repo top; game . ../lib; lib ../lib disk; go mod vendor; echo vendor > .gitignore
			commit v1; rm -r ../lib`, "old disk"},
		{"vendor ignored, with a newer copy of the repository's own", inside + "go mod vendor", "old old"},
		{"vendor ignored, of other requirements", inside + `mv lib lib2; game . ./lib2; go mod vendor`, "old old"},
		{"go.work committed", `repo top; game g; lib lib old; go work init g lib; commit v1; lib lib new; cd g`,
			"old old"},
		{"go.work ignored", "repo top; game .; commit v1; word . new; lib ../lib disk; go work init . ../lib",
			"old disk"},
		{"go.work above", "lib lib disk; (repo top; game .; commit v1; word . new); go work init $PWD/top lib; cd top",
			"old disk"},
		{"a subfolder", "repo top; game a/g ../../lib; lib lib old; commit v1; lib lib new; cd a/g", "old old"},
		{"a shallow clone", inside + "cd ..; git clone -q --depth 2 file://$PWD/top clone; cd clone", "old old"},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := layOut(t, c.script)
			dir.probed = dir.probed || slices.Contains(alwaysProbed, c.name)
			dir.want(v1, c.want)
		})
	}
}

func TestAModuleBelowTheCurrentFolder(t *testing.T) {
	c := layOut(t, "repo top; game g ../lib; lib lib old; commit v1; lib lib new")
	c.want(source.Spec{Name: "v1", Package: "./g"}, "old old")
	c.want(source.Spec{Name: ".", Package: "./g"}, "old new")
	c.run("go", "work", "init", "g")
	c.want(source.Spec{Name: "v1", Package: "example.com/game"}, "old old")
	named := filepath.Join(c.dir, "top", "other.work")
	c.run("mv", "go.work", named)
	c.want(source.Spec{Name: "v1", Package: "example.com/game", Env: []string{"GOWORK=" + named}}, "old old")
}

// Each error must end in a command that mends it.
func TestWhatIsMissingCanBeFetched(t *testing.T) {
	const clone = "cd ..; git clone -q %s file://$PWD/top clone; cd clone"
	for _, c := range []struct{ name, script, says string }{
		{"shallow", inside + fmt.Sprintf(clone, "--depth 1"), "this clone is shallow"},
		{"without blobs", inside + fmt.Sprintf(clone, "--filter=blob:none"), "a partial clone"},
		{"without trees", inside + fmt.Sprintf(clone, "--filter=tree:0"), "a partial clone"},
		{"submodules not cloned", nested + fmt.Sprintf(clone, ""), `the submodule "deps"`},
		{"a shallow submodule", nested + "git -C ../outer tag -d o1; git -C ../inner tag -d i1\n" +
			fmt.Sprintf(clone, "--recurse-submodules --shallow-submodules"), "the submodule"},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := layOut(t, c.script)
			_, err := dir.build(v1)
			if !strings.Contains(fmt.Sprint(err), c.says) {
				t.Fatalf("got the error %v; want %q", err, c.says)
			}
			advice := regexp.MustCompile(`(?m)^  (git .*)`)
			for range 2 { // a submodule may turn out to have another
				if command := advice.FindStringSubmatch(fmt.Sprint(err)); command != nil {
					dir.run("sh", "-c", command[1])
					_, err = source.Open(t.Context(), v1, t.TempDir())
				}
			}
			dir.want(v1, "old old")
		})
	}
}

func TestTodaysFilesNeverStandInForARevisions(t *testing.T) {
	for says, script := range map[string]string{
		`the revision has no module in "lib"`: "repo top; game . ./lib; commit v1; lib lib new; commit v2",
		`the submodule "lib"`: `repo top; game . ./lib; (repo lib; lib . old; commit l1); commit v1
			git rm -q --cached lib; rm -rf lib; lib lib new`,
		"is not on disk": "repo top; game . ../lib; commit v1",
	} {
		t.Run(says, func(t *testing.T) {
			if got, err := layOut(t, script).build(v1); !strings.Contains(fmt.Sprint(err), says) {
				t.Errorf("got %q and the error %v; want %q", got, err, says)
			}
		})
	}
}

// build fails these if anything appears in the case's folder.
func TestARevisionWritesNothingOutside(t *testing.T) {
	t.Run("hooks and filters", func(t *testing.T) {
		layOut(t, `repo top; game . ./lib; lib lib old; echo '*.go filter=mark' > .gitattributes; mkdir hooks
			printf '#!/bin/sh\ntouch %s/marked\n' $PWD > hooks/post-index-change; chmod +x hooks/*; commit v1
			git config --global core.hooksPath $PWD/hooks
			git config --global core.fsmonitor $PWD/hooks/post-index-change
			git config --global filter.mark.smudge "touch $PWD/marked; cat"`).want(v1, "old old")
	})
	t.Run("paths of submodules", func(t *testing.T) {
		layOut(t, nested+`git config -f .gitmodules --rename-section submodule.deps submodule.../../x
			git config -f .gitmodules submodule.../../x.path ../x; git tag -d v1; commit v1`).want(v1, "new new")
	})
	for name, script := range map[string]string{
		"the current folder is a link": "mkdir out; repo top; ln -s $PWD/../out a; commit v1; rm a; game a/g; cd a/g",
		"a replace leads through a link": `mkdir out; repo top; game . ./a/lib; ln -s $PWD/../out a; commit v1
			rm a; commit v2; lib a/lib disk`,
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := layOut(t, script).build(v1); err == nil {
				t.Error("it was built")
			}
		})
	}
}

func TestLargeFileStorageIsReadFromDisk(t *testing.T) {
	const id = "abcd000000000000000000000000000000000000000000000000000000000000"
	c := layOut(t, `repo top; game . ./lib; lib lib old; echo '*.txt filter=lfs' > .gitattributes
		printf 'package lib\nimport _ "embed"\n//go:embed w.txt\nvar w string\nfunc Word() string { return w }' \
			> lib/lib.go
		printf 'version https://git-lfs.github.com/spec/v1\noid sha256:`+id+`\nsize 5\n' > lib/w.txt; commit v1`)
	if _, err := c.build(v1); !strings.Contains(fmt.Sprint(err), "lfs fetch") {
		t.Errorf("got the error %v; want the command that fetches the file", err)
	}
	c.run("sh", "-c", "mkdir -p .git/lfs/objects/ab/cd; printf large > .git/lfs/objects/ab/cd/"+id)
	c.want(v1, "old large")
}
