package kbot_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/sim"
)

// Whatever the rules become, the game data and orders of old files must load.
func TestFrozenReplayStillRuns(t *testing.T) {
	r, err := replay.Open(filepath.Join("..", "..", "testdata", "frozen", "fields.rep"))
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	var again strings.Builder
	if err := replay.Rerecord(t.Context(), &again, r, driver, replay.RerecordOptions{}); err != nil {
		t.Fatal(err)
	}
	r, err = replay.NewReader(strings.NewReader(again.String()), int64(again.Len()))
	if err != nil || r.Ticks() != 30 || r.Header().Rules != sim.Rules {
		t.Fatalf("the new recording is not 30 ticks of this revision: %v", err)
	}
}
