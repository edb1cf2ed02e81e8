package view

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/replay/internal/logs"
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
		holds := slices.ContainsFunc(pairs, func(p logs.LinePair) bool { return p.Numbers[side] > 0 })
		t.Text.Holds = append(t.Text.Holds, holds)
	}
	isSame := v.sides[0].HasTicks() && t.Difference != nil && t.Difference.Result == "same"
	differs := func(p logs.LinePair) bool { return p.Differs && !isSame && !slices.Contains(t.Text.Holds, false) }
	focus := slices.IndexFunc(pairs, func(p logs.LinePair) bool { return p.Current })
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
