// Package formats parses a game's files: TDF text, 3DO and S3O models, and TNT terrain. It keeps
// what the simulation needs, and skips faces and pictures.
package formats

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

const (
	pieceSize         = 52 // in both formats of model
	maxPieceNameBytes = 255
	// Pieces may share vertices, so this many passes over the file bound the work.
	maxPasses = 8
)

// Piece is one part of a model, with X and Z negated so that it faces +Z.
type Piece struct {
	Name     string
	Parent   int // an earlier piece, or -1 for the root
	Offset   fixed.Vec3
	Vertices int
	Min, Max fixed.Vec3 // the bounds of the vertices
	Shape    defs.Shape
	IsDrawn  bool // even without vertices, as a text model can say
}

// Add takes a vertex into the piece's count and bounds.
func (p *Piece) Add(v fixed.Vec3) {
	if p.Vertices == 0 {
		p.Min, p.Max = v, v
	}
	p.Vertices++
	p.Min = fixed.Vec3{X: min(p.Min.X, v.X), Y: min(p.Min.Y, v.Y), Z: min(p.Min.Z, v.Z)}
	p.Max = fixed.Vec3{X: max(p.Max.X, v.X), Y: max(p.Max.Y, v.Y), Z: max(p.Max.Z, v.Z)}
}

// word returns the little-endian u32 with an index.
func word(b []byte, i int) int64 { return int64(binary.LittleEndian.Uint32(b[4*i:])) }

// modelParser has what the parsers of both formats share.
type modelParser struct {
	data        []byte
	pieces      []Piece
	vertexBytes int64
	drawn       []fixed.Vec3 // scratch space
}

func (p *modelParser) slice(offset, n int64, what string) ([]byte, error) {
	if n == 0 {
		return nil, nil
	}
	if offset+n > int64(len(p.data)) {
		return nil, fmt.Errorf("cut off: %s ends at byte %d, but the file has %d", what, offset+n, len(p.data))
	}
	return p.data[offset : offset+n], nil
}

// record returns the bytes of the next piece.
func (p *modelParser) record(offset int64) ([]byte, error) {
	if len(p.pieces) == defs.MaxPieces {
		return nil, fmt.Errorf("the model has more than %d pieces, which is the limit", defs.MaxPieces)
	}
	return p.slice(offset, pieceSize, "a piece")
}

// name reads a text that ends in a NUL.
func (p *modelParser) name(offset int64) (string, error) {
	rest := p.data[min(offset, int64(len(p.data))):]
	name, _, ended := bytes.Cut(rest[:min(len(rest), maxPieceNameBytes+1)], []byte{0})
	if !ended {
		return "", fmt.Errorf("cut off or corrupt: the name at byte %d has no end", offset)
	}
	return string(name), nil
}

// addPiece appends a piece, with the bounds of count vertices of the given size. Its shape leaves out
// the vertices with some indices.
func (p *modelParser) addPiece(
	piece Piece, offset, count, size int64, vector func([]byte) fixed.Vec3, undrawn ...int64,
) error {
	vertices, err := p.slice(offset, count*size, "a list of vertices")
	if err != nil {
		return err
	}
	p.vertexBytes += count * size
	if p.vertexBytes > maxPasses*int64(len(p.data)) {
		return fmt.Errorf("corrupt: the pieces claim %d vertices, far more than the file holds", p.vertexBytes/size)
	}
	p.drawn = slices.Grow(p.drawn[:0], int(count))
	for i := range count {
		vertex := vector(vertices[i*size:])
		piece.Add(vertex)
		if !slices.Contains(undrawn, i) {
			p.drawn = append(p.drawn, vertex)
		}
	}
	piece.Shape = shapeOf(p.drawn)
	p.pieces = append(p.pieces, piece)
	return nil
}
