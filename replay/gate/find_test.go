package gate_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kbot-replay/kbot-replay/replay/gate"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
)

const (
	tank  = "ticks: 5\nunits: [{type: jackal, at: [200, 200]}]\n"
	unmet = "[{by: 5, units: 1, near: [900, 900], within: 1}]\n"
	test  = tank + "expect: " + unmet
)

func write(t *testing.T, path, text string) {
	t.Helper()
	ok(t, os.MkdirAll(filepath.Dir(path), 0o700))
	ok(t, os.WriteFile(path, []byte(text), 0o600))
}

func asUTF16(ascii string) string { return strings.Join(strings.Split(ascii, ""), "\x00") + "\x00" }

func indent(text string) string { return "  " + strings.ReplaceAll(text, "\n", "\n  ") }

func TestNoScenarioDropsOutOfAGate(t *testing.T) {
	for name, c := range map[string]struct {
		text string
		want gate.Outcome
	}{
		"as it should be":     {test, gate.Unmet},
		"byte order mark":     {"\ufeff" + test, gate.Unmet},
		"UTF-16":              {"\xff\xfe" + asUTF16(test), gate.Unmet},
		"all indented":        {indent(test), gate.Unmet},
		"merged":              {tank + "<<: {expect: " + strings.TrimSpace(unmet) + "}", gate.Unmet},
		"UTF-16 with no mark": {asUTF16(test), gate.Errored},
		"expects":             {tank + "expects: " + unmet, gate.Errored},
		"Expect":              {tank + "Expect: " + unmet, gate.Errored},
		"another word":        {tank + "assert: " + unmet, gate.Errored},
		"all in capitals":     {strings.ToUpper(test), gate.Errored},
		"all misspelt":        {"tick: 5\nunit: []\nasserts: " + unmet, gate.Errored},
		"only expectations":   {"expectations: " + unmet, gate.Errored},
		"expect indented":     {tank + "map:\n  expect: " + unmet, gate.Errored},
		"expect in a comment": {tank + "# expect: " + unmet, gate.Errored},
		"expect empty":        {tank + "expect:\n", gate.Errored},
		"no expect":           {tank, gate.Errored},
		"under another key":   {"scenario:\n" + indent(test), gate.Errored},
		"in a list":           {"-\n" + indent(test), gate.Errored},
		"second document":     {"title: mine\n---\n" + test, gate.Errored},
		"not YAML":            {"title: [mine\n", gate.Errored},
		"no keys":             {"ticks:5 expect:all", gate.Errored},
		"all in a comment":    {"# ticks: 5\n", gate.Errored},
		"empty":               {"", gate.Errored},
		"too large":           {"title: mine\n" + strings.Repeat("\n", scenario.MaxFileBytes) + test, gate.Errored},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			write(t, filepath.Join(dir, "test.YML"), c.text)
			files, _, err := gate.FindTests([]string{dir})
			ok(t, err)
			g := gate.Gate{Driver: kbot.Driver{}}
			if result := g.Run(t.Context(), files, nil)[0]; result.Outcome != c.want {
				t.Errorf("got %s (%s), want %s", result.Outcome, result.Error, c.want)
			}
		})
	}
}

func TestOtherYAMLIsPassedOverByName(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "a.rep", "")
	write(t, "cluster.yaml",
		"---\napiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec: {}\n---\nkind: Secret\ndata: {}\n---\n")
	write(t, "playbook.yml", "- hosts: all\n  tasks: [{expect: {command: passwd}}]\n")
	write(t, "workflow.yml", "name: CI\non: push\nenv: {}\njobs: {soak: {strategy: {matrix: {seed: [1, 2]}}}}\n")
	files, passedOver, err := gate.FindTests([]string{"."})
	ok(t, err)
	wantPaths(t, files, "a.rep")
	wantPaths(t, passedOver, "cluster.yaml playbook.yml workflow.yml")
}

func TestLinksAreFollowed(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "gate/a.REP", "")
	write(t, "elsewhere/b.rep", "")
	for link, target := range map[string]string{
		"gate/more": "../elsewhere", "gate/broken": "../unmounted", "gate/self": ".", "elsewhere/back": "../gate",
	} {
		if err := os.Symlink(target, link); err != nil {
			t.Skip("this system makes no links:", err)
		}
	}
	files, loops, err := gate.Find([]string{"gate"})
	ok(t, err)
	wantPaths(t, files, "gate/a.REP gate/broken gate/more/b.rep")
	wantPaths(t, loops, "gate/more/back gate/self")
}

func TestAFolderThatCannotBeReadIsAnError(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "a.rep", "")
	ok(t, os.Mkdir("locked", 0))
	if _, err := os.ReadDir("locked"); err == nil {
		t.Skip("this user can read any folder")
	}
	if _, _, err := gate.Find([]string{"."}); err == nil || !strings.Contains(err.Error(), "locked") {
		t.Errorf("got the error %v, want one that names the folder", err)
	}
}

func wantPaths(t *testing.T, got []string, want string) {
	t.Helper()
	if diff := cmp.Diff(want, filepath.ToSlash(strings.Join(got, " "))); diff != "" {
		t.Errorf("paths (-want +got):\n%s", diff)
	}
}
