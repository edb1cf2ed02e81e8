package replay

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/kbot-replay/kbot-replay/replay/sketch"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// blockBytes is the size at which waiting orders or sketches are written early.
const blockBytes = 1 << 20

// Recorder writes a replay as its match runs. It holds back at most 256 ticks,
// and whatever it has written is readable even if it writes no more. Once a
// write has failed, every later call gives the same error.
type Recorder struct {
	w      io.Writer
	offset int64
	err    error
	header *Header

	tick   uint32
	hash   uint64
	stored bool // the state of tick is in the file

	// The ticks that are not yet written.
	waiting        int
	hashes, orders []byte

	sketches *sketch.Writer // nil at EvidenceHash
	span     span           // the ticks of the next digest
	codec    stateCodec
	texts    state.TextPool // of the ticks since the last stored state
	recent   recentStates
	index    []byte
	summary  *Summary // nil if the file is to have none
	players  int      // how many it has named

	payload, out []byte // storage for reuse
}

// NewRecorder starts a replay with the state at a tick: 0 for a whole match, or
// a later one for a player who joins it. It writes whole chunks at a time, so w
// needs no buffer.
func NewRecorder(w io.Writer, h *Header, tick uint32, start state.Snapshot) (*Recorder, error) {
	evidence, err := ParseEvidence(string(cmp.Or(h.Evidence, EvidenceFields)))
	err = cmp.Or(err, start.Schema.Validate())
	if err != nil {
		return nil, err
	}
	header := *h
	header.Evidence = evidence
	header.Build = *cmp.Or(h.Maker, new(ThisBuild()))
	header.Schema = start.Schema
	r := &Recorder{w: w, header: &header}
	if evidence != EvidenceHash {
		r.sketches = sketch.NewWriter(start.Schema)
		r.span.most = digestTicks(start.Schema)
	}
	r.out, err = header.MarshalBinary()
	if err != nil {
		return nil, err
	}
	definitions, err := encodeDefinitions(header.Definitions)
	if err != nil {
		return nil, err
	}
	r.chunk(compiledChunk, 0, 0, definitions)
	header.Setup, header.Game = nil, nil // they are written, and may be large
	header.Symbols, header.Definitions = nil, Definitions{}
	if err := r.Resync(tick, start); err != nil {
		return nil, err
	}
	return r, nil
}

// Tick returns the last tick that was recorded.
func (r *Recorder) Tick() uint32 { return r.tick }

// Hash returns the hash of the last tick that was recorded.
func (r *Recorder) Hash() uint64 { return r.hash }

// Record adds the next tick: its orders, and the state after them. It keeps
// neither. It refuses rows that are not in rising order of their ids.
func (r *Recorder) Record(orders []Order, after state.Snapshot) error {
	switch {
	case r.err != nil:
		return r.err
	case r.tick == math.MaxUint32:
		return fmt.Errorf("tick %d is the last that a replay can hold", r.tick)
	case len(after.Tables) != len(r.header.Schema):
		return fmt.Errorf("tick %d: the state has %d tables, and the replay %d",
			r.tick+1, len(after.Tables), len(r.header.Schema))
	}
	after.Schema = r.header.Schema
	keyframe := isKeyframe(r.tick+1, after)
	packed, err := appendOrders(r.orders, r.waiting, orders)
	if err == nil && (keyframe || r.header.Evidence == EvidenceFull) {
		err = after.Validate()
	}
	if err == nil && !r.takeRows(r.tick+1, after) {
		err = after.Validate() // for its message
	}
	if err != nil {
		return fmt.Errorf("tick %d: %w", r.tick+1, err)
	}
	r.orders = packed
	r.add(r.tick+1, after)
	r.span.add(r.hash)
	switch {
	case keyframe:
		after = r.store(keyframeChunk, after)
	case r.header.Evidence == EvidenceFull:
		r.store(deltaChunk, after)
	case r.sketches != nil:
		r.texts.Add(after)
	}
	if r.header.Evidence != EvidenceFull {
		r.recent.add(r.tick, after, keyframe)
	}
	if r.sketches != nil && r.tick%r.span.most == 0 {
		r.endSpan()
	}
	if r.tick%maxBlockTicks == 0 || r.waitingBytes() >= blockBytes {
		return r.Flush()
	}
	return r.write()
}

func (r *Recorder) waitingBytes() int {
	if r.sketches == nil {
		return len(r.orders)
	}
	return len(r.orders) + r.sketches.Len()
}

// takeRows does the part of [state.Snapshot.Validate] that is quick enough for every tick:
// rows are whole, and their ids rise. If so, it adds the state to the sketches, which see
// the order of the ids on their way.
func (r *Recorder) takeRows(tick uint32, s state.Snapshot) bool {
	for i, rows := range s.Tables {
		t := &s.Schema[i]
		if len(rows)%t.RowSize != 0 || r.sketches == nil && !idsRise(t, rows) {
			return false
		}
	}
	return r.sketches == nil || r.sketches.Add(tick, s)
}

func idsRise(t *state.Table, rows []byte) bool {
	var before state.ID
	for at := 0; at < len(rows); at += t.RowSize {
		id := t.ID(rows[at:])
		if at > 0 && id <= before {
			return false
		}
		before = id
	}
	return true
}

