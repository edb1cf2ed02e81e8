package lua

import (
	"cmp"
	"iter"
	"math"
	"math/bits"

	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
)

// Table is a Lua table. The order of its keys, and its length if it has holes, follow from where its entries lie. So
// it lays them out as the reference interpreter does: an array for a dense run of whole numbers from 1, and for other
// keys a hash table whose collisions are chained through its own free nodes.
type Table struct {
	Meta *Table
	At   tdf.Place // where it was made

	m      *Machine
	array  []slot
	nodes  []node // none, or a power of two
	free   int32  // no node from this index up is unused
	serial uint32
}

type slot struct {
	value Value
	at    *tdf.Place // where the value was written, if that is known
}

// node keeps its key when its value becomes nil, so that a traversal can go on from it.
type node struct {
	slot
	key  Value
	next int32 // the index of the next node in its chain, or none
}

const none = -1

// NewTable returns an empty table.
func (m *Machine) NewTable() *Table {
	m.Allocate(tableBytes)
	m.objects++
	return &Table{At: m.Where(), m: m, serial: m.objects}
}

// NewList returns a table of values under the keys 1, 2 and so on.
func (m *Machine) NewList(values ...Value) *Table {
	t := m.NewTable()
	t.resize(len(values), 0)
	for i, v := range values {
		t.array[i].value = v
	}
	return t
}

// Get is rawget.
func (t *Table) Get(key Value) Value {
	if s := t.find(key); s != nil {
		return s.value
	}
	return nil
}

// Set is rawset.
func (t *Table) Set(key, value Value) { *t.claim(key) = slot{value, t.m.writing()} }

// SetAt is Set for a value that was written at some other place than the running line.
func (t *Table) SetAt(key, value Value, at tdf.Place) {
	t.m.Allocate(slotBytes)
	*t.claim(key) = slot{value, &at}
}

// PlaceOf returns where the value of a key was written, or else where the table was made.
func (t *Table) PlaceOf(key Value) tdf.Place {
	if s := t.find(key); s != nil && s.at != nil {
		return *s.at
	}
	return t.At
}

func (t *Table) item(i int64) Value { return t.Get(float64(i)) }

// position returns a key as a whole number from 1 that an array may reach, or else 0.
func position(key Value) int {
	const maxArray = 1 << 26
	if x, ok := key.(float64); ok && x >= 1 && x <= maxArray && x == math.Floor(x) {
		return int(x)
	}
	return 0
}

func (t *Table) find(key Value) *slot {
	if i := position(key); i > 0 && i <= len(t.array) {
		return &t.array[i-1]
	}
	if i := t.findNode(key); i != none {
		return &t.nodes[i].slot
	}
	return nil
}

func (t *Table) findNode(key Value) int32 {
	if len(t.nodes) == 0 || key == nil {
		return none
	}
	i := t.home(key)
	for i != none && !t.m.rawEqual(t.nodes[i].key, key) {
		t.m.Work(1)
		i = t.nodes[i].next
	}
	return i
}

// home returns the node at which the chain of a key starts.
func (t *Table) home(key Value) int32 {
	mask := uint32(len(t.nodes) - 1)
	var index uint32
	switch key := key.(type) {
	case string:
		index = hashString(key) & mask
	case bool:
		if key {
			index = 1 & mask
		}
	case float64:
		if word := math.Float64bits(key); key != 0 {
			index = (uint32(word) + uint32(word>>32)) % (mask | 1)
		}
	case *Table:
		index = key.serial % (mask | 1)
	case *Function:
		index = key.serial % (mask | 1)
	}
	return int32(index)
}

// hashString samples at most 32 bytes, from the end.
func hashString(text string) uint32 {
	hash, stride := uint32(len(text)), len(text)/32+1
	for i := len(text); i >= stride; i -= stride {
		hash ^= hash<<5 + hash>>2 + uint32(text[i-1])
	}
	return hash
}

// claim returns the slot of a key, which it adds if need be.
func (t *Table) claim(key Value) *slot {
	if s := t.find(key); s != nil {
		return s
	}
	if key == nil {
		t.m.fault("table index is nil")
	} else if x, ok := key.(float64); ok && math.IsNaN(x) {
		t.m.fault("table index is NaN")
	}
	i := t.vacate(key)
	if i == none {
		t.rehash(key)
		return t.claim(key)
	}
	t.nodes[i].key = key
	return &t.nodes[i].slot
}

// vacate returns an empty node in the chain of a key, or none if the table is full.
func (t *Table) vacate(key Value) int32 {
	nodes := t.nodes
	if len(nodes) == 0 {
		return none
	}
	home := t.home(key)
	if nodes[home].value == nil {
		return home
	}
	spare := t.unusedNode()
	if spare == none {
		return none
	}
	before := t.home(nodes[home].key)
	if before == home {
		nodes[spare].next, nodes[home].next = nodes[home].next, spare
		return spare
	}
	// The occupant belongs to another chain, so it is the one to move.
	for ; nodes[before].next != home; before = nodes[before].next {
		t.m.Work(1)
	}
	nodes[before].next = spare
	nodes[spare], nodes[home] = nodes[home], node{next: none}
	return home
}

