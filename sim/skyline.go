package sim

import (
	"math"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/internal/nav"
)

// lookOver is how far above the surface of a tile, in wu, an eye must have a clear line to see it.
const lookOver = 5

// skyline is the terrain as it blocks sight.
type skyline struct {
	terrain *terrain
	tiles   nav.Rect
	heights []uint8 // of the ground or the sea, at the middle of each tile

	// Rays are costly and most eyes stand still, so the last vista of each is kept. A vista depends only
	// on its viewpoint and the map, so it cannot go stale.
	vistas  [keptVistas]vista
	scratch nav.Bitmap // clear between uses
}

// These bound the memory of the vistas.
const (
	keptVistas     = 2048
	mostKeptRadius = 128 // tiles
)

// vista is the tiles that can be seen from a viewpoint.
type vista struct {
	viewpoint
	tiles nav.Patch // empty until it is used
}

func newSkyline(t *terrain) *skyline {
	s := &skyline{terrain: t, tiles: t.tiles()}
	s.scratch = nav.NewBitmap(s.tiles.W, s.tiles.H)
	s.heights = make([]uint8, 0, s.tiles.W*s.tiles.H)
	for tile := range s.tiles.Cells {
		_, _, _, middle := t.Corners(tile.X*tileCells, tile.Z*tileCells)
		s.heights = append(s.heights, max(middle, uint8(t.SeaLevel)))
	}
	return s
}

// viewpoint is an eye that looks round.
type viewpoint struct {
	tile   nav.Cell
	height int32 // wu
	radius int32 // tiles
}

// viewFrom returns the viewpoint of an eye at a height. One under water looks from the surface.
func (s *skyline) viewFrom(tile nav.Cell, height fixed.Num, radius int32) viewpoint {
	return viewpoint{tile, max(height, s.terrain.sea).Floor(), radius}
}

// light sets the tiles of a disc that the terrain does not hide from its middle. The eye's number only
// chooses where the vista is kept.
func (s *skyline) light(lit *nav.Bitmap, v viewpoint, eye uint32) {
	switch kept := &s.vistas[eye%keptVistas]; {
	case kept.viewpoint == v && len(kept.tiles) > 0:
		lit.Paste(kept.tiles)
	case s.level(v):
		lit.FillDisc(v.tile, v.radius)
	case v.radius > mostKeptRadius:
		s.castRays(lit, v)
	default:
		s.keep(kept, v)
		lit.Paste(kept.tiles)
	}
}

func (s *skyline) keep(kept *vista, v viewpoint) {
	s.castRays(&s.scratch, v)
	kept.viewpoint, kept.tiles = v, s.scratch.Cut(s.around(v), kept.tiles)
}

// around returns the tiles of the square round an eye's disc.
func (s *skyline) around(v viewpoint) nav.Rect {
	return nav.Rect{Cell: v.tile, W: 1, H: 1}.Grow(v.radius).Clip(s.tiles.W, s.tiles.H)
}

// level reports whether the land round an eye is so even that it can hide nothing.
func (s *skyline) level(v viewpoint) bool {
	const blockTiles = blockCells / tileCells
	area := s.around(v)
	around := cornerRange{low: math.MaxUint8, high: uint8(s.terrain.SeaLevel)}
	for z := area.Z; z < area.Z+area.H; z += blockTiles {
		for x := area.X; x < area.X+area.W; x += blockTiles {
			around = around.with(s.terrain.relief(cellCorner(nav.Cell{X: x * tileCells, Z: z * tileCells})))
			if int32(around.high) > min(v.height, max(int32(around.low), s.terrain.SeaLevel)+lookOver) {
				return false
			}
		}
	}
	return true
}

// castRays sends a ray toward each tile on the edge of the square round a disc.
func (s *skyline) castRays(lit *nav.Bitmap, v viewpoint) {
	lit.Set(v.tile, true)
	for _, ahead := range [4]nav.Cell{{X: 1}, {X: -1}, {Z: 1}, {Z: -1}} {
		for _, aside := range [2]nav.Cell{{X: ahead.Z, Z: ahead.X}, {X: -ahead.Z, Z: -ahead.X}} {
			for slant := range v.radius + 1 {
				s.castRay(lit, v, ahead, aside, slant)
			}
		}
	}
}

// castRay sets the tiles of one ray that rise above the horizon so far. The ray goes slant tiles aside
// for each radius that it goes ahead.
func (s *skyline) castRay(lit *nav.Bitmap, v viewpoint, ahead, aside nav.Cell, slant int32) {
	horizonRise, horizonRun := int32(-1), int32(0) // straight down
	tile, drift := v.tile, v.radius/2
	for run, across := int32(1), int32(0); ; run++ {
		tile = nav.Cell{X: tile.X + ahead.X, Z: tile.Z + ahead.Z}
		drift += slant
		if drift >= v.radius {
			tile = nav.Cell{X: tile.X + aside.X, Z: tile.Z + aside.Z}
			drift -= v.radius
			across++
		}
		if run*run+across*across > v.radius*v.radius || !s.tiles.Contains(tile) {
			return
		}
		rise := int32(s.heights[tile.Z*s.tiles.W+tile.X]) - v.height
		if (rise+lookOver)*horizonRun < horizonRise*run {
			continue
		}
		lit.Set(tile, true)
		if rise*horizonRun > horizonRise*run {
			horizonRise, horizonRun = rise, run
		}
	}
}
