package script

import (
	"context"
	"errors"
	"fmt"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
)

// watcher is told of the ticks of a replay.
type watcher interface {
	// tracer is called once, before the match starts.
	tracer(*kbot.Scripts) cob.Tracer
	// jumped is called when the engine has come to a tick without tracing it.
	jumped(e *kbot.Engine) error
	// ran is called after a traced tick has been checked. It may return errDone.
	ran(e *kbot.Engine) error
}

// errDone is how a watcher ends a run early.
var errDone = errors.New("nothing is left to watch")

// open starts the match of a replay. NewTracer may be nil.
func open(r *replay.Reader, newTracer func(*kbot.Scripts) cob.Tracer) (e *kbot.Engine, err error) {
	if engine := r.Header().Engine; engine != (kbot.Driver{}).Name() {
		return nil, fmt.Errorf("it is of the engine %q, which has no unit scripts", engine)
	}
	if crash := replay.Guard(nil, 0, func() { e, err = kbot.OpenTraced(r.Header(), newTracer) }); crash != nil {
		return nil, crash
	}
	return e, err
}

// play traces a span of ticks. If this build does not reproduce one, the error is a [*replay.Mismatch],
// and the watcher is not told that it ran. A span that reaches into a damaged part gives a [*replay.Damage].
func play(ctx context.Context, r *replay.Reader, ticks replay.Span, w watcher) error {
	var trace cob.Tracer
	tracesSetup := ticks.First == 0 && r.Stretches()[0].Fresh()
	e, err := open(r, func(scripts *kbot.Scripts) cob.Tracer {
		trace = w.tracer(scripts)
		if tracesSetup {
			return trace
		}
		return nil
	})
	if err != nil {
		return err
	}
	for i, s := range r.Stretches() {
		if s.Last() < ticks.First || s.First() > ticks.Last {
			continue
		}
		p := replay.NewPlayhead(s, e)
		if tracesSetup && i == 0 {
			err = checked(p.Check(), e, w)
		} else {
			err = jump(ctx, p, tickBefore(ticks.First, s), e, w)
		}
		e.World().Trace(trace)
		for err == nil && p.Tick() < min(ticks.Last, s.Last()) {
			err = checked(p.Step(ctx), e, w)
		}
		if errors.Is(err, errDone) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return endOf(r, ticks.Last)
}

// tickBefore returns the tick from which a stretch must run in order to trace a tick, or as much as it can.
func tickBefore(tick uint32, s *replay.Stretch) uint32 { return max(tick, s.First()+1) - 1 }

// checked tells the watcher of a tick, unless its check has failed.
func checked(failure error, e *kbot.Engine, w watcher) error {
	if failure != nil {
		return failure
	}
	return w.ran(e)
}

func jump(ctx context.Context, p *replay.Playhead, tick uint32, e *kbot.Engine, w watcher) error {
	e.World().Trace(nil)
	if err := p.Seek(ctx, tick); err != nil {
		return err
	}
	return w.jumped(e)
}

// endOf returns why a replay does not reach a tick, or nil if it does or is complete.
func endOf(r *replay.Reader, tick uint32) error {
	switch {
	case tick <= r.Last():
	case r.Crash() != nil:
		return r.Crash()
	case r.Damage() != nil:
		return r.Damage()
	}
	return nil
}
