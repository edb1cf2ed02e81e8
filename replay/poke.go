package replay

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Poke is a planted fault: a change to one field at the end of a tick, before
// that tick is hashed. It leaves no note in a recording.
type Poke struct {
	Tick  uint32
	Path  state.Path
	Value int64 // raw
	Add   bool  // Value is added to the field, not put in its place
}

// ErrPoke is wrapped by every error about a poke that cannot be made.
var ErrPoke = errors.New("cannot poke")

var pokeSyntax = regexp.MustCompile(`^\s*(\d+):\s*([^=\s]*?[^=\s+-])\s*(\+?=)\s*([-+]?\d+)\s*$`)

// ParsePoke reads TICK:PATH=N or TICK:PATH+=N, and checks the path's names
// against a schema.
func ParsePoke(schema state.Schema, text string) (Poke, error) {
	if schema.Nested() {
		return Poke{}, fmt.Errorf("%w %q: the engine of a nested state cannot be given one", ErrPoke, text)
	}
	m := pokeSyntax.FindStringSubmatch(text)
	if m == nil {
		return Poke{}, fmt.Errorf(
			"%w %q: want TICK:PATH=N or TICK:PATH+=N with a raw integer, as in 200:unit[17].health+=-1", ErrPoke, text)
	}
	tick, tickErr := strconv.ParseUint(m[1], 10, 32)
	value, valueErr := strconv.ParseInt(m[4], 10, 64)
	if tickErr != nil || valueErr != nil {
		return Poke{}, fmt.Errorf("%w %q: a number is out of range", ErrPoke, text)
	}
	path, err := schema.ParsePath(m[2])
	if err != nil {
		return Poke{}, fmt.Errorf("%w %w", ErrPoke, err)
	}
	if path.Field == "" {
		return Poke{}, fmt.Errorf("%w %s: it is a row; name one of its fields", ErrPoke, path)
	}
	return Poke{uint32(tick), path, value, m[3] == "+="}, nil
}

// String gives the form that [ParsePoke] reads.
func (p Poke) String() string {
	operator := "="
	if p.Add {
		operator = "+="
	}
	return fmt.Sprintf("%d:%s%s%d", p.Tick, p.Path, operator, p.Value)
}

func (p Poke) change(s state.Snapshot) error {
	value := p.Value
	if p.Add {
		old, err := s.Get(p.Path)
		if err != nil {
			return err
		}
		value += old
		if (value < old) != (p.Value < 0) {
			return fmt.Errorf("%d + %d overflows", old, p.Value)
		}
	}
	return s.Set(p.Path, value)
}

// Pokes are the faults planted in one run.
type Pokes []Poke

// Within returns an error if a poke falls outside the ticks from first to last,
// where a run would pass it over in silence.
func (pokes Pokes) Within(first, last uint32) error {
	for _, p := range pokes {
		if p.Tick < first || p.Tick > last {
			return fmt.Errorf("%w %s: the run covers ticks %d to %d", ErrPoke, p, first, last)
		}
	}
	return nil
}

// Apply makes the pokes of one tick, in order, on an engine that has just
// reached it. They take effect together, or not at all if the state that they
// give is invalid.
func (pokes Pokes) Apply(e Engine, tick uint32) error {
	var s state.Snapshot
	var last Poke
	for _, p := range pokes {
		if p.Tick != tick {
			continue
		}
		last = p
		if s.Schema == nil {
			s = e.State().Clone()
		}
		if err := p.change(s); err != nil {
			return fmt.Errorf("%w %s: %w", ErrPoke, p, err)
		}
	}
	if s.Schema == nil {
		return nil
	}
	if err := e.Restore(s); err != nil {
		return fmt.Errorf("%w %s: the state would be invalid: %w", ErrPoke, last, err)
	}
	return nil
}
