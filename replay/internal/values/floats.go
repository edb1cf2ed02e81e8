package values

import (
	"fmt"
	"math"
	"strconv"

	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// Floats is how two floats differ.
type Floats struct {
	Bits [2]string `json:"bits"` // of a and b, in hexadecimal
	Size int       `json:"size"` // 32 or 64

	// ULPs is how many floats of that size one is from the other. It is nil for a NaN.
	ULPs *uint64 `json:"ulps,omitempty"`
}

// FewULPs is the largest distance that one difference in rounding is likely to cause.
const FewULPs = 16

// ManyULPs is the largest distance that is worth reporting.
const ManyULPs = 1000

// CompareFloats measures the distance between two values. It returns false unless one is a float, and the other
// a float or an integer that a float can hold. Text does not say what size its floats had. So unless typed is
// set, two values that could be float32s a few ULPs apart are treated as float32s.
func CompareFloats(a, b tree.Value, typed bool) (d Floats, ok bool) {
	if a.Kind == tree.Float32 && b.Kind == tree.Float32 {
		return floatsOf(a.Bits, b.Bits, 32), true
	}
	x, isX := asFloat(a)
	y, isY := asFloat(b)
	if !isX || !isY || a.Kind == tree.Int && b.Kind == tree.Int || x == y && a.Text != b.Text {
		return d, false
	}
	if !typed && x != y && canBeFloat32(x) && canBeFloat32(y) {
		d = floatsOf(uint64(math.Float32bits(float32(x))), uint64(math.Float32bits(float32(y))), 32)
		if d.ULPs != nil && *d.ULPs > 0 && (*d.ULPs <= FewULPs || isNineDigitFloat32(x) || isNineDigitFloat32(y)) {
			return d, true
		}
	}
	return floatsOf(math.Float64bits(x), math.Float64bits(y), 64), true
}

func asFloat(v tree.Value) (f float64, ok bool) {
	if v.Kind == tree.Int {
		f = float64(int64(v.Bits))
		return f, f < math.MaxInt64 && int64(f) == int64(v.Bits)
	}
	return math.Float64frombits(v.Bits), v.Kind == tree.Float64
}

// canBeFloat32 reports whether a number could come from printing a float32 in a usual way: exactly, in the
// fewest digits, or in nine.
func canBeFloat32(f float64) bool {
	narrow := float64(float32(f))
	return narrow == f || printed(narrow, -1) == f || printed(narrow, 9) == f
}

// isNineDigitFloat32 reports whether a number is what %.9g gives for a float32 that fewer digits would name.
func isNineDigitFloat32(f float64) bool {
	narrow := float64(float32(f))
	return printed(narrow, 9) == f && printed(narrow, -1) != f
}

// printed returns the number that results from printing a float32 with some digits, and parsing that as a float64.
func printed(narrow float64, digits int) float64 {
	read, _ := strconv.ParseFloat(strconv.FormatFloat(narrow, 'g', digits, 32), 64)
	return read
}

func floatsOf(a, b uint64, size int) Floats {
	d := Floats{Size: size, Bits: [2]string{fmt.Sprintf("0x%0*x", size/4, a), fmt.Sprintf("0x%0*x", size/4, b)}}
	sign, infinity := uint64(1)<<(size-1), math.Float64bits(math.Inf(1))
	if size == 32 {
		infinity = uint64(math.Float32bits(float32(math.Inf(1))))
	}
	x, y := a&^sign, b&^sign
	switch {
	case x > infinity || y > infinity:
	case a&sign != b&sign:
		d.ULPs = new(x + y)
	default:
		d.ULPs = new(max(x, y) - min(x, y))
	}
	return d
}
