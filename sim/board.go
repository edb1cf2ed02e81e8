package sim

import (
	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/internal/nav"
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
	charts        []*nav.Bitmap    // by class, the cells that suit it; see Charted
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

// Charted returns a board that also knows where each class of mobile unit can go. A world otherwise works
// that out for each class as it comes into play, which is quicker unless there are many worlds.
func (b *Board) Charted() *Board {
	charted := *b
	charted.charts = make([]*nav.Bitmap, len(b.classes))
	byLimits := map[defs.MoveClass]*nav.Bitmap{}
	for i := range b.kinds {
		k := &b.kinds[i]
		if !k.Mobile {
			continue
		}
		limits := k.Class
		limits.FootprintX, limits.FootprintZ = 0, 0
		if byLimits[limits] == nil {
			byLimits[limits] = b.terrain.passable(limits)
		}
		charted.charts[k.class] = byLimits[limits]
	}
	return &charted
}

// passable returns the cells whose slope and depth suit a class. The caller must not change them.
func (b *board) passable(class int) *nav.Bitmap {
	if b.charts != nil && b.charts[class] != nil {
		return b.charts[class]
	}
	return b.terrain.passable(b.classes[class])
}

// Game returns the definitions.
func (b *Board) Game() *defs.Game { return b.game }
