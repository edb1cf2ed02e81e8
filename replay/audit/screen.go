package audit

// Most audits pass, so an audit first screens the build. Workers make the same checks at the same
// time, and those checks that only look at a match share their runs. Nothing is recorded: a worker
// keeps only the hash of each tick.
//
// The screen can only pass a build. If it meets any trouble, the audit makes its checks one at a time,
// and so finds which of them fails, and how.
//
// A worker is a process and not a goroutine, because state outside the engine, such as a package's
// variable, is among the faults that an audit looks for. Goroutines would race on that state, and
// would leave it changed for the checks that follow.

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/child"
)

// suspicion is the error of a screen that has seen the engine go wrong.
type suspicion struct {
	Tick    uint32
	Message string
}

func (s *suspicion) Error() string { return s.Message }

// errOtherMatch is for a file that has changed since the audit opened it.
var errOtherMatch = errors.New("a worker has run another match")

// mayScreen reports whether a screen could pass a replay. It compares whole states, and all ticks.
func (o Options) mayScreen(path string, r *replay.Reader) bool {
	info, err := os.Stat(path)
	if o.Worker == nil || err != nil || !info.Mode().IsRegular() || r == nil {
		return false
	}
	return len(o.Fields.Ignore)+len(o.Fields.Only) == 0 && r.Ticks() > 0 && r.Damage() == nil && r.Crash() == nil
}

// screen returns the report of a build that passes. Any error leaves the result open.
func screen(ctx context.Context, path string, r *replay.Reader, o Options) (*Report, error) {
	a := newAuditor(r, nil, o)
	a.total = r.Ticks() * int64(len(slices.Concat(lanes...)))
	var progress sync.Mutex
	results := make([]laneResult, len(lanes))
	workers, ctx := errgroup.WithContext(ctx)
	for i := range lanes {
		workers.Go(func() (err error) {
			results[i], err = runWorker(ctx, path, o.Worker, task{Lane: i, Every: a.Every}, func(ticks int) {
				progress.Lock()
				defer progress.Unlock()
				a.progress(ticks)
			})
			return err
		})
	}
	if err := workers.Wait(); err != nil {
		return nil, err
	}
	for _, result := range results[1:] {
		if err := compareLanes(r, results[0], result); err != nil {
			return nil, err
		}
	}
	return a.passedReport(r, results[0].NewFields), nil
}

// runWorker starts this program again, with the replay as its standard input.
func runWorker(ctx context.Context, path string, args []string, t task, progress func(int)) (laneResult, error) {
	self, err := os.Executable()
	if err != nil {
		return laneResult{}, err
	}
	file, err := os.Open(path)
	if err != nil {
		return laneResult{}, err
	}
	defer file.Close()
	request, _ := json.Marshal(t) // it is only numbers
	cmd := child.Command(ctx, slices.Concat([]string{self}, args, []string{string(request)})...)
	cmd.Args[0] = os.Args[0] // what a program does may depend on its name
	cmd.Stdin = file
	output, err := cmd.StdoutPipe()
	if err != nil {
		return laneResult{}, err
	}
	if err := cmd.Start(); err != nil {
		return laneResult{}, err
	}
	result, err := readResult(output, progress)
	output.Close() // or a worker that has more to say would never end
	return result, errors.Join(err, cmd.Wait())
}

func readResult(output io.Reader, progress func(ticks int)) (laneResult, error) {
	messages := json.NewDecoder(output)
	for {
		var m message
		switch err := messages.Decode(&m); {
		case err != nil:
			return laneResult{}, err
		case m.Suspicion != nil:
			return laneResult{}, m.Suspicion
		case m.Result != nil:
			return *m.Result, nil
		}
		progress(m.Ticks)
	}
}

// compareLanes returns nil if two workers have the same hash for every tick of a replay.
func compareLanes(r *replay.Reader, a, b laneResult) error {
	if len(a.Ledgers) != len(r.Stretches()) || len(b.Ledgers) != len(a.Ledgers) {
		return errOtherMatch
	}
	for i, s := range r.Stretches() {
		if err := a.Ledgers[i].compare(b.Ledgers[i], s); err != nil {
			return err
		}
	}
	return nil
}

// passedReport is the report of an audit in which every check has passed.
func (a *auditor) passedReport(r *replay.Reader, newFields []string) *Report {
	report := &Report{Result: Passed, Ticks: r.Ticks(), Every: a.Every}
	for _, c := range checks {
		report.Checks = append(report.Checks, a.passedCheck(c, r))
	}
	recorded := Check{Name: recordedCheck, Result: Passed, Message: reproduced + describeNewFields(newFields)}
	report.Checks = append(report.Checks, recorded)
	return report
}

// admit fails a report that has passed, although the screen saw the engine go wrong. The fault then
// comes and goes, or takes two checks together.
func (r *Report) admit(s *suspicion) {
	r.Result = Failed
	r.Checks[0] = Check{
		Name: r.Checks[0].Name, Result: Failed, Tick: &s.Tick,
		Message: s.Message + "; that did not happen again when the checks ran one at a time",
	}
}
