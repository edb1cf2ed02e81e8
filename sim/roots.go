package sim

import "github.com/kbot-replay/kbot-replay/fixed"

// rootHint is the last root taken of a length that changes slowly. Any value gives the same results.
type rootHint uint16

// sqrt is [fixed.Sqrt]. One Newton step never lands below the root, and from a good hint it lands on it.
func (h *rootHint) sqrt(n int32) uint32 {
	root := uint32(*h) | 1
	root = (root + uint32(n)/root) / 2
	if uint64(root)*uint64(root) > uint64(n) {
		root = fixed.Sqrt(uint64(n))
	}
	*h = rootHint(root)
	return root
}
