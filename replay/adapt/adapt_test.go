package adapt_test

import (
	"errors"
	"path/filepath"
	"slices"
	"testing"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/adapt"
	"github.com/kbot-replay/kbot-replay/replay/desync"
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

type tank struct{ HP, Anim int }

type army struct{ Ents []any }

func TestFlagsFindFieldsBehindAnInterface(t *testing.T) {
	var paths [2]string
	game := adapt.Game[army]{Name: "army", New: func([]byte) (*army, error) { return new(army), nil }}
	for side := range paths {
		game.Step = func(a *army, _ []replay.Order) error {
			a.Ents = []any{&tank{HP: 5, Anim: side}}
			return nil
		}
		paths[side] = filepath.Join(t.TempDir(), "army.rep")
		check(game.Record(paths[side], nil, 1, nil))
	}
	diff := func(f replay.Fields) *desync.Report {
		r, err := desync.Diff(t.Context(), paths[0], paths[1], desync.Options{Fields: f})
		check(err)
		return r
	}
	r := diff(replay.Fields{Ignore: []string{"Anim"}})
	if r.Result != replay.Same || !slices.Equal(r.LeftOut, []string{"Ents.value.Anim"}) {
		t.Errorf("with --ignore the result is %s, and %q is left out", r.Result, r.LeftOut)
	}
	for only, want := range map[string]replay.Result{"Anim": replay.Diverged, "HP": replay.Same} {
		if got := diff(replay.Fields{Only: []string{only}}).Result; got != want {
			t.Errorf("--only %s gives %s; want %s", only, got, want)
		}
	}
}
