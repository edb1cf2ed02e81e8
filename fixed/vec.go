package fixed

// Vec2 is a point or a displacement on the map: X runs east and Z south.
type Vec2 struct{ X, Z Num }

// Vec3 is a point or a displacement in space: Y is up.
type Vec3 struct{ X, Y, Z Num }

// Along returns the displacement of the given length on a heading. Heading 0
// points to -Z and [Quarter] to -X.
func Along(heading Angle, length Num) Vec2 {
	return Vec2{-heading.Sin(length), -heading.Cos(length)}
}

// Heading returns the heading on which v points, as [Along] counts it.
func (v Vec2) Heading() Angle { return Atan2(-v.X, -v.Z) }

// Add returns v+w.
func (v Vec2) Add(w Vec2) Vec2 { return Vec2{v.X + w.X, v.Z + w.Z} }

// Sub returns v-w.
func (v Vec2) Sub(w Vec2) Vec2 { return Vec2{v.X - w.X, v.Z - w.Z} }

// Len returns the length of v, rounded down. It saturates.
func (v Vec2) Len() Num { return Wide(Sqrt(square(v.X) + square(v.Z))).Narrow() }

// Within reports whether v is no longer than radius. It is exact.
func (v Vec2) Within(radius Num) bool {
	return radius >= 0 && square(v.X)+square(v.Z) <= square(radius)
}

// At returns the point at height y above v.
func (v Vec2) At(y Num) Vec3 { return Vec3{v.X, y, v.Z} }

// Add returns v+w.
func (v Vec3) Add(w Vec3) Vec3 { return Vec3{v.X + w.X, v.Y + w.Y, v.Z + w.Z} }

// Sub returns v-w.
func (v Vec3) Sub(w Vec3) Vec3 { return Vec3{v.X - w.X, v.Y - w.Y, v.Z - w.Z} }

// Len returns the length of v, rounded down. It saturates.
func (v Vec3) Len() Num { return Wide(Sqrt(square(v.X) + square(v.Y) + square(v.Z))).Narrow() }

// Mul returns v×n, with each part rounded down.
func (v Vec3) Mul(n Num) Vec3 { return Vec3{v.X.Mul(n), v.Y.Mul(n), v.Z.Mul(n)} }

// Dot returns the dot product of v and w, with each term rounded down. It saturates.
func (v Vec3) Dot(w Vec3) Num {
	term := func(a, b Num) Wide { return Wide(a) * Wide(b) >> 16 }
	return (term(v.X, w.X) + term(v.Y, w.Y) + term(v.Z, w.Z)).Narrow()
}

// Resize returns the vector of a length that points as v does, rounded toward zero. Zero stays zero.
func (v Vec3) Resize(length Num) Vec3 {
	own := max(int64(Sqrt(square(v.X)+square(v.Y)+square(v.Z))), 1)
	part := func(n Num) Num { return Num(int64(n) * int64(length) / own) }
	return Vec3{part(v.X), part(v.Y), part(v.Z)}
}

// Flat returns v without its height.
func (v Vec3) Flat() Vec2 { return Vec2{v.X, v.Z} }

func square(n Num) uint64 { return uint64(int64(n) * int64(n)) }
