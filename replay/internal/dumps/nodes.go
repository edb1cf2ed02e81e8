package dumps

import (
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/kbot-replay/kbot-replay/replay/internal/shown"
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

// tickWords are the usual keys of a tick, the likeliest first.
var tickWords = []string{"tick", "frame", "turn", "step"}

// IsUsualTickKey reports whether a dump's key of ticks is found without being named.
func IsUsualTickKey(key string) bool {
	return isOneOf(key, tickWords) || slices.ContainsFunc(dialects, func(d *dialect) bool { return d.tickKey == key })
}

func (k Keys) tickWords() []string {
	if k.Tick != "" {
		return []string{k.Tick}
	}
	return tickWords
}

func (k Keys) idWords() []string {
	if k.ID != "" {
		return []string{k.ID, "id"}
	}
	return []string{"id"}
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

// Lift takes a member out of a node, and returns it or nil.
func Lift(n *tree.Node, name string) *tree.Node {
	i := memberOf(n, name)
	if i < 0 || name == "" {
		return nil
	}
	member := n.Kids[i]
	n.Kids = slices.Delete(n.Kids, i, i+1)
	return &member
}

// keyOf spells a value as the key of a row, or returns "" if it cannot be one.
func keyOf(v tree.Value) string {
	switch v.Kind {
	case tree.String:
		return tree.Key(v.Text)
	case tree.Int, tree.Uint, tree.Number, tree.Float64:
		return shown.Text(v)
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
	idWords   []string
	lenient   bool     // a list in which two rows have one id goes by position
	positions []string // a cache
}

// list keys rows by their ids if all have one, and else by position. A row may have its key.
func (l *lister) list(rows []tree.Node) error {
	keyed := true
	for i := 0; i < len(rows) && keyed; i++ {
		rows[i].Row = true
		if rows[i].Key == "" {
			rows[i].Key = idOf(&rows[i], l.idWords)
		}
		keyed = rows[i].Key != ""
	}
	if keyed {
		if err := needUnique(rows); err == nil || !l.lenient {
			return err
		}
	}
	for i := range rows {
		if i == len(l.positions) {
			l.positions = append(l.positions, strconv.Itoa(i))
		}
		rows[i].Step = tree.Step{Key: l.positions[i], Row: true}
	}
	return nil
}

// needUnique returns an error if two nodes have one key.
func needUnique(kids []tree.Node) error {
	repeat := tree.Repeat(kids)
	if repeat == nil {
		return nil
	}
	first := (&tree.Node{Kids: kids}).Kid(repeat.Step)
	if repeat.Row {
		return errorAt(repeat.Line, "the id %.80s is a duplicate of that on line %d; "+
			"if it is no id, --id-key names one", repeat.Key, first.Line)
	}
	return errorAt(repeat.Line, "the key %.80s is a duplicate of that on line %d", repeat.Key, first.Line)
}

// rowList is the name of the list, where each line of a file is a row.
const rowList = "row"

// takeRows makes some rows the state of a record. If they give the same two or more ids over
// again, the tick has been written several times running, and the last counts.
func (r *record) takeRows(rows []tree.Node) error {
	round := 1 + slices.IndexFunc(rows[1:], func(row tree.Node) bool { return row.Step == rows[0].Step })
	sameStep := func(a, b tree.Node) bool { return a.Step == b.Step }
	if round >= 2 && len(rows)%round == 0 && slices.EqualFunc(rows[round:], rows[:len(rows)-round], sameStep) {
		r.replaced = len(rows)/round - 1
		rows = rows[len(rows)-round:]
	}
	r.root = tree.Node{Kids: []tree.Node{{Step: tree.Step{Key: rowList}, Kids: rows, Line: rows[0].Line}}}
	return needUnique(rows)
}

func rowsOf(root *tree.Node) []tree.Node { return root.Kids[0].Kids }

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
