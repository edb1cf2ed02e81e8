package feed

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed"
)

// Encoding is a binary form of T. To write your own, fill in the fields; every value must take at
// least one byte. The constructors in this package panic on a size or step that they do not support.
type Encoding[T any] struct {
	// Append appends the form of a value, or refuses one that it cannot hold.
	Append func(b []byte, value T) ([]byte, error)

	// Read reads a value from the start of b, which may be malformed.
	Read func(b []byte) (value T, rest []byte, err error)

	// Tolerance is the most by which any raw integer of a value can change in
	// transit. It is 0 for a lossless encoding.
	Tolerance int64

	// FloatError is the same for the floats of a value.
	FloatError FloatError
}

var errShort = errors.New("the value is cut off")

type integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

func checkBits(bits, most int) {
	if bits < 8 || bits > most || bits%8 != 0 {
		panic(fmt.Sprintf("feed: an encoding of %d bits; use a multiple of 8 up to %d", bits, most))
	}
}

// Int stores an integer in 8 to 64 bits, little-endian, with a sign if N has one.
func Int[N integer](bits int) Encoding[N] {
	checkBits(bits, 64)
	spare, signed := 64-bits, ^N(0) < 0
	extend := func(low uint64) N {
		if signed {
			return N(int64(low<<spare) >> spare)
		}
		return N(low << spare >> spare)
	}
	return Encoding[N]{
		Append: func(b []byte, n N) ([]byte, error) {
			if extend(uint64(n)) != n {
				return nil, fmt.Errorf("%d does not fit in %d bits", n, bits)
			}
			return binary.LittleEndian.AppendUint64(b, uint64(n))[:len(b)+bits/8], nil
		},
		Read: func(b []byte) (N, []byte, error) {
			var word [8]byte
			if copy(word[:bits/8], b) < bits/8 {
				return 0, nil, errShort
			}
			return extend(binary.LittleEndian.Uint64(word[:])), b[bits/8:], nil
		},
	}
}

// varint stores an integer in as few bytes as it needs.
var varint = Encoding[int64]{
	Append: func(b []byte, n int64) ([]byte, error) { return binary.AppendVarint(b, n), nil },
	Read: func(b []byte) (int64, []byte, error) {
		n, size := binary.Varint(b)
		if size <= 0 {
			return 0, nil, errShort
		}
		return n, b[size:], nil
	},
}

// convert encodes a T by converting it to an S.
func convert[T, S any](stored Encoding[S], tolerance int64, to func(T) S, from func(S) T) Encoding[T] {
	return Encoding[T]{
		Append: func(b []byte, value T) ([]byte, error) { return stored.Append(b, to(value)) },
		Read: func(b []byte) (T, []byte, error) {
			s, rest, err := stored.Read(b)
			return from(s), rest, err
		},
		Tolerance:  tolerance,
		FloatError: stored.FloatError,
	}
}

// Bool stores a boolean in a byte.
func Bool() Encoding[bool] {
	return convert(Int[uint8](8), 0, func(on bool) uint8 {
		if on {
			return 1
		}
		return 0
	}, func(n uint8) bool { return n != 0 })
}

// String stores a length and then the bytes.
func String() Encoding[string] {
	return convert(Array(Int[byte](8)), 0,
		func(s string) []byte { return []byte(s) },
		func(b []byte) string { return string(b) })
}

// divRound returns n÷step, rounded to the nearest integer and halves upward.
func divRound(n, step int64) int64 {
	q, r := n/step, n%step
	if r < 0 {
		q, r = q-1, r+step
	}
	if r >= step-r {
		q++
	}
	return q
}

// Rounded stores the nearest multiple of step, in as few bytes as that needs. It
// is off by at most half a step.
func Rounded(step fixed.Num) Encoding[fixed.Num] {
	if step <= 0 {
		panic(fmt.Sprintf("feed: a step of %v; it must be positive", step))
	}
	return convert(varint, int64(step/2),
		func(n fixed.Num) int64 { return divRound(int64(n), int64(step)) },
		func(q int64) fixed.Num { return fixed.Wide(fixed.MulDiv(q, int64(step), 1)).Narrow() })
}

// Angle stores a direction in 8 bits, to within 0.71°, or exactly in 16.
func Angle(bits int) Encoding[fixed.Angle] {
	checkBits(bits, 16)
	spare := 16 - bits
	half := fixed.Angle(1) << spare >> 1
	return convert(Int[fixed.Angle](bits), int64(half),
		func(a fixed.Angle) fixed.Angle { return (a + half) >> spare },
		func(a fixed.Angle) fixed.Angle { return a << spare })
}

// Fraction stores a number from 0 to 1 in 8 or 16 bits. Both ends are exact.
func Fraction(bits int) Encoding[fixed.Num] {
	checkBits(bits, 16)
	return scaled[uint64](bits, 0, 1<<bits-1)
}

