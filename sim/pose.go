package sim

import "github.com/kbot-replay/kbot-replay/fixed"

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
	bone := u.kind.bone(w.queryPiece(u, u.kind.callIns[sweetSpot], -1))
	if bone < 0 {
		return u.middle()
	}
	spot := w.posed(u, bone, u.kind.Model.Pieces[bone].Center)
	spot.Y = min(max(spot.Y, u.Pos.Y+u.kind.height/4), u.top()-u.kind.height/4)
	return spot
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
	p.Y, p.Z = rotate(p.Y, p.Z, -u.Pitch)
	p.X, p.Z = rotate(p.X, p.Z, u.Heading)
	p.Z = -p.Z
	return u.Pos.Add(p)
}

func rotate(a, b fixed.Num, by fixed.Angle) (fixed.Num, fixed.Num) {
	if by == 0 {
		return a, b
	}
	return by.Cos(a) - by.Sin(b), by.Sin(a) + by.Cos(b)
}
