package logs

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// startsJSON matches the start of JSON, but not a line that starts with a tick in brackets.
var startsJSON = regexp.MustCompile(`^\s*(\{\s*("|\}|$)|\[\s*([{\]"]|\[\s*[-\d"{\[]|$))`)

// jsonLog is the format of JSON values, one after another or in a list. A line between them that is not JSON is
// also a record.
type jsonLog struct {
	*traits
	reader  jsonReader
	inList  bool   // the records are the elements of one list
	wrapper string // the text before that list if an object holds it, or ""
	oneLine bool   // each value has a line of its own
}

// detectJSON finds out how the records of a JSON log are arranged.
func (f *File) detectJSON(head string) *jsonLog {
	d := &jsonLog{traits: f.traits, reader: jsonReader{rowKeyer: &f.rowKeyer}}
	c := cursor{text: head, line: 1, final: true}
	first, _ := c.peek() // the head is not blank
	start := c.at
	isWhole := c.skipValue() == nil
	_, err := c.peek()
	switch {
	case f.parts != nil:
	case isWhole && err == nil:
		d.oneLine = hasLinePerValue(head)
	case first == '[' && f.holdsTicks(d, head, start):
		d.inList, d.dataStart = true, int64(start+1)
	case first == '{':
		f.findTickList(d, head, start)
	}
	return d
}

// hasLinePerValue reports whether each value has exactly one line. The line need not be valid JSON.
func hasLinePerValue(head string) bool {
	c := cursor{text: head}
	for r, err := c.nextLine(); err == nil; r, err = c.nextLine() {
		line := cursor{text: strings.TrimSpace(r.text), final: true}
		if line.text == "" {
			continue
		}
		isShared := line.text[0] == '{' && line.skipValue() == nil && strings.Trim(line.text[line.at:], ",") != ""
		if isShared || strings.ContainsAny(line.text[:1], `"}]`) {
			return false
		}
	}
	return c.at > 0
}

// holdsTicks reports whether the list at an offset is a list of ticks, and not a list within one state.
func (f *File) holdsTicks(d *jsonLog, head string, offset int) bool {
	probe, list := *f, *d
	list.inList, list.wrapper = true, head[:offset]
	probe.format = &list
	defer func() { f.outside = nil }()
	f.dataStart = int64(offset + 1)
	records, _ := probe.sample() // the scan reports any error
	f.dataStart = 0
	isTop := strings.TrimSpace(head[:offset]) == ""
	return slices.ContainsFunc(probe.candidates(records), func(c *candidate) bool {
		return isTop || c.rises > c.falls && !d.hasSeveralIDs(records) || len(records) == 1 && c.rank < strongTickWords
	}) || isTop && f.options.TickPattern != nil
}

// findTickList looks for a list of ticks in an object that has no tick itself, as in {"frames":[…]}.
func (f *File) findTickList(d *jsonLog, head string, start int) {
	c := cursor{text: head, at: start, line: 1, final: true}
	for key := range c.members() {
		if rank := f.rankOf(key); rank >= 0 && rank < len(tickWords) && head[c.at] != '[' {
			return
		}
		if head[c.at] == '[' && f.holdsTicks(d, head, c.at) {
			d.inList, d.dataStart, d.wrapper = true, int64(c.at+1), strings.Clone(head[:c.at])
			return
		}
	}
}

func (d *jsonLog) next(c *cursor) (record, error) {
	b, err := c.peek()
	for err == nil && b == ',' {
		c.at++
		b, err = c.peek()
	}
	start, line := c.at, c.line
	switch {
	case errors.Is(err, errCutOff) && !d.inList:
		return record{}, io.EOF
	case err != nil:
		return record{}, err
	case b == ']' && d.inList:
		return record{}, d.close(c)
	case !d.inList && b != '{' && !startsJSON.MatchString(c.text[start:]):
		return c.nextLine()
	case d.oneLine:
		if r, err := c.nextLine(); err != nil || c.text[c.at-1] == '\n' {
			r.text = strings.TrimSuffix(r.text, ",")
			return r, err
		}
		c.at, c.line = start, line // the last line may be cut off
	}
	err = c.skipValue()
	return record{text: c.text[start:c.at], line: line}, err
}

// close handles the end of the list of ticks. It keeps the rest of the wrapper as a record outside the ticks,
// and returns io.EOF.
func (d *jsonLog) close(c *cursor) error {
	if !c.final {
		return errNeedMore
	}
	rest := strings.TrimSpace(c.text[c.at+1:])
	around := cursor{text: d.wrapper + "[]" + rest, final: true}
	if err := around.skipValue(); err != nil {
		return lineError{c.line, errCutOff}
	}
	if around.at < len(around.text) {
		return errorAt(c.line, "%.20q follows the end of the JSON", around.text[around.at:])
	}
	if d.wrapper != "" {
		d.outside = []record{{text: strings.TrimSpace(around.text), line: 1}}
	}
	return io.EOF
}

func (d *jsonLog) tickCandidates(text string, found func(key, value string)) {
	c := cursor{text: text, final: true}
	for key := range c.members() {
		found(key, c.scalarText())
	}
}

// hasSeveralIDs reports whether the records have different ids, so that each is a row and not a whole state.
func (d *jsonLog) hasSeveralIDs(records []record) bool {
	ids := map[string]bool{}
	for _, r := range records {
		c := cursor{text: r.text, final: true}
		for key := range c.members() {
			if isOneOf(key, d.idKeys) {
				ids[c.scalarText()] = true
				break
			}
		}
	}
	return len(ids) > 1
}

func (d *jsonLog) parse(records []record) (tree.Node, error) {
	d.reader.reset()
	var rows []tree.Node
	for _, r := range records {
		d.reader.cursor = jsonCursor(r.text, r.line)
		if r.text[0] != '{' && !d.inList && !startsJSON.MatchString(r.text) {
			rows = append(rows, tree.Node{Value: tree.Value{Kind: tree.String, Text: r.text}, Line: r.line})
			continue
		}
		for _, err := d.reader.peek(); err == nil; _, err = d.reader.peek() {
			var row tree.Node
			if err := d.reader.value(&row, 0); errors.Is(err, errCutOff) {
				return row, errorAt(r.line, "the JSON that starts here is not closed; --skip leaves a line out")
			} else if err != nil {
				return row, err
			}
			if r.namesTick {
				RemoveMember(&row, d.tickKey)
			}
			rows = append(rows, row)
		}
	}
	root := d.stateOf(rows)
	d.unwrap(&root)
	return root, nil
}

// unwrap recognises the output of kbot-replay dump, and moves its tables to the top so that its paths match the
// replay's.
func (d *jsonLog) unwrap(root *tree.Node) {
	if len(root.Children) != 2 {
		return
	}
	hash, tables := root.Child(tree.Step{Key: "hash"}), root.Child(tree.Step{Key: "tables"})
	if hash != nil && tables != nil && len(tables.Children) > 0 && tables.Child(hash.Step) == nil {
		root.Children = slices.Concat(tables.Children, []tree.Node{*hash})
		d.derivedHash = true
	}
}
