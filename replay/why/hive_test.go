package why_test

// These tests plant faults in testdata/hive, a game on package adapt with a dependency.

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"

	"github.com/kbot-replay/kbot-replay/replay/why"
)

const dice = "dice/dice.go"

func newHive(t *testing.T) *game {
	long(t)
	return copyGame(t, "hive", "hive.go")
}

func TestSourcesOfNondeterminism(t *testing.T) {
	g := newHive(t)
	for _, c := range []struct{ fault, line, file string }{
		{"delete", "range cells", ""},
		{"keys", "maps.Values", ""},
		{"generic", "range m {", ""},
		{"clock", "Nanosecond", ""},
		{"seconds", "Unix()", ""},
		{"random", "rand.Intn", ""},
		{"select", "select {", ""},
		{"channel", "go func", ""},
		{"setup", "range set", dice}, // long before the bad tick, in a field that is not recorded
	} {
		t.Run(c.fault, func(t *testing.T) {
			g := g.in(t, cmp.Or(c.file, g.file))
			a, b := g.recordTwo("FAULT=" + c.fault)
			g.confirms(find(t, a, b, g.options(c.fault)), why.Nondeterministic, c.line)
		})
	}
	t.Run("stall", func(t *testing.T) { // which no trial repeats
		r := find(t, g.record("FAULT=stall"), g.record("FAULT=stall", "STALL=1"), g.options("stall"))
		g.in(t, g.file).confirms(r, why.Nondeterministic, "time.Since(began)")
	})
}

func TestWhatOutlivesAMatchOrASave(t *testing.T) {
	g := newHive(t)
	for _, c := range []struct {
		fault, recorder string
		kind            why.Kind
		line, file      string
	}{
		{"ids", "WARM=700", why.Leftover, "var rolls", dice},
		{"cache", "WARM=700", why.Leftover, "seen   =", ""},
		{"skipped", "RELOAD=593", why.HiddenState, "grudge int", ""},
		{"closure", "RELOAD=593", why.HiddenState, "bonus  func", ""},
		{"global", "RELOAD=593", why.HiddenState, "chores int", ""},
		{"order", "RELOAD=100", why.HiddenState, "Queue     []int", ""},
		{"vector", "RELOAD=605", why.HiddenState, "At, drift", ""},
	} {
		t.Run(c.fault, func(t *testing.T) {
			g := g.in(t, cmp.Or(c.file, g.file))
			r := find(t, g.record("FAULT="+c.fault), g.record("FAULT="+c.fault, c.recorder), g.options(c.fault))
			g.confirms(r, c.kind, c.line)
		})
	}
}

func TestARecorderThatWrites(t *testing.T) {
	g := newHive(t)
	a := g.record()
	r := find(t, a, g.record("DRAW=50"), g.options(""))
	g.confirms(r, why.OutsideWriter)
	equal(t, "the rank of the line", g.rankOf(r, "Honey = 99"), 1)

	other := newHive(t) // whose source is not given
	other.edit("h.Wax *= 2", "h.Wax *= 3")
	other.build()
	g.confirms(find(t, a, other.record(), g.options("")), why.Unknown)
}

// harmless are edits that change no result.
var harmless = []string{
	"share", "portion", "harvest()", "gather()", "visits++", "visits += 2", "total += weight", "total = weight + total",
}

func TestEditsAmongHarmlessOnes(t *testing.T) {
	sound := newHive(t)
	g, a := newHive(t), sound.record("FAULT=skipped") // a lossy save must not take the blame
	for name, c := range map[string]struct{ edits, lines []string }{
		"a constant":    {[]string{"ration  = 3", "ration  = 4"}, []string{"ration  = 4"}},
		"a table":       {[]string{"\t5,\n", "\t6,\n"}, []string{"\t6,"}},
		"a new name":    {[]string{"+ yields", "- yields"}, []string{"- yields"}},
		"two edits":     {[]string{"ID > 3", "ID > 4", "*= 2", "*= 3"}, []string{"ID > 4", "*= 3"}},
		"a missing one": {[]string{"h.Wax *= 2", "// gone"}, []string{"// gone"}},
		"a hunk": {
			[]string{"h.Wax *= 2", "h.Wax *= 2\nvisits--\nh.Wax++\nseen[0] = true"}, []string{"h.Wax++\nseen"},
		},
		"a helper with a result": {
			[]string{
				"total := 0\n", "total := weigh()\nh.Wax += total\nh.later()\n}\n\nfunc weigh() int {\ntotal := 1\n",
				"h.Wax += total\n", "return total\n}\n\nfunc (h *Hive) later() {\n",
			},
			[]string{"total := 1"},
		},
		"a helper": {
			[]string{"h.Wax -= len(h.Bees)\n}", "tax(h)\n}\n\nfunc tax(of *Hive) {\nof.Wax += len(of.Bees)\n}"},
			[]string{"of.Wax +="},
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := g.in(t, g.file)
			g.write(g.file, sound.read(g.file))
			g.edit(c.edits...)
			g.edit(harmless...)
			g.build()
			o := g.options("skipped")
			o.A.Source = sound.dir
			g.confirms(find(t, a, g.record("FAULT=skipped"), o), why.Code, c.lines...)
		})
	}
}

