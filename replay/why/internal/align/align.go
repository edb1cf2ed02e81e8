// Package align pairs the like items of two lists.
package align

// Similarity is the share of their words that two texts have in common, from 0 to 1.
func Similarity(a, b []string) float64 {
	left := make(map[string]int, len(a))
	for _, word := range a {
		left[word]++
	}
	common := 0
	for _, word := range b {
		if left[word] > 0 {
			left[word]--
			common++
		}
	}
	return float64(2*common) / float64(max(len(a)+len(b), 1))
}

// Equal is the score of two equal items. No other pair may score as much.
const Equal = 4

// maxCells bounds the work of [Pairs]. Longer lists, such as tables of numbers, are paired by position.
const maxCells = 1 << 20

// Pairs returns the indexes of the pairs with the greatest sum of scores that do not cross. Items that
// score 0 are no pair.
func Pairs[T any](a, b []T, score func(x, y T) float64) (pairs [][2]int) {
	first, endA, endB := 0, len(a), len(b)
	for ; first < min(endA, endB) && score(a[first], b[first]) == Equal; first++ {
		pairs = append(pairs, [2]int{first, first})
	}
	for first < min(endA, endB) && score(a[endA-1], b[endB-1]) == Equal {
		endA--
		endB--
	}
	for _, pair := range bestPairs(a[first:endA], b[first:endB], score) {
		pairs = append(pairs, [2]int{first + pair[0], first + pair[1]})
	}
	for i := range len(a) - endA {
		pairs = append(pairs, [2]int{endA + i, endB + i})
	}
	return pairs
}

func bestPairs[T any](a, b []T, score func(x, y T) float64) (pairs [][2]int) {
	if len(a)*len(b) > maxCells {
		for i := range min(len(a), len(b)) {
			pairs = append(pairs, [2]int{i, i})
		}
		return pairs
	}
	best := make([][]float64, len(a)+1) // of a[i:] and b[j:]
	best[len(a)] = make([]float64, len(b)+1)
	for i := len(a) - 1; i >= 0; i-- {
		best[i] = make([]float64, len(b)+1)
		for j := len(b) - 1; j >= 0; j-- {
			best[i][j] = max(best[i+1][j], best[i][j+1], best[i+1][j+1]+score(a[i], b[j]))
		}
	}
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch gain := score(a[i], b[j]); {
		case gain > 0 && best[i][j] == best[i+1][j+1]+gain:
			pairs = append(pairs, [2]int{i, j})
			i++
			j++
		case best[i][j] == best[i+1][j]:
			i++
		default:
			j++
		}
	}
	return pairs
}
