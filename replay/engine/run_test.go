package engine_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/audit"
	"github.com/kbot-replay/kbot-replay/replay/engine"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// recordCounter returns a sound recording, with an order on every seventh tick.
func recordCounter(t *testing.T, ticks uint32) *replay.Reader {
	game, path := counting("", 0), filepath.Join(t.TempDir(), "a.rep")
	game.Hash = func(*counter) uint64 { return 0 }
	orders := func(tick uint32) []replay.Order {
		if tick%7 != 0 {
			return nil
		}
		return []replay.Order{[]byte("go")}
	}
	if err := game.Record(path, nil, ticks, orders); err != nil {
		t.Fatal(err)
	}
	r := must(replay.Open(path))
	t.Cleanup(func() { r.Close() })
	return r
}

// playheadOn starts the test binary as an engine.
func playheadOn(t *testing.T, r *replay.Reader, timeout time.Duration, env ...string) *replay.Playhead {
	d := engine.Program{Command: os.Args[:1], Env: env, Timeout: timeout}.Driver(t.Context())
	t.Cleanup(func() { d.Close() })
	return replay.NewPlayhead(r.Stretches()[0], must(r.Start(d)))
}

func TestALongRunCapturesTwice(t *testing.T) {
	const ticks = 36_000
	captures, progress := filepath.Join(t.TempDir(), "captures"), 0
	p := playheadOn(t, recordCounter(t, ticks), time.Minute, "CAPTURES="+captures)
	p.Progress = func(ticks int) { progress += ticks }
	if err := errors.Join(p.AdvanceTo(t.Context(), ticks), p.Check()); err != nil {
		t.Fatal(err)
	}
	p.State()
	if got := len(must(os.ReadFile(captures))); got != 2 || progress != ticks {
		t.Errorf("it captured %d times, and told of %d ticks; want 2 and %d", got, progress, ticks)
	}
}

func TestARunStopsAtTheTickOfItsFault(t *testing.T) {
	r := recordCounter(t, 300)
	for fault, want := range map[string]string{
		"refuse": "tick 123: not today",
		"panic":  "the engine panicked in tick 123: no such counter",
		"fatal":  "the engine panicked in tick 123: no such counter",
		"exit":   "tick 123: it has ended without an answer",
	} {
		p := playheadOn(t, r, time.Minute, "FAULT="+fault, "FROM=123")
		err := p.AdvanceTo(t.Context(), 300)
		if !strings.HasPrefix(fmt.Sprint(err), want) || p.Tick() != 122 {
			t.Errorf("%s: it is at tick %d with %v; want 122 and %q", fault, p.Tick(), err, want)
		}
	}
}

func TestTheTimeoutIsThatOfOneTick(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for a real timeout")
	}
	r := recordCounter(t, 120)
	if err := playheadOn(t, r, time.Second, "FAULT=slow", "FROM=100").AdvanceTo(t.Context(), 120); err != nil {
		t.Errorf("a run that slows down gives %v", err)
	}
	p := playheadOn(t, r, time.Second, "FAULT=hang", "FROM=100")
	if err := p.AdvanceTo(t.Context(), 120); !errors.Is(err, engine.ErrHung) || p.Tick() != 99 {
		t.Errorf("a run that hangs in tick 100 is at tick %d with %v", p.Tick(), err)
	}
}

func TestACancelledRunCanGoOn(t *testing.T) {
	p := playheadOn(t, recordCounter(t, 1000), time.Minute)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	p.Progress = func(int) { cancel() }
	if err := p.AdvanceTo(ctx, 1000); !errors.Is(err, context.Canceled) || p.Tick() > 100 {
		t.Fatalf("it is at tick %d with %v", p.Tick(), err)
	}
	if err := errors.Join(p.AdvanceTo(t.Context(), 1000), p.Check()); err != nil {
		t.Error(err)
	}
}

func TestAFailedCaptureIsAnErrorAndNoVerdict(t *testing.T) {
	r := recordCounter(t, 20)
	game := counting("keys", 20)
	game.Hash = func(*counter) uint64 { return 0 }
	program := engine.Program{Command: os.Args[:1], Env: []string{"FAULT=keys", "FROM=20"}}
	verify := func(d replay.Driver) error {
		_, err := replay.Verify(t.Context(), r, d, replay.VerifyOptions{})
		return err
	}
	for name, err := range map[string]error{
		"verify here":         verify(game.Driver()),
		"verify in a process": program.Use(t.Context(), verify),
		"seek":                replay.NewPlayhead(r.Stretches()[0], must(r.Start(game.Driver()))).Seek(t.Context(), 20),
		"record":              game.Record(filepath.Join(t.TempDir(), "b.rep"), nil, 20, nil),
	} {
		says := strings.Contains(fmt.Sprint(err), "cannot capture")
		if !says || !errors.Is(err, replay.ErrEngineFailed) || errors.Is(err, replay.ErrNotReproduced) {
			t.Errorf("%s gives %v", name, err)
		}
	}
}

func TestEngineCheckTestsRun(t *testing.T) {
	report := must(audit.Protocol(t.Context(), engine.Program{Command: os.Args[:1]}, recordCounter(t, 20)))
	if last := report.Checks[len(report.Checks)-1]; last.Name != "run" || last.Result != audit.Passed {
		t.Errorf("the last check is %+v", last)
	}
}
