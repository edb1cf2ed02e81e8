package desync

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/fields"
	"github.com/kbot-replay/kbot-replay/replay/report"
)

// WriteText writes the groups for a terminal, and then each report.
func (g *Groups) WriteText(w io.Writer) error { return g.write(w, (*Report).WriteText, true) }

// WriteAll is [Groups.WriteText] with nothing left out of the reports.
func (g *Groups) WriteAll(w io.Writer) error { return g.write(w, (*Report).WriteAll, false) }

func (g *Groups) write(w io.Writer, writeReport func(*Report, io.Writer) error, brief bool) error {
	var t report.Text
	var reports []*Report
	t.Row(g.verdict())
	t.Row()
	for i, group := range g.Groups {
		heading, remark := fmt.Sprint("  group ", i+1), ""
		if i == 0 && g.Majority && len(g.Groups) > 1 {
			remark = "the majority"
		}
		if group.Report != nil {
			remark = group.Report.summary()
			reports = append(reports, group.Report)
		}
		for _, line := range report.List(group.Files) {
			t.Row(heading, line, remark)
			heading, remark = "", ""
		}
	}
	for _, file := range g.Undecided {
		t.Row("  undecided", file, "does not hold the ticks or fields in which the groups differ")
	}
	if g.Result == Prefix {
		t.Row("  short", strings.Join(g.Short, ", "), "")
	}
	if reports == nil { // each has its own list
		t.Row()
		t.List(report.LeftOut, leftOutList(g.LeftOut, brief))
	}
	return cmp.Or(t.Flush(w), writeReports(w, reports, writeReport))
}

func (g *Groups) verdict() string {
	files := len(g.Undecided)
	for _, group := range g.Groups {
		files += len(group.Files)
	}
	switch {
	case g.Result == Same:
		return fmt.Sprintf("Same: all %d files agree.", files)
	case g.Result == Prefix:
		return fmt.Sprintf("Same until the first of them ends: all %d files agree on the ticks that they hold.", files)
	case g.Result == Partial:
		return fmt.Sprintf("Partial: no difference was found in %d files, but not everything could be compared.",
			files)
	case !g.Majority:
		return fmt.Sprintf("Diverged: the %d files fall into %d groups, and none has the majority.",
			files, len(g.Groups))
	case len(g.Groups) == 2 && len(g.Groups[1].Files) == 1:
		return fmt.Sprintf("Diverged: %s is the odd one out of %d files.", g.Groups[1].Files[0], files)
	}
	return fmt.Sprintf("Diverged: the %d files fall into %d groups.", files, len(g.Groups))
}

// summary gives the outcome of a comparison in a few words.
func (r *Report) summary() string {
	switch {
	case r.Result == Same:
		return words.Count(r.TicksSame, "tick")
	case r.Result == Prefix:
		return fmt.Sprintf("a ends at tick %d, and b at tick %d", r.A.Last, r.B.Last)
	case r.Result == Partial:
		return r.Unchecked
	case r.Range != nil:
		return fmt.Sprintf("differs within %v", r.Range)
	case r.Tick == nil:
		return "differs in its " + string(r.Cause)
	}
	return fmt.Sprintf("differs at tick %d", *r.Tick)
}

func writeReports(w io.Writer, reports []*Report, write func(*Report, io.Writer) error) error {
	for _, r := range reports {
		if _, err := io.WriteString(w, "\n"); err != nil {
			return err
		}
		if err := write(r, w); err != nil {
			return err
		}
	}
	return nil
}

// WriteText writes a line for each pair, and then the report on the first that diverged.
func (f *Folders) WriteText(w io.Writer) error {
	reports := f.divergences()
	return cmp.Or(f.writeList(w), writeReports(w, reports[:min(len(reports), 1)], (*Report).WriteText))
}

// WriteAll is [Folders.WriteText] with every report, and nothing left out of them.
func (f *Folders) WriteAll(w io.Writer) error {
	return cmp.Or(f.writeList(w), writeReports(w, f.divergences(), (*Report).WriteAll))
}

func (f *Folders) divergences() (reports []*Report) {
	for _, p := range f.Pairs {
		if p.Result == Diverged {
			reports = append(reports, p.Report)
		}
	}
	return reports
}

func (f *Folders) writeList(w io.Writer) error {
	counts := make(map[replay.Result]int)
	for _, p := range f.Pairs {
		counts[p.Result]++
	}
	var parts []string
	for _, result := range []replay.Result{Same, Diverged, Prefix, Partial, Unknown} {
		if counts[result] > 0 {
			parts = append(parts, fmt.Sprint(counts[result], " ", result))
		}
	}
	verdict := words.Count(len(f.Pairs), "pair") + ": " + strings.Join(parts, ", ")
	if unpaired := len(f.OnlyA) + len(f.OnlyB); unpaired > 0 {
		verdict += "; " + words.Count(unpaired, "file") + " without a pair"
	}
	var t report.Text
	t.Row(verdict + ".")
	t.Row()
	for _, p := range f.Pairs {
		remark := p.Error
		if p.Report != nil {
			remark = p.Report.summary()
		}
		t.Row("  "+string(p.Result), p.Name, remark)
		if p.Result == Same && p.Report.LeftOut != nil {
			t.Row("", "", "left out: "+strings.Join(fields.Shorten(p.Report.LeftOut, "--json"), ", "))
		}
	}
	for side, names := range [2][]string{f.OnlyA, f.OnlyB} {
		for _, name := range names {
			t.Row("  only in "+letters[side], name, "")
		}
	}
	for _, name := range f.Copies {
		t.Row("  same bytes", name, "")
	}
	for _, link := range f.Links {
		t.Row("  not followed", link, "it leads to a folder that is compared anyway")
	}
	return t.Flush(w)
}
