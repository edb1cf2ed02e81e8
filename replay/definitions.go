package replay

// The payload of a definitions chunk is, for each value, three sized strings: the name
// of its definition, its key and its text. An empty name stands for the one before.

import (
	"bytes"
	"fmt"
	"iter"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay/internal/sized"
)

// maxDefinitions bounds the values of one file.
const maxDefinitions = 2 << 20

// Definition is one value that a build compiled from the game data. Two builds can read
// the same sources differently, as when one rounds another way.
type Definition struct {
	Name  string // such as "weapon emg"; not empty
	Key   string // such as "reload"
	Value string // values that differ must not read alike
}

// Definitions is a list of values. A mod has about 100,000, so the list is packed as a file stores it.
// The zero value is empty.
type Definitions struct {
	packed   []byte
	count    int
	lastName string
	err      error // why the list cannot be stored
}

// NewDefinitions packs a list.
func NewDefinitions(list ...Definition) (d Definitions) {
	for _, value := range list {
		d.Add(value.Name, value.Key, []byte(value.Value))
	}
	return d
}

// Add appends a [Definition].
func (d *Definitions) Add(name, key string, value []byte) {
	switch name {
	case "":
		d.err = fmt.Errorf("the definition of %q has no name", key)
	case d.lastName:
		name = ""
	default:
		d.lastName = name
	}
	if cap(d.packed)-len(d.packed) < len(name)+len(key)+len(value)+3 {
		d.packed = slices.Grow(d.packed, len(d.packed)) // append would grow by only a quarter, and copy more often
	}
	d.packed = sized.Append(sized.Append(sized.Append(d.packed, name), key), value)
	d.count++
}

// All yields the values in order.
func (d Definitions) All() iter.Seq[Definition] {
	return func(yield func(Definition) bool) {
		for c := (definitionCursor{rest: d.packed}); c.next(); {
			if !yield(Definition{string(c.name), string(c.key), string(c.value)}) {
				return
			}
		}
	}
}

// Equal reports whether two lists are stored alike.
func (d Definitions) Equal(other Definitions) bool { return bytes.Equal(d.packed, other.packed) }

// definitionCursor walks packed definitions.
type definitionCursor struct{ name, key, value, rest []byte }

// next moves to the next value. It reports false at the end, and at bytes that are not a whole value.
func (c *definitionCursor) next() (ok bool) {
	name, rest, _ := sized.Cut(c.rest)
	if len(name) > 0 {
		c.name = name
	}
	c.key, rest, _ = sized.Cut(rest)
	c.value, c.rest, ok = sized.Cut(rest)
	return ok
}

// DiffDefinitions lists the values that differ. Those that only one side has are left
// out, since a later build may well compile more.
func DiffDefinitions(a, b Definitions) (differences []Difference) {
	if a.Equal(b) || a.isWithin(b) || b.isWithin(a) {
		return nil
	}
	values := make(map[[2]string]string, b.count)
	for d := range b.All() {
		values[[2]string{d.Name, d.Key}] = d.Value
	}
	for d := range a.All() {
		if other, shared := values[[2]string{d.Name, d.Key}]; shared && other != d.Value {
			differences = append(differences, Difference{d.Name + ": " + d.Key, d.Value, other})
		}
	}
	return differences
}

// isWithin reports whether a longer list has all of d's values, in the same order. That is how the list of an
// earlier build relates to that of a later one.
func (d Definitions) isWithin(longer Definitions) bool {
	found := definitionCursor{rest: longer.packed}
	for want := (definitionCursor{rest: d.packed}); want.next(); {
		ok := found.next()
		for ok && (!bytes.Equal(found.key, want.key) || !bytes.Equal(found.name, want.name)) {
			ok = found.next()
		}
		if !ok || !bytes.Equal(found.value, want.value) {
			return false
		}
	}
	return true
}

func encodeDefinitions(d Definitions) ([]byte, error) {
	if d.count > maxDefinitions {
		return nil, fmt.Errorf("the definitions have %d values; the limit is %d", d.count, maxDefinitions)
	}
	return d.packed, d.err
}

func decodeDefinitions(payload []byte) (Definitions, error) {
	d := Definitions{packed: payload}
	for c := (definitionCursor{rest: payload}); len(c.rest) > 0; d.count++ {
		if !c.next() {
			return Definitions{}, flawf("the definitions end within a value")
		}
		if d.count == maxDefinitions {
			return Definitions{}, flawf("the definitions have more than %d values", maxDefinitions)
		}
	}
	return d, nil
}

// readDefinitions reads the chunk at an offset, and returns the offset of what follows.
func (h *Header) readDefinitions(s *chunkFile, offset int64) (end int64, err error) {
	c, err := s.envelope(offset)
	if err != nil {
		return offset, err
	}
	if c.kind != compiledChunk {
		return offset, flawf("the second chunk does not hold the definitions")
	}
	payload, err := s.payload(c, nil)
	if err != nil {
		return offset, err
	}
	h.Definitions, err = decodeDefinitions(payload)
	if err != nil {
		return offset, err
	}
	return c.end(), nil
}
