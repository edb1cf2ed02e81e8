package view

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay/report"
	"github.com/kbot-replay/kbot-replay/replay/view/internal/inspect"
)

// session is the reply that the page starts with. It holds what does not change from tick to tick.
type session struct {
	Sides          []sideInfo                `json:"sides"`
	First          uint32                    `json:"first"`
	Last           uint32                    `json:"last"`
	Noun           string                    `json:"noun"`           // what the page calls a tick
	IsText         bool                      `json:"isText"`         // the files are logs of text
	HasScripts     bool                      `json:"hasScripts"`     // a side is a match of package sim
	Tab            string                    `json:"tab"`            // that the page opens with
	TicksPerSecond int                       `json:"ticksPerSecond"` // 0 if a tick has no set duration
	Outlines       map[string]report.Outline `json:"outlines"`
	SideColours    int                       `json:"sideColours"`

	Verdict *verdict   `json:"verdict,omitempty"` // nil for one file
	Why     *whyReport `json:"why,omitempty"`
}

type sideInfo struct {
	Letter string          `json:"letter"`
	Name   string          `json:"name"`
	First  uint32          `json:"first"`
	Last   uint32          `json:"last"`
	About  string          `json:"about"` // "" unless it is a replay
	Damage string          `json:"damage,omitempty"`
	Ground *inspect.Ground `json:"ground,omitempty"`
}

// verdict is what diff says of the two files.
type verdict struct {
	Result    string   `json:"result"`
	Title     string   `json:"title"`
	Details   []string `json:"details"`
	Text      string   `json:"text"`           // as diff prints it; "" if the files could not be compared
	Tick      *uint32  `json:"tick,omitempty"` // the first that differs
	Select    string   `json:"select"`         // the first differing path of a unit, or else of any row
	Spread    []mark   `json:"spread"`         // how many fields differ, at some ticks
	Differing []span   `json:"differing"`      // the ticks that differ, to within a column of the timeline
}

func (v *viewer) session() session {
	s := session{Outlines: report.Outlines, SideColours: report.SideColours, Verdict: v.verdict, Why: v.why()}
	s.First, s.Last = v.bounds()
	s.Noun, s.IsText = v.noun, v.isText()
	for _, side := range v.sides {
		s.Sides = append(s.Sides, side.describe())
		s.HasScripts = s.HasScripts || side.scripts != nil
		s.TicksPerSecond = cmp.Or(s.TicksPerSecond, max(side.Header.TicksPerSecond, 0))
	}
	s.Tab = "inspector"
	if s.IsText && !v.startsWithMap {
		s.Tab = "text"
	}
	return s
}

func (s *cachedSide) describe() sideInfo {
	info := sideInfo{Letter: s.letter, Name: s.Name, First: s.First, Last: s.Last, Damage: s.Damage}
	if h := s.Header; s.Reader != nil && !s.Converted {
		info.About = fmt.Sprintf("%s, recorded by %s with evidence %s", cmp.Or(h.Title, h.Engine), h.Build, h.Evidence)
	}
	if s.Reader != nil && s.Reader.Crash() != nil {
		info.Damage = cmp.Or(info.Damage, fmt.Sprint("it ends in a crash: ", s.Reader.Crash()))
	}
	if game := s.inspector.Game; game != nil {
		info.Ground = game.Ground()
	}
	return info
}

// diff compares the two sides from end to end, and sets the verdict and the report.
func (v *viewer) diff(ctx context.Context) {
	differed := false
	r, err := v.files.Diff(ctx, func(tick uint32, differs bool) {
		if differs && differed {
			v.differing[len(v.differing)-1].To = tick
		} else if differs {
			v.differing = append(v.differing, span{tick, tick})
		}
		differed = differs
	})
	if r == nil {
		v.verdict = &verdict{Result: "unknown", Title: "Could not tell.", Details: []string{err.Error()}}
		return
	}
	page := r.Page()
	v.diffed = r
	v.verdict = &verdict{Result: page.Result, Title: page.Verdict, Text: textOf(r), Tick: cmp.Or(r.Tick, r.Record)}
	details := append([]string{page.Detail, r.Unchecked}, page.Origin...)
	v.verdict.Details = slices.DeleteFunc(details, func(s string) bool { return s == "" })
	for _, p := range page.Spread {
		v.verdict.Spread = append(v.verdict.Spread, mark{Tick: p.Tick, Count: p.Fields})
	}
	v.verdict.Differing = mergeSpans(v.differing, v.columnTicks())
	var paths []string // the likeliest origin first
	for _, c := range slices.Concat(r.PhaseChanges, r.Changes) {
		paths = append(paths, c.Path)
	}
	paths = slices.Concat(paths, r.Rows, r.Owners, r.SomeOwners)
	if len(paths) > 0 && (r.Record == nil || v.misalignment(*r.Record) == nil) {
		v.verdict.Select = paths[max(slices.IndexFunc(paths, v.sides[0].inspector.IsInUnit), 0)]
	}
}

// textOf returns a report as the command line prints it.
func textOf(r interface{ WriteText(io.Writer) error }) string {
	var text strings.Builder
	_ = r.WriteText(&text) // a Builder accepts every write
	return text.String()
}

// status is what may change while the page is open.
type status struct {
	Notices []string `json:"notices"` // on the files

	// The progress of the slow jobs, in per cent.
	Seek    int64 `json:"seek"`
	History int64 `json:"history"`
	Scan    int64 `json:"scan"`
}

func (v *viewer) status() status {
	s := status{Seek: v.tickCursors.percent.Load(), History: v.historyCursors.percent.Load(), Scan: v.scanned.Load()}
	for i, side := range v.sides {
		s.Notices = append(s.Notices, side.fewStates(), v.watched[i].notice())
	}
	s.Notices = slices.DeleteFunc(s.Notices, func(text string) bool { return text == "" })
	return s
}
