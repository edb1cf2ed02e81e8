package scenario

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/scenario/internal/site"
	"github.com/kbot-replay/kbot-replay/sim"
)

// TestSkirmish plays one seed, or ten if KBOT_LONG is set.
func TestSkirmish(t *testing.T) {
	seeds, won := uint32(1), uint32(0)
	if os.Getenv("KBOT_LONG") != "" {
		seeds = 10
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed", seed+1), func(t *testing.T) {
			opts := builtin(t)
			opts.Seed = new(seed + 1)
			if checkSkirmish(t, mustScene(t, "skirmish", opts)).Winner >= 0 {
				won++
			}
		})
	}
	if won*10 < seeds*8 {
		t.Errorf("%d of %d seeds ended in a victory; want 8 in 10", won, seeds)
	}
}

func TestSkirmishOfRealGames(t *testing.T) {
	eachRealGame(t, func(t *testing.T, opts Options) {
		if len(opts.Game.Sides) == 0 {
			t.Skip("the game has no commanders")
		}
		for seed := range uint32(len(opts.Game.Sides)) {
			opts.Seed = new(seed + 1)
			checkSkirmish(t, mustScene(t, "skirmish", opts))
		}
	})
}

// checkSkirmish records a match, and wants both bots to have played properly and
// the replay to hold.
func checkSkirmish(t *testing.T, s *Scenario) *Outcome {
	outcome, built := recordAndRerun(t, s)
	t.Logf("seed %d: %+v; built %+v", s.Setup.Seed, *outcome, built)
	for side, b := range built {
		if b.extractors < 2 || b.factories < 1 || b.soldiers < 5 {
			t.Errorf("side %d built only %+v", side, b)
		}
	}
	if outcome.Losses < 5 {
		t.Errorf("only %d units were lost", outcome.Losses)
	}
	return outcome
}

func recordAndRerun(t *testing.T, s *Scenario) (*Outcome, [2]census) {
	var file bytes.Buffer
	outcome, err := s.Record(t.Context(), &file, RecordOptions{Evidence: replay.EvidenceHash})
	if err != nil {
		t.Fatal(err)
	}
	r, err := replay.NewReader(bytes.NewReader(file.Bytes()), int64(file.Len()))
	if err != nil {
		t.Fatal(err)
	}
	return outcome, rerun(t, r, s.Setup.Seed)
}

type census struct{ extractors, factories, soldiers int }

// rerun checks every tick of a replay. At 50 random ticks it moves the state to
// a new world and goes on with that, so any inexact restore shows in the hashes.
func rerun(t *testing.T, r *replay.Reader, seed uint32) (built [2]census) {
	stretch := r.Stretches()[0]
	restoreAt := map[uint32]bool{}
	for dice := rand.New(rand.NewPCG(uint64(seed), 0)); len(restoreAt) < min(50, int(stretch.Last())); {
		restoreAt[1+dice.Uint32N(stretch.Last())] = true
	}
	engine, err := kbot.Open(r.Header())
	if err != nil {
		t.Fatal(err)
	}
	setup, _ := kbot.Setup(r.Header())
	playhead := replay.NewPlayhead(stretch, engine)
	for tick := uint32(1); tick <= stretch.Last(); tick++ {
		if err := playhead.Step(t.Context()); err != nil {
			t.Fatal(err)
		}
		w := engine.World()
		count(w, &built)
		if restoreAt[tick] {
			fresh := mustWorld(t, &Scenario{Game: w.Game(), Map: w.Map(), Setup: setup})
			engine = kbot.NewEngine(fresh)
			playhead = replay.NewPlayhead(stretch, engine)
			if err := playhead.Restore(tick, w.State()); err != nil {
				t.Fatalf("tick %d: %v", tick, err)
			}
		}
	}
	return built
}

func count(w *sim.World, built *[2]census) {
	for _, e := range w.Events() {
		if e.Kind != sim.Finished {
			continue
		}
		switch u, ok := w.Unit(e.Unit); {
		case !ok || int(u.Side) >= len(built):
		case u.Type.ExtractsMetal > 0:
			built[u.Side].extractors++
		case !u.Type.Mobile && len(u.Type.Menu) > 0:
			built[u.Side].factories++
		case u.Type.Mobile && site.LandRange(u.Type) > 0:
			built[u.Side].soldiers++
		}
	}
}

func TestBotTakesOverLateWithDelayedOrders(t *testing.T) {
	const handover, delay = 3000, 12
	s := mustScene(t, "skirmish", builtin(t))
	s.Ticks = handover
	w, _ := play(t, s, nil)
	bot, twin := NewBot(1), NewBot(1)
	pending, finished := map[uint32][]order.Order{}, 0
	for w.Tick() < 2*handover {
		hash, orders := w.State().Hash(), bot.Orders(w)
		if !bytes.Equal(order.AppendFrame(nil, orders), order.AppendFrame(nil, twin.Orders(w))) ||
			w.State().Hash() != hash {
			t.Fatalf("tick %d: two bots disagree, or one changed the world", w.Tick())
		}
		for _, o := range orders {
			for _, id := range o.Units() {
				if u, _ := w.Unit(id); u.Side != 1 {
					t.Fatalf("tick %d: %v commands another side's unit", w.Tick(), o)
				}
			}
		}
		pending[w.Tick()+delay] = orders
		w.Step(pending[w.Tick()])
		for _, e := range w.Events() {
			if u, _ := w.Unit(e.Unit); e.Kind == sim.Finished && u.Side == 1 {
				finished++
			}
		}
	}
	if finished < 10 {
		t.Errorf("the bot finished %d units; want at least 10", finished)
	}
}
