package scenario

import (
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay/scenario/internal/bot"
	"github.com/kbot-replay/kbot-replay/sim"
)

// Bot plays one side of one match, with any game's build menus. It expands,
// builds an army and attacks. It only reads the world, and the same sequence of
// worlds always draws the same orders from it.
type Bot struct{ mind *bot.Mind }

// NewBot returns a bot for a side. It can take over at any tick.
func NewBot(side uint8) *Bot { return &Bot{bot.New(side, new(bot.Atlas))} }

// Trouble says why the bot's side cannot make progress, or gives "" while it can.
func (b *Bot) Trouble() string { return b.mind.Trouble() }

// Orders returns what the bot wants done, given w as it is now. Call it on every
// tick: it thinks once a second, and expects its orders to have been applied by
// the next time.
func (b *Bot) Orders(w *sim.World) []order.Order { return b.mind.Think(w) }
