package lua

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
)

// The kinds of token other than keywords and symbols, whose kind is their text.
const (
	nameToken   = "<name>"
	numberToken = "<number>"
	stringToken = "<string>"
	endToken    = "<eof>"
)

var keywords = []string{ // in order
	"and", "break", "do", "else", "elseif", "end", "false", "for", "function", "if", "in", "local", "nil", "not", "or",
	"repeat", "return", "then", "true", "until", "while",
}

type token struct {
	kind  string
	text  string // as it was written
	value Value  // of a number or a string
}

// scanner reads a source, one token at a time. A copy of it can look ahead.
type scanner struct {
	m *Machine
	token
	source        string
	start, offset int        // of the token, and of what follows it
	at            *tdf.Place // the line that the token ends on
	previous      *tdf.Place // the line that the token before ends on
}

// fail raises a syntax error near some text.
func (s *scanner) fail(near, format string, args ...any) {
	message := fmt.Sprintf("%s:%d: %s", s.at.File, s.at.Line, fmt.Sprintf(format, args...))
	s.m.Throw(s.m.Made(fmt.Sprintf("%s near '%.200s'", message, cmp.Or(near, endToken))))
}

// peek returns the byte at the offset, or 0 at the end.
func (s *scanner) peek() byte {
	if s.offset < len(s.source) {
		return s.source[s.offset]
	}
	return 0
}

// skip passes some text, if it is next.
func (s *scanner) skip(text string) bool {
	found := strings.HasPrefix(s.source[s.offset:], text)
	if found {
		s.offset += len(text)
	}
	return found
}

func (s *scanner) skipWhile(wanted func(byte) bool) {
	for s.offset < len(s.source) && wanted(s.peek()) {
		s.offset++
	}
}

func (s *scanner) skipNewline() bool {
	found := isNewline(s.peek()) && (s.skip("\r\n") || s.skip("\n\r") || s.skip("\n") || s.skip("\r"))
	if found {
		s.m.Work(1)
		s.at = &tdf.Place{File: s.at.File, Line: s.at.Line + 1}
	}
	return found
}

func isNewline(b byte) bool { return b == '\n' || b == '\r' }
func isDigit(b byte) bool   { return b >= '0' && b <= '9' }
func isLetter(b byte) bool  { return b|0x20 >= 'a' && b|0x20 <= 'z' }
func isSpace(b byte) bool   { return b == ' ' || b >= '\t' && b <= '\r' }
func isInName(b byte) bool  { return isLetter(b) || isDigit(b) || b == '_' }

// advance reads the next token.
func (s *scanner) advance() {
	const stepsPerToken = 2
	s.m.Work(stepsPerToken)
	s.m.Allocate(tokenBytes)
	s.previous = s.at
	s.skipBlanks()
	s.start, s.value = s.offset, nil
	s.kind = s.scan()
	s.text = s.source[s.start:s.offset]
}

func (s *scanner) skipBlanks() {
	for {
		switch {
		case s.peek() == ' ', s.peek() == '\t':
			s.offset++
		case s.skipNewline():
		case isSpace(s.peek()):
			s.offset++
		case !s.skip("--"):
			return
		default:
			if _, long := s.longText("comment"); !long {
				s.skipWhile(func(b byte) bool { return !isNewline(b) })
			}
		}
	}
}

// scan passes a token, and returns its kind.
func (s *scanner) scan() string {
	rest := s.source[s.offset:]
	switch first := s.peek(); {
	case rest == "":
		return endToken
	case isDigit(first) || first == '.' && len(rest) > 1 && isDigit(rest[1]):
		s.value = s.number()
		return numberToken
	case isInName(first):
		s.skipWhile(isInName)
		if i, reserved := slices.BinarySearch(keywords, s.source[s.start:s.offset]); reserved {
			return keywords[i]
		}
		return nameToken
	case first == '"' || first == '\'':
		s.value = s.quotedText(first)
		return stringToken
	case first == '[':
		if text, long := s.longText("string"); long {
			s.value = text
			return stringToken
		} else if s.offset > s.start+1 {
			s.fail(s.source[s.start:s.offset], "invalid long string delimiter")
		}
		return "["
	}
	mayBeLong := len(rest) > 1 && (rest[1] == '.' || rest[1] == '=')
	if !mayBeLong || !slices.ContainsFunc([]string{"...", "..", "==", "~=", "<=", ">="}, s.skip) {
		s.offset++
	}
	return s.source[s.start:s.offset]
}

func (s *scanner) number() float64 {
	s.skipWhile(func(b byte) bool { return isDigit(b) || b == '.' })
	if s.skip("e") || s.skip("E") {
		_ = s.skip("+") || s.skip("-")
	}
	s.skipWhile(isInName)
	x, ok := s.m.parseNumber(s.source[s.start:s.offset])
	if !ok {
		s.fail(s.source[s.start:s.offset], "malformed number")
	}
	return x
}

// longText reads a string or comment in long brackets. If none starts here, it passes only [ and any = after it.
// As in Recoil, [[ may occur within one.
func (s *scanner) longText(what string) (text string, found bool) {
	if !s.skip("[") {
		return "", false
	}
	start := s.offset
	s.skipWhile(func(b byte) bool { return b == '=' })
	level := s.source[start:s.offset]
	if !s.skip("[") {
		return "", false
	}
	s.skipNewline()
	length := strings.Index(s.source[s.offset:], "]"+level+"]")
	end := s.offset + length
	if length < 0 {
		end = len(s.source)
	}
	var contents []byte
	for s.offset < end {
		if s.skipNewline() {
			contents = append(contents, '\n')
		} else {
			contents = append(contents, s.peek())
			s.offset++
		}
	}
	if !s.skip("]" + level + "]") {
		s.fail(endToken, "unfinished long %s", what)
	}
	return string(contents), true
}

func (s *scanner) quotedText(quote byte) string {
	rest := s.source[s.offset+1:]
	if n := strings.IndexAny(rest, "\"'\\\r\n"); n >= 0 && rest[n] == quote { // it has no escapes
		s.offset += n + 2
		return rest[:n]
	}
	var contents []byte
	for s.offset++; s.peek() != quote; {
		b := s.peek()
		if s.offset == len(s.source) {
			s.fail(endToken, "unfinished string")
		} else if isNewline(b) {
			s.fail(string(quote)+string(contents), "unfinished string")
		}
		s.offset++
		if b == '\\' && s.offset < len(s.source) {
			code := s.escape()
			if code > 255 {
				s.fail(string(quote)+string(contents), "escape sequence too large")
			}
			b = byte(code)
		}
		contents = append(contents, b)
	}
	s.offset++
	return string(contents)
}

// escape reads what follows a backslash.
func (s *scanner) escape() (code int) {
	b := s.peek()
	switch {
	case s.skipNewline():
		return '\n'
	case isDigit(b):
		for end := s.offset + 3; s.offset < end && isDigit(s.peek()); s.offset++ {
			code = 10*code + int(s.peek()-'0')
		}
		return code
	}
	s.offset++
	if i := strings.IndexByte("abfnrtv", b); i >= 0 {
		b = "\a\b\f\n\r\t\v"[i]
	}
	return int(b)
}
