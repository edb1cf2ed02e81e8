package gate

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
)

// Title says what the files of a group have in common.
func (g *Group) Title() string {
	files, phase := words.Count(len(g.Files), "file"), ""
	if g.Phase != "" {
		phase = ", in phase " + g.Phase
	}
	var title string
	switch sign := g.signs[0]; {
	case strings.HasPrefix(sign, crashSign):
		title = fmt.Sprintf("%s with a crash at %s%s", files, g.Line, phase)
	case strings.HasPrefix(sign, scenarioSign):
		title = "A scenario with an expectation that is not met"
	case strings.HasPrefix(sign, compiledSign):
		title = files + " with game data that this build compiles differently"
	case sign == noSign:
		title = files + " with a first difference that cannot be named; the causes may be several"
	default:
		title = fmt.Sprintf("%s with a first difference in %s", files, words.Some(g.Fields, mostFields))
		if g.Phase != "" {
			title += ", written in phase " + g.Phase
		}
	}
	return words.OneLine(title)
}

// Quickest returns the result of [Group.Smallest].
func (g *Group) Quickest() *Result { return g.members[0] }

var rerunHeadings = []struct {
	rerun Rerun
	text  string
}{
	{SameWay, "Also failing, and the same way in a fresh process"},
	{"", "Also failing"},
	{Differently, "Also failing, but differently in a fresh process"},
	{AfterOthers, "Also failing, but only after other files"},
	{Passes, "Also failing, but not in a fresh process"},
}

// Others lists the files but [Group.Smallest], by how they fared in a fresh process.
func (g *Group) Others() string {
	var text strings.Builder
	for _, heading := range rerunHeadings {
		var paths []string
		for _, r := range g.members[1:] {
			if r.Rerun == heading.rerun {
				paths = append(paths, r.Path)
			}
		}
		if len(paths) > 0 {
			fmt.Fprintf(&text, "%s:\n%s", heading.text, listByFolder(paths))
		}
	}
	return text.String()
}

// listByFolder fills lines with the names of files, after their folder.
func listByFolder(paths []string) string {
	const width, indent = 110, "  "
	slices.SortFunc(paths, func(a, b string) int {
		return cmp.Or(strings.Compare(filepath.Dir(a), filepath.Dir(b)), strings.Compare(a, b))
	})
	var lines []string
	for i, path := range paths {
		name, last := words.OneLine(filepath.Base(path)), len(lines)-1
		switch {
		case i == 0 || filepath.Dir(path) != filepath.Dir(paths[i-1]):
			lines = append(lines, indent+words.OneLine(path))
		case len(lines[last])+len(name) < width:
			lines[last] += ", " + name
		default:
			lines[last] += ","
			lines = append(lines, indent+"  "+name)
		}
	}
	return strings.Join(lines, "\n") + "\n"
}