func TestWithoutTimeForExperimentsEveryLineIsALead(t *testing.T) {
	sound, g := newHive(t), newHive(t)
	g.edit("ID > 3", "ID > 4")
	o := g.options("")
	o.A.Source, o.Budget = sound.dir, time.Nanosecond
	r := find(t, sound.record(), "", o)
	g.confirms(r, why.Code)
	equal(t, "the rank of the line", g.rankOf(r, "ID > 4"), 1)
	contains(t, textOf(r), "Leads, which no experiment has confirmed:", "--budget sets that limit")
}

func TestOtherPlatforms(t *testing.T) {
	needFMA(t)
	g := newHive(t)
	t.Run("fusions on side a", func(t *testing.T) {
		o := g.options("blend")
		o.A.Env = append(o.A.Env, "GOAMD64=v3")
		t.Setenv("GOAMD64", "v3")
		fused := g.in(t, g.file)
		fused.build()
		t.Setenv("GOAMD64", "v1")
		r := find(t, fused.record("FAULT=blend"), "", o)
		t.Log(textOf(r))
		equal(t, "kind", r.Kind, why.Platform)
		contains(t, textOf(r), "dice.go:23 in example.com/dice", "a + float64((b-a)*t)", "float64(t*0.7) + t")
	})
	for fault, line := range map[string]string{"convert": "1e9", "math": "math.Exp"} {
		t.Run(fault, func(t *testing.T) {
			if _, err := exec.LookPath("qemu-aarch64"); err != nil || runtime.GOOS != "linux" {
				t.Skip("it runs a build for arm64")
			}
			o := g.options(fault)
			o.B.Env = append(o.B.Env, "GOARCH=arm64")
			g.in(t, g.file).confirms(find(t, g.record("FAULT="+fault), "", o), why.Platform, line)
		})
	}
}

// publish puts the game's copy of dice on a proxy in a folder, and has the game take it from there.
func (g *game) publish(proxy, version string) {
	dir := filepath.Join(proxy, "example.com", "dice", "@v")
	check(os.MkdirAll(dir, 0o700))
	archive := must(os.Create(filepath.Join(dir, version+".zip")))
	release := module.Version{Path: "example.com/dice", Version: version}
	check(zip.CreateFromDir(archive, release, filepath.Join(g.dir, "dice")))
	check(archive.Close())
	check(os.WriteFile(filepath.Join(dir, version+".mod"), []byte(g.read("dice/go.mod")), 0o600))
	check(os.WriteFile(filepath.Join(dir, version+".info"), []byte(`{"Version":"`+version+`"}`), 0o600))
	run(g.T, g.dir, "go", "mod", "edit", "-dropreplace=example.com/dice", "-require=example.com/dice@"+version)
	run(g.T, g.dir, "go", "mod", "download", "example.com/dice")
	g.build()
}

func TestDependencies(t *testing.T) {
	sound, g := newHive(t), newHive(t).in(t, dice)
	proxy, cache := t.TempDir(), strings.TrimSpace(run(t, root, "go", "env", "GOMODCACHE"))
	t.Setenv("GOPROXY", "file://"+filepath.ToSlash(proxy)+",file://"+filepath.ToSlash(cache)+"/cache/download")
	t.Setenv("GOSUMDB", "off")
	t.Setenv("GOFLAGS", "-modcacherw") // so that the folder can be removed
	t.Setenv("GOMODCACHE", t.TempDir())
	g.edit("seed*7 + 3", "seed*7 + 4")
	sound.publish(proxy, "v1.0.0")
	g.publish(proxy, "v1.0.1")
	a, b := sound.record(), g.record()
	for _, layout := range []struct {
		name    string
		command []string
	}{
		{"the module cache", []string{"go", "version"}},
		{"a workspace", []string{"go", "work", "init", "."}},
		{"vendor", []string{"go", "work", "vendor"}},
	} {
		t.Run(layout.name, func(t *testing.T) {
			run(t, g.dir, layout.command...)
			o, goMod := g.options(""), g.read("go.mod")
			o.A.Source = sound.dir
			r := find(t, a, b, o)
			g.in(t, dice).confirms(r, why.Code, "seed*7 + 4")
			contains(t, textOf(r), "dice.go:6 in example.com/dice  Roll", "from hive.go:")
			equal(t, "go.mod", g.read("go.mod"), goMod)
		})
	}
	run(t, sound.dir, "go", "mod", "verify")
}
