package lua

import "strings"

// matcher searches a text for a pattern by backtracking, and counts each try as a step.
type matcher struct {
	*Machine
	text, pattern string
	anchored      bool
	start, end    int // of the last match
	captures      []span
}

// span is the part of a text that is captured.
type span struct{ start, end int }

// What a span has for its end if it is not a part of the text.
const (
	unclosed     = -1
	positionOnly = -2
)

const (
	maxCaptures = 32
	noMatch     = -1
)

// newMatcher takes the text and the pattern from the first two arguments.
func (c *Call) newMatcher(mayAnchor bool) *matcher {
	m := &matcher{Machine: c.Machine, text: c.Text(1), pattern: c.Text(2)}
	c.Work(len(m.pattern) / bytesPerStep)
	m.pattern = beforeNUL(m.pattern)
	if mayAnchor {
		m.pattern, m.anchored = strings.CutPrefix(m.pattern, "^")
	}
	return m
}

// search finds the first match at or after an offset.
func (m *matcher) search(from int) bool {
	for m.start = from; m.start <= len(m.text); m.start++ {
		m.captures = m.captures[:0]
		m.end = m.match(m.start, m.pattern)
		if m.end != noMatch || m.anchored {
			return m.end != noMatch
		}
	}
	return false
}

// captured returns the captures of the last match. If there are none, orWhole asks for the match itself.
func (m *matcher) captured(orWhole bool) (values []Value) {
	for i := 0; i < len(m.captures) || i == 0 && orWhole; i++ {
		values = append(values, m.capture(i))
	}
	return values
}

func (m *matcher) capture(i int) Value {
	switch {
	case i == 0 && len(m.captures) == 0:
		return m.Made(m.text[m.start:m.end])
	case i >= len(m.captures):
		m.Raise("invalid capture index")
	case m.captures[i].end == unclosed:
		m.Raise("unfinished capture")
	case m.captures[i].end == positionOnly:
		return float64(m.captures[i].start + 1)
	}
	return m.Made(m.text[m.captures[i].start:m.captures[i].end])
}

// match returns where a match of a pattern at an offset ends, or noMatch.
func (m *matcher) match(at int, pattern string) int {
	m.descend(1)
	for pattern != "" && at != noMatch {
		m.Work(1)
		at, pattern = m.matchItem(at, pattern)
	}
	m.depth--
	return at
}

// matchItem matches the first item of a pattern, and returns where that ends and what is left of the pattern. An item
// that may have to be tried again matches all the rest too.
func (m *matcher) matchItem(at int, pattern string) (end int, rest string) {
	switch {
	case strings.HasPrefix(pattern, "()"):
		return m.openCapture(span{at, positionOnly}, pattern[2:]), ""
	case pattern[0] == '(':
		return m.openCapture(span{at, unclosed}, pattern[1:]), ""
	case pattern[0] == ')':
		return m.closeCapture(at, pattern[1:]), ""
	case pattern == "$":
		return endIf(at == len(m.text), at), ""
	case strings.HasPrefix(pattern, "%b"):
		return m.matchBalanced(at, pattern[2:])
	case strings.HasPrefix(pattern, "%f"):
		return m.matchFrontier(at, pattern[2:])
	case pattern[0] == '%' && len(pattern) > 1 && isDigit(pattern[1]):
		return m.matchCaptured(at, int(pattern[1])-'1'), pattern[2:]
	}
	class, rest := m.cutClass(pattern)
	if rest != "" && strings.IndexByte("?*+-", rest[0]) >= 0 {
		return m.matchRepeated(at, class, rest[0], rest[1:]), ""
	}
	return endIf(m.fits(at, class), at+1), rest
}

func endIf(matched bool, end int) int {
	if matched {
		return end
	}
	return noMatch
}

func (m *matcher) openCapture(capture span, rest string) int {
	if len(m.captures) == maxCaptures {
		m.Raise("too many captures")
	}
	m.captures = append(m.captures, capture)
	end := m.match(capture.start, rest)
	if end == noMatch {
		m.captures = m.captures[:len(m.captures)-1]
	}
	return end
}

func (m *matcher) closeCapture(at int, rest string) int {
	i := len(m.captures) - 1
	for i >= 0 && m.captures[i].end != unclosed {
		i--
	}
	if i < 0 {
		m.Raise("invalid pattern capture")
	}
	m.captures[i].end = at
	end := m.match(at, rest)
	if end == noMatch {
		m.captures[i].end = unclosed
	}
	return end
}

func (m *matcher) matchCaptured(at, i int) int {
	if i < 0 || i >= len(m.captures) || m.captures[i].end == unclosed {
		m.Raise("invalid capture index")
	}
	if m.captures[i].end == positionOnly {
		return noMatch
	}
	captured := m.text[m.captures[i].start:m.captures[i].end]
	m.Work(len(captured) / bytesPerStep)
	return endIf(strings.HasPrefix(m.text[at:], captured), at+len(captured))
}

