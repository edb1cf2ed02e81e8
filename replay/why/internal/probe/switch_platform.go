package probe

// This file has the switches that make an operation give the result which it has on another platform.

import (
	"fmt"
	"math"
)

// borrow logs the result of an operation. If its switch is Fixed, it returns the result that the other
// platform had for the same operands. So it cannot hide a difference that has arisen earlier.
func borrow(key string, own uint64, operands ...float64) uint64 {
	if !recorder.on {
		return own
	}
	entry := fmt.Sprintf("%s %b", key, operands)
	recorder.Lock()
	log.Results[entry] = own
	recorder.Unlock()
	other, known := plan.Results[entry]
	if known && other != own && settingOf(key) == Fixed {
		return other
	}
	return own
}

func borrowFloat(key string, own float64, operands ...float64) float64 {
	return math.Float64frombits(borrow(key, math.Float64bits(own), operands...))
}

// Unary wraps a function such as math.Exp.
func Unary(key string, f func(float64) float64) func(float64) float64 {
	return func(x float64) float64 { return borrowFloat(key, f(x), x) }
}

// Binary wraps a function such as math.Pow.
func Binary(key string, f func(x, y float64) float64) func(x, y float64) float64 {
	return func(x, y float64) float64 { return borrowFloat(key, f(x, y), x, y) }
}

// Sincos wraps math.Sincos.
func Sincos(key string, f func(float64) (sin, cos float64)) func(float64) (sin, cos float64) {
	return func(x float64) (sin, cos float64) {
		sin, cos = f(x)
		return borrowFloat(key, sin, x, 0), borrowFloat(key, cos, x, 1)
	}
}

type integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// Convert stands for the conversion of a float to an integer, whose result is not defined out of range.
func Convert[To integer, From ~float32 | ~float64](key string, x From) To {
	return To(borrow(key, uint64(To(x)), float64(x)))
}

// Narrow wraps a result of type int or uint. If its switch is Fixed, it cuts that to 32 bits.
func Narrow[T ~int | ~uint](key string, x T) T {
	cut := T(uint32(x))
	if signed := ^T(0) < 0; signed {
		cut = T(int32(x))
	}
	if cut != x && settingOf(key) == Fixed {
		return cut
	}
	return x
}
