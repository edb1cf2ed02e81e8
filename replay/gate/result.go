package gate

import (
	"fmt"
	"slices"
	"time"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
)

// Outcome is the result of one file, in a word.
type Outcome string

// The outcomes.
const (
	Same     Outcome = Outcome(replay.Same)
	Diverged Outcome = Outcome(replay.Diverged)
	Crashed  Outcome = "crashed"
	Partial  Outcome = Outcome(replay.Partial) // not every tick could be compared, but none differs
	Unmet    Outcome = "failed"                // a scenario with an expectation that is not met
	Errored  Outcome = "error"                 // the file could not be checked
)

// Result is what the check of one file found. Its JSON holds all but Elapsed, so a decoded result
// gives the same text.
type Result struct {
	Path         string       `json:"path"`
	Outcome      Outcome      `json:"result"`
	TicksChecked int64        `json:"ticksChecked"`
	Tick         *uint32      `json:"tick,omitempty"`     // the first known to differ
	Range        *replay.Span `json:"range,omitempty"`    // see [replay.Verdict.Range]
	Cause        string       `json:"cause,omitempty"`    // of a divergence: "game", "rules" or "state"
	LastGood     *uint32      `json:"lastGood,omitempty"` // of a damaged file
	Allowed      bool         `json:"allowed,omitempty"`  // the file is cut off, and passes by AllowPartial
	Error        string       `json:"error,omitempty"`    // why not all of the file was checked
	Notes        []string     `json:"notes,omitempty"`
	Stretches    []Stretch    `json:"stretches,omitempty"`
	LeftOut      []string     `json:"leftOut,omitempty"`   // the fields that were not compared
	NewFields    []string     `json:"newFields,omitempty"` // this build's fields that the file lacks

	// Crash is how this build panicked, in Tick.
	Crash *replay.Crash `json:"crash,omitempty"`

	// Definitions lists what the file's build, side a, and this one compiled differently.
	Definitions []replay.Difference `json:"definitions,omitempty"`

	// Report compares the file, as side a, with this build at Tick.
	Report *desync.Report `json:"report,omitempty"`

	// Of a scenario: how many expectations it has, and those that are not met.
	Expectations int              `json:"expectations,omitempty"`
	Unmet        []scenario.Unmet `json:"unmet,omitempty"`

	// Rerun is set for a file that fails, if the gate can start fresh processes.
	Rerun Rerun `json:"rerun,omitempty"`

	Elapsed time.Duration `json:"-"`
}

// Fails reports whether the file has diverged, crashed or missed an expectation.
func (r *Result) Fails() bool {
	return r.Outcome == Diverged || r.Outcome == Crashed || r.Outcome == Unmet
}

func (r *Result) passes() bool { return r.Outcome == Same || r.Allowed }

// Stretch is the result for one unbroken run of ticks in a file.
type Stretch struct {
	First        uint32  `json:"first"`
	Last         uint32  `json:"last"`
	Outcome      Outcome `json:"result"`
	TicksChecked int64   `json:"ticksChecked"`
	Tick         *uint32 `json:"tick,omitempty"`
}

func (s Stretch) diverged() bool { return s.Outcome == Diverged }

func (r *Result) setCrash(crash *replay.Crash, file *replay.Reader) {
	r.Outcome, r.Crash, r.Tick = Crashed, crash, &crash.Tick
	for _, s := range file.Stretches() {
		if crash.Tick > s.First() {
			r.TicksChecked += int64(min(crash.Tick-1, s.Last()) - s.First())
		}
	}
}

func (r *Result) setVerdict(v *replay.Verdict, file *replay.Reader) {
	r.Outcome = Outcome(v.Account.Result())
	r.TicksChecked, r.LeftOut, r.Definitions = v.TicksChecked, v.LeftOut, v.Definitions
	for _, s := range v.Stretches {
		r.addStretch(s)
	}
	r.Range = v.Range()
	r.noteNewFields(v.NewFields, file)
	switch _, diverged := v.Diverged(); {
	case v.Miscompiled():
		r.Cause = "game"
	case diverged && v.OtherRules:
		r.Cause = "rules"
		r.note("The cause is the rules: kbot-replay rerecord carries its orders over to this revision.")
	case diverged:
		r.Cause = "state"
	}
	switch damage := file.Damage(); {
	case damage == nil || r.Outcome == Diverged:
	case damage.CutOff:
		r.Outcome, r.Allowed = Partial, r.Outcome == Same
	default:
		r.Outcome = Errored
	}
}

// setReport adds the report. If the result has only a range of ticks, the report may have found the
// exact one. But the report looks only at the ticks from its own start on, so if the range starts
// earlier, it is the report that gets the range.
func (r *Result) setReport(report *desync.Report) {
	r.Report = report
	switch {
	case r.Range == nil:
	case r.Range.First > report.B.First:
		r.Tick, r.Range = report.Tick, report.Range
		if r.Range == nil {
			s := &r.Stretches[slices.IndexFunc(r.Stretches, Stretch.diverged)]
			checked := int64(*r.Tick - s.First)
			r.TicksChecked += checked - s.TicksChecked
			s.Tick, s.TicksChecked = r.Tick, checked
		}
	default:
		report.Range = &replay.Span{First: r.Range.First, Last: *report.Tick}
		report.TicksSame = min(report.TicksSame, r.TicksChecked-1)
	}
}

func (r *Result) addStretch(s replay.StretchVerdict) {
	stretch := Stretch{s.First, s.Last, Outcome(s.Result), s.TicksChecked, nil}
	if s.Result == replay.Diverged && s.Hidden == nil {
		stretch.Tick = &s.Tick
	}
	if !slices.ContainsFunc(r.Stretches, Stretch.diverged) {
		r.Tick = stretch.Tick
	}
	if s.Hidden != nil {
		r.note("By tick %d the digests differ in %s. Those changes cancel in the sketches, which would name the tick.",
			s.Tick, words.Some(s.Hidden, maxFields))
	}
	r.Stretches = append(r.Stretches, stretch)
}

// maxFields is how many fields a sentence lists.
const maxFields = 6

func (r *Result) noteNewFields(fields []string, file *replay.Reader) {
	if fields == nil {
		return
	}
	r.NewFields = fields
	r.note("Not compared, since they are newer than the file: %s.", words.Some(fields, maxFields))
	if !file.Fresh() {
		r.note("It goes on from a stored state, so those start at 0, which may cause a difference.")
	}
}

func (r *Result) note(format string, args ...any) {
	r.Notes = append(r.Notes, words.OneLine(fmt.Sprintf(format, args...)))
}

// Results holds the result of each file of a run.
type Results []*Result

// TicksChecked returns the total over all files.
func (results Results) TicksChecked() (ticks int64) {
	for _, r := range results {
		ticks += r.TicksChecked
	}
	return ticks
}
