package replay

import (
	"errors"
	"fmt"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay/internal/able"
)

// ErrNotReproduced is wrapped by a [Playhead]'s error when the file is sound and the
// engine does not follow it: it gives another state, or refuses a state or an order.
var ErrNotReproduced = errors.New("this build does not reproduce the recording")

// Mismatch is the error for an engine whose state is not the recorded one.
type Mismatch struct {
	Tick     uint32
	Keyframe uint32 // the stored state that is nearest to the tick that was wanted
}

// Error names both ticks.
func (m *Mismatch) Error() string {
	return fmt.Sprintf("this build does not reproduce tick %d; the nearest stored state is that of tick %d",
		m.Tick, m.Keyframe)
}

// Is reports whether target is [ErrNotReproduced].
func (m *Mismatch) Is(target error) bool { return target == ErrNotReproduced }

// LossyRestore is the error for an engine that loses a part of the state which it is given.
type LossyRestore struct {
	Tick   uint32   `json:"tick"`   // of that state
	Fields []string `json:"fields"` // such as "unit.health", or "unit" for whole rows

	// Shows is set if what is lost lies outside the tables. The fields are then those that
	// differ at this tick from a run that has not been restored.
	Shows *uint32 `json:"shows,omitempty"`
}

// Error names the fields.
func (l *LossyRestore) Error() string {
	lost := strings.Join(l.Fields, ", ")
	if l.Shows != nil {
		lost = fmt.Sprintf("something outside the recorded fields, which shows at tick %d in %s", *l.Shows, lost)
	}
	return fmt.Sprintf("the engine's restore is lossy: given the state of tick %d, it loses %s", l.Tick, lost)
}

// Is reports whether target is [ErrNotReproduced].
func (l *LossyRestore) Is(target error) bool { return target == ErrNotReproduced }

// refuse returns a refusal, unless the engine has failed altogether.
func refuse(err error) error {
	if errors.Is(err, able.ErrFailed) {
		return err
	}
	return refusal{err}
}

// refusal is the error for a state or an order that the engine does not take.
type refusal struct{ error }

func (r refusal) Unwrap() []error { return []error{r.error, ErrNotReproduced} }