func (t *Table) unusedNode() int32 {
	for t.free > 0 {
		t.free--
		if t.nodes[t.free].key == nil {
			return t.free
		}
	}
	return none
}

// rehash makes room for a new key. The array gets the largest power of two of which more than half would be in use.
func (t *Table) rehash(newKey Value) {
	var byPower [32]int // how many positions lie above the power of two before, and up to this one
	keys := 0
	count := func(i int) {
		keys++
		if i > 0 {
			byPower[bits.Len(uint(i-1))]++
		}
	}
	count(position(newKey))
	for i, s := range t.array {
		if s.value != nil {
			count(i + 1)
		}
	}
	for _, n := range t.nodes {
		if n.value != nil {
			count(position(n.key))
		}
	}
	size, inArray, upToHere := 0, 0, 0
	for power := 0; 1<<power/2 < keys; power++ {
		upToHere += byPower[power]
		if upToHere > 1<<power/2 {
			size, inArray = 1<<power, upToHere
		}
	}
	t.resize(size, keys-inArray)
}

// resize gives a table an array of some size, and nodes for some number of keys.
func (t *Table) resize(size, keys int) {
	array, nodes := t.array, t.nodes
	if keys > 0 {
		keys = 1 << bits.Len(uint(keys-1))
	}
	t.m.Allocate(max(slotBytes*(size-len(array))+nodeBytes*(keys-len(nodes)), 0))
	t.m.Work(len(array) + len(nodes) + size + keys)
	t.array, t.nodes = make([]slot, size), make([]node, keys)
	t.free = int32(keys)
	for i := range t.nodes {
		t.nodes[i].next = none
	}
	for i := copy(t.array, array); i < len(array); i++ {
		if array[i].value != nil {
			*t.claim(float64(i + 1)) = array[i]
		}
	}
	for i := len(nodes) - 1; i >= 0; i-- {
		if nodes[i].value != nil {
			*t.claim(nodes[i].key) = nodes[i].slot
		}
	}
}

// length is Lua's #: a position that has a value while the next has none, found by bisection.
func (t *Table) length() int64 {
	present, absent := int64(0), int64(len(t.array))
	if absent == 0 || t.array[absent-1].value != nil {
		present, absent = absent, absent+1
		for t.item(absent) != nil {
			present, absent = absent, 2*absent
			if absent > math.MaxInt32 {
				return t.firstGap()
			}
		}
	}
	t.m.Work(bits.Len64(uint64(absent - present)))
	for absent-present > 1 {
		if middle := (present + absent) / 2; t.item(middle) == nil {
			absent = middle
		} else {
			present = middle
		}
	}
	return present
}

// firstGap returns how many positions from 1 have values.
func (t *Table) firstGap() (count int64) {
	for t.item(count+1) != nil {
		t.m.Work(1)
		count++
	}
	return count
}

// next returns the entry after a key, or the first after nil. At the end the key is nil.
func (t *Table) next(after Value) (key, value Value) {
	i := position(after)
	if after != nil && (i == 0 || i > len(t.array)) {
		n := t.findNode(after)
		if n == none {
			t.m.fault("invalid key to 'next'")
		}
		i = len(t.array) + int(n) + 1
	}
	for ; i < len(t.array)+len(t.nodes); i++ {
		t.m.Work(1)
		if i < len(t.array) && t.array[i].value != nil {
			return float64(i + 1), t.array[i].value
		}
		if j := i - len(t.array); j >= 0 && t.nodes[j].value != nil {
			return t.nodes[j].key, t.nodes[j].value
		}
	}
	return nil, nil
}

// All yields a table's entries in the order of pairs.
func (t *Table) All() iter.Seq2[Value, Value] {
	return func(yield func(key, value Value) bool) {
		for e := range t.Entries() {
			if !yield(e.Key, e.Value) {
				return
			}
		}
	}
}

// Entry is a key with its value, and the place that [Table.PlaceOf] gives.
type Entry struct {
	Key, Value Value
	At         *tdf.Place
}

// Entries is [Table.All] with places.
func (t *Table) Entries() iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		for i := 0; i < len(t.array)+len(t.nodes); i++ {
			t.m.Work(1)
			var n node
			if i < len(t.array) {
				n = node{slot: t.array[i], key: float64(i + 1)}
			} else {
				n = t.nodes[i-len(t.array)]
			}
			if n.value != nil && !yield(Entry{n.key, n.value, cmp.Or(n.at, &t.At)}) {
				return
			}
		}
	}
}
