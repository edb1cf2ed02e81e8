package defs

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed"
)

// An encoded game or map is a magic word and a version, then a sequence of
// zigzag varints. A list or a text is its length followed by its items or bytes.

type encoder struct{ data []byte }

func newEncoder(magic string, version int64) *encoder {
	e := &encoder{[]byte(magic)}
	e.int(version)
	return e
}

func (e *encoder) int(n int64) { e.data = binary.AppendVarint(e.data, n) }
func (e *encoder) count(n int) { e.int(int64(n)) }

func (e *encoder) bool(b bool) { e.count(choose(b, 1, 0)) }

func (e *encoder) text(s string) {
	e.count(len(s))
	e.data = append(e.data, s...)
}

func (e *encoder) bytes(b []byte) {
	e.count(len(b))
	e.data = append(e.data, b...)
}

func (e *encoder) vector(v fixed.Vec3) {
	e.int(int64(v.X))
	e.int(int64(v.Y))
	e.int(int64(v.Z))
}

// decoder reads until its first error, and gives zeros from then on.
type decoder struct {
	what    string
	version int64
	data    []byte
	at      int
	err     error
	texts   strings.Builder
}

func newDecoder(what, magic string, latest int64, data []byte) *decoder {
	d := &decoder{what: what, data: data, at: len(magic)}
	if found := string(data[:min(len(data), len(magic))]); found != magic {
		d.err = fmt.Errorf("not an encoded %s: it starts with %q, not %q", what, found, magic)
	}
	d.version = d.int("the version", 1, math.MaxInt32)
	if d.version > latest {
		d.err = fmt.Errorf("the %s is encoded in version %d, and this build reads up to version %d; use a newer build",
			what, d.version, latest)
	}
	return d
}

func (d *decoder) require(ok bool, problem string) {
	if !ok && d.err == nil {
		d.err = fmt.Errorf("the encoded %s is damaged at byte %d: %s", d.what, d.at, problem)
	}
}

func (d *decoder) int(what string, lo, hi int64) int64 {
	if d.err != nil {
		return 0
	}
	n, size := binary.Varint(d.data[d.at:])
	if size == 1 && lo <= n && n <= hi {
		d.at++
		return n
	}
	d.require(size != 0, "it is cut off")
	// Refusing a padded varint leaves each value one encoding.
	d.require(size == 1 || size > 1 && d.data[d.at+size-1] != 0, "a number is malformed")
	if d.err == nil && (n < lo || n > hi) {
		d.require(false, fmt.Sprintf("%s is %d; want %d to %d", what, n, lo, hi))
	}
	if d.err != nil {
		return 0
	}
	d.at += size
	return n
}

func (d *decoder) int32() int32 { return int32(d.int("a number", math.MinInt32, math.MaxInt32)) }
func (d *decoder) bool() bool   { return d.int("a flag", 0, 1) == 1 }

// count reads the length of a list. Each item takes a byte or more, so a short
// input cannot ask for much memory.
func (d *decoder) count(what string, limit int) int {
	n := int(d.int(what, 0, int64(limit)))
	d.require(n <= len(d.data)-d.at, "it is cut off")
	if d.err != nil {
		return 0
	}
	return n
}

// bytes returns part of the input, not a copy.
func (d *decoder) bytes() []byte {
	n := d.count("a length", math.MaxInt32)
	if n == 0 {
		return nil
	}
	d.at += n
	return d.data[d.at-n : d.at : d.at]
}

// text copies into a block that many texts share, as a mod has over 100,000 short ones.
func (d *decoder) text() string {
	const blockSize = 16 << 10
	b := d.bytes()
	if d.texts.Cap()-d.texts.Len() < len(b) {
		d.texts.Reset()
		d.texts.Grow(min(blockSize, len(d.data)-d.at) + len(b))
	}
	d.texts.Write(b)
	return d.texts.String()[d.texts.Len()-len(b):]
}

func (d *decoder) vector() fixed.Vec3 {
	axis := func() fixed.Num { return fixed.Num(d.int("a position", -MaxSize*fixed.One, MaxSize*fixed.One)) }
	return fixed.Vec3{X: axis(), Y: axis(), Z: axis()}
}

// after checks that the names of a list ascend.
func (d *decoder) after(previous *string, name string, first bool) {
	d.require(first || *previous < name, "names are out of order")
	*previous = name
}

func (d *decoder) finish() error {
	d.require(d.at == len(d.data), "more bytes follow its end")
	return d.err
}
