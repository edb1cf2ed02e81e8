package engine_test

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/adapt"
	"github.com/kbot-replay/kbot-replay/replay/engine"
)

type counter struct{ Ticks int32 }

// TestMain makes the test binary an engine, if it is started as one. FAULT says what its steps do.
func TestMain(m *testing.M) {
	if os.Args[len(os.Args)-1] != "engine" {
		m.Run()
		return
	}
	game := adapt.Game[counter]{
		Name: "counter",
		New:  func([]byte) (*counter, error) { return new(counter), nil },
		Step: func(c *counter, _ []replay.Order) error {
			switch os.Getenv("FAULT") {
			case "refuse":
				return errors.New("not today")
			case "panic":
				panic("no such counter")
			case "exit":
				os.Exit(3)
			}
			c.Ticks++
			return nil
		},
	}
	if err := game.Serve(); err != nil {
		panic(err)
	}
}

func TestOnlyAFailedProcessVoidsTheResult(t *testing.T) {
	for fault, want := range map[string]struct {
		says   string
		failed bool
	}{
		"refuse": {"not today", false},
		"panic":  {"no such counter", false},
		"exit":   {"it has ended without an answer (exit status 3)", true},
	} {
		program := engine.Program{Command: os.Args[:1], Env: []string{"FAULT=" + fault}, Timeout: time.Minute}
		err := program.Use(t.Context(), func(d replay.Driver) error {
			e, err := d.Open(&replay.Header{Engine: "counter"})
			if err != nil {
				return err
			}
			if err := e.Step(nil); err == nil || !strings.Contains(err.Error(), want.says) {
				t.Errorf("%s: the step gives %v, want %q", fault, err, want.says)
			}
			return nil
		})
		if (err != nil) != want.failed || errors.Is(err, replay.ErrEngineFailed) != want.failed {
			t.Errorf("%s: Use gives %v, want a failure to be %t", fault, err, want.failed)
		}
	}
}
