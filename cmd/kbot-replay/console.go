package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/schollz/progressbar/v3"
	"github.com/urfave/cli/v2"
	"golang.org/x/term"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

// console is the app's Writer and ErrWriter. It replaces control characters, so
// that no name from a file or a peer can send a terminal an escape code. It is
// safe for concurrent use.
type console struct {
	mu      sync.Mutex
	file    io.Writer
	text    io.Writer // writes to file, with the replacements
	midRune bool      // the last write may have ended within a character
	err     error     // the first failed write, which run reports
}

func newConsole(file *os.File) *console {
	return &console{file: file, text: transform.NewWriter(file, runes.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' ||
			r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r) {
			return unicode.ReplacementChar
		}
		return r
	}))}
}

func (c *console) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	w := c.file // the fast path for plain ASCII, of which a dump has megabytes
	if c.midRune || slices.ContainsFunc(p, func(b byte) bool { return b > '~' || b < ' ' && b != '\n' }) {
		w, c.midRune = c.text, len(p) == 0 || p[len(p)-1] >= utf8.RuneSelf
	}
	n, err := w.Write(p)
	c.err = cmp.Or(c.err, err)
	return n, err
}

// isTerminal reports whether a file is a terminal that acts on escape codes.
func isTerminal(file *os.File) bool {
	return term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" && enableEscapes(file)
}

func useColour() bool { return isTerminal(os.Stdout) && os.Getenv("NO_COLOR") == "" }

// colour is the parameter of an ANSI "select graphic rendition" code.
type colour string

const (
	red    colour = "1;31"
	green  colour = "32"
	yellow colour = "33"
)

// printColour prints text, in colour if standard output is to have any.
func printColour(c *cli.Context, ink colour, text string) {
	if useColour() {
		fmt.Fprintf(os.Stdout, "\x1b[%sm", ink)
		defer fmt.Fprint(os.Stdout, "\x1b[0m")
	}
	fmt.Fprint(c.App.Writer, text)
}

// printJSON prints a value as one line of JSON.
func printJSON(c *cli.Context, value any) error {
	encoder := json.NewEncoder(c.App.Writer)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

type textReport interface{ WriteText(io.Writer) error }

// printReport prints a report as JSON, or as text with its first line in green if good and else in red.
func printReport(c *cli.Context, report textReport, good bool) error {
	if c.Bool("json") {
		return printJSON(c, report)
	}
	write := report.WriteText
	if long, ok := report.(interface{ WriteAll(io.Writer) error }); ok && c.Bool("all") {
		write = long.WriteAll
	}
	var text strings.Builder
	if err := write(&text); err != nil {
		return err
	}
	verdict, rest, _ := strings.Cut(text.String(), "\n")
	ink := red
	if good {
		ink = green
	}
	printColour(c, ink, verdict)
	fmt.Fprint(c.App.Writer, "\n", rest)
	return nil
}

// warnf prints a line on standard error.
func warnf(c *cli.Context, format string, args ...any) {
	fmt.Fprintln(c.App.ErrWriter, "warning:", fmt.Sprintf(format, args...))
}

// printWarnings prints the first few of a list on standard error.
func printWarnings[T any](c *cli.Context, warnings []T) {
	const most = 10
	for _, warning := range warnings[:min(len(warnings), most)] {
		warnf(c, "%v", warning)
	}
	if len(warnings) > most {
		warnf(c, "and %d more of that sort", len(warnings)-most)
	}
}

// progress is a bar on standard error that shows only on a terminal. It is safe for concurrent use.
// A failure to draw it is ignored.
type progress struct{ *progressbar.ProgressBar }

func (p progress) add(n int) { _ = p.Add(n) }
func (p progress) clear()    { _ = p.Clear() }
func (p progress) finish()   { _ = p.Finish() }

// The totals of a bar whose length is not known at the start.
const (
	unknownTotal = -1
	growingTotal = 1 // AddMax64 raises it; it stays one too high, so that the bar is never done early
)

func newProgress(label string, total int64) progress {
	return progress{progressbar.NewOptions64(cmp.Or(total, unknownTotal),
		progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetVisibility(isTerminal(os.Stderr)),
		progressbar.OptionSetDescription(label),
		progressbar.OptionShowCount(),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionClearOnFinish(),
	)}
}
