package adapt

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/report"
	"github.com/kbot-replay/kbot-replay/replay/sketch"
	"github.com/kbot-replay/kbot-replay/sim/state"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// Survey says what a game's state holds, to help in choosing its Skip.
type Survey struct {
	Ticks  uint32
	Values int    // of the last state
	Parts  []Part // the largest of that state, each before those within it

	// Unsteady lists the fields in which a second run of the match first differs, at UnsteadyTick.
	Unsteady     []string
	UnsteadyTick uint32

	Suggestions []Suggestion
	LeftOut     []string
	UnusedSkips []string // the entries of Skip that have matched nothing
}

// Part is all that lies at and below one path of the state.
type Part struct {
	state.Part
	Changes uint32 // on how many ticks any of it has changed
}

// Suggestion is an entry that Skip might have. It is never applied, since it could hide a fault.
type Suggestion struct{ Skip, Reason string }

// The reasons for suggestions.
const (
	skipUnsteady = "Two runs differ in these. Skip them only if they cannot affect the match:"
	skipConstant = "These are large and have not changed. Skip them only if all sides are sure to load them alike:"
)

// A part is large if it has a fiftieth of the state's values.
const largeShare = 50

// Survey plays a match twice, as [Game.Record] would, and reports what is large, what changes, and what differs
// between the two runs. Print the result.
func (g Game[World]) Survey(setup []byte, ticks uint32, orders func(tick uint32) []replay.Order) (*Survey, error) {
	g.Evidence = replay.EvidenceFields
	var runs [2]*replay.Stretch
	var last *adapter[World]
	for i := range runs {
		var file bytes.Buffer
		header, match, err := g.newMatch(setup, ticks, orders)
		if err == nil {
			err = replay.Record(context.Background(), &file, header, 0, match)
		}
		if err != nil {
			return nil, err
		}
		reader, err := replay.NewReader(bytes.NewReader(file.Bytes()), int64(file.Len()))
		if err != nil {
			return nil, err
		}
		runs[i], last = reader.Stretches()[0], match.Engine.(*adapter[World])
	}
	s := &Survey{Ticks: ticks, LeftOut: last.State().Skipped(), UnusedSkips: last.reflector.UnusedSkips()}
	s.LeftOut = slices.DeleteFunc(s.LeftOut, func(name string) bool { return slices.Contains(s.UnusedSkips, name) })
	parts := last.reflector.Parts()
	s.chooseLarge(parts)
	if err := cmp.Or(s.countChanges(runs[1]), s.findUnsteady(runs, parts)); err != nil {
		return nil, err
	}
	s.suggestConstant()
	return s, nil
}

