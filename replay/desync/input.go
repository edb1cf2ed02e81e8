package desync

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/seekable"
)

// input is one side of a comparison.
type input struct {
	*replay.Reader // nil if the file is not a replay
	path           string
	data           *io.SectionReader
	file           *os.File
	engine         []string
	made           *localRun       // if this build has just made the recording
	only           *replay.Stretch // if not nil, the one stretch to compare
}

func openInput(path string) (*input, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, inFile(path, err)
	}
	in := &input{path: path, file: file}
	in.data, err = seekable.Contents(file)
	if err == nil {
		in.Reader, err = replay.NewReader(in.data, in.data.Size())
	}
	if err != nil && !errors.Is(err, replay.ErrNotReplay) {
		file.Close()
		return nil, inFile(path, err)
	}
	return in, nil
}

// openReplay is openInput for what must be a replay.
func openReplay(path string) (*input, error) {
	in, err := openInput(path)
	if err == nil && in.Reader == nil {
		in.close()
		return nil, inFile(path, replay.ErrNotReplay)
	}
	return in, err
}

// inFile puts a file's name before an error, once. An interrupt is no file's fault.
func inFile(path string, err error) error {
	if pathErr, ok := err.(*fs.PathError); ok { //nolint:errorlint // a wrapped one has more to say
		err = pathErr.Err
	}
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return fmt.Errorf("%s: %w", cmp.Or(path, "this build's run"), err)
}

func (in *input) close() { in.file.Close() }

func (in *input) compared() []*replay.Stretch {
	if in.only != nil {
		return []*replay.Stretch{in.only}
	}
	return in.Stretches()
}

func (in *input) first() uint32 { return in.Stretches()[0].First() }
func (in *input) last() uint32  { return in.Stretches()[len(in.Stretches())-1].Last() }

func (in *input) damage() string {
	if in.Damage() == nil {
		return ""
	}
	return in.Damage().Error()
}

func (in *input) describe() Run {
	h := in.Header()
	return Run{
		Path:   in.path,
		First:  in.first(),
		Last:   in.last(),
		Build:  new(h.Build),
		Rules:  h.Rules,
		Damage: in.damage(),
	}
}
