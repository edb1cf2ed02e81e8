package gate

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay"
)

// Group is a set of files that fail alike. That makes a common cause likely, but does not prove it.
type Group struct {
	Files []string `json:"files"`

	// Fields is what their first differences have in common. It is empty if the files cannot name fields.
	Fields []string `json:"fields"`

	// Phase is the one in which Smallest crashes, or one in which this build writes Fields in a bad tick.
	// It is "" if none is known.
	Phase string `json:"phase"`

	Smallest string `json:"smallest"`       // the file that shows the failure in the fewest ticks
	Line     string `json:"line,omitempty"` // of a crash

	traits   []string   // that all members have
	variants [][]string // the distinct lists of traits among the members
	members  []*Result  // Smallest first
}

// Failures are compared by their traits. A trait is a differing field, or starts with one of these.
const (
	crashTrait    = "crash at "
	scenarioTrait = "scenario "
	compiledTrait = "compiled "
	unknownTrait  = "nothing known"
)

// Quickest returns the result of [Group.Smallest].
func (g *Group) Quickest() *Result { return g.members[0] }

// Groups sorts the results that fail into groups, the largest first.
//
// One fault does not give every file the same fields: a wrong damage always shows in unit.health,
// and in some files also in what follows from that in the same tick. So the files with the fewest
// fields start the groups, and each other file joins the group that it is most like.
func (results Results) Groups() []*Group {
	failures := slices.DeleteFunc(slices.Clone(results), func(r *Result) bool { return !r.Fails() })
	traitsOf := map[*Result][]string{}
	for _, r := range failures {
		traitsOf[r] = r.traits()
	}
	slices.SortStableFunc(failures, func(a, b *Result) int { return len(traitsOf[a]) - len(traitsOf[b]) })
	groups := []*Group{}
	for _, r := range failures {
		traits := traitsOf[r]
		g := nearest(groups, traits)
		if g == nil {
			g = &Group{traits: traits}
			groups = append(groups, g)
		}
		g.add(r, traits)
	}
	for _, g := range groups {
		g.describe()
	}
	slices.SortStableFunc(groups, func(a, b *Group) int { return len(b.members) - len(a.members) })
	return groups
}

// nearest returns the group whose member is most similar to a failure with these traits, or nil.
// The failure must have at least half of the traits that the group's members have in common.
func nearest(groups []*Group, traits []string) (best *Group) {
	bestSimilarity := 0.0
	for _, g := range groups {
		if 2*len(intersect(g.traits, traits)) < len(g.traits) {
			continue
		}
		for _, variant := range g.variants {
			both := len(intersect(variant, traits))
			if similarity := float64(both) / float64(len(variant)+len(traits)-both); similarity > bestSimilarity {
				best, bestSimilarity = g, similarity
			}
		}
	}
	return best
}

func (g *Group) add(r *Result, traits []string) {
	g.members = append(g.members, r)
	g.traits = intersect(g.traits, traits)
	if !slices.ContainsFunc(g.variants, func(variant []string) bool { return slices.Equal(variant, traits) }) {
		g.variants = append(g.variants, traits)
	}
}

func intersect(a, b []string) []string {
	return slices.DeleteFunc(slices.Clone(a), func(trait string) bool { return !slices.Contains(b, trait) })
}

// traits returns at least one trait of a failure.
func (r *Result) traits() (traits []string) {
	switch {
	case r.Crash != nil:
		return []string{crashTrait + crashLine(r.Crash)}
	case r.Outcome == Unmet:
		return []string{scenarioTrait + r.Path}
	case r.Cause == "game":
		for _, d := range r.Definitions {
			traits = append(traits, compiledTrait+d.What[strings.LastIndex(d.What, " ")+1:])
		}
	case r.Report == nil || len(r.Report.Fields) == 0:
		return []string{unknownTrait}
	default:
		for _, field := range r.Report.Fields {
			traits = append(traits, quantity(field))
		}
	}
	slices.Sort(traits)
	return slices.Compact(traits)
}

var (
	axis    = regexp.MustCompile(`(\.[xyz]|[XYZ])$`)
	element = regexp.MustCompile(`\d+`)
)

// quantity returns a field without its axis or its number, such as unit.vel for unit.velX. Which
// of those differs depends on the match.
func quantity(field string) string {
	return element.ReplaceAllString(axis.ReplaceAllString(field, ""), "")
}

// crashLine returns the file and line of a crash, or else its message.
func crashLine(crash *replay.Crash) string {
	if len(crash.Calls) == 0 {
		return crash.Message
	}
	return fmt.Sprintf("%s:%d", crash.Calls[0].File, crash.Calls[0].Line)
}

// describe fills in the exported fields.
func (g *Group) describe() {
	slices.SortFunc(g.members, func(a, b *Result) int {
		return cmp.Or(a.flakiness()-b.flakiness(),
			cmp.Compare(a.TicksChecked, b.TicksChecked), strings.Compare(a.Path, b.Path))
	})
	smallest := g.members[0]
	g.Smallest, g.Fields = smallest.Path, []string{}
	for _, r := range g.members {
		g.Files = append(g.Files, r.Path)
		for i := 0; r.Report != nil && i < len(r.Report.Fields); i++ {
			field := r.Report.Fields[i]
			if slices.Contains(g.traits, quantity(field)) && !slices.Contains(g.Fields, field) {
				g.Fields = append(g.Fields, field)
				g.Phase = cmp.Or(g.Phase, r.Report.Phase, r.Report.WrittenIn[field])
			}
		}
	}
	slices.Sort(g.Files)
	if smallest.Crash != nil {
		g.Phase, g.Line = smallest.Crash.Phase, crashLine(smallest.Crash)
	}
}

// flakiness is 0 for a file that fails reliably, and higher the less likely it is to fail when run alone.
func (r *Result) flakiness() int {
	return max(slices.Index([]Rerun{RerunSame, RerunDifferently, RerunAfterOthers, RerunPasses}, r.Rerun), 0)
}
