package gate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/internal/able"
	"github.com/kbot-replay/kbot-replay/replay/internal/seekable"
)

// Outcome is what became of one file.
type Outcome string

// The outcomes.
const (
	Same     Outcome = "same"
	Diverged Outcome = "diverged"
	Crashed  Outcome = "crashed"
	Partial  Outcome = "partial" // the same on the ticks that could be compared, which are not all
	Failed   Outcome = "error"
)

// Result is the check of one file. But for the time that it took, its text and its
// JUnit come from what its JSON holds.
type Result struct {
	Path         string    `json:"path"`
	Outcome      Outcome   `json:"result"`
	TicksChecked int64     `json:"ticksChecked"`
	Tick         *uint32   `json:"tick,omitempty"`     // the first known to differ
	Cause        string    `json:"cause,omitempty"`    // of a divergence: "game", "rules" or "state"
	LastGood     *uint32   `json:"lastGood,omitempty"` // of a damaged file
	Error        string    `json:"error,omitempty"`    // why not all of the file was checked
	Notes        []string  `json:"notes,omitempty"`
	Stretches    []Stretch `json:"stretches,omitempty"`
	LeftOut      []string  `json:"leftOut,omitempty"` // the fields that were not compared

	// Crash is how this build panicked, in Tick.
	Crash *replay.Crash `json:"crash,omitempty"`

	// Definitions lists what the file's build, side a, and this one compiled differently.
	Definitions []replay.Difference `json:"definitions,omitempty"`

	// Report sets the file, as side a, against this build at Tick.
	Report *desync.Report `json:"report,omitempty"`

	Elapsed time.Duration `json:"-"`
}

// Stretch is the check of one stretch of a file.
type Stretch struct {
	First        uint32  `json:"first"`
	Last         uint32  `json:"last"`
	Outcome      Outcome `json:"result"`
	TicksChecked int64   `json:"ticksChecked"`
	Tick         *uint32 `json:"tick,omitempty"`
}

// Gate says how files are checked.
type Gate struct {
	Driver       replay.Driver
	Jobs         int  // how many run at once; 0 stands for 1
	Split        bool // the jobs share each file, and do not take one each
	AllowPartial bool
	Fields       replay.Fields

	// Engine, if not nil, takes the place of Driver. Each file gets processes of its own.
	Engine *desync.Engine

	// Opened is told how many ticks a file has, and Ran of those that have run.
	// Every job calls them. Either may be nil.
	Opened func(ticks int64)
	Ran    func(ticks int)
}

