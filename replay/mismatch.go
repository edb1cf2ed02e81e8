package replay

import (
	"errors"
	"fmt"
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

// refuse marks an engine's error as [ErrNotReproduced], unless the engine's process has failed.
func refuse(err error) error {
	if errors.Is(err, ErrEngineFailed) {
		return err
	}
	return refusal{err}
}

// refusal is the error for a state or an order that the engine does not take.
type refusal struct{ error }

func (r refusal) Unwrap() []error { return []error{r.error, ErrNotReproduced} }
