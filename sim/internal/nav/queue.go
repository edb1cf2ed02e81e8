package nav

import "math/bits"

// queue gives patches in the order of their priority. An entry holds the priority above the
// patch's complemented number, so no two are equal and the newest wins a tie.
// container/heap would allocate for each entry.
type queue struct {
	heap []uint64
	top  uint64 // if not 0, an entry that is before all of those. A search mostly goes on with one just pushed.
}

func (q *queue) clear()      { q.heap, q.top = q.heap[:0], 0 }
func (q *queue) empty() bool { return q.top == 0 && len(q.heap) == 0 }

func (q *queue) push(priority, patch int32) {
	entry := uint64(priority)<<32 | uint64(^uint32(patch))
	if q.top != 0 {
		q.top, entry = min(q.top, entry), max(q.top, entry)
	} else if len(q.heap) == 0 || entry < q.heap[0] {
		q.top = entry
		return
	}
	q.heap = append(q.heap, entry)
	q.rise(uint(len(q.heap)-1), entry)
}

// rise puts an entry in a hole, or above it.
func (q *queue) rise(at uint, entry uint64) {
	heap := q.heap
	for ; at > 0 && heap[(at-1)/2] > entry; at = (at - 1) / 2 {
		heap[at] = heap[(at-1)/2]
	}
	heap[at] = entry
}

func (q *queue) pop() (patch int32) {
	first := q.top
	if first == 0 {
		first = q.popHeap()
	}
	q.top = 0
	return int32(^uint32(first))
}

// popHeap sinks the hole to the bottom, which takes no guess about where the last entry belongs.
func (q *queue) popHeap() uint64 {
	heap, n := q.heap, uint(len(q.heap)-1)
	first, last, at := heap[0], heap[n], uint(0)
	for child := uint(1); child < n; at, child = child, 2*child+1 {
		_, right := bits.Sub64(heap[child+1], heap[child], 0)
		child += uint(right)
		heap[at] = heap[child]
	}
	q.rise(at, last)
	q.heap = heap[:n]
	return first
}
