package gate_test

import (
	"encoding/xml"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/gate"
)

func diverged(path string, tick uint32, fields string) *gate.Result {
	report := &desync.Report{Result: desync.Diverged, Tick: &tick}
	report.Fields = strings.Fields(fields)
	return &gate.Result{Path: path, Outcome: gate.Diverged, Tick: &tick, TicksChecked: int64(tick), Report: report}
}

func crashed(path string, tick uint32, line int) *gate.Result {
	crash := &replay.Crash{Tick: tick, Phase: "death", Message: path, Calls: []replay.Call{{File: "a.go", Line: line}}}
	return &gate.Result{Path: path, Outcome: gate.Crashed, Tick: &tick, TicksChecked: int64(tick), Crash: crash}
}

func TestGroups(t *testing.T) {
	flaky := diverged("flaky", 1, "unit.health")
	flaky.Rerun = gate.RerunPasses
	groups := gate.Results{
		diverged("kill", 70, "side.losses unit.health unit.kills unit.x thread.cells0"),
		diverged("hit", 50, "unit.health"),
		flaky,
		diverged("hit and flinch", 9, "unit.health thread.cells1"),
		diverged("north", 3, "unit.z unit.speed unit.velZ"),
		diverged("east", 2, "unit.x unit.speed unit.velX"),
		{Path: "fine", Outcome: gate.Same},
		{Path: "missing", Outcome: gate.Errored},
		crashed("late crash", 9, 41),
		crashed("early crash", 8, 41),
		crashed("other crash", 8, 42),
		diverged("hashes", 5, ""),
	}.Groups()
	var got []string
	for _, g := range groups {
		got = append(got, strings.Join(g.Files, ", ")+" | "+g.Smallest+" | "+g.Title())
	}
	want := []string{
		"flaky, hit, hit and flinch, kill | hit and flinch | 4 files with a first difference in unit.health",
		"early crash, late crash | early crash | 2 files with a crash at a.go:41, in phase death",
		"east, north | east | 2 files with a first difference in unit.x, unit.speed, unit.velX, unit.z, unit.velZ",
		"other crash | other crash | 1 file with a crash at a.go:42, in phase death",
		"hashes | hashes | 1 file with a first difference that cannot be named; the causes may be several",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("groups (-want +got):\n%s", diff)
	}
}

func TestNamesStayText(t *testing.T) {
	const name = "a,b:%0A\n::add-mask::x</pre><img src=x>&]]>\x01.rep"
	results := gate.Results{diverged(name, 5, "<b>"), {Path: name, Outcome: gate.Errored, Error: name}}
	var annotations, summary, junit strings.Builder
	ok(t, results.WriteAnnotations(&annotations))
	ok(t, results.WriteSummary(&summary))
	ok(t, results.WriteJUnit(&junit))

	const start = "::error file=a%2Cb%3A%250A%0A%3A%3Aadd-mask%3A%3Ax</pre>"
	lines := slices.Collect(strings.Lines(annotations.String()))
	if len(lines) != 2 || !strings.HasPrefix(lines[0], start) || !strings.HasPrefix(lines[1], start) {
		t.Errorf("want two lines that start with %q; got:\n%s", start, &annotations)
	}
	tags := strings.Join(regexp.MustCompile(`<[^>]*>`).FindAllString(summary.String(), -1), "")
	if want := strings.Repeat("<pre><b></b></pre>", 2); tags != want {
		t.Errorf("the summary has the tags %s; want %s", tags, want)
	}
	var parsed struct {
		Errors []string `xml:"testsuite>testcase>error"`
	}
	ok(t, xml.Unmarshal([]byte(junit.String()), &parsed))
	if len(parsed.Errors) != 1 || !strings.Contains(parsed.Errors[0], "\n::add-mask::x</pre><img src=x>&]]>") {
		t.Errorf("want the reason in the body; got %q", parsed.Errors)
	}
}
