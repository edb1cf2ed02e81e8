package desync_test

import (
	"fmt"
	"testing"

	"github.com/kbot-replay/kbot-replay/replay/audit"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
)

// shrink cuts a replay down against a build with a fault, and wants the result to
// fail there and to pass here.
func shrink(t *testing.T, file, fault string) *audit.Shrunk {
	var best []byte
	shrunk := must(audit.Shrink(t.Context(), file, stock, audit.ShrinkOptions{
		Command: []string{build(fault), "verify", "{}"},
		Keep:    func(file []byte, _ audit.Size) error { best = file; return nil },
	}))
	run(t, 1, build(fault), "verify", save(t, best))
	run(t, 0, build("sound"), "verify", save(t, best))
	t.Logf("from %s to %s, in %d runs", shrunk.Before, shrunk.After, shrunk.Runs)
	return shrunk
}

func TestShrinkFindsTheTwoTanksThatShowARuleChange(t *testing.T) {
	after := shrink(t, record(t, scene("battle", 4, 200)), "rule").After
	if after.First != 0 || after.Ticks >= 200 || after.Orders > 2 || *after.Units != 2 {
		t.Errorf("got %s", after)
	}
}

func TestShrinkOfASkirmish(t *testing.T) {
	long(t)
	file := ""
	for seed := uint32(1); file == "" || open(t, file).Ticks() <= 9000; seed++ { // some are won sooner
		s := must(scenario.Scene("skirmish", scenario.Options{Seed: &seed}))
		s.Ticks = 20_000
		file = record(t, s)
	}
	after := shrink(t, file, "late-rule").After
	if after.First < 9000 || after.Ticks > 300 || after.Orders > 10 {
		t.Errorf("got %s", after)
	}
}

func TestShrinkWantsACommandThatFails(t *testing.T) {
	file := record(t, scene("battle", 2, 5))
	for want, command := range map[string][]string{
		"must have {}":             {build("sound"), "verify"},
		"ended with exit status 0": {build("sound"), "verify", "{}"},
		"ended with exit status 2": {build("sound"), "verfy", "{}"},
		"cannot run the command":   {file + ".missing", "{}"},
	} {
		_, err := audit.Shrink(t.Context(), file, stock, audit.ShrinkOptions{Command: command})
		contains(t, fmt.Sprint(err), want)
	}
}
