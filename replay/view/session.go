package view

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay/report"
	"github.com/kbot-replay/kbot-replay/replay/view/internal/game"
)

// session is what does not change from tick to tick.
type session struct {
	Sides          []sideInfo                `json:"sides"`
	First          uint32                    `json:"first"`
	Last           uint32                    `json:"last"`
	TicksPerSecond int                       `json:"ticksPerSecond"` // 0 if ticks stand for no set time
	Outlines       map[string]report.Outline `json:"outlines"`
	SideColours    int                       `json:"sideColours"`

	Verdict *verdict   `json:"verdict,omitempty"` // nil for one file
	Why     *whyReport `json:"why,omitempty"`
}

type sideInfo struct {
	Letter string       `json:"letter"`
	Name   string       `json:"name"`
	First  uint32       `json:"first"`
	Last   uint32       `json:"last"`
	About  string       `json:"about"` // "" unless it is a replay
	Damage string       `json:"damage,omitempty"`
	Ground *game.Ground `json:"ground,omitempty"`
}

// verdict is what diff says of the two files.
type verdict struct {
	Result  string   `json:"result"`
	Title   string   `json:"title"`
	Details []string `json:"details"`
	Text    string   `json:"text"` // "" if they could not be compared
	Tick    *uint32  `json:"tick,omitempty"`
	Select  string   `json:"select"` // the first differing unit, or else row
	Spread  []mark   `json:"spread"`
}

type whyReport struct {
	Text    string  `json:"text"`
	Tick    *uint32 `json:"tick,omitempty"`
	Phase   string  `json:"phase"`
	Warning string  `json:"warning,omitempty"`
}

func (v *viewer) session(context.Context, query) (s session, err error) {
	s = session{Outlines: report.Outlines, SideColours: report.SideColours, Verdict: v.verdict()}
	s.First, s.Last = v.span()
	for _, side := range v.sides {
		s.Sides = append(s.Sides, side.info())
		s.TicksPerSecond = cmp.Or(s.TicksPerSecond, max(side.Header.TicksPerSecond, 0))
	}
	if v.options.Why != nil {
		s.Why, err = v.why()
	}
	return s, err
}

func (s *side) info() sideInfo {
	info := sideInfo{Letter: s.letter, Name: s.Name, First: s.First, Last: s.Last, Damage: s.Damage}
	if s.Reader != nil && !s.Converted {
		h := s.Header
		info.About = fmt.Sprintf("%s, recorded by %s with evidence %s", cmp.Or(h.Title, h.Engine), h.Build, h.Evidence)
	}
	if s.Reader != nil && s.Reader.Crash() != nil {
		info.Damage = cmp.Or(info.Damage, fmt.Sprint("it ends in a crash: ", s.Reader.Crash()))
	}
	if g := s.words.Game(); g != nil {
		info.Ground = g.Ground()
	}
	return info
}

func (v *viewer) verdict() *verdict {
	r := v.report
	switch {
	case v.notJudged != nil:
		return &verdict{Result: "unknown", Title: "Could not tell.", Details: []string{v.notJudged.Error()}}
	case r == nil:
		return nil
	}
	shown := &verdict{Result: r.Result, Title: r.Verdict, Text: r.Text, Tick: r.Tick, Select: v.firstDiffering()}
	details := append([]string{r.Detail, r.Unchecked}, r.Origin...)
	shown.Details = slices.DeleteFunc(details, func(s string) bool { return s == "" })
	for _, p := range r.Spread {
		shown.Spread = append(shown.Spread, mark{p.Tick, p.Fields})
	}
	return shown
}

// firstDiffering returns the first path of the report that is of a unit, or else its first of all.
func (v *viewer) firstDiffering() string {
	paths := v.report.Paths
	if len(paths) == 0 {
		return ""
	}
	return paths[max(slices.IndexFunc(paths, v.sides[0].words.IsOfUnit), 0)]
}

func (v *viewer) why() (*whyReport, error) {
	r := v.options.Why
	var text strings.Builder
	err := r.WriteText(&text)
	shown := &whyReport{Text: text.String(), Tick: r.Tick, Phase: r.Phase}
	if r.Diff != nil && r.Diff.Tick != nil && v.report != nil && !equalTicks(r.Diff.Tick, v.report.Tick) {
		shown.Warning = fmt.Sprintf("This report is of other runs, which part at tick %d.", *r.Diff.Tick)
	}
	return shown, err
}

func equalTicks(a, b *uint32) bool { return a != nil && b != nil && *a == *b }

// status is how far the work that takes a while has come, in per cent.
type status struct {
	Seek    int64 `json:"seek"`
	History int64 `json:"history"`
	Survey  int64 `json:"survey"`
}

func (v *viewer) status(context.Context, query) (status, error) {
	s := status{Seek: v.pictures.progress.Load(), History: v.histories.progress.Load(), Survey: 100}
	for _, side := range v.sides {
		s.Survey = min(s.Survey, side.survey.progress.Load())
	}
	return s, nil
}
