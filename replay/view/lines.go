package view

import (
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay/internal/logs"
	"github.com/kbot-replay/kbot-replay/replay/report"
	"github.com/kbot-replay/kbot-replay/replay/view/internal/inspect"
)

// text is a page of the lines of text logs.
type text struct {
	Lines []linePair   `json:"lines"`
	Page  inspect.Page `json:"page"`
	Holds []bool       `json:"holds"` // by side, whether it has lines for the tick
}

// linePair is a line of each side, which belong together.
type linePair struct {
	Numbers [2]int      `json:"numbers"` // 0 for a side that lacks the line
	Parts   [2][]string `json:"parts"`   // every second one is marked
	Differs bool        `json:"differs,omitempty"`
	Skipped bool        `json:"skipped,omitempty"` // it is not compared
	Focus   bool        `json:"focus,omitempty"`   // the page should scroll to it
}

// addText lists the lines of a view's tick. For the page 0, it takes the one that has the first difference.
func (v *viewer) addText(t *tickView) error {
	pairs, err := v.files.Lines(t.Tick)
	t.Text = &text{Lines: []linePair{}}
	for side := range v.sides {
		holds := slices.ContainsFunc(pairs, func(p report.LinePair) bool { return p.Numbers[side] > 0 })
		t.Text.Holds = append(t.Text.Holds, holds)
	}
	isSame := v.sides[0].HasTicks() && t.Difference != nil && t.Difference.Result == "same"
	differs := func(p report.LinePair) bool { return p.Differs && !isSame && !slices.Contains(t.Text.Holds, false) }
	focus := slices.IndexFunc(pairs, func(p report.LinePair) bool { return p.Current })
	if focus < 0 {
		focus = slices.IndexFunc(pairs, differs)
	}
	pairs, t.Text.Page = inspect.Paginate(pairs, t.page, focus, differs)
	for i, p := range pairs {
		line := linePair{Numbers: p.Numbers, Differs: differs(p), Skipped: p.Skipped}
		line.Focus = t.Text.Page.First-1+i == focus
		line.Parts = [2][]string{{p.Texts[0]}, {p.Texts[1]}}
		if line.Differs && p.Numbers[0] > 0 && p.Numbers[1] > 0 {
			line.Parts = logs.MarkWords(p.Texts)
		}
		line.Parts = [2][]string{shortenParts(line.Parts[0]), shortenParts(line.Parts[1])}
		t.Text.Lines = append(t.Text.Lines, line)
	}
	return err
}

// misalignment returns a difference for a record of logs without ticks, unless it belongs with the other's record of
// the same number. After a line that only one has, it does not.
func (v *viewer) misalignment(record uint32) *difference {
	if len(v.sides) == 1 || v.sides[0].HasTicks() {
		return nil
	}
	pairs, _ := v.files.Lines(record) // the lookup reports a file that cannot be read
	pairs = slices.DeleteFunc(pairs, func(p report.LinePair) bool { return !p.Current })
	if len(pairs) < 2 {
		return nil
	}
	for _, p := range pairs {
		if lacking := slices.Index(p.Numbers[:], 0); lacking >= 0 {
			d := notCompared(fmt.Sprintf("Only %s has line %d.", v.sides[1-lacking].letter, p.Numbers[1-lacking]))
			d.Result = "different"
			return d
		}
	}
	return notCompared("The records with this number do not belong together, since one file has more above them.")
}

// shortenParts leaves out the middle of each long part of a line, and the parts beyond a limit.
func shortenParts(parts []string) []string {
	const longest, most = 400, 100
	if len(parts) > most {
		parts = append(parts[:most], " …")
	}
	for i, part := range parts {
		if letters := []rune(part); len(letters) > longest {
			parts[i] = string(letters[:longest/2]) + " … " + string(letters[len(letters)-longest/2:])
		}
	}
	return parts
}
