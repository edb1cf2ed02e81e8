package logs

import (
	"iter"
	"strings"
)

// peek skips white space, and returns the next byte without consuming it.
func (c *cursor) peek() (byte, error) {
	for ; c.at < len(c.text); c.at++ {
		switch b := c.text[c.at]; b {
		case '\n':
			c.line++
		case ' ', '\t', '\r':
		default:
			return b, nil
		}
	}
	return 0, c.errAtEnd()
}

// skipValue skips the JSON value at the cursor. It checks only that the value ends.
func (c *cursor) skipValue() error {
	text, at := c.text, c.at
	if at < len(text) && !structureChars[text[at]] {
		c.at += max(len(c.scalarText()), 1)
		if c.at == len(text) {
			return c.errAtEnd()
		}
		return nil
	}
	for depth := 0; at < len(text); at++ {
		if !structureChars[text[at]] {
			continue
		}
		switch text[at] {
		case '"':
			at = endOfString(text, at)
		case '\n':
			c.line++
		case '{', '[':
			depth++
		default:
			depth--
		}
		if depth <= 0 && at < len(text) {
			c.at = at + 1
			return nil
		}
	}
	return c.errAtEnd()
}

// endOfString returns the offset of a string's closing quote or, if it has none, of the end of its line.
func endOfString(text string, opening int) int {
	at := opening + 1
	for ; at < len(text) && text[at] != '"'; at++ {
		switch text[at] {
		case '\\':
			at++
		case '\n':
			return at - 1
		}
	}
	return min(at, len(text))
}

// scalarText returns the number, word or string at the cursor, without quotes.
func (c *cursor) scalarText() string {
	if c.text[c.at] == '"' {
		return c.text[c.at+1 : max(endOfString(c.text, c.at), c.at+1)]
	}
	return c.text[c.at:skipChars(c.text, c.at, &literalChars)]
}

// members yields the keys of the object at the cursor, each with the cursor at its value. It stops silently at a
// syntax error.
func (c *cursor) members() iter.Seq[string] {
	return func(yield func(string) bool) {
		for before := "{"; c.skipMark(before) && c.at < len(c.text) && c.text[c.at] == '"'; before = "," {
			key := c.scalarText()
			if c.skipValue() != nil || !c.skipMark(":") || !yield(key) || c.skipValue() != nil {
				return
			}
		}
	}
}

// skipMark skips a punctuation mark and the white space around it. It reports whether the mark was there and
// more text follows.
func (c *cursor) skipMark(mark string) bool {
	if _, err := c.peek(); err != nil || !strings.HasPrefix(c.text[c.at:], mark) {
		return false
	}
	c.at += len(mark)
	_, err := c.peek()
	return err == nil
}
