package sim

// legHints are for the two lengths that steering needs.
type legHints struct{ toNext, whole rootHint }

// rootHint is the last root taken of a length that changes slowly. Any value gives the same results.
type rootHint uint16

// sqrt is [fixed.Sqrt]. A Newton step never lands below the root, and from a good hint the first lands on it.
func (h *rootHint) sqrt(n int32) uint32 {
	for root := uint32(*h) | 1; ; {
		root = (root + uint32(n)/root) / 2
		if uint64(root)*uint64(root) <= uint64(n) {
			*h = rootHint(root)
			return root
		}
	}
}
