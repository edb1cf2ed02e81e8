package nav

// Runs cuts each row into runs of 32 cells, and yields those with a set cell, row by row. It gives a run's
// first cell and its bits, with that cell's the lowest.
func (b *Bitmap) Runs(yield func(first Cell, cells uint32) bool) {
	const runCells = 32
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

// SetRun sets some cells of a run, as [Bitmap.Runs] gave it for a bitmap of the same size.
func (b *Bitmap) SetRun(first Cell, cells uint32) {
	b.words[first.Z*b.stride+first.X>>6+1] |= uint64(cells) << (first.X & 63)
}
