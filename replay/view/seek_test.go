package view

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/tally"
)

// tallyCursor returns a cursor on a match that has an order on every tick.
func tallyCursor(t *testing.T, d replay.Driver) *cursor {
	path := filepath.Join(t.TempDir(), "a.rep")
	if err := tally.Record(path, 5000, func(uint32) bool { return true }); err != nil {
		t.Fatal(err)
	}
	return cursorOn(t, path, d)
}

func cursorOn(t *testing.T, path string, d replay.Driver) *cursor {
	files, err := desync.OpenSession(t.Context(), []string{path}, desync.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { files.Close() })
	return newCursor(newCachedSide(files.Sides, 0, d, new(Options)))
}

func wantSum(t *testing.T, c *cursor, tick uint32) {
	t.Helper()
	found, err := c.at(t.Context(), tick)
	if err != nil || !found.state.Known() {
		t.Fatalf("tick %d is unknown: %s, %v", tick, found.Unknown, err)
	}
	if got := c.inspector.Inspect(found.state).Value("Sum").Text; got != fmt.Sprint(tick-tally.Delay) {
		t.Errorf("at tick %d the sum is %s", tick, got)
	}
}

func TestASeekCapturesLittleAndGoesBackToASave(t *testing.T) {
	var counts tally.Counts
	c := tallyCursor(t, counts.Game(false).Driver())
	wantSum(t, c, 4900)
	wantSum(t, c, 4890)
	if counts.Captures.Load() > 5 || counts.Loads.Load() != 1 || counts.Steps.Load() > 4900+minInterval {
		t.Errorf("it took %d captures, %d loads and %d steps",
			counts.Captures.Load(), counts.Loads.Load(), counts.Steps.Load())
	}
}

func TestALossySaveIsTriedOnce(t *testing.T) {
	var counts tally.Counts
	c := tallyCursor(t, counts.Game(true).Driver())
	wantSum(t, c, 4900)
	wantSum(t, c, 4890)
	counts.Captures.Store(0)
	wantSum(t, c, 4880)
	if counts.Loads.Load() != 1 || counts.Captures.Load() > 3 {
		t.Errorf("it took %d loads, and then %d captures", counts.Loads.Load(), counts.Captures.Load())
	}
}

func TestTheFlightRecordersStatesNeedNoEngine(t *testing.T) {
	path, game := filepath.Join(t.TempDir(), "a.rep"), new(tally.Counts).Game(false)
	var file bytes.Buffer
	world := &tally.World{}
	recorder, err := game.NewRecorder(&file, nil, world)
	for ; err == nil && world.Sum < 100; err = recorder.Record(nil) {
		world.Sum++
	}
	if err := errors.Join(err, recorder.Desynced(), os.WriteFile(path, file.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}
	c := cursorOn(t, path, nil)
	found, err := c.at(t.Context(), 77)
	if err != nil || !found.state.Known() || c.inspector.Inspect(found.state).Value("Sum").Text != "77" {
		t.Errorf("tick 77 gives %+v, %v", found, err)
	}
}

func TestASeekThatFailsNamesTheFirstTickThatDiffers(t *testing.T) {
	game := new(tally.Counts).Game(false)
	step := game.Step
	game.Step = func(w *tally.World, orders []replay.Order) error {
		if w.Tick == 1233 {
			w.Sum++
		}
		return step(w, orders)
	}
	found, err := tallyCursor(t, game.Driver()).at(t.Context(), 4900)
	if want := "this build does not reproduce tick 1234"; err != nil || found.Unknown != want {
		t.Errorf("got %q, %v; want %q", found.Unknown, err, want)
	}
}
