package logs

import (
	"cmp"
	"sync"

	"github.com/kbot-replay/kbot-replay/replay/internal/fields"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// State returns the state of a tick. It is empty if the pass does not hold the tick.
func (p *Pass) State(tick uint32) (*tree.Node, error) {
	e, err := p.entry(tick)
	if err != nil {
		return nil, err
	}
	root, err := p.state(e)
	if err != nil {
		return nil, err
	}
	root.Children = clone(root.Children)
	return root, nil
}

// StateAsWritten is like [Pass.State], but keeps the hashes of a hash log as the log spells them.
func (p *Pass) StateAsWritten(tick uint32) (*tree.Node, error) {
	if log := p.textLog; log != nil {
		log.asWritten = true
		defer func() { log.asWritten = false }()
	}
	return p.State(tick)
}

// WholeState is like [Pass.State], but keeps the fields that the filter leaves out.
func (p *Pass) WholeState(tick uint32) (*tree.Node, error) {
	filter := p.filter
	p.filter = nil
	defer func() { p.filter = filter }()
	return p.State(tick)
}

// Chosen returns a [Pass.WholeState] without the fields that the filter leaves out. It does not change the state.
func (f *File) Chosen(whole *tree.Node) *tree.Node {
	if f.filter == nil {
		return whole
	}
	root := *whole
	root.Children = clone(root.Children)
	f.Prune(&root, f.filter)
	return &root
}

// Compare returns how many of two passes hold a tick, and whether both hold it with the same state.
func Compare(a, b *Pass, tick uint32) (holders int, same bool, err error) {
	ofA, errA := a.entry(tick)
	ofB, errB := b.entry(tick)
	if err := cmp.Or(errA, errB); err != nil || ofA.size == 0 || ofB.size == 0 {
		return int(min(ofA.size, 1) + min(ofB.size, 1)), false, err
	}
	same, err = sameStates(a.File, b.File, ofA, ofB)
	return 2, same, err
}

// sameStates compares two ticks by their digests, and parses them only if those differ.
func sameStates(a, b *File, ofA, ofB entry) (bool, error) {
	if ofA.digest == ofB.digest {
		return true, nil
	}
	const minParallelSize = 16 << 10 // bytes
	var rootA *tree.Node
	var errA error
	var parsing sync.WaitGroup
	parseA := func() { rootA, errA = a.state(ofA) }
	if ofA.size > minParallelSize {
		parsing.Go(parseA)
	} else {
		parseA()
	}
	rootB, errB := b.state(ofB)
	parsing.Wait()
	if err := cmp.Or(errA, errB); err != nil {
		return false, err
	}
	return hashTree(rootA) == hashTree(rootB), nil
}

// state is [File.parse] with the log's name in its error.
func (f *File) state(e entry) (*tree.Node, error) {
	root, err := f.parse(e)
	return root, f.wrapErr(err)
}

// parse returns the filtered state of a tick. The tree is valid until the next call.
func (f *File) parse(e entry) (*tree.Node, error) {
	records, err := f.records(e.span)
	if err != nil || records == nil {
		return new(tree.Node), err
	}
	root, err := f.format.parse(records)
	if f.options.Unordered {
		RemoveMember(&root, LineOrder)
	}
	f.Prune(&root, f.filter)
	return &root, err
}

// Prune removes from a state of the log the fields that a filter leaves out. It also removes a derived hash,
// and recomputes [LineOrder], since both cover the removed fields.
func (f *File) Prune(root *tree.Node, filter *fields.Filter) {
	if filter == nil {
		return
	}
	if f.derivedHash {
		RemoveMember(root, "hash")
	}
	var order *tree.Node
	if f.textLog != nil {
		order = RemoveMember(root, LineOrder)
	}
	filter.Prune(root)
	if order != nil {
		order.Value = tree.Unsigned(hashOrder(root))
		root.Children = append(root.Children, *order)
	}
}

// LineOrder names the member of a text log's state that holds a hash of the order of its lines. Without it, the
// order of members would not be compared.
const LineOrder = "line order"

// hashOrder hashes the order of the members in a tree.
func hashOrder(n *tree.Node) (sum uint64) {
	for i := range n.Children {
		sum = mix(sum + hashText(n.Children[i].Key))
		children := n.Children[i].Children
		if len(children) > 0 && children[len(children)-1].Line > n.Children[i].Line {
			sum += hashOrder(&n.Children[i])
		}
	}
	return sum
}

// OwnHash returns a digest of the game's own hash on a tick, even if the filter leaves that out. It returns 0 if
// the tick has none.
func (p *Pass) OwnHash(tick uint32) (uint64, error) {
	root, err := p.WholeState(tick)
	if err != nil || OwnHash(root) == nil {
		return 0, err
	}
	return hashTree(OwnHash(root)) | 1, nil
}

// OwnHash returns the member of a state that holds the game's own hash, or nil.
func OwnHash(root *tree.Node) *tree.Node {
	for i := range root.Children {
		if child := &root.Children[i]; len(child.Children) == 0 && IsHashName(child.Key) {
			return child
		}
	}
	return nil
}

var hashWords = []string{"hash", "checksum", "crc", "state hash", "statehash", "state_hash"}

// IsHashName reports whether a name is one that games commonly give their own hash.
func IsHashName(name string) bool { return isOneOf(name, hashWords) }
