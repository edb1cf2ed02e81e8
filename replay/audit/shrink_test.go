package audit_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/audit"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/tally"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
)

// shrink cuts a replay down against a build with a fault, and wants the result to
// fail there and to pass here.
func shrink(t *testing.T, file string, fault testkit.Fault) *audit.Shrunk {
	var best []byte
	shrunk := must(audit.Shrink(t.Context(), file, stock, audit.ShrinkOptions{
		Command: fault.Command("verify", "{}"),
		Keep:    func(file []byte, _ audit.Size) error { best = file; return nil },
	}))
	small := must(replay.NewReader(bytes.NewReader(best), int64(len(best))))
	for d, want := range map[testkit.Fault]replay.Result{fault: replay.Diverged, testkit.Sound: replay.Same} {
		equal(t, string(d), must(replay.Verify(t.Context(), small, d, replay.VerifyOptions{})).Account.Result(), want)
	}
	t.Logf("from %s to %s, in %d runs", shrunk.Before, shrunk.After, shrunk.Runs)
	return shrunk
}

func TestShrinkFindsTheTwoTanksThatShowARuleChange(t *testing.T) {
	after := shrink(t, record(t, battle(4, 200)), testkit.HitsHarder).After
	if after.First != 0 || after.Ticks >= 200 || after.Orders > 2 || *after.Units != 2 {
		t.Errorf("got %s", after)
	}
}

func TestShrinkOfASkirmish(t *testing.T) {
	if os.Getenv("KBOT_LONG") == "" {
		t.Skip("set KBOT_LONG=1 to run it")
	}
	var file bytes.Buffer
	for seed, ticks := uint32(1), uint32(0); ticks <= 9000; seed++ { // some are won sooner
		s := must(scenario.Scene("skirmish", scenario.Options{Seed: &seed}))
		s.Ticks = 20_000
		file.Reset()
		ticks = must(s.Record(t.Context(), &file, scenario.RecordOptions{})).Ticks
	}
	after := shrink(t, save(t, file.Bytes()), testkit.HitsHarderLate).After
	if after.First < 9000 || after.Ticks > 300 || after.Orders > 10 {
		t.Errorf("got %s", after)
	}
}

func TestShrinkWantsACommandThatFails(t *testing.T) {
	file := record(t, battle(2, 5))
	for want, command := range map[string][]string{
		"must have {}":             testkit.Sound.Command("verify"),
		"ended with exit status 0": testkit.Sound.Command("verify", "{}"),
		"ended with exit status 2": testkit.Sound.Command("verfy", "{}"),
		"cannot run the command":   {file + ".missing", "{}"},
	} {
		_, err := audit.Shrink(t.Context(), file, stock, audit.ShrinkOptions{Command: command})
		contains(t, fmt.Sprint(err), want)
	}
}

func TestShrinkNeverRunsTheTicksLongAfterAFailedAudit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.rep")
	check(tally.Record(path, 20_000, func(tick uint32) bool { return tick == 10 }))
	var counts tally.Counts
	game, furthest := counts.Game(true), 0
	step := game.Step
	game.Step = func(w *tally.World, orders []replay.Order) error {
		furthest = max(furthest, w.Tick)
		return step(w, orders)
	}
	keep := func([]byte, audit.Size) error { return nil }
	shrunk := must(audit.Shrink(t.Context(), path, game.Driver(), audit.ShrinkOptions{Audit: true, Keep: keep}))
	equal(t, "before", shrunk.Before, audit.Size{Ticks: 20_000, Orders: 1})
	equal(t, "after", shrunk.After, audit.Size{Ticks: 10 + tally.Delay, Orders: 1})
	if furthest > 1000 {
		t.Errorf("it ran to tick %d", furthest)
	}
	t.Logf("%d captures in %d runs", counts.Captures.Load(), shrunk.Runs)
}
