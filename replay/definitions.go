package replay

// The payload of a definitions chunk is, for each value, three sized strings: the name
// of its definition, its key and its text. An empty name stands for the one before.

import (
	"fmt"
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

// DiffDefinitions lists the values that differ. Those that only one side has are left
// out, since a later build may well compile more.
func DiffDefinitions(a, b []Definition) (differences []Difference) {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	values := make(map[[2]string]string, len(b))
	for _, d := range b {
		values[[2]string{d.Name, d.Key}] = d.Value
	}
	for _, d := range a {
		if other, shared := values[[2]string{d.Name, d.Key}]; shared && other != d.Value {
			differences = append(differences, Difference{d.Name + ": " + d.Key, d.Value, other})
		}
	}
	return differences
}

func encodeDefinitions(definitions []Definition) (b []byte, err error) {
	if len(definitions) > maxDefinitions {
		return nil, fmt.Errorf("the definitions have %d values; the limit is %d", len(definitions), maxDefinitions)
	}
	for i, d := range definitions {
		if d.Name == "" {
			return nil, fmt.Errorf("the definition of %q has no name", d.Key)
		}
		if i > 0 && d.Name == definitions[i-1].Name {
			d.Name = ""
		}
		for _, text := range []string{d.Name, d.Key, d.Value} {
			b = sized.Append(b, text)
		}
	}
	return b, nil
}

func decodeDefinitions(payload []byte) (definitions []Definition, err error) {
	const bytesEach, manyValues = 12, 1 << 16 // a guess, which spares the list most of its growing
	definitions = slices.Grow(definitions, min(len(payload)/bytesEach, manyValues))
	all, last := string(payload), ""
	for rest := payload; len(rest) > 0; {
		var texts [3]string
		for i := range texts {
			text, after, ok := sized.Cut(rest)
			if !ok {
				return nil, flawf("the definitions end within a value")
			}
			end := len(payload) - len(after)
			texts[i], rest = all[end-len(text):end], after
		}
		if texts[0] != "" {
			last = texts[0]
		}
		if len(definitions) == maxDefinitions {
			return nil, flawf("the definitions have more than %d values", maxDefinitions)
		}
		definitions = append(definitions, Definition{last, texts[1], texts[2]})
	}
	return definitions, nil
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
