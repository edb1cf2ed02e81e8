package scenario

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
)

// Driver is [kbot.Driver] with engines that can also have bots look at the world.
type Driver struct{ kbot.Driver }

// Open starts the match that a header describes.
func (Driver) Open(h *replay.Header) (replay.Engine, error) {
	e, err := kbot.Open(h)
	if err != nil {
		return nil, err
	}
	host := &botHost{Engine: e}
	for side := range uint8(e.World().Sides()) {
		host.bots = append(host.bots, NewBot(side))
	}
	return host, nil
}

type botHost struct {
	*kbot.Engine
	bots []*Bot // by side
}

func (h *botHost) Capabilities() replay.Capabilities {
	can := h.Engine.Capabilities()
	can.Think = h.think
	return can
}

func (h *botHost) think(sides []int) error {
	for side, bot := range h.bots {
		if sides == nil || slices.Contains(sides, side) {
			bot.Orders(h.World())
		}
	}
	return nil
}
