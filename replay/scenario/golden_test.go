package scenario_test

import (
	"bytes"
	"errors"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/gamedata"
)

var recordGoldens = flag.Bool("record-goldens", false,
	"record the goldens that are missing or of an older rules revision")

var goldens = []struct {
	scene    string // or a scenario in testdata
	ticks    uint32 // 0 for the scene's own length
	evidence replay.Evidence
}{
	{"showcase", 0, replay.EvidenceFields},
	{"battle", 400, replay.EvidenceFields},
	{"melee", 0, replay.EvidenceHash},
	{"maze", 3600, replay.EvidenceHash},
	{"skirmish", 0, replay.EvidenceHash},
	{"spring", 0, replay.EvidenceHash},
	{"refusals", 0, replay.EvidenceHash},
	{"stalls", 0, replay.EvidenceHash},
	{"wilds", 0, replay.EvidenceHash},
}

const howToChangeTheRules = `If this change is not meant to alter any match, it has a bug: run
	go run ./cmd/kbot-replay verify testdata/golden
to see the field. If it is meant to, raise LatestRevision in sim/defs/rules.go, add a row for the new
behaviour there, run "make goldens", and say in the commit why the hashes changed.`

// A golden is never recorded twice under one revision, so no change of the rules
// can pass without a new one.
func TestGoldens(t *testing.T) {
	for _, g := range goldens {
		t.Run(g.scene, func(t *testing.T) {
			path := filepath.Join("..", "..", "testdata", "golden", g.scene+".rep")
			r, err := readReplay(path)
			if *recordGoldens && (errors.Is(err, fs.ErrNotExist) || err == nil && r.Header().Rules < sim.Rules) {
				recordGolden(t, path, g.scene, g.ticks, g.evidence)
				r, err = readReplay(path)
			}
			if err != nil {
				t.Fatal(err)
			}
			verdict, err := replay.Verify(t.Context(), r, kbot.Driver{}, replay.VerifyOptions{})
			if err != nil || r.Damage() != nil {
				t.Fatal(err, r.Damage())
			}
			switch tick, diverged := verdict.Diverged(); {
			case r.Header().Rules != sim.Rules:
				t.Fatalf(`it is of rules revision %d, and this build of %d; run "make goldens"`,
					r.Header().Rules, sim.Rules)
			case !r.Header().Schema.SameLayout(sim.Schema()):
				t.Fatalf("the schema has changed, but the rules revision has not.\n%s", howToChangeTheRules)
			case diverged:
				t.Fatalf("it diverges at tick %d, but the rules revision has not changed.\n%s",
					tick, howToChangeTheRules)
			}
		})
	}
}

// The replays that a release recorded run under its rules for good.
func TestGoldensOfReleases(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join("..", "..", "testdata", "released", "*", "*.rep"))
	if err != nil || len(paths) == 0 {
		t.Fatal("found no replays:", err)
	}
	for _, path := range paths {
		r, err := readReplay(path)
		if err != nil {
			t.Fatal(err)
		}
		verdict, err := replay.Verify(t.Context(), r, kbot.Driver{}, replay.VerifyOptions{})
		if err != nil {
			t.Fatal(path, err)
		}
		if _, diverged := verdict.Diverged(); diverged || verdict.OtherRules || verdict.TicksChecked != r.Ticks() {
			t.Errorf("%s: %+v", path, verdict)
		}
	}
}

func readReplay(path string) (*replay.Reader, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return replay.NewReader(bytes.NewReader(data), int64(len(data)))
}

func recordGolden(t *testing.T, path, scene string, ticks uint32, evidence replay.Evidence) {
	s, err := goldenScenario(scene)
	if err != nil {
		t.Fatal(err)
	}
	if ticks > 0 {
		s.Ticks = ticks
	}
	var file bytes.Buffer
	if _, err := s.Record(t.Context(), &file, scenario.RecordOptions{Evidence: evidence}); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, file.Bytes(), 0o644); err != nil {
		t.Fatal(err)
	}
}

// goldenScenario returns a scene, or a scenario file on the built-in game.
func goldenScenario(name string) (*scenario.Scenario, error) {
	if name == "skirmish" {
		return scenario.Scene(name, scenario.Options{Seed: new(uint32(4))}) // neither bot is overrun early
	}
	if slices.Contains(scenario.Scenes(), name) {
		return scenario.Scene(name, scenario.Options{})
	}
	load := gamedata.Builtin
	if name == "spring" {
		load = gamedata.BuiltinSpring
	}
	game, err := load()
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile("testdata/" + name + ".yaml")
	if err != nil {
		return nil, err
	}
	return scenario.Parse(name, text, scenario.Options{Game: game})
}
