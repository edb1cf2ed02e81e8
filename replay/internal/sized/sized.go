// Package sized writes and reads bytes that follow their length, a uvarint.
package sized

import "encoding/binary"

// Append appends the length of some data, and then the data.
func Append[Bytes string | ~[]byte](b []byte, data Bytes) []byte {
	return append(binary.AppendUvarint(b, uint64(len(data))), data...)
}

// Cut is the inverse of [Append]. If b is malformed, both parts are empty.
func Cut(b []byte) (data, rest []byte, ok bool) {
	size, n := binary.Uvarint(b)
	if n <= 0 || size > uint64(len(b)-n) {
		return nil, nil, false
	}
	end := n + int(size)
	return b[n:end:end], b[end:], true
}
