package nav

// Layer counts what covers each cell. Its bitmap is set where the count is not
// zero, so things may overlap and be removed in any order.
//
// Few things overlap, so the rest of each count is kept in binary, with a bitmap for each digit that
// has been needed. A whole row of a footprint is then counted at once.
type Layer struct {
	Bitmap
	digits []Bitmap // of the count less one, from the lowest
	room   []Bitmap // those, and empty ones for further digits
	writes uint64
}

// NewLayer returns an empty layer.
func NewLayer(width, height int32) Layer { return Layer{Bitmap: NewBitmap(width, height)} }

// Writes counts the calls of Add and Clear.
func (l *Layer) Writes() uint64 { return l.writes }

// Reserve makes room for so many digits, so that counts up to there do not allocate.
func (l *Layer) Reserve(digits int) {
	for len(l.room) < digits {
		l.room = append(l.room, NewBitmap(l.width, l.height))
	}
}

// Add adds n, which is 1 or -1, to the count of each cell of r on the map.
func (l *Layer) Add(r Rect, n int) {
	l.writes++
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
			l.Reserve(d + 1)
			l.digits = l.room[:d+1]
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
	l.writes++
	l.Bitmap.Clear()
	for d := range l.digits {
		l.digits[d].Clear()
	}
}

// Differs returns a cell in which two layers of one size have other counts.
func (l *Layer) Differs(other *Layer) (c Cell, found bool) {
	digits := max(len(l.digits), len(other.digits))
	l.Reserve(digits)
	other.Reserve(digits)
	c, found = l.Bitmap.Differs(&other.Bitmap)
	for d := 0; d < digits && !found; d++ {
		c, found = l.room[d].Differs(&other.room[d])
	}
	return c, found
}