// Resync marks that the match goes on from a state that came from elsewhere, at
// the last recorded tick or a later one. That begins a new [Stretch].
func (r *Recorder) Resync(tick uint32, s state.Snapshot) error {
	switch {
	case r.err != nil:
		return r.err
	case tick < r.tick:
		return fmt.Errorf("cannot go back to tick %d after recording tick %d", tick, r.tick)
	case !s.Schema.SameLayout(r.header.Schema):
		return fmt.Errorf("tick %d: the state has another schema than the replay", tick)
	}
	if err := s.Validate(); err != nil {
		return fmt.Errorf("tick %d: %w", tick, err)
	}
	r.endSpan()
	r.takeRows(tick, s) // it is valid
	r.add(tick, s)
	r.store(startChunk, s)
	r.recent.clear()
	r.endSpan()
	return r.write()
}

// Flush writes every recorded tick. Each call adds 50 bytes to the file, or
// several hundred with sketches, so a live match calls it about once a second.
func (r *Recorder) Flush() error {
	r.endBlock()
	return r.write()
}

var errFinished = errors.New("the replay is finished")

// Finish completes the file, without closing the writer. It stores last, the
// state of the last recorded tick, unless that is the zero Snapshot. A file that
// is never finished reads as cut off.
func (r *Recorder) Finish(last state.Snapshot) error {
	if r.err == nil && last.Schema != nil {
		if last.Hash() != r.hash {
			return cmp.Or(r.Flush(),
				fmt.Errorf("the state to finish with is not that of tick %d, the last recorded", r.tick))
		}
		if err := last.Validate(); err != nil {
			return cmp.Or(r.Flush(), fmt.Errorf("tick %d: %w", r.tick, err))
		}
		if !r.stored {
			r.store(keyframeChunk, last)
		}
	}
	r.endSpan()
	r.writeSummary()
	r.chunk(indexChunk, r.tick, 0, r.index)
	err := r.write()
	r.err = cmp.Or(err, errFinished)
	return err
}

func (r *Recorder) add(tick uint32, s state.Snapshot) {
	r.tick = tick
	r.hash = s.Hash()
	r.stored = false
	r.hashes = le.AppendUint64(r.hashes, r.hash)
	r.waiting++
}

// store adds a state to the next write. It returns that state with the texts that it has added.
func (r *Recorder) store(k kind, s state.Snapshot) state.Snapshot {
	s = r.texts.Flush(s)
	if k != deltaChunk {
		r.index = appendIndex(r.index, k, r.tick, r.offset+int64(len(r.out)))
	}
	r.payload = r.codec.pack(r.payload[:0], s, k == deltaChunk)
	r.chunk(k, r.tick, 1, r.payload)
	r.stored = true
	if r.header.Evidence == EvidenceFull {
		r.codec.last.CopyFrom(s)
	}
	return s
}

// appendIndex appends a keyframe's entry in the index.
func appendIndex(b []byte, k kind, tick uint32, offset int64) []byte {
	return le.AppendUint64(le.AppendUint32(append(b, byte(k)), tick), uint64(offset))
}

func (r *Recorder) endBlock() {
	if r.waiting == 0 {
		return
	}
	first := r.tick - uint32(r.waiting-1)
	if r.sketches != nil {
		r.payload = appendSketches(r.payload[:0], r.sketches, r.hashes)
		r.chunk(sketchChunk, first, r.waiting, r.payload)
	}
	r.hashes = append(r.hashes, r.orders...)
	r.chunk(ticksChunk, first, r.waiting, r.hashes)
	r.waiting = 0
	r.hashes = r.hashes[:0]
	r.orders = r.orders[:0]
}

// chunk adds a chunk to the next write.
func (r *Recorder) chunk(k kind, tick uint32, ticks int, payload []byte) {
	if r.err == nil {
		r.out, r.err = appendChunk(r.out, k, tick, ticks, payload)
	}
}

func (r *Recorder) write() error {
	if r.err == nil && len(r.out) > 0 {
		_, r.err = r.w.Write(r.out)
		r.offset += int64(len(r.out))
		r.out = r.out[:0]
	}
	return r.err
}

// Seal completes the copy of a replay that was taken just after a [Recorder.Flush], so that it
// does not read as cut off. It leaves a whole file as it is, and refuses any other damage.
func Seal(file *os.File) error {
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	ending, err := Ending(file, size)
	if err == nil {
		_, err = file.Write(ending)
	}
	return err
}

// Ending returns the bytes that [Seal] would append to a replay.
func Ending(file io.ReaderAt, size int64) ([]byte, error) {
	r := &Reader{chunkFile: chunkFile{file: file, size: size}, header: new(Header)}
	s := scanner{chunkFile: &r.chunkFile}
	if err := r.readHeader(&s); err != nil {
		return nil, err
	}
	err := s.scan()
	if err == nil || s.offset != size || len(s.stretches) == 0 || !s.open().whole() {
		return nil, err
	}
	return appendChunk(nil, indexChunk, uint32(s.open().next-1), 0, s.index)
}
