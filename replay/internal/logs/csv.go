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

// csvLog is the format with a header, and then one row for each record.
type csvLog struct {
	*traits
	separator rune
	header    string
	keys      []string // the column names as the header has them
	names     []string // the same as a path spells them; "" for a column without a name
	idColumn  int      // or -1

	padded        bool // a space follows each separator
	decimalCommas bool

	buffer *bufio.Reader
	arena
	cells []tree.Node
}

// maxLinesAbove is how far into a log a CSV header is looked for.
const maxLinesAbove = 20

// detectCSV reports whether the log is CSV, and if so sets its format.
func (f *File) detectCSV(head string) bool {
	c := cursor{text: head, line: 1, final: true}
	var above []record
	for r, err := c.nextLine(); err == nil && r.line <= maxLinesAbove; r, err = c.nextLine() {
		const rowsTried = 5
		below := strings.SplitN(head[c.at:], "\n", rowsTried+1)
		below = below[:min(len(below), rowsTried)]
		for _, separator := range ",;\t" {
			d := &csvLog{traits: f.traits, separator: separator, buffer: bufio.NewReader(nil)}
			if !d.parseHeader(r.text) || !d.isHeader(f, below, r.line == 1) {
				continue
			}
			if f.parts == nil {
				d.dataStart, d.outside = int64(c.at), above
			}
			d.lineBased, d.idsAreKeys, d.headerDigest = true, true, hashText(r.text)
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

// split returns the cells of a row, or nil if it is not valid CSV.
func (d *csvLog) split(row string) []string {
	d.buffer.Reset(strings.NewReader(row))
	r := csv.NewReader(d.buffer)
	r.Comma, r.TrimLeadingSpace = d.separator, d.padded
	cells, err := r.Read()
	if err != nil || int(r.InputOffset()) < len(row) {
		return nil
	}
	return cells
}

// parseHeader takes a line as the header, and reports whether it has at least two different names.
func (d *csvLog) parseHeader(line string) bool {
	d.header, d.padded = line, d.separator != '\t' && strings.Contains(line, string(d.separator)+" ")
	seen := map[string]bool{}
	for _, key := range d.split(line) {
		key = strings.TrimSpace(key)
		if seen[key] {
			key = "" // a repeated column is named by its position
		}
		seen[key] = true
		d.keys, d.names = append(d.keys, key), append(d.names, pathName(key))
	}
	delete(seen, "")
	d.idColumn = columnOf(d.keys, d.idKeys)
	return len(seen) >= 2
}

var columnName = regexp.MustCompile(`^([\pL_#][^ :=]*( [^ :=]+){0,3})?$`)

// isHeader reports whether the parsed line is really a header, and not prose or a line of a hash log. It is
// given a few of the lines below.
func (d *csvLog) isHeader(f *File, below []string, isFirst bool) bool {
	isNumber := func(key string) bool { return key != "" && isDigit(key[0]) }
	isData := slices.ContainsFunc(d.keys, isNumber) && d.idColumn < 0
	tick := slices.IndexFunc(d.keys, func(key string) bool {
		return isOneOf(key, tickWords) || f.options.TickKey != "" && strings.EqualFold(key, f.options.TickKey)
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

// columnOf returns the index of the first of some words that is among the names, in any letter case, or -1.
func columnOf(names, words []string) int {
	for _, word := range words {
		if i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, word) }); i >= 0 {
			return i
		}
	}
	return -1
}

// pathName is like [tree.Name], but leaves a name alone if it is already a path, such as pos.x or ammo[2].
func pathName(name string) string {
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

// matchColumnCase adopts another log's column names where they differ only in letter case.
func (d *csvLog) matchColumnCase(other *csvLog) {
	for i, name := range d.names {
		j := columnOf(other.names, []string{name})
		if j >= 0 && !slices.Contains(other.names, name) && !slices.Contains(d.names, other.names[j]) {
			d.names[i] = other.names[j]
		}
	}
}

// next reads a row, which may span lines within quotes. It returns an empty row or a repeated header as a blank record.
func (d *csvLog) next(c *cursor) (record, error) {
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

func (d *csvLog) tickCandidates(row string, found func(key, value string)) {
	cells := d.split(row)
	for i, cell := range cells[:min(len(cells), len(d.keys))] {
		found(d.keys[i], strings.TrimSpace(cell))
	}
}

func (d *csvLog) parse(records []record) (tree.Node, error) {
	d.reset()
	rows := make([]tree.Node, len(records))
	for i, r := range records {
		d.parseRow(&rows[i], r)
		if d.count >= tree.MaxNodes {
			return tree.Node{}, errTooMany(r.line)
		}
	}
	root := d.stateOf(rows)
	d.foundIDKey = d.foundIDKey || d.idColumn >= 0 && strings.EqualFold(d.keys[d.idColumn], d.idKeys[0])
	isOtherKey := func(row tree.Node) bool { return !row.Row || row.Key != idOf(&row, d.idKeys) }
	if !slices.ContainsFunc(rows, isOtherKey) { // every row is keyed by its id, so drop the id column
		for i := range rows {
			RemoveMember(&rows[i], d.names[d.idColumn])
			if len(rows[i].Children) == 0 {
				rows[i].Children, rows[i].Value.Kind = nil, tree.EmptyObject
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

// value parses a cell. If semicolons separate the cells it accepts a decimal comma, and in a log that uses
// those, 1.200 stays text.
func (d *csvLog) value(cell string) tree.Value {
	if trimmed := strings.TrimSpace(cell); trimmed != cell && parseScalar(trimmed).Kind != tree.String {
		cell = trimmed
	}
	switch {
	case d.separator == ';' && strings.Contains(cell, ","):
		if v, ok := parseNumber(strings.Replace(cell, ",", ".", 1)); ok {
			return v
		}
	case d.decimalCommas && groupedDigits.MatchString(cell):
		return tree.Value{Kind: tree.String, Text: cell}
	}
	return parseScalar(cell)
}

// CheckCell returns an error if a CSV cell is a formatted number, such as 1,200, where the other log has a plain one.
func (f *File) CheckCell(own, other *tree.Node) error {
	_, isCSV := f.format.(*csvLog)
	if !isCSV || own == nil || other == nil || own.Value.Kind != tree.String || other.Value.Kind == tree.String ||
		!formatted.MatchString(own.Value.Text) {
		return nil
	}
	return f.wrapErr(errorAt(own.Line, "%.40q is not a plain number, so it cannot be compared with %s; "+
		"save the file without number formats", own.Value.Text, values.Text(other.Value)))
}

// parseRow parses a record into a row. A line that lacks some of the columns is kept as text.
func (d *csvLog) parseRow(row *tree.Node, r record) {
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
	row.Children = d.keep(d.cells)
	if len(row.Children) == 0 {
		row.Value.Kind = tree.EmptyObject
	}
}
