package desync

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
)

// A stream that was drawn from more often is mostly an effect: other state differed, so
// other code ran. It leads a report only when nothing else differs.

const streamHeading = "Random stream"

// ofStream reports whether a path is that of a differing stream's count, or of the state
// that goes with it: a count rngDraws has the fields whose names start with rng.
func (f *Finding) ofStream(path string) bool {
	return slices.ContainsFunc(f.Streams, func(s Change) bool {
		return strings.HasPrefix(path, strings.TrimSuffix(s.Path, "Draws"))
	})
}

func (f *Finding) allOfStreams(changes []Change) bool {
	return !slices.ContainsFunc(changes, func(c Change) bool { return !f.ofStream(c.Path) })
}

func (f *Finding) onlyStreamsDiffer() bool {
	if len(f.Streams) == 0 {
		return false
	}
	if f.Exact {
		return f.allOfStreams(f.Changes)
	}
	for _, name := range f.Fields {
		table, field, _ := strings.Cut(name, ".")
		inStream := func(s Change) bool {
			row := rowOf(s.Path)
			return tableOf(row) == table && f.ofStream(row+"."+field)
		}
		if !slices.ContainsFunc(f.Streams, inStream) {
			return false
		}
	}
	return len(f.RowCounts) == 0
}

func (f *Finding) streamLines() (lines []string) {
	for _, s := range f.Streams {
		more, by := "b", s.B.Raw-s.A.Raw
		if by < 0 {
			more, by = "a", -by
		}
		lines = append(lines,
			fmt.Sprintf("%s: %s made %s (%d against %d)", s.Path, more, words.Count(by, "more draw"), s.A.Raw, s.B.Raw))
	}
	return lines
}

func (r *Report) drawLines() (lines []string) {
	for _, d := range r.Draws {
		line := fmt.Sprintf("in phase %s, a made %s and b %d", d.Phase, words.Count(d.A, "draw"), d.B)
		if len(r.Streams) > 1 {
			line += ", of " + d.Stream
		}
		lines = append(lines, line)
	}
	return lines
}

// drawOrder says what is known of which came first: the draws, or the rest of the difference.
func (r *Report) drawOrder() string {
	switch {
	case r.Phase == "":
		return "other state differs in this tick too, so the order is unknown: the draws may follow from it"
	case r.allOfStreams(r.PhaseChanges):
		return "the draws differ first, and the rest only in later phases"
	case slices.ContainsFunc(r.PhaseChanges, func(c Change) bool { return r.ofStream(c.Path) }):
		return "other state differs in that phase too, so the order is unknown: the draws may follow from it"
	}
	return "the draws follow from the difference in phase " + r.Phase + ", which comes before them"
}
