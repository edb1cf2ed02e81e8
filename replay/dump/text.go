package dump

import (
	"bufio"
	"fmt"
	"io"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay/internal/values"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// WriteText gives each row of a whole table one line, without the fields that are
// zero, and each field of a selected row a line of its own.
func (d *State) WriteText(out io.Writer) error {
	w := bufio.NewWriterSize(out, bufferBytes)
	fmt.Fprintf(w, "Tick %d%s, hash %d.\n", d.Tick, words.Aside(d.reader.Header().Clock(d.Tick)), d.Hash())
	if d.nested != nil {
		d.nested.writeText(w)
		return w.Flush()
	}
	d.findLabeller()
	for i, t := range d.Schema {
		whole := d.whole(t.Name)
		if whole {
			fmt.Fprintf(w, "\n%s: %s; fields that are 0 are left out\n", t.Name, words.Count(d.Len(i), "row"))
		}
		for p, row := range d.rows(i) {
			if !whole {
				fmt.Fprintln(w)
			}
			fmt.Fprint(w, p, d.label(p))
			for j := range t.Fields {
				f := &t.Fields[j]
				p.Field = f.Name
				switch {
				case whole && f.Get(row) != 0:
					fmt.Fprintf(w, " %s=%s", f.Name, d.value(p, f, f.Get(row)))
				case !whole && d.named(p):
					fmt.Fprintf(w, "\n  %-20s %s", f.Name, d.value(p, f, f.Get(row)))
				}
			}
			fmt.Fprintln(w)
		}
	}
	return w.Flush()
}

func (d *State) label(row state.Path) string {
	if d.labeller == nil {
		return ""
	}
	return words.Aside(words.OneLine(d.labeller.Label(d.Snapshot, row)))
}

func (d *State) value(p state.Path, f *state.Field, value int64) string {
	text := f.Text(value)
	if f.Format == state.Float {
		text = values.Text(f.Value(value))
	}
	if d.labeller == nil {
		return text
	}
	return text + words.Aside(words.OneLine(d.labeller.Explain(d.Snapshot, p, value)))
}
