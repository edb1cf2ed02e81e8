package scenario

import (
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/gamedata"
)

var loadBuiltin = sync.OnceValues(gamedata.Builtin)

// longMatch is a seed with which neither bot of a skirmish is overrun early.
const longMatch uint32 = 4

// builtin returns options that share one copy of the built-in game.
func builtin(t testing.TB) Options {
	t.Helper()
	game, err := loadBuiltin()
	if err != nil {
		t.Fatal(err)
	}
	return Options{Game: game}
}

// eachRealGame runs a test on every folder of KBOT_GAMES.
func eachRealGame(t *testing.T, test func(*testing.T, Options)) {
	folders := filepath.SplitList(os.Getenv("KBOT_GAMES"))
	if len(folders) == 0 {
		t.Skip("set KBOT_GAMES to a list of game folders")
	}
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			layers := []fs.FS{os.DirFS(folder)}
			game, err := gamedata.Load(layers...)
			if err != nil {
				t.Fatal(err)
			}
			test(t, Options{Game: game, Layers: layers})
		})
	}
}

func mustScene(t testing.TB, name string, opts Options) *Scenario {
	t.Helper()
	s, err := Scene(name, opts)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func mustWorld(t testing.TB, s *Scenario) *sim.World {
	t.Helper()
	w, err := s.NewWorld()
	if err != nil {
		t.Fatal(err)
	}
	return w
}

// play runs a scenario to its end, and calls watch, if any, after each step.
func play(t testing.TB, s *Scenario, watch func(*sim.World)) (*sim.World, Outcome) {
	t.Helper()
	w, player, tally := mustWorld(t, s), s.Player(), newTally(s)
	for !s.Done(w) {
		orders, err := player.all(w, w.Tick()+1)
		if err != nil {
			t.Fatal(err)
		}
		w.Step(ordersOf(orders))
		tally.add(w, orders)
		if watch != nil {
			watch(w)
		}
	}
	tally.addFaults(w)
	return w, tally.Outcome
}
