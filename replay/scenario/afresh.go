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

// describeBots returns what a replay's summary needs for the match to be played afresh, or nil if
// no bot plays.
func (s *Scenario) describeBots() *replay.Bots {
	if len(s.Bots) == 0 {
		return nil
	}
	if len(s.triggers) > 0 || s.NewReferee != nil || s.NewBot != nil {
		return new(replay.Bots) // with no sides, since a replay holds none of these, and cannot be played afresh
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

// OfReplay returns the scenario that bots played in a replay, under the latest rules and without its
// expectations. If game is not nil, it and symbols replace those of the file's header.
func OfReplay(r *replay.Reader, game, symbols []byte) (*Scenario, error) {
	bots, err := botsOf(r)
	if err != nil {
		return nil, err
	}
	h := *r.Header()
	h.Rules = sim.Rules
	if game != nil {
		h.Game, h.Symbols = game, symbols
	}
	e, err := kbot.Open(&h)
	if err != nil {
		return nil, err
	}
	w := e.World()
	s := &Scenario{Name: h.Title, Game: w.Game(), Map: w.Map(), Ticks: bots.Ticks, Orders: map[uint32][]order.Order{}}
	s.symbols = h.Symbols
	s.Setup, _ = kbot.Setup(&h) // Open has already parsed it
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

// botsOf returns the bots of a replay. Format 1 has no summary, so there a skirmish is known by its title.
func botsOf(r *replay.Reader) (*replay.Bots, error) {
	summary, err := r.Summary()
	switch {
	case err != nil:
		return nil, err
	case !r.Fresh():
	case summary != nil && summary.Bots != nil:
		if len(summary.Bots.Sides) > 0 {
			return summary.Bots, nil
		}
	case r.Header().Title == "skirmish":
		return skirmishBots(r)
	}
	return nil, ErrNoBots
}

// skirmishBots returns the bots of the scene skirmish. If the recorded match was decided, they get
// the scene's full length, and otherwise the length of the recording.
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