// contains reports whether a column lies at or below another.
func contains(outer, column string) bool {
	rest, found := strings.CutPrefix(column, outer)
	return found && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// chooseLarge takes the world's part, and then all the others.
func (s *Survey) chooseLarge(parts []state.Part) {
	s.Values = parts[0].Values
	for _, p := range parts[1:] {
		isListed := func(other Part) bool { return other.Field == p.Field && contains(other.Column, p.Column) }
		if p.Values*largeShare >= s.Values && !slices.ContainsFunc(s.Parts, isListed) {
			s.Parts = append(s.Parts, Part{Part: p})
		}
	}
}

// differingColumns names the columns in which two sketches differ.
func differingColumns(a, b *sketch.Sketch) (columns []string) {
	for _, c := range sketch.Columns(a, b) {
		columns = append(columns, a.Schema().Column(c.Table, c.Field))
	}
	return columns
}

func (s *Survey) countChanges(run *replay.Stretch) error {
	before, err := run.Sketch(0)
	for tick := uint32(1); err == nil && tick <= s.Ticks; tick++ {
		var now *sketch.Sketch
		now, err = run.Sketch(tick)
		if err != nil {
			break
		}
		changed := differingColumns(before, now)
		for i := range s.Parts {
			list := strings.TrimSuffix(s.Parts[i].Column, "[]") // which also holds its order
			if slices.ContainsFunc(changed, func(column string) bool { return contains(list, column) }) {
				s.Parts[i].Changes++
			}
		}
		before = now
	}
	return err
}

// findUnsteady compares two runs up to the first tick that differs.
func (s *Survey) findUnsteady(runs [2]*replay.Stretch, parts []state.Part) error {
	for tick := range s.Ticks + 1 {
		a, errA := runs[0].Sketch(tick)
		b, errB := runs[1].Sketch(tick)
		if err := cmp.Or(errA, errB); err != nil {
			return err
		}
		columns := differingColumns(a, b)
		for _, column := range withoutRenumbered(columns, parts) {
			if field := tree.Field(column); !slices.Contains(s.Unsteady, field) {
				s.Unsteady = append(s.Unsteady, field)
			}
			s.suggest(fieldAbove(column, parts), skipUnsteady)
		}
		if columns != nil {
			s.UnsteadyTick = tick
			break
		}
	}
	return nil
}

// withoutRenumbered returns only the keys of rows among some differing columns, if there are any. Other keys
// make all that lies in those rows differ, and every pointer to them.
func withoutRenumbered(columns []string, parts []state.Part) []string {
	isOther := func(column string) bool {
		isKeyOf := func(p state.Part) bool { return p.Key != "" && column == p.Column+"."+p.Key }
		return !slices.ContainsFunc(parts, isKeyOf)
	}
	if keys := slices.DeleteFunc(slices.Clone(columns), isOther); len(keys) > 0 {
		return keys
	}
	return columns
}

// fieldAbove returns the entry that leaves out a column, or the list of pointers that it lies in.
func fieldAbove(column string, parts []state.Part) string {
	holder := parts[0]
	for _, p := range parts[1:] {
		if contains(p.Column, column) && len(p.Column) >= len(holder.Column) {
			holder = p
		}
	}
	member, _, _ := strings.Cut(strings.TrimPrefix(column[len(holder.Column):], "."), ".")
	member = tree.Field(member)
	if member == "" || member[0] == '(' || member[0] == '[' || holder.Type == "" {
		return holder.Field
	}
	return holder.Type + "." + member
}

func (s *Survey) suggestConstant() {
	outer := ""
	for _, p := range s.Parts {
		if p.Changes == 0 && (outer == "" || !contains(outer, p.Column)) {
			outer = p.Column
			s.suggest(p.Field, skipConstant)
		}
	}
}

func (s *Survey) suggest(skip, reason string) {
	const most = 8 // for one reason
	same := 0
	for _, earlier := range s.Suggestions {
		if earlier.Skip == skip {
			return
		}
		if earlier.Reason == reason {
			same++
		}
	}
	if skip != "" && same < most {
		s.Suggestions = append(s.Suggestions, Suggestion{skip, reason})
	}
}

// String lays the survey out for a terminal.
func (s *Survey) String() string {
	const mostNames = 6
	var t report.Text
	t.Row(fmt.Sprintf("After %s the state has %s.", words.Count(s.Ticks, "tick"), words.Count(s.Values, "value")))
	t.Row()
	if s.Parts != nil {
		t.Row("  Values", "Changes on", "Field", "Path")
	}
	for _, p := range s.Parts {
		t.Row(fmt.Sprint("  ", p.Values), words.Count(p.Changes, "tick"), p.Field, p.Column)
	}
	t.Row()
	if s.Unsteady != nil {
		t.Row(fmt.Sprintf("A second run differs at tick %d, in %s.", s.UnsteadyTick, words.Some(s.Unsteady, mostNames)))
		t.Row()
	}
	for i, suggestion := range s.Suggestions {
		if i == 0 || suggestion.Reason != s.Suggestions[i-1].Reason {
			t.Row()
			t.Row(suggestion.Reason)
		}
		t.Row("  " + suggestion.Skip)
	}
	t.Row()
	t.List(report.LeftOut, s.LeftOut)
	t.List("Unused skips", s.UnusedSkips)
	var text strings.Builder
	_ = t.Flush(&text) // a Builder takes anything
	return text.String()
}