// UnitVector stores a direction as three numbers from -1 to 1, each in 8 or 16
// bits. The axes are exact.
func UnitVector(bits int) Encoding[fixed.Vec3] {
	checkBits(bits, 16)
	return Vector(scaled[int64](bits, -fixed.One, 1<<(bits-1)-1))
}

// scaled stores a number from least to 1 so that 1 becomes the integer top.
func scaled[N int64 | uint64](bits int, least fixed.Num, top int64) Encoding[fixed.Num] {
	e := convert(Int[N](bits), (fixed.One+top)/(2*top),
		func(n fixed.Num) N { return N(divRound(int64(n)*top, fixed.One)) },
		func(q N) fixed.Num { return fixed.Num(divRound(int64(q)*fixed.One, top)) })
	unchecked := e.Append
	e.Append = func(b []byte, n fixed.Num) ([]byte, error) {
		if n < least || n > fixed.One {
			return nil, fmt.Errorf("%v is not from %v to 1.0", n, least)
		}
		return unchecked(b, n)
	}
	return e
}

// Vector stores X, Y and Z.
func Vector(each Encoding[fixed.Num]) Encoding[fixed.Vec3] {
	return Struct(
		Field(each, func(v *fixed.Vec3) *fixed.Num { return &v.X }),
		Field(each, func(v *fixed.Vec3) *fixed.Num { return &v.Y }),
		Field(each, func(v *fixed.Vec3) *fixed.Num { return &v.Z }))
}

// Array stores a length and then the elements.
func Array[T any](each Encoding[T]) Encoding[[]T] {
	return Encoding[[]T]{
		Append: func(b []byte, values []T) (_ []byte, err error) {
			b = binary.AppendUvarint(b, uint64(len(values)))
			for i := 0; i < len(values) && err == nil; i++ {
				b, err = each.Append(b, values[i])
			}
			return b, err
		},
		Read: func(b []byte) (values []T, _ []byte, err error) {
			n, size := binary.Uvarint(b)
			if size <= 0 || n > uint64(min(len(b)-size, math.MaxInt32)) {
				return nil, nil, errShort
			}
			for b = b[size:]; n > 0 && err == nil; n-- {
				var value T
				value, b, err = each.Read(b)
				values = append(values, value)
			}
			return values, b, err
		},
		Tolerance:  each.Tolerance,
		FloatError: each.FloatError,
	}
}

// Map stores a length and then each key and value, in the order of the keys so
// that an unchanged map has unchanged bytes. The keys must be lossless.
func Map[K cmp.Ordered, V any](key Encoding[K], value Encoding[V]) Encoding[map[K]V] {
	if key.Tolerance != 0 || key.FloatError != (FloatError{}) {
		panic("feed: the keys of a map have a lossy encoding")
	}
	type entry struct {
		key   K
		value V
	}
	entries := Array(Struct(
		Field(key, func(e *entry) *K { return &e.key }),
		Field(value, func(e *entry) *V { return &e.value })))
	return convert(entries, value.Tolerance,
		func(m map[K]V) (all []entry) {
			for _, k := range slices.Sorted(maps.Keys(m)) {
				all = append(all, entry{k, m[k]})
			}
			return all
		},
		func(all []entry) map[K]V {
			m := make(map[K]V, len(all))
			for _, e := range all {
				m[e.key] = e.value
			}
			return m
		})
}

// Part is the encoding of one field of a T.
type Part[T any] struct {
	append     func(b []byte, of *T) ([]byte, error)
	read       func(b []byte, into *T) ([]byte, error)
	tolerance  int64
	floatError FloatError
}

// Field gives an encoding to the field that at points to.
func Field[T, F any](e Encoding[F], at func(*T) *F) Part[T] {
	return Part[T]{
		append: func(b []byte, of *T) ([]byte, error) { return e.Append(b, *at(of)) },
		read: func(b []byte, into *T) (rest []byte, err error) {
			*at(into), rest, err = e.Read(b)
			return rest, err
		},
		tolerance:  e.Tolerance,
		floatError: e.FloatError,
	}
}

// Struct stores the given fields of a T, one after another.
func Struct[T any](first Part[T], others ...Part[T]) Encoding[T] {
	parts := append([]Part[T]{first}, others...)
	e := Encoding[T]{
		Append: func(b []byte, value T) (_ []byte, err error) {
			for i := 0; i < len(parts) && err == nil; i++ {
				b, err = parts[i].append(b, &value)
			}
			return b, err
		},
		Read: func(b []byte) (value T, _ []byte, err error) {
			for i := 0; i < len(parts) && err == nil; i++ {
				b, err = parts[i].read(b, &value)
			}
			return value, b, err
		},
	}
	for _, part := range parts {
		e.Tolerance = max(e.Tolerance, part.tolerance)
		e.FloatError.Absolute = max(e.FloatError.Absolute, part.floatError.Absolute)
		e.FloatError.Relative = max(e.FloatError.Relative, part.floatError.Relative)
	}
	return e
}
