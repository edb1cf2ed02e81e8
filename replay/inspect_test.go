package replay_test

import (
	"encoding/binary"
	"runtime"
	"slices"
	"testing"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/toy"
)

func TestATinyFileIsRefusedBeforeMuchIsAllocated(t *testing.T) {
	const claimed = 100 << 20
	for _, kind := range []byte("HSK") {
		for _, rows := range []uint32{0, claimed/uint32(toy.Schema()[0].RowSize) - 100} {
			pieces := replay.Disassemble(record(t, replay.EvidenceHash, 300))
			bomb := &pieces[slices.IndexFunc(pieces, func(p replay.Piece) bool { return p.Kind == kind })]
			bomb.Payload = make([]byte, claimed)
			binary.LittleEndian.PutUint32(bomb.Payload, rows)
			file := replay.Assemble(replay.Format, pieces)

			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			r, err := read(file)
			if err == nil {
				_, err = replay.Verify(t.Context(), r, toy.Driver{}, replay.VerifyOptions{})
			}
			runtime.ReadMemStats(&after)
			if spent := after.TotalAlloc - before.TotalAlloc; err == nil || spent > claimed/4 {
				t.Errorf("chunk %c: %d bytes of file took %d of memory, and gave %v", kind, len(file), spent, err)
			}
		}
	}
}
