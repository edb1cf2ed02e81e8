package js_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/sim"
)

// stepped is what stepping through a replay gives.
type stepped struct {
	Hashes map[uint32]string
	Error  string
}

// verified returns the hashes of a replay as far as the command's verify agrees with them, and a part of the
// error that must end them.
func verified(t *testing.T, path string) stepped {
	r := must(replay.Open(path))
	defer r.Close()
	want := stepped{Hashes: map[uint32]string{}}
	if r.Header().Engine != (kbot.Driver{}).Name() {
		want.Error = "is of the engine"
		return want
	}
	bad, diverged := must(replay.Verify(t.Context(), r, kbot.Driver{}, replay.VerifyOptions{})).Diverged()
	for tick := r.First(); tick <= r.Last(); tick++ {
		if diverged && tick == bad {
			want.Error = fmt.Sprintf("does not reproduce tick %d;", bad)
			break
		}
		if stretch, err := r.At(tick); err == nil {
			want.Hashes[tick] = strconv.FormatUint(must(stretch.Hash(tick)), 10)
		}
	}
	return want
}

func TestEveryStoredReplayHasTheCommandsHashes(t *testing.T) {
	needPackage(t)
	for _, folder := range []string{"golden", "frozen", "released"} {
		t.Run(folder, func(t *testing.T) {
			t.Parallel()
			var paths []string
			root := must(filepath.Abs("../../testdata/" + folder))
			must(0, filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
				if filepath.Ext(path) == ".rep" {
					paths = append(paths, path)
				}
				return err
			}))
			var all map[string]stepped
			node(t, "hashes.js", paths, &all)
			if len(all) == 0 {
				t.Fatal("no replay was opened")
			}
			for _, path := range paths {
				got, want := all[path], verified(t, path)
				if !strings.Contains(got.Error, want.Error) || want.Error == "" && got.Error != "" {
					t.Errorf("%s: the error is %q; want %q", path, got.Error, want.Error)
				}
				if !cmp.Equal(got.Hashes, want.Hashes) {
					t.Errorf("%s: its %d hashes are not the command's %d", path, len(got.Hashes), len(want.Hashes))
				}
			}
		})
	}
}

// battle records the scene of that name, with any faults, and returns the file's path.
func battle(t testing.TB, units int, ticks uint32, pokes ...string) string {
	s := must(scenario.Scene("battle", scenario.Options{Units: units}))
	s.Ticks = ticks
	var options scenario.RecordOptions
	for _, poke := range pokes {
		options.Pokes = append(options.Pokes, must(replay.ParsePoke(sim.Schema(), poke)))
	}
	var file bytes.Buffer
	must(s.Record(t.Context(), &file, options))
	path := filepath.Join(t.TempDir(), "battle.rep")
	must(0, os.WriteFile(path, file.Bytes(), 0o666))
	return path
}

func TestReplays(t *testing.T) {
	needPackage(t)
	t.Parallel()
	node(t, "replays.js", map[string]string{
		"sound":   battle(t, 20, 1100),
		"poked":   battle(t, 20, 100, "50:unit[3].health+=-1"),
		"foreign": must(filepath.Abs("../testdata/toy-100.rep")),
	}, nil)
}

// BenchmarkBattle steps through 900 ticks of 1,000 units in Node, and so hashes and checks every tick.
func BenchmarkBattle(b *testing.B) {
	needPackage(b)
	const ticks = 900
	path := battle(b, 1000, ticks)
	for _, work := range []string{"step", "view"} {
		b.Run(work, func(b *testing.B) {
			var total float64
			for b.Loop() {
				var milliseconds float64
				node(b, "battle.js", map[string]string{"path": path, "work": work}, &milliseconds)
				total += milliseconds
			}
			perTick := total / float64(b.N) / ticks
			b.ReportMetric(perTick, "ms/tick")
			b.ReportMetric(1000/perTick/sim.TicksPerSecond, "x-real-time")
		})
	}
}
