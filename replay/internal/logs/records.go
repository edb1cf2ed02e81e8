package logs

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unsafe"

	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// maxTickSize is the limit in bytes on the text of one tick, and so of one line.
const maxTickSize = 256 << 20

var (
	errCutOff  = errors.New("it is cut off (the game did not finish writing it, or the copy is incomplete)")
	errTooLong = fmt.Errorf("the text of one line or tick passes the limit of %d bytes", maxTickSize)

	// errNeedMore means that a record continues past the buffered text.
	errNeedMore = errors.New("the record goes on")
)

// cursor is a position in a buffer of text.
type cursor struct {
	text  string
	at    int
	line  int
	final bool // the log ends where the text does
}

// errAtEnd returns the error for a record that continues past the end of the text.
func (c *cursor) errAtEnd() error {
	if c.final {
		return lineError{c.line, errCutOff}
	}
	return errNeedMore
}

// nextLine reads a line, without its line ending. The only errors are errNeedMore and io.EOF.
func (c *cursor) nextLine() (record, error) {
	line := c.text[c.at:]
	switch end := strings.IndexByte(line, '\n'); {
	case end >= 0:
		line = line[:end]
		c.at += end + 1
	case !c.final:
		return record{}, errNeedMore
	case line == "":
		return record{}, io.EOF
	default:
		c.at = len(c.text)
	}
	c.line++
	return record{text: strings.TrimSuffix(line, "\r"), line: c.line - 1}, nil
}

// span is where a run of records is in a log.
type span struct {
	offset     int64
	size, line uint32
}

// readText returns the text of a span.
func (f *File) readText(at span) (string, error) { return f.readInto(make([]byte, at.size), at.offset) }

// readInto fills a buffer from an offset. The string shares the buffer's memory.
func (f *File) readInto(text []byte, offset int64) (string, error) {
	if n, err := f.data.ReadAt(text, offset); n < len(text) {
		return "", fmt.Errorf("it cannot be read to its end: %v", err) //nolint:errorlint // must not match io.EOF
	}
	return unsafe.String(unsafe.SliceData(text), len(text)), nil
}

// stream reads records from a log, and skips those that are not compared.
type stream struct {
	file *File
	cursor
	offset, end int64 // where the cursor's text starts, and where the stream ends
	lastStart   span  // where the last record starts; its size is 0
	largest     int   // the size of the largest record so far

	reuseBuffer bool // if set, a record is valid only until the next one is read
	buffer      []byte

	onSkip func(record) // is told of each record that is not compared; may be nil
}

// readSize is how many bytes are read at once, unless the records are large.
const readSize = 256 << 10

// streamFrom returns a stream from the start of a span to the end of the log.
func (f *File) streamFrom(at span) *stream {
	return &stream{file: f, offset: at.offset, end: f.data.Size(), cursor: cursor{line: int(at.line)}}
}

// next returns the next record, or io.EOF after the last.
func (s *stream) next() (record, error) {
	for {
		at, line := s.at, s.line
		r, err := s.file.format.next(&s.cursor)
		if err == nil {
			s.lastStart = span{offset: s.offset + int64(at), line: uint32(line)}
			s.largest = max(s.largest, s.at-at)
			if s.file.clean(&r) {
				return r, nil
			}
			if s.onSkip != nil {
				s.onSkip(r)
			}
			continue
		}
		s.at, s.line = at, line
		if !errors.Is(err, errNeedMore) {
			return r, err
		}
		if err := s.refill(); err != nil {
			return r, err
		}
	}
}

// position returns the offset after the last record.
func (s *stream) position() int64 { return s.offset + int64(s.at) }

// refill reads more text, starting at the cursor.
func (s *stream) refill() (err error) {
	const growth = 4
	if len(s.text)-s.at >= maxTickSize {
		return lineError{s.line, errTooLong}
	}
	size := int64(min(max(readSize, growth*(len(s.text)-s.at), growth*s.largest), maxTickSize))
	s.offset, s.at = s.position(), 0
	size = min(size, s.end-s.offset)
	if !s.reuseBuffer || int64(len(s.buffer)) < size {
		s.buffer = make([]byte, size)
	}
	s.text, err = s.file.readInto(s.buffer[:size], s.offset)
	s.final = s.offset+size == s.end
	return err
}

// take appends records until there are count in all, or no whole record is left.
func (s *stream) take(records []record, count int) ([]record, error) {
	for len(records) < count {
		r, err := s.next()
		if errors.Is(err, io.EOF) || errors.Is(err, errCutOff) {
			break
		}
		if err != nil {
			return nil, err
		}
		_, r.namesTick = s.file.readTick(r.text)
		records = append(records, r)
	}
	return records, nil
}

// record is a line, a CSV row or a JSON value.
type record struct {
	text      string
	line      int
	namesTick bool // it holds a tick number
}

// clean applies --skip, --mask and the dialect's rules to a record, and reports whether the record is to be compared.
func (f *File) clean(r *record) (keep bool) {
	for _, skip := range f.options.Skip {
		if skip.MatchString(r.text) {
			f.matched[skip] = true
			return false
		}
	}
	for _, mask := range f.options.Mask {
		if masked := mask.ReplaceAllLiteralString(r.text, ""); masked != r.text {
			f.matched[mask] = true
			r.text = masked
		}
	}
	if f.textLog != nil && !f.textLog.clean(r) {
		return false
	}
	return !isBlank(r.text) && !f.chatter.has(*r)
}

// firstRecord returns where the first record starts.
func (f *File) firstRecord() (span, error) {
	before, err := f.readText(span{size: uint32(f.dataStart)})
	return span{offset: f.dataStart, line: uint32(1 + strings.Count(before, "\n"))}, err
}

// records reads the records of a span.
func (f *File) records(at span) ([]record, error) {
	s := f.streamFrom(at)
	s.end = at.offset + int64(at.size)
	records, err := s.take(nil, tree.MaxNodes)
	if len(records) == tree.MaxNodes {
		return nil, errTooMany(int(at.line))
	}
	return records, err
}
