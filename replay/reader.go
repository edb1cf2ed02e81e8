package replay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/kbot-replay/kbot-replay/replay/internal/files"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Reader gives random access to a replay. It keeps only the layout of the file
// and the chunks last used in memory. It is for one goroutine; see
// [Reader.Clone].
type Reader struct {
	chunkFile
	closer    io.Closer
	header    *Header
	stretches []*Stretch
	damage    *Damage
	players   []Player

	// What was decoded last. An offset of 0 stands for nothing.
	block        block
	codec        stateCodec
	stateOffset  int64
	passed       state.Snapshot // the last but one of a walk through deltas, from which a tick is run again
	passedOffset int64
	packed       []byte
	sketches     sketchCursor
}

// Open opens the replay at path, as [NewReader] does.
func Open(path string) (*Reader, error) { return OpenContext(context.Background(), path) }

// OpenContext is [Open], but stops waiting for a pipe when ctx ends.
func OpenContext(ctx context.Context, path string) (*Reader, error) {
	file, err := files.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	r, err := NewReader(file, file.Size())
	if err != nil {
		file.Close()
		return nil, err
	}
	r.closer = file
	return r, nil
}

// NewReader reads a replay's layout and tests every checksum. A file that is
// cut off or corrupt opens as far as its last good tick, so a caller that needs
// all of it must ask [Reader.Damage]. Only one with no good tick is an error.
func NewReader(file io.ReaderAt, size int64) (*Reader, error) {
	r := &Reader{chunkFile: chunkFile{file: file, size: size}, header: new(Header)}
	s := scanner{chunkFile: &r.chunkFile}
	err := r.readHeader(&s)
	if err == nil {
		err = s.scan()
	}
	r.players = s.players
	r.damage = damageAt(s.offset, 0, err)
	if err != nil && r.damage == nil {
		return nil, err
	}
	for _, l := range s.sound() {
		r.stretches = append(r.stretches, &Stretch{r: r, layout: l})
	}
	if len(r.stretches) == 0 {
		return nil, errors.New(r.damage.describe("before its first tick"))
	}
	if r.damage != nil {
		r.damage.LastGood = r.Last()
	}
	return r, nil
}

func (r *Reader) readHeader(s *scanner) error {
	end, err := r.header.read(&r.chunkFile)
	if err != nil {
		return err
	}
	s.evidence, err = ParseEvidence(string(r.header.Evidence))
	if err != nil || r.header.Schema == nil {
		return flawf("the header lacks a schema or a level of evidence")
	}
	s.offset, r.schema = end, r.header.Schema
	if r.header.Format > 1 {
		s.offset, err = r.header.readDefinitions(&r.chunkFile, end)
	}
	return err
}

// Close closes the file that [Open] opened.
func (r *Reader) Close() error {
	if r.closer == nil {
		return nil
	}
	return r.closer.Close()
}

// Clone returns a Reader of the same file for another goroutine. It is good for
// as long as r is open, and needs no closing.
func (r *Reader) Clone() *Reader {
	clone := &Reader{header: r.header, damage: r.damage, players: r.players}
	clone.chunkFile = chunkFile{file: r.file, size: r.size, schema: r.schema}
	for _, s := range r.stretches {
		clone.stretches = append(clone.stretches, &Stretch{r: clone, layout: s.layout})
	}
	return clone
}

// Header returns the file's header, which the caller must not change.
func (r *Reader) Header() *Header { return r.header }

// Damage returns nil if the file is whole.
func (r *Reader) Damage() *Damage { return r.damage }

// Stretches returns the file's stretches in order. There is at least one, and
// one more for each resync.
func (r *Reader) Stretches() []*Stretch { return r.stretches }

// Ticks returns how many steps the file holds.
func (r *Reader) Ticks() (ticks int64) {
	for _, s := range r.stretches {
		ticks += int64(s.Last() - s.First())
	}
	return ticks
}

// First returns the tick that the first stretch starts from.
func (r *Reader) First() uint32 { return r.stretches[0].First() }

// Last returns the tick that the last stretch ends at.
func (r *Reader) Last() uint32 { return r.stretches[len(r.stretches)-1].Last() }

// Fresh reports whether the whole file follows from its header and its orders: it
// has no late start and no resync.
func (r *Reader) Fresh() bool { return len(r.stretches) == 1 && r.stretches[0].Fresh() }

// At returns the first stretch that holds a tick.
func (r *Reader) At(tick uint32) (*Stretch, error) {
	for i, s := range r.stretches {
		switch {
		case tick > s.Last():
		case tick >= s.First():
			return s, nil
		case i == 0:
			return nil, fmt.Errorf("there is no tick %d: the replay starts at tick %d", tick, s.First())
		default:
			return nil, fmt.Errorf("there is no tick %d: a resync goes from tick %d to tick %d",
				tick, r.stretches[i-1].Last(), s.First())
		}
	}
	if r.damage != nil {
		return nil, fmt.Errorf("there is no tick %d: the replay is %w", tick, r.damage)
	}
	return nil, fmt.Errorf("there is no tick %d: the replay ends at tick %d", tick, r.Last())
}

// Start opens an engine at tick 0 of the file's match. If that panics, the error is a [*Crash].
func (r *Reader) Start(d Driver) (e Engine, err error) {
	if !CanRun(d, r.header.Engine) {
		return nil, fmt.Errorf("it was recorded with the engine %q, and this build runs only %q; "+
			"--engine names another",
			r.header.Engine, d.Name())
	}
	if crash := Guard(nil, 0, func() { e, err = d.Open(r.header) }); crash != nil {
		return nil, crash
	}
	return e, err
}

// failure turns an error in decoding a chunk into a [*Damage]. Such a chunk has passed its checksums.
func (r *Reader) failure(c chunk, err error) error {
	if damage := damageAt(c.offset, max(c.tick, 1)-1, err); damage != nil {
		return damage
	}
	return err
}

// InFile puts a file's name before an error, in place of the name and the operation
// that the system's own errors have. It returns nil for nil.
func InFile(name string, err error) error {
	if pathErr, ok := err.(*fs.PathError); ok { //nolint:errorlint // a wrapped one has more to say
		err = pathErr.Err
	}
	switch {
	case err == nil || errors.Is(err, context.Canceled): // an interrupt is no file's fault
		return err
	case name == "": // as from a shell variable that is not set
		return errors.New("the name of a file or folder is empty")
	}
	return fmt.Errorf("%s: %w", name, err)
}
