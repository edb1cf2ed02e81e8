package dumps

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay/internal/shown"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// startsJSON tells a list from a log whose lines start with a tick in brackets.
var startsJSON = regexp.MustCompile(`^(\{|\[\s*([{\[\]"]|$))`)

// jsonDump is JSON lines, a list of ticks, or one state.
type jsonDump struct {
	traits
	reader jsonReader
	inList bool // that has not been closed yet
	hasIDs bool // its first record has one
}

// sampledRecords is how many are looked at to tell whether each is a row.
const sampledRecords = 64

func recogniseJSON(data *io.SectionReader, start int, keys Keys) (format, error) {
	d := &jsonDump{reader: newJSONReader(keys)}
	first := make([]byte, 1)
	if _, err := data.ReadAt(first, int64(start)); err != nil {
		return nil, err
	}
	d.start = start
	if first[0] == '[' {
		d.start++
		d.inList = true
	}
	sample := *d
	records, err := newStream(data, d.start)
	if err != nil {
		return nil, err
	}
	err = d.findTicks(records, &sample, keys)
	switch {
	case err != nil:
		return nil, err
	case d.tickKey == "": // one state
		d.start, d.opening = start, tree.Node{}
		d.inList = false
	}
	return d, nil
}

// findTicks looks at the first records. One may come before the first tick.
func (d *jsonDump) findTicks(records *stream, sample *jsonDump, keys Keys) error {
	r, at, err := records.next(sample.readValue)
	if err != nil {
		return ignoreEnd(err)
	}
	d.tickKey = tickKeyOf(&r.root, keys)
	if d.tickKey == "" {
		d.opening.Kids = clone(r.root.Kids)
		r, at, err = records.next(sample.readValue)
		if err != nil {
			return ignoreEnd(err)
		}
		d.start, d.tickKey = int(at.offset), tickKeyOf(&r.root, keys)
	}
	if d.tickKey == "" && !d.inList {
		return errorAt(r.root.Line, "it holds several objects, and they have no key %s; --tick-key names another",
			strings.Join(keys.tickWords(), ", "))
	}
	id := idOf(&r.root, d.reader.idWords)
	d.hasIDs = id != "" && d.tickKey != ""
	for i := 0; d.hasIDs && err == nil && i < sampledRecords && at.offset < headSize; i++ {
		d.rowLines = d.rowLines || idOf(&r.root, d.reader.idWords) != id
		r, at, err = records.next(sample.readValue)
	}
	return nil // whatever is wrong with those is found again
}

func ignoreEnd(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func tickKeyOf(root *tree.Node, keys Keys) string {
	for _, word := range keys.tickWords() {
		if n := tickNode(root, word); n != nil && n.Value.Kind != tree.None {
			if _, isNumber := tickOf(n.Value); isNumber || n.Value.Kind != tree.String {
				return word
			}
		}
	}
	return ""
}

// tickNode returns a member, or the node at a path.
func tickNode(root *tree.Node, key string) *tree.Node {
	if i := memberOf(root, key); i >= 0 {
		return &root.Kids[i]
	}
	return root.Find(key)
}

// takeTick reads the tick of a state, and takes it out.
func takeTick(root *tree.Node, key string) (uint32, error) {
	n := tickNode(root, key)
	if n == nil {
		return 0, errorAt(root.Line, "it has no key %q, as the ticks before it do", key)
	}
	tick, ok := tickOf(n.Value)
	if !ok {
		return 0, errBadTick(n.Line, shown.Text(n.Value))
	}
	Lift(root, key)
	return tick, nil
}

// readValue reads the next value at the top of the file, or of its list.
func (d *jsonDump) readValue(c *cursor) (r record, err error) {
	d.reader.reset()
	err = d.nextValue(c, &r.root)
	return r, err
}

func (d *jsonDump) nextValue(c *cursor, n *tree.Node) error {
	d.reader.cursor = c
	for open := d.inList; ; c.at++ {
		b, err := d.reader.peek()
		switch {
		case errors.Is(err, errCutOff) && !open:
			return io.EOF
		case err != nil:
			return err
		case b == ']' && open:
			open = false
		case b == ',':
		case b == '{' || b == '[' || open:
			return d.reader.value(n, 0)
		default:
			return d.reader.unexpected("an object")
		}
	}
}

func (d *jsonDump) read(c *cursor) (record, error) {
	d.reader.reset()
	var r record
	err := d.nextTick(c, &r)
	switch {
	case err != nil:
	case d.rowLines:
		err = d.gatherRows(c, &r)
	case len(r.root.Kids) == 2:
		d.unwrap(&r.root)
	}
	return r, err
}

func (d *jsonDump) nextTick(c *cursor, r *record) (err error) {
	if err := d.nextValue(c, &r.root); err != nil || d.tickKey == "" {
		return err
	}
	r.tick, err = takeTick(&r.root, d.tickKey)
	return err
}

// unwrap gives the output of our own dump the paths of its replay.
func (d *jsonDump) unwrap(root *tree.Node) {
	hash, tables := root.Kid(tree.Step{Key: "hash"}), root.Kid(tree.Step{Key: "tables"})
	if hash != nil && tables != nil && len(tables.Kids) > 0 && tables.Kid(hash.Step) == nil {
		root.Kids = slices.Concat(tables.Kids, []tree.Node{*hash})
		d.derived = true
	}
}

// gatherRows makes a record the first row of a list, which the next of its tick follow.
func (d *jsonDump) gatherRows(c *cursor, r *record) error {
	rows := []tree.Node{r.root}
	for {
		ahead := *c
		var next record
		err := d.nextTick(&ahead, &next)
		endsText := ahead.final && strings.TrimLeft(c.text[c.at:], " \t\r\n") == ""
		if errors.Is(err, io.EOF) || err == nil && next.tick != r.tick || endsText {
			break
		}
		if err != nil {
			return err
		}
		rows, *c = append(rows, next.root), ahead
	}
	for i := range rows {
		rows[i].Step = tree.Step{Key: idOf(&rows[i], d.reader.idWords), Row: true}
		if rows[i].Key == "" {
			return errorAt(rows[i].Line, "it has no id, as the lines before it do")
		}
	}
	return r.takeRows(rows)
}
