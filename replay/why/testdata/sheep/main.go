// Command sheep records a match of a small game, or answers as its engine. The variable
// FAULT switches one on.
package main

import (
	"context"
	"log"
	"os"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/engine"
)

var fault = os.Getenv("FAULT")

type driver struct{}

func (driver) Name() string                               { return "sheep" }
func (driver) Rules() int                                 { return 1 }
func (driver) Open(*replay.Header) (replay.Engine, error) { return newFlock(), nil }

func main() {
	if os.Args[1] == "engine" {
		server := engine.Server{Driver: driver{}}
		check(server.Serve(context.Background(), os.Stdin, os.Stdout))
		return
	}
	record(os.Args[1]) // the first time is the earlier match
	record(os.Args[1])
}

func record(path string) {
	file, err := os.Create(path)
	check(err)
	defer file.Close()
	f := newFlock()
	recorder, err := replay.NewRecorder(file, &replay.Header{Engine: "sheep", Rules: 1}, 0, f.State())
	check(err)
	for tick := uint32(1); tick <= 60; tick++ {
		check(f.query())
		crash := replay.Guard(f, tick, func() { check(f.Step(nil)) })
		if crash != nil {
			check(recorder.Crashed(nil, crash))
			return
		}
		check(recorder.Record(nil, f.State()))
	}
	check(recorder.Finish(f.State()))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
