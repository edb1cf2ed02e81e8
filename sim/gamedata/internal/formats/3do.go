package formats

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed"
)

// In a 3DO model the root piece is at offset 0. A piece is thirteen little-endian i32, of which
// these count; offsets are from the start of the file, and 0 ends a chain:
//
//	0 version    1 number of vertices    4 to 6 position in its parent
//	7 offset of the name    9 of the vertices    11 of the next sibling    12 of the first child
//
// A position or a vertex is X, Y and Z in Q16.16.

// Parse3DO reads a 3DO file. A parent comes before its children.
func Parse3DO(data []byte) ([]Piece, error) {
	p := parser3DO{modelParser{data: data}, map[int64]bool{}}
	if err := p.chain(0, -1); err != nil {
		return nil, err
	}
	return p.pieces, nil
}

type parser3DO struct {
	modelParser
	seen map[int64]bool // the pieces so far, by offset
}

func vector3DO(b []byte) fixed.Vec3 {
	return fixed.Vec3{X: -fixed.Num(word(b, 0)), Y: fixed.Num(word(b, 1)), Z: -fixed.Num(word(b, 2))}
}

// chain reads the piece at offset, its later siblings, and all that hangs from them.
func (p *parser3DO) chain(offset int64, parent int) error {
	for {
		if p.seen[offset] {
			return fmt.Errorf("corrupt: the piece tree has a cycle through byte %d", offset)
		}
		p.seen[offset] = true
		record, err := p.record(offset)
		if err != nil {
			return err
		}
		if word(record, 0) != 1 {
			return fmt.Errorf("not a 3DO model: the piece at byte %d has version %d, not 1", offset, word(record, 0))
		}
		if err := p.piece(record, parent); err != nil {
			return err
		}
		if child := word(record, 12); child != 0 {
			if err := p.chain(child, len(p.pieces)-1); err != nil {
				return err
			}
		}
		offset = word(record, 11)
		if offset == 0 {
			return nil
		}
		parent = max(parent, 0) // a model has one root, which adopts its siblings
	}
}

func (p *parser3DO) piece(record []byte, parent int) error {
	const vertexSize = 12
	if _, err := p.slice(word(record, 7), 1, "a piece's name"); err != nil {
		return err
	}
	name, err := p.name(word(record, 7))
	if err != nil {
		return err
	}
	piece := Piece{Name: name, Parent: parent, Offset: vector3DO(record[16:])}
	return p.addPiece(piece, word(record, 9), word(record, 1), vertexSize, vector3DO, p.plate(record)...)
}

// plate returns the indices of the four corners of the root's selection face, which no engine draws. It returns none
// for another piece, or if there is no such face. The simulation does not need it, so a damaged one is no error.
func (p *parser3DO) plate(record []byte) (corners []int64) {
	const faceSize, indexSize, count = 32, 2, 4
	selection := word(record, 3)
	if len(p.pieces) > 0 || selection >= word(record, 2) {
		return nil
	}
	face, err := p.slice(word(record, 10)+selection*faceSize, faceSize, "a face")
	if err != nil || word(face, 1) != count {
		return nil
	}
	indices, _ := p.slice(word(face, 3), count*indexSize, "a face")
	for index := range slices.Chunk(indices, indexSize) {
		corners = append(corners, int64(binary.LittleEndian.Uint16(index)))
	}
	return corners
}
