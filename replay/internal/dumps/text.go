package dumps

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// textDump is lines of "key: value", nested by indentation.
type textDump struct {
	traits
	dialect *dialect
	headed  bool // a line starts each tick; otherwise the file is one state
	outline

	indentedWith byte // a space or a tab, once a line has been
}

func recogniseText(head string, whole bool, keys Keys) (format, error) {
	d := &textDump{dialect: dialectOf(head)}
	d.idWords, d.lenient = keys.idWords(), d.dialect.lenient
	d.json.lister = lister{idWords: d.idWords, lenient: true}
	d.traits = traits{tickKey: d.dialect.tickKey, byLine: true}
	survey := d.survey(head, keys)
	if d.dialect == &plainText && !survey.isDump() {
		return nil, nil
	}
	d.leftOut = survey.leftOut
	d.headed = survey.headings > 0 && !d.dialect.lone &&
		(survey.headings > 1 || survey.linesBefore == 0 || !whole || d.dialect != &plainText)
	if !d.headed {
		return d, nil
	}
	d.start = survey.start
	return d, d.readOpening(head)
}

// survey is what the start of a file looks like.
type survey struct {
	lines, keyed int // that are not blank, and that have a key
	headings     int
	start        int // of the first heading
	linesBefore  int
	leftOut      []string
}

func (s survey) isDump() bool {
	if s.headings > 0 {
		return s.keyed > s.headings && 2*s.keyed >= s.lines
	}
	return s.keyed >= 2 && 5*s.keyed >= 4*s.lines
}

// survey also settles the key of the ticks.
func (d *textDump) survey(head string, keys Keys) (s survey) {
	c := cursor{text: head, final: true}
	for start := 0; ; start = c.at {
		line, err := c.nextLine()
		if err != nil {
			return s
		}
		if name := d.dialect.leavesOut(line); name != "" && !slices.Contains(s.leftOut, name) {
			s.leftOut = append(s.leftOut, name)
		}
		if isRule(line) {
			continue
		}
		for _, word := range keys.tickWords() {
			if _, _, is := heading(line, word); is && d.tickKey == "" {
				d.tickKey = word
			}
		}
		_, _, isHeading := heading(line, d.tickKey)
		if isHeading && s.headings == 0 {
			s.start, s.linesBefore = start, s.lines
		}
		if isHeading {
			s.headings++
		}
		if isHeading || hasKey(line) {
			s.keyed++
		}
		s.lines++
	}
}

// isRule reports whether a line is blank, or only parts others.
func isRule(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || len(line) >= 3 && strings.Trim(line, "-=*") == ""
}

// hasKey tells a line of a dump from one of prose.
func hasKey(line string) bool {
	const mostWords = 5
	line = strings.TrimSpace(line)
	key, _, found := splitLine(line)
	return found && strings.Count(key, " ") < mostWords || strings.HasPrefix(line, "- ") || line == "-"
}

// heading reads a line that starts a tick, such as "frame: 51" or "== Tick 51 ==".
func heading(line, word string) (tick, rest string, ok bool) {
	if word == "" || line == "" || line[0] == ' ' || line[0] == '\t' {
		return "", "", false
	}
	line = strings.TrimLeft(line, "-=#*[ ")
	if len(line) <= len(word) || !strings.EqualFold(line[:len(word)], word) {
		return "", "", false
	}
	number := strings.TrimLeft(line[len(word):], ":=# \t\"")
	digits := leadingDigits(number)
	rest = number[digits:]
	if digits == 0 || len(number) == len(line)-len(word) || rest != "" && !strings.ContainsAny(rest[:1], " \t,;:]\"") {
		return "", "", false
	}
	return number[:digits], strings.Trim(strings.TrimRight(strings.TrimPrefix(rest, `"`), "-=#* "), " \t,;:]"), true
}

// readOpening reads what stands before the first tick.
func (d *textDump) readOpening(head string) error {
	opening, err := d.readLines(&cursor{text: head[:d.start], line: 1, final: true})
	if err != nil {
		return err
	}
	d.opening.Kids = clone(opening.Kids)
	c := cursor{text: head, at: d.start, line: 1 + strings.Count(head[:d.start], "\n"), final: true}
	line := c.line
	first, err := d.read(&c)
	isOwn := func(n tree.Node) bool { return first.root.Kid(n.Step) == nil }
	if err == nil && len(opening.Kids) > 0 && !slices.ContainsFunc(d.opening.Kids, isOwn) {
		return errorAt(line, "the lines above this one seem to be of its tick; each tick must start with its %s",
			d.tickKey)
	}
	return nil
}

