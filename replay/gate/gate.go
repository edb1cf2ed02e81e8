// Package gate checks a collection of replays against this build, as a CI job does.
//
// # Verifying
//
// [Find] lists the replays in some folders, [FindTests] also the scenario files, and [Shard] takes one
// machine's share. [Gate.Run] runs each file again and returns a [Result] for it. A file that fails
// gets a report of the first difference, and is run again in a fresh process to see whether it is flaky.
//
// [Results] sorts the failures that look alike into a [Group] each, and writes JUnit XML and the
// annotations and step summary of GitHub Actions. This is the work of the command verify.
//
// # Changing the rules
//
// When a match is meant to change, [Changes] records its orders again. The [Change] says where the new
// recording first differs from the old one, and gives the [Score] of both. [WriteChanges] prints them
// as a table. This is the work of the commands changes and rerecord.
package gate

import (
	"context"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/engine"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
)

// Gate holds the options for checking files.
type Gate struct {
	Driver       replay.Driver
	Jobs         int  // how many goroutines work at once; 0 means 1
	Split        bool // the jobs share the ticks of one file at a time, and do not take a file each
	AllowPartial bool // a file that is cut off passes, if it agrees as far as it goes
	Fields       replay.Fields

	// Engine, if not nil, runs the replays in place of Driver. Each file gets processes of its own.
	Engine *engine.Program

	// Fresh, if not nil, starts the build of Driver as another process, to rerun a file that fails.
	Fresh *engine.Program

	// Scenarios holds the options for scenario files, which this build plays whatever the Engine.
	Scenarios scenario.Options

	// Opened is called with the length of each file, and Ran with the number of ticks run since the
	// last call. The jobs call them concurrently. Either may be nil.
	Opened func(ticks int64)
	Ran    func(ticks int)
}

// Passes reports whether a result lets the gate pass. A file that could not be checked neither
// passes nor [Result.Fails].
func (g *Gate) Passes(r *Result) bool { return r.passes() }

// Run checks files. It calls onResult, which may be nil, for each in the order of paths.
// If ctx ends, each file that is left gets an error.
func (g *Gate) Run(ctx context.Context, paths []string, onResult func(*Result)) (results Results) {
	var jobs errgroup.Group
	jobs.SetLimit(max(g.Jobs, 1))
	if g.Split {
		jobs.SetLimit(1)
	}
	var started atomic.Int64
	queue := make(chan chan *Result, len(paths))
	go func() {
		defer close(queue)
		for i, path := range paths {
			c := check{Gate: g, result: &Result{Path: path, Outcome: Errored}}
			c.others = func() []string { return slices.Concat(paths[:i], paths[i+1:max(int(started.Load()), i+1)]) }
			done := make(chan *Result, 1)
			queue <- done
			jobs.Go(func() error {
				started.Add(1)
				done <- c.run(ctx)
				return nil
			})
		}
	}()
	for done := range queue {
		result := <-done
		results = append(results, result)
		if onResult != nil {
			onResult(result)
		}
	}
	return results
}
