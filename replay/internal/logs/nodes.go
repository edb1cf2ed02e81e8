package logs

import (
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/kbot-replay/kbot-replay/replay/internal/fields"
	"github.com/kbot-replay/kbot-replay/replay/internal/values"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// digest is equal for trees that [tree.Diff] takes for the same.
func digest(n *tree.Node) uint64 {
	sum := mix(mix(n.Value.Bits)+uint64(n.Value.Kind)) + hashText(n.Value.Text)
	var rows uint64
	for i := range n.Kids {
		kid := mix(digest(&n.Kids[i]) ^ hashText(n.Kids[i].Key))
		if n.Kids[i].Row {
			rows = mix(rows + kid)
		} else {
			sum += kid
		}
	}
	return mix(sum ^ mix(rows+1))
}

// mix is a bijection in which each bit changes about half of the others.
func mix(x uint64) uint64 {
	const odd = 0x9E3779B97F4A7C15
	x = (x ^ x>>32) * odd
	x = (x ^ x>>29) * odd
	return x ^ x>>32
}

func hashText(text string) uint64 {
	if text == "" {
		return 0
	}
	return xxh3.HashString(text)
}

// clone returns nodes that outlast the arena and the text that they come from.
func clone(nodes []tree.Node) []tree.Node {
	nodes = slices.Clone(nodes)
	for i := range nodes {
		n := &nodes[i]
		n.Key, n.Value.Text = strings.Clone(n.Key), strings.Clone(n.Value.Text)
		n.Kids = clone(n.Kids)
	}
	return nodes
}

var hashWords = []string{"hash", "checksum", "crc", "state hash", "statehash", "state_hash"}

// IsHashName reports whether a name is a usual one for a game's own hash.
func IsHashName(name string) bool { return isOneOf(name, hashWords) }

func isOneOf(name string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(name, word) })
}

// memberOf returns the position of the member with the first of some names, or -1.
func memberOf(n *tree.Node, names ...string) int {
	for _, name := range names {
		for i := range n.Kids {
			if kid := &n.Kids[i]; len(kid.Key) == len(name) && !kid.Row && strings.EqualFold(kid.Key, name) {
				return i
			}
		}
	}
	return -1
}

// Lift takes a member out of a node, and returns it or nil. The name may be a path.
func Lift(n *tree.Node, name string) *tree.Node {
	i := memberOf(n, name)
	if parent, last := tree.Cut(name); i < 0 && parent != "" && n.Find(parent) != nil {
		return Lift(n.Find(parent), last.Key)
	}
	if i < 0 || name == "" {
		return nil
	}
	member := n.Kids[i]
	n.Kids = slices.Delete(n.Kids, i, i+1)
	return &member
}

// OwnHash returns the member in which a state holds the game's own hash of it, or nil.
func OwnHash(root *tree.Node) *tree.Node {
	for i := range root.Kids {
		if kid := &root.Kids[i]; len(kid.Kids) == 0 && IsHashName(kid.Key) {
			return kid
		}
	}
	return nil
}

// LineOrder is the member that holds a digest of the order of a text's lines. The order of members is
// otherwise no part of a state.
const LineOrder = "line order"

// orderOf returns a digest of the order of the members in a tree.
func orderOf(n *tree.Node) (sum uint64) {
	for i := range n.Kids {
		sum = mix(sum + hashText(n.Kids[i].Key))
		if kids := n.Kids[i].Kids; len(kids) > 0 && kids[len(kids)-1].Line > n.Kids[i].Line {
			sum += orderOf(&n.Kids[i])
		}
	}
	return sum
}

// Prune takes all that is not chosen out of one of its states, and also a hash that covers that.
func (f *File) Prune(root *tree.Node, chosen *fields.Choice) {
	if chosen == nil {
		return
	}
	if f.derived {
		Lift(root, "hash")
	}
	var order *tree.Node
	if _, isText := f.format.(*textLog); isText {
		order = Lift(root, LineOrder)
	}
	chosen.Prune(root)
	if order != nil {
		order.Value = tree.Unsigned(orderOf(root))
		root.Kids = append(root.Kids, *order)
	}
}

// keyOf spells a value as the key of a row, or returns "" if it cannot be one.
func keyOf(v tree.Value) string {
	switch v.Kind {
	case tree.String:
		return tree.Key(v.Text)
	case tree.Int, tree.Uint, tree.Number, tree.Float64:
		return values.Text(v)
	}
	return ""
}

// idOf returns the key that a row has by its id, or "".
func idOf(row *tree.Node, idWords []string) string {
	i := memberOf(row, idWords...)
	if i < 0 {
		return ""
	}
	return keyOf(row.Kids[i].Value)
}

// lister gives the rows of lists their keys.
type lister struct {
	idWords    []string
	idsAreKeys bool     // a row that goes by its id has no member for that, as in CSV
	metIDKey   bool     // some row has had the first of those
	positions  []string // a cache
}

// list keys rows by their ids if all have one of their own, and else by position. A row may have its key.
func (l *lister) list(rows []tree.Node) {
	keyed := true
	for i := range rows {
		rows[i].Row = true
		if rows[i].Key == "" && keyed {
			rows[i].Key = idOf(&rows[i], l.idWords)
		}
		keyed = keyed && rows[i].Key != ""
		l.metIDKey = l.metIDKey || len(l.idWords) != 1 && (l.idWords == nil || memberOf(&rows[i], l.idWords[0]) >= 0)
	}
	if keyed && tree.Repeat(rows) == nil {
		return
	}
	for i := range rows {
		if i == len(l.positions) {
			l.positions = append(l.positions, strconv.Itoa(i))
		}
		rows[i].Step = tree.Step{Key: l.positions[i], Row: true}
	}
}

// needUnique returns an error if two nodes have one key.
func needUnique(kids []tree.Node) error {
	repeat := tree.Repeat(kids)
	if repeat == nil {
		return nil
	}
	first := (&tree.Node{Kids: kids}).Kid(repeat.Step)
	return errorAt(repeat.Line, "the key %.80s is a duplicate of that on line %d", repeat.Key, first.Line)
}

// rowList is the name of the list, where each line of a file is a row.
const rowList = "row"

// stateOf makes a state of the records of a tick. One that stands alone as a rule is itself the state.
func (t *traits) stateOf(records []tree.Node) tree.Node {
	if len(records) == 1 && !t.rows {
		return records[0]
	}
	t.list(records)
	return tree.Node{Kids: []tree.Node{{Step: tree.Step{Key: rowList}, Kids: records, Line: records[0].Line}}}
}

// arena holds the nodes of one record at a time.
type arena struct {
	block []tree.Node
	count int
}

func (a *arena) reset() { a.block, a.count = a.block[:0], 0 }

// keep returns a copy of some nodes, which is good until the next reset.
func (a *arena) keep(nodes []tree.Node) []tree.Node {
	const least = 256
	a.count += len(nodes)
	if len(a.block)+len(nodes) > cap(a.block) {
		a.block = make([]tree.Node, 0, max(least, a.count+a.count/4))
	}
	start := len(a.block)
	a.block = append(a.block, nodes...)
	return a.block[start:len(a.block):len(a.block)]
}

func errTooMany(line int) error {
	return errorAt(line, "one tick passes the limit of %d values", tree.MaxNodes)
}

func errTooDeep(line int) error {
	return errorAt(line, "values are nested past the limit of %d deep", tree.MaxDepth)
}
