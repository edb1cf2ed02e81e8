package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// These benchmarks run whole commands, start-up included. Run them with
// -benchtime 3x: one round takes seconds.

// invoke runs the program in a folder, and returns its peak memory in MB and the
// processor time that it took. A line that starts with "earlier" goes to the build that KBOT_EARLIER names.
func invoke(b *testing.B, dir string, wantCode int, line string) (float64, time.Duration) {
	b.Helper()
	program, args := "kbot-replay", strings.Fields(line)
	if args[0] == "earlier" {
		program, args = os.Getenv("KBOT_EARLIER"), args[1:]
	}
	cmd := exec.Command(program, args...)
	var stderr strings.Builder
	cmd.Dir, cmd.Stderr = dir, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil || cmd.ProcessState.ExitCode() != wantCode {
		b.Fatalf("%s: %v\n%s", line, err, &stderr)
	}
	usage := cmd.ProcessState.SysUsage().(*syscall.Rusage)
	return float64(usage.Maxrss) * 1024 / 1e6, cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}

// measure runs a command as a benchmark, and returns its mean time. Given that of
// another, it also reports how many times faster than that it is.
func measure(b *testing.B, name, dir string, wantCode int, line string, baseline time.Duration) (mean time.Duration) {
	b.Run(name, func(b *testing.B) {
		var peak float64
		var total time.Duration
		for b.Loop() {
			memory, took := invoke(b, dir, wantCode, line)
			peak, total = max(peak, memory), total+took
		}
		b.ReportMetric(peak, "peak-MB")
		b.ReportMetric(total.Seconds()/float64(b.N), "cpu-s/op")
		mean = b.Elapsed() / time.Duration(b.N)
		if baseline > 0 {
			b.ReportMetric(float64(baseline)/float64(mean), "x-faster")
		}
	})
	return mean
}

// BenchmarkLongReplay sets --split, diff and dump against a full verify of half
// an hour's play. Tick 53,247 is as far from the keyframe before it as any tick
// can be.
func BenchmarkLongReplay(b *testing.B) {
	for _, units := range []int{200, 1000} {
		b.Run(fmt.Sprint("units=", units), func(b *testing.B) {
			dir := b.TempDir()
			invoke(b, dir, 0, fmt.Sprintf("record march --units %d --ticks 54000 -o a.rep", units))
			invoke(b, dir, 0, "rerecord a.rep -o b.rep --poke 53247:unit[1].health+=-1")
			whole := measure(b, "verify", dir, 0, "verify a.rep", 0)
			measure(b, "split", dir, 0, "verify a.rep --split --jobs 2", whole)
			measure(b, "diff", dir, 1, "diff a.rep b.rep", whole)
			measure(b, "dump", dir, 0, "dump a.rep --tick 53247 --json", whole)
		})
	}
}

// BenchmarkVerifyMemory is read for its peak-MB. A replay that diverges costs
// more, because it gets a report.
func BenchmarkVerifyMemory(b *testing.B) {
	for _, size := range []struct{ units, ticks int }{{1000, 1100}, {1000, 54000}, {10000, 1100}} {
		b.Run(fmt.Sprintf("units=%d/ticks=%d", size.units, size.ticks), func(b *testing.B) {
			dir := b.TempDir()
			invoke(b, dir, 0, fmt.Sprintf("record battle --units %d --ticks %d -o a.rep", size.units, size.ticks))
			invoke(b, dir, 0, fmt.Sprintf("rerecord a.rep -o b.rep --poke %d:side[0].shots+=1", size.ticks-50))
			measure(b, "same", dir, 0, "verify a.rep", 0)
			measure(b, "diverged", dir, 1, "verify b.rep", 0)
		})
	}
}

func BenchmarkVerifyFolder(b *testing.B) {
	dir := b.TempDir()
	for seed := range 8 {
		invoke(b, dir, 0, fmt.Sprintf("record battle --units 1000 --ticks 900 --seed %d -o %[1]d.rep", seed))
	}
	alone := measure(b, "jobs=1", dir, 0, "verify . --jobs 1", 0)
	measure(b, "jobs=2", dir, 0, "verify . --jobs 2", alone)
}

