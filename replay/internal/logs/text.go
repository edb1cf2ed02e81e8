package logs

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// textLog is the format with one record on each line.
type textLog struct {
	*traits
	hashLog
	outline outline
	json    jsonReader

	margin        int         // the indent of the outermost lines
	oneState      bool        // the whole log looks like one state
	prefixed      bool        // the lines start with a wall clock or a log level
	prefix        string      // the last such prefix
	leftOut       []string    // the names of the dialect's ignored lines that the log has
	firstTickOnly []tree.Node // the members of the last parsed tick that belong to the opening
}

func newTextLog(t *traits, head string) *textLog {
	t.dialect, t.lineBased = dialectOf(head), true
	log := &textLog{traits: t, margin: leafIndent, json: jsonReader{rowKeyer: &t.rowKeyer}}
	log.outline = outline{rowKeyer: &t.rowKeyer, freeText: log.dialect.add == nil}
	isTimed := gameClock.MatchString(head)
	for line := range strings.Lines(head) {
		prefix := ""
		if !isTimed {
			prefix = linePrefix.FindString(line)
		}
		log.prefixed = log.prefixed || prefix != ""
		if indent, content := indentOf(line[len(prefix):]); !isBlank(content) {
			log.margin = min(log.margin, indent)
		}
	}
	return log
}

const (
	date        = `\d{4}[-/.]\d\d[-/.]\d\d[T _]|\d\d[-/.]\d\d(?:[-/.]\d{2,4})? |[A-Z][a-z]{2} [ \d]\d `
	timeOfDay   = `[012]?\d:[0-5]\d:[0-5]\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d| [AP]M)?`
	wallClock   = `(?:(?:` + date + `)?` + timeOfDay + `)`
	stamp       = `\[(?:t=)?` + wallClock + `\]:? ?|` + wallClock + `:?(?: - | \| |[ \t|])|` + unrealClock
	unrealClock = `\[\d{4}\.\d\d\.\d\d-[\d.:]{12}\]`
	logLevel    = `(?:(?:INFO|DEBUG|TRACE|VERBOSE):?[ \t|]+|\[(?i:info|debug|trace|verbose|log) *\]:? *)`
)

// linePrefix matches a wall clock and a routine log level at the start of a line. It leaves WARNING and ERROR in place.
var linePrefix = regexp.MustCompile(`^` + logLevel + `?(?:` + stamp + `)?(?: *` + logLevel + `)?`)

// gameClock matches the start of a log whose times count from zero. Those may be game times, so they are compared.
var gameClock = regexp.MustCompile(`^0?0:0\d:\d\d`)

func (*textLog) next(c *cursor) (record, error) { return c.nextLine() }

// clean removes a line's prefix, and reports whether the line is to be compared.
func (log *textLog) clean(r *record) (keep bool) {
	if log.prefixed {
		if !log.hasLastPrefix(r.text) {
			log.prefix = strings.Clone(linePrefix.FindString(r.text))
		}
		r.text = r.text[len(log.prefix):]
	}
	start := matchingPrefix(r.text, log.dialect.leftOut)
	if start == "" {
		return true
	}
	if name := `"` + strings.TrimRight(start, ":.") + `"`; !slices.Contains(log.leftOut, name) {
		log.leftOut = append(log.leftOut, name)
	}
	return false
}

// hasLastPrefix reports whether a line has the same prefix as the line before, apart from digits. That saves
// running the regexp on most lines.
func (log *textLog) hasLastPrefix(line string) bool {
	if log.prefix == "" || len(line) <= len(log.prefix) || strings.IndexByte(" \t|-[IDTV", line[len(log.prefix)]) >= 0 {
		return false
	}
	for i := range len(log.prefix) {
		if a, b := line[i], log.prefix[i]; a != b && (!isDigit(a) || !isDigit(b)) {
			return false
		}
	}
	return true
}

// isOutermost reports whether a line is not indented under another.
func (log *textLog) isOutermost(line string) bool { return depthOf(line) <= log.margin }

// startsState reports whether a line starts the next state, in a log without ticks.
func (log *textLog) startsState(line string) bool { return !log.oneState && log.isOutermost(line) }

// inspectSample decides from the first lines whether the log is a hash log, and whether it is one state. It is
// one state if its outermost lines all have different keys.
func (log *textLog) inspectSample(records []record) {
	log.detectHashLog(records)
	keys := map[string]bool{}
	for _, r := range records {
		if _, content := indentOf(r.text); log.isOutermost(r.text) && !strings.HasPrefix(content, "- ") {
			key, _, keyed := splitLine(content)
			if !keyed || keys[key] || !columnName.MatchString(key) {
				log.oneState = log.dialect.singleState
				return
			}
			keys[key] = true
		}
	}
	log.oneState = len(records) < maxSampled || log.dialect.singleState
}

