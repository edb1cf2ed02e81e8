package sim

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/internal/nav"
)

// A team has explored each tile that it has ever had in sight. Only a strip with such a tile has a row.

const (
	stripTiles = 32

	// A strip's id can be read in decimal: 1204503 is team 12, row 45 of tiles, and the fourth strip from the west.
	idsPerTeam    = 100_000
	idsPerTileRow = 100
)

func stripID(team uint8, tile nav.Cell) uint32 {
	return uint32(team)*idsPerTeam + uint32(tile.Z*idsPerTileRow+tile.X/stripTiles)
}

// stripStart returns the westernmost tile of a strip.
func stripStart(id uint32) nav.Cell {
	return nav.Cell{X: int32(id % idsPerTileRow * stripTiles), Z: int32(id % idsPerTeam / idsPerTileRow)}
}

func describeStrip(id uint32) string {
	first := stripStart(id)
	return fmt.Sprintf("team %d, eastward from %d, %d", id/idsPerTeam, first.X*tileWU, first.Z*tileWU)
}

// findStrip returns where a strip is, or would be, in its table.
func (w *World) findStrip(id uint32) (int, bool) {
	return slices.BinarySearchFunc(w.explored, id, func(s strip, id uint32) int { return cmp.Compare(s.ID, id) })
}

// explores reports whether the match keeps a record of explored ground.
func (w *World) explores() bool { return w.rules.TeamsExplore && !w.setup.Mapped }

// explore adds the tiles in a team's sight to its record.
func (w *World) explore(team uint8, sight *nav.Bitmap) {
	i, _ := w.findStrip(stripID(team, nav.Cell{}))
	for first, tiles := range sight.Runs {
		id := stripID(team, first)
		for i < len(w.explored) && w.explored[i].ID < id {
			i++
		}
		if i == len(w.explored) || w.explored[i].ID != id {
			w.explored = slices.Insert(w.explored, i, strip{ID: id})
		}
		w.explored[i].Tiles |= tiles
	}
}

// Explored reports whether a side's team has ever had a point of the map in sight. The record is kept in
// tiles of 32 wu. In a match that is [Setup.Mapped], or of rules revision 1 or 2, all of the map is explored.
func (w *World) Explored(side uint8, at fixed.Vec2) bool {
	if int(side) >= len(w.sides) || !w.terrain.contains(at) {
		return false
	}
	if !w.explores() {
		return true
	}
	tile := tileOf(at)
	i, found := w.findStrip(stripID(w.team(side), tile))
	return found && w.explored[i].Tiles>>(tile.X%stripTiles)&1 != 0
}
