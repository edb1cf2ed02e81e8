package sim

import (
	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// Board is a game on a map, with all that follows from those two. It never changes, so the worlds
// that are made from one share that memory, on any goroutine.
type Board struct{ board }

type board struct {
	game          *defs.Game
	rules         defs.Ruleset // a copy, to save the hot loops a pointer
	terrain       *terrain
	kinds         []kind           // by unit type
	classes       []defs.MoveClass // the distinct ways of standing on the map
	hasShields    bool             // some type has
	greatestBound fixed.Num        // of any type's volume
}

// NewBoard keeps game and terrain, which must not change afterwards.
func NewBoard(game *defs.Game, terrain *defs.Map) (*Board, error) {
	if err := terrain.Validate(); err != nil {
		return nil, err
	}
	b := &Board{board{game: game, rules: game.Ruleset, terrain: newTerrain(terrain)}}
	b.deriveKinds()
	return b, nil
}

// Game returns the definitions.
func (b *Board) Game() *defs.Game { return b.game }
