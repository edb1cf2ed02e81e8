package scenario

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// describeBots returns nil if no bot plays.
func (s *Scenario) describeBots() *replay.Bots {
	if len(s.Bots) == 0 {
		return nil
	}
	bots := &replay.Bots{Ticks: s.Ticks}
	for _, side := range s.Bots {
		bots.Sides = append(bots.Sides, int(side))
	}
	for _, tick := range slices.Sorted(maps.Keys(s.Orders)) {
		bots.Script = append(bots.Script, replay.Frame{Tick: tick, Orders: kbot.EncodeOrders(s.Orders[tick])})
	}
	return bots
}

// ErrNoBots is the error of [OfReplay] for a file that does not say that bots played.
var ErrNoBots = errors.New("the file does not say that bots played it")

// OfReplay returns the scenario that bots played in a replay, without its expectations. The header
// is the file's, or that with other game data. The scenario is of the latest rules.
func OfReplay(r *replay.Reader, h *replay.Header) (*Scenario, error) {
	bots, err := botsOf(r)
	if err != nil {
		return nil, err
	}
	latest := *h
	latest.Rules = sim.Rules
	e, err := kbot.Open(&latest)
	if err != nil {
		return nil, err
	}
	w := e.World()
	s := &Scenario{Name: h.Title, Game: w.Game(), Map: w.Map(), Ticks: bots.Ticks, Orders: map[uint32][]order.Order{}}
	s.Setup, _ = kbot.Setup(h) // it has opened
	for _, side := range bots.Sides {
		if side < 0 || side >= w.Sides() || slices.Contains(s.Bots, uint8(side)) {
			return nil, fmt.Errorf("its summary gives a bot side %d, which is not free", side)
		}
		s.Bots = append(s.Bots, uint8(side))
	}
	for _, frame := range bots.Script {
		s.Orders[frame.Tick], err = kbot.DecodeOrders(frame.Orders)
		if err != nil {
			return nil, fmt.Errorf("in its summary, %w", err)
		}
	}
	return s, nil
}

// botsOf knows a skirmish without a summary, as format 1 has it, by its title.
func botsOf(r *replay.Reader) (*replay.Bots, error) {
	summary, err := r.Summary()
	switch {
	case err != nil:
		return nil, err
	case !r.Fresh():
	case summary != nil && summary.Bots != nil:
		return summary.Bots, nil
	case r.Header().Title == "skirmish":
		return skirmishBots(r)
	}
	return nil, ErrNoBots
}

// skirmishBots gives a match that was decided the scene's whole time, and any other its own.
func skirmishBots(r *replay.Reader) (*replay.Bots, error) {
	scene, err := Scene("skirmish", Options{})
	if err != nil {
		return nil, err
	}
	last, err := r.Stretches()[0].State(r.Last())
	if err != nil {
		return nil, err
	}
	if over, _ := last.Get(state.Path{Table: "world", Field: "over"}); over == 0 {
		scene.Ticks = r.Last()
	}
	return scene.describeBots(), nil
}
