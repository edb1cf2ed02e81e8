package feed

import (
	"errors"
	"fmt"
	"math"
	"unsafe"
)

// FloatError bounds how far a float x can change in transit: by Absolute or by Relative × |x|,
// whichever is more. It is zero for a lossless encoding.
type FloatError struct{ Absolute, Relative float64 }

type float interface{ ~float32 | ~float64 }

// Float64 stores the 8 bytes of IEEE 754's binary64, little-endian. It is lossless.
func Float64[F float]() Encoding[F] {
	return convert(Int[uint64](64), 0,
		func(x F) uint64 { return math.Float64bits(float64(x)) },
		func(bits uint64) F { return F(math.Float64frombits(bits)) })
}

// Float32 stores the nearest binary32 in 4 bytes, which for a float32 is lossless. It refuses a
// finite number that is too large.
func Float32[F float]() Encoding[F] {
	e := convert(Int[uint32](32), 0,
		func(x F) uint32 { return math.Float32bits(float32(x)) },
		func(bits uint32) F { return F(math.Float32frombits(bits)) })
	if unsafe.Sizeof(F(0)) > unsafe.Sizeof(float32(0)) {
		e.FloatError = FloatError{Absolute: 0x1p-150, Relative: 0x1p-24}
	}
	return upTo(math.MaxFloat32, e)
}

// Float16 stores the nearest binary16 in 2 bytes, as a graphics card reads it. It keeps about three
// digits, and refuses a finite number beyond ±65,504.
func Float16[F float]() Encoding[F] {
	const largest = 65504
	e := convert(Int[uint16](16), 0,
		func(x F) uint16 { return toHalf(float64(x)) },
		func(bits uint16) F { return F(fromHalf(bits)) })
	e.FloatError = FloatError{Absolute: 0x1p-25, Relative: 0x1p-11}
	return upTo(largest, e)
}

// upTo makes an encoding refuse the finite numbers that it would turn into an infinity.
func upTo[F float](largest float64, e Encoding[F]) Encoding[F] {
	unchecked := e.Append
	e.Append = func(b []byte, x F) ([]byte, error) {
		if size := math.Abs(float64(x)); size > largest && !math.IsInf(size, 1) {
			return nil, fmt.Errorf("%v is not from %v to %v", x, -largest, largest)
		}
		return unchecked(b, x)
	}
	return e
}

// The layout of a binary16.
const (
	halfSign     = 0x8000
	halfInfinity = 0x7c00
	halfNaN      = 0x7e00
	halfFraction = 10  // bits
	halfLeast    = -24 // the power of two of the least step
)

func toHalf(x float64) (bits uint16) {
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		return halfNaN
	case math.IsInf(x, 0):
		bits = halfInfinity
	case size > 0:
		step := max(math.Ilogb(size)-halfFraction, halfLeast)
		// The leading bit of a normal number, and a carry from rounding, each add one to the exponent.
		bits = uint16(step-halfLeast)<<halfFraction + uint16(math.RoundToEven(math.Ldexp(size, -step)))
	}
	if math.Signbit(x) {
		bits |= halfSign
	}
	return bits
}

func fromHalf(bits uint16) (x float64) {
	switch size := int(bits &^ halfSign); {
	case size > halfInfinity:
		return math.NaN()
	case size == halfInfinity:
		x = math.Inf(1)
	default:
		doublings := max(size>>halfFraction-1, 0)
		x = math.Ldexp(float64(size-doublings<<halfFraction), halfLeast+doublings)
	}
	if bits&halfSign != 0 {
		return -x
	}
	return x
}

// Quaternion stores a rotation in 32, 48 or 64 bits. Its four parts may be in any order, as long as
// both ends agree. It is scaled to length 1, and may arrive negated, which is the same rotation.
//
// The low 2 bits say which part is largest. That one is made positive and left out. Each of the others
// takes a third of the remaining bits, rounded down, as a number from 0 for -√½ to all ones less one for √½.
func Quaternion[F float](bits int) Encoding[[4]F] {
	if bits != 32 && bits != 48 && bits != 64 {
		panic(fmt.Sprintf("feed: a quaternion of %d bits; use 32, 48 or 64", bits))
	}
	stored, layout := Int[uint64](bits), rotationLayout((bits-indexBits)/3)
	e := convert(stored, 0, nil, func(packed uint64) [4]F {
		q := layout.unpack(packed)
		return [4]F{F(q[0]), F(q[1]), F(q[2]), F(q[3])}
	})
	e.Append = func(b []byte, q [4]F) ([]byte, error) {
		packed, err := layout.pack([4]float64{float64(q[0]), float64(q[1]), float64(q[2]), float64(q[3])})
		if err != nil {
			return nil, err
		}
		return stored.Append(b, packed)
	}
	// The part that is left out gathers the errors of the three others, each of half a step.
	const steps = 1.6
	e.FloatError.Absolute = steps * layout.step()
	return e
}

// indexBits is the width of the index of the part of a quaternion that is left out.
const indexBits = 2

// rotationLayout is the number of bits for each of the other parts.
type rotationLayout int

// zero is the number that stands for 0.
func (l rotationLayout) zero() float64 { return float64(int(1)<<(l-1) - 1) }
func (l rotationLayout) step() float64 { return 1 / math.Sqrt2 / l.zero() }

func (l rotationLayout) pack(q [4]float64) (uint64, error) {
	length := math.Hypot(math.Hypot(q[0], q[1]), math.Hypot(q[2], q[3]))
	if length == 0 || math.IsInf(length, 1) || math.IsNaN(length) {
		return 0, errors.New("a quaternion must be finite, and not all zero")
	}
	largest := 0
	for i := range q {
		if math.Abs(q[i]) > math.Abs(q[largest]) {
			largest = i
		}
	}
	length = math.Copysign(length, q[largest])
	packed, at := uint64(largest), indexBits
	for i := range q {
		if i != largest {
			packed |= uint64(math.Round(q[i]/length/l.step())+l.zero()) << at
			at += int(l)
		}
	}
	return packed, nil
}

func (l rotationLayout) unpack(packed uint64) (q [4]float64) {
	largest, rest := int(packed&(1<<indexBits-1)), 1.0
	packed >>= indexBits
	for i := range q {
		if i != largest {
			q[i] = (float64(packed&(1<<l-1)) - l.zero()) * l.step()
			rest -= q[i] * q[i]
			packed >>= l
		}
	}
	q[largest] = math.Sqrt(max(rest, 0))
	return q
}
