package why_test

// These tests use the small game in testdata/sheep, which builds in a second. Those in
// faults_test.go use the real one.

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/replay/why"
)

func newGame(t *testing.T) *game { return copyGame(t, "sheep", "flock.go") }

func (g *game) options(fault string) why.Options {
	side := why.BuildSpec{Source: g.dir, Env: []string{"FAULT=" + fault}}
	return why.Options{A: side, B: side, Package: "."}
}

func TestABuildAgainstItself(t *testing.T) {
	long(t)
	g := newGame(t)
	for _, c := range []struct {
		fault string
		kind  why.Kind
		line  string
		says  []string
	}{
		{"map", why.Nondeterministic, "range turns", []string{"Tick 10, phase shearing", "outcomes"}},
		{"leftover", why.Leftover, "var bestWool", []string{"reproduces a only after the same", "Wool = bestWool"}},
		{"memo", why.Leftover, "var memo", []string{"reads memo", "memo[f.sheep[0].ID] = kept + 1"}},
		{"query", why.OutsideWriter, "kept += f.counted", []string{"only with queries", "0 in a, and 8 in b"}},
		{"crash", why.Crash, "kept*8", []string{"Tick 20, phase shearing", "index out of range"}},
	} {
		t.Run(c.fault, func(t *testing.T) {
			r := find(t, g.record("FAULT="+c.fault), "", g.options(c.fault))
			equal(t, "kind", r.Kind, c.kind)
			equal(t, "the rank of the line", g.rankOf(r, c.line), 1)
			contains(t, textOf(r), c.says...)
		})
	}
	t.Run("hidden", func(t *testing.T) {
		o := g.options("hidden")
		o.A.Env = nil
		r := find(t, g.record(), g.record("FAULT=hidden"), o)
		equal(t, "kind", r.Kind, why.HiddenState)
		equal(t, "the rank of the line", g.rankOf(r, "kept += f.shearings"), 1)
		equal(t, "member", r.Lines[0].Variable, "shearings")
	})
	t.Run("none", func(t *testing.T) {
		r := find(t, g.record(), "", g.options(""))
		equal(t, "kind", r.Kind, "")
		equal(t, "runs that reproduce", r.Trials[0].B.Reproduced, r.Trials[0].B.Runs)
	})
}

func TestRevisions(t *testing.T) {
	long(t)
	g := newGame(t)
	git := func(args ...string) string {
		return git(t, g.dir, args...)
	}
	git("init", "-q")
	git("add", ".")
	git("commit", "-qm", "Start")
	git("tag", "v1")
	a := g.record()
	g.edit("grow(", "ripen(", "kept", "stubble", "s.Age++", "addYear(s)", "var bestWool int32",
		"var bestWool int32\n\nfunc addYear(lamb *sheep) { lamb.Age++ }")
	git("add", ".")
	g.edit("s.Age / 5", "(s.Age + 1) / 5")
	g.build()
	b := g.record()
	repository := func() string { return git("status", "--porcelain=v2", "--branch") + git("diff") + git("show-ref") }
	before, temporary := repository(), t.TempDir()
	t.Chdir(g.dir)
	t.Setenv("TMPDIR", temporary)

	r := find(t, a, b, why.Options{A: why.BuildSpec{Source: "v1"}, Package: "."})
	equal(t, "kind", r.Kind, why.Code)
	equal(t, "the rank of the line", g.rankOf(r, "(s.Age + 1)"), 1)
	equal(t, "lines", len(r.Lines), 1)
	equal(t, "confirmed", r.Lines[0].Confirmed, true)
	contains(t, textOf(r), "Tick 4, phase growth", "-   s.Wool += s.Age / 5", "is 0 in a, and 1 in b", "for sheep[")
	equal(t, "the write", r.Writes[0].Line, r.Lines[0].Line)
	equal(t, "the repository", repository(), before)
	equal(t, "temporary files", len(must(os.ReadDir(temporary))), 0)

	for source, says := range map[string]string{
		"v2":        "the git repository has no such revision",
		"--help":    "the git repository has no such revision",
		t.TempDir(): "it is not in a Go module",
		".":         "follows a up to the bad tick, but no trial gives its state there",
	} {
		r := find(t, a, b, why.Options{A: why.BuildSpec{Source: source}, Package: "."})
		equal(t, "kind", r.Kind, why.Unknown)
		contains(t, textOf(r), says)
		equal(t, "b's trial", r.Trials[0].B.Text, "reproduces")
	}

	g.edit("addYear(s)", "addYear()")
	r = find(t, a, b, why.Options{A: why.BuildSpec{Source: "v1"}, Package: "."})
	contains(t, textOf(r), `b's source "." cannot be used: it does not compile`, "flock.go:", "not enough arguments")
	equal(t, "a's trial", r.Trials[0].A.Text, "reproduces")
}

