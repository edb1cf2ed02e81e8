package nav

import "slices"

// IDMap gives each cell an id, or 0. It takes memory only for the blocks of the map that have had one.
type IDMap struct {
	columns int32
	pageOf  []int32  // by block
	pages   []idPage // the first stays empty, and stands for all the blocks that have none
	writes  uint64
}

const (
	blockBits = 3
	blockSize = 1 << blockBits // cells along each side
)

type idPage [blockSize][blockSize]uint32

// NewIDMap returns a map with 0 in every cell.
func NewIDMap(width, height int32) IDMap {
	columns := width>>blockBits + 1
	return IDMap{columns: columns, pageOf: make([]int32, columns*(height>>blockBits+1)), pages: make([]idPage, 1)}
}

// Writes counts the calls of Set and Clear.
func (m *IDMap) Writes() uint64 { return m.writes }

// Reserve makes room for ids in so many more blocks.
func (m *IDMap) Reserve(blocks int) { m.pages = slices.Grow(m.pages, min(blocks, len(m.pageOf))) }

func (m *IDMap) block(c Cell) int32 { return c.Z>>blockBits*m.columns + c.X>>blockBits }

// Get returns the id of a cell on the map.
func (m *IDMap) Get(c Cell) uint32 {
	return m.pages[m.pageOf[m.block(c)]][c.Z&(blockSize-1)][c.X&(blockSize-1)]
}

// Set sets the id of a cell on the map.
func (m *IDMap) Set(c Cell, id uint32) {
	m.writes++
	page := &m.pageOf[m.block(c)]
	if *page == 0 {
		*page = int32(len(m.pages))
		m.pages = append(m.pages, idPage{})
	}
	m.pages[*page][c.Z&(blockSize-1)][c.X&(blockSize-1)] = id
}

// Clear sets every cell to 0.
func (m *IDMap) Clear() {
	m.writes++
	clear(m.pageOf)
	m.pages = m.pages[:1]
}

// Differs returns a cell in which two maps of one size differ.
func (m *IDMap) Differs(other *IDMap) (c Cell, found bool) {
	for block, own := range m.pageOf {
		if theirs := other.pageOf[block]; own|theirs == 0 || m.pages[own] == other.pages[theirs] {
			continue
		}
		first := Cell{int32(block) % m.columns * blockSize, int32(block) / m.columns * blockSize}
		for c := range (Rect{first, blockSize, blockSize}).Cells {
			if m.Get(c) != other.Get(c) {
				return c, true
			}
		}
	}
	return Cell{}, false
}