func (d *textDump) read(c *cursor) (r record, err error) {
	d.items = d.items[:0]
	if c.final && c.at == len(c.text) {
		return r, io.EOF
	}
	if d.headed {
		r.tick, err = d.readHeading(c)
	}
	if err == nil {
		r.root, err = d.readLines(c)
	}
	if err == nil && !d.headed && memberOf(&r.root, d.tickKey) >= 0 {
		r.tick, err = takeTick(&r.root, d.tickKey)
	}
	for _, name := range d.dialect.once {
		if n := Lift(&r.root, name); n != nil {
			r.once = append(r.once, *n)
		}
	}
	return r, err
}

func (d *textDump) readHeading(c *cursor) (uint32, error) {
	line, err := c.nextLine()
	if err != nil {
		return 0, err
	}
	if c.isMidLine() { // even its number may lack a digit
		return 0, lineError{c.line - 1, errCutOff}
	}
	digits, rest, _ := heading(line, d.tickKey)
	tick, err := strconv.ParseUint(digits, 10, 32)
	if err != nil {
		return 0, errBadTick(c.line-1, digits)
	}
	rest = d.withoutComment(rest)
	if rest != "" {
		d.addLine(0, rest, c.line-1)
		d.items[0].indent = topmost
	}
	return uint32(tick), nil
}

// readLines reads up to the next tick.
func (d *textDump) readLines(c *cursor) (root tree.Node, err error) {
	d.json.reset()
	for {
		before := *c
		line, err := c.nextLine()
		if _, _, isNext := heading(line, d.tickKey); errors.Is(err, io.EOF) || isNext && d.headed {
			*c = before
			return d.build()
		}
		line = d.withoutComment(line)
		switch {
		case err != nil:
			return root, err
		case d.mixesIndents(line):
			return root, errorAt(before.line, "some lines are indented with tabs and some with spaces, "+
				"so their nesting is not clear")
		case len(d.items)+d.json.count >= tree.MaxNodes:
			return root, errTooMany(before.line)
		case isRule(line) || d.dialect.leavesOut(line) != "":
			continue
		}
		d.dialect.add(&d.outline, line, before.line)
		if err := d.takeJSON(c, before, line); err != nil {
			return root, err
		}
	}
}

const comments = "comments"

// withoutComment cuts a line of plain text at a "# " that no quote comes after.
func (d *textDump) withoutComment(line string) string {
	at := strings.Index(line, "# ")
	if d.dialect != &plainText || at < 0 || at > 0 && line[at-1] > ' ' || at > 0 && strings.Contains(line[at:], `"`) {
		return line
	}
	if !slices.Contains(d.leftOut, comments) {
		d.leftOut = append(d.leftOut, comments)
	}
	return line[:at]
}

// mixesIndents reports whether a line of plain text is not indented as the first such line is.
func (d *textDump) mixesIndents(line string) bool {
	if d.dialect != &plainText || line == "" || line[0] != ' ' && line[0] != '\t' || isRule(line) {
		return false
	}
	d.indentedWith = cmp.Or(d.indentedWith, line[0])
	return d.indentedWith != line[0]
}

// takeJSON reads the value of the line just passed as JSON, if it is that. It may go on over
// more lines.
func (d *textDump) takeJSON(c *cursor, before cursor, line string) error {
	last := &d.items[len(d.items)-1].Node
	text := last.Value.Text
	if text == "" || text[0] != '{' && text[0] != '[' || !strings.HasSuffix(strings.TrimRight(line, " \t"), text) {
		return nil
	}
	ahead := before
	ahead.at += strings.LastIndex(line, text)
	d.json.cursor = &ahead
	parsed := tree.Node{Step: last.Step}
	err := d.json.value(&parsed, 0)
	var rest string
	if err == nil {
		rest, err = ahead.nextLine()
	}
	switch {
	case errors.Is(err, errShort), errors.Is(err, errCutOff) && len(text) == 1:
		return err
	case ignoreEnd(err) == nil && strings.TrimSpace(rest) == "":
		*last, *c = parsed, ahead
	}
	return nil
}
