package fixed

import (
	"math"
	"math/big"
	"testing"

	"pgregory.net/rapid"
)

// The generators lean toward the ends of the range, where overflow happens.
var (
	anyNum = rapid.Map(rapid.OneOf(rapid.Int32(),
		rapid.SampledFrom([]int32{0, 1, -1, One, -One, math.MinInt32, math.MaxInt32})),
		func(n int32) Num { return Num(n) })
	anyInt64 = rapid.OneOf(rapid.Int64(), rapid.SampledFrom([]int64{0, 1, -1, math.MinInt64, math.MaxInt64}))
)

func exact[T ~int32 | ~int64](n T) *big.Int { return big.NewInt(int64(n)) }

func product[T ~int32 | ~int64](a, b T) *big.Int { return new(big.Int).Mul(exact(a), exact(b)) }

func saturate(n *big.Int, lo, hi int64) int64 {
	switch {
	case n.Cmp(exact(lo)) < 0:
		return lo
	case n.Cmp(exact(hi)) > 0:
		return hi
	}
	return n.Int64()
}

func narrow(n *big.Int) Num { return Num(saturate(n, math.MinInt32, math.MaxInt32)) }

// quotient rounds toward zero, and makes a division by zero larger than any limit.
func quotient(n, d *big.Int) *big.Int {
	if d.Sign() == 0 {
		return new(big.Int).Lsh(n, 64)
	}
	return new(big.Int).Quo(n, d)
}

// floor drops the 16 fraction bits. Euclidean division rounds down.
func floor(n *big.Int) int64 { return new(big.Int).Div(n, big.NewInt(One)).Int64() }

func TestArithmeticMatchesBig(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, m, w := anyNum.Draw(t, "n"), anyNum.Draw(t, "m"), Wide(anyInt64.Draw(t, "w"))
		for _, c := range []struct {
			name      string
			got, want int64
		}{
			{"Mul", int64(n.Mul(m)), int64(int32(floor(product(n, m))))},
			{"Div", int64(n.Div(m)), int64(narrow(quotient(product(n, One), exact(m))))},
			{"FromInt", int64(FromInt(int32(n))), int64(int32(product(n, One).Int64()))},
			{"Abs", int64(n.Abs()), int64(int32(new(big.Int).Abs(exact(n)).Int64()))},
			{"Floor", int64(n.Floor()), floor(exact(n))},
			{"Wide.Floor", w.Floor(), floor(exact(w))},
			{"Narrow", int64(w.Narrow()), int64(narrow(exact(w)))},
		} {
			if c.got != c.want {
				t.Errorf("%s gives %d, want %d", c.name, c.got, c.want)
			}
		}
	})
}

func TestMulDivMatchesBig(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b, c := anyInt64.Draw(t, "a"), anyInt64.Draw(t, "b"), anyInt64.Draw(t, "c")
		want := saturate(quotient(product(a, b), exact(c)), -math.MaxInt64, math.MaxInt64)
		if got := MulDiv(a, b, c); got != want {
			t.Fatalf("got %d, want %d", got, want)
		}
	})
}

func TestSqrtMatchesBig(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.Uint64().Draw(t, "n")
		if want := new(big.Int).Sqrt(new(big.Int).SetUint64(n)); uint64(Sqrt(n)) != want.Uint64() {
			t.Fatalf("got %d, want %d", Sqrt(n), want)
		}
	})
}

// A root that is off by one shows first beside a perfect square.
func TestSqrtBesideSquares(t *testing.T) {
	check := func(r uint64) {
		if below, at, last := Sqrt(r*r-1), Sqrt(r*r), Sqrt(r*r+2*r); below != uint32(r-1) ||
			at != uint32(r) || last != uint32(r) {
			t.Fatalf("beside the square of %d the roots are %d, %d and %d", r, below, at, last)
		}
	}
	for r := uint64(1); r <= math.MaxUint32; r += 1 + r>>16 {
		check(r)
	}
	check(math.MaxUint32)
}

func TestVectorsMatchBig(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v := Vec3{anyNum.Draw(t, "x"), anyNum.Draw(t, "y"), anyNum.Draw(t, "z")}
		flat := new(big.Int).Add(product(v.X, v.X), product(v.Z, v.Z))
		if got, want := v.Flat().Len(), narrow(new(big.Int).Sqrt(flat)); got != want {
			t.Errorf("the flat length is %d, want %d", got, want)
		}
		if got, want := v.Len(), narrow(new(big.Int).Sqrt(new(big.Int).Add(flat, product(v.Y, v.Y)))); got != want {
			t.Errorf("the length is %d, want %d", got, want)
		}
		for _, r := range []Num{v.Flat().Len() - 1, v.Flat().Len(), v.Flat().Len() + 1, anyNum.Draw(t, "radius")} {
			if want := r >= 0 && flat.Cmp(product(r, r)) <= 0; v.Flat().Within(r) != want {
				t.Errorf("Within(%d) is not %v", r, want)
			}
		}
		w := Vec3{1, 2, 3}
		sum := Vec3{v.X + 1, v.Y + 2, v.Z + 3}
		if v.Add(w) != sum || sum.Sub(w) != v || v.Flat().Add(w.Flat()).At(sum.Y) != sum ||
			sum.Flat().Sub(w.Flat()) != v.Flat() {
			t.Error("a sum or a difference is wrong")
		}
	})
}

func TestVectorProducts(t *testing.T) {
	v := Vec3{2 * One, -3 * One, 6 * One}
	if got := v.Resize(14 * One); got != v.Mul(2*One) {
		t.Errorf("resized to %v", got)
	}
	if got := (Vec3{}).Resize(One); got != (Vec3{}) {
		t.Errorf("zero is resized to %v", got)
	}
	if got := v.Dot(Vec3{One, One, One / 2}); got != 2*One {
		t.Errorf("the dot product is %v", got)
	}
	if far := v.Mul(1000 * One); far.Dot(far) != math.MaxInt32 {
		t.Errorf("a large dot product is %v", far.Dot(far))
	}
}
