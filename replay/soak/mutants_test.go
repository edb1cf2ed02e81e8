package soak_test

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/kbot-replay/kbot-replay/replay/engine"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit"
	"github.com/kbot-replay/kbot-replay/replay/soak"
)

// rarePaths pick out lines, by their file and text, that few ticks of a match run.
var rarePaths = []struct{ name, line string }{
	{"paralysis", `Stun`},
	{"transports", `^sim/(transport|cargo)\.go`},
	{"ballistic shots", `Gravity|Ballistic`},
	{"slopes", `(?i)slope|^sim/movement\.go.*Pitch`},
	{"stalled economies", `Debt|Overdue`},
}

const (
	eachRarePath = 2
	timeToFind   = 90 * time.Second
	timeIfUnseen = 30 * time.Second // for a mutant that the goldens miss, which may change nothing at all
)

// TestMutants has soak look for random one-line changes of the rules.
func TestMutants(t *testing.T) {
	count, _ := strconv.Atoi(os.Getenv("KBOT_MUTANTS"))
	if count == 0 || testing.Short() {
		t.Skip("it takes KBOT_MUTANTS, no -short, and about 40 seconds for each")
	}
	seed := must(strconv.ParseUint(cmp.Or(os.Getenv("KBOT_SEED"), "1"), 10, 64))
	hunt := &mutantHunt{t: t, dir: t.TempDir()}
	hunt.left = slices.DeleteFunc(must(testkit.Mutations(root, seed, "sim")), func(m testkit.Mutation) bool {
		return path.Dir(m.File) != "sim" && !strings.HasPrefix(m.File, "sim/internal/")
	})
	for _, rare := range rarePaths {
		hunt.until(min(hunt.seen+eachRarePath, count), rare.name, regexp.MustCompile(rare.line))
	}
	hunt.until(count, "any", regexp.MustCompile(""))
	t.Logf("found %d of the %d that the goldens detect, the slowest in %v; and %d of the %d that they miss",
		hunt.foundSeen, hunt.seen, hunt.slowest, hunt.foundUnseen, hunt.unseen)
	if hunt.foundSeen*10 < hunt.seen*9 {
		t.Error("want nine in ten")
	}
}

type mutantHunt struct {
	t    *testing.T
	dir  string
	left []testkit.Mutation

	seen, foundSeen     int // by the goldens
	unseen, foundUnseen int
	slowest             time.Duration
}

// until tries the mutations of some lines, until the goldens have detected so many in all.
func (h *mutantHunt) until(seen int, group string, lines *regexp.Regexp) {
	h.left = slices.DeleteFunc(h.left, func(m testkit.Mutation) bool {
		if h.seen >= seen {
			return false
		}
		text := must(os.ReadFile(filepath.Join(root, m.File)))
		if !lines.MatchString(m.File + string(bytes.Split(text, []byte("\n"))[m.Line-1])) {
			return false
		}
		mutated := m.Apply(text)
		edit := testkit.Edit{File: m.File, Old: string(text), New: string(mutated)}
		if program, err := testkit.BuildWithBug(h.t.Context(), root, h.dir, []testkit.Edit{edit}); err == nil {
			line := bytes.TrimSpace(bytes.Split(mutated, []byte("\n"))[m.Line-1])
			h.t.Logf("%s: %s; %s:%d %s", group, h.try(program), m.File, m.Line, line)
		}
		return true
	})
}

func (h *mutantHunt) try(program string) (result string) {
	if !h.fails(program, "verify", filepath.Join(root, "testdata", "golden")) {
		result, _, found := h.soak(program, timeIfUnseen)
		h.unseen++
		if found {
			h.foundUnseen++
		}
		return "unseen by the goldens, " + result
	}
	result, took, found := h.soak(program, timeToFind)
	h.seen++
	if found && took <= timeToFind {
		h.foundSeen++
		h.slowest = max(h.slowest, took)
	}
	return result
}

func (h *mutantHunt) soak(program string, limit time.Duration) (result string, took time.Duration, found bool) {
	start, file := time.Now(), filepath.Join(h.dir, "found.rep")
	report := must(soak.Run(h.t.Context(), soak.Options{
		Engine: &engine.Program{Command: []string{program}, Timeout: 10 * time.Second},
		Seed:   1, Jobs: 2, For: limit,
		Keep: func(_ *soak.Failure, data []byte) error { return os.WriteFile(file, data, 0o600) },
	}))
	f, took := report.Failure, time.Since(start)
	if f == nil {
		return fmt.Sprintf("MISSED in %d matches", report.Matches), took, false
	}
	result = fmt.Sprintf("found in match %d, %.1f s, %s", f.Match, took.Seconds(), f.After)
	if f.After.Orders > 10 || !h.fails(program, "verify", file) {
		h.t.Errorf("%s: want at most 10 orders, and that it still fails", result)
	}
	return result, took, true
}

// fails counts a hang as a failure.
func (h *mutantHunt) fails(program string, args ...string) bool {
	ctx, stop := context.WithTimeout(h.t.Context(), 30*time.Second)
	defer stop()
	return exec.CommandContext(ctx, program, args...).Run() != nil
}
