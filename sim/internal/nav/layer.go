package nav

// Layer counts what covers each cell. Its bitmap is set where the count is not
// zero, so things may overlap and be removed in any order.
//
// Few things overlap, so the rest of each count is kept in binary, with a bitmap for each digit that
// has been needed. A whole row of a footprint is then counted at once.
type Layer struct {
	Bitmap
	digits []Bitmap // of the count less one, from the lowest
}

// NewLayer returns an empty layer.
func NewLayer(width, height int32) Layer { return Layer{Bitmap: NewBitmap(width, height)} }

// Add adds n, which is 1 or -1, to the count of each cell of r on the map.
func (l *Layer) Add(r Rect, n int) {
	r = r.Clip(l.width, l.height)
	for x, end := r.X, r.X+r.W; x < end; x = x&^63 + 64 {
		cells, at := low(end-x)<<(x&63), r.Z*l.stride+x>>6+1
		for range r.H {
			if n > 0 {
				l.raise(at, cells)
			} else {
				l.lower(at, cells)
			}
			at += l.stride
		}
	}
}

// raise adds one to some cells of a word.
func (l *Layer) raise(at int32, cells uint64) {
	carry := l.words[at] & cells
	l.words[at] |= cells
	for d := 0; carry != 0; d++ {
		if d == len(l.digits) {
			l.digits = append(l.digits, NewBitmap(l.width, l.height))
		}
		word := &l.digits[d].words[at]
		*word ^= carry
		carry &^= *word
	}
}

// lower takes one from some cells of a word.
func (l *Layer) lower(at int32, cells uint64) {
	var shared uint64
	for d := range l.digits {
		shared |= l.digits[d].words[at]
	}
	l.words[at] &^= cells &^ shared
	for d, borrow := 0, cells&shared; borrow != 0; d++ {
		word := &l.digits[d].words[at]
		*word ^= borrow
		borrow &= *word
	}
}

// Clear empties the layer.
func (l *Layer) Clear() {
	l.Bitmap.Clear()
	for d := range l.digits {
		l.digits[d].Clear()
	}
}

// Differs returns a cell in which two layers of one size have other counts.
func (l *Layer) Differs(other *Layer) (c Cell, found bool) {
	for len(other.digits) < len(l.digits) {
		other.digits = append(other.digits, NewBitmap(l.width, l.height))
	}
	if len(l.digits) < len(other.digits) {
		return other.Differs(l)
	}
	c, found = l.Bitmap.Differs(&other.Bitmap)
	for d := 0; d < len(l.digits) && !found; d++ {
		c, found = l.digits[d].Differs(&other.digits[d])
	}
	return c, found
}
