package nav

// queue is a binary heap of patches. An entry holds the priority above the
// patch's complemented number, so no two are equal and the newest wins a tie.
// container/heap would allocate for each entry.
type queue []uint64

func (q *queue) push(priority, patch int32) {
	entry := uint64(priority)<<32 | uint64(^uint32(patch))
	*q = append(*q, entry)
	heap, at := *q, len(*q)-1
	for ; at > 0 && heap[(at-1)/2] > entry; at = (at - 1) / 2 {
		heap[at] = heap[(at-1)/2]
	}
	heap[at] = entry
}

func (q *queue) pop() (patch int32) {
	heap, n := *q, len(*q)-1
	top, entry, at := heap[0], heap[n], 0
	for child := 1; child < n; at, child = child, 2*child+1 {
		if child+1 < n && heap[child+1] < heap[child] {
			child++
		}
		if heap[child] > entry {
			break
		}
		heap[at] = heap[child]
	}
	heap[at], *q = entry, heap[:n]
	return int32(^uint32(top))
}
