package dumps

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/zeebo/xxh3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/kbot-replay/kbot-replay/replay/internal/seekable"
)

// headSize is how much of a file decides its kind.
const headSize = 1 << 20

// ErrBinary is the error for a file that is not text.
var ErrBinary = errors.New("it is binary, and neither a replay nor text that gzip or zstd has compressed")

func (f *File) open(in Input) (err error) {
	f.data, f.matched = in.Data, map[*regexp.Regexp]bool{}
	f.traits = &traits{lister: f.options.lister(), isTick: f.isTickText}
	if in.Data == nil {
		err = f.join(in.Parts)
	} else {
		err = f.decode()
	}
	if err != nil {
		return err
	}
	head, err := f.text(span{size: uint32(min(f.data.Size(), headSize))})
	switch {
	case err != nil:
		return err
	case strings.TrimSpace(head) == "":
		return errors.New("it is empty")
	case strings.ContainsRune(head, 0):
		return ErrBinary
	case startsJSON.MatchString(head):
		f.format = f.recogniseJSON(head)
	case !f.recogniseCSV(head):
		f.format = newTextLog(f.traits, head)
	}
	return nil
}

// Starts reports whether some bytes may be the start of a dump.
func Starts(start []byte) bool {
	text, _, err := textOf(bytes.NewReader(start))
	if err != nil {
		return false
	}
	head, _ := io.ReadAll(io.LimitReader(text, headSize)) // a start may end anywhere
	return len(head) > 0 && !bytes.ContainsRune(head, 0)
}

// textOf returns the UTF-8 text of a file, and whether that is the file's own bytes.
func textOf(file io.Reader) (text io.Reader, asIs bool, err error) {
	const sampled = 64 << 10
	r := bufio.NewReaderSize(file, sampled)
	start, _ := r.Peek(sampled) // an error comes again when the text is read
	switch {
	case bytes.HasPrefix(start, []byte("\x1f\x8b")):
		text, err = gzip.NewReader(r)
	case bytes.HasPrefix(start, []byte("\x28\xb5\x2f\xfd")):
		text, err = zstd.NewReader(r, zstd.WithDecoderConcurrency(1))
	}
	if err != nil {
		return nil, false, err
	}
	if text != nil {
		r = bufio.NewReaderSize(text, sampled)
		start, _ = r.Peek(sampled)
	}
	decoder := unicode.BOMOverride(transform.Nop)
	if bytes.ContainsRune(start, '\r') && !bytes.ContainsRune(start, '\n') { // as a spreadsheet on a Mac saves it
		isReturn := runes.Predicate(func(r rune) bool { return r == '\r' })
		decoder = transform.Chain(decoder, runes.If(isReturn, runes.Map(func(rune) rune { return '\n' }), nil))
	}
	if decoded, _, _ := transform.Bytes(decoder, start); bytes.Equal(decoded, start) {
		return r, text == nil, nil
	}
	return transform.NewReader(r, decoder), false, nil
}

// decode copies a file that is not its own text, since records are found again by their offsets.
func (f *File) decode() error {
	text, asIs, err := textOf(io.NewSectionReader(f.data, 0, f.data.Size()))
	if asIs {
		return nil
	}
	var spool *seekable.File
	if err == nil {
		spool, err = seekable.Spool(text)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errCutOff
	}
	if err != nil {
		return err
	}
	f.data, f.spools = spool.SectionReader, append(f.spools, spool)
	return nil
}

// Part is the file of one tick.
type Part struct {
	Path string
	Tick uint32
}

var numbered = regexp.MustCompile(`^([^/]*?)(\d+)(\D*)$`)

// PartsOf returns the files of a folder in the order of their ticks. It returns nil unless their names differ
// only in a number, and the first holds at most one tick.
func PartsOf(dir string, names []string) (parts []Part) {
	var first []string
	for _, name := range names {
		match := numbered.FindStringSubmatch(name)
		if first == nil {
			first = match
		}
		if match == nil || match[1] != first[1] || match[3] != first[3] {
			return nil
		}
		tick, err := strconv.ParseUint(match[2], 10, 32)
		if err != nil {
			return nil
		}
		parts = append(parts, Part{filepath.Join(dir, name), uint32(tick)})
	}
	slices.SortFunc(parts, func(a, b Part) int { return cmp.Compare(a.Tick, b.Tick) })
	parts = slices.CompactFunc(parts, func(a, b Part) bool { return a.Tick == b.Tick })
	if len(parts) == 0 || len(parts) < len(names) || !holdsOneTick(parts[0]) {
		return nil
	}
	return parts
}

func holdsOneTick(part Part) bool {
	f := new(File)
	defer Files{f}.Close()
	if f.open(Input{Parts: []Part{part}}) != nil {
		return false
	}
	records, err := f.sample()
	return err == nil && !slices.ContainsFunc(f.candidates(records), func(c *candidate) bool { return c.rises > 0 })
}

// join copies the files of a folder into one.
func (f *File) join(parts []Part) error {
	joined, err := seekable.NewTemp()
	if err != nil {
		return err
	}
	f.spools = append(f.spools, joined)
	var offset int64
	for _, part := range parts {
		digest := xxh3.New()
		size, err := copyText(io.MultiWriter(joined, digest), part.Path)
		if err != nil {
			return fmt.Errorf("%s: %w", filepath.Base(part.Path), err)
		}
		f.parts = append(f.parts, entry{span: span{offset, uint32(size), 1}, tick: part.Tick, digest: digest.Sum64()})
		offset += size
	}
	f.data = io.NewSectionReader(joined, 0, offset)
	return nil
}

// copyText ends the text with a line break.
func copyText(w io.Writer, path string) (size int64, err error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	text, _, err := textOf(file)
	if err == nil {
		size, err = io.Copy(w, io.MultiReader(io.LimitReader(text, maxTick), strings.NewReader("\n")))
	}
	if size > maxTick {
		return 0, errTooLong
	}
	return size, err
}
