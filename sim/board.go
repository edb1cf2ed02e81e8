package sim

import (
	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/internal/revision"
)

// Board is a game on a map, with all that follows from those two. It never changes, so the worlds
// that are made from one share that memory, on any goroutine.
type Board struct{ board }

type board struct {
	game       *defs.Game
	old        revision.Old
	terrain    *terrain
	kinds      []kind           // by unit type
	classes    []defs.MoveClass // the distinct ways of standing on the map
	hasShields bool             // some type has
}

// NewBoard keeps game and terrain, which must not change afterwards.
func NewBoard(game *defs.Game, terrain *defs.Map) (*Board, error) {
	if err := terrain.Validate(); err != nil {
		return nil, err
	}
	b := &Board{board{game: game, old: revision.Of(game.Rules), terrain: newTerrain(terrain)}}
	b.deriveKinds()
	return b, nil
}

func (b *board) spring() bool { return b.game.Profile == cob.Spring }

func (b *board) recoilCallIns() bool { return b.spring() && !b.old.OriginalCallIns }
func (b *board) recoilGunnery() bool { return b.spring() && !b.old.OriginalGunnery }
