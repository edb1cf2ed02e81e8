package desync_test

import (
	"bytes"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

const (
	bigBattle = "battle --units 400 --ticks 250"
	skirmish  = "skirmish --ticks 5000"
	showcase  = "showcase --ticks 200"
)

// bugCase is a planted bug, and a match in which it fires.
type bugCase struct {
	bug, scene string
	joinAt     uint32 // if not 0, the build with the bug joins the match at that tick

	says     []string // from the files alone
	withBoth []string // when each build runs its side
}

var bugCases = []bugCase{
	{bug: "maporder", scene: bigBattle},
	{bug: "deathorder", scene: bigBattle},
	{bug: "race", scene: bigBattle},
	{bug: "sort", scene: showcase, says: []string{"target"}, withBoth: []string{"It arose in phase targeting."}},
	{bug: "stale", scene: "reclaim.yaml"},
	{bug: "unsaved", scene: bigBattle, joinAt: 50, says: []string{"windDeadline"}},
	{bug: "uninit", scene: showcase},
	{bug: "leftover", scene: showcase, says: []string{"windHeading"}},
	{bug: "memo", scene: showcase},
	{bug: "query", scene: skirmish},
	{bug: "botrng", scene: "skirmish --ticks 600"},
	{
		bug: "falselead", scene: bigBattle,
		says:     []string{"the order is unknown"},
		withBoth: []string{"It arose in phase targeting.", "in phase targeting, a made"},
	},
	{bug: "float", scene: bigBattle, says: []string{"among them"}, withBoth: []string{"400 units: z by -6 or 6"}},
	{
		bug: "offbyone", scene: bigBattle,
		says:     []string{"among them", "--engine-b BUILD_B"},
		withBoth: []string{"It arose in phase movement.", "400 units: z by -1 or 1, speed by 1", "shrink"},
	},
	{
		bug: "damage", scene: bigBattle,
		says:     []string{"6 units: health by -1"},
		withBoth: []string{"It arose in phase projectiles.", "only a: ", " for 8", "only b: ", " for 9"},
	},
	{bug: "sleep", scene: bigBattle, says: []string{"wake"}, withBoth: []string{"It arose in phase scripts."}},
	{
		bug: "loader", scene: bigBattle + " --game",
		says: []string{"compiled the game's files differently", "weapon repeater: reload 12, 13"},
	},
	{
		bug: "orderseq", scene: showcase,
		says:     []string{"b does not follow from its own orders of tick 1", "last to first"},
		withBoth: []string{"It arose in phase orders."},
	},
	{
		bug: "orderlate", scene: skirmish,
		withBoth: []string{"The phases run in another order", "b runs upkeep, targeting, weapons, orders"},
	},
	{
		bug: "orderrec", scene: showcase,
		says: []string{"b does not follow from its own orders of tick 1", "b's orders of tick 1"},
	},
	{bug: "rules2", scene: bigBattle, says: []string{fmt.Sprintf("rules revisions %d and %d", sim.Rules, sim.Rules+1)}},
}

// TestBugs plants each bug in the source, and diffs two default recordings. It holds the
// report to the complete difference, from the same two runs with every state stored.
func TestBugs(t *testing.T) {
	t.Parallel()
	equal(t, "cases", len(bugCases), len(testkit.Bugs)-1) // "crash" leaves no state to compare
	long(t)
	for _, c := range bugCases {
		t.Run(c.bug, func(t *testing.T) {
			t.Parallel()
			c.run(t)
		})
	}
}

func (c bugCase) run(t *testing.T) {
	program, err := testkit.BuildWithBug(t.Context(), "../..", t.TempDir(), testkit.Bugs[c.bug])
	if err != nil {
		t.Fatal(err)
	}
	fullA := c.record(t, build(t, "sound"))
	var fullB string
	if c.joinAt > 0 {
		fullB = rerecordOn(t, program, transcribe(t, fullA, c.joinAt, replay.EvidenceFull))
	} else {
		fullB = c.record(t, program)
	}
	truth := diff(t, fullA, fullB)
	if truth.Result != desync.Diverged {
		t.Fatalf("the bug never fired:\n%s", textOf(truth))
	}
	a, b := transcribe(t, fullA, 0, replay.EvidenceFields), transcribe(t, fullB, c.joinAt, replay.EvidenceFields)
	r := diff(t, a, b)
	t.Logf("from the files alone:\n%s", textOf(r))
	equal(t, "tick", r.Tick, truth.Tick)
	holdTo(t, r, fullA, fullB)
	if len(r.Owners)+len(r.SomeOwners)+r.Compiled == 0 && c.bug != "orderrec" { // there the states agree
		t.Error("the report names neither an owner nor a definition")
	}
	fitsAScreen(t, textOf(r))
	contains(t, textOf(r), c.says...)

	both := must(desync.Diff(t.Context(), a, b, desync.Options{Driver: stock, EngineB: []string{program}}))
	t.Logf("with both builds:\n%s", textOf(both))
	survivesJSON(t, both)
	holdTo(t, both, fullA, fullB)
	fitsAScreen(t, textOf(both))
	contains(t, textOf(both), c.withBoth...)
	fitsAScreen(t, run(t, 1, build(t, "sound"), "diff", b, a))
}

func (c bugCase) record(t *testing.T, program string) string {
	args := strings.Fields(c.scene)
	if strings.HasSuffix(args[0], ".yaml") {
		args[0] = must(filepath.Abs(filepath.Join("testdata", args[0])))
	}
	if args[len(args)-1] == "--game" {
		args = append(args, t.TempDir())
		check(testkit.UnevenGame("../..", args[len(args)-1]))
	}
	cmd := exec.CommandContext(t.Context(), program,
		slices.Concat([]string{"record"}, args, []string{"--evidence", "full", "-o", "match.rep"})...)
	cmd.Dir = t.TempDir()
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return filepath.Join(cmd.Dir, "match.rep")
}

// transcribe writes a recording with full evidence again, from a tick on. It runs nothing,
// so the copy is of the same run even if the build does not repeat itself.
func transcribe(t *testing.T, path string, from uint32, evidence replay.Evidence) string {
	r := open(t, path)
	header, s := *r.Header(), r.Stretches()[0]
	header.Evidence = evidence
	var file bytes.Buffer
	recorder := must(replay.NewRecorder(&file, &header, from, must(s.State(from))))
	for tick := from + 1; tick <= s.Last(); tick++ {
		check(recorder.Record(must(s.Orders(tick)), must(s.State(tick))))
	}
	check(recorder.Finish(must(s.State(s.Last()))))
	return save(t, file.Bytes())
}

func fitsAScreen(t *testing.T, text string) {
	t.Helper()
	if lines := strings.Count(text, "\n"); lines > 40 {
		t.Errorf("the report has %d lines:\n%s", lines, text)
	}
}

// holdTo checks a report against the states that two files with full evidence store.
func holdTo(t *testing.T, r *desync.Report, fullA, fullB string) {
	t.Helper()
	stateOf := func(path string) state.Snapshot { return must(open(t, path).Stretches()[0].State(*r.Tick)) }
	checkFinding(t, &r.Finding, stateOf(fullA), stateOf(fullB))
}

// checkFinding fails if a finding says anything that is not so of two states of the
// simulation, or leaves out an owner when there are few.
func checkFinding(t *testing.T, f *desync.Finding, a, b state.Snapshot) {
	t.Helper()
	var rows, owners, values []string
	for c := range state.Diff(a, b) {
		rows = append(rows, state.Path{Table: c.Path.Table, ID: c.Path.ID}.String())
		owners = append(owners, ownerOf(c.Path))
		values = append(values, fmt.Sprintf("%s %d %d", c.Path, c.A, c.B))
	}
	rows, owners = slices.Compact(rows), slices.Compact(sorted(owners))
	if len(f.Rows) > 0 || len(rows) <= 4 {
		equal(t, "rows", sorted(f.Rows), sorted(rows))
	}
	if f.Owners != nil || len(owners) <= 12 {
		equal(t, "owners", sorted(f.Owners), owners)
	}
	for _, owner := range f.SomeOwners {
		if !slices.Contains(owners, owner) {
			t.Errorf("%s does not differ", owner)
		}
	}
	if f.OwnersAbout > 4*len(owners) || f.Owners == nil && 4*f.OwnersAbout < len(owners) {
		t.Errorf("about %d owners differ; want %d", f.OwnersAbout, len(owners))
	}
	// An owner with any value has all of them. The fields of a row that one side lacks are extra.
	got := slices.DeleteFunc(changes(f.Changes), func(line string) bool { return strings.Contains(line, "null") })
	valued := func(line string) bool {
		owner := ownerOf(path(strings.Fields(line)[0]))
		isOwners := func(c desync.Change) bool { return ownerOf(path(c.Path)) == owner }
		return f.Exact || slices.ContainsFunc(f.Changes, isOwners)
	}
	equal(t, "values", sorted(got), sorted(slices.DeleteFunc(values, func(line string) bool { return !valued(line) })))
}

func ownerOf(p state.Path) string {
	if _, child := p.ID.Slot(); child {
		p.Table = "unit"
	}
	return state.Path{Table: p.Table, ID: state.RootID(p.ID.Root())}.String()
}

func sorted(list []string) []string { return slices.Sorted(slices.Values(list)) }
