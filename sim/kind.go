package sim

import (
	"math"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/cob/callin"
	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/internal/nav"
)

// kind is a unit type with what the systems derive from it.
type kind struct {
	defs.Unit // a copy, to save the hot loops a pointer

	class      int        // index into World.classes
	half       fixed.Vec2 // half the footprint
	nw, se     fixed.Vec2 // the corners of where its middle can be on the map
	radius     fixed.Num  // half the footprint's diagonal
	height     fixed.Num
	drives     bool // it moves on land or water
	flies      bool
	floats     bool
	armed      bool // it has a weapon that can shoot at units
	turreted   bool // it fights from the ground, and never has to turn for that
	intercepts bool
	shielded   bool
	hugsGround bool      // it tilts with the ground, is never afloat, and is shorter than a block
	firstGear  fixed.Num // it is in that up to this speed, at least
	stopRange  int64     // a distance, in whole wu, within which it can stop from any speed of its own

	keel, crown fixed.Num // shots can hit it between these heights above its position
	shape

	callIns [callin.Count]int16 // script indexes, or -1
	mounts  []mount
	bones   []int16 // for each script piece, its model piece or -1
	posers  []int16 // for each model piece, its script piece or -1
}

// mount is a weapon slot with its scripts.
type mount struct {
	defs.Mount
	aim, aimFrom, muzzle, fire              int16
	shot, endBurst, blockShot, targetWeight int16

	scripted bool // it waits for its aim script
	lobsHigh bool
	cone     defs.Cone
}

// automatic reports whether a unit attacks with the mount unbidden. The original
// marks bombs as command-fire only to keep them from being dropped in passing.
func (m *mount) automatic() bool {
	return m.Shoots() && (!m.Weapon.CommandFire || m.Weapon.Launcher == defs.Bay)
}

func (b *board) deriveKinds() {
	const leastHeight = 4 * fixed.One // so that a flat model can be hit
	const longestStop = 10 * cellWU   // wu from top speed, however weak the brakes
	b.kinds = make([]kind, len(b.game.Units))
	for i, def := range b.game.Units {
		k := &b.kinds[i]
		*k = kind{Unit: *def, height: max(def.Model.Height, leastHeight)}
		k.half = k.Class.Half()
		k.nw, k.se = b.terrain.confine(fixed.Vec2{}, k.half), b.terrain.confine(b.terrain.size, k.half)
		k.radius = fixed.FromInt(k.half.Len().Floor())
		k.keel, k.crown = -defs.MaxSize*fixed.One, k.height
		if b.rules.RecoilVolumes {
			k.deriveShape()
			b.greatestBound = max(b.greatestBound, k.bound)
		}
		k.flies, k.drives = k.Mobile && k.CanFly, k.Mobile && !k.CanFly
		k.floats = k.Floats()
		if k.drives && b.rules.StopsAtGoal {
			k.BrakeRate = max(k.BrakeRate, k.MaxVelocity.Mul(k.MaxVelocity)/(2*longestStop))
		}
		k.hugsGround = k.drives && !k.floats && !k.Upright && !k.CanHover && k.half.Z < blockCells*cellSize
		if k.drives {
			k.firstGear = min(k.MoveRate1, k.MoveRate2)
			k.stopRange = min(stopDistance(k.MaxVelocity+k.Acceleration, k.BrakeRate), math.MaxInt32)>>fractionBits + 1
		}
		k.findScripts(&b.rules)
		k.matchPieces()
		k.armed = slices.ContainsFunc(k.Mounts, defs.Mount.Shoots)
		k.turreted = !k.flies && k.hasOnlyTurrets()
		k.intercepts = k.HasWeapon(func(w *defs.Weapon) bool { return w.Interceptor })
		k.shielded = k.HasWeapon(func(w *defs.Weapon) bool { return w.Shield.Radius > 0 })
		b.hasShields = b.hasShields || k.shielded
		k.Class = k.Ground()
		k.class = slices.Index(b.classes, k.Class)
		if k.class < 0 {
			k.class, b.classes = len(b.classes), append(b.classes, k.Class)
		}
	}
}

// hasOnlyTurrets reports whether a kind has weapons to attack with, and all of them can point any way.
func (k *kind) hasOnlyTurrets() (found bool) {
	for i := range k.mounts {
		if m := &k.mounts[i]; m.automatic() {
			if m.Weapon.Launcher != defs.Turret || m.cone.Spread != 0 {
				return false
			}
			found = true
		}
	}
	return found
}

func (k *kind) matchPieces() {
	k.posers = slices.Repeat([]int16{-1}, len(k.Model.Pieces))
	for i, name := range k.Script.Pieces() {
		bone := slices.IndexFunc(k.Model.Pieces, func(p defs.Piece) bool { return strings.EqualFold(p.Name, name) })
		k.bones = append(k.bones, int16(bone))
		if bone >= 0 && k.posers[bone] < 0 {
			k.posers[bone] = int16(i)
		}
	}
}

func (w *World) kindNamed(name string) *kind {
	if def := w.game.Unit(name); def != nil {
		return &w.kinds[def.Index]
	}
	return nil
}

func (k *kind) offers(product *kind) bool {
	return slices.ContainsFunc(k.Menu, func(u *defs.Unit) bool { return u.Index == product.Index })
}

// anchor returns the north-west cell of the footprint of a unit at a position.
func (k *kind) anchor(at fixed.Vec2) nav.Cell {
	return nav.Cell{X: defs.Anchor(at.X, k.half.X), Z: defs.Anchor(at.Z, k.half.Z)}
}

// sameAnchor reports whether two positions have the same anchor.
func (k *kind) sameAnchor(a, b fixed.Vec2) bool {
	x, z := halfCell-k.half.X, halfCell-k.half.Z
	return ((a.X+x)^(b.X+x)|((a.Z+z)^(b.Z+z)))>>cellShift == 0
}

// confine returns the nearest position at which the footprint is on the map.
func (k *kind) confine(at fixed.Vec2) fixed.Vec2 {
	return fixed.Vec2{X: min(max(at.X, k.nw.X), k.se.X), Z: min(max(at.Z, k.nw.Z), k.se.Z)}
}

// centre is the inverse of anchor: the position that sits squarely on the cells.
func (k *kind) centre(anchor nav.Cell) fixed.Vec2 { return cellCorner(anchor).Add(k.half) }

// point gives a position in the space of anchors, for testing lines.
func (k *kind) point(at fixed.Vec2) nav.Point {
	return nav.Point{X: (at.X + halfCell - k.half.X).Floor(), Z: (at.Z + halfCell - k.half.Z).Floor()}
}

func (k *kind) footprint(anchor nav.Cell) nav.Rect {
	return nav.Rect{Cell: anchor, W: k.Class.FootprintX, H: k.Class.FootprintZ}
}
