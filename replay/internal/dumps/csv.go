package dumps

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay/internal/shown"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// csvDump has a row for each entity and tick or, with no column of ids, for each tick.
type csvDump struct {
	traits
	separator rune
	names     []string // of the columns; "" for one that must be empty
	tick, id  int      // their columns; id may be -1

	decimalCommas bool

	buffer *bufio.Reader
	arena
	cells []tree.Node
}

// maxTitleLines is how many may stand above a header, or above the first hash of a log.
const maxTitleLines = 20

func recogniseCSV(head string, _ bool, keys Keys) (format, error) {
	c := cursor{text: head, line: 1, final: true}
	var leftOut []string
	for c.line <= maxTitleLines && c.at < len(head) {
		line, _ := c.nextLine() // there is one
		for _, separator := range ",;\t" {
			d := &csvDump{separator: separator, buffer: bufio.NewReader(nil)}
			if d.takeHeader(line, keys) {
				d.start, d.leftOut = c.at, leftOut
				d.decimalCommas = separator == ';' && decimalComma.MatchString(head)
				return d, d.checkHeader(c.line - 1)
			}
		}
		if strings.Trim(line, " \t,;\"") != "" && !strings.HasPrefix(line, "sep=") {
			leftOut = []string{"the lines above the header"}
		}
	}
	return nil, nil
}

func (d *csvDump) reader(text string) *csv.Reader {
	d.buffer.Reset(strings.NewReader(text))
	r := csv.NewReader(d.buffer)
	r.Comma, r.FieldsPerRecord = d.separator, -1
	r.ReuseRecord = true
	r.TrimLeadingSpace = d.separator != '\t'
	return r
}

// takeHeader reports whether a line is one, and not that of a hash log.
func (d *csvDump) takeHeader(line string, keys Keys) bool {
	names, _ := d.reader(line).Read()
	for i := range names {
		names[i] = strings.TrimSpace(names[i])
	}
	d.tick, d.id = columnOf(names, keys.tickWords()), columnOf(names, keys.idWords())
	named := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" })
	isData := slices.ContainsFunc(named, func(name string) bool { return name[0]-'0' <= 9 && d.id < 0 })
	if d.tick < 0 || len(named) < 2 || isData || len(named) == 2 && IsHashName(named[1]) && d.tick == 0 {
		return false
	}
	for _, name := range names {
		d.names = append(d.names, dotted(name))
	}
	d.traits = traits{tickKey: names[d.tick], byLine: true, rowLines: d.id >= 0}
	return true
}

func columnOf(names, words []string) int {
	for _, word := range words {
		if i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, word) }); i >= 0 {
			return i
		}
	}
	return -1
}

// dotted is [tree.Name] for a name that may be a path already, as pos.x or ammo[2] is.
func dotted(name string) string {
	for rest := name; rest != ""; {
		parent, last := tree.Cut(rest)
		spelt := tree.Name(last.Key)
		if last.Row {
			spelt = tree.Key(last.Key)
		}
		if spelt != last.Key || tree.Join(parent, last) != rest || last.Row && parent == "" {
			return tree.Name(name)
		}
		rest = parent
	}
	return name
}

// spellAs takes over the names of another file's columns, where only their letter case differs.
func (d *csvDump) spellAs(other *csvDump) {
	for i, name := range d.names {
		j := columnOf(other.names, []string{name})
		if j >= 0 && !slices.Contains(other.names, name) && !slices.Contains(d.names, other.names[j]) {
			d.names[i] = other.names[j]
		}
	}
}

func (d *csvDump) checkHeader(line int) error {
	seen := map[string]bool{}
	for _, name := range d.names {
		if name != "" && seen[name] {
			return errorAt(line, "two columns are named %.80s", name)
		}
		seen[name] = true
	}
	return nil
}

func (d *csvDump) read(c *cursor) (r record, err error) {
	d.reset()
	text := c.text[c.at:]
	if !c.final {
		text = text[:strings.LastIndexByte(text, '\n')+1]
	}
	rows := csvRows{d, d.reader(text), c, text}
	var kept []tree.Node
	var end int
	for {
		row, tick, err := rows.next()
		if len(kept) > 0 && (errors.Is(err, io.EOF) || tick != nil && *tick != r.tick) {
			break
		}
		if err != nil {
			return r, err
		}
		if d.id < 0 && len(kept) > 0 {
			return r, errorAt(row.Line, "tick %d has a second row, and there is no column id; --id-key names another",
				r.tick)
		}
		r.tick, end = *tick, int(rows.InputOffset())
		kept = append(kept, row)
	}
	c.at += end
	c.line += strings.Count(text[:end], "\n")
	if d.id < 0 {
		r.root = kept[0]
		return r, nil
	}
	err = r.takeRows(kept)
	return r, err
}

