package capture

import (
	"encoding/json"
	"io"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Form is what the start of a file looks like.
type Form int

// The forms.
const (
	Other       Form = iota
	OfMessages       // which have a type, and no tick of their own
	OfSnapshots      // which stand alone, and may as well be another game's states
)

// skipped takes any JSON value, and notes its first byte.
type skipped byte

func (s *skipped) UnmarshalJSON(text []byte) error {
	*s = skipped(text[0])
	return nil
}

func (s skipped) isNumber() bool { return s >= '0' && s <= '9' }

// FormOf looks at the first two values, since a dump may start with one that has no tick.
func FormOf(file *io.SectionReader) Form {
	most := int64(4 << 20) // bytes, so that a dump that is one large object is not read whole
	if start, _ := io.ReadAll(io.NewSectionReader(file, 0, 64)); startsAsKbotWrites.Match(start) {
		most = 64 << 20 // no message is longer
	}
	decoder := json.NewDecoder(transform.NewReader(io.LimitReader(file, most), unicode.BOMOverride(transform.Nop)))
	form := Other
	for range 2 {
		var keys struct{ Type, Tick, Frame, Turn, Step, Units, Hash skipped }
		if !decoder.More() || decoder.Decode(&keys) != nil {
			break
		}
		hasTick := keys.Tick.isNumber() || keys.Frame.isNumber() || keys.Turn.isNumber() || keys.Step.isNumber()
		isSnapshot := keys.Type == 0 && keys.Tick != 0 && keys.Units != 0 && keys.Hash != 0
		switch {
		case isSnapshot && form == Other && file.Size() <= maxSize:
			return OfSnapshots
		case hasTick && !isSnapshot, form == Other && keys.Type != '"':
			return Other
		}
		form = OfMessages
	}
	return form
}

// IsPlain reports whether the capture is whole, and has no key outside the protocol.
func (c *Capture) IsPlain() bool {
	for tick, messages := range c.Messages {
		if s := c.Snapshots[tick]; messages.HasOtherKeys() || s != nil && s.others != nil {
			return false
		}
	}
	return c.Damage == nil
}

var startsAsKbotWrites = regexp.MustCompile(`^[^{]*\{\s*"(type|tick)"`)
