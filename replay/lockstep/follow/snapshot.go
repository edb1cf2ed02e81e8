package follow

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

// stateDecoder has constant options, so it cannot fail.
var stateDecoder = sync.OnceValue(func() *zstd.Decoder {
	d, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(maxState))
	return d
})

// Restore gives w the state in a full snapshot. That state must have the hash and the tick that
// the snapshot claims.
func Restore(w *sim.World, from *wire.Snapshot) error {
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