// BenchmarkRecord sets record against verify. The x-faster of verify is what recording costs.
func BenchmarkRecord(b *testing.B) {
	for _, units := range []int{100, 1000, 10000} {
		b.Run(fmt.Sprint("units=", units), func(b *testing.B) {
			dir := b.TempDir()
			recording := measure(b, "record", dir, 0, fmt.Sprintf("record battle --units %d -o a.rep", units), 0)
			measure(b, "verify", dir, 0, "verify a.rep", recording)
		})
	}
}

// BenchmarkDumps diffs two dumps of 1 GiB that part in their last hundredth, beside what cmp takes.
func BenchmarkDumps(b *testing.B) {
	for name, appendTick := range map[string]func([]byte, int, int) []byte{
		"json": appendJSONTick, "text": appendTextTick, "prefixed": appendPrefixedTick, "trace": appendTraceLine,
	} {
		b.Run(name, func(b *testing.B) {
			dir := b.TempDir()
			writeDump(b, filepath.Join(dir, "a"), appendTick, 0)
			writeDump(b, filepath.Join(dir, "b"), appendTick, 1)
			measure(b, "diff", dir, 1, "diff a b", 0)
			b.Run("cmp", func(b *testing.B) {
				for b.Loop() {
					cmd := exec.Command("cmp", "a", "b")
					cmd.Dir = dir
					if err := cmd.Run(); cmd.ProcessState == nil {
						b.Skip(err)
					}
				}
			})
		})
	}
}

func writeDump(b *testing.B, path string, appendTick func(text []byte, tick, fault int) []byte, fault int) {
	const size = 1 << 30
	file, err := os.Create(path)
	w := bufio.NewWriterSize(file, 1<<20)
	var text []byte
	for tick, written := 0, 0; err == nil && written < size; tick++ {
		text = appendTick(text[:0], tick, fault*(written/(size/100*99)))
		written += len(text)
		_, err = w.Write(text)
	}
	if err := errors.Join(err, w.Flush(), file.Close()); err != nil {
		b.Fatal(err)
	}
}

const dumpedShips = 1000

func hullOf(tick, ship, fault int) int {
	if ship != dumpedShips/2 {
		fault = 0
	}
	return 100 + (tick+ship)%900 + fault
}

func appendJSONTick(text []byte, tick, fault int) []byte {
	text = fmt.Appendf(text, `{"frame":%d,"rng":%d,"ships":[`, tick, uint64(tick)*0x9e3779b97f4a7c15)
	for i := range dumpedShips {
		text = fmt.Appendf(text, `{"id":"s%d","pos":{"x":%v,"y":%v},"hull":%d,"task":"patrol"},`,
			i, float64(37*i+tick)/7, float64(i+3*tick)/16, hullOf(tick, i, fault))
	}
	return append(text[:len(text)-1], "]}\n"...)
}

func appendTextTick(text []byte, tick, fault int) []byte {
	text = fmt.Appendf(text, "== Frame %d ==\n", tick)
	for i := range dumpedShips {
		text = fmt.Appendf(text, "  ship id=%d x=%d y=%d hull=%d task=patrol\n", i, 37*i+tick, i+3*tick,
			hullOf(tick, i, fault))
	}
	return text
}

func appendPrefixedTick(text []byte, tick, fault int) []byte {
	for i := range dumpedShips {
		text = fmt.Appendf(text, "[10:07:%02d.%03d] INFO frame %d ship id=%d x=%d hull=%d\n",
			tick%60, i, tick, i, 37*i+tick, hullOf(tick, i, fault))
	}
	return text
}

func appendTraceLine(text []byte, step, fault int) []byte {
	return fmt.Appendf(text, "A:%02X F:10 B:01 C:0E D:C2 E:44 H:42 L:44 SP:FFFE PC:%04X PCMEM:2A,12,1C,20\n",
		(step+fault)%256, step%65536)
}

