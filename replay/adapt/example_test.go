package adapt_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/adapt"
	"github.com/kbot-replay/kbot-replay/replay/desync"
)

// Garden is the whole state of a game, in structs of its own.
type Garden struct {
	Day    int
	Height map[string]int // by plant
}

// gardening returns a build of the game, in which it rains on one day.
func gardening(rainyDay int) adapt.Game[Garden] {
	return adapt.Game[Garden]{
		Name: "garden",
		New: func([]byte) (*Garden, error) {
			return &Garden{Height: map[string]int{"bean": 1, "oak": 1}}, nil
		},
		Step: func(g *Garden, _ []replay.Order) error {
			g.Day++
			g.Height["bean"]++
			if g.Day == rainyDay {
				g.Height["oak"]++
			}
			return nil
		},
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Two builds of a game record the same match, and Diff says where they part.
func Example() {
	dir, err := os.MkdirTemp("", "example")
	check(err)
	defer os.RemoveAll(dir)

	a, b := filepath.Join(dir, "a.rep"), filepath.Join(dir, "b.rep")
	check(gardening(40).Record(a, nil, 100, nil))
	check(gardening(41).Record(b, nil, 100, nil))

	report, err := desync.Diff(context.Background(), a, b, desync.Options{Driver: gardening(40).Driver()})
	check(err)
	fmt.Println(report.Result, "at tick", *report.Tick)
	for _, c := range report.Changes {
		fmt.Println(c.Path, c.A.Text, c.B.Text)
	}
	// Output:
	// diverged at tick 40
	// Height[oak] 2 1
}

// A fault strikes one of two players once, and no run will repeat it. Ten ticks later the game compares
// checksums, and both call Desynced. The files alone then give both values.
func ExampleRecorder_Desynced() {
	dir, err := os.MkdirTemp("", "example")
	check(err)
	defer os.RemoveAll(dir)

	game := gardening(0)
	play := func(name string, faultyDay int) string {
		file, err := os.Create(filepath.Join(dir, name))
		check(err)
		defer file.Close()
		garden, err := game.New(nil)
		check(err)
		recorder, err := game.NewRecorder(file, nil, garden)
		check(err)
		for garden.Day < 100 {
			check(game.Step(garden, nil))
			if garden.Day == faultyDay {
				garden.Height["oak"] = 7
			}
			check(recorder.Record(nil))
			if garden.Day == 50 {
				check(recorder.Desynced())
			}
		}
		check(recorder.Finish())
		return file.Name()
	}

	report, err := desync.Diff(context.Background(), play("a.rep", 0), play("b.rep", 40), desync.Options{})
	check(err)
	for _, c := range report.Changes {
		fmt.Println("tick", *report.Tick, c.Path, c.A.Text, c.B.Text)
	}
	// Output:
	// tick 40 Height[oak] 1 7
}
