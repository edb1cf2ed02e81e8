package desync

import (
	"cmp"
	"context"
	"errors"
	"io"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/files"
	"github.com/kbot-replay/kbot-replay/replay/internal/logs"
)

// Side is an open file: a replay, a wire capture, a wire snapshot or a dump. It is for
// one goroutine.
type Side struct {
	name   string
	data   *io.SectionReader
	parts  []logs.Part    // of a folder, which has no data
	closer io.Closer      // nil if the caller owns the file
	reader *replay.Reader // nil if it is not a replay
}

// Open opens the file at a path, which may be a pipe.
func Open(ctx context.Context, path string) (*Side, error) {
	inputs, err := openAll(ctx, []string{path})
	if err != nil {
		return nil, err
	}
	return inputs[0], nil
}

// openAll opens files in turn, and then tests their checksums side by side.
func openAll(ctx context.Context, paths []string) ([]*Side, error) {
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	var opened []io.Closer
	inputs, failures := make([]*Side, len(paths)), make([]error, len(paths))
	for i, path := range paths {
		if parts := partsOf(path); parts != nil {
			inputs[i], opened = &Side{name: path, parts: parts}, append(opened, io.NopCloser(nil))
			continue
		}
		file, err := files.OpenLarge(ctx, path, logs.Starts)
		if err != nil {
			failures[i] = replay.InFile(path, err)
			break
		}
		opened = append(opened, file)
		readers.Go(func() error {
			inputs[i], failures[i] = Read(path, file)
			return nil
		})
	}
	err := cmp.Or(readers.Wait(), cmp.Or(failures...))
	for i, file := range opened {
		if err != nil {
			file.Close()
		} else {
			inputs[i].closer = file
		}
	}
	return inputs, err
}

// IsRun reports whether a path is that of a folder with a dump for each tick, which counts as one dump.
// The names of its files differ only in a number, which is the tick.
func IsRun(path string) bool { return partsOf(path) != nil }

func partsOf(path string) []logs.Part {
	if !files.IsFolder(path) {
		return nil
	}
	names, links, err := files.List(path)
	if err != nil || links != nil {
		return nil
	}
	return logs.PartsOf(path, names)
}

// Read is [Open] for a reader, which reports and errors call by a name. One that has
// ReadAt and Size, as a [bytes.Reader] does, is used in place for as long as the
// input is. Any other is read into memory.
func Read(name string, r io.Reader) (*Side, error) {
	data, err := files.Read(r)
	if err != nil {
		return nil, replay.InFile(name, err)
	}
	reader, err := replay.NewReader(data, data.Size())
	if err != nil && !errors.Is(err, replay.ErrNotReplay) {
		return nil, replay.InFile(name, err)
	}
	return &Side{name: name, data: data, reader: reader}, nil
}

// Close closes the file that [Open] opened.
func (in *Side) Close() error {
	if in.closer == nil {
		return nil
	}
	return in.closer.Close()
}

// withFile calls use on the file at a path.
func withFile[Result any](ctx context.Context, path string, use func(*Side) (*Result, error)) (*Result, error) {
	in, err := Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	return use(in)
}

// failed puts the input's name before an error.
func (in *Side) failed(err error) error {
	return replay.InFile(cmp.Or(in.name, "this build's run"), err)
}

// needReplay returns an error if the input is of another kind.
func (in *Side) needReplay() error {
	if in.reader == nil {
		return in.failed(replay.ErrNotReplay)
	}
	return nil
}

// damage says what is wrong with a replay, or gives "".
func (in *Side) damage() string {
	if in.reader.Damage() == nil {
		return ""
	}
	return in.reader.Damage().Error()
}
