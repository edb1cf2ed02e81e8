package why_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/kbot-replay/kbot-replay/replay/internal/testkit"
	"github.com/kbot-replay/kbot-replay/replay/why"
)

// score counts mutants by where their line is ranked.
type score struct{ mutants, first, topThree int }

func (s *score) add(t *testing.T, r *why.Report, m testkit.Mutation, tree string) {
	rank := rankOf(r, m.File, lineOf(t, filepath.Join(tree, m.File), testkit.Mark))
	s.mutants++
	if rank == 1 {
		s.first++
	}
	if rank >= 1 && rank <= 3 {
		s.topThree++
	}
	t.Logf("%d. %s:%d, %s: rank %d", s.mutants, m.File, m.Line, m.Kind, rank)
	if rank != 1 {
		t.Log(textOf(r))
	}
}

func (s *score) check(t *testing.T, what string) {
	t.Logf("%s: of %d, %d are first and %d among the first three", what, s.mutants, s.first, s.topThree)
	if 10*s.first < 8*s.mutants || 10*s.topThree < 9*s.mutants {
		t.Errorf("%s: want 80%% first and 90%% among the first three", what)
	}
}

// TestMutants makes one-line changes at random, until KBOT_MUTANTS of them have changed a
// hash of the scene showcase. It tries every tenth again among harmless edits.
func TestMutants(t *testing.T) {
	needCompiler(t)
	count, _ := strconv.Atoi(os.Getenv("KBOT_MUTANTS"))
	if count == 0 {
		t.Skip("it takes KBOT_MUTANTS, and about 35 seconds for each")
	}
	seed := must(strconv.ParseUint(cmp.Or(os.Getenv("KBOT_SEED"), "1"), 10, 64))
	sound, tree := t.TempDir(), t.TempDir()
	check(testkit.CopySource(root, sound, nil))
	file := filepath.Join(t.TempDir(), "showcase.rep")
	run(t, sound, "go", "run", "./cmd/kbot-replay", "record", "showcase", "-o", file)
	options := why.Options{A: why.BuildSpec{Source: sound}, B: why.BuildSpec{Source: tree}, Timeout: 20 * time.Second}
	var alone, amongOthers score
	others := map[string]int{}
	for _, m := range must(testkit.Mutations(sound, seed, "sim", "cob", "fixed")) {
		check(testkit.CopySource(sound, tree, nil))
		path := filepath.Join(tree, m.File)
		check(os.WriteFile(path, m.Apply(must(os.ReadFile(path))), 0o600))
		r := find(t, file, "", options)
		if r.Diff == nil || r.Diff.Tick == nil {
			others[unfit(r)]++
			continue
		}
		alone.add(t, r, m, tree)
		if amongOthers.mutants < alone.mutants/10 && testkit.Refactor(path, seed) == nil {
			amongOthers.add(t, find(t, file, "", options), m, tree)
		}
		if alone.mutants >= count && amongOthers.mutants >= count/10 {
			break
		}
	}
	t.Log("left out:", fmt.Sprint(others))
	alone.check(t, "alone")
	amongOthers.check(t, "among harmless edits")
}

// unfit says why a mutant has changed no hash.
func unfit(r *why.Report) string {
	switch r.Kind {
	case why.Crash:
		return "crashes"
	case why.Unknown:
		return "does not compile, start or end"
	}
	return "gives the same hashes"
}
