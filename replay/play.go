package replay

import (
	"fmt"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Mismatch is the error for an engine whose state is not the recorded one.
type Mismatch struct {
	Tick     uint32
	Keyframe uint32 // the nearest tick whose state is stored
}

// Error names both ticks.
func (m *Mismatch) Error() string {
	return fmt.Sprintf("this build does not reproduce tick %d; the nearest stored state is that of tick %d",
		m.Tick, m.Keyframe)
}

// Seek brings an engine of the same match to a tick, by restoring the last
// keyframe up to it and running on. If the engine gets there with another hash
// than the recorded one, the error is a [*Mismatch].
func (s *Stretch) Seek(e Engine, tick uint32) error {
	i, err := s.find(s.states, tick)
	if err != nil {
		return err
	}
	if !e.State().Schema.SameLayout(s.r.header.Schema) {
		return fmt.Errorf(
			"this build has other fields than the replay, so it cannot run to tick %d; the nearest stored state "+
				"is that of tick %d", tick, s.nearest(i, tick))
	}
	if err := s.restore(e, i); err != nil {
		return err
	}
	for at := s.states[i].tick; at < tick; at++ {
		if _, err := s.advance(e, at+1); err != nil {
			return err
		}
	}
	return s.compare(e, tick)
}

// Step takes an engine from the tick before to a tick, with the recorded orders.
// If it gets there with another hash than the recorded one, the error is a
// [*Mismatch].
func (s *Stretch) Step(e Engine, tick uint32) error {
	if tick == s.first {
		return fmt.Errorf("no step leads to tick %d, where the stretch starts", tick)
	}
	if _, err := s.advance(e, tick); err != nil {
		return err
	}
	return s.compare(e, tick)
}

// restore puts the i'th stored state into an engine.
func (s *Stretch) restore(e Engine, i int) error {
	stored, err := s.load(i)
	if err != nil {
		return err
	}
	tick := s.states[i].tick
	if !e.State().Schema.SameLayout(stored.Schema) {
		return fmt.Errorf(
			"it starts from a state at tick %d that has other fields than this build's; rerecord can carry it over",
			tick)
	}
	return restoreTick(e, stored, tick)
}

func restoreTick(e Engine, stored state.Snapshot, tick uint32) error {
	if err := e.Restore(stored); err != nil {
		return fmt.Errorf("this build cannot restore the state of tick %d: %w", tick, err)
	}
	return nil
}

// isFresh reports whether the stretch starts where a new engine does.
func (s *Stretch) isFresh() bool { return s.first == 0 && s == s.r.stretches[0] }

// advance steps an engine to a tick, and returns a view of that tick's orders.
func (s *Stretch) advance(e Engine, tick uint32) ([]Order, error) {
	b, position, err := s.block(tick)
	if err != nil {
		return nil, err
	}
	s.r.orders = b.orders[position].appendTo(s.r.orders[:0])
	if err := e.Step(s.r.orders); err != nil {
		return nil, fmt.Errorf("tick %d: %w", tick, err)
	}
	return s.r.orders, nil
}

func (s *Stretch) compare(e Engine, tick uint32) error {
	hash, err := s.Hash(tick)
	if err != nil || hash == e.State().Hash() {
		return err
	}
	i, _ := s.find(s.states, tick)
	return &Mismatch{tick, s.nearest(i, tick)}
}
