package scenario

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/kbot-replay/kbot-replay/sim"
)

func TestTheWilds(t *testing.T) {
	text, err := os.ReadFile("testdata/wilds.yaml")
	if err != nil {
		t.Fatal(err)
	}
	s := mustParse(t, string(text))
	o, err := s.Record(t.Context(), io.Discard, RecordOptions{})
	if err != nil || o.Expectations == 0 || len(o.Unmet)+len(o.Rejected)+len(o.Abandoned) > 0 {
		t.Fatalf("%v %+v", err, o)
	}
	struck := false
	play(t, s, func(w *sim.World) {
		for _, e := range w.Events() {
			struck = struck || e.Kind == sim.Hit && e.Phase == "weather"
		}
	})
	if !struck {
		t.Error("no meteor hit a unit")
	}
	recordAndRerun(t, s)
}

func TestOptionsReplaceThoseOfAFile(t *testing.T) {
	const text = "sight: Terrain\nmapped: true\nsides: [{bot: true, difficulty: easy}, {}, {bot: true}]"
	for _, c := range []struct {
		opts   Options
		sight  sim.Sight
		levels [3]sim.Difficulty
	}{
		{Options{}, sim.TerrainSight, [3]sim.Difficulty{sim.Easy, "", ""}},
		{
			Options{Sight: sim.CircularSight, Difficulty: []sim.Difficulty{sim.Medium}},
			sim.CircularSight, [3]sim.Difficulty{sim.Medium, "", sim.Medium},
		},
		{
			Options{Difficulty: []sim.Difficulty{sim.Hard, sim.Easy}},
			sim.TerrainSight, [3]sim.Difficulty{sim.Hard, "", sim.Easy},
		},
	} {
		s, err := Parse("s.yaml", []byte(text), c.opts)
		if err != nil {
			t.Fatal(err)
		}
		sides := s.Setup.Sides
		levels := [3]sim.Difficulty{sides[0].Difficulty, sides[1].Difficulty, sides[2].Difficulty}
		if !s.Setup.Mapped || s.Setup.Sight != c.sight || levels != c.levels {
			t.Errorf("%+v: got %+v", c.opts, s.Setup)
		}
	}
}

func TestMistakenOptions(t *testing.T) {
	three := Options{Difficulty: sim.Difficulties()}
	for _, c := range []struct {
		text string
		opts Options
		want string
	}{
		{"sight: true", Options{}, `one of ["circular" "terrain"]`},
		{"sides: [{bot: true, difficulty: brutal}]", Options{}, `one of ["easy" "medium" "hard"]`},
		{"sides: [{difficulty: easy}]", Options{}, `only a side with "bot: true"`},
		{"map: {meteors: {weapon: smalblast}}", Options{}, `did you mean "smallblast"`},
		{"map: {meteors: {radius: 5}}", Options{}, `"weapon"`},
		{"map: {meteors: {weapon: smallblast, density: 0}}", Options{}, "a number above 0"},
		{"ticks: 5", three, "it has no bot"},
		{"sides: [{bot: true}, {bot: true}]", three, "it has 2 bots, but there are 3"},
	} {
		if _, err := Parse("s.yaml", []byte(c.text), c.opts); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want an error with %s", c.text, err, c.want)
		}
	}
}
