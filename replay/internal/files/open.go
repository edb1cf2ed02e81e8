// Package files opens files and pipes for random access, makes temporary files, and lists folders.
package files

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
	// maxPiped limits a pipe that is read into memory.
	maxPiped = 128 << 20

	// maxSpooled limits a pipe that is copied to a temporary file, which happens from spoolFrom bytes on.
	maxSpooled = 1 << 40
	spoolFrom  = 8 << 20

	// writerWait is how long a named pipe may go without a writer.
	writerWait = 3 * time.Second
)

// File is the contents of an open file.
type File struct {
	*io.SectionReader
	io.Closer
}

// Open opens a regular file in place, and reads any other into memory. It stops waiting for a pipe when ctx ends.
func Open(ctx context.Context, path string) (*File, error) { return OpenLarge(ctx, path, nil) }

// OpenLarge is like [Open], but copies a long pipe to a temporary file if mayBeLarge accepts its first bytes.
// mayBeLarge may be nil.
func OpenLarge(ctx context.Context, path string, mayBeLarge func(start []byte) bool) (*File, error) {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return readStream(ctx, path, info.Mode(), mayBeLarge)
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

// readStream reads a pipe or a device. It uses a goroutine, because there is no portable way to interrupt the
// opening of a named pipe.
func readStream(ctx context.Context, path string, mode fs.FileMode, mayBeLarge func([]byte) bool) (*File, error) {
	noWriter := time.NewTimer(writerWait)
	if mode&fs.ModeNamedPipe == 0 {
		noWriter.Stop()
	}
	var contents *File
	done := make(chan error, 1)
	go func() {
		file, err := os.Open(path)
		noWriter.Stop()
		if err == nil {
			contents, err = ReadLarge(file, mayBeLarge)
			file.Close()
		}
		done <- err
	}()
	select {
	case err := <-done:
		if err != nil {
			return nil, err
		}
		return contents, nil
	case <-noWriter.C:
		return nil, fmt.Errorf("it is a named pipe, and nothing has opened it for writing in %v", writerWait)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// ReadLarge is like [Read], but may use a temporary file as [OpenLarge] does. Closing the result leaves r open.
func ReadLarge(r io.Reader, mayBeLarge func(start []byte) bool) (*File, error) {
	if _, isSized := r.(sized); !isSized && mayBeLarge != nil {
		start, err := io.ReadAll(io.LimitReader(r, spoolFrom))
		if err != nil {
			return nil, err
		}
		r = io.MultiReader(bytes.NewReader(start), r)
		if len(start) == spoolFrom && mayBeLarge(start) {
			return Spool(r)
		}
	}
	contents, err := Read(r)
	return &File{contents, io.NopCloser(nil)}, err
}

// Spool copies a reader to a temporary file.
func Spool(r io.Reader) (*File, error) {
	file, err := NewTemp()
	if err != nil {
		return nil, err
	}
	size, err := io.Copy(file, io.LimitReader(r, maxSpooled+1))
	if err == nil && size > maxSpooled {
		err = fmt.Errorf("a pipe may carry at most %d bytes; save it to a file", int64(maxSpooled))
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return &File{io.NewSectionReader(file, 0, size), file}, nil
}

// Temp is a file that is gone once it is closed.
type Temp struct{ *os.File }

// NewTemp creates a temporary file. It unlinks the file at once where the system allows, so that a crash does
// not leave it behind.
func NewTemp() (Temp, error) {
	file, err := os.CreateTemp("", "kbot-replay-")
	if err != nil {
		return Temp{}, fmt.Errorf("cannot make a temporary file: %w", err)
	}
	os.Remove(file.Name())
	return Temp{file}, nil
}

// Close closes the file, and removes it.
func (t Temp) Close() error {
	defer os.Remove(t.Name())
	return t.File.Close()
}

// sized is a reader that has random access already.
type sized interface {
	io.ReaderAt
	Size() int64
}

// Read gives random access to a reader. It uses one with ReadAt and Size in place, and reads any other into memory.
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
