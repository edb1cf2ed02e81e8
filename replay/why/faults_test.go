package why_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/rerun"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/why"
	"github.com/kbot-replay/kbot-replay/sim"
)

const (
	battle   = "battle --units 400 --ticks 250"
	skirmish = "skirmish --ticks 5000"
	showcase = "showcase --ticks 200"
)

// fault is a planted bug, a match in which it fires, and the answer.
type fault struct {
	bug, scene string
	kind       why.Kind
	file, line string   // a text of the line that must come first
	says       []string // besides

	joinAt uint32 // if not 0, the build with the bug joins the match at that tick
	audit  string // if not "", a failure that audit must report
}

var faults = []fault{
	{bug: "maporder", scene: battle, kind: why.Nondeterministic, file: "sim/targeting.go", line: "range everyone"},
	{bug: "deathorder", scene: battle, kind: why.Nondeterministic, file: "sim/death.go", line: "range dead"},
	{
		bug: "race", scene: battle, kind: why.Nondeterministic, file: "sim/targeting.go", line: "workers.Go",
		says: []string{"(*World).chooseTargets  starts goroutines"},
	},
	{
		bug: "sort", scene: showcase, kind: why.Code,
		says: []string{"(*World).chooseTarget\n  -   slices.Sort(candidates)"},
	},
	{
		bug: "stale", scene: "../desync/testdata/reclaim.yaml", kind: why.HiddenState,
		says:  []string{"the passability cache differs", "in cell (23, 15)", "replaceFeature\n  -   w.refit(area)"},
		audit: "in cell (23, 15) for a footprint of 2 by 2; it arose in phase commands",
	},
	{
		bug: "unsaved", scene: battle, joinAt: 50, kind: why.HiddenState, file: "sim/weather.go", line: "<= w.windDue",
		says: []string{"reads windDue", "sets windDue"}, audit: "it arose in phase weather",
	},
	{bug: "uninit", scene: showcase, kind: why.HiddenState, file: "sim/spawn.go", line: "w.recycled.Attacker"},
	{
		bug: "leftover", scene: showcase, kind: why.Leftover, file: "sim/weather.go", line: "var prevailing",
		says: []string{"declares prevailing", "w.global.WindHeading = prevailing"},
	},
	{
		bug: "memo", scene: showcase, kind: why.Leftover, file: "sim/economy.go", line: "var metalByUnit",
		says:  []string{"if metalByUnit", "sets metalByUnit"},
		audit: "at tick 0, this build does not reproduce the file",
	},
	{
		bug: "query", scene: skirmish, kind: why.OutsideWriter, file: "sim/movement.go", line: "w.surveyed[k.anchor",
		audit: "the runs with and without bots differ; it arose in phase commands",
	},
	{
		bug: "botrng", scene: "skirmish --ticks 600", kind: why.OutsideWriter, file: "sim/query.go", line: "Dice(",
		says: []string{"combatRngState", "bot/mind.go"}, audit: "a bot changed the world by looking at it",
	},
	{
		bug: "falselead", scene: battle, kind: why.Code, file: "sim/targeting.go", line: "Range-2*fixed.One",
		says: []string{"It reaches the state at sim/weapons.go"},
	},
	{bug: "float", scene: battle, kind: why.Code, file: "sim/movement.go", line: "float32(to.X)"},
	{bug: "offbyone", scene: battle, kind: why.Code, file: "sim/steering.go", line: "Acceleration + 1"},
	{
		bug: "damage", scene: battle, kind: why.Code, file: "sim/damage.go", line: "* 9 / 8",
		says: []string{"phase projectiles", "damage is 8 in a, and 9 in b", "(*World).hit, for unit[", "health"},
	},
	{
		bug: "sleep", scene: battle, kind: why.Code, file: "cob/execute.go", line: "+ 500",
		says: []string{`In the script jackal of b, function FirePrimary, at "sleep 150" (scripts/jackal.bos:47)`},
	},
	{
		bug: "loader", scene: battle + " --game", kind: why.Code, file: "sim/defs/keys.go", line: "2*ticksPer",
		says: []string{"weapon repeater: reload"},
	},
	{bug: "orderseq", scene: showcase, kind: why.Code, file: "sim/orders.go", line: "slices.Backward(w.inbox)"},
	{
		bug: "orderlate", scene: skirmish, kind: why.Code, file: "sim/world.go", line: `{"orders"`,
		says: []string{"The phases run in another order", "b runs upkeep, targeting, weapons, orders"},
	},
	{
		bug: "orderrec", scene: showcase, kind: why.Inputs,
		says: []string{"b does not follow from its own orders. Tick 1", "1. stockpile"},
	},
	{
		bug: "crash", scene: "testdata/veteran.yaml", kind: why.Crash, file: "sim/damage.go", line: "[attackerRank]",
		says: []string{"phase projectiles", "index out of range", "crashes at tick"},
	},
	{
		bug: "rules2", scene: battle, kind: why.Code, file: "sim/damage.go", line: "* 9 / 8",
		says: []string{fmt.Sprintf("a has rules revision %d, and b %d", sim.Rules, sim.Rules+1), "health"},
	},
}

