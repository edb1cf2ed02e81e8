package gate_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/kbot-replay/kbot-replay/replay/gate"
)

// annotation is a workflow command, as the runner of GitHub Actions reads it.
type annotation struct{ level, file, title, message string }

func annotationsOf(t *testing.T, results gate.Results) (all []annotation) {
	var text strings.Builder
	ok(t, results.WriteAnnotations(&text))
	command := regexp.MustCompile(`^::(\w+) (?:file=([^,]*),)?(?:line=\d+,)?title=([^,:]*)::(.*)\n$`)
	unescape := strings.NewReplacer("%0D", "\r", "%0A", "\n", "%25", "%").Replace
	for line := range strings.Lines(text.String()) {
		parts := command.FindStringSubmatch(line)
		if parts == nil {
			t.Fatalf("%q is not an annotation", line)
		}
		all = append(all, annotation{parts[1], parts[2], parts[3], unescape(parts[4])})
	}
	return all
}

func TestTheTenMostImportantProblemsAreAnnotated(t *testing.T) {
	var results gate.Results
	for _, path := range strings.Fields("u1 u2 u3 u4 u5 u6 u7") {
		results = append(results, &gate.Result{Path: path, Outcome: gate.Errored, Error: "not a replay"})
	}
	results = append(results, diverged("alone", 5, "unit.x"))
	for i := range 2 {
		results = append(results, diverged(fmt.Sprint("pair", i), 5, "side.shots"))
	}
	for i := range 3 {
		results = append(results, diverged(fmt.Sprint("trio", i), 5, "unit.health"))
	}
	describe := func() string {
		var parts []string
		for _, a := range annotationsOf(t, results) {
			if a.level == "error" {
				parts = append(parts, a.file)
			} else {
				parts = append(parts, a.level+": "+a.title)
			}
		}
		return strings.Join(parts, " ")
	}
	if diff := cmp.Diff("trio0 pair0 alone u1 u2 u3 u4 u5 u6 u7", describe()); diff != "" {
		t.Errorf("ten problems (-want +got):\n%s", diff)
	}
	results = append(results, diverged("last", 5, "world.wind"), diverged("very last", 5, "feature.metal"))
	want := "trio0 pair0 alone last very last u1 u2 u3 u4 u5 warning: 2 more problems"
	if diff := cmp.Diff(want, describe()); diff != "" {
		t.Errorf("twelve problems (-want +got):\n%s", diff)
	}

	var summary strings.Builder
	ok(t, results.WriteSummary(&summary))
	if got := strings.Count(summary.String(), "<pre>"); got != 12 {
		t.Errorf("the summary has %d problems; want all 12", got)
	}
}

func TestAnAnnotationIsCutToFit(t *testing.T) {
	const limit, headline = 4096, "\na: 0 ticks checked"
	const notice = "\n... cut to fit; the job's summary and the step's log have more."
	room := limit - len(notice)
	line := strings.Repeat("x", 99) + "\n"
	for name, c := range map[string]struct{ text, want string }{
		"escapes do not count": {
			strings.Repeat("%", limit-len(headline)), strings.Repeat("%", limit-len(headline)) + headline,
		},
		"one too many":        {strings.Repeat("%", limit-len(headline)+1), strings.Repeat("%", room) + notice},
		"whole lines":         {strings.Repeat(line, 50), strings.Repeat(line, room/100) + notice[1:]},
		"one long line":       {"a\n" + strings.Repeat("é", limit), "a\n" + strings.Repeat("é", room-2) + notice},
		"surrogate pairs":     {strings.Repeat("𝄞", limit/2), strings.Repeat("𝄞", room/2) + notice},
		"pairs, after a byte": {"a" + strings.Repeat("𝄞", limit/2), "a" + strings.Repeat("𝄞", (room-1)/2) + notice},
	} {
		got := annotationsOf(t, gate.Results{{Path: "a", Outcome: gate.Errored, Error: c.text}})[0].message
		if length := len(utf16.Encode([]rune(got))); got != c.want || length > limit || !utf8.ValidString(got) {
			t.Errorf("%s: got %d code units that end in %q", name, length, got[len(got)-100:])
		}
	}
}
