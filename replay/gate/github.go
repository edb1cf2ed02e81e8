package gate

import (
	"fmt"
	"html"
	"io"
	"path/filepath"
	"strings"
)

// The escapes of a workflow command, as the runner of GitHub Actions reads them.
var (
	escapeData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A").Replace
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C").Replace
)

// problem is one entry of the annotations and the summary.
type problem struct {
	file  string
	line  int // 0 for none
	title string
	text  string
}

// problems has an entry for each group, and for each other file that does not pass.
func (g *Gate) problems(results []*Result) (all []problem) {
	for _, group := range Groups(results) {
		r := group.Quickest()
		p := problem{file: r.Path, title: group.Title(), text: r.withError() + group.Others()}
		switch {
		case r.Crash != nil && len(r.Crash.Calls) > 0:
			p.file, p.line = r.Crash.Calls[0].File, r.Crash.Calls[0].Line
		case len(r.Unmet) > 0:
			p.line = r.Unmet[0].Line
		}
		all = append(all, p)
	}
	for _, r := range results {
		if !r.Fails() && !g.Passes(r) {
			all = append(all, problem{file: r.Path, title: "A file could not be checked", text: r.withError()})
		}
	}
	return all
}

// WriteAnnotations writes the workflow commands by which GitHub Actions marks what does not pass.
func (g *Gate) WriteAnnotations(w io.Writer, results []*Result) error {
	var text strings.Builder
	for _, p := range g.problems(results) {
		text.WriteString("::error ")
		if p.file != "" {
			fmt.Fprintf(&text, "file=%s,", escapeProperty(filepath.ToSlash(p.file)))
		}
		if p.line > 0 {
			fmt.Fprintf(&text, "line=%d,", p.line)
		}
		fmt.Fprintf(&text, "title=%s::%s\n", escapeProperty(p.title), escapeData(strings.TrimSpace(p.text)))
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// summaryBytes is half of what GitHub takes from one step.
const summaryBytes = 512 << 10

// WriteSummary writes the step summary of GitHub Actions. All that comes from a file stands in a
// pre element, within which Markdown is not read.
func (g *Gate) WriteSummary(w io.Writer, results []*Result) error {
	var text strings.Builder
	problems, verdict := g.problems(results), "passed"
	if len(problems) > 0 {
		verdict = "failed"
	}
	fmt.Fprintf(&text, "### kbot-replay verify: %s\n\n%s\n\n", verdict, Totals(results))
	for i, p := range problems {
		entry := fmt.Sprintf("<pre><b>%s</b>\n\n%s</pre>\n\n", html.EscapeString(p.title), html.EscapeString(p.text))
		if text.Len()+len(entry) > summaryBytes {
			fmt.Fprintf(&text, "The log has %d more.\n\n", len(problems)-i)
			break
		}
		text.WriteString(entry)
	}
	_, err := io.WriteString(w, text.String())
	return err
}
