package vfs

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zlib"
)

// A packed file is one u32 length for each chunk, then the chunks. A chunk is
// "SQSH", u8 unused, u8 method, u8 scrambled, u32 packed size, u32 unpacked
// size, u32 sum of the payload's bytes, then the payload.
const (
	chunkSize     = 1 << 16 // unpacked; only the last chunk is shorter
	chunkHeadSize = 19
	maxPackedSize = 2 * chunkSize

	methodLZ77 = 1
	methodZlib = 2
)

func (r reader) unpack(n *node) ([]byte, error) {
	if n.size > maxFileBytes {
		return nil, fmt.Errorf("the file claims %d bytes; the limit is %d", n.size, maxFileBytes)
	}
	if n.size == 0 {
		return nil, nil
	}
	if !n.packed {
		return r.read(n.offset, n.size, "the file")
	}
	count := (n.size + chunkSize - 1) / chunkSize
	lengths, err := r.read(n.offset, 4*count, "the file's list of chunks")
	if err != nil {
		return nil, err
	}
	out, offset := make([]byte, n.size), n.offset+4*count
	var u unpacker
	for i := range count {
		length := u32(lengths, 4*i)
		if length < chunkHeadSize || length > maxPackedSize {
			return nil, fmt.Errorf("corrupt: the chunk at byte %d claims to be %d bytes long", offset, length)
		}
		chunk, err := r.read(offset, length, "a chunk")
		if err != nil {
			return nil, err
		}
		if err := u.chunk(out[i*chunkSize:min((i+1)*chunkSize, n.size)], chunk); err != nil {
			return nil, fmt.Errorf("corrupt: the chunk at byte %d: %w", offset, err)
		}
		offset += length
	}
	return out, nil
}

// unpacker keeps one zlib reader for all of a file's chunks. One for each would
// leave as much garbage as the file has bytes.
type unpacker struct{ stream io.Reader }

// chunk fills out. It unscrambles the chunk in place.
func (u *unpacker) chunk(out, chunk []byte) error {
	method, scrambled, payload := chunk[5], chunk[6] != 0, chunk[chunkHeadSize:]
	if string(chunk[:4]) != "SQSH" {
		return fmt.Errorf("it starts with %q, not \"SQSH\"", chunk[:4])
	}
	if u32(chunk, 7) > int64(len(payload)) || u32(chunk, 11) != int64(len(out)) {
		return errors.New("its sizes disagree with the directory")
	}
	payload = payload[:u32(chunk, 7)]
	var sum int64
	for i, b := range payload {
		sum += int64(b)
		if scrambled {
			payload[i] = (b - byte(i)) ^ byte(i)
		}
	}
	if sum != u32(chunk, 15) {
		return errors.New("its checksum is wrong")
	}
	switch method {
	case methodLZ77:
		return unpackLZ77(out, payload)
	case methodZlib:
		return u.inflate(out, payload)
	}
	return fmt.Errorf("method %d is neither LZ77 nor zlib", method)
}

func (u *unpacker) inflate(out, in []byte) (err error) {
	if used, ok := u.stream.(zlib.Resetter); ok {
		err = used.Reset(bytes.NewReader(in), nil)
	} else {
		u.stream, err = zlib.NewReader(bytes.NewReader(in))
	}
	if err == nil {
		_, err = io.ReadFull(u.stream, out)
	}
	return err
}

// unpackLZ77 reads groups of eight items, each group led by a byte with one bit
// an item: 0 for a literal, 1 for a run copied from a ring of recent output.
func unpackLZ77(out, in []byte) error {
	var ring [4096]byte
	n := 0
	put := func(b byte) {
		out[n] = b
		n++
		ring[n%len(ring)] = b
	}
	for control := 1; n < len(out); control >>= 1 {
		if control == 1 && len(in) > 0 {
			control, in = 0x100|int(in[0]), in[1:]
		}
		if len(in) < 1+control&1 {
			break
		}
		if control&1 == 0 {
			put(in[0])
			in = in[1:]
			continue
		}
		run := int(binary.LittleEndian.Uint16(in))
		from, length := run>>4, run&15+2
		in = in[2:]
		if from == 0 || n+length > len(out) {
			break
		}
		for i := range length {
			put(ring[(from+i)%len(ring)])
		}
	}
	if n != len(out) {
		return fmt.Errorf("it breaks off after %d of %d bytes", n, len(out))
	}
	return nil
}
