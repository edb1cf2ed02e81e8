package rerun

import (
	"bytes"
	"context"
	"fmt"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Record returns a replay of each [replay.Playhead.State] from where it is up to a tick. Each
// call of advance must move the playhead on by one tick. If the engine crashes, the
// replay ends with that, and is returned beside the error.
func Record(ctx context.Context, h *replay.Header, p *replay.Playhead, last uint32, advance func() error) (
	[]byte, error,
) {
	header := *h
	header.TakeFrom(p.Engine())
	schema := p.State().Schema
	next := func(uint32) ([]replay.Order, error) {
		if p.Tick() >= last {
			return nil, replay.ErrOver
		}
		err := advance()
		if err == nil && !p.State().Schema.SameLayout(schema) {
			err = fmt.Errorf("in tick %d a value is too large for the recording's field", p.Tick())
		}
		return p.Orders(), err
	}
	var file bytes.Buffer
	err := replay.Record(ctx, &file, &header, p.Tick(), replay.Match{Engine: projected{p.Engine(), p}, Next: next})
	return file.Bytes(), err
}

// projected is an engine that gives its states in the schema of a playhead's source.
type projected struct {
	replay.Engine
	playhead *replay.Playhead
}

func (e projected) State() state.Snapshot { return e.playhead.State() }

func (e projected) Capabilities() replay.Capabilities {
	return replay.Capabilities{Err: e.playhead.Err}
}
