package formats

import (
	"bytes"
	"encoding/binary"
	"fmt"
)

// A TNT map starts with sixteen little-endian u32, of which these count:
//
//	0 version    1 width    2 height    4 offset of the cells
//	7 number of feature names    8 their offset    9 sea level
//
// A cell is u8 height, u16 feature and a spare byte. In the old version it has
// eight bytes: the height at 0, a u8 feature at 2 and metal at 6. A feature name
// is a u32 and 128 bytes of text.

const (
	tntHeaderSize = 64
	nameSize      = 132

	versionCurrent = 0x2000
	versionOld     = 0x1020

	firstVoid, lastVoid = 0xFFFB, 0xFFFD // later values mean that no feature starts here
	firstOldEmpty       = 0xFC
)

// Terrain is what a simulation needs of a TNT file. The layers run west to
// east, then north to south.
type Terrain struct {
	Width, Height int32
	SeaLevel      int32
	Heights       []uint8
	Metal         []uint8 // nil unless the file is of the old version
	Void          []bool  // nil if no cell is
	Features      []Feature

	Strays     int    // cells whose feature has no name, and is left out
	FirstStray string // says which is the first
}

// Feature is placed by its north-west cell.
type Feature struct {
	Name string
	X, Z int32
}

// TerrainLimits are the caller's bounds on a map.
type TerrainLimits struct {
	MinSide, MaxSide int64
	Features         int
}

// ParseTNT reads a TNT file.
func ParseTNT(data []byte, limits TerrainLimits) (*Terrain, error) {
	if len(data) < tntHeaderSize {
		return nil, fmt.Errorf("cut off: the header takes %d bytes, but the file has %d", tntHeaderSize, len(data))
	}
	cellSize := int64(4)
	if word(data, 0) == versionOld {
		cellSize = 8
	} else if word(data, 0) != versionCurrent {
		return nil, fmt.Errorf("not a TNT map: its version is %#x, not %#x or %#x", word(data, 0),
			versionCurrent, versionOld)
	}
	width, height := word(data, 1), word(data, 2)
	if min(width, height) < limits.MinSide || max(width, height) > limits.MaxSide {
		return nil, fmt.Errorf("the map claims %d x %d cells; each side must have %d to %d",
			width, height, limits.MinSide, limits.MaxSide)
	}
	if word(data, 9) > 255 {
		return nil, fmt.Errorf("corrupt: the sea level is %d; want 0 to 255", word(data, 9))
	}
	cells, err := slice(data, word(data, 4), width*height*cellSize, "the cells")
	if err != nil {
		return nil, err
	}
	records, err := slice(data, word(data, 8), word(data, 7)*nameSize, "the feature names")
	if err != nil {
		return nil, err
	}
	names := make([]string, min(word(data, 7), firstVoid))
	for i := range names {
		name, _, _ := bytes.Cut(records[i*nameSize+4:(i+1)*nameSize], []byte{0})
		names[i] = string(name)
	}
	t := &Terrain{Width: int32(width), Height: int32(height), SeaLevel: int32(word(data, 9))}
	if err := t.readCells(cells, int(cellSize), names, limits.Features); err != nil {
		return nil, err
	}
	return t, nil
}

func slice(data []byte, offset, n int64, what string) ([]byte, error) {
	if n == 0 {
		return nil, nil
	}
	if offset+n > int64(len(data)) {
		return nil, fmt.Errorf("cut off: %s end at byte %d, but the file has %d", what, offset+n, len(data))
	}
	return data[offset : offset+n], nil
}

func (t *Terrain) readCells(cells []byte, cellSize int, names []string, maxFeatures int) error {
	t.Heights = make([]uint8, len(cells)/cellSize)
	if cellSize == 8 {
		t.Metal = make([]uint8, len(t.Heights))
	}
	for i := range t.Heights {
		cell := cells[i*cellSize:]
		t.Heights[i] = cell[0]
		feature := int(binary.LittleEndian.Uint16(cell[1:]))
		if t.Metal != nil {
			feature, t.Metal[i] = int(cell[2]), cell[6]
			if feature >= firstOldEmpty {
				continue
			}
		}
		x, z := int32(i)%t.Width, int32(i)/t.Width
		switch {
		case feature > lastVoid:
		case feature >= firstVoid:
			if t.Void == nil {
				t.Void = make([]bool, len(t.Heights))
			}
			t.Void[i] = true
		case feature >= len(names):
			if t.Strays == 0 {
				t.FirstStray = fmt.Sprintf("cell %d,%d holds feature %d, but the file names %d",
					x, z, feature, len(names))
			}
			t.Strays++
		case len(t.Features) == maxFeatures:
			return fmt.Errorf("the map has more than %d features, which is the limit", maxFeatures)
		default:
			t.Features = append(t.Features, Feature{names[feature], x, z})
		}
	}
	return nil
}
