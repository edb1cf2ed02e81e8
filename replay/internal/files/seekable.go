// Package files gives random access to a file that may be a pipe.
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
	// maxPiped bounds a file that cannot be read in place.
	maxPiped = 128 << 20

	// maxSpooled bounds one that is kept in a temporary file instead, once it passes spoolFrom.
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

// Open returns a regular file as it is, and reads any other into memory. It stops
// waiting for a pipe when ctx ends.
func Open(ctx context.Context, path string) (*File, error) { return OpenLarge(ctx, path, nil) }

// OpenLarge is [Open], but keeps a long pipe in a temporary file if mayBeLarge, which may be
// nil, says so of its start.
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

// readStream works on a goroutine, because nothing portable interrupts the opening
// of a named pipe.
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
			contents, err = Keep(file, mayBeLarge)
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

// Keep is [Read] with the choice that [OpenLarge] has. Closing the result leaves pipe open.
func Keep(pipe io.Reader, mayBeLarge func(start []byte) bool) (*File, error) {
	if whole, ok := pipe.(sized); ok {
		return &File{io.NewSectionReader(whole, 0, whole.Size()), io.NopCloser(nil)}, nil
	}
	start, err := io.ReadAll(io.LimitReader(pipe, spoolFrom))
	if err != nil {
		return nil, err
	}
	whole := io.MultiReader(bytes.NewReader(start), pipe)
	if len(start) == spoolFrom && mayBeLarge != nil && mayBeLarge(start) {
		return Spool(whole)
	}
	contents, err := Read(whole)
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

// NewTemp removes the file's name at once where the system allows, so that no crash leaves it.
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
