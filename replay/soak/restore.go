package soak

import (
	"fmt"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
)

// restoreEvery is the number of ticks between restores.
const restoreEvery = 50

// restoringDriver is this build, with engines that are saved and restored as they run.
type restoringDriver struct{ kbot.Driver }

func (restoringDriver) Open(h *replay.Header) (replay.Engine, error) {
	first, err := kbot.Open(h)
	if err != nil {
		return nil, err
	}
	spare, err := kbot.Open(h)
	return &restoringEngine{first, spare}, err
}

// restoringEngine moves its match back and forth between two worlds. Anything that the world which takes
// over holds outside the state is stale, and so shows as a difference.
type restoringEngine struct {
	*kbot.Engine
	spare *kbot.Engine
}

func (e *restoringEngine) Step(orders []replay.Order) error {
	if tick := e.World().Tick(); tick > 0 && tick%restoreEvery == 0 {
		if err := e.World().CheckCaches(); err != nil {
			return err
		}
		if err := e.spare.Restore(e.State()); err != nil {
			return fmt.Errorf("the world refuses its own state: %w", err)
		}
		e.Engine, e.spare = e.spare, e.Engine
	}
	return e.Engine.Step(orders)
}
