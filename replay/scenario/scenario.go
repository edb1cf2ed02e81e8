// Package scenario describes matches to play: a game, a map, a starting position
// and where each tick's orders come from. A [Scenario] is one of the built-in
// scenes or a YAML file, and its orders come from a script, bots, triggers and a referee.
//
// [Scene] and [Parse] return one. [Scenario.Record] plays it into a replay and checks its
// expectations. To run it yourself, step [Scenario.NewWorld] with the orders of a [Player].
package scenario

import (
	"cmp"
	"fmt"
	"io/fs"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/gamedata"
)

// Scenario is a match that is ready to play. Playing does not change it, so
// many matches can share one.
type Scenario struct {
	Name     string // the scene's or the file's
	Game     *defs.Game
	Map      *defs.Map
	Setup    sim.Setup
	Ticks    uint32                   // how long it lasts, unless it is won sooner
	Orders   map[uint32][]order.Order // by the tick that applies them, counted from 1
	Bots     []uint8                  // the sides that bots play
	Warnings []string                 // what a scene had to leave out, or likely mistakes in a file

	// NewReferee, if not nil, makes the referee of one match. A host may call it from several goroutines.
	NewReferee func() kbot.Referee

	// NewBot, if not nil, makes the bot of one of Bots for one match. If it returns nil, the built-in bot
	// plays that side. A host may call it from several goroutines.
	NewBot func(side uint8) BotFunc

	lines        map[uint32][]int // the line in the file of each of Orders
	expectations []expectation
	triggers     []trigger
	symbols      []byte // of a Game that comes from a replay, and so has none of its own
}

// Options adapt a scene or a file. The zero value changes nothing.
type Options struct {
	Game   *defs.Game // nil for the built-in game
	Layers []fs.FS    // where to look for a map by name; a later one wins
	Map    string     // "flat", "generated" or a name, in place of the scenario's own map
	Seed   *uint32    // in place of the scenario's own, which is 1 for a scene
	Units  int        // the number of units in idle, march, battle and maze; 0 means 100

	Sight      sim.Sight        // in place of the scenario's own
	Difficulty []sim.Difficulty // in place of the scenario's own: one for all bots, or one for each
}

// newScenario returns the defaults, which a scene or a file then changes.
func newScenario(name string, opts Options) (*Scenario, error) {
	s := &Scenario{Name: name, Game: opts.Game, Ticks: 900, Orders: map[uint32][]order.Order{}}
	s.Setup.Seed = 1
	if opts.Seed != nil {
		s.Setup.Seed = *opts.Seed
	}
	var err error
	if s.Game == nil {
		s.Game, err = gamedata.Builtin()
	}
	return s, err
}

// applyGameOptions puts the sight and the difficulties of some options in place of the scenario's own.
func (s *Scenario) applyGameOptions(opts Options) error {
	s.Setup.Sight = cmp.Or(opts.Sight, s.Setup.Sight)
	switch given := len(opts.Difficulty); {
	case given == 0:
		return nil
	case len(s.Bots) == 0:
		return fmt.Errorf("%s: it has no bot to give a difficulty", s.Name)
	case given != 1 && given != len(s.Bots):
		return fmt.Errorf("%s: it has %s, but there are %d difficulties; give one for all, or one for each",
			s.Name, words.Count(len(s.Bots), "bot"), given)
	}
	for i, side := range s.Bots {
		s.Setup.Sides[side].Difficulty = opts.Difficulty[i%len(opts.Difficulty)]
	}
	return nil
}

// NewWorld returns the world at tick 0.
func (s *Scenario) NewWorld() (*sim.World, error) {
	w, err := sim.New(s.Game, s.Map, s.Setup)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.Name, err)
	}
	for _, side := range s.Bots {
		if int(side) >= w.Sides() {
			return nil, fmt.Errorf("%s: a bot is to play side %d, but the sides are 0 to %d", s.Name, side, w.Sides()-1)
		}
	}
	return w, nil
}

// Done reports whether the match in w has run its length or been decided.
func (s *Scenario) Done(w *sim.World) bool { return s.doneAt(w, w.Tick()) }

func (s *Scenario) doneAt(w *sim.World, tick uint32) bool {
	_, over := w.Winner()
	return over || tick >= s.Ticks
}

func (s *Scenario) atLine(line int) string { return fmt.Sprintf("%s:%d", s.Name, line) }

// addUnit adds a starting unit, and returns the id that it will have.
func (s *Scenario) addUnit(t *defs.Unit, side uint8, at fixed.Vec2, heading fixed.Angle) uint32 {
	s.Setup.Units = append(s.Setup.Units, sim.Placement{Type: t.Name, Side: side, At: at, Heading: heading})
	return uint32(len(s.Setup.Units))
}

func (s *Scenario) give(tick uint32, o order.Order) { s.Orders[tick] = append(s.Orders[tick], o) }
