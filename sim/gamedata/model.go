package gamedata

import (
	"fmt"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/tdf"
	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/tdo"
	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/vfs"
)

const boxVertices = 8

// textModel reads a model written as TDF: one root section, in which each
// nested section is a child piece.
func (f *files) textModel(file *vfs.File) *Model {
	root := f.parse(file)
	if root == nil {
		return nil
	}
	if len(root.Sections) != 1 {
		f.damaged(file,
			fmt.Errorf("found %d sections at the top; a model has one, with the other pieces nested in it",
				len(root.Sections)))
		return nil
	}
	pieces := f.textPieces(nil, root.Sections[0], -1)
	if len(pieces) > tdo.MaxPieces {
		f.damaged(file, fmt.Errorf("the model has %d pieces; the limit is %d", len(pieces), tdo.MaxPieces))
		return nil
	}
	return f.assemble(file, pieces)
}

func (f *files) textPieces(pieces []tdo.Piece, s *tdf.Section, parent int) []tdo.Piece {
	piece := tdo.Piece{Name: s.Name, Parent: parent}
	for _, field := range s.Fields {
		switch p := (place{s.File, field.Line}); field.Key {
		case "offset":
			piece.Offset = f.vector(p, field)
		case "size":
			size := f.vector(p, field)
			piece.Vertices = boxVertices
			piece.Min = fixed.Vec3{X: -size.X / 2, Z: -size.Z / 2}
			piece.Max = fixed.Vec3{X: size.X / 2, Y: size.Y, Z: size.Z / 2}
		default:
			f.warn(p, "ignoring %.40q: a piece has only offset and size", field.Key)
		}
	}
	index := len(pieces)
	pieces = append(pieces, piece)
	for _, child := range s.Sections {
		pieces = f.textPieces(pieces, child, index)
	}
	return pieces
}

func (f *files) vector(p place, field tdf.Field) fixed.Vec3 {
	var v [3]fixed.Num
	words := strings.SplitN(field.Value, " ", len(v)+1)
	ok := len(words) == len(v)
	for i := 0; ok && i < len(v); i++ {
		var n tdf.Number
		n, ok = tdf.ParseNumber(words[i])
		v[i] = fixed.Wide(n.Scale(fixed.One, 1)).Narrow()
	}
	if !ok {
		f.warn(p, "%s is %.40q; want three numbers, as in 0 4.5 -2; using 0 0 0", field.Key, field.Value)
		return fixed.Vec3{}
	}
	return fixed.Vec3{X: v[0], Y: v[1], Z: v[2]}
}

// assemble keeps what the simulation needs of a model's geometry.
func (f *files) assemble(file *vfs.File, pieces []tdo.Piece) *Model {
	m := &Model{Pieces: make([]Piece, len(pieces))}
	altitudes := make([]fixed.Wide, len(pieces))
	middle := func(a, b fixed.Num) fixed.Num { return fixed.Num((int64(a) + int64(b)) / 2) }
	for i, p := range pieces {
		center := fixed.Vec3{X: middle(p.Min.X, p.Max.X), Y: middle(p.Min.Y, p.Max.Y), Z: middle(p.Min.Z, p.Max.Z)}
		m.Pieces[i] = Piece{canonical(p.Name), p.Parent, bounded(p.Offset), bounded(center), p.Vertices >= 3}
		if m.Pieces[i].Offset != p.Offset || m.Pieces[i].Center != center {
			f.warn(place{file: file.Name}, "piece %.40q lies more than %d wu out; moving it in", p.Name, maxSize)
		}
		altitudes[i] = fixed.Wide(p.Offset.Y)
		if p.Parent >= 0 {
			altitudes[i] += altitudes[p.Parent]
		}
		if p.Vertices > 0 {
			m.Height = max(m.Height, min(altitudes[i]+fixed.Wide(p.Max.Y), maxSize*fixed.One).Narrow())
		}
	}
	return m
}

func bounded(v fixed.Vec3) fixed.Vec3 {
	const limit = maxSize * fixed.One
	return fixed.Vec3{X: clamp(v.X, -limit, limit), Y: clamp(v.Y, -limit, limit), Z: clamp(v.Z, -limit, limit)}
}

// box stands in for a missing model. It is half as tall as it is wide.
func box(c MoveClass) *Model {
	height := fixed.FromInt(min(c.FootprintX, c.FootprintZ) * cellSize / 2)
	return &Model{
		Pieces: []Piece{{Name: "base", Parent: -1, Center: fixed.Vec3{Y: height / 2}, Solid: true}},
		Height: height,
	}
}
