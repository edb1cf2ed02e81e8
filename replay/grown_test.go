package replay_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/gate"
)

// revised has a new field, and from its second rules revision on a change in the old ones.
type revised struct{ build }

func (revised) Rules() int              { return 2 }
func (revised) KeepsRules(old int) bool { return old == 1 }

func (r revised) Open(h *replay.Header) (replay.Engine, error) {
	if h.Rules == 2 {
		r.faults = []fault{{kind: "hp", from: 100}, {kind: "vx", from: 200}}
	}
	return r.build.Open(h)
}

func TestChangesAfterANewFieldNamesTheFirstTick(t *testing.T) {
	for _, level := range levels {
		for format := range uint32(replay.Format) {
			old := recording{
				build: build{fields: []string{"vx", "hp"}}, stretches: []replay.Span{{Last: 300}},
				evidence: level, format: format + 1,
			}
			old.record(t, false)
			path := filepath.Join(t.TempDir(), "old.rep")
			ok(t, os.WriteFile(path, old.file, 0o600))
			d := revised{build{fields: []string{"mana", "vx", "hp"}}}
			equal(t, "under its own rules", verify(t, old.file, d, 1).TicksChecked, 300)

			result, err := gate.Changes(t.Context(), io.Discard, path, gate.ChangeOptions{Driver: d})
			ok(t, err)
			equal(t, "tick", result.Tick, new(uint32(100)))
			equal(t, "fields", result.Fields, []string{"unit.hp"})
			equal(t, "unknown", result.Unknown, "")
		}
	}
}

func TestDigestsTakeAtMostSixteenBytesATick(t *testing.T) {
	const ticks = 4096
	for _, fields := range []int{2, 480, 490, 1000} {
		r := recording{stretches: []replay.Span{{Last: ticks}}, evidence: replay.EvidenceFields, format: replay.Format}
		for i := range fields {
			r.fields = append(r.fields, fmt.Sprint("f", i))
		}
		r.record(t, false)
		size := 0
		for _, piece := range replay.Disassemble(r.file) {
			if piece.Kind == 'G' {
				size += len(piece.Payload) + 35 + 20 // as if it did not compress, with its envelope and frame
			}
		}
		if size == 0 || size > 16*ticks {
			t.Errorf("the digests of %d fields take %d bytes", fields, size)
		}
	}
}

func TestAFileWithoutTheDifferingFieldHasNoVote(t *testing.T) {
	var paths []string
	for i, b := range []build{
		{fields: schemas[0]}, {fields: schemas[1]}, {fields: schemas[1], faults: []fault{{kind: "mana", from: 5}}},
	} {
		r := recording{build: b, stretches: []replay.Span{{Last: 20}}, format: replay.Format}
		r.record(t, false)
		paths = append(paths, filepath.Join(t.TempDir(), fmt.Sprint(i, ".rep")))
		ok(t, os.WriteFile(paths[i], r.file, 0o600))
	}
	for _, order := range [][3]int{{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {2, 1, 0}} {
		given := []string{paths[order[0]], paths[order[1]], paths[order[2]]}
		groups, err := desync.DiffMany(t.Context(), given, desync.Options{})
		ok(t, err)
		equal(t, "result", groups.Result, replay.Diverged)
		equal(t, "undecided", groups.Undecided, paths[:1])
		equal(t, "majority", groups.Majority, false)
	}
}
