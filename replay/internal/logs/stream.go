package logs

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unsafe"
)

// maxTick bounds the text of one tick, and so of one line, in bytes.
const maxTick = 256 << 20

var (
	errCutOff  = errors.New("it is cut off (the game did not finish writing it, or the copy is incomplete)")
	errTooLong = fmt.Errorf("the text of one line or tick passes the limit of %d bytes", maxTick)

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
func (c *cursor) nextLine() (record, error) {
	line := c.text[c.at:]
	switch end := strings.IndexByte(line, '\n'); {
	case end >= 0:
		line = line[:end]
		c.at += end + 1
	case !c.final:
		return record{}, errShort
	case line == "":
		return record{}, io.EOF
	default:
		c.at = len(c.text)
	}
	c.line++
	return record{text: strings.TrimSuffix(line, "\r"), line: c.line - 1}, nil
}

// span is where some records are.
type span struct {
	offset     int64
	size, line uint32
}

// text returns that of a span.
func (f *File) text(at span) (string, error) { return f.textInto(make([]byte, at.size), at.offset) }

// textInto returns a text that is good for as long as its buffer is left alone.
func (f *File) textInto(text []byte, offset int64) (string, error) {
	if n, err := f.data.ReadAt(text, offset); n < len(text) {
		return "", fmt.Errorf("it cannot be read to its end: %v", err) //nolint:errorlint // this io.EOF is no good end
	}
	return unsafe.String(unsafe.SliceData(text), len(text)), nil
}

// stream goes through the records of a part of a file that are to be compared.
type stream struct {
	file *File
	cursor
	offset, end int64 // of the cursor's text, and of the part
	from        span  // where the last record starts; it has no size
	largest     int   // of the records so far, in bytes

	reuses bool // its buffer, so that a record is good only until the next
	buffer []byte
}

// window is how much is read at once, unless the records are large.
const window = 256 << 10

// streamFrom goes on to the end of the file.
func (f *File) streamFrom(at span) *stream {
	return &stream{file: f, offset: at.offset, end: f.data.Size(), cursor: cursor{line: int(at.line)}}
}

// next returns io.EOF after the last record.
func (s *stream) next() (record, error) {
	for {
		at, line := s.at, s.line
		r, err := s.file.format.next(&s.cursor)
		if err == nil {
			s.from = span{offset: s.offset + int64(at), line: uint32(line)}
			s.largest = max(s.largest, s.at-at)
			if s.file.clean(&r) {
				return r, nil
			}
			continue
		}
		s.at, s.line = at, line
		if !errors.Is(err, errShort) {
			return r, err
		}
		if err := s.refill(); err != nil {
			return r, err
		}
	}
}

// position returns the offset after the last record.
func (s *stream) position() int64 { return s.offset + int64(s.at) }

func (s *stream) refill() (err error) {
	const growth = 4
	if len(s.text)-s.at >= maxTick {
		return lineError{s.line, errTooLong}
	}
	size := int64(min(max(window, growth*(len(s.text)-s.at), growth*s.largest), maxTick))
	s.offset, s.at = s.position(), 0
	size = min(size, s.end-s.offset)
	if !s.reuses || int64(len(s.buffer)) < size {
		s.buffer = make([]byte, size)
	}
	s.text, err = s.file.textInto(s.buffer[:size], s.offset)
	s.final = s.offset+size == s.end
	return err
}

// take appends records until there are so many, or no more that are whole.
func (s *stream) take(records []record, count int) ([]record, error) {
	for len(records) < count {
		r, err := s.next()
		if errors.Is(err, io.EOF) || errors.Is(err, errCutOff) {
			break
		}
		if err != nil {
			return nil, err
		}
		_, r.namesTick = s.file.tickOf(r.text)
		records = append(records, r)
	}
	return records, nil
}
