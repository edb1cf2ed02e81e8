package adapt_test

import (
	"path/filepath"
	"testing"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/dump"
	"github.com/kbot-replay/kbot-replay/replay/internal/rerun"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/tally"
)

func TestASeekCapturesOnlyTheTicksThatItCompares(t *testing.T) {
	a, b := filepath.Join(t.TempDir(), "a.rep"), filepath.Join(t.TempDir(), "b.rep")
	check(tally.Record(a, 5000, func(tick uint32) bool { return tick == 4800 }))
	check(tally.Record(b, 5000, func(uint32) bool { return false }))
	r := must(replay.Open(a))
	defer r.Close()
	for name, c := range map[string]struct {
		seek     func(replay.Driver)
		captures int64
	}{
		"dump":  {func(d replay.Driver) { must(dump.Load(t.Context(), r, 4900, d, nil)) }, 2},
		"trace": {func(d replay.Driver) { must(desync.Trace(t.Context(), a, "Sum", 4895, 4904, d)) }, 11},
		"a side's own build": {
			func(d replay.Driver) { must(rerun.Reach(t.Context(), r, r.Stretches()[0], 4900, d)) }, 3,
		},
		"diff": {
			func(d replay.Driver) {
				must(desync.Diff(t.Context(), a, b, desync.Options{Driver: d, Tick: new(uint32(4900))}))
			}, 6,
		},
	} {
		var counts tally.Counts
		c.seek(counts.Game(false).Driver())
		if got := counts.Captures.Load(); got != c.captures || counts.Steps.Load() < 4900 {
			t.Errorf("%s captures %d times in %d steps; want %d", name, got, counts.Steps.Load(), c.captures)
		}
	}
}
