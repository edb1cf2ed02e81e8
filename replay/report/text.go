package report

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"regexp"
	"strings"
	"text/tabwriter"
	"unicode"
)

// Text is columns of plain text. No cell can break a line or send an escape code.
type Text struct {
	out     bytes.Buffer
	columns *tabwriter.Writer
}

// Row adds one line. Its cells line up with those of the lines next to it.
func (t *Text) Row(cells ...string) {
	if t.columns == nil {
		t.columns = tabwriter.NewWriter(&t.out, 0, 0, 2, ' ', 0)
	}
	for i, cell := range cells {
		cells[i] = strings.Map(func(r rune) rune {
			if unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
				return unicode.ReplacementChar
			}
			return r
		}, cell)
	}
	fmt.Fprintln(t.columns, strings.Join(cells, "\t"))
}

var (
	trailingSpace = regexp.MustCompile(`(?m) +$`)
	blankLines    = regexp.MustCompile(`\n{3,}`)
)

// Flush writes the text, with no more than one blank line together.
func (t *Text) Flush(w io.Writer) error {
	_, err := io.WriteString(w, t.finish())
	return err
}

func (t *Text) finish() string {
	t.Row()
	t.columns.Flush()
	text := blankLines.ReplaceAllString(trailingSpace.ReplaceAllString(t.out.String(), ""), "\n\n")
	return strings.TrimRight(text, "\n") + "\n"
}

// List adds names under a heading, if there are any.
func (t *Text) List(heading string, names []string) {
	var all Notes
	all.Note(heading, List(names)...)
	t.notes(all, math.MaxInt)
}
