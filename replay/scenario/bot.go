package scenario

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/scenario/internal/bot"
	"github.com/kbot-replay/kbot-replay/sim"
)

// Bot plays one side of one match, with any game's build menus. It expands, builds an army and
// attacks. It only reads the world, and always gives the same orders for the same sequence of worlds.
type Bot struct{ mind *bot.Mind }

// NewBot returns a bot for a side. It can take over at any tick.
func NewBot(side uint8) *Bot { return &Bot{bot.New(side, new(bot.Atlas))} }

// Orders returns the bot's orders for the world as it is now. Call it on every tick: the bot thinks
// once a second, and expects its orders to have been applied by the next time.
func (b *Bot) Orders(w *sim.World) []order.Order { return b.mind.Think(w) }

// Driver is a [kbot.Driver] whose engines can also have bots think, without applying their orders.
// An audit uses that to test that reading the world does not change it.
type Driver struct {
	kbot.Driver

	// Charted opens matches with [kbot.OpenCharted], which is quicker for many engines of one match.
	Charted bool
}

// Open starts the match that a header describes.
func (d Driver) Open(h *replay.Header) (replay.Engine, error) {
	open := kbot.Open
	if d.Charted {
		open = kbot.OpenCharted
	}
	e, err := open(h)
	if err != nil {
		return nil, err
	}
	engine := &engineWithBots{Engine: e}
	for side := range uint8(e.World().Sides()) {
		engine.bots = append(engine.bots, NewBot(side))
	}
	return engine, nil
}

type engineWithBots struct {
	*kbot.Engine
	bots []*Bot // by side
}

func (e *engineWithBots) Capabilities() replay.Capabilities {
	can := e.Engine.Capabilities()
	can.Think = func(sides []int) error {
		for side, bot := range e.bots {
			if sides == nil || slices.Contains(sides, side) {
				bot.Orders(e.World())
			}
		}
		return nil
	}
	return can
}
