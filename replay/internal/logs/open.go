package logs

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/kbot-replay/kbot-replay/replay/internal/files"
)

// headSize is how many bytes at the start of a log are used to detect its format.
const headSize = 1 << 20

var errBinary = errors.New("it is binary, and neither a replay nor text that gzip or zstd has compressed")

// open decodes a log and detects its format.
func (f *File) open(in Input) (err error) {
	f.data, f.matched = in.Data, map[*regexp.Regexp]bool{}
	f.traits = &traits{rowKeyer: f.options.rowKeyer(), dialect: &plainText}
	if in.Data == nil {
		err = f.joinParts(in.Parts)
	} else {
		err = f.decode()
	}
	if err != nil {
		return err
	}
	head, err := f.readText(span{size: uint32(min(f.data.Size(), headSize))})
	switch {
	case err != nil:
		return err
	case strings.TrimSpace(head) == "":
		return errors.New("it is empty")
	case strings.ContainsRune(head, 0):
		return errBinary
	case startsJSON.MatchString(head):
		f.format = f.detectJSON(head)
		return f.trimEnd()
	case !f.detectCSV(head):
		f.textLog = newTextLog(f.traits, head)
		f.format = f.textLog
	}
	return nil
}

// LooksLikeLog reports whether some bytes could be the start of a log.
func LooksLikeLog(start []byte) bool {
	text, _, err := decodeText(bytes.NewReader(start))
	if err != nil {
		return false
	}
	head, _ := io.ReadAll(io.LimitReader(text, headSize)) // the bytes may end in the middle of a compressed block
	return len(head) > 0 && !bytes.ContainsRune(head, 0)
}

// decodeText decompresses a file and converts it to UTF-8. asIs reports that neither was needed.
func decodeText(file io.Reader) (text io.Reader, asIs bool, err error) {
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

// decode writes the decoded text to a temporary file if it differs from the file's bytes, since records are read
// again by their offsets.
func (f *File) decode() error {
	text, asIs, err := decodeText(io.NewSectionReader(f.data, 0, f.data.Size()))
	if asIs {
		return nil
	}
	var spool *files.File
	if err == nil {
		spool, err = files.Spool(text)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errCutOff
	}
	if err != nil {
		return err
	}
	f.data, f.tempFiles = spool.SectionReader, append(f.tempFiles, spool)
	return nil
}

// trimEnd drops the white space at the end of a log, so that a broken last line of JSON counts as cut off.
func (f *File) trimEnd() error {
	const most = 64
	from := max(f.data.Size()-most, 0)
	end, err := f.readText(span{offset: from, size: uint32(f.data.Size() - from)})
	if f.parts == nil {
		f.data = io.NewSectionReader(f.data, 0, from+int64(len(strings.TrimRight(end, " \t\r\n"))))
	}
	return err
}
