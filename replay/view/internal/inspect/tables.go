package inspect

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay/report"
	"github.com/kbot-replay/kbot-replay/replay/view/internal/game"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// tables is a state whose schema is not nested. The name of a table is an owner too.
type tables struct {
	state.Snapshot
	words *Words
}

func (t *tables) Owner(path string) (string, error) {
	if path == "" || t.Schema.Index(path) >= 0 {
		return path, nil
	}
	if !strings.ContainsAny(path, "[.") {
		_, err := t.Schema.ParsePath(path + "[0]") // to suggest a table
		return "", errors.New(strings.TrimPrefix(fmt.Sprint(err), path+"[0]: "))
	}
	p, err := t.Schema.ParsePath(path)
	if err != nil {
		return "", err
	}
	p.Field = ""
	if owner := t.Schema[t.Schema.Index(p.Table)].Owner; owner != "" {
		p = state.Path{Table: owner, ID: state.RootID(p.ID.Root())}
	}
	return p.String(), nil
}

func (t *tables) Sheets(owner string) []Sheet {
	if owner == "" {
		return t.overview()
	}
	if table := t.Schema.Index(owner); table >= 0 {
		return []Sheet{t.list(table)}
	}
	p, table, n, found := t.find(owner)
	if !found {
		return nil
	}
	sheets := []Sheet{t.sheet(table, n)}
	for child := range t.Schema {
		if t.Schema[child].Owner != p.Table {
			continue
		}
		n, _ := t.Find(child, state.ChildID(p.ID.Root(), 0))
		for ; n < t.Len(child) && t.path(child, n).ID.Root() == p.ID.Root(); n++ {
			sheets = append(sheets, t.sheet(child, n))
		}
	}
	return sheets
}

func (t *tables) find(path string) (p state.Path, table, n int, found bool) {
	p, err := t.Schema.ParsePath(path)
	if err != nil {
		return p, 0, 0, false
	}
	table = t.Schema.Index(p.Table)
	n, found = t.Find(table, p.ID)
	return p, table, n, found
}

func (t *tables) path(table, n int) state.Path {
	return state.Path{Table: t.Schema[table].Name, ID: t.Schema[table].ID(t.Row(table, n))}
}

// overview names the tables, and shows the rows of the small ones that come before the units.
func (t *tables) overview() []Sheet {
	sheets := []Sheet{{}}
	isFew := true
	for i, table := range t.Schema {
		sheets[0].Entries = append(sheets[0].Entries, Entry{table.Name, words.Count(t.Len(i), "row")})
		isFew = isFew && t.Len(i) <= maxSheets && (t.words.placed == nil || i < t.words.placed[0].Index)
		for n := 0; isFew && n < t.Len(i); n++ {
			sheets = append(sheets, t.sheet(i, n))
		}
	}
	return sheets
}

func (t *tables) list(table int) Sheet {
	rows := t.Len(table)
	sheet := Sheet{Path: t.Schema[table].Name, Label: words.Count(rows, "row"), More: max(rows-maxEntries, 0)}
	for n := range min(rows, maxEntries) {
		sheet.Entries = append(sheet.Entries, t.entry(t.path(table, n)))
	}
	return sheet
}

func (t *tables) entry(row state.Path) Entry {
	if t.words.labeller == nil {
		return Entry{Path: row.String()}
	}
	return Entry{row.String(), words.OneLine(t.words.labeller.Label(t.Snapshot, row))}
}

func (t *tables) sheet(table, n int) Sheet {
	p := t.path(table, n)
	entry := t.entry(p)
	sheet := Sheet{Path: entry.Path, Label: entry.Label}
	for i := range t.Schema[table].Fields {
		f := &t.Schema[table].Fields[i]
		p.Field = f.Name
		sheet.Cells = append(sheet.Cells, Cell{f.Name, p.String(), t.value(p, f, f.Get(t.Row(table, n)))})
	}
	return sheet
}

func (t *tables) Value(path string) *Value {
	p, table, n, found := t.find(path)
	switch {
	case !found:
		return nil
	case p.Field == "":
		return new(present)
	}
	f := &t.Schema[table].Fields[t.Schema[table].Index(p.Field)]
	return new(t.value(p, f, f.Get(t.Row(table, n))))
}

func (t *tables) value(p state.Path, f *state.Field, raw int64) Value {
	v := Value{Text: f.Text(raw), Raw: strconv.FormatInt(raw, 10), Number: new(float64(raw))}
	switch f.Format {
	case state.Float, state.Unsigned, state.Fixed, state.Angle:
		v = valueOf(f.Value(raw))
	case state.Ref:
		if raw != 0 {
			v.Link = v.Text
		}
	}
	if t.words.labeller != nil {
		v.Text += words.Aside(words.OneLine(t.words.labeller.Explain(t.Snapshot, p, raw)))
	}
	if g := t.words.game; g != nil && v.Link == "" {
		v.Note, v.Link = g.Note(t.Snapshot, p, raw), g.Link(t.Snapshot, p)
	}
	return v
}

// Search takes a number for an id, and leaves out child rows unless their table is named.
func (t *tables) Search(text string) (found []Entry) {
	isID := strings.Trim(text, "0123456789") == ""
	for i, table := range t.Schema {
		if table.Owner != "" && !strings.HasPrefix(text, strings.ToLower(table.Name)) {
			continue
		}
		for n := 0; n < t.Len(i) && len(found) < maxEntries; n++ {
			row := t.path(i, n)
			if isID && row.ID.String() != text {
				continue
			}
			if entry := t.entry(row); isID || entry.has(text) || t.isOfType(row, text) {
				found = append(found, entry)
			}
		}
	}
	return found
}

func (e Entry) has(text string) bool {
	return strings.Contains(strings.ToLower(e.Path), text) || strings.Contains(strings.ToLower(e.Label), text)
}

// isOfType goes by the name that the game's files use, since a label has the one that players see.
func (t *tables) isOfType(row state.Path, text string) bool {
	return t.words.game != nil && row.Table == "unit" &&
		strings.Contains(t.words.game.TypeName(t.Snapshot, row.ID.Root()), text)
}

func (t *tables) Spots() (spots []game.Spot) {
	if t.words.game != nil && t.words.position == (report.Position{}) {
		return t.words.game.Spots(t.Snapshot)
	}
	for _, table := range t.words.placed {
		for n := range t.Len(table.Index) {
			spots = append(spots, game.Spot{Spot: table.Spot(t.Row(table.Index, n))})
		}
	}
	return spots
}

func (t *tables) Units(keys []Key) []Key {
	placed := t.words.placed
	for _, table := range placed[:min(len(placed), 1)] {
		for n := range t.Len(table.Index) {
			row := table.Path(t.Row(table.Index, n))
			keys = append(keys, Key{row.Table, row.ID, true})
		}
	}
	return keys
}
