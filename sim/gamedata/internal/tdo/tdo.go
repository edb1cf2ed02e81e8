// Package tdo reads the piece tree of a 3DO model, and skips its faces.
//
// The root piece is at offset 0. A piece is thirteen little-endian i32, of which
// these count; offsets are from the start of the file, and 0 ends a chain:
//
//	0 version    1 number of vertices    4 to 6 position in its parent
//	7 offset of the name    9 of the vertices    11 of the next sibling    12 of the first child
//
// A position or a vertex is X, Y and Z in Q16.16.
package tdo

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/kbot-replay/kbot-replay/fixed"
)

// MaxPieces is the most pieces in a model.
const MaxPieces = 1024

const (
	pieceSize    = 52
	vertexSize   = 12
	maxNameBytes = 255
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
}

// Parse reads a 3DO file. A parent comes before its children.
func Parse(data []byte) ([]Piece, error) {
	p := parser{data: data, seen: map[int64]bool{}}
	if err := p.chain(0, -1); err != nil {
		return nil, err
	}
	return p.pieces, nil
}

type parser struct {
	data        []byte
	pieces      []Piece
	seen        map[int64]bool // the pieces so far, by offset
	vertexBytes int64
}

func word(b []byte, i int) int64 { return int64(binary.LittleEndian.Uint32(b[4*i:])) }

func vector(b []byte) fixed.Vec3 {
	return fixed.Vec3{X: -fixed.Num(word(b, 0)), Y: fixed.Num(word(b, 1)), Z: -fixed.Num(word(b, 2))}
}

func (p *parser) slice(offset, n int64, what string) ([]byte, error) {
	if offset+n > int64(len(p.data)) {
		return nil, fmt.Errorf("cut off: %s ends at byte %d, but the file has %d", what, offset+n, len(p.data))
	}
	return p.data[offset : offset+n], nil
}

// chain reads the piece at offset, its later siblings, and all that hangs from them.
func (p *parser) chain(offset int64, parent int) error {
	for {
		if p.seen[offset] {
			return fmt.Errorf("corrupt: the piece tree has a cycle through byte %d", offset)
		}
		p.seen[offset] = true
		if len(p.pieces) == MaxPieces {
			return fmt.Errorf("the model has more than %d pieces, which is the limit", MaxPieces)
		}
		record, err := p.slice(offset, pieceSize, "a piece")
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

func (p *parser) piece(record []byte, parent int) error {
	at := word(record, 7)
	if _, err := p.slice(at, 1, "a piece's name"); err != nil {
		return err
	}
	name, _, ended := bytes.Cut(p.data[at:min(at+maxNameBytes+1, int64(len(p.data)))], []byte{0})
	if !ended {
		return fmt.Errorf("cut off or corrupt: the name at byte %d has no end", at)
	}
	piece := Piece{Name: string(name), Parent: parent, Offset: vector(record[16:])}
	if size := word(record, 1) * vertexSize; size > 0 {
		vertices, err := p.slice(word(record, 9), size, "a list of vertices")
		if err != nil {
			return err
		}
		p.vertexBytes += size
		if p.vertexBytes > maxPasses*int64(len(p.data)) {
			return fmt.Errorf("corrupt: the pieces claim %d vertices, far more than the file holds",
				p.vertexBytes/vertexSize)
		}
		for ; len(vertices) > 0; vertices = vertices[vertexSize:] {
			piece.Add(vector(vertices))
		}
	}
	p.pieces = append(p.pieces, piece)
	return nil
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
