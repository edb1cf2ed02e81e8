package adapt_test

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/kbot-replay/kbot-replay/replay"
)

func TestARecordingEndsWithTheGamesPanic(t *testing.T) {
	game := gardening(0)
	game.Step = func(g *Garden, _ []replay.Order) error {
		g.Day++
		if g.Day == 7 {
			panic("frost")
		}
		return nil
	}
	path := filepath.Join(t.TempDir(), "frost.rep")
	err := game.Record(path, nil, 100, nil)
	if crash, ok := errors.AsType[*replay.Crash](err); !ok || crash.Tick != 7 {
		t.Fatalf("got %v; want a crash in tick 7", err)
	}
	r, err := replay.Open(path)
	check(err)
	defer r.Close()
	if r.Damage() != nil || r.Last() != 6 || r.Crash() == nil || r.Crash().Message != "frost" {
		t.Errorf("the file has the damage %v, ends at tick %d, and has the crash %v", r.Damage(), r.Last(), r.Crash())
	}
}
