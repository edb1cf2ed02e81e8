package formats

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/sim/defs"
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

// ParseTNT reads the terrain of a map: its size, sea level, heights, voids and features. Only the old
// version has metal. Features without a name are left out, and the warning says so if there are any.
func ParseTNT(data []byte) (m *defs.Map, warning string, err error) {
	if len(data) < tntHeaderSize {
		return nil, "", fmt.Errorf("cut off: the header takes %d bytes, but the file has %d", tntHeaderSize, len(data))
	}
	cellSize := int64(4)
	if word(data, 0) == versionOld {
		cellSize = 8
	} else if word(data, 0) != versionCurrent {
		return nil, "", fmt.Errorf("not a TNT map: its version is %#x, not %#x or %#x", word(data, 0),
			versionCurrent, versionOld)
	}
	width, height := word(data, 1), word(data, 2)
	if min(width, height) < defs.MinMapCells || max(width, height) > defs.MaxMapCells {
		return nil, "", fmt.Errorf("the map claims %d x %d cells; each side must have %d to %d",
			width, height, defs.MinMapCells, defs.MaxMapCells)
	}
	if word(data, 9) > 255 {
		return nil, "", fmt.Errorf("corrupt: the sea level is %d; want 0 to 255", word(data, 9))
	}
	cells, err := slice(data, word(data, 4), width*height*cellSize, "the cells")
	if err != nil {
		return nil, "", err
	}
	records, err := slice(data, word(data, 8), word(data, 7)*nameSize, "the feature names")
	if err != nil {
		return nil, "", err
	}
	names := make([]string, min(word(data, 7), firstVoid))
	for i := range names {
		name, _, _ := bytes.Cut(records[i*nameSize+4:(i+1)*nameSize], []byte{0})
		names[i] = string(name)
	}
	m = &defs.Map{Width: int32(width), Height: int32(height), SeaLevel: int32(word(data, 9))}
	warning, err = readCells(m, cells, int(cellSize), names)
	return m, warning, err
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

func readCells(m *defs.Map, cells []byte, cellSize int, names []string) (warning string, err error) {
	var placed, unnamed int
	m.Heights = make([]uint8, len(cells)/cellSize)
	if cellSize == 8 {
		m.Metal = make([]uint8, len(m.Heights))
	}
	for i := range m.Heights {
		cell := cells[i*cellSize:]
		m.Heights[i] = cell[0]
		feature := int(binary.LittleEndian.Uint16(cell[1:]))
		if m.Metal != nil {
			feature, m.Metal[i] = int(cell[2]), cell[6]
			if feature >= firstOldEmpty {
				continue
			}
		}
		x, z := int32(i)%m.Width, int32(i)/m.Width
		switch {
		case feature > lastVoid:
		case feature >= firstVoid:
			if m.Void == nil {
				m.Void = make([]bool, len(m.Heights))
			}
			m.Void[i] = true
		case feature >= len(names):
			if unnamed == 0 {
				warning = fmt.Sprintf("cell %d,%d holds feature %d, but the file names %d", x, z, feature, len(names))
			}
			unnamed++
		case placed == defs.MaxMapFeatures:
			return "", fmt.Errorf("the map has more than %d features, which is the limit", defs.MaxMapFeatures)
		default:
			m.Place(names[feature], x, z)
			placed++
		}
	}
	if unnamed > 0 {
		warning += fmt.Sprintf("; leaving out %s without a name", words.Count(unnamed, "feature"))
	}
	return warning, nil
}
