package blame

import (
	"cmp"
	"slices"
	"sort"

	"github.com/kbot-replay/kbot-replay/replay/why/internal/program"
)

// history indexes two traces, to look up what came before a node.
type history struct {
	writes      [2]writeIndex
	calls       map[Node]*call
	differences map[[2]int64][]Node // b's differing values, by a's leaf and b's leaf
}

// call is what happened in one call, without the calls that it made. Lists are in the order of time.
type call struct {
	steps []Node // from its entry
	sets  map[*program.Declaration][]Node
}

// writeIndex indexes the writes of one run. Lists are in the order of time.
type writeIndex struct {
	byBlock  map[uint64][]memoryWrite        // by address >> blockBits
	large    []memoryWrite                   // those of more than maxBlocks
	byMember map[*program.Declaration][]Node // those to maps
}

type memoryWrite struct {
	time int32
	span
}

// span is a range of addresses.
type span struct{ from, to uint64 }

const (
	blockBits = 6
	maxBlocks = 16
)

func isWrite(n Node) bool {
	site := n.Site()
	return site.Role == program.Assigned && site.Variable == nil || site.Role == program.Parameter && site.Addressable
}

func newHistory(traces [2]*trace) *history {
	h := &history{calls: map[Node]*call{}, differences: map[[2]int64][]Node{}}
	for side, t := range traces {
		h.writes[side] = writeIndex{byBlock: map[uint64][]memoryWrite{}, byMember: map[*program.Declaration][]Node{}}
		for n := range t.all() {
			if isWrite(n) {
				h.writes[side].add(n)
			}
			if side == 1 && n.role() != program.Read && n.differs() {
				for _, pair := range differingLeaves(n) {
					h.differences[pair] = append(h.differences[pair], n)
				}
			}
		}
	}
	return h
}

// differingLeaves takes a value of side b, and returns a's and b's number for each leaf that differs.
// It leaves out booleans, which match too much by chance.
func differingLeaves(n Node) (pairs [][2]int64) {
	a, b := n.Peer().Value().Leaves, n.Value().Leaves
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] && (a[i]|b[i])>>1 != 0 {
			pairs = append(pairs, [2]int64{a[i], b[i]})
		}
	}
	return pairs
}

// spansOf returns where a value lies, and where its elements do if it is a slice.
func spansOf(n Node) (own, elements span) {
	v := n.Value()
	if n.Site().Addressable {
		own = span{v.Address, v.Address + v.Type.Size}
	}
	if v.Type.Slice {
		elements = span{v.Elements, v.Elements + uint64(v.Leaves[0])*v.Type.Element}
	}
	return own, elements
}

func lastMember(site *program.Site) *program.Declaration {
	if members := site.Members; len(members) > 0 {
		return members[len(members)-1]
	}
	return nil
}

func (w *writeIndex) add(n Node) {
	at, elements := spansOf(n)
	if n.Site().Elements {
		at = elements
	}
	switch {
	case at.from == at.to && !n.Site().Elements && lastMember(n.Site()) != nil:
		w.byMember[lastMember(n.Site())] = append(w.byMember[lastMember(n.Site())], n)
	case at.from == at.to:
	case at.to-at.from > maxBlocks<<blockBits:
		w.large = append(w.large, memoryWrite{n.time, at})
	default:
		for block := at.from >> blockBits; block <= (at.to-1)>>blockBits; block++ {
			w.byBlock[block] = append(w.byBlock[block], memoryWrite{n.time, at})
		}
	}
}

// overlapping returns the last few writes to a range before a time, the latest first.
func (w *writeIndex) overlapping(at span, before int32) (found []memoryWrite) {
	const (
		perList   = 16
		maxLists  = 64
		maxLooked = 4096
	)
	lists := [][]memoryWrite{w.large}
	for block := at.from >> blockBits; block<<blockBits < at.to && len(lists) < maxLists; block++ {
		lists = append(lists, w.byBlock[block])
	}
	for _, list := range lists {
		end := sort.Search(len(list), func(i int) bool { return list[i].time >= before })
		for i, taken := end-1, 0; i >= max(end-maxLooked, 0) && taken < perList; i-- {
			if list[i].from < at.to && at.from < list[i].to {
				found = append(found, list[i])
				taken++
			}
		}
	}
	slices.SortFunc(found, func(x, y memoryWrite) int { return cmp.Compare(y.time, x.time) })
	return slices.Compact(found)
}