func (log *textLog) tickCandidates(line string, found func(key, value string)) {
	if tick, _, isHash := splitHashLine(line); isHash {
		found(leadingNumber, tick)
	}
	if !log.isOutermost(line) {
		return
	}
	keys := slices.Clone(log.dialect.tickKeys)
	if keys == nil {
		keys = strings.FieldsFunc(line, func(r rune) bool { return r < 0x80 && !wordChars[r] })
	}
	for i, key := range keys {
		if _, number, _ := findNumber(line, key); number != "" && !isDigit(key[0]) && !slices.Contains(keys[:i], key) {
			found(key, number)
		}
		if i == maxKeysInLine {
			return
		}
	}
}

// maxKeysInLine is how many words of a line are tried as the tick key.
const maxKeysInLine = 64

func (log *textLog) parse(records []record) (root tree.Node, err error) {
	o := &log.outline
	o.items = o.items[:0]
	log.json.reset()
	for i := 0; i < len(records); i++ {
		r, first := records[i], len(o.items)
		if r.namesTick {
			r.text = log.withoutTick(r.text)
		}
		if r.text == "" || log.dialect.singleState && log.namesOtherTick(r.text) {
			continue
		}
		log.add(r)
		i += log.parseInlineJSON(records[i+1:])
		if len(records) == 1 && !log.multiRecord || r.namesTick && (i == 0 && !log.multiRecord || !o.freeText) {
			o.moveToTop(first)
		}
		if len(o.items)+log.json.count >= tree.MaxNodes {
			return root, errTooMany(r.line)
		}
	}
	root, err = o.build()
	log.removeNonState(&root)
	if !log.isHashLog {
		order := tree.Node{Step: tree.Step{Key: LineOrder}, Value: tree.Unsigned(mix(hashOrder(&root) + o.order()))}
		root.Children = append(root.Children, order)
	}
	return root, err
}

// namesOtherTick reports whether a line starts with a tick key that the dialect ranks below the one in use.
func (log *textLog) namesOtherTick(line string) bool {
	keys := log.dialect.tickKeys
	return slices.ContainsFunc(keys[slices.Index(keys, log.tickKey)+1:], func(key string) bool {
		return log.tickKey != "" && strings.HasPrefix(line, key)
	})
}

// add adds the items of one line to the outline.
func (log *textLog) add(r record) {
	switch hash, isHash := log.hashOf(r); {
	case isHash:
		log.outline.items = append(log.outline.items, item{Node: hash})
	case log.dialect.add != nil:
		log.dialect.add(&log.outline, r.text, r.line)
	default:
		addPlain(&log.outline, r.text, r.line)
	}
}

// removeNonState removes from a tick the members that belong to the opening, and the rows that are local to one
// machine.
func (log *textLog) removeNonState(root *tree.Node) {
	log.firstTickOnly = nil
	for _, name := range log.dialect.firstTickOnly {
		if n := RemoveMember(root, name); n != nil {
			log.firstTickOnly = append(log.firstTickOnly, *n)
		}
	}
	if log.dialect.localType == "" {
		return
	}
	isLocal := func(row tree.Node) bool {
		kind := row.Child(tree.Step{Key: "type"})
		return kind != nil && kind.Value.Text == log.dialect.localType
	}
	for i := range root.Children {
		root.Children[i].Children = slices.DeleteFunc(root.Children[i].Children, isLocal)
	}
}

// parseInlineJSON replaces the value of the last item with parsed JSON, if it is valid JSON. It returns how many
// of the following lines the JSON took up.
func (log *textLog) parseInlineJSON(following []record) (taken int) {
	last := &log.outline.items[len(log.outline.items)-1]
	text := last.Value.Text
	if last.quoted || text == "" || text[0] != '{' && text[0] != '[' {
		return 0
	}
	if len(text) == 1 {
		text, taken = joinJSON(last, following)
	}
	log.json.cursor = jsonCursor(text, last.Line)
	parsed := tree.Node{Step: last.Step}
	if log.json.value(&parsed, 0) != nil || !isBlank(log.json.text[log.json.at:]) {
		return 0
	}
	if last.keyless {
		parsed.Step, last.keyless = tree.Step{Row: true}, false
	}
	last.Node = parsed
	return taken
}

// joinJSON joins an opening bracket with the lines up to its closing one, and returns how many lines those are.
func joinJSON(opening *item, following []record) (text string, lines int) {
	var joined strings.Builder
	joined.WriteString(opening.Value.Text)
	line, depth := opening.Line, 1
	for i, r := range following {
		content := strings.TrimSpace(r.text)
		if !strings.ContainsAny(content[:1], `"{}[]-0123456789tfnNI`) ||
			strings.HasSuffix(content, ": {") && content[0] != '"' {
			break
		}
		joined.WriteString(strings.Repeat("\n", r.line-line) + r.text)
		line = r.line
		depth += bracketBalance(content)
		if depth <= 0 {
			return joined.String(), i + 1
		}
	}
	return "", 0
}

// bracketBalance returns how many more brackets a line of JSON opens than it closes.
func bracketBalance(line string) (depth int) {
	for at := 0; at < len(line); at++ {
		switch line[at] {
		case '"':
			at = endOfString(line, at)
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		}
	}
	return depth
}
