package blame

import (
	"cmp"
	"slices"
	"sort"

	"github.com/kbot-replay/kbot-replay/replay/why/internal/program"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/trace"
)

// history answers what came before a node.
type history struct {
	writes      [2]writes
	calls       map[trace.Node]*call
	differences map[[2]int64][]trace.Node // by the leaves of a and of b, the values of b
}

// call is what happened in one call, without the calls that it made. Lists are in the order of time.
type call struct {
	steps []trace.Node // from its entry
	sets  map[*program.Declaration][]trace.Node
}

// writes is an index of the writes of one run. Lists are in the order of time.
type writes struct {
	byBlock  map[uint64][]write
	large    []write
	byMember map[*program.Declaration][]trace.Node // those to maps
}

type write struct {
	time int32
	span
}

// span is a range of addresses.
type span struct{ from, to uint64 }

const (
	blockBits = 6
	maxBlocks = 16 // of a write that is listed under each
)

func isWrite(n trace.Node) bool {
	site := n.Site()
	return site.Role == program.Assigned && site.Variable == nil || site.Role == program.Parameter && site.Placed
}

func newHistory(traces [2]*trace.Trace) *history {
	h := &history{calls: map[trace.Node]*call{}, differences: map[[2]int64][]trace.Node{}}
	for side, t := range traces {
		h.writes[side] = writes{byBlock: map[uint64][]write{}, byMember: map[*program.Declaration][]trace.Node{}}
		for n := range t.All() {
			if isWrite(n) {
				h.writes[side].add(n)
			}
			if side == 1 && n.Role() != program.Read && n.Differs() {
				for _, pair := range differingLeaves(n) {
					h.differences[pair] = append(h.differences[pair], n)
				}
			}
		}
	}
	return h
}

// differingLeaves takes a value of side b. It leaves out flags, which say too little.
func differingLeaves(n trace.Node) (pairs [][2]int64) {
	a, b := n.Peer().Value().Leaves, n.Value().Leaves
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] && (a[i]|b[i])>>1 != 0 {
			pairs = append(pairs, [2]int64{a[i], b[i]})
		}
	}
	return pairs
}