func TestBinariesNeedNoGo(t *testing.T) {
	g := newGame(t)
	a, engineA := g.record(), g.program
	g.edit("Age / 20", "Age / 10")
	g.build()
	b := g.record()
	t.Setenv("PATH", "")
	o := why.Options{A: why.BuildSpec{Engine: []string{engineA}}, B: why.BuildSpec{Engine: []string{g.program}}}
	r := find(t, a, b, o)
	equal(t, "kind", r.Kind, why.Code)
	contains(t, textOf(r), "Tick 10, phase shearing", "sheep[1]  wool", "give --source-a and --source-b")

	o.A.Source, o.B.Source = g.dir, g.dir
	r = find(t, a, b, o)
	equal(t, "kind", r.Kind, why.Code)
	contains(t, textOf(r), "there is no Go toolchain")
}

func TestProbesCountOnlyIfTheyReproduce(t *testing.T) {
	long(t)
	g := newGame(t)
	a, engineA := g.record(), g.program
	g.edit("Age / 20", "Age / 10")
	g.build()
	b := g.record()
	g.edit("Age / 10", "Age / 5") // so this is not the source of b's engine
	o := g.options("")
	o.A.Engine, o.B.Engine = []string{engineA}, []string{g.program}
	r := find(t, a, b, o)
	equal(t, "kind", r.Kind, why.Code)
	equal(t, "lines", r.Lines, []why.Line{})
	contains(t, textOf(r), "No run with probes gives the result of one without")
}

func TestOtherDefinitionsAreADifferenceThoughEveryTickAgrees(t *testing.T) {
	needCompiler(t)
	s := must(scenario.Scene("battle", scenario.Options{Units: 2}))
	s.Ticks = 5
	var sound bytes.Buffer
	must(s.Record(t.Context(), &sound, scenario.RecordOptions{}))
	r := must(replay.NewReader(bytes.NewReader(sound.Bytes()), int64(sound.Len())))
	var edited bytes.Buffer
	check(replay.Rerecord(t.Context(), &edited, r, miscompiling{}, replay.RerecordOptions{}))
	file := filepath.Join(t.TempDir(), "a.rep")
	check(os.WriteFile(file, edited.Bytes(), 0o600))

	report := find(t, file, "", why.Options{B: why.BuildSpec{Source: root}})
	equal(t, "kind", report.Kind, why.Code)
	contains(t, textOf(report), "compiles the game's files differently", "is other in a")
}

// miscompiling is this build, but for one definition that no tick reads.
type miscompiling struct{ kbot.Driver }

func (miscompiling) Open(h *replay.Header) (replay.Engine, error) {
	return miscompiled{must(kbot.Open(h))}, nil
}

type miscompiled struct{ *kbot.Engine }

func (e miscompiled) Capabilities() replay.Capabilities {
	can := e.Engine.Capabilities()
	can.Definitions = e.definitions
	return can
}

func (e miscompiled) definitions() replay.Definitions {
	definitions := slices.Collect(replay.DefinitionsOf(e.Engine).All())
	definitions[0].Value = "other"
	return replay.NewDefinitions(definitions...)
}

func TestAnEngineThatHangs(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it looks for the child in /proc")
	}
	g := newGame(t)
	file, temporary, pidFile := g.record(), t.TempDir(), filepath.Join(t.TempDir(), "pid")
	t.Setenv("TMPDIR", temporary)
	hanging := why.BuildSpec{Engine: []string{g.program}, Env: []string{"FAULT=hang", "PIDFILE=" + pidFile}}
	waitFor := func(what string, done func() bool) {
		for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Error("it has waited in vain for", what)
				return
			}
		}
	}
	pid := func() string {
		text, _ := os.ReadFile(pidFile)
		return strings.TrimSpace(string(text))
	}
	childEnded := func() bool {
		status, err := os.ReadFile("/proc/" + pid() + "/stat")
		return err != nil || strings.Contains(string(status), ") Z ")
	}

	// On a busy machine, a short timeout may stop the engine before it has come to where it hangs.
	var r *why.Report
	timeout := 25 * time.Millisecond
	for pid() == "" && timeout < time.Minute {
		timeout *= 2
		r = find(t, file, "", why.Options{B: hanging, Timeout: timeout})
	}
	equal(t, "kind", r.Kind, why.Unknown)
	contains(t, textOf(r), "fails: tick 10: it was stopped after "+timeout.String()+" without an answer")
	waitFor("the end of the child", childEnded)

	check(os.Remove(pidFile))
	ctx, interrupt := context.WithCancel(t.Context())
	go func() {
		waitFor("the child", func() bool { return pid() != "" })
		interrupt()
	}()
	if _, err := why.Find(ctx, file, "", why.Options{B: hanging}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want an interruption", err)
	}
	waitFor("the end of the child", childEnded)
	equal(t, "temporary files", len(must(os.ReadDir(temporary))), 0)
}
