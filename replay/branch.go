package replay

import (
	"context"
	"fmt"
	"io"
	"slices"
)

// BranchTicks returns the ticks at which [Reader.Branch] can leave the replay, in rising order. Those
// are the keyframes of its first stretch at which the recorder had nothing left to write.
func (r *Reader) BranchTicks() (ticks []uint32) {
	if r.header.Format != Format {
		return nil
	}
	s, every := r.stretches[0], uint32(maxBlockTicks)
	if r.header.Evidence != EvidenceHash {
		every = digestTicks(r.header.Schema)
	}
	for _, c := range s.states {
		if c.kind == keyframeChunk && c.tick%every == 0 && c.tick < s.Last() {
			ticks = append(ticks, c.tick)
		}
	}
	return ticks
}

// Branch is [Record] for a match that has gone as this replay does up to one of its [Reader.BranchTicks],
// where the engine now is. It copies those ticks from the replay, and so needs none of their states.
// If the engine's state is not the recorded one, the error is a [*Mismatch].
func (r *Reader) Branch(ctx context.Context, w io.Writer, tick uint32, m Match) error {
	if !slices.Contains(r.BranchTicks(), tick) {
		return fmt.Errorf("the replay cannot be branched at tick %d", tick)
	}
	s := r.stretches[0]
	recorded, err := s.Hash(tick)
	if err != nil {
		return err
	}
	now, err := StateOf(m.Engine)
	if err != nil {
		return err
	}
	if now.Hash() != recorded {
		return &Mismatch{Tick: tick, Keyframe: tick}
	}
	recorder, err := NewRecorder(io.Discard, r.header, tick, now)
	if err != nil {
		return err
	}
	recorder.w = w
	recorder.offset, recorder.index = s.upTo(tick)
	if _, err := io.Copy(w, io.NewSectionReader(r.file, 0, recorder.offset)); err != nil {
		return err
	}
	return recorder.playToEnd(ctx, m)
}

// upTo returns the size and the index that the file had when its recorder had written a tick.
func (s *Stretch) upTo(tick uint32) (size int64, index []byte) {
	for _, c := range slices.Concat(s.blocks, s.digests) {
		if c.lastTick() <= tick {
			size = max(size, c.end())
		}
	}
	for _, c := range s.states {
		if c.tick <= tick && (c.kind == startChunk || c.kind == keyframeChunk) {
			index = appendIndex(index, c.kind, c.tick, c.offset)
		}
	}
	return size, index
}
