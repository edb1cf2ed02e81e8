package desync

import (
	"cmp"
	"context"
	"errors"
	"io"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync/internal/capture"
	"github.com/kbot-replay/kbot-replay/replay/engine"
	"github.com/kbot-replay/kbot-replay/replay/internal/fields"
	"github.com/kbot-replay/kbot-replay/replay/internal/files"
	"github.com/kbot-replay/kbot-replay/replay/internal/logs"
)

// Side is one run of a match: a replay, a wire capture or another game's dump. It is for one goroutine.
//
// [Open] and [Read] give a side with its Name, and its Reader if it is a replay. How the rest is read
// depends on the options and on the other side, so each comparison fills that in on a copy.
type Side struct {
	Name   string
	Reader *replay.Reader // nil unless it is a replay

	First, Last uint32
	Stride      uint32 // how far apart the last two states of a dump or an import are; 0 for other files
	Damage      string // "" if it is whole
	Header      *replay.Header

	// Converted is set for a dump that was made into a replay, to be compared with an imported one.
	Converted bool

	// DescribeOrder gives one of its orders on one line.
	DescribeOrder func(replay.Order) string

	data   *io.SectionReader // nil for a folder
	parts  []logs.Part       // the files of a folder
	closer io.Closer         // nil if the caller owns the file
	mu     *sync.Mutex       // that of its [Session]

	stretches []stretch // in the order of play
	damage    error     // Damage, with the file's name

	// A wire capture has hashes of only a few ticks, and each is of only a part of the state.
	capture *capture.Capture // nil for any other file

	// These are for another game's states, in a dump or imported from one.
	dump    *logs.File // nil for any other file
	ticks   int64      // how many it holds; 0 for other files
	regular bool       // all of its ticks are Stride apart
	leftOut []string   // the parts of the file that were not read

	filter   *fields.Filter // nil for all fields, and for a dump, whose states hold no others
	unchosen []string       // the fields of any side that are not compared
	unshared []string       // see [fields.Choice]

	engine engine.Program // the build that runs it again; without a Command, this build does
	fresh  *localRun      // set if this build has just made the recording
}

// Info describes the side for a report, once it has been read.
func (s *Side) Info() SideInfo {
	info := SideInfo{Path: s.Name, First: s.First, Last: s.Last, Rules: s.Header.Rules, Damage: s.Damage}
	if s.Reader != nil {
		info.Build = new(s.Header.Build)
		info.LastHash, _ = s.stretches[len(s.stretches)-1].Hash(s.Last) // the comparison reports any damage
	}
	return info
}

// isLone reports whether the side is a single wire snapshot, which has no end to fall short of.
func (s *Side) isLone() bool { return s.capture != nil && s.capture.Lone }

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
			inputs[i], opened = &Side{Name: path, parts: parts}, append(opened, io.NopCloser(nil))
			continue
		}
		file, err := files.OpenLarge(ctx, path, logs.LooksLikeLog)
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
// side is. Any other is read into memory.
func Read(name string, r io.Reader) (*Side, error) {
	data, err := files.Read(r)
	if err != nil {
		return nil, replay.InFile(name, err)
	}
	reader, err := replay.NewReader(data, data.Size())
	if err != nil && !errors.Is(err, replay.ErrNotReplay) {
		return nil, replay.InFile(name, err)
	}
	return &Side{Name: name, data: data, Reader: reader}, nil
}

// NewSide takes a replay that is open, and the name by which reports and errors call it.
func NewSide(name string, r *replay.Reader) *Side { return &Side{Name: name, Reader: r} }

// Close closes the file that [Open] opened.
func (s *Side) Close() error {
	if s.closer == nil {
		return nil
	}
	return s.closer.Close()
}

// Wrap puts the side's name before an error.
func (s *Side) Wrap(err error) error {
	return replay.InFile(cmp.Or(s.Name, "this build's run"), err)
}

// NeedReplay returns an error if the side is another kind of file.
func (s *Side) NeedReplay() error {
	if s.Reader == nil {
		return s.Wrap(replay.ErrNotReplay)
	}
	return nil
}
