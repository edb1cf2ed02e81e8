package why_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit"
	"github.com/kbot-replay/kbot-replay/replay/why"
)

const antsSource = "testdata/ants/ants.c"

func needC(t *testing.T) {
	t.Helper()
	needCompiler(t)
	for _, program := range []string{"cc", "valgrind"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip("it needs", program)
		}
	}
	if exec.CommandContext(t.Context(), "setarch", "-R", "true").Run() != nil {
		t.Skip("address randomisation cannot be switched off here")
	}
}

// buildAnts compiles the game with some macros, given as "UNSET EDIT=2".
func buildAnts(t *testing.T, macros string, flags ...string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "ants")
	for macro := range strings.FieldsSeq(macros) {
		flags = append(flags, "-D"+macro)
	}
	run(t, ".", append([]string{"cc", "-g", "-w", "-pthread", "-o", program, antsSource}, flags...)...)
	return program
}

func recordAnts(t *testing.T, program, junk string) string {
	t.Helper()
	dump := filepath.Join(t.TempDir(), "dump.jsonl")
	run(t, ".", program, dump, junk)
	file := must(os.Create(dump + ".rep"))
	defer file.Close()
	text := bytes.NewReader(must(os.ReadFile(dump)))
	must(desync.Import(t.Context(), file, dump, text, desync.ImportOptions{OrdersKey: "orders"}))
	return file.Name()
}

func engines(a, b string) why.Options {
	return why.Options{A: why.BuildSpec{Engine: []string{a}}, B: why.BuildSpec{Engine: []string{b}}}
}

// confirmedText returns the text of the confirmed lines.
func confirmedText(r *why.Report) (text string) {
	for _, line := range r.Lines {
		if line.Confirmed {
			text += line.Text
		}
	}
	return text
}

func TestMemoryFaults(t *testing.T) {
	needC(t)
	t.Parallel()
	const theAnt = "struct ant *ant = get_memory(sizeof *ant); // the ant"
	for _, c := range []struct {
		name, macros, macrosB string // b has a's build if it has no macros of its own
		junkA, junkB          string
		kind                  why.Kind
		confirmed, says       string
	}{
		{"unset, beside harmless reads", "UNSET HARMLESS", "", "0", "7", why.Uninitialised, theAnt, "bad_tick"},
		{"neither file is reproduced", "UNSET", "", "5", "7", why.Uninitialised, theAnt, "gives another state"},
		{"only one value matters", "ONE_VALUE", "", "0", "3", why.Uninitialised, theAnt, "set to 0x03"},
		{"a fill acts earlier", "UNSET EARLY", "", "0", "7", why.Uninitialised, theAnt, "before the files part"},
		{"a second fault comes first", "UNSET LATENT=age", "", "0", "7", why.Uninitialised, "", "at tick 20 when"},
		{"a stale pointer", "STALE_POINTER", "", "0", "0", why.Uninitialised, theAnt, ""},
		{"b sets less", "UNSET SETS_LOAD", "UNSET", "7", "7", why.Uninitialised, theAnt, ""},
		{"use after free", "FREED", "", "0", "7", why.Uninitialised, "", "first->food += dead->load;"},
		{"the stack", "STACK", "", "0", "7", why.Uninitialised, "", "read_stack"},
		{"a pointer on the stack", "STACK_POINTER", "", "0", "0", why.Uninitialised, "", "read_stack"},
		{"a sort", "SORT", "", "0", "7", why.AddressOrder, "", "with each block mapped apart"},
		{"a sort and a second fault", "SORT LATENT=age", "", "0", "7", why.AddressOrder, "", ""},
		{"a sort and harmless reads", "SORT HARMLESS", "", "0", "7", why.AddressOrder, "", ""},
		{"a hash, or else the stack", "HASH HARMLESS", "", "0", "0", why.Nondeterministic, "", "depends on addresses"},
		{"a hash", "HASH", "", "0", "0", why.AddressOrder, "", "with random addresses"},
		{"the process id", "PID UNSET", "", "0", "0", why.Nondeterministic, "", ""},
		{"a thread with a clock", "THREAD LATENT=food", "", "0", "0", why.Nondeterministic, "", ""},
		{"an earlier match", "LEFTOVER LATENT=food", "", "0", "7", why.Leftover, "", "not shown to cause"},
		{"an edit and harmless reads", "EDIT=1 HARMLESS", "EDIT=2 HARMLESS", "0", "0", why.Code, "", ""},
		{"an edit and a second fault", "EDIT=1 UNSET", "EDIT=2 UNSET", "0", "0", why.Code, "", "not shown to cause"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			a := buildAnts(t, c.macros)
			b := a
			if c.macrosB != "" {
				b = buildAnts(t, c.macrosB)
			}
			r := find(t, recordAnts(t, a, c.junkA), recordAnts(t, b, c.junkB), engines(a, b))
			if r.Kind != c.kind || confirmedText(r) != c.confirmed {
				t.Errorf("want %s with the confirmed line %q, got:\n%s", c.kind, c.confirmed, textOf(r))
			}
			contains(t, textOf(r), c.says)
		})
	}
}

