package gamedata

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/formats"
	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/vfs"
)

const boxVertices = 8

// textModel reads a model written as TDF: one root section, in which each
// nested section is a child piece.
func (f *files) textModel(file *vfs.File) *defs.Model {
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
	if len(pieces) > defs.MaxPieces {
		f.damaged(file, fmt.Errorf("the model has %d pieces; the limit is %d", len(pieces), defs.MaxPieces))
		return nil
	}
	return f.assemble(file, pieces)
}

func (f *files) textPieces(pieces []formats.Piece, s *tdf.Section, parent int) []formats.Piece {
	piece := formats.Piece{Name: s.Name, Parent: parent}
	var cuts defs.Cuts
	var drawn formats.Piece
	for _, field := range s.Fields {
		switch p := (tdf.Place{File: s.File, Line: field.Line}); field.Key {
		case "offset":
			piece.Offset = f.vector(p, field)
		case "size":
			piece.Vertices = boxVertices
			piece.Min, piece.Max = standingBox(f.vector(p, field))
		case "shape":
			piece.IsDrawn = true
			drawn.Min, drawn.Max = standingBox(f.vector(p, field))
		case "cuts":
			cuts = f.cuts(p, field)
		default:
			f.Warn(p, "ignoring %.40q: a piece has only offset, size, shape and cuts", field.Key)
		}
	}
	piece.Shape = piece.Box()
	if piece.IsDrawn {
		piece.Shape = drawn.Box()
	}
	piece.Shape.Cuts = cuts
	index := len(pieces)
	pieces = append(pieces, piece)
	for _, child := range s.Sections {
		pieces = f.textPieces(pieces, child, index)
	}
	return pieces
}

// standingBox returns the bounds of a box that stands on the origin.
func standingBox(size fixed.Vec3) (least, most fixed.Vec3) {
	return fixed.Vec3{X: -size.X / 2, Z: -size.Z / 2}, fixed.Vec3{X: size.X / 2, Y: size.Y, Z: size.Z / 2}
}

func (f *files) vector(p tdf.Place, field tdf.Field) fixed.Vec3 {
	var v [3]fixed.Num
	words := strings.SplitN(field.Value, " ", len(v)+1)
	ok := len(words) == len(v)
	for i := 0; ok && i < len(v); i++ {
		var n tdf.Number
		n, ok = tdf.ParseNumber(words[i])
		v[i] = fixed.Wide(n.Scale(fixed.One, 1)).Narrow()
	}
	if !ok {
		f.Warn(p, "%s is %.40q; want three numbers, as in 0 4.5 -2; using 0 0 0", field.Key, field.Value)
		return fixed.Vec3{}
	}
	return fixed.Vec3{X: v[0], Y: v[1], Z: v[2]}
}

func (f *files) cuts(p tdf.Place, field tdf.Field) (cuts defs.Cuts) {
	words := strings.SplitN(field.Value, " ", len(cuts)+1)
	ok := len(words) == len(cuts)
	for i := 0; ok && i < len(cuts); i++ {
		cut, err := strconv.ParseUint(words[i], 10, 8)
		cuts[i], ok = uint8(cut), err == nil && cut <= defs.FullCut
	}
	if !ok {
		f.Warn(p, "cuts is %.40q; want eight whole numbers from 0 to %d; using none", field.Value, defs.FullCut)
		return defs.Cuts{}
	}
	return cuts
}

// assemble keeps what the simulation needs of a model's geometry.
func (f *files) assemble(file *vfs.File, pieces []formats.Piece) *defs.Model {
	m := &defs.Model{Pieces: make([]defs.Piece, len(pieces))}
	altitudes := make([]fixed.Wide, len(pieces))
	middle := func(a, b fixed.Num) fixed.Num { return fixed.Num((int64(a) + int64(b)) / 2) }
	for i, p := range pieces {
		center := fixed.Vec3{X: middle(p.Min.X, p.Max.X), Y: middle(p.Min.Y, p.Max.Y), Z: middle(p.Min.Z, p.Max.Z)}
		m.Pieces[i] = defs.Piece{
			Name: tdf.Canonical(p.Name), Parent: p.Parent,
			Offset: formats.Bounded(p.Offset), Center: formats.Bounded(center),
			Solid: p.Vertices >= 3 || p.IsDrawn, Shape: p.Shape,
		}
		if m.Pieces[i].Offset != p.Offset || m.Pieces[i].Center != center {
			f.Warn(tdf.Place{File: file.Name},
				"piece %.40q lies more than %d wu out; moving it in", p.Name, defs.MaxSize)
		}
		altitudes[i] = fixed.Wide(p.Offset.Y)
		if p.Parent >= 0 {
			altitudes[i] += altitudes[p.Parent]
		}
		if p.Vertices > 0 {
			m.Height = max(m.Height, min(altitudes[i]+fixed.Wide(p.Max.Y), defs.MaxSize*fixed.One).Narrow())
		}
	}
	if f.spring {
		m.Sphere = sphereAround(m, pieces)
	}
	return m
}

// sphereAround returns the sphere through the corners of the box that holds a model's vertices.
func sphereAround(m *defs.Model, pieces []formats.Piece) defs.Sphere {
	var whole formats.Piece
	origins := make([]fixed.Vec3, len(pieces))
	for i, p := range pieces {
		origins[i] = m.Pieces[i].Offset
		if p.Parent >= 0 {
			origins[i] = formats.Bounded(origins[i].Add(origins[p.Parent]))
		}
		if p.Vertices > 0 {
			whole.Add(origins[i].Add(formats.Bounded(p.Min)))
			whole.Add(origins[i].Add(formats.Bounded(p.Max)))
		}
	}
	half := whole.Max.Sub(whole.Min).Mul(fixed.One / 2)
	return boundedSphere(half.Len(), whole.Min.Add(half))
}

func boundedSphere(radius fixed.Num, middle fixed.Vec3) defs.Sphere {
	return defs.Sphere{Radius: min(radius, defs.MaxSize*fixed.One), Middle: formats.Bounded(middle)}
}
