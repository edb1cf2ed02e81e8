package formats

import (
	"bytes"
	"errors"
	"math"

	"github.com/kbot-replay/kbot-replay/fixed"
)

// An S3O model starts with "Spring unit", a NUL and ten little-endian words, of which word 1 is its
// radius, 3 to 5 its middle, and 6 the offset of the root piece. A piece is thirteen words, of which these count:
//
//	0 offset of the name    1 number of children    2 offset of their offsets
//	3 number of vertices    4 their offset          10 to 12 position in its parent
//
// A position is three 32-bit floats. A vertex is a position and five more floats.

const (
	s3oMagic      = "Spring unit\x00"
	s3oHeaderSize = 52
	s3oVertexSize = 32
)

// ParseS3O reads an S3O file. A parent comes before its children.
func ParseS3O(data []byte) ([]Piece, error) {
	if len(data) < s3oHeaderSize || !bytes.HasPrefix(data, []byte(s3oMagic)) {
		return nil, errors.New(`not an S3O model: it lacks the header that starts with "Spring unit"`)
	}
	p := modelParser{data: data}
	if err := p.s3oPiece(word(data[len(s3oMagic):], 6), -1); err != nil {
		return nil, err
	}
	return p.pieces, nil
}

// S3OSphere returns what the header of a file that [ParseS3O] accepts says. The radius may be 0 or less.
func S3OSphere(data []byte) (radius fixed.Num, middle fixed.Vec3) {
	header := data[len(s3oMagic):]
	return fromFloatBits(word(header, 1)), s3oVector(header[4*3:])
}

// fromFloatBits converts the bits of a float, toward zero. It saturates.
func fromFloatBits(bits int64) fixed.Num {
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

// s3oVector negates X, as Spring does for a script's moves.
func s3oVector(b []byte) fixed.Vec3 {
	return fixed.Vec3{X: -fromFloatBits(word(b, 0)), Y: fromFloatBits(word(b, 1)), Z: fromFloatBits(word(b, 2))}
}

// s3oPiece reads the piece at offset, and all that hangs from it.
func (p *modelParser) s3oPiece(offset int64, parent int) error {
	record, err := p.record(offset)
	if err != nil {
		return err
	}
	name, err := p.name(word(record, 0))
	if err != nil {
		return err
	}
	children, err := p.slice(word(record, 2), 4*word(record, 1), "a list of pieces")
	if err != nil {
		return err
	}
	index := len(p.pieces)
	piece := Piece{Name: name, Parent: parent, Offset: s3oVector(record[40:])}
	if err := p.addPiece(piece, word(record, 4), word(record, 3), s3oVertexSize, s3oVector); err != nil {
		return err
	}
	for i := range len(children) / 4 {
		if err := p.s3oPiece(word(children, i), index); err != nil {
			return err
		}
	}
	return nil
}
