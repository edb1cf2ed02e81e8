package gate

import (
	"fmt"
	"time"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
)

// Outcome is what became of one file.
type Outcome string

// The outcomes.
const (
	Same     Outcome = "same"
	Diverged Outcome = "diverged"
	Crashed  Outcome = "crashed"
	Partial  Outcome = "partial" // the same on the ticks that could be compared, which are not all
	Unmet    Outcome = "failed"  // a scenario with an expectation that is not met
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

	// Of a scenario: how many expectations it has, and those that are not met.
	Expectations int              `json:"expectations,omitempty"`
	Unmet        []scenario.Unmet `json:"unmet,omitempty"`

	// Rerun is how a file that fails has fared in fresh processes.
	Rerun Rerun `json:"rerun,omitempty"`

	Elapsed time.Duration `json:"-"`
}

// Fails reports whether the file is known to be at odds with this build.
func (r *Result) Fails() bool {
	return r.Outcome == Diverged || r.Outcome == Crashed || r.Outcome == Unmet
}

// Stretch is the check of one stretch of a file.
type Stretch struct {
	First        uint32  `json:"first"`
	Last         uint32  `json:"last"`
	Outcome      Outcome `json:"result"`
	TicksChecked int64   `json:"ticksChecked"`
	Tick         *uint32 `json:"tick,omitempty"`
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
		r.note("It has other fields than this build, so only those that both have were compared.")
	}
	if len(v.Lacking) > 0 {
		r.note(
			"It goes on from a stored state that lacks %s of this build, which start at 0 and may cause a difference.",
			words.Count(len(v.Lacking), "field"))
	}
	if tick, diverged := v.Diverged(); diverged {
		r.Outcome = Diverged
		r.Tick = &tick
		r.Cause = "state"
		if v.OtherRules {
			r.Cause = "rules"
			r.note("The cause is the rules: kbot-replay rerecord carries its orders over to this revision.")
		}
	}
	r.Definitions = v.Definitions
	if isMiscompiled(v) {
		r.Outcome = Diverged
		r.Cause = "game"
	}
}

// isMiscompiled reports whether this build makes other definitions of the file's game data than
// it should.
func isMiscompiled(v *replay.Verdict) bool { return len(v.Definitions) > 0 && !v.OtherRules }

// takeGaps returns why not all of a file was checked, which is no pass.
func (r *Result) takeGaps(file *replay.Reader) error {
	if damage := file.Damage(); damage != nil {
		if r.Outcome == Same {
			r.Outcome = Failed
			if damage.CutOff {
				r.Outcome = Partial
			}
		}
		return damage
	}
	if r.Outcome == Same && r.TicksChecked < file.Ticks() {
		r.Outcome = Partial
		return fmt.Errorf("only %d of its %d ticks could be compared, since its hashes are of other fields",
			r.TicksChecked, file.Ticks())
	}
	return nil
}

func (r *Result) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// TicksChecked sums those of some results.
func TicksChecked(results []*Result) (ticks int64) {
	for _, r := range results {
		ticks += r.TicksChecked
	}
	return ticks
}
