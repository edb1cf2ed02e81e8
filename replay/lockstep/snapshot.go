package lockstep

import (
	"errors"
	"fmt"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim"
)

// maxState is the most bytes that a snapshot's state may decompress to.
const maxState = 200 << 20

// The options are constants, so these cannot fail.
var (
	stateEncoder = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithLowerEncoderMem(true))
		return e
	})
	stateDecoder = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(maxState))
		return d
	})
)

// snapshotKind has the flags of a [wire.Snapshot] that is not a backstop.
type snapshotKind struct{ diagnostic, bare bool }

// fullSnapshot returns a snapshot that restores w exactly.
func fullSnapshot(w *sim.World, kind snapshotKind) *wire.Snapshot {
	exact := w.State()
	s := &wire.Snapshot{Tick: w.Tick(), Hash: exact.Hash(), Units: []wire.Unit{}}
	if !kind.bare {
		s = describe(w, true)
	}
	s.Diagnostic, s.Bare = kind.diagnostic, kind.bare
	s.State = stateEncoder().EncodeAll(exact.Append(nil), nil)
	return s
}

func encodeSnapshot(s *wire.Snapshot) ([]byte, error) {
	return wire.Encode(wire.ServerMessage{Type: wire.TypeSnapshot, Snapshot: s})
}

// restoreSnapshot gives w the state in a full snapshot. That state must have the hash and the tick that
// the snapshot claims.
func restoreSnapshot(w *sim.World, from *wire.Snapshot) error {
	data, err := stateDecoder().DecodeAll(from.State, nil)
	if err != nil {
		return fmt.Errorf("its state cannot be unpacked: %w", err)
	}
	s, err := w.State().Schema.Decode(data)
	if err != nil {
		return err
	}
	if s.Hash() != from.Hash {
		return errors.New("its state does not have its hash")
	}
	err = w.Restore(s)
	if err == nil && w.Tick() != from.Tick {
		err = fmt.Errorf("its state is that of tick %d", w.Tick())
	}
	return err
}
