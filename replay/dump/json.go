package dump

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/kbot-replay/kbot-replay/replay/internal/values"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// WriteJSON writes one line: {"tick":…,"hash":"…","tables":{"unit":[{"id":1,…},…],…}}.
// Values are raw, and the id of a child row is a string. A nested state stands under "tables" in
// its own shape.
//
// It streams, in the schema's order, which encoding/json cannot do for a state of
// hundreds of megabytes. A schema's names are identifiers, so nothing needs escaping.
func (s *State) WriteJSON(out io.Writer) error {
	w := bufio.NewWriterSize(out, bufferBytes)
	fmt.Fprintf(w, `{"tick":%d,"hash":"%d","tables":`, s.Tick, s.Hash())
	if s.root != nil {
		fmt.Fprintf(w, "%s}\n", values.AppendJSON(nil, s.shownTree(s.root, "")))
		return w.Flush()
	}
	fmt.Fprint(w, "{")
	comma := ""
	for i, t := range s.Schema {
		if s.showsWhole(t.Name) || slices.ContainsFunc(s.paths, func(p state.Path) bool { return p.Table == t.Name }) {
			fmt.Fprintf(w, `%s"%s":`, comma, t.Name)
			s.writeTable(w, i)
			comma = ","
		}
	}
	fmt.Fprintln(w, "}}")
	return w.Flush()
}

func (s *State) writeTable(w *bufio.Writer, table int) {
	fmt.Fprint(w, "[")
	comma := ""
	for p, row := range s.shownRows(table) {
		b := append(w.AvailableBuffer(), comma...)
		_, _ = w.Write(s.appendRow(b, &s.Schema[table], p, row)) // Flush gives the error
		comma = ","
	}
	fmt.Fprint(w, "]")
}

func (s *State) appendRow(b []byte, t *state.Table, p state.Path, row []byte) []byte {
	id := p.ID.String()
	if t.Child {
		id = `"` + id + `"`
	}
	b = append(b, `{"id":`+id...)
	whole := s.showsWhole(t.Name)
	for i := range t.Fields {
		p.Field = t.Fields[i].Name
		if whole || s.isSelected(p) {
			b = append(b, `,"`...)
			b = append(b, p.Field...)
			b = append(b, `":`...)
			b = appendValue(b, &t.Fields[i], row)
		}
	}
	return append(b, '}')
}

func appendValue(b []byte, f *state.Field, row []byte) []byte {
	if f.Format == state.Float || f.Format == state.Unsigned {
		return append(b, values.JSON(f.Value(f.Get(row)))...)
	}
	return strconv.AppendInt(b, f.Get(row), 10)
}
