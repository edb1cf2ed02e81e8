// Package seekable gives random access to a file that may be a pipe.
package seekable

import (
	"bytes"
	"fmt"
	"io"
	"os"
)

// maxPiped bounds a file that cannot be read in place.
const maxPiped = 128 << 20

// Contents returns a regular file as it is, and reads any other into memory.
func Contents(file *os.File) (*io.SectionReader, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Mode().IsRegular() {
		return io.NewSectionReader(file, 0, info.Size()), nil
	}
	data, err := io.ReadAll(io.LimitReader(file, maxPiped+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxPiped {
		return nil, fmt.Errorf("a pipe may carry at most %d bytes; save it to a file", maxPiped)
	}
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), nil
}