// spansOf returns where a value lies, and where its elements do if it is a slice.
func spansOf(n trace.Node) (own, elements span) {
	v := n.Value()
	if n.Site().Placed {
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

func (w *writes) add(n trace.Node) {
	at, elements := spansOf(n)
	if n.Site().Elements {
		at = elements
	}
	switch {
	case at.from == at.to && !n.Site().Elements && lastMember(n.Site()) != nil:
		w.byMember[lastMember(n.Site())] = append(w.byMember[lastMember(n.Site())], n)
	case at.from == at.to:
	case at.to-at.from > maxBlocks<<blockBits:
		w.large = append(w.large, write{n.Time, at})
	default:
		for block := at.from >> blockBits; block <= (at.to-1)>>blockBits; block++ {
			w.byBlock[block] = append(w.byBlock[block], write{n.Time, at})
		}
	}
}

// overlapping returns the last few writes to a range before a time, the latest first.
func (w *writes) overlapping(at span, before int32) (found []write) {
	const (
		perList   = 16
		maxLists  = 64
		maxLooked = 4096
	)
	lists := [][]write{w.large}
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
	slices.SortFunc(found, func(x, y write) int { return cmp.Compare(y.time, x.time) })
	return slices.Compact(found)
}

// lastWrites returns the writes whose values a read sees.
func (h *history) lastWrites(read trace.Node) (nodes []trace.Node) {
	w := &h.writes[read.Trace.Side]
	own, elements := spansOf(read)
	if !read.Site().Placed && !read.Site().Elements {
		if last := h.lastEntry(read.Site(), read); last.Exists() {
			return []trace.Node{last}
		}
	}
	for _, at := range []span{own, elements} {
		if at.from == at.to {
			continue
		}
		var later []span
		for _, candidate := range w.overlapping(at, read.Time) {
			part := span{max(candidate.from, at.from), min(candidate.to, at.to)}
			hidden := slices.ContainsFunc(later, func(s span) bool { return s.from <= part.from && part.to <= s.to })
			write := trace.Node{Trace: read.Trace, Time: candidate.time}
			if !hidden && !popped(write, part.from, read) {
				later = append(later, part)
				nodes = append(nodes, write)
			}
		}
	}
	return nodes
}

// popped reports whether a write went to the stack of a call that had returned by the time of a read.
// What the read finds at that address is then another variable.
func popped(write trace.Node, address uint64, read trace.Node) bool {
	const deepest = 1 << 20 // calls that are further apart are on two stacks
	low, high := write.StackEnd(), uint64(0)
	for outer := read; outer.Exists(); outer = outer.Call().Parent() {
		high = outer.StackEnd()
		if outer.Call().Time < write.Time { // the innermost call that holds both
			break
		}
	}
	return low <= address && address < high && high-low < deepest
}

// lastEntry returns the last write, before a node, to the map that a site reads.
func (h *history) lastEntry(read *program.Site, before trace.Node) trace.Node {
	return lastBefore(h.writes[before.Trace.Side].byMember[lastMember(read)], before.Time)
}

func countBefore(list []trace.Node, time int32) int {
	n, _ := slices.BinarySearchFunc(list, time, func(n trace.Node, time int32) int { return cmp.Compare(n.Time, time) })
	return n
}

func lastBefore(list []trace.Node, time int32) trace.Node {
	if n := countBefore(list, time); n > 0 {
		return list[n-1]
	}
	return trace.Node{}
}

// sameDifference returns the last value before a read that differs by the same two numbers.
func (h *history) sameDifference(read trace.Node) (last trace.Node) {
	read = onSideB(read)
	for _, pair := range differingLeaves(read) {
		if earlier := lastBefore(h.differences[pair], read.Time); earlier.Time > last.Time {
			last = earlier
		}
	}
	return last
}

func (h *history) of(entry trace.Node) *call {
	c := h.calls[entry]
	if c == nil {
		c = &call{sets: map[*program.Declaration][]trace.Node{}}
		c.gather(entry)
		h.calls[entry] = c
	}
	return c
}

func (c *call) gather(step trace.Node) {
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
func (h *history) lastSet(step trace.Node, variable *program.Declaration) trace.Node {
	sets := h.of(step.Call()).sets[variable]
	if step.Role() == program.Iteration && countBefore(sets, step.Time) == countBefore(sets, step.Parent().Time) {
		for child := range step.Children() {
			if child.Site().Variable == variable { // the head of the loop has only just declared it
				return trace.Node{}
			}
		}
	}
	return lastBefore(sets, step.Time)
}

// ending returns the step that gives a call its results. For a folded call, that is the call itself.
func (h *history) ending(entry trace.Node) moment {
	steps := h.of(entry).steps
	if len(steps) == 1 {
		return moment{entry.Parent(), entry}
	}
	return moment{step: steps[len(steps)-1]}
}

// lastShared returns the last step of a call before a given one that the other run has too,
// and those that lie between.
func (h *history) lastShared(step trace.Node) (last trace.Node, since []trace.Node) {
	steps := h.of(step.Call()).steps
	end := countBefore(steps, step.Time)
	for i := end - 1; i >= 0; i-- {
		if steps[i].Peer().Exists() {
			return steps[i], slices.Clone(steps[i+1 : min(end, i+1+maxAlone)])
		}
	}
	return trace.Node{}, slices.Clone(steps[:min(end, maxAlone)])
}

// maxAlone is how many steps after a parting can be its cause.
const maxAlone = 32

// alone returns the steps of a call that follow a given one, up to the next that both runs have.
func (h *history) alone(step trace.Node) (list []trace.Node) {
	steps := h.of(step.Call()).steps
	for _, next := range steps[countBefore(steps, step.Time+1):] {
		if next.Peer().Exists() || len(list) == maxAlone {
			break
		}
		list = append(list, next)
	}
	return list
}
