package js_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/browser"
)

// project is an empty folder, until install puts the package and the programs of testdata there.
var project string

func TestMain(m *testing.M) {
	project = must(os.MkdirTemp("", "kbot-js"))
	defer os.RemoveAll(project)
	defer browser.Close()
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var install = sync.OnceValue(func() error {
	for _, sources := range []string{".", "../view/web/draw"} { // so that go test's cache depends on them
		must(0, filepath.WalkDir(sources, func(path string, _ fs.DirEntry, _ error) error {
			_, err := os.Stat(path)
			return err
		}))
	}
	dist := filepath.Join(project, "dist")
	for _, command := range [][]string{
		{"./build.sh", dist},
		{"npm", "install", "--offline", "--no-audit", "--prefix", project, filepath.Join(dist, "kbot-replay.tgz")},
		{"npm", "pkg", "set", "--prefix", project, "type=module"},
	} {
		if output, err := exec.Command(command[0], command[1:]...).CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", command, err, output)
		}
	}
	if err := os.RemoveAll(dist); err != nil {
		return err
	}
	return os.CopyFS(project, os.DirFS("testdata"))
})

func needPackage(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("it runs the compiler and Node")
	}
	if _, err := exec.LookPath("npm"); err != nil {
		t.Skip("it needs Node and npm")
	}
	if err := install(); err != nil {
		t.Fatal(err)
	}
}

// node runs a program of testdata, which must end by itself. Its argument is input as JSON, and what it
// prints is decoded into output, unless that is nil.
func node(t testing.TB, program string, input, output any) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, "node", program, string(must(json.Marshal(input))))
	command.Dir, command.Stderr = project, t.Output()
	printed, err := command.Output()
	if err == nil && output != nil {
		err = json.Unmarshal(printed, output)
	}
	if err != nil {
		t.Fatalf("%s: %v\n%.4000s", program, err, printed)
	}
}

// The size of the package is held by build.sh.
func TestTheModuleLinksNoLoader(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs the go command")
	}
	list := exec.Command("go", "list", "-deps", "./wasm")
	list.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	linked := string(must(list.Output()))
	if !strings.Contains(linked, "/lockstep/follow\n") {
		t.Errorf("the module lacks the client, and has only:\n%s", linked)
	}
	for _, banned := range []string{"lua", "yaml", "template", "gamedata", "net/http", "crypto/tls"} {
		if strings.Contains(linked, banned) {
			t.Errorf("the module links %s", banned)
		}
	}
}

func TestTypes(t *testing.T) {
	needPackage(t)
	t.Parallel()
	tsc := must(filepath.Abs("../../bin/web/node_modules/.bin/tsc"))
	if _, err := os.Stat(tsc); err != nil {
		t.Skip("it needs tsc, which `make web-tools` installs")
	}
	check := exec.Command(tsc, "--noEmit", "--strict", "--target", "es2022", "--module", "nodenext", "typed.ts")
	check.Dir = project
	if output, err := check.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}
