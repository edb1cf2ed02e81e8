package engine_test

import (
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/adapt"
	"github.com/kbot-replay/kbot-replay/replay/engine"
)

type counter struct {
	Ticks, OrderBytes int32
	Rows              []struct {
		Name int `state:"key"`
	}
}

// counting returns a game that has a fault, or none for "", from a tick on.
func counting(fault string, from int32) adapt.Game[counter] {
	return adapt.Game[counter]{
		Name: "counter",
		New:  func([]byte) (*counter, error) { return new(counter), nil },
		Step: func(c *counter, orders []replay.Order) error {
			c.Ticks++
			c.OrderBytes += c.Ticks * int32(len(slices.Concat(orders...)))
			if c.Ticks < from {
				return nil
			}
			switch fault {
			case "refuse":
				return errors.New("not today")
			case "panic":
				panic("no such counter")
			case "fatal":
				go func() { panic("no such counter") }()
				time.Sleep(time.Hour)
			case "exit":
				os.Exit(3)
			case "slow":
				time.Sleep(100 * time.Millisecond)
			case "hang":
				time.Sleep(time.Hour)
			case "keys":
				c.Rows = slices.Grow(c.Rows, 2)[:2]
			}
			return nil
		},
	}
}

// TestMain makes the test binary an engine, if it is started as one. FAULT says what its steps do
// from the tick FROM on. It adds a byte to the file CAPTURES for each capture.
func TestMain(m *testing.M) {
	if os.Args[len(os.Args)-1] != "engine" {
		m.Run()
		return
	}
	from, _ := strconv.Atoi(os.Getenv("FROM"))
	game := counting(os.Getenv("FAULT"), int32(from))
	captures, _ := os.Create(os.Getenv("CAPTURES"))
	game.Hash = func(*counter) uint64 {
		_, _ = captures.WriteString(".") // most tests name no file
		return 0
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
