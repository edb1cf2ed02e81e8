package lockstep

import (
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim"
)

// stateEncoder has constant options, so it cannot fail.
var stateEncoder = sync.OnceValue(func() *zstd.Encoder {
	e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithLowerEncoderMem(true))
	return e
})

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