// csvRows reads the whole lines from a cursor on.
type csvRows struct {
	*csvDump
	*csv.Reader
	from *cursor
	text string
}

// next passes over empty rows. It may give a row's tick beside an error in the rest of it.
func (rows csvRows) next() (row tree.Node, tick *uint32, err error) {
	cells, err := rows.Read()
	for err == nil && !slices.ContainsFunc(cells, hasText) {
		cells, err = rows.Read()
	}
	endsText := int(rows.InputOffset()) == len(rows.text)
	bad, isBad := errors.AsType[*csv.ParseError](err)
	switch {
	case err != nil && endsText && !rows.from.final:
		return row, nil, errShort
	case isBad && endsText && errors.Is(err, csv.ErrQuote) && !strings.HasSuffix(rows.text, "\n"):
		return row, nil, lineError{rows.from.line + bad.Line - 1, errCutOff}
	case isBad:
		return row, nil, lineError{rows.from.line + bad.StartLine - 1, bad.Err}
	case err != nil:
		return row, nil, err
	}
	line, _ := rows.FieldPos(0)
	row.Line = rows.from.line + line - 1
	isShort := len(cells) < len(rows.names) && slices.ContainsFunc(rows.names[len(cells):], hasText)
	isCut := isShort && endsText && !strings.HasSuffix(rows.text, "\n")
	if rows.tick < len(cells) && (!isCut || rows.tick < len(cells)-1) {
		n, ok := tickOf(rows.value(cells[rows.tick]))
		if !ok {
			return row, nil, errBadTick(row.Line, fmt.Sprintf("%q", cells[rows.tick]))
		}
		tick = &n
	}
	switch {
	case isCut:
		return row, tick, lineError{row.Line, errCutOff}
	case isShort || len(cells) > len(rows.names) && slices.ContainsFunc(cells[len(rows.names):], hasText):
		return row, tick, errorAt(row.Line, "the row is ragged: it has %d cells, and the header %d",
			len(cells), len(rows.names))
	}
	err = rows.fill(&row, cells[:min(len(cells), len(rows.names))])
	return row, tick, err
}

func hasText(cell string) bool { return strings.TrimSpace(cell) != "" }

var (
	decimalComma  = regexp.MustCompile(`;-?\d+,\d+[;\r\n]`)
	groupedDigits = regexp.MustCompile(`^-?[1-9]\d{0,2}\.\d{3}$`)

	// A number as a spreadsheet shows it: 1,200 or (2.75).
	formatted = regexp.MustCompile(`^[-−+(]?\pN[\pN.,．'\pZ]*[-)%]?$`)
)

// value takes a decimal comma where semicolons part the cells. Beside those, 1.200 stays text.
func (d *csvDump) value(cell string) tree.Value {
	cell = strings.TrimSpace(cell)
	switch {
	case d.separator == ';' && strings.Contains(cell, ","):
		if v, ok := number(strings.Replace(cell, ",", ".", 1)); ok {
			return v
		}
	case d.decimalCommas && groupedDigits.MatchString(cell):
		return tree.Value{Kind: tree.String, Text: cell}
	}
	return scalar(cell)
}

// CheckCell returns an error if a value of a CSV file is text that may well stand for the
// number which another file has in its place.
func (f *File) CheckCell(own, other *tree.Node) error {
	_, isCSV := f.format.(*csvDump)
	if !isCSV || own == nil || other == nil || own.Value.Kind != tree.String || other.Value.Kind == tree.String ||
		!formatted.MatchString(own.Value.Text) {
		return nil
	}
	return f.failed(errorAt(own.Line, "%.40q is not a plain number, so it cannot be compared with %s; "+
		"save the file without number formats", own.Value.Text, shown.Text(other.Value)))
}

func (d *csvDump) fill(row *tree.Node, cells []string) error {
	d.cells = d.cells[:0]
	for i, cell := range cells {
		switch {
		case i == d.id && !hasText(cell):
			return errorAt(row.Line, "the row has no id")
		case i == d.id:
			v := d.value(cell)
			row.Step = tree.Step{Key: cmp.Or(keyOf(v), tree.Key(cell)), Row: true}
		case i == d.tick, d.names[i] == "" && !hasText(cell):
		default:
			name := d.names[i]
			if name == "" {
				name = fmt.Sprint("column ", i+1)
			}
			d.cells = append(d.cells, tree.Node{Step: tree.Step{Key: name}, Value: d.value(cell), Line: row.Line})
		}
	}
	if d.count >= tree.MaxNodes {
		return errTooMany(row.Line)
	}
	row.Kids = d.keep(d.cells)
	if len(row.Kids) == 0 {
		row.Value.Kind = tree.EmptyObject
	}
	return nil
}
