package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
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
	mu   sync.Mutex
	file io.Writer
	text io.Writer // file, behind the replacing
	open bool      // the last write may have ended within a character
	err  error     // the first failed write, which run reports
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
	w := c.file // for plain ASCII, of which a dump has megabytes
	if c.open || slices.ContainsFunc(p, func(b byte) bool { return b > '~' || b < ' ' && b != '\n' }) {
		w, c.open = c.text, len(p) == 0 || p[len(p)-1] >= utf8.RuneSelf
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
func printJSON[T any](c *cli.Context, value T) error {
	encoder := json.NewEncoder(c.App.Writer)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// newProgress returns a bar on standard error that shows only on a terminal,
// and is safe for concurrent use. A total of -1 is unknown. Its Finish method
// wipes it off the screen.
func newProgress(label string, total int64) *progressbar.ProgressBar {
	return progressbar.NewOptions64(cmp.Or(total, -1),
		progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetVisibility(isTerminal(os.Stderr)),
		progressbar.OptionSetDescription(label),
		progressbar.OptionShowCount(),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionClearOnFinish(),
	)
}
