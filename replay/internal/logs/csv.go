package logs

import (
	"bufio"
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay/internal/values"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// csvDump has a header, and then a row for each record.
type csvDump struct {
	*traits
	separator rune
	header    string
	keys      []string // of the columns, as they are written
	names     []string // the same, as a path spells them; "" for one that must be empty
	id        int      // its column, or -1

	padded        bool // a space follows each separator
	decimalCommas bool

	buffer *bufio.Reader
	arena
	cells []tree.Node
}

// maxLinesAbove is how many may stand above a header.
const maxLinesAbove = 20

// recogniseCSV reports whether the file is CSV, and then sets its format.
func (f *File) recogniseCSV(head string) bool {
	c := cursor{text: head, line: 1, final: true}
	var above []record
	for r, err := c.nextLine(); err == nil && r.line <= maxLinesAbove; r, err = c.nextLine() {
		const rowsTried = 5
		below := strings.SplitN(head[c.at:], "\n", rowsTried+1)
		below = below[:min(len(below), rowsTried)]
		for _, separator := range ",;\t" {
			d := &csvDump{traits: f.traits, separator: separator, buffer: bufio.NewReader(nil)}
			if !d.takeHeader(r.text) || !d.isHeader(f, below, r.line == 1) {
				continue
			}
			if f.parts == nil {
				d.start, d.outside = int64(c.at), above
			}
			d.byLine, d.idsAreKeys, d.seed = true, true, hashText(r.text)
			d.decimalCommas = separator == ';' && decimalComma.MatchString(head)
			f.format = d
			return true
		}
		if strings.Trim(r.text, " \t,;\"") != "" && !strings.HasPrefix(r.text, "sep=") {
			above = append(above, r)
		}
	}
	return false
}

// split returns the cells of a row, which are good until the next call, or nil if it is not CSV.
func (d *csvDump) split(row string) []string {
	d.buffer.Reset(strings.NewReader(row))
	r := csv.NewReader(d.buffer)
	r.Comma, r.TrimLeadingSpace = d.separator, d.padded
	cells, err := r.Read()
	if err != nil || int(r.InputOffset()) < len(row) {
		return nil
	}
	return cells
}

// takeHeader reports whether a line has several names, each of which comes once.
func (d *csvDump) takeHeader(line string) bool {
	d.header, d.padded = line, d.separator != '\t' && strings.Contains(line, string(d.separator)+" ")
	seen := map[string]bool{}
	for _, key := range d.split(line) {
		key = strings.TrimSpace(key)
		if seen[key] {
			key = "" // it goes by its position
		}
		seen[key] = true
		d.keys, d.names = append(d.keys, key), append(d.names, dotted(key))
	}
	delete(seen, "")
	d.id = columnOf(d.keys, d.idWords)
	return len(seen) >= 2
}

var columnName = regexp.MustCompile(`^([\pL_#][^ :=]*( [^ :=]+){0,3})?$`)

// isHeader tells a header from a line of text or of a hash log, given some lines below it.
func (d *csvDump) isHeader(f *File, below []string, isFirst bool) bool {
	isData := slices.ContainsFunc(d.keys, func(key string) bool { return key != "" && key[0]-'0' <= 9 }) && d.id < 0
	tick := slices.IndexFunc(d.keys, func(key string) bool {
		return isOneOf(key, tickWords) || f.options.Tick != "" && strings.EqualFold(key, f.options.Tick)
	})
	isText := slices.ContainsFunc(d.keys, func(key string) bool { return strings.Contains(key, ": ") })
	if isData || isText || tick == 0 && len(d.keys) == 2 && IsHashName(d.keys[1]) {
		return false
	}
	if tick >= 0 {
		isRow := func(line string) bool { return len(d.split(line)) > max(tick, 1) }
		return slices.ContainsFunc(below, isRow) || !slices.ContainsFunc(below, hasText)
	}
	hasProse := slices.ContainsFunc(d.keys, func(key string) bool { return !columnName.MatchString(key) })
	return isFirst && !hasProse && len(d.split(below[0])) == len(d.keys) && strings.ContainsAny(below[0], "0123456789")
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

// next passes over empty rows, and over the header where that comes again.
func (d *csvDump) next(c *cursor) (record, error) {
	start := c.at
	r, err := c.nextLine()
	opensQuote := strings.HasPrefix(r.text, `"`) || strings.Contains(r.text, string(d.separator)+`"`)
	for quotes := strings.Count(r.text, `"`); err == nil && opensQuote && quotes%2 == 1; {
		var more record
		more, err = c.nextLine()
		if errors.Is(err, io.EOF) {
			return r, lineError{r.line, errCutOff}
		}
		quotes += strings.Count(more.text, `"`)
		r.text = strings.TrimRight(c.text[start:c.at], "\r\n")
	}
	if r.text == d.header || strings.TrimLeft(r.text, string(d.separator)) == "" {
		r.text = ""
	}
	return r, err
}

func (d *csvDump) tickKeys(row string, found func(key, value string)) {
	cells := d.split(row)
	for i, cell := range cells[:min(len(cells), len(d.keys))] {
		found(d.keys[i], strings.TrimSpace(cell))
	}
}

func (d *csvDump) tickText(row string) string {
	column := slices.Index(d.keys, d.tickKey)
	for cell := range strings.SplitSeq(row, string(d.separator)) {
		if strings.Contains(cell, `"`) {
			break
		}
		column--
		if column == -1 {
			return strings.TrimSpace(cell)
		}
	}
	if cells, column := d.split(row), slices.Index(d.keys, d.tickKey); column >= 0 && column < len(cells) {
		return strings.TrimSpace(cells[column])
	}
	return ""
}

func (d *csvDump) parse(records []record) (tree.Node, error) {
	d.reset()
	rows := make([]tree.Node, len(records))
	for i, r := range records {
		d.fill(&rows[i], r)
		if d.count >= tree.MaxNodes {
			return tree.Node{}, errTooMany(r.line)
		}
	}
	root := d.stateOf(rows)
	d.metIDKey = d.metIDKey || d.id >= 0 && strings.EqualFold(d.keys[d.id], d.idWords[0])
	isOtherKey := func(row tree.Node) bool { return !row.Row || row.Key != idOf(&row, d.idWords) }
	if !slices.ContainsFunc(rows, isOtherKey) { // the keys tell the ids
		for i := range rows {
			Lift(&rows[i], d.names[d.id])
			if len(rows[i].Kids) == 0 {
				rows[i].Kids, rows[i].Value.Kind = nil, tree.EmptyObject
			}
		}
	}
	return root, nil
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
	if trimmed := strings.TrimSpace(cell); trimmed != cell && scalar(trimmed).Kind != tree.String {
		cell = trimmed
	}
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
		"save the file without number formats", own.Value.Text, values.Text(other.Value)))
}

// fill takes a line that lacks some of the columns as text.
func (d *csvDump) fill(row *tree.Node, r record) {
	row.Line = r.line
	cells := d.split(r.text)
	if len(cells) < len(d.names) && slices.ContainsFunc(d.keys[len(cells):], hasText) {
		row.Value = tree.Value{Kind: tree.String, Text: r.text}
		return
	}
	d.cells = d.cells[:0]
	for i, cell := range cells {
		isNamed := i < len(d.names) && d.keys[i] != ""
		if !isNamed && cell == "" || isNamed && r.namesTick && d.keys[i] == d.tickKey {
			continue
		}
		name := "column " + strconv.Itoa(i+1)
		if isNamed {
			name = d.names[i]
		}
		d.cells = append(d.cells, tree.Node{Step: tree.Step{Key: name}, Value: d.value(cell), Line: r.line})
	}
	row.Kids = d.keep(d.cells)
	if len(row.Kids) == 0 {
		row.Value.Kind = tree.EmptyObject
	}
}
