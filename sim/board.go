package sim

import (
	"slices"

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
	charts        charts           // see Charted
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
	b.charts = make(charts, len(b.classes))
	return b, nil
}

// Charted returns a board that also knows where each class of mobile unit can go. A world otherwise works
// that out for each class as it comes into play, which is quicker unless there are many worlds.
func (b *Board) Charted() *Board {
	charted := *b
	charted.charts = make(charts, len(b.classes))
	for i := range b.kinds {
		if k := &b.kinds[i]; k.Mobile {
			b.passable(charted.charts, k.class)
		}
	}
	return &charted
}

// charts has, by class, the cells whose slope and depth suit it, or nil until they are needed.
type charts []*nav.Bitmap

// passable looks up the cells of a class, and adds them if need be. The caller must not change them.
// Classes that differ only in their footprints share the entry of the first.
func (b *board) passable(known charts, class int) *nav.Bitmap {
	limits := b.classes[class]
	first := slices.IndexFunc(b.classes, func(other defs.MoveClass) bool {
		other.FootprintX, other.FootprintZ = limits.FootprintX, limits.FootprintZ
		return other == limits
	})
	if known[first] == nil {
		known[first] = b.terrain.passable(limits)
	}
	return known[first]
}

// Game returns the definitions.
func (b *Board) Game() *defs.Game { return b.game }
