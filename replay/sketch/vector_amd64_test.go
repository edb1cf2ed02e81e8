//go:build !purego

package sketch

import "testing"

// The other tests run the vector code, if the processor can.
func TestPortableCodeMatchesNaiveTwin(t *testing.T) {
	if !useVectors {
		t.Skip("the other tests run the portable code")
	}
	useVectors = false
	defer func() { useVectors = true }()
	t.Run("layouts", TestAnyLayoutMatchesNaiveTwin)
	t.Run("extremes", TestExtremeRowsMatchNaiveTwin)
}