func (m *matcher) matchBalanced(at int, pattern string) (end int, rest string) {
	if len(pattern) < 2 {
		m.Raise("unbalanced pattern")
	}
	if at == len(m.text) || m.text[at] != pattern[0] {
		return noMatch, ""
	}
	open := 1
	for at++; at < len(m.text) && open > 0; at++ {
		m.Work(1)
		switch m.text[at] {
		case pattern[1]:
			open--
		case pattern[0]:
			open++
		}
	}
	return endIf(open == 0, at), pattern[2:]
}

func (m *matcher) matchFrontier(at int, pattern string) (end int, rest string) {
	if !strings.HasPrefix(pattern, "[") {
		m.Raise("missing '[' after '%%f' in pattern")
	}
	set, rest := m.cutClass(pattern)
	var before, after byte // 0 beyond the text
	if at > 0 {
		before = m.text[at-1]
	}
	if at < len(m.text) {
		after = m.text[at]
	}
	return endIf(!inSet(before, set) && inSet(after, set), at), rest
}

// matchRepeated matches a class with one of the marks ? * + -, and then the rest of the pattern.
func (m *matcher) matchRepeated(at int, class string, mark byte, rest string) int {
	if mark == '-' {
		end := m.match(at, rest)
		for ; end == noMatch && m.fits(at, class); end = m.match(at, rest) {
			at++
		}
		return end
	}
	count, fewest := 0, 0
	if mark == '+' {
		fewest = 1
	}
	for (mark != '?' || count == 0) && m.fits(at+count, class) {
		count++
	}
	for ; count >= fewest; count-- {
		if end := m.match(at+count, rest); end != noMatch {
			return end
		}
	}
	return noMatch
}

// cutClass splits off the start of a pattern that stands for one byte.
func (m *matcher) cutClass(pattern string) (class, rest string) {
	switch pattern[0] {
	case '%':
		if len(pattern) == 1 {
			m.Raise("malformed pattern (ends with '%%')")
		}
		return pattern[:2], pattern[2:]
	case '[':
		first := len(pattern) - len(strings.TrimPrefix(pattern[1:], "^")) // even ] is a member there
		for i := first; i < len(pattern); i++ {
			if pattern[i] == '%' {
				i++
			} else if pattern[i] == ']' && i > first {
				m.Work(i / setBytesPerStep)
				return pattern[:i+1], pattern[i+1:]
			}
		}
		m.Work(len(pattern) / setBytesPerStep)
		m.Raise("malformed pattern (missing ']')")
	}
	return pattern[:1], pattern[1:]
}

const setBytesPerStep = 8

// fits reports whether the text has a byte of a class at an offset.
func (m *matcher) fits(at int, class string) bool {
	m.Work(1 + len(class)/setBytesPerStep)
	if at == len(m.text) {
		return false
	}
	switch class[0] {
	case '.':
		return true
	case '%':
		return inClass(m.text[at], class[1])
	case '[':
		return inSet(m.text[at], class)
	}
	return m.text[at] == class[0]
}

// inSet takes a set with its brackets.
func inSet(b byte, set string) bool {
	members, negated := strings.CutPrefix(set[1:], "^")
	for len(members) > len("]") {
		var found bool
		switch {
		case members[0] == '%':
			found, members = inClass(b, members[1]), members[2:]
		case len(members) >= len("a-z]") && members[1] == '-':
			found, members = members[0] <= b && b <= members[2], members[3:]
		default:
			found, members = members[0] == b, members[1:]
		}
		if found {
			return !negated
		}
	}
	return negated
}

// inClass takes the byte after a %. The classes are those of the C locale.
func inClass(b, class byte) bool {
	const lowerCase = 0x20
	if !isLetter(class) {
		return b == class
	}
	var found bool
	switch class | lowerCase {
	case 'a':
		found = isLetter(b)
	case 'c':
		found = b < ' ' || b == 0x7f
	case 'd':
		found = isDigit(b)
	case 'l':
		found = isLetter(b) && b&lowerCase != 0
	case 'p':
		found = b > ' ' && b < 0x7f && !isLetter(b) && !isDigit(b)
	case 's':
		found = isSpace(b)
	case 'u':
		found = isLetter(b) && b&lowerCase == 0
	case 'w':
		found = isLetter(b) || isDigit(b)
	case 'x':
		found = isDigit(b) || b|lowerCase >= 'a' && b|lowerCase <= 'f'
	case 'z':
		found = b == 0
	default:
		return b == class
	}
	return found == (class&lowerCase != 0) // an upper-case letter stands for the complement
}
