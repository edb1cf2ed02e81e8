package bos

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kbot-replay/kbot-replay/cob/internal/op"
)

type kind uint8

const (
	endOfInput kind = iota
	endOfLine
	word
	number
	quoted // its text includes the quotes
	symbol // an operator, or any other character
)

type token struct {
	text   string
	at     position
	kind   kind
	spaced bool // white space comes before it
}

// is reports whether t is the given symbol or keyword.
func (t token) is(text string) bool {
	return len(t.text) == len(text) && strings.EqualFold(t.text, text)
}

// String names t in a message.
func (t token) String() string {
	switch {
	case t.kind == endOfInput:
		return "the end of the file"
	case t.kind == endOfLine:
		return "the end of the line"
	case t.kind == quoted:
		return fmt.Sprintf("the string %.60q", t.unquoted())
	case t.text == `"`:
		return "a quote that is not closed on its line"
	}
	return fmt.Sprintf("%.60q", t.text)
}

func (t token) unquoted() string { return t.text[1 : len(t.text)-1] }

// hyphenated lists the keywords that would otherwise read as subtractions.
var hyphenated = []string{
	"x-axis", "y-axis", "z-axis", "static-var", "start-script", "call-script", "set-signal-mask",
	"wait-for-turn", "wait-for-move", "stop-spin", "emit-sfx", "attach-unit", "drop-unit",
	"dont-cache", "dont-shade", "dont-shadow", "play-sound",
}

func isPair(text string) bool {
	switch text {
	case "<=", ">=", "==", "!=", "&&", "||", "^^", "++", "--":
		return true
	}
	return false
}

// scanner splits a source into tokens. It rejects no character, because text
// that #if leaves out, or a macro that is never used, may hold anything.
type scanner struct {
	rest string // lines end in \n
	at   position
	log  *journal
}

func (s *scanner) next() token {
	before := len(s.rest)
	s.skipSpace()
	t := token{at: s.at, spaced: len(s.rest) < before}
	if s.rest == "" || s.log.err != nil {
		return t
	}
	var n int
	t.kind, n = classify(s.rest)
	if t.kind == word || t.kind == number || n == 1 && t.kind == symbol { // one column to a byte
		t.text, s.rest = s.rest[:n], s.rest[n:]
		s.at.column += int32(n)
	} else {
		t.text = s.take(n)
	}
	if n > op.MaxName && len(strings.Trim(t.text, `"`)) > op.MaxName {
		s.log.fail(t.at, "this name, number or string is longer than the limit of %d bytes", op.MaxName)
	}
	return t
}

// classify gives the kind and length of the token that text starts with.
func classify(text string) (kind, int) {
	switch c := text[0]; {
	case c == '\n':
		return endOfLine, 1
	case isDigit(c), c == '.' && len(text) > 1 && isDigit(text[1]):
		return number, span(text, func(c byte) bool { return isWordByte(c) || c == '.' })
	case isWordByte(c):
		return word, wordLength(text)
	case c == '"':
		if n := 1 + strings.IndexAny(text[1:], "\"\n"); n > 0 && text[n] == '"' {
			return quoted, n + 1
		}
	case len(text) > 1 && isPair(text[:2]):
		return symbol, 2
	}
	_, n := utf8.DecodeRuneInString(text)
	return symbol, n
}

func wordLength(text string) int {
	n := span(text, isWordByte)
	if !strings.HasPrefix(text[n:], "-") {
		return n
	}
	for _, k := range hyphenated {
		fits := n < len(k) && k[n] == '-' && len(k) <= len(text)
		if fits && strings.EqualFold(text[:len(k)], k) && span(text[len(k):], isWordByte) == 0 {
			return len(k)
		}
	}
	return n
}

// skipSpace passes white space, comments and escaped line ends.
func (s *scanner) skipSpace() {
	const dosEndOfFile = 0x1a
	for s.rest != "" {
		switch r, n := utf8.DecodeRuneInString(s.rest); {
		case r == ' ', r == '\t':
			s.rest = s.rest[1:]
			s.at.column++
		case r == '\n', r > ' ' && r < utf8.RuneSelf && r != '\\' && r != '/':
			return
		case unicode.IsSpace(r), r == dosEndOfFile:
			s.take(n)
		case r == '\\':
			n += span(s.rest[n:], func(c byte) bool { return c == ' ' || c == '\t' })
			if !strings.HasPrefix(s.rest[n:], "\n") {
				return
			}
			s.take(n + 1)
		case strings.HasPrefix(s.rest, "//"):
			comment, _, _ := strings.Cut(s.rest, "\n")
			s.take(len(comment))
		case strings.HasPrefix(s.rest, "/*"):
			_, after, closed := strings.Cut(s.rest[2:], "*/")
			if !closed {
				s.log.fail(s.at, `this comment is never closed; add "*/"`)
			}
			s.take(len(s.rest) - len(after))
		default:
			return
		}
	}
}

func (s *scanner) take(n int) string {
	text := s.rest[:n]
	s.rest = s.rest[n:]
	line, column := s.at.line, s.at.column
	for _, r := range text {
		column++
		if r == '\n' {
			line, column = line+1, 1
		}
	}
	s.at.line, s.at.column = line, column
	return text
}

// span returns how many bytes at the start of text are ok.
func span(text string, ok func(byte) bool) int {
	n := 0
	for n < len(text) && ok(text[n]) {
		n++
	}
	return n
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool { return isDigit(c) || c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z' }
