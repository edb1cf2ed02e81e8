package desync_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/sim"
)

// A match is recorded twice, once with a fault, and Diff finds it from the files.
func Example() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	dir, err := os.MkdirTemp("", "example")
	check(err)
	defer os.RemoveAll(dir)
	march, err := scenario.Scene("march", scenario.Options{Units: 20})
	check(err)
	fault, err := replay.ParsePoke(sim.Schema(), "200:unit[17].health+=-1")
	check(err)

	a, b := filepath.Join(dir, "a.rep"), filepath.Join(dir, "b.rep")
	for path, pokes := range map[string]replay.Pokes{a: nil, b: {fault}} {
		file, err := os.Create(path)
		check(err)
		_, err = march.Record(context.Background(), file, scenario.RecordOptions{Pokes: pokes})
		check(err)
		check(file.Close())
	}

	report, err := desync.Diff(context.Background(), a, b, desync.Options{Driver: kbot.Driver{}})
	check(err)
	fmt.Println(report.Result, "at tick", *report.Tick, "exact:", report.Exact)
	for _, c := range report.Changes {
		fmt.Println(c.Path, c.A.Text, c.B.Text)
	}
	// Output:
	// diverged at tick 200 exact: true
	// unit[17].health 625 624
}
