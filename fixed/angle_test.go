package fixed

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const unitsPerRadian = 32768 / math.Pi

func TestSineTableIsRoundedToNearest(t *testing.T) {
	for i, got := range sines {
		if want := math.Round(8192 * math.Sin(2*math.Pi*float64(i)/512)); float64(got) != want {
			t.Errorf("entry %d is %d, want %v", i, got, want)
		}
	}
}

func TestSineAndCosineOfEveryAngle(t *testing.T) {
	for i := range 1 << 16 {
		sin, cos := math.Sincos(float64(i) / unitsPerRadian)
		if a := Angle(i); math.Abs(float64(a.Sin(One))/One-sin) > 0.01 || math.Abs(float64(a.Cos(One))/One-cos) > 0.01 {
			t.Fatalf("%v has sine %v and cosine %v, want %.4f and %.4f", a, a.Sin(One), a.Cos(One), sin, cos)
		}
	}
}

func TestSineRoundsItsProductToNearest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, m := Angle(rapid.Uint16().Draw(t, "a")), anyNum.Draw(t, "m")
		// Every step is exact in 53 bits.
		want := Num(int64(math.Floor(float64(a.Sin(One))/One*float64(m) + 0.5)))
		if a.Sin(m) != want {
			t.Fatalf("got %d, want %d", a.Sin(m), want)
		}
	})
}

func atan2Error(y, x Num) float64 {
	return math.Abs(math.Remainder(float64(Atan2(y, x))-math.Atan2(float64(y), float64(x))*unitsPerRadian, 65536))
}

func TestAtan2IsWithinItsBound(t *testing.T) {
	const bound, x = 0.51, 300_007
	for y := range Num(x + 1) {
		if off := atan2Error(y, x); off > bound {
			t.Fatalf("Atan2(%d, %d) is off by %.4f units", y, x, off)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		if off := atan2Error(anyNum.Draw(t, "y"), anyNum.Draw(t, "x")); off > bound {
			t.Fatalf("off by %.4f units", off)
		}
	})
}

func TestHeadingUndoesAlong(t *testing.T) {
	for i := range 512 {
		a := Angle(i << 7)
		if got := Along(a, 1000*One).Heading(); (got-a).Signed() < -1 || (got-a).Signed() > 1 {
			t.Errorf("heading %d comes back as %d", a, got)
		}
	}
	if north, west := Along(0, One), Along(Quarter, One); north != (Vec2{0, -One}) || west != (Vec2{-One, 0}) {
		t.Errorf("heading 0 points to %v, and a quarter to %v", north, west)
	}
}

func TestTowardTakesTheShortWay(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, goal := Angle(rapid.Uint16().Draw(t, "a")), Angle(rapid.Uint16().Draw(t, "goal"))
		step := rapid.Int32Range(0, 70_000).Draw(t, "step")
		want, by := a, Angle(1)
		if a-goal <= goal-a {
			by = math.MaxUint16
		}
		for n := step; n > 0 && want != goal; n-- {
			want += by
		}
		if got := a.Toward(goal, step); got != want {
			t.Fatalf("got %d, want %d", got, want)
		}
	})
}

func TestEveryAnglePrintsAsItself(t *testing.T) {
	for i := range 1 << 16 {
		degrees, err := strconv.ParseFloat(strings.TrimSuffix(Angle(i).String(), "°"), 64)
		if err != nil || math.Round(degrees/360*65536) != float64(i) {
			t.Fatalf("%d prints as %v", i, Angle(i))
		}
	}
	if got := Angle(0).String() + " " + Quarter.String() + " " + (Quarter / 4).String(); got != "0° 90° 22.5°" {
		t.Errorf("got %s", got)
	}
}

func TestFineSinAndCos(t *testing.T) {
	const length = 10_000 * One
	for a := range 1 << 16 {
		sin, cos := math.Sincos(float64(a) * 2 * math.Pi / (1 << 16))
		gotSin, gotCos := Angle(a).FineSin(length), Angle(a).FineCos(length)
		if max(math.Abs(float64(gotSin)/length-sin), math.Abs(float64(gotCos)/length-cos)) > 0.0000001 {
			t.Fatalf("angle %d: got %v and %v; want %v and %v of 10000", a, gotSin, gotCos, sin, cos)
		}
	}
}