// TestEachFaultNamesItsLine needs no build, so it notices at once when the code of a fault has moved.
func TestEachFaultNamesItsLine(t *testing.T) {
	equal(t, "cases", len(faults), len(testkit.Bugs))
	for _, f := range faults {
		if f.file == "" {
			continue
		}
		text := string(must(os.ReadFile(filepath.Join(root, f.file))))
		for _, edit := range testkit.Bugs[f.bug] {
			if edit.File == f.file {
				text += edit.New
			}
		}
		if !strings.Contains(text, f.line) {
			t.Errorf("with the bug %s, want %q in %s", f.bug, f.line, f.file)
		}
	}
}

func TestFaults(t *testing.T) {
	long(t)
	sound := buildProgram(t, nil)
	source := t.TempDir() // the same for all, since the go command keeps its results by folder
	for _, f := range faults {
		t.Run(f.bug, func(t *testing.T) { f.try(t, sound, source) })
	}
}

func buildProgram(t *testing.T, edits []testkit.Edit) string {
	return must(testkit.BuildWithBug(t.Context(), root, t.TempDir(), edits))
}

func plant(t *testing.T, edits []testkit.Edit) (source string) {
	source = t.TempDir()
	check(testkit.CopySource(root, source, edits))
	return source
}

// exits runs a program in a new folder, and wants one of some exit codes.
func exits(t *testing.T, codes []int, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
	cmd.Dir = t.TempDir()
	out, err := cmd.CombinedOutput()
	if !slices.Contains(codes, cmd.ProcessState.ExitCode()) {
		t.Fatalf("%s: %v; want the exit code %v\n%s", cmd, err, codes, out)
	}
	return string(out)
}

func (f fault) try(t *testing.T, sound, source string) {
	check(testkit.CopySource(root, source, testkit.Bugs[f.bug]))
	faulty := buildProgram(t, testkit.Bugs[f.bug])
	a, b := f.record(t, sound), filepath.Join(t.TempDir(), "late.rep")
	if f.joinAt > 0 {
		exits(t, []int{0}, faulty, "rerecord", joinLate(t, a, f.joinAt), "-o", b)
	} else {
		b = f.record(t, faulty)
	}
	r := find(t, a, b, why.Options{A: why.BuildSpec{Source: root}, B: why.BuildSpec{Source: source}})
	t.Log(textOf(r))
	equal(t, "kind", r.Kind, f.kind)
	equal(t, "problems", r.Problems, nil)
	contains(t, textOf(r), f.says...)
	if f.file != "" {
		equal(t, "the rank of the line", rankOf(r, f.file, lineOf(t, filepath.Join(source, f.file), f.line)), 1)
	}
	confirmable := []why.Kind{why.Code, why.Nondeterministic, why.Leftover, why.Crash}
	equal(t, "confirmed", len(r.Lines) > 0 && r.Lines[0].Confirmed, slices.Contains(confirmable, f.kind))
	binaries := why.Options{A: why.BuildSpec{Engine: []string{sound}}, B: why.BuildSpec{Engine: []string{faulty}}}
	r = find(t, a, b, binaries)
	equal(t, "kind from the binaries", r.Kind, f.kind)
	if f.audit != "" {
		contains(t, exits(t, []int{1}, faulty, "audit", b), f.audit)
	}
}

func (f fault) record(t *testing.T, program string) string {
	args := strings.Fields(f.scene)
	if strings.HasSuffix(args[0], ".yaml") {
		args[0] = must(filepath.Abs(args[0]))
	}
	if args[len(args)-1] == "--game" {
		args = append(args, t.TempDir())
		check(testkit.UnevenGame(root, args[len(args)-1]))
	}
	path := filepath.Join(t.TempDir(), "match.rep")
	exits(t, []int{0, 1}, slices.Concat([]string{program, "record"}, args, []string{"-o", path})...)
	return path
}

// joinLate returns the part of a sound recording from a tick on.
func joinLate(t *testing.T, path string, tick uint32) string {
	r := must(replay.Open(path))
	defer r.Close()
	p := replay.NewPlayhead(r.Stretches()[0], must(r.Start(kbot.Driver{})))
	check(p.Seek(t.Context(), tick))
	late := filepath.Join(t.TempDir(), "joined.rep")
	file := must(rerun.Record(t.Context(), r.Header(), p, r.Last(), func() error { return p.Step(t.Context()) }))
	check(os.WriteFile(late, file, 0o600))
	return late
}

// TestPlatforms has one source give two results, since an int has 32 bits on 386.
func TestPlatforms(t *testing.T) {
	long(t)
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("it runs a build for 386")
	}
	g := newGame(t)
	g.edit("s.Age / 5", "int32(int(s.Age) * 1_000_000_000 / 2_000_000_000)")
	g.build()
	o := g.options("")
	o.B.Env = []string{"GOARCH=386"}
	r := find(t, g.record(), "", o)
	g.confirms(r, why.Platform, "1_000_000_000")
}
