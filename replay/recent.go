package replay

// This file is the flight recorder. It holds the newest state whole, and each earlier one as its XOR
// with the state after it. That is mostly zeros, and is compressed.

import (
	"bytes"
	"crypto/subtle"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/klauspost/compress/s2"

	"github.com/kbot-replay/kbot-replay/replay/internal/sized"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// maxRecentBytes bounds what a recorder keeps besides the newest state. Past it, the oldest ticks go.
const maxRecentBytes = 64 << 20

// KeepRecent turns on the flight recorder. From the next tick on, the recorder keeps the states of
// so many of the latest ticks in memory, for [Recorder.Desynced]. It keeps fewer if their changes
// would take over 64 MiB, and none from before a resync.
func (r *Recorder) KeepRecent(ticks int) { r.recent.most = max(ticks, 0) }

// Desynced writes the states that the flight recorder holds, with every recorded tick. Call it when the
// game finds a desync, on each side that learns of it, and before any [Recorder.Resync]. The recording
// can go on, and no later call writes a state again.
func (r *Recorder) Desynced() error { return r.DesyncedSince(0) }

// DesyncedSince is [Recorder.Desynced] for a game that knows a tick at which the sides still agreed. It
// saves time by leaving out the states before that.
func (r *Recorder) DesyncedSince(agreed uint32) error {
	if err := r.Flush(); err != nil {
		return err
	}
	if r.recent.most == 0 {
		return errors.New("the flight recorder is off, so there are no recent states to write")
	}
	chunks, err := r.packRecent(agreed)
	if err != nil {
		return err
	}
	for _, c := range slices.Backward(chunks) {
		r.out = append(r.out, c...)
	}
	r.stored = r.stored || len(chunks) > 0
	return r.write()
}

// packRecent returns a chunk for each kept state from a tick on that the file lacks, the newest first.
func (r *Recorder) packRecent(from uint32) (chunks [][]byte, err error) {
	isWanted := func(k keptTick) bool { return k.tick >= from && !k.stored }
	oldest := slices.IndexFunc(r.recent.ticks, isWanted)
	if oldest < 0 {
		return nil, nil
	}
	kept, now := r.recent.ticks[oldest:], r.recent.newest.Clone()
	var codec stateCodec // whose last state is that of the tick before now
	for i, k := range slices.Backward(kept) {
		if i > 0 {
			codec.last.CopyFrom(now)
			undo(codec.last, k.changes)
		} else {
			// Like a keyframe, the oldest names the rows that came and went before it. So no delta builds on it.
			now = r.texts.Flush(now)
		}
		if k.stored {
			r.texts.Add(now)
		} else {
			chunk, err := r.packLate(&codec, k.tick, now, i > 1 && !kept[i-1].stored)
			if err != nil {
				return nil, err
			}
			chunks = append(chunks, chunk)
		}
		now, codec.last = codec.last, now
	}
	for i := range kept {
		kept[i].stored = true
	}
	return chunks, nil
}

// packLate returns the chunk of a state whose tick is already in the file.
func (r *Recorder) packLate(codec *stateCodec, tick uint32, s state.Snapshot, delta bool) ([]byte, error) {
	if err := s.Validate(); err != nil {
		return nil, fmt.Errorf("tick %d: %w", tick, err)
	}
	k := lateDeltaChunk
	if !delta {
		k = lateChunk
	}
	r.payload = codec.pack(r.payload[:0], s, delta)
	return appendChunk(nil, k, tick, 1, r.payload)
}

// recentStates holds the states of an unbroken run of ticks.
type recentStates struct {
	most   int        // ticks; 0 if it is off
	ticks  []keptTick // the oldest first
	newest state.Snapshot
	bytes  int // of all the changes
}

type keptTick struct {
	tick   uint32
	stored bool // its state is in the file

	// changes has sized bytes for each table: the rows of the tick before, XORed and compressed, or
	// nothing if they are the same.
	changes []byte
}

// add keeps the state of the next tick.
func (r *recentStates) add(tick uint32, s state.Snapshot, stored bool) {
	if r.most == 0 {
		r.clear()
		return
	}
	scratch := encodeBuffers.Get().(*encodeBuffer)
	defer encodeBuffers.Put(scratch)
	changes := bytes.Clone(scratch.encode(r.newest, s))
	r.newest.CopyFrom(s)
	r.ticks = append(r.ticks, keptTick{tick, stored, changes})
	r.bytes += len(changes)
	for len(r.ticks) > r.most || len(r.ticks) > 1 && r.bytes > maxRecentBytes {
		r.bytes -= len(r.ticks[0].changes)
		r.ticks[0] = keptTick{}
		r.ticks = r.ticks[1:]
	}
}

func (r *recentStates) clear() { *r = recentStates{most: r.most} }

// encodeBuffer is storage for reuse. Recorders share it, since a host has many.
type encodeBuffer struct{ table, changes []byte }

var encodeBuffers = sync.Pool{New: func() any { return new(encodeBuffer) }}

// encode returns the changes of a [keptTick], which are good until the next call. It overwrites before.
func (b *encodeBuffer) encode(before, after state.Snapshot) []byte {
	b.changes = b.changes[:0]
	for i, rows := range before.Tables {
		b.table = b.table[:0]
		if !bytes.Equal(rows, after.Tables[i]) {
			subtle.XORBytes(rows, rows, after.Tables[i])
			b.table = s2.Encode(b.table[:cap(b.table)], rows)
		}
		b.changes = sized.Append(b.changes, b.table)
	}
	return b.changes
}

// undo turns a state into that of the tick before.
func undo(s state.Snapshot, changes []byte) {
	for i, rows := range s.Tables {
		var packed []byte
		packed, changes, _ = sized.Cut(changes)
		if len(packed) > 0 {
			before := must(s2.Decode(nil, packed))
			subtle.XORBytes(before, before, rows)
			s.Tables[i] = before
		}
	}
}
