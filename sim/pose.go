package sim

import (
	"github.com/kbot-replay/kbot-replay/cob/callin"
	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// piecePosition returns where a piece of the script is in the world, in its
// present pose. A piece that the model lacks is at the unit's position.
func (w *World) piecePosition(u actor, piece int32) fixed.Vec3 {
	if bone := u.kind.bone(piece); bone >= 0 {
		return w.posed(u, bone, fixed.Vec3{})
	}
	return u.Pos
}

// pointOn is piecePosition for a muzzle or a pivot, where the middle of the unit
// is the better stand-in.
func (w *World) pointOn(u actor, piece int32) fixed.Vec3 {
	if u.kind.bone(piece) < 0 {
		return u.middle()
	}
	return w.piecePosition(u, piece)
}

// weakSpot returns the point of a unit that weapons aim at: the middle of the
// piece that its script names, kept within the box that shots can hit.
func (w *World) weakSpot(u actor) fixed.Vec3 {
	bone := u.kind.bone(w.queryPiece(u, u.kind.callIns[callin.SweetSpot], -1))
	if bone < 0 {
		return u.middle()
	}
	spot := w.posed(u, bone, u.kind.Model.Pieces[bone].Center)
	spot.Y = min(max(spot.Y, u.Pos.Y+u.kind.height/4), u.top()-u.kind.height/4)
	return spot
}

// markInWorld returns the point of a unit's volume that weapons aim at, and from which their range counts.
func (u actor) markInWorld() fixed.Vec3 { return u.toWorld(u.kind.mark) }

// aimPoint returns a point of a unit that a weapon can hit, without asking its script.
func (w *World) aimPoint(def *defs.Weapon, target actor) fixed.Vec3 {
	if w.rules.RecoilVolumes {
		return w.withinReach(def, target, target.markInWorld())
	}
	return w.withinReach(def, target, target.middle())
}

// withinReach moves a point of a unit to where a weapon's shots would hit it: to their side of the water's surface
// and, unless it has a volume, over its footprint.
func (w *World) withinReach(def *defs.Weapon, target actor, point fixed.Vec3) fixed.Vec3 {
	const clearance = 4 * fixed.One
	if !w.rules.AimsWithinReach {
		return point
	}
	k, sea := target.kind, w.terrain.sea
	if !w.rules.RecoilVolumes { // its cells may lie up to half a cell aside
		room := k.half.Sub(fixed.Vec2{X: halfCell, Z: halfCell})
		point.X = min(max(point.X, target.Pos.X-room.X), target.Pos.X+room.X)
		point.Z = min(max(point.Z, target.Pos.Z-room.Z), target.Pos.Z+room.Z)
	}
	switch {
	case def.IsTorpedo():
		point.Y = min(point.Y, sea-fixed.One)
	case !def.WaterWeapon && target.Pos.Y < sea:
		point.Y = max(point.Y, min(sea+clearance, (sea+target.Pos.Y+k.crown)/2))
	}
	return point
}

func (k *kind) bone(piece int32) int {
	if piece < 0 || int(piece) >= len(k.bones) {
		return -1
	}
	return int(k.bones[piece])
}

// posed takes a point from a model piece's own frame to the world.
func (w *World) posed(u actor, bone int, p fixed.Vec3) fixed.Vec3 {
	poses := w.pieces.Of(u.i)
	for ; bone >= 0; bone = u.kind.Model.Pieces[bone].Parent {
		if piece := u.kind.posers[bone]; piece >= 0 {
			pose := &poses[piece]
			p.X, p.Y = rotate(p.X, p.Y, pose.Turn[2])
			p.Y, p.Z = rotate(p.Y, p.Z, pose.Turn[0])
			p.X, p.Z = rotate(p.X, p.Z, pose.Turn[1])
			p = p.Add(fixed.Vec3{X: pose.Move[0], Y: pose.Move[1], Z: pose.Move[2]})
		}
		p = p.Add(u.kind.Model.Pieces[bone].Offset)
	}
	return u.toWorld(p)
}

// poseAll is posed for the origin and the axes of each piece of a model. It works from the root down.
func (w *World) poseAll(u actor, placed []PieceView) {
	hull := PieceView{
		Pos: u.Pos, Right: fixed.Vec3{X: fixed.One}, Up: fixed.Vec3{Y: fixed.One}, Forward: fixed.Vec3{Z: -fixed.One},
	}
	turnAxes(&hull.Right, &hull.Forward, u.Heading)
	turnAxes(&hull.Up, &hull.Forward, -u.Pitch)
	poses, bones := w.pieces.Of(u.i), u.kind.Model.Pieces
	for i, piece := range u.kind.posers {
		p, bone, parent := &placed[i], &bones[i], &hull
		if bone.Parent >= 0 {
			parent = &placed[bone.Parent]
		}
		*p = *parent
		if piece < 0 {
			p.Pos, p.Hidden = parent.Point(bone.Offset), !bone.Solid
			continue
		}
		pose := &poses[piece]
		p.Pos = parent.Point(bone.Offset.Add(fixed.Vec3{X: pose.Move[0], Y: pose.Move[1], Z: pose.Move[2]}))
		p.Hidden = pose.Hidden
		if pose.Turn != [3]fixed.Angle{} {
			turnAxes(&p.Right, &p.Forward, pose.Turn[1])
			turnAxes(&p.Up, &p.Forward, pose.Turn[0])
			turnAxes(&p.Right, &p.Up, pose.Turn[2])
		}
	}
}

// turnAxes is rotate for two axes of a frame.
func turnAxes(a, b *fixed.Vec3, by fixed.Angle) {
	if by != 0 {
		cos, sin := by.Cos(fixed.One), by.Sin(fixed.One)
		*a, *b = a.Mul(cos).Add(b.Mul(sin)), b.Mul(cos).Sub(a.Mul(sin))
	}
}

// toWorld takes a point from the space of a unit's model to the world.
func (u actor) toWorld(p fixed.Vec3) fixed.Vec3 {
	p.Y, p.Z = rotate(p.Y, p.Z, -u.Pitch)
	p.X, p.Z = rotate(p.X, p.Z, u.Heading)
	p.Z = -p.Z
	return u.Pos.Add(p)
}

// toModel turns a displacement in the world into the space of a unit's model.
func (u actor) toModel(p fixed.Vec3) fixed.Vec3 {
	p.Z = -p.Z
	p.X, p.Z = rotate(p.X, p.Z, -u.Heading)
	p.Y, p.Z = rotate(p.Y, p.Z, u.Pitch)
	return p
}

func rotate(a, b fixed.Num, by fixed.Angle) (fixed.Num, fixed.Num) {
	if by == 0 {
		return a, b
	}
	return by.Cos(a) - by.Sin(b), by.Sin(a) + by.Cos(b)
}
