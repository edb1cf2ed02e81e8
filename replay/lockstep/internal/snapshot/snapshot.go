// Package snapshot turns a world into the snapshots of kbot's protocol, and takes
// the exact state back out of one.
package snapshot

import (
	"errors"
	"fmt"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// maxState is the most bytes that a state may unpack to.
const maxState = 200 << 20

// The options are constants, so these cannot fail.
var (
	encoder = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithLowerEncoderMem(true))
		return e
	})
	decoder = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(maxState))
		return d
	})
)

// Full returns a snapshot that restores w exactly. A bare one has no units and no
// projectiles in kbot's keys.
func Full(w *sim.World, bare bool) *wire.Snapshot {
	s := w.State()
	out := &wire.Snapshot{Tick: w.Tick(), Hash: s.Hash(), Units: []wire.Unit{}, Bare: bare}
	if !bare {
		out = describe(w, true)
	}
	out.State = encoder().EncodeAll(s.Append(nil), nil)
	return out
}

// Backstop returns a snapshot with kbot's keys alone, and no scripts.
func Backstop(w *sim.World) *wire.Snapshot { return describe(w, false) }

// Restore gives w the state in a full snapshot, which must have the hash and the
// tick that the snapshot claims.
func Restore(w *sim.World, from *wire.Snapshot) error {
	data, err := decoder().DecodeAll(from.State, nil)
	if err != nil {
		return fmt.Errorf("its state cannot be unpacked: %w", err)
	}
	var s state.Snapshot
	s, err = w.State().Schema.Decode(data)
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
