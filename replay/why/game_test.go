package why_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kbot-replay/kbot-replay/replay/why"
)

// game is a module of its own with one of the games in testdata.
type game struct {
	*testing.T
	dir, program string
	file         string // that has the rules
}

// copyGame also builds it. A folder named dice is a second module, with a go directive older than generics.
func copyGame(t *testing.T, name, file string) *game {
	needCompiler(t)
	g := &game{T: t, dir: t.TempDir(), file: file}
	check(os.CopyFS(g.dir, os.DirFS(filepath.Join(root, "replay/why/testdata", name))))
	const own = "github.com/kbot-replay/kbot-replay"
	goMod := strings.Replace(string(must(os.ReadFile(filepath.Join(root, "go.mod")))), own, "example.com/game", 1)
	goMod += "\nrequire " + own + " v0.0.0\nreplace " + own + ` => "` + filepath.ToSlash(root) + "\"\n"
	if _, err := os.Stat(filepath.Join(g.dir, "dice")); err == nil {
		goMod += "require example.com/dice v1.0.0\nreplace example.com/dice => ./dice\n"
		g.write("dice/go.mod", "module example.com/dice\n\ngo 1.16\n")
	}
	g.write("go.mod", goMod)
	g.write("go.sum", string(must(os.ReadFile(filepath.Join(root, "go.sum")))))
	g.build()
	return g
}

func (g *game) write(file, text string) {
	check(os.WriteFile(filepath.Join(g.dir, file), []byte(text), 0o600))
}

func (g *game) read(file string) string { return string(must(os.ReadFile(filepath.Join(g.dir, file)))) }

func (g *game) build() {
	g.program = filepath.Join(g.TempDir(), "game.exe")
	run(g.T, g.dir, "go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", g.program)
}

// edit replaces each text with the one after it.
func (g *game) edit(pairs ...string) {
	g.write(g.file, strings.NewReplacer(pairs...).Replace(g.read(g.file)))
}

// record takes variables for the environment.
func (g *game) record(env ...string) string {
	path := filepath.Join(g.TempDir(), "match.rep")
	cmd := exec.CommandContext(g.Context(), g.program, path)
	cmd.Env = append(os.Environ(), env...)
	if out, err := cmd.CombinedOutput(); err != nil {
		g.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return path
}

// recordTwo records until two files differ.
func (g *game) recordTwo(env ...string) (a, b string) {
	a = g.record(env...)
	for threads := range 20_000 {
		b = g.record(append(env, fmt.Sprint("GOMAXPROCS=", 1+threads%4))...)
		if !slices.Equal(must(os.ReadFile(a)), must(os.ReadFile(b))) {
			return a, b
		}
	}
	g.Fatal("all recordings are the same")
	return a, b
}

func (g *game) rankOf(r *why.Report, text string) int {
	return rankOf(r, g.file, lineOf(g.T, filepath.Join(g.dir, g.file), text))
}

// in returns the game for a subtest, and for the lines of another file.
func (g *game) in(t *testing.T, file string) *game { return &game{t, g.dir, g.program, file} }

// confirms wants a kind, and the lines with some texts as the only confirmed ones.
func (g *game) confirms(r *why.Report, kind why.Kind, texts ...string) {
	g.Helper()
	g.Log(textOf(r))
	var got, want []string
	for _, line := range r.Lines {
		if line.Confirmed {
			got = append(got, fmt.Sprint(filepath.Base(line.File), ":", line.Line))
		}
	}
	for _, text := range texts {
		want = append(want, fmt.Sprint(filepath.Base(g.file), ":", lineOf(g.T, filepath.Join(g.dir, g.file), text)))
	}
	equal(g.T, "kind", r.Kind, kind)
	equal(g.T, "confirmed lines", slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)))
}
