package desync

import (
	"errors"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync/internal/rerun"
	"github.com/kbot-replay/kbot-replay/replay/internal/relayout"
	"github.com/kbot-replay/kbot-replay/replay/internal/sketch"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// witness is what is known of one side's state at one tick.
type witness struct {
	schema  state.Schema
	hash    uint64
	sketch  *sketch.Sketch // nil if none was recorded
	state   state.Snapshot // the zero Snapshot until one with the hash is found
	rebuilt bool           // state came from the sketch
	near    state.Snapshot // a state of this side at some tick; it names one-row tables' rows
	words   words
}

func (w *witness) known() bool { return w.state.Schema != nil }

// liveWitness is the witness of a state that is at hand.
func liveWitness(s state.Snapshot) *witness {
	return &witness{schema: s.Schema, hash: s.Hash(), sketch: sketch.Of(s), state: s, near: s}
}

// recordedWitness reads what a recording holds on a tick.
func recordedWitness(s *replay.Stretch, tick uint32) (w *witness, err error) {
	w = new(witness)
	keyframe := rerun.KeyframeBefore(s, tick)
	w.near, err = s.State(keyframe)
	if err != nil {
		return nil, err
	}
	w.schema = w.near.Schema
	if keyframe == tick {
		w.state = w.near
	}
	w.sketch, err = s.Sketch(tick)
	if err != nil && !errors.Is(err, replay.ErrNotStored) {
		return nil, err
	}
	w.hash, err = s.Hash(tick)
	return w, err
}

// offer tries whether a state is the witness's, or near enough to rebuild it from.
func (w *witness) offer(s state.Snapshot) {
	if w.known() || s.Schema == nil {
		return
	}
	s = relayout.Project(s, w.schema)
	if s.Hash() == w.hash {
		w.state = s
	} else if w.sketch != nil {
		w.state, w.rebuilt = sketch.Rebuild(s, w.sketch, w.hash)
	}
}
