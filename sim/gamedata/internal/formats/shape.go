package formats

import (
	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// shapeOf returns the least shape that holds some vertices.
func shapeOf(vertices []fixed.Vec3) defs.Shape {
	var box Piece
	for _, v := range vertices {
		box.Add(v)
	}
	shape := box.Box()
	for i, v := range vertices {
		for edge, cut := range box.cutsThrough(v) {
			if i == 0 || cut < shape.Cuts[edge] {
				shape.Cuts[edge] = cut
			}
		}
	}
	return shape
}

// Box returns the piece's bounds as a shape without cuts.
func (p *Piece) Box() defs.Shape {
	least, most := Bounded(p.Min), Bounded(p.Max)
	size := most.Sub(least)
	return defs.Shape{Middle: least.Add(size.Mul(fixed.One / 2)), Size: Bounded(size)}
}

// cutsThrough returns the cuts of the piece's bounds that pass through a vertex. One may be beyond [defs.FullCut].
func (p *Piece) cutsThrough(v fixed.Vec3) defs.Cuts {
	fromSides := func(n, least, most fixed.Num) (low, high uint8) {
		length := max(int64(most)-int64(least), 1)
		share := func(from, to fixed.Num) uint8 { return uint8((int64(to) - int64(from)) * defs.FullCut / length) }
		return share(least, n), share(n, most)
	}
	left, right := fromSides(v.X, p.Min.X, p.Max.X)
	back, front := fromSides(v.Z, p.Min.Z, p.Max.Z)
	_, top := fromSides(v.Y, p.Min.Y, p.Max.Y)
	return defs.Cuts{
		left + back, right + back, right + front, left + front,
		top + left, top + right, top + back, top + front,
	}
}

// Bounded moves a point to within [defs.MaxSize] of the origin on each axis.
func Bounded(v fixed.Vec3) fixed.Vec3 {
	const limit = defs.MaxSize * fixed.One
	clamp := func(n fixed.Num) fixed.Num { return min(max(n, -limit), limit) }
	return fixed.Vec3{X: clamp(v.X), Y: clamp(v.Y), Z: clamp(v.Z)}
}
