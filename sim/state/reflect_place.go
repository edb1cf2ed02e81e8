package state

import (
	"cmp"
	"strconv"

	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// place is a path in a state. Places are a cache: they keep a path's text, hashes and id from tick to tick.
type place struct {
	parent *place
	key    rowKey // of a row; for a member, the text is its name
	isRow  bool

	// These are nil until they are needed, so that a state past its limit is refused in little memory.
	within *placesWithin
	name   *placeName
}

type placesWithin struct {
	members []*place
	rows    []*place // by position, as of the last walk that needed each
	keyed   *keyedRows

	displaced map[rowKey]*place // the rows whose positions others have taken
}

// placeName is the path of a place, and what follows from that. The rest is set when it is first needed.
type placeName struct {
	path string
	hash uint64

	reference uint64 // the value of a pointer to it
	id        ID
	hasID     bool
	plain     bool // the id gives the path
	listed    bool // the path is among the strings
}

func (p *place) children() *placesWithin {
	if p.within == nil {
		p.within = new(placesWithin)
	}
	return p.within
}

// rowKey is the key of a row. Most are numbers, for which no text is made.
type rowKey struct {
	number uint64
	text   string // as a path spells it; "" for a number
}

func textKey(text string) rowKey {
	if number, isNumber := plainNumber(text); isNumber {
		return rowKey{number: number}
	}
	return rowKey{text: tree.Key(text)}
}

func (k rowKey) String() string {
	if k.text == "" {
		return strconv.FormatUint(k.number, 10)
	}
	return k.text
}

// compareRowKeys is [tree.CompareKeys].
func compareRowKeys(a, b rowKey) int {
	if a.text == "" && b.text == "" {
		return cmp.Compare(a.number, b.number)
	}
	return tree.CompareKeys(a.String(), b.String())
}

// member returns the place of a name within a place. The name "" stands for the place itself.
func (c *capture) member(p *place, name string) *place {
	if name == "" {
		return p
	}
	within := p.children()
	for _, m := range within.members {
		if m.key.text == name {
			return m
		}
	}
	c.places++
	m := &place{parent: p, key: rowKey{text: name}}
	within.members = append(within.members, m)
	return m
}

// row returns the place of the row at a position of a list, given its key.
func (c *capture) row(list *place, position int, key rowKey) *place {
	within := list.children()
	if position >= len(within.rows) {
		within.rows = append(within.rows, make([]*place, position+1-len(within.rows))...)
	}
	row := within.rows[position]
	if row != nil && row.key == key {
		return row
	}
	if row != nil && within.displaced == nil {
		within.displaced = map[rowKey]*place{}
	}
	if row != nil {
		within.displaced[row.key] = row
	}
	row = within.displaced[key]
	if row == nil {
		row = c.nearbyRow(list, position, key)
	}
	within.rows[position] = row
	return row
}

// nearbyRow returns the place of a row that was a little further on in the last walk, or else a new one.
func (c *capture) nearbyRow(list *place, position int, key rowKey) *place {
	const reach = 16
	later := list.within.rows[position+1:]
	for _, row := range later[:min(len(later), reach)] {
		if row != nil && row.key == key {
			return row
		}
	}
	c.places++
	return &place{parent: list, key: key, isRow: true}
}

// rowAt returns the place of a row that goes by its position.
func (c *capture) rowAt(list *place, position int) *place {
	return c.row(list, position, rowKey{number: uint64(position)})
}

func (p *place) named() *placeName {
	if p.name == nil {
		p.setName()
	}
	return p.name
}

func (p *place) setName() {
	p.name = new(placeName)
	if p.parent != nil {
		p.name.path = tree.Join(p.parent.String(), tree.Step{Key: p.key.String(), Row: p.isRow})
		p.name.hash = hashString(p.name.path)
	}
}

// String returns the path.
func (p *place) String() string { return p.named().path }

// outermostRow returns the first row on the way to a place, or nil. It also counts all the rows on the way.
func (p *place) outermostRow() (row *place, rows int) {
	for ; p != nil; p = p.parent {
		if p.isRow {
			row = p
			rows++
		}
	}
	return row, rows
}

// hasPlainRows reports whether the ids of a list's rows, if they go by position, give their paths.
func (p *place) hasPlainRows(length int) bool {
	owner, rows := p.outermostRow()
	return rows == 0 || rows == 1 && owner.key.text == "" && owner.key.number < maxPlainRoot && length <= maxPlainSlot
}

// idIn returns the id of a row of a table.
func (p *place) idIn(t *Table) ID {
	n := p.named()
	if !n.hasID {
		owner, _ := p.outermostRow()
		n.id = t.idOf(new(Table).idOf(0, owner.key.String(), owner.String()), p.key.String(), n.path)
		n.plain = t.pathFromID(n.id) == n.path
		n.hasID = true
	}
	return n.id
}

// pathHash returns the value of a field that holds a path, and adds that to the strings.
func (c *capture) pathHash(p *place) uint64 {
	n := p.named()
	if !n.listed {
		c.strings.add(n.path)
		n.listed = true
	}
	return n.hash
}

// referenceTo returns the value of a pointer to a place.
func (c *capture) referenceTo(p *place) uint64 {
	n := p.named()
	if n.reference == 0 {
		n.reference = c.strings.encodeMixed(tree.Value{Kind: tree.String, Text: "&" + n.path})
	}
	return n.reference
}

// text is a string that many ticks use, with its hash.
type text struct {
	value string
	hash  uint64
	epoch int // in which it was last added to the strings
}

// mixedText returns the text whose hash, with [exponentBits], stands for a string in a Mixed field.
func mixedText(value string) text { return text{value: string(rune(tree.String)) + value} }

// hashOf returns the hash of a text, and adds that to the strings.
func (c *capture) hashOf(t *text) uint64 {
	if t.epoch != c.epoch {
		t.hash, t.epoch = c.strings.add(t.value), c.epoch
	}
	return t.hash
}