// Passes reports whether a result lets the gate pass.
func (g *Gate) Passes(r *Result) bool {
	return r.Outcome == Same || r.Outcome == Partial && g.AllowPartial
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
	go func() {
		for i, path := range files {
			jobs.Go(func() error {
				results[i] = g.check(ctx, path)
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

func (g *Gate) check(ctx context.Context, path string) *Result {
	result, start := &Result{Path: path, Outcome: Failed}, time.Now()
	err := ctx.Err()
	if err == nil {
		if crash := replay.Guard(nil, 0, func() { err = g.verifyOnEngine(ctx, result) }); crash != nil {
			err = fmt.Errorf("checking it panicked: %s, at %v", crash.Message, crash.Calls)
		}
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if damage, ok := errors.AsType[*replay.Damage](err); ok {
		result.LastGood = &damage.LastGood
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	if err != nil {
		result.Error = err.Error()
	}
	result.Elapsed = time.Since(start)
	return result
}

func (g *Gate) verifyOnEngine(ctx context.Context, result *Result) error {
	if g.Engine == nil {
		return g.verify(ctx, g.Driver, result)
	}
	err := g.Engine.Use(ctx, func(d replay.Driver) error { return g.verify(ctx, d, result) })
	if errors.Is(err, able.ErrFailed) {
		*result = Result{Path: result.Path, Outcome: Failed}
	}
	return err
}

// verify fills in a result, and returns why not all of the file was checked.
func (g *Gate) verify(ctx context.Context, d replay.Driver, result *Result) error {
	file, err := seekable.Open(ctx, result.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	r, err := replay.NewReader(file, file.Size())
	if err != nil {
		return err
	}
	if g.Opened != nil {
		g.Opened(r.Ticks())
	}
	options := replay.VerifyOptions{Progress: g.Ran, Fields: g.Fields}
	if g.Split {
		options.Workers = g.Jobs
	}
	verdict, err := replay.Verify(ctx, r, d, options)
	if rules := r.Header().Rules; rules != d.Rules() && (r.Header().Engine == d.Name() || verdict != nil) {
		result.Notes = append(result.Notes,
			fmt.Sprintf("It was recorded under rules revision %d, and this build has revision %d.",
				rules, d.Rules()))
	}
	if crash, ok := errors.AsType[*replay.Crash](err); ok {
		result.takeCrash(r, crash)
		return nil
	}
	if err != nil {
		return err
	}
	result.take(verdict)
	if crash := r.Crash(); crash != nil && result.Outcome == Same {
		result.Notes = append(result.Notes,
			fmt.Sprintf("Its recorder crashed in tick %d, which this build runs to the end.", crash.Tick))
	}
	if result.Tick != nil {
		// The divergence stands even if it cannot be explained.
		result.Report, err = g.explain(ctx, d, file, result)
		if err != nil {
			result.Notes = append(result.Notes, fmt.Sprintf("There is no report: %v.", err))
		}
	}
	if damage := r.Damage(); damage != nil {
		if result.Outcome == Same {
			result.Outcome = Failed
			if damage.CutOff {
				result.Outcome = Partial
			}
		}
		return damage
	}
	if result.Outcome == Same && result.TicksChecked < r.Ticks() {
		result.Outcome = Partial
		return fmt.Errorf("only %d of its %d ticks could be compared, since its hashes are of other fields",
			result.TicksChecked, r.Ticks())
	}
	return nil
}

func (g *Gate) explain(ctx context.Context, d replay.Driver, file io.Reader, result *Result) (*desync.Report, error) {
	in, err := desync.Read(result.Path, file)
	if err != nil {
		return nil, err
	}
	return in.ExplainFields(ctx, *result.Tick, d, g.Fields)
}

func (r *Result) takeCrash(file *replay.Reader, crash *replay.Crash) {
	r.Outcome = Crashed
	r.Crash = crash
	r.Tick = &crash.Tick
	for _, s := range file.Stretches() {
		if crash.Tick > s.First() {
			r.TicksChecked += int64(min(crash.Tick-1, s.Last()) - s.First())
		}
	}
}

func (r *Result) take(v *replay.Verdict) {
	r.Outcome, r.TicksChecked = Same, v.TicksChecked
	r.LeftOut = v.LeftOut
	for _, s := range v.Stretches {
		stretch := Stretch{s.First, s.Last, Same, s.TicksChecked, nil}
		switch {
		case s.Diverged:
			stretch.Outcome, stretch.Tick = Diverged, &s.Tick
		case s.TicksChecked == 0 && s.Last > s.First:
			stretch.Outcome = Failed
		}
		r.Stretches = append(r.Stretches, stretch)
	}
	if v.OtherSchema {
		r.Notes = append(r.Notes, "It has other fields than this build, so only those that both have were compared.")
	}
	if len(v.Lacking) > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf(
			"It goes on from a stored state that lacks %s of this build, which start at 0 and may cause a difference.",
			words.Count(len(v.Lacking), "field")))
	}
	if tick, diverged := v.Diverged(); diverged {
		r.Outcome = Diverged
		r.Tick = &tick
		r.Cause = "state"
		if v.OtherRules {
			r.Cause = "rules"
			r.Notes = append(r.Notes,
				"The cause is the rules: kbot-replay rerecord carries its orders over to this revision.")
		}
	}
	r.Definitions = v.Definitions
	if len(v.Definitions) > 0 && !v.OtherRules {
		r.Outcome = Diverged
		r.Cause = "game"
	}
}
