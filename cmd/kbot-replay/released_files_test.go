package main

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kbot-replay/kbot-replay/replay"
)

// releasedFiles holds what a release recorded. Its README says how each file was made.
const releasedFiles = "../../testdata/released/66f3e87"

// twins describes a folder that has a match at each level of evidence, and a diverged twin of each.
type twins struct {
	folder string
	engine func(*testing.T) string // its command line; nil for our own game
	ticks  uint32
	tick   uint32 // the first at which a twin differs
	field  string // that differs at that tick
}

// fileReport has the keys of the reports of info, verify and diff that these tests read.
type fileReport struct {
	Complete     bool
	Evidence     string
	Result       string
	Tick         uint32
	TicksChecked uint32
	Fields       []string
	Files        []fileReport
}

func TestReleasedFiles(t *testing.T) {
	t.Parallel()
	for _, game := range []twins{
		{folder: "match", ticks: 60, tick: 45, field: "unit.health"},
		{folder: "format1", ticks: 60, tick: 45, field: "unit.health"},
		{folder: "adapt", engine: beesEngine, ticks: 200, tick: 16, field: "Bees.rest"},
		{folder: "import", engine: shipsEngine, ticks: 60, tick: 30, field: "ships.hull"},
	} {
		t.Run(game.folder, func(t *testing.T) {
			t.Parallel()
			var engine []string
			if game.engine != nil {
				engine = []string{"--engine", game.engine(t)}
			}
			for _, level := range []string{"hash", "fields", "full"} {
				if testing.Short() && level != "fields" {
					continue
				}
				t.Run(level, func(t *testing.T) { game.check(t, level, engine) })
			}
		})
	}
}

func (g twins) check(t *testing.T, level string, engine []string) {
	file := filepath.Join(releasedFiles, g.folder, level+".rep")
	twin := filepath.Join(releasedFiles, g.folder, level+"-twin.rep")
	for _, path := range []string{file, twin} {
		info := reportOf(t, 0, "info", path)
		wantEqual(t, "whether it is whole", info.Complete, true)
		wantEqual(t, "evidence", info.Evidence, level)
	}

	verified := reportOf(t, 0, "verify", append(engine, file)...)
	wantEqual(t, "ticks checked", verified.TicksChecked, g.ticks)
	failed := reportOf(t, 1, "verify", append(engine, twin)...)
	wantEqual(t, "the tick at which the twin fails", failed.Files[0].Tick, g.tick)

	fresh := filepath.Join(t.TempDir(), "fresh.rep")
	reportOf(t, 0, "rerecord", append(engine, file, "--keep-rules", "-o", fresh)...)
	wantEqual(t, "against itself", reportOf(t, 0, "diff", file, file).Result, "same")
	wantEqual(t, "against a fresh recording", reportOf(t, 0, "diff", file, fresh).Result, "same")

	for _, sound := range []string{file, fresh} {
		report := reportOf(t, 1, "diff", sound, twin)
		wantEqual(t, "against the twin", report.Result, "diverged")
		wantEqual(t, "the first tick", report.Tick, g.tick)
		if level != "hash" { // a hash names no field
			wantEqual(t, "the fields", report.Fields, []string{g.field})
		}
	}
}

func TestReleasedImportsMatchTheirDump(t *testing.T) {
	t.Parallel()
	folder := filepath.Join(releasedFiles, "import")
	for _, level := range []string{"hash", "fields", "full"} {
		fresh := filepath.Join(t.TempDir(), "fresh.rep")
		reportOf(t, 0, "import", filepath.Join(folder, "ships.jsonl"),
			"--setup", "setup", "--orders", "inputs", "--evidence", level, "-o", fresh)
		wantEqual(t, level, reportOf(t, 0, "diff", filepath.Join(folder, level+".rep"), fresh).Result, "same")
		wantEqual(t, level, reportOf(t, 1, "diff", filepath.Join(folder, level+"-twin.rep"), fresh).Tick, 30)
	}
}

func TestReleasedFilesWithRarerChunks(t *testing.T) {
	t.Parallel()
	path := func(name string) string { return filepath.Join(releasedFiles, name+".rep") }
	open := func(name string) *replay.Reader {
		r, err := replay.Open(path(name))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { r.Close() })
		wantEqual(t, "the damage of "+name, r.Damage(), nil)
		return r
	}

	if summary, err := open("refusals").Summary(); err != nil || summary == nil || len(summary.Rejected) == 0 {
		t.Errorf("got the summary %v and the error %v, want rejected orders", summary, err)
	}

	wantEqual(t, "players", open("live/host").Players(), []replay.Player{{Name: "Ada"}})
	wantEqual(t, "the host's ticks", reportOf(t, 0, "verify", path("live/host")).TicksChecked, 90)

	wantEqual(t, "the client's stretches", len(open("live/client").Stretches()), 2)
	wantEqual(t, "the client's desync", reportOf(t, 1, "verify", path("live/client")).Files[0].Tick, 43)
	desync := reportOf(t, 1, "diff", path("live/host"), path("live/client"))
	wantEqual(t, "the tick of the desync", desync.Tick, 43)
	wantEqual(t, "its fields", desync.Fields, []string{"unit.health"})

	wantEqual(t, "the late start", open("live/late").Stretches()[0].First(), 10)
	wantEqual(t, "the late joiner's ticks", reportOf(t, 0, "verify", path("live/late")).TicksChecked, 15+25)
	wantEqual(t, "it against the twin", reportOf(t, 1, "diff", path("live/late"), path("match/fields-twin")).Tick, 45)

	wantEqual(t, "the tick of the crash", open("live/crash").Crash().Tick, 40)
	wantEqual(t, "the ticks before it", reportOf(t, 0, "verify", path("live/crash")).TicksChecked, 39)
}

func beesEngine(t *testing.T) string {
	if testing.Short() {
		t.Skip("needs the compiler; make test-all runs it")
	}
	program := filepath.Join(t.TempDir(), "bees.exe")
	build := exec.CommandContext(t.Context(), "go", "build", "-o", program, "../../testdata/games/bees")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return "'" + program + "'"
}

func shipsEngine(t *testing.T) string {
	if testing.Short() {
		t.Skip("needs node; make test-all runs it")
	}
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip("the game in JavaScript needs Node")
	}
	return "node ../../testdata/games/ships.js"
}

// reportOf runs a command with --json, and wants an exit code of it.
func reportOf(t *testing.T, code int, command string, args ...string) (report fileReport) {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), "kbot-replay", slices.Concat([]string{command, "--json"}, args)...)
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if cmd.ProcessState.ExitCode() != code {
		t.Fatalf("%s: %v; want exit code %d\n%s%s", cmd, err, code, output, &stderr)
	}
	if err := json.Unmarshal(output, &report); err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
	return report
}

func wantEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
