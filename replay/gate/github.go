package gate

import (
	"fmt"
	"html"
	"io"
	"path/filepath"
	"strings"
	"unicode/utf16"

	"github.com/kbot-replay/kbot-replay/fixed/words"
)

// The limits of GitHub Actions on one step. Its runner silently drops further error annotations, and
// the end of a longer message (ExecutionContext.AddIssue in actions/runner).
const (
	maxAnnotations   = 10        // warnings have a count of their own
	maxMessageLength = 4096      // in UTF-16 code units, counted after the runner has undone the escapes
	maxSummaryBytes  = 512 << 10 // half of the limit, since other commands may add to the step's summary
)

// The escapes of a workflow command.
var (
	escapeData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A").Replace
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C").Replace
)

// problem is one entry of the annotations and of the summary.
type problem struct {
	file  string
	line  int // 0 for none
	title string
	text  string
}

// problems lists what does not pass, the most important first: the groups of failures from the
// largest down, and then each file that could not be checked.
func (results Results) problems() (problems []problem) {
	for _, group := range results.Groups() {
		r := group.Quickest()
		p := problem{file: r.Path, title: group.Title(), text: r.withError() + group.Others()}
		switch {
		case r.Crash != nil && len(r.Crash.Calls) > 0:
			p.file, p.line = r.Crash.Calls[0].File, r.Crash.Calls[0].Line
		case len(r.Unmet) > 0:
			p.line = r.Unmet[0].Line
		}
		problems = append(problems, p)
	}
	for _, r := range results {
		if !r.Fails() && !r.passes() {
			problems = append(problems, problem{r.Path, 0, "A file could not be checked", r.withError()})
		}
	}
	return problems
}

// WriteAnnotations writes an error annotation of GitHub Actions for each of the ten most important
// problems. If there are more, a warning says how many.
func (results Results) WriteAnnotations(w io.Writer) error {
	var text strings.Builder
	problems := results.problems()
	for _, p := range problems[:min(len(problems), maxAnnotations)] {
		text.WriteString("::error ")
		if p.file != "" {
			fmt.Fprintf(&text, "file=%s,", escapeProperty(filepath.ToSlash(p.file)))
		}
		if p.line > 0 {
			fmt.Fprintf(&text, "line=%d,", p.line)
		}
		fmt.Fprintf(&text, "title=%s::%s\n", escapeProperty(p.title), escapeData(cutToFit(strings.TrimSpace(p.text))))
	}
	if more := len(problems) - maxAnnotations; more > 0 {
		fmt.Fprintf(&text, "::warning title=%s::GitHub shows only %d errors for a step. "+
			"The job's summary and the step's log have the rest.\n", words.Count(more, "more problem"), maxAnnotations)
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// cutToFit shortens a message that the runner would cut, and says so at its end. It keeps whole
// lines, unless that would lose half of the room, and in any case whole characters.
func cutToFit(message string) string {
	const notice = "\n... cut to fit; the job's summary and the step's log have more."
	length, end := 0, 0
	for i, r := range message {
		if length <= maxMessageLength-len(notice) {
			end = i
		}
		length += utf16.RuneLen(r)
	}
	if length <= maxMessageLength {
		return message
	}
	if lineEnd := strings.LastIndexByte(message[:end+1], '\n'); lineEnd > end/2 {
		end = lineEnd
	}
	return message[:end] + notice
}

// WriteSummary writes the step summary of GitHub Actions. All text that comes from a file is put in
// a pre element, within which Markdown is not interpreted.
func (results Results) WriteSummary(w io.Writer) error {
	var text strings.Builder
	problems, verdict := results.problems(), "passed"
	if len(problems) > 0 {
		verdict = "failed"
	}
	fmt.Fprintf(&text, "### kbot-replay verify: %s\n\n%s\n\n", verdict, results.Totals())
	for i, p := range problems {
		entry := fmt.Sprintf("<pre><b>%s</b>\n\n%s</pre>\n\n", html.EscapeString(p.title), html.EscapeString(p.text))
		if text.Len()+len(entry) > maxSummaryBytes {
			fmt.Fprintf(&text, "The log has %d more.\n\n", len(problems)-i)
			break
		}
		text.WriteString(entry)
	}
	_, err := io.WriteString(w, text.String())
	return err
}
