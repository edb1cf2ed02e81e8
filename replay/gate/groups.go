package gate

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay"
)

// Group is the files that fail alike. That makes a shared cause likely, and does not prove it.
type Group struct {
	Files []string `json:"files"`

	// Fields is what they share of their first differences. It is empty if their evidence names none.
	Fields []string `json:"fields"`

	// Phase is where Smallest crashes, or one in which this build writes Fields in a bad tick. It
	// is "" if none is known.
	Phase string `json:"phase"`

	Smallest string `json:"smallest"`       // the one that shows the failure in the fewest ticks
	Line     string `json:"line,omitempty"` // of a crash

	signs    []string   // that all members have
	variants [][]string // the signs of the members, each list once
	members  []*Result  // Smallest first
}

// The signs that are no field.
const (
	crashSign    = "crash at "
	scenarioSign = "scenario "
	compiledSign = "compiled "
	noSign       = "nothing known"
)

// Groups sorts the results that fail into groups, the largest first.
//
// One fault does not give every file the same fields: a wrong damage always shows in unit.health,
// and in some files also in what follows from that in the same tick. So the files with the fewest
// fields found the groups, and each other file joins the group that it is most like.
func Groups(results []*Result) []*Group {
	failures := slices.DeleteFunc(slices.Clone(results), func(r *Result) bool { return !r.Fails() })
	signsOf := map[*Result][]string{}
	for _, r := range failures {
		signsOf[r] = r.signs()
	}
	slices.SortStableFunc(failures, func(a, b *Result) int { return len(signsOf[a]) - len(signsOf[b]) })
	groups := []*Group{}
	for _, r := range failures {
		signs := signsOf[r]
		g := nearest(groups, signs)
		if g == nil {
			g = &Group{signs: signs}
			groups = append(groups, g)
		}
		g.add(r, signs)
	}
	for _, g := range groups {
		g.describe()
	}
	slices.SortStableFunc(groups, func(a, b *Group) int { return len(b.members) - len(a.members) })
	return groups
}

// nearest returns the group with the member that is most like some signs. Only a group counts
// of whose own signs they have half or more.
func nearest(groups []*Group, signs []string) (best *Group) {
	bestLikeness := 0.0
	for _, g := range groups {
		if 2*len(shared(g.signs, signs)) < len(g.signs) {
			continue
		}
		for _, variant := range g.variants {
			both := len(shared(variant, signs))
			if likeness := float64(both) / float64(len(variant)+len(signs)-both); likeness > bestLikeness {
				best, bestLikeness = g, likeness
			}
		}
	}
	return best
}

func (g *Group) add(r *Result, signs []string) {
	g.members = append(g.members, r)
	g.signs = shared(g.signs, signs)
	if !slices.ContainsFunc(g.variants, func(variant []string) bool { return slices.Equal(variant, signs) }) {
		g.variants = append(g.variants, signs)
	}
}

func shared(a, b []string) []string {
	return slices.DeleteFunc(slices.Clone(a), func(sign string) bool { return !slices.Contains(b, sign) })
}

// signs returns what a failure is compared by. There is at least one.
func (r *Result) signs() (signs []string) {
	switch {
	case r.Crash != nil:
		return []string{crashSign + lineOf(r.Crash)}
	case r.Outcome == Unmet:
		return []string{scenarioSign + r.Path}
	case r.Cause == "game":
		for _, d := range r.Definitions {
			signs = append(signs, compiledSign+d.What[strings.LastIndex(d.What, " ")+1:])
		}
	case r.Report == nil || len(r.Report.Fields) == 0:
		return []string{noSign}
	default:
		for _, field := range r.Report.Fields {
			signs = append(signs, quantity(field))
		}
	}
	slices.Sort(signs)
	return slices.Compact(signs)
}

var (
	axis    = regexp.MustCompile(`(\.[xyz]|[XYZ])$`)
	element = regexp.MustCompile(`\d+`)
)

// quantity is a field without its axis or its number, such as unit.vel for unit.velX. Which
// of those differs depends on the match.
func quantity(field string) string {
	return element.ReplaceAllString(axis.ReplaceAllString(field, ""), "")
}

// lineOf gives where a crash is, or else its message.
func lineOf(crash *replay.Crash) string {
	if len(crash.Calls) == 0 {
		return crash.Message
	}
	return fmt.Sprintf("%s:%d", crash.Calls[0].File, crash.Calls[0].Line)
}

// describe fills in the exported fields.
func (g *Group) describe() {
	slices.SortFunc(g.members, func(a, b *Result) int {
		return cmp.Or(a.doubt()-b.doubt(), cmp.Compare(a.TicksChecked, b.TicksChecked), strings.Compare(a.Path, b.Path))
	})
	smallest := g.members[0]
	g.Smallest, g.Fields = smallest.Path, []string{}
	for _, r := range g.members {
		g.Files = append(g.Files, r.Path)
		for i := 0; r.Report != nil && i < len(r.Report.Fields); i++ {
			field := r.Report.Fields[i]
			if slices.Contains(g.signs, quantity(field)) && !slices.Contains(g.Fields, field) {
				g.Fields = append(g.Fields, field)
				g.Phase = cmp.Or(g.Phase, r.Report.Phase, r.Report.WrittenIn[field])
			}
		}
	}
	slices.Sort(g.Files)
	if smallest.Crash != nil {
		g.Phase, g.Line = smallest.Crash.Phase, lineOf(smallest.Crash)
	}
}

// doubt is above 0 for a file that may not fail when it is tried alone.
func (r *Result) doubt() int {
	return max(slices.Index([]Rerun{SameWay, Differently, AfterOthers, Passes}, r.Rerun), 0)
}
