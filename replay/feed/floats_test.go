package feed

import (
	"math"
	"testing"

	"pgregory.net/rapid"
)

func (e FloatError) holds(sent, got float64) bool {
	return math.Abs(got-sent) <= max(e.Absolute, e.Relative*math.Abs(sent))
}

func TestFloatsKeepTheirStatedError(t *testing.T) {
	lossless(t, "Float64", Float64[float64](), rapid.Float64())
	lossless(t, "Float32 of a float32", Float32[float32](), rapid.Float32())
	byLargest := map[float64]Encoding[float64]{65504: Float16[float64](), math.MaxFloat32: Float32[float64]()}
	for largest, e := range byLargest {
		rapid.Check(t, func(t *rapid.T) {
			x := rapid.Float64Range(-largest, largest).Draw(t, "x")
			if got := through(t, e, x); !e.FloatError.holds(x, got) || e.FloatError.Relative > 0.0005 {
				t.Fatalf("got %v, with an error of %+v", got, e.FloatError)
			}
			if !math.IsNaN(through(t, e, math.NaN())) || !math.IsInf(through(t, e, math.Inf(-1)), -1) {
				t.Fatal("a NaN or an infinity is lost")
			}
		})
		if _, err := e.Append(nil, -2*largest); err == nil {
			t.Errorf("%v is taken", -2*largest)
		}
	}
	if got := Array(Float16[float32]()).FloatError; got != Float16[float32]().FloatError {
		t.Errorf("an array has the error %+v", got)
	}
}

func TestFloat16IsIEEE754(t *testing.T) {
	for bits, x := range map[uint16]float64{
		0x0001: 0x1p-24, 0x03ff: 1023 * 0x1p-24, 0x0400: 0x1p-14,
		0x3c00: 1, 0xc000: -2, 0x3555: 0x555p-12, 0x7bff: 65504,
	} {
		if got := fromHalf(bits); got != x {
			t.Errorf("%#04x is %v; want %v", bits, got, x)
		}
	}
	for bits := range uint16(0x7bff) {
		x, next := fromHalf(bits), fromHalf(bits+1)
		between := (x + next) / 2
		if toHalf(x) != bits || toHalf(-x) != bits|halfSign || toHalf(between) != bits+bits&1 ||
			toHalf(math.Nextafter(between, 0)) != bits || toHalf(math.Nextafter(between, next)) != bits+1 {
			t.Fatalf("the numbers from %v to %v do not round to the nearest, and ties to even", x, next)
		}
	}
}

func TestQuaternionsKeepTheirStatedError(t *testing.T) {
	for bits, most := range map[int]float64{32: 0.0023, 48: 0.00007, 64: 0.0000022} {
		e := Quaternion[float64](bits)
		rapid.Check(t, func(t *rapid.T) {
			// The error is worst where all parts are alike.
			part := rapid.OneOf(rapid.Float64Range(-1, 1), rapid.Float64Range(0.497, 0.503))
			q := [4]float64(rapid.SliceOfN(part, 4, 4).Draw(t, "q"))
			length := math.Hypot(math.Hypot(q[0], q[1]), math.Hypot(q[2], q[3]))
			if length < 1e-100 {
				t.Skip()
			}
			got := through(t, e, q)
			length = math.Copysign(length, got[0]*q[0]+got[1]*q[1]+got[2]*q[2]+got[3]*q[3])
			for i := range q {
				if !e.FloatError.holds(q[i]/length, got[i]) || e.FloatError.Absolute > most {
					t.Fatalf("got %v, with an error of %+v", got, e.FloatError)
				}
			}
			if identity := [4]float64{3: 1}; through(t, e, identity) != identity {
				t.Fatal("the identity is not exact")
			}
		})
		for _, bad := range [][4]float64{{}, {math.NaN(), 1}, {math.Inf(1)}} {
			if _, err := e.Append(nil, bad); err == nil {
				t.Errorf("%v is taken", bad)
			}
		}
	}
}
