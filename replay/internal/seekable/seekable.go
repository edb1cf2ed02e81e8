// Package seekable gives random access to a file that may be a pipe.
package seekable

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"
)

const (
	// maxPiped bounds a file that cannot be read in place.
	maxPiped = 128 << 20

	// writerWait is how long a named pipe may go without a writer.
	writerWait = 3 * time.Second
)

// File is the contents of an open file.
type File struct {
	*io.SectionReader
	io.Closer
}

// Open returns a regular file as it is, and reads any other into memory. It stops
// waiting for a pipe when ctx ends.
func Open(ctx context.Context, path string) (*File, error) {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return readStream(ctx, path, info.Mode())
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	info, err = file.Stat()
	if err != nil {
		file.Close()
		return nil, err
	}
	return &File{io.NewSectionReader(file, 0, info.Size()), file}, nil
}

// readStream works on a goroutine, because nothing portable interrupts the opening
// of a named pipe.
func readStream(ctx context.Context, path string, mode fs.FileMode) (*File, error) {
	noWriter := time.NewTimer(writerWait)
	if mode&fs.ModeNamedPipe == 0 {
		noWriter.Stop()
	}
	var contents *io.SectionReader
	done := make(chan error, 1)
	go func() {
		file, err := os.Open(path)
		noWriter.Stop()
		if err == nil {
			contents, err = Read(file)
			file.Close()
		}
		done <- err
	}()
	select {
	case err := <-done:
		if err != nil {
			return nil, err
		}
		return &File{contents, io.NopCloser(nil)}, nil
	case <-noWriter.C:
		return nil, fmt.Errorf("it is a named pipe, and nothing has opened it for writing in %v", writerWait)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// sized is a reader that has random access already.
type sized interface {
	io.ReaderAt
	Size() int64
}

// Read returns all of a reader that has ReadAt and Size as it is, and reads any
// other into memory.
func Read(r io.Reader) (*io.SectionReader, error) {
	if whole, ok := r.(sized); ok {
		return io.NewSectionReader(whole, 0, whole.Size()), nil
	}
	data, err := io.ReadAll(io.LimitReader(r, maxPiped+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxPiped {
		return nil, fmt.Errorf("a pipe may carry at most %d bytes; save it to a file", maxPiped)
	}
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), nil
}