// BenchmarkAudit is read for its ratio of processor times. The two commands take turns, so that
// a busy machine slows both.
func BenchmarkAudit(b *testing.B) {
	dir := b.TempDir()
	for _, match := range []string{"skirmish", "battle --units 1000 --ticks 900"} {
		b.Run(strings.Fields(match)[0], func(b *testing.B) {
			invoke(b, dir, 0, "record "+match+" -o a.rep")
			compare(b, dir, "audit a.rep", "verify a.rep")
		})
	}
}

// BenchmarkMods takes a match of bots on each folder of KBOT_GAMES. It sets loading the mod, recording the match and
// auditing it against verifying it. It also sets an earlier build against this one, on a file that the earlier one
// recorded.
func BenchmarkMods(b *testing.B) {
	const record = "record skirmish --game mod --ticks "
	for _, mod := range filepath.SplitList(os.Getenv("KBOT_GAMES")) {
		b.Run(filepath.Base(mod), func(b *testing.B) {
			dir := b.TempDir()
			if err := os.CopyFS(filepath.Join(dir, "mod"), os.DirFS(mod)); err != nil {
				b.Fatal(err)
			}
			invoke(b, dir, 0, record+"36000 -o a.rep")
			b.Run("load", func(b *testing.B) { compare(b, dir, record+"1 -o b.rep", "verify a.rep") })
			b.Run("record", func(b *testing.B) { compare(b, dir, record+"36000 -o b.rep", "verify a.rep") })
			b.Run("audit", func(b *testing.B) { compare(b, dir, "audit a.rep", "verify a.rep") })
			if os.Getenv("KBOT_EARLIER") != "" {
				invoke(b, dir, 0, "earlier "+record+"36000 -o old.rep")
				b.Run("earlier", func(b *testing.B) { compare(b, dir, "earlier verify old.rep", "verify old.rep") })
				b.Run("audit-old", func(b *testing.B) { compare(b, dir, "audit old.rep", "verify old.rep") })
			}
		})
	}
}

func BenchmarkSixteenBots(b *testing.B) {
	compare(b, copyOfCase(b, "bots"), "record sixteen.yaml -o a.rep", "verify a.rep")
}

// compare reports how many times as long one command takes as another.
func compare(b *testing.B, dir, line, baseline string) {
	var wall, processor [2]time.Duration
	for b.Loop() {
		for i, command := range []string{line, baseline} {
			start := time.Now()
			_, took := invoke(b, dir, 0, command)
			wall[i] += time.Since(start)
			processor[i] += took
		}
	}
	b.ReportMetric(wall[0].Seconds()/float64(b.N), "s")
	b.ReportMetric(wall[1].Seconds()/float64(b.N), "baseline-s")
	b.ReportMetric(float64(wall[0])/float64(wall[1]), "ratio")
	b.ReportMetric(float64(processor[0])/float64(processor[1]), "cpu-ratio")
}

func copyOfCase(b *testing.B, name string) (dir string) {
	dir = b.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join("..", "..", "testdata", "bench", name))); err != nil {
		b.Fatal(err)
	}
	return dir
}

// BenchmarkSplash is read for its peak-MB. Every unit's shot hits every unit.
func BenchmarkSplash(b *testing.B) {
	dir := copyOfCase(b, "splash")
	for _, units := range []string{"2000", "4000"} {
		measure(b, "record/units="+units, dir, 0, "record "+units+".yaml --game game -o a.rep", 0)
		measure(b, "verify/units="+units, dir, 0, "verify a.rep", 0)
	}
}

// BenchmarkDiffAtATick asks for a tick that is far from a keyframe.
func BenchmarkDiffAtATick(b *testing.B) {
	for _, evidence := range []string{"fields", "full"} {
		dir := b.TempDir()
		invoke(b, dir, 0, "record battle --units 1000 -o a.rep --evidence "+evidence)
		invoke(b, dir, 0, "rerecord a.rep -o b.rep --poke 200:unit[5].health=7 --evidence "+evidence)
		measure(b, evidence, dir, 1, "diff a.rep b.rep --tick 500", 0)
	}
}
