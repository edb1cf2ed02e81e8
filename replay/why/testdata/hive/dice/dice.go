package dice

var rolls int

// Roll returns a number from 0 to 5.
func Roll(seed int) int { return (seed*7 + 3) % 6 }

// Next counts its calls.
func Next() int {
	rolls++
	return rolls
}

// Any returns some key.
func Any(set map[int]bool) (key int) {
	for key = range set {
		break
	}
	return key
}

// Blend is the point at t between a and b.
func Blend(a, b, t float64) float64 { return a + (b-a)*t }
