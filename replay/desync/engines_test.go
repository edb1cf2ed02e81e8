package desync_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/adapt"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/dump"
	"github.com/kbot-replay/kbot-replay/replay/engine"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// The guide's JavaScript is taken from its game, so that it is known to run.
func TestGuideForOtherGames(t *testing.T) {
	const page, games = "../../docs/your-own-game.md", "../../testdata/games/"
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip("the game in JavaScript needs Node")
	}
	t.Parallel()
	dir := t.TempDir()
	guide := testkit.GuideRunner{Language: "console", Dir: dir, Program: build(t, "sound")}
	script := must(os.ReadFile(games + "ships.js"))
	check(os.WriteFile(filepath.Join(dir, "ships.js"), script, 0o600))
	if out, err := exec.Command("go", "build", "-o", dir+string(filepath.Separator), games+"bees").
		CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for _, block := range strings.Split(string(must(os.ReadFile(page))), "```js\n")[1:] {
		block, _, _ = strings.Cut(block, "```")
		contains(t, strings.Join(strings.Fields(string(script)), " "), strings.Join(strings.Fields(block), " "))
	}
	guide.Check(t, page)
	guide.Check(t, "testdata/more-games.md")
}

func TestALossyRestoreIsNamed(t *testing.T) {
	file := record(t, battle())
	forgets := &faulty{restored: func(e *faultyEngine) {
		e.edit(func(s state.Snapshot) { check(s.Set(path("side[0].shots"), 0)) })
	}}
	// It counts the ticks outside its tables, and adds to a field when that count is not the world's.
	hides := &faulty{stepped: func(e *faultyEngine) {
		e.hidden++
		if e.tick() == 260 && e.hidden != 260 {
			e.edit(func(s state.Snapshot) { check(s.Set(path("side[1].shots"), 0)) })
		}
	}}
	for d, want := range map[*faulty]string{
		forgets: "the engine's restore is lossy: given the state of tick 256, it loses side.shots",
		hides:   "it loses something outside the recorded fields, which shows at tick 260 in side.shots",
	} {
		history := must(desync.Trace(t.Context(), file, "unit[3].health", 258, 270, d))
		sound := must(desync.Trace(t.Context(), file, "unit[3].health", 258, 270, stock))
		contains(t, strings.Join(strings.Fields(textOf(history)), " "), want)
		equal(t, "mismatch", history.Mismatch, nil)
		equal(t, "history", history.Moments, sound.Moments)
		_, err := dump.Load(t.Context(), open(t, file), 260, d, nil)
		contains(t, fmt.Sprint(err), want)
	}
}

type tally struct{ Tick, Sum int }

// tallyGame adds a step to its sum on each tick from the fifth. It is the game of TestMain's engine.
func tallyGame(step int, saves bool) adapt.Game[tally] {
	game := adapt.Game[tally]{
		Name: "tally",
		New:  func([]byte) (*tally, error) { return new(tally), nil },
		Step: func(w *tally, _ []replay.Order) error {
			w.Tick++
			if w.Tick >= 5 {
				w.Sum += step
			}
			return nil
		},
	}
	if saves {
		game.Save = func(w *tally) ([]byte, error) { return json.Marshal(w) }
		game.Load = func(w *tally, saved []byte) error { return json.Unmarshal(saved, w) }
	}
	return game
}

func TestDiffOfAnAdaptedGameWithADriverAndAnEngine(t *testing.T) {
	for _, mode := range []string{"tally", "tally-that-saves"} {
		own, other := tallyGame(1, mode != "tally"), tallyGame(2, false)
		a, b := filepath.Join(t.TempDir(), "a.rep"), filepath.Join(t.TempDir(), "b.rep")
		check(other.Record(a, nil, 9, nil))
		check(own.Record(b, nil, 9, nil))
		options := desync.Options{Driver: own.Driver(), EngineA: []string{must(os.Executable()), mode}}
		r := must(desync.Diff(t.Context(), a, b, options))
		diverged(t, r, desync.CauseState, 5)
		equal(t, "changes", changes(r.Changes), []string{"Sum 2 1"})
		equal(t, "reproduced", [2]bool{*r.A.Reproduced, *r.B.Reproduced}, [2]bool{true, true})
	}
}

