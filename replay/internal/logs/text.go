package logs

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// textLog has a record on each line.
type textLog struct {
	*traits
	hashLog
	dialect *dialect
	outline outline
	json    jsonReader

	margin   int         // the indent of the lines that are within no other
	oneState bool        // it names no tick, and all of it is one state
	prefixed bool        // its lines have a clock or a level before them
	prefix   string      // the last of those
	leftOut  []string    // the names of the dialect's lines that it has
	once     []tree.Node // what the last tick that was parsed has of the opening
}

func newTextLog(t *traits, head string) *textLog {
	log := &textLog{traits: t, dialect: dialectOf(head), margin: topmost, json: jsonReader{lister: &t.lister}}
	log.outline = outline{lister: &t.lister, free: log.dialect.add == nil}
	log.byLine = true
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

// linePrefix matches a wall clock and a routine level before a line. A warning keeps its level.
var linePrefix = regexp.MustCompile(`^` + logLevel + `?(?:` + stamp + `)?(?: *` + logLevel + `)?`)

// gameClock matches the start of a log whose bare times count from zero. Those may be the game's, so they are compared.
var gameClock = regexp.MustCompile(`^0?0:0\d:\d\d`)

func (*textLog) next(c *cursor) (record, error) { return c.nextLine() }

// clean takes the prefix off a line, and reports whether the line is to be compared.
func (log *textLog) clean(r *record) (keep bool) {
	if log.prefixed {
		if !log.hasLastPrefix(r.text) {
			log.prefix = strings.Clone(linePrefix.FindString(r.text))
		}
		r.text = r.text[len(log.prefix):]
	}
	name := log.dialect.leavesOut(r.text)
	if name != "" && !slices.Contains(log.leftOut, name) {
		log.leftOut = append(log.leftOut, name)
	}
	return name == ""
}

// hasLastPrefix spares most lines the pattern. Their prefix is that of the line before, but for its digits.
func (log *textLog) hasLastPrefix(line string) bool {
	if log.prefix == "" || len(line) <= len(log.prefix) || strings.IndexByte(" \t|-[IDTV", line[len(log.prefix)]) >= 0 {
		return false
	}
	for i := range len(log.prefix) {
		if a, b := line[i], log.prefix[i]; a != b && (a-'0' > 9 || b-'0' > 9) {
			return false
		}
	}
	return true
}

// isOutermost reports whether a line is indented under no other.
func (log *textLog) isOutermost(line string) bool { return depthOf(line) <= log.margin }

// standsAlone reports whether a line of a file with no ticks starts the next of its records.
func (log *textLog) standsAlone(line string) bool { return !log.oneState && log.isOutermost(line) }

// survey takes the first lines of the file.
func (log *textLog) survey(records []record) {
	log.surveyHashes(records)
	keys := map[string]bool{}
	for _, r := range records {
		if _, content := indentOf(r.text); log.isOutermost(r.text) && !strings.HasPrefix(content, "- ") {
			key, _, keyed := splitLine(content)
			if !keyed || keys[key] || !columnName.MatchString(key) {
				log.oneState = log.dialect.lone
				return
			}
			keys[key] = true
		}
	}
	log.oneState = len(records) < maxSampled || log.dialect.lone
}

func (log *textLog) tickKeys(line string, found func(key, value string)) {
	if tick, _, isHash := splitHashLine(line); isHash {
		found(leadingNumber, tick)
	}
	if !log.isOutermost(line) {
		return
	}
	keys := slices.Clone(log.dialect.tickKeys)
	if keys == nil {
		keys = strings.FieldsFunc(line, func(r rune) bool { return r < 0x80 && !inWord[r] })
	}
	for i, key := range keys {
		if _, number, _ := findNumber(line, key); number != "" && key[0]-'0' > 9 && !slices.Contains(keys[:i], key) {
			found(key, number)
		}
		if i == maxKeysInLine {
			return
		}
	}
}

// maxKeysInLine is how far into a line the key of the ticks is looked for, in words.
const maxKeysInLine = 64

func (log *textLog) tickText(line string) string {
	_, tick, _ := log.cutTick(line)
	return tick
}

// cutTick returns the tick of a line with the text on either side of it and its key.
func (log *textLog) cutTick(line string) (before, tick, after string) {
	switch {
	case log.tickKey == leadingNumber:
		tick, after, _ = splitHashLine(line)
		return "", tick, after
	case log.tickKey == "" || !log.isOutermost(line):
		return line, "", ""
	}
	return findNumber(line, log.tickKey)
}

var (
	inWord      = classOf("0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")
	beforeValue = classOf(" \t:=#\"[(")
)

// findNumber finds a key that a whole number follows, as in "frame: 51" or "== Tick #51 ==".
func findNumber(line, key string) (before, number, after string) {
	for from := 0; ; {
		at := strings.Index(line[from:], key)
		if at < 0 {
			return line, "", ""
		}
		at += from
		from = at + len(key)
		start := from
		for start < len(line) && beforeValue[line[start]] {
			start++
		}
		end := start
		for end < len(line) && inWord[line[end]] {
			end++
		}
		isFraction := end+1 < len(line) && line[end] == '.' && line[end+1]-'0' <= 9
		if start > from && end > start && line[start]-'0' <= 9 && !isFraction && (at == 0 || !inWord[line[at-1]]) {
			return line[:at], line[start:end], line[end:]
		}
	}
}

// withoutBanner takes marks such as "==" off both ends of a line.
func withoutBanner(line string) string {
	const marks = "-=#* "
	isRule := func(word string) bool { return len(word) > 1 && strings.Trim(word, marks) == "" }
	line = strings.TrimSpace(line)
	if first, rest, _ := strings.Cut(line, " "); isRule(first) {
		line = strings.TrimSpace(rest)
	}
	if last := strings.LastIndexByte(line, ' ') + 1; isRule(line[last:]) {
		line = strings.TrimSpace(line[:last])
	}
	return line
}

// withoutTick returns the rest of a line that names its tick.
func (log *textLog) withoutTick(line string) string {
	before, tick, after := log.cutTick(line)
	if !log.isTick(tick) || strings.Contains(before, "{") {
		return line
	}
	rest := strings.TrimRight(before, " \t,;|[(\"") + " " + strings.TrimLeft(after, " \t,;|:])\"")
	return withoutBanner(rest)
}

func (log *textLog) parse(records []record) (root tree.Node, err error) {
	o := &log.outline
	o.items = o.items[:0]
	log.json.reset()
	for i := 0; i < len(records); i++ {
		r, first := records[i], len(o.items)
		if r.namesTick {
			r.text = log.withoutTick(r.text)
		}
		if r.text == "" || log.dialect.lone && log.namesOtherTick(r.text) {
			continue
		}
		log.add(r)
		i += log.takeJSON(records[i+1:])
		if len(records) == 1 && !log.rows || r.namesTick && (i == 0 && !log.rows || !o.free) {
			o.hoist(first)
		}
		if len(o.items)+log.json.count >= tree.MaxNodes {
			return root, errTooMany(r.line)
		}
	}
	root, err = o.build()
	log.takeOut(&root)
	if !log.hashes {
		order := tree.Node{Step: tree.Step{Key: LineOrder}, Value: tree.Unsigned(mix(orderOf(&root) + o.order()))}
		root.Kids = append(root.Kids, order)
	}
	return root, err
}

// namesOtherTick reports whether a line has a key of ticks that the dialect ranks below the one in use.
func (log *textLog) namesOtherTick(line string) bool {
	keys := log.dialect.tickKeys
	return slices.ContainsFunc(keys[slices.Index(keys, log.tickKey)+1:], func(key string) bool {
		return log.tickKey != "" && strings.HasPrefix(line, key)
	})
}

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

// takeOut takes from a state what the dialect does not count as a part of it.
func (log *textLog) takeOut(root *tree.Node) {
	log.once = nil
	for _, name := range log.dialect.once {
		if n := Lift(root, name); n != nil {
			log.once = append(log.once, *n)
		}
	}
	if log.dialect.localType == "" {
		return
	}
	isLocal := func(row tree.Node) bool {
		kind := row.Kid(tree.Step{Key: "type"})
		return kind != nil && kind.Value.Text == log.dialect.localType
	}
	for i := range root.Kids {
		root.Kids[i].Kids = slices.DeleteFunc(root.Kids[i].Kids, isLocal)
	}
}

// takeJSON reads the last value of the line just added as JSON, if it is that. It returns how many of the
// following lines that goes on over.
func (log *textLog) takeJSON(following []record) (taken int) {
	last := &log.outline.items[len(log.outline.items)-1]
	text := last.Value.Text
	if last.quoted || text == "" || text[0] != '{' && text[0] != '[' {
		return 0
	}
	if len(text) == 1 {
		text, taken = joinJSON(last, following)
	}
	log.json.cursor = &cursor{text: text + "\n", line: last.Line, final: true}
	parsed := tree.Node{Step: last.Step}
	if log.json.value(&parsed, 0) != nil || !isBlank(log.json.text[log.json.at:]) {
		return 0
	}
	if last.bare {
		parsed.Step, last.bare = tree.Step{Row: true}, false
	}
	last.Node = parsed
	return taken
}

// joinJSON returns an opening bracket with the lines up to the one that closes it, and their number.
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
		depth += deepening(content)
		if depth <= 0 {
			return joined.String(), i + 1
		}
	}
	return "", 0
}

// deepening returns how many more brackets a line of JSON opens than it closes.
func deepening(line string) (depth int) {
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