// lastWrites returns the writes whose values a read sees.
func (h *history) lastWrites(read Node) (nodes []Node) {
	w := &h.writes[read.Side()]
	own, elements := spansOf(read)
	if !read.Site().Addressable && !read.Site().Elements {
		if last := h.lastEntry(read.Site(), read); last.Exists() {
			return []Node{last}
		}
	}
	for _, at := range []span{own, elements} {
		if at.from == at.to {
			continue
		}
		var later []span
		for _, candidate := range w.overlapping(at, read.time) {
			part := span{max(candidate.from, at.from), min(candidate.to, at.to)}
			hidden := slices.ContainsFunc(later, func(s span) bool { return s.from <= part.from && part.to <= s.to })
			write := Node{trace: read.trace, time: candidate.time}
			if !hidden && !isPoppedStack(write, part.from, read) {
				later = append(later, part)
				nodes = append(nodes, write)
			}
		}
	}
	return nodes
}

// isPoppedStack reports whether a write went to the stack of a call that had returned by the time of a read.
// What the read finds at that address is then another variable.
func isPoppedStack(write Node, address uint64, read Node) bool {
	const deepest = 1 << 20 // calls that are further apart are on two stacks
	low, high := write.stackEnd(), uint64(0)
	for outer := read; outer.Exists(); outer = outer.Call().Parent() {
		high = outer.stackEnd()
		if outer.Call().time < write.time { // the innermost call that holds both
			break
		}
	}
	return low <= address && address < high && high-low < deepest
}

// lastEntry returns the last write, before a node, to the map that a site reads.
func (h *history) lastEntry(read *program.Site, before Node) Node {
	return lastBefore(h.writes[before.Side()].byMember[lastMember(read)], before.time)
}

func countBefore(list []Node, time int32) int {
	n, _ := slices.BinarySearchFunc(list, time, func(n Node, time int32) int { return cmp.Compare(n.time, time) })
	return n
}

func lastBefore(list []Node, time int32) Node {
	if n := countBefore(list, time); n > 0 {
		return list[n-1]
	}
	return Node{}
}

// sameDifference returns the last value before a read that differs by the same two numbers.
func (h *history) sameDifference(read Node) (last Node) {
	read = onSideB(read)
	for _, pair := range differingLeaves(read) {
		if earlier := lastBefore(h.differences[pair], read.time); earlier.time > last.time {
			last = earlier
		}
	}
	return last
}

func (h *history) callOf(entry Node) *call {
	c := h.calls[entry]
	if c == nil {
		c = &call{sets: map[*program.Declaration][]Node{}}
		c.gather(entry)
		h.calls[entry] = c
	}
	return c
}

func (c *call) gather(step Node) {
	c.steps = append(c.steps, step)
	for child := range step.Children() {
		switch site := child.Site(); {
		case site.Variable != nil:
			c.sets[site.Variable] = append(c.sets[site.Variable], child)
		case site.Role.IsStep() && site.Role != program.Entry:
			c.gather(child)
		}
	}
}

// lastSet returns the value that a plain variable has when a step begins.
func (h *history) lastSet(step Node, variable *program.Declaration) Node {
	sets := h.callOf(step.Call()).sets[variable]
	if step.role() == program.Iteration && countBefore(sets, step.time) == countBefore(sets, step.Parent().time) {
		for child := range step.Children() {
			if child.Site().Variable == variable { // the head of the loop has only just declared it
				return Node{}
			}
		}
	}
	return lastBefore(sets, step.time)
}

// returnPoint returns the step that gives a call its results. For a folded call, that is the call itself.
func (h *history) returnPoint(entry Node) point {
	steps := h.callOf(entry).steps
	if len(steps) == 1 {
		return point{entry.Parent(), entry}
	}
	return point{step: steps[len(steps)-1]}
}

// lastShared returns the last step of a call before a given one that the other run has too,
// and those that lie between.
func (h *history) lastShared(step Node) (last Node, since []Node) {
	steps := h.callOf(step.Call()).steps
	end := countBefore(steps, step.time)
	for i := end - 1; i >= 0; i-- {
		if steps[i].Peer().Exists() {
			return steps[i], slices.Clone(steps[i+1 : min(end, i+1+maxUnpaired)])
		}
	}
	return Node{}, slices.Clone(steps[:min(end, maxUnpaired)])
}

// maxUnpaired is how many steps after a fork can be its cause.
const maxUnpaired = 32

// unpairedAfter returns the steps of a call that follow a given one, up to the next that both runs have.
func (h *history) unpairedAfter(step Node) (list []Node) {
	steps := h.callOf(step.Call()).steps
	for _, next := range steps[countBefore(steps, step.time+1):] {
		if next.Peer().Exists() || len(list) == maxUnpaired {
			break
		}
		list = append(list, next)
	}
	return list
}
