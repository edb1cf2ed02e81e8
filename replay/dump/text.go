package dump

import (
	"bufio"
	"fmt"
	"io"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/values"
	"github.com/kbot-replay/kbot-replay/sim/state"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// WriteText writes one line for each row of a whole table, without the fields that are zero. Each field
// of a selected row, and each value of a nested state, has a line of its own.
func (s *State) WriteText(out io.Writer) error {
	w := bufio.NewWriterSize(out, bufferBytes)
	fmt.Fprintf(w, "Tick %d%s, hash %d.\n", s.Tick, words.Aside(s.reader.Header().Clock(s.Tick)), s.Hash())
	if s.root != nil {
		fmt.Fprintln(w)
		s.shownTree(s.root, "").Values("", func(path string, node *tree.Node) {
			fmt.Fprintf(w, "%s = %s\n", path, values.Text(node.Value))
		})
		return w.Flush()
	}
	format := Formatter{s.Snapshot, s.labeller()}
	for i, t := range s.Schema {
		whole := s.showsWhole(t.Name)
		if whole {
			fmt.Fprintf(w, "\n%s: %s; fields that are 0 are left out\n", t.Name, words.Count(s.Len(i), "row"))
		}
		for p, row := range s.shownRows(i) {
			if !whole {
				fmt.Fprintln(w)
			}
			fmt.Fprint(w, p, words.Aside(format.Label(p)))
			for j := range t.Fields {
				f := &t.Fields[j]
				p.Field = f.Name
				switch {
				case whole && f.Get(row) != 0:
					fmt.Fprintf(w, " %s=%s", f.Name, format.Text(p, f, f.Get(row)))
				case !whole && s.isSelected(p):
					fmt.Fprintf(w, "\n  %-20s %s", f.Name, format.Text(p, f, f.Get(row)))
				}
			}
			fmt.Fprintln(w)
		}
	}
	return w.Flush()
}

// labeller returns nil if this build cannot run the state. For a stored state it has to open an engine.
func (s *State) labeller() replay.Labeller {
	if s.engine == nil && s.driver.Name() != "" { // an engine in another process has no labels
		e, err := s.reader.Start(s.driver)
		if err != nil || !state.Covers(e.State().Schema, s.Schema) {
			return nil
		}
		s.engine = e
	}
	return replay.CapabilitiesOf(s.engine).Labeller
}

// Formatter gives the rows and values of a state as [State.WriteText] prints them.
type Formatter struct {
	state.Snapshot
	Labeller replay.Labeller // adds the game's own terms; may be nil
}

// Label returns what the game calls a row, or "".
func (f *Formatter) Label(row state.Path) string {
	if f.Labeller == nil {
		return ""
	}
	return words.OneLine(f.Labeller.Label(f.Snapshot, row))
}

// Text formats the raw value of the field at a path, and adds in brackets what that means to the game.
func (f *Formatter) Text(path state.Path, field *state.Field, raw int64) string {
	text := field.Text(raw)
	if field.Format == state.Float {
		text = values.Text(field.Value(raw))
	}
	if f.Labeller == nil {
		return text
	}
	return text + words.Aside(words.OneLine(f.Labeller.Explain(f.Snapshot, path, raw)))
}
