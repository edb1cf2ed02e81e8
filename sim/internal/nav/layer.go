package nav

import "slices"

// Layer counts what covers each cell. Its bitmap is set where the count is not
// zero, so things may overlap and be removed in any order.
type Layer struct {
	Bitmap
	counts []uint16
}

// NewLayer returns an empty layer.
func NewLayer(width, height int32) Layer {
	return Layer{NewBitmap(width, height), make([]uint16, width*height)}
}

// Add adds n, which is 1 or -1, to the count of each cell of r on the map.
func (l *Layer) Add(r Rect, n int) {
	r = r.Clip(l.width, l.height)
	for z := r.Z; z < r.Z+r.H; z++ {
		counts, words := l.counts[z*l.width:], l.words[z*l.stride+1:]
		for x := r.X; x < r.X+r.W; x++ {
			was := counts[x]
			counts[x] += uint16(n)
			if was == 0 || counts[x] == 0 {
				words[x>>6] ^= 1 << (x & 63)
			}
		}
	}
}

// Clear empties the layer.
func (l *Layer) Clear() {
	l.Bitmap.Clear()
	clear(l.counts)
}

// Differs returns a cell in which two layers of one size have other counts or bits.
func (l *Layer) Differs(other *Layer) (c Cell, found bool) {
	if slices.Equal(l.counts, other.counts) {
		return l.Bitmap.Differs(&other.Bitmap)
	}
	var i int32
	for l.counts[i] == other.counts[i] {
		i++
	}
	return Cell{i % l.width, i / l.width}, true
}
