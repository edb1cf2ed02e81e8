// Package s3o reads the piece tree of an S3O model, and skips its faces.
//
// The file starts with "Spring unit", a NUL and ten little-endian words, of which word 6 is the
// offset of the root piece. A piece is thirteen words, of which these count:
//
//	0 offset of the name    1 number of children    2 offset of their offsets
//	3 number of vertices    4 their offset          10 to 12 position in its parent
//
// A position is three 32-bit floats. A vertex is a position and five more floats.
package s3o

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/tdo"
)

const (
	magic        = "Spring unit\x00"
	headerSize   = 52
	pieceSize    = 52
	vertexSize   = 32
	maxNameBytes = 255
	// Pieces may share vertices, so this many passes over the file bound the work.
	maxPasses = 8
)

// Parse reads an S3O file. A parent comes before its children.
func Parse(data []byte) ([]tdo.Piece, error) {
	if len(data) < headerSize || !bytes.HasPrefix(data, []byte(magic)) {
		return nil, errors.New(`not an S3O model: it lacks the header that starts with "Spring unit"`)
	}
	p := parser{data: data}
	if err := p.piece(word(data[len(magic):], 6), -1); err != nil {
		return nil, err
	}
	return p.pieces, nil
}

type parser struct {
	data        []byte
	pieces      []tdo.Piece
	vertexBytes int64
}

func word(b []byte, i int) int64 { return int64(binary.LittleEndian.Uint32(b[4*i:])) }

// number converts the bits of a float, toward zero. It saturates.
func number(bits int64) fixed.Num {
	const fractionBits, bias, largestShift = 23, 127, 7
	mantissa := bits&(1<<fractionBits-1) | 1<<fractionBits
	shift := bits>>fractionBits&0xff - bias - fractionBits + 16
	size := int64(math.MaxInt32)
	if shift < 0 {
		size = mantissa >> -shift
	} else if shift <= largestShift {
		size = mantissa << shift
	}
	if bits>>31 != 0 {
		return fixed.Num(-size)
	}
	return fixed.Num(size)
}

// vector negates X, as Spring does for a script's moves.
func vector(b []byte) fixed.Vec3 {
	return fixed.Vec3{X: -number(word(b, 0)), Y: number(word(b, 1)), Z: number(word(b, 2))}
}

func (p *parser) slice(offset, n int64, what string) ([]byte, error) {
	if n == 0 {
		return nil, nil
	}
	if offset+n > int64(len(p.data)) {
		return nil, fmt.Errorf("cut off: %s ends at byte %d, but the file has %d", what, offset+n, len(p.data))
	}
	return p.data[offset : offset+n], nil
}

// piece reads the piece at offset, and all that hangs from it.
func (p *parser) piece(offset int64, parent int) error {
	if len(p.pieces) == tdo.MaxPieces {
		return fmt.Errorf("the model has more than %d pieces, which is the limit", tdo.MaxPieces)
	}
	record, err := p.slice(offset, pieceSize, "a piece")
	if err != nil {
		return err
	}
	at := min(word(record, 0), int64(len(p.data)))
	name, _, ended := bytes.Cut(p.data[at:min(at+maxNameBytes+1, int64(len(p.data)))], []byte{0})
	if !ended {
		return fmt.Errorf("cut off or corrupt: the name at byte %d has no end", word(record, 0))
	}
	children, errChildren := p.slice(word(record, 2), 4*word(record, 1), "a list of pieces")
	vertices, errVertices := p.slice(word(record, 4), vertexSize*word(record, 3), "a list of vertices")
	if err := cmp.Or(errChildren, errVertices); err != nil {
		return err
	}
	p.vertexBytes += int64(len(vertices))
	if p.vertexBytes > maxPasses*int64(len(p.data)) {
		return fmt.Errorf("corrupt: the pieces claim %d vertices, far more than the file holds",
			p.vertexBytes/vertexSize)
	}
	piece := tdo.Piece{Name: string(name), Parent: parent, Offset: vector(record[40:])}
	for ; len(vertices) > 0; vertices = vertices[vertexSize:] {
		piece.Add(vector(vertices))
	}
	index := len(p.pieces)
	p.pieces = append(p.pieces, piece)
	for i := range len(children) / 4 {
		if err := p.piece(word(children, i), index); err != nil {
			return err
		}
	}
	return nil
}
