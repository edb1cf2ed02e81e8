package dumps

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
)

// maxRecord bounds the text of one tick, in bytes.
const maxRecord = 256 << 20

var (
	errCutOff = errors.New("it is cut off (the game did not finish writing it, or the copy is incomplete)")

	// errShort asks for more of the file.
	errShort = errors.New("the record goes on")
)

// cursor is a place in a part of a file.
type cursor struct {
	text  string
	at    int
	line  int
	final bool // the file ends where the text does
}

// ended returns the error for a record that goes on past the text.
func (c *cursor) ended() error {
	if c.final {
		return lineError{c.line, errCutOff}
	}
	return errShort
}

// nextLine passes a line, and returns it without its ending. The error is errShort or io.EOF.
func (c *cursor) nextLine() (string, error) {
	line, _, ends := strings.Cut(c.text[c.at:], "\n")
	switch {
	case ends:
		c.at += len(line) + 1
	case !c.final:
		return "", errShort
	case line == "":
		return "", io.EOF
	default:
		c.at = len(c.text)
	}
	c.line++
	return strings.TrimSuffix(line, "\r"), nil
}

// isMidLine reports whether the line just passed ends the file, and has no ending of its own.
func (c *cursor) isMidLine() bool { return c.at == len(c.text) && !strings.HasSuffix(c.text, "\n") }

// span is where a record is.
type span struct{ offset, size, line int64 }

// stream goes through the records of a file.
type stream struct {
	data   *io.SectionReader
	offset int64 // of the cursor's text
	cursor
	largest int // of the records so far, in bytes
}

// window is how much is read at once, unless the records are large.
const window = 1 << 20

// newStream starts at an offset within the head of a file.
func newStream(data *io.SectionReader, start int) (*stream, error) {
	before := make([]byte, start)
	if _, err := io.ReadFull(io.NewSectionReader(data, 0, int64(start)), before); err != nil {
		return nil, err
	}
	return &stream{data: data, offset: int64(start), cursor: cursor{line: 1 + bytes.Count(before, []byte("\n"))}}, nil
}

// next reads a record. It starts again with more text for as long as that is too short.
func (s *stream) next(read func(*cursor) (record, error)) (record, span, error) {
	for short := len(s.text)-s.at <= s.largest; ; short = true {
		if short && !s.final {
			if err := s.refill(); err != nil {
				return record{}, span{}, err
			}
		}
		c := s.cursor
		r, err := read(&c)
		if !errors.Is(err, errShort) {
			at := span{s.offset + int64(s.at), int64(c.at - s.at), int64(s.line)}
			s.largest = max(s.largest, c.at-s.at)
			s.cursor = c
			return r, at, err
		}
		if len(s.text)-s.at >= maxRecord {
			return r, span{}, errorAt(s.line, "the text of one tick passes the limit of %d bytes", maxRecord)
		}
	}
}

func (s *stream) refill() error {
	const growth = 4
	s.offset += int64(s.at)
	size := min(max(window, growth*(len(s.text)-s.at), 2*s.largest), maxRecord)
	size = int(min(int64(size), s.data.Size()-s.offset))
	var text strings.Builder
	text.Grow(size)
	if _, err := io.CopyN(&text, io.NewSectionReader(s.data, s.offset, int64(size)), int64(size)); err != nil {
		return fmt.Errorf("it cannot be read to its end: %v", err) //nolint:errorlint // this io.EOF is no good end
	}
	s.text, s.at = text.String(), 0
	s.final = s.offset+int64(size) == s.data.Size()
	return nil
}
