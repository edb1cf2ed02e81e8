package rerun

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"github.com/kbot-replay/kbot-replay/replay"
)

// Record returns a replay of each [replay.Playhead.State] from where it is up to a tick. Each
// call of advance must move the playhead on by one tick. If the engine crashes, the
// replay ends with that, and is returned beside the error.
func Record(h *replay.Header, p *replay.Playhead, last uint32, advance func() error) ([]byte, error) {
	var file bytes.Buffer
	header := *h
	header.TakeFrom(p.Engine())
	start := p.State()
	recorder, err := replay.NewRecorder(&file, &header, p.Tick(), start)
	if err != nil {
		return nil, err
	}
	for p.Tick() < last {
		err := advance()
		if crash, ok := errors.AsType[*replay.Crash](err); ok {
			err = cmp.Or[error](recorder.Crashed(p.Orders(), crash), crash)
			return file.Bytes(), err
		}
		if err != nil {
			return nil, err
		}
		now := p.State()
		if !now.Schema.SameLayout(start.Schema) {
			return nil, fmt.Errorf("in tick %d a value is too large for the recording's field", p.Tick())
		}
		if err := recorder.Record(p.Orders(), now); err != nil {
			return nil, err
		}
	}
	err = recorder.Finish(p.State())
	return file.Bytes(), err
}
