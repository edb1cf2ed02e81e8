package sketch

import (
	"testing"

	"pgregory.net/rapid"
)

func TestMismatchAgreesWithALookAtEachByte(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := seeded(t)
		size := 1 + r.IntN(4096)
		a, b := make([]byte, size), make([]byte, size)
		for range r.IntN(4) {
			b[r.IntN(size)] = 1 << r.IntN(8)
		}
		want := size
		for at := size - 1; at >= 0; at-- {
			if a[at] != b[at] {
				want = at
			}
			if got := firstMismatch(a, b, at); got != want {
				t.Fatalf("from %d of %d bytes it gives %d; want %d", at, size, got, want)
			}
		}
	})
}
