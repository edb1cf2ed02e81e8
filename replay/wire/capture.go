package wire

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Captured is one message of a capture. Either Client or Server is set.
type Captured struct {
	Line   int    // where it starts, counted from 1
	Text   string // as it is in the file, with any keys that the protocol does not have
	Client *ClientMessage
	Server *ServerMessage
}

// ReadCapture yields the messages of a capture: a file with one message a line,
// from either end. It also takes indented JSON, and a snapshot that stands alone,
// which it yields as a snapshot message. Errors start with "name:line:". After a
// bad message it goes on with the next, if the caller does.
func ReadCapture(name string, r io.Reader) iter.Seq2[Captured, error] {
	return func(yield func(Captured, error) bool) {
		s := splitter{text: bufio.NewReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))}
		for {
			text, start, err := s.next()
			if errors.Is(err, io.EOF) {
				return
			}
			c := Captured{Line: start, Text: string(text)}
			more := err == nil
			if more {
				err = c.decode(text)
			}
			if err != nil {
				c.Client, c.Server = nil, nil
				err = fmt.Errorf("%s:%d: %w", name, start, err)
			}
			if !yield(c, err) || !more {
				return
			}
		}
	}
}

// splitter cuts a capture into messages.
type splitter struct {
	text *bufio.Reader
	line int
}

// next returns a line that is not blank or, if that is "{", all lines up to "}".
func (s *splitter) next() (text []byte, start int, err error) {
	for start = s.line + 1; ; {
		before := len(text)
		text, err = s.appendLine(text)
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, start, err
		}
		text = text[:before+len(bytes.TrimRight(text[before:], " \t\r\n"))]
		line := string(text[before:min(len(text), before+2)])
		switch {
		case len(text) == 0 && err != nil:
			return nil, start, io.EOF
		case len(text) == 0:
			start++
		case err != nil || line == "}" || before == 0 && line != "{":
			return text, start, nil //nolint:nilerr // the end of the file also ends a message
		default:
			text = append(text, '\n')
		}
	}
}

// appendLine appends the next line to a message, up to the size limit.
func (s *splitter) appendLine(text []byte) ([]byte, error) {
	s.line++
	for {
		part, err := s.text.ReadSlice('\n')
		if len(text)+len(part) > MaxServerMessage+len("\r\n") {
			return nil, fmt.Errorf("the message is longer than the limit of %d bytes", MaxServerMessage)
		}
		if len(part) > cap(text)-len(text) {
			text = slices.Grow(text, min(len(text), MaxServerMessage-len(text))+len(part))
		}
		text = append(text, part...)
		if !errors.Is(err, bufio.ErrBufferFull) {
			return text, err
		}
	}
}

// present notes that a key is there without keeping its value.
type present bool

func (p *present) UnmarshalJSON([]byte) error {
	*p = true
	return nil
}

// decode works out which end sent a message, and sets Client or Server.
func (c *Captured) decode(text []byte) error {
	var probe struct {
		Type        Type
		Tick, Units present
		Control     struct{ Action Action }
	}
	// The error is ignored, because decode reports the same one more clearly.
	_ = json.Unmarshal(text, &probe)
	if probe.Type == "" && probe.Tick && probe.Units {
		c.Server = &ServerMessage{Type: TypeSnapshot, Snapshot: new(Snapshot)}
		return decode(text, (*loneSnapshot)(c.Server.Snapshot))
	}
	onlyClients := errors.Is((&ServerMessage{Type: probe.Type}).check(), ErrUnknownType)
	if onlyClients || probe.Type == TypeControl && probe.Control.Action != "" {
		c.Client = new(ClientMessage)
		return decode(text, c.Client)
	}
	c.Server = new(ServerMessage)
	return decode(text, c.Server)
}

// loneSnapshot is a snapshot that is saved without a message around it.
type loneSnapshot Snapshot

func (*loneSnapshot) check() error { return nil }
func (*loneSnapshot) limit() int   { return MaxServerMessage }
