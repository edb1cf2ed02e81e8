// Package lossy tells an engine whose restore loses state from one that runs a match wrongly.
package lossy

import (
	"context"
	"errors"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/able"
	"github.com/kbot-replay/kbot-replay/replay/internal/relayout"
)

// Find looks into the error of a playhead that has set out from the keyframe up to a tick. It
// returns nil unless the restore is shown to be at fault.
func Find(
	ctx context.Context, r *replay.Reader, s *replay.Stretch, d replay.Driver, from uint32, failure error,
) *replay.LossyRestore {
	if loss, ok := errors.AsType[*replay.LossyRestore](failure); ok {
		return loss
	}
	mismatch, ok := errors.AsType[*replay.Mismatch](failure)
	if !ok || !s.Fresh() {
		return nil
	}
	var runs [2]*replay.Playhead
	for i := range runs {
		e, err := r.Start(d)
		if err != nil {
			return nil
		}
		defer able.Release(e)
		runs[i] = replay.NewPlayhead(s, e)
	}
	whole, restored := runs[0], runs[1]
	loss := &replay.LossyRestore{Shows: &mismatch.Tick}
	for _, tick := range s.Keyframes() {
		if tick <= from {
			loss.Tick = tick
		}
	}
	if !able.ToRestore(whole.Engine()) || whole.AdvanceTo(ctx, mismatch.Tick) != nil || whole.Check() != nil ||
		restored.Seek(ctx, loss.Tick) != nil || restored.AdvanceTo(ctx, mismatch.Tick) != nil {
		return nil
	}
	loss.Fields = relayout.Differing(whole.Engine().State(), restored.Engine().State())
	if loss.Fields == nil {
		return nil
	}
	return loss
}