func TestCapabilitiesSurviveTheProtocol(t *testing.T) {
	offered := func(d replay.Driver, h *replay.Header) []engine.Op {
		return engine.Offered(replay.CapabilitiesOf(must(d.Open(h))))
	}
	self, tallies := must(os.Executable()), &replay.Header{Engine: "tally"}
	for _, c := range []struct {
		driver  replay.Driver
		command []string
		header  *replay.Header
		want    []engine.Op
	}{
		{tallyGame(2, false).Driver(), []string{self, "tally"}, tallies, nil},
		{tallyGame(2, true).Driver(), []string{self, "tally-that-saves"}, tallies, []engine.Op{"save", "restore"}},
		{
			scenario.Driver{}, testkit.Sound.Command(), open(t, record(t, scene("battle", 2, 1))).Header(),
			[]engine.Op{"put", "watch", "events", "caches", "query", "think"},
		},
	} {
		equal(t, "in this process", offered(c.driver, c.header), c.want)
		check(engine.Program{Command: c.command}.Use(t.Context(), func(d replay.Driver) error {
			equal(t, "in another", offered(d, c.header), append(c.want, engine.OpRun))
			return nil
		}))
	}
}

type boat struct {
	ID    uint32
	Speed float32
	X     float64
	Dice  uint64
}

// recordBoat records a game of plain rows, whose tick 2 ends in a given row.
func recordBoat(t *testing.T, build replay.Build, evidence replay.Evidence, second boat) string {
	schema := state.Schema{state.Describe[boat]("boat")}
	stateOf := func(b boat) state.Snapshot {
		return state.Snapshot{Schema: schema, Tables: [][]byte{state.Bytes([]boat{b})}}
	}
	var file bytes.Buffer
	header := &replay.Header{Engine: "boats", Evidence: evidence, Maker: &build}
	r := must(replay.NewRecorder(&file, header, 0, stateOf(boat{ID: 1})))
	for _, b := range []boat{{ID: 1}, second, {ID: 1}} {
		check(r.Record(nil, stateOf(b)))
	}
	check(r.Finish(stateOf(boat{ID: 1})))
	return save(t, file.Bytes())
}

func TestFloatsInRows(t *testing.T) {
	x86, arm := replay.Build{OS: "linux", Arch: "amd64"}, replay.Build{OS: "linux", Arch: "arm64"}
	usual := boat{1, 0.1, math.NaN(), math.MaxUint64}
	rounded, other := usual, usual
	rounded.Speed = math.Nextafter32(0.1, 1)
	other.X, other.Dice = math.Float64frombits(0x7ff8000000000002), 1
	a := recordBoat(t, x86, replay.EvidenceFull, usual)

	r := diff(t, a, recordBoat(t, arm, replay.EvidenceFull, rounded))
	equal(t, "changes", changes(r.Changes), []string{"boat[1].speed 0.1 0.10000001"})
	contains(t, textOf(r), "0x3dcccccd", "0x3dccccce", "1 ULP apart", "Suspicion", "a and b ran on different")
	equal(t, "suspicion on one target", diff(t, a, recordBoat(t, x86, replay.EvidenceFull, rounded)).Suspicion, "")

	r = diff(t, a, recordBoat(t, arm, replay.EvidenceFields, other))
	equal(t, "changes", changes(r.Changes), []string{`boat[1].x "NaN" "NaN"`, "boat[1].dice 18446744073709551615 1"})
	contains(t, textOf(r), "0x7ff8000000000001", "0x7ff8000000000002")
	equal(t, "suspicion", r.Suspicion, "")

	r = diff(t, recordBoat(t, x86, replay.EvidenceFields, usual), recordBoat(t, arm, replay.EvidenceFields, rounded))
	contains(t, textOf(r), "boat[1].speed: b's bits are a's+1, which counts ULPs", "Suspicion")
}

// The first release wrote both files. In tick 3, one has its first two rows swapped.
func TestRowsInAnotherOrderAreReportedAsThat(t *testing.T) {
	r := diff(t, "../testdata/rows-in-order.rep", "../testdata/rows-out-of-order.rep")
	diverged(t, r, desync.CauseState, 3)
	contains(t, textOf(r), "the same rows in another order")
}
