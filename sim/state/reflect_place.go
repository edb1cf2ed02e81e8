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

	members []*place
	rows    []*place // by position, as of the last walk that needed each
	keyed   *keyedRows

	// These are set when they are first needed.
	path      string
	hash      uint64
	listed    bool   // the path is among the strings
	reference uint64 // the value of a pointer to it
	hasID     bool
	id        ID
	plain     bool // the id gives the path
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
	for _, m := range p.members {
		if m.key.text == name {
			return m
		}
	}
	c.places++
	p.members = append(p.members, &place{parent: p, key: rowKey{text: name}})
	return p.members[len(p.members)-1]
}

// row returns the place of the row at a position of a list, given its key.
func (c *capture) row(list *place, position int, key rowKey) *place {
	if position >= len(list.rows) {
		list.rows = append(list.rows, make([]*place, position+1-len(list.rows))...)
	}
	row := list.rows[position]
	if row != nil && row.key == key {
		return row
	}
	row = nil
	if list.keyed != nil {
		row = list.keyed.places[key]
	}
	if row == nil {
		c.places++
		row = &place{parent: list, key: key, isRow: true}
	}
	if list.keyed != nil {
		list.keyed.places[key] = row
	}
	list.rows[position] = row
	return row
}

// rowAt returns the place of a row that goes by its position.
func (c *capture) rowAt(list *place, position int) *place {
	return c.row(list, position, rowKey{number: uint64(position)})
}

// String returns the path.
func (p *place) String() string {
	if p.path == "" && p.parent != nil {
		p.path = tree.Join(p.parent.String(), tree.Step{Key: p.key.String(), Row: p.isRow})
		p.hash = hashString(p.path)
	}
	return p.path
}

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
	if !p.hasID {
		owner, _ := p.outermostRow()
		p.id = t.idOf(new(Table).idOf(0, owner.key.String(), owner.String()), p.key.String(), p.String())
		p.plain = t.pathFromID(p.id) == p.path
		p.hasID = true
	}
	return p.id
}

// pathHash returns the value of a field that holds a path, and adds that to the strings.
func (c *capture) pathHash(p *place) uint64 {
	if !p.listed {
		c.strings.add(p.String())
		p.listed = true
	}
	return p.hash
}

// referenceTo returns the value of a pointer to a place.
func (c *capture) referenceTo(p *place) uint64 {
	if p.reference == 0 {
		p.reference = c.strings.encodeMixed(tree.Value{Kind: tree.String, Text: "&" + p.String()})
	}
	return p.reference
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
