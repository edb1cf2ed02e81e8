package desync_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/gate"
	"github.com/kbot-replay/kbot-replay/replay/why"
)

// The build "crash" panics in phase projectiles when a unit is hit, which in this battle is
// first in tick 132.
const crashed = "the engine panicked in tick 132: a unit is hit (phase projectiles, sim/planted.go:"

func TestACrashedRecordingReproducesItsCrash(t *testing.T) {
	t.Parallel()
	file, small := filepath.Join(t.TempDir(), "a.rep"), filepath.Join(t.TempDir(), "small.rep")
	contains(t, run(t, 1, build(t, "crash"), "record", "battle", "--units", "8", "-o", file), crashed)
	r := open(t, file)
	equal(t, "the last whole tick", r.Last(), 131)
	equal(t, "whether it is whole", r.Damage() == nil, true)
	contains(t, run(t, 1, build(t, "crash"), "verify", file), crashed)
	contains(t, run(t, 0, build(t, "sound"), "verify", file), "Its recorder crashed in tick 132")
	contains(t, run(t, 1, build(t, "sound"), "diff", record(t, battle()), file), "b ends in a crash: "+crashed)
	contains(t, run(t, 1, build(t, "crash"), "audit", file), "at tick 132, the engine panicked: a unit is hit")

	crash := build(t, "crash")
	contains(t, run(t, 0, crash, "shrink", file, "-o", small, "--", crash, "verify", "{}"),
		"2 orders, 4 starting units")
	contains(t, run(t, 1, build(t, "crash"), "verify", small), "a unit is hit")
}

func TestACrashKeepsTheOrdersOfItsTick(t *testing.T) {
	f := &faulty{stepped: func(e *faultyEngine) { panic("at once") }}
	whole := record(t, battle())
	var file bytes.Buffer
	if err := replay.Rerecord(t.Context(), &file, open(t, whole), f, replay.RerecordOptions{}); err == nil {
		t.Fatal("it has not crashed")
	}
	want := must(open(t, whole).Stretches()[0].Orders(1))
	equal(t, "how many orders", len(want), 8)
	equal(t, "orders", must(open(t, save(t, file.Bytes())).Stretches()[0].Orders(1)), want)
}

func TestTheGateGoesOnAfterACrash(t *testing.T) {
	t.Parallel()
	long, short := record(t, battle()), record(t, scene("battle", 8, 50))
	junit := filepath.Join(t.TempDir(), "junit.xml")
	var got struct{ Files []gate.Result }
	printed := run(t, 1, build(t, "crash"), "verify", long, short, "--junit", junit, "--json")
	check(json.Unmarshal([]byte(printed), &got))
	equal(t, "results", []gate.Outcome{got.Files[0].Outcome, got.Files[1].Outcome},
		[]gate.Outcome{gate.Crashed, gate.Same})
	contains(t, string(must(os.ReadFile(junit))), `tests="2"`, `failures="1"`, crashed)
}

func TestWhyFindsTheCrashOfARecorderThatDied(t *testing.T) {
	t.Parallel()
	whole := record(t, battle())
	head := must(os.ReadFile(record(t, scene("battle", 8, 100))))
	options := why.Options{Driver: stock, B: why.BuildSpec{Engine: []string{build(t, "crash")}}}
	for _, b := range []string{"", save(t, head[:len(head)-1])} {
		r := must(why.Find(t.Context(), whole, b, options))
		contains(t, textOf(r), "The engine crashes. Tick 132 (0:04.40), phase projectiles.", "sim/planted.go:")
	}
}
