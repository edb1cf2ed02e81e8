package sim

import (
	"math"
	"slices"
	"sort"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/internal/nav"
)

// Everything is the side whose view has no fog, as for a spectator.
const Everything = -1

// View is what one side may know of a tick, ready to draw. Allies share what they know.
// Units, blips, shots and features are in id order.
//
// [World.View] fills it, and reuses its memory. It shares only definitions with the world, so it stays as it is
// while the world goes on, and another goroutine may draw it. Keep two to have the last two ticks: a copy of
// the struct would share its lists.
type View struct {
	Tick        uint32
	Side        int // or Everything
	Over        bool
	Winner      int // a team, or -1
	WindSpeed   int32
	WindHeading fixed.Angle

	Sides    []SideView
	Units    []UnitView // of the side's team, and the enemies that it sees
	Blips    []Blip     // the other enemies that it detects
	Shots    []Shot     // in sight
	Features []FeatureView

	// Effects are those of the last step that the side could see or hear, in the order in which they happened.
	// There are none without [World.KeepEffects].
	Effects []Effect

	Sight    Tiles // what the team sees now
	Radar    Tiles // what its radar or sonar covers, whether or not an enemy jams that
	Explored Tiles // what it has ever seen

	dead  []UnitView // those of Effects
	parts unitParts
}

// unitParts is the memory that the lists of some units share.
type unitParts struct {
	pieces   []PieceView
	commands []CommandView
	batches  []BatchView
}

func (p *unitParts) reset() { *p = unitParts{p.pieces[:0], p.commands[:0], p.batches[:0]} }

// extend appends items to a list, and returns them as they are in the list.
func extend[T any](list *[]T, items ...T) []T {
	*list = append(*list, items...)
	return last(*list, len(items))
}

// last returns the end of a list, with no room to append to it. It is nil if it is empty.
func last[T any](list []T, n int) []T {
	if n == 0 {
		return nil
	}
	return slices.Clip(list[len(list)-n:])
}

// copyOf returns a unit whose lists are copies in these parts.
func (p *unitParts) copyOf(u UnitView) UnitView {
	u.Pieces = extend(&p.pieces, u.Pieces...)
	u.Commands = extend(&p.commands, u.Commands...)
	u.Production = extend(&p.batches, u.Production...)
	return u
}

// Unit returns the unit of the view that has an id, or nil.
func (v *View) Unit(id uint32) *UnitView { return unitAmong(v.Units, id) }

// unitAmong looks for a unit in a list that is in id order.
func unitAmong(units []UnitView, id uint32) *UnitView {
	i := sort.Search(len(units), func(i int) bool { return units[i].ID >= id })
	if i == len(units) || units[i].ID != id {
		return nil
	}
	return &units[i]
}

// SideView is a side as another knows it.
type SideView struct {
	Team          uint8
	Defeated      bool
	Allied        bool
	Metal, Energy Resource // zero unless it is Allied
}

// UnitView is a unit as a side sees it.
type UnitView struct {
	ID      uint32
	Type    *defs.Unit
	Pos     fixed.Vec3
	Heading fixed.Angle
	Pitch   fixed.Angle
	Health  int32     // at least 0
	Built   fixed.Num // from 0 for a new frame to 1 for a finished unit
	Carrier uint32    // 0 unless it is aboard a unit of the view
	Job     uint32    // the unit of the view that it builds or repairs, or 0
	Side    uint8

	Airborne, Active, Stunned, Cloaked bool

	Stowed bool // inside its Carrier, where no enemy sees it; all its pieces are Hidden

	Pieces []PieceView // one for each of Type.Model.Pieces

	// The rest is zero for an enemy.
	MoveMode   order.MoveMode
	FireMode   order.FireMode
	Rounds     int32         // of its stockpile weapons
	Commands   []CommandView // the first is being carried out
	Production []BatchView   // of a factory
}

// PieceView is where a piece of a model is in the world: its origin, and its own X, Y and Z axes.
type PieceView struct {
	Pos                fixed.Vec3
	Right, Up, Forward fixed.Vec3
	Hidden             bool // by its script, or thrown as debris
}

// Point takes a point from the piece's own space to the world.
func (p *PieceView) Point(own fixed.Vec3) fixed.Vec3 {
	x, y, z := int64(own.X), int64(own.Y), int64(own.Z)
	along := func(right, up, forward fixed.Num) fixed.Num {
		return fixed.Num((x*int64(right) + y*int64(up) + z*int64(forward)) >> fractionBits)
	}
	return fixed.Vec3{
		X: p.Pos.X + along(p.Right.X, p.Up.X, p.Forward.X),
		Y: p.Pos.Y + along(p.Right.Y, p.Up.Y, p.Forward.Y),
		Z: p.Pos.Z + along(p.Right.Z, p.Up.Z, p.Forward.Z),
	}
}

// CommandView is an entry in a unit's queue.
type CommandView struct {
	Kind    order.Kind
	Auto    bool       // the unit thought of it itself
	Lost    bool       // its target is no longer in the view, so At and Target are zero
	At      fixed.Vec2 // the place, or where the target is
	Target  uint32     // a unit or a blip of the view, or 0
	Product *defs.Unit // the type to build, or nil
}

// BatchView is an entry in a factory's queue.
type BatchView struct {
	Type  *defs.Unit
	Count uint32
}

// Blip is an enemy that is known only from radar or sonar.
type Blip struct {
	ID   uint32
	Side uint8
	At   fixed.Vec2
}

// Shot is a projectile in flight. A beam is an [Effect] instead.
type Shot struct {
	ID       uint32
	Weapon   *defs.Weapon
	Pos, Vel fixed.Vec3
}

// FeatureView is a wreck, a rock, a tree or a vent in sight.
type FeatureView struct {
	ID      uint32
	Type    *defs.Feature
	Remains *defs.Unit // the type whose wreck it is, or nil
	Pos     fixed.Vec3 // of the middle of its base
	Burning bool
}

// TileSize is the side of the squares in which sensors work, in wu.
const TileSize = tileWU

// Tiles is a part of the map.
type Tiles struct {
	Columns, Rows int32

	// Bits has the rows from north to south, each starting a new word. A word's lowest bit is its westernmost tile.
	Bits []uint32
}

// Has reports whether a point is in one of the tiles.
func (t *Tiles) Has(at fixed.Vec2) bool {
	tile := tileOf(at)
	return nav.Rect{W: t.Columns, H: t.Rows}.Contains(tile) && *t.word(tile)>>(tile.X%stripTiles)&1 != 0
}

func (t *Tiles) word(tile nav.Cell) *uint32 { return &t.Bits[tile.Z*t.stride()+tile.X/stripTiles] }
func (t *Tiles) stride() int32              { return (t.Columns + stripTiles - 1) / stripTiles }

// reset gives the tiles the size of an area, and has them hold all of it or none.
func (t *Tiles) reset(area nav.Rect, all bool) {
	t.Columns, t.Rows = area.W, area.H
	words := int(t.stride() * t.Rows)
	t.Bits = slices.Grow(t.Bits[:0], words)[:words]
	clear(t.Bits)
	for i := 0; all && i < words; i++ {
		t.Bits[i] = math.MaxUint32
	}
}

func (t *Tiles) copy(from *Tiles) {
	*t = Tiles{from.Columns, from.Rows, append(t.Bits[:0], from.Bits...)}
}