// wrap returns a shell script that runs a command line with the script's arguments.
func wrap(t *testing.T, line string) why.Options {
	script := filepath.Join(t.TempDir(), "start.sh")
	check(os.WriteFile(script, []byte(line+" \"$@\"\nexit $?\n"), 0o600))
	side := why.BuildSpec{Engine: []string{"sh", script}}
	return why.Options{A: side, B: side}
}

func TestMemoryFaultsBehindAWrapper(t *testing.T) {
	needC(t)
	t.Parallel()
	program := buildAnts(t, "UNSET")
	a, b := recordAnts(t, program, "0"), recordAnts(t, program, "7")
	r := find(t, a, b, wrap(t, program))
	equal(t, "kind", r.Kind, why.Uninitialised)
	equal(t, "file", r.Lines[0].File, antsSource)
	equal(t, "line", r.Lines[0].Line, lineOf(t, antsSource, "// the ant"))
	equal(t, "confirmed", r.Lines[0].Confirmed, true)

	alone := find(t, b, "", why.Options{B: wrap(t, program).B})
	equal(t, "the kind from one file", alone.Kind, why.Uninitialised)

	for line, says := range map[string]string{
		"env -i " + program:              "the variable MALLOC_PERTURB_ does not reach its process",
		buildAnts(t, "UNSET", "-static"): "it does not load glibc",
	} {
		r := find(t, a, b, wrap(t, line))
		equal(t, "kind", r.Kind, why.Unknown)
		contains(t, textOf(r), "was not tested for unset memory or address order: "+says)
	}
}

func TestAddressesThatCannotBeFixed(t *testing.T) {
	needC(t)
	t.Parallel()
	program := buildAnts(t, "HASH")
	randomised := wrap(t, `setarch "$(uname -m)" `+program) // without -R, it switches randomisation on again
	r := find(t, recordAnts(t, program, "0"), recordAnts(t, program, "0"), randomised)
	equal(t, "kind", r.Kind, why.Nondeterministic)
	contains(t, textOf(r), "Address randomisation cannot be switched off here")
}

func TestUnsetMemoryWithoutValgrind(t *testing.T) {
	needC(t)
	program := buildAnts(t, "UNSET")
	a, b := recordAnts(t, program, "0"), recordAnts(t, program, "7")
	t.Setenv("PATH", "")
	r := find(t, a, b, engines(program, program))
	equal(t, "kind", r.Kind, why.Uninitialised)
	equal(t, "lines", r.Lines, []why.Line{})
	contains(t, textOf(r), "Valgrind is not installed", "has not set yet, or has already freed")
}

// The guide's C is taken from its game. The commands under "Next:" must open that game in gdb.
func TestGuideForC(t *testing.T) {
	needC(t)
	t.Parallel()
	dir, tools, page := t.TempDir(), t.TempDir(), filepath.Join(root, "docs", "your-own-game.md")
	check(os.CopyFS(dir, os.DirFS(filepath.Join(root, "testdata", "games", "tanks"))))
	_, block, _ := strings.Cut(string(must(os.ReadFile(page))), "```c\n")
	block, _, _ = strings.Cut(block, "```")
	contains(t, string(must(os.ReadFile(filepath.Join(dir, "tanks.c")))), block)
	program := filepath.Join(tools, "kbot-replay")
	run(t, root, "go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", program, "./cmd/kbot-replay")
	testkit.GuideRunner{Language: "shell-session", Dir: dir, Program: program}.Check(t, page)
	run(t, dir, program, "engine", "check", "./tanks")

	if _, err := exec.LookPath("gdb"); err != nil {
		t.Skip("the rest needs gdb")
	}
	awkward := func(name string) string {
		path := filepath.Join(dir, "it's $(a) "+name)
		check(os.Rename(filepath.Join(dir, name), path))
		return path
	}
	tanks := awkward("tanks")
	commands := find(t, awkward("quiet.rep"), awkward("loud.rep"), engines(tanks, tanks)).Debugger.Commands()
	const typed = " -batch -nx -ex 'break step if tick == 38' -ex run -ex 'print *tanks[0]'"
	script := strings.Join(commands, " && ") + typed
	contains(t, run(t, dir, "env", "PATH="+tools+":"+os.Getenv("PATH"), "sh", "-c", script), "x = 58, speed = 2")
}
