package nav

const runCells = 32

// Runs cuts each row into runs of 32 cells, and yields those with a set cell, row by row. It gives a run's
// first cell and its bits, with that cell's the lowest.
func (b *Bitmap) Runs(yield func(first Cell, cells uint32) bool) {
	for i, word := range b.words {
		if word == 0 {
			continue
		}
		column := int32(i)%b.stride - 1 // a word of margin comes first
		for c := (Cell{column * 2 * runCells, int32(i) / b.stride}); word != 0; c.X += runCells {
			if uint32(word) != 0 && !yield(c, uint32(word)) {
				return
			}
			word >>= runCells
		}
	}
}

// AddTo sets the bitmap's cells in a list of all the runs of its size, row by row.
func (b *Bitmap) AddTo(runs []uint32) {
	perRow := int(b.width+runCells-1) / runCells
	for z := range int(b.height) {
		for i, word := range b.words[z*int(b.stride)+1:][:b.stride-2] {
			for at := z*perRow + 2*i; word != 0; at++ {
				runs[at] |= uint32(word)
				word >>= runCells
			}
		}
	}
}

// Patch is some cells of a bitmap, in a form that is quick to set in another of the same size.
type Patch []patchWord

type patchWord struct {
	at    int32
	cells uint64
}

// Cut clears the cells of some rows of the map, and returns those that were set, in the storage of an old patch.
func (b *Bitmap) Cut(rows Rect, old Patch) Patch {
	patch, first := old[:0], rows.Z*b.stride
	words := b.words[first:][:rows.H*b.stride]
	for i, word := range words {
		if word != 0 {
			patch = append(patch, patchWord{first + int32(i), word})
		}
	}
	clear(words)
	return patch
}

// Paste sets the cells of a patch.
func (b *Bitmap) Paste(patch Patch) {
	words := b.words
	for _, word := range patch {
		words[word.at] |= word.cells
	}
}
