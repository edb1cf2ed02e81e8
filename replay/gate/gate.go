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

// Gate says how files are checked.
type Gate struct {
	Driver       replay.Driver
	Jobs         int  // how many run at once; 0 stands for 1
	Split        bool // the jobs share each file, and do not take one each
	AllowPartial bool // a file that is cut off passes, if it agrees as far as it goes
	Fields       replay.Fields

	// Engine, if not nil, takes the place of Driver. Each file gets processes of its own.
	Engine *engine.Program

	// Fresh, if not nil, is the build of Driver as another process, in which a file that fails
	// is run again.
	Fresh *engine.Program

	// Scenarios adapts the files that are scenarios. This build plays those.
	Scenarios scenario.Options

	// Opened is told how many ticks a file has, and Ran of those that have run.
	// Every job calls them. Either may be nil.
	Opened func(ticks int64)
	Ran    func(ticks int)
}

// Passes reports whether a result lets the gate pass.
func (g *Gate) Passes(r *Result) bool {
	return r.Outcome == Same || r.Allowed
}

// Run checks files, and gives each result to report, which may be nil, in their
// order. If ctx ends, the files that are left get an error each.
func (g *Gate) Run(ctx context.Context, files []string, report func(*Result)) []*Result {
	var jobs errgroup.Group
	jobs.SetLimit(max(g.Jobs, 1))
	if g.Split {
		jobs.SetLimit(1)
	}
	results, done := make([]*Result, len(files)), make(chan int, len(files))
	var begun atomic.Int64
	go func() {
		for i, path := range files {
			jobs.Go(func() error {
				begun.Add(1)
				c := check{Gate: g, result: &Result{Path: path, Outcome: Failed}}
				c.others = func() []string { return slices.Concat(files[:i], files[i+1:max(int(begun.Load()), i+1)]) }
				results[i] = c.run(ctx)
				done <- i
				return nil
			})
		}
	}()
	ready := make([]bool, len(files))
	for next := 0; next < len(files); {
		ready[<-done] = true
		for ; next < len(files) && ready[next]; next++ {
			if report != nil {
				report(results[next])
			}
		}
	}
	return results
}
