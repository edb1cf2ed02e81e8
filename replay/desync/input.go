package desync

import (
	"cmp"
	"context"
	"errors"
	"io"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/dumps"
	"github.com/kbot-replay/kbot-replay/replay/internal/folder"
	"github.com/kbot-replay/kbot-replay/replay/internal/seekable"
)

// Input is an open file: a replay, a wire capture, a wire snapshot or a dump. It is for
// one goroutine.
type Input struct {
	name   string
	data   *io.SectionReader
	parts  []dumps.Part   // of a folder, which has no data
	closer io.Closer      // nil if the caller owns the file
	reader *replay.Reader // nil if it is not a replay
}

// Open opens the file at a path, which may be a pipe.
func Open(ctx context.Context, path string) (*Input, error) {
	inputs, err := openAll(ctx, []string{path})
	if err != nil {
		return nil, err
	}
	return inputs[0], nil
}

// openAll opens files in turn, and then tests their checksums side by side.
func openAll(ctx context.Context, paths []string) ([]*Input, error) {
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	var files []io.Closer
	inputs, failures := make([]*Input, len(paths)), make([]error, len(paths))
	for i, path := range paths {
		if parts := partsOf(path); parts != nil {
			inputs[i], files = &Input{name: path, parts: parts}, append(files, io.NopCloser(nil))
			continue
		}
		file, err := seekable.OpenLarge(ctx, path, dumps.Starts)
		if err != nil {
			failures[i] = replay.InFile(path, err)
			break
		}
		files = append(files, file)
		readers.Go(func() error {
			inputs[i], failures[i] = Read(path, file)
			return nil
		})
	}
	err := cmp.Or(readers.Wait(), cmp.Or(failures...))
	for i, file := range files {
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

func partsOf(path string) []dumps.Part {
	if !folder.Is(path) {
		return nil
	}
	names, links, err := folder.List(path)
	if err != nil || links != nil {
		return nil
	}
	return dumps.PartsOf(path, names)
}

// Read is [Open] for a reader, which reports and errors call by a name. One that has
// ReadAt and Size, as a [bytes.Reader] does, is used in place for as long as the
// input is. Any other is read into memory.
func Read(name string, r io.Reader) (*Input, error) {
	data, err := seekable.Read(r)
	if err != nil {
		return nil, replay.InFile(name, err)
	}
	reader, err := replay.NewReader(data, data.Size())
	if err != nil && !errors.Is(err, replay.ErrNotReplay) {
		return nil, replay.InFile(name, err)
	}
	return &Input{name: name, data: data, reader: reader}, nil
}

// Close closes the file that [Open] opened.
func (in *Input) Close() error {
	if in.closer == nil {
		return nil
	}
	return in.closer.Close()
}

// withFile calls use on the file at a path.
func withFile[Result any](ctx context.Context, path string, use func(*Input) (*Result, error)) (*Result, error) {
	in, err := Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	return use(in)
}

// failed puts the input's name before an error.
func (in *Input) failed(err error) error {
	return replay.InFile(cmp.Or(in.name, "this build's run"), err)
}

// needReplay returns an error if the input is of another kind.
func (in *Input) needReplay() error {
	if in.reader == nil {
		return in.failed(replay.ErrNotReplay)
	}
	return nil
}

// damage says what is wrong with a replay, or gives "".
func (in *Input) damage() string {
	if in.reader.Damage() == nil {
		return ""
	}
	return in.reader.Damage().Error()
}
