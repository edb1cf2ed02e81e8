package desync

import (
	"fmt"
	"io"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/report"
)

// History is how a field or a row changed in a recording. Every tick of it has
// been checked against the recorded hash.
type History struct {
	Result  replay.Result `json:"result"` // of this build against the file, on the ticks that were asked for
	Path    string        `json:"path"`
	Label   string        `json:"label,omitempty"`
	From    uint32        `json:"from"`
	To      uint32        `json:"to"`
	Moments []Moment      `json:"history"`

	// Sampled is set when this build cannot run the replay, so that only its stored
	// states were read, and changes between those are missed.
	Sampled bool `json:"sampled,omitempty"`

	// Mismatch is the first tick that this build does not reproduce. The history
	// goes on past it for as long as the recorded states can be rebuilt.
	Mismatch *uint32 `json:"mismatch,omitempty"`
	Keyframe *uint32 `json:"keyframe,omitempty"` // the stored state nearest to Mismatch
	Stopped  bool    `json:"stopped,omitempty"`  // a mismatch ended it early, at To

	// Lossy is set if the engine's restore loses state. The history is then that of a run from
	// tick 0.
	Lossy *replay.LossyRestore `json:"lossy,omitempty"`

	Damage string `json:"damage,omitempty"` // if that is what ends the history
}

// Moment is what happened to a row in one phase of one tick.
type Moment struct {
	Tick uint32 `json:"tick"`

	// Phase is a phase of the engine, "" if it has none, or one of "(start)",
	// "(resync)", "(stored)" and "(recorded)". The last is a difference between the
	// recording and this build's run of the tick.
	Phase string `json:"phase"`

	Changes []Transition `json:"changes,omitempty"`
	Orders  []string     `json:"orders,omitempty"`
	Events  []string     `json:"events,omitempty"`
}

// Transition is a change of a field. A row that comes has no From, and one that
// goes no To.
type Transition struct {
	Field string `json:"field"`
	From  Value  `json:"from"`
	To    Value  `json:"to"`
}

// WriteText writes the history for a terminal.
func (h *History) WriteText(w io.Writer) error {
	var t report.Text
	label := ""
	if h.Label != "" {
		label = " (" + h.Label + ")"
	}
	t.Row(fmt.Sprintf("%s%s, ticks %d to %d", h.Path, label, h.From, h.To))
	t.Row()
	t.Row("  tick", "phase", "")
	for _, m := range h.Moments {
		tick, phase := fmt.Sprintf("%6d", m.Tick), m.Phase
		for _, line := range m.lines() {
			t.Row(tick, phase, line)
			tick, phase = "", ""
		}
	}
	t.Row()
	if h.Sampled {
		t.Row("This build cannot run the replay, so only its stored states were read.")
	}
	if h.Lossy != nil {
		for _, line := range report.Wrap("This history is that of a run from tick 0, since " + h.Lossy.Error() + ".") {
			t.Row(line)
		}
	}
	if h.Mismatch != nil {
		t.Row(fmt.Sprintf("This build does not reproduce tick %d; the nearest stored state is that of tick %d.",
			*h.Mismatch, *h.Keyframe))
		if h.Stopped {
			t.Row(fmt.Sprintf("The history stops at tick %d, after which the recorded state cannot be rebuilt.", h.To))
		} else {
			t.Row("The history goes on from the recorded state, confirmed by its hash.")
		}
	}
	return t.Flush(w)
}

func (m Moment) lines() (lines []string) {
	for _, o := range m.Orders {
		lines = append(lines, "order: "+o)
	}
	var arrivals []string
	gone := false
	for _, c := range m.Changes {
		switch {
		case c.To.Text == "":
			gone = true
		case c.From.Text != "":
			lines = append(lines, fmt.Sprintf("%s %s -> %s", c.Field, c.From.Text, c.To.Text))
		case c.To.Raw != 0 || c.To.JSON != "" || len(m.Changes) == 1:
			arrivals = append(arrivals, c.Field+" "+c.To.Text)
		}
	}
	if gone {
		lines = append(lines, "the row is gone")
	} else if len(m.Changes) > 0 && m.Changes[0].From.Text == "" && m.Phase != "(start)" {
		lines = append(lines, "the row is new")
	}
	lines = append(lines, report.List(arrivals)...)
	for _, event := range m.Events {
		lines = append(lines, "event: "+event)
	}
	return lines
}
